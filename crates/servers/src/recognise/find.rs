//! Finding a server's files by their names and shapes, wherever a fork has moved them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::listing::Listing;
use crate::syntax::Syntax;
use crate::{BUILT_IN, Located, Part, Server};
use npcstat_core::error::{Error, Result, refuse};
use npcstat_core::files::view;
use npcstat_core::files::{self, BUILD_FOLDERS};

const SHAPED_EXTENSIONS: [&str; 6] = ["json", "jsonc", "txt", "toml", "cfg", "xml"];
const SOURCE_EXTENSIONS: [&str; 4] = ["java", "kt", "kts", "class"];

/// How many files of a part are looked at for its shape.
const SAMPLES: usize = 5;
/// A file of another name shows its shape in this many bytes, or not at all.
const BYTES_TO_SHOW_A_SHAPE: u64 = 1 << 18;

fn has_key(syntax: &Syntax, text: &str, key: &str) -> bool {
    match syntax {
        Syntax::Json if key == "{" => {
            text.trim_start_matches('\u{FEFF}').trim_start().starts_with('{')
        }
        Syntax::Json => text.contains(&format!("\"{key}\"")),
        Syntax::Xml => text.contains(&format!("<{key}>")) || text.contains(&format!(" {key}=")),
        _ => text.lines().any(|line| {
            line.trim_start()
                .strip_prefix(key)
                .is_some_and(|rest| rest.trim_start().starts_with('='))
        }),
    }
}

/// Whether a text has these keys. Of those joined by `|`, one is enough.
pub(super) fn has_keys(part: &Part, shape: &[String], text: &str) -> bool {
    !shape.is_empty()
        && shape.iter().all(|keys| keys.split('|').any(|key| has_key(&part.syntax, text, key)))
}

/// Whether the text is that of this part, whatever the file is called.
pub(super) fn has_shape_elsewhere(part: &Part, path: &Path, text: &str) -> bool {
    let (Syntax::Columns(columns), Some(count)) = (&part.syntax, part.columns) else {
        let is_toml = files::extension(path) == "toml";
        return is_toml == (part.syntax == Syntax::Toml)
            && has_keys(part, part.shape_elsewhere.as_ref().unwrap_or(&part.shape), text);
    };
    let mut first = None;
    let _ = part.syntax.read(text, &mut |line| {
        let (width, id) = (line.value.members().len(), line.value.text_at(&part.id));
        // After a word such as `npc`, more values are a description.
        let fits = if columns.word.is_some() { width >= count } else { width == count };
        first.get_or_insert(fits && id.is_some_and(|(id, _)| id.parse::<u32>().is_ok()));
    });
    first == Some(true)
}

/// How many folders two paths start with in common.
fn shared_depth(a: &Path, b: &Path) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

