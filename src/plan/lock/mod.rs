//! `npcstat.lock`: each value that npcstat wrote, where it came from, and what was there before.

mod read;
mod write;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::files;
use crate::stats::{Kind, Value};

pub(crate) const NAME: &str = "npcstat.lock";
const FORMAT: i64 = 2;
const VERSION_KEY: &str = "npcstat_lock";
/// Without a last line, a lock that was cut short would pass for a whole one.
const END: &str = "[end]";
/// What parts the ids, or the names, in a record's key.
pub(super) const BETWEEN_IDS: &str = "; ";

/// A value that we wrote.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Written {
    pub value: Value,
    /// A lock of version 1 did not keep it.
    pub kind: Option<Kind>,
    /// The name of the input that gave it.
    pub source: Option<Arc<str>>,
    /// It is a person's own value in the right unit, and stays theirs.
    pub is_converted: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum State {
    Ours,
    /// A person has changed it since, so it is theirs, even if it is a placeholder.
    Edited,
    /// A write is under way, and the server may still have this value of ours, or else `was`.
    Pending(Option<Box<Written>>),
}

/// What takes a value back exactly, where its old value does not tell.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Restore {
    /// The path of the table or the list that was made for it.
    pub made: Option<String>,
    /// What stood there, or else in the value's own place, to the letter.
    pub text: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Entry {
    /// The name of its field in the mapping.
    pub field: Arc<str>,
    pub written: Written,
    /// What the record had before npcstat first wrote here.
    pub was: Option<Value>,
    pub restore: Option<Box<Restore>>,
    pub state: State,
}

/// What happened to a record as a whole.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct History {
    /// We added it. This is the checksum of its text as we left it.
    pub added: Option<u32>,
    /// While a write is under way: the checksum that it may still have.
    pub replacing: Option<u32>,
    /// The NPCs that it served until they got records of their own.
    pub gave: Vec<u32>,
    /// Its list of ids before that, to the letter.
    pub ids: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Locked {
    pub entries: Vec<Entry>,
    pub history: Option<Box<History>>,
}

impl Locked {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.history.is_none()
    }

    pub fn entry(&self, field: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| *entry.field == *field)
    }

    pub fn is_added(&self) -> bool {
        self.history.as_ref().is_some_and(|history| history.added.is_some())
    }

    pub fn gave(&self) -> &[u32] {
        self.history.as_ref().map_or(&[], |history| &history.gave)
    }
}

/// The inputs that the guesses rest on, each by its name without its folders.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Evidence {
    pub cache: Vec<String>,
    pub facts: Vec<String>,
    pub known: Vec<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Header {
    /// The folder of the server's files, from that of the lock. It tells two copies apart.
    pub home: Option<String>,
    /// A write has begun, and may have been cut short.
    pub pending: bool,
    pub sources: Evidence,
}

/// For each record's key, what we did to it.
pub(crate) type Section = BTreeMap<String, Locked>;

#[derive(Default)]
pub(crate) struct Lock {
    pub path: PathBuf,
    /// As it was read, if it was.
    pub bytes: Option<Vec<u8>>,
    /// Where it was read from, if that is a folder that it must leave.
    pub stray: Option<PathBuf>,
    pub header: Header,
    /// One for each part of a mapping.
    pub sections: BTreeMap<String, Section>,
}

impl Lock {
    pub fn empty(root: &Path) -> Self {
        Self { path: files::join(root, NAME), ..Self::default() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path)?;
        let (header, sections) = read::parse(&String::from_utf8_lossy(&bytes))
            .map_err(|why| Error::at(path.display(), why))?;
        Ok(Self { path: path.to_owned(), bytes: Some(bytes), stray: None, header, sections })
    }

    /// The nearest one in or above a folder.
    pub fn above(folder: &Path) -> Result<Option<Self>> {
        let mut paths = folder.ancestors().map(|folder| folder.join(NAME));
        paths.find(|path| path.is_file()).map(|path| Self::read(&path)).transpose()
    }

    /// Whether it is about the server in `home`, and not another copy. `None` if it does not say.
    pub fn is_about(&self, home: &Path) -> Option<bool> {
        let own = files::folder_of(&self.path).join(self.header.home.as_ref()?);
        // Files that have been moved are still those that it is about.
        let Ok(own) = own.canonicalize() else { return Some(true) };
        Some(own.starts_with(home) || home.starts_with(&own))
    }
}
