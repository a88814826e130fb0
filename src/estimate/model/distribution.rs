//! A probability for each level from 0 up.

/// What the printed value minimises: its mean error, less these many levels for being exact and
/// for being within 5.
const WORTH_OF_EXACT: f32 = 30.0;
const WORTH_OF_NEAR: f32 = 12.0;
const NEAR: usize = 5;

#[derive(Debug, Clone, Default)]
pub(crate) struct Distribution(pub Vec<f32>);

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

    /// Scales it to a sum of 1, and returns the sum that it had.
    pub fn normalise(&mut self) -> f32 {
        let total: f32 = self.0.iter().sum();
        if total > f32::MIN_POSITIVE {
            self.0.iter_mut().for_each(|mass| *mass /= total);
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
        let add = |total: &mut f32, mass: &f32| {
            *total += mass;
            Some(*total)
        };
        self.0.iter().scan(0.0, add).collect()
    }

    pub fn quantile(&self, share: f32) -> usize {
        let cumulative = self.cumulative();
        let total = cumulative.last().copied().unwrap_or(0.0);
        cumulative.partition_point(|below| *below < share * total)
    }

    /// The shortest interval that holds `value` and at least this share of the mass.
    pub fn interval(&self, value: usize, share: f32) -> (usize, usize) {
        let cumulative = self.cumulative();
        let wanted = share * cumulative.last().copied().unwrap_or(0.0);
        let below = |low: usize| low.checked_sub(1).map_or(0.0, |under| cumulative[under]);
        let reach = |low: usize| {
            let high = cumulative.partition_point(|mass| *mass < below(low) + wanted);
            (high < cumulative.len()).then_some((low, high.max(value)))
        };
        let lows = (0..cumulative.len().min(value + 1)).map_while(reach);
        lows.min_by_key(|(low, high)| (high - low, usize::MAX - low)).unwrap_or((value, value))
    }

    /// For each level, the expected loss of printing it. An impossible level costs infinity.
    pub fn risks(&self) -> Vec<f32> {
        let cumulative = self.cumulative();
        let up_to = |level: usize| cumulative[level.min(cumulative.len() - 1)];
        let mut error: f32 = self.0.iter().enumerate().map(|(level, p)| level as f32 * p).sum();
        let risk = |(level, mass): (usize, &f32)| {
            let near = up_to(level + NEAR) - level.checked_sub(NEAR + 1).map_or(0.0, up_to);
            let risk = error - WORTH_OF_EXACT * mass - WORTH_OF_NEAR * near;
            error += 2.0 * cumulative[level] - 1.0;
            if *mass > 0.0 { risk } else { f32::INFINITY }
        };
        self.0.iter().enumerate().map(risk).collect()
    }
}
