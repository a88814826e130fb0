//! How designers choose one level, before the combat level is solved for.
//!
//! It is a mixture. Three bells in the logarithm of the level (a narrow one, a wide one, and one
//! around what its namesakes suggest) and the levels that give the hit are rounded to 1, 5 or 10.
//! The rest is level 1, a copy of another of its levels, and a copy of its namesake's. A table of
//! weights turns the monster's features into the numbers of its shape.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::Distribution;
use crate::evidence::MAX_LEVEL;
use crate::log_level;

pub(crate) const SHAPE: [&str; 14] = [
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
    "from_namesake",
    "is_namesakes",
    "namesake_shift",
    "namesake_spread",
];
const STEPS: [usize; 3] = [1, 5, 10];
/// No level is impossible.
const FLOOR: f32 = 1e-7;

/// The logarithms of the edges between levels, and of those between multiples of 10.
static EDGES: LazyLock<[Vec<f32>; 2]> = LazyLock::new(|| {
    [1, 10].map(|step| {
        (0..MAX_LEVEL / step + 8).map(|at| log_level(step as f32 * (at as f32 + 0.5))).collect()
    })
});

pub(crate) fn softmax<const N: usize>(scores: [f32; N]) -> [f32; N] {
    let best = scores.into_iter().fold(f32::MIN, f32::max);
    let weights = scores.map(|score| (score - best).exp());
    let total: f32 = weights.iter().sum();
    weights.map(|weight| weight / total)
}

/// What a level can be tied to.
#[derive(Debug, Clone, Default)]
pub struct Anchors {
    /// The logarithm from which the centre is measured.
    pub base: f32,
    pub hit: Option<RangeInclusive<usize>>,
    pub copies: Vec<usize>,
    /// The logarithm that its namesakes suggest, and the nearest one's level.
    pub namesake: Option<(f32, usize)>,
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
        let edge = |halves: usize| {
            self.below(if step == 10 { EDGES[1][halves / 20] } else { EDGES[0][halves / 2] })
        };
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

pub struct Prior<'a> {
    anchors: &'a Anchors,
    /// Narrow, wide, and from a namesake.
    bells: [Bell; 3],
    /// The three bells, from the hit, one, a copy, and a namesake's.
    parts: [f32; 7],
    steps: [f32; 3],
}

impl<'a> Prior<'a> {
    /// A shape of zeros is a sound start for fitting, and what sparse data shrinks towards.
    pub fn new(shape: [f32; SHAPE.len()], anchors: &'a Anchors) -> Self {
        let [centre, shift, spread, wide_spread, wide, hit, one, copy, by_5, by_10, rest @ ..] =
            shape;
        let [from_namesake, is_namesakes, namesake_shift, namesake_spread] = rest;
        let bell = |base: f32, centre: f32, spread: f32| Bell {
            centre: base + centre.clamp(-8.0, 8.0),
            sharpness: (-spread.clamp(-4.5, 1.0)).exp(),
        };
        let only_if = |applies: bool, score: f32| if applies { score } else { f32::MIN };
        let suggested = anchors.namesake.map(|(scaled, _)| scaled);
        Self {
            anchors,
            bells: [
                bell(anchors.base, centre, spread - 2.2),
                bell(anchors.base, centre + shift, wide_spread - 1.2),
                bell(suggested.unwrap_or(0.0), namesake_shift, namesake_spread - 2.6),
            ],
            parts: softmax([
                0.0,
                wide,
                only_if(suggested.is_some(), from_namesake + 1.5),
                only_if(anchors.hit.is_some(), hit + 2.0),
                one - 2.0,
                only_if(!anchors.copies.is_empty(), copy - 2.0),
                only_if(suggested.is_some(), is_namesakes),
            ]),
            steps: softmax([0.0, by_5 - 1.0, by_10 - 1.0]),
        }
    }

