//! The exact solutions of the combat-level formula, weighed by how levels go together.

use super::Distribution;
use super::features::Feature;
use crate::log_level;
use npcstat_core::formulas;

pub(crate) const JOINT_FEATURES: usize = 16;
/// A level whose own weight is below this share of the best one's is not tried.
const NEGLIGIBLE: f32 = 2e-4;

/// The same for attack and strength together, unless they are equal.
const NEGLIGIBLE_PAIR: f32 = 1e-3;
/// So many of the likeliest levels that are not round are always tried, each by itself.
const LEVELS_APART: usize = 16;

/// Attack, the level behind the hit, and defence. Outside melee, attack repeats the second.
pub type Line = [usize; 3];

/// Which levels of a line are equal or near, and which are round.
#[derive(Clone, Copy)]
struct Pattern {
    gaps: [usize; 3],
    round: [bool; 3],
}

fn gap(a: usize, b: usize) -> usize {
    usize::from(a != b) + usize::from(a.abs_diff(b) > 2)
}

impl Pattern {
    const COUNT: usize = 27 * 8;

    fn of([a, p, d]: Line) -> Self {
        Self {
            gaps: [gap(a, p), gap(a, d), gap(p, d)],
            round: [a, p, d].map(|level| level % 5 == 0),
        }
    }

    fn index(self) -> usize {
        let [a, p, d] = self.round.map(usize::from);
        (self.gaps[0] * 9 + self.gaps[1] * 3 + self.gaps[2]) * 8 + a * 4 + p * 2 + d
    }

    fn from_index(index: usize) -> Self {
        Self {
            gaps: [72, 24, 8].map(|size| index / size % 3),
            round: [4, 2, 1].map(|bit| index & bit != 0),
        }
    }
}

/// `priors` are the logarithms of each level's own chance, and `ratios` those of attack to power
/// and of defence to their mean. The constants make weights of zero a sound start for fitting.
fn features(priors: [f32; 3], ratios: [f32; 2], pattern: Pattern) -> [Feature; JOINT_FEATURES] {
    let Pattern { gaps, round } = pattern;
    let flag = f32::from;
    let rounds = round.into_iter().filter(|is_round| *is_round).count();
    [
        ("attack_prior", priors[0], 1.0),
        ("power_prior", priors[1], 1.0),
        ("defence_prior", priors[2], 1.0),
        ("attack_ratio", ratios[0], 1.0),
        ("defence_ratio", ratios[1], 1.0),
        ("attack_is_power", flag(gaps[0] == 0), 1.0),
        ("attack_is_defence", flag(gaps[1] == 0), 1.0),
        ("power_is_defence", flag(gaps[2] == 0), 1.0),
        ("all_equal", flag(gaps == [0; 3]), 1.0),
        ("attack_near_power", flag(gaps[0] == 1), 1.0),
        ("attack_near_defence", flag(gaps[1] == 1), 1.0),
        ("power_near_defence", flag(gaps[2] == 1), 1.0),
        ("each_round", rounds as f32, 1.0),
        ("all_round", flag(rounds == 3), 1.0),
        ("offence_round", flag(round[0] && round[1]), 1.0),
        ("round_and_equal", flag(rounds > 1 && gaps.contains(&0)), 1.0),
    ]
}

pub(crate) fn feature_names() -> [Feature; JOINT_FEATURES] {
    features([0.0; 3], [0.0; 2], Pattern::from_index(0))
}

/// The levels worth trying, each with its chance to a power. In a long list, one level stands for
/// its unlikely neighbours, unless they are round.
fn likely(prior: &Distribution, exponent: f32) -> Vec<(usize, f32)> {
    let floor = NEGLIGIBLE * prior.0.iter().copied().fold(0.0, f32::max);
    let kept = || prior.0.iter().copied().enumerate().filter(|(_, chance)| *chance > floor);
    let mut chances: Vec<f32> =
        kept().filter(|(level, _)| level % 5 != 0).map(|(_, chance)| chance).collect();
    let least_apart = match chances.len() > 2 * LEVELS_APART {
        true => *chances.select_nth_unstable_by(LEVELS_APART, |a, b| b.total_cmp(a)).1,
        false => 0.0,
    };
    let (mut levels, mut stand_in) = (Vec::<(usize, f32)>::new(), None::<(usize, usize, f32)>);
    for (level, chance) in kept() {
        let block = if level < 100 { level / 5 } else { 20 + level / 10 };
        let is_apart = level % 5 == 0 || chance > least_apart;
        match stand_in {
            Some((own, at, weight)) if own == block && !is_apart => {
                levels[at].1 += weight;
            }
            _ => {
                let weight = chance.powf(exponent.clamp(0.0, 2.0));
                stand_in = if is_apart { stand_in } else { Some((block, levels.len(), weight)) };
                levels.push((level, weight));
            }
        }
    }
    levels
}

/// The lines that give one combat level with known hitpoints.
pub struct Solutions<'a> {
    pub combat_level: i64,
    pub hitpoints: i64,
    /// `None` outside melee.
    pub attack: Option<&'a Distribution>,
    pub power: &'a Distribution,
    pub defence: &'a Distribution,
}

