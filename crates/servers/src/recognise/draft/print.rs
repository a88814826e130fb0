//! A draft as the text of a mapping, with the evidence for each line above it.

use std::collections::BTreeMap;
use std::fmt::{Result, Write};

use super::Drafted;
use super::column::Column;
use super::identity::Id;
use super::scan::Scan;
use super::weigh::Field;
use crate::syntax::{Path, Step, Syntax};
use npcstat_core::messages::counted;
use npcstat_core::messages::printable;
use npcstat_core::stats::Stat;
use npcstat_core::stats::{StatSet, game_name};

/// Text from the files, as a TOML string on one line.
fn quoted(text: impl ToString) -> String {
    serde_json::Value::from(text.to_string()).to_string().replace('\x7f', "\\u007f")
}

/// The path of a column, or that of the list in which it is the first.
fn whole_list(column: &Column) -> String {
    quoted(Path(column.path.list().unwrap_or(&column.path).to_vec()))
}

impl Drafted<'_> {
    fn column_called(&self, names: &str) -> Option<&Column> {
        self.sheet.columns.iter().find(|column| column.is_at_top() && column.is_called(names))
    }

    fn fields(&self) -> impl Iterator<Item = (&Column, &Field)> {
        self.columns_weighed.iter().filter_map(|weighed| {
            Some((&self.sheet.columns[weighed.column], weighed.field.as_ref()?))
        })
    }

    /// Whether each record that has one level has all five.
    fn has_level_sets(&self) -> bool {
        let counts: Vec<usize> = self
            .fields()
            .filter(|(_, field)| field.stat.is_level())
            .map(|(column, _)| column.cells.len())
            .collect();
        counts.len() == Stat::LEVELS.len() && counts.iter().all(|count| *count == counts[0])
    }

    fn write_syntax(&self, text: &mut String) -> Result {
        let name = match &self.sheet.syntax {
            Syntax::Json => return Ok(()),
            Syntax::Toml => "toml",
            Syntax::Xml => "xml",
            Syntax::Blocks => "blocks",
            Syntax::Calls(_) => "calls",
            Syntax::Columns(_) => "columns",
        };
        writeln!(text, "syntax = \"{name}\"")?;
        let Syntax::Columns(columns) = &self.sheet.syntax else { return Ok(()) };
        for (key, value) in
            [("line", columns.word.clone()), ("split", columns.split.map(String::from))]
        {
            if let Some(value) = value {
                writeln!(text, "{key} = {}", quoted(value))?;
            }
        }
        // A shorter line has its values in other places, so it is left alone.
        let mut widths = self.sheet.widths.clone();
        widths.sort_unstable();
        let last_field = self
            .columns_weighed
            .iter()
            .filter(|weighed| weighed.field.is_some())
            .map(|weighed| weighed.column + 1)
            .max();
        writeln!(text, "columns = {}", widths[widths.len() / 50].max(last_field.unwrap_or(1)))
    }

    fn write_identity(&self, text: &mut String) -> Result {
        let columns = &self.sheet.columns;
        if !self.sheet.records.is_empty() {
            writeln!(text, "records = {}", quoted(Path(self.sheet.records.clone())))?;
        }
        match self.identity.id {
            Id::Column(at) => writeln!(text, "id = {}", whole_list(&columns[at]))?,
            Id::Key => writeln!(text, "id = \"$key\"")?,
            Id::File => writeln!(text, "id = \"$file\"")?,
            Id::Pack => writeln!(text, "id = \"$key\"\nlabels = \"npc.pack\"")?,
        }
        if let Some((at, evidence)) = &self.identity.name {
            let key = if columns[*at].path.list().is_some() { "names" } else { "name" };
            writeln!(text, "# {evidence}\n{key} = {}", whole_list(&columns[*at]))?;
        }
        let attackable = self
            .column_called("attackable isattackable killable canattack")
            .or(self.column_called("vislevel"));
        for (key, column) in [
            ("attackable", attackable),
            ("parent", self.column_called("extends clone parent inherits")),
        ] {
            if let Some(column) = column {
                writeln!(text, "{key} = {}", whole_list(column))?;
            }
        }
        if let Some(key) = &self.sheet.parents_in {
            writeln!(text, "parents_in = {}", quoted(key))?;
        }
        if columns.iter().any(
            |column| matches!(&column.path[..], [Step::Key(key), _, _, ..] if key == "variations"),
        ) {
            writeln!(text, "variations = \"variations\"")?;
        }
        Ok(())
    }

    /// A list that is made for a record must be as long as the others.
    fn write_arrays(&self, text: &mut String) -> Result {
        let mut lists: BTreeMap<&[Step], Vec<i64>> = BTreeMap::new();
        for (column, field) in self.fields() {
            let (Some(list), Some(Step::Index(at))) = (column.path.list(), column.path.last())
            else {
                continue;
            };
            let length = self
                .sheet
                .columns
                .iter()
                .filter(|other| {
                    other.path.list() == Some(list) && 2 * other.cells.len() > column.cells.len()
                })
                .count();
            let slots = lists.entry(list).or_insert(vec![0; length]);
            if let Some(slot) = slots.get_mut(*at) {
                *slot = i64::from(field.stat.is_level());
            }
        }
        for (list, slots) in lists {
            let is_text = self.sheet.lists_in_text.contains(list);
            let numbers: Vec<String> = slots.iter().map(i64::to_string).collect();
            let slots = if is_text { quoted(numbers.join(",")) } else { format!("{slots:?}") };
            writeln!(text, "arrays.{} = {slots}", quoted(Path(list.to_vec())))?;
        }
        Ok(())
    }

    fn spell(&self, column: &Column, field: &Field) -> String {
        let mut keys = vec![format!("path = {}", quoted(&column.path))];
        if field.scale != 1 {
            keys.push(format!("scale = {}", field.scale));
        }
        if !field.unset.is_empty() {
            keys.push(format!("unset = {:?}", field.unset));
        }
        if let Some(words) = &field.words {
            let spell = |word: &String| {
                word.parse::<i64>().map_or_else(|_| quoted(word), |code| code.to_string())
            };
            let list = |(style, words): (&&str, &Vec<String>)| {
                format!("{style} = [{}]", words.iter().map(spell).collect::<Vec<_>>().join(", "))
            };
            keys.push(format!(
                "names = {{ {} }}",
                words.iter().map(list).collect::<Vec<_>>().join(", ")
            ));
            if let Some(projectile) = self.column_called("projectile projectileid attackprojectile")
            {
                keys.push(format!("projectile = {}", quoted(&projectile.path)));
            }
        }
        if Stat::bonuses().any(|bonus| bonus == field.stat) && column.path.list().is_none() {
            keys.push("default = 0".into());
        }
        // A table that holds only our key may lack others that the loader needs.
        let is_whole_table = field.stat.is_level() && self.has_level_sets();
        let is_picked = column.path.iter().any(|step| matches!(step, Step::Where(..)));
        let is_in_xml = self.sheet.syntax == Syntax::Xml;
        if column.path.len() > 1
            && !self.sheet.is_blocks()
            && (is_picked || is_in_xml || column.path.list().is_none() && !is_whole_table)
        {
            keys.push("needs_table = true".into());
        }
        if keys.len() == 1 { quoted(&column.path) } else { format!("{{ {} }}", keys.join(", ")) }
    }

    fn write(&self, scan: &Scan<'_>, fields_header: &str, text: &mut String) -> Result {
        let patterns: Vec<String> = scan.patterns(self.sheet).iter().map(quoted).collect();
        writeln!(
            text,
            "# {} in {}",
            counted(self.sheet.len(), "record"),
            counted(self.sheet.files.len(), "file")
        )?;
        writeln!(text, "files = [{}]", patterns.join(", "))?;
        self.write_syntax(text)?;
        self.write_identity(text)?;
        self.write_arrays(text)?;
        writeln!(text, "\n{fields_header}")?;
        if let Some((at, evidence)) = &self.identity.level {
            let column = &self.sheet.columns[*at];
            let unset = if column.is_called("vislevel") { ", unset = [\"hide\"]" } else { "" };
            writeln!(
                text,
                "# {evidence}\ncombat_level = {{ path = {}{unset} }}",
                quoted(&column.path)
            )?;
        }
        let mut written: Vec<&Path> = Vec::new();
        for weighed in &self.columns_weighed {
            let column = &self.sheet.columns[weighed.column];
            match weighed
                .field
                .as_ref()
                .filter(|_| !written.iter().any(|path| path.clashes_with(&column.path)))
            {
                Some(field) => {
                    writeln!(
                        text,
                        "# {}\n{} = {}",
                        weighed.evidence,
                        field.stat,
                        self.spell(column, field)
                    )?;
                    written.push(&column.path);
                }
                None => writeln!(
                    text,
                    "# not settled: {}\n# {} = {}",
                    weighed.evidence,
                    weighed.candidate,
                    printable(&quoted(&column.path))
                )?,
            }
        }
        Ok(())
    }
}

