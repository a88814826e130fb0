//! Facts that cannot be right for their monster, and those that look as if on the wrong scale.

use npcstat_decoders::Game;

use crate::facts::{Fact, SetAside};
use crate::formulas;
use crate::report::{Concern, Report};
use crate::stats::{Row, Stat, Stats, Style};

/// For a stat: the least and the most that is usual for each combat level, with 8 added to that.
/// Each is a little under ten times off the median of Old School monsters.
const USUAL: [(Stat, f64, f64); 2] = [(Stat::Hitpoints, 0.15, 5.0), (Stat::MaxHit, 0.02, 0.6)];

/// Under 1% of Old School monsters lie outside these, and those are puzzles rather than fights.
const FEWEST_HITPOINTS: f64 = 0.06;
const MOST_HITPOINTS: f64 = 25.0;
const LEAST_POWER: f64 = 0.11;
/// More strength than this gives the combat level by itself.
const MOST_POWER: f64 = 40.0 / 13.0;

fn wrong_hitpoints(stats: &Stats, level: i64) -> Option<SetAside> {
    let value = stats.get(Stat::Hitpoints).filter(|value| value.x10() > 0)?;
    let why = match (value.to_f64() + 3.0) / (level + 8) as f64 {
        ratio if ratio < FEWEST_HITPOINTS || value.x1() == 0 && level >= 10 => "far too few",
        ratio if ratio > MOST_HITPOINTS => "far too many",
        _ => return None,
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
    // A spell hits alike at any level.
    let may_be_spell = style == Style::Magic && value.x1() >= 1;
    let why = match (*levels.start() as f64, *levels.end() as f64) {
        (_, most) if most + 1.0 < LEAST_POWER * level as f64 && !may_be_spell => "far too low",
        (least, _)
            if least > MOST_POWER * (level + 8) as f64 * if may_be_spell { 4.0 } else { 1.0 } =>
        {
            "far too high"
        }
        _ => return None,
    };
    Some(SetAside {
        stat,
        value,
        why: format!("{why} for combat level {level}, so check its scale"),
    })
}

/// Takes out of `claim` what cannot be right for the monster of `row`.
pub(super) fn sift(claim: &mut Stats, row: &Row) -> Vec<SetAside> {
    let mut all = row.stats.clone();
    all.overlay(claim);
    let Some(level) = all.whole(Stat::CombatLevel).filter(|level| *level > 0) else {
        return Vec::new();
    };
    let main = all.style().unwrap_or(Style::Melee);
    let hits = Style::ALL
        .map(|style| wrong_hit(&all, style.max_hit(), style, level).filter(|_| style == main));
    let mut wrong: Vec<SetAside> =
        [wrong_hitpoints(&all, level), wrong_hit(&all, Stat::MaxHit, main, level)]
            .into_iter()
            .chain(hits)
            .flatten()
            .filter(|fact| claim.has(fact.stat))
            .collect();
    wrong.iter().for_each(|fact| claim.remove(fact.stat));
    wrong.dedup_by(|own, plain| own.stat.is_hit() && plain.stat.is_hit());
    wrong
}

/// Old School has only one scale, so its facts are never doubted.
pub(super) fn check_scale(
    source: &Fact,
    facts: &Stats,
    combat_level: Option<i64>,
    report: &mut Report,
) {
    let (place, has_two_scales) = (&source.place, source.game != Some(Game::OldSchool));
    let Some(level) = combat_level.filter(|level| *level > 0 && has_two_scales) else { return };
    for (stat, least, most) in USUAL {
        let Some(value) = facts.get(stat).filter(|value| value.x10() > 0) else { continue };
        let size = match value.to_f64() / (level + 8) as f64 {
            ratio if ratio > most => "large",
            ratio if ratio < least => "small",
            _ => continue,
        };
        let message = format!(
            "{place}: {stat} {value} ({} in life points) looks ten times too {size} for combat \
             level {level}; check it and its scale",
            value.x10()
        );
        report.add(Concern::Scale, message);
    }
}
