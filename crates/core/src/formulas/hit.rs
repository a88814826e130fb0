//! The max hit, on both scales.

use std::ops::RangeInclusive;

use super::{ceil, floor, from_one};
use crate::stats::Tenths;

fn multiplier(bonus: Tenths) -> i128 {
    i128::from(bonus.x10()) + 640
}

/// The max hit on the life-point scale: `((level + 9) * (bonus + 64) + 320) / 64` tenths.
pub fn exact_max_hit(level: i64, bonus: Tenths) -> Tenths {
    let product = (i128::from(level) + 9).saturating_mul(multiplier(bonus));
    Tenths::from_x10(floor(product.saturating_add(3200), 640))
}

/// The max hit on the Old School scale, which drops the tenths of [`exact_max_hit`].
pub fn max_hit(level: i64, bonus: Tenths) -> i64 {
    exact_max_hit(level, bonus).x1()
}

fn levels_for_tenths(low: i128, high: i128, bonus: Tenths) -> Option<RangeInclusive<i64>> {
    let k = Some(multiplier(bonus)).filter(|k| *k > 0)?;
    Some(from_one(ceil(640 * low - 3200 - 9 * k, k), floor(640 * high - 2561 - 9 * k, k)))
}

/// The inverse of [`exact_max_hit`]. With a bonus of -64 or less a hit says nothing: `None`.
pub fn levels_for_exact_hit(hit: Tenths, bonus: Tenths) -> Option<RangeInclusive<i64>> {
    levels_for_tenths(hit.x10().into(), hit.x10().into(), bonus)
}

/// The inverse of [`max_hit`]. With a bonus of -64 or less a hit says nothing: `None`.
pub fn levels_for_hit(hit: i64, bonus: Tenths) -> Option<RangeInclusive<i64>> {
    levels_for_tenths(10 * i128::from(hit), 10 * i128::from(hit) + 9, bonus)
}
