//! The files below a path, and which of them a mapping's pattern means.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use npcstat_core::files::{self, Walk};

/// Below one of these, files of one extension are all one server's.
const DATA_FOLDERS: [&str; 2] = ["data", "scripts"];
/// What npcstat itself keeps in a server's folder.
const OWN_FILES: [&str; 3] = ["npcstat.lock", "npcstat.toml", "npcstat-server.toml"];
const OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: false,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

pub(super) struct Listing<'a> {
    pub given: &'a Path,
    pub is_folder: bool,
    /// The same folder, or that of the one file, without links.
    pub root: PathBuf,
    pub walk: Walk,
}

impl<'a> Listing<'a> {
    pub fn new(given: &'a Path, skipped: &[&str]) -> Self {
        let is_folder = given.is_dir();
        let mut walk = if is_folder {
            Walk::below(given, skipped)
        } else {
            Walk { files: vec![given.to_owned()], ..Walk::default() }
        };
        walk.files.retain(|path| !OWN_FILES.iter().any(|own| path.ends_with(own)));
        let root = if is_folder { given } else { files::folder_of(given) }
            .canonicalize()
            .unwrap_or_default();
        Self { given, is_folder, root, walk }
    }

    /// A path of the walk, from the root.
    pub fn below<'p>(&self, path: &'p Path) -> &'p Path {
        let folder = if self.is_folder { self.given } else { files::folder_of(self.given) };
        path.strip_prefix(folder.strip_prefix(".").unwrap_or(folder)).unwrap_or(path)
    }

    /// The folder in which a pattern starts, if it matches this file.
    fn home(&self, below: &Path, pattern: &Pattern, floats: bool) -> Option<PathBuf> {
        if !floats {
            return (!self.is_folder || pattern.matches_path_with(below, OPTIONS))
                .then(|| self.root.clone());
        }
        if pattern.as_str().starts_with("*.") {
            let is_data = |folder: &&Path| DATA_FOLDERS.contains(&files::name(folder).as_str());
            return Some(
                self.root.join(below.ancestors().filter(is_data).last().unwrap_or("".as_ref())),
            );
        }
        let whole = self.root.join(below);
        let is_above = |folder: &&Path| {
            whole.strip_prefix(folder).is_ok_and(|rest| pattern.matches_path_with(rest, OPTIONS))
        };
        whole.ancestors().skip(1).find(is_above).map(Path::to_owned)
    }

    /// The files that match, each with the home that it implies.
    pub fn matching(&self, text: &str) -> Vec<(&Path, PathBuf)> {
        let floating = text.strip_prefix("**/");
        let own = floating.unwrap_or(text);
        let name = own.rsplit('/').next().unwrap_or(own);
        let ending = name.rsplit(['*', '?', ']']).next().unwrap_or_default().as_bytes();
        let (Ok(pattern), Ok(name)) = (Pattern::new(own), Pattern::new(name)) else {
            return Vec::new();
        };
        // Most files lack the pattern's ending or its folders, which is far quicker to see than a match.
        let has =
            |path: &Path, folder: &str| path.iter().any(|own| own.eq_ignore_ascii_case(folder));
        let mut folders: Vec<&str> = own.rsplit('/').skip(1).collect();
        folders.retain(|folder| {
            self.is_folder && !folder.contains(['*', '?', '[']) && !has(&self.root, folder)
        });
        let mut found = Vec::new();
        for path in &self.walk.files {
            let bytes = path.as_os_str().as_encoded_bytes();
            let is_named = bytes[bytes.len().saturating_sub(ending.len())..]
                .eq_ignore_ascii_case(ending)
                && path
                    .file_name()
                    .is_some_and(|own| name.matches_path_with(own.as_ref(), OPTIONS));

            if is_named
                && folders.iter().all(|folder| has(path, folder))
                && let Some(home) = self.home(self.below(path), &pattern, floating.is_some())
            {
                found.push((path.as_path(), home));
            }
        }
        found
    }
}
