//! The one measure of how odd a value is: how many times it exceeds the value that was expected.
//!
//! What is expected is the real monster's value, or else what is typical at its combat level.
//! [`limits`] has every threshold on this measure.

pub mod limits;

use crate::stats::{Stat, Tenths};
use limits::Band;

/// Added to both values, as 1 against 3 is no odder than 40 against 60.
fn offset(stat: Stat) -> f64 {
    match stat {
        Stat::CombatLevel => 8.0,
        _ if stat.is_hit() => 2.0,
        _ if stat.is_rating() => 10.0,
        _ => 3.0,
    }
}

/// How many times `value` exceeds `expected`. It is below 1 for a value that is too small.
pub fn times(stat: Stat, value: f64, expected: f64) -> f64 {
    (value.max(0.0) + offset(stat)) / (expected.max(0.0) + offset(stat))
}

/// How many times the larger of two values exceeds the smaller.
pub fn apart(stat: Stat, a: f64, b: f64) -> f64 {
    times(stat, a.max(b), a.min(b))
}

/// [`apart`], for two combat levels.
pub fn levels_apart(a: i64, b: i64) -> f64 {
    apart(Stat::CombatLevel, a as f64, b as f64)
}

/// The part of a typical value that grows with the combat level, going by Old School's medians.
fn growth(stat: Stat, combat_level: i64) -> f64 {
    let for_each_level = match stat {
        Stat::Hitpoints => 0.9,
        _ if stat.is_hit() => 0.11,
        _ => 0.8,
    };
    for_each_level * (combat_level as f64 + offset(Stat::CombatLevel))
}

/// The hitpoints, the hit or the main level of a typical monster of this combat level.
pub fn typical(stat: Stat, combat_level: i64) -> f64 {
    (growth(stat, combat_level) - if stat.is_hit() { 1.0 } else { 3.0 }).max(1.0)
}

/// How many times a value exceeds the typical one.
pub fn times_typical(stat: Stat, value: Tenths, combat_level: i64) -> f64 {
    times(stat, value.to_f64(), typical(stat, combat_level))
}

/// Whether about nine real monsters in ten are no further from typical.
pub fn is_usual(stat: Stat, value: Tenths, combat_level: i64) -> bool {
    let usual: Band = match stat {
        Stat::Hitpoints => limits::USUAL_HITPOINTS,
        _ if stat.is_hit() => limits::USUAL_HIT,
        _ => limits::USUAL_LEVEL,
    };
    usual.holds(times_typical(stat, value, combat_level))
}

/// `small` or `large`, if health or a hit looks as if it were on the other scale. A change of
/// scale is exact, so the value takes no offset here.
pub fn scale_fault(stat: Stat, value: Tenths, combat_level: i64) -> Option<&'static str> {
    let times = value.to_f64() / growth(stat, combat_level);
    match limits::ON_ITS_SCALE.holds(times) {
        true => None,
        false => Some(if times < 1.0 { "small" } else { "large" }),
    }
}
