//! How designers choose one level, before the combat level is solved for.
//!
//! It is a mixture: a narrow and a wide bell in the logarithm of the level, the levels that give
//! the hit, level 1, and a copy of another of the monster's levels. The first three are rounded to
//! 1, 5 or 10. A table of weights turns the monster's features into the ten numbers of its shape.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::Distribution;
use crate::estimate::evidence::MAX_LEVEL;

pub(crate) const SHAPE: [&str; 10] = [
    "centre",
    "wide_shift",
    "spread",
    "wide_spread",
    "is_wide",
    "from_hit",
    "is_one",
    "is_copy",
    "by_5",
    "by_10",
];
const STEPS: [usize; 3] = [1, 5, 10];

/// The offset keeps the lowest levels from looking far apart.
pub(crate) fn log_level(level: f32) -> f32 {
    (level + 3.0).ln()
}

/// The logarithm of each half level.
static HALF_LOGS: LazyLock<Vec<f32>> = LazyLock::new(|| {
    (0..2 * MAX_LEVEL + 32).map(|halves| log_level(halves as f32 / 2.0)).collect()
});

pub(crate) fn softmax<const N: usize>(scores: [f32; N]) -> [f32; N] {
    let best = scores.into_iter().fold(f32::MIN, f32::max);
    let weights = scores.map(|score| (score - best).exp());
    let total: f32 = weights.iter().sum();
    weights.map(|weight| weight / total)
}

/// What a level can be tied to.
#[derive(Debug, Clone, Default)]
pub(crate) struct Anchors {
    /// The logarithm from which the centre is measured.
    pub base: f32,
    pub hit: Option<RangeInclusive<usize>>,
    pub copies: Vec<usize>,
}

/// Student's t with two degrees of freedom, whose distribution function needs only a square root.
#[derive(Clone, Copy)]
struct Bell {
    centre: f32,
    sharpness: f32,
}

impl Bell {
    /// The mass below an edge, and its slopes by the centre and by the logarithm of the spread.
    fn below(self, edge: f32) -> [f32; 3] {
        let z = (edge - self.centre) * self.sharpness;
        let root = (2.0 + z * z).sqrt().recip();
        let density = root * root * root;
        [0.5 + 0.5 * z * root, -density * self.sharpness, -density * z]
    }

    /// The same for what rounds to `level`. What would round to 0 becomes 1.
    fn rounding_to(self, level: usize, step: usize) -> [f32; 3] {
        let edge = |halves: usize| self.below(HALF_LOGS[halves]);
        match level {
            1 => edge(step.max(3)),
            _ if !level.is_multiple_of(step) => [0.0; 3],
            _ => {
                let (high, low) = (edge(2 * level + step), edge(2 * level - step));
                [(high[0] - low[0]).max(0.0), high[1] - low[1], high[2] - low[2]]
            }
        }
    }
}

pub(crate) struct Prior<'a> {
    anchors: &'a Anchors,
    bells: [Bell; 2],
    /// Narrow, wide, from the hit, one, and a copy.
    parts: [f32; 5],
    steps: [f32; 3],
}

impl<'a> Prior<'a> {
    /// A shape of zeros is a sound start for fitting, and what sparse data shrinks towards.
    pub fn new(shape: [f32; SHAPE.len()], anchors: &'a Anchors) -> Self {
        let [centre, shift, spread, wide_spread, wide, hit, one, copy, by_5, by_10] = shape;
        let bell = |centre: f32, spread: f32| Bell {
            centre: anchors.base + centre.clamp(-8.0, 8.0),
            sharpness: (-spread.clamp(-4.5, 1.0)).exp(),
        };
        let only_if = |applies: bool, score: f32| if applies { score } else { f32::MIN };
        Self {
            anchors,
            bells: [bell(centre, spread - 2.2), bell(centre + shift, wide_spread - 1.2)],
            parts: softmax([
                0.0,
                wide,
                only_if(anchors.hit.is_some(), hit + 2.0),
                one - 2.0,
                only_if(!anchors.copies.is_empty(), copy - 2.0),
            ]),
            steps: softmax([0.0, by_5 - 1.0, by_10 - 1.0]),
        }
    }

    /// Even over the multiples of `step` that give the hit, or over all levels if none does.
    fn share_of_hit(&self, level: usize, step: usize) -> f32 {
        let Some(hit) = self.anchors.hit.as_ref().filter(|hit| hit.contains(&level)) else {
            return 0.0;
        };
        match hit.end() / step - (hit.start() - 1) / step {
            0 => 1.0 / (hit.end() - hit.start() + 1) as f32,
            multiples => f32::from(level.is_multiple_of(step)) / multiples as f32,
        }
    }

