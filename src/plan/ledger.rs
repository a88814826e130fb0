//! A server's files beside its lock: whose each value is.

use std::collections::HashMap;

use super::lock::{BETWEEN_IDS, Entry, Lock, Locked, Restore, Section, State, Written};
use crate::report::counted;
use crate::servers::syntax::Path;
use crate::servers::{Field, FieldId, Record, RecordId, Tree};
use crate::stats::{Kind, Value};

/// Whose the value in one field of one record is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Standing {
    /// It is absent, or a placeholder that the mapping declares.
    Gap,
    /// With its kind, where the lock kept that.
    Ours(Option<Kind>),
    Persons,
}

/// How far the files have moved on from what the lock says.
#[derive(Default)]
struct Parting {
    edited: usize,
    /// Those that are back to what they were before we wrote.
    reverted: usize,
    lost_records: usize,
    first: Option<String>,
}

pub(crate) struct Ledger {
    pub tree: Tree,
    /// Its sections hold only what is about no record of the tree.
    pub lock: Lock,
    /// Beside each record.
    locked: Vec<Locked>,
    parting: Parting,
}

/// What the lock calls a record: its ids, or else its label or its names.
pub(super) fn key_of(record: &Record, ids: &[u32]) -> String {
    if !ids.is_empty() {
        return ids.iter().map(u32::to_string).collect::<Vec<_>>().join(BETWEEN_IDS);
    }
    match &record.label {
        Some(label) => label.to_string(),
        None => record.written_names.join(BETWEEN_IDS),
    }
}

/// Numbers the records that would share a key, as the spawns of one NPC do.
#[derive(Default)]
pub(super) struct Numbering(HashMap<(usize, String), usize>);

impl Numbering {
    pub fn unique(&mut self, part: usize, key: String) -> String {
        let count = self.0.entry((part, key.clone())).or_default();
        *count += 1;
        if *count == 1 { key } else { format!("{key} #{count}") }
    }
}

fn ids_in(key: &str) -> impl Iterator<Item = &str> {
    key.split(" #").next().unwrap_or(key).split(BETWEEN_IDS)
}

/// A lock of version 1 has one entry for all the fields of a stat.
fn entry_for<'a>(locked: &'a Locked, field: &Field) -> Option<&'a Entry> {
    locked.entry(&field.name).or_else(|| locked.entry(field.stat.column()))
}

/// The checksum of a record's text. Version control may change its line ends, and an editor its layout.
pub(super) fn checksum(text: &[u8]) -> u32 {
    let dense: Vec<u8> = text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    crc32fast::hash(&dense)
}

impl Ledger {
    pub fn new(tree: Tree, mut lock: Lock) -> Self {
        let mut locked = vec![Locked::default(); tree.records.len()];
        let mut parting = Parting::default();
        for part in 0..tree.server().parts.len() {
            let Some(section) = lock.sections.get_mut(&section_name(&tree, part)) else { continue };
            pair(&tree, part, section, &mut locked);
            // Where a file did not parse, or was not found, its records may well be there still.
            if tree.is_whole && tree.files.iter().any(|file| file.part == part) {
                parting.lost_records += if lock.header.pending { 0 } else { section.len() };
                section.clear();
            }
        }
        for (record, locked) in tree.ids().zip(&mut locked) {
            if !locked.is_empty() || !tree[record].marks.is_empty() {
                *locked = settled(&tree, record, locked, &mut parting);
            }
        }
        Self { tree, lock, locked, parting }
    }

    pub fn locked(&self, record: RecordId) -> &Locked {
        &self.locked[record.0]
    }

    pub fn entry(&self, record: RecordId, field: FieldId) -> Option<&Entry> {
        self.locked(record).entry(&self.tree.field(record, field).name)
    }

    /// Of a record's own field, whatever it inherits.
    pub fn standing(&self, record: RecordId, field: FieldId) -> Standing {
        let Some(cell) = self.tree[record].cell(field) else { return Standing::Gap };
        match (self.entry(record, field), cell.value) {
            (Some(Entry { state: State::Ours, written, .. }), _) if !written.is_converted => {
                Standing::Ours(written.kind)
            }
            (None, Some(value)) if self.tree.field(record, field).is_unset(value) => Standing::Gap,
            _ => Standing::Persons,
        }
    }

    /// Of the value that the fight gets, which may be inherited.
    pub fn standing_in_fight(&self, record: RecordId, field: FieldId) -> Standing {
        self.tree.holder(record, field).map_or(Standing::Gap, |holder| self.standing(holder, field))
    }

    /// Whether we added this record, and nobody has touched it since.
    pub fn is_as_added(&self, record: RecordId) -> bool {
        let text = &self.tree.file_of(record).bytes[self.tree[record].span.clone()];
        self.locked(record)
            .history
            .as_ref()
            .is_some_and(|history| history.added == Some(checksum(text)))
    }

    /// Says where the files are not what the lock says that we left.
    pub fn parting(&self) -> Option<String> {
        let Parting { edited, reverted, lost_records, first } = &self.parting;
        let mut parts = Vec::new();
        if let Some(first) = first {
            parts.push(format!(
                "{} that npcstat wrote changed since, first at {first}",
                counted(edited + reverted, "value")
            ));
        }
        if *lost_records > 0 {
            parts.push(format!("{} that it wrote to went", counted(*lost_records, "record")));
        }
        (!parts.is_empty()).then(|| format!(
            "the lock and the files have parted: {}. Such values are now yours, and a deleted one is filled again; \
             if you restored only the files or only the lock, restore the other too",
            parts.join(", and ")
        ))
    }
}

