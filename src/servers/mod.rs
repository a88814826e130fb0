//! Servers' own files. Each format both reads and edits them, and most are mapping files.

mod field;
pub(crate) mod find;
mod json;
mod line_edit;
mod lostcity;
mod mapping;
mod matrix;
mod pi;
mod record;
mod scape2009;
pub(crate) mod tree;
mod void;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use encoding_rs::Encoding;
use npcstat_decoders::Game;

use crate::error::{Result, refuse};
use crate::report::{listed, suggestion};
use crate::stats::{Place, Row, Stat, Stats};

pub(crate) use field::{Change, Field};
pub(crate) use line_edit::MARK;
use record::Parsed;
pub(crate) use record::Record;

pub(crate) type Server = Arc<dyn Format>;

pub(crate) static BUILT_IN: LazyLock<Vec<Server>> = LazyLock::new(|| {
    let in_code: [Server; 5] = [
        Arc::new(matrix::Matrix::new()),
        Arc::new(void::Void::new()),
        Arc::new(scape2009::Scape2009::new()),
        Arc::new(lostcity::LostCity::new()),
        Arc::new(pi::Pi::new()),
    ];
    let mut all: Vec<Server> = mapping::presets().chain(in_code).collect();
    all.sort_by(|a, b| a.about().name.cmp(&b.about().name));
    all
});

pub(crate) fn built_in(name: &str) -> Option<Server> {
    BUILT_IN.iter().find(|server| server.about().name.eq_ignore_ascii_case(name)).cloned()
}

pub(crate) fn no_such_server(name: &str) -> String {
    let names = || BUILT_IN.iter().map(|server| server.about().name.as_str());
    format!("the servers built in are {}{}", listed(names()), suggestion(name, names()))
}

/// A server that is built in, or a mapping file.
pub(crate) fn named(name: &Path) -> Result<Server> {
    let text = name.to_string_lossy();
    match built_in(&text) {
        Some(server) => Ok(server),
        None if name.is_file() => mapping::read(name),
        None => refuse!("{text} is no server and no mapping file; {}", no_such_server(&text)),
    }
}

/// What is true of a server, whatever its syntax.
pub(crate) struct About {
    pub name: String,
    /// Whose ids it has, where names cannot tell.
    pub game: Option<Game>,
    pub parts: Vec<Part>,
    /// A record must have all five levels or none.
    pub has_level_sets: bool,
    pub max_id: u32,
    /// What its loader reads text as.
    pub encoding: &'static Encoding,
}

impl About {
    fn new(name: &str, parts: Vec<Part>) -> Self {
        Self {
            name: name.to_owned(),
            game: Some(Game::RuneScape),
            parts,
            has_level_sets: false,
            max_id: u16::MAX.into(),
            encoding: encoding_rs::UTF_8,
        }
    }

    /// Where its files are looked for.
    pub fn patterns(&self) -> String {
        listed(self.parts.iter().flat_map(|part| &part.files))
    }
}

/// One kind of file of a server. Where parts disagree about an NPC, the first counts.
pub(crate) struct Part {
    /// Patterns below the root. One that starts with `**/` may be anywhere.
    pub files: Vec<String>,
    pub fields: Vec<Field>,
    pub repeats: Repeats,
    /// Its numbers stand for level and bonus together, so they are no facts.
    pub holds_ratings: bool,
}

impl Part {
    fn new(files: &str, fields: Vec<Field>, repeats: Repeats) -> Self {
        Self { files: vec![files.to_owned()], fields, repeats, holds_ratings: false }
    }

    pub fn is_written(&self) -> bool {
        self.fields.iter().any(|field| field.is_written)
    }
}

/// What the loader makes of several records of one NPC.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeats {
    First,
    Last,
    /// A later one overrides just the values that it has.
    Merged,
    /// Each stands by itself, as spawns do.
    Apart,
}

pub(crate) trait Format: Send + Sync {
    fn about(&self) -> &About;

    /// Its mapping file, if it is one.
    fn mapping(&self) -> Option<&str> {
        None
    }

    /// Whether the text is that of this part, whatever the file is called.
    fn has_shape(&self, part: usize, path: &Path, text: &str) -> bool;

    /// Whether a file is this part's by its name alone.
    fn is_named_uniquely(&self, _part: usize) -> bool {
        true
    }

    fn read(&self, file: &SourceFile<'_>) -> Result<Parsed>;

    /// Adds to the records what other files say of them. Returns those files.
    fn settle(&self, _tree: &mut tree::Tree) -> Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }

    /// Turns what a record's fields hold into what that says of the monster.
    fn interpret(&self, _record: &Record, _held: &mut Stats) {}

    /// Which of a row's values belongs in a field, if the server would use any there.
    fn feed(&self, _record: Option<&Record>, field: &Field, _row: &Stats) -> Option<Stat> {
        Some(field.stat)
    }

    /// The edits that make these changes to a record, or why they cannot be made.
    fn edit(
        &self,
        file: &SourceFile<'_>,
        record: &Record,
        changes: &[Change<'_>],
    ) -> Result<Vec<Splice>, String>;

    /// The edit that adds these monsters, if a record of stats alone is a whole one.
    fn append(
        &self,
        _file: &SourceFile<'_>,
        _records: &[Record],
        _new: &[(&Row, Vec<Change<'_>>)],
    ) -> Option<Splice> {
        None
    }

    /// What the developer must know after this file changes.
    fn advice(&self, _file: &SourceFile<'_>) -> Vec<String> {
        Vec::new()
    }
}

pub(crate) struct SourceFile<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    pub place: Place,
    pub part: usize,
}

impl SourceFile<'_> {
    /// The line end that it uses, going by its first.
    fn newline(&self) -> &'static str {
        let is_crlf = self.text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        if is_crlf { "\r\n" } else { "\n" }
    }

    /// Where a slice of its text lies.
    fn span_of(&self, slice: &str) -> Range<usize> {
        let start = slice.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + slice.len()
    }
}

/// Text that takes the place of a range of bytes.
pub(crate) type Splice = (Range<usize>, String);
