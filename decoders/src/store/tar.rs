//! A tar of flat files, read in one pass because its entries come in any order.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::memory::MemoryStore;
use super::{Progress, Wanted, flat, metered, read_entry};
use crate::Error;

pub(super) const GZIP_MAGIC: &[u8] = &[0x1F, 0x8B];

pub(super) fn open(
    path: &Path,
    wanted: Wanted<'_>,
    progress: Progress<'_>,
) -> Result<MemoryStore, Error> {
    let file = File::open(path).map_err(Error::io(path))?;
    let size = file.metadata().map_err(Error::io(path))?.len();
    let mut source = metered(file, size, progress);
    let read = if source.fill_buf().map_err(Error::io(path))?.starts_with(GZIP_MAGIC) {
        read_entries(MultiGzDecoder::new(source), wanted)
    } else {
        read_entries(source, wanted)
    };
    read.map_err(|cause| Error::bad_download(path, cause))?
        .ok_or_else(|| Error::NotACache { path: path.to_owned() })
}

/// `None` when no entry is named like a flat file.
fn read_entries(source: impl Read, wanted: Wanted<'_>) -> io::Result<Option<MemoryStore>> {
    let mut archive = tar::Archive::new(source);
    let mut store = None;
    for entry in archive.entries()? {
        let entry = entry?;
        let Some((archive, group)) = flat::entry_of(&entry.path()?) else { continue };
        let store = store.get_or_insert_with(MemoryStore::legacy);
        if wanted(archive, group) {
            let size = entry.size();
            store.insert(archive, group, read_entry(entry, size)?);
        }
    }
    // The gzip checksum is checked only at the very end.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    Ok(store)
}
