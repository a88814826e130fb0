//! Replacing files so that each is either as it was or whole, whatever happens.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder};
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
    /// That of the file, or of the folder of a new one, whose owner it gets.
    owner: Option<Metadata>,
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
        if existing.as_ref().is_some_and(|file| file.permissions().readonly()) {
            return Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "it is read-only; make it writable, and run this again",
            ));
        }
        let folder = drafts.unwrap_or(folder_of(&target));
        let mut draft = tempfile::Builder::new()
            .prefix(".npcstat")
            .make_in(folder, |path| File::create_new(path))?;
        write(draft.as_file_mut())?;
        let permissions = existing.as_ref().map(Metadata::permissions);
        // Only a file in a server takes after its folder. Any other new one is the user's own.
        let owner = existing.or_else(|| drafts.and(fs::metadata(folder_of(&target)).ok()));
        Ok(Self { path: draft.into_temp_path(), target, permissions, owner })
    }

    /// Moves it into place once it is on the disk, if `is_due` then agrees.
    fn commit(mut self, is_due: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let file = File::options().write(true).open(&self.path)?;
        if let Some(owner) = &self.owner {
            give_to(&file, owner);
        }
        if let Some(permissions) = self.permissions {
            file.set_permissions(permissions)?;
        }
        flushed(file.sync_data())?;
        drop(file);
        is_due()?;
        // On Windows, a virus scanner or an indexer holds a new file for a moment.
        let is_busy =
            |error: &io::Error| cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied;
        let waits = ExponentialBuilder::default()
            .with_min_delay(Duration::from_millis(10))
            .with_max_times(8);
        match (|| fs::rename(&self.path, &self.target)).retry(waits).when(is_busy).call() {
            Err(error) if is_busy(&error) => Err(io::Error::new(
                error.kind(),
                "it is open in another program; close it there, and run this again",
            )),
            Err(error) => Err(error),
            Ok(()) => {
                self.path.disable_cleanup(true);
                Ok(())
            }
        }
    }
}

/// Some file systems, such as network shares, cannot flush, and the bytes reach them all the same.
fn flushed(outcome: io::Result<()>) -> io::Result<()> {
    match outcome {
        Err(error)
            if matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput) =>
        {
            Ok(())
        }
        outcome => outcome,
    }
}

/// Only root may give a file away. Anyone else can still keep its group.
#[cfg(unix)]
fn give_to(file: &File, owner: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, Some(owner.uid()), Some(owner.gid()))
        .or_else(|_| fchown(file, None, Some(owner.gid())));
}

/// On Windows, a file takes its rights from its folder.
#[cfg(not(unix))]
fn give_to(_: &File, _: &Metadata) {}

pub(crate) fn is_read_only(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.permissions().readonly())
}

/// Writes a file unless there is one, and says whether it did.
pub(crate) fn create(path: &Path, text: &str) -> Result<bool> {
    let is_new = fs::symlink_metadata(path).is_err();
    if is_new {
        replace(path, |out| out.write_all(text.as_bytes()))?;
    }
    Ok(is_new)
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

/// A file as it was read, and as it should be. `None` is no file.
pub(crate) struct Replacement<'a> {
    pub path: &'a Path,
    pub old: Option<&'a [u8]>,
    pub new: Option<&'a [u8]>,
}

impl Replacement<'_> {
    fn draft(&self, drafts: Option<&Path>) -> io::Result<Option<Draft>> {
        self.new.map(|new| Draft::write(self.path, drafts, |out| out.write_all(new))).transpose()
    }

    fn refuse_if_changed(&self) -> io::Result<()> {
        if fs::read(self.path).ok().as_deref() == self.old {
            return Ok(());
        }
        Err(io::Error::other("it has changed since it was read; run this again"))
    }

    fn commit(&self, draft: Option<Draft>) -> io::Result<()> {
        let Some(draft) = draft else {
            return self.refuse_if_changed().and_then(|()| fs::remove_file(self.path));
        };
        let is_beside_file = draft.path.parent() == draft.target.parent();
        match draft.commit(|| self.refuse_if_changed()) {
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices && !is_beside_file => {
                self.commit(self.draft(None)?)
            }
            outcome => outcome,
        }
    }
}

/// Replaces each file that has not changed since it was read, and returns the failures. The drafts
/// have a folder of their own, as some servers load every file in theirs.
pub(crate) fn replace_all(turn: &Turn, files: &[Replacement<'_>]) -> Result<Vec<(PathBuf, Error)>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let writers = rayon::ThreadPoolBuilder::new().num_threads(WRITERS.min(files.len())).build();
    let writers = writers.map_err(|error| Error::at("cannot start threads", error))?;
    fs::create_dir_all(&turn.drafts).map_err(Error::io(&turn.drafts))?;
    // With every draft written before the first is flushed, the disk has far less to do.
    let drafts: Vec<_> = files.par_iter().map(|file| file.draft(Some(&turn.drafts))).collect();
    let failure = |(file, draft): (&Replacement<'_>, io::Result<_>)| {
        let error = draft.and_then(|draft| file.commit(draft)).err()?;
        Some((file.path.to_owned(), Error::io(file.path)(error)))
    };
    let failures = writers.install(|| files.par_iter().zip(drafts).filter_map(failure).collect());
    let _ = fs::remove_dir(&turn.drafts);
    Ok(failures)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flush_that_is_not_supported_is_no_error() {
        assert!(flushed(Err(io::ErrorKind::Unsupported.into())).is_ok());
        assert!(flushed(Err(io::ErrorKind::InvalidInput.into())).is_ok());
        assert!(flushed(Err(io::ErrorKind::StorageFull.into())).is_err());
    }

    #[test]
    fn a_file_that_changed_since_it_was_read_stays() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("npcs.json");
        fs::write(&path, "edited meanwhile").unwrap();
        let stale = Replacement { path: &path, old: Some(b"as read"), new: Some(b"ours") };
        let failures = replace_all(&Turn::take(folder.path()).unwrap(), &[stale]).unwrap();
        assert!(failures[0].1.to_string().contains("changed since it was read"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "edited meanwhile");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
