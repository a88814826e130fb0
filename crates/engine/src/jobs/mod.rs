//! Reading inputs by their paths, and the estimate as one job.

pub mod estimate;
pub mod load;
