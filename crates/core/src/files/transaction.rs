//! Replacing many files as one change, which is whole or absent wherever it is cut off.
//!
//! Each new text is first written to a folder of drafts, beside a link to the old one. A file called
//! `intent` then lists the replacements, and they are made. The last one commits the change: until it
//! is made, [`Turn::recover`] puts every file back.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::replace::{flushed, give_to, patiently, replace_file, take_after, target_of};
use super::{RelativeNames, folder_of};
use crate::error::{Error, Result};

/// It is hidden, and apart from the server's files, as some servers load every file in their folder.
const DRAFTS: &str = ".npcstat-drafts";
const INTENT: &str = "intent";
const FORMAT: u32 = 1;
/// Flushing is mostly waiting for the disk, which many threads can share.
const FLUSHERS: usize = 16;

/// A file as it was read, and as it should be. `None` is no file.
pub struct Replacement<'a> {
    pub path: &'a Path,
    pub old: Option<&'a [u8]>,
    pub new: Option<&'a [u8]>,
}

/// The length and the checksum of a file. `None` is no file.
type Digest = Option<(usize, u32)>;

fn digest(bytes: Option<&[u8]>) -> Digest {
    bytes.map(|bytes| (bytes.len(), crc32fast::hash(bytes)))
}

#[derive(Serialize, Deserialize)]
struct Intent {
    npcstat_intent: u32,
    /// Each file's path from the folder that holds the drafts, and what it was and will be.
    files: Vec<(String, Digest, Digest)>,
}

/// What became of a change that was cut off.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Recovery {
    NotNeeded,
    Finished,
    RolledBack,
}

/// Files that were replaced and then edited, so that putting them back would lose the edit.
pub struct Stranded {
    pub files: Vec<PathBuf>,
    /// The change's last file, which was never replaced, and the text that it would have had.
    pub last: PathBuf,
    pub last_text: Option<Vec<u8>>,
}

/// Called before each change to the disk. An error takes the place of that change.
pub type Gate = Box<dyn Fn() -> io::Result<()> + Send + Sync>;