impl Listing<'_> {
    fn found(&self, server: &Server, home: PathBuf, is_named: bool, is_chosen: bool) -> Located {
        Located {
            server: server.clone(),
            home,
            files: Vec::new(),
            passed_over: Vec::new(),
            copies: Vec::new(),
            all_files: [].into(),
            is_named,
            is_chosen,
        }
    }

    /// A part's files, for each home that they imply.
    fn homes(&self, part: &Part, is_chosen: bool) -> BTreeMap<PathBuf, Vec<&Path>> {
        let mut homes: BTreeMap<PathBuf, Vec<&Path>> = BTreeMap::new();
        let mut matching: Vec<_> =
            part.files.iter().flat_map(|pattern| self.matching(&pattern.0)).collect();
        // A package of the server's source may have the name of another base's data folder.
        matching.retain(|(path, _)| {
            matches!(part.syntax, Syntax::Calls(_))
                || !SOURCE_EXTENSIONS.contains(&files::extension(path).as_str())
        });
        let has_records = |(path, _): &(&Path, PathBuf)| {
            part.section_start()
                .is_none_or(|start| view(&files::read(path).unwrap_or_default()).contains(&start))
        };
        for (path, home) in matching.into_par_iter().filter(has_records).collect::<Vec<_>>() {
            homes.entry(home).or_default().push(path);
        }
        let has_shape = |path: &&Path| {
            has_keys(part, &part.shape, &view(&files::read(path).unwrap_or_default()))
        };
        let is_trusted =
            part.is_named_uniquely() || part.section.is_some() || is_chosen && part.is_written();
        homes.retain(|_, paths| {
            paths.sort();
            paths.dedup();
            is_trusted || paths.iter().take(SAMPLES).any(has_shape)
        });
        homes
    }

    /// One for each copy of the server.
    fn by_name(&self, server: &Server, is_chosen: bool) -> Vec<Located> {
        let mut copies: Vec<Located> = Vec::new();
        for (at, part) in server.parts.iter().enumerate() {
            // A further kind of file is no server by itself, unless the user points at it.
            let may_stand_alone =
                at == 0 || copies.is_empty() && part.is_written() && (is_chosen || !self.is_folder);
            if copies.is_empty() && !may_stand_alone {
                continue;
            }
            let mut nearest: BTreeMap<usize, (usize, Vec<&Path>)> = BTreeMap::new();
            for (home, paths) in self.homes(part, is_chosen) {
                if may_stand_alone {
                    copies.push(self.found(server, home.clone(), true, is_chosen));
                }
                let depths = copies.iter().map(|copy| shared_depth(&copy.home, &home)).enumerate();
                let Some((copy, depth)) = depths.rev().max_by_key(|(_, depth)| *depth) else {
                    continue;
                };
                let copy = if may_stand_alone { copies.len() - 1 } else { copy };
                if nearest.get(&copy).is_none_or(|(best, _)| depth > *best) {
                    nearest.insert(copy, (depth, paths));
                }
            }
            for (copy, (_, paths)) in nearest {
                copies[copy].files.extend(paths.into_iter().map(|path| (path.to_owned(), at)));
            }
        }
        copies
    }

    /// For files that were renamed, or copied out of their place.
    fn by_shape(&self, servers: &[Server], is_chosen: bool) -> Vec<Located> {
        let parts_of = |path: &PathBuf| -> Vec<Option<usize>> {
            let extension = files::extension(path);
            if !(SHAPED_EXTENSIONS.contains(&extension.as_str())
                || extension.is_empty() && !self.is_folder)
            {
                return Vec::new();
            }
            let bytes = files::read_start(path, BYTES_TO_SHOW_A_SHAPE).unwrap_or_default();
            let text = view(&bytes);
            let fits = |(at, part): (usize, &Part)| {
                (at == 0 || part.is_written() && !part.overrides)
                    && has_shape_elsewhere(part, path, &text)
            };
            servers.iter().map(|server| server.parts.iter().enumerate().position(fits)).collect()
        };
        let mut found: Vec<Located> = servers
            .iter()
            .map(|server| self.found(server, self.root.clone(), false, is_chosen))
            .collect();
        let parts: Vec<_> = self.walk.files.par_iter().map(parts_of).collect();
        for (path, parts) in self.walk.files.iter().zip(parts) {
            for (one, part) in found.iter_mut().zip(parts) {
                one.files.extend(part.map(|part| (path.clone(), part)));
            }
        }
        found.retain(|one| {
            one.files.iter().any(|(_, part)| *part == 0 || is_chosen || !self.is_folder)
        });
        found
    }

    fn refuse_links_out(&self, found: &Located) -> Result<()> {
        for (path, _) in found.files.iter().filter(|(path, _)| self.is_folder && path.is_symlink())
        {
            if !path.canonicalize().is_ok_and(|target| target.starts_with(&self.root)) {
                refuse!(
                    "{} is a link that leads out of {}; remove it, or give a folder that holds both",
                    path.display(),
                    self.given.display()
                );
            }
        }
        Ok(())
    }

    /// The folders at or below `home` that were not looked into, and why.
    fn passed_over(&self, home: &Path) -> Vec<String> {
        let is_inside =
            |(path, _): &&(PathBuf, String)| self.root.join(self.below(path)).starts_with(home);
        self.walk
            .passed_over
            .iter()
            .filter(is_inside)
            .map(|(path, why)| format!("{} {why}", path.display()))
            .collect()
    }

    /// Takes out one of two files whose paths differ only in some folders in front, as `Data/cfg/npc.cfg`
    /// and `src/Data/cfg/npc.cfg` do. A server runs from the folder that has its `src`, or else from the root.
    fn set_copies_aside(&self, found: &mut Vec<Located>) -> Vec<PathBuf> {
        if matches!(&found[..], [only] if only.is_named) {
            return Vec::new();
        }
        let all: HashSet<&Path> =
            found.iter().flat_map(|one| &one.files).map(|(path, _)| self.below(path)).collect();
        let has_source = |folder: &Path| self.root.join(folder).join("src").is_dir();
        let mut dead = HashSet::new();
        for (&path, depth) in all.iter().flat_map(|path| [(path, 1), (path, 2)]) {
            let (front, rest): (PathBuf, PathBuf) =
                (path.iter().take(depth).collect(), path.iter().skip(depth).collect());
            // A shorter path may well be in several folders of one server.
            if rest.iter().count() > 2 && all.contains(rest.as_path()) {
                match (has_source(&front), has_source("".as_ref())) {
                    (true, true) => {}
                    (true, false) => drop(dead.insert(rest)),
                    (false, _) => drop(dead.insert(path.to_owned())),
                }
            }
        }
        let mut copies = Vec::new();
        for one in found.iter_mut().filter(|_| !dead.is_empty()) {
            copies.extend(
                one.files
                    .extract_if(.., |(path, _)| dead.contains(self.below(path)))
                    .map(|(path, _)| path),
            );
        }
        found.retain(|one| !one.files.is_empty());
        copies
    }

    /// No value that we could write would change one of Alter's fights.
    fn refuse_alter(&self) -> Result<()> {
        let has_record = |path: &&PathBuf| {
            files::extension(path) == "kt"
                && view(&files::read(path).unwrap_or_default()).contains("setCombatDef(\"")
        };
        if let Some(path) = self.walk.files.par_iter().find_first(has_record) {
            refuse!(
                "this is Alter, going by {}. Its levels never reach a fight, so every NPC fights with levels of 1 whatever its record says; have World.setNpcDefaults copy the levels, and take them from `npcstat estimate` on your cache",
                path.display()
            );
        }
        Ok(())
    }

    fn look(&self, choice: Option<&Server>, flag: &str) -> Result<Option<Located>> {
        let servers = choice.map_or(&BUILT_IN[..], std::slice::from_ref);
        let mut found: Vec<Located> = servers
            .par_iter()
            .flat_map_iter(|server| self.by_name(server, choice.is_some()))
            .collect();
        if found.is_empty() {
            if choice.is_none() {
                self.refuse_alter()?;
            }
            found = self.by_shape(servers, choice.is_some());
        }
        let copies = self.set_copies_aside(&mut found);
        if let [first, _, ..] = &found[..] {
            let list: String = found.iter().map(|one| format!("\n  {}", one.describe())).collect();
            let (path, count) = (files::shown(self.given), found.len());
            let message = if found.iter().all(|other| other.files == first.files) {
                format!(
                    "{path} fits {count} servers, and its contents do not show which; choose with {flag} NAME:{list}"
                )
            } else {
                format!(
                    "{path} holds {count} servers; give the folder of one, or choose with {flag} NAME:{list}"
                )
            };
            // Files that only have the keys of several bases are likely a fork's, which a draft can read.
            return Err(if first.is_named {
                Error::Invalid(message)
            } else {
                Error::Unrecognised(message)
            });
        }
        let Some(mut found) = found.pop() else { return Ok(None) };
        self.refuse_links_out(&found)?;
        found.passed_over = self.passed_over(&found.home);
        (found.copies, found.all_files) = (copies, self.walk.files.as_slice().into());
        Ok(Some(found))
    }
}

