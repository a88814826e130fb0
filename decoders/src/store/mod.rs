//! The ways in which a cache lies on disk, behind one trait.

mod disk;
mod flat;
mod flatcache;
mod locate;
mod loose;
mod memory;
mod sectors;
mod sqlite;
mod tar;
mod zip;

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::archives::TABLE_ARCHIVE;
use crate::js5::{Container, ReferenceTable};
use crate::limits::MAX_GROUP_BYTES;
use crate::{Error, Fault};

pub(crate) use locate::locate;
pub use sectors::read_chain;

/// How a cache lies on disk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// `main_file_cache.dat2` and its idx files.
    Disk,
    /// `main_file_cache.dat` and its idx files, up to build 377.
    LegacyDisk,
    /// OpenRS2's `<archive>/<group>.dat`.
    FlatFiles,
    /// A zip of a disk store or of flat files, such as OpenRS2's `disk.zip`.
    Zip,
    /// A tar of flat files, such as OpenRS2's `flat-file.tar.gz`.
    Tar,
    /// RuneLite's `<archive>.flatcache`.
    Flatcache,
    /// The NXT client's `js5-<archive>.jcache`.
    Nxt,
    /// A loose `config` jag archive.
    Jag,
    /// A loose `npc.dat` with its `npc.idx`.
    NpcDat,
    /// Lost City's `pack` folder, with a half of each NPC in `client` and a half in `server`.
    LostCity,
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Disk => "disk store",
            Self::LegacyDisk => "legacy disk store",
            Self::FlatFiles => "flat files",
            Self::Zip => "zip",
            Self::Tar => "tar",
            Self::Flatcache => "flatcache",
            Self::Nxt => "NXT jcache",
            Self::Jag => "config jag",
            Self::NpcDat => "npc.dat",
            Self::LostCity => "Lost City pack",
        })
    }
}

/// Stored bytes, by archive and group.
pub trait Store: Send + Sync {
    /// One entry as it is stored, or `None` when the store does not hold it.
    fn read(&self, archive: u8, group: u32) -> Result<Option<Cow<'_, [u8]>>, Fault>;

    /// The reference table of an archive.
    fn table(&self, archive: u8) -> Result<Option<ReferenceTable>, Fault> {
        let Some(stored) = self.read(TABLE_ARCHIVE, archive.into())? else { return Ok(None) };
        let container = Container::parse(&stored)?;
        let table = container.decompress().map(|bytes| ReferenceTable::parse(&bytes));
        let despite = |fault: Fault| match container
            .decompress_unchecked()
            .and_then(|bytes| ReferenceTable::parse(&bytes))
        {
            Ok(table) => Ok(ReferenceTable { faults: vec![fault], ..table }),
            Err(_) => Err(fault),
        };
        table.unwrap_or_else(despite).map(Some)
    }

    /// `npc.dat` and `npc.idx`, if they are loose.
    fn npc_files(&self) -> Option<Result<[&[u8]; 2], Fault>> {
        None
    }

    /// Whether this holds jag archives, and no containers or reference tables.
    fn is_legacy(&self) -> bool;
}

/// Chooses the entries to keep, for layouts that are read in one pass.
pub(crate) type Wanted<'a> = &'a dyn Fn(u8, u32) -> bool;

/// Is told the bytes read so far, and their total.
pub(crate) type Progress<'a> = &'a dyn Fn(u64, u64);

/// A cache that has been recognised, and not yet opened.
#[derive(Debug, Clone)]
pub(crate) struct Location {
    pub layout: Layout,
    /// Its main file, or its folder if it has none.
    pub path: PathBuf,
}

impl Location {
    /// The store may hold only the `archives` named, and of them only the `wanted` entries.
    pub fn open(
        &self,
        archives: &[u8],
        wanted: Wanted<'_>,
        progress: Progress<'_>,
    ) -> Result<Box<dyn Store>, Error> {
        let path = &self.path;
        Ok(match self.layout {
            Layout::Disk => Box::new(disk::open(path, false, archives)?),
            Layout::LegacyDisk => Box::new(disk::open(path, true, archives)?),
            Layout::FlatFiles => Box::new(flat::FlatStore(path.clone())),
            Layout::Zip => zip::open(path, wanted, progress)?,
            Layout::Tar => Box::new(tar::open(path, wanted, progress)?),
            Layout::Flatcache => Box::new(flatcache::open(path, archives, wanted)?),
            Layout::Nxt => Box::new(sqlite::open(path, archives, wanted)?),
            Layout::Jag => Box::new(loose::open(Some(path), None)?),
            Layout::NpcDat => Box::new(loose::open(None, Some(path))?),
            Layout::LostCity => {
                let [config, data] = loose::LOST_CITY.map(|half| path.join(half));
                Box::new(loose::open(Some(&config), Some(&data))?)
            }
        })
    }
}

/// Opens every archive of the store at `path`.
pub fn open_store(path: &Path) -> Result<Box<dyn Store>, Error> {
    locate(path)?.open(&(0..=u8::MAX).collect::<Vec<_>>(), &|_, _| true, &|_, _| ())
}

/// Reads one entry of a stated size, which is refused if it is past the limit.
fn read_entry(source: impl Read, size: u64) -> io::Result<Result<Vec<u8>, Fault>> {
    if let Err(fault) = Fault::check_size(size.try_into().unwrap_or(usize::MAX)) {
        return Ok(Err(fault));
    }
    let mut bytes = Vec::new();
    source.take(MAX_GROUP_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(refuse_lfs_pointer(bytes))
}

fn read_file(path: &Path) -> io::Result<Result<Vec<u8>, Fault>> {
    let file = File::open(path)?;
    read_entry(&file, file.metadata()?.len())
}

const LFS_POINTER: &[u8] = b"version https://git-lfs";

fn refuse_lfs_pointer(bytes: Vec<u8>) -> Result<Vec<u8>, Fault> {
    if bytes.starts_with(LFS_POINTER) {
        return Err(Fault::corrupt("file", "it is a Git LFS pointer; run `git lfs pull`"));
    }
    Ok(bytes)
}

/// The start of a file, which is enough to recognise it by.
fn read_head(path: &Path) -> Result<Vec<u8>, Error> {
    let mut head = Vec::new();
    File::open(path)
        .and_then(|file| file.take(512).read_to_end(&mut head))
        .map_err(Error::io(path))?;
    if head.starts_with(LFS_POINTER) {
        return Err(Error::LfsPointer { path: path.to_owned() });
    }
    Ok(head)
}

/// Reports how much of a download has been read.
struct Metered<'a, R> {
    source: R,
    done: u64,
    total: u64,
    progress: Progress<'a>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.done += count as u64;
        (self.progress)(self.done, self.total);
        Ok(count)
    }
}

fn metered<'a>(
    source: impl Read + 'a,
    total: u64,
    progress: Progress<'a>,
) -> impl io::BufRead + 'a {
    io::BufReader::with_capacity(256 << 10, Metered { source, done: 0, total, progress })
}
