//! The combat level.

use crate::stats::{Stat, Stats, Style};
use std::ops::RangeInclusive;

use super::{ceil, floor, from_one};

/// What a ranged or a magic level counts for in the combat level.
pub fn distance_offence(level: i64) -> i64 {
    floor(3 * i128::from(level), 2)
}

/// The offensive term of the combat level, which only the best style supplies.
pub fn offence(attack: i64, strength: i64, ranged: i64, magic: i64) -> i64 {
    attack.saturating_add(strength).max(distance_offence(ranged.max(magic)))
}

/// The style whose levels count for most in the combat level. On a tie, it is the first.
pub fn strongest_style(monster: &Stats) -> Option<Style> {
    let [attack, strength, _, ranged, magic] = Stat::LEVELS.map(|stat| monster.whole(stat));
    let terms = [
        attack.zip(strength).map(|(attack, strength)| attack + strength),
        ranged.map(distance_offence),
        magic.map(distance_offence),
    ];
    Style::ALL
        .into_iter()
        .rev()
        .filter(|style| terms[*style as usize].is_some())
        .max_by_key(|style| terms[*style as usize])
}

/// `(10 * (defence + hitpoints) + 13 * offence) / 40`, rounded down.
#[inline]
pub fn combat_level(defence: i64, hitpoints: i64, offence: i64) -> i64 {
    floor(10 * (i128::from(defence) + i128::from(hitpoints)) + 13 * i128::from(offence), 40)
}

/// The combat level that a monster's levels give, if it has hitpoints. An absent level counts as 1.
pub fn combat_level_of(monster: &Stats) -> Option<i64> {
    let [attack, strength, defence, ranged, magic] =
        Stat::LEVELS.map(|stat| monster.whole(stat).unwrap_or(1));
    Some(combat_level(
        defence,
        monster.whole(Stat::Hitpoints)?,
        offence(attack, strength, ranged, magic),
    ))
}

/// The defence levels that give this combat level: four at the most.
#[inline]
pub fn defences_for(combat_level: i64, hitpoints: i64, offence: i64) -> RangeInclusive<i64> {
    let rest =
        40 * i128::from(combat_level) - 13 * i128::from(offence) - 10 * i128::from(hitpoints);
    from_one(ceil(rest, 10), floor(rest + 39, 10))
}

/// The offensive terms that give this combat level.
#[inline]
pub fn offences_for(combat_level: i64, hitpoints: i64, defence: i64) -> RangeInclusive<i64> {
    let rest = 40 * i128::from(combat_level) - 10 * (i128::from(defence) + i128::from(hitpoints));
    from_one(ceil(rest, 13), floor(rest + 39, 13))
}

/// The ranged or magic levels whose offensive term is in this range.
pub fn distance_levels_for(offences: RangeInclusive<i64>) -> RangeInclusive<i64> {
    let (low, high) = (i128::from(*offences.start()), i128::from(*offences.end()));
    from_one(ceil(2 * low, 3), floor(2 * high + 1, 3))
}

/// The sums of attack, strength and defence that give `steps` of 2.5% bonus experience.
///
/// `steps = (sum + min(hitpoints, 2000)) / 4 * bonuses / 5120`, where `bonuses` is the mean melee
/// defence bonus plus the melee strength and attack bonuses, and is known to lie in a range.
pub fn level_sums_for_xp_bonus(
    steps: i64,
    hitpoints: i64,
    bonuses: RangeInclusive<i64>,
) -> Option<RangeInclusive<i64>> {
    let (least, most) = (i128::from(*bonuses.start()), i128::from(*bonuses.end()));
    if most <= 0 {
        return None;
    }
    let (steps, hitpoints) = (i128::from(steps), hitpoints.min(2000));
    let low = ceil(5120 * steps, most).saturating_mul(4);
    let high = ceil(5120 * (steps + 1), least.max(1)).saturating_mul(4) - 1;
    Some(from_one(low.saturating_sub(hitpoints), high.saturating_sub(hitpoints)))
}
