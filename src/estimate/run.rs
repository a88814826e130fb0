//! What the monsters of one run say about each other.

use std::collections::HashMap;

use super::evidence::{Doubt, Evidence};
use super::style;
use crate::stats::{Row, Stat, Stats};

/// Of exact hits, a tenth are whole. With fewer than twice that, a whole one is likelier exact.
const SHARE_OF_WHOLE_HITS_IF_EXACT: f64 = 0.19;
const HITS_TO_JUDGE_A_TABLE: usize = 10;

pub(super) fn evidence_of(facts: &Row, known: &Stats) -> Evidence {
    let mut stats = facts.stats.clone();
    Stat::LEVELS.into_iter().for_each(|stat| stats.set(stat, known.get(stat)));
    let name_suggests = facts.name.as_deref().and_then(style::suggested_by_name);
    Evidence { stats, name_suggests, ..Evidence::default() }
}

/// Marks facts that were copied between namesakes, and hits that are exact though whole.
pub(super) fn compare(monsters: &mut [(&Row, &mut Evidence)]) {
    let hits = monsters.iter().filter_map(|(_, evidence)| evidence.stats.get(Stat::MaxHit));
    let whole = hits.clone().filter(|hit| hit.is_whole()).count();
    let count = hits.count();
    let are_exact = count >= HITS_TO_JUDGE_A_TABLE
        && (whole as f64) < SHARE_OF_WHOLE_HITS_IF_EXACT * count as f64;

    let facts = |row: &Row, evidence: &Evidence| {
        let key = (row.name_key()?, evidence.hitpoints()?, evidence.stats.get(Stat::MaxHit)?);
        Some((key, evidence.combat_level()?))
    };
    let mut level_ranges = HashMap::new();
    for (key, level) in monsters.iter().filter_map(|(row, evidence)| facts(row, evidence)) {
        let (lowest, highest) = level_ranges.entry(key).or_insert((level, level));
        (*lowest, *highest) = (level.min(*lowest), level.max(*highest));
    }
    for (row, evidence) in monsters {
        evidence.whole_hit_is_exact = are_exact;
        // Namesakes a level or two apart often do share their hitpoints and their hit.
        let is_copied = facts(row, evidence).is_some_and(|(key, _)| {
            let (lowest, highest) = level_ranges[&key];
            highest - lowest > 2 + lowest / 5
        });
        if is_copied && evidence.doubt == Doubt::Secondhand {
            evidence.doubt = Doubt::Copied;
        }
    }
}
