//! Choosing a reader for a file, by its name and its shape.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result, refuse};
use crate::facts::{BAD_CELL, Fact, Facts, Place, Unread, table};
use crate::files;
use crate::report::Report;
use crate::servers::{self, SourceFile};
use crate::stats::Scale;

/// In a folder, files with other extensions are passed over.
const EXTENSIONS: &[&str] = &[
    "csv",
    "tsv",
    "txt",
    "json",
    "jsonl",
    "ndjson",
    "xlsx",
    "xlsm",
    "wiki",
    "wikitext",
    "mediawiki",
    "xml",
];

pub(crate) struct Loader<'a> {
    pub hit_scale: Option<Scale>,
    pub report: &'a mut Report,
    /// Gets the path of every file that is read.
    pub inputs: &'a mut Vec<PathBuf>,
}

/// What has been read so far. A server's records can refer to those of its other files.
#[derive(Default)]
struct Found {
    facts: Vec<Fact>,
    records: [Vec<servers::Record>; servers::ALL.len()],
    context: servers::Context,
}

impl Loader<'_> {
    /// Reads a file, standard input for `-`, or a folder with all that is below it.
    pub fn load(&mut self, path: &Path) -> Result<Facts> {
        let is_folder = path.is_dir();
        let is_readable = |file: &PathBuf| {
            EXTENSIONS.contains(&files::extension(file).as_str())
                && !files::name(file).starts_with("~$")
                || servers::ALL.iter().any(|server| server.is_named_like_its_file(file))
        };
        let paths = if is_folder { files::below(path)? } else { vec![path.to_owned()] };
        let mut found = Found::default();
        for file in paths.into_iter().filter(|file| !is_folder || is_readable(file)) {
            match self.read(&file, &mut found) {
                Ok(()) => self.inputs.push(file),
                Err(Unread::NotFacts(why)) if is_folder => {
                    self.report.warn("a file without facts", why)
                }
                Err(Unread::Broken(error)) if is_folder => {
                    self.report.damage("a file that cannot be read", error.to_string())
                }
                Err(Unread::Broken(error)) => return Err(error),
                Err(Unread::NotFacts(why) | Unread::AmbiguousScale(why)) => refuse!("{why}"),
            }
        }
        let mut facts = found.facts;
        for records in &found.records {
            facts.extend(servers::facts(records));
        }
        if is_folder && facts.is_empty() {
            refuse!("{} holds no table, wiki page or server file with facts", path.display());
        }
        if facts.is_empty() {
            self.report
                .warn("a file without facts", format!("{} describes no monster", path.display()));
        }
        Ok(Facts { source: path.display().to_string(), facts })
    }

    fn read(&mut self, path: &Path, found: &mut Found) -> Result<(), Unread> {
        let bytes = files::read(path)?;
        let place = Place::file(
            if files::is_standard_stream(path) { "standard input".as_ref() } else { path }
                .display(),
        );
        let mut tables = table::Reader { hit_scale: self.hit_scale, report: self.report };
        if bytes.starts_with(b"PK\x03\x04") {
            found.facts.extend(tables.xlsx(&place, &bytes)?);
            return Ok(());
        }
        if bytes.starts_with(b"\xD0\xCF\x11\xE0") {
            return Err(Error::at(
                place,
                "this is an old or an encrypted workbook; save it as .xlsx or CSV",
            )
            .into());
        }
        let text = files::decode(path, &bytes)?;
        drop(bytes);
        let file = SourceFile { path, text: &text, place };
        if let Some(at) = servers::ALL.iter().position(|server| server.recognises(&file)) {
            let parsed = servers::ALL[at].read(&file, &mut found.context)?;
            parsed.problems.into_iter().for_each(|problem| self.report.damage(BAD_CELL, problem));
            found.records[at].extend(parsed.records);
            return Ok(());
        }

        let facts = crate::facts::read_text(path, &file.place, &text, &mut tables)?;
        found.facts.extend(facts);
        Ok(())
    }
}
