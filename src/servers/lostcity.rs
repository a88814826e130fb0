//! Lost City: blocks of `key=value` in `*.npc` files, with their ids in `npc.pack`.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;

use super::line_edit::{LineEditor, lines};
use super::{Change, Context, Field, I32, Parsed, Record, Server, SourceFile, Splice, x1};
use crate::error::Result;
use crate::files;
use crate::stats::Stat;

pub(super) struct LostCity;

const LEVEL: RangeInclusive<i64> = 0..=5000;

/// A key is all that stands before the value on its line.
const FIELDS: &[Field] = &[
    x1(Stat::Hitpoints, "hitpoints=", LEVEL),
    x1(Stat::Attack, "attack=", LEVEL),
    x1(Stat::Strength, "strength=", LEVEL),
    x1(Stat::Defence, "defence=", LEVEL),
    x1(Stat::Ranged, "ranged=", LEVEL),
    x1(Stat::Magic, "magic=", LEVEL),
    x1(Stat::AttackSpeed, "param=attackrate,", I32),
    x1(Stat::MeleeAttack, "param=attackbonus,", I32),
    x1(Stat::RangedAttack, "param=rangeattack,", I32),
    x1(Stat::MagicAttack, "param=magicattack,", I32),
    x1(Stat::MeleeStrength, "param=strengthbonus,", I32),
    x1(Stat::RangedStrength, "param=rangebonus,", I32),
    x1(Stat::StabDefence, "param=stabdefence,", I32),
    x1(Stat::SlashDefence, "param=slashdefence,", I32),
    x1(Stat::CrushDefence, "param=crushdefence,", I32),
    x1(Stat::MagicDefence, "param=magicdefence,", I32),
    x1(Stat::RangedDefence, "param=rangedefence,", I32),
    x1(Stat::Style, "param=damagetype,", I32),
];

const ONLY_READ: &[Field] =
    &[x1(Stat::CombatLevel, "vislevel=", LEVEL), x1(Stat::Size, "size=", LEVEL)];

/// Crush is the server's own default for melee.
const STYLES: [&str; 3] = ["^crush_style", "^ranged_style", "^magic_style"];

/// The ids of the nearest `npc.pack`, which is beside the file or in a `pack` folder above it.
fn ids<'c>(path: &Path, context: &'c mut Context) -> Result<Option<&'c HashMap<String, u32>>> {
    let path = std::path::absolute(path).unwrap_or_default();
    let mut places = path
        .ancestors()
        .skip(1)
        .flat_map(|folder| [folder.join("npc.pack"), folder.join("pack/npc.pack")]);
    let Some(pack) = places.find(|pack| pack.is_file()) else { return Ok(None) };
    if !context.id_lists.contains_key(&pack) {
        let text = files::read_text(&pack)?;
        let entries = text.lines().filter_map(|line| line.split_once('='));
        let ids =
            entries.filter_map(|(id, label)| Some((label.trim().to_owned(), id.parse().ok()?)));
        context.id_lists.insert(pack.clone(), ids.collect());
    }
    Ok(context.id_lists.get(&pack))
}

/// The value on a line, without a comment after it.
fn value_of<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    Some(line.strip_prefix(key)?.split("//").next()?.trim_end())
}

impl Server for LostCity {
    fn name(&self) -> &'static str {
        "lostcity"
    }

    fn home(&self) -> &'static str {
        "scripts/**/*.npc"
    }

    fn is_named_like_its_file(&self, path: &Path) -> bool {
        files::extension(path) == "npc"
    }

    fn read(&self, file: &SourceFile<'_>, context: &mut Context) -> Result<Parsed> {
        let ids = ids(file.path, context)?;
        let (mut parsed, mut block) = (Parsed::default(), None);
        for (number, (start, line)) in lines(file.text).enumerate() {
            let (place, end) = (file.place.line(number + 1), start + line.len());
            let label = value_of(line, "[").and_then(|rest| rest.strip_suffix(']'));
            match (label, &mut block) {
                _ if line.trim().is_empty() || line.starts_with("//") => {}
                (Some(label), _) => {
                    let mut record = Record::new(place, start..end);
                    record.fact.ids.extend(ids.and_then(|ids| ids.get(label)));
                    parsed.records.extend(block.replace(record));
                }
                (None, Some(record)) if line.contains('=') => {
                    record.spans[0].end = end;
                    record.fact.names.extend(value_of(line, "name=").map(str::to_owned));
                    for field in FIELDS.iter().chain(ONLY_READ) {
                        let Some(value) =
                            value_of(line, field.key).filter(|value| *value != "hide")
                        else {
                            continue;
                        };
                        let numbered = ["stab", "slash", "crush", "ranged", "magic"]
                            .get(value.parse().unwrap_or(usize::MAX));
                        let value =
                            numbered.filter(|_| field.stat == Stat::Style).unwrap_or(&value);
                        record.fact.stats.set_value(field.stat, None);
                        parsed.read_field(record, field, &(*value).into());
                    }
                }
                _ => parsed
                    .problems
                    .push(format!("{place}: expected [name], or key=value below one")),
            }
        }
        parsed.records.extend(block);
        Ok(parsed)
    }

    fn fields(&self, _: &SourceFile<'_>) -> &'static [Field] {
        FIELDS
    }

    fn edit(
        &self,
        file: &SourceFile<'_>,
        record: &Record,
        changes: &[Change],
    ) -> Result<Vec<Splice>, String> {
        let (span, editor, mut splices) =
            (record.span(), LineEditor { file, comment: "//" }, Vec::new());
        for change in changes {
            let (key, value, remark) =
                (change.field.key, change.spelled(STYLES), change.remark.as_deref());
            let existing = lines(&file.text[span.clone()])
                .filter_map(|(at, line)| Some((span.start + at + key.len(), value_of(line, key)?)));
            match existing.last() {
                Some((at, old)) => {
                    splices.extend(editor.replace(at..at + old.len(), value, remark))
                }
                None => splices.push(editor.add_after(span.end, &format!("{key}{value}"), remark)),
            }
        }
        Ok(splices)
    }
}
