//! Finding and reading a server's files.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result, refuse};
use crate::facts::Place;
use crate::files;
use crate::report::Report;
use crate::servers::{Context, Parsed, Server, SourceFile};

/// Folders into which builds copy the data.
const BUILD_FOLDERS: [&str; 3] = ["build", "target", "node_modules"];

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

pub(super) struct ServerFile {
    pub path: PathBuf,
    /// Every byte of it, a byte-order mark included.
    pub text: String,
    pub parsed: Parsed,
}

impl ServerFile {
    pub fn source(&self) -> SourceFile<'_> {
        let text = self.text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.text);
        SourceFile { path: &self.path, text, place: Place::file(self.path.display()) }
    }

    fn open(path: &Path) -> Result<Self> {
        let text = String::from_utf8(files::read(path)?)
            .map_err(|_| Error::at(path.display(), "this is not UTF-8 text"))?;
        Ok(Self { path: path.to_owned(), text, parsed: Parsed::default() })
    }
}

/// `path` is the server's file, or any folder above its files.
fn find(server: &dyn Server, path: &Path) -> Result<Vec<PathBuf>> {
    let is_recognised = |file: &ServerFile| server.recognises(&file.source());
    if !path.is_dir() {
        let is_its_file =
            server.is_named_like_its_file(path) || is_recognised(&ServerFile::open(path)?);
        return Ok(is_its_file.then(|| path.to_owned()).into_iter().collect());
    }
    let is_built = |file: &PathBuf| {
        file.strip_prefix(path).is_ok_and(|below| {
            below.iter().any(|part| BUILD_FOLDERS.iter().any(|name| part == *name))
        })
    };
    let all: Vec<_> = files::below(path)?.into_iter().filter(|file| !is_built(file)).collect();
    let named: Vec<_> =
        all.iter().filter(|file| server.is_named_like_its_file(file)).cloned().collect();
    if !named.is_empty() {
        return Ok(named);
    }
    // A folder of files that were copied out of their place: those of the same extension count too.
    let is_json = |file: &&PathBuf| files::extension(file) == "json";
    let any_recognised = all
        .iter()
        .filter(is_json)
        .any(|file| ServerFile::open(file).is_ok_and(|file| is_recognised(&file)));
    let is_candidate = |file: &&PathBuf| {
        ServerFile::open(file).is_ok_and(|file| {
            is_recognised(&file)
                || serde_json::from_str::<serde::de::IgnoredAny>(&file.text).is_err()
        })
    };
    Ok(all
        .iter()
        .filter(is_json)
        .filter(|file| any_recognised && is_candidate(file))
        .cloned()
        .collect())
}

/// A file that does not parse is reported and left out.
pub(super) fn read(
    server: &dyn Server,
    path: &Path,
    report: &mut Report,
) -> Result<Vec<ServerFile>> {
    const LEFT_ALONE: &str = "a file that does not parse";
    let paths = find(server, path)?;
    if paths.is_empty() {
        refuse!("no {} files at {}; looked for {}", server.name(), path.display(), server.home());
    }
    let (mut context, mut read) = (Context::default(), Vec::new());
    for path in paths {
        let parsed = ServerFile::open(&path).and_then(|file| {
            Ok(ServerFile { parsed: server.read(&file.source(), &mut context)?, ..file })
        });
        match parsed.map(|file| (file.parsed.problems.first().cloned(), file)) {
            Ok((None, file)) => {
                file.parsed
                    .hazards
                    .iter()
                    .for_each(|hazard| report.warn("a line that trips the server", hazard.clone()));
                read.push(file);
            }
            Ok((Some(problem), _)) => {
                report.damage(LEFT_ALONE, format!("{problem}; the file is left alone"))
            }
            Err(error) => report.damage(LEFT_ALONE, format!("{error}; the file is left alone")),
        }
    }
    Ok(read)
}
