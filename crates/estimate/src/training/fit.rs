//! Fitting the weights to monsters whose levels are known.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;

use super::descent::{climb, spread};
use super::lines::{Line, Namesakes};
use super::variations::{VARIATIONS, Variation, WITH_NAMESAKES, introduce, vary};
use crate::ESTIMATED;
use crate::evidence::Evidence;
use crate::log_level;
use crate::model::features::{Regime, View, style_features};
use crate::model::joint::{JOINT_FEATURES, Solutions};
use crate::model::prior::{Prior, SHAPE, softmax};
use crate::model::{Model, PRIORS, Table, prior_of, scores, values};
use npcstat_core::stats::{Stat, Style};

/// How many times a fit reports progress.
pub const STAGES: u64 = PRIORS.len() as u64 + 4;

// The penalties on weights, chosen by cross-validation. They are large because each line counts once
// for each of its variations.
const STYLE_RIDGE: f32 = 40.0;
const REGIME_RIDGE: f32 = 50.0;
const JOINT_RIDGE: f32 = 30.0;
const SHAPE_RIDGES: [f32; SHAPE.len()] =
    [800.0, 800.0, 1500.0, 1500.0, 70.0, 70.0, 70.0, 70.0, 70.0, 70.0, 70.0, 70.0, 6000.0, 1000.0];

/// The logarithm of the factor from which a fact is wrong, and not merely imprecise.
const FAR_OFF: f32 = 0.18;

/// How many solutions stand in for all the others, against each true line.
const RIVALS: usize = 96;
/// Where the weights of lines start: each level's own chance counts, and equal levels are likelier.
const FIRST_JOINT_WEIGHTS: [f32; 9] = [0.7, 0.9, 0.7, 0.0, 0.0, 1.5, 1.0, 1.0, 0.5];

/// A line as it might be given, and the truth.
struct Example<'a> {
    view: View<'a>,
    line: &'a Line,
}

/// The same lines in the same order give the same weights.
pub fn fit(lines: &[Line], done: &(impl Fn(u64) + Sync)) -> Model {
    let mut random = Random::seed_from_u64(0);
    let mut varied: Vec<(Evidence, &Line)> = (lines.iter())
        .flat_map(|line| VARIATIONS.map(|variation| (line, variation)))
        .map(|(line, variation)| (vary(line, lines, variation, &mut random), line))
        .collect();
    let by_name = Namesakes::among(lines);
    for (line, namesakes) in lines.iter().map(|line| (line, by_name.of(line))) {
        for variation in WITH_NAMESAKES.into_iter().filter(|_| !namesakes.is_empty()) {
            let mut evidence = vary(line, lines, variation, &mut random);
            introduce(&mut evidence, &namesakes, &mut random);
            varied.push((evidence, line));
        }
    }
    let mainly = varied.len();
    let restyled: Vec<Line> = lines.iter().flat_map(Line::in_other_styles).collect();
    for line in restyled.iter().flat_map(|line| [line; 4]) {
        varied.push((vary(line, lines, Variation::Spoiled, &mut random), line));
    }
    let cases: Vec<Example<'_>> = (varied.iter())
        .filter_map(|(evidence, line)| {
            Some(Example { view: View::new(evidence, line.style)?, line })
        })
        .collect();

    let mut model = Model { lines: lines.len(), ..Model::unfitted() };
    let styles = varied[..mainly]
        .iter()
        .map(|(evidence, line)| (values(&style_features(evidence)), line.style as usize));
    fit_choice::<_, 3>(&mut model.style, &styles.collect::<Vec<_>>(), STYLE_RIDGE);
    done(1);
    let regimes = cases
        .iter()
        .filter_map(|case| Some((values(&case.view.features(None)), case.regime()? as usize)));
    fit_choice::<_, 4>(&mut model.regime, &regimes.collect::<Vec<_>>(), REGIME_RIDGE);
    done(1);
    model.priors.par_iter_mut().enumerate().for_each(|(which, table)| {
        fit_prior(table, which, &cases);
        done(1);
    });
    for table in &mut model.joint {
        table.weights[..FIRST_JOINT_WEIGHTS.len()].copy_from_slice(&FIRST_JOINT_WEIGHTS);
    }
    for (at, is_melee) in [true, false].into_iter().enumerate() {
        let of_kind = cases.par_iter().filter(|case| (case.line.style == Style::Melee) == is_melee);
        let contests: Vec<_> = of_kind.filter_map(|case| contest(&model, case)).collect();
        fit_joint(&mut model.joint[at], &contests);
        done(1);
    }
    model
}

