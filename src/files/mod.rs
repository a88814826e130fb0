//! Reading users' files, and replacing them safely.

mod replace;
pub(crate) mod settings;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use encoding_rs::Encoding;
use walkdir::WalkDir;

use crate::error::{Error, Result};
pub(crate) use replace::{Replacement, Turn, replace, replace_all};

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
    /// A file is looked at before it is read, and a stream can be read only once.
    static STANDARD_INPUT: OnceLock<Vec<u8>> = OnceLock::new();
    let too_large = || Error::at(path.display(), "it is past the limit of 1 GiB; split it");
    let read_all = |source: &mut dyn Read, size: u64| {
        let mut bytes = Vec::with_capacity(size as usize);
        source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
        if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
    };
    if is_standard_stream(path) {
        let rest = read_all(&mut io::stdin(), 0)?;
        return Ok(STANDARD_INPUT.get_or_init(|| rest).clone());
    }
    let mut file = File::open(path).map_err(Error::io(path))?;
    match file.metadata().map_err(Error::io(path))?.len() {
        size if size > MAX_FILE_BYTES => Err(too_large()),
        size => read_all(&mut file, size),
    }
}

/// What messages call a file.
pub(crate) fn shown(path: &Path) -> std::path::Display<'_> {
    if is_standard_stream(path) { "standard input".as_ref() } else { path }.display()
}

/// Text in `encoding`, or in what a byte-order mark says.
pub(crate) fn decode(path: &Path, bytes: &[u8], encoding: &'static Encoding) -> Result<String> {
    match encoding.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, used, true) => Err(not_text(path, &text, used)),
    }
}

/// `text` is what came of decoding the file.
pub(crate) fn not_text(path: &Path, text: &str, encoding: &'static Encoding) -> Error {
    let line = text.lines().take_while(|line| !line.contains('\u{FFFD}')).count() + 1;
    let why = format!(
        "this is not {} text; save it as UTF-8, or name its encoding: for a CSV from Excel, \
         usually --encoding windows-1252",
        encoding.name()
    );
    Error::at(format_args!("{}, line {line}", path.display()), why)
}

/// For formats that are UTF-8 by definition, such as TOML.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    decode(path, &read(path)?, encoding_rs::UTF_8)
}

/// The files below a folder in name order, without the hidden ones and the `skipped` folders.
pub(crate) fn below(folder: &Path, skipped: &[&str]) -> Result<Vec<PathBuf>> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_skipped = skipped.iter().any(|name| entry.path().ends_with(name));
        entry.depth() == 0 || !(entry.is_hidden() || is_skipped && entry.file_type().is_dir())
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        let entry = entry.map_err(|error| Error::at(folder.display(), error))?;
        if entry.file_type().is_file() || entry.path().is_file() {
            files.push(entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned());
        }
    }
    Ok(files)
}

/// The folder that a file is in, which is `.` for a bare name.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(".".as_ref())
}

/// The file's name as it is spelled, for a page or a title.
pub(crate) fn short_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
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
