//! What a column's numbers show, beside what is known of their monsters.

use std::collections::HashSet;

use super::column::Column;
use super::identity::Monster;
use super::keys::Hint;
use npcstat_core::oddness;
use npcstat_core::stats::{Stat, Stats, Unit};

/// Of so many monsters, a share below this speaks against a key that has two meanings.
pub(super) const ENOUGH_TO_DOUBT: usize = 20;
/// By its values alone, a column is a stat if so many monsters have the known value, and this share.
const FEWEST_EQUAL: usize = 8;
const LEAST_SHARE: f64 = 0.4;
/// Hits are rounded and rebalanced more than anything else.
const LEAST_SHARE_OF_HITS: f64 = 0.25;
/// Lists in hitpoints get pasted into servers that count in life points, and stay. Hardly anyone
/// makes a monster exactly ten times too strong, so this share of those shows life points.
const SHARE_IN_LIFE_POINTS: f64 = 0.08;
const MILLISECONDS_A_TICK: i64 = 600;
const SLOWEST_SPEED: f64 = 12.0;

/// How often a column has the known value of a stat.
#[derive(Clone, Copy)]
pub(super) struct Agreement {
    pub stat: Stat,
    pub scale: i64,
    pub equal: usize,
    pub compared: usize,
    /// How many different values those have. One or two may be the same by chance.
    values: usize,
}

impl Agreement {
    pub fn share(self) -> f64 {
        self.equal as f64 / self.compared.max(1) as f64
    }

    pub fn settles(self) -> bool {
        self.equal >= FEWEST_EQUAL
            && self.values >= 3
            && self.share() >= if self.stat.is_hit() { LEAST_SHARE_OF_HITS } else { LEAST_SHARE }
    }

    pub fn describe(self) -> String {
        format!("equals the known {} for {} of {} monsters", self.stat, self.equal, self.compared)
    }
}

