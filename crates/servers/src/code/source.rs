//! A server's source files, and the words and the strings in them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use memchr::memmem::Finder;
use rayon::prelude::*;

use crate::syntax::tokens::{Token, closing, tokens};
use npcstat_core::files::{self, BUILD_FOLDERS};

const EXTENSIONS: [&str; 3] = ["java", "kt", "kts"];
/// The rest of a longer file is generated tables.
const LONGEST_FILE: u64 = 4 << 20;

pub(super) struct SourceFile {
    pub path: PathBuf,
    /// Its path from the server's root, with `/` in front and on every system.
    pub spelled: String,
    text: String,
}

impl SourceFile {
    pub fn tokens(&self) -> Vec<Token<'_>> {
        tokens(&self.text, self.spelled.ends_with(".kt") || self.spelled.ends_with(".kts"))
    }

    /// Whether the text has this anywhere, even in a comment. It is far quicker than making tokens.
    pub fn may_have(&self, finder: &Finder<'_>) -> bool {
        finder.find(self.text.as_bytes()).is_some()
    }
}

#[derive(Default)]
pub struct Source {
    pub(super) files: Vec<SourceFile>,
}

fn below<'a>(path: &'a Path, root: &Path) -> &'a Path {
    path.strip_prefix(root.strip_prefix(".").unwrap_or(root)).unwrap_or(path)
}

/// A client has combat code too, and so has a test, but no fight runs either.
pub(crate) fn is_elsewhere(path: &Path, root: &Path) -> bool {
    let mut folders = files::folder_of(below(path, root))
        .iter()
        .map(|name| name.to_string_lossy().to_lowercase());
    // Further down, `client` is the name of a package in many servers.
    folders.clone().take(2).any(|name| name.contains("client") || name.contains("runelite"))
        || folders.any(|name| name == "test" || BUILD_FOLDERS.contains(&name.as_str()))
}

impl Source {
    /// Reads the Java and the Kotlin among `paths`, and any file whose path ends in one of `others`.
    pub(crate) fn read(paths: &[PathBuf], root: &Path, others: &[&str]) -> Self {
        let read = |path: &PathBuf| {
            let is_code =
                path.extension().is_some_and(|own| EXTENSIONS.iter().any(|code| own == *code));
            if !(is_code || others.iter().any(|other| path.ends_with(other)))
                || is_elsewhere(path, root)
            {
                return None;
            }
            let bytes = files::read_start(path, LONGEST_FILE).ok()?;
            let text = String::from_utf8(bytes)
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
            Some(SourceFile {
                path: path.clone(),
                spelled: format!("/{}", below(path, root).display()).replace('\\', "/"),
                text,
            })
        };
        Self { files: paths.par_iter().filter_map(read).collect() }
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().map(|file| &file.path)
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    pub(super) fn with(&self, word: &str) -> Vec<&SourceFile> {
        let finder = Finder::new(word);
        self.files.par_iter().filter(|file| file.may_have(&finder)).collect()
    }

    /// The strings that have `part` in them, with `/` between folders.
    pub fn strings_with(&self, part: &str) -> Vec<String> {
        let of_file = |file: &&SourceFile| -> Vec<String> {
            let strings = file
                .tokens()
                .into_iter()
                .filter_map(Token::string)
                .filter(|text| text.contains(part));
            strings.map(|text| text.replace("\\\\", "/")).collect()
        };
        self.with(part).par_iter().flat_map_iter(of_file).collect()
    }

    /// The words and the strings of the files that have all of `words`, as a loader has its keys.
    pub(crate) fn words_beside(&self, words: &[&str]) -> HashSet<&str> {
        let mut found = HashSet::new();
        for file in words.first().map(|word| self.with(word)).unwrap_or_default() {
            let own: HashSet<&str> = file
                .tokens()
                .into_iter()
                .map(|token| token.string().unwrap_or(token.text))
                .collect();
            if words.iter().all(|word| own.contains(word)) {
                found.extend(own);
            }
        }
        found
    }

    /// The name and the constants of each enum that has one of these.
    pub(crate) fn enums_with(&self, wanted: &[&str]) -> Vec<(&str, Vec<&str>)> {
        let mut enums = Vec::new();
        for file in self
            .with("enum ")
            .into_iter()
            .filter(|file| wanted.iter().any(|word| file.text.contains(word)))
        {
            let tokens = file.tokens();
            for start in (0..tokens.len()).filter(|at| tokens[*at].text == "enum") {
                let name = tokens[start + 1..]
                    .iter()
                    .map(|token| token.text)
                    .find(|word| *word != "class")
                    .unwrap_or_default();
                let mut at = (start..tokens.len())
                    .find(|at| tokens[*at].text == "{")
                    .unwrap_or(tokens.len())
                    + 1;
                let mut constants = Vec::new();
                while let Some(token) =
                    tokens.get(at).filter(|token| ![";", "}"].contains(&token.text))
                {
                    constants.push(token.text);
                    at = closing(&tokens, at) + 1;
                }
                if constants.iter().any(|constant| wanted.contains(constant)) {
                    enums.push((name, constants));
                }
            }
        }
        enums
    }

    /// The words on each line that names a key, in the files that have all of `others` too.
    pub(crate) fn lines_naming(&self, key: &str, others: &[&str]) -> Vec<Vec<&str>> {
        let mut lines = Vec::new();
        for file in self
            .with(key)
            .into_iter()
            .filter(|file| others.iter().all(|other| file.text.contains(other)))
        {
            for line in file.tokens().chunk_by(|a, b| a.line == b.line) {
                let words: Vec<&str> =
                    line.iter().map(|token| token.string().unwrap_or(token.text)).collect();
                lines.extend(words.contains(&key).then_some(words));
            }
        }
        lines
    }
}
