//! Random histories of a server, held against a model of what its owner wrote.
//!
//! After every step each file parses, and no value of the owner's has changed without consent.
//! An undo gives back the original with the owner's edits, and a write that fails at any of its
//! file operations is whole or absent.

mod decisions;
mod layout;
mod owner;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io};

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::project::{CORRECTIONS, Project};
use super::{Choice, Site, Watch, Workspace};
use crate::judge::{Accept, Rule};
use crate::loader::Loader;
use layout::{FIELDS, Layout, Record};
use npcstat_core::error::Result;

/// Monsters of the sample cache. It has others between these, which have no record.
const IDS: [u32; 4] = [20, 49, 1615, 5474];
/// The Chicken has none either, until the owner writes one.
const LATE_ID: u32 = 41;
const STEPS: usize = 24;
const ACCEPTS: [Accept; 5] = [
    Accept::All,
    Accept::Safe,
    Accept::Rule(Rule::Differs),
    Accept::Rule(Rule::Contradiction),
    Accept::Rule(Rule::Missing),
];
const SHARES: [&str; 3] = ["x2", "+20%", "-10%"];

fn sample(name: &str) -> PathBuf {
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    folders
        .find(|folder| folder.join("sample-input").is_dir())
        .unwrap()
        .join("sample-input")
        .join(name)
}

#[derive(Debug, Clone, Copy, Default)]
struct Run {
    accept: Option<Accept>,
    has_known: bool,
    undoes: bool,
    /// The file operation that fails, and whether all later ones do, as after a crash.
    fault: Option<(usize, bool)>,
}

/// A record's tag, and one of its fields.
type Spot = (u32, usize);

struct History {
    layout: Layout,
    random: Random,
    folder: tempfile::TempDir,
    /// The files as they would be if npcstat had never run.
    owners: BTreeMap<String, Vec<Record>>,
    /// Whether those are known to the byte. A key that npcstat added has its own place in a record.
    is_exact: bool,
    /// What the owner changed after npcstat wrote there, and the correction that was written then.
    edited: HashMap<Spot, Option<String>>,
    /// The cells of the corrections file by id and field, and the keeps that the lock has recorded.
    corrections: BTreeMap<(u32, usize), String>,
    has_corrections_file: bool,
    recorded_keeps: HashSet<(u32, usize)>,
    /// An earlier run had `--accept`, whose consents the lock may keep.
    has_accepted: bool,
    /// No number is used twice, so each tells who wrote it.
    last_number: u32,
    log: Vec<String>,
}

impl Drop for History {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{:?}:\n{}\n", self.layout, self.log.join("\n"));
            for (path, bytes) in self.snapshot() {
                eprintln!("--- {}\n{}", path.display(), String::from_utf8_lossy(&bytes));
            }
        }
    }
}

impl History {
    fn new(layout: Layout, seed: u64) -> Self {
        let mut history = Self {
            layout,
            random: Random::seed_from_u64(seed),
            folder: tempfile::tempdir().unwrap(),
            owners: BTreeMap::new(),
            is_exact: true,
            edited: HashMap::new(),
            corrections: BTreeMap::new(),
            has_corrections_file: true,
            recorded_keeps: HashSet::new(),
            has_accepted: false,
            last_number: 0,
            log: vec![format!("seed {seed}")],
        };
        for folder in ["npcs", "away"] {
            fs::create_dir(history.path(folder)).unwrap();
        }
        for (name, ids) in ["a.txt", "b.txt"].into_iter().zip(IDS.chunks(2)) {
            let ids = ids.repeat(if layout == Layout::Spawns { 3 } else { 1 });
            let records: Vec<Record> = ids.into_iter().map(|id| history.new_record(id)).collect();
            fs::write(history.path("npcs").join(name), history.text_of(&records)).unwrap();
            history.owners.insert(name.into(), records);
        }
        fs::write(history.path("fork.toml"), layout.mapping(0)).unwrap();
        history
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn number(&mut self) -> u32 {
        self.last_number += 1;
        self.last_number
    }

    fn value(&mut self) -> i64 {
        3001 + 10 * i64::from(self.number())
    }

    fn new_record(&mut self, id: u32) -> Record {
        let values = [(); 3].map(|()| match self.random.random_range(0..4) {
            0 if self.layout != Layout::Columns => None,
            0 | 1 => Some(0),
            _ => Some(self.value()),
        });
        Record { id, tag: self.number(), values }
    }

    fn text_of(&self, records: &[Record]) -> String {
        self.layout
            .file(&records.iter().map(|record| self.layout.record(record)).collect::<Vec<_>>())
    }

    fn snapshot(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries = walkdir::WalkDir::new(self.folder.path()).into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file());
        files.map(|file| (file.path().to_owned(), fs::read(file.path()).unwrap())).collect()
    }

