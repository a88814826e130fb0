//! What every guessed line must be, for a player to believe it.

use super::evidence::{Doubt, Evidence};
use super::{Estimate, Level, slot};
use npcstat_core::formulas;
use npcstat_core::oddness::{self, limits};
use npcstat_core::stats::{Stat, StatSet, Stats, Style, Tenths};

/// Whether a remake's levels explain a hit. Servers often leave a bonus out, or name another style.
fn gives_about(remake: &Stats, evidence: &Evidence, hit: Tenths) -> bool {
    for style in Style::ALL {
        let level = remake.whole(style.power()).unwrap_or(1);
        for bonus in
            [evidence.stats.get(style.strength_bonus()).unwrap_or_default(), Tenths::default()]
        {
            let by_level = formulas::exact_max_hit(level, bonus);
            if oddness::apart(Stat::MaxHit, hit.to_f64(), by_level.to_f64()) <= limits::HIT_NEAR {
                return true;
            }
        }
    }
    false
}

/// The levels of a remake are the best guess of the monster's own, unless a trusted hit says otherwise.
pub(super) fn follow_remake(evidence: &Evidence, estimate: &mut Estimate) {
    let (Some(remake), Some(main)) = (&evidence.remake, estimate.style) else { return };
    let mut taken = StatSet::default();
    for stat in Stat::LEVELS.into_iter().filter(|stat| evidence.level(*stat).is_none()) {
        let Some(level) = remake.whole(stat) else { continue };
        let style = Style::of_level(stat);
        // A level of 1 is that of a style which only the remake lacks.
        let is_lacking = level <= 1
            && style.is_some_and(|own| own == main || evidence.uses(own))
            && evidence.combat_level() >= Some(10);
        let has_trusted_hit = evidence.doubt == Doubt::Little && !evidence.hit_is_hint;
        let hit =
            style.filter(|own| has_trusted_hit && own.power() == stat && *own != Style::Magic);
        let misses_hit = hit.and_then(|own| evidence.hit(own, main)).is_some_and(|hit| {
            !hit.levels.contains(&level) && !gives_about(remake, evidence, hit.value)
        });
        if !is_lacking && !misses_hit {
            estimate.move_to(stat, level);
            taken |= stat;
        }
    }
    if !taken.is_empty() {
        estimate.notes.retain(|note| !note.contains("hit"));
        estimate.notes.push("the guess follows Old School's monster of this name and combat level, whose bonuses are not its own".into());
    }
    estimate.from_remake = taken;
}

/// The combat level that a line gives without its hitpoints, with some of its levels scaled.
fn bare_level(estimate: &Estimate, scaled: StatSet, percent: i64) -> i64 {
    let level = |stat| {
        if scaled.contains(stat) {
            scale(estimate.value(stat), percent)
        } else {
            estimate.value(stat)
        }
    };
    let [attack, strength, defence, ranged, magic] = Stat::LEVELS.map(level);
    formulas::combat_level(defence, 0, formulas::offence(attack, strength, ranged, magic))
}

/// A level that is used stays above 1.
fn scale(level: i64, percent: i64) -> i64 {
    (level.saturating_mul(percent) / 100).max(level.min(2))
}

/// Lowers the guesses until they no longer give more than the monster's combat level by themselves.
/// A level that a trusted hit settles goes last.
pub(super) fn keep_below_combat_level(evidence: &Evidence, estimate: &mut Estimate) {
    let (Some(shown), Some(main), false) =
        (evidence.combat_level(), estimate.style, evidence.is_custom)
    else {
        return;
    };
    if bare_level(estimate, StatSet::default(), 100) <= shown {
        return;
    }
    let guessed: StatSet =
        Stat::LEVELS.into_iter().filter(|stat| evidence.level(*stat).is_none()).collect();
    let free: StatSet =
        guessed.iter().filter(|stat| evidence.hit_that_fixes(*stat, main).is_none()).collect();
    for (levels, least) in [(free, 50), (guessed, 0)] {
        if let Some(percent) =
            (least..100).rev().find(|percent| bare_level(estimate, levels, *percent) <= shown)
        {
            levels
                .iter()
                .for_each(|stat| estimate.move_to(stat, scale(estimate.value(stat), percent)));
            return;
        }
    }
}

impl Estimate {
    /// Changes a guess, and widens its interval to hold it.
    fn move_to(&mut self, stat: Stat, value: i64) {
        if let Some(level) = slot(stat).and_then(|at| self.levels[at].as_mut()) {
            *level = Level::new(value, level.low, level.high);
        }
    }
}
