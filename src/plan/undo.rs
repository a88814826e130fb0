//! The plan that takes back what we wrote.

use std::collections::HashSet;

use super::lock::State;
use super::{Action, Decision, Plan, Step, Survey, Wanted};
use crate::report::{Report, counted};

impl Plan {
    /// `chosen` is beside each record. What a person has changed since stays as it is.
    pub fn undo(survey: Survey, wanted: Vec<Wanted>, chosen: &[bool], report: &mut Report) -> Self {
        let (ledger, tree) = (&survey.ledger, survey.tree());
        let mut decisions = vec![Decision::default(); tree.records.len()];
        let (mut freed, mut touched) = (HashSet::new(), 0);
        for (record, decision) in tree.ids().zip(&mut decisions) {
            decision.row = survey.rows(record).first().copied();
            if !chosen[record.0] {
                continue;
            }
            if ledger.locked(record).is_added() {
                // Without our values it would be no whole record, so it stays or goes as one.
                decision.is_removed = ledger.is_as_added(record);
                if !decision.is_removed {
                    touched += 1;
                    continue;
                }
                freed.extend(tree[record].written_ids.iter().copied());
            }
            let is_ours =
                |field| ledger.entry(record, field).is_some_and(|entry| entry.state == State::Ours);
            // A set of levels that a person has edited would break the loader with some taken out.
            let is_edited =
                |id| ledger.entry(record, id).is_some_and(|entry| entry.state == State::Edited);
            let keeps_set = tree.server().about.level_sets
                && tree.fields_of(record).any(|(id, field)| field.stat.is_level() && is_edited(id));
            for (id, field) in tree.fields_of(record).filter(|(id, _)| is_ours(*id)) {
                let was_absent = ledger.entry(record, id).is_some_and(|entry| entry.was.is_none());

                if !(keeps_set && field.stat.is_level() && was_absent) {
                    let old = tree[record].value(id);
                    decision.steps.push(Step {
                        field: id,
                        action: Action::Undo,
                        row: decision.row,
                        old,
                        new: None,
                    });
                }
            }
        }
        for (record, decision) in tree.ids().zip(&mut decisions) {
            decision.regains = ledger
                .locked(record)
                .gave()
                .iter()
                .copied()
                .filter(|id| freed.contains(id))
                .collect();
        }
        let mut notes = Vec::new();
        if touched > 0 {
            notes.push(format!(
                "{} that npcstat added will stay, as a person has edited them since",
                counted(touched, "record")
            ));
        }
        // Once all is taken back, no guess rests on any source.
        let is_whole = !chosen.contains(&false);
        let evidence =
            if is_whole { Default::default() } else { ledger.lock.header.sources.clone() };
        let mut plan = Self { survey, wanted, decisions, additions: Vec::new(), evidence, notes };
        plan.finish(report);
        plan
    }
}
