//! What the lock says of one record: our values in it, the owner's consents, and whether we added it.

use std::sync::Arc;

use npcstat_core::stats::{Kind, Stat, Value};
use npcstat_servers::Field;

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
    Estimate,
    Almanac,
    Cache,
    /// What the owner wrote elsewhere in the server.
    Server,
    /// The owner's value, in the right unit.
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

/// A value of ours.
#[derive(Debug, Clone, PartialEq)]
pub struct Written {
    pub value: Value,
    pub kind: Kind,
    pub source: Source,
    /// The decision that asked for it, such as `x2`. A hand edit yields only to another decision.
    pub asked: Option<Arc<str>>,
    /// For a tuned value, the value of ours that the tuning started from.
    pub base: Option<Box<Written>>,
}

impl Written {
    pub fn new(value: Value, kind: Kind, source: Source) -> Self {
        Self { value, kind, source, asked: None, base: None }
    }

    pub fn is_converted(&self) -> bool {
        self.source == Source::Conversion
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum State {
    Ours,
    /// The owner has changed it since, so it is theirs, even if it is a placeholder.
    Edited,
    /// The owner has deleted it since. The entry stays for the table that was made for it.
    Deleted,
}

/// A table or a list that was made for a value.
#[derive(Debug, Clone, PartialEq)]
pub struct Container {
    pub path: String,
    /// What stood there before, such as `null` or a shorter list.
    pub old_text: Option<String>,
}

/// One value that we wrote. Its path and its texts are enough to take it back, whatever the mapping.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// The name of its field in the mapping.
    pub field: Arc<str>,
    pub stat: Stat,
    pub written: Written,
    pub path: Arc<str>,
    /// How it stands in the file, without its quotes.
    pub wrote: Box<str>,
    /// What the record had before we first wrote here, to the letter.
    pub old_text: Option<Box<str>>,
    /// A hand edit that a later decision has replaced. It comes back when that decision goes.
    pub edit: Option<Box<str>>,
    pub made: Option<Box<Container>>,
    pub state: State,
}

/// The value of a text that was copied from a file to the letter.
pub fn value_of(field: &Field, text: &str) -> Option<Value> {
    field.read(text.trim_matches(['"', '\''])).ok().flatten()
}

impl Entry {
    /// A value of ours that took the place of nothing. `text` is how it stands in the file.
    pub fn new(field: &Field, written: &Written, text: &str) -> Self {
        Self {
            field: field.name.clone(),
            stat: field.stat,
            written: Written { value: written.value.plain(), ..written.clone() },
            path: field.path_text.clone(),
            wrote: text.trim().into(),
            old_text: None,
            edit: None,
            made: None,
            state: State::Ours,
        }
    }

    /// What taking it back puts into the file.
    pub fn restored(&self) -> Option<&str> {
        self.edit.as_deref().or(self.old_text.as_deref())
    }

    /// Whether the file had this value already, and a correction only agreed with it.
    pub fn only_agrees(&self) -> bool {
        self.edit.is_none()
            && self.old_text.as_ref().is_some_and(|old| old.trim_matches('"') == &*self.wrote)
    }
}

/// What the owner has allowed for a value of theirs.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Deserialize,
    strum_macros::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Allowed {
    /// The fix of its finding.
    Replace,
    /// A change of unit, and no other value.
    Convert,
    /// `export --overwrite`: any value but a guess.
    Overwrite,
}

/// A consent holds for as long as the owner's value is the one that it was given for.
#[derive(Debug, Clone, PartialEq)]
pub struct Consent {
    pub field: Arc<str>,
    pub was: Value,
    pub to: Allowed,
    /// The corrections file that gave it, and can take it away. `None` is a flag.
    pub asked_in: Option<Arc<Input>>,
}

/// What happened to a record as a whole.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct History {
    /// We added it. This is the checksum of its text as we left it.
    pub added: Option<u32>,
    /// The corrections file that asked for it, and can take it away. `None` is a flag.
    pub asked_in: Option<Arc<Input>>,
    /// The NPCs that it served until they got records of their own.
    pub gave: Vec<u32>,
    /// Its list of ids before that, to the letter.
    pub ids: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Locked {
    pub entries: Vec<Entry>,
    pub consents: Vec<Consent>,
    /// Its monster is doubtful, and the owner asked for that grade.
    pub takes_doubtful: bool,
    /// The owner accepted fills that are not made unasked.
    pub takes_gaps: bool,
    pub history: Option<Box<History>>,
}

/// The checksum of a record's text. Version control may change its line ends, and an editor its layout.
pub fn checksum(text: &[u8]) -> u32 {
    let dense: Vec<u8> = text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    crc32fast::hash(&dense)
}

impl Locked {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.consents.is_empty() && self.history.is_none()
    }

    pub fn entry(&self, field: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| *entry.field == *field)
    }

    pub fn take_entry(&mut self, field: &str) -> Option<Entry> {
        let at = self.entries.iter().position(|entry| *entry.field == *field)?;
        Some(self.entries.swap_remove(at))
    }

    pub fn is_added(&self) -> bool {
        self.history.as_ref().is_some_and(|history| history.added.is_some())
    }

    /// Whether we added the record, and this is still its text.
    pub fn is_text_as_added(&self, text: &[u8]) -> bool {
        self.is_added() && self.history.as_ref().and_then(|own| own.added) == Some(checksum(text))
    }

    pub fn gave(&self) -> &[u32] {
        self.history.as_ref().map_or(&[], |history| &history.gave)
    }
}
