//! The last stage: editing the files and the lock, as one change that is whole or absent.

mod diff;
mod draft;
mod files;
mod gitignore;
mod new_record;
mod old_record;
mod read_back;
mod rewrite;

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;

use crate::ledger::{content_of, file_names, key_of, needs_content, section_names};
use crate::lock::{self, Header, LineRef, Lock, Locked};
use files::FileChange;
pub use new_record::{Borrowed, Recipe};
use npcstat_core::error::{Result, refuse};
use npcstat_core::files::{
    Recovery, RelativeNames, Replacement, Turn, folder_of, relative, short_name,
};
use npcstat_servers::RecordId;
use npcstat_servers::quirks::twins::Twin;
pub use rewrite::{NewRecord, Purpose, RecordEdit, Rewrite};

/// Finishes or rolls back a write to the server below `root`, if one was cut off.
pub fn recover(turn: &Turn, root: &Path) -> Result<Recovery> {
    let root = root.canonicalize().unwrap_or_default();
    let is_hidden = |part: Component<'_>| {
        npcstat_core::files::is_hidden(part.as_os_str()) && part.as_os_str() != gitignore::GITIGNORE
    };
    let is_servers = |path: &Path| {
        let Ok(folder) = folder_of(path).canonicalize() else { return true };
        let whole = path.canonicalize().unwrap_or(folder.join(short_name(path)));
        whole.ends_with(lock::NAME)
            || whole.strip_prefix(&root).is_ok_and(|below| !below.components().any(is_hidden))
    };
    turn.recover(&is_servers, &Lock::text_after)
}

/// Recovers from each write that was cut off in or above the folder of a server's files. If there
/// was one, returns what to tell the user, and the files must be listed again.
pub fn recover_above(home: &Path, root: &Path) -> Result<Option<&'static str>> {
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

impl Rewrite {
    /// The files that change, without the lock, and without the packed twins that follow their texts.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> =
            self.touched().into_iter().map(|touched| touched.path).collect();
        paths.extend(
            gitignore::change(&self.ledger.lock, self.leaves_lock()).0.map(|change| change.path),
        );
        paths
    }

    /// Every file that changes, but for the lock.
    fn changes(&self) -> Result<Vec<FileChange<'_>>> {
        let (tree, mut changes) = (&self.ledger.tree, self.record_files()?);
        let moved = self.moved_file();
        for file in &tree.files {
            if moved.as_ref().is_some_and(|(stray, _)| *stray == file.path) {
                let (path, old) = (file.path.clone(), Some(file.bytes[..].into()));
                changes.push(FileChange { path, old, ..FileChange::default() });
            }
            let Some(twin) = Twin::of(tree, file)? else { continue };
            let text = changes
                .iter()
                .find(|change| change.path == file.path)
                .and_then(|change| change.new.as_deref());
            let new = twin.following(tree, file.part, text.unwrap_or(&file.bytes));
            if new != twin.bytes {
                let (old, new) = (Some(twin.bytes.into()), Some(new));
                changes.push(FileChange {
                    path: twin.path,
                    old,
                    new,
                    is_binary: true,
                    ..FileChange::default()
                });
            }
        }
        changes.extend(gitignore::change(&self.ledger.lock, self.leaves_lock()).0);
        Ok(changes)
    }

    /// A twin may have to change while no text does.
    pub fn changes_anything(&self) -> Result<bool> {
        Ok(!self.paths().is_empty() || !self.changes()?.is_empty())
    }

    /// A unified diff of the files' exact bytes, which `patch` can apply.
    pub fn diff(&self) -> Result<Vec<u8>> {
        Ok(self.changes()?.par_iter().map(FileChange::diff).collect::<Vec<_>>().concat())
    }

    /// The lock's text once these changes are made. `new_texts` has the text of each record of the
    /// files that change.
    fn lock_text(
        &self,
        changes: &[FileChange<'_>],
        new_texts: &HashMap<RecordId, &[u8]>,
    ) -> Result<String> {
        let (ledger, tree, lock) = (&self.ledger, &self.ledger.tree, &self.ledger.lock);
        let edits = changes.iter().flat_map(|change| &change.records);
        let edited: HashMap<RecordId, &Locked> =
            edits.map(|(record, locked)| (*record, locked)).collect();
        let mut names = RelativeNames::from(folder_of(&lock.path))?;
        let changed_files =
            changes.iter().map(|change| names.of(&change.path)).collect::<Result<Vec<_>>>()?;
        let (sections, mut files) = (section_names(tree), file_names(tree, lock)?);
        for (change, name) in changes.iter().zip(&changed_files) {
            if let Some(file) = change.file {
                files[file.0] = name.clone();
            }
        }

        let mut by_key: HashMap<(usize, String), Vec<_>> = HashMap::new();
        for record in tree.ids().filter(|record| !self.records[record.0].is_removed) {
            let key = (tree.file_of(record).part, key_of(&tree[record], &self.ids_after(record)));
            let locked = edited.get(&record).copied().unwrap_or(self.locked(record));
            by_key.entry(key).or_default().push((record, locked));
        }
        by_key.retain(|_, records| {
            records
                .iter()
                .any(|(record, locked)| !locked.is_empty() || ledger.old.contains_key(record))
        });

        let mut lines = Vec::new();
        for ((part, key), records) in by_key {
            // Untouched records of the same key are listed too, so that none is ever taken for one of ours.
            let has_content = needs_content(&tree.server().parts[part], records.len());
            for (record, locked) in records {
                let text = new_texts.get(&record).copied().unwrap_or(tree.text_of(record));
                lines.push(LineRef {
                    section: &sections[part],
                    key: key.clone(),
                    file: Some(&files[tree[record].file.0]),
                    content: has_content
                        .then(|| content_of(tree.part_of(record), &tree[record], text))
                        .flatten(),
                    locked,
                    old: ledger.old.get(&record),
                });
            }
        }
        for (change, file) in changes.iter().zip(&changed_files) {
            for new in &change.added {
                let (section, key, locked) = (&sections[new.part], new.id.to_string(), &new.locked);
                lines.push(LineRef {
                    section,
                    key,
                    file: Some(file),
                    content: None,
                    locked,
                    old: None,
                });
            }
        }
        lines.extend(self.unpaired_lines().map(LineRef::from));

        let header = Header {
            home: Some(relative(&tree.found.home, folder_of(&lock.path))?),
            pending: false,
            gitignore: gitignore::change(lock, true).1,
            sources: self.sources.clone(),
            keeps: self.keeps.clone(),
        };
        Ok(header.text_with(lines))
    }

    /// Returns how many of the server's files it wrote. After an error, none has changed.
    pub fn apply(&self, turn: &Turn, root: &Path) -> Result<usize> {
        let (lock, changes) = (&self.ledger.lock, self.changes()?);
        let spans = changes.par_iter().map(|change| self.read_back(change)).collect::<Vec<_>>();
        let mut new_texts = HashMap::new();
        for (change, spans) in changes.iter().zip(spans) {
            let text = change.new.as_deref().unwrap_or_default();
            new_texts.extend(spans?.into_iter().map(|(record, span)| (record, &text[span])));
        }
        let lock_text =
            self.leaves_lock().then(|| self.lock_text(&changes, &new_texts)).transpose()?;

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
            (Err(error), Err(_)) => refuse!(
                "{error}; the write was cut off, and the next run of npcstat finishes it or takes it back"
            ),
        }
    }
}
