//! All that serves only what earlier releases stored: locks of versions 1 to 3, the comments with
//! which exports marked their guesses, and files that were left in the wrong folder.
//!
//! It changes only what is in memory. The next write makes that last, as part of its transaction.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path as FilePath, PathBuf};

use serde::{Deserialize, Serialize};

use super::entry::{Allowed, Consent, Entry, History, Locked, Source, Written, checksum};
use super::stored::{Damage, Scalar, StoredEntry, input, parse, stat_of};
use npcstat_core::files::view;
use npcstat_core::stats::{Kind, Stat, Value};
use npcstat_servers::syntax::{Literal, Path};
use npcstat_servers::{Field, FieldId, RecordId, Tree, quirks};

/// Version 1 did not say where a value came from. No run has this source, so no guess replaces one.
const UNKNOWN_SOURCE: &str = "an earlier npcstat";
/// How the comments start with which an export marked its guesses.
const MARK: &str = "npcstat estimate";
/// It follows the value of a correction, where the lock did not say whether that was tuned.
const MAY_BE_TUNED: char = '?';

/// An entry of versions 1 to 3. Only version 3 has `at` and `wrote`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OldEntry {
    value: Option<Scalar>,
    kind: Option<String>,
    source: Option<String>,
    file: Option<String>,
    accepted_in: Option<String>,
    place: Option<u32>,
    at: Option<String>,
    wrote: Option<String>,
    was: Option<Scalar>,
    text: Option<String>,
    made: Option<String>,
    made_over: Option<String>,
    edited: bool,
    confirmed: bool,
    /// Versions 1 and 2 were written before the files, which may still have an earlier value.
    pending: bool,
    replacing: Option<Box<OldEntry>>,
}

/// What an earlier lock says of a record, and cannot be migrated without the record's text.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Old {
    entries: BTreeMap<String, OldEntry>,
    /// The checksum that a record of ours may still have, after a write that was cut off.
    replacing: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct OldHistory {
    added: Option<u32>,
    replacing: Option<u32>,
    gave: Vec<u32>,
    ids: Option<String>,
}

