//! Replacing files so that each is either as it was or whole, whatever happens.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tempfile::TempPath;

use super::folder_of;
use crate::error::{Error, Result};

const DRAFTS: &str = ".npcstat-drafts";
/// Most of a replacement is waiting for the disk, which many threads can share.
const WRITERS: usize = 16;

/// A file's new content, not yet in its place. Dropping it removes it.
struct Draft {
    path: TempPath,
    target: PathBuf,
    permissions: Option<Permissions>,
}

impl Draft {
    /// Writes one in `drafts`, or else beside the file.
    fn write(
        path: &Path,
        drafts: Option<&Path>,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Self> {
        // Through a link, it is the target that is meant.
        let (target, existing) = match fs::symlink_metadata(path).ok() {
            Some(link) if link.is_symlink() => (
                fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
                fs::metadata(path).ok(),
            ),
            existing => (path.to_owned(), existing),
        };
        let folder = drafts.unwrap_or(folder_of(&target));
        let mut draft = tempfile::Builder::new()
            .prefix(".npcstat")
            .make_in(folder, |path| File::create_new(path))?;
        write(draft.as_file_mut())?;
        Ok(Self {
            path: draft.into_temp_path(),
            target,
            permissions: existing.map(|file| file.permissions()),
        })
    }

    /// Moves it into place once it is on the disk, if `is_due` then agrees.
    fn commit(self, is_due: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let file = File::options().write(true).open(&self.path)?;
        self.permissions.map(|permissions| file.set_permissions(permissions)).transpose()?;
        file.sync_data()?;
        drop(file);
        is_due()?;
        self.path.persist(&self.target).map_err(|failure| match failure.error.kind() {
            io::ErrorKind::PermissionDenied if cfg!(windows) => io::Error::new(
                failure.error.kind(),
                "it is read-only, or open in another program; close it there, and run this again",
            ),
            _ => failure.error,
        })
    }
}

/// The file keeps its permissions. A device or a pipe is written to as it is.
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let outcome = match fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        true => File::options().write(true).open(path).and_then(|mut device| write(&mut device)),
        false => Draft::write(path, None, write).and_then(|draft| draft.commit(|| Ok(()))),
    };
    outcome.map_err(Error::io(path))
}

/// The sole right among runs of npcstat to change a folder's files. It ends with the process.
pub(crate) struct Turn {
    drafts: PathBuf,
    _lock: File,
}

impl Turn {
    /// Waits for any other run, and clears away what an interrupted one left.
    pub fn take(folder: &Path) -> Result<Self> {
        let take = || {
            let lock = lock_file(folder)?;
            lock.lock()?;
            let drafts = folder.join(DRAFTS);
            let _ = fs::remove_dir_all(&drafts);
            Ok(Self { drafts, _lock: lock })
        };
        take().map_err(Error::io(folder))
    }
}

#[cfg(not(windows))]
fn lock_file(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Windows cannot lock a folder, so a file outside the server stands for it.
#[cfg(windows)]
fn lock_file(folder: &Path) -> io::Result<File> {
    let name = crc32fast::hash(folder.canonicalize()?.as_os_str().as_encoded_bytes());
    let path = std::env::temp_dir().join(format!("npcstat-{name:08x}.lock"));
    File::options().create(true).truncate(false).write(true).open(path)
}

/// A file as it was read, or `None` if there was none, and as it should be.
pub(crate) struct Replacement<'a> {
    pub path: &'a Path,
    pub old: Option<&'a [u8]>,
    pub new: &'a [u8],
}

impl Replacement<'_> {
    fn draft(&self, drafts: Option<&Path>) -> io::Result<Draft> {
        Draft::write(self.path, drafts, |out| out.write_all(self.new))
    }

    fn commit(&self, draft: io::Result<Draft>) -> io::Result<()> {
        let is_unchanged = || match fs::read(self.path).ok().as_deref() == self.old {
            true => Ok(()),
            false => Err(io::Error::other("it has changed since it was read; run this again")),
        };
        match draft?.commit(is_unchanged) {
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
                self.draft(None)?.commit(is_unchanged)
            }
            outcome => outcome,
        }
    }
}

/// Replaces each file that has not changed since it was read, and returns the failures. The drafts
/// have a folder of their own, as some servers load every file in theirs.
pub(crate) fn replace_all(turn: &Turn, files: &[Replacement<'_>]) -> Result<Vec<Error>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let writers = rayon::ThreadPoolBuilder::new().num_threads(WRITERS.min(files.len())).build();
    let writers = writers.map_err(|error| Error::at("cannot start threads", error))?;
    fs::create_dir_all(&turn.drafts).map_err(Error::io(&turn.drafts))?;
    // With every draft written before the first is flushed, the disk has far less to do.
    let drafts: Vec<_> = files.par_iter().map(|file| file.draft(Some(&turn.drafts))).collect();
    let failure = |(file, draft): (&Replacement<'_>, _)| {
        file.commit(draft).map_err(Error::io(file.path)).err()
    };
    let failures = writers.install(|| files.par_iter().zip(drafts).filter_map(failure).collect());
    let _ = fs::remove_dir(&turn.drafts);
    Ok(failures)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_since_it_was_read_stays() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("npcs.json");
        fs::write(&path, "edited meanwhile").unwrap();
        let stale = Replacement { path: &path, old: Some(b"as read"), new: b"ours" };
        let failures = replace_all(&Turn::take(folder.path()).unwrap(), &[stale]).unwrap();
        assert!(failures[0].to_string().contains("changed since it was read"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "edited meanwhile");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
