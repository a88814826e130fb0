//! Our own TOML files, read with serde, in which each mistake is named by line and key.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::ops::Deref;
use std::path::Path;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Lines;
use crate::error::{Error, Result};
use crate::stats::Place;

pub struct Settings<'a> {
    text: &'a str,
    file: Place,
    table: DeTable<'a>,
    version_key: &'static str,
}

/// The dotted key of the innermost value that holds this byte.
fn key_at(table: &DeTable<'_>, at: usize) -> Option<String> {
    for (key, value) in table {
        let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items);
        for inner in items.iter().filter_map(|item| item.get_ref().as_table()) {
            if let Some(rest) = key_at(inner, at) {
                return Some(format!("{key}.{rest}"));
            }
        }
        if key.span().contains(&at) || value.span().contains(&at) {
            return Some(key.to_string());
        }
    }
    None
}

impl<'a> Settings<'a> {
    /// `version_key` must say that the file is of the format `latest`, or an earlier one.
    pub fn parse(
        text: &'a str,
        path: &Path,
        version_key: &'static str,
        latest: i64,
    ) -> Result<Self> {
        let mut settings =
            Self { text, file: Place::file(path.display()), table: DeTable::new(), version_key };
        match DeTable::parse(text) {
            Ok(table) => settings.table = table.into_inner(),
            Err(error) => {
                let hint = if text.contains('\\') { "; in a path, write / for \\" } else { "" };
                let place = settings.place(error.span().unwrap_or_default().start);
                return Err(Error::at(
                    place,
                    format!("not valid TOML: {}{hint}", error.message().trim()),
                ));
            }
        }
        let Some(version) = settings.table.get(version_key) else {
            let why = format!("it lacks its version; start it with {version_key} = {latest}");
            return Err(Error::at(&settings.file, why));
        };
        let why = match version
            .get_ref()
            .as_integer()
            .and_then(|number| number.as_str().parse::<i64>().ok())
        {
            Some(own) if (1..=latest).contains(&own) => return Ok(settings),
            Some(own) => format!(
                "is version {own}, and this npcstat reads versions up to {latest}; update npcstat"
            ),
            None => "must be a whole number".into(),
        };
        Err(settings.fault(version.span().start, why))
    }

    fn place(&self, at: usize) -> Place {
        self.file.line(Lines::of(self.text).at(at))
    }

    /// An error about the key at this byte. `what` goes on from the key's name.
    pub fn fault(&self, at: usize, what: impl Display) -> Error {
        let key = key_at(&self.table, at).unwrap_or("the file".into());
        Error::at(self.place(at), format!("{key} {what}"))
    }

    /// Reads the keys that are `wanted` as one type.
    pub fn read<T: DeserializeOwned>(&self, wanted: impl Fn(&str) -> bool) -> Result<T> {
        let mut table = DeTable::new();
        for (key, value) in &self.table {
            if key.get_ref() != self.version_key && wanted(key.get_ref()) {
                table.insert(key.clone(), value.clone());
            }
        }
        let whole = Spanned::new(self.text.len()..self.text.len(), DeValue::Table(table));
        T::deserialize(whole.into_deserializer()).map_err(|error: toml::de::Error| {
            let at = error.span().unwrap_or_default().start;
            let key = key_at(&self.table, at).unwrap_or("the file".into());
            Error::at(self.place(at), format!("{key}: {}", error.message().trim()))
        })
    }
}

/// A list, or one value that stands for a list of itself.
#[derive(Debug, Clone, PartialEq)]
pub struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

struct ListVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for ListVisitor<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value, or a list of them")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Vec<T>, A::Error> {
        Ok(vec![T::deserialize(MapAccessDeserializer::new(table))?])
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
        Ok(vec![T::deserialize(text.into_deserializer())?])
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Vec<T>, E> {
        Ok(vec![T::deserialize(number.into_deserializer())?])
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ListVisitor(PhantomData)).map(Self)
    }
}
