//! What bonus experience says about the sum of attack, strength and defence.

use std::ops::RangeInclusive;

use super::Distribution;
use crate::evidence::Evidence;
use npcstat_core::formulas;
use npcstat_core::stats::{Stat, Tenths};

/// The likelihood of each sum.
pub struct LevelSum {
    pub allowed: RangeInclusive<i64>,
    /// The likelihood of a sum that is not allowed.
    otherwise: f32,
}

impl LevelSum {
    pub fn of(evidence: &Evidence, hitpoints: i64) -> Option<Self> {
        let stats = &evidence.stats;
        // One that is no multiple of 2.5% did not come from the formula.
        let steps = stats
            .get(Stat::XpBonus)
            .map(Tenths::x10)
            .filter(|tenths| *tenths >= 0 && tenths % 25 == 0)?
            / 25;
        let bonus = |stat| stats.whole(stat).unwrap_or(0);
        let defences = [Stat::StabDefence, Stat::SlashDefence, Stat::CrushDefence].map(bonus);
        let strength = bonus(Stat::MeleeStrength);
        let rest = defences.iter().sum::<i64>().div_euclid(3) + strength;
        // Caches rarely hold the melee attack bonus. Most are between 0 and twice the strength one.
        let (bonuses, otherwise) = match stats.whole(Stat::MeleeAttack) {
            Some(attack) => (rest + attack..=rest + attack, 0.01),
            None => (rest..=rest + 2 * strength.max(0) + 50, 0.1),
        };
        let allowed = formulas::level_sums_for_xp_bonus(steps, hitpoints, bonuses)?;
        stats.has_bonuses().then_some(Self { allowed, otherwise })
    }

    pub fn likelihood(&self, sum: usize) -> f32 {
        if self.allowed.contains(&(sum as i64)) { 1.0 } else { self.otherwise }
    }

    /// Updates three independent levels, and returns the mean likelihood.
    pub fn update(&self, levels: &mut [Distribution]) -> f32 {
        let others = [[1, 2], [0, 2], [0, 1]].map(|[a, b]| levels[a].plus(&levels[b]).cumulative());
        let mut mean = 1.0;
        for (level, others) in levels.iter_mut().zip(others) {
            let up_to =
                |sum: i64| usize::try_from(sum).map_or(0.0, |at| others[at.min(others.len() - 1)]);
            mean = level.update(|own| {
                let (low, high) =
                    (self.allowed.start() - own as i64, self.allowed.end() - own as i64);
                let inside = (up_to(high) - up_to(low - 1)).max(0.0);
                self.otherwise + (1.0 - self.otherwise) * inside
            });
        }
        mean
    }
}