pub(super) fn section_name(tree: &Tree, part: usize) -> String {
    let name = &tree.server().name;
    if part == 0 { name.clone() } else { format!("{name}-{}", part + 1) }
}

/// Moves each of a section's records to the record of the tree that it is about.
fn pair(tree: &Tree, part: usize, section: &mut Section, locked: &mut [Locked]) {
    let agrees = |record: RecordId, stored: &Locked| {
        let is_held = |(id, field): (FieldId, &Field)| {
            entry_for(stored, field).is_some_and(|entry| {
                tree[record].value(id).map(Value::plain) == Some(entry.written.value)
            })
        };
        stored.entries.is_empty() || tree.fields_of(record).any(is_held)
    };
    let (mut numbering, mut unpaired) = (Numbering::default(), Vec::new());
    for record in tree.ids().filter(|record| tree.file_of(*record).part == part) {
        let key = numbering.unique(part, key_of(&tree[record], &tree[record].written_ids));
        match section.get(&key) {
            Some(stored) if agrees(record, stored) => {
                locked[record.0] = section.remove(&key).unwrap_or_default()
            }
            _ => unpaired.push((record, key)),
        }
    }

    // The rest have had their ids edited, their order changed, or all their values replaced.
    let mut by_id: HashMap<String, Vec<String>> = HashMap::new();
    for key in section.keys() {
        for id in ids_in(key) {
            by_id.entry(id.to_owned()).or_default().push(key.clone());
        }
    }
    /// Bounds the work for an NPC with very many spawns.
    const CANDIDATES: usize = 256;
    for (must_agree, may_be_renamed) in [(true, true), (false, false), (false, true)] {
        unpaired.retain(|(record, key)| {
            let renamed = ids_in(key).filter_map(|id| by_id.get(id)).flatten().take(CANDIDATES);
            let candidates: Vec<&String> =
                if may_be_renamed { renamed.collect() } else { vec![key] };
            let fits = |key: &&String| {
                section.get(*key).is_some_and(|stored| !must_agree || agrees(*record, stored))
            };
            let Some(found) = candidates.into_iter().find(fits) else { return true };
            locked[record.0] = section.remove(found).unwrap_or_default();
            false
        });
    }
}

/// A record's entries once they are held against what it has now.
fn settled(tree: &Tree, record: RecordId, stored: &Locked, parting: &mut Parting) -> Locked {
    let mut locked = Locked {
        entries: Vec::with_capacity(stored.entries.len()),
        history: stored.history.clone(),
    };
    for (id, field) in tree.fields_of(record) {
        let held = tree[record].value(id).map(Value::plain);
        let Some(mut entry) = entry_for(stored, field).cloned() else {
            if let Some(value) =
                held.filter(|_| tree[record].marks.iter().any(|mark| mark.field == id))
            {
                let written =
                    Written { value, kind: Some(Kind::Guess), source: None, is_converted: false };
                locked.entries.push(Entry {
                    field: field.name.clone(),
                    written,
                    was: None,
                    restore: None,
                    state: State::Ours,
                });
            }
            continue;
        };
        let is_of_version_1 = entry.written.kind.is_none();
        let is_shared = entry.field != field.name;
        entry.field = field.name.clone();
        match entry.state {
            State::Edited if held.is_some() => {}
            State::Edited => continue,
            _ if held == Some(entry.written.value) => entry.state = State::Ours,
            State::Pending(Some(earlier)) if held == Some(earlier.value) => {
                (entry.written, entry.state) = (*earlier, State::Ours)
            }
            // The write never got here.
            State::Pending(_) if held == entry.was => continue,
            _ if is_shared => continue,
            _ => {
                *if held == entry.was { &mut parting.reverted } else { &mut parting.edited } += 1;
                parting.first.get_or_insert_with(|| tree.place(record, id).to_string());
                if held.is_none() {
                    continue;
                }
                entry.state = State::Edited;
            }
        }
        // Version 1 did not say which tables it made, and one that is left empty can break a loader.
        if is_of_version_1 && entry.was.is_none() && entry.restore.is_none() && field.path.len() > 1
        {
            let made = Path(field.path[..1].to_vec()).to_string();
            entry.restore = Some(Restore { made: Some(made), text: None }.into());
        }
        locked.entries.push(entry);
    }
    // What is about a field that the mapping has lost stays, for the day that it comes back.
    let is_mapped = |entry: &&Entry| {
        tree.fields_of(record)
            .any(|(_, field)| [&*field.name, field.stat.column()].contains(&&*entry.field))
    };
    locked.entries.extend(stored.entries.iter().filter(|entry| !is_mapped(entry)).cloned());

    if let Some(history) = &mut locked.history {
        let own = checksum(&tree.file_of(record).bytes[tree[record].span.clone()]);
        if history.replacing.take() == Some(own) {
            history.added = Some(own);
        }
        history.gave.retain(|id| !tree[record].written_ids.contains(id));
        if history.added.is_none() && history.gave.is_empty() {
            locked.history = None;
        }
    }
    locked
}
