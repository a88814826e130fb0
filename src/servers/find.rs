//! Recognising a server by the names and the shapes of its files, wherever a fork has moved them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use rayon::prelude::*;

use super::{BUILT_IN, Server};
use crate::error::{Result, refuse};
use crate::files;

/// Folders into which builds copy the data, or in which tests keep their own.
const SKIPPED: [&str; 5] = ["build", "target", "node_modules", "out/production", "src/test"];
/// Below one of these, files of one extension are all one server's.
const DATA_FOLDERS: [&str; 2] = ["data", "scripts"];
const SHAPED_EXTENSIONS: [&str; 5] = ["json", "jsonc", "txt", "toml", "cfg"];
/// How many files of a part are looked at for its shape.
const SAMPLES: usize = 5;

const OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: false,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// A server's files, not yet read.
pub(crate) struct Found {
    pub server: Server,
    /// The folder that holds all its files, and none that it loads whatever their names.
    pub home: PathBuf,
    /// Each with its part.
    pub files: Vec<(PathBuf, usize)>,
    /// The files are called what its loader calls them, and were not only told by their shape.
    pub is_named: bool,
    /// The user named the server.
    pub is_chosen: bool,
}

struct Listing<'a> {
    given: &'a Path,
    /// The same folder, or that of the one file, without links.
    root: PathBuf,
    /// Each file as messages name it, and below `root`.
    files: Vec<(PathBuf, PathBuf)>,
}

fn text_of(path: &Path) -> String {
    let bytes = files::read(path).unwrap_or_default();
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}

impl<'a> Listing<'a> {
    fn new(given: &'a Path, skipped: &[&str]) -> Result<Self> {
        let (folder, paths) = match given.is_dir() {
            true => (given, files::below(given, skipped)?),
            false => (given.parent().unwrap_or(given), vec![given.to_owned()]),
        };
        let entry = |path: PathBuf| {
            let below = path.strip_prefix(folder).unwrap_or(&path).to_owned();
            (path, below)
        };
        let root = Path::new(".").join(folder).canonicalize().unwrap_or_default();
        Ok(Self { given, root, files: paths.into_iter().map(entry).collect() })
    }

    /// The files that match, each with the home that it implies.
    fn matching(&self, text: &str) -> Vec<(&Path, PathBuf)> {
        let floating = text.strip_prefix("**/");
        let own = floating.unwrap_or(text);
        let name = own.rsplit('/').next().unwrap_or(own);
        let (Ok(pattern), Ok(name)) = (Pattern::new(own), Pattern::new(name)) else {
            return Vec::new();
        };
        let home = |below: &Path| {
            below.file_name().filter(|own| name.matches_path_with(own.as_ref(), OPTIONS))?;
            match floating {
                Some(tail) if tail.starts_with("*.") => {
                    let is_data =
                        |folder: &&Path| DATA_FOLDERS.contains(&files::name(folder).as_str());
                    Some(
                        self.root
                            .join(below.ancestors().filter(is_data).last().unwrap_or("".as_ref())),
                    )
                }
                Some(_) => {
                    let whole = self.root.join(below);
                    let is_above = |folder: &&Path| {
                        whole
                            .strip_prefix(folder)
                            .is_ok_and(|rest| pattern.matches_path_with(rest, OPTIONS))
                    };
                    whole.ancestors().skip(1).find(is_above).map(Path::to_owned)
                }
                None => (!self.given.is_dir() || pattern.matches_path_with(below, OPTIONS))
                    .then(|| self.root.clone()),
            }
        };
        self.files.iter().filter_map(|(path, below)| Some((path.as_path(), home(below)?))).collect()
    }

    /// One for each copy of the server.
    fn by_name(&self, server: &Server, is_chosen: bool) -> Vec<Found> {
        let parts = &server.about().parts;
        let mut copies: Vec<Found> = Vec::new();
        let mut is_there = false;
        for (at, part) in parts.iter().enumerate() {
            let mut homes: BTreeMap<PathBuf, Vec<&Path>> = BTreeMap::new();
            for pattern in &part.files {
                self.matching(pattern)
                    .into_iter()
                    .for_each(|(path, home)| homes.entry(home).or_default().push(path));
            }
            let is_trusted = server.is_named_uniquely(at) || is_chosen && part.is_written();
            homes.retain(|_, paths| {
                is_trusted
                    || paths
                        .iter()
                        .take(SAMPLES)
                        .any(|path| server.has_shape(at, path, &text_of(path)))
            });
            is_there |= !homes.is_empty() && (part.is_written() || at == 0);
            for (copy, (home, mut paths)) in homes.into_iter().enumerate() {
                if copies.len() == copy {
                    copies.push(Found {
                        server: server.clone(),
                        home,
                        files: Vec::new(),
                        is_named: true,
                        is_chosen,
                    });
                }
                paths.sort();
                paths.dedup();
                copies[copy].files.extend(paths.into_iter().map(|path| (path.to_owned(), at)));
            }
        }
        if is_there { copies } else { Vec::new() }
    }

