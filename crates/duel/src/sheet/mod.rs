//! A combatant's sheet. Reading a key never fails: the faults are gathered, and told together.

mod sources;

use std::ops::RangeInclusive;

use npcstat_core::error::{Error, Result};
use npcstat_core::messages::listed;
use npcstat_core::stats::Place;
use npcstat_core::stats::{Stat, header_key};

/// No number on a sheet is larger, which keeps every sum far from overflow.
pub(super) const MOST: i64 = 1_000_000;

#[derive(Debug, Clone)]
enum Content {
    Number(f64),
    Text(String),
    Flag(bool),
    Tables(Vec<Sheet>),
    Other,
}

#[derive(Debug, Clone)]
struct Entry {
    /// As it was typed.
    name: String,
    key: String,
    place: Place,
    content: Content,
    is_read: bool,
}

#[derive(Debug, Clone)]
pub struct Sheet {
    place: Place,
    default_name: String,
    entries: Vec<Entry>,
    asked: Vec<String>,
    faults: Vec<String>,
    /// Against a player, its ratings decide who hits, by these rolls.
    pub rolls: Option<npcstat_core::formulas::Rolls>,
}

impl Sheet {
    fn new(place: Place) -> Self {
        Self {
            place,
            default_name: String::new(),
            entries: Vec::new(),
            asked: Vec::new(),
            faults: Vec::new(),
            rolls: None,
        }
    }

    fn add(&mut self, name: &str, place: Place, content: Content) {
        let key = header_key(name);
        self.entries.push(Entry { name: name.to_owned(), key, place, content, is_read: false });
    }

    pub(super) fn has_intervals(&self) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.key.strip_suffix("low").and_then(Stat::from_key).is_some())
    }

    /// The same sheet with each `<key>_<end>` in the place of `<key>`.
    pub(super) fn at_end(&self, end: &str) -> Self {
        let mut sheet = self.clone();
        for entry in &mut sheet.entries {
            if let Some(bound) =
                self.entries.iter().find(|bound| bound.key.strip_suffix(end) == Some(&entry.key))
            {
                (entry.content, entry.place) = (bound.content.clone(), bound.place.clone());
            }
        }
        sheet
    }

    fn take<T>(
        &mut self,
        name: &str,
        expected: &str,
        read: impl FnOnce(&Content) -> Option<T>,
    ) -> Option<T> {
        let key = header_key(name);
        self.asked.push(name.to_owned());
        let entry = self.entries.iter_mut().find(|entry| entry.key == key)?;
        entry.is_read = true;
        let value = read(&entry.content);
        self.faults.extend(
            value.is_none().then(|| format!("{}: {} must be {expected}", entry.place, entry.name)),
        );
        value
    }

    pub(super) fn has(&self, name: &str) -> bool {
        let key = header_key(name);
        self.entries.iter().any(|entry| entry.key == key)
    }

    /// Notes a fault at the line of a key.
    pub(super) fn reject(&mut self, name: &str, why: &str) {
        let key = header_key(name);
        let place = self
            .entries
            .iter()
            .find(|entry| entry.key == key)
            .map_or(&self.place, |entry| &entry.place);
        self.faults.push(format!("{place}: {name} {why}"));
    }

    pub(super) fn require(&mut self, name: &str) {
        if !self.has(name) {
            self.faults.push(format!("{}: the key {name} is missing", self.place));
        }
    }

    pub(super) fn ignore(&mut self, name: &str) {
        self.take(name, "", |_| Some(()));
    }

    pub(super) fn optional_number(
        &mut self,
        name: &str,
        range: RangeInclusive<i64>,
    ) -> Option<f64> {
        let (least, most) = range.into_inner();
        self.take(name, &format!("a number from {least} to {most}"), |content| match *content {
            Content::Number(number) => {
                (least as f64..=most as f64).contains(&number).then_some(number)
            }
            _ => None,
        })
    }

    pub(super) fn optional_whole(&mut self, name: &str, range: RangeInclusive<i64>) -> Option<i64> {
        let number = self.optional_number(name, range)?;
        if number.fract() != 0.0 {
            self.reject(name, "must be a whole number");
        }
        Some(number as i64)
    }

    pub(super) fn number(&mut self, name: &str, range: RangeInclusive<i64>) -> f64 {
        self.require(name);
        self.optional_number(name, range.clone()).unwrap_or(*range.start() as f64)
    }

    pub(super) fn whole(&mut self, name: &str, range: RangeInclusive<i64>) -> i64 {
        self.require(name);
        self.optional_whole(name, range.clone()).unwrap_or(*range.start())
    }

    pub(super) fn flag(&mut self, name: &str) -> bool {
        self.take(name, "true or false", |content| match content {
            Content::Flag(flag) => Some(*flag),
            _ => None,
        }) == Some(true)
    }

    pub(super) fn text(&mut self, name: &str) -> Option<String> {
        self.take(name, "text in quotes", |content| match content {
            Content::Text(text) => Some(text.clone()),
            _ => None,
        })
    }

    pub(super) fn name(&mut self) -> String {
        self.text("name").unwrap_or_else(|| self.default_name.clone())
    }

    pub(super) fn choice<T: Copy>(&mut self, name: &str, options: &[(&str, T)]) -> Option<T> {
        let expected =
            format!("one of {}", listed(options.iter().map(|(word, _)| format!("\"{word}\""))));
        self.take(name, &expected, |content| match content {
            Content::Text(text) => options
                .iter()
                .find(|(word, _)| header_key(word) == header_key(text))
                .map(|(_, value)| *value),
            _ => None,
        })
    }

    /// Reads each `[[name]]` table, of which there are at most 100.
    pub(super) fn tables<T>(&mut self, name: &str, mut read: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let tables = self.take(name, "a table, or up to 100", |content| match content {
            Content::Tables(tables) if tables.len() <= 100 => Some(tables.clone()),
            _ => None,
        });
        let read = |mut table: Self| {
            let value = read(&mut table);
            table.ignore("name");
            self.faults.extend(table.into_faults());
            value
        };
        tables.into_iter().flatten().map(read).collect()
    }

    /// Reads the one `[name]` table.
    pub(super) fn table<T: Default>(&mut self, name: &str, read: impl FnMut(&mut Self) -> T) -> T {
        self.require(name);
        let mut values = self.tables(name, read);
        if values.len() > 1 {
            self.reject(name, "must be one table");
        }
        values.pop().unwrap_or_default()
    }

    fn into_faults(self) -> Vec<String> {
        let unknown = self.entries.iter().filter(|entry| !entry.is_read).take(20).map(|entry| {
            let distance = |name: &&String| strsim::osa_distance(&header_key(name), &entry.key);
            match self.asked.iter().min_by_key(distance).map(|name| (distance(&name), name)) {
                Some((0, name)) => format!("{}: {name} is given twice", entry.place),
                Some((1..=2, name)) => {
                    format!("{}: unknown key {}; did you mean {name}?", entry.place, entry.name)
                }
                _ => format!("{}: unknown key {}", entry.place, entry.name),
            }
        });
        unknown.chain(self.faults.iter().cloned()).collect()
    }
}

pub(super) fn finish(sheets: [Sheet; 2]) -> Result<()> {
    let [mut faults, of_b] = sheets.map(Sheet::into_faults);
    if faults != of_b {
        faults.extend(of_b);
    }
    if faults.is_empty() { Ok(()) } else { Err(Error::Invalid(faults.join("\n"))) }
}
