//! All of a server's records, as its loader sees them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use rayon::prelude::*;

use super::find::Found;
use super::{Field, Parsed, Part, Record, Repeats, Server, SourceFile};
use crate::error::{Error, Result, refuse};
use crate::facts::{Fact, Facts};
use crate::files;
use crate::plan::lock::Lock;
use crate::report::{Concern, Report};
use crate::stats::{Place, Stat, StatSet, Stats};

const BYTE_ORDER_MARK: &str = "\u{FEFF}";
/// A longer line of clones is a cycle.
const MAX_ANCESTORS: usize = 64;

pub(crate) struct ServerFile {
    pub path: PathBuf,
    /// Every character of it, a byte-order mark included.
    pub text: String,
    pub part: usize,
    /// Its share of the tree's records.
    pub records: Range<usize>,
    /// Some of it could not be read, so it is not written to.
    pub is_faulty: bool,
    pub hazards: Vec<String>,
    pub(super) seen: StatSet,
}

impl ServerFile {
    pub fn source(&self) -> SourceFile<'_> {
        let text = self.text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.text);
        SourceFile {
            path: &self.path,
            text,
            place: Place::file(files::shown(&self.path)),
            part: self.part,
        }
    }

    fn open(
        path: &Path,
        part: usize,
        encoding: &'static Encoding,
        server: &Server,
    ) -> Result<(Self, Parsed)> {
        let bytes = files::read(path)?;
        let (text, is_malformed) = encoding.decode_without_bom_handling(&bytes);
        if is_malformed {
            return Err(files::not_text(path, &text, encoding));
        }
        let mut file = Self {
            path: path.to_owned(),
            text: text.into_owned(),
            part,
            records: 0..0,
            is_faulty: false,
            hazards: Vec::new(),
            seen: StatSet::default(),
        };
        let mut parsed = server.read(&file.source())?;
        file.is_faulty = !parsed.problems.is_empty();
        (file.hazards, file.seen) = (std::mem::take(&mut parsed.hazards), parsed.seen);
        Ok((file, parsed))
    }
}

pub(crate) struct Tree {
    pub server: Server,
    pub description: String,
    pub home: PathBuf,
    pub encoding: &'static Encoding,
    pub files: Vec<ServerFile>,
    pub records: Vec<Record>,
    /// For each record, its file and the record that it inherits from.
    links: Vec<(usize, Option<usize>)>,
    pub lock: Option<Lock>,
    /// Every file that was read, or that could not be.
    pub inputs: Vec<PathBuf>,
}

impl Tree {
    /// A file that does not parse is reported and left out.
    pub fn read(
        found: Found,
        encoding: Option<&'static Encoding>,
        report: &mut Report,
    ) -> Result<Self> {
        let server = found.server.clone();
        let encoding = encoding.unwrap_or(server.about().encoding);
        let open =
            |(path, part): &(PathBuf, usize)| ServerFile::open(path, *part, encoding, &server);
        let opened: Vec<_> = found.files.par_iter().map(open).collect();
        let mut tree = Self {
            description: found.describe(),
            lock: Lock::above(&found.home)?,
            inputs: found.files.into_iter().map(|(path, _)| path).collect(),
            server,
            home: found.home,
            encoding,
            files: Vec::new(),
            records: Vec::new(),
            links: Vec::new(),
        };
        for outcome in opened {
            match outcome {
                Ok((file, parsed)) => tree.add(file, parsed, report),
                Err(error) if tree.inputs.len() == 1 => return Err(error),
                Err(error) => {
                    report.add(Concern::UnreadFile, format!("{error}; the file is left alone"))
                }
            }
        }
        tree.link_parents();
        let more = tree.server.clone().settle(&mut tree)?;
        tree.inputs
            .extend(more.into_iter().chain(tree.lock.as_ref().map(|lock| lock.path.clone())));
        tree.give_keys();
        if !found.is_chosen {
            tree.refuse_other_scale()?;
        }
        Ok(tree)
    }

