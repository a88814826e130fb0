//! Lost City's combat params. Their keys are given out when a pack is built, so they move together.

use std::collections::BTreeMap;

use npcstat_decoders::{Cache, Npc, Param, Profile};

use crate::stats::Stat;

/// How far each key is from the first. Those between are not in use in the pack that was checked.
pub(super) const PARAMS: [(u32, Stat); 9] = [
    (0, Stat::StabDefence),
    (1, Stat::SlashDefence),
    (2, Stat::CrushDefence),
    (3, Stat::MagicDefence),
    (4, Stat::RangedDefence),
    (5, Stat::MeleeStrength),
    (6, Stat::MeleeAttack),
    (8, Stat::RangedStrength),
    (10, Stat::AttackSpeed),
];

pub(super) fn number(npc: &Npc, key: u32) -> Option<i64> {
    match npc.param(key)? {
        Param::Int(number) => Some((*number).into()),
        _ => None,
    }
}

/// The key of the stab defence. No other five keys in a row are all below -1 for some NPCs, as the
/// defences of the weakest are.
pub(super) fn first_key(cache: &Cache) -> Option<u32> {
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
