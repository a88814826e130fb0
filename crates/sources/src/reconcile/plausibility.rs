//! Facts that cannot be right for their monster, and those that look as if on the wrong scale.

use npcstat_decoders::Game;

use crate::facts::{Fact, SetAside};
use npcstat_core::formulas;
use npcstat_core::messages::{Concern, Diagnostics};
use npcstat_core::oddness::{self, limits};
use npcstat_core::stats::{Row, Stat, Stats, Style, Tenths};

fn wrong_hitpoints(stats: &Stats, level: i64) -> Option<SetAside> {
    let value = stats.get(Stat::Hitpoints).filter(|value| value.x10() > 0)?;
    let times = oddness::times_typical(Stat::Hitpoints, value, level);
    let possible = limits::POSSIBLE_HITPOINTS;
    let why = if times < possible.below.recip() || value.x1() == 0 && level >= 10 {
        "far too few"
    } else if times > possible.above {
        "far too many"
    } else {
        return None;
    };
    let why = format!("{why} for combat level {level}, even a hand-set one, so check its scale");
    Some(SetAside { stat: Stat::Hitpoints, value, why })
}

fn wrong_hit(stats: &Stats, stat: Stat, style: Style, level: i64) -> Option<SetAside> {
    let value = stats.get(stat)?;
    let levels = formulas::levels_for_hit(
        value.x1(),
        stats.get(style.strength_bonus()).unwrap_or_default(),
    )?;
    let may_be_spell = style == Style::Magic && value.x1() >= 1;
    let times = |power: &i64| oddness::times_typical(style.power(), Tenths::from_x1(*power), level);
    let possible = limits::POSSIBLE_POWER;
    let leeway = if may_be_spell { limits::SPELL_LEEWAY } else { 1.0 };
    let why = if times(levels.end()) < possible.below.recip() && !may_be_spell {
        "far too low"
    } else if times(levels.start()) > leeway * possible.above {
        "far too high"
    } else {
        return None;
    };
    Some(SetAside {
        stat,
        value,
        why: format!("{why} for combat level {level}, so check its scale"),
    })
}

/// Takes out of `claim` what cannot be right for the monster of `row`.
pub fn sift(claim: &mut Stats, row: &Row) -> Vec<SetAside> {
    let mut all = row.stats.clone();
    all.overlay(claim);
    let Some(level) = all.whole(Stat::CombatLevel).filter(|level| *level > 0) else {
        return Vec::new();
    };
    let main = all.style().unwrap_or(Style::Melee);
    let hit = if all.has(Stat::MaxHit) && claim.has(Stat::MaxHit) {
        Stat::MaxHit
    } else {
        main.max_hit()
    };
    let wrong: Vec<SetAside> = [wrong_hitpoints(&all, level), wrong_hit(&all, hit, main, level)]
        .into_iter()
        .flatten()
        .filter(|fact| claim.has(fact.stat))
        .collect();
    wrong.iter().for_each(|fact| claim.remove(fact.stat));
    wrong
}

/// Old School has only one scale, so its facts are never doubted.
pub(super) fn check_scale(
    source: &Fact,
    facts: &Stats,
    combat_level: Option<i64>,
    report: &mut Diagnostics,
) {
    let (place, has_two_scales) = (&source.place, source.game != Some(Game::OldSchool));
    let Some(level) = combat_level.filter(|level| *level > 0 && has_two_scales) else { return };
    for stat in [Stat::Hitpoints, Stat::MaxHit] {
        let Some(value) = facts.get(stat).filter(|value| value.x10() > 0) else { continue };
        let Some(size) = oddness::scale_fault(stat, value, level) else { continue };
        let message = format!(
            "{place}: {stat} {value} ({} in life points) looks ten times too {size} for combat \
             level {level}; check it and its scale",
            value.x10()
        );
        report.add(Concern::Scale, message);
    }
}
