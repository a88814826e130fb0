//! The only code that opens a connection.

pub(crate) mod cache;
pub(crate) mod catalogue;
mod folder;
pub(crate) mod http;
pub(crate) mod levels;
pub(crate) mod wiki;

/// What a run downloaded, and what an earlier run had.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub fetched: usize,
    pub kept: usize,
    pub missing: usize,
}

fn stopped(failure: http::Failure) -> String {
    format!("{}; stopped here, and the same command will resume", crate::Error::from(failure))
}
