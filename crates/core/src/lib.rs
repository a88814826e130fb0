//! The words that every other crate speaks: stats, units and origins, the game's formulas, messages,
//! and the safe reading and replacing of files.
//!
//! It reads no source and no server's file, and depends on none of our crates but the decoders.

pub mod error;
pub mod files;
pub mod formulas;
pub mod messages;
pub mod oddness;
pub mod stats;
