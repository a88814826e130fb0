//! TOML files that people write, in which each mistake is named by line and key.

use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Lines;
use crate::error::{Error, Result};
use crate::report::suggestion;
use crate::stats::Place;

pub(crate) struct Settings<'a> {
    root: Spanned<DeValue<'a>>,
    file: Place,
    lines: Lines,
}

impl<'a> Settings<'a> {
    pub fn parse(text: &'a str, path: &Path) -> Result<Self> {
        let (file, lines) = (Place::file(path.display()), Lines::of(text));
        let table = DeTable::parse(text).map_err(|error| {
            let place = file.line(lines.at(error.span().unwrap_or_default().start));
            let hint = if text.contains('\\') { "; in a path, write / for \\" } else { "" };
            Error::at(place, format!("not valid TOML: {}{hint}", error.message().trim()))
        })?;
        Ok(Self { root: Spanned::new(0..0, DeValue::Table(table.into_inner())), file, lines })
    }

    /// The whole file, if `version_key` says that it is of this format.
    pub fn top(&self, version_key: &str, format: i64) -> Result<Setting<'_>> {
        let top = Setting { value: &self.root, name: String::new(), settings: self };
        let Some(version) = top.get(version_key) else {
            return Err(Error::at(
                &self.file,
                format!("it lacks its version; start it with {version_key} = {format}"),
            ));
        };
        match version.integer()? {
            own if own == format => Ok(top),
            other => Err(version.fault(&format!(
                "is version {other}, and this npcstat reads version {format}; update npcstat"
            ))),
        }
    }
}

/// A value, with its dotted key.
pub(crate) struct Setting<'a> {
    value: &'a Spanned<DeValue<'a>>,
    name: String,
    settings: &'a Settings<'a>,
}

impl<'a> Setting<'a> {
    pub fn place(&self) -> Place {
        self.settings.file.line(self.settings.lines.at(self.value.span().start))
    }

    pub fn fault(&self, what: &str) -> Error {
        let name = if self.name.is_empty() { "the file" } else { &self.name };
        Error::at(self.place(), format!("{name} {what}"))
    }

    fn child(&self, key: &str, value: &'a Spanned<DeValue<'a>>) -> Self {
        let name =
            if self.name.is_empty() { key.to_owned() } else { format!("{}.{key}", self.name) };
        Self { value, name, settings: self.settings }
    }

    pub fn members(&self) -> Result<Vec<(&'a str, Self)>> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.fault("must be a table"))?;
        Ok(table
            .iter()
            .map(|(key, value)| (key.get_ref().as_ref(), self.child(key.get_ref(), value)))
            .collect())
    }

    pub fn allow_only(&self, keys: &[&str]) -> Result<()> {
        match self.members()?.into_iter().find(|(key, _)| !keys.contains(key)) {
            Some((key, stray)) => Err(stray.fault(&match suggestion(key, keys.iter().copied()) {
                near if near.is_empty() => {
                    format!("is not a key here; the keys are {}", keys.join(", "))
                }
                near => format!("is not a key here{near}"),
            })),
            None => Ok(()),
        }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        Some(self.child(key, self.value.get_ref().get(key)?))
    }

    pub fn require(&self, key: &str) -> Result<Self> {
        self.get(key).ok_or_else(|| self.fault(&format!("needs the key {key}")))
    }

    /// The items of a list, or else the value itself.
    pub fn items(&self) -> Vec<Self> {
        let values =
            self.value.get_ref().as_array().map_or(std::slice::from_ref(self.value), |items| items);
        values
            .iter()
            .map(|value| Self { value, name: self.name.clone(), settings: self.settings })
            .collect()
    }

    pub fn text(&self) -> Result<&'a str> {
        self.value.get_ref().as_str().ok_or_else(|| self.fault("must be text in quotes"))
    }

    pub fn integer(&self) -> Result<i64> {
        let number = self.value.get_ref().as_integer();
        let number =
            number.and_then(|number| i64::from_str_radix(number.as_str(), number.radix()).ok());
        number.ok_or_else(|| self.fault("must be a whole number"))
    }

    pub fn flag(&self, key: &str, otherwise: bool) -> Result<bool> {
        let Some(flag) = self.get(key) else { return Ok(otherwise) };
        flag.value.get_ref().as_bool().ok_or_else(|| flag.fault("must be true or false"))
    }
}
