//! Monsters far stronger than most are worked out as smaller ones, and scaled back up.
//!
//! The formulas are all but proportional, and the work grows with the levels that are weighed.

use crate::evidence::{Evidence, HIGHEST_LEVEL};
use crate::model::features::View;
use crate::{ESTIMATED, Estimate, Level, design};
use npcstat_core::formulas;
use npcstat_core::stats::{Stat, StatSet, Style, Tenths};

const GIANT: f32 = 1000.0;
const SHRUNK: f32 = 250.0;

/// A round number, so that round levels stay round.
pub(super) fn factor(view: &View<'_>) -> Option<i64> {
    let factors = (0..12).flat_map(|zeros| [5, 10, 20].map(|digit| digit * 10_i64.pow(zeros)));
    let is_giant = view.scale > GIANT && view.evidence.shrunk_by.is_none();
    factors.filter(|_| is_giant).find(|factor| view.scale <= SHRUNK * *factor as f32)
}

pub(super) fn shrink(evidence: &Evidence, main: Style, factor: i64) -> Evidence {
    let smaller = |level: i64| (level.saturating_add(factor / 2) / factor).max(1);
    let mut small = Evidence { shrunk_by: Some(factor), ..evidence.clone() };
    small.stats.remove(StatSet::HITS | Stat::XpBonus);
    for stat in ESTIMATED.into_iter().chain([Stat::CombatLevel]) {
        small.stats.set_whole(stat, evidence.level(stat).filter(|level| *level > 0).map(smaller));
    }
    small.stats.set_styles(evidence.stats.styles().or(Some(main.into())));
    for style in Style::ALL {
        let hit = evidence
            .hit(style, main)
            .map(|hit| formulas::exact_max_hit(smaller(*hit.levels.start()), hit.bonus));
        small.stats.set(style.max_hit(), hit.filter(|hit| *hit > Tenths::default()));
    }
    (small.whole_hit_is_exact, small.remake) = (true, None);

    for namesake in &mut small.namesakes {
        namesake.combat_level = smaller(namesake.combat_level);
        namesake.levels = namesake.levels.map(|level| level.map(smaller));
    }
    small
}

/// Fills in `estimate` from that of the shrunken monster.
pub(super) fn enlarge(evidence: &Evidence, small: &Estimate, factor: i64, estimate: &mut Estimate) {
    let main = estimate.style.unwrap_or(Style::Melee);
    for stat in ESTIMATED {
        let Some(Level { value, low, high }) = small.level(stat) else { continue };
        let most = if stat == Stat::Hitpoints { i64::MAX } else { HIGHEST_LEVEL };
        // A level that is not used stays 1.
        let is_used = value > 1 && main.main_levels().contains(&stat);
        let larger = |level: i64| {
            if level <= 1 && !is_used { level } else { level.saturating_mul(factor).min(most) }
        };
        let hit = evidence.hit_that_fixes(stat, main);
        let value = hit.map_or(larger(value), |hit| {
            larger(value).clamp(*hit.levels.start(), *hit.levels.end())
        });
        estimate.fill(stat, Level::new(value, larger(low), larger(high)));
    }
    (estimate.hand_set_chance, estimate.doubts_facts) = (small.hand_set_chance, small.doubts_facts);
    if small.hand_set_chance.is_some_and(|chance| chance < 0.5) {
        design::bend_to_combat_level(evidence, estimate);
    }
}
