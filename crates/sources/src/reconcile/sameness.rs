//! Whether a trusted source's monster of the same name and combat level is the same monster, and
//! which of its values then carry over.

use super::Monster;
use npcstat_core::formulas;
use npcstat_core::oddness::{self, limits};
use npcstat_core::stats::{Kind, Stat, StatSet, Stats, Style, Tenths};

const DEFENCES: [Stat; 5] = [
    Stat::StabDefence,
    Stat::SlashDefence,
    Stat::CrushDefence,
    Stat::MagicDefence,
    Stat::RangedDefence,
];
/// Rebalancing changes a defence or two. A redesign changes nearly all.
const DEFENCES_OF_A_REDESIGN: usize = 4;
/// So many equal bonuses other than 0 are no chance, and outweigh a fact that may be wrong.
const DEFENCES_THAT_CONFIRM: usize = 3;
/// Another style is the main one only if its levels are clearly higher.
const CLEARLY_HIGHER: f64 = 1.2;

fn cached_defences(monster: &Monster) -> Stats {
    let is_cached = DEFENCES.iter().any(|stat| monster.kind(*stat) == Some(Kind::Cache));
    if is_cached { monster.row.stats.only(StatSet::of(&DEFENCES)) } else { Stats::default() }
}

/// How many of a monster's defence bonuses differ from these, and how many confirm them.
fn compare_defences(own: &Stats, known: &Stats) -> (usize, usize) {
    let (mut differing, mut confirming) = (0, 0);
    for stat in DEFENCES.into_iter().filter(|_| own.keys().meets(StatSet::of(&DEFENCES))) {
        // A cache leaves out a bonus of 0.
        let (ours, Some(theirs)) = (own.get(stat).unwrap_or_default(), known.get(stat)) else {
            continue;
        };
        differing += usize::from(ours != theirs);
        confirming += usize::from(ours == theirs && ours != Tenths::default());
    }
    (differing, confirming)
}

/// How many defence bonuses differ, or `None` if that shows `known` to be another monster.
pub fn distance_between(own: &Stats, known: &Stats) -> Option<usize> {
    Some(compare_defences(own, known).0).filter(|differing| *differing < DEFENCES_OF_A_REDESIGN)
}

pub(super) fn distance(monster: &Monster, known: &Stats) -> Option<usize> {
    distance_between(&cached_defences(monster), known)
}

/// What shows that `known` is another monster, if anything does.
pub(super) fn difference(monster: &Monster, known: &Stats) -> Option<&'static str> {
    let (own, (differing, confirming)) =
        (&monster.row.stats, compare_defences(&cached_defences(monster), known));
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
