//! The edits of records as the new bytes of each file.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::rewrite::{NewRecord, Purpose, Rewrite};
use crate::lock::{Locked, migrate};
use npcstat_core::error::{Result, refuse};
use npcstat_core::files::{newline, view};
use npcstat_servers::syntax::Syntax;
use npcstat_servers::{FileId, RecordId, ServerFile, each_record};

type Splice = (Range<usize>, Vec<u8>);
type Locks = Vec<(RecordId, Locked)>;

/// One file as it was read, and as it should be. `None` is no file.
#[derive(Default)]
pub struct FileChange<'a> {
    pub path: PathBuf,
    pub old: Option<Cow<'a, [u8]>>,
    pub new: Option<Vec<u8>>,
    pub is_binary: bool,
    /// Its part of the mapping, if it holds records.
    pub(super) part: Option<usize>,
    /// The file of the ledger whose records it gets.
    pub file: Option<FileId>,
    /// What the lock says of its edited records once it is written.
    pub(super) records: Locks,
    pub(super) added: Vec<&'a NewRecord>,
}

/// A file that changes, with its new records.
pub(super) struct Touched<'a> {
    pub path: PathBuf,
    /// `None` is a file that does not exist yet.
    file: Option<FileId>,
    added: Vec<&'a NewRecord>,
}

/// Only the bytes that differ, so that a large plan stays small.
fn narrowed(old: &[u8], at: usize, new: &[u8]) -> Splice {
    let same_start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let ends = old[same_start..].iter().rev().zip(new[same_start..].iter().rev());
    let same_end = ends.take_while(|(a, b)| a == b).count();
    (at + same_start..at + old.len() - same_end, new[same_start..new.len() - same_end].to_vec())
}

fn spliced(path: &Path, old: &[u8], mut splices: Vec<Splice>) -> Result<Vec<u8>> {
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let added: usize = splices.iter().map(|(_, bytes)| bytes.len()).sum();
    let removed: usize = splices.iter().map(|(range, _)| range.len()).sum();
    let (mut new, mut done) = (Vec::with_capacity((old.len() + added).saturating_sub(removed)), 0);
    for (range, bytes) in splices {
        if range.start < done {
            refuse!(
                "{}: two edits overlap at byte {}; check that no two parts of the mapping name one value",
                path.display(),
                range.start
            );
        }
        new.extend_from_slice(&old[done..range.start]);
        new.extend(bytes);
        done = range.end;
    }
    new.extend_from_slice(&old[done..]);
    Ok(new)
}

impl NewRecord {
    /// Its text where it follows `separator`. The lines of a record in a list are indented as it is.
    fn text_after(&self, separator: &str) -> Vec<u8> {
        let indent = separator.rsplit_once('\n').map_or("", |(_, indent)| indent);
        let mut bytes = Vec::new();
        for &byte in &self.text {
            bytes.push(byte);
            if byte == b'\n' && !self.is_indented {
                bytes.extend(indent.bytes());
            }
        }
        bytes
    }
}

impl Rewrite {
    /// A file of ours that the server does not load, and where this moves it.
    pub(super) fn moved_file(&self) -> Option<(&Path, PathBuf)> {
        let stray = migrate::stray_file(&self.ledger.tree);
        stray.filter(|(_, home)| self.purpose == Purpose::Sync && !home.exists())
    }

