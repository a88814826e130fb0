//! What is normal for a monster of a combat level, going by Old School's.

use std::ops::RangeInclusive;

use super::{Stat, Tenths};

/// Added to the combat level, so that the smallest monsters do not look odd.
const LEVEL_OFFSET: f64 = 8.0;

/// Each figure is a value for the combat level: see `ratio`.
pub struct Normal {
    /// Added to the value, for the same reason as [`LEVEL_OFFSET`].
    offset: f64,
    /// The median.
    typical: f64,
    /// About nine monsters in ten.
    usual: RangeInclusive<f64>,
    /// A little under ten times off the median, so that what lies outside may be on the wrong scale.
    likely: RangeInclusive<f64>,
    /// All but 1%, which are puzzles rather than fights.
    possible: RangeInclusive<f64>,
}

const HITPOINTS: Normal = Normal {
    offset: 3.0,
    typical: 0.9,
    usual: 0.4..=2.0,
    likely: 0.15..=5.0,
    possible: 0.06..=25.0,
};
const HIT: Normal = Normal {
    offset: 1.0,
    typical: 0.11,
    usual: 0.055..=0.22,
    likely: 0.02..=0.6,
    possible: 0.0..=1.6,
};
/// More strength than 40/13 of the combat level gives that level by itself.
const LEVEL: Normal = Normal {
    offset: 3.0,
    typical: 0.8,
    usual: 0.4..=2.0,
    likely: 0.2..=2.5,
    possible: 0.11..=40.0 / 13.0,
};

impl Normal {
    /// For hitpoints, a hit or a main level.
    pub fn of(stat: Stat) -> &'static Self {
        match stat {
            Stat::Hitpoints => &HITPOINTS,
            _ if stat.is_hit() => &HIT,
            _ => &LEVEL,
        }
    }

    fn ratio(&self, value: Tenths, combat_level: i64) -> f64 {
        (value.to_f64() + self.offset) / (combat_level as f64 + LEVEL_OFFSET)
    }

    pub fn typical(&self, combat_level: i64) -> f64 {
        (self.typical * (combat_level as f64 + LEVEL_OFFSET) - self.offset).max(1.0)
    }

    pub fn is_usual(&self, value: Tenths, combat_level: i64) -> bool {
        self.usual.contains(&self.ratio(value, combat_level))
    }

    /// Whether a value is too small, or too large, to be on the scale that it claims.
    pub fn scale_fault(&self, value: Tenths, combat_level: i64) -> Option<&'static str> {
        let ratio = value.to_f64() / (combat_level as f64 + LEVEL_OFFSET);
        if ratio < *self.likely.start() {
            Some("small")
        } else if ratio > *self.likely.end() {
            Some("large")
        } else {
            None
        }
    }

    pub fn is_impossibly_low(&self, value: Tenths, combat_level: i64) -> bool {
        self.ratio(value, combat_level) < *self.possible.start()
    }

    pub fn is_impossibly_high(&self, value: Tenths, combat_level: i64) -> bool {
        self.ratio(value, combat_level) > *self.possible.end()
    }

    /// The least and the most that the level behind a hit can be.
    pub fn possible_power(combat_level: i64) -> RangeInclusive<f64> {
        let level = combat_level as f64;
        LEVEL.possible.start() * level - 1.0..=LEVEL.possible.end() * (level + LEVEL_OFFSET)
    }

    /// How many times a main level may be off the combat level before it is unlike any real one.
    pub fn unlike_any() -> f64 {
        LEVEL.likely.start().recip()
    }
}
