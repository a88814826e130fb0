//! A table of ours against what the wiki says.

use std::collections::BTreeMap;

use super::contradiction::Contradiction;
use super::values::{counterpart, difference};
use crate::error::{Result, refuse};
use crate::facts::{Fact, Facts};
use crate::output::Cell;
use crate::reconcile::index::Index;
use crate::report::{Report, listed};
use crate::stats::{Row, Stat, Stats, Tenths, Value};

/// One value that both sides have.
pub(crate) struct Comparison {
    /// An index into [`Check::rows`].
    pub row: usize,
    pub stat: Stat,
    pub ours: Value,
    pub theirs: Value,
    /// Ours less theirs. Styles that differ have none.
    pub difference: Option<Tenths>,
    pub interval: Option<(i64, i64)>,
    pub is_within_tolerance: bool,
}

impl Comparison {
    pub fn is_in_interval(&self) -> Option<bool> {
        let (low, high) = self.interval?;
        Some((low..=high).contains(&self.theirs.number()?.x1()))
    }
}

pub(crate) struct FieldSummary {
    pub stat: Stat,
    compared: usize,
    exact: usize,
    within_tolerance: usize,
    in_interval: Option<usize>,
    median_error: Option<f64>,
}

impl FieldSummary {
    pub const COLUMNS: [&str; 6] =
        ["field", "compared", "exact", "within_tolerance", "in_interval", "median_error"];

    fn of(stat: Stat, comparisons: &[&Comparison]) -> Self {
        let count =
            |test: fn(&Comparison) -> bool| comparisons.iter().filter(|one| test(one)).count();
        let differences = comparisons.iter().filter_map(|one| one.difference);
        let mut errors: Vec<f64> = differences.map(|by| by.to_f64().abs()).collect();
        errors.sort_by(f64::total_cmp);
        let has_median = stat != Stat::Style && !errors.is_empty();
        Self {
            stat,
            compared: comparisons.len(),
            exact: count(|one| one.difference == Some(Tenths::default())),
            within_tolerance: count(|one| one.is_within_tolerance),
            in_interval: (count(|one| one.interval.is_some()) > 0)
                .then(|| count(|one| one.is_in_interval() == Some(true))),
            median_error: has_median
                .then(|| (errors[(errors.len() - 1) / 2] + errors[errors.len() / 2]) / 2.0),
        }
    }

    pub fn cells(&self) -> Vec<Cell<'_>> {
        let mut cells = vec![self.stat.column().into()];
        cells.extend([self.compared, self.exact, self.within_tolerance].map(Cell::whole));
        cells.push(self.in_interval.map(Cell::whole).into());
        cells.push(self.median_error.map(|error| Cell::Decimal(error, 1)).into());
        cells
    }
}

pub(crate) struct Check {
    pub rows: Vec<Row>,
    pub matched: usize,
    pub tolerance: Tenths,
    pub comparisons: Vec<Comparison>,
    /// Where their levels do not give their own combat level or max hit.
    pub contradictions: Vec<Contradiction>,
    /// For each row, the ids that its counterparts have on their side.
    pub their_ids: Vec<Vec<u32>>,
}

impl Check {
    pub const COLUMNS: [&str; 6] = ["id", "name", "field", "ours", "theirs", "difference"];

    /// A later file of `against` overrides an earlier one.
    pub fn new(
        table: &Facts,
        against: &[Facts],
        tolerance: Tenths,
        selects: impl Fn(&Row) -> bool,
        report: &mut Report,
    ) -> Result<Self> {
        let mut ours: Vec<&Fact> = table.facts.iter().collect();
        ours.sort_by_key(|fact| (fact.ids.is_empty(), fact.ids.first().copied()));
        let rows: Vec<Row> = ours.iter().map(|fact| fact.row()).collect();
        let index = Index::new(&rows, ours.first().and_then(|fact| fact.game));
        let mut theirs: Vec<Option<Stats>> = vec![None; rows.len()];
        let (mut their_ids, mut contradictions) = (vec![Vec::new(); rows.len()], Vec::new());
        for file in against {
            let links = index.link(&file.facts, report);
            index.report_foreign(file, &links, report);
            index.report_missed(&file.facts, &links, report);
            for (theirs, matched) in theirs.iter_mut().zip(index.merge(&file.facts, &links, report))
            {
                let Some(matched) = matched else { continue };
                theirs.get_or_insert_default().overlay(&matched.stats);
            }
            // Versions of one monster are merged to be compared, and judged each by itself.
            let mut subjects: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
            for link in &links.found {
                subjects
                    .entry(link.fact)
                    .or_default()
                    .extend(link.rows.iter().filter(|at| selects(&rows[**at])));
            }
            for (fact, rows) in subjects.into_iter().filter(|(_, rows)| !rows.is_empty()) {
                let fact = &file.facts[fact];
                rows.iter().for_each(|at| their_ids[*at].extend_from_slice(&fact.ids));
                contradictions.extend(Contradiction::of(fact, rows));
            }
        }

        let (mut comparisons, mut matched) = (Vec::new(), 0);
        for (at, (row, theirs)) in rows.iter().zip(theirs).enumerate() {
            let Some(theirs) = theirs.filter(|_| selects(row)) else { continue };
            matched += 1;
            for (stat, own) in row.stats.values() {
                let Some(other) = counterpart(stat, &row.stats, &theirs) else { continue };
                let difference = difference(stat, own, other);
                comparisons.push(Comparison {
                    row: at,
                    stat,
                    ours: own,
                    theirs: other,
                    difference,
                    interval: ours[at].interval(stat),
                    is_within_tolerance: difference
                        .is_some_and(|by| by.x10().abs() <= tolerance.x10()),
                });
            }
        }
        let sources = listed(against.iter().map(|file| &file.source));
        match (matched, comparisons.len()) {
            (0, _) => refuse!(
                "no row of {} matches a monster in {sources}, so nothing was checked; rows match by \
                 id, or by name and combat level",
                table.source
            ),
            (_, 0) => refuse!(
                "{} and {sources} have no field in common, so nothing was checked",
                table.source
            ),
            _ => Ok(Self { rows, matched, tolerance, comparisons, contradictions, their_ids }),
        }
    }

    pub fn cells(&self, comparison: &Comparison) -> Vec<Cell<'_>> {
        let row = &self.rows[comparison.row];
        vec![
            row.id.into(),
            row.name.as_deref().into(),
            comparison.stat.column().into(),
            comparison.ours.into(),
            comparison.theirs.into(),
            comparison.difference.into(),
        ]
    }

    pub fn summary(&self) -> Vec<FieldSummary> {
        let mut by_stat: BTreeMap<Stat, Vec<&Comparison>> = BTreeMap::new();
        self.comparisons.iter().for_each(|one| by_stat.entry(one.stat).or_default().push(one));
        by_stat.iter().map(|(stat, comparisons)| FieldSummary::of(*stat, comparisons)).collect()
    }
}
