//! The values that a plan writes, and those of ours that it does not.

use std::collections::HashSet;

use super::planned::Report;
use crate::decide::{Action, Decision, Plan, Reason, RowId};
use npcstat_core::messages::counted;
use npcstat_core::stats::{Grade, Kind, Place, Stat, Value};
use npcstat_servers::{Field, FieldId, RecordId};

pub struct ValueChange<'a> {
    pub row: Option<RowId>,
    pub grade: Option<Grade>,
    pub stat: Stat,
    pub action: Action,
    pub old: Option<Value>,
    pub new: Option<Value>,
    pub is_guess: bool,
    /// `None` in a new record.
    pub place: Option<Place>,
    pub source: Option<&'a str>,
}

/// A value of ours that the fight will not get.
pub struct Skipped {
    pub row: RowId,
    pub stat: Stat,
    pub reason: Reason,
    /// What its record holds now, and where. A new record has neither.
    pub held: Option<Value>,
    pub place: Option<Place>,
}

impl Plan {
    pub(super) fn field(&self, part: usize, field: FieldId) -> &Field {
        &self.tree().server().parts[part].fields[usize::from(field.0)]
    }

    /// The decision about each record that the filters let through, with its part and the same
    /// record in the ledger.
    pub(super) fn picked_decisions(
        &self,
    ) -> impl Iterator<Item = (usize, Option<RecordId>, &Decision)> {
        let (tree, original) = (self.tree(), &self.survey.original);
        let owners = tree.ids().map(|record| {
            (tree.file_of(record).part, Some(original.now(record)), &self.decided.records[record.0])
        });
        let added =
            self.decided.additions.iter().map(|own| (own.part, own.existing, &own.decision));
        owners.chain(added).filter(|(.., decision)| decision.is_picked)
    }
}

impl Report {
    pub fn changes(&self) -> impl Iterator<Item = ValueChange<'_>> {
        self.plan().into_iter().flat_map(|plan| {
            plan.steps.iter().map(|step| ValueChange {
                row: step.row,
                grade: step.row.and_then(|row| plan.wanted[row.0].grade),
                stat: plan.field(step.part, step.field).stat,
                action: step.action,
                old: step.old,
                new: step.new,
                is_guess: step.origin.as_ref().is_some_and(|(kind, _)| *kind == Kind::Guess),
                place: step.record.map(|record| plan.rewrite.ledger.tree.place(record, step.field)),
                source: step.origin.as_ref().and_then(|(_, source)| source.name()),
            })
        })
    }

    pub fn value_count(&self) -> usize {
        self.plan().map_or(0, |plan| plan.steps.len())
    }

    /// Such as `12 values in 3 files`.
    pub fn extent(&self) -> String {
        format!(
            "{} in {}",
            counted(self.value_count(), "value"),
            counted(self.paths().len(), "file")
        )
    }

    /// How many records change, or are added.
    pub fn record_count(&self) -> usize {
        let steps = self.plan().into_iter().flat_map(|plan| &plan.steps);
        steps.map(|step| (step.part, step.record.ok_or(step.row))).collect::<HashSet<_>>().len()
    }

    pub fn skipped(&self) -> Vec<Skipped> {
        let (Some(plan), mut skipped) = (self.plan(), Vec::new()) else { return Vec::new() };
        let tree = &plan.rewrite.ledger.tree;
        for (part, record, decision) in plan.picked_decisions() {
            let Some(row) = decision.row else { continue };
            for (id, reason) in decision.reasons().filter(|(_, reason)| reason.is_notable()) {
                let (held, place) = (
                    record.and_then(|own| tree.held(own, id)),
                    record.map(|own| tree.place(own, id)),
                );
                skipped.push(Skipped { row, stat: plan.field(part, id).stat, reason, held, place });
            }
        }
        skipped
    }
}
