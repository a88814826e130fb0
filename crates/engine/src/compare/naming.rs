//! Giving a server's records the names and combat levels that only its cache has.

use std::collections::HashSet;

use npcstat_core::stats::{Row, Stat};
use npcstat_sources::bestiary::Bestiary;
use npcstat_sources::facts::{Fact, Facts};
use npcstat_sources::reconcile::index::Index;

/// Makes a fact for each NPC that a record serves.
pub fn name_from(cache: &Bestiary, table: &mut Facts) {
    let rows: Vec<Row> = cache.rows().collect();
    let index = Index::new(&rows, cache.game());
    let claimed: HashSet<u32> = table.facts.iter().flat_map(|fact| fact.ids.clone()).collect();
    let mut named = Vec::new();
    for fact in table.facts.drain(..) {
        let mut served: Vec<&Row> =
            fact.ids.iter().flat_map(|id| index.with_id(*id)).map(|at| &rows[*at]).collect();
        if fact.covers_namesakes {
            let namesakes =
                fact.names.iter().flat_map(|name| index.spelled(name)).map(|at| &rows[*at]);
            served.extend(namesakes.filter(|row| row.id.is_some_and(|id| !claimed.contains(&id))));
        }
        for row in &served {
            let mut own = Fact {
                ids: row.id.into_iter().collect(),
                game: fact.game.or(cache.game()),
                covers_namesakes: false,
                ..fact.clone()
            };
            if fact.covers_namesakes || fact.names.is_empty() {
                own.names = row.name.iter().cloned().collect();
            }
            own.stats.set_whole(
                Stat::CombatLevel,
                fact.stats.whole(Stat::CombatLevel).or(row.combat_level()).or(Some(0)),
            );
            named.push(own);
        }
        if served.is_empty() {
            named.push(fact);
        }
    }
    table.facts = named;
}