    fn share_of_copies(&self, level: usize) -> f32 {
        let copies = &self.anchors.copies;
        copies.iter().filter(|copy| **copy == level).count() as f32 / copies.len().max(1) as f32
    }

    /// The chance of a level from 1 up, and the slope of its logarithm by each number of the shape.
    pub fn chance(&self, level: usize) -> (f32, [f32; SHAPE.len()]) {
        let (parts, steps) = (self.parts, self.steps);
        let mut by_part = [0.0, 0.0, 0.0, f32::from(level == 1), self.share_of_copies(level)];
        let (mut by_step, mut bell_slopes) = ([0.0; 3], [[0.0; 2]; 2]);
        for (at, step) in STEPS.into_iter().enumerate() {
            let [narrow, wide] = self.bells.map(|bell| bell.rounding_to(level, step));
            for (part, mass) in
                [narrow[0], wide[0], self.share_of_hit(level, step)].iter().enumerate()
            {
                by_part[part] += steps[at] * mass;
                by_step[at] += steps[at] * parts[part] * mass;
            }
            for (part, [_, centre, spread]) in [narrow, wide].into_iter().enumerate() {
                bell_slopes[part][0] += steps[at] * parts[part] * centre;
                bell_slopes[part][1] += steps[at] * parts[part] * spread;
            }
        }
        let chance = 1e-7 + parts.iter().zip(by_part).map(|(part, mass)| part * mass).sum::<f32>();
        let rounded: f32 = by_step.iter().sum();
        let part = |at: usize| parts[at] * (by_part[at] - chance);
        let step = |at: usize| by_step[at] - steps[at] * rounded;
        let [narrow, wide] = bell_slopes;
        let slopes = [
            narrow[0] + wide[0],
            wide[0],
            narrow[1],
            wide[1],
            part(1),
            part(2),
            part(3),
            part(4),
            step(1),
            step(2),
        ];
        (chance, slopes.map(|slope| slope / chance))
    }

    /// What [`Self::chance`] gives for each level up to `top`, computed in bulk.
    pub fn distribution(&self, top: usize) -> Distribution {
        let [narrow, wide] = self.bells;
        let below = |edge: &f32| {
            self.parts[0] * narrow.below(*edge)[0] + self.parts[1] * wide.below(*edge)[0]
        };
        let below: Vec<f32> = HALF_LOGS[..2 * top + 12].iter().map(below).collect();
        let mut masses = vec![1e-7; top + 1];
        masses[..2].copy_from_slice(&[0.0, 1e-7 + self.parts[3]]);
        for (step, share) in STEPS.into_iter().zip(self.steps) {
            masses[1] += share * below[step.max(3)];
            for level in (step.max(2)..=top).step_by(step) {
                masses[level] +=
                    share * (below[2 * level + step] - below[2 * level - step]).max(0.0);
            }
            for level in self.anchors.hit.clone().into_iter().flatten().filter(|at| *at <= top) {
                masses[level] += share * self.parts[2] * self.share_of_hit(level, step);
            }
        }
        for &level in self.anchors.copies.iter().filter(|level| (1..=top).contains(level)) {
            masses[level] += self.parts[4] / self.anchors.copies.len() as f32;
        }
        let mut distribution = Distribution(masses);
        distribution.normalise();
        distribution
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOME_SHAPE: [f32; 10] = [-0.1, 0.2, 0.3, -0.2, 0.1, -1.0, 0.4, 0.6, 0.3, -0.3];

    fn anchors() -> Anchors {
        Anchors { base: log_level(60.0), hit: Some(47..=54), copies: vec![57] }
    }

    #[test]
    fn the_bulk_distribution_agrees_with_single_chances() {
        let anchors = anchors();
        let prior = Prior::new(SOME_SHAPE, &anchors);
        let distribution = prior.distribution(4000);
        for level in 1..200 {
            let ratio = distribution.at(level) / prior.chance(level).0;
            assert!((ratio - 1.0).abs() < 0.02, "level {level}: {ratio}");
        }
    }

    #[test]
    fn slopes_agree_with_finite_differences() {
        let anchors = anchors();
        for level in [1, 50, 53, 57, 90] {
            let (_, slopes) = Prior::new(SOME_SHAPE, &anchors).chance(level);
            for (at, slope) in slopes.into_iter().enumerate() {
                let moved = |by: f32| {
                    let mut shape = SOME_SHAPE;
                    shape[at] += by;
                    Prior::new(shape, &anchors).chance(level).0.ln()
                };
                let measured = (moved(0.005) - moved(-0.005)) / 0.01;
                assert!((measured - slope).abs() < 0.03, "{} at {level}", SHAPE[at]);
            }
        }
    }
}
