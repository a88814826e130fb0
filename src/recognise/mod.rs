//! Which server a folder holds: its files by their names and shapes, confirmed by their data.

pub(crate) mod draft;
pub(crate) mod find;
pub(crate) mod fit;
mod listing;
