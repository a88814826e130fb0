//! Each `keep` that is in force: those of the corrections, and those that the lock has recorded.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::Workspace;
use crate::decide::with_derived;
use crate::lock::{Keep, Lock};
use npcstat_core::stats::{Row, Stat, StatSet};
use npcstat_servers::RecordId;
use npcstat_sources::facts::table::revise::{Entry, Revision};
use npcstat_sources::facts::{Fact, Facts};
use npcstat_sources::reconcile::index::Index;

/// A corrections file with no rows.
const NO_CORRECTIONS: &str =
    "id,name,hitpoints,max_hit,style,attack,strength,defence,ranged,magic\n";

/// The lock's keeps, with those of each of these files as it is now. `is_whole` says that the file
/// was read without a fault, so a keep that it lacks has been removed.
pub(super) fn in_force(lock: &Lock, files: &[(&Path, &Facts, bool)]) -> Vec<Keep> {
    let (mut recorded, mut keeps) = (lock.header.keeps.clone(), Vec::new());
    for (path, facts, is_whole) in files {
        let file = lock.name_for(path);
        recorded.retain(|keep| !(*is_whole && keep.file.is(&file)));
        for fact in facts.facts.iter().filter(|fact| !fact.kept.is_empty()) {
            let monster = Row { stats: fact.stats.only(Stat::CombatLevel), ..fact.row() };
            let ids = fact.ids.iter().copied().map(Some).chain(fact.ids.is_empty().then_some(None));
            for id in ids {
                keeps.push(Keep {
                    monster: Row { id, ..monster.clone() },
                    stats: fact.kept,
                    file: file.clone(),
                });
            }
        }
    }
    // A file that was renamed takes its keeps along, so that it can still remove them.
    let identity = |keep: &Keep| (keep.monster.id, keep.monster.name.clone(), keep.stats);
    let current: HashSet<_> = keeps.iter().map(identity).collect();
    keeps.extend(recorded.into_iter().filter(|keep| !current.contains(&identity(keep))));
    keeps
}

/// The rows that a keep is about. In doubt, it is about all that have its name.
pub(super) fn rows_of(keep: &Keep, index: &Index<'_>) -> Vec<usize> {
    if let Some(id) = keep.monster.id {
        return index.with_id(id).to_vec();
    }
    let name = keep.monster.name.clone().unwrap_or_default();
    let fact =
        Fact { names: [name.clone()].into(), stats: keep.monster.stats.clone(), ..Fact::default() };
    match index.find_by_name(&fact) {
        Ok(found) => found.into_iter().flat_map(|(_, rows)| rows).copied().collect(),
        Err(_) => index.named(&name).to_vec(),
    }
}

impl Workspace {
    /// What a new corrections file at this path starts with.
    pub fn new_corrections(&self, path: &Path) -> Vec<u8> {
        new_corrections(self.lock(), path)
    }

    /// What the keeps protect for NPCs that have no row, as in the export of part of a table.
    pub(super) fn kept_without_rows(
        &self,
        index: &Index<'_>,
        keeps: &[Keep],
    ) -> HashMap<RecordId, StatSet> {
        let (mut by_id, mut by_name) =
            (HashMap::<u32, StatSet>::new(), HashMap::<String, StatSet>::new());
        for keep in keeps.iter().filter(|keep| rows_of(keep, index).is_empty()) {
            match (keep.monster.id, keep.monster.name_key()) {
                (Some(id), _) => *by_id.entry(id).or_default() |= keep.stats,
                (None, name) => *by_name.entry(name.unwrap_or_default()).or_default() |= keep.stats,
            }
        }
        let (tree, mut kept) = (&self.original.tree, HashMap::<RecordId, StatSet>::new());
        for record in tree.ids().filter(|_| !(by_id.is_empty() && by_name.is_empty())) {
            let identity = &tree[record].identity;
            let of_ids = identity.ids.iter().filter_map(|id| by_id.get(id));
            let of_names = identity
                .names
                .iter()
                .filter_map(|name| by_name.get(&npcstat_core::stats::name_key(name)));
            for stats in of_ids.chain(of_names) {
                *kept.entry(record).or_default() |= with_derived(*stats);
            }
        }
        kept
    }
}

/// What a new corrections file starts with. It repeats the keeps that the lock has from a file of
/// that name, as an empty one would remove them.
pub(super) fn new_corrections(lock: &Lock, path: &Path) -> Vec<u8> {
    let Some(mut revision) = Revision::of(NO_CORRECTIONS.as_bytes()) else { return Vec::new() };
    let file = lock.name_for(path);
    for keep in lock.header.keeps.iter().filter(|keep| keep.file.is(&file)) {
        for stat in keep.stats.iter() {
            revision.set(None, &keep.monster, stat, &Entry::Keep, None);
        }
    }
    revision.into_bytes()
}
