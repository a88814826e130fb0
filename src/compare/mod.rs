//! Comparing: a table with the wiki, and one cache with another.

pub(crate) mod diff;
