//! A plan's decisions as the new bytes of each file.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::edit_record::label;
use super::lock::Locked;
use super::{Addition, Plan};
use npcstat_core::error::{Result, refuse};
use npcstat_core::files::{self, newline, view};
use npcstat_servers::servers::quirks::twins::Twin;
use npcstat_servers::servers::syntax::Syntax;
use npcstat_servers::servers::{FileId, RecordId, ServerFile, each_record};

type Splice = (Range<usize>, Vec<u8>);
type Locks = Vec<(RecordId, Locked)>;

/// One file as it was read, and as it should be. `None` is no file.
pub struct FileChange<'a> {
    pub path: PathBuf,
    pub old: Option<std::borrow::Cow<'a, [u8]>>,
    pub new: Option<Vec<u8>>,
    /// For a packed twin, the text that it follows.
    pub follows: Option<PathBuf>,
    /// A twin has no part, and a new file is not yet in the tree.
    pub(super) part: Option<usize>,
    pub(super) file: Option<FileId>,
    /// What the lock says of its edited records once it is written.
    pub(super) records: Locks,
    pub(super) added: Vec<(&'a Addition, Locked)>,
}

/// A file that changes, with its new records.
struct Touched<'a> {
    path: PathBuf,
    /// `None` is a file that does not exist yet.
    file: Option<FileId>,
    additions: Vec<&'a Addition>,
}

