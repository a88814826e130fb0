//! Project Insanity and its forks: lines of `npc = ...` and `spawn = ...`, split by tabs.

use std::path::{Path, PathBuf};

use super::line_edit::lines;
use super::tree::Tree;
use super::{About, Change, Field, Format, Parsed, Part, Record, Repeats, SourceFile, Splice};
use crate::error::Result;
use crate::stats::Stat;

pub(super) struct Pi(About);

/// For each part: the word before the `=`, and how many values must follow it.
const LINES: [(&str, usize); 2] = [("npc", 4), ("spawn", 6)];
const NAME: usize = 1;

impl Pi {
    /// A field's key is its position among the values, from 1. The two after a hit are ratings.
    pub fn new() -> Self {
        let list =
            vec![Field::x1(Stat::CombatLevel, "3").only_read(), Field::x1(Stat::Hitpoints, "4")];
        let parts = vec![
            Part::new("**/npc.cfg", list, Repeats::First),
            Part::new(
                "**/spawn-config.cfg",
                vec![Field::x1(Stat::MaxHit, "6").unset(0)],
                Repeats::Apart,
            ),
        ];
        // Its loader reads the system's code page. This one also keeps every byte of any other.
        Self(About { encoding: encoding_rs::WINDOWS_1252, ..About::new("pi", parts) })
    }
}

fn values(line: &str, part: usize) -> Option<Vec<&str>> {
    let (_, values) = line.split_once('=').filter(|(word, _)| word.trim() == LINES[part].0)?;
    Some(values.split('\t').map(str::trim).filter(|value| !value.is_empty()).collect())
}

impl Format for Pi {
    fn about(&self) -> &About {
        &self.0
    }

    fn has_shape(&self, part: usize, _: &Path, text: &str) -> bool {
        text.lines()
            .take(200)
            .filter_map(|line| values(line, part))
            .any(|values| values.len() >= LINES[part].1)
    }

    fn read(&self, file: &SourceFile<'_>) -> Result<Parsed> {
        let mut parsed = Parsed::default();
        let before_end =
            lines(file.text).take_while(|(_, line)| !line.trim().starts_with("[ENDOF"));
        for (number, (start, line)) in before_end.enumerate() {
            let Some(values) = values(line, file.part) else { continue };
            let (place, (_, count)) = (file.place.line(number + 1), LINES[file.part]);
            if values.len() < count {
                parsed.problems.push(format!("{place}: expected {count} values, split by tabs"));
                continue;
            }
            let mut record = Record::new(place, start..start + line.len());
            parsed.read_id(&mut record, values[0]);
            if file.part == 0 {
                record.name(&values[NAME].replace('_', " "));
            }
            for field in &self.0.parts[file.part].fields {
                parsed.read_field(&mut record, field, &values[field.index_in_line()].into());
            }
            parsed.records.push(record);
        }
        Ok(parsed)
    }

    fn settle(&self, tree: &mut Tree) -> Result<Vec<PathBuf>> {
        tree.share_identities();
        Ok(Vec::new())
    }

    fn edit(
        &self,
        file: &SourceFile<'_>,
        record: &Record,
        changes: &[Change<'_>],
    ) -> Result<Vec<Splice>, String> {
        let values =
            values(&file.text[record.span()], file.part).ok_or("its line has no values")?;
        Ok(changes
            .iter()
            .map(|change| (file.span_of(values[change.field.index_in_line()]), change.spelled()))
            .collect())
    }
}
