//! The owner's server: its files as they would be had npcstat never run.
//!
//! Every plan is made from this, so none depends on what an earlier run wrote.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::apply::{Purpose, Rewrite};
use crate::ledger::Ledger;
use npcstat_core::error::{Result, refuse};
use npcstat_core::files;
use npcstat_core::messages::Diagnostics;
use npcstat_servers::{RecordId, Tree};

pub struct Original {
    /// Its values carry the lines that they have in the files now.
    pub tree: Arc<Tree>,
    pub ledger: Arc<Ledger>,
    /// For each of its records, the same one in the ledger.
    now: Vec<RecordId>,
}

/// Reads the server again, with our writes taken back in memory.
fn without_our_writes(ledger: &Arc<Ledger>) -> Result<Tree> {
    let (tree, mut rewrite) = (&ledger.tree, Rewrite::new(ledger.clone(), Purpose::Original));
    for (record, edit) in tree.ids().zip(&mut rewrite.records) {
        let locked = ledger.locked(record);
        edit.is_removed = locked.is_added();
        edit.take_back = locked.entries.iter().map(|entry| entry.field.clone()).collect();
    }
    rewrite.give_ids_back();

    let changes = rewrite.record_files()?;
    let mut texts: HashMap<&Path, Option<&[u8]>> = HashMap::new();
    texts.extend(tree.files.iter().map(|file| (&*file.path, Some(&*file.bytes))));
    texts.extend(changes.iter().map(|change| (&*change.path, change.new.as_deref())));
    let mut found = tree.found.clone();
    found.files.retain(|(path, _)| texts.get(&**path) != Some(&None));
    let read = |path: &Path| match texts.get(path) {
        Some(Some(bytes)) => Ok(bytes.to_vec()),
        _ => files::read(path),
    };
    Tree::read_with(found, &read, &mut Diagnostics::default())
}

impl Original {
    pub fn of(ledger: Ledger) -> Result<Self> {
        let ledger = Arc::new(ledger);
        let now: Vec<RecordId> =
            ledger.tree.ids().filter(|record| !ledger.locked(*record).is_added()).collect();
        if ledger.tree.ids().all(|record| ledger.locked(record).is_empty()) {
            return Ok(Self { tree: ledger.tree.clone(), ledger, now });
        }
        let mut tree = without_our_writes(&ledger)?;
        if tree.records.len() != now.len() {
            refuse!(
                "{} does not fit the server's files; restore both from version control, or delete it to make every value yours",
                ledger.lock.path.display()
            );
        }
        for (record, now) in tree.records.iter_mut().zip(&now) {
            let now = &ledger.tree[*now];
            record.identity.place = now.identity.place.clone();
            for cell in &mut record.cells {
                cell.line = now.cell(cell.field).map_or(cell.line, |own| own.line);
            }
        }
        Ok(Self { tree: tree.into(), ledger, now })
    }

    /// A record as the ledger knows it.
    pub fn now(&self, record: RecordId) -> RecordId {
        self.now[record.0]
    }
}
