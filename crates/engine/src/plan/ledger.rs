//! A server's files beside its lock: whose each value is.

use std::collections::{BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use super::lock::{Entry, Lock, Locked, State, Table, checksum};
use super::pairing::pair;
use super::settle::{Edits, settle};
use npcstat_core::error::Result;
use npcstat_core::files::{self, RelativeNames};
use npcstat_core::report::{counted, listed};
use npcstat_core::stats::Kind;
use npcstat_servers::servers::{FieldId, RecordId, Tree};

/// Whose the value in one field of one record is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Standing {
    /// It is absent, or a placeholder that the mapping declares.
    Gap,
    /// With its kind, where the lock kept that.
    Ours(Option<Kind>),
    Persons,
    /// A person changed it after we wrote it.
    Edited,
}

impl Standing {
    pub fn is_a_persons(self) -> bool {
        matches!(self, Self::Persons | Self::Edited)
    }
}

pub struct Ledger {
    pub tree: Tree,
    pub code: npcstat_servers::code::Code,
    /// One of its files is empty, and another file seems to have taken over.
    pub is_outdated: bool,
    /// It keeps only the tables that match no record. The others have moved to `locked`.
    pub lock: Lock,
    /// One for each record, in the same order.
    locked: Vec<Locked>,
    edits: Edits,
    /// What the lock calls each file. It is empty while the lock has no table.
    file_names: Vec<String>,
    /// Records that we added, whose NPCs now have a record of a person's.
    superseded: HashSet<RecordId>,
}

/// What a lock calls each of a tree's files.
pub(super) fn file_names(tree: &Tree, lock: &Lock) -> Result<Vec<String>> {
    let mut names = RelativeNames::from(files::folder_of(&lock.path))?;
    tree.files.iter().map(|file| names.of(&file.path)).collect()
}

impl Ledger {
    pub fn new(tree: Tree, mut lock: Lock) -> Result<Self> {
        let file_names =
            if lock.tables.is_empty() { Vec::new() } else { file_names(&tree, &lock)? };
        let (mut locked, unpaired) = pair(&tree, &file_names, &mut lock);
        // An earlier release listed new records before it wrote them.
        let was_never_written = |table: &Table| lock.header.pending && table.locked.is_added();
        lock.tables = unpaired.into_iter().filter(|table| !was_never_written(table)).collect();
        let edits = locked
            .par_iter_mut()
            .enumerate()
            .map(|(record, locked)| settle(&tree, RecordId(record), locked))
            .reduce(Edits::default, Edits::and);
        for (record, locked) in tree.ids().zip(&mut locked) {
            let Some(history) = &mut locked.history else { continue };
            let own = checksum(tree.text_of(record));
            if history.replacing.take() == Some(own) {
                history.added = Some(own);
            }
            history.gave.retain(|id| !tree[record].written_ids.contains(id));
            if history.added.is_none() && history.gave.is_empty() {
                locked.history = None;
            }
        }
        let mut ledger = Self {
            tree,
            code: Default::default(),
            is_outdated: false,
            lock,
            locked,
            edits,
            file_names,
            superseded: HashSet::new(),
        };
        ledger.yield_to_persons_records();
        Ok(ledger)
    }

    /// A record of ours must never hide a person's, such as one that was away when we added ours.
    fn yield_to_persons_records(&mut self) {
        let mut ours: HashMap<(usize, u32), RecordId> = HashMap::new();
        for record in self.tree.ids().filter(|record| self.is_as_added(*record)) {
            if let [id] = self.tree[record].written_ids[..] {
                ours.insert((self.tree.file_of(record).part, id), record);
            }
        }
        // A copy that was split from a shared record may stay, as it hides nothing new.
        for id in self.locked.iter().flat_map(Locked::gave) {
            ours.remove(&(0, *id));
        }
        for record in self.tree.ids().rev().filter(|_| !ours.is_empty()) {
            if self.locked(record).is_added() || self.tree.part_of(record).remap.is_some() {
                continue;
            }
            let part = self.tree.file_of(record).part;
            for id in self.tree[record].written_ids.clone() {
                let Some(&added) = ours.get(&(part, id)) else { continue };
                if !self.superseded.insert(added) || self.tree[added].identity.ids.is_empty() {
                    continue;
                }
                let hidden = &mut self.tree.records[added.0].identity;
                let (_, names) =
                    (std::mem::take(&mut hidden.ids), std::mem::take(&mut hidden.names));
                let own = &mut self.tree.records[record.0].identity;
                own.ids.push(id);
                if own.names.is_empty() && !own.covers_namesakes {
                    own.names = names;
                }
            }
        }
    }

    pub fn is_superseded(&self, record: RecordId) -> bool {
        self.superseded.contains(&record)
    }

    pub fn locked(&self, record: RecordId) -> &Locked {
        &self.locked[record.0]
    }

    pub fn entry(&self, record: RecordId, field: FieldId) -> Option<&Entry> {
        self.locked(record).entry(&self.tree.field(record, field).name)
    }

    /// Of a record's own field, whatever it inherits.
    pub fn standing(&self, record: RecordId, field: FieldId) -> Standing {
        let entry = self.entry(record, field).filter(|entry| entry.state != State::Deleted);
        match (entry, self.tree[record].cell(field)) {
            (Some(entry), _) if entry.state == State::Edited => Standing::Edited,
            (_, None) => Standing::Gap,
            (Some(Entry { state: State::Ours, written, .. }), _) if !written.is_converted() => {
                Standing::Ours(written.kind)
            }
            (None, Some(cell))
                if cell
                    .value
                    .is_some_and(|value| self.tree.field(record, field).is_unset(value)) =>
            {
                Standing::Gap
            }
            _ => Standing::Persons,
        }
    }

    /// Of the value that the fight gets, which may be inherited.
    pub fn standing_in_fight(&self, record: RecordId, field: FieldId) -> Standing {
        self.tree.holder(record, field).map_or(Standing::Gap, |holder| self.standing(holder, field))
    }

    /// Whether we added this record, and nobody has touched it since.
    pub fn is_as_added(&self, record: RecordId) -> bool {
        self.locked(record).is_added()
            && self.locked(record).is_text_as_added(self.tree.text_of(record))
    }

    /// Whether the file of a table that has no record is missing or unread, and so may come back.
    pub(super) fn is_away(&self, table: &Table) -> bool {
        match &table.file {
            Some(file) => !self.file_names.contains(file),
            None => !self.tree.is_whole || !table.section.starts_with(&self.tree.server().name),
        }
    }

    /// Says where the files are no longer as we left them.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(first) = &self.edits.first {
            notes.push(format!(
                "{} changed after npcstat wrote them, first at {first}. An edited value is now yours, and a \
                 deleted one is filled again; if you restored only the files or only the lock, restore the other too",
                counted(self.edits.count, "value")
            ));
        }
        let away = self.lock.tables.iter().filter(|table| self.is_away(table));
        let files: BTreeSet<&str> = away.filter_map(|table| table.file.as_deref()).collect();
        if !files.is_empty() {
            notes.push(format!(
                "{} that npcstat wrote to cannot be read now, such as {}. The lock keeps their old values; \
                 put them back before you undo",
                counted(files.len(), "file"),
                listed(files.iter().take(2))
            ));
        }
        notes
    }
}
