//! `unit`: one of many values in another unit. That is health and hits x1 among x10, or the other
//! way round, and speeds that count down from 10.

use std::collections::HashSet;

use rayon::prelude::*;

use super::case::{Case, Judged};
use crate::decide::Survey;

use npcstat_core::oddness::{self, limits};
use npcstat_core::stats::{Stat, Tenths, Value};

/// A pattern needs this many values, and this share of all that could be judged.
const FEWEST: usize = 5;
const LEAST_SHARE: f64 = 0.15;
/// Old wiki pages drew a speed as a bar, whose length is this less the ticks.
const FULL_BAR: i64 = 10;

fn is_pattern(count: usize, of: usize) -> bool {
    count >= FEWEST && count as f64 >= LEAST_SHARE * of as f64
}

/// How many times a health value is off in the direction that the other unit would put it: too
/// small in a field of life points, and too large in one of hitpoints.
fn times_off(survey: &Survey, case: &Case<'_>, one: &Judged) -> Option<f64> {
    let (stat, level) = (one.claim.stat, case.combat_level()?);
    if !(stat == Stat::Hitpoints || stat.is_hit()) || case.settled().contains(stat) {
        return None;
    }
    let given = case.trusted.row.stats.get(stat).map(Tenths::to_f64).filter(|given| *given > 0.0);
    let (right, held) = (
        given.unwrap_or_else(|| oddness::typical(stat, level)),
        one.value.number()?.to_f64().max(0.1),
    );
    match survey.tree().field(one.claim.holder, one.claim.field).scale {
        10 => Some(right / held),
        1 => Some(held / right),
        _ => None,
    }
}

fn convert_health(survey: &Survey, cases: &mut [Case<'_>]) {
    let (mut judged, mut off) = (0, 0);
    for case in cases.iter() {
        for one in
            case.claims.iter().filter(|one| one.claim.stat == Stat::Hitpoints && one.claim.is_used)
        {
            if let Some(times) = times_off(survey, case, one) {
                judged += 1;
                off += usize::from(limits::ABOUT_TEN.contains(&times));
            }
        }
    }
    let has_pattern = is_pattern(off, judged);

    cases.par_iter_mut().for_each(|case| convert_health_of(survey, case, has_pattern));
}

/// Without a pattern, a value is only marked as looking off.
fn convert_health_of(survey: &Survey, case: &mut Case<'_>, has_pattern: bool) {
    let times: Vec<Option<f64>> =
        case.claims.iter().map(|one| times_off(survey, case, one)).collect();
    let is_health_off = case.claims.iter().zip(&times).any(|(one, times)| {
        one.claim.stat == Stat::Hitpoints && (*times >= Some(limits::NEARER_TO_TEN))
    });
    for (one, times) in case.claims.iter_mut().zip(times) {
        let (Some(times), Some(held)) = (times, one.value.number()) else {
            continue;
        };
        let is_in_life_points = survey.tree().field(one.claim.holder, one.claim.field).scale == 10;
        let least = if is_health_off && one.claim.stat.is_hit() {
            limits::NEARER_WITH_HEALTH
        } else {
            limits::NEARER_TO_TEN
        };
        if has_pattern && times >= least {
            let converted = if is_in_life_points {
                Tenths::from_x1(held.x10())
            } else {
                Tenths::from_x1((held.x1() / 10).max(1))
            };
            (one.value, one.looks_off_scale) = (Value::Number(converted), true);
            one.is_in_other_unit = one.value != one.claim.value;
        } else {
            one.looks_off_scale = is_in_life_points
                && one.claim.stat == Stat::Hitpoints
                && limits::MAY_BE_TEN.contains(&times);
        }
    }
}

/// The speed that a claim has and the one that it should have, where the two units tell them apart.
fn speeds(case: &Case<'_>, one: &Judged) -> Option<(i64, i64)> {
    let is_open = one.claim.stat == Stat::AttackSpeed
        && case.known().contains(Stat::AttackSpeed)
        && !case.settled().contains(Stat::AttackSpeed);
    if !is_open || case.combat_level().is_none() {
        return None;
    }
    let (held, ticks) =
        (one.value.number()?.x1(), case.trusted.row.stats.whole(Stat::AttackSpeed)?);
    (2 * ticks != FULL_BAR).then_some((held, ticks))
}

fn convert_speeds(cases: &mut [Case<'_>]) {
    // Filler of 6 or 4 counts down from 10 by chance, so both sides of 5 must show the pattern.
    let (mut judged, mut slow, mut fast) = (0, 0, 0);
    for case in cases.iter() {
        for one in &case.claims {
            let Some((held, ticks)) = speeds(case, one) else { continue };
            judged += 1;
            if held == FULL_BAR - ticks {
                *if 2 * ticks > FULL_BAR { &mut slow } else { &mut fast } += 1;
            }
        }
    }
    let is_nearly_all = 10 * (slow + fast) >= 9 * judged;
    if !is_pattern(slow + fast, judged) || slow.min(fast) == 0 && !is_nearly_all {
        return;
    }
    // A record may serve several monsters, and its speed stays if it is right for any of them.
    let mut right = HashSet::new();
    for case in cases.iter() {
        for one in &case.claims {
            let is_right = case.known().contains(Stat::AttackSpeed)
                && case.trusted.row.stats.value(Stat::AttackSpeed) == Some(one.value);
            if one.claim.stat == Stat::AttackSpeed && is_right {
                right.insert(one.claim.record);
            }
        }
    }
    for case in cases {
        for at in 0..case.claims.len() {
            if let Some((held, ticks)) = speeds(case, &case.claims[at])
                && held == FULL_BAR - ticks
                && !right.contains(&case.claims[at].claim.record)
            {
                case.claims[at].value = Value::Number(Tenths::from_x1(ticks));
                case.claims[at].is_in_other_unit = true;
            }
        }
    }
}

/// Gives each claim its value in the right unit.
pub(super) fn convert(survey: &Survey, cases: &mut [Case<'_>]) {
    convert_health(survey, cases);
    convert_speeds(cases);
}
