//! Matrix 718 and its forks: two text files of `id - values`.

use std::collections::HashMap;
use std::path::Path;

use super::line_edit::{LineEditor, MARK, lines};
use super::{
    Change, Context, Field, I16, Parsed, Record, Server, SourceFile, Splice, U16, x1, x10,
};
use crate::error::Result;
use crate::files;
use crate::stats::{Row, Stat, Tenths};

pub(super) struct Matrix;

/// One of the two files. A field's key is its position among the values, from 1.
struct Kind {
    name: &'static str,
    packed_twin: &'static str,
    values: usize,
    fields: &'static [Field],
}

static BONUSES: Kind = Kind {
    name: "unpackedbonuses.txt",
    packed_twin: "packedBonuses.nb",
    values: 10,
    fields: &[
        x1(Stat::StabAttack, "1", I16),
        x1(Stat::SlashAttack, "2", I16),
        x1(Stat::CrushAttack, "3", I16),
        x1(Stat::MagicAttack, "4", I16),
        x1(Stat::RangedAttack, "5", I16),
        x1(Stat::StabDefence, "6", I16),
        x1(Stat::SlashDefence, "7", I16),
        x1(Stat::CrushDefence, "8", I16),
        x1(Stat::MagicDefence, "9", I16),
        x1(Stat::RangedDefence, "10", I16),
    ],
};

static DEFINITIONS: Kind = Kind {
    name: "unpackedcombatdefinitionslist.txt",
    packed_twin: "packedCombatDefinitions.ncd",
    values: 12,
    fields: &[
        x10(Stat::Hitpoints, "1", U16),
        x1(Stat::AttackSpeed, "5", 0..=255),
        x10(Stat::MaxHit, "8", U16),
        x1(Stat::Style, "9", U16),
    ],
};

const STYLES: [&str; 3] = ["MELEE", "RANGE", "MAGE"];

fn position(field: &Field) -> usize {
    field.key.parse::<usize>().unwrap_or(1) - 1
}

fn is_record(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with("//")
}

/// The id and the values.
fn split(line: &str) -> Option<(&str, Vec<&str>)> {
    let (id, values) = line.split("//").next()?.split_once(" - ")?;
    Some((id, values.split_whitespace().collect()))
}

fn kind(file: &SourceFile<'_>) -> Option<&'static Kind> {
    let kinds = [&BONUSES, &DEFINITIONS];
    let by_shape = || {
        let (id, values) = split(file.text.lines().find(|line| is_record(line))?)?;
        kinds.into_iter().find(|kind| kind.values == values.len() && id.parse::<u32>().is_ok())
    };
    kinds.into_iter().find(|kind| kind.name == files::name(file.path)).or_else(by_shape)
}

fn is_bonus_file(file: &SourceFile<'_>) -> bool {
    kind(file).is_some_and(|kind| kind.name == BONUSES.name)
}

impl Server for Matrix {
    fn name(&self) -> &'static str {
        "matrix"
    }

    fn home(&self) -> &'static str {
        "data/npcs/unpackedBonuses.txt and unpackedCombatDefinitionsList.txt"
    }

    fn is_named_like_its_file(&self, path: &Path) -> bool {
        [BONUSES.name, DEFINITIONS.name].contains(&files::name(path).as_str())
    }

    fn recognises(&self, file: &SourceFile<'_>) -> bool {
        kind(file).is_some()
    }

    fn read(&self, file: &SourceFile<'_>, _: &mut Context) -> Result<Parsed> {
        let kind = kind(file).unwrap_or(&DEFINITIONS);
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
            let Some((id, values)) = split(line).filter(|(_, values)| values.len() >= kind.values)
            else {
                parsed
                    .problems
                    .push(format!("{place}: expected an id, \" - \" and {} values", kind.values));
                continue;
            };
            let mut record = Record::new(place, start..start + line.len());
            parsed.read_id(&mut record, id);
            for field in kind.fields {
                parsed.read_field(&mut record, field, &values[position(field)].into());
            }
            // A scripted boss has no style of ours, and a max hit of 0 is the server's blank.
            record.locked = (!record.fact.stats.has(Stat::Style)).then_some(Stat::Style);
            let hit = record.fact.stats.get(Stat::MaxHit).filter(|hit| *hit != Tenths::default());
            record.fact.stats.set(Stat::MaxHit, hit);
            // The later of two lines wins.
            let at = *latest.entry(record.fact.ids.clone()).or_insert(parsed.records.len());
            match parsed.records.get_mut(at) {
                Some(earlier) => *earlier = record,
                None => parsed.records.push(record),
            }
        }
        Ok(parsed)
    }

    fn fields(&self, file: &SourceFile<'_>) -> &'static [Field] {
        kind(file).unwrap_or(&DEFINITIONS).fields
    }

    fn edit(
        &self,
        file: &SourceFile<'_>,
        record: &Record,
        changes: &[Change],
    ) -> Result<Vec<Splice>, String> {
        let (_, values) = split(&file.text[record.span()]).ok_or("its line has no values")?;
        let mut splices = Vec::new();
        for change in changes {
            let old = values[position(change.field)];
            let start = old.as_ptr().addr() - file.text.as_ptr().addr();
            splices.push((start..start + old.len(), change.spelled(STYLES)));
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
        _: &Parsed,
        new: &[(&Row, Vec<Change>)],
    ) -> Option<Splice> {
        is_bonus_file(file).then(|| {
            let lines = new.iter().map(|(row, changes)| {
                let mut values = vec!["0".to_owned(); BONUSES.values];
                changes
                    .iter()
                    .for_each(|change| values[position(change.field)] = change.spelled(STYLES));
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
        let twin = file.path.with_file_name(kind(file).unwrap_or(&DEFINITIONS).packed_twin);
        let mut advice = vec![format!(
            "delete {} after the change: Matrix reads the text only when that packed twin is missing",
            twin.display()
        )];
        advice.extend(is_bonus_file(file).then(|| {
            "true bonuses suit only a fork that rolls with levels; stock Matrix has none, and takes each number for level and bonus together".into()
        }));
        advice
    }
}
