//! Servers' own files: which server a folder holds, where each value is, and how to edit it in place.
//!
//! It must never know whether a value may be written. That is the engine's decision.

pub mod code;
pub mod recognise;
pub mod servers;