    /// For files that were renamed, or copied out of their place.
    fn by_shape(&self, servers: &[Server], is_chosen: bool) -> Vec<Found> {
        let new = |server: &Server| Found {
            server: server.clone(),
            home: self.root.clone(),
            files: Vec::new(),
            is_named: false,
            is_chosen,
        };
        let mut found: Vec<Found> = servers.iter().map(new).collect();
        for (path, _) in &self.files {
            let extension = files::extension(path);
            if !(SHAPED_EXTENSIONS.contains(&extension.as_str())
                || extension.is_empty() && !self.given.is_dir())
            {
                continue;
            }
            let text = text_of(path);
            for Found { server, files, .. } in &mut found {
                let parts = &server.about().parts;
                let fits = |at: &usize| {
                    (*at == 0 || parts[*at].is_written()) && server.has_shape(*at, path, &text)
                };
                files.extend((0..parts.len()).find(fits).map(|part| (path.clone(), part)));
            }
        }
        found.retain(|found| !found.files.is_empty());
        found
    }

    fn refuse_links_out(&self, found: &Found) -> Result<()> {
        let leads_out = |path: &&PathBuf| {
            path.is_symlink()
                && !path.canonicalize().is_ok_and(|target| target.starts_with(&self.root))
        };
        match found.files.iter().map(|(path, _)| path).find(leads_out) {
            Some(path) if self.given.is_dir() => refuse!(
                "{} is a link that leads out of {}; remove it, or give a folder that holds both",
                path.display(),
                self.given.display()
            ),
            _ => Ok(()),
        }
    }
}

impl Found {
    /// Such as `darkan, 2596 files in data/npcs/combatdefs`.
    pub fn describe(&self) -> String {
        let paths = || self.files.iter().map(|(path, _)| path);
        let Some(first) = paths().next() else { return self.server.about().name.clone() };
        let common = first.ancestors().find(|above| paths().all(|path| path.starts_with(above)));
        let common = common.filter(|common| *common != Path::new("")).unwrap_or(".".as_ref());
        match self.files.len() {
            1 => format!("{}, in {}", self.server.about().name, files::shown(first)),
            count => {
                format!("{}, in {count} files below {}", self.server.about().name, common.display())
            }
        }
    }
}

/// The one server at `path`, which is its file or any folder above its files. `flag` chooses one.
pub(crate) fn look(path: &Path, choice: Option<&Server>, flag: &str) -> Result<Option<Found>> {
    let servers = choice.map_or(&BUILT_IN[..], std::slice::from_ref);
    let mut patterns =
        servers.iter().flat_map(|server| &server.about().parts).flat_map(|part| &part.files);
    let floats = patterns.all(|pattern| pattern.starts_with("**/"));
    let listing = Listing::new(path, if floats { &SKIPPED } else { &[] })?;
    let mut found: Vec<Found> = servers
        .par_iter()
        .flat_map_iter(|server| listing.by_name(server, choice.is_some()))
        .collect();
    if found.is_empty() {
        found = listing.by_shape(servers, choice.is_some());
    }
    if let [first, rest @ ..] = &found[..]
        && !rest.is_empty()
    {
        let list: String = found.iter().map(|one| format!("\n  {}", one.describe())).collect();
        let (path, count) = (files::shown(path), found.len());
        match rest.iter().all(|other| other.files == first.files) {
            true => refuse!(
                "{path} fits {count} servers, and its shape does not settle which; choose with {flag} NAME:{list}"
            ),
            false => refuse!(
                "{path} holds {count} servers; give the folder of one, or choose with {flag} NAME:{list}"
            ),
        }
    }
    found.iter().try_for_each(|found| listing.refuse_links_out(found))?;
    Ok(found.pop())
}

/// As [`look`], where there must be one.
pub(crate) fn require(path: &Path, choice: Option<&Server>, flag: &str) -> Result<Found> {
    std::fs::metadata(path).map_err(crate::Error::io(path))?;
    match (look(path, choice, flag)?, choice) {
        (Some(found), _) => Ok(found),
        // A mapping's one file may be called anything.
        (None, Some(server))
            if path.is_file()
                && server.mapping().is_some()
                && super::built_in(&server.about().name).is_none() =>
        {
            let home = Listing::new(path, &[])?.root;
            Ok(Found {
                server: server.clone(),
                home,
                files: vec![(path.to_owned(), 0)],
                is_named: false,
                is_chosen: true,
            })
        }
        (None, Some(server)) => {
            let about = server.about();
            refuse!(
                "no {} files at {}; looked for {}",
                about.name,
                path.display(),
                about.patterns()
            )
        }
        (None, None) => refuse!(
            "no server that npcstat knows is at {}; `npcstat servers` lists them, and {flag} FILE takes a mapping of your own",
            path.display()
        ),
    }
}