fn write_all(scan: &Scan<'_>, parts: &[Drafted<'_>], text: &mut String) -> Result {
    writeln!(
        text,
        "# Drafted from the server's files. Check it against the server's loader before you write with it."
    )?;
    writeln!(text, "npcstat_server = 3\nserver = \"fork\"")?;
    if let Some((game, evidence)) = parts.iter().find_map(|part| part.game.as_ref()) {
        writeln!(text, "# {evidence}\ngame = \"{}\"", game_name(*game))?;
    }
    let has_levels =
        |part: &&Drafted<'_>| part.settled().collect::<StatSet>().meets(StatSet::LEVELS);
    if parts.iter().any(|part| has_levels(&part))
        && parts.iter().filter(has_levels).all(Drafted::has_level_sets)
    {
        writeln!(text, "# each record with a level has all five\nlevel_sets = true")?;
    }
    for (at, part) in parts.iter().enumerate() {
        writeln!(text, "{}", if at == 0 { "" } else { "\n[[also]]" })?;
        part.write(scan, if at == 0 { "[fields]" } else { "[also.fields]" }, text)?;
    }
    Ok(())
}

pub(super) fn mapping(scan: &Scan<'_>, parts: &[Drafted<'_>]) -> String {
    let mut text = String::new();
    // Writing to a string cannot fail.
    let _ = write_all(scan, parts, &mut text);
    text
}
