//! The plan is the difference between what is decided and what the files hold now.

use rayon::prelude::*;

use super::RowId;
use super::question::{Pass, Planner};
use super::verdict::{Action, Decided, Decision, Target, Verdict};
use crate::apply::{RecordEdit, Rewrite};
use crate::ledger::{Ledger, is_same_text};
use crate::lock::{Allowed, Consent, Entry, Locked, Source, State, value_of};
use npcstat_core::error::Result;
use npcstat_core::files::view;
use npcstat_core::stats::{Grade, Kind, Value};
use npcstat_servers::{FieldId, RecordId};

/// One value that changes.
#[derive(Debug, Clone)]
pub struct Step {
    pub part: usize,
    /// As the ledger knows it. `None` is a new record.
    pub record: Option<RecordId>,
    pub field: FieldId,
    pub action: Action,
    pub row: Option<RowId>,
    /// What the fight gets now, and what the field will hold.
    pub old: Option<Value>,
    pub new: Option<Value>,
    /// Where the new value comes from, if it is ours.
    pub origin: Option<(Kind, Source)>,
}

/// Whether a field of a record in the ledger needs another text than it has.
pub(super) fn changes_text(
    ledger: &Ledger,
    record: RecordId,
    id: FieldId,
    verdict: &Verdict,
) -> bool {
    let (field, ours) = (ledger.tree.field(record, id), ledger.ours(record, id));
    match (verdict, ours) {
        (Verdict::Ours(target), _) => {
            let value = target.written.value;
            // Only the text tells a stab from a slash.
            let is_other_word = ours.filter(|entry| !entry.only_agrees()).is_some_and(|entry| {
                field.spelled(value).is_some_and(|text| !is_same_text(&text, &entry.wrote))
            });
            is_other_word || ledger.tree[record].value(id).is_none_or(|held| !held.is_same(value))
        }
        (Verdict::AsItIs(_), _) | (_, None) => false,
        (_, Some(entry)) => !entry.only_agrees() && !is_default_slot(ledger, record, id),
    }
}

/// Whether a value only came with a list that we made.
fn is_default_slot(ledger: &Ledger, record: RecordId, id: FieldId) -> bool {
    let field = ledger.tree.field(record, id);
    field.path.list().is_some()
        && ledger.ours(record, id).is_some_and(|entry| entry.restored().is_none())
        && ledger.tree[record].value(id) == field.when_absent()
}

fn count_comments(text: &[u8]) -> usize {
    let text = view(text);
    ["#", "//", "/*", "<!--"].iter().map(|start| text.matches(start).count()).sum()
}

