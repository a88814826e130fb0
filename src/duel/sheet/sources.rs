//! Making a sheet from a TOML file, or from a row of a table.

use std::ops::Range;
use std::path::Path;

use toml_edit::{Document, Item, TableLike};

use super::{Content, Sheet};
use crate::error::{Error, Result, refuse};
use crate::facts::{Fact, Facts};
use crate::files::{self, Lines};
use crate::reconcile::index::Index;
use crate::report::listed;
use crate::stats::{Place, Row, Value, name_key};

impl Sheet {
    pub fn read(path: &Path, encoding: &'static encoding_rs::Encoding) -> Result<Self> {
        let (text, file) =
            (files::decode(path, &files::read(path)?, encoding)?, Place::file(path.display()));
        let lines = Lines::of(&text);
        let place =
            |span: Option<Range<usize>>| file.line(span.map_or(1, |span| lines.at(span.start)));
        let document = Document::parse(text.as_str()).map_err(|error| {
            Error::at(place(error.span()), format!("not a TOML sheet: {}", error.message().trim()))
        })?;
        let mut sheet = Self::of_table(document.as_table(), place(None), &place);
        sheet.default_name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(sheet)
    }

    fn of_table(
        table: &dyn TableLike,
        start: Place,
        place: &dyn Fn(Option<Range<usize>>) -> Place,
    ) -> Self {
        let mut sheet = Self::new(start);
        for (name, item) in table.iter() {
            let at = place(table.key(name).and_then(|key| key.span()));
            let inline = |values: &toml_edit::Array| -> Option<Vec<Self>> {
                values
                    .iter()
                    .map(|value| {
                        Some(Self::of_table(value.as_inline_table()?, place(value.span()), place))
                    })
                    .collect()
            };
            let content = match item {
                Item::ArrayOfTables(tables) => Some(Content::Tables(
                    tables
                        .iter()
                        .map(|one| Self::of_table(one, place(one.span()), place))
                        .collect(),
                )),
                _ => (item
                    .as_table_like()
                    .map(|one| Content::Tables(vec![Self::of_table(one, at.clone(), place)])))
                .or(item.as_array().and_then(inline).map(Content::Tables))
                .or(item
                    .as_integer()
                    .map(|number| number as f64)
                    .or(item.as_float())
                    .map(Content::Number))
                .or(item.as_bool().map(Content::Flag))
                .or(item.as_str().map(|text| Content::Text(text.to_owned()))),
            };
            sheet.add(name, at, content.unwrap_or(Content::Other));
        }
        sheet
    }

    /// The row of a table that has this id or this name.
    pub fn from_row(table: &Facts, wanted: &str) -> Result<Self> {
        let rows: Vec<Row> = table.facts.iter().map(Fact::row).collect();
        let (id, key) = (wanted.trim().parse().ok(), name_key(wanted));
        let is_wanted = |(row, _): &(&Row, &Fact)| match id {
            Some(id) => row.id == Some(id),
            None => row.name_key().as_ref() == Some(&key),
        };
        let found: Vec<_> = rows.iter().zip(&table.facts).filter(is_wanted).collect();
        let Some(&(row, fact)) = found.first() else {
            let near = Index::new(&rows, None)
                .near_name(wanted)
                .map(|name| format!("; did you mean {name}?"));
            refuse!(
                "{wanted} is no sheet, and no id or name in {}{}",
                table.source,
                near.unwrap_or_default()
            );
        };
        if found.iter().any(|(other, _)| other.stats != row.stats) {
            let describe = |(row, _): &(&Row, _)| {
                format!("{row} at level {}", row.combat_level().unwrap_or(0))
            };
            let choices = listed(found.iter().take(8).map(describe));
            refuse!("{wanted} is ambiguous in {}; give an id, as of {choices}", table.source);
        }
        let mut sheet = Self::new(fact.place.clone());
        sheet.default_name = row.name.clone().unwrap_or_else(|| row.to_string());
        for (stat, value) in row.stats.values() {
            let content = match value {
                Value::Number(number) => Content::Number(number.to_f64()),
                Value::Styles(styles) => Content::Text(styles.main.name().into()),
            };
            sheet.add(stat.column(), fact.place.clone(), content);
            for (end, level) in fact
                .interval(stat)
                .filter(|(low, high)| low != high)
                .iter()
                .flat_map(|(low, high)| [("low", low), ("high", high)])
            {
                sheet.add(
                    &format!("{stat}_{end}"),
                    fact.place.clone(),
                    Content::Number(*level as f64),
                );
            }
        }
        Ok(sheet)
    }
}
