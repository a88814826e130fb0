//! A stat line as users may come with it: with facts missing, exact, or wrong.
//!
//! Fitting on these teaches one set of weights how far to widen in each case.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;

use super::lines::Line;
use crate::evidence::{Doubt, Evidence};
use crate::namesake::Namesake;
use npcstat_core::formulas;
use npcstat_core::stats::{Stat, Tenths, Unit};

/// What a cache and a wiki page of 2012 give: no melee attack bonus, and only the main style.
pub(super) fn as_from_a_cache(line: &Line) -> Evidence {
    let mut evidence = line.evidence();
    let hit = evidence.stats.hit(line.style, line.style);
    evidence
        .stats
        .retain(|stat| !stat.is_hit() && ![Stat::MeleeAttack, Stat::XpBonus].contains(&stat));
    evidence.stats.set(Stat::MaxHit, hit);
    evidence.stats.set_style(line.style);
    evidence
}

/// Adds the tenths that the true level gives, if it gives this hit at all.
pub(super) fn make_hit_exact(line: &Line, evidence: &mut Evidence) -> bool {
    let bonus = line.row.stats.get(line.style.strength_bonus()).unwrap_or_default();
    let exact = formulas::exact_max_hit(line.truth(line.style.power()), bonus);
    let follows = evidence.stats.whole(Stat::MaxHit) == Some(exact.x1());
    if follows {
        evidence.stats.set(Stat::MaxHit, exact);
    }
    follows
}

#[derive(Clone, Copy)]
pub(super) enum Variation {
    Whole,
    Spoiled,
    SomeLevelsKnown,
    Without(&'static [Stat]),
    WithoutCombatLevel,
}
use Variation::*;

/// What each line is fitted on. The commoner cases come more than once.
#[rustfmt::skip]
pub(super) const VARIATIONS: [Variation; 14] = [
    Whole, Whole, Whole, Whole, Spoiled, Spoiled, SomeLevelsKnown, SomeLevelsKnown,
    Without(&[Stat::MaxHit]), Without(&[Stat::MaxHit]),
    Without(&[Stat::MaxHit, Stat::Hitpoints]), Without(&[Stat::MaxHit, Stat::Hitpoints]),
    Without(&[Stat::Hitpoints]), WithoutCombatLevel,
];

/// What a line with namesakes is also fitted on, with one or two of them known.
pub(super) const WITH_NAMESAKES: [Variation; 5] = [
    Whole,
    Spoiled,
    Without(&[Stat::MaxHit]),
    Without(&[Stat::MaxHit, Stat::Hitpoints]),
    Without(&[Stat::MaxHit, Stat::Hitpoints]),
];

/// Makes one or two of `namesakes` known, the nearer first.
pub(super) fn introduce(evidence: &mut Evidence, namesakes: &[&Line], random: &mut Random) {
    let count = 1 + usize::from(random.random_bool(0.4));
    let level = evidence.combat_level().unwrap_or(1);
    evidence.namesakes =
        namesakes.sample(random, count).map(|line| Namesake::of(&line.row)).collect();
    evidence.namesakes.sort_by(|a, b| a.gap_to(level).abs().total_cmp(&b.gap_to(level).abs()));
}

pub(super) fn vary(
    line: &Line,
    all: &[Line],
    variation: Variation,
    random: &mut Random,
) -> Evidence {
    let mut evidence = as_from_a_cache(line);
    let missing: &[Stat] = match variation {
        Without(missing) => missing,
        WithoutCombatLevel => [
            &[Stat::CombatLevel][..],
            &[Stat::CombatLevel, Stat::MaxHit],
            &[Stat::CombatLevel, Stat::Hitpoints],
        ][random.random_range(0..3)],
        _ => &[],
    };
    vary_details(line, &mut evidence, random);
    let is_partial = !missing.is_empty();
    if matches!(variation, Spoiled) || is_partial && random.random_bool(0.4) {
        spoil(all, &mut evidence, random);
    }
    if matches!(variation, SomeLevelsKnown) || is_partial && random.random_bool(0.15) {
        for &stat in line.style.main_levels().iter().filter(|_| random.random_bool(0.4)) {
            evidence.stats.set_whole(stat, line.truth(stat));
        }
    }
    evidence.stats.retain(|stat| !missing.contains(&stat));
    evidence
}

/// Sometimes the wiki gives more than a cache does, and sometimes there is no cache.
fn vary_details(line: &Line, evidence: &mut Evidence, random: &mut Random) {
    if random.random_bool(0.4) {
        evidence.stats.set_styles(line.row.stats.styles());
    }
    if random.random_bool(0.3) {
        evidence.stats.set(Stat::MeleeAttack, line.row.stats.get(Stat::MeleeAttack));
    }
    if random.random_bool(0.3) {
        if !make_hit_exact(line, evidence) {
            let whole = evidence.stats.whole(Stat::MaxHit).unwrap_or(0);
            evidence
                .stats
                .set(Stat::MaxHit, Tenths::from_x10(10 * whole + random.random_range(0..10)));
        }
        evidence.whole_hit_is_exact = true;
    }
    let is_from_cache = |stat: Stat| matches!(stat.unit(), Unit::Bonus | Unit::Ticks | Unit::Tiles);
    match random.random_range(0..10) {
        0 => evidence.stats.retain(|stat| !is_from_cache(stat)),
        1 => evidence
            .stats
            .retain(|stat| !is_from_cache(stat) || stat == line.style.strength_bonus()),
        _ => {}
    }
}

/// In tables from 2012, a fifth of life points and a third of hits disagree with Old School's.
fn spoil(all: &[Line], evidence: &mut Evidence, random: &mut Random) {
    evidence.doubt = match random.random::<f32>() {
        ..0.25 => Doubt::Copied,
        ..0.95 => Doubt::Secondhand,
        _ => Doubt::Little,
    };
    let is_copied = evidence.doubt == Doubt::Copied;
    let stranger = &all[random.random_range(0..all.len())];
    // A copy comes from a relative, which is stronger or weaker in every way.
    let factor = random.random_range(-1.2f64..1.2).exp();
    let takes_copy = is_copied && random.random_bool(0.6);
    for (stat, near_miss, filler) in [(Stat::MaxHit, 0.2, 0.1), (Stat::Hitpoints, 0.12, 0.05)] {
        let Some(value) = evidence.stats.get(stat) else { continue };
        let scaled = |factor: f64| {
            let scaled = Tenths::from_x10((value.x10() as f64 * factor).round() as i64);
            if value.is_whole() {
                Tenths::from_x1(scaled.to_f64().round().max(1.0) as i64)
            } else {
                scaled
            }
        };
        let wrong = match random.random::<f64>() {
            _ if takes_copy => scaled(factor),
            draw if draw < near_miss => scaled(random.random_range(-0.3f64..0.3).exp()),
            draw if draw < near_miss + filler => stranger.row.stats.get(stat).unwrap_or(value),
            _ => value,
        };
        evidence.stats.set(stat, wrong);
    }
}
