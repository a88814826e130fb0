//! A loose `config` jag, as builds before the sector store have it.

use std::path::Path;

use super::memory::MemoryStore;
use super::read_file;
use crate::Error;
use crate::records::CONFIG_JAG;

pub(super) fn open(path: &Path) -> Result<MemoryStore, Error> {
    let mut store = MemoryStore::legacy();
    store.insert(CONFIG_JAG.0, CONFIG_JAG.1, read_file(path).map_err(Error::io(path))?);
    Ok(store)
}
