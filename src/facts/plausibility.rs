//! Noticing a fact that is on the wrong scale.

use super::Place;
use crate::report::Report;
use crate::stats::{Stat, Stats};

/// For a stat: the least and the most that is usual for each combat level, with 8 added to that.
/// Each is a little under ten times off the median of Old School monsters.
const USUAL: [(Stat, f64, f64); 2] = [(Stat::Hitpoints, 0.15, 5.0), (Stat::MaxHit, 0.02, 0.6)];

pub(crate) fn check(place: &Place, facts: &Stats, combat_level: Option<i64>, report: &mut Report) {
    let Some(level) = combat_level.filter(|level| *level > 0) else { return };
    for (stat, least, most) in USUAL {
        let Some(value) = facts.get(stat).filter(|value| value.x10() > 0) else { continue };
        let (size, advice) = match value.to_f64() / (level + 8) as f64 {
            ratio if ratio > most => {
                ("large", "if the file is in life points, name its health column lifepoints")
            }
            ratio if ratio < least => {
                ("small", "if the file is in hitpoints, name its health column hitpoints")
            }
            _ => continue,
        };
        report.warn(
            &format!("{stat} that looks ten times too {size}"),
            format!("{place}: {stat} {value} looks ten times too {size} for combat level {level}; {advice}"),
        );
    }
}
