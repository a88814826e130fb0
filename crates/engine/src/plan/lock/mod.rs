//! `npcstat.lock`: each value that npcstat wrote, where it came from, and what was there before.

mod read;
mod write;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use npcstat_core::error::{Error, Result};
use npcstat_core::files::{self, RelativeNames, Stranded};
use npcstat_core::stats::{Kind, Row, Stat, StatSet, Value};
use npcstat_servers::servers::Field;
pub(super) use write::TableRef;

pub const NAME: &str = "npcstat.lock";
const FORMAT: i64 = 3;
const VERSION_KEY: &str = "npcstat_lock";
/// Without a last line, a lock that was cut short would pass for a whole one.
const END: &str = "[end]";
/// The separator between the ids, or the names, in a record's key.
pub(super) const BETWEEN_IDS: &str = "; ";

/// A file or a folder that the user gave. Its name has no folders, so that it is the same in every
/// clone and tells nothing of a machine.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Input {
    pub name: String,
    /// For corrections, a checksum of the way to them from the lock. It tells two files of one name apart.
    pub place: Option<u32>,
}

impl Input {
    pub fn is(&self, other: &Self) -> bool {
        self.name == other.name && self.place.zip(other.place).is_none_or(|(a, b)| a == b)
    }
}

/// Where a value that we wrote came from.
#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    /// The estimator, or a source that an old lock did not name.
    Estimate,
    Almanac,
    Cache,
    /// What a person wrote elsewhere in the server.
    Server,
    /// A person's own value in the right unit, which stays theirs.
    Conversion,
    File(Arc<Input>),
}

impl Source {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Estimate | Self::Conversion => None,
            Self::Almanac => Some("almanac"),
            Self::Cache => Some("cache"),
            Self::Server => Some("server"),
            Self::File(input) => Some(&input.name),
        }
    }
}

/// A value that we wrote.
#[derive(Debug, Clone, PartialEq)]
pub struct Written {
    pub value: Value,
    /// A lock of version 1 did not keep it.
    pub kind: Option<Kind>,
    pub source: Source,
    /// The corrections file whose `replace` gave consent to it.
    pub accepted_in: Option<Arc<Input>>,
}

impl Written {
    pub fn new(value: Value, kind: Kind, source: Source) -> Self {
        Self { value, kind: Some(kind), source, accepted_in: None }
    }

    pub fn is_converted(&self) -> bool {
        self.source == Source::Conversion
    }

