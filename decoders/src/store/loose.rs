//! A `config` jag, or `npc.dat` with `npc.idx`, outside any store.

use std::path::Path;

use super::memory::MemoryStore;
use super::read_file;
use crate::Error;
use crate::archives::CONFIG_JAG;

/// The two halves of Lost City's pack.
pub(super) const LOST_CITY: [&str; 2] = ["client/config", "server/npc.dat"];

pub(super) fn open(config: Option<&Path>, npc_dat: Option<&Path>) -> Result<MemoryStore, Error> {
    let read = |path: &Path| read_file(path).map_err(Error::io(path));
    let mut store = MemoryStore::legacy();
    if let Some(path) = config {
        store.insert(CONFIG_JAG.0, CONFIG_JAG.1, read(path)?);
    }
    if let Some(path) = npc_dat {
        store.npc_files = Some([read(path)?, read(&path.with_extension("idx"))?]);
    }
    Ok(store)
}
