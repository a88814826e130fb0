//! The game's combat formulas and their exact inverses, and how a fight goes by each server's rolls.

mod accuracy;
mod combat;
mod fight;
mod hit;
mod players;
mod ratings;
mod rules;
mod solve;

pub use accuracy::{hit_chance, roll};
pub use combat::{
    combat_level, combat_level_of, defences_for, distance_levels_for, offence, offences_for,
};
pub use combat::{distance_offence, level_sums_for_xp_bonus, strongest_style};
pub use fight::{Fight, SECONDS_PER_TICK, UNFELT_DAMAGE, effect};
pub use hit::{exact_max_hit, levels_for_exact_hit, levels_for_hit, max_hit};
pub use players::{Player, Who};
pub use ratings::{Rolls, level_behind, style_behind};
pub use rules::FightRules;

use std::ops::RangeInclusive;

// Numerators go negative in the inverses, where a truncating division would be wrong. They are
// 128 bits wide so that no input overflows.

fn floor(numerator: i128, denominator: i128) -> i64 {
    match (i64::try_from(numerator), i64::try_from(denominator)) {
        // Dividing 128 bits is many times slower.
        (Ok(numerator), Ok(denominator @ 1..)) => numerator.div_euclid(denominator),
        _ => numerator.div_euclid(denominator).clamp(i64::MIN.into(), i64::MAX.into()) as i64,
    }
}

fn ceil(numerator: i128, denominator: i128) -> i64 {
    floor(numerator + denominator - 1, denominator)
}

fn from_one(low: i64, high: i64) -> RangeInclusive<i64> {
    low.max(1)..=high
}
