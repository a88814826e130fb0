//! The entries kept from a layout that is read in one pass.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{Store, TABLE_ARCHIVE};
use crate::Fault;

pub(super) struct MemoryStore {
    entries: HashMap<(u8, u32), Result<Vec<u8>, Fault>>,
    legacy: bool,
    pub npc_files: Option<[Result<Vec<u8>, Fault>; 2]>,
}

impl MemoryStore {
    pub fn new() -> Self {
        Self { entries: HashMap::new(), legacy: false, npc_files: None }
    }

    /// A store that counts as legacy until it is given a reference table.
    pub fn legacy() -> Self {
        Self { legacy: true, ..Self::new() }
    }

    pub fn insert(&mut self, archive: u8, group: u32, entry: Result<Vec<u8>, Fault>) {
        self.legacy &= archive != TABLE_ARCHIVE;
        if !entry.as_ref().is_ok_and(Vec::is_empty) {
            self.entries.insert((archive, group), entry);
        }
    }
}

impl Store for MemoryStore {
    fn read(&self, archive: u8, group: u32) -> Result<Option<Cow<'_, [u8]>>, Fault> {
        let entry = self.entries.get(&(archive, group));
        entry.map(|entry| entry.as_deref().map(Cow::Borrowed).map_err(Fault::clone)).transpose()
    }

    fn npc_files(&self) -> Option<Result<[&[u8]; 2], Fault>> {
        Some(match self.npc_files.as_ref()? {
            [Ok(data), Ok(index)] => Ok([data, index]),
            [Err(fault), _] | [_, Err(fault)] => Err(fault.clone()),
        })
    }

    fn is_legacy(&self) -> bool {
        self.legacy
    }
}
