//! The almanac as the other side of a check.

use super::values::agrees;
use npcstat_core::stats::{Place, Row, Stat};
use npcstat_sources::almanac::{Month, Period};
use npcstat_sources::facts::{Fact, Facts};

/// The real game's figures for each row of a table, which also gets the names that it lacks.
pub fn against(table: &mut Facts, era: Option<Month>) -> (Facts, Period) {
    let rows: Vec<Row> = table.facts.iter().map(Fact::row).collect();
    let period = Period::of(rows.iter(), table.facts.iter().find_map(|fact| fact.game), era);
    let mut facts = Vec::new();
    for (ours, row) in table.facts.iter_mut().zip(&rows) {
        let identity = period.identify(row);
        // A server's bonuses may be wrong themselves, so only a table's pick a version.
        let bonuses = Some(&row.stats).filter(|stats| !table.is_server && stats.has_bonuses());
        let reading = period.look_up(&identity, bonuses);
        let mut stats = reading.confirmed();
        for (stat, value) in row.stats.values() {
            let was_true = reading
                .also_true
                .iter()
                .any(|then| agrees(stat, value, &row.stats, then) == Some(true));
            if was_true && agrees(stat, value, &row.stats, &stats) == Some(false) {
                stats.set_value(stat, value);
            }
        }
        if stats.is_empty() {
            continue;
        }
        if ours.names.is_empty() {
            ours.names.extend(identity.name);
        }
        stats.set(Stat::CombatLevel, row.stats.get(Stat::CombatLevel));
        let (ids, names) =
            (row.id.into_iter().collect(), ours.names.iter().take(1).cloned().collect());
        facts.push(Fact {
            ids,
            names,
            game: ours.game,
            stats,
            ..Fact::new(Place::file("the almanac"))
        });
    }
    (Facts { source: "the almanac".into(), facts, is_server: false, is_census: true }, period)
}
