//! Whole jobs, from files to results. Each command is a thin caller of one.

pub(crate) mod estimate;
pub(crate) mod export;
