//! Whether a decision did what it says, and what has been edited by hand since.

use npcstat_core::error::Result;
use npcstat_core::messages::{counted, listed};
use npcstat_core::refuse;
use npcstat_core::stats::{Stat, StatSet, Value};
use npcstat_engine::report::{Reason, RowId, When};
use npcstat_sources::facts::table::revise::Entry;

use super::decisions::Revised;
use super::view::View;
use crate::pages::data::{Decision, Verb};

/// What a decision's monsters looked like before it.
pub(super) struct Before {
    open_findings: usize,
    changed: StatSet,
    /// The server's values that it decides about.
    pub seen: Vec<Seen>,
}

/// A value of the server, as it was when the owner decided about it.
pub(super) struct Seen {
    pub key: String,
    pub stat: Stat,
    held: Option<Value>,
}

fn reasons_left(decision: &Decision, view: &View<'_>) -> Vec<Reason> {
    let findings = view.find(&decision.keys).into_iter().flat_map(|row| view.open_findings(row));
    findings.filter(|finding| decision.means(finding)).filter_map(|finding| finding.left).collect()
}

fn changed(decision: &Decision, view: &View<'_>) -> StatSet {
    let rows = view
        .find(&decision.keys)
        .into_iter()
        .filter(|_| decision.verb == Verb::Keep && decision.field.is_some());
    rows.fold(StatSet::default(), |all, row| all | view.changed_stats(row))
}

impl Before {
    pub fn of(decision: &Decision, cells: &[(RowId, Revised)], view: &View<'_>) -> Self {
        let mut seen = Vec::new();
        for (row, cell) in cells.iter().filter(|_| decision.verb == Verb::Edit) {
            let stats = match cell {
                Revised::Value(stat, _) => StatSet::from(*stat),
                _ => StatSet::of(&[Stat::Hitpoints, Stat::Defence]),
            };
            let held = view.report.monster(*row, When::Now).held;
            seen.extend(stats.iter().map(|stat| Seen {
                key: view.keys(&[*row]).concat(),
                stat,
                held: held.value(stat),
            }));
        }
        Self {
            open_findings: reasons_left(decision, view).len(),
            changed: changed(decision, view),
            seen,
        }
    }

    /// Refuses a decision that did nothing, or more than it says. Returns what it left undone.
    pub fn judge(
        &self,
        decision: &Decision,
        cell: Option<&Revised>,
        view: &View<'_>,
    ) -> Result<Option<String>> {
        let edited = match cell {
            Some(Revised::Value(stat, Entry::Value(_) | Entry::Factor(_))) => Some(*stat),
            Some(Revised::KillTime(Some(_))) => Some(Stat::Hitpoints),
            _ => None,
        };
        if let Some(reason) = edited.and_then(|stat| {
            view.find(&decision.keys).into_iter().find_map(|row| view.report.hindrance(row, stat))
        }) {
            refuse!("this cannot be written, as {}", reason.text());
        }
        if let (Some(Revised::Value(stat, Entry::Keep)), Verb::Keep) = (cell, decision.verb) {
            let follows = if stat.is_hit() {
                StatSet::HITS
            } else {
                Stat::ratings().collect::<StatSet>() | *stat
            };
            let cancelled = self.changed - changed(decision, view) - follows;
            if !cancelled.is_empty() {
                refuse!(
                    "keeping this would cancel the fix of its {}; type those values as yours first, or keep the whole monster",
                    listed(cancelled.iter())
                );
            }
        }
        let left =
            if decision.verb == Verb::Accept { reasons_left(decision, view) } else { Vec::new() };
        let Some(reason) = left.iter().max() else { return Ok(None) };
        let why = match reason {
            Reason::SharedRecord => {
                "its record serves other NPCs too; type the value as yours to change all of them, or accept a record of its own for each that differs"
            }
            _ => reason.text(),
        };
        if left.len() >= self.open_findings {
            refuse!("this cannot be fixed, as {why}");
        }
        Ok(Some(format!("{} cannot be fixed, as {why}", counted(left.len(), "finding"))))
    }
}

impl Seen {
    /// Says so, if the value has been edited by hand since, and the plan would write over that.
    pub fn conflict(&self, view: &View<'_>) -> Option<String> {
        let row = *view.find(std::slice::from_ref(&self.key)).first()?;
        let [now, after] = view.before_and_after(row).map(|own| own.held.value(self.stat));
        let (edit, planned) = now.zip(after).filter(|_| now != self.held && now != after)?;
        Some(format!(
            "the {} of {} was changed to {edit} by hand after your edit here, and writing makes it {planned}; to keep the {edit}, empty that field",
            self.stat,
            view.report.row(row)
        ))
    }
}
