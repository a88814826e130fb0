//! Reading users' files, and replacing them safely.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::error::{Error, Result};

const MAX_FILE_BYTES: u64 = 1 << 30;

pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// The extension in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The file's name in lower case.
pub(crate) fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A whole file, or standard input for `-`.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let too_large = || Error::at(path.display(), "it is past the limit of 1 GiB; split it");
    let source: Box<dyn Read> = if is_standard_stream(path) {
        Box::new(io::stdin())
    } else {
        let file = File::open(path).map_err(Error::io(path))?;
        if file.metadata().map_err(Error::io(path))?.len() > MAX_FILE_BYTES {
            return Err(too_large());
        }
        Box::new(file)
    };
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// UTF-8, or what a byte-order mark says.
pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let line = text.lines().take_while(|line| !line.contains('\u{FFFD}')).count() + 1;
            let place = format!("{}, line {line}", path.display());
            Err(Error::at(place, "this is not UTF-8 text; save the file as UTF-8"))
        }
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    decode(path, &read(path)?)
}

/// The files below a folder in name order, without the hidden ones.
pub(crate) fn below(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_visible = |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.is_hidden();
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let path = entry.map_err(|error| Error::at(folder.display(), error))?.into_path();
        if path.is_file() {
            files.push(path);
        }
    }
    Ok(files)
}

/// Leaves the file either as it was or whole, whatever happens, and keeps its permissions.
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    // Through a link, it is the target that is meant.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let existing = fs::metadata(&target).ok();
    let replace = || {
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return write(&mut File::options().write(true).open(&target)?);
        }
        let folder = target.parent().filter(|folder| *folder != Path::new(""));
        let create = |path: &Path| File::create_new(path);
        let mut builder = tempfile::Builder::new();
        let mut draft =
            builder.prefix(".npcstat").make_in(folder.unwrap_or(".".as_ref()), create)?;
        if let Some(metadata) = &existing {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        write(draft.as_file_mut())?;
        draft.as_file().sync_data()?;
        draft.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(Error::io(path))
}

/// Replaces each file by itself, and returns the failures. Many threads share the wait for the disk.
pub(crate) fn replace_all(contents: &[(&Path, &[u8])]) -> Vec<Error> {
    let replace_each = |share: &[(&Path, &[u8])]| -> Vec<Error> {
        share
            .iter()
            .filter_map(|(path, bytes)| replace(path, |out| out.write_all(bytes)).err())
            .collect()
    };
    std::thread::scope(|scope| {
        let shares = contents.chunks(contents.len().div_ceil(16).max(1));
        let threads: Vec<_> =
            shares.map(|share| scope.spawn(move || replace_each(share))).collect();
        threads
            .into_iter()
            .flat_map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    })
}

/// Turns byte offsets into line numbers.
pub(crate) struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        let ends_line =
            |(at, end): &(usize, &str)| *end == "\n" || !text[at + 1..].starts_with('\n');
        Self(text.match_indices(['\n', '\r']).filter(ends_line).map(|(at, _)| at).collect())
    }

    pub fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|end| *end < offset) + 1
    }
}
