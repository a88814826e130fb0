//! The files below a root that may describe NPCs, with those of one shape together.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::keys::{is_id, words};
use super::sheet::{Sheet, suffix};
use crate::code::Source;
use npcstat_core::files::{self, BUILD_FOLDERS, Walk};
use npcstat_core::messages::printable;
use npcstat_core::messages::{Concern, Diagnostics, counted, listed};

const EXTENSIONS: [&str; 12] =
    ["ini", "json", "jsonc", "json5", "toml", "xml", "txt", "cfg", "csv", "tsv", "npc", "def"];
/// Code, and formats that a mapping has no syntax for.
const OUT_OF_REACH: [&str; 11] =
    ["kts", "kt", "java", "groovy", "py", "rb", "js", "ts", "yml", "yaml", "sql"];
const OF_NPCS: [&str; 7] = ["npc", "mob", "monster", "combat", "creature", "bestiary", "boss"];
const OF_OTHER_THINGS: [&str; 14] = [
    "drop",
    "loot",
    "spawn",
    "item",
    "shop",
    "object",
    "dialog",
    "weapon",
    "equipment",
    "player",
    "character",
    "save",
    "backup",
    "examine",
];
/// A client has tables of monsters too, which no fight reads.
const OF_CLIENTS: [&str; 2] = ["client", "runelite"];
const HEALTH: [&str; 5] = ["hitpoints", "lifepoints", "maxhit", "max_hit", "\"hp\""];
const LARGEST_FILE: u64 = 64 << 20;
/// Where a path says nothing, so many files of its folder are looked into, and so far.
const SAMPLES: usize = 8;
const SAMPLED_BYTES: u64 = 1 << 14;
/// More kinds of file than any server has. It bounds the work on a folder of oddments.
const MOST_SHEETS: usize = 200;

pub(super) struct Scan<'a> {
    root: &'a Path,
    /// From the root.
    files: Vec<PathBuf>,
    read: usize,
    /// Lost City and its forks keep their ids apart from the records.
    has_pack: bool,
    pub sheets: Vec<Sheet>,
    pub source: Source,
}

/// Whether a path is about NPCs, going by the innermost of its names that says anything.
fn is_about_npcs(path: &Path) -> Option<bool> {
    let has = |name: &str, starts: &[&str]| {
        words(name).iter().any(|word| starts.iter().any(|start| word.starts_with(start)))
    };
    let mut names: Vec<String> = path.iter().map(|name| name.to_string_lossy().into()).collect();
    if names.iter().any(|name| has(name, &OF_CLIENTS) || name.starts_with("npcstat")) {
        return Some(false);
    }
    names.push(suffix(path));
    for name in names.iter().rev() {
        if has(name, &OF_OTHER_THINGS) {
            return Some(false);
        }
        if has(name, &OF_NPCS) {
            return Some(true);
        }
    }
    None
}

fn speaks_of_health(path: &Path) -> bool {
    let start = files::read_start(path, SAMPLED_BYTES).unwrap_or_default();
    let text = String::from_utf8_lossy(&start).to_lowercase();
    HEALTH.iter().any(|word| text.contains(word))
}

impl<'a> Scan<'a> {
    pub fn of(root: &'a Path, report: &mut Diagnostics) -> Self {
        let walk = Walk::below(root, &BUILD_FOLDERS);
        let start = root.strip_prefix(".").unwrap_or(root);
        let below = |path: &PathBuf| path.strip_prefix(start).unwrap_or(path).to_owned();
        let files: Vec<PathBuf> = walk.files.iter().map(below).collect();
        let has_pack = files.iter().any(|path| path.ends_with("npc.pack"));
        let mut scan = Self {
            root,
            files,
            read: 0,
            has_pack,
            sheets: Vec::new(),
            source: Source::read(&walk.files, root, &[]),
        };
        let candidates = scan.candidates();
        let outcomes: Vec<_> = candidates.par_iter().map(|path| scan.read(path)).collect();
        scan.read = outcomes.len();
        for outcome in outcomes {
            match outcome {
                Ok(sheet) => scan.add(sheet),
                Err(why) => report.add(Concern::Undrafted, format!("{why}; it is passed over")),
            }
        }
        scan
    }

    fn candidates(&self) -> Vec<&PathBuf> {
        let is_readable = |path: &&PathBuf| {
            EXTENSIONS.contains(&files::extension(path).as_str())
                && path.to_str().is_some_and(|path| !path.contains(':'))
        };
        let judged: Vec<(&PathBuf, Option<bool>)> = self
            .files
            .par_iter()
            .filter(is_readable)
            .map(|path| (path, is_about_npcs(path)))
            .collect();
        let mut silent: HashMap<&Path, Vec<&PathBuf>> = HashMap::new();
        let mut candidates = Vec::new();
        for (path, weighed) in judged {
            match weighed {
                Some(true) => candidates.push(path),
                Some(false) => {}
                None => silent.entry(files::folder_of(path)).or_default().push(path),
            }
        }
        let has_health = |paths: &&Vec<&PathBuf>| {
            // A small folder is looked at in full.
            let stride = if paths.len() <= 4 * SAMPLES { 1 } else { paths.len() / SAMPLES };
            paths.iter().step_by(stride).any(|path| speaks_of_health(&self.root.join(path)))
        };
        let folders: Vec<&Vec<&PathBuf>> =
            silent.par_iter().map(|(_, paths)| paths).filter(has_health).collect();
        candidates.extend(folders.into_iter().flatten());
        candidates.sort();
        candidates
    }

