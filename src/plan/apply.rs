//! Writing a plan, and the lock that records it.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::edit::FileChange;
use super::ledger::{Numbering, key_of, section_name};
use super::lock::{Header, Locked, State, Written};
use super::{Action, Plan};
use crate::error::Result;
use crate::files::{self, Replacement, Turn};
use crate::report::{Concern, Report};
use crate::servers::RecordId;

/// How many of a plan's files were due, and how many were written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Applied {
    pub due: usize,
    pub written: usize,
}

/// The entries of a record whose file has been written.
fn confirm(locked: &mut Locked) {
    for entry in &mut locked.entries {
        if matches!(entry.state, State::Pending(_)) {
            entry.state = State::Ours;
        }
    }
    if let Some(history) = &mut locked.history {
        history.replacing = None;
    }
}

impl Plan {
    /// What the lock says of a record. `edited` is that after its edit, if it has one.
    fn locked<'a>(
        &'a self,
        record: RecordId,
        edited: Option<&'a Locked>,
        is_pending: bool,
    ) -> Cow<'a, Locked> {
        let (decision, before) = (self.decision(record), self.survey.ledger.locked(record));
        let mut locked = Cow::Borrowed(edited.unwrap_or(before));
        for (field, written) in &decision.relabelled {
            let (name, written) = (
                &self.tree().field(record, *field).name,
                Written { value: written.value.plain(), ..written.clone() },
            );
            if let Some(at) = locked
                .entries
                .iter()
                .position(|entry| entry.field == *name && entry.written != written)
            {
                locked.to_mut().entries[at].written = written;
            }
        }
        // Until its file is written, what is being taken back is still ours.
        if is_pending
            && (decision.steps.iter().any(|step| step.action == Action::Undo)
                || !decision.regains.is_empty())
        {
            let locked = locked.to_mut();
            for entry in &before.entries {
                if locked.entry(&entry.field).is_none() {
                    locked
                        .entries
                        .push(super::lock::Entry { state: State::Pending(None), ..entry.clone() });
                }
            }
            if decision.is_removed || !decision.regains.is_empty() {
                locked.history.clone_from(&before.history);
            }
        }
        locked
    }

    /// The lock's text once these changes are made, or `None` if it would hold nothing.
    fn lock_text(&self, changes: &[&FileChange<'_>], is_pending: bool) -> Result<Option<String>> {
        let (tree, lock) = (self.tree(), &self.survey.ledger.lock);
        let edited: HashMap<RecordId, &Locked> = changes
            .iter()
            .flat_map(|change| &change.records)
            .map(|(record, locked)| (*record, locked))
            .collect();
        let sections: Vec<String> =
            (0..tree.server().parts.len()).map(|part| section_name(tree, part)).collect();
        let (mut numbering, mut records) = (Numbering::default(), Vec::new());
        for record in tree.ids() {
            let (part, own) = (tree.file_of(record).part, edited.get(&record).copied());
            if own.is_some() && self.decision(record).is_removed && !is_pending {
                continue;
            }
            let ids = if own.is_some() {
                self.ids_after(record)
            } else {
                tree[record].written_ids.clone()
            };
            let key = numbering.unique(part, key_of(&tree[record], &ids));
            records.push((&sections[part], key, self.locked(record, own, is_pending)));
        }
        for (addition, locked) in changes.iter().flat_map(|change| &change.added) {
            let key = numbering.unique(addition.part, addition.id.to_string());
            records.push((&sections[addition.part], key, Cow::Borrowed(locked)));
        }
        for (section, unmatched) in &lock.sections {
            records.extend(
                unmatched.iter().map(|(key, locked)| (section, key.clone(), Cow::Borrowed(locked))),
            );
        }
        records.retain(|(.., locked)| !locked.is_empty());

        // Notes of a person's edits mean nothing once all else has been taken back.
        let is_ours = |locked: &Locked| {
            locked.history.is_some()
                || locked.entries.iter().any(|entry| entry.state != State::Edited)
        };
        let is_undone = self.steps().any(|(.., step)| step.action == Action::Undo)
            && !records.iter().any(|(.., locked)| is_ours(locked));
        if !is_pending && (records.is_empty() || is_undone) {
            return Ok(None);
        }
        let home = Some(files::relative(&tree.found.home, files::folder_of(&lock.path))?);
        let header = Header { home, pending: is_pending, sources: self.evidence.clone() };
        Ok(Some(
            header.text_with(
                records
                    .iter()
                    .map(|(section, key, locked)| (section.as_str(), key.as_str(), &**locked))
                    .collect(),
            ),
        ))
    }

    /// Replaces the lock if its text has changed. `current` is what it holds.
    fn save_lock(
        &self,
        text: Option<String>,
        current: &mut Option<Cow<'_, [u8]>>,
        turn: &Turn,
    ) -> Result<()> {
        let (old, new) = (current.as_deref(), text.as_deref().map(str::as_bytes));
        // Version control may have changed its line ends.
        let is_same = match (old, new) {
            (Some(old), Some(new)) => old.iter().filter(|byte| **byte != b'\r').eq(new),
            (old, new) => old == new,
        };
        if !is_same {
            let path = &self.survey.ledger.lock.path;
            if let Some((_, error)) =
                files::replace_all(turn, &[Replacement { path, old, new }])?.pop()
            {
                return Err(error);
            }
            *current = text.map(|text| text.into_bytes().into());
        }
        Ok(())
    }

    /// The lock comes first, and owns both the old and the new of each value of ours. So wherever
    /// the run is cut short, the next one takes none of ours for a person's. An error means that
    /// nothing was written: any later failure is reported.
    pub fn apply(&self, turn: &Turn, report: &mut Report) -> Result<Applied> {
        let (lock, mut changes) = (&self.survey.ledger.lock, self.changes()?);
        let mut current = lock.bytes.as_deref().filter(|_| lock.stray.is_none()).map(Cow::Borrowed);
        if changes.is_empty() {
            self.save_lock(self.lock_text(&[], false)?, &mut current, turn)?;
        } else {
            self.save_lock(
                self.lock_text(&changes.iter().collect::<Vec<_>>(), true)?,
                &mut current,
                turn,
            )?;
        }
        if let Some(stray) = &lock.stray {
            let _ = std::fs::remove_file(stray);
        }
        if changes.is_empty() {
            return Ok(Applied { due: 0, written: 0 });
        }

        let failed = write_files(&changes, turn, report);
        let twin_lags = changes.iter().any(|change| {
            change
                .follows
                .as_ref()
                .is_some_and(|text| failed.contains(&change.path) && !failed.contains(text))
        });
        let applied = Applied { due: changes.len(), written: changes.len() - failed.len() };
        changes.retain(|change| !failed.contains(&change.path));
        for change in &mut changes {
            (change.old, change.new) = (None, None);
            change
                .records
                .iter_mut()
                .map(|(_, locked)| locked)
                .chain(change.added.iter_mut().map(|(_, locked)| locked))
                .for_each(confirm);
        }
        // While a twin lags, the lock stays as it is, which lets the next run mend that.
        if !twin_lags {
            let saved = self
                .lock_text(&changes.iter().collect::<Vec<_>>(), false)
                .and_then(|text| self.save_lock(text, &mut current, turn));
            if let Err(error) = saved {
                report.add(
                    Concern::Unwritten,
                    format!("{error}; the next run with --write finishes the lock"),
                );
            }
        }
        Ok(applied)
    }
}

