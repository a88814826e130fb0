//! A probability for each level from 0 up.

use std::sync::LazyLock;

/// What the printed value minimises: its mean error, less these many levels for being exact and
/// for being within 5.
const WORTH_OF_EXACT: f32 = 22.0;
const WORTH_OF_NEAR: f32 = 18.0;
const NEAR: usize = 5;

#[derive(Debug, Clone, Default)]
pub struct Distribution(pub Vec<f32>);

impl Distribution {
    pub fn zero(top: usize) -> Self {
        Self(vec![0.0; top + 1])
    }

    pub fn certain(level: usize) -> Self {
        let mut certain = Self::zero(level);
        certain.0[level] = 1.0;
        certain
    }

    pub fn at(&self, level: usize) -> f32 {
        self.0.get(level).copied().unwrap_or(0.0)
    }

    /// Summing in lanes lets the compiler use vector instructions.
    pub fn total(&self) -> f32 {
        let (chunks, rest) = self.0.as_chunks::<8>();
        let lanes = chunks
            .iter()
            .fold([0.0; 8], |lanes, chunk| std::array::from_fn(|lane| lanes[lane] + chunk[lane]));
        lanes.iter().chain(rest).sum()
    }

    /// Scales it to a sum of 1, and returns the sum that it had.
    pub fn normalise(&mut self) -> f32 {
        let total = self.total();
        if total > f32::MIN_POSITIVE {
            let scale = total.recip();
            self.0.iter_mut().for_each(|mass| *mass *= scale);
        }
        total
    }

    /// Takes in a likelihood, and returns its mean. One that rules out everything is ignored.
    pub fn update(&mut self, likelihood: impl Fn(usize) -> f32) -> f32 {
        let weighed = self.0.iter().enumerate().map(|(level, mass)| mass * likelihood(level));
        let mut updated = Self(weighed.collect());
        let mean = updated.normalise();
        if mean > f32::MIN_POSITIVE {
            *self = updated;
        }
        mean
    }

    pub fn add(&mut self, other: &Self, weight: f32) {
        self.0.resize(self.0.len().max(other.0.len()), 0.0);
        self.0.iter_mut().zip(&other.0).for_each(|(mass, more)| *mass += weight * more);
    }

    /// The distribution of the sum of two independent levels.
    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = Self::zero(self.0.len() + other.0.len());
        for (level, weight) in self.0.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
            sum.0[level..].iter_mut().zip(&other.0).for_each(|(mass, more)| *mass += weight * more);
        }
        sum
    }

    /// For each level, the chance of that level or a lower one.
    pub fn cumulative(&self) -> Vec<f32> {
        let (mut cumulative, mut total) = (self.0.clone(), 0.0);
        for mass in &mut cumulative {
            total += *mass;
            *mass = total;
        }
        cumulative
    }

    pub fn quantile(&self, share: f32) -> usize {
        let cumulative = self.cumulative();
        let total = cumulative.last().copied().unwrap_or(0.0);
        cumulative.partition_point(|below| *below < share * total)
    }

    /// For each share of the mass, the shortest interval that holds it and `value`. A step among
    /// low levels counts for more, as from 1 to 50 is further than from 300 to 350.
    pub fn intervals<const N: usize>(&self, value: usize, shares: [f32; N]) -> [(usize, usize); N] {
        static ROOTS: LazyLock<Vec<f32>> = LazyLock::new(|| (0..2048).map(root).collect());
        fn root(level: usize) -> f32 {
            (level as f32 + 3.0).sqrt()
        }
        let roots = &**ROOTS;
        let root = |level: usize| roots.get(level).copied().unwrap_or_else(|| root(level));
        let cumulative = self.cumulative();
        shares.map(|share| {
            let wanted = share * cumulative.last().copied().unwrap_or(0.0);
            let (mut best, mut shortest, mut below) = ((value, value), f32::MAX, 0.0);
            let mut high = cumulative.partition_point(|mass| *mass < wanted);
            for (low, up_to) in cumulative.iter().enumerate().take(value + 1) {
                while cumulative.get(high).is_some_and(|mass| *mass < below + wanted) {
                    high += 1;
                }
                if high == cumulative.len() {
                    break;
                }
                let length = root(high.max(value)) - root(low);
                if length < shortest {
                    (best, shortest) = ((low, high.max(value)), length);
                }
                below = *up_to;
            }
            best
        })
    }

    /// For each level, the expected loss of printing it, less that of level 0. An impossible
    /// level costs infinity.
    pub fn risks(&self) -> Vec<f32> {
        let mut padded = vec![0.0; NEAR + 1];
        padded.extend(self.cumulative());
        padded.extend([padded[padded.len() - 1]; NEAR]);
        let (mut risks, mut error) = (vec![0.0; self.0.len()], 0.0);
        for (risk, up_to) in risks.iter_mut().zip(&padded[NEAR + 1..]) {
            *risk = error;
            error += 2.0 * up_to - 1.0;
        }
        let nears = padded[2 * NEAR + 1..].iter().zip(&padded).map(|(high, low)| high - low);
        for ((risk, mass), near) in risks.iter_mut().zip(&self.0).zip(nears) {
            let own = *risk - WORTH_OF_EXACT * mass - WORTH_OF_NEAR * near;
            *risk = if *mass > 0.0 { own } else { f32::INFINITY };
        }
        risks
    }
}
