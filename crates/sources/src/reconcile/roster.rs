//! Which monsters there are, going by a cache or by a server's own files.

use std::collections::{HashMap, HashSet};

use npcstat_decoders::Levels;

use super::Monster;

use crate::bestiary::{Bestiary, Era};
use crate::facts::Fact;
use npcstat_core::error::{Result, refuse};
use npcstat_core::stats::{Kind, Origin, Place, Row, Stat, StatSet, Stats, family_key};

pub fn from_cache(bestiary: &Bestiary) -> Result<Vec<Monster>> {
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
        monster.lent = bestiary.borrowed(npc);
        monster.origins.set(monster.lent, lent.clone());
        monster.is_familiar = bestiary.is_familiar(npc);
        monster
    });
    Ok(monsters.collect())
}

/// A cache that stores levels leaves out those of 1.
pub fn fill_with_ones(stats: &mut Stats) {
    (StatSet::LEVELS | Stat::Hitpoints)
        .iter()
        .for_each(|stat| stats.set_whole(stat, stats.whole(stat).or(Some(1))));
}

/// How well a cache goes with a server, by the names that both have for the same ids.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Agreement {
    Same,
    OtherBuild,
    OtherGame,
}

/// Fewer names than this tell nothing.
const NAMES_TO_JUDGE: usize = 20;
/// Servers rename a few NPCs of their own cache.
const SHARE_OF_NAMES_IN_OWN_CACHE: f64 = 0.9;

/// `None` where either has no name.
fn has_same_name(monster: &Monster, identity: &Fact) -> Option<bool> {
    let name = identity.names.first().filter(|_| !identity.covers_namesakes)?;
    Some(monster.row.name.as_deref().is_some_and(|own| family_key(own) == family_key(name)))
}

/// `cached` is in id order.
pub fn agreement<'a>(cached: &[Monster], identities: impl Iterator<Item = &'a Fact>) -> Agreement {
    let (mut count, mut same) = (0, 0);
    for identity in identities {
        if let Some(&id) = identity.ids.first()
            && let Ok(at) = cached.binary_search_by_key(&Some(id), |monster| monster.row.id)
            && let Some(is_same) = has_same_name(&cached[at], identity)
        {
            count += 1;
            same += usize::from(is_same);
        }
    }
    if count < NAMES_TO_JUDGE || same as f64 >= SHARE_OF_NAMES_IN_OWN_CACHE * count as f64 {
        Agreement::Same
    } else if 2 * same > count {
        Agreement::OtherBuild
    } else {
        Agreement::OtherGame
    }
}

/// The NPCs of a cache and of a server's own files together. The server's name and combat level
/// for an id are the ones that its players see.
pub fn beside_server<'a>(
    mut monsters: Vec<Monster>,
    identities: impl Iterator<Item = &'a Fact>,
) -> Vec<Monster> {
    let mut by_id: HashMap<u32, usize> = monsters
        .iter()
        .enumerate()
        .filter_map(|(at, monster)| Some((monster.row.id?, at)))
        .collect();
    let has_cache = !monsters.is_empty();
    let mut described = HashSet::new();
    for identity in identities {
        let own = |id| {
            let row = Row {
                id,
                name: identity.names.first().cloned().filter(|_| !identity.covers_namesakes),
                stats: Stats::default(),
            };
            let mut monster = Monster { row, game: identity.game, ..Monster::default() };
            monster.take_from(identity, &identity.stats, Kind::Fact);
            monster
        };
        let has_level = identity.stats.has(Stat::CombatLevel);
        if identity.ids.is_empty() && !identity.names.is_empty() && has_level && !has_cache {
            monsters.push(own(None));
        }
        for &id in &identity.ids {
            let Some(&at) = by_id.get(&id) else {
                // One without a combat level is listed too, or its record would be taken for a namesake's.
                by_id.insert(id, monsters.len());
                monsters.push(own(Some(id)));
                described.extend(has_level.then_some(id));
                continue;
            };
            if !has_level || !described.insert(id) {
                continue;
            }
            let monster = &mut monsters[at];
            if has_same_name(monster, identity) == Some(false) {
                *monster = own(Some(id));
            } else if monster.row.combat_level() != identity.stats.whole(Stat::CombatLevel) {
                monster.take_from(identity, &identity.stats, Kind::Fact);
            }
        }
    }
    monsters
}
