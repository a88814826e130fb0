//! A monster of the same name whose levels are known, and what it suggests at another combat level.

use super::{ESTIMATED, slot};
use crate::log_level;
use npcstat_core::formulas;
use npcstat_core::stats::{Row, Stat, Style};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Namesake {
    pub combat_level: i64,
    /// In the order of [`ESTIMATED`].
    pub levels: [Option<i64>; ESTIMATED.len()],
    pub style: Option<Style>,
    /// Its melee attack bonus and its melee strength bonus.
    pub melee_bonuses: Option<(i64, i64)>,
}

impl Namesake {
    pub fn of(row: &Row) -> Self {
        let levels = ESTIMATED.map(|stat| row.stats.whole(stat).map(|level| level.max(1)));
        // A cache has no styles, and its highest term tells.
        let by_levels = || {
            let [attack, strength, _, ranged, magic, _] = levels;
            let terms = [
                attack? + strength?,
                formulas::distance_offence(ranged?),
                formulas::distance_offence(magic?),
            ];
            Style::ALL.into_iter().rev().max_by_key(|style| terms[*style as usize])
        };
        Self {
            combat_level: row.combat_level().unwrap_or(1),
            levels,
            style: row.stats.style().or_else(by_levels),
            melee_bonuses: row
                .stats
                .whole(Stat::MeleeAttack)
                .zip(row.stats.whole(Stat::MeleeStrength)),
        }
    }

    pub fn level(&self, stat: Stat) -> Option<i64> {
        self.levels[slot(stat)?]
    }

    /// The logarithm of how many times stronger a monster of this combat level is.
    pub fn gap_to(&self, combat_level: i64) -> f32 {
        log_level(combat_level as f32) - log_level(self.combat_level as f32)
    }

    pub fn is_hand_set(&self) -> bool {
        let [a, s, d, r, m, h] = self.levels.map(|level| level.unwrap_or(1));
        let given = formulas::combat_level(d, h, formulas::offence(a, s, r, m));
        self.levels.iter().all(Option::is_some)
            && 10 * given.abs_diff(self.combat_level) as i64 > self.combat_level
    }
}

/// What namesakes suggest for one level.
#[derive(Debug, Clone, Copy)]
pub(super) struct Suggestion {
    /// The logarithm of their level, in proportion to the combat level.
    pub scaled: f32,
    /// The nearest one's own level.
    pub level: i64,
}

impl Suggestion {
    /// The nearer in combat level counts for more. A level of 1 is one that is not used, and stays.
    pub fn of(namesakes: &[Namesake], combat_level: i64, stat: Stat) -> Option<Self> {
        let mut knowing = namesakes
            .iter()
            .filter_map(|one| Some((one.level(stat)?, one.gap_to(combat_level))))
            .peekable();
        let (nearest, _) = *knowing.peek()?;
        let (mut sum, mut weights) = (0.0, 0.0);
        for (level, gap) in knowing.filter(|(level, _)| (*level == 1) == (nearest == 1)) {
            let weight = 1.0 / (gap.abs() + 0.02);
            sum += weight * (log_level(level as f32) + if level == 1 { 0.0 } else { gap });
            weights += weight;
        }
        Some(Self { scaled: sum / weights, level: nearest })
    }
}