#[derive(Default, Deserialize)]
struct OldRecord {
    file: Option<String>,
    content: Option<String>,
    record: Option<OldHistory>,
    #[serde(flatten)]
    entries: BTreeMap<String, OldEntry>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum EntryOfVersion1 {
    Bare(Scalar),
    Full { value: Scalar, was: Option<Scalar>, replacing: Option<Scalar> },
}

impl From<EntryOfVersion1> for OldEntry {
    fn from(entry: EntryOfVersion1) -> Self {
        let of = |value| Self { value: Some(value), ..Self::default() };
        match entry {
            EntryOfVersion1::Bare(value) => of(value),
            EntryOfVersion1::Full { value, was, replacing } => {
                Self { was, replacing: replacing.map(|earlier| of(earlier).into()), ..of(value) }
            }
        }
    }
}

impl OldEntry {
    /// Adds it to a record's entries, with the consent that its write shows. It has `at` and `wrote` by now.
    fn add_to(self, locked: &mut Locked, field: &str) -> Option<()> {
        let stat = stat_of(field)?;
        let kind = self.kind.clone().unwrap_or(Kind::Almanac.name().into());
        // Version 2 had one key for files and for our own sources.
        let named = self.source.filter(|name| !["almanac", "cache", "server"].contains(&&**name));
        let unknown = self.kind.is_none().then(|| UNKNOWN_SOURCE.into());
        let is_correction = kind == Kind::Correction.name();
        let value = self.value.as_ref()?.value(stat)?;

        if let Some(was) = &self.was
            && (!is_correction || self.accepted_in.is_some())
        {
            let asked_in = input(self.accepted_in.clone().filter(|_| !is_correction), self.place);
            // Beneath a tuned value, the lock did not say which of the two was allowed.
            let allowed = match kind.as_str() {
                "converted" => &[Allowed::Convert][..],
                _ if is_correction => &[Allowed::Replace, Allowed::Convert],
                _ => &[Allowed::Replace],
            };
            for &to in allowed {
                let (field, was, asked_in) = (field.into(), was.value(stat)?, asked_in.clone());
                locked.consents.push(Consent { field, was, to, asked_in });
            }
        }
        let accepted = self.accepted_in.as_ref().and(self.was.and_then(|was| was.value(stat)));
        let stored = StoredEntry {
            value: self.value,
            kind,
            file: self.file.or(named).or(unknown),
            place: self.place.filter(|_| is_correction),
            asked: match accepted {
                _ if is_correction => Some(format!("{value}{MAY_BE_TUNED}")),
                was => was.map(|was| format!("replace {was}")),
            },
            text: if self.confirmed { self.wrote.clone() } else { self.text },
            at: self.at,
            wrote: self.wrote,
            made: self.made,
            made_over: self.made_over,
            edited: self.edited,
            ..StoredEntry::default()
        };
        locked.entries.push(stored.entry(field)?);
        Some(())
    }
}

/// Whether an earlier lock may have meant this decision by `earlier`.
pub fn may_mean(earlier: &str, asked: &str, is_tuned: bool) -> bool {
    earlier.strip_suffix(MAY_BE_TUNED).is_some_and(|value| is_tuned || value == asked)
}

/// A section, a key, a file, a content, and what the lock says of that record.
pub type Migrated = (String, String, Option<String>, Option<String>, Locked, Option<Old>);

/// The records below one header of an earlier lock. `start` is where `text` lies in it.
pub fn records(text: &str, start: usize, version: i64) -> Result<Vec<Migrated>, Damage> {
    type Sections<T> = BTreeMap<String, BTreeMap<String, T>>;
    let mut stored = Vec::new();
    if version == 1 {
        for (section, by_key) in parse::<Sections<BTreeMap<String, EntryOfVersion1>>>(text, start)?
        {
            for (key, entries) in by_key {
                let entries = entries.into_iter().map(|(field, entry)| (field, entry.into()));
                let record = OldRecord { entries: entries.collect(), ..OldRecord::default() };
                stored.push((section.clone(), key, record));
            }
        }
    } else {
        for (section, by_key) in parse::<Sections<OldRecord>>(text, start)? {
            stored.extend(by_key.into_iter().map(|(key, record)| (section.clone(), key, record)));
        }
    }

    let mut records = Vec::new();
    for (section, key, OldRecord { file, content, record, entries }) in stored {
        // The lock did not say which grades were asked for, so whatever it wrote stays.
        let mut locked = Locked { takes_doubtful: true, ..Locked::default() };
        let mut old = Old::default();
        if let Some(OldHistory { added, replacing, gave, ids }) = record {
            locked.history = Some(History { added, asked_in: None, gave, ids }.into());
            old.replacing = replacing;
        }
        for (field, entry) in entries {
            let damage = (start + text.find(&field).unwrap_or(0), format!("{field} is no entry"));
            if entry.at.is_some() {
                entry.add_to(&mut locked, &field).ok_or(damage)?;
            } else {
                entry.value(&field).ok_or(damage)?;
                old.entries.insert(field, entry);
            }
        }
        let old = (!old.entries.is_empty() || old.replacing.is_some()).then_some(old);
        records.push((section.clone(), key, file, content, locked, old));
    }
    Ok(records)
}

/// How a value of an old lock would be spelled in a record.
fn spelled(
    tree: &Tree,
    record: RecordId,
    field: &Field,
    value: Value,
    is_version_1: bool,
) -> Option<String> {
    let (part, text) = (tree.part_of(record), view(tree.text_of(record)));
    let is_in_quotes = if is_version_1 {
        let whole = part.syntax.record(&text).ok()?;
        let node = whole.get(&tree[record].within)?.get(&field.path);
        node.is_some_and(|node| text[node.span.clone()].starts_with('"'))
    } else {
        part.quoted && field.path.list().is_none()
    };
    Some(part.syntax.spell(&match field.literal(value)? {
        Literal::Bare(number) if is_in_quotes => Literal::Word(number),
        literal => literal,
    }))
}

impl OldEntry {
    fn value(&self, field: &str) -> Option<Value> {
        self.value.as_ref()?.value(stat_of(field)?)
    }

    /// The entry with the path and the texts that it lacks. `None` if its write never got to the record.
    fn located(mut self, tree: &Tree, record: RecordId, id: FieldId) -> Option<Self> {
        let (field, held) = (tree.field(record, id), tree[record].value(id).map(Value::plain));
        let was = self.was.as_ref().and_then(|was| was.value(field.stat));
        if held != self.value(&field.name) && (self.pending || self.replacing.is_some()) {
            match self.replacing.take() {
                Some(earlier) if held == earlier.value(&field.name) => {
                    let Self { value, kind, source, file, accepted_in, place, .. } = *earlier;
                    self = Self { value, kind, source, file, accepted_in, place, ..self };
                }
                _ if held == was => return None,
                _ => {}
            }
        }
        let (value, is_version_1) = (self.value(&field.name)?, self.kind.is_none());
        let in_file = tree.text_at(record, &field.path).filter(|_| held == Some(value));
        self.at = Some(field.path_text.to_string());
        self.wrote = Some(in_file.or(field.spelled(value)).unwrap_or_default());
        // In version 2, the text beside `made` was what stood in the place of that table.
        if self.made.is_some() {
            self.made_over = self.made_over.or(self.text.take());
        }
        if let (None, Some(was)) = (&self.text, was) {
            self.text = spelled(tree, record, field, was, is_version_1);
        }
        // Version 1 did not say which tables it made, and one that is left empty can break a loader.
        if is_version_1 && was.is_none() && field.path.len() > 1 {
            self.made = Some(Path(field.path[..1].to_vec()).to_string());
        }
        Some(self)
    }
}

impl Old {
    /// Whether a record has one of these values.
    pub fn is_held_by(&self, tree: &Tree, record: RecordId) -> bool {
        self.entries.iter().any(|(name, entry)| {
            let mut fields =
                tree.fields_of(record).filter(|(_, own)| Some(own.stat) == stat_of(name));
            fields.any(|(id, _)| tree[record].value(id).map(Value::plain) == entry.value(name))
        })
    }

