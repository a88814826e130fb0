//! Downloads of caches, wiki pages and levels. This is the only code that opens a connection.
//!
//! It must never know a server's files, or how a level is estimated.

pub mod cache;
pub mod catalogue;
mod folder;
pub mod http;
pub mod levels;
pub mod wiki;

/// What a run downloaded, and what an earlier run had.
#[derive(Debug, Default)]
pub struct Tally {
    pub fetched: usize,
    pub kept: usize,
    pub missing: usize,
}

fn stopped(failure: http::Failure) -> String {
    format!(
        "{}; stopped here, and the same command will resume",
        npcstat_core::error::Error::from(failure)
    )
}