impl Example<'_> {
    fn regime(&self) -> Option<Regime> {
        let regime = self.line.regime().filter(|_| self.view.evidence.combat_level().is_some())?;
        Some(if self.has_wrong_facts() { Regime::WrongFacts } else { regime })
    }

    fn has_wrong_facts(&self) -> bool {
        let (Self { view, line }, style) = (self, self.line.style);
        let is_off = |given: f32, stat| {
            (log_level(given) - log_level(line.truth(stat) as f32)).abs() > FAR_OFF
        };
        // A spell's hit is right, and yet says nothing of the level.
        let hit = view.hit.as_ref().filter(|_| style != Style::Magic);
        view.evidence.hitpoints().is_some_and(|given| is_off(given as f32, Stat::Hitpoints))
            || hit.is_some_and(|hit| {
                is_off(
                    line.truth(style.power()).clamp(*hit.levels.start(), *hit.levels.end()) as f32,
                    style.power(),
                )
            })
    }
}

fn fit_choice<const F: usize, const N: usize>(
    table: &mut Table,
    samples: &[([f32; F], usize)],
    ridge: f32,
) {
    climb(table, samples, &[ridge; N], |weights, (inputs, chosen), slopes| {
        let mut by_score = softmax::<N>(scores(weights, inputs)).map(|chance| -chance);
        by_score[*chosen] += 1.0;
        spread(&by_score, inputs, slopes);
    });
}

fn fit_prior(table: &mut Table, which: usize, cases: &[Example<'_>]) {
    let mut samples = Vec::new();
    for case @ Example { view, line } in
        cases.iter().filter(|case| case.regime() != Some(Regime::WrongFacts))
    {
        let is_wanted = |stat: &Stat| {
            prior_of(*stat, line.style) == which && view.evidence.level(*stat).is_none()
        };
        for stat in ESTIMATED.into_iter().filter(is_wanted) {
            let mut features = view.features(case.regime());
            view.focus(&mut features, stat);
            samples.push((values(&features), view.anchors(stat), line.truth(stat) as usize));
        }
    }
    climb(table, &samples, &SHAPE_RIDGES, |weights, (inputs, anchors, truth), slopes| {
        spread(&Prior::new(scores(weights, inputs), anchors).chance(*truth).1, inputs, slopes);
    });
}

/// The features of the true line, and then of rivals drawn evenly by their present weights.
fn contest(model: &Model, case: &Example<'_>) -> Option<Vec<[f32; JOINT_FEATURES]>> {
    let Example { view, line } = case;
    let evidence = view.evidence;
    let is_plain = evidence.doubt == Default::default()
        && !Stat::LEVELS.iter().any(|stat| evidence.stats.has(*stat));
    case.regime().filter(|regime| is_plain && *regime == Regime::MainStyle)?;
    let (combat_level, hitpoints) = (evidence.combat_level()?, evidence.hitpoints()?);
    let mut features = view.features(case.regime());
    let is_melee = line.style == Style::Melee;
    let stats = [
        if is_melee { Stat::Attack } else { line.style.power() },
        line.style.power(),
        Stat::Defence,
    ];
    let [attack, power, defence] = stats.map(|stat| model.prior(view, &mut features, stat));
    let solutions = Solutions {
        combat_level,
        hitpoints,
        attack: is_melee.then_some(&attack),
        power: &power,
        defence: &defence,
    };

    let weights = model.joint_weights(line.style);
    let mut total = 0.0;
    solutions.each(weights, |_, _, weight| total += f64::from(weight));
    let mut lines = vec![values(&solutions.features(stats.map(|stat| line.truth(stat) as usize)))];
    let mut due = -0.5;
    solutions.each(weights, |rival, _, weight| {
        due += f64::from(weight) * RIVALS as f64 / total;
        while due > 0.0 && lines.len() <= RIVALS {
            lines.push(values(&solutions.features(rival)));
            due -= 1.0;
        }
    });
    Some(lines)
}

/// As the rivals were drawn by the first weights, only the change from those scores them.
fn fit_joint(table: &mut Table, contests: &[Vec<[f32; JOINT_FEATURES]>]) {
    let first = table.weights.clone();
    climb(table, contests, &[JOINT_RIDGE], |weights, lines, slopes| {
        let change: [f32; JOINT_FEATURES] = std::array::from_fn(|at| weights[at] - first[at]);
        let score =
            |at: usize| lines.get(at).map_or(f32::MIN, |line| scores::<_, 1>(&change, line)[0]);
        let chances = softmax::<{ RIVALS + 1 }>(std::array::from_fn(score));
        for (at, (line, chance)) in lines.iter().zip(chances).enumerate() {
            spread(&[f32::from(at == 0) - chance], line, slopes);
        }
    });
}
