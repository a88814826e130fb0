//! Darkan 727: one JSON object a file.

use std::path::Path;

use jsonc_parser::ast::{Object, Value};

use super::json_edit::{Spacing, member, parse_object, raw, set_members};
use super::{Change, Context, Field, I32, Parsed, Record, Server, SourceFile, Splice, x1, x10};
use crate::error::{Error, Result};
use crate::stats::Stat;

pub(super) struct Darkan;

/// The levels are members of `combatLevels`.
const FIELDS: &[Field] = &[
    x10(Stat::Hitpoints, "hitpoints", I32),
    x10(Stat::MaxHit, "maxHit", I32),
    x1(Stat::Style, "attackStyle", I32),
    x1(Stat::Attack, "ATTACK", I32),
    x1(Stat::Strength, "STRENGTH", I32),
    x1(Stat::Defence, "DEFENSE", I32),
    x1(Stat::Ranged, "RANGE", I32),
    x1(Stat::Magic, "MAGE", I32),
];

/// Read, and never written: one entry in `bonuses` turns off all that the server takes from its cache.
const BONUSES: &[Field] = &[
    x1(Stat::StabAttack, "STAB_ATT", I32),
    x1(Stat::SlashAttack, "SLASH_ATT", I32),
    x1(Stat::CrushAttack, "CRUSH_ATT", I32),
    x1(Stat::MagicAttack, "MAGIC_ATT", I32),
    x1(Stat::RangedAttack, "RANGE_ATT", I32),
    x1(Stat::StabDefence, "STAB_DEF", I32),
    x1(Stat::SlashDefence, "SLASH_DEF", I32),
    x1(Stat::CrushDefence, "CRUSH_DEF", I32),
    x1(Stat::MagicDefence, "MAGIC_DEF", I32),
    x1(Stat::RangedDefence, "RANGE_DEF", I32),
    x1(Stat::MeleeStrength, "MELEE_STR", I32),
    x1(Stat::RangedStrength, "RANGE_STR", I32),
    x1(Stat::MagicStrength, "MAGIC_STR", I32),
];

const LEVELS: &str = "combatLevels";

fn child<'o, 'a>(object: &'o Object<'a>, key: &str) -> Option<&'o Object<'a>> {
    member(object, key).and_then(Value::as_object)
}

impl Server for Darkan {
    fn name(&self) -> &'static str {
        "darkan"
    }

    fn home(&self) -> &'static str {
        "data/npcs/combatdefs/"
    }

    fn is_named_like_its_file(&self, path: &Path) -> bool {
        path.ancestors().skip(1).any(|folder| folder.ends_with("combatdefs"))
    }

    fn recognises(&self, file: &SourceFile<'_>) -> bool {
        let has_any =
            |keys: &[&str]| keys.iter().any(|key| file.text.contains(&format!("\"{key}\"")));
        self.is_named_like_its_file(file.path)
            || file.text.trim_start().starts_with('{')
                && has_any(&["ids", "names"])
                && has_any(&[
                    "maxHit",
                    "attackStyle",
                    "attackAnim",
                    "deathAnim",
                    LEVELS,
                    "agressivenessType",
                ])
    }

    fn read(&self, file: &SourceFile<'_>, _: &mut Context) -> Result<Parsed> {
        let object = parse_object(file.text).map_err(|why| Error::at(&file.place, why))?;
        let (mut parsed, mut record) =
            (Parsed::default(), Record::new(file.place.clone(), 0..file.text.len()));
        let items = |key| {
            member(&object, key)
                .and_then(Value::as_array)
                .into_iter()
                .flat_map(|list| &list.elements)
                .filter_map(raw)
        };
        items("ids").for_each(|id| parsed.read_id(&mut record, &id.to_string()));
        record.fact.names = items("names").map(|name| name.to_string()).collect();
        record.fact.covers_namesakes = true;
        let owned = FIELDS.iter().map(|field| {
            (field, if field.stat.is_level() { child(&object, LEVELS) } else { Some(&object) })
        });
        for (field, holder) in
            owned.chain(BONUSES.iter().map(|field| (field, child(&object, "bonuses"))))
        {
            if let Some(raw) = holder.and_then(|holder| member(holder, field.key)).and_then(raw) {
                parsed.read_field(&mut record, field, &raw);
            }
        }
        parsed.records.push(record);
        Ok(parsed)
    }

    fn fields(&self, _: &SourceFile<'_>) -> &'static [Field] {
        FIELDS
    }

    fn edit(
        &self,
        file: &SourceFile<'_>,
        _: &Record,
        changes: &[Change],
    ) -> Result<Vec<Splice>, String> {
        let object = parse_object(file.text)?;
        let members = |of_levels: bool| -> Vec<_> {
            let changes = changes.iter().filter(|change| change.field.stat.is_level() == of_levels);
            changes
                .map(|change| {
                    (change.field.key, change.spelled(["\"MELEE\"", "\"RANGE\"", "\"MAGIC\""]))
                })
                .collect()
        };
        let (mut top, levels, mut splices) = (members(false), members(true), Vec::new());
        match child(&object, LEVELS) {
            Some(existing) => splices = set_members(file.text, existing, levels),
            None if levels.is_empty() => {}
            None => top.push((LEVELS, Spacing::of(file.text, &object).child(&levels))),
        }
        splices.extend(set_members(file.text, &object, top));
        Ok(splices)
    }

    fn needs_all_levels(&self) -> bool {
        true
    }
}
