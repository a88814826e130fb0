//! Whether the data bears a mapping out: the records have its shape, and each field holds what such
//! a field would. The same measure judges a preset, a user's mapping and a draft.

use std::collections::HashSet;

use super::find::has_keys;
use crate::syntax::{Node, Path};
use crate::{Field, FieldId, Part, Record, Tree, each_record};
use npcstat_core::error::{Error, Result};
use npcstat_core::files::view;
use npcstat_core::messages::suggestion;
use npcstat_core::stats::{Stat, StatSet, Unit, Value};

/// In fewer records, a preset's key may be absent from all by chance.
const RECORDS_TO_MISS_A_KEY: usize = 50;
/// Fewer values than this may all be those of custom bosses.
const VALUES_TO_JUDGE: usize = 10;
/// No real monster is above these.
const SLOWEST_SPEED: i64 = 20;
const HIGHEST_LEVEL: i64 = 2000;
const LARGEST_BONUS: i64 = 2000;
const HIGHEST_RATING: i64 = 5000;

/// The records of one part.
struct Sample<'a> {
    tree: &'a Tree,
    at: usize,
    part: &'a Part,
    records: Vec<&'a Record>,
}

/// The path of every value in the tables of `node`, for a message.
fn keys_in(node: &Node<'_>, prefix: &str, keys: &mut HashSet<String>) {
    for member in node.members() {
        keys.insert(format!("{prefix}{}", member.key));
        keys_in(&member.value, &format!("{prefix}{}.", member.key), keys);
    }
}

