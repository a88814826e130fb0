//! The inputs of a run by the names that the lock has for them, and which earlier ones are gone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::lock::{Input, InputNames, Lock, Source};
use npcstat_core::files;
use npcstat_core::stats::{Kind, Origin};

#[derive(Clone, Default)]
pub struct Sources {
    /// Each with the kind of the values that it is given for.
    inputs: Vec<(Kind, PathBuf, Arc<Input>)>,
    /// The table of an export, which is the source of all its values.
    table: Option<Arc<Input>>,
    /// What the lock should list from now on, and those of them that this run lacks.
    pub names: InputNames,
    pub gone: Vec<String>,
}

impl Sources {
    pub fn new(
        lock: &Lock,
        caches: usize,
        has_almanac: bool,
        facts: &[PathBuf],
        known: &[PathBuf],
        corrections: &[PathBuf],
    ) -> Self {
        let mut sources = Self::default();
        let mut evidence = InputNames { almanac: has_almanac, ..InputNames::default() };
        evidence.cache.extend(
            ["the cache", "the cache with bonuses"].map(String::from).into_iter().take(caches),
        );
        for (kind, paths, names) in
            [(Kind::Fact, facts, &mut evidence.facts), (Kind::Known, known, &mut evidence.known)]
        {
            for path in paths {
                let name = files::short_name(path);
                names.push(name.clone());
                sources.inputs.push((kind, path.clone(), Arc::new(Input { name, place: None })));
            }
        }
        for path in corrections {
            sources.inputs.push((Kind::Correction, path.clone(), lock.name_for(path)));
        }
        (sources.names, sources.gone) = merged(&evidence, &lock.header.sources);
        sources
    }

    /// An export has no evidence but its table, so it misses none.
    pub fn of_table(lock: &Lock, table: &Path) -> Self {
        let table = Some(Arc::new(Input { name: files::short_name(table), place: None }));
        Self { table, names: lock.header.sources.clone(), ..Self::default() }
    }

    pub fn is_table(&self) -> bool {
        self.table.is_some()
    }

    pub fn of(&self, origin: &Origin) -> Source {
        let file = Path::new(origin.file().unwrap_or_default());
        let holds = |input: &Path| {
            file.starts_with(input.strip_prefix(".").unwrap_or(input)) || file.starts_with(input)
        };
        // A table of facts holds corrections too, where its levels were edited.
        let is_its_input = |(kind, path, _): &&(Kind, PathBuf, _)| {
            (*kind == origin.kind || origin.kind == Kind::Correction) && holds(path)
        };
        match (origin.kind, &self.table) {
            (Kind::Guess, _) => Source::Estimate,
            (_, Some(table)) => Source::File(table.clone()),
            (Kind::Cache, _) => Source::Cache,
            (Kind::Almanac | Kind::Unconfirmed, _) => Source::Almanac,
            _ => match self.inputs.iter().rfind(is_its_input) {
                Some((.., input)) => Source::File(input.clone()),
                None => Source::Server,
            },
        }
    }

    /// Whether this run has the input that gave an earlier value.
    pub fn has(&self, earlier: &Input) -> bool {
        self.inputs
            .iter()
            .map(|(.., input)| input)
            .chain(&self.table)
            .any(|input| input.is(earlier))
    }

    /// Whether an earlier consent counts without being given again. One from a file of corrections
    /// does only while that file is out of reach, as the file can take it away.
    pub fn still_counts(&self, asked_in: Option<&Input>) -> bool {
        asked_in.is_none_or(|file| !self.has(file))
    }
}

/// The names of this run's inputs and of earlier ones, and those that this run lacks. A new input
/// takes the place of a missing one, as after a file is renamed.
fn merged(now: &InputNames, earlier: &InputNames) -> (InputNames, Vec<String>) {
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
    let all = InputNames {
        cache: merge(&now.cache, &earlier.cache),
        facts: merge(&now.facts, &earlier.facts),
        known: merge(&now.known, &earlier.known),
        almanac: now.almanac || earlier.almanac,
    };
    if earlier.almanac && !now.almanac {
        gone.push("the almanac".into());
    }
    (all, gone)
}
