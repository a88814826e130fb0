//! Comparing two caches, or a table with the wiki.

pub mod check;
pub mod contradiction;
pub mod diff;
pub mod naming;
pub mod real;
pub mod values;
