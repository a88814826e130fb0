//! A server's files as they are now, beside its lock: which values and records are ours.

mod pairing;
mod settle;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use crate::lock::migrate::{self, Old};
use crate::lock::{Entry, Line, Lock, Locked, Source, State, value_of};
use npcstat_core::error::Result;
use npcstat_core::files::{self, RelativeNames};
use npcstat_core::messages::{counted, listed};
use npcstat_core::stats::{Place, Stat, Value};
use npcstat_servers::{Claim, FieldId, RecordId, Tree};
use npcstat_sources::facts::Facts;
pub use pairing::{content_of, key_of, needs_content, section_names};
pub use settle::is_same_text;

pub struct Ledger {
    pub tree: Arc<Tree>,
    /// It keeps only the lines that match no record. The others have moved to `locked`.
    pub lock: Lock,
    /// One for each record, in the same order.
    locked: Vec<Locked>,
    /// What an earlier lock says of fields that the mapping has lost.
    pub old: HashMap<RecordId, Old>,
    /// The records that we added, by their part and their id.
    added: HashMap<(usize, u32), RecordId>,
    /// The values that have been changed since the lock was written.
    changed: Vec<Place>,
    /// What the lock calls each file. It is empty while the lock has no line.
    file_names: Vec<String>,
}

/// What a lock calls each of a tree's files.
pub fn file_names(tree: &Tree, lock: &Lock) -> Result<Vec<String>> {
    let mut names = RelativeNames::from(files::folder_of(&lock.path))?;
    tree.files.iter().map(|file| names.of(&file.path)).collect()
}

impl Ledger {
    pub fn new(tree: Tree, mut lock: Lock) -> Result<Self> {
        let file_names = if lock.lines.is_empty() { Vec::new() } else { file_names(&tree, &lock)? };
        let (mut locked, mut old) = (vec![Locked::default(); tree.records.len()], HashMap::new());
        for (record, line) in pairing::pair(&tree, &file_names, &mut lock) {
            locked[record.0] = line.locked;
            let rest = line.old.and_then(|old| old.complete(&tree, record, &mut locked[record.0]));
            old.extend(rest.map(|rest| (record, rest)));
        }
        for file in (0..tree.files.len()).filter(|file| migrate::may_have_marks(&tree, *file)) {
            for record in tree.files[file].records.clone() {
                migrate::adopt_marks(&tree, RecordId(record), &mut locked[record]);
            }
        }
        let settle = |(record, locked)| settle::settle(&tree, RecordId(record), locked);
        let changed = locked.par_iter_mut().enumerate().flat_map_iter(settle).collect();

        let mut added = HashMap::new();
        for record in tree.ids().filter(|record| locked[record.0].is_added()) {
            added.insert((tree.file_of(record).part, tree[record].written_ids[0]), record);
        }
        Ok(Self { tree: tree.into(), lock, locked, old, added, changed, file_names })
    }

    pub fn locked(&self, record: RecordId) -> &Locked {
        &self.locked[record.0]
    }

    /// The entry of a value that is still in its record, as we wrote it or as the owner edited it.
    pub fn entry(&self, record: RecordId, field: FieldId) -> Option<&Entry> {
        let entry = self.locked(record).entry(&self.tree.field(record, field).name)?;
        (entry.state != State::Deleted).then_some(entry)
    }

    /// The entry of a value that is still as we wrote it.
    pub fn ours(&self, record: RecordId, field: FieldId) -> Option<&Entry> {
        self.entry(record, field).filter(|entry| entry.state == State::Ours)
    }

    /// What the owner last made of a value of ours, even if a later decision has replaced that.
    pub fn hand_edit(&self, record: RecordId, field: FieldId) -> Option<Value> {
        let entry = self.entry(record, field)?;
        match entry.state {
            State::Edited => self.tree[record].value(field),
            _ => value_of(self.tree.field(record, field), entry.edit.as_ref()?),
        }
    }

    /// The record that we added for an NPC, in one part of the mapping.
    pub fn added(&self, part: usize, id: u32) -> Option<RecordId> {
        self.added.get(&(part, id)).copied()
    }

    /// Whether we added this record, and nobody has touched it since.
    pub fn is_as_added(&self, record: RecordId) -> bool {
        self.locked(record).is_text_as_added(self.tree.text_of(record))
    }

    /// Whether the file of a line that has no record is missing or unread, and so may come back.
    pub fn is_away(&self, line: &Line) -> bool {
        match &line.file {
            Some(file) => !self.file_names.contains(file),
            None => !self.tree.is_whole || !line.section.starts_with(&self.tree.server().name),
        }
    }

    /// The server as a source of facts: what people wrote in it, and nothing of ours.
    pub fn evidence(&self) -> Facts {
        let is_theirs = |claim: &Claim| {
            let ours = self.ours(claim.holder, claim.field);
            ours.is_none_or(|entry| entry.written.is_converted() || entry.only_agrees())
        };
        let mut facts = self.tree.as_facts(|record| {
            let mut claims = self.tree.claims(record);
            claims.retain(|claim| {
                is_theirs(claim) && !claim.stat.is_rating() && !self.tree.is_implied(claim)
            });
            claims
        });
        for (record, fact) in self.tree.ids().zip(&mut facts.facts) {
            fact.removed = self.tree.placeholders(record);
        }
        facts
    }

    /// The server as a table to compare: all that its files hold.
    pub fn contents(&self) -> Facts {
        let mut facts = self.tree.as_facts(|record| self.tree.contents(record));
        for (record, fact) in self.tree.ids().zip(&mut facts.facts) {
            for claim in self.tree.contents(record) {
                let ours = self.ours(claim.holder, claim.field);
                if ours.is_some_and(|entry| entry.written.source == Source::Almanac) {
                    fact.provenance.get_or_insert_default().almanac |= claim.stat;
                }
            }
            // Without a level, an NPC that does not fight would match any monster of its name.
            if self.tree[record].is_attackable == Some(false) && !fact.stats.has(Stat::CombatLevel)
            {
                fact.stats.set_whole(Stat::CombatLevel, 0);
            }
        }
        facts
    }

    /// Says where the files are no longer as we left them.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(first) = self.changed.first() {
            notes.push(format!(
                "{} changed after npcstat wrote them, first at {first}. An edited value is now yours, and a \
                 deleted one is filled again; if you restored only the files or only the lock, restore the other too",
                counted(self.changed.len(), "value")
            ));
        }
        let away = self.lock.lines.iter().filter(|line| self.is_away(line));
        let files: BTreeSet<&str> = away.filter_map(|line| line.file.as_deref()).collect();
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