    fn restore(&self, snapshot: &BTreeMap<PathBuf, Vec<u8>>) {
        let _ = fs::remove_dir_all(self.path(".npcstat-drafts"));
        self.snapshot().keys().for_each(|path| fs::remove_file(path).unwrap());
        snapshot.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    }

    fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The records of a file in the server, each with its text.
    fn read(&self, name: &str) -> Vec<(Record, String)> {
        let text = fs::read_to_string(self.path("npcs").join(name)).unwrap();
        self.layout
            .read(&text)
            .into_iter()
            .map(|(record, span)| (record, text[span].to_owned()))
            .collect()
    }

    fn write(&self, name: &str, records: &[(Record, String)]) {
        let texts: Vec<String> = records.iter().map(|(_, text)| text.clone()).collect();
        fs::write(self.path("npcs").join(name), self.layout.file(&texts)).unwrap();
    }

    /// The owner's records as the server has them now, by their tags.
    fn held(&self) -> BTreeMap<u32, Record> {
        let records = self.names("npcs").into_iter().flat_map(|name| self.read(&name));
        records
            .filter(|(record, _)| record.tag != 0)
            .map(|(record, _)| (record.tag, record))
            .collect()
    }

    fn site(&self, run: Run) -> Result<Site> {
        let flags = Project {
            server: Some(self.path("fork.toml")),
            cache: Some(sample("cache")),
            known: Vec::from_iter(run.has_known.then(|| sample("wiki/old-school-levels.csv"))),
            accept: Vec::from_iter(run.accept),
            almanac: Some(false),
            ..Project::default()
        };
        Site::find(self.folder.path(), &flags, "--server")
    }

    /// Returns how many file operations it tried, and whether it said that it succeeded.
    fn run(&self, run: Run) -> (usize, bool) {
        let (site, Some(mut turn)) = self.site(run).unwrap().with_turn_if(true).unwrap() else {
            unreachable!()
        };
        let count = Arc::new(AtomicUsize::new(0));
        let counter = count.clone();
        turn.gate =
            Some(Box::new(move || match (counter.fetch_add(1, Ordering::SeqCst), run.fault) {
                (number, Some((first, is_crash)))
                    if number == first || is_crash && number > first =>
                {
                    Err(io::ErrorKind::StorageFull.into())
                }
                _ => Ok(()),
            }));
        let loader = &mut Loader::default();
        loader.trusts_mapping = true;
        let workspace = Workspace::open_with_evidence(site, loader).unwrap();
        let planned = match run.undoes {
            true => workspace.undo(Choice::default(), &mut loader.report),
            false => workspace.plan(Choice::default(), &mut loader.report),
        };
        let outcome = workspace.apply(&planned.unwrap(), &turn, &Watch::of(&loader.inputs));
        assert!(outcome.is_ok() || run.fault.is_some(), "{outcome:?}");
        (count.load(Ordering::SeqCst), outcome.is_ok())
    }

    fn owners_value(&self, (tag, field): Spot) -> Option<i64> {
        self.owners.values().flatten().find(|record| record.tag == tag)?.values[field]
    }

    fn correction(&self, id: u32, field: usize) -> Option<&String> {
        self.corrections.get(&(id, field)).filter(|_| self.has_corrections_file)
    }

    fn is_kept(&self, id: u32, field: usize) -> bool {
        match self.has_corrections_file {
            true => self.correction(id, field).is_some_and(|cell| cell == "keep"),
            false => self.recorded_keeps.contains(&(id, field)),
        }
    }

    /// Runs npcstat, and checks that it changed nothing without consent.
    fn sync(&mut self, run: Run) {
        self.log.push(format!("{run:?}"));
        // What a crash left is put back first, and that is no change of the run's.
        self.site(run).unwrap();
        let before = self.held();
        self.has_accepted |= run.accept.is_some() && !run.undoes;
        let (_, has_succeeded) = self.run(run);
        let after = self.held();
        assert!(before.keys().eq(after.keys()));
        for (old, new) in before.values().zip(after.values()) {
            for field in (0..FIELDS.len()).filter(|field| old.values[*field] != new.values[*field])
            {
                let (cell, is_kept) = ((old.tag, field), self.is_kept(old.id, field));
                assert!(run.undoes || !is_kept, "{cell:?} was kept");
                if old.values[field] != self.owners_value(cell) || old.values[field] < Some(1) {
                    continue;
                }
                let correction = self.correction(old.id, field);
                let has_consent = match self.edited.get(&cell) {
                    Some(written) => correction.is_some() && correction != written.as_ref(),
                    None => correction.is_some() || self.has_accepted,
                };
                assert!(has_consent && !run.undoes, "{cell:?} was the owner's");
            }
        }
        if run.undoes {
            self.edited.retain(|_, correction| correction.is_some() && has_succeeded);
            self.has_accepted &= !has_succeeded || !self.names("away").is_empty();
        } else if has_succeeded && self.has_corrections_file {
            let keeps = self.corrections.iter().filter(|(_, cell)| *cell == "keep");
            self.recorded_keeps = keeps.map(|(key, _)| *key).collect();
        }
        // Once a later correction has replaced an edit, that is only an old value.
        let is_held = |cell: &Spot| {
            after
                .get(&cell.0)
                .is_none_or(|own| own.values[cell.1] == before[&cell.0].values[cell.1])
        };
        self.edited.retain(|cell, _| is_held(cell));
        if run.fault.is_none() {
            let settled = self.snapshot();
            self.run(run);
            assert!(self.snapshot() == settled, "a second run changes something");
        }
    }

