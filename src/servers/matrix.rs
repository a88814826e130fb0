//! Matrix 718 and its forks: two text files of `id - values`.

use std::collections::HashMap;
use std::path::Path;

use super::field::{I16, U16, Words};
use super::line_edit::{LineEditor, MARK, lines};
use super::{About, Change, Field, Format, Parsed, Part, Record, Repeats, SourceFile, Splice};
use crate::error::Result;
use crate::stats::{Row, Stat};

pub(super) struct Matrix(About);

const BONUSES: usize = 1;
/// For each part: how many values a line has, and the file that the server packs them into.
const KINDS: [(usize, &str); 2] = [(12, "packedCombatDefinitions.ncd"), (10, "packedBonuses.nb")];

impl Matrix {
    /// A field's key is its position among the values, from 1.
    pub fn new() -> Self {
        let definitions = vec![
            Field::x10(Stat::Hitpoints, "1").within(U16).unset(1),
            Field::x1(Stat::AttackSpeed, "5").within(0..=255),
            Field::x10(Stat::MaxHit, "8").within(U16).unset(0),
            Field::style("9", Words::plain(["MELEE", "RANGE", "MAGE"])),
        ];
        let bonus = |(stat, key): (Stat, usize)| Field::x1(stat, &key.to_string()).within(I16);
        let bonuses = Stat::bonuses().zip(1..=KINDS[BONUSES].0).map(bonus).collect();
        let parts = vec![
            Part::new("**/unpackedCombatDefinitionsList.txt", definitions, Repeats::Last),
            Part {
                holds_ratings: true,
                ..Part::new("**/unpackedBonuses.txt", bonuses, Repeats::Last)
            },
        ];
        Self(About::new("matrix", parts))
    }
}

fn is_record(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with("//")
}

/// The id and the values.
fn split(line: &str) -> Option<(&str, Vec<&str>)> {
    let (id, values) = line.split("//").next()?.split_once(" - ")?;
    Some((id, values.split_whitespace().collect()))
}

impl Format for Matrix {
    fn about(&self) -> &About {
        &self.0
    }

    fn has_shape(&self, part: usize, _: &Path, text: &str) -> bool {
        let first = text.lines().find(|line| is_record(line)).and_then(split);
        first.is_some_and(|(id, values)| values.len() == KINDS[part].0 && id.parse::<u32>().is_ok())
    }

    fn read(&self, file: &SourceFile<'_>) -> Result<Parsed> {
        let (count, fields) = (KINDS[file.part].0, &self.0.parts[file.part].fields);
        let (mut parsed, mut latest) = (Parsed::default(), HashMap::new());
        for (number, (start, line)) in lines(file.text).enumerate() {
            let place = file.place.line(number + 1);
            let is_untidy = !line.starts_with("//")
                && (line != line.trim() || line.contains("//") || line.contains("  "));
            if is_untidy || line.is_empty() {
                parsed.hazards.push(format!("{place}: Matrix stops reading at an empty line, a stray space or a comment after the values"));
            }
            if !is_record(line) {
                continue;
            }
            let Some((id, values)) = split(line).filter(|(_, values)| values.len() >= count) else {
                parsed
                    .problems
                    .push(format!("{place}: expected an id, \" - \" and {} values", count));
                continue;
            };
            let mut record = Record::new(place, start..start + line.len());
            parsed.read_id(&mut record, id);
            for field in fields {
                parsed.read_field(&mut record, field, &values[field.index_in_line()].into());
                if field.stat == Stat::Hitpoints {
                    record.note_mark(field, LineEditor { file, comment: "//" }.mark_above(start));
                }
            }
            // The later of two lines wins.
            let at = *latest.entry(record.fact.ids.clone()).or_insert(parsed.records.len());
            match parsed.records.get_mut(at) {
                Some(earlier) => *earlier = record,
                None => parsed.records.push(record),
            }
        }
        Ok(parsed)
    }

    fn edit(
        &self,
        file: &SourceFile<'_>,
        record: &Record,
        changes: &[Change<'_>],
    ) -> Result<Vec<Splice>, String> {
        let (_, values) = split(&file.text[record.span()]).ok_or("its line has no values")?;
        let mut splices = Vec::new();
        for change in changes {
            let old = file.span_of(values[change.field.index_in_line()]);
            let start = old.start;
            splices.push((old, change.spelled()));
            if change.field.stat == Stat::Hitpoints {
                let remark = change
                    .remark
                    .as_ref()
                    .map(|remark| remark.replace(MARK, &format!("{MARK} of hitpoints")));
                splices.push(LineEditor { file, comment: "//" }.mark(start, remark.as_deref()));
            }
        }
        Ok(splices)
    }

    fn append(
        &self,
        file: &SourceFile<'_>,
        _: &[Record],
        new: &[(&Row, Vec<Change<'_>>)],
    ) -> Option<Splice> {
        (file.part == BONUSES).then(|| {
            let lines = new.iter().map(|(row, changes)| {
                let mut values = vec!["0".to_owned(); KINDS[BONUSES].0];
                changes
                    .iter()
                    .for_each(|change| values[change.field.index_in_line()] = change.spelled());
                format!("{} - {}", row.id.unwrap_or_default(), values.join(" "))
            });
            // Before any empty lines at the end, after which the server reads nothing.
            let end = file.text.trim_end_matches(['\r', '\n']).len();
            let (before, after) =
                if end == 0 { ("", file.newline()) } else { (file.newline(), "") };
            (end..end, lines.map(|line| format!("{before}{line}{after}")).collect())
        })
    }

    fn advice(&self, file: &SourceFile<'_>) -> Vec<String> {
        let twin = file.path.with_file_name(KINDS[file.part].1);
        let mut advice = vec![format!(
            "delete {} after the change: Matrix reads the text only when that packed twin is missing",
            twin.display()
        )];
        advice.extend((file.part == BONUSES).then(|| {
            "true bonuses suit only a fork that rolls with levels; stock Matrix has none, and takes each number for level and bonus together".into()
        }));
        advice
    }
}
