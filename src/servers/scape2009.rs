//! 2009scape: one JSON array, whose values are strings by convention.

use std::collections::HashMap;
use std::path::Path;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;

use super::json_edit::{Spacing, gap_before, member, parse, parse_object, raw, set_members, span};
use super::{Change, Context, Field, I32, Parsed, Record, Server, SourceFile, Splice, x1};
use crate::error::{Error, Result};
use crate::facts::Raw;
use crate::files::{self, Lines};
use crate::stats::{Row, Stat, Style};

pub(super) struct Scape2009;

const BONUSES: &str = "bonuses";
const BONUS_COUNT: usize = 15;

/// A key that is a number is a position in `bonuses`.
const FIELDS: &[Field] = &[
    // x1, in spite of the name.
    x1(Stat::Hitpoints, "lifepoints", I32),
    x1(Stat::Attack, "attack_level", I32),
    x1(Stat::Strength, "strength_level", I32),
    x1(Stat::Defence, "defence_level", I32),
    x1(Stat::Ranged, "range_level", I32),
    x1(Stat::Magic, "magic_level", I32),
    x1(Stat::AttackSpeed, "attack_speed", I32),
    x1(Stat::Style, "combat_style", I32),
    x1(Stat::StabAttack, "0", I32),
    x1(Stat::SlashAttack, "1", I32),
    x1(Stat::CrushAttack, "2", I32),
    x1(Stat::MagicAttack, "3", I32),
    x1(Stat::RangedAttack, "4", I32),
    x1(Stat::StabDefence, "5", I32),
    x1(Stat::SlashDefence, "6", I32),
    x1(Stat::CrushDefence, "7", I32),
    x1(Stat::MagicDefence, "8", I32),
    x1(Stat::RangedDefence, "9", I32),
    x1(Stat::MeleeStrength, "11", I32),
    x1(Stat::MagicStrength, "13", I32),
    x1(Stat::RangedStrength, "14", I32),
];

const STYLES: [&str; 3] = ["0", "1", "2"];

fn position(field: &Field) -> Option<usize> {
    field.key.parse().ok()
}

/// The members that make these changes, given the `bonuses` in force.
fn members(changes: &[Change], bonuses: Option<Raw>) -> Vec<(&'static str, String)> {
    let mut list: Vec<String> = bonuses
        .iter()
        .flat_map(|list| list.to_string().split(',').map(str::to_owned).collect::<Vec<_>>())
        .collect();
    list.resize(list.len().max(BONUS_COUNT), "0".into());
    let mut members = Vec::new();
    for change in changes {
        match position(change.field) {
            Some(at) => list[at] = change.spelled(STYLES),
            None => members.push((change.field.key, change.spelled(STYLES))),
        }
    }
    members.extend((members.len() < changes.len()).then(|| (BONUSES, list.join(","))));
    members.into_iter().map(|(key, value)| (key, format!("\"{value}\""))).collect()
}

impl Server for Scape2009 {
    fn name(&self) -> &'static str {
        "2009scape"
    }

    fn home(&self) -> &'static str {
        "Server/data/configs/npc_configs.json"
    }

    fn is_named_like_its_file(&self, path: &Path) -> bool {
        files::name(path) == "npc_configs.json"
    }

    /// Taken for a plain table, its `lifepoints` would come out ten times too small.
    fn recognises(&self, file: &SourceFile<'_>) -> bool {
        let own_keys = ["\"range_level\"", "\"melee_animation\"", "\"death_animation\""];
        self.is_named_like_its_file(file.path)
            || file.text.trim_start().starts_with('[')
                && own_keys.iter().any(|key| file.text.contains(key))
    }

    fn read(&self, file: &SourceFile<'_>, _: &mut Context) -> Result<Parsed> {
        let Value::Array(array) = parse(file.text).map_err(|why| Error::at(&file.place, why))?
        else {
            return Err(Error::at(&file.place, "expected a JSON array"));
        };
        let (mut parsed, mut by_id, lines) =
            (Parsed::default(), HashMap::new(), Lines::of(file.text));
        for element in &array.elements {
            let mut record = Record::new(file.place.line(lines.at(element.start())), span(element));
            let get =
                |key| element.as_object().and_then(|object| member(object, key)).and_then(raw);
            parsed.read_id(&mut record, &get("id").map(|id| id.to_string()).unwrap_or_default());
            record.fact.names.extend(get("name").map(|name| name.to_string()));
            let bonuses = get(BONUSES).map(|list| list.to_string()).unwrap_or_default();
            for field in FIELDS {
                let raw = match (position(field), field.stat) {
                    (Some(at), _) => bonuses.split(',').nth(at).map(Raw::from),
                    (_, Stat::Style) => get(field.key).map(|code| {
                        let style = STYLES.iter().position(|style| code.to_string() == *style);
                        style.map_or(code, |at| Style::ALL[at].name().into())
                    }),
                    _ => get(field.key),
                };
                raw.iter().for_each(|raw| parsed.read_field(&mut record, field, raw));
            }
            // A later object overrides just the keys that it has.
            let at = *by_id.entry(record.fact.ids.clone()).or_insert(parsed.records.len());
            match parsed.records.get_mut(at) {
                Some(earlier) => {
                    earlier.fact.stats.overlay(&record.fact.stats);
                    earlier.spans.extend(record.spans);
                }
                None => parsed.records.push(record),
            }
        }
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
        let objects = record.spans.iter().map(|span| parse_object(&file.text[span.clone()]));
        let objects = objects.collect::<Result<Vec<_>, _>>()?;
        let bonuses = objects.iter().rev().find_map(|object| member(object, BONUSES).and_then(raw));
        let (last, span) = (objects.last().ok_or("it has no object")?, record.span());
        let splices = set_members(&file.text[span.clone()], last, members(changes, bonuses));
        Ok(splices
            .into_iter()
            .map(|(at, text)| (span.start + at.start..span.start + at.end, text))
            .collect())
    }

    fn append(
        &self,
        file: &SourceFile<'_>,
        parsed: &Parsed,
        new: &[(&Row, Vec<Change>)],
    ) -> Option<Splice> {
        let last = parsed.records.iter().map(Record::span).max_by_key(|span| span.end);
        let (spacing, gap, end) = match &last {
            Some(span) => {
                let text = &file.text[span.clone()];
                (
                    Spacing::of(text, &parse_object(text).ok()?),
                    gap_before(file.text, span.start),
                    span.end,
                )
            }
            None => (Spacing::INLINE, file.newline(), parse(file.text).ok()?.start() + 1),
        };
        let objects = new.iter().map(|(row, changes)| {
            let mut all = vec![("id", format!("\"{}\"", row.id.unwrap_or_default()))];
            all.extend(
                row.name.as_deref().map(|name| ("name", serde_json::Value::from(name).to_string())),
            );
            all.extend(members(changes, None));
            format!(",{gap}{}", spacing.sibling(&all))
        });
        let text: String = objects.collect();
        Some((end..end, if last.is_some() { text } else { text.replacen(',', "", 1) }))
    }

    fn max_id(&self) -> u32 {
        i32::MAX.cast_unsigned()
    }
}
