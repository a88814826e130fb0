//! Reading inputs by their paths, and the estimate as one job.

pub(crate) mod estimate;
pub(crate) mod load;
