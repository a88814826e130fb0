//! The words that every other crate speaks: stats, units and origins, the game's formulas, messages,
//! and the safe reading and replacing of files.
//!
//! It must never know a command, a file format of a server, or where a value comes from.

pub mod error;
pub mod files;
pub mod formulas;
pub mod oddness;
pub mod report;
pub mod stats;