/// Returns the files that stay as they were. New files come first, so that no NPC is ever without a
/// record, and twins and removals last.
fn write_files(
    changes: &[FileChange<'_>],
    turn: &Turn,
    report: &mut Report,
) -> HashSet<std::path::PathBuf> {
    let round = |change: &FileChange<'_>| match (&change.old, &change.new, &change.follows) {
        (None, ..) => 0,
        (_, Some(_), None) => 1,
        _ => 2,
    };
    let mut failed = HashSet::new();
    for number in 0..3 {
        let mut due = Vec::new();
        for change in changes.iter().filter(|change| round(change) == number) {
            if change.follows.as_ref().is_some_and(|text| failed.contains(text)) {
                failed.insert(change.path.clone());
            } else {
                due.push(Replacement {
                    path: &change.path,
                    old: change.old.as_deref(),
                    new: change.new.as_deref(),
                });
            }
        }
        match files::replace_all(turn, &due) {
            Ok(failures) => {
                for (path, error) in failures {
                    report.add(Concern::Unwritten, format!("{error}; the file is as it was"));
                    failed.insert(path);
                }
            }
            Err(error) => {
                report.add(
                    Concern::Unwritten,
                    format!("{error}; {} files are as they were", due.len()),
                );
                failed.extend(due.iter().map(|file| Path::to_owned(file.path)));
            }
        }
    }
    failed
}
