//! Namesakes whose levels are not guesses.

use std::sync::Arc;

use npcstat_core::stats::{Origin, Row, StatSet};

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
pub struct Relatives(pub(super) Option<Arc<[Relative]>>);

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
