//! Reading a lock of any version.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{
    Container, END, Entry, FORMAT, Header, History, Input, InputNames, Keep, Literally, Locked,
    Source, State, Table, VERSION_KEY, Written,
};
use npcstat_core::files::{Lines, merge_marker};
use npcstat_core::stats::{Kind, Row, Scale, Stat, StatSet, Value};
use npcstat_sources::facts::styles;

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

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct StoredEntry {
    value: Option<Scalar>,
    kind: Option<String>,
    source: Option<String>,
    file: Option<String>,
    accepted_in: Option<String>,
    place: Option<u32>,
    at: Option<String>,
    wrote: Option<String>,
    was: Option<Scalar>,
    text: Option<String>,
    made: Option<String>,
    made_over: Option<String>,
    edited: bool,
    confirmed: bool,
    pending: bool,
    replacing: Option<Box<StoredEntry>>,
}

#[derive(Default, Deserialize)]
struct StoredRecord {
    file: Option<String>,
    content: Option<String>,
    record: Option<Box<History>>,
    #[serde(flatten)]
    entries: BTreeMap<String, StoredEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredKeep {
    id: Option<u32>,
    name: Option<String>,
    combat_level: Option<i64>,
    fields: String,
    file: String,
    place: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredHeader {
    home: Option<String>,
    pending: bool,
    sources: InputNames,
    keep: Vec<StoredKeep>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum EntryOfVersion1 {
    Bare(Scalar),
    Full { value: Scalar, was: Option<Scalar>, replacing: Option<Scalar> },
}

impl StoredEntry {
    fn of(value: Scalar) -> Self {
        Self { value: Some(value), ..Self::default() }
    }

    /// Version 2 had one key for files and for our own sources, so there the kind must tell.
    fn source(&self, kind: Option<Kind>) -> Source {
        let file = |name: &str| {
            let place = self.place.filter(|_| self.accepted_in.is_none());
            Source::File(Arc::new(Input { name: name.into(), place }))
        };
        match (self.file.as_deref(), self.source.as_deref(), kind) {
            (Some(name), ..) => file(name),
            (_, Some("almanac"), Some(Kind::Almanac | Kind::Unconfirmed)) => Source::Almanac,
            (_, Some("cache"), Some(Kind::Cache)) => Source::Cache,
            (_, Some("server"), Some(Kind::Fact)) => Source::Server,
            (_, Some(name), _) => file(name),
            (None, None, _) => Source::Estimate,
        }
    }

    fn written(&self, stat: Stat) -> Option<Written> {
        let (kind, source) = match self.kind.as_deref() {
            None => (None, Source::Estimate),
            Some("converted") => (Some(Kind::Fact), Source::Conversion),
            Some(name) => (Some(Kind::named(name)?), self.source(Kind::named(name))),
        };
        let accepted_in =
            self.accepted_in.clone().map(|name| Arc::new(Input { name, place: self.place }));
        Some(Written { value: self.value.as_ref()?.value(stat)?, kind, source, accepted_in })
    }

    /// A field's name is its column, and then its path if the stat has several fields.
    fn entry(mut self, field: &str) -> Option<Entry> {
        let stat = Stat::from_column(field.split(' ').next()?)?;
        let state = match &self.replacing {
            Some(earlier) => State::CutOff(Some(earlier.written(stat)?.into())),
            None if self.pending => State::CutOff(None),
            None if self.edited => State::Edited,
            None if self.confirmed => State::Confirmed,
            None => State::Ours,
        };
        let was = match &self.was {
            Some(was) => Some(was.value(stat)?),
            None => None,
        };
        let written = self.written(stat)?;
        // In version 2, the text beside `made` was what stood in the place of that table.
        if self.at.is_none() && self.made.is_some() {
            self.made_over = self.made_over.or(self.text.take());
        }
        let wrote = self.at.zip(self.wrote);
        Some(Entry {
            field: field.into(),
            stat,
            written,
            wrote: wrote.map(|(path, text)| Literally { path: path.into(), text: text.into() }),
            was,
            old_text: self.text.map(Into::into),
            made: self.made.map(|path| Container { path, old_text: self.made_over }.into()),
            state,
        })
    }
}

impl StoredKeep {
    fn keep(self) -> Option<Keep> {
        let stats: StatSet =
            self.fields.split(' ').map(Stat::from_column).collect::<Option<_>>()?;
        let mut monster = Row { id: self.id, name: self.name, ..Row::default() };
        monster.stats.set_whole(Stat::CombatLevel, self.combat_level);
        Some(Keep { monster, stats, file: Arc::new(Input { name: self.file, place: self.place }) })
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
        Self { entries: entries.into_iter().map(migrate).collect(), ..Self::default() }
    }
}

fn read<T: DeserializeOwned>(text: &str, start: usize) -> Result<T, Damage> {
    toml::from_str(text).map_err(|error| {
        (start + error.span().unwrap_or_default().start, error.message().to_owned())
    })
}

/// The records below one header.
fn records<T: DeserializeOwned + Into<StoredRecord>>(
    text: &str,
    start: usize,
) -> Result<Vec<Table>, Damage> {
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
            let (file, content) = (stored.file, stored.content);
            records.push(Table { section: section.clone(), key, file, content, locked });
        }
    }
    Ok(records)
}

/// Each table is read by itself, so that a large lock never stands in memory as one tree.
fn tables(text: &str, version: i64) -> Result<(Header, Vec<Table>), Damage> {
    let starts: Vec<usize> = text.match_indices("\n[").map(|(at, _)| at + 1).collect();
    let StoredHeader { home, pending, sources, keep } =
        read(&text[..starts.first().copied().unwrap_or(0)], 0)?;
    let keeps = keep.into_iter().map(StoredKeep::keep).collect::<Option<_>>();
    let keeps = keeps
        .ok_or_else(|| (text.find("keep = [").unwrap_or(0), "a keep names no field".into()))?;
    let table = |ends: &[usize]| match version {
        1 => records::<BTreeMap<String, EntryOfVersion1>>(&text[ends[0]..ends[1]], ends[0]),
        _ => records::<StoredRecord>(&text[ends[0]..ends[1]], ends[0]),
    };
    let mut tables = Vec::new();
    for below_header in starts.par_windows(2).map(table).collect::<Vec<_>>() {
        tables.extend(below_header?);
    }
    Ok((Header { home, pending, sources, keeps }, tables))
}

pub(super) fn parse(text: &str) -> Result<(Header, Vec<Table>), String> {
    if let Some(line) = merge_marker(text) {
        return Err(format!(
            "line {line}: it holds merge markers; resolve them, and for each value keep the line that agrees with the server's files"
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
            "line {}: the lock is damaged ({what}); restore it from version control. If you delete it, every value in the server counts as yours",
            Lines::of(text).at(at)
        )
    })
}
