//! What the lock's file holds: a header, and a line for each record.

use std::sync::Arc;

use serde::Deserialize;

use super::entry::{Input, Locked};
use super::migrate::Old;
use npcstat_core::stats::{Row, StatSet};

pub const FORMAT: i64 = 4;
pub const VERSION_KEY: &str = "npcstat_lock";
/// Without a last line, a lock that was cut short would pass for a whole one.
pub const END: &str = "[end]";
/// The separator between the ids, or the names, in a record's key.
pub const BETWEEN_IDS: &str = "; ";

/// What the lock says of one record.
#[derive(Debug, Clone)]
pub struct Line {
    /// The server's name, and the number of the mapping's part if that is not the first.
    pub section: String,
    pub key: String,
    /// From the folder of the lock. Versions 1 and 2 did not keep it.
    pub file: Option<String>,
    /// All that the record holds, where its key does not tell it from others, as with spawns.
    pub content: Option<String>,
    pub locked: Locked,
    pub old: Option<Old>,
}

/// A key without the number that sets it apart from others.
pub fn plain_key(key: &str) -> &str {
    key.split(" #").next().unwrap_or(key)
}

/// A row of a corrections file that says `keep`.
#[derive(Debug, Clone, PartialEq)]
pub struct Keep {
    /// Its id, its name and its combat level, as far as the row gives them.
    pub monster: Row,
    pub stats: StatSet,
    pub file: Arc<Input>,
}

/// The inputs that the guesses rest on, each by its name without its folders.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct InputNames {
    pub almanac: bool,
    pub cache: Vec<String>,
    pub facts: Vec<String>,
    pub known: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Header {
    /// The folder of the server's files, from that of the lock. It tells two copies apart.
    pub home: Option<String>,
    /// A write of an earlier release was cut off.
    pub pending: bool,
    /// What we added to the `.gitignore` beside the lock.
    pub gitignore: Option<String>,
    pub sources: InputNames,
    pub keeps: Vec<Keep>,
}