/// The sole right among runs of npcstat to change a folder's files. It ends with the process.
pub struct Turn {
    folder: PathBuf,
    drafts: PathBuf,
    /// Tests set it, to fail each operation in turn.
    pub gate: Option<Gate>,
    _lock: File,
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

fn read_if_there(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match patiently(|| fs::read(path)) {
        // No file has a name that the system cannot take.
        Err(error)
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::InvalidFilename) =>
        {
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

impl Replacement<'_> {
    fn refuse_if_changed(&self) -> io::Result<()> {
        if read_if_there(self.path)?.as_deref() == self.old {
            return Ok(());
        }
        Err(io::Error::other("it has changed since it was read; run this again"))
    }

    /// Makes this one replacement, which needs no intent.
    pub fn make_alone(&self) -> Result<()> {
        let _turn = Turn::take(folder_of(self.path))?;
        let outcome = self.refuse_if_changed().and_then(|()| match self.new {
            Some(new) => replace_file(self.path, |out| out.write_all(new)),
            None => patiently(|| fs::remove_file(self.path)),
        });
        outcome.map_err(Error::io(self.path))
    }
}

impl Turn {
    /// Waits for any other run.
    pub fn take(folder: &Path) -> Result<Self> {
        let lock = lock_file(folder).map_err(Error::io(folder))?;
        lock.lock().map_err(Error::io(folder))?;
        Ok(Self { folder: folder.into(), drafts: folder.join(DRAFTS), gate: None, _lock: lock })
    }

    /// Whether a change below this folder is under way, or was cut off.
    pub fn is_unfinished(folder: &Path) -> bool {
        folder.join(DRAFTS).join(INTENT).is_file()
    }

    fn attempt<T>(&self, operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
        if let Some(gate) = &self.gate {
            gate()?;
        }
        patiently(operation)
    }

    fn draft(&self, number: usize, side: &str) -> PathBuf {
        self.drafts.join(format!("{number}.{side}"))
    }

    /// Writes a file's new text among the drafts, and keeps its old one there.
    fn prepare(&self, number: usize, file: &Replacement<'_>) -> io::Result<()> {
        let target = target_of(file.path);
        if let Some(new) = file.new {
            let mut draft = self.attempt(|| File::create(self.draft(number, "new")))?;
            match fs::metadata(&target) {
                Ok(existing) => take_after(&draft, &target, &existing)?,
                Err(_) => give_to(&draft, &fs::metadata(folder_of(&target))?),
            }
            self.attempt(|| draft.write_all(new))?;
        }
        if file.old.is_some() && file.new.is_some() {
            // A link costs no space, so a full disk cannot stop the way back. Not every disk has links.
            let kept = self.draft(number, "old");
            self.attempt(|| {
                fs::hard_link(&target, &kept).or_else(|_| {
                    fs::copy(&target, &kept)?;
                    flush(&kept)
                })
            })?;
        }
        Ok(())
    }

    fn move_into_place(&self, draft: &Path, path: &Path) -> io::Result<()> {
        match self.attempt(|| fs::rename(draft, target_of(path))) {
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
                let bytes = fs::read(draft)?;
                replace_file(path, |out| out.write_all(&bytes))?;
                fs::remove_file(draft)
            }
            outcome => outcome,
        }
    }

    fn replace(&self, number: usize, file: &Replacement<'_>) -> Result<()> {
        let outcome = file.refuse_if_changed().and_then(|()| match file.new {
            Some(_) => self.move_into_place(&self.draft(number, "new"), file.path),
            // Where its old text is then shows whether it was we who removed it.
            None => self.move_into_place(file.path, &self.draft(number, "old")),
        });
        outcome.map_err(Error::io(file.path))
    }

    fn record_intent(&self, files: &[Replacement<'_>]) -> Result<()> {
        let mut names = RelativeNames::from(&self.folder)?;
        let mut intent = Intent { npcstat_intent: FORMAT, files: Vec::new() };
        for file in files {
            intent.files.push((names.of(file.path)?, digest(file.old), digest(file.new)));
        }
        let (path, text) = (self.drafts.join(INTENT), serde_json::to_vec(&intent));
        let text = text.map_err(|error| Error::at(path.display(), error))?;
        self.attempt(|| replace_file(&path, |out| out.write_all(&text)))
            .map_err(Error::io(&path))?;
        self.flush_folder(&self.drafts)?;
        self.flush_folder(&self.folder)
    }

    /// Makes the names in a folder last through a power cut. Windows does that by itself.
    fn flush_folder(&self, folder: &Path) -> Result<()> {
        if cfg!(windows) {
            return Ok(());
        }
        self.attempt(|| flushed(File::open(folder)?.sync_all())).map_err(Error::io(folder))
    }

    /// Replaces the files in their order. Call [`Self::recover`] afterwards, whatever the outcome.
    pub fn commit(&self, files: &[Replacement<'_>]) -> Result<()> {
        let Some((last, others)) = files.split_last() else { return Ok(()) };
        self.attempt(|| fs::create_dir(&self.drafts)).map_err(Error::io(&self.drafts))?;
        // With every draft written before the first is flushed, the disk has far less to do.
        let numbered = || files.par_iter().enumerate();
        numbered()
            .try_for_each(|(at, file)| self.prepare(at, file).map_err(Error::io(file.path)))?;
        let flushers = rayon::ThreadPoolBuilder::new().num_threads(FLUSHERS.min(files.len()));
        let flushers =
            flushers.build().map_err(|error| Error::at("cannot start threads", error))?;
        flushers.install(|| {
            numbered().filter(|(_, file)| file.new.is_some()).try_for_each(|(at, file)| {
                self.attempt(|| flush(&self.draft(at, "new"))).map_err(Error::io(file.path))
            })
        })?;

        self.record_intent(files)?;
        for (number, file) in others.iter().enumerate() {
            self.replace(number, file)?;
        }
        for folder in others.iter().map(|file| folder_of(file.path)).collect::<BTreeSet<_>>() {
            self.flush_folder(folder)?;
        }
        self.replace(others.len(), last)?;
        self.flush_folder(folder_of(last.path))
    }

    fn read_intent(&self) -> Result<Option<Intent>> {
        let path = self.drafts.join(INTENT);
        let Some(bytes) = read_if_there(&path).map_err(Error::io(&path))? else { return Ok(None) };
        match serde_json::from_slice::<Intent>(&bytes) {
            Ok(intent) if intent.npcstat_intent == FORMAT => Ok(Some(intent)),
            _ => Err(Error::at(
                path.display(),
                "a write was cut off, and this npcstat cannot read its record; run the npcstat that began it",
            )),
        }
    }

    /// Puts one file back. Says whether that could not be done, as it was edited after it was replaced.
    fn roll_back(&self, number: usize, path: &Path, old: Digest, new: Digest) -> io::Result<bool> {
        let (now, kept) = (digest(read_if_there(path)?.as_deref()), self.draft(number, "old"));
        let was_put_back = old.is_some() && !kept.exists();
        if now == old || was_put_back {
            return Ok(false);
        }
        if now != new {
            return Ok(new.is_some() && !self.draft(number, "new").exists());
        }
        match old {
            Some(_) => self.move_into_place(&kept, path)?,
            None => self.attempt(|| fs::remove_file(path))?,
        }
        Ok(false)
    }

    /// Ends the last change, and clears its drafts. It touches only files that `is_allowed` passes,
    /// as anyone may have put an intent into a download. `adopt` gives the text that the change's
    /// last file must have, now that some files cannot be put back.
    pub fn recover(
        &self,
        is_allowed: &dyn Fn(&Path) -> bool,
        adopt: &dyn Fn(&Stranded) -> Result<Vec<u8>>,
    ) -> Result<Recovery> {
        let mut recovery = Recovery::NotNeeded;
        if let Some(intent) = self.read_intent()? {
            recovery = self.settle(&intent, is_allowed, adopt)?;
            let path = self.drafts.join(INTENT);
            self.attempt(|| fs::remove_file(&path)).map_err(Error::io(&path))?;
        }
        if self.drafts.exists() {
            self.attempt(|| fs::remove_dir_all(&self.drafts)).map_err(Error::io(&self.drafts))?;
        }
        Ok(recovery)
    }

    fn settle(
        &self,
        intent: &Intent,
        is_allowed: &dyn Fn(&Path) -> bool,
        adopt: &dyn Fn(&Stranded) -> Result<Vec<u8>>,
    ) -> Result<Recovery> {
        let Some(((last, _, last_new), others)) = intent.files.split_last() else {
            return Ok(Recovery::Finished);
        };
        let (last, last_draft) = (self.folder.join(last), self.draft(others.len(), "new"));
        let now = read_if_there(&last).map_err(Error::io(&last))?;
        if digest(now.as_deref()) == *last_new || last_new.is_some() && !last_draft.exists() {
            return Ok(Recovery::Finished);
        }
        let mut paths = intent.files.iter().map(|(name, ..)| self.folder.join(name));
        if let Some(path) = paths.find(|path| !is_allowed(path)) {
            let why = format!(
                "it lists {}, which is no file of this server; run this in the folder that holds both, or delete it",
                path.display()
            );
            return Err(Error::at(self.drafts.display(), why));
        }
        let mut files = Vec::new();
        for (number, (name, old, new)) in others.iter().enumerate().rev() {
            let path = self.folder.join(name);
            if self.roll_back(number, &path, *old, *new).map_err(Error::io(&path))? {
                files.push(path);
            }
        }
        if !files.is_empty() {
            let last_text = read_if_there(&last_draft).map_err(Error::io(&last_draft))?;
            let text = adopt(&Stranded { files, last: last.clone(), last_text })?;
            self.attempt(|| replace_file(&last, |out| out.write_all(&text)))
                .map_err(Error::io(&last))?;
        }
        Ok(Recovery::RolledBack)
    }
}

fn flush(path: &Path) -> io::Result<()> {
    flushed(File::options().write(true).open(path)?.sync_data())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_since_it_was_read_stops_the_whole_change() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = ["a.json", "b.json"].map(|name| folder.path().join(name));
        fs::write(&first, "as read").unwrap();
        fs::write(&second, "edited meanwhile").unwrap();
        let replacement = |path| Replacement { path, old: Some(b"as read"), new: Some(b"ours") };
        let turn = Turn::take(folder.path()).unwrap();
        let error = turn.commit(&[replacement(&first), replacement(&second)]).unwrap_err();
        assert!(error.to_string().contains("changed since it was read"));
        assert!(turn.recover(&|_| false, &|_| unreachable!()).is_err());
        assert_eq!(turn.recover(&|_| true, &|_| unreachable!()).unwrap(), Recovery::RolledBack);
        assert_eq!(fs::read_to_string(&first).unwrap(), "as read");
        assert_eq!(fs::read_to_string(&second).unwrap(), "edited meanwhile");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
