//! The workspace that every command asks. It surveys a server, finds what is wrong, decides what may
//! be written, and writes that as one transaction.
//!
//! It must never know a fork's name or a command line, and it prints nothing.

pub mod compare;
pub mod findings;
pub mod job;
pub mod loader;
pub mod plan;
pub mod tuning;
pub mod workspace;
