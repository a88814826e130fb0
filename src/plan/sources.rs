//! The inputs of a run by the names that the lock has for them, and which earlier ones are gone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::lock::Evidence;
use crate::files;
use crate::stats::{Kind, Origin};

/// The source of a value that a person wrote elsewhere in the server itself.
const SERVER: &str = "server";
const CACHE: &str = "cache";

/// A name has no folders, so that it is the same in every clone and tells nothing of a machine.
#[derive(Clone)]
pub(crate) struct Sources {
    inputs: Vec<(PathBuf, Arc<str>)>,
    server: Arc<str>,
    cache: Arc<str>,
    /// The table of an export, which is the source of all its values.
    table: Option<Arc<str>>,
    pub corrections: Vec<Arc<str>>,
    evidence: Evidence,
}

impl Sources {
    pub fn new(
        caches: usize,
        facts: &[PathBuf],
        known: &[PathBuf],
        corrections: &[PathBuf],
    ) -> Self {
        let names = |paths: &[PathBuf]| {
            paths.iter().map(|path| files::short_name(path)).collect::<Vec<_>>()
        };
        let inputs = [facts, known, corrections].concat();
        Self {
            inputs: inputs
                .into_iter()
                .map(|path| (path.clone(), files::short_name(&path).into()))
                .collect(),
            server: SERVER.into(),
            cache: CACHE.into(),
            table: None,
            corrections: names(corrections).into_iter().map(Into::into).collect(),
            evidence: Evidence {
                cache: ["the cache", "the cache with bonuses"]
                    .iter()
                    .take(caches)
                    .map(|name| (*name).into())
                    .collect(),
                facts: names(facts),
                known: names(known),
            },
        }
    }

    pub fn of_table(table: &Path) -> Self {
        Self { table: Some(files::short_name(table).into()), ..Self::new(0, &[], &[], &[]) }
    }

    pub fn name_of(&self, origin: &Origin) -> Option<Arc<str>> {
        let file = Path::new(origin.file().unwrap_or_default());
        let holds = |input: &Path| {
            file.starts_with(input.strip_prefix(".").unwrap_or(input)) || file.starts_with(input)
        };
        Some(match (origin.kind, &self.table) {
            (Kind::Guess, _) => return None,
            (_, Some(table)) => table.clone(),
            (Kind::Cache, _) => self.cache.clone(),
            _ => self
                .inputs
                .iter()
                .rev()
                .find(|(input, _)| holds(input))
                .map_or(&self.server, |(_, name)| name)
                .clone(),
        })
    }

    /// Whether a value comes from a file that the user gave, and not from the server, its cache or a guess.
    pub(super) fn is_given(&self, origin: &Origin) -> bool {
        self.name_of(origin).is_some_and(|name| ![SERVER, CACHE].contains(&&*name))
    }

    /// Whether this run has the input that gave an earlier value.
    pub(super) fn has(&self, name: &str) -> bool {
        name == SERVER
            || name == CACHE
            || self.table.as_deref() == Some(name)
            || self.inputs.iter().any(|(_, own)| **own == *name)
    }

    /// The inputs that the lock should list from now on, and those of them that this run lacks. A
    /// new input takes the place of a missing one, as after a file is renamed.
    pub(super) fn beside(&self, earlier: &Evidence) -> (Evidence, Vec<String>) {
        let mut gone = Vec::new();
        let mut merge = |now: &[String], earlier: &[String]| {
            let new = now.iter().filter(|name| !earlier.contains(name)).count();
            let missing: Vec<String> =
                earlier.iter().filter(|name| !now.contains(name)).skip(new).cloned().collect();
            gone.extend(missing.clone());
            let mut all = [now, &missing].concat();
            all.sort();
            all.dedup();
            all
        };
        let now = &self.evidence;
        let all = Evidence {
            cache: merge(&now.cache, &earlier.cache),
            facts: merge(&now.facts, &earlier.facts),
            known: merge(&now.known, &earlier.known),
        };
        // An export has no evidence but its table, so it misses none.
        (all, if self.table.is_some() { Vec::new() } else { gone })
    }
}
