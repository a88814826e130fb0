//! Comparing two caches, or a table with the wiki.

pub(crate) mod check;
pub(crate) mod contradiction;
pub(crate) mod diff;
pub(crate) mod naming;
pub(crate) mod values;
