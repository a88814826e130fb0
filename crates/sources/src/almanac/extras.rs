//! Old School's figures that have no history, by id.

use std::sync::LazyLock;

use npcstat_core::stats::{Scale, Stat, StatSet, Stats};
use std::collections::HashMap;

use super::Month;
use super::book::Entry;

static RANGED_DEFENCES: LazyLock<HashMap<u32, Stats>> =
    LazyLock::new(|| parse(include_str!("../../almanac/ranged-defences.tsv")));

static TRAITS: LazyLock<HashMap<u32, Stats>> =
    LazyLock::new(|| parse(include_str!("../../almanac/traits.tsv")));

/// An entry's traits and its size. `id` picks among its NPCs, where it is one of them.
pub(super) fn traits(entry: &Entry, id: Option<u32>) -> Option<&'static Stats> {
    id.iter().filter(|id| entry.ids.contains(id)).chain(&entry.ids).find_map(|id| TRAITS.get(id))
}

/// Each line has some ids, and then a figure for each column of the header.
fn parse(text: &str) -> HashMap<u32, Stats> {
    let mut lines = text.lines().map(|line| line.split('\t'));
    let columns: Vec<Stat> =
        lines.next().into_iter().flatten().filter_map(Stat::from_column).collect();
    let mut by_id = HashMap::default();
    for mut cells in lines {
        let (ids, mut stats) = (cells.next().unwrap_or_default(), Stats::default());
        for (stat, text) in columns.iter().zip(cells) {
            stats.set(*stat, text.parse().ok().map(|number| Scale::X1.read(number)));
        }
        by_id.extend(ids.split(' ').filter_map(|id| Some((id.parse().ok()?, stats.clone()))));
    }
    by_id
}

/// The defences against light and heavy ammunition, from the rebalance on, while the standard one is `stats`'s.
pub(super) fn ranged_defences(entry: &Entry, stats: &Stats, month: Month) -> Option<Stats> {
    let own = entry
        .ids
        .iter()
        .find_map(|id| RANGED_DEFENCES.get(id))
        .filter(|_| month > Month::BEFORE_REBALANCE)?;
    (own.get(Stat::RangedDefence) == stats.get(Stat::RangedDefence))
        .then(|| own.only(StatSet::LIGHT_AND_HEAVY))
}
