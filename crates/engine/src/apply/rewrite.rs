//! What is to be done to the text of each record.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::ledger::Ledger;
use crate::lock::{InputNames, Keep, Line, Locked, Written};
use npcstat_servers::{FieldId, RecordId};

/// A record that we add, with its whole text.
#[derive(Debug, Clone)]
pub struct NewRecord {
    pub part: usize,
    pub id: u32,
    pub path: PathBuf,
    pub text: Vec<u8>,
    /// Its text comes from a file, so its lines are indented already.
    pub is_indented: bool,
    pub locked: Locked,
}

#[derive(Debug, Clone, Default)]
pub struct RecordEdit {
    /// What the lock says of it before its text is edited, if that has changed.
    pub locked: Option<Box<Locked>>,
    /// The names of the entries to take back. That comes before the writes.
    pub take_back: Vec<Arc<str>>,
    pub writes: Vec<(FieldId, Written)>,
    /// The NPCs that leave it for records of their own, and those that come back.
    pub gives: Vec<u32>,
    pub regains: Vec<u32>,
    /// It is a record of ours, and goes.
    pub is_removed: bool,
    /// It is a record of ours, and this one takes its place.
    pub replacement: Option<Box<NewRecord>>,
}

impl RecordEdit {
    pub fn changes_text(&self) -> bool {
        let lists = [self.take_back.len(), self.writes.len(), self.gives.len(), self.regains.len()];
        self.is_removed || self.replacement.is_some() || lists != [0; 4]
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    Sync,
    Undo {
        is_whole: bool,
    },
    /// To see the files as they were before we first wrote, without the hand edits of our values.
    Original,
}

pub struct Rewrite {
    pub ledger: Arc<Ledger>,
    pub purpose: Purpose,
    /// One for each of the ledger's records, in the same order.
    pub records: Vec<RecordEdit>,
    /// In the order of their parts and their ids.
    pub new: Vec<NewRecord>,
    /// What the lock lists as its sources and its keeps afterwards.
    pub sources: InputNames,
    pub keeps: Vec<Keep>,
}

impl Rewrite {
    /// It changes nothing.
    pub fn new(ledger: Arc<Ledger>, purpose: Purpose) -> Self {
        let records = vec![RecordEdit::default(); ledger.tree.records.len()];
        let (sources, keeps) =
            (ledger.lock.header.sources.clone(), ledger.lock.header.keeps.clone());
        Self { ledger, purpose, records, new: Vec::new(), sources, keeps }
    }

    /// What the lock says of a record before its text is edited.
    pub fn locked(&self, record: RecordId) -> &Locked {
        self.records[record.0].locked.as_deref().unwrap_or(self.ledger.locked(record))
    }

    /// Gives a shared record back each NPC that will have no record of its own.
    pub fn give_ids_back(&mut self) {
        let tree = &self.ledger.tree;
        let mut recorded = HashSet::new();
        for record in tree.ids().filter(|record| tree.file_of(*record).part == 0) {
            // A list of several NPCs may have repeated the id all along.
            if let (&[id], false) =
                (&tree[record].written_ids[..], self.records[record.0].is_removed)
            {
                recorded.insert(id);
            }
        }
        recorded.extend(self.new.iter().filter(|new| new.part == 0).map(|new| new.id));
        // A record whose file is away may come back, so its NPC waits for it.
        if !matches!(self.purpose, Purpose::Original | Purpose::Undo { is_whole: true }) {
            let away = self.ledger.lock.lines.iter().filter(|line| self.ledger.is_away(line));
            recorded.extend(
                away.filter(|line| line.locked.is_added())
                    .filter_map(|line| line.key.parse::<u32>().ok()),
            );
        }
        for (record, edit) in tree.ids().zip(&mut self.records) {
            let gave = self.ledger.locked(record).gave().iter().copied();
            edit.regains = gave.filter(|id| !recorded.contains(id)).collect();
        }
    }

    /// Whether the lock will have anything to say.
    pub(super) fn leaves_lock(&self) -> bool {
        let has_line = |(record, edit): (RecordId, &RecordEdit)| {
            let locked = self.locked(record);
            let keeps_entry = locked.entries.iter().any(|entry| {
                !edit.take_back.contains(&entry.field)
                    || entry.edit.is_some() && self.purpose == Purpose::Sync
            });
            let has_more = locked.is_added()
                || !locked.consents.is_empty()
                || locked.gave().len() > edit.regains.len();
            !edit.is_removed && (keeps_entry || has_more || !edit.writes.is_empty())
        };
        self.ledger.tree.ids().zip(&self.records).any(has_line)
            || self.unpaired_lines().next().is_some()
            || !(self.new.is_empty() && self.keeps.is_empty() && self.ledger.old.is_empty())
    }

    /// The lock's lines that match no record. Once all is taken back, it forgets records that were deleted.
    pub(super) fn unpaired_lines(&self) -> impl Iterator<Item = &Line> {
        let is_whole_undo = self.purpose == Purpose::Undo { is_whole: true };
        self.ledger
            .lock
            .lines
            .iter()
            .filter(move |line| !is_whole_undo || self.ledger.is_away(line))
    }
}
