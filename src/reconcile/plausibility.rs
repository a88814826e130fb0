//! Noticing a fact that is on the wrong scale.

use npcstat_decoders::Game;

use crate::facts::Fact;
use crate::report::Report;
use crate::stats::{Stat, Stats};

/// For a stat: the least and the most that is usual for each combat level, with 8 added to that.
/// Each is a little under ten times off the median of Old School monsters.
const USUAL: [(Stat, f64, f64); 2] = [(Stat::Hitpoints, 0.15, 5.0), (Stat::MaxHit, 0.02, 0.6)];

/// Old School has only one scale, so its facts are never doubted.
pub(crate) fn check(source: &Fact, facts: &Stats, combat_level: Option<i64>, report: &mut Report) {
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
        report.warn("a fact that looks ten times too large or small", message);
    }
}
