//! The columns of `model score`.

use npcstat_estimate::Level;
use npcstat_estimate::training::score::{KillTimes, Score};
use npcstat_tables::{Cell, Table};

const COLUMNS: &str = "facts level method lines exact within_5 median_error mean_error in_interval median_width \
 within_10_percent within_25_percent";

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
        score.has_intervals.then(|| Cell::share(inside.count(), count)).into(),
        score.has_intervals.then(|| Cell::whole(widths[count / 2])).into(),
        Cell::Empty,
        Cell::Empty,
    ]
}

fn kill_time_cells(times: &KillTimes) -> Vec<Cell<'_>> {
    let within = |share: f64| {
        let near = times.ratios.iter().filter(|ratio| (**ratio - 1.0).abs() <= share);
        Cell::share(near.count(), times.ratios.len())
    };
    let mut cells = vec![
        times.facts.into(),
        format!("kill time with {}", times.style).into(),
        "posterior".into(),
        Cell::whole(times.ratios.len()),
    ];
    cells.extend(vec![Cell::Empty; 6]);
    cells.extend([within(0.1), within(0.25)]);
    cells
}

/// Levels first, and then kill times.
pub(crate) fn rows<'a>(scores: &'a [Score], kill_times: &'a [KillTimes]) -> Vec<Vec<Cell<'a>>> {
    scores.iter().map(cells).chain(kill_times.iter().map(kill_time_cells)).collect()
}

pub(crate) fn table<'a>(rows: &'a [Vec<Cell<'a>>]) -> Table<'a> {
    Table::new(COLUMNS.split_whitespace(), rows, Vec::clone)
}