    fn bells(&self) -> &[Bell] {
        &self.bells[..2 + usize::from(self.anchors.namesake.is_some())]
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
        let is_namesakes = self.anchors.namesake.is_some_and(|(_, own)| own == level);
        let mut by_part = [
            0.0,
            0.0,
            0.0,
            0.0,
            f32::from(level == 1),
            self.share_of_copies(level),
            f32::from(is_namesakes),
        ];
        let (mut by_step, mut bell_slopes) = ([0.0; 3], [[0.0; 2]; 3]);
        for (at, step) in STEPS.into_iter().enumerate() {
            let mut masses = [0.0, 0.0, 0.0, self.share_of_hit(level, step)];
            for (part, bell) in self.bells().iter().enumerate() {
                let [mass, centre, spread] = bell.rounding_to(level, step);
                masses[part] = mass;
                bell_slopes[part][0] += steps[at] * parts[part] * centre;
                bell_slopes[part][1] += steps[at] * parts[part] * spread;
            }
            for (part, mass) in masses.into_iter().enumerate() {
                by_part[part] += steps[at] * mass;
                by_step[at] += steps[at] * parts[part] * mass;
            }
        }
        let chance = FLOOR + parts.iter().zip(by_part).map(|(part, mass)| part * mass).sum::<f32>();
        let rounded: f32 = by_step.iter().sum();
        let part = |at: usize| parts[at] * (by_part[at] - chance);
        let step = |at: usize| by_step[at] - steps[at] * rounded;
        let [narrow, wide, namesake] = bell_slopes;
        #[rustfmt::skip]
        let slopes = [
            narrow[0] + wide[0], wide[0], narrow[1], wide[1],
            part(1), part(3), part(4), part(5), step(1), step(2),
            part(2), part(6), namesake[0], namesake[1],
        ];
        (chance, slopes.map(|slope| slope / chance))
    }

    /// The mass of the bells below each of these logarithms.
    fn below(&self, edges: &[f32]) -> Vec<f32> {
        let mut below = vec![0.0; edges.len()];
        for (bell, part) in self.bells().iter().zip(self.parts) {
            below
                .iter_mut()
                .zip(edges)
                .for_each(|(mass, edge)| *mass += part * bell.below(*edge)[0]);
        }
        below
    }

    /// What [`Self::chance`] gives for each level up to `top`, computed in bulk.
    pub fn distribution(&self, top: usize) -> Distribution {
        let [by_1, by_5, by_10] = self.steps;
        let (halves, fives) =
            (self.below(&EDGES[0][..top + 3]), self.below(&EDGES[1][..=top / 10]));
        let mut masses = vec![0.0; top + 1];
        for (mass, (low, high)) in masses[1..].iter_mut().zip(halves.iter().zip(&halves[1..])) {
            *mass = FLOOR + by_1 * (high - low).max(0.0);
        }
        masses[1] = FLOOR + self.parts[4] + by_1 * halves[1] + by_5 * halves[2] + by_10 * fives[0];
        for level in (5..=top).step_by(5) {
            masses[level] += by_5 * (halves[level + 2] - halves[level - 3]).max(0.0);
        }
        for (tens, edges) in fives.windows(2).enumerate() {
            masses[10 * tens + 10] += by_10 * (edges[1] - edges[0]).max(0.0);
        }
        for level in self.anchors.hit.clone().into_iter().flatten().take_while(|at| *at <= top) {
            for (step, share) in STEPS.into_iter().zip(self.steps) {
                masses[level] += share * self.parts[3] * self.share_of_hit(level, step);
            }
        }
        let copies = self
            .anchors
            .copies
            .iter()
            .map(|level| (*level, self.parts[5] / self.anchors.copies.len() as f32));
        for (level, mass) in
            copies.chain(self.anchors.namesake.map(|(_, level)| (level, self.parts[6])))
        {
            masses.get_mut(level.max(1)).into_iter().for_each(|own| *own += mass);
        }
        let mut distribution = Distribution(masses);
        distribution.normalise();
        distribution
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOME_SHAPE: [f32; 14] =
        [-0.1, 0.2, 0.3, -0.2, 0.1, -1.0, 0.4, 0.6, 0.3, -0.3, -0.5, 0.2, 0.1, 0.4];

    fn anchors() -> Anchors {
        Anchors {
            base: log_level(60.0),
            hit: Some(47..=54),
            copies: vec![57],
            namesake: Some((log_level(75.0), 53)),
        }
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