/// Only the bytes that differ, so that a large plan stays small.
fn narrowed(old: &[u8], at: usize, new: &[u8]) -> Splice {
    let same_start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let same_end = old[same_start..]
        .iter()
        .rev()
        .zip(new[same_start..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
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

impl Plan {
    /// The file that a new record goes into. `folder_of_part` holds the other files of its kind.
    fn home_of(&self, addition: &Addition, folder_of_part: Option<&Path>) -> Option<PathBuf> {
        let tree = self.tree();
        match (&tree.server().parts[addition.part].template.as_ref()?.file, addition.split_from) {
            (Some(name), shared) => {
                let is_for_one = name.0.contains('{');
                let name = name
                    .0
                    .replace("{id}", &addition.id.to_string())
                    .replace("{label}", &label(&self.wanted[addition.row.0].row));
                let beside = shared.map(|shared| files::folder_of(&tree.file_of(shared).path));
                let folder = &npcstat_servers::servers::quirks::loaded_folder(
                    &tree.found,
                    beside.or(folder_of_part)?,
                );
                // A file that is named for this NPC may hold another's record.
                let mut name = name;
                while is_for_one && files::join(folder, &name).exists() {
                    name = format!("npcstat_{name}");
                }
                Some(files::join(folder, name))
            }
            (None, Some(shared)) => Some(tree.file_of(shared).path.clone()),
            (None, None) => tree
                .files
                .iter()
                .rfind(|file| file.part == addition.part && !file.records.is_empty())
                .map(|file| file.path.clone()),
        }
    }

    fn touched(&self) -> Vec<Touched<'_>> {
        let tree = self.tree();
        let mut additions: BTreeMap<PathBuf, Vec<&Addition>> = BTreeMap::new();
        for of_part in self.additions.chunk_by(|a, b| a.part == b.part) {
            let folder = tree.folder_of_part(of_part[0].part);
            for addition in of_part {
                if let Some(path) = self.home_of(addition, folder) {
                    additions.entry(path).or_default().push(addition);
                }
            }
        }
        let mut touched = Vec::new();
        for (at, file) in tree.files.iter().enumerate() {
            let additions = additions.remove(&file.path).unwrap_or_default();
            let is_edited =
                file.records.clone().any(|record| self.decision(RecordId(record)).changes_text());
            if is_edited || !additions.is_empty() {
                touched.push(Touched {
                    path: file.path.clone(),
                    file: Some(FileId(at)),
                    additions,
                });
            }
        }
        for (path, additions) in additions {
            touched.push(Touched { path, file: None, additions });
        }
        touched.sort_by(|a, b| a.path.cmp(&b.path));
        touched
    }

    /// The files that change, without the packed twins that follow them.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.touched().into_iter().map(|touched| touched.path).collect()
    }

    /// The edits of the records that share one span: a record and its variations.
    fn edit_span(
        &self,
        file: &ServerFile,
        records: &[RecordId],
        newline: &'static str,
    ) -> Result<(Vec<Splice>, Locks)> {
        let (tree, span) = (self.tree(), self.tree()[records[0]].span.clone());
        let (mut bytes, mut splices, mut locks) =
            (file.bytes[span.clone()].to_vec(), Vec::new(), Vec::new());
        // A mark would go on saying that the new value is a guess of ours.
        let mut marks: Vec<_> = tree[records[0]].marks.iter().collect();
        marks.retain(|mark| {
            self.decision(records[0]).steps.iter().any(|step| step.field == mark.field)
        });
        marks.sort_by_key(|mark| std::cmp::Reverse(mark.span.start));
        for mark in marks {
            match mark.span.start.checked_sub(span.start) {
                Some(start) => drop(bytes.drain(start..mark.span.end - span.start)),
                None => splices.push((mark.span.clone(), Vec::new())),
            }
        }
        for &record in records {
            let locked;
            (bytes, locked) = match self.edit_record(record, bytes, newline) {
                Ok(edited) => edited,
                Err(why) => {
                    refuse!("{}: it cannot be edited, as {why}", tree[record].identity.place)
                }
            };
            locks.push((record, locked));
        }
        splices.push(narrowed(&file.bytes[span.clone()], span.start, &bytes));
        Ok((splices, locks))
    }

    /// The text of the records that are added to one file, each after `separator`.
    fn appended<'a>(
        &self,
        change: &mut FileChange<'a>,
        additions: &[&'a Addition],
        separator: &str,
        newline: &'static str,
    ) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for &addition in additions {
            let part = &self.tree().server().parts[addition.part];
            // The lines of a record that stands in a list are indented as it is.
            let indent = separator.rsplit_once('\n').map_or("", |(_, indent)| indent);
            let (text, locked) = match self.new_record(addition, newline) {
                Ok(new) => new,
                Err(why) => refuse!(
                    "{}: no record can be added, as {why}; check the mapping's template",
                    self.wanted[addition.row.0].row
                ),
            };
            bytes.extend(separator.bytes());
            if part.id_is("$key") && part.syntax == Syntax::Json {
                bytes.extend(format!("\"{}\": ", addition.id).bytes());
            }
            for byte in text {
                bytes.push(byte);
                if byte == b'\n' && addition.split_from.is_none() {
                    bytes.extend(indent.bytes());
                }
            }
            change.added.push((addition, locked));
        }
        Ok(bytes)
    }

    /// The bytes that go with a file's removed records, in order.
    fn removals(&self, file: &ServerFile, text: &str) -> Vec<Range<usize>> {
        let (tree, mut ranges, mut previous_end) = (self.tree(), Vec::new(), None);
        let records: Vec<RecordId> = file.records.clone().map(RecordId).collect();
        let is_removed = |record: &RecordId| self.decision(*record).is_removed;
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

    fn change_file<'a>(
        &'a self,
        file: &'a ServerFile,
        additions: &[&'a Addition],
    ) -> Result<FileChange<'a>> {
        let (tree, newline, text) = (self.tree(), newline(&file.bytes), view(&file.bytes));
        let syntax = &tree.server().parts[file.part].syntax;
        let mut change = FileChange::of(file.path.clone(), Some(file.bytes[..].into()));
        let records = file.records.clone().map(RecordId);
        let (removed, edited): (Vec<_>, Vec<_>) = records
            .filter(|record| self.decision(*record).changes_text())
            .partition(|record| self.decision(*record).is_removed);

        let spans: Vec<&[RecordId]> =
            edited.chunk_by(|a, b| tree[*a].span == tree[*b].span).collect();
        let mut splices = Vec::new();
        for edit in spans
            .par_iter()
            .map(|records| self.edit_span(file, records, newline))
            .collect::<Vec<_>>()
        {
            let (own, locks) = edit?;
            splices.extend(own);
            change.records.extend(locks);
        }
        splices.extend(self.removals(file, &text).into_iter().map(|range| (range, Vec::new())));
        if !additions.is_empty() {
            let Some(last) =
                tree.records[file.records.clone()].iter().rfind(|record| record.within.is_empty())
            else {
                refuse!(
                    "{} holds no record to add others after; delete it, or move it away",
                    file.path.display()
                );
            };
            let bytes = self.appended(
                &mut change,
                additions,
                &syntax.separator(&text, last.start),
                newline,
            )?;
            // A record that goes cannot have others added after it, so they take its place.
            if self.decision(RecordId(file.records.end - 1)).is_removed {
                let rest = spliced(&file.path, &file.bytes, std::mem::take(&mut splices))?;
                let mut end = None;
                let _ = each_record(&tree.server().parts[file.part], &view(&rest), &mut |record| {
                    end = Some(record.span.end)
                });
                let Some(end) = end else {
                    refuse!(
                        "{} would lose all its records and gain others; run this once without --accept",
                        file.path.display()
                    );
                };
                change.new = Some(spliced(&file.path, &rest, vec![(end..end, bytes)])?);
                return Ok(change);
            }
            splices.push((last.span.end..last.span.end, bytes));
        }
        let new = spliced(&file.path, &file.bytes, splices)?;
        let template = tree.server().parts[file.part].template.as_ref();
        let is_left_empty = !removed.is_empty()
            && template.is_none_or(|template| template.file.is_some())
            && new.iter().all(|byte| byte.is_ascii_whitespace() || b"[]".contains(byte));
        change.new = (!is_left_empty).then_some(new);
        Ok(change)
    }

    fn create_file<'a>(&self, path: PathBuf, additions: &[&'a Addition]) -> Result<FileChange<'a>> {
        let (tree, part) = (self.tree(), additions[0].part);
        let like = additions[0]
            .split_from
            .map(|shared| tree.file_of(shared))
            .or(tree.files.iter().find(|file| file.part == part));
        let (newline, syntax) =
            (newline(like.map_or(&[], |file| &file.bytes)), &tree.server().parts[part].syntax);
        let is_list = *syntax == Syntax::Json
            && like.is_some_and(|file| view(&file.bytes).trim_start().starts_with('['));
        let separator = if is_list { format!(",{newline}  ") } else { newline.repeat(2) };
        let mut change = FileChange::of(path, None);
        let records = self.appended(&mut change, additions, &separator, newline)?;
        change.new = Some(match is_list {
            true => [b"[", &records[1..], newline.as_bytes(), b"]", newline.as_bytes()].concat(),
            false => [&records[separator.len()..], newline.as_bytes()].concat(),
        });
        Ok(change)
    }

    /// A twin may have to change while no value does.
    pub fn changes_anything(&self) -> Result<bool> {
        Ok(self.value_count() > 0 || !self.changes()?.is_empty())
    }

    /// Every file that changes, with the twins after their texts.
    pub fn changes(&self) -> Result<Vec<FileChange<'_>>> {
        let tree = self.tree();
        let change = |Touched { path, file, additions }| {
            let (part, change) = match file {
                Some(file) => (tree[file].part, self.change_file(&tree[file], &additions)?),
                None => (additions[0].part, self.create_file(path, &additions)?),
            };
            Ok(FileChange { part: Some(part), file, ..change })
        };
        let mut changes = self.touched().into_par_iter().map(change).collect::<Result<Vec<_>>>()?;
        for file in &tree.files {
            let Some(twin) = Twin::of(tree, file)? else { continue };
            let text = changes
                .iter()
                .find(|change| change.path == file.path)
                .and_then(|change| change.new.as_deref());
            let new = twin.following(tree, file.part, text.unwrap_or(&file.bytes));
            if new != twin.bytes {
                let follows = Some(file.path.clone());
                changes.push(FileChange {
                    new: Some(new),
                    follows,
                    ..FileChange::of(twin.path, Some(twin.bytes.into()))
                });
            }
        }
        Ok(changes)
    }
}

impl<'a> FileChange<'a> {
    fn of(path: PathBuf, old: Option<std::borrow::Cow<'a, [u8]>>) -> Self {
        Self {
            path,
            old,
            new: None,
            follows: None,
            part: None,
            file: None,
            records: Vec::new(),
            added: Vec::new(),
        }
    }
}