    pub(super) fn touched(&self) -> Vec<Touched<'_>> {
        let mut added: BTreeMap<&Path, Vec<&NewRecord>> = BTreeMap::new();
        for new in &self.new {
            added.entry(&new.path).or_default().push(new);
        }
        let (moved, mut touched) = (self.moved_file(), Vec::new());
        for (at, file) in self.ledger.tree.files.iter().enumerate() {
            let home =
                moved.as_ref().filter(|(stray, _)| *stray == file.path).map(|(_, home)| home);
            let mut own = added.remove(&*file.path).unwrap_or_default();
            own.extend(home.and_then(|home| added.remove(&**home)).unwrap_or_default());
            let is_edited =
                self.records[file.records.clone()].iter().any(|edit| edit.changes_text());
            if is_edited || home.is_some() || !own.is_empty() {
                let path = home.unwrap_or(&file.path).clone();
                touched.push(Touched { path, file: Some(FileId(at)), added: own });
            }
        }
        for (path, added) in added {
            touched.push(Touched { path: path.into(), file: None, added });
        }
        touched.sort_by(|a, b| a.path.cmp(&b.path));
        touched
    }

    /// The edits of the records that share one span: a record and its variations.
    fn edit_span(
        &self,
        text: &str,
        records: &[RecordId],
        has_marks: bool,
    ) -> Result<(Vec<Splice>, Locks)> {
        let (tree, first) = (&self.ledger.tree, records[0]);
        let (span, edit, file) =
            (tree[first].span.clone(), &self.records[first.0], tree.file_of(first));
        if let Some(new) = &edit.replacement {
            let bytes =
                new.text_after(&tree.part_of(first).syntax.separator(text, tree[first].start));
            return Ok((vec![(span, bytes)], vec![(first, new.locked.clone())]));
        }
        let (mut bytes, mut splices, mut locks) =
            (tree.text_of(first).to_vec(), Vec::new(), Vec::new());

        // A mark would go on saying that the new value is a guess of ours.
        let changed = tree.fields_of(first).filter(|(id, field)| {
            has_marks
                && (edit.take_back.contains(&field.name)
                    || edit.writes.iter().any(|(own, _)| own == id))
        });
        let mut marks: Vec<_> =
            changed.filter_map(|(id, _)| migrate::mark_above(tree, first, id)).collect();
        marks.sort_by_key(|mark| std::cmp::Reverse(mark.start));
        for mark in marks {
            match mark.start.checked_sub(span.start) {
                Some(start) => drop(bytes.drain(start..mark.end - span.start)),
                None => splices.push((mark, Vec::new())),
            }
        }

        for &record in records {
            let locked;
            (bytes, locked) = match self.edit_record(record, bytes, newline(&file.bytes)) {
                Ok(edited) => edited,
                Err(why) => refuse!(
                    "{}: it cannot be edited, as {why}; mend that record",
                    tree[record].identity.place
                ),
            };
            locks.push((record, locked));
        }
        splices.push(narrowed(tree.text_of(first), span.start, &bytes));
        Ok((splices, locks))
    }

    /// The text of the records that are added to one file, each after `separator`.
    fn appended(&self, added: &[&NewRecord], separator: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        for new in added {
            let part = &self.ledger.tree.server().parts[new.part];
            bytes.extend(separator.bytes());
            if part.id_is("$key") && part.syntax == Syntax::Json {
                bytes.extend(format!("\"{}\": ", new.id).bytes());
            }
            bytes.extend(new.text_after(separator));
        }
        bytes
    }

    /// The bytes that go with a file's removed records, in order.
    fn removals(&self, file: &ServerFile, text: &str) -> Vec<Range<usize>> {
        let (tree, mut ranges, mut previous_end) = (&self.ledger.tree, Vec::new(), None);
        let records: Vec<RecordId> = file.records.clone().map(RecordId).collect();
        let is_removed = |record: &RecordId| self.records[record.0].is_removed;
        for run in records.chunk_by(|a, b| is_removed(a) == is_removed(b)) {
            if is_removed(&run[0]) {
                let spans: Vec<_> =
                    run.iter().map(|record| tree[*record].start..tree[*record].span.end).collect();
                ranges.extend(tree.server().parts[file.part].syntax.removal(
                    text,
                    &spans,
                    previous_end,
                ));
            }
            previous_end = run.last().map(|record| tree[*record].span.end);
        }
        ranges
    }

    /// A file that holds only these records.
    fn new_file(&self, added: &[&NewRecord]) -> Vec<u8> {
        let (tree, part) = (&self.ledger.tree, added[0].part);
        let is_owners = |file: &&ServerFile| {
            file.records.clone().all(|record| !self.ledger.locked(RecordId(record)).is_added())
        };
        let like = tree.files.iter().filter(|file| file.part == part).find(is_owners);
        let like = like.map_or(&[][..], |file| &file.bytes);
        let is_list = tree.server().parts[part].syntax == Syntax::Json
            && like.trim_ascii_start().starts_with(b"[");
        let has_lines = added[0].text.contains(&b'\n');
        let newline = newline(if has_lines { &added[0].text } else { like });
        let separator = if is_list { format!(",{newline}  ") } else { newline.repeat(2) };
        let records = self.appended(added, &separator);
        match is_list {
            true => [b"[", &records[1..], newline.as_bytes(), b"]", newline.as_bytes()].concat(),
            false => [&records[separator.len()..], newline.as_bytes()].concat(),
        }
    }

    /// Returns `None` where the file goes.
    fn edit_file(
        &self,
        id: FileId,
        added: &[&NewRecord],
        locks: &mut Locks,
    ) -> Result<Option<Vec<u8>>> {
        let (tree, file) = (&self.ledger.tree, &self.ledger.tree[id]);
        let (part, text) = (&tree.server().parts[file.part], view(&file.bytes));
        let (removed, edited): (Vec<_>, Vec<_>) = (file.records.clone().map(RecordId))
            .filter(|record| self.records[record.0].changes_text())
            .partition(|record| self.records[record.0].is_removed);

        let spans: Vec<&[RecordId]> =
            edited.chunk_by(|a, b| tree[*a].span == tree[*b].span).collect();
        let (has_marks, mut splices) = (migrate::may_have_marks(tree, id.0), Vec::new());
        for edit in spans
            .par_iter()
            .map(|records| self.edit_span(&text, records, has_marks))
            .collect::<Vec<_>>()
        {
            let (own, locked) = edit?;
            splices.extend(own);
            locks.extend(locked);
        }
        splices.extend(self.removals(file, &text).into_iter().map(|range| (range, Vec::new())));
        let rest = spliced(&file.path, &file.bytes, splices)?;

        let is_left_empty = !removed.is_empty()
            && part.template.as_ref().is_none_or(|template| template.file.is_some())
            && rest.iter().all(|byte| byte.is_ascii_whitespace() || b"[]".contains(byte));
        if added.is_empty() {
            return Ok((!is_left_empty).then_some(rest));
        }
        if is_left_empty {
            return Ok(Some(self.new_file(added)));
        }
        let (rest_text, mut last) = (view(&rest), None);
        let _ = each_record(part, &rest_text, &mut |record| {
            last = Some((record.span.start, record.value.span.end))
        });
        let Some((start, end)) = last else {
            refuse!(
                "{} holds no record to add others after; delete it, or move it away",
                file.path.display()
            );
        };
        let bytes = self.appended(added, &part.syntax.separator(&rest_text, start));
        spliced(&file.path, &rest, vec![(end..end, bytes)]).map(Some)
    }

    /// Each file of records that changes.
    pub fn record_files(&self) -> Result<Vec<FileChange<'_>>> {
        let tree = &self.ledger.tree;
        let change = |Touched { path, file, added }| {
            let mut change = FileChange { path, file, added, ..FileChange::default() };
            let Some(id) = file else {
                (change.part, change.new) =
                    (Some(change.added[0].part), Some(self.new_file(&change.added)));
                return Ok(change);
            };
            change.part = Some(tree[id].part);
            change.old = (change.path == tree[id].path).then(|| tree[id].bytes[..].into());
            change.new = self.edit_file(id, &change.added, &mut change.records)?;
            Ok(change)
        };
        self.touched().into_par_iter().map(change).collect()
    }
}