    /// Moves it into `locked`. What is about a field that the mapping has lost is returned, and waits
    /// for the day that the field comes back.
    pub fn complete(mut self, tree: &Tree, record: RecordId, locked: &mut Locked) -> Option<Self> {
        if let Some(history) = &mut locked.history
            && self.replacing.take() == Some(checksum(tree.text_of(record)))
        {
            history.added = Some(checksum(tree.text_of(record)));
        }
        for (id, field) in tree.fields_of(record) {
            // Version 1 has one entry for all the fields of a stat.
            let is_held = |entry: &&OldEntry| {
                tree[record].value(id).map(Value::plain) == entry.value(&field.name)
            };
            let of_stat = self.entries.get(field.stat.column()).filter(is_held);
            let entry = self.entries.get(&*field.name).or(of_stat).cloned();
            if let Some(entry) = entry.and_then(|entry| entry.located(tree, record, id)) {
                entry.add_to(locked, &field.name);
            }
        }
        for (_, field) in tree.fields_of(record) {
            self.entries.retain(|name, _| **name != *field.name && name != field.stat.column());
        }
        (!self.entries.is_empty()).then_some(self)
    }
}

/// Whether a file may have marks, which saves looking for them in each of its records.
pub fn may_have_marks(tree: &Tree, file: usize) -> bool {
    let file = &tree.files[file];
    tree.server().parts[file.part].syntax.comment().is_some() && view(&file.bytes).contains(MARK)
}

/// The bytes of the line above a value, if that marks it as a guess and it still lies in its interval.
pub fn mark_above(tree: &Tree, record: RecordId, id: FieldId) -> Option<Range<usize>> {
    let (part, field, own) = (tree.part_of(record), tree.field(record, id), &tree[record]);
    // Above a line of columns, it is only ever about the hitpoints.
    if part.columns.is_some() && field.stat != Stat::Hitpoints {
        return None;
    }
    let (comment, text) = (part.syntax.comment()?, view(tree.text_of(record)));
    let at = own.span.start + part.syntax.record(&text).ok()?.text_at(&field.path)?.1;
    let bytes = &tree.file_of(record).bytes;
    let line_end = |before: usize| bytes[..before].iter().rposition(|byte| *byte == b'\n');
    let end = line_end(at)?;
    let start = line_end(end).map_or(0, |before| before + 1);
    let line = view(&bytes[start..end]);
    let rest = line.trim().strip_prefix(comment)?.trim_start().strip_prefix(MARK)?;
    if let Some((low, high)) = rest.rsplit(':').next()?.split_once(" to ")
        && let (Ok(low), Ok(high)) = (low.trim().parse(), high.parse())
        && !(low..=high).contains(&field.number(own.value(id)?.number()?))
    {
        return None;
    }
    Some(start..end + 1)
}

/// A guess below a mark is ours, as if the lock had it.
pub fn adopt_marks(tree: &Tree, record: RecordId, locked: &mut Locked) {
    for (id, field) in tree.fields_of(record) {
        let is_locked = locked.entries.iter().any(|entry| entry.path == field.path_text);
        if let (Some(value), false) = (tree[record].value(id), is_locked)
            && mark_above(tree, record, id).is_some()
        {
            let guess = Written::new(value, Kind::Guess, Source::Estimate);
            let text = tree.text_at(record, &field.path).unwrap_or_default();
            locked.entries.push(Entry::new(field, &guess, &text));
            locked.takes_doubtful = true;
        }
    }
}

/// The file of new records, if it lies in a folder that the server does not load, and where it belongs.
pub fn stray_file(tree: &Tree) -> Option<(&FilePath, PathBuf)> {
    let name = &tree.server().parts[0].template.as_ref()?.file.as_ref()?.0;
    let file = tree.files.iter().find(|file| file.path.ends_with(name))?;
    let home = quirks::loaded_folder(&tree.found, file.path.parent()?).join(name);
    (home != file.path).then_some((&file.path, home))
}

/// Whether a lock lies in a folder that the server parses whole, where it could once be left.
pub fn is_stray_lock(
    folder: &FilePath,
    names_its_home: bool,
    root: &FilePath,
    home: &FilePath,
) -> bool {
    !names_its_home && folder != root && folder.starts_with(home)
}
