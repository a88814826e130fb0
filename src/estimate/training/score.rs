//! Measuring both methods on monsters whose relatives the weights have not seen.

use std::collections::{BTreeMap, BTreeSet};

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::SliceRandom;

use super::fit::{self, fit};
use super::lines::Line;
use super::variations::{as_from_a_cache, make_hit_exact};
use crate::error::{Result, refuse};
use crate::estimate::evidence::Evidence;
use crate::estimate::{Estimator, Level};
use crate::output::Cell;
use crate::stats::Stat;

const BOSS_LEVEL: i64 = 200;

/// What the estimator is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Given {
    RoundedHit,
    RoundedHitOfBoss,
    ExactHit,
    NoHit,
    CombatLevel,
}

impl Given {
    const ALL: [Self; 5] =
        [Self::RoundedHit, Self::RoundedHitOfBoss, Self::ExactHit, Self::NoHit, Self::CombatLevel];

    fn name(self) -> &'static str {
        ["rounded hit", "rounded hit, level 200+", "exact hit", "no hit", "no hit or hitpoints"]
            [self as usize]
    }

    fn evidence(self, line: &Line) -> Option<Evidence> {
        let mut evidence = as_from_a_cache(line);
        let level = evidence.combat_level()?;
        match self {
            Self::RoundedHit | Self::RoundedHitOfBoss => {
                evidence.stats.set_whole(Stat::MaxHit, evidence.stats.whole(Stat::MaxHit));
            }
            Self::ExactHit => {
                make_hit_exact(line, &mut evidence);
                evidence.whole_hit_is_exact = true;
            }
            Self::NoHit => evidence.stats.set(Stat::MaxHit, None),
            Self::CombatLevel => {
                evidence.stats.retain(|stat| ![Stat::MaxHit, Stat::Hitpoints].contains(&stat))
            }
        }
        (self != Self::RoundedHitOfBoss || level >= BOSS_LEVEL).then_some(evidence)
    }
}

/// How one method did on one level.
pub(crate) struct Score {
    given: Given,
    stat: Stat,
    is_posterior: bool,
    /// Each estimate with the true level.
    results: Vec<(Level, i64)>,
}

impl Score {
    pub const COLUMNS: [&str; 10] = [
        "facts",
        "level",
        "method",
        "lines",
        "exact",
        "within_5",
        "median_error",
        "mean_error",
        "in_interval",
        "median_width",
    ];

    pub fn cells(&self) -> Vec<Cell<'_>> {
        let count = self.results.len();
        let sorted = |measure: fn(&(Level, i64)) -> i64| {
            let mut measures: Vec<i64> = self.results.iter().map(measure).collect();
            measures.sort_unstable();
            measures
        };
        let errors = sorted(|(level, truth)| (level.value - truth).abs());
        let widths = sorted(|(level, _)| level.high - level.low + 1);
        let within = |most: i64| Cell::share(errors.partition_point(|error| *error <= most), count);
        let inside =
            self.results.iter().filter(|(level, truth)| (level.low..=level.high).contains(truth));
        vec![
            self.given.name().into(),
            self.stat.column().into(),
            if self.is_posterior { "posterior" } else { "direct" }.into(),
            Cell::whole(count),
            within(0),
            within(5),
            Cell::whole(errors[count / 2]),
            Cell::Decimal(errors.iter().sum::<i64>() as f64 / count as f64, 1),
            self.is_posterior.then(|| Cell::share(inside.count(), count)).into(),
            self.is_posterior.then(|| Cell::whole(widths[count / 2])).into(),
        ]
    }
}

/// How many times scoring reports progress.
pub(crate) fn stages(folds: usize) -> u64 {
    folds as u64 * (fit::STAGES + Given::ALL.len() as u64)
}

/// Each family is in one fold, and is scored by weights fitted on the other folds.
pub(crate) fn cross_validate(
    lines: &[Line],
    folds: usize,
    seed: u64,
    done: &(impl Fn(u64) + Sync),
) -> Result<Vec<Score>> {
    let families: BTreeSet<&str> = lines.iter().map(|line| line.family.as_str()).collect();
    let mut families: Vec<&str> = families.into_iter().collect();
    if families.len() < folds {
        refuse!("{folds} folds need as many families, and there are {}", families.len());
    }
    families.shuffle(&mut Random::seed_from_u64(seed));
    let fold_of: BTreeMap<&str, usize> = families.into_iter().zip((0..folds).cycle()).collect();

    let mut results: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for fold in 0..folds {
        let (held_out, seen): (Vec<Line>, Vec<Line>) =
            lines.iter().cloned().partition(|line| fold_of[line.family.as_str()] == fold);
        let posterior = Estimator { model: Some(fit(&seen, done)) };
        for given in Given::ALL {
            let cases: Vec<(&Line, Evidence)> =
                held_out.iter().filter_map(|line| Some((line, given.evidence(line)?))).collect();
            let evidence: Vec<&Evidence> = cases.iter().map(|(_, evidence)| evidence).collect();
            for estimator in [&Estimator::direct(), &posterior] {
                let is_posterior = estimator.model.is_some();
                for ((line, case), estimate) in
                    cases.iter().zip(evidence.iter().map(|evidence| estimator.weigh(evidence)))
                {
                    let hitpoints = case.hitpoints().is_none().then_some(&Stat::Hitpoints);
                    for &stat in line.style.main_levels().iter().chain(hitpoints) {
                        // Where direct inversion has no answer for a hit, it is taken to say 1.
                        let fallback = case.stats.has(Stat::MaxHit).then_some(Level::new(1, 1, 1));
                        if let Some(level) = estimate.level(stat).or(fallback) {
                            results
                                .entry((given, stat, is_posterior))
                                .or_default()
                                .push((level, line.truth(stat)));
                        }
                    }
                }
            }
            done(1);
        }
    }
    let score =
        |((given, stat, is_posterior), results)| Score { given, stat, is_posterior, results };
    Ok(results.into_iter().map(score).collect())
}
