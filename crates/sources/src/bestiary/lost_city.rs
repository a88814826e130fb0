//! Lost City's combat params. Their keys are given out when a pack is built, so they move together.

use std::collections::BTreeMap;

use npcstat_decoders::{Cache, Npc, Param, Profile};

use npcstat_core::stats::Stat;

/// Each by its name, and by how far its key is from the first in a pack that has no names.
const PARAMS: [(&str, Option<u32>, Stat); 11] = [
    ("stabdefence", Some(0), Stat::StabDefence),
    ("slashdefence", Some(1), Stat::SlashDefence),
    ("crushdefence", Some(2), Stat::CrushDefence),
    ("magicdefence", Some(3), Stat::MagicDefence),
    ("rangedefence", Some(4), Stat::RangedDefence),
    ("strengthbonus", Some(5), Stat::MeleeStrength),
    ("attackbonus", Some(6), Stat::MeleeAttack),
    ("rangebonus", Some(8), Stat::RangedStrength),
    ("attackrate", Some(10), Stat::AttackSpeed),
    ("magicattack", None, Stat::MagicAttack),
    ("rangeattack", None, Stat::RangedAttack),
];

/// The key of each stat. Other caches have none.
pub(super) fn keys(cache: &Cache) -> Vec<(u32, Stat)> {
    let names = cache.param_names();
    let first = if names.is_empty() { first_key(cache) } else { None };
    let mut keys = Vec::new();
    for (name, step, stat) in PARAMS {
        let named = names.iter().find(|(_, own)| *own == name).map(|(key, _)| *key);
        let counted = first.zip(step).map(|(first, step)| first + step);
        keys.extend(named.or(counted).map(|key| (key, stat)));
    }
    keys
}

pub(super) fn number(npc: &Npc, key: u32) -> Option<i64> {
    match npc.param(key)? {
        Param::Int(number) => Some((*number).into()),
        _ => None,
    }
}

/// The key of the stab defence. No other five keys in a row are all below -1 for some NPCs, as the
/// defences of the weakest are.
fn first_key(cache: &Cache) -> Option<u32> {
    let mut votes: BTreeMap<u32, usize> = BTreeMap::new();
    for npc in cache.iter().filter(|_| cache.profile() == Profile::LostCity) {
        let starts_run =
            |key: &u32| (0..5).all(|step| number(npc, key + step).is_some_and(|bonus| bonus < -1));
        npc.params()
            .map(|(key, _)| key)
            .find(starts_run)
            .into_iter()
            .for_each(|key| *votes.entry(key).or_default() += 1);
    }
    votes.into_iter().max_by_key(|(_, votes)| *votes).map(|(key, _)| key)
}
