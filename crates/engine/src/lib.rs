//! The workspace that every command asks. It surveys a server, finds what is wrong, decides what may
//! be written, and writes that as one transaction.
//!
//! It must never know a fork's name or a command line, and it prints nothing.

mod apply;
pub mod compare;
mod decide;
pub mod job;
mod judge;
mod ledger;
pub mod loader;
mod lock;
mod original;
pub mod report;
mod tuning;
pub mod workspace;
