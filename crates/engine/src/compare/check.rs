//! A table of ours against what the wiki says.

use std::collections::BTreeMap;

use super::contradiction::Contradiction;
use super::values::{agrees, counterpart, with_value};
use npcstat_core::error::{Result, refuse};
use npcstat_core::formulas;
use npcstat_core::messages::{Diagnostics, listed};
use npcstat_core::stats::Kind;
use npcstat_core::stats::{Place, Row, Stat, StatSet, Stats, Tenths, Unit, Value};
use npcstat_sources::facts::{Fact, Facts};
use npcstat_sources::reconcile::index::Index;
use npcstat_tables::Cell;

/// One value that both sides have.
pub struct Comparison {
    /// An index into [`Check::rows`].
    pub row: usize,
    pub stat: Stat,
    pub ours: Value,
    pub theirs: Value,
    /// Ours less theirs. Styles that differ have none.
    pub difference: Option<Tenths>,
    pub interval: Option<(i64, i64)>,
    pub is_within_tolerance: bool,
    pub is_guessed: bool,
    /// Our value was taken from another game or build, so it may be theirs.
    pub is_borrowed: bool,
    /// The factor by which the difference puts a typical fight off.
    pub effect: f64,
    /// Where our value stands.
    pub place: Place,
}

/// What the other side has for one of our rows.
#[derive(Clone, Default)]
pub struct Counterpart {
    pub name: Option<String>,
    pub ids: Vec<u32>,
    stats: Option<Stats>,
    /// What is not compared, as its versions disagree.
    pub conflicts: StatSet,
}

impl Comparison {
    pub fn is_in_interval(&self) -> Option<bool> {
        let (low, high) = self.interval?;
        Some((low..=high).contains(&self.theirs.number()?.x1()))
    }
}

pub struct FieldSummary {
    pub stat: Stat,
    pub compared: usize,
    pub exact: usize,
    pub within_tolerance: usize,
    pub in_interval: Option<usize>,
    pub median_error: Option<f64>,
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

pub struct Check {
    pub rows: Vec<Row>,
    pub matched: usize,
    /// Values that agree, and that came from the almanac, so that agreeing proves nothing.
    pub from_almanac: usize,
    pub tolerance: Tenths,
    pub comparisons: Vec<Comparison>,
    /// Where their levels do not give their own combat level or max hit.
    pub contradictions: Vec<Contradiction>,
    /// One for each row, in the same order.
    pub theirs: Vec<Counterpart>,
}

impl Check {
    pub const COLUMNS: [&str; 12] = [
        "id",
        "name",
        "field",
        "ours",
        "theirs",
        "difference",
        "combat_level",
        "guessed",
        "effect",
        "their_name",
        "file",
        "line",
    ];

