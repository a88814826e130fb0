//! `--field`, which chooses the columns of a table.

use npcstat_core::error::{Result, refuse};
use npcstat_core::messages::suggestion;
use npcstat_core::stats::{StatSet, header_key};
use npcstat_tables::Table;

#[derive(clap::Args)]
pub(super) struct Columns {
    /// Only these columns, after id and name; levels, bonuses and traits stand for their groups
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    field: Vec<String>,
}

/// The places of the columns that a word stands for.
fn places_of(word: &str, columns: &[String]) -> Vec<usize> {
    if let Some(at) = columns.iter().position(|column| header_key(column) == header_key(word)) {
        return vec![at];
    }
    let stats = StatSet::named(word).unwrap_or_default();
    stats
        .iter()
        .filter_map(|stat| columns.iter().position(|column| column == stat.column()))
        .collect()
}

impl Columns {
    pub fn narrows(&self) -> bool {
        !self.field.is_empty()
    }

    pub fn choose<'a>(&self, table: Table<'a>) -> Result<Table<'a>> {
        if !self.narrows() {
            return Ok(table);
        }
        let mut chosen = Vec::new();
        let words = self.field.iter().map(|word| word.trim()).filter(|word| !word.is_empty());
        for word in ["id", "name"].into_iter().chain(words) {
            let places = places_of(word, table.columns());
            if places.is_empty() {
                let near = suggestion(word, table.columns().iter().map(String::as_str));
                let cure = if near.is_empty() {
                    "; without --field, its first line names them all".into()
                } else {
                    near
                };
                refuse!("--field {word}: this table has no such column{cure}");
            }
            for at in places {
                if !chosen.contains(&at) {
                    chosen.push(at);
                }
            }
        }
        Ok(table.only(chosen))
    }
}
