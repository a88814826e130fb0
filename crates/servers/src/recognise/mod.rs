//! Which server a folder holds: its files by their names and shapes, confirmed by their data.

pub mod draft;
pub mod find;
pub mod fit;
mod listing;
pub mod live;
pub mod rivals;