    fn add(&mut self, mut file: ServerFile, parsed: Parsed, report: &mut Report) {
        for problem in parsed.problems {
            report.add(Concern::UnreadValue, format!("{problem}; the file is left alone"));
        }
        file.records = self.records.len()..self.records.len() + parsed.records.len();
        self.links.resize(file.records.end, (self.files.len(), None));
        self.records.extend(parsed.records);
        self.files.push(file);
    }

    fn link_parents(&mut self) {
        let labels = self.records.iter().enumerate();
        let labels: HashMap<_, _> =
            labels.filter_map(|(at, record)| Some((record.label.as_deref()?, at))).collect();
        for (record, (_, parent)) in self.records.iter().zip(&mut self.links) {
            *parent = record.parent.as_deref().and_then(|label| labels.get(label)).copied();
        }
    }

    /// A key outlives a move of the record to another line or file.
    fn give_keys(&mut self) {
        let mut counts: HashMap<(usize, String), usize> = HashMap::new();
        for (record, (file, _)) in self.records.iter_mut().zip(&self.links) {
            record.fact.game = self.server.about().game;
            let name = record.label.as_ref().or(record.fact.names.first());
            let key =
                record.fact.ids.first().map(u32::to_string).or(name.cloned()).unwrap_or_default();
            let count = counts.entry((self.files[*file].part, key.clone())).or_default();
            *count += 1;
            record.key = if *count == 1 { key } else { format!("{key} #{count}") };
        }
    }

    /// Forks change the scale and keep the files. Values ten times off would be the worst fault.
    fn refuse_other_scale(&self) -> Result<()> {
        let about = self.server.about();
        let Some(field) = about.parts[0].fields.iter().find(|field| field.stat == Stat::Hitpoints)
        else {
            return Ok(());
        };
        let pair = |record: &Record| {
            let stats = &record.fact.stats;
            stats
                .whole(Stat::CombatLevel)
                .zip(stats.get(Stat::Hitpoints).map(|value| field.number(value)))
        };
        let telling: HashSet<(i64, i64)> = self
            .records
            .iter()
            .filter_map(pair)
            .filter(|(level, health)| *level >= 20 && *health > 10)
            .collect();
        let large = telling.iter().filter(|(level, health)| *health > 5 * level).count();
        let is_off = match field.factor {
            1 => 5 * large > telling.len(),
            _ => 10 * large < telling.len(),
        };
        if is_off && telling.len() >= 10 {
            let has_same_shape = |other: &&Server| {
                self.files.first().is_some_and(|file| other.has_shape(0, &file.path, &file.text))
            };
            let candidates =
                super::BUILT_IN.iter().filter(has_same_shape).map(|other| &other.about().name);
            let candidates: std::collections::BTreeSet<_> =
                candidates.chain([&about.name]).collect();
            refuse!(
                "this looks like {}, but the scale is unclear: it keeps hitpoints x{}, and of {} monsters, {large} have over \
                 five times their combat level; name the server, or a mapping file with its scale. The candidates are {}",
                self.description,
                field.factor,
                telling.len(),
                crate::report::listed(candidates)
            );
        }
        Ok(())
    }

    pub fn file_of(&self, record: usize) -> &ServerFile {
        &self.files[self.links[record].0]
    }

    pub fn part_of(&self, record: usize) -> &Part {
        &self.server.about().parts[self.file_of(record).part]
    }

    /// What the lock calls the part that a record is in.
    pub fn section(&self, part: usize) -> String {
        let name = &self.server.about().name;
        if part == 0 { name.clone() } else { format!("{name}-{}", part + 1) }
    }

