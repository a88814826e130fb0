//! Writing a plan and its lock, as one change that is whole or absent.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Component, Path};

use rayon::prelude::*;

use super::Plan;
use super::edit::FileChange;
use super::ledger::file_names;
use super::lock::{self, Entry, Header, Lock, Locked, State, TableRef};
use super::pairing::{content_of, key_of, needs_content, section_names};
use npcstat_core::error::{Result, refuse};
use npcstat_core::files::{self, Recovery, RelativeNames, Replacement, Turn};
use npcstat_servers::servers::RecordId;

/// Finishes or rolls back a write to the server below `root`, if one was cut off.
pub(crate) fn recover(turn: &Turn, root: &Path) -> Result<Recovery> {
    let root = root.canonicalize().unwrap_or_default();
    let is_hidden = |part: Component<'_>| part.as_os_str().as_encoded_bytes().starts_with(b".");
    let is_servers = |path: &Path| {
        let Ok(folder) = files::folder_of(path).canonicalize() else { return true };
        let whole = path.canonicalize().unwrap_or(folder.join(files::short_name(path)));
        whole.ends_with(lock::NAME)
            || whole.strip_prefix(&root).is_ok_and(|below| !below.components().any(is_hidden))
    };
    turn.recover(&is_servers, &Lock::text_after)
}

/// Recovers from each write that was cut off in or above the folder of a server's files. If there
/// was one, returns what to tell the user, and the files must be listed again.
pub(crate) fn recover_above(home: &Path, root: &Path) -> Result<Option<&'static str>> {
    let mut note = None;
    for folder in home.ancestors().filter(|folder| Turn::is_unfinished(folder)) {
        note = Some(match recover(&Turn::take(folder)?, root)? {
            Recovery::RolledBack => "an earlier write was cut off, and has been taken back",
            Recovery::Finished => {
                "an earlier write was cut off at its very end, and is now finished"
            }
            Recovery::NotNeeded => "waited for another run of npcstat to finish its write",
        });
    }
    Ok(note)
}

impl Plan {
    /// What the lock says of a record afterwards. `edited` is that after its edit, if it has one.
    fn locked<'a>(&'a self, record: RecordId, edited: Option<&'a Locked>) -> Cow<'a, Locked> {
        let (tree, ledger) = (self.tree(), &self.survey.ledger);
        let mut locked = Cow::Borrowed(edited.unwrap_or(ledger.locked(record)));
        for (id, written) in &self.decision(record).confirmed {
            let field = tree.field(record, *id);
            let at = locked.entries.iter().position(|entry| entry.field == field.name);
            let mut entry = Entry::new(field, written, "");
            match at.map(|at| &locked.entries[at]) {
                Some(old) if old.state == State::Ours && !old.written.is_converted() => {
                    entry = Entry { written: entry.written, ..old.clone() };
                }
                Some(old) if old.state == State::Ours => continue,
                old => {
                    let text = tree.text_at(record, &field.path).unwrap_or_default();
                    let made = old.and_then(|old| old.made.clone());
                    entry = Entry {
                        made,
                        state: State::Confirmed,
                        ..Entry::new(field, written, &text)
                    };
                }
            }
            match at {
                Some(at) if locked.entries[at] == entry => {}
                Some(at) => locked.to_mut().entries[at] = entry,
                None => locked.to_mut().entries.push(entry),
            }
        }
        // Once all is taken back, only an edit that outranks a correction is worth remembering.
        let has_ours = locked.entries.iter().any(|entry| entry.state == State::Ours);
        if self.is_whole_undo && !has_ours && !locked.entries.is_empty() {
            let outranks =
                |entry: &Entry| entry.state == State::Edited && entry.written.asked_in().is_some();
            locked.to_mut().entries.retain(outranks);
        }
        locked
    }

