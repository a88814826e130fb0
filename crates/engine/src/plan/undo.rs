//! The plan that takes back what we wrote.

use std::collections::HashSet;

use super::lock::State;
use super::{Action, Decision, Ledger, Plan, Reason, RowId, Step, Survey, Wanted};
use npcstat_core::report::{Report, counted};
use npcstat_servers::servers::RecordId;

impl Decision {
    /// Takes back each value of ours in a record. What a person has changed since stays as it is.
    fn undo(ledger: &Ledger, record: RecordId, row: Option<RowId>) -> Self {
        let (tree, entries) = (&ledger.tree, &ledger.locked(record).entries);
        // A set of levels that a person has edited would break the loader with some taken out.
        let keeps_levels = tree.server().about.level_sets
            && entries.iter().any(|entry| entry.stat.is_level() && entry.state == State::Edited);
        let mut decision = Self { row, ..Self::default() };
        for entry in
            entries.iter().filter(|entry| entry.state == State::Ours && entry.wrote.is_some())
        {
            if keeps_levels && entry.stat.is_level() && entry.old_text.is_none() {
                continue;
            }
            match tree.fields_of(record).find(|(_, field)| field.name == entry.field) {
                Some((id, _)) if tree.file_of(record).is_read_only => {
                    decision.skips.push((id, Reason::ReadOnly))
                }
                Some((id, _)) => {
                    let old = tree[record].value(id);
                    decision.steps.push(Step {
                        field: id,
                        action: Action::Undo,
                        row,
                        old,
                        new: None,
                    });
                }
                None => decision.unmapped.push(entry.field.clone()),
            }
        }
        decision.steps.sort_by_key(|step| step.field);
        decision
    }

    /// Takes out a record that we added.
    pub(super) fn removal(ledger: &Ledger, record: RecordId, row: Option<RowId>) -> Self {
        let is_removed = !ledger.tree.file_of(record).is_read_only;
        Self { is_removed, ..Self::undo(ledger, record, row) }
    }
}

impl Plan {
    /// `chosen` has a flag for each record.
    pub fn undo(survey: Survey, wanted: Vec<Wanted>, chosen: &[bool], report: &mut Report) -> Self {
        let (ledger, tree) = (&survey.ledger, survey.tree());
        let (mut decisions, mut edited) = (Vec::new(), 0);
        for record in tree.ids() {
            let row = survey.rows(record).first().copied();
            // Without our values an added record would be no whole one, so it stays or goes as one.
            let is_edited = ledger.locked(record).is_added() && !ledger.is_as_added(record);
            edited += usize::from(is_edited && chosen[record.0]);
            decisions.push(if !chosen[record.0] || is_edited {
                Decision { row, ..Decision::default() }
            } else if ledger.is_as_added(record) {
                Decision::removal(ledger, record, row)
            } else {
                Decision::undo(ledger, record, row)
            });
        }

        // A shared record gets back each NPC that will have no record of its own, here or away.
        let is_whole = !chosen.contains(&false);
        let (mut freed, mut recorded) = (HashSet::new(), HashSet::new());
        for record in tree.ids().filter(|record| tree.file_of(*record).part == 0) {
            let ids = if decisions[record.0].is_removed { &mut freed } else { &mut recorded };
            ids.extend(tree[record].written_ids.iter().copied());
        }
        for (record, decision) in tree.ids().zip(&mut decisions) {
            let comes_back = |id: &&u32| freed.contains(*id) || is_whole && !recorded.contains(*id);
            decision.regains =
                ledger.locked(record).gave().iter().filter(comes_back).copied().collect();
        }

        let (header, mut notes) = (&ledger.lock.header, Vec::new());
        if edited > 0 {
            notes.push(format!(
                "{} that npcstat added will stay, as they have been edited by hand",
                counted(edited, "record")
            ));
        }
        if !header.keeps.is_empty() {
            notes.push("npcstat.lock stays, as it records what you said to keep".into());
        }
        // Once all is taken back, no guess rests on any source.
        let evidence = if is_whole { Default::default() } else { header.sources.clone() };
        let keeps = header.keeps.clone();
        let (additions, refused) = (Vec::new(), Vec::new());
        let mut plan = Self {
            survey,
            wanted,
            decisions,
            additions,
            refused,
            evidence,
            keeps,
            is_whole_undo: is_whole,
            is_undo: true,
            notes,
        };
        plan.explain(report);
        plan
    }
}
