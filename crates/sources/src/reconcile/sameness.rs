//! Whether a trusted source's monster of the same name and combat level is the same monster, and
//! which of its values then carry over.

use super::Monster;
use crate::almanac::likeness::{
    DEFENCES_OF_A_REDESIGN, DEFENCES_THAT_CONFIRM, compare_defences, has_defences,
};
use npcstat_core::formulas;
use npcstat_core::oddness::{self, limits};
use npcstat_core::stats::{Kind, Stat, Stats, Style, Tenths};

/// Another style is the main one only if its levels are clearly higher.
const CLEARLY_HIGHER: f64 = 1.2;

/// What shows that `known` is another monster, if anything does.
pub(super) fn difference(monster: &Monster, known: &Stats) -> Option<&'static str> {
    let (own, cached) = (&monster.row.stats, monster.cached_bonuses().filter(has_defences));
    let (differing, confirming) = cached.map_or((0, 0), |cached| compare_defences(&cached, known));
    if differing >= DEFENCES_OF_A_REDESIGN {
        return Some("other defence bonuses");
    }
    if monster.kind(Stat::Hitpoints) == Some(Kind::Fact) && confirming < DEFENCES_THAT_CONFIRM {
        let (ours, theirs) = (own.get(Stat::Hitpoints)?, known.get(Stat::Hitpoints)?);
        if oddness::apart(Stat::Hitpoints, ours.to_f64(), theirs.to_f64()) > limits::REDESIGN {
            return Some("other hitpoints");
        }
    }
    None
}

/// Servers make custom bosses of the game's own NPCs, and give them another combat level.
pub(super) fn redesign(monster: &Monster, known: &Stats) -> Option<&'static str> {
    let (ours, theirs) = (monster.row.combat_level()?, known.whole(Stat::CombatLevel)?);
    // A level of 0 or 1 is a blank more often than a design.
    let is_other = ours.min(theirs) > 1 && oddness::levels_apart(ours, theirs) > limits::REDESIGN;
    is_other.then_some("another combat level")
}

/// A table with room for one hit may give that of a lesser style. The main style is the one that
/// the levels show, and the hit stays with its own.
pub fn settle_main_style(stats: &mut Stats) {
    let (Some(styles), Some(strongest)) = (stats.styles(), formulas::strongest_style(stats)) else {
        return;
    };
    let term = |style: Style| match style {
        Style::Melee => {
            stats.whole(Stat::Attack).unwrap_or(1) + stats.whole(Stat::Strength).unwrap_or(1)
        }
        _ => formulas::distance_offence(stats.whole(style.power()).unwrap_or(1)),
    };
    let is_clear = term(strongest) as f64 > CLEARLY_HIGHER * term(styles.main) as f64;
    let has_better_bonus = stats.attack_bonus(styles.main) > stats.attack_bonus(strongest);
    if !styles.contains(strongest) || !is_clear || has_better_bonus {
        return;
    }
    stats.set_styles(Some(styles.led_by(strongest)));
}

/// A hit that follows from a level and a bonus is another where the monster's own cache has
/// another bonus.
pub(super) fn with_own_bonuses(known: &Stats, monster: &Monster) -> Stats {
    let mut adjusted = known.clone();
    let main = known.style().unwrap_or(Style::Melee);
    for style in [Style::Melee, Style::Ranged] {
        let bonus = style.strength_bonus();
        let (Some(level), Some(hit)) = (known.whole(style.power()), known.hit(style, main)) else {
            continue;
        };
        let (Some(theirs), Some(ours)) = (known.get(bonus), monster.row.stats.get(bonus)) else {
            continue;
        };
        let follows = formulas::max_hit(level, theirs) == hit.x1();
        if monster.kind(bonus) != Some(Kind::Cache)
            || !follows
            || formulas::max_hit(level, ours) == hit.x1()
        {
            continue;
        }
        let stat =
            if style == main && known.has(Stat::MaxHit) { Stat::MaxHit } else { style.max_hit() };
        adjusted.set(stat, formulas::exact_max_hit(level, ours).max(Tenths::default()));
    }
    adjusted
}
