//! The columns of `model score`.

use super::{Cell, Table};
use crate::estimate::Level;
use crate::estimate::training::score::Score;

const COLUMNS: &str =
    "facts level method lines exact within_5 median_error mean_error in_interval median_width";

fn cells(score: &Score) -> Vec<Cell<'_>> {
    let count = score.results.len();
    let sorted = |measure: fn(&(Level, i64)) -> i64| {
        let mut measures: Vec<i64> = score.results.iter().map(measure).collect();
        measures.sort_unstable();
        measures
    };
    let errors = sorted(|(level, truth)| (level.value - truth).abs());
    let widths = sorted(|(level, _)| level.high - level.low + 1);
    let within = |most: i64| Cell::share(errors.partition_point(|error| *error <= most), count);
    let inside =
        score.results.iter().filter(|(level, truth)| (level.low..=level.high).contains(truth));
    vec![
        score.facts.as_str().into(),
        score.level.into(),
        if score.is_posterior { "posterior" } else { "direct" }.into(),
        Cell::whole(count),
        within(0),
        within(5),
        Cell::whole(errors[count / 2]),
        Cell::Decimal(errors.iter().sum::<i64>() as f64 / count as f64, 1),
        score.is_posterior.then(|| Cell::share(inside.count(), count)).into(),
        score.is_posterior.then(|| Cell::whole(widths[count / 2])).into(),
    ]
}

pub(crate) fn table(scores: &[Score]) -> Table<'_> {
    Table::new(COLUMNS.split(' '), scores, cells)
}
