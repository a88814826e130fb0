//! The game client's own store: one data file, and an index file for each archive.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use memmap2::Mmap;

use super::sectors::{SECTOR_BYTES, SectorStore, Sectors};
use super::{LFS_POINTER, TABLE_ARCHIVE};
use crate::Error;

const MUSIC_ARCHIVE: u8 = 40;

pub(super) struct DataFiles {
    main: Mmap,
    music: Option<Mmap>,
}

impl Sectors for DataFiles {
    fn sector(&self, archive: u8, number: u32) -> Option<&[u8]> {
        let file = self.music.as_ref().filter(|_| archive == MUSIC_ARCHIVE).unwrap_or(&self.main);
        let rest = file.get((number as usize).checked_mul(SECTOR_BYTES)?..)?;
        Some(rest.get(..SECTOR_BYTES).unwrap_or(rest))
    }
}

#[allow(unsafe_code)]
fn map(path: &Path) -> Result<Mmap, Error> {
    let file = File::open(path).map_err(Error::io(path))?;
    // SAFETY: the map is read-only, and bytes are copied out of it before they are parsed. As with
    // any map, the file must not be truncated while it is being read.
    let map = unsafe { Mmap::map(&file) }.map_err(Error::io(path))?;
    if map.starts_with(LFS_POINTER) {
        return Err(Error::LfsPointer { path: path.to_owned() });
    }
    Ok(map)
}

pub(super) fn open(
    data: &Path,
    legacy: bool,
    archives: &[u8],
) -> Result<SectorStore<DataFiles, Mmap>, Error> {
    let sibling = |extension: &str| {
        Some(data.with_extension(extension)).filter(|path| path.is_file()).map(|path| map(&path))
    };
    let main = map(data)?;
    let music =
        archives.contains(&MUSIC_ARCHIVE).then(|| sibling("dat2m")).flatten().transpose()?;
    let mut indexes = HashMap::new();
    for &archive in archives.iter().filter(|archive| !legacy || **archive != TABLE_ARCHIVE) {
        if let Some(index) = sibling(&format!("idx{archive}")) {
            indexes.insert(archive, index?);
        }
    }
    Ok(SectorStore { sectors: DataFiles { main, music }, indexes, legacy })
}
