//! 2009scape: one JSON array, whose values are strings by convention.

use std::collections::HashMap;
use std::path::Path;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;

use super::field::Words;
use super::json::{Spacing, gap_before, member, parse, parse_object, raw, set_members, span};
use super::{About, Change, Field, Format, Parsed, Part, Record, Repeats, SourceFile, Splice};
use crate::error::{Error, Result};
use crate::facts::Raw;
use crate::files::Lines;
use crate::stats::{MeleeType, Row, Stat, StatSet, Stats, Style};

pub(super) struct Scape2009(About);

const BONUSES: &str = "bonuses";
const BONUS_COUNT: usize = 15;
const MELEE_SLOTS: [Stat; 3] = [Stat::StabAttack, Stat::SlashAttack, Stat::CrushAttack];

impl Scape2009 {
    /// A key that is a number is a position in `bonuses`.
    pub fn new() -> Self {
        let named = [
            // x1, in spite of the name.
            (Stat::Hitpoints, "lifepoints"),
            (Stat::Attack, "attack_level"),
            (Stat::Strength, "strength_level"),
            (Stat::Defence, "defence_level"),
            (Stat::Ranged, "range_level"),
            (Stat::Magic, "magic_level"),
            (Stat::AttackSpeed, "attack_speed"),
        ];
        let mut fields: Vec<Field> = named.map(|(stat, key)| Field::x1(stat, key)).into();
        fields.push(Field::style("combat_style", Words::plain(["0", "1", "2"])));
        let strengths =
            [(Stat::MeleeStrength, 11), (Stat::MagicStrength, 13), (Stat::RangedStrength, 14)];
        let slots = Stat::bonuses().zip(0..10).chain(strengths);
        fields.extend(slots.map(|(stat, at)| Field::x1(stat, &at.to_string())));
        let parts = vec![Part::new("**/npc_configs.json", fields, Repeats::Last)];
        Self(About { max_id: i32::MAX.cast_unsigned(), ..About::new("2009scape", parts) })
    }
}

/// The slot that both melee and ranged accuracy read: the largest positive one, or else stab.
fn slot_in_use(held: &Stats) -> Stat {
    let value = |slot: &Stat| held.whole(*slot).unwrap_or(0).max(0);
    MELEE_SLOTS.into_iter().rev().max_by_key(value).unwrap_or(Stat::StabAttack)
}

fn position(field: &Field) -> Option<usize> {
    field.key.parse().ok()
}

/// The members that make these changes, given the `bonuses` in force.
fn members<'a>(changes: &[Change<'a>], bonuses: Option<Raw>) -> Vec<(&'a str, String)> {
    let mut list: Vec<String> = bonuses
        .iter()
        .flat_map(|list| list.to_string().split(',').map(str::to_owned).collect::<Vec<_>>())
        .collect();
    list.resize(list.len().max(BONUS_COUNT), "0".into());
    let mut members = Vec::new();
    for change in changes {
        match position(change.field) {
            Some(at) => list[at] = change.spelled(),
            None => members.push((change.field.key.as_str(), change.spelled())),
        }
    }
    members.extend((members.len() < changes.len()).then(|| (BONUSES, list.join(","))));
    members.into_iter().map(|(key, value)| (key, format!("\"{value}\""))).collect()
}

impl Format for Scape2009 {
    fn about(&self) -> &About {
        &self.0
    }

    /// Taken for a plain table, its `lifepoints` would come out ten times too small.
    fn has_shape(&self, _: usize, _: &Path, text: &str) -> bool {
        let has = |key: &str| text.contains(&format!("\"{key}\""));
        text.trim_start().starts_with('[')
            && (has("range_level")
                || has("melee_animation")
                || has("death_animation") && has("lifepoints"))
    }

    fn read(&self, file: &SourceFile<'_>) -> Result<Parsed> {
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
            get("name").iter().for_each(|name| record.name(&name.to_string()));
            let bonuses = get(BONUSES).map(|list| list.to_string()).unwrap_or_default();
            for field in &self.0.parts[0].fields {
                let raw = match position(field) {
                    Some(at) => bonuses.split(',').nth(at).map(Raw::from),
                    None => get(&field.key),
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

    fn interpret(&self, _: &Record, held: &mut Stats) {
        if held.style() == Some(Style::Ranged) && held.has(Stat::StabAttack) {
            held.set(Stat::RangedAttack, held.get(slot_in_use(held)));
            held.remove(StatSet::of(&MELEE_SLOTS));
        }
    }

    fn feed(&self, record: Option<&Record>, field: &Field, row: &Stats) -> Option<Stat> {
        let held = record.map(|record| &record.fact.stats);
        let style = held.and_then(Stats::style).or(row.style());
        if !MELEE_SLOTS.contains(&field.stat) {
            return Some(field.stat);
        }
        if style == Some(Style::Ranged) {
            return (field.stat == held.map_or(Stat::StabAttack, slot_in_use))
                .then_some(Stat::RangedAttack);
        }
        // The largest slot picks the type, so one bonus for all of melee goes into one slot only.
        let own = row.styles.and_then(|styles| styles.melee_type).unwrap_or(MeleeType::Stab);
        match MELEE_SLOTS.iter().any(|slot| row.has(*slot)) {
            true => Some(field.stat),
            false => (field.stat == own.attack_bonus()).then_some(Stat::MeleeAttack),
        }
    }

    fn edit(
        &self,
        file: &SourceFile<'_>,
        record: &Record,
        changes: &[Change<'_>],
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
        records: &[Record],
        new: &[(&Row, Vec<Change<'_>>)],
    ) -> Option<Splice> {
        let last = records.iter().map(Record::span).max_by_key(|span| span.end);
        let (spacing, gap, end) = match &last {
            Some(span) => {
                let text = &file.text[span.clone()];
                (
                    Spacing::of(text, &parse_object(text).ok()?),
                    gap_before(file.text, span.start),
                    span.end,
                )
            }
            None => (Spacing::inline(), file.newline(), parse(file.text).ok()?.start() + 1),
        };
        let objects = new.iter().map(|(row, changes)| {
            let mut all = vec![("id", format!("\"{}\"", row.id.unwrap_or_default()))];
            all.extend(
                row.name.as_deref().map(|name| ("name", serde_json::Value::from(name).to_string())),
            );
            all.extend(members(changes, None));
            format!(",{gap}{}", spacing.object(&all))
        });
        let text: String = objects.collect();
        Some((end..end, if last.is_some() { text } else { text.replacen(',', "", 1) }))
    }
}