    /// The lock's text once these changes are made, or `None` if it would hold nothing.
    /// `new_texts` has the text of each record of the files that change.
    fn lock_text(
        &self,
        changes: &[FileChange<'_>],
        new_texts: &HashMap<RecordId, &[u8]>,
    ) -> Result<Option<String>> {
        let (tree, ledger, lock) = (self.tree(), &self.survey.ledger, &self.survey.ledger.lock);
        let edits = changes.iter().flat_map(|change| &change.records);
        let edited: HashMap<RecordId, &Locked> =
            edits.map(|(record, locked)| (*record, locked)).collect();
        let sections = section_names(tree);
        let files = file_names(tree, lock)?;

        let mut by_key: HashMap<(usize, String), Vec<_>> = HashMap::new();
        for record in tree.ids().filter(|record| !self.decision(*record).is_removed) {
            let key = (tree.file_of(record).part, key_of(&tree[record], &self.ids_after(record)));
            by_key
                .entry(key)
                .or_default()
                .push((record, self.locked(record, edited.get(&record).copied())));
        }
        by_key.retain(|_, records| records.iter().any(|(_, locked)| !locked.is_empty()));
        let mut tables = Vec::new();
        for ((part, key), records) in by_key {
            // Untouched records of the same key are listed too, so that none is ever taken for one of ours.
            let has_content = needs_content(&tree.server().parts[part], records.len());
            for (record, locked) in records {
                let text = new_texts.get(&record).copied().unwrap_or(tree.text_of(record));
                let content = has_content
                    .then(|| content_of(tree.part_of(record), &tree[record], text))
                    .flatten();
                let file = Some(files[tree[record].file.0].as_str());
                tables.push(TableRef {
                    section: &sections[part],
                    key: key.clone(),
                    file,
                    content,
                    locked,
                });
            }
        }
        let mut names = RelativeNames::from(files::folder_of(&lock.path))?;
        let new_files =
            changes.iter().map(|change| names.of(&change.path)).collect::<Result<Vec<_>>>()?;
        for (change, file) in changes.iter().zip(&new_files) {
            for (addition, locked) in &change.added {
                let (section, key) = (&sections[addition.part], addition.id.to_string());
                tables.push(TableRef {
                    section,
                    key,
                    file: Some(file),
                    content: None,
                    locked: Cow::Borrowed(locked),
                });
            }
        }
        let unpaired =
            lock.tables.iter().filter(|table| !self.is_whole_undo || ledger.is_away(table));
        tables.extend(unpaired.map(TableRef::from));

        if tables.is_empty() && self.keeps.is_empty() {
            return Ok(None);
        }
        let home = Some(files::relative(&tree.found.home, files::folder_of(&lock.path))?);
        let header = Header {
            home,
            pending: false,
            sources: self.evidence.clone(),
            keeps: self.keeps.clone(),
        };
        Ok(Some(header.text_with(tables)))
    }

    /// Returns how many of the server's files it wrote. After an error, none has changed.
    pub fn apply(&self, turn: &Turn, root: &Path) -> Result<usize> {
        let (lock, changes) = (&self.survey.ledger.lock, self.changes()?);
        let spans = changes.par_iter().map(|change| self.read_back(change)).collect::<Vec<_>>();
        let mut new_texts = HashMap::new();
        for (change, spans) in changes.iter().zip(spans) {
            let text = change.new.as_deref().unwrap_or_default();
            new_texts.extend(spans?.into_iter().map(|(record, span)| (record, &text[span])));
        }
        let lock_text = self.lock_text(&changes, &new_texts)?;

        let mut files = Vec::new();
        for change in &changes {
            files.push(Replacement {
                path: &change.path,
                old: change.old.as_deref(),
                new: change.new.as_deref(),
            });
        }
        // New files come first and removals last, so that no NPC is ever without a record.
        files.sort_by_key(|file| (file.old.is_some(), file.new.is_none()));
        let (mut old, new) = (lock.bytes.as_deref(), lock_text.as_deref().map(str::as_bytes));
        if let Some(stray) = &lock.stray {
            files.push(Replacement { path: stray, old: old.take(), new: None });
        }
        // Version control may have changed the lock's line ends.
        let is_same = match (old, new) {
            (Some(old), Some(new)) => old.iter().filter(|byte| **byte != b'\r').eq(new),
            (old, new) => old == new,
        };
        if !is_same {
            files.push(Replacement { path: &lock.path, old, new });
        }

        match (turn.commit(&files), recover(turn, root)) {
            (Ok(()), _) | (Err(_), Ok(Recovery::Finished)) => Ok(changes.len()),
            (Err(error), Ok(_)) => refuse!("{error}; nothing was written"),
            (Err(error), Err(_)) => {
                refuse!(
                    "{error}; the write was cut off, and the next run of npcstat finishes it or takes it back"
                )
            }
        }
    }
}
