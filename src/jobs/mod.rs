//! Whole jobs, from paths to results. A command is one call to one of them.

mod downloads;
pub(crate) mod estimate;
pub(crate) mod export;
#[cfg(feature = "fetch")]
mod fetch;
pub(crate) mod load;
pub(crate) mod project;
pub(crate) mod sync;
