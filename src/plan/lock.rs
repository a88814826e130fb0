//! `npcstat.lock`: each value that `sync` wrote, which tells it from a person's.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use crate::error::{Error, Result};
use crate::facts::styles;
use crate::files::{self, Lines};
use crate::stats::{Scale, Stat, Value};

pub(crate) const NAME: &str = "npcstat.lock";
const FORMAT: i64 = 1;
const VERSION_KEY: &str = "npcstat_lock";
/// Without a last line, a lock that was cut short would pass for a whole one.
const END: &str = "[end]";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Entry {
    pub value: Value,
    /// What the server had before npcstat first wrote here. With it, every run weighs the same evidence.
    pub was: Option<Value>,
    /// While a write is under way: the value of ours that the server may still have.
    pub replacing: Option<Value>,
}

impl Entry {
    pub fn admits(&self, held: Value) -> bool {
        let held = held.plain();
        self.value == held || self.replacing == Some(held)
    }
}

/// For each record's key, its entries.
pub(crate) type Section = BTreeMap<String, BTreeMap<Stat, Entry>>;

#[derive(Clone)]
pub(crate) struct Lock {
    pub path: PathBuf,
    /// As it was read.
    pub text: Option<String>,
    pub sections: BTreeMap<String, Section>,
}

fn value(item: &DeValue<'_>) -> Option<Value> {
    let number: f64 = match item {
        DeValue::String(word) => return styles(word).ok()?.map(Value::Styles),
        DeValue::Integer(number) => number.as_str().parse().ok()?,
        DeValue::Float(number) => number.as_str().parse().ok()?,
        _ => return None,
    };
    Some(Value::Number(Scale::X1.read(number)))
}

fn entry(item: &DeValue<'_>) -> Option<Entry> {
    let Some(table) = item.as_table() else {
        return Some(Entry { value: value(item)?, was: None, replacing: None });
    };
    let mut parts = [None; 3];
    for (key, item) in table {
        let at = ["value", "was", "replacing"].iter().position(|own| own == key.get_ref())?;
        parts[at] = Some(value(item.get_ref())?);
    }
    Some(Entry { value: parts[0]?, was: parts[1], replacing: parts[2] })
}

fn spelled(value: Value) -> String {
    value.number().map_or_else(|| format!("\"{value}\""), |number| number.to_string())
}

impl Lock {
    pub fn empty(root: &Path) -> Self {
        Self { path: root.join(NAME), text: None, sections: BTreeMap::new() }
    }

    /// The nearest one in or above a folder.
    pub fn above(folder: &Path) -> Result<Option<Self>> {
        let Some(path) =
            folder.ancestors().map(|folder| folder.join(NAME)).find(|path| path.is_file())
        else {
            return Ok(None);
        };
        let bytes = files::read(&path)?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let sections = Self::parse(&text).map_err(|why| Error::at(path.display(), why))?;
        Ok(Some(Self { path, text: Some(text), sections }))
    }

    fn parse(text: &str) -> Result<BTreeMap<String, Section>, String> {
        let damaged = |at: usize, what: &str| {
            format!(
                "line {}: the lock is damaged ({what}); restore it from version control. If you delete it, every \
                 value in the server counts as a person's",
                Lines::of(text).at(at)
            )
        };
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
        match version {
            Some(FORMAT) if text.trim_end().ends_with(END) => {}
            Some(FORMAT) => return Err(damaged(text.len(), "it ends early")),
            Some(later) if later > FORMAT => {
                return Err(format!(
                    "it is of version {later}, and this npcstat reads version {FORMAT}; update npcstat"
                ));
            }
            _ => return Err(damaged(0, "it has no npcstat_lock version")),
        }
        let document = DeTable::parse(text)
            .map_err(|error| damaged(error.span().unwrap_or_default().start, error.message()))?;
        let mut sections = BTreeMap::new();
        for (name, records) in document
            .get_ref()
            .iter()
            .filter(|(name, _)| ![VERSION_KEY, "end"].contains(&name.get_ref().as_ref()))
        {
            let section: &mut Section = sections.entry(name.get_ref().to_string()).or_default();
            let no_entry = |at: std::ops::Range<usize>| damaged(at.start, "this is no entry");
            for (key, entries) in
                records.get_ref().as_table().ok_or_else(|| no_entry(name.span()))?
            {
                let record = section.entry(key.get_ref().to_string()).or_default();
                for (column, item) in
                    entries.get_ref().as_table().ok_or_else(|| no_entry(key.span()))?
                {
                    let read = Stat::from_column(column.get_ref()).zip(entry(item.get_ref()));
                    let is_sound = |(stat, entry): &(Stat, Entry)| {
                        let mut values =
                            [Some(entry.value), entry.was, entry.replacing].into_iter().flatten();
                        values.all(|value| value.number().is_none() == (*stat == Stat::Style))
                    };
                    record
                        .extend([read.filter(is_sound).ok_or_else(|| no_entry(column.span()))?]);
                }
            }
        }
        Ok(sections)
    }

    /// A line for each value, in the order of ids and then of names.
    pub fn to_text(&self) -> String {
        let mut text = format!(
            "# The values that `npcstat sync` wrote. Keep this file in version control, and do not edit it.\n{VERSION_KEY} = {FORMAT}\n"
        );
        for (name, section) in self.sections.iter().filter(|(_, section)| !section.is_empty()) {
            let _ = writeln!(text, "\n[{}]", toml_edit::Key::new(name));
            let mut records: Vec<_> = section.iter().collect();
            records.sort_by_cached_key(|(key, _)| {
                key.split(' ').next().and_then(|id| id.parse().ok()).unwrap_or(u64::MAX)
            });
            for (key, entries) in records {
                let key = toml_edit::Key::new(key).to_string();
                let mut entries: Vec<_> = entries.iter().collect();
                entries.sort_by_key(|(stat, _)| stat.column());
                for (stat, entry) in entries {
                    let more = [("was", entry.was), ("replacing", entry.replacing)];
                    let more: String = more
                        .iter()
                        .filter_map(|(name, value)| {
                            Some(format!(", {name} = {}", spelled((*value)?)))
                        })
                        .collect();
                    let _ = match more.is_empty() {
                        true => writeln!(text, "{key}.{stat} = {}", spelled(entry.value)),
                        false => writeln!(
                            text,
                            "{key}.{stat} = {{ value = {}{more} }}",
                            spelled(entry.value)
                        ),
                    };
                }
            }
        }
        text + "\n" + END + "\n"
    }
}
