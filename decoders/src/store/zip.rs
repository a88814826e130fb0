//! A zip of a disk store, of flat files or of an `npc.dat`, read without unpacking it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::memory::MemoryStore;
use super::sectors::{Header, SECTOR_BYTES, SectorStore, Sectors, index_entry};
use super::{LFS_POINTER, Progress, Store, Wanted, flat, metered, read_entry};
use crate::limits::MAX_GROUP_BYTES;
use crate::reader::Reader;
use crate::{Error, Fault};

/// Of several caches in one zip, so many are listed.
const MOST_LISTED: usize = 100;

type Zip = ZipArchive<BufReader<File>>;
type Indexes = HashMap<u8, Vec<u8>>;

/// The sectors of the wanted groups, by number.
struct KeptSectors(HashMap<u32, Vec<u8>>);

impl Sectors for KeptSectors {
    fn sector(&self, _archive: u8, number: u32) -> Option<&[u8]> {
        self.0.get(&number).map(Vec::as_slice)
    }
}

pub(super) fn open(
    path: &Path,
    wanted: Wanted<'_>,
    progress: Progress<'_>,
) -> Result<Box<dyn Store>, Error> {
    let bad = |cause: io::Error| Error::bad_download(path, cause);
    let file = BufReader::new(File::open(path).map_err(Error::io(path))?);
    let mut zip = ZipArchive::new(file).map_err(|cause| bad(cause.into()))?;
    let names: Vec<PathBuf> =
        zip.file_names().map(|name| name.unwrap_or_default().replace('\\', "/").into()).collect();

    for (data_name, legacy) in [("main_file_cache.dat2", false), ("main_file_cache.dat", true)] {
        let found: Vec<_> = (0..names.len()).filter(|at| names[*at].ends_with(data_name)).collect();
        let data = match found[..] {
            [] => continue,
            [data] => data,
            _ => {
                let found = found.iter().map(|at| path.join(&names[*at])).collect();
                return Err(Error::SeveralCaches { path: path.to_owned(), found });
            }
        };
        let indexes = read_indexes(&mut zip, &names, &names[data], wanted).map_err(bad)?;
        let data_file = zip.by_index(data).map_err(|cause| bad(cause.into()))?;
        let size = data_file.size();
        let mut source = metered(data_file, size, progress);
        if io::BufRead::fill_buf(&mut source).map_err(bad)?.starts_with(LFS_POINTER) {
            return Err(Error::LfsPointer { path: path.join(&names[data]) });
        }
        let sectors = keep_sectors(source, &indexes, legacy, wanted).map_err(bad)?;
        return Ok(Box::new(SectorStore { sectors, indexes, legacy }));
    }
    let is_named = |at: &usize, name: &str| {
        names[*at].file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
    };
    let index_of = |data: usize| {
        (0..names.len())
            .find(|at| is_named(at, "npc.idx") && names[*at].parent() == names[data].parent())
    };
    let datas = (0..names.len()).filter(|at| is_named(at, "npc.dat")).take(MOST_LISTED);
    match &datas.filter_map(|data| Some([data, index_of(data)?])).collect::<Vec<_>>()[..] {
        [] => {}
        [[data, index]] => {
            let mut store = MemoryStore::legacy();
            store.npc_files = Some([
                read_member(&mut zip, *data).map_err(bad)?,
                read_member(&mut zip, *index).map_err(bad)?,
            ]);
            return Ok(Box::new(store));
        }
        several => {
            let found = several.iter().map(|[data, _]| path.join(&names[*data])).collect();
            return Err(Error::SeveralCaches { path: path.to_owned(), found });
        }
    }
    match read_flat_files(&mut zip, &names, wanted).map_err(bad)? {
        Some(store) => Ok(Box::new(store)),
        None => Err(Error::NotACache { path: path.to_owned() }),
    }
}

fn read_member(zip: &mut Zip, at: usize) -> io::Result<Result<Vec<u8>, Fault>> {
    let member = zip.by_index(at)?;
    let size = member.size();
    read_entry(member, size)
}

fn read_indexes(
    zip: &mut Zip,
    names: &[PathBuf],
    data: &Path,
    wanted: Wanted<'_>,
) -> io::Result<Indexes> {
    let mut indexes = Indexes::new();
    for archive in (0..=u8::MAX).filter(|archive| (0..256).any(|group| wanted(*archive, group))) {
        let name = data.with_extension(format!("idx{archive}"));
        if let Some(at) = names.iter().position(|other| *other == name) {
            indexes.insert(archive, read_member(zip, at)?.map_err(io::Error::other)?);
        }
    }
    Ok(indexes)
}

/// A deflated file cannot be sought in, so this passes over it once. Each sector's header names
/// its group, which makes the order of a chain irrelevant.
fn keep_sectors(
    mut source: impl Read,
    indexes: &Indexes,
    legacy: bool,
    wanted: Wanted<'_>,
) -> io::Result<KeptSectors> {
    let is_wanted = |sector: &[u8], long: bool| {
        let header = Header::read(&mut Reader(sector), long)?;
        let archive = header.label.wrapping_sub(legacy.into());
        if long != (header.group > u16::MAX.into()) || !wanted(archive, header.group) {
            return None;
        }
        let (size, _) = index_entry(indexes.get(&archive)?, header.group)?;
        (usize::from(header.sequence) * (SECTOR_BYTES - 10) < size).then_some(())
    };
    let mut kept = HashMap::new();
    let mut sector = Vec::with_capacity(SECTOR_BYTES);
    for number in 0..=u32::MAX {
        sector.clear();
        if source.by_ref().take(SECTOR_BYTES as u64).read_to_end(&mut sector)? == 0 {
            break;
        }
        if is_wanted(&sector, false).or_else(|| is_wanted(&sector, true)).is_some() {
            kept.insert(number, sector.clone());
        }
        if kept.len() > MAX_GROUP_BYTES / SECTOR_BYTES {
            return Err(io::Error::other("its NPC sectors are past the limit of 256 MiB"));
        }
    }
    Ok(KeptSectors(kept))
}

fn read_flat_files(
    zip: &mut Zip,
    names: &[PathBuf],
    wanted: Wanted<'_>,
) -> io::Result<Option<MemoryStore>> {
    let mut store = None;
    for (at, name) in names.iter().enumerate() {
        let Some((archive, group)) = flat::entry_of(name) else { continue };
        let store = store.get_or_insert_with(MemoryStore::legacy);
        if wanted(archive, group) {
            store.insert(archive, group, read_member(zip, at)?);
        }
    }
    Ok(store)
}
