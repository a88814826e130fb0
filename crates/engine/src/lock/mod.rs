//! `npcstat.lock`: each value that npcstat wrote, where it came from, what was there before, and
//! the owner's consent to it.

mod entry;
mod file;
pub mod migrate;
mod read;
mod stored;
mod write;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use entry::{
    Allowed, Consent, Container, Entry, History, Input, Locked, Source, State, Written,
};
pub use entry::{checksum, value_of};
pub use file::{BETWEEN_IDS, Header, InputNames, Keep, Line, plain_key};
use npcstat_core::error::{Error, Result};
use npcstat_core::files::{self, RelativeNames, Stranded};
pub use write::LineRef;

pub const NAME: &str = "npcstat.lock";

#[derive(Default)]
pub struct Lock {
    pub path: PathBuf,
    /// As it was read, if it was.
    pub bytes: Option<Vec<u8>>,
    /// Where it was read from, if that is a folder that it must leave.
    pub stray: Option<PathBuf>,
    pub header: Header,
    pub lines: Vec<Line>,
}

impl Lock {
    pub fn empty(root: &Path) -> Self {
        Self { path: files::join(root, NAME), ..Self::default() }
    }

    fn read(path: &Path) -> Result<Self> {
        Self::parse(path, files::read(path)?)
    }

    fn parse(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        let (header, lines) = read::read(&String::from_utf8_lossy(&bytes))
            .map_err(|why| Error::at(path.display(), why))?;
        Ok(Self { path: path.to_owned(), bytes: Some(bytes), stray: None, header, lines })
    }

    /// The lock after a write that was rolled back but for some files, which keep our values.
    pub fn text_after(stranded: &Stranded) -> Result<Vec<u8>> {
        let path = &stranded.last;
        let old = if path.exists() { Self::read(path)? } else { Self::default() };
        let new = match &stranded.last_text {
            Some(text) => Self::parse(path, text.clone())?,
            None => Self::default(),
        };
        let mut names = RelativeNames::from(files::folder_of(path))?;
        let files: Vec<_> = stranded.files.iter().filter_map(|file| names.of(file).ok()).collect();
        let is_stranded =
            |line: &&Line| line.file.as_ref().is_some_and(|file| files.contains(file));
        let mut lines: Vec<&Line> = new.lines.iter().filter(is_stranded).collect();
        let keys: HashSet<_> = lines.iter().map(|line| (&line.section, &line.key)).collect();
        for line in &old.lines {
            let is_outdated = line.file.is_none() && keys.contains(&(&line.section, &line.key));
            if !is_stranded(&line) && !is_outdated {
                lines.push(line);
            }
        }
        let header = if old.bytes.is_some() { &old.header } else { &new.header };
        Ok(header.text_with(lines.into_iter().map(LineRef::from).collect()).into_bytes())
    }

    /// The nearest one in or above a folder.
    pub fn above(folder: &Path) -> Result<Option<Self>> {
        let mut paths = folder.ancestors().map(|folder| folder.join(NAME));
        paths.find(|path| path.is_file()).map(|path| Self::read(&path)).transpose()
    }

    /// Whether it is about the server in `home`, and not another copy. `None` if it does not say.
    pub fn is_about(&self, home: &Path) -> Option<bool> {
        let own = files::folder_of(&self.path).join(self.header.home.as_ref()?);
        // Files that have been moved are still those that it is about.
        let Ok(own) = own.canonicalize() else { return Some(true) };
        Some(own.starts_with(home) || home.starts_with(&own))
    }

    /// What this lock calls a file of corrections.
    pub fn name_for(&self, corrections: &Path) -> Arc<Input> {
        let way = files::relative(corrections, files::folder_of(&self.path)).unwrap_or_default();
        Arc::new(Input {
            name: files::short_name(corrections),
            place: Some(crc32fast::hash(way.as_bytes())),
        })
    }
}
