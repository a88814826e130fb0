//! Choosing a reader for a path: a server's, a cache's, or one for each file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use npcstat_decoders::{Cache, Levels, Options, Profile};

use crate::apply::recover_above;
use crate::ledger::Ledger;
use crate::lock::Lock;
use npcstat_core::error::{Error, Result, refuse};
use npcstat_core::files;
use npcstat_core::formulas::{Player, Who};
use npcstat_core::messages::{Concern, Diagnostics, Severity, counted, listed};
use npcstat_core::stats::{Place, Scale};
use npcstat_servers::recognise::{find, fit};
use npcstat_servers::{Located, Server, Tree};
use npcstat_sources::bestiary::Bestiary;
use npcstat_sources::facts::{self, Fact, Facts, Unread, table};
use npcstat_sources::reconcile::roster::fill_with_ones;

/// In a folder, files with other extensions are passed over.
const EXTENSIONS: &str =
    "csv tsv txt json jsonl ndjson xlsx xlsm xls ods wiki wikitext mediawiki xml";

fn has_known_extension(path: &Path) -> bool {
    let extension = files::extension(path);
    EXTENSIONS.split(' ').any(|known| known == extension)
}

/// How the user says that files are to be read.
#[derive(Clone, Default)]
pub struct Reading {
    pub hit_scale: Option<Scale>,
    pub encoding: Option<&'static Encoding>,
    pub server: Option<Server>,
}

/// Reads every input of a run, and remembers them, so that no output replaces one.
#[derive(Default)]
pub struct Loader {
    pub reading: Reading,
    pub report: Diagnostics,
    /// Every file that was read, or that could not be.
    pub inputs: Vec<PathBuf>,
    /// Spawn files and source, which are read and never watched.
    pub(crate) also_read: Vec<PathBuf>,
    cache_folders: Vec<PathBuf>,
    /// How many inputs held a server.
    pub servers_found: usize,
    /// The mapping need not suit the data. An undo goes by the lock's own paths and texts.
    pub trusts_mapping: bool,
    is_reading_corrections: bool,
}

impl Loader {
    pub fn reading(reading: Reading) -> Self {
        Self { reading, ..Self::default() }
    }

    pub fn open_cache(
        &mut self,
        path: &Path,
        profile: Option<Profile>,
        progress: &dyn Fn(u64, u64),
    ) -> Result<Bestiary> {
        let cache = Options::new().profile(profile).progress(progress).open(path)?;
        Ok(self.note_cache(cache))
    }

    pub fn lend_bonuses(
        &mut self,
        bestiary: &mut Bestiary,
        lender: &Path,
        progress: &dyn Fn(u64, u64),
    ) -> Result<()> {
        let lent =
            bestiary.borrow_bonuses(&self.open_cache(lender, None, progress)?, &mut self.report)?;
        let message = format!("{} took bonuses from {}", counted(lent, "NPC"), lender.display());
        self.report.add_as(Concern::Bonuses, Severity::Note, "borrowed bonuses".into(), message);
        Ok(())
    }

    /// Opens a cache, and borrows the bonuses that it lacks or says that it lacks them.
    pub fn open_with_bonuses(
        &mut self,
        path: &Path,
        profile: Option<Profile>,
        lender: Option<&Path>,
        progress: &dyn Fn(u64, u64),
    ) -> Result<Bestiary> {
        let mut bestiary = self.open_cache(path, profile, progress)?;
        if let Some(lender) = lender {
            self.lend_bonuses(&mut bestiary, lender, progress)?;
        } else if !bestiary.has_bonuses() {
            let message = format!(
                "{} holds no combat bonuses: RuneScape caches have them from about build 718, and \
                 Old School from 226; borrow them with --bonuses-from CACHE",
                path.display()
            );
            self.report.add(Concern::Bonuses, message);
        }
        Ok(bestiary)
    }

    fn note_cache(&mut self, cache: Cache) -> Bestiary {
        for problem in cache.problems() {
            let severity = if problem.is_damage() { Severity::Error } else { Severity::Warning };
            self.report.add_as(
                Concern::Cache,
                severity,
                problem.fault.cause(),
                problem.to_string(),
            );
        }
        if !cache.differences().is_empty() {
            let message = format!(
                "{} was packed in a custom format, which npcstat worked out from its records: {}",
                cache.path().display(),
                listed(cache.differences().iter().map(|difference| &difference.what))
            );
            self.report.add(Concern::Dialect, message);
        }
        let main = cache.path();
        self.inputs.push(main.to_owned());
        self.cache_folders
            .extend(if main.is_dir() { main } else { files::folder_of(main) }.canonicalize());
        cache.into()
    }

