//! How far each monster's hitpoints and hit can be trusted, going by the others of their source.

use std::collections::HashMap;

use super::{Doubt, Monster};
use npcstat_core::formulas;
use npcstat_core::oddness;
use npcstat_core::stats::{Kind, Stat, Style};

/// Of exact hits, a tenth are whole. With fewer than twice that, a whole one is likelier exact.
const SHARE_OF_WHOLE_HITS_IF_EXACT: f64 = 0.19;
const HITS_TO_JUDGE_A_SOURCE: usize = 10;
/// In true data, one hit in ten is unusual for its combat level.
const SHARE_OF_UNUSUAL_HITS_IF_CARELESS: f64 = 0.13;
const HITS_TO_CALL_A_SOURCE_CARELESS: usize = 50;

#[derive(Default)]
struct Tally {
    hits: usize,
    whole: usize,
    unusual: usize,
}

fn has_unusual_hit(monster: &Monster) -> bool {
    let level = monster.row.combat_level().filter(|level| *level > 0);
    monster
        .row
        .stats
        .main_hit()
        .zip(level)
        .is_some_and(|(hit, level)| !oddness::is_usual(Stat::MaxHit, hit, level))
}

fn judge_sources(monsters: &mut [Monster]) {
    let mut tallies: HashMap<u16, Tally> = HashMap::new();
    for monster in monsters.iter() {
        let Some((source, hit)) = monster.hit_source.zip(monster.row.stats.main_hit()) else {
            continue;
        };
        let tally = tallies.entry(source).or_default();
        tally.hits += 1;
        tally.whole += usize::from(hit.is_whole());
        tally.unusual += usize::from(has_unusual_hit(monster));
    }
    for monster in monsters {
        let Some(tally) = monster.hit_source.and_then(|source| tallies.get(&source)) else {
            continue;
        };
        let share = |count: usize| count as f64 / tally.hits as f64;
        monster.whole_hit_is_exact = tally.hits >= HITS_TO_JUDGE_A_SOURCE
            && share(tally.whole) < SHARE_OF_WHOLE_HITS_IF_EXACT;
        if tally.hits >= HITS_TO_CALL_A_SOURCE_CARELESS
            && share(tally.unusual) > SHARE_OF_UNUSUAL_HITS_IF_CARELESS
        {
            monster.doubt =
                if has_unusual_hit(monster) { Doubt::Misfit } else { Doubt::Secondhand };
        }
    }
}

/// The combat level of a monster with these facts whose levels all equal the one behind its hit.
fn implied_level(monster: &Monster) -> Option<i64> {
    let (stats, style) = (&monster.row.stats, monster.row.stats.style().unwrap_or(Style::Melee));
    let bonus = stats.get(style.strength_bonus()).unwrap_or_default();
    let power = *formulas::levels_for_exact_hit(stats.main_hit()?, bonus)?.start();
    let offence = if style == Style::Melee {
        power.saturating_mul(2)
    } else {
        formulas::distance_offence(power)
    };
    Some(formulas::combat_level(power, stats.whole(Stat::Hitpoints)?, offence))
}

/// Tables often copy one page's facts to every NPC of its name. They belong to the one that they fit best.
fn find_copies(monsters: &mut [Monster]) {
    let facts = |monster: &Monster| {
        let stats = &monster.row.stats;
        let level = monster
            .row
            .combat_level()
            .filter(|level| *level > 0 && monster.kind(Stat::MaxHit) == Some(Kind::Fact))?;
        Some(((stats.get(Stat::Hitpoints)?, stats.get(Stat::MaxHit)?), level))
    };
    let mut order: Vec<_> = (0..monsters.len())
        .filter_map(|at| {
            facts(&monsters[at])
                .and_then(|(facts, level)| Some((facts, monsters[at].row.name_key()?, level, at)))
        })
        .collect();
    order.sort_unstable();
    for sharers in order.chunk_by(|a, b| (a.0, &a.1) == (b.0, &b.1)) {
        let misfit = |(.., level, at): &&(_, _, i64, usize)| {
            implied_level(&monsters[*at]).map_or(0, |implied| implied.abs_diff(*level))
        };
        let Some(&(.., owner, _)) = sharers.iter().min_by_key(misfit) else { continue };
        // Namesakes a level or two apart often do share their hitpoints and their hit.
        for (.., at) in sharers
            .iter()
            .filter(|(.., level, _)| (level - owner).abs() > 2 + owner.min(*level) / 5)
        {
            monsters[*at].doubt = Doubt::Copied;
        }
    }
}

pub(super) fn judge(monsters: &mut [Monster]) {
    judge_sources(monsters);
    find_copies(monsters);
}
