//! The keys of the lock's file, as it is read.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::entry::{Allowed, Consent, Container, Entry, History, Input, Source, State, Written};
use npcstat_core::stats::{Kind, Scale, Stat, Value};
use npcstat_sources::facts::styles;

/// A byte of the text, and what is wrong there.
pub type Damage = (usize, String);

/// `start` is where `text` lies in the lock.
pub fn parse<T: DeserializeOwned>(text: &str, start: usize) -> Result<T, Damage> {
    toml::from_str(text).map_err(|error| {
        (start + error.span().unwrap_or_default().start, error.message().to_owned())
    })
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Scalar {
    Number(f64),
    Word(String),
}

impl Scalar {
    pub fn value(&self, stat: Stat) -> Option<Value> {
        match self {
            Self::Word(word) if stat == Stat::Style => styles(word).ok()?.map(Value::Styles),
            Self::Number(number) if stat != Stat::Style => {
                Some(Value::Number(Scale::X1.read(*number)))
            }
            _ => None,
        }
    }
}

/// A field's name is its column, and then its path if the stat has several fields.
pub fn stat_of(field: &str) -> Option<Stat> {
    Stat::from_column(field.split(' ').next()?)
}

pub fn input(name: Option<String>, place: Option<u32>) -> Option<Arc<Input>> {
    name.map(|name| Arc::new(Input { name, place }))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StoredEntry {
    pub value: Option<Scalar>,
    pub kind: String,
    pub file: Option<String>,
    pub place: Option<u32>,
    pub asked: Option<String>,
    pub base: Option<Box<StoredEntry>>,
    pub at: Option<String>,
    pub wrote: Option<String>,
    pub text: Option<String>,
    pub edit: Option<String>,
    pub made: Option<String>,
    pub made_over: Option<String>,
    pub edited: bool,
}

impl StoredEntry {
    pub fn written(&mut self, stat: Stat) -> Option<Written> {
        let is_converted = self.kind == "converted";
        let kind = if is_converted { Kind::Fact } else { Kind::named(&self.kind)? };
        let source = match (input(self.file.take(), self.place), kind) {
            (Some(file), _) => Source::File(file),
            _ if is_converted => Source::Conversion,
            (_, Kind::Guess) => Source::Estimate,
            (_, Kind::Almanac | Kind::Unconfirmed) => Source::Almanac,
            (_, Kind::Cache) => Source::Cache,
            _ => Source::Server,
        };
        let base = match &mut self.base {
            Some(base) => Some(base.written(stat)?.into()),
            None => None,
        };
        let (value, asked) = (self.value.as_ref()?.value(stat)?, self.asked.take().map(Into::into));
        Some(Written { value, kind, source, asked, base })
    }

    pub fn entry(mut self, field: &str) -> Option<Entry> {
        let stat = stat_of(field)?;
        Some(Entry {
            field: field.into(),
            stat,
            written: self.written(stat)?,
            path: self.at?.into(),
            wrote: self.wrote?.into(),
            old_text: self.text.map(Into::into),
            edit: self.edit.map(Into::into),
            made: self.made.map(|path| Container { path, old_text: self.made_over }.into()),
            state: if self.edited { State::Edited } else { State::Ours },
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredConsent {
    field: String,
    was: Scalar,
    to: Allowed,
    file: Option<String>,
    place: Option<u32>,
}

impl StoredConsent {
    pub fn consent(self) -> Option<Consent> {
        let (was, asked_in) =
            (self.was.value(stat_of(&self.field)?)?, input(self.file, self.place));
        Some(Consent { field: self.field.into(), was, to: self.to, asked_in })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StoredHistory {
    added: Option<u32>,
    file: Option<String>,
    place: Option<u32>,
    gave: Vec<u32>,
    ids: Option<String>,
}

impl From<StoredHistory> for History {
    fn from(StoredHistory { added, file, place, gave, ids }: StoredHistory) -> Self {
        Self { added, asked_in: input(file, place), gave, ids }
    }
}

/// `Old` is what the migration keeps of an earlier version.
#[derive(Deserialize)]
pub struct StoredRecord<Old> {
    pub file: Option<String>,
    pub content: Option<String>,
    pub record: Option<StoredHistory>,
    #[serde(default)]
    pub accepted: Vec<StoredConsent>,
    #[serde(default)]
    pub doubtful: bool,
    #[serde(default)]
    pub gaps: bool,
    pub old: Option<Old>,
    #[serde(flatten)]
    pub entries: BTreeMap<String, StoredEntry>,
}
