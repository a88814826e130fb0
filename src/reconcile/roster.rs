//! Which monsters there are, going by a cache or by a server's own files.

use std::collections::HashSet;

use npcstat_decoders::Levels;

use super::Monster;
use super::monster::origin;
use crate::bestiary::{Bestiary, Era};
use crate::error::{Result, refuse};
use crate::facts::{Fact, Facts};
use crate::stats::{Kind, Origin, Place, Row, Stat, StatSet, Stats};

pub(super) fn from_cache(bestiary: &Bestiary) -> Result<Vec<Monster>> {
    let (path, game) = (bestiary.cache().path().display(), bestiary.game());
    if bestiary.era() == Era::Evolution {
        refuse!(
            "{path} is from after the Evolution of Combat, whose combat levels and hits follow \
             other formulas, so no levels can be estimated; `npcstat dump` shows its own stats"
        );
    }
    let own = Origin { kind: Kind::Cache, game, place: Some(Place::file(path)) };
    let lent =
        Origin { place: bestiary.lender().map(|path| Place::file(path.display())), ..own.clone() };
    let monsters = bestiary.cache().iter().map(|npc| {
        let mut row = bestiary.row(npc);
        if npc.levels() != Levels::default() {
            fill_with_ones(&mut row.stats);
        }
        let mut monster = Monster::cached(row, &own, bestiary.has_bonuses());
        monster.origins.set(bestiary.borrowed(npc), lent.clone());
        monster
    });
    Ok(monsters.collect())
}

/// A cache that stores levels leaves out those of 1.
pub(crate) fn fill_with_ones(stats: &mut Stats) {
    (StatSet::LEVELS | Stat::Hitpoints)
        .iter()
        .for_each(|stat| stats.set_whole(stat, stats.whole(stat).or(Some(1))));
}

/// The NPCs of a server's own files, with the combat levels that they give.
pub(super) fn from_server(server: &Facts) -> Vec<Monster> {
    let mut seen = HashSet::new();
    // Those without one are listed too, or their records would be taken for their namesakes'.
    let (fighters, others) =
        server.facts.iter().partition::<Vec<_>, _>(|fact| fact.stats.has(Stat::CombatLevel));
    let ids = fighters
        .into_iter()
        .chain(others)
        .flat_map(|fact| fact.ids.iter().map(move |id| (*id, fact)))
        .filter(|(id, _)| seen.insert(*id));
    let monster = |(id, fact): (u32, &Fact)| {
        let row = Row { id: Some(id), name: fact.names.first().cloned(), stats: Stats::default() };
        let mut monster = Monster { row, game: fact.game, ..Monster::default() };
        monster.take(&fact.stats.only(Stat::CombatLevel), origin(Kind::Fact, fact));
        monster
    };
    ids.map(monster).collect()
}
