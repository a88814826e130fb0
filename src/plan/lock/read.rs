//! Reading a lock of either version.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{
    END, Entry, FORMAT, Header, History, Locked, Restore, Section, State, VERSION_KEY, Written,
};
use crate::facts::styles;
use crate::files::Lines;
use crate::stats::{Kind, Scale, Stat, Value};

/// A byte of the text, and what is wrong there.
type Damage = (usize, String);
/// Sections, their records by key, and something of each.
type Tables<T> = BTreeMap<String, BTreeMap<String, T>>;

#[derive(Deserialize)]
#[serde(untagged)]
enum Scalar {
    Number(f64),
    Word(String),
}

impl Scalar {
    fn value(&self, stat: Stat) -> Option<Value> {
        match self {
            Self::Word(word) if stat == Stat::Style => styles(word).ok()?.map(Value::Styles),
            Self::Number(number) if stat != Stat::Style => {
                Some(Value::Number(Scale::X1.read(*number)))
            }
            _ => None,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredEntry {
    value: Scalar,
    kind: Option<String>,
    source: Option<String>,
    was: Option<Scalar>,
    made: Option<String>,
    text: Option<String>,
    #[serde(default)]
    edited: bool,
    #[serde(default)]
    pending: bool,
    replacing: Option<Box<StoredEntry>>,
}

#[derive(Deserialize)]
struct StoredRecord {
    record: Option<Box<History>>,
    #[serde(flatten)]
    entries: BTreeMap<String, StoredEntry>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum EntryOfVersion1 {
    Bare(Scalar),
    Full { value: Scalar, was: Option<Scalar>, replacing: Option<Scalar> },
}

impl StoredEntry {
    fn of(value: Scalar) -> Self {
        Self {
            value,
            kind: None,
            source: None,
            was: None,
            made: None,
            text: None,
            edited: false,
            pending: false,
            replacing: None,
        }
    }

    fn written(&self, stat: Stat) -> Option<Written> {
        let (kind, is_converted) = match self.kind.as_deref() {
            None => (None, false),
            Some("converted") => (Some(Kind::Fact), true),
            Some(name) => (Some(Kind::named(name)?), false),
        };
        Some(Written {
            value: self.value.value(stat)?,
            kind,
            source: self.source.as_deref().map(Into::into),
            is_converted,
        })
    }

    /// A field's name is its column, and then its path if the stat has several fields.
    fn entry(self, field: &str) -> Option<Entry> {
        let stat = Stat::from_column(field.split(' ').next()?)?;
        let state = match &self.replacing {
            Some(earlier) => State::Pending(Some(earlier.written(stat)?.into())),
            None if self.pending => State::Pending(None),
            None if self.edited => State::Edited,
            None => State::Ours,
        };
        let was = match &self.was {
            Some(was) => Some(was.value(stat)?),
            None => None,
        };
        let written = self.written(stat)?;
        let restore = Restore { made: self.made, text: self.text };
        let restore = (restore != Restore::default()).then(|| restore.into());
        Some(Entry { field: field.into(), written, was, restore, state })
    }
}

impl From<BTreeMap<String, EntryOfVersion1>> for StoredRecord {
    fn from(entries: BTreeMap<String, EntryOfVersion1>) -> Self {
        let migrate = |(column, entry)| match entry {
            EntryOfVersion1::Bare(value) => (column, StoredEntry::of(value)),
            EntryOfVersion1::Full { value, was, replacing } => {
                let replacing = replacing.map(|earlier| StoredEntry::of(earlier).into());
                (column, StoredEntry { was, replacing, ..StoredEntry::of(value) })
            }
        };
        Self { record: None, entries: entries.into_iter().map(migrate).collect() }
    }
}

fn read<T: DeserializeOwned>(text: &str, start: usize) -> Result<T, Damage> {
    toml::from_str(text).map_err(|error| {
        (start + error.span().unwrap_or_default().start, error.message().to_owned())
    })
}

/// The records below one header, each with its section and its key.
fn records<T: DeserializeOwned + Into<StoredRecord>>(
    text: &str,
    start: usize,
) -> Result<Vec<(String, String, Locked)>, Damage> {
    let mut records = Vec::new();
    for (section, by_key) in read::<Tables<T>>(text, start)? {
        for (key, stored) in by_key {
            let stored: StoredRecord = stored.into();
            let mut locked = Locked {
                entries: Vec::with_capacity(stored.entries.len()),
                history: stored.record,
            };
            for (field, entry) in stored.entries {
                let damage =
                    || (start + text.find(&field).unwrap_or(0), format!("{field} is no entry"));
                locked.entries.push(entry.entry(&field).ok_or_else(damage)?);
            }
            records.push((section.clone(), key, locked));
        }
    }
    Ok(records)
}

/// Each table is read by itself, so that a large lock never stands in memory as one tree.
fn tables(text: &str, version: i64) -> Result<(Header, BTreeMap<String, Section>), Damage> {
    let starts: Vec<usize> = text.match_indices("\n[").map(|(at, _)| at + 1).collect();
    let header = read(&text[..starts.first().copied().unwrap_or(0)], 0)?;
    let table = |ends: &[usize]| match version {
        1 => records::<BTreeMap<String, EntryOfVersion1>>(&text[ends[0]..ends[1]], ends[0]),
        _ => records::<StoredRecord>(&text[ends[0]..ends[1]], ends[0]),
    };
    let mut sections: BTreeMap<String, Section> = BTreeMap::new();
    for table in starts.par_windows(2).map(table).collect::<Vec<_>>() {
        for (section, key, locked) in table? {
            sections.entry(section).or_default().insert(key, locked);
        }
    }
    Ok((header, sections))
}

pub(super) fn parse(text: &str) -> Result<(Header, BTreeMap<String, Section>), String> {
    let is_marker = |line: &str| {
        ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker))
    };
    if let Some(line) = text.lines().position(is_marker) {
        return Err(format!(
            "line {}: it holds merge markers; resolve them, and for each value keep the line that agrees with the server's files",
            line + 1
        ));
    }
    let version = text.lines().find_map(|line| {
        line.strip_prefix(VERSION_KEY)?.trim().strip_prefix('=')?.trim().parse().ok()
    });
    let outcome = match version {
        Some(version @ 1..=FORMAT) if text.trim_end().ends_with(END) => tables(text, version),
        Some(1..=FORMAT) => Err((text.len(), "it ends early".into())),
        Some(later) if later > FORMAT => {
            return Err(format!(
                "it is of version {later}, and this npcstat reads versions up to {FORMAT}; update npcstat"
            ));
        }
        _ => Err((0, "it has no npcstat_lock version".into())),
    };
    outcome.map_err(|(at, what)| {
        format!(
            "line {}: the lock is damaged ({what}); restore it from version control. If you delete it, every \
             value in the server counts as a person's",
            Lines::of(text).at(at)
        )
    })
}
