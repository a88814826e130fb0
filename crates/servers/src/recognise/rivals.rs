//! Other files that hold stats for a server's NPCs, and that its fights may read instead.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::Tree;
use crate::code::{Source, is_elsewhere};
use npcstat_core::files::{self, view};

const EXTENSIONS: [&str; 5] = ["json", "xml", "toml", "yml", "yaml"];
const OF_NPCS: [&str; 3] = ["npc", "monster", "mobs"];
const OF_OTHER_THINGS: [&str; 5] = ["drop", "item", "save", "player", "npcstat"];
const STATS: [&str; 9] = [
    "strength",
    "hitpoints",
    "lifepoints",
    "hp",
    "maxhit",
    "max_hit",
    "attacklevel",
    "attack_level",
    "constitutionlevel",
];
const IDS: [&str; 5] = ["id", "ids", "npcid", "npc_id", "npctype"];
/// So many files of a folder are looked into, and so far.
const SAMPLES: usize = 4;
const SAMPLED_BYTES: u64 = 1 << 14;

/// An id of `ids` that the file gives stats to.
fn rivalled_id(path: &Path, ids: &HashSet<u32>) -> Option<u32> {
    let text = view(&files::read_start(path, SAMPLED_BYTES).ok()?).to_lowercase();
    let words: Vec<&str> = text
        .split(|sign: char| !sign.is_alphanumeric() && sign != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let numbers_of = |keys: &'static [&str]| {
        words
            .array_windows()
            .filter(|[key, _]| keys.contains(key))
            .filter_map(|[_, number]| number.parse::<u32>().ok())
    };
    numbers_of(&STATS).find(|number| *number > 0)?;
    numbers_of(&IDS).find(|id| ids.contains(id))
}

/// Such files, each with an NPC that it is about. Of a folder with many, one stands for all.
pub fn find(tree: &Tree, source: &Source, root: &Path) -> Vec<(PathBuf, u32)> {
    let found = &tree.found;
    let spawns = found
        .files
        .iter()
        .filter(|(_, part)| found.is_named || found.server.parts[*part].spawns)
        .map(|(path, _)| path);
    let own: HashSet<&std::ffi::OsStr> = tree
        .files
        .iter()
        .map(|file| &file.path)
        .chain(spawns)
        .chain(&found.copies)
        .map(|path| path.as_os_str())
        .collect();
    let mut by_folder: BTreeMap<&Path, Vec<&PathBuf>> = BTreeMap::new();
    for path in found.all_files.iter().filter(|path| {
        !own.contains(path.as_os_str()) && EXTENSIONS.contains(&files::extension(path).as_str())
    }) {
        let name = path.strip_prefix(root).unwrap_or(path).to_string_lossy().to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        if has(&OF_NPCS) && !has(&OF_OTHER_THINGS) && !is_elsewhere(path, root) {
            by_folder.entry(files::folder_of(path)).or_default().push(path);
        }
    }
    let ids: HashSet<u32> =
        tree.records.iter().flat_map(|record| record.identity.ids.iter().copied()).collect();
    let is_named = |path: &Path| !source.strings_with(&files::short_name(path)).is_empty();
    let of_folder = |(_, paths): (&&Path, &Vec<&PathBuf>)| {
        let is_small = paths.len() <= 8 * SAMPLES;
        let sampled = paths.iter().step_by(if is_small { 1 } else { paths.len() / SAMPLES });
        // Where the code names our file and not the other, the other is dead.
        let is_dead = |path: &Path| {
            is_small && found.files.first().is_some_and(|(own, _)| is_named(own)) && !is_named(path)
        };
        let rivals: Vec<_> = sampled
            .filter_map(|path| {
                Some(((*path).clone(), rivalled_id(path, &ids).filter(|_| !is_dead(path))?))
            })
            .collect();
        let shown = if rivals.len() < SAMPLES && is_small { SAMPLES } else { 1 };
        rivals.into_iter().take(shown)
    };
    by_folder.par_iter().flat_map_iter(of_folder).collect()
}