    fn fail_each_operation(&mut self, run: Run) {
        self.log.push(format!("each fault of {run:?}"));
        self.site(run).unwrap().take_turn().unwrap();
        let absent = self.snapshot();
        let (operations, _) = self.run(run);
        let whole = self.snapshot();
        for fault in (0..operations).flat_map(|number| [(number, false), (number, true)]) {
            self.restore(&absent);
            let (_, has_succeeded) = self.run(Run { fault: Some(fault), ..run });
            self.held();
            self.site(run).unwrap().take_turn().unwrap();
            let now = self.snapshot();
            assert!(now == whole || now == absent && !has_succeeded, "{fault:?}");
        }
        self.restore(&absent);
    }

    fn undo(&mut self) {
        self.bring_files_back();
        self.sync(Run { undoes: true, ..Run::default() });
        assert_eq!(self.names("npcs"), self.owners.keys().cloned().collect::<Vec<_>>());
        for (name, own) in &self.owners {
            assert_eq!(
                &self.read(name).into_iter().map(|(record, _)| record).collect::<Vec<_>>(),
                own
            );
            if self.is_exact {
                assert_eq!(
                    fs::read_to_string(self.path("npcs").join(name)).unwrap(),
                    self.text_of(own)
                );
            }
        }
    }

    fn random_run(&mut self) -> Run {
        Run {
            accept: ACCEPTS
                .choose(&mut self.random)
                .copied()
                .filter(|_| self.random.random_bool(0.6)),
            has_known: self.random.random_bool(0.7),
            ..Run::default()
        }
    }

    fn step(&mut self) {
        let (run, names) = (self.random_run(), self.names("npcs"));
        let name = names.choose(&mut self.random).unwrap();
        match self.random.random_range(0..22) {
            0..6 => self.sync(run),
            6 | 7 => {
                let (fault, undoes) =
                    (Some((self.random.random_range(4..24), true)), self.random.random_bool(0.3));
                self.sync(Run { fault, undoes, ..run });
            }
            8..12 => self.edit_value(name),
            12 | 13 => self.rearrange(name),
            14 => self.rename(name),
            15 if self.names("away").is_empty()
                && self.owners.len() > 1
                && self.owners.contains_key(name) =>
            {
                self.log.push(format!("move {name} away"));
                fs::rename(self.path("npcs").join(name), self.path("away").join(name)).unwrap();
            }
            15 => self.bring_files_back(),
            16 => {
                let variant = self.random.random_range(0..4);
                self.log.push(format!("mapping {variant}"));
                fs::write(self.path("fork.toml"), self.layout.mapping(variant)).unwrap();
            }
            17..21 => self.change_corrections(),
            _ => self.undo(),
        }
    }
}

/// `NPCSTAT_HISTORIES` asks for more seeds than a quick run has.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("NPCSTAT_HISTORIES").map_or(12, |count| count.parse().unwrap())
}

#[test]
fn no_history_loses_a_value_of_the_owners() {
    for (number, layout) in (0..).zip(Layout::ALL) {
        for seed in seeds() {
            let mut history = History::new(layout, 7 * seed + number);
            (0..STEPS).for_each(|_| history.step());
            history.undo();
        }
    }
}

#[test]
fn a_write_that_fails_at_any_operation_is_whole_or_absent() {
    for (seed, layout) in (0..).zip(Layout::ALL) {
        let mut history = History::new(layout, seed);
        let first =
            Run { accept: (layout == Layout::Toml).then_some(Accept::All), ..Run::default() };
        let second = Run { has_known: true, ..first };
        for run in [first, second, Run { undoes: true, ..first }] {
            history.fail_each_operation(run);
            history.sync(run);
        }
        history.undo();
    }
}