    pub fn refuse_to_replace_input(&self, output: &Path) -> Result<()> {
        let Ok(target) = output.canonicalize() else { return Ok(()) };
        let extension = files::extension(&target);
        let is_store_file =
            ["dat", "idx", "jcache", "flatcache"].iter().any(|start| extension.starts_with(start));
        if self
            .inputs
            .iter()
            .chain(&self.also_read)
            .any(|input| input.canonicalize().is_ok_and(|input| input == target))
            || is_store_file && self.cache_folders.iter().any(|folder| target.starts_with(folder))
        {
            refuse!("{} is also an input; write to another file", output.display());
        }
        Ok(())
    }

    /// Refuses data that does not suit the mapping, unless we wrote some of it.
    pub fn read_server(&mut self, found: Located, was_written: bool) -> Result<Tree> {
        // What does not parse in a server that was mistaken for another is nothing to the user.
        let mut report = Diagnostics::default();
        let tree = Tree::read(found, &mut report)?;
        if !self.trusts_mapping && !was_written {
            fit::confirm(&tree)?;
        }
        self.report.append(report);
        self.inputs.extend_from_slice(&tree.inputs);
        self.servers_found += 1;
        Ok(tree)
    }

    /// What people wrote in a server, or with `is_compared` all that it holds.
    fn server_facts(&mut self, found: Located, path: &Path, is_compared: bool) -> Result<Facts> {
        let root = if path.is_dir() { path } else { &found.home };
        let found = match recover_above(&found.home, root)? {
            Some(note) => {
                self.report.add(Concern::Server, note.into());
                find::require(path, found.is_chosen.then_some(&found.server), "--server")?
            }
            None => found,
        };
        let lock = Lock::above(&found.home)?
            .filter(|lock| lock.is_about(&found.home) != Some(false))
            .unwrap_or_default();
        let tree = self.read_server(found, !lock.lines.is_empty())?;
        self.inputs.push(lock.path.clone());
        self.report.add(Concern::Server, format!("recognised {}", tree.description));
        let ledger = Ledger::new(tree, lock)?;
        let facts = if is_compared { ledger.contents() } else { ledger.evidence() };
        Ok(Facts { source: files::shown(path).to_string(), is_census: path.is_dir(), ..facts })
    }

    /// Reads a file, standard input for `-`, or a folder. Of a server's folder, only what its loader reads.
    pub fn load(&mut self, path: &Path) -> Result<Facts> {
        self.load_with(path, false)
    }

    /// As [`Self::load`], where whatever is passed over is an error. Also says whether there was any.
    pub fn load_corrections(&mut self, path: &Path) -> Result<(Facts, bool)> {
        let earlier = self.report.all().len();
        self.is_reading_corrections = true;
        let facts = self.load(path);
        self.is_reading_corrections = false;
        let mut facts = facts?;
        for fact in &mut facts.facts {
            let Some(tuning) = &mut fact.tuning else { continue };
            match (&tuning.player, tuning.kill_time) {
                (Some(text), Some(_)) => {
                    tuning.who = self
                        .player(text, files::folder_of(path))
                        .map_err(|why| Error::at(&fact.place, why))?
                }
                (Some(_), None)
                    if tuning.factors.is_empty()
                        && fact.stats.keys() - npcstat_core::stats::Stat::CombatLevel
                            == Default::default() =>
                {
                    self.report.add(
                        Concern::UnreadRow,
                        format!("{}: a player needs a kill_time beside it", fact.place),
                    );
                }
                _ => {}
            }
        }
        Ok((facts, self.report.make_errors(earlier)))
    }

    /// The player that `max`, a level or a sheet's file stands for. A file is looked for in `folder`.
    pub fn player(&mut self, text: &str, folder: &Path) -> Result<Who> {
        let (text, levels) = (text.trim(), Player::LEVELS);
        let path = files::join(folder, text);
        match text.to_lowercase().trim_start_matches("level").trim() {
            "max" | "maxed" => Ok(Who::Maxed),
            level
                if let Some(level) = level.parse().ok().filter(|level| levels.contains(level)) =>
            {
                Ok(Who::Level(level))
            }
            _ if path.is_file() => {
                let sheet = npcstat_duel::sheet::Sheet::read(
                    &path,
                    self.reading.encoding.unwrap_or(encoding_rs::UTF_8),
                )?;
                self.inputs.push(path);
                npcstat_duel::player_of(sheet).map(Who::Sheet)
            }
            _ => Err(Error::Invalid(format!(
                "\"{text}\" is no player; give max, a level from {} to {}, or the file of a sheet",
                levels.start(),
                levels.end()
            ))),
        }
    }

    /// As [`Self::load`], to compare with. A server gives all that it holds, whoever wrote it.
    pub fn load_to_compare(&mut self, path: &Path) -> Result<Facts> {
        self.load_with(path, true)
    }

