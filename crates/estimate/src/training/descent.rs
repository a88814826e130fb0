//! Maximising a table's likelihood, under a ridge penalty, by Adam steps.

use crate::model::Table;

/// Each step sees one in so many samples, always the same ones, so that a fit is repeatable.
const BATCHES: usize = 7;
const STEPS: usize = 100 * BATCHES;
const FIRST_STEP: f32 = 0.03;

/// `add_slopes` adds the slope of one sample's log likelihood by each weight. `ridges` has the
/// penalty of each score, which pulls the weights towards where they start.
pub(super) fn climb<T>(
    table: &mut Table,
    samples: &[T],
    ridges: &[f32],
    add_slopes: impl Fn(&[f32], &T, &mut [f32]),
) {
    let start = table.weights.clone();
    let freedoms = || table.features.iter().map(|(.., freedom)| freedom * freedom);
    let ridges: Vec<f32> =
        ridges.iter().flat_map(|ridge| freedoms().map(move |freedom| ridge / freedom)).collect();
    let mut moments = vec![(0.0, 0.0); start.len()];
    let mut slopes = vec![0.0; start.len()];
    for step in 0..STEPS {
        slopes.fill(0.0);
        for sample in samples.iter().skip(step % BATCHES).step_by(BATCHES) {
            add_slopes(&table.weights, sample, &mut slopes);
        }
        let rate = FIRST_STEP * (1.0 - step as f32 / STEPS as f32).powi(2);
        let warmed = 1.0 - 0.99f32.powi(step as i32 + 1);
        for (at, (mean, square)) in moments.iter_mut().enumerate() {
            let slope = BATCHES as f32 * slopes[at] - ridges[at] * (table.weights[at] - start[at]);
            *mean = 0.9 * *mean + 0.1 * slope;
            *square = 0.99 * *square + 0.01 * slope * slope;
            table.weights[at] += rate * *mean / ((*square / warmed).sqrt() + 1e-3);
        }
    }
    // As the file holds them, so that a model scores the same before and after it is saved.
    table.weights.iter_mut().for_each(|weight| *weight = (*weight * 100.0).round() / 100.0);
}

/// Adds to `slopes` what follows from the slope by each score.
pub(super) fn spread<const F: usize>(by_score: &[f32], inputs: &[f32; F], slopes: &mut [f32]) {
    for (slope, row) in by_score.iter().zip(slopes.as_chunks_mut::<F>().0) {
        row.iter_mut().zip(inputs).for_each(|(total, input)| *total += slope * input);
    }
}