    /// A later file of `against` overrides an earlier one.
    pub fn new(
        table: &Facts,
        against: &[Facts],
        tolerance: Tenths,
        selects: impl Fn(&Row) -> bool,
        report: &mut Diagnostics,
    ) -> Result<Self> {
        let mut ours: Vec<&Fact> = table.facts.iter().collect();
        ours.sort_by_key(|fact| (fact.ids.is_empty(), fact.ids.first().copied()));
        let rows: Vec<Row> = ours.iter().map(|fact| fact.row()).collect();
        let index = Index::new(&rows, ours.first().and_then(|fact| fact.game));
        let (mut theirs, mut contradictions) =
            (vec![Counterpart::default(); rows.len()], Vec::new());
        for file in against {
            let links = index.link(file, report);
            index.report_foreign(file, &links, report);
            index.report_missed(&file.facts, &links, report);
            let matches = index.merge(&file.facts, &links, report);
            for (theirs, matched) in theirs.iter_mut().zip(&matches) {
                let Some(matched) = matched else { continue };
                theirs.stats.get_or_insert_default().overlay(&matched.stats);
                theirs.conflicts = (theirs.conflicts - matched.stats.keys()) | matched.conflicts;
                theirs.ids.extend(matched.facts.iter().flat_map(|(_, fact)| &fact.ids));
                theirs.name =
                    matched.facts.last().and_then(|(_, fact)| fact.names.first().cloned());
            }
            // Versions of one monster are merged to be compared, and judged each by itself.
            let mut subjects: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
            for link in &links.found {
                subjects
                    .entry(link.fact)
                    .or_default()
                    .extend(link.rows.iter().filter(|at| selects(&rows[**at])));
            }
            for (fact, mut rows) in subjects.into_iter().filter(|(_, rows)| !rows.is_empty()) {
                let fact = &file.facts[fact];
                // A row that was compared with another page is not this monster's.
                rows.retain(|at| {
                    matches[*at]
                        .iter()
                        .flat_map(|matched| &matched.facts)
                        .any(|(_, own)| std::ptr::eq(*own, fact))
                });

                contradictions.extend(Contradiction::of(fact, rows));
            }
        }

        let (mut comparisons, mut matched, mut from_almanac) = (Vec::new(), 0, 0);
        for (at, (row, theirs)) in rows.iter().zip(&theirs).enumerate() {
            let Some(theirs) = theirs.stats.as_ref().filter(|_| selects(row)) else { continue };
            matched += 1;
            let mut right = row.stats.clone();
            right.overlay(theirs);
            for (stat, own) in row.stats.values() {
                let Some(is_equal) = agrees(stat, own, &row.stats, theirs) else { continue };
                let Some(other) = counterpart(stat, &row.stats, theirs).or(theirs.value(stat))
                else {
                    continue;
                };
                if is_equal
                    && matches!(ours[at].kind_in_table(stat), Kind::Almanac | Kind::Unconfirmed)
                {
                    from_almanac += 1;
                    continue;
                }
                let difference = match own.number().zip(other.number()) {
                    _ if is_equal => Some(Tenths::default()),
                    numbers => {
                        numbers.map(|(own, other)| Tenths::from_x10(own.x10() - other.x10()))
                    }
                };
                // A tolerance is in levels, and one tick is far more than one level.
                let allowed = if matches!(stat.unit(), Unit::Ticks | Unit::Tiles) {
                    0
                } else {
                    tolerance.x10()
                };
                let effect = if difference == Some(Tenths::default()) {
                    1.0
                } else {
                    formulas::effect(
                        &with_value(&right, stat, other),
                        &with_value(&right, stat, own),
                        None,
                    )
                };
                comparisons.push(Comparison {
                    effect,
                    place: ours[at].place_of(stat).clone(),
                    is_guessed: ours[at].guessed().contains(stat),
                    is_borrowed: ours[at]
                        .provenance
                        .as_ref()
                        .is_some_and(|provenance| provenance.borrowed.contains(stat)),
                    row: at,
                    stat,
                    ours: own,
                    theirs: other,
                    difference,
                    interval: ours[at].interval(stat),
                    is_within_tolerance: difference.is_some_and(|by| by.x10().abs() <= allowed),
                });
            }
        }
        let sources = listed(against.iter().map(|file| &file.source));
        match (matched, comparisons.len() + from_almanac) {
            (0, _) => refuse!(
                "no row of {} matches a monster in {sources}, so nothing was checked; rows match by \
                 id, or by name and combat level",
                table.source
            ),
            (_, 0) => refuse!(
                "{} and {sources} have no field in common, so nothing was checked",
                table.source
            ),
            _ => Ok(Self {
                rows,
                matched,
                from_almanac,
                tolerance,
                comparisons,
                contradictions,
                theirs,
            }),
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
            row.stats.get(Stat::CombatLevel).into(),
            Cell::flag(comparison.is_guessed),
            Cell::Decimal(comparison.effect, 2),
            self.theirs[comparison.row].name.as_deref().into(),
            comparison.place.file_name().to_owned().into(),
            comparison.place.line_number().into(),
        ]
    }

    pub fn summary(&self) -> Vec<FieldSummary> {
        let mut by_stat: BTreeMap<Stat, Vec<&Comparison>> = BTreeMap::new();
        self.comparisons.iter().for_each(|one| by_stat.entry(one.stat).or_default().push(one));
        by_stat.iter().map(|(stat, comparisons)| FieldSummary::of(*stat, comparisons)).collect()
    }
}