impl Solutions<'_> {
    pub fn features(&self, line @ [a, p, d]: Line) -> [Feature; JOINT_FEATURES] {
        let chances =
            [self.attack.map_or(1.0, |attack| attack.at(a)), self.power.at(p), self.defence.at(d)];
        let ratio = |x: usize, y: usize| (log_level(x as f32) - log_level(y as f32)).abs();
        let ratios = [ratio(a, p), ratio(d, (a + p) / 2)];
        features(chances.map(|chance| chance.max(1e-9).ln()), ratios, Pattern::of(line))
    }

    /// Calls `visit` with each line, its offensive term, and `exp(weights · features)`.
    pub fn each(&self, weights: &[f32], mut visit: impl FnMut(Line, usize, f32)) {
        let score = |pattern| {
            let features = features([0.0; 3], [0.0; 2], pattern);
            features.iter().zip(weights).map(|((_, value, _), weight)| value * weight).sum::<f32>()
        };
        let patterns: [f32; Pattern::COUNT] =
            std::array::from_fn(|index| score(Pattern::from_index(index)).clamp(-20.0, 20.0).exp());
        let attacks = self.attack.map(|attack| likely(attack, weights[0]));
        let powers = likely(self.power, weights[1]);
        let top = powers.iter().chain(attacks.iter().flatten()).map(|(level, _)| *level).max();
        let top = top.unwrap_or(0);
        let most_defence = (*formulas::defences_for(self.combat_level, self.hitpoints, 0).end())
            .clamp(0, self.defence.0.len() as i64) as usize;
        // A ratio of two levels to a power is the ratio of their entries in one of these.
        let raised = |top: usize, weight: f32| -> Vec<f32> {
            (0..=top)
                .map(|level| (level as f32 / 3.0 + 1.0).powf(weight.clamp(-8.0, 8.0)))
                .collect()
        };
        let (from_zero, for_defence) =
            (raised(top, weights[3]), raised(top.max(most_defence), weights[4]));
        let own_weights: Vec<f32> = self
            .defence
            .0
            .iter()
            .take(most_defence + 1)
            .map(|chance| chance.powf(weights[2].clamp(0.01, 2.0)))
            .collect();

        // Defence depends on the other two only through their sum.
        let defences_for_sum = |sum: usize| {
            let offence = match self.attack {
                Some(_) => sum as i64,
                None => formulas::distance_offence(sum as i64 / 2),
            };
            let highest = *formulas::defences_for(self.combat_level, self.hitpoints, offence).end();
            let weigh = |defence: usize| {
                own_weights.get(defence).map_or(0.0, |own| {
                    own * for_defence[defence.max(sum / 2)] / for_defence[defence.min(sum / 2)]
                })
            };
            let lowest = (highest - 3).max(0);
            let defences = std::array::from_fn::<_, 4, _>(|step| {
                let defence = lowest + step as i64;
                (defence as usize, if defence <= highest { weigh(defence as usize) } else { 0.0 })
            });
            (highest >= 0).then_some((offence as usize, defences))
        };
        let by_sum: Vec<_> = (0..=2 * top).map_while(defences_for_sum).collect();

        let best =
            |levels: &[(usize, f32)]| levels.iter().map(|(_, weight)| *weight).fold(0.0, f32::max);
        let least_pair = NEGLIGIBLE_PAIR * best(&powers) * attacks.as_deref().map_or(0.0, best);
        for &(p, power_weight) in &powers {
            let alone = [(p, 1.0)];
            for &(a, attack_weight) in attacks.as_deref().unwrap_or(&alone) {
                let Some(&(offence, defences)) = by_sum.get(a + p) else { break };
                if power_weight * attack_weight < least_pair && a != p {
                    continue;
                }
                let pair = power_weight * attack_weight * from_zero[a.max(p)] / from_zero[a.min(p)];
                for (d, defence_weight) in defences {
                    let weight = pair * defence_weight * patterns[Pattern::of([a, p, d]).index()];
                    if weight > 0.0 {
                        visit([a, p, d], offence, weight);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_solution_is_visited_once_with_the_weight_of_its_features() {
        // Up to 40, the list is short enough for every level to be tried by itself.
        let mut prior = Distribution(
            (0..=40).map(|level| (level % 7 * level.min(1)) as f32 + level.min(1) as f32).collect(),
        );
        prior.normalise();
        let weights: Vec<f32> = (0..JOINT_FEATURES).map(|at| 0.9 - at as f32 * 0.11).collect();
        let solutions = Solutions {
            combat_level: 30,
            hitpoints: 25,
            attack: Some(&prior),
            power: &prior,
            defence: &prior,
        };
        let mut visited = Vec::new();
        solutions.each(&weights, |line, _, weight| {
            let score: f32 =
                solutions.features(line).iter().zip(&weights).map(|(f, w)| f.1 * w).sum();
            assert!((weight.ln() - score).abs() < 1e-3, "{line:?}");
            visited.push(line);
        });
        let all =
            (1..=40).flat_map(|p| (1..=40).flat_map(move |a| (1..=40).map(move |d| [a, p, d])));
        let solves = |[a, p, d]: &Line| formulas::combat_level(*d as i64, 25, (a + p) as i64) == 30;
        assert_eq!(visited, all.filter(solves).collect::<Vec<_>>());
    }

    #[test]
    fn a_long_list_is_thinned_but_keeps_its_weight_and_its_round_levels() {
        let mut prior = Distribution(vec![1.0; 300]);
        prior.normalise();
        let levels = likely(&prior, 1.0);
        assert!(levels.len() <= 100, "{}", levels.len());
        assert!((levels.iter().map(|(_, weight)| weight).sum::<f32>() - 1.0).abs() < 1e-3);
        assert_eq!(levels.iter().filter(|(level, _)| level % 5 == 0).count(), 60);
    }
}
