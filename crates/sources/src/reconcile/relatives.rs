//! Namesakes whose levels are not guesses.

use std::collections::HashMap;
use std::sync::Arc;

use super::Monster;

use crate::facts::Facts;
use npcstat_core::stats::{Kind, Origin, Row, Stat, StatSet, family_key};

/// How many relatives on either side of a monster's combat level are looked at, and how many count.
const NEIGHBOURS: usize = 3;
const COUNTED: usize = 2;

#[derive(Debug, Clone)]
pub struct Relative {
    /// It has a combat level above 0, and some of the five levels.
    pub row: Row,
    pub combat_level: i64,
    pub origin: Origin,
}

/// Those of one name, one for each combat level and in that order.
#[derive(Debug, Clone, Default)]
pub struct Relatives(Option<Arc<[Relative]>>);

impl Relatives {
    /// The closest in combat level that have a level which `row` lacks, the closest first.
    pub fn nearest(&self, row: &Row) -> Vec<&Relative> {
        let (Some(all), Some(level @ 1..)) = (&self.0, row.combat_level()) else {
            return Vec::new();
        };
        let at = all.partition_point(|relative| relative.combat_level < level);
        let near = &all[at.saturating_sub(NEIGHBOURS)..all.len().min(at + NEIGHBOURS)];
        let adds = |relative: &&Relative| {
            (relative.row.stats.keys() - row.stats.keys()).meets(StatSet::LEVELS)
        };
        let mut near: Vec<&Relative> = near.iter().filter(adds).collect();
        let distance = |relative: &Relative| {
            ((relative.combat_level + 3) as f64 / (level + 3) as f64).ln().abs()
        };
        near.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        near.truncate(COUNTED);
        near
    }
}

fn relative(row: &Row, origin: Origin) -> Option<(String, Relative)> {
    let combat_level = row.combat_level().filter(|level| *level > 0)?;
    let key = Some(family_key(row.name.as_deref()?)).filter(|key| !key.is_empty())?;
    Some((key, Relative { row: row.clone(), combat_level, origin }))
}

/// `known` has its guesses and its filler taken out. Its monsters need not be in the cache.
pub(super) fn introduce(monsters: &mut [Monster], known: &[Facts]) {
    let own = monsters.iter().filter_map(|monster| {
        let origins = Stat::LEVELS.into_iter().filter_map(|stat| monster.origins.get(stat));
        relative(&monster.row, origins.max_by_key(|origin| origin.kind)?.clone())
    });
    let facts = known
        .iter()
        .rev()
        .flat_map(|source| &source.facts)
        .filter(|fact| fact.stats.keys().meets(StatSet::LEVELS));
    let mut families: HashMap<String, Vec<Relative>> = HashMap::new();
    for (key, relative) in own.chain(
        facts.filter_map(|fact| relative(&fact.row(), fact.origin(Stat::Defence, Kind::Known))),
    ) {
        families.entry(key).or_default().push(relative);
    }
    let settle = |(key, mut family): (String, Vec<Relative>)| {
        let count = |relative: &Relative| (relative.row.stats.keys() & StatSet::LEVELS).len();
        family.sort_by_key(|relative| {
            (relative.combat_level, std::cmp::Reverse((count(relative), relative.origin.kind)))
        });
        family.dedup_by_key(|relative| relative.combat_level);
        (key, Relatives(Some(family.into())))
    };
    let families: HashMap<String, Relatives> = families.into_iter().map(settle).collect();
    for monster in monsters.iter_mut().filter(|_| !families.is_empty()) {
        let family = monster.row.name.as_deref().and_then(|name| families.get(&family_key(name)));
        monster.relatives = family.cloned().unwrap_or_default();
    }
}
