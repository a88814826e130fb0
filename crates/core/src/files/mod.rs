//! Reading users' files, and replacing them safely.

mod replace;
pub mod settings;
mod transaction;
mod view;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use encoding_rs::Encoding;
use walkdir::WalkDir;

use crate::error::{Error, Result};
pub use replace::{create, is_read_only, replace};
pub use transaction::{Recovery, Replacement, Stranded, Turn};
pub use view::{newline, view};

/// Folders into which builds copy the data, or in which tests keep their own.
pub const BUILD_FOLDERS: [&str; 5] =
    ["build", "target", "node_modules", "out/production", "src/test"];
const MAX_FILE_BYTES: u64 = 1 << 30;

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// The extension in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The file's name in lower case.
pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A whole file, or standard input for `-`.
pub fn read(path: &Path) -> Result<Vec<u8>> {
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

/// At most so many bytes from the start of a file.
pub fn read_start(path: &Path, most: u64) -> Result<Vec<u8>> {
    if is_standard_stream(path) {
        return read(path);
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(most).read_to_end(&mut bytes))
        .map_err(Error::io(path))?;
    Ok(bytes)
}

/// A path below a folder, without a leading `./`.
pub fn join(folder: &Path, path: impl AsRef<Path>) -> PathBuf {
    if folder == Path::new(".") { path.as_ref().to_owned() } else { folder.join(path) }
}

/// The way from `root` to `path`, with the separator that works on every system.
pub fn relative(path: &Path, root: &Path) -> Result<String> {
    let whole = |path: &Path| path.canonicalize().map_err(Error::io(path));
    // A link keeps its own name.
    let path = match path.file_name() {
        Some(name) => whole(folder_of(path))?.join(name),
        None => whole(path)?,
    };
    for (up, above) in whole(root)?.ancestors().enumerate() {
        if let Ok(rest) = path.strip_prefix(above) {
            let parts: Vec<_> = std::iter::repeat_n("..".into(), up)
                .chain(rest.iter().map(|part| part.to_string_lossy()))
                .collect();
            return Ok(if parts.is_empty() { ".".into() } else { parts.join("/") });
        }
    }
    Ok(path.display().to_string())
}

/// As [`relative`], for many files in few folders.
pub struct RelativeNames {
    root: PathBuf,
    folders: HashMap<PathBuf, String>,
}

impl RelativeNames {
    pub fn from(root: &Path) -> Result<Self> {
        Ok(Self { root: root.canonicalize().map_err(Error::io(root))?, folders: HashMap::new() })
    }

    pub fn of(&mut self, file: &Path) -> Result<String> {
        let folder = folder_of(file);
        if !self.folders.contains_key(folder) {
            let whole = folder.canonicalize().map_err(Error::io(folder))?;
            self.folders.insert(folder.to_owned(), relative(&whole, &self.root)?);
        }
        Ok(match self.folders[folder].as_str() {
            "." => short_name(file),
            folder => format!("{folder}/{}", short_name(file)),
        })
    }
}

/// The first line that version control left in a file which it could not merge.
pub fn merge_marker(text: &str) -> Option<usize> {
    let is_marker = |line: &str| ["<<<<<<<", ">>>>>>>"].iter().any(|mark| line.starts_with(mark));
    text.lines().position(|line| is_marker(line) || line == "=======").map(|at| at + 1)
}

/// What messages call a file.
pub fn shown(path: &Path) -> std::path::Display<'_> {
    if is_standard_stream(path) { "standard input".as_ref() } else { path }.display()
}

/// Text in `encoding`, or in what a byte-order mark says.
pub fn decode(path: &Path, bytes: &[u8], encoding: &'static Encoding) -> Result<String> {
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
pub fn read_text(path: &Path) -> Result<String> {
    decode(path, &read(path)?, encoding_rs::UTF_8)
}

/// What is below a folder in name order, without hidden files.
#[derive(Default)]
pub struct Walk {
    pub files: Vec<PathBuf>,
    /// The folders that were not looked into, and why.
    pub passed_over: Vec<(PathBuf, String)>,
}

impl Walk {
    pub fn below(folder: &Path, skipped: &[&str]) -> Self {
        let is_wanted = |entry: &walkdir::DirEntry| {
            let is_skipped = entry.file_type().is_dir()
                && skipped.iter().any(|name| entry.path().ends_with(name));
            entry.depth() == 0 || !(is_hidden(entry.file_name()) || is_skipped)
        };
        let plain = |path: &Path| path.strip_prefix(".").unwrap_or(path).to_owned();
        let mut walk = Self::default();
        for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.file_type().is_file() || entry.path().is_file() => {
                    walk.files.push(plain(entry.path()))
                }
                Ok(entry) if entry.depth() > 0 && entry.path().is_dir() => {
                    walk.passed_over.push((
                        plain(entry.path()),
                        "is a link to a folder, which is neither read nor written".into(),
                    ));
                }
                Ok(_) => {}
                Err(error) => {
                    let why = error.io_error().map_or(error.to_string(), ToString::to_string);
                    walk.passed_over.push((
                        plain(error.path().unwrap_or(folder)),
                        format!("cannot be read ({why})"),
                    ));
                }
            }
        }
        walk
    }
}

/// Whether a walk passes over this name. RS Mod and OpenRune keep their files in `.data`.
pub fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") && name != ".data"
}

/// The folder that a file is in, which is `.` for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(".".as_ref())
}

/// The file's name as it is spelled, for a page or a title.
pub fn short_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
}

/// Turns byte offsets into line numbers.
pub struct Lines(Vec<usize>);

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