    /// The corrections file that asked for it, if one did.
    pub fn asked_in(&self) -> Option<&Arc<Input>> {
        match (&self.source, self.kind) {
            (Source::File(input), Some(Kind::Correction)) => Some(input),
            _ => self.accepted_in.as_ref(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum State {
    Ours,
    /// A person has changed it since, so it is theirs, even if it is a placeholder.
    Edited,
    /// A person has deleted it since. The entry stays for the table that was made for it.
    Deleted,
    /// It is a person's, and a correction said the same. A later edit outranks that correction.
    Confirmed,
    /// A lock of version 1 or 2 was written before the files. They may still have this value of
    /// ours, or else `was`.
    CutOff(Option<Box<Written>>),
}

/// A value as it stands in a record, whatever the mapping makes of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Literally {
    pub path: Arc<str>,
    /// Without its quotes.
    pub text: Box<str>,
}

/// A table or a list that was made for a value.
#[derive(Debug, Clone, PartialEq)]
pub struct Container {
    pub path: String,
    /// What stood there before, such as `null` or a shorter list.
    pub old_text: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// The name of its field in the mapping.
    pub field: Arc<str>,
    pub stat: Stat,
    pub written: Written,
    /// A lock of version 1 or 2 did not keep it, so there it comes from the mapping.
    pub wrote: Option<Literally>,
    /// What the record had before npcstat first wrote here, as a value and to the letter.
    pub was: Option<Value>,
    pub old_text: Option<Box<str>>,
    pub made: Option<Box<Container>>,
    pub state: State,
}

impl Entry {
    /// A value of ours that took the place of nothing. `text` is how it stands in the file.
    pub fn new(field: &Field, written: &Written, text: &str) -> Self {
        Self {
            field: field.name.clone(),
            stat: field.stat,
            written: Written { value: written.value.plain(), ..written.clone() },
            wrote: Some(Literally { path: field.path_text.clone(), text: text.trim().into() }),
            was: None,
            old_text: None,
            made: None,
            state: State::Ours,
        }
    }
}

/// What happened to a record as a whole.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct History {
    /// We added it. This is the checksum of its text as we left it.
    pub added: Option<u32>,
    /// In a lock of version 2 that was cut off: the checksum that it may still have.
    pub replacing: Option<u32>,
    /// The NPCs that it served until they got records of their own.
    pub gave: Vec<u32>,
    /// Its list of ids before that, to the letter.
    pub ids: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Locked {
    pub entries: Vec<Entry>,
    pub history: Option<Box<History>>,
}

/// What the lock says of one record.
#[derive(Debug, Clone)]
pub struct Table {
    /// The server's name, and the number of the mapping's part if that is not the first.
    pub section: String,
    pub key: String,
    /// From the folder of the lock. Versions 1 and 2 did not keep it.
    pub file: Option<String>,
    /// All that the record holds, where its key does not tell it from others, as with spawns.
    pub content: Option<String>,
    pub locked: Locked,
}

/// A row of a corrections file that says `keep`.
#[derive(Debug, Clone, PartialEq)]
pub struct Keep {
    /// Its id, its name and its combat level, as far as the row gives them.
    pub monster: Row,
    pub stats: StatSet,
    pub file: Arc<Input>,
}

/// A key without the number that sets it apart from others.
pub(super) fn plain_key(key: &str) -> &str {
    key.split(" #").next().unwrap_or(key)
}

/// The checksum of a record's text. Version control may change its line ends, and an editor its layout.
pub(super) fn checksum(text: &[u8]) -> u32 {
    let dense: Vec<u8> = text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    crc32fast::hash(&dense)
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

    /// Whether we added the record, and this is still its text.
    pub fn is_text_as_added(&self, text: &[u8]) -> bool {
        self.history.as_ref().is_some_and(|history| history.added == Some(checksum(text)))
    }

    pub fn gave(&self) -> &[u32] {
        self.history.as_ref().map_or(&[], |history| &history.gave)
    }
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
    pub sources: InputNames,
    pub keeps: Vec<Keep>,
}

#[derive(Default)]
pub struct Lock {
    pub path: PathBuf,
    /// As it was read, if it was.
    pub bytes: Option<Vec<u8>>,
    /// Where it was read from, if that is a folder that it must leave.
    pub stray: Option<PathBuf>,
    pub header: Header,
    pub tables: Vec<Table>,
}

impl Lock {
    pub fn empty(root: &Path) -> Self {
        Self { path: files::join(root, NAME), ..Self::default() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, files::read(path)?)
    }

    fn parse(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        let (header, tables) = read::parse(&String::from_utf8_lossy(&bytes))
            .map_err(|why| Error::at(path.display(), why))?;
        Ok(Self { path: path.to_owned(), bytes: Some(bytes), stray: None, header, tables })
    }

    /// The lock after a write that was rolled back but for some files, which keep our values.
    pub fn text_after(stranded: &Stranded) -> Result<Vec<u8>> {
        let path = &stranded.last;
        let old = if path.exists() { Self::read(path)? } else { Self::default() };
        let new = match &stranded.last_text {
            Some(text) => Self::parse(path, text.clone())?,
            None => Self::default(),
        };
        let mut names = RelativeNames::from(files::folder_of(path))?;
        let files: Vec<_> = stranded.files.iter().filter_map(|file| names.of(file).ok()).collect();
        let is_stranded =
            |table: &&Table| table.file.as_ref().is_some_and(|file| files.contains(file));
        let mut tables: Vec<&Table> = new.tables.iter().filter(is_stranded).collect();
        let keys: HashSet<_> = tables.iter().map(|table| (&table.section, &table.key)).collect();
        for table in &old.tables {
            let is_outdated = table.file.is_none() && keys.contains(&(&table.section, &table.key));
            if !is_stranded(&table) && !is_outdated {
                tables.push(table);
            }
        }
        let header = if old.bytes.is_some() { &old.header } else { &new.header };
        Ok(header.text_with(tables.into_iter().map(TableRef::from).collect()).into_bytes())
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
