//! Measuring both methods on monsters whose family the weights have not seen.

use std::collections::{BTreeMap, BTreeSet};

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::SliceRandom;

use super::fit::{self, fit};
use super::lines::Line;
use super::scenario::Scenario;
use crate::{EstimatedRow, Estimator, Level};
use npcstat_core::error::{Result, refuse};
use npcstat_core::formulas::Player;
use npcstat_core::stats::{Grade, Stat, Style};

/// The scenarios in which grades are measured: those of a real server.
const GRADED: [Scenario; 3] = [Scenario::Filler, Scenario::CombatLevel, Scenario::Relative];

/// Those in which kill times are: with facts, from the combat level alone, and with a relative.
const FOUGHT: [Scenario; 3] = [Scenario::Of2012, Scenario::CombatLevel, Scenario::Relative];

/// How one method did on one level.
pub struct Score {
    pub facts: String,
    pub level: &'static str,
    pub is_posterior: bool,
    /// Each estimate with the true level.
    pub results: Vec<(Level, i64)>,
    pub has_intervals: bool,
}

/// How near a typical player's kill time comes to the true one.
pub struct KillTimes {
    pub facts: &'static str,
    pub style: Style,
    /// For each line, the estimate's kill time over the true one.
    pub ratios: Vec<f64>,
}

fn kill_time_ratio(row: &EstimatedRow, line: &Line, style: Style) -> f64 {
    let player = Player::against(line.row.combat_level().unwrap_or(1), style);
    player.fight(&row.stats(), None).seconds_to_kill
        / player.fight(&line.row.stats, None).seconds_to_kill
}

/// The melee attack bonus, where a strength bonus hints at one. Direct inversion is taken to copy that.
fn melee_attack(row: &EstimatedRow, line: &Line) -> Option<(Level, i64)> {
    let strength = line
        .row
        .stats
        .whole(Stat::MeleeStrength)
        .filter(|bonus| *bonus > 0 && line.style == Style::Melee)?;
    let guess = row.estimate.melee_attack.unwrap_or(strength);
    Some((Level::new(guess, guess, guess), line.row.stats.whole(Stat::MeleeAttack)?))
}

pub struct Scores {
    pub by_scenario: Vec<Score>,
    /// The main levels of the rows of each grade.
    pub by_grade: Vec<Score>,
    pub kill_times: Vec<KillTimes>,
}

/// How many times scoring reports progress.
pub fn stages(folds: usize) -> u64 {
    folds as u64 * (fit::STAGES + Scenario::ALL.len() as u64)
}

/// Each family is in one fold, and is scored by weights fitted on the other folds.
pub fn cross_validate(
    lines: &[Line],
    folds: usize,
    seed: u64,
    done: &(impl Fn(u64) + Sync),
) -> Result<Scores> {
    let families: BTreeSet<&str> = lines.iter().map(|line| line.family.as_str()).collect();
    let mut families: Vec<&str> = families.into_iter().collect();
    if families.len() < folds {
        refuse!("{folds} folds need as many families, and there are {}", families.len());
    }
    families.shuffle(&mut Random::seed_from_u64(seed));
    let fold_of: BTreeMap<&str, usize> = families.into_iter().zip((0..folds).cycle()).collect();

    let mut by_scenario: BTreeMap<(Scenario, Stat, bool), Vec<_>> = BTreeMap::new();
    let mut by_grade: BTreeMap<Grade, Vec<_>> = BTreeMap::new();
    let mut kill_times: BTreeMap<(Scenario, usize), Vec<f64>> = BTreeMap::new();
    for fold in 0..folds {
        let is_held_out = |line: &Line| fold_of[line.family.as_str()] == fold;
        let seen: Vec<Line> = lines.iter().filter(|line| !is_held_out(line)).cloned().collect();
        let posterior = Estimator::with_model(fit(&seen, done));
        for (scenario, _) in Scenario::ALL {
            // Filler is told from a whole table, so all the lines are vetted together.
            let mut monsters = scenario.monsters(lines, &mut Random::seed_from_u64(seed))?;
            let line_of = |id: Option<u32>| &lines[id.unwrap_or(0) as usize];
            monsters.retain(|monster| {
                is_held_out(line_of(monster.row.id))
                    && !scenario.scored(line_of(monster.row.id)).is_empty()
            });
            for (estimator, is_posterior) in [(&Estimator::direct(), false), (&posterior, true)] {
                for row in estimator.estimate_all(monsters.clone(), &|_| ()) {
                    let line = line_of(row.monster.row.id);
                    if is_posterior && FOUGHT.contains(&scenario) {
                        for style in [Style::Melee, Style::Magic] {
                            kill_times
                                .entry((scenario, style as usize))
                                .or_default()
                                .push(kill_time_ratio(&row, line, style));
                        }
                    }
                    if matches!(scenario, Scenario::Of2012 | Scenario::Relative)
                        && let Some(result) = melee_attack(&row, line)
                    {
                        by_scenario
                            .entry((scenario, Stat::MeleeAttack, is_posterior))
                            .or_default()
                            .push(result);
                    }
                    // Where direct inversion has no answer for a hit, it is taken to say 1.
                    let fallback = (scenario < Scenario::NoHit || row.max_hit().is_some())
                        .then_some(Level::new(1, 1, 1));
                    for stat in scenario.scored(line).iter() {
                        let Some(level) = row.level(stat).or(fallback) else { continue };
                        let result = (level, line.truth(stat));
                        by_scenario.entry((scenario, stat, is_posterior)).or_default().push(result);
                        if is_posterior
                            && GRADED.contains(&scenario)
                            && line.style.main_levels().contains(&stat)
                        {
                            by_grade.entry(row.grade()).or_default().push(result);
                        }
                    }
                }
            }
            done(1);
        }
    }
    let of_scenario =
        |((scenario, stat, is_posterior), results): ((Scenario, Stat, bool), _)| Score {
            facts: scenario.name().into(),
            level: stat.column(),
            is_posterior,
            results,
            has_intervals: is_posterior && stat != Stat::MeleeAttack,
        };
    let of_grade = |(grade, results)| Score {
        facts: format!("grade {grade}"),
        level: "main levels",
        is_posterior: true,
        results,
        has_intervals: true,
    };
    let of_fight = |((scenario, style), ratios): ((Scenario, usize), _)| KillTimes {
        facts: scenario.name(),
        style: Style::ALL[style],
        ratios,
    };
    Ok(Scores {
        by_scenario: by_scenario.into_iter().map(of_scenario).collect(),
        by_grade: by_grade.into_iter().map(of_grade).collect(),
        kill_times: kill_times.into_iter().map(of_fight).collect(),
    })
}