impl Planner<'_> {
    pub(super) fn ledger(&self) -> &Ledger {
        &self.survey.original.ledger
    }

    /// The values of a record in the ledger that change.
    pub(super) fn steps(&self, record: RecordId, decision: &Decision) -> Vec<Step> {
        let (ledger, tree, mut steps) = (self.ledger(), &self.ledger().tree, Vec::new());
        for ((id, field), verdict) in tree.fields_of(record).zip(&decision.verdicts) {
            if !changes_text(ledger, record, id, verdict) {
                continue;
            }
            let earlier = ledger.ours(record, id);
            let mut step = Step {
                part: tree.file_of(record).part,
                record: Some(record),
                field: id,
                action: Action::Undo,
                row: decision.row,
                old: tree.held(record, id),
                new: earlier.and_then(|entry| value_of(field, entry.restored()?)),
                origin: None,
            };
            if let Some(target) = verdict.target() {
                let written = &target.written;
                step.action = match earlier.map(|entry| &entry.written) {
                    Some(_) if written.kind == Kind::Correction => Action::Correct,
                    Some(old) if old.kind != Kind::Correction && !old.is_converted() => {
                        Action::Refresh
                    }
                    _ => target.action,
                };
                (step.row, step.new) = (Some(target.row), Some(written.value));
                step.origin = Some((written.kind, written.source.clone()));
            }
            steps.push(step);
        }
        steps
    }

    /// The edit that gives a record these values. `original` is its text in the owner's server.
    pub(super) fn edit(
        &self,
        record: RecordId,
        decision: &Decision,
        original: Option<&[u8]>,
    ) -> (RecordEdit, Locked) {
        let (ledger, tree) = (self.ledger(), &self.ledger().tree);
        let (mut edit, mut locked) = (RecordEdit::default(), ledger.locked(record).clone());
        let changes = |id: FieldId| changes_text(ledger, record, id, decision.verdict(id));
        // Keys stand in the order in which they were added. So when one comes or goes, ours are all
        // written anew, unless that would lose a comment of the owner's.
        let moves_a_key = |(id, _)| {
            let is_in_our_list = tree.field(record, id).path.list().is_some()
                && ledger.ours(record, id).is_some_and(|entry| entry.old_text.is_none());
            changes(id)
                && (is_in_our_list
                    || tree[record].cell(id).is_none()
                    || decision.verdict(id).target().is_none())
        };
        let starts_anew = !locked.entries.is_empty()
            && tree.fields_of(record).any(moves_a_key)
            && original
                .is_some_and(|text| count_comments(text) == count_comments(tree.text_of(record)));

        for ((id, field), verdict) in tree.fields_of(record).zip(&decision.verdicts) {
            let ours = ledger.ours(record, id).filter(|entry| !entry.only_agrees());
            match verdict {
                Verdict::AsItIs(_) => {}
                Verdict::Ours(target) if changes(id) || starts_anew && ours.is_some() => {
                    edit.take_back
                        .extend(ours.filter(|_| starts_anew).map(|entry| entry.field.clone()));
                    edit.writes.push((id, target.written.clone()));
                }
                // The file has the value already, and the lock learns where it comes from.
                Verdict::Ours(target) => {
                    let earlier = locked
                        .take_entry(&field.name)
                        .filter(|entry| entry.state != State::Deleted);
                    let text = || tree.text_at(record, &field.path).unwrap_or_default();
                    locked.entries.push(match earlier {
                        Some(old) if old.state == State::Ours => {
                            Entry { written: Entry::new(field, &target.written, "").written, ..old }
                        }
                        Some(old) => {
                            let new = Entry::new(field, &target.written, &text());
                            Entry {
                                edit: tree.verbatim_at(record, &field.path).map(Into::into),
                                old_text: old.old_text,
                                made: old.made,
                                ..new
                            }
                        }
                        None => Entry {
                            old_text: tree.verbatim_at(record, &field.path).map(Into::into),
                            ..Entry::new(field, &target.written, &text())
                        },
                    });
                }
                _ if changes(id) || starts_anew && ours.is_some() => {
                    edit.take_back.push(field.name.clone())
                }
                _ if ledger.ours(record, id).is_some_and(Entry::only_agrees) => {
                    drop(locked.take_entry(&field.name))
                }
                _ => {}
            }
        }
        if self.pass == Pass::Undo && decision.is_picked && !tree.file_of(record).is_read_only {
            let is_unmapped =
                |entry: &&Entry| tree.fields_of(record).all(|(_, field)| field.name != entry.field);
            let unmapped = locked
                .entries
                .iter()
                .filter(|entry| entry.state == State::Ours)
                .filter(is_unmapped);
            edit.take_back.extend(unmapped.map(|entry| entry.field.clone()));
            // Once all is taken back, only an edit that outranks a correction is worth remembering.
            if decision
                .verdicts
                .iter()
                .all(|verdict| verdict.reason().is_some_and(|own| !own.is_obstacle()))
            {
                locked
                    .entries
                    .retain(|entry| entry.state != State::Edited || entry.written.asked.is_some());
            }
        }
        (edit, locked)
    }

    /// Has the lock remember that the owner asked for values which are not written unasked.
    pub(super) fn note_requests(
        &self,
        part: usize,
        decision: &Decision,
        earlier: &Locked,
        locked: &mut Locked,
    ) {
        let is_doubtful = |(_, target): (FieldId, &Target)| {
            self.wanted[target.row.0].grade == Some(Grade::Doubtful)
        };
        let was_withheld = |(id, target): (FieldId, &Target)| {
            let stat = self.tree().server().parts[part].fields[usize::from(id.0)].stat;
            target.action == Action::Fill && self.hazard(target.row, stat).is_some()
        };
        locked.takes_doubtful = (earlier.takes_doubtful || self.consents.takes_doubtful)
            && decision.targets().any(is_doubtful);
        locked.takes_gaps = (earlier.takes_gaps || self.consents.takes_gaps)
            && decision.targets().any(was_withheld);
    }

    /// The consents that still hold for a record of the owner's, and those that this run gives.
    fn consents_of(&self, record: RecordId, decision: &Decision) -> Vec<Consent> {
        let (tree, now) = (self.tree(), self.survey.original.now(record));
        let mut consents = self.ledger().locked(now).consents.clone();
        consents.retain(|consent| {
            let Some((id, field)) =
                tree.fields_of(record).find(|(_, field)| field.name == consent.field)
            else {
                return true;
            };
            let values = [tree.held(record, id), self.ledger().hand_edit(now, id)]
                .map(|own| own.map(Value::plain));
            values.contains(&Some(consent.was))
                && !field.is_unset(consent.was)
                && self.survey.sources.still_counts(consent.asked_in.as_deref())
        });
        let mut given = self.consents.given.get(&record).cloned().unwrap_or_default();
        for (id, target) in decision.targets().filter(|_| self.consents.overwrite) {
            if let (Action::Correct, Some(was)) = (target.action, tree.held(record, id))
                && target.written.kind != Kind::Correction
            {
                let field = tree.field(record, id).name.clone();
                given.push(Consent {
                    field,
                    was: was.plain(),
                    to: Allowed::Overwrite,
                    asked_in: None,
                });
            }
        }
        for consent in given {
            if !consents.contains(&consent) {
                consents.push(consent);
            }
        }
        consents
    }

    fn edit_of_owners(&self, record: RecordId, decision: &Decision) -> RecordEdit {
        let now = self.survey.original.now(record);
        if !decision.is_picked {
            return RecordEdit::default();
        }
        let (edit, mut locked) = self.edit(now, decision, Some(self.tree().text_of(record)));
        locked.consents =
            if self.pass == Pass::Undo { Vec::new() } else { self.consents_of(record, decision) };
        self.note_requests(
            self.tree().file_of(record).part,
            decision,
            self.ledger().locked(now),
            &mut locked,
        );
        RecordEdit { locked: (locked != *self.ledger().locked(now)).then(|| locked.into()), ..edit }
    }

    /// Fills in `rewrite`, and returns the values that change.
    pub fn difference(&self, decided: &Decided, rewrite: &mut Rewrite) -> Result<Vec<Step>> {
        let (original, ledger) = (&self.survey.original, self.ledger());
        let of_owners = |(record, decision): (usize, &Decision)| {
            let now = original.now(RecordId(record));
            (now, self.edit_of_owners(RecordId(record), decision), self.steps(now, decision))
        };
        let mut steps = Vec::new();
        for (now, edit, own) in
            decided.records.par_iter().enumerate().map(of_owners).collect::<Vec<_>>()
        {
            rewrite.records[now.0] = edit;
            steps.extend(own);
        }

        for of_part in decided.additions.chunk_by(|a, b| a.part == b.part) {
            let folder = self.tree().folder_of_part(of_part[0].part);
            let edits: Vec<_> =
                of_part.par_iter().map(|addition| self.edit_of_added(addition, folder)).collect();
            for (addition, edit) in of_part.iter().zip(edits) {
                let (edit, new) = edit?;
                rewrite.new.extend(new);
                if let Some(record) = addition.existing {
                    rewrite.records[record.0] = edit;
                }
                if let Some(shared) =
                    addition.split_from.filter(|_| addition.will_exist).map(|own| original.now(own))
                    && !ledger.locked(shared).gave().contains(&addition.id)
                {
                    rewrite.records[shared.0].gives.push(addition.id);
                }
                steps.extend(self.steps_of_added(addition));
            }
        }
        super::added_records::keep_added_records_in_order(rewrite);
        rewrite.give_ids_back();
        Ok(steps)
    }
}