/// A column's numbers, with what is known of their monsters.
pub(super) struct Sample<'a> {
    pub hint: Hint,
    pub column: &'a Column,
    /// Without those of 1 and below, which are as likely to be placeholders.
    filled: Vec<(f64, &'a Monster)>,
    known: Vec<(f64, &'a Stats)>,
}

fn median(mut numbers: Vec<f64>) -> Option<f64> {
    numbers.sort_by(f64::total_cmp);
    numbers.get(numbers.len() / 2).copied()
}

fn truth(stats: &Stats, stat: Stat) -> Option<i64> {
    if stat == Stat::MaxHit { stats.main_hit().map(|hit| hit.x1()) } else { stats.whole(stat) }
}

fn share<T>(items: &[T], passes: impl Fn(&T) -> bool) -> f64 {
    items.iter().filter(|item| passes(item)).count() as f64 / items.len().max(1) as f64
}

impl<'a> Sample<'a> {
    pub fn of(column: &'a Column, monsters: &'a [Monster]) -> Self {
        let numbers = column.numbers().map(|(record, number)| (number, &monsters[record]));
        Self {
            hint: column.hint(),
            column,
            filled: numbers.clone().filter(|(number, _)| *number > 1.0).collect(),
            known: numbers
                .filter_map(|(number, monster)| Some((number, monster.truth.as_ref()?)))
                .filter(|(number, _)| ![-1.0, 0.0, 1.0].contains(number))
                .collect(),
        }
    }

    pub fn agreement(&self, stat: Stat) -> Agreement {
        let mut pairs: Vec<(f64, i64)> = self
            .known
            .iter()
            .filter_map(|(number, stats)| Some((*number, truth(stats, stat)?)))
            .collect();
        if stat == Stat::AttackSpeed {
            // Most monsters have one speed, which any column of that number would equal.
            pairs.retain(|(_, ticks)| *ticks != 4);
        }
        let equal = |scale: i64| -> Vec<i64> {
            let is_equal = |(number, known): &&(f64, i64)| {
                (number / scale as f64).floor() as i64 == *known
                    && (stat.is_hit() || number % scale as f64 == 0.0)
            };
            pairs.iter().filter(is_equal).map(|(_, known)| *known).collect()
        };
        let other_scale = match stat.unit() {
            Unit::Health => Some(10),
            Unit::Ticks => Some(MILLISECONDS_A_TICK),
            _ => None,
        };
        let (plain, scaled) = (equal(1), other_scale.map(equal).unwrap_or_default());
        let shows_life_points = stat == Stat::Hitpoints
            && scaled.len() >= FEWEST_EQUAL
            && scaled.len() as f64 >= SHARE_IN_LIFE_POINTS * plain.len() as f64;
        Agreement {
            stat,
            scale: other_scale
                .filter(|_| scaled.len() > plain.len() || shows_life_points)
                .unwrap_or(1),
            equal: plain.len() + scaled.len(),
            compared: pairs.len(),
            values: plain.iter().chain(&scaled).collect::<HashSet<_>>().len(),
        }
    }

    /// Levels are often equal to each other, so two stats are told apart where they differ.
    pub fn prefers(&self, best: Stat, other: Stat) -> bool {
        let is_only = |stat, but| {
            self.known
                .iter()
                .filter(|(number, stats)| {
                    truth(stats, stat) == Some(*number as i64)
                        && truth(stats, but) != truth(stats, stat)
                })
                .count()
        };
        is_only(best, other) > 2 * is_only(other, best) + 1
    }

    /// The stats whose known values it has, the likeliest first.
    pub fn matches(&self) -> Vec<Agreement> {
        let stats = [Stat::Hitpoints, Stat::MaxHit, Stat::AttackSpeed]
            .into_iter()
            .chain(Stat::LEVELS)
            .chain(Stat::bonuses());
        let mut matches: Vec<Agreement> =
            stats.map(|stat| self.agreement(stat)).filter(|one| one.settles()).collect();
        matches.sort_by(|a, b| b.share().total_cmp(&a.share()));
        matches
    }

    /// Each value over what is typical at its monster's combat level.
    fn ratios(&self, stat: Stat) -> Vec<f64> {
        let ratio = |(number, monster): &(f64, &Monster)| {
            Some(number / oddness::typical(stat, monster.level.filter(|level| *level >= 10)?))
        };
        self.filled.iter().filter_map(ratio).collect()
    }

    /// Whether a good part of a column of health has the size of hitpoints.
    pub fn is_largely_in_hitpoints(&self) -> bool {
        share(&self.ratios(Stat::Hitpoints), |ratio| (0.3..3.0).contains(ratio)) > 0.3
    }

    /// Whether a column of speeds agrees better with the known ones as seconds than as ticks.
    fn is_in_seconds(&self) -> bool {
        let pairs = self
            .known
            .iter()
            .filter_map(|(number, stats)| Some((*number, truth(stats, Stat::AttackSpeed)? as f64)));
        let count = |each: f64| {
            pairs.clone().filter(|(number, ticks)| (number - ticks * each).abs() < 0.65).count()
        };
        share(&self.filled, |(number, _)| number.fract() != 0.0) > 0.3
            || count(0.6) > 2 * count(1.0) + 2
    }

    fn scale_of_health(&self) -> Option<(i64, String)> {
        let ratios = self.ratios(Stat::Hitpoints);
        // A server with five or a hundred times the health is in neither unit.
        let of_known = self.known.iter().filter_map(|(number, stats)| {
            Some(number / truth(stats, Stat::Hitpoints)?.max(1) as f64)
        });
        let of_known: Vec<f64> = of_known.collect();
        let middle = median(if of_known.len() >= FEWEST_EQUAL { of_known } else { ratios.clone() });
        if middle.is_some_and(|ratio| (3.0..6.5).contains(&ratio) || ratio > 16.0) {
            return None;
        }
        let (plain, tenfold) = (
            share(&ratios, |ratio| (0.3..3.0).contains(ratio)),
            share(&ratios, |ratio| (6.0..20.0).contains(ratio)),
        );
        let distinct = Vec::from_iter(
            self.filled.iter().map(|(number, _)| *number as i64).collect::<HashSet<_>>(),
        );
        let round = share(&distinct, |number| number % 10 == 0);
        let by_level = |scale| format!("its values are x{scale} for their combat levels");
        if tenfold > plain && round > 0.5
            || plain > 0.5
                && tenfold >= 1.5 * SHARE_IN_LIFE_POINTS * plain
                && ratios.len() >= 5 * ENOUGH_TO_DOUBT
        {
            return Some((10, by_level(10)));
        }
        if plain > 0.5 {
            return Some((1, by_level(1)));
        }
        let known = self.agreement(Stat::Hitpoints);
        if known.share() >= 0.5 {
            return Some((known.scale, format!("it {}", known.describe())));
        }
        let middle = median(distinct.iter().map(|number| *number as f64).collect())?;
        if round >= 0.85 && middle >= 200.0 && distinct.len() >= FEWEST_EQUAL {
            return Some((
                10,
                "nearly all its values are round and large, as life points are".into(),
            ));
        }
        (round < 0.6 && middle < 200.0)
            .then(|| (1, "its values are small and seldom round, as hitpoints are".into()))
    }

    /// The scale at which its values could be the stat that its key names, and why.
    pub fn plausible(&self, stat: Stat, health_scale: Option<i64>) -> Option<(i64, String)> {
        let most = |passes: &dyn Fn(f64) -> bool| {
            self.filled.is_empty() || share(&self.filled, |(number, _)| passes(*number)) > 0.7
        };
        let suits_level = |scale: i64| {
            median(self.ratios(stat))
                .is_none_or(|ratio| (0.25..3.0).contains(&(ratio / scale as f64)))
        };
        let (scale, why) = match stat.unit() {
            _ if stat == Stat::Hitpoints => return self.scale_of_health(),
            Unit::Health if suits_level(health_scale?) => {
                (health_scale?, "it is in the unit of the health")
            }
            Unit::Health if suits_level(1) => (1, "its values suit their combat levels"),
            Unit::Ticks if self.filled.is_empty() || self.is_in_seconds() => return None,
            Unit::Ticks if most(&|number| number <= SLOWEST_SPEED) => {
                (1, "its values could be ticks")
            }
            Unit::Ticks if most(&|number| number % MILLISECONDS_A_TICK as f64 == 0.0) => {
                (MILLISECONDS_A_TICK, "its values are whole ticks in milliseconds")
            }
            Unit::Level if most(&|number| number < 1000.0) && suits_level(1) => {
                (1, "its values could be levels")
            }
            Unit::Bonus if most(&|number| number < 1000.0) => {
                (1, "the server also has levels and a bonus for each kind of defence")
            }
            _ => return None,
        };
        Some((scale, why.into()))
    }

    /// The values below 2 that many monsters of some strength have.
    pub fn placeholders(&self, stat: Stat, monsters: &[Monster]) -> Vec<i64> {
        let is_common = |value: &i64| {
            let holders = self.column.numbers().filter(|(record, number)| {
                *number == *value as f64 && monsters[*record].level >= Some(20)
            });
            *value == 0 || holders.count() >= FEWEST_EQUAL
        };
        match stat {
            Stat::Hitpoints => [1].into_iter().filter(is_common).collect(),
            _ if stat.is_hit() => [0, 1].into_iter().filter(is_common).collect(),
            _ => Vec::new(),
        }
    }
}
