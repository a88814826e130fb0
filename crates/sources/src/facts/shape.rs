//! Telling a table from a wiki page, by a file's name and its shape.

use std::path::Path;

use super::{Fact, Unread, table, wiki};
use npcstat_core::files;
use npcstat_core::stats::Place;

pub fn read_text(
    path: &Path,
    place: &Place,
    text: &str,
    tables: &mut table::Reader<'_>,
) -> Result<Vec<Fact>, Unread> {
    let start = text.trim_start();
    let is_table = ["csv", "tsv"].contains(&files::extension(path).as_str());
    let is_json =
        start.starts_with(['[', '{']) && !start.starts_with("{{") && !start.starts_with("[[");
    match () {
        () if start.is_empty() => Err(Unread::NotFacts(format!("{place} is empty"))),
        () if start.starts_with("<mediawiki") || start.starts_with("<?xml") => {
            wiki::read_export(place, text, tables.report)
        }
        () if is_json && !is_table => tables.json(place, text),
        () if files::extension(path).contains("wiki")
            || !is_table && wiki::has_monster_infobox(text) =>
        {
            wiki::read_page(place, text, tables.report)
        }
        () if files::extension(path).starts_with("json") => tables.json(place, text),
        () => tables.delimited(place, text),
    }
}