    fn load_with(&mut self, path: &Path, is_compared: bool) -> Result<Facts> {
        let chosen = self
            .reading
            .server
            .clone()
            .map(|server| find::look(path, Some(&server), "--server"))
            .transpose()?;
        let found = match chosen.flatten() {
            None => find::look(path, None, "--server")?,
            found => found,
        };
        let is_whole = found.as_ref().is_some_and(|found| found.is_named || !path.is_dir());
        let taken: HashSet<PathBuf> =
            found.iter().flat_map(|found| &found.files).map(|(path, _)| path.clone()).collect();
        let mut facts = match found {
            Some(found) => self.server_facts(found, path, is_compared)?,
            None => Facts { source: files::shown(path).to_string(), ..Facts::default() },
        };
        if is_whole {
            return Ok(facts);
        }
        let is_folder = path.is_dir();
        let is_readable = |file: &PathBuf| {
            has_known_extension(file)
                && !files::name(file).starts_with("~$")
                && !taken.contains(file)
        };
        let walk = if is_folder {
            files::Walk::below(path, &[])
        } else {
            files::Walk { files: vec![path.to_owned()], ..Default::default() }
        };
        for (folder, why) in walk.passed_over {
            self.report.add(Concern::PassedOver, format!("{} {why}", folder.display()));
        }
        let paths = walk.files;
        for file in paths.into_iter().filter(|file| !is_folder || is_readable(file)) {
            match self.read(&file) {
                Ok(more) if facts.facts.is_empty() => facts.facts = more,
                Ok(more) => facts.facts.extend(more),
                Err(Unread::NotFacts(why)) if is_folder => self.report.add(Concern::NoFacts, why),
                Err(Unread::Broken(error)) if is_folder => {
                    self.report.add(Concern::UnreadFile, error.to_string())
                }
                Err(Unread::Broken(error)) => return Err(error),
                Err(Unread::NotFacts(why) | Unread::AmbiguousScale(why)) => refuse!("{why}"),
            }
            self.inputs.push(file);
        }
        if is_folder && facts.facts.is_empty() {
            refuse!("{} holds no table, wiki page or server file with facts", path.display());
        }
        Ok(facts)
    }

    /// Warns of a source that describes no monster.
    pub fn load_all(
        &mut self,
        paths: &[PathBuf],
        load: fn(&mut Self, &Path) -> Result<Facts>,
    ) -> Result<Vec<Facts>> {
        let sources = paths.iter().map(|path| load(self, path)).collect::<Result<Vec<_>>>()?;
        for source in sources.iter().filter(|source| source.facts.is_empty()) {
            self.report.add(Concern::NoFacts, format!("{} describes no monster", source.source));
        }
        Ok(sources)
    }

    /// As [`Self::load`], or the levels that a cache stores.
    pub fn load_known(&mut self, path: &Path) -> Result<Facts> {
        let is_text = files::is_standard_stream(path) || has_known_extension(path);
        let may_be_cache = !(is_text
            || path.is_dir()
                && find::look(path, self.reading.server.as_ref(), "--server")?.is_some());
        let bestiary = match may_be_cache.then(|| Cache::open(path)) {
            None | Some(Err(npcstat_decoders::Error::NotACache { .. })) => {
                let (earlier, facts) = (self.report.all().len(), self.load(path));
                self.report.excuse(table::UNCLEAR_HIT, earlier);
                return facts;
            }
            Some(cache) => self.note_cache(cache?),
        };
        let place = Place::file(bestiary.cache().path().display());
        let with_levels = bestiary.cache().iter().filter(|npc| npc.levels() != Levels::default());
        let fact = |npc| {
            let mut row = bestiary.row(npc);
            fill_with_ones(&mut row.stats);
            let (ids, names) = (row.id.into_iter().collect(), row.name.into_iter().collect());
            Fact { ids, names, game: bestiary.game(), stats: row.stats, ..Fact::new(place.clone()) }
        };
        let facts: Vec<Fact> = with_levels.map(fact).collect();
        if facts.is_empty() {
            refuse!(
                "{} is a cache that stores no levels; Old School's do from build 223",
                path.display()
            );
        }
        Ok(Facts { source: path.display().to_string(), facts, is_server: false, is_census: true })
    }

    fn read(&mut self, path: &Path) -> Result<Vec<Fact>, Unread> {
        let (bytes, place) = (files::read(path)?, Place::file(files::shown(path)));
        let mut tables = table::Reader {
            hit_scale: self.reading.hit_scale,
            is_strict: self.is_reading_corrections,
            report: &mut self.report,
        };
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
            return tables.workbook(&place, &bytes);
        }
        let text =
            files::decode(path, &bytes, self.reading.encoding.unwrap_or(encoding_rs::UTF_8))?;
        drop(bytes);
        facts::read_text(path, &place, &text, &mut tables)
    }
}