fn listing<'a>(path: &'a Path, choice: Option<&Server>) -> Listing<'a> {
    let patterns =
        choice.iter().flat_map(|server| &server.parts).flat_map(|part| part.files.iter());
    let floats = patterns.clone().all(|pattern| pattern.0.starts_with("**/"));
    let mut listing = Listing::new(path, if floats { &BUILD_FOLDERS } else { &[] });
    // A walk leaves out hidden folders, but a mapping may name a file in one.
    let hidden =
        patterns.filter(|pattern| pattern.0.split('/').any(|name| files::is_hidden(name.as_ref())));
    listing
        .walk
        .files
        .extend(hidden.map(|pattern| files::join(path, &pattern.0)).filter(|file| file.is_file()));
    listing
}

/// The one server at `path`, which is its file or any folder above its files. `flag` chooses one.
pub fn look(path: &Path, choice: Option<&Server>, flag: &str) -> Result<Option<Located>> {
    listing(path, choice).look(choice, flag)
}

/// As [`look`], where there must be one.
pub fn require(path: &Path, choice: Option<&Server>, flag: &str) -> Result<Located> {
    std::fs::metadata(path).map_err(Error::io(path))?;
    let listing = listing(path, choice);
    if let Some(found) = listing.look(choice, flag)? {
        return Ok(found);
    }
    let unseen: String = listing
        .passed_over(&listing.root)
        .iter()
        .take(5)
        .map(|line| format!("\n  {line}"))
        .collect();
    match choice {
        // A mapping's one file may be called anything.
        Some(server) if path.is_file() && !server.is_preset => Ok(Located {
            files: vec![(path.to_owned(), 0)],
            ..listing.found(server, listing.root.clone(), false, true)
        }),
        Some(server) => refuse!(
            "no {} files at {}; looked for {}{unseen}",
            server.name,
            path.display(),
            server.patterns()
        ),
        None => Err(Error::Unrecognised(format!(
            "no server that npcstat knows is at {}; `npcstat servers` lists them, and {flag} FILE takes a mapping of your own{unseen}",
            path.display()
        ))),
    }
}

/// How many folders above `start` the server's root is, going by where its files usually lie.
pub fn steps_to_root(found: &Located, start: &Path) -> usize {
    let (Ok(start), Some(Ok(file))) =
        (start.canonicalize(), found.files.first().map(|(path, _)| path.canonicalize()))
    else {
        return 0;
    };
    let is_root = |folder: &&Path| {
        found.server.about.folders.iter().any(|usual| file.starts_with(folder.join(usual)))
    };
    let root = file.ancestors().find(is_root).unwrap_or(&found.home);
    start.ancestors().position(|folder| folder == root).unwrap_or(0)
}