    fn read(&self, below: &Path) -> Result<Sheet, String> {
        let path = files::join(self.root, below);
        if path.metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
            return Err(format!("{} is past the limit of 64 MiB", path.display()));
        }
        let bytes = files::read(&path).map_err(|error| error.to_string())?;
        let mut sheet =
            Sheet::read(below, &bytes).map_err(|why| format!("{}: {why}", path.display()))?;
        sheet.has_pack = sheet.is_blocks() && self.has_pack;
        Ok(sheet)
    }

    fn add(&mut self, sheet: Sheet) {
        if sheet.len() == 0 {
            return;
        }
        match self.sheets.iter().position(|other| other.is_like(&sheet)) {
            Some(at) => self.sheets[at].append(sheet),
            None if self.sheets.len() < MOST_SHEETS => self.sheets.push(sheet),
            None => {}
        }
    }

    /// One pattern where the sheet is most of what that matches, and else each of its files.
    pub fn patterns(&self, sheet: &Sheet) -> Vec<String> {
        let spelled =
            |path: &Path| glob::Pattern::escape(&path.to_string_lossy().replace('\\', "/"));
        let (first, own) = (&sheet.files[0], suffix(&sheet.files[0]));
        let holds_all = |folder: &&Path| sheet.files.iter().all(|path| path.starts_with(folder));
        let folder = first.ancestors().skip(1).find(holds_all).unwrap_or("".as_ref());
        let is_matched =
            |path: &&PathBuf| path.starts_with(folder) && files::name(path).ends_with(&own);
        let members: HashSet<&PathBuf> = sheet.files.iter().collect();
        let strangers: HashSet<&PathBuf> = self
            .sheets
            .iter()
            .filter(|other| other.len() > sheet.len() / 4)
            .flat_map(|other| &other.files)
            .collect();
        let others: Vec<&PathBuf> =
            self.files.iter().filter(is_matched).filter(|path| !members.contains(path)).collect();
        let is_own_kind = own.matches('.').count() > 1 || is_about_npcs(own.as_ref()) == Some(true);
        let is_crowded = !is_own_kind
            && (others.len() > members.len() || others.iter().any(|path| strangers.contains(path)));
        if is_crowded || members.len() == 1 && !is_own_kind {
            return sheet.files.iter().map(|path| spelled(path)).collect();
        }
        let start = if folder == Path::new("") { String::new() } else { spelled(folder) + "/" };
        vec![format!("{start}**/*{}", glob::Pattern::escape(&own))]
    }

    /// What was looked at, where no file held stats. `with_ids` names those that have records.
    pub fn explain_nothing(&self, with_ids: &[String], has_levels: bool) -> String {
        let mut text = format!(
            "no file below {} holds monsters' stats that a mapping can reach: of {}, {} may be about NPCs, \
             and were read as JSON, TOML, XML, key=value blocks or columns (-v names any that did not parse)",
            self.root.display(),
            counted(self.files.len(), "file"),
            self.read
        );
        if !with_ids.is_empty() {
            let cure = if has_levels { "" } else { "; true levels would help, with --known FILE" };
            let names = listed(with_ids.iter().take(3));
            text +=
                &format!("\n  {names}: records with ids, and no value that is surely a stat{cure}");
        }
        for sheet in &self.sheets {
            let ids = sheet
                .columns
                .iter()
                .find(|column| column.is_at_top() && is_id(column.key()) && !column.is_numeric());
            if let Some((_, word)) = ids.and_then(|column| column.cells.first()) {
                text += &format!(
                    "\n  {}: its ids are words, such as {}, and npcstat needs numbers; write each as a line `NUMBER=WORD` into a file, and name that with `labels` in a mapping",
                    sheet.files[0].display(),
                    printable(word)
                );
            }
        }
        let is_code = |path: &&PathBuf| {
            OUT_OF_REACH.contains(&files::extension(path).as_str())
                && is_about_npcs(path) == Some(true)
        };
        let mut code = self.files.iter().filter(is_code).take(MOST_SHEETS);
        if let Some(path) = code.find(|path| speaks_of_health(&self.root.join(path))) {
            text += &format!(
                "\n  stats that live in code, YAML or SQL, as in {}, are out of reach; `npcstat estimate` gives them as a table",
                path.display()
            );
        }
        text
    }
}
