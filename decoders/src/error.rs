//! What can go wrong: an [`Error`] stops the reading, a [`Problem`] costs one group or record.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

/// Why a cache could not be opened at all.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    /// A file could not be read.
    #[error("cannot read {}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    /// Nothing at the path looks like a cache.
    #[error(
        "no cache at {}; looked for main_file_cache.dat2 or .dat, 255/*.dat flat files, \
         *.flatcache, js5-*.jcache, a config jag, npc.dat with npc.idx, and a .zip or .tar.gz \
         download",
        path.display()
    )]
    NotACache { path: PathBuf },
    /// The folder holds more than one cache.
    #[error("{} holds {} caches; name one of them:{}", path.display(), found.len(), lines(found))]
    SeveralCaches { path: PathBuf, found: Vec<PathBuf> },
    /// A Git LFS pointer stands where the data should be.
    #[error(
        "{} is a Git LFS pointer, not the data; install Git LFS and run `git lfs pull` in its \
         repository",
        path.display()
    )]
    LfsPointer { path: PathBuf },
    /// A file that the layout needs is not there.
    #[error("{} is missing, and it {purpose}; copy the whole cache folder", path.display())]
    MissingFile { path: PathBuf, purpose: &'static str },
    /// A zip or tar download ends early or is corrupt.
    #[error("{} is truncated or corrupt ({cause}); download it again", path.display())]
    BadDownload { path: PathBuf, cause: String },
    /// The store is readable, and has no NPC definitions.
    #[error(
        "{} lists no NPCs in archive 18 or in archive 2, group 9, or holds none; the cache is cut short or only partly \
         downloaded, or its reference tables (idx255) are empty",
        path.display()
    )]
    NoNpcs { path: PathBuf },
    /// Damage leaves not one NPC to read.
    #[error("no NPC can be read from {}: {problem}", path.display())]
    Unreadable { path: PathBuf, problem: Problem },
}

fn lines(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| format!("\n  {}", path.display())).collect()
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    pub(crate) fn bad_download(path: &Path, cause: impl ToString) -> Self {
        Self::BadDownload { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// What is wrong with some bytes.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Fault {
    /// Payloads carry no length, so the rest of the record cannot be read.
    #[error(
        "unknown opcode {opcode} at byte {offset}; try --profile if this record comes from \
         another build"
    )]
    UnknownOpcode { opcode: u8, offset: usize },
    /// A payload is longer than what is left of the record.
    #[error("opcode {opcode} at byte {offset} runs past the end of the record")]
    Overrun { opcode: u8, offset: usize },
    /// The record has no closing opcode 0.
    #[error("the record ends at byte {offset} without its closing opcode 0")]
    Unterminated { offset: usize },
    /// The closing opcode 0 is not the last byte.
    #[error("{count} bytes follow the closing opcode 0 at byte {offset}")]
    TrailingBytes { count: usize, offset: usize },
    /// The reference table lists a group that the store does not hold.
    #[error("listed but not stored; the cache is only partly downloaded")]
    Missing,
    /// The stored bytes do not have the checksum that the reference table gives.
    #[error(
        "stale CRC (the table has {expected:08x}, the data {actual:08x}), as cache editors leave"
    )]
    StaleCrc { expected: u32, actual: u32 },
    /// The bytes leave something open, and one reading was taken.
    #[error("{detail}")]
    Assumed { detail: String },
    /// A size or a count is past a limit.
    #[error("{actual} {what} is past the limit of {limit}")]
    TooLarge { what: &'static str, actual: usize, limit: &'static str },
    /// A layer below the record breaks its format.
    #[error("corrupt {layer}: {detail}")]
    Corrupt { layer: &'static str, detail: String },
}

impl Fault {
    pub(crate) fn corrupt(layer: &'static str, detail: impl ToString) -> Self {
        Self::Corrupt { layer, detail: detail.to_string() }
    }

    pub(crate) fn check_size(bytes: usize) -> Result<usize, Self> {
        if bytes > crate::limits::MAX_GROUP_BYTES {
            return Err(Self::TooLarge { what: "bytes", actual: bytes, limit: "256 MiB a group" });
        }
        Ok(bytes)
    }

    /// A few words that are the same for all faults of one cause, to count them by.
    pub fn cause(&self) -> String {
        match self {
            Self::UnknownOpcode { opcode, .. } => format!("unknown opcode {opcode}"),
            Self::Overrun { opcode, .. } => format!("opcode {opcode} overruns its record"),
            Self::Unterminated { .. } => "record without an end".into(),
            Self::TrailingBytes { .. } => "bytes after a record's end".into(),
            Self::Missing => "group not downloaded".into(),
            Self::StaleCrc { .. } => "stale CRC".into(),
            Self::Assumed { .. } => "an assumption".into(),
            Self::TooLarge { limit, .. } => format!("past the limit of {limit}"),
            Self::Corrupt { layer, .. } => format!("corrupt {layer}"),
        }
    }
}

/// A [`Fault`] and where it is.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The NPC, when the fault is in one record. The fields before the fault are kept.
    pub npc: Option<u32>,
    /// Archive and group, when the cache has them.
    pub group: Option<(u8, u32)>,
    /// What is wrong.
    pub fault: Fault,
}

impl Problem {
    pub(crate) fn in_group(archive: u8, group: u32, fault: Fault) -> Self {
        Self { npc: None, group: Some((archive, group)), fault }
    }

    pub(crate) fn of_whole(fault: Fault) -> Self {
        Self { npc: None, group: None, fault }
    }

    /// Whether data was lost. If not, this is only a warning.
    pub fn is_damage(&self) -> bool {
        !matches!(self.fault, Fault::StaleCrc { .. } | Fault::Assumed { .. })
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.npc, self.group) {
            (Some(id), Some((archive, group))) => {
                write!(f, "NPC {id} (archive {archive}, group {group}): ")?;
            }
            (Some(id), None) => write!(f, "NPC {id}: ")?,
            (None, Some((crate::archives::TABLE_ARCHIVE, archive))) => {
                write!(f, "the reference table of archive {archive}: ")?;
            }
            (None, Some((archive, group))) => write!(f, "archive {archive}, group {group}: ")?,
            (None, None) => {}
        }
        self.fault.fmt(f)
    }
}

impl std::error::Error for Problem {}