impl Sample<'_> {
    fn fields(&self) -> impl Iterator<Item = (FieldId, &Field)> {
        self.part.fields_with_ids()
    }

    fn field_of(&self, stat: Stat) -> Option<(FieldId, &Field)> {
        self.fields().find(|(_, field)| field.stat == stat)
    }

    fn texts(&self) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
        self.tree.files.iter().filter(|file| file.part == self.at).map(|file| view(&file.bytes))
    }

    /// A path that leads nowhere is a typing error, or a key that the fork has renamed.
    fn stray_path(&self) -> Option<&Path> {
        let (part, records) = (self.part, &self.records);
        if records.is_empty() {
            return part.records.as_ref();
        }
        let is_identified = |record: &&&Record| {
            !record.written_ids.is_empty() || part.names.is_some() || !part.labels.is_empty()
        };
        if records.iter().filter(is_identified).count() == 0 {
            return Some(&part.id);
        }
        if self.tree.server().is_preset && records.len() < RECORDS_TO_MISS_A_KEY {
            return None;
        }
        if part.name.is_some() && records.iter().all(|record| record.identity.names.is_empty()) {
            return part.name.as_ref();
        }
        let is_stray =
            |(id, field): &(FieldId, &Field)| !field.optional && !self.tree.has_key(self.at, *id);
        self.fields().find(is_stray).map(|(_, field)| &field.path)
    }

    fn explain_stray(&self, path: &Path) -> String {
        let mut keys = HashSet::new();
        if let Some(text) = self.texts().next() {
            let _ =
                each_record(self.part, &text, &mut |record| keys_in(&record.value, "", &mut keys));
        }
        let (path, server) = (path.to_string(), self.tree.server());
        let near =
            suggestion(path.split('[').next().unwrap_or_default(), keys.iter().map(String::as_str));
        let cure = if server.is_preset {
            format!(
                "if your fork calls it something else, change a copy of `npcstat servers {}`",
                server.name
            )
        } else {
            "correct it, or if the key is yet to be added, give the field `optional = true`".into()
        };
        format!("the path \"{path}\" matches no record; {cure}{near}")
    }

    /// A file of the right name may hold nothing of the base's.
    fn lacks_shape(&self) -> bool {
        let has_a_stat = self.fields().any(|(id, field)| {
            field.is_written() && !field.stat.is_trait() && self.tree.has_key(self.at, id)
        });
        let needs_shape =
            self.part.is_written() && !self.part.shape.is_empty() && !self.records.is_empty();
        needs_shape
            && !has_a_stat
            && !self.texts().any(|text| has_keys(self.part, &self.part.shape, &text))
    }

    fn is_plausible(&self, record: &Record, field: &Field, value: Option<Value>) -> bool {
        let Some(number) = value.and_then(Value::number).map(|number| number.x1()) else {
            return value.is_some();
        };
        let health = || {
            record
                .value(self.field_of(Stat::Hitpoints)?.0)?
                .number()
                .filter(|health| health.x10() > 1)
        };
        match field.stat.unit() {
            Unit::Ticks => number <= SLOWEST_SPEED,
            Unit::Level => number <= HIGHEST_LEVEL,
            Unit::Bonus => number.abs() <= LARGEST_BONUS,
            Unit::Rating => number <= HIGHEST_RATING,
            _ if field.stat.is_hit() => health().is_none_or(|health| number <= health.x1()),
            _ => true,
        }
    }

    /// A field of which most values are not what it should hold.
    fn misfit(&self) -> Option<String> {
        for (id, field) in
            self.fields().filter(|(_, field)| field.is_written() && !field.stat.is_trait())
        {
            let (mut count, mut odd) = (0, Vec::new());
            for record in &self.records {
                let Some(cell) = record
                    .cell(id)
                    .filter(|cell| cell.value.is_none_or(|value| !field.is_unset(value)))
                else {
                    continue;
                };
                count += 1;
                if !self.is_plausible(record, field, cell.value) {
                    odd.push(record.identity.place.line(cell.line as usize));
                }
            }
            // A few lines are enough to tell when none of them is right.
            let is_wrong = if count >= VALUES_TO_JUDGE {
                2 * odd.len() > count
            } else {
                count > 1 && odd.len() == count
            };
            if let (true, Some(first)) = (is_wrong, odd.first()) {
                let place = if self.part.columns.is_some() { "column" } else { "key" };
                return Some(format!(
                    "the {place} {} does not hold {}: {} of its {count} values cannot be that, as at {first}",
                    field.path,
                    field.stat,
                    odd.len()
                ));
            }
        }
        None
    }

    /// Forks change the scale and keep the files. Values ten times off would be the worst fault.
    fn other_scale(&self) -> Option<String> {
        let (id, field) = self.field_of(Stat::Hitpoints).filter(|(_, field)| field.is_written())?;
        let pair = |record: &&Record| {
            Some((
                record.identity.stats.whole(Stat::CombatLevel)?,
                field.number(record.value(id)?.number()?),
            ))
        };
        let telling: HashSet<(i64, i64)> = self
            .records
            .iter()
            .filter_map(pair)
            .filter(|(level, health)| *level >= 20 && *health > 10)
            .collect();
        let large = telling.iter().filter(|(level, health)| *health > 5 * level).count();
        let is_off =
            if field.scale == 1 { 2 * large > telling.len() } else { 10 * large < telling.len() };
        (is_off && telling.len() >= VALUES_TO_JUDGE).then(|| format!(
            "the scale is unclear: {} keeps hitpoints x{}, and of {} monsters, {large} have over five times their combat level; \
             name the server to insist, or give a mapping file with its scale",
            self.tree.server().name, field.scale, telling.len()
        ))
    }

    fn fault(&self) -> Option<String> {
        if let Some(path) = self.stray_path() {
            return Some(self.explain_stray(path));
        }
        if self.lacks_shape() {
            return Some(format!(
                "its records have none of the keys that {} reads",
                self.tree.server().name
            ));
        }
        self.misfit().or_else(|| if self.tree.found.is_chosen { None } else { self.other_scale() })
    }
}

/// Refuses a tree whose data does not bear its mapping out.
pub fn confirm(tree: &Tree) -> Result<()> {
    for (at, part) in tree.server().parts.iter().enumerate() {
        let files: Vec<_> = tree.files.iter().filter(|file| file.part == at).collect();
        let records = files.iter().flat_map(|file| &tree.records[file.records.clone()]).collect();
        if !files.is_empty()
            && let Some(why) = (Sample { tree, at, part, records }).fault()
        {
            return Err(Error::Unrecognised(format!("this is not {}: {why}", tree.description)));
        }
    }
    Ok(())
}

/// The stats for which some record has a key.
pub fn stats_with_keys(tree: &Tree) -> StatSet {
    let mut stats = StatSet::default();
    for (at, part) in tree.server().parts.iter().enumerate() {
        for (id, field) in part.fields_with_ids() {
            if tree.has_key(at, id) {
                stats |= field.stat;
            }
        }
    }
    stats
}

/// The main stats that a preset did not find, and that a fork may keep under keys of its own.
pub fn missed_stats(tree: &Tree) -> StatSet {
    let mut main = StatSet::of(&[Stat::Hitpoints, Stat::Attack, Stat::Strength, Stat::Defence]);
    // A file with the base's own name may well lack what the base has no field for.
    if tree.found.is_named {
        let written = tree.server().fields().filter(|field| field.is_written());
        main = main & written.map(|field| field.stat).collect::<StatSet>();
    }
    main - stats_with_keys(tree)
}