    /// A record and those that it inherits from, nearest first.
    pub fn lineage(&self, record: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(record), |at| self.links[*at].1).take(MAX_ANCESTORS)
    }

    /// For each record, which of its own values npcstat wrote, and its values before that.
    pub fn ownership(&self) -> Vec<(StatSet, Stats)> {
        let parts = 0..self.server.about().parts.len();
        let sections: Vec<_> =
            parts.map(|part| self.lock.as_ref()?.sections.get(&self.section(part))).collect();
        let own = |(at, record): (usize, &Record)| {
            let entries =
                sections[self.file_of(at).part].and_then(|section| section.get(&record.key));
            let (mut ours, mut before) = (record.marked, record.fact.stats.clone());
            before.remove(ours);
            for (stat, entry) in entries.into_iter().flatten() {
                let held = record.fact.stats.value(*stat);
                let is_ours = held.is_some_and(|held| entry.admits(held));
                ours = if is_ours { ours | *stat } else { ours - *stat };
                before.set_value(*stat, if is_ours { entry.was } else { held });
            }
            (ours, before)
        };
        self.records.iter().enumerate().map(own).collect()
    }

    /// What people say in each record, as if npcstat had never written to it. Placeholders are in
    /// `removed`. A record that the loader passes over for another has no ids and no names.
    pub fn claims(&self) -> Facts {
        self.claims_given(&self.ownership())
    }

    /// As [`Self::claims`], for a caller that has the [`Self::ownership`] already.
    pub fn claims_given(&self, ownership: &[(StatSet, Stats)]) -> Facts {
        let claim = |(at, record): (usize, &Record)| {
            let (mut stats, part) = (Stats::default(), self.part_of(at));
            self.lineage(at)
                .filter(|_| !part.holds_ratings)
                .for_each(|at| stats.fill(&ownership[at].1));
            let is_unset =
                |field: &&Field| stats.value(field.stat).is_some_and(|value| field.is_unset(value));
            let removed = part.fields.iter().filter(is_unset).map(|field| field.stat).collect();
            stats.remove(removed);
            self.server.interpret(record, &mut stats);
            Fact { stats, removed, ..record.fact.clone() }
        };
        let mut facts: Vec<Fact> = self.records.iter().enumerate().map(claim).collect();
        self.resolve_repeats(&mut facts);
        Facts { source: self.description.clone(), facts, is_server: true, is_census: true }
    }

    fn resolve_repeats(&self, facts: &mut [Fact]) {
        let mut given: HashMap<u32, StatSet> = HashMap::new();
        for (number, part) in self.server.about().parts.iter().enumerate() {
            let mut order: Vec<usize> =
                (0..facts.len()).filter(|at| self.file_of(*at).part == number).collect();
            if part.repeats != Repeats::First {
                order.reverse();
            }
            let (mut ids, mut names, earlier) = (HashSet::new(), HashSet::new(), given.clone());
            for at in order {
                let fact = &mut facts[at];
                if matches!(part.repeats, Repeats::First | Repeats::Last) {
                    fact.ids.retain(|id| ids.insert(*id));
                    let is_lost = fact.ids.is_empty() && !self.records[at].fact.ids.is_empty();
                    fact.names.retain(|name| {
                        if fact.covers_namesakes { names.insert(name.clone()) } else { !is_lost }
                    });
                }
                if let [id] = fact.ids[..] {
                    let stronger = if part.repeats == Repeats::Apart { &earlier } else { &given };
                    fact.stats
                        .remove(stronger.get(&id).copied().unwrap_or_default() - Stat::CombatLevel);
                    *given.entry(id).or_default() |= fact.stats.keys();
                }
            }
        }
    }

    /// Gives each record the name and the combat level that another part has for its id.
    pub(super) fn share_identities(&mut self) {
        let mut known: HashMap<u32, Fact> = HashMap::new();
        for fact in
            self.records.iter().map(|record| &record.fact).filter(|fact| !fact.names.is_empty())
        {
            known.extend(
                fact.ids.first().filter(|id| !known.contains_key(id)).map(|id| (*id, fact.clone())),
            );
        }
        for fact in self.records.iter_mut().map(|record| &mut record.fact) {
            let Some(other) = fact.ids.first().and_then(|id| known.get(id)) else { continue };
            if fact.names.is_empty() {
                fact.names = other.names.clone();
                fact.stats.fill(&other.stats.only(Stat::CombatLevel));
            }
        }
    }

    /// The bytes of a file with this text.
    pub fn encode<'a>(&self, path: &Path, text: &'a str) -> Result<std::borrow::Cow<'a, [u8]>> {
        match self.encoding.encode(text) {
            (bytes, used, false) if used == self.encoding => Ok(bytes),
            _ => Err(Error::at(
                path.display(),
                format!("it cannot be written as {}; save it as UTF-8", self.encoding.name()),
            )),
        }
    }
}
