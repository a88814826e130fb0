//! Replacing one file so that it is either as it was or whole, whatever happens.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder};

use super::folder_of;
use crate::error::{Error, Result};

/// Through a link, it is the target that is meant.
pub(super) fn target_of(path: &Path) -> PathBuf {
    if path.is_symlink() { fs::canonicalize(path).unwrap_or(path.into()) } else { path.into() }
}

/// Gives a draft the owner, the permissions and the extended attributes of the file that it will replace.
pub(super) fn take_after(draft: &File, path: &Path, existing: &Metadata) -> io::Result<()> {
    if existing.permissions().readonly() {
        let why = "it is read-only; make it writable, and run this again";
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, why));
    }
    give_to(draft, existing);
    copy_attributes(path, draft);
    draft.set_permissions(existing.permissions())
}

/// Windows' errors for a file that another program holds: access denied, and a sharing or a lock violation.
const HELD_ON_WINDOWS: [i32; 3] = [5, 32, 33];

/// On Windows, a virus scanner or an indexer holds a file for a moment, so this tries again.
pub(super) fn patiently<T>(operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let is_busy = |error: &io::Error| {
        cfg!(windows) && error.raw_os_error().is_some_and(|code| HELD_ON_WINDOWS.contains(&code))
    };
    let waits =
        ExponentialBuilder::default().with_min_delay(Duration::from_millis(10)).with_max_times(8);
    match operation.retry(waits).when(is_busy).call() {
        Err(error) if is_busy(&error) => Err(io::Error::new(
            error.kind(),
            "it is open in another program; close it there, and run this again",
        )),
        outcome => outcome,
    }
}

/// Writes a draft beside the file, and moves it into place once it is on the disk.
pub(super) fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let target = target_of(path);
    let mut draft = tempfile::Builder::new()
        .prefix(".npcstat")
        .make_in(folder_of(&target), |path| File::create_new(path))?;
    if let Ok(existing) = fs::metadata(&target) {
        take_after(draft.as_file(), &target, &existing)?;
    }
    write(draft.as_file_mut())?;
    flushed(draft.as_file().sync_data())?;
    let mut draft = draft.into_temp_path();
    patiently(|| fs::rename(&draft, &target))?;
    draft.disable_cleanup(true);
    Ok(())
}

/// Some file systems, such as network shares, cannot flush, and the bytes reach them all the same.
pub(super) fn flushed(outcome: io::Result<()>) -> io::Result<()> {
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
pub(super) fn give_to(file: &File, owner: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, Some(owner.uid()), Some(owner.gid()))
        .or_else(|_| fchown(file, None, Some(owner.gid())));
}

/// On Windows, a file takes its rights from its folder.
#[cfg(not(unix))]
pub(super) fn give_to(_: &File, _: &Metadata) {}

/// An ACL is one of them. Not every disk has them, and some are the system's to set, so a failure is passed over.
#[cfg(unix)]
fn copy_attributes(from: &Path, to: &File) {
    use xattr::FileExt;
    // A new file takes its folder's default ACL, which the old one may not have had.
    let _ = to.remove_xattr("system.posix_acl_access");
    for name in xattr::list(from).into_iter().flatten() {
        if let Ok(Some(value)) = xattr::get(from, &name) {
            let _ = to.set_xattr(&name, &value);
        }
    }
}

#[cfg(not(unix))]
fn copy_attributes(_: &Path, _: &File) {}

/// The stream that a path such as `/dev/stdout` stands for. The shell may have opened it on a file,
/// which is then written where the shell left off.
#[cfg(unix)]
fn open_stream(path: &Path) -> Option<io::Result<File>> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;
    let named = fs::metadata(path).ok()?;
    for stream in
        [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()]
            .into_iter()
            .flatten()
    {
        let stream = File::from(stream);
        if stream.metadata().is_ok_and(|own| (own.dev(), own.ino()) == (named.dev(), named.ino())) {
            return Some(Ok(stream));
        }
    }
    let is_descriptor = path.starts_with("/dev/fd") || path.starts_with("/proc");
    is_descriptor.then(|| File::options().append(true).open(path))
}

#[cfg(not(unix))]
fn open_stream(_: &Path) -> Option<io::Result<File>> {
    None
}

pub fn is_read_only(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.permissions().readonly())
}

/// Writes a file unless there is one, and says whether it did.
pub fn create(path: &Path, text: &str) -> Result<bool> {
    let is_new = fs::symlink_metadata(path).is_err();
    if is_new {
        replace(path, |out| out.write_all(text.as_bytes()))?;
    }
    Ok(is_new)
}

/// The file keeps its permissions. A device, a pipe or a standard stream is written to as it is.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let is_device = fs::metadata(path).is_ok_and(|existing| !existing.is_file());
    let stream =
        open_stream(path).or_else(|| is_device.then(|| File::options().write(true).open(path)));
    let outcome = match stream {
        Some(stream) => stream.and_then(|mut stream| write(&mut stream)),
        None => replace_file(path, write),
    };
    outcome.map_err(Error::io(path))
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
}
