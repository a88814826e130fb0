//! The difference, for the records that we add: their text, their edits and their order.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::RowId;
use super::question::Planner;
use super::verdict::{Addition, Target, Verdict};
use crate::apply::{NewRecord, Recipe, RecordEdit, Rewrite};
use crate::lock::{Locked, State, Written, checksum};
use npcstat_core::error::{Error, Result};
use npcstat_servers::{FieldId, RecordId};

use super::difference::Step;

impl Planner<'_> {
    /// An added record as a first run would write it, with the values that an exception keeps.
    fn new_record(
        &self,
        addition: &Addition,
        row: RowId,
        folder: Option<&Path>,
    ) -> Result<NewRecord> {
        let (ledger, monster) = (self.ledger(), &self.wanted[row.0].row);
        let (mut values, mut edits) = (Vec::new(), Vec::new());
        let earlier_in = addition
            .existing
            .or(addition.split_from.map(|shared| self.survey.original.now(shared)));
        for (id, verdict) in (0..).map(FieldId).zip(&addition.decision.verdicts) {
            let earlier = earlier_in.and_then(|record| {
                Some((ledger.entry(record, id)?, ledger.tree[record].value(id)?))
            });
            match (verdict, earlier) {
                (Verdict::Ours(target), _) => values.push((id, target.written.clone())),
                (Verdict::HandEdit(..) | Verdict::AsItIs(_), Some((entry, value))) => {
                    values.push((id, Written { value, ..entry.written.clone() }));
                    edits.extend((entry.state == State::Edited).then(|| entry.field.clone()));
                }
                _ => {}
            }
        }
        let (tree, part, id, borrowed) =
            (self.tree(), addition.part, addition.id, &addition.borrowed);
        let recipe = Recipe {
            tree,
            part,
            folder,
            id,
            monster,
            copy_of: addition.split_from,
            borrowed,
            values: &values,
        };
        let path = addition
            .existing
            .map(|record| ledger.tree.file_of(record).path.clone())
            .or_else(|| recipe.home());
        let mut new = recipe.make(path.unwrap_or_default()).map_err(|why| {
            Error::at(
                monster,
                format!("no record can be added, as {why}; check the mapping's template"),
            )
        })?;
        for entry in new.locked.entries.iter_mut().filter(|entry| edits.contains(&entry.field)) {
            entry.state = State::Edited;
        }
        self.note_consent(addition, &mut new.locked);
        Ok(new)
    }

    fn note_consent(&self, addition: &Addition, locked: &mut Locked) {
        let none = Locked::default();
        let earlier = addition.existing.map_or(&none, |record| self.ledger().locked(record));
        self.note_requests(addition.part, &addition.decision, earlier, locked);
        locked.history.get_or_insert_default().asked_in = addition.asked_in.clone();
    }

    /// What becomes of the record that an addition has in the files, or else its new record.
    pub(super) fn edit_of_added(
        &self,
        addition: &Addition,
        folder: Option<&Path>,
    ) -> Result<(RecordEdit, Option<NewRecord>)> {
        let (ledger, mut edit) = (self.ledger(), RecordEdit::default());
        let row = addition.decision.targets().next().map(|(_, target)| target.row);
        match (addition.existing, row) {
            _ if !addition.will_exist => edit.is_removed = true,
            (_, None) => {}
            (None, Some(row)) => return Ok((edit, Some(self.new_record(addition, row, folder)?))),
            (Some(record), Some(row))
                if ledger.is_as_added(record) && !ledger.tree.file_of(record).is_read_only =>
            {
                let new = self.new_record(addition, row, folder)?;
                if checksum(&new.text) == checksum(ledger.tree.text_of(record)) {
                    edit.locked = Some(new.locked.into());
                } else {
                    edit.replacement = Some(new.into());
                }
            }
            // The owner has edited it, so only our values in it change, and none goes.
            (Some(record), Some(_)) => {
                let (own, mut locked) = self.edit(record, &addition.decision, None);
                self.note_consent(addition, &mut locked);
                (edit.writes, edit.locked) = (own.writes, Some(locked.into()));
                edit.take_back = own.take_back;
                edit.take_back.retain(|name| {
                    ledger.locked(record).entry(name).is_some_and(|own| own.edit.is_some())
                });
            }
        }
        Ok((edit, None))
    }

    pub(super) fn steps_of_added(&self, addition: &Addition) -> Vec<Step> {
        let Some(record) = addition.existing else {
            let step = |(field, target): (FieldId, &Target)| Step {
                part: addition.part,
                record: None,
                field,
                action: target.action,
                row: addition.row,
                old: addition.split_from.and_then(|shared| {
                    self.ledger().tree.held(self.survey.original.now(shared), field)
                }),
                new: Some(target.written.value),
                origin: Some((target.written.kind, target.written.source.clone())),
            };
            return addition.decision.targets().filter(|_| addition.will_exist).map(step).collect();
        };
        let mut steps = self.steps(record, &addition.decision);
        // A value that only came with the template, or with the copy, has no target and stays.
        steps.retain(|step| {
            let ours = self.ledger().ours(record, step.field);
            let was_asked_for = ours.is_some_and(|entry| entry.written.asked.is_some())
                && self.ledger().is_as_added(record);
            !addition.will_exist || step.new.is_some() || was_asked_for
        });
        steps
    }
}

/// Where a file gains a record, those that we added to it earlier are added again, all in id order.
pub(super) fn keep_added_records_in_order(rewrite: &mut Rewrite) {
    let (ledger, growing) =
        (rewrite.ledger.clone(), rewrite.new.iter().map(|new| new.path.clone()));
    let (tree, growing) = (&ledger.tree, growing.collect::<HashSet<PathBuf>>());
    for file in tree.files.iter().filter(|file| growing.contains(&file.path)) {
        for record in file.records.clone().map(RecordId) {
            if !ledger.is_as_added(record) || rewrite.records[record.0].is_removed {
                continue;
            }
            let as_it_is = NewRecord {
                part: file.part,
                id: tree[record].written_ids[0],
                path: file.path.clone(),
                text: tree.text_of(record).to_vec(),
                is_indented: true,
                locked: rewrite.locked(record).clone(),
            };
            let edit = std::mem::replace(
                &mut rewrite.records[record.0],
                RecordEdit { is_removed: true, ..RecordEdit::default() },
            );
            rewrite.new.push(edit.replacement.map_or(as_it_is, |new| *new));
        }
    }
    rewrite.new.sort_by_key(|new| (new.part, new.id));
}
