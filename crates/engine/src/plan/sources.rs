//! The inputs of a run by the names that the lock has for them, and which earlier ones are gone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::lock::{Input, InputNames, Lock, Source};
use npcstat_core::files;
use npcstat_core::stats::{Kind, Origin};

#[derive(Clone, Default)]
pub struct Sources {
    /// Each with the kind of the values that it is given for.
    inputs: Vec<(Kind, PathBuf, Arc<Input>)>,
    /// The table of an export, which is the source of all its values.
    table: Option<Arc<Input>>,
    evidence: InputNames,
}

impl Lock {
    /// What this lock calls a file of corrections.
    pub fn name_for(&self, corrections: &Path) -> Arc<Input> {
        let way = files::relative(corrections, files::folder_of(&self.path)).unwrap_or_default();
        Arc::new(Input {
            name: files::short_name(corrections),
            place: Some(crc32fast::hash(way.as_bytes())),
        })
    }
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
        let evidence = &mut sources.evidence;
        evidence.almanac = has_almanac;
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
        sources
    }

    pub fn of_table(table: &Path) -> Self {
        Self {
            table: Some(Arc::new(Input { name: files::short_name(table), place: None })),
            ..Self::default()
        }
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
    pub(super) fn has(&self, earlier: &Input) -> bool {
        self.inputs
            .iter()
            .map(|(.., input)| input)
            .chain(&self.table)
            .any(|input| input.is(earlier))
    }

    /// Whether this run has read that file as corrections.
    pub(super) fn has_corrections(&self, earlier: &Input) -> bool {
        self.inputs.iter().any(|(kind, _, input)| *kind == Kind::Correction && input.is(earlier))
    }

    /// The inputs that the lock should list from now on, and those of them that this run lacks. A
    /// new input takes the place of a missing one, as after a file is renamed.
    pub(super) fn beside(&self, earlier: &InputNames) -> (InputNames, Vec<String>) {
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
        let all = InputNames {
            cache: merge(&now.cache, &earlier.cache),
            facts: merge(&now.facts, &earlier.facts),
            known: merge(&now.known, &earlier.known),
            almanac: now.almanac || earlier.almanac,
        };
        if earlier.almanac && !now.almanac {
            gone.push("the almanac".into());
        }
        // An export has no evidence but its table, so it misses none.
        (all, if self.table.is_some() { Vec::new() } else { gone })
    }
}
