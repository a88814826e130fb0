//! A server with its cache, its sources and its lock, which every command asks for its rows and
//! its plan. An estimate is a workspace with no server.

mod downloads;
mod drafting;
mod estimating;
#[cfg(feature = "fetch")]
mod fetch;

mod init;
mod keeps;
mod knowledge;
mod liveness;
#[cfg(test)]
mod model_test;

mod planning;
pub mod project;
mod request;
mod since;
mod site;
mod table;
mod watch;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use crate::loader::Loader;
use crate::lock::{Keep, Lock};
use crate::original::Original;
use crate::report::Report;
use knowledge::Knowledge;
use npcstat_core::error::{Result, refuse};
use npcstat_core::files::Turn;
use npcstat_core::formulas::{FightRules, Rolls};

use npcstat_core::stats::{Kind, Row};
use npcstat_estimate::EstimatedRow;
use npcstat_servers::ServerFile;
use npcstat_servers::code::Code;
use npcstat_sources::almanac::{Period, bases::Digest};
use npcstat_sources::bestiary::Bestiary;
use npcstat_sources::facts::Facts;

pub use drafting::draft;
pub use estimating::Estimating;

pub use knowledge::Extras;
pub use request::Request;
pub use site::Site;
use site::Unwritable;
pub use table::Export;
pub use watch::Watch;

pub struct Workspace {
    site: Site,
    original: Arc<Original>,
    code: Code,
    /// Another file seems to have taken over from one of the server's.
    is_outdated: bool,
    knowledge: Option<Knowledge>,
    corrections: Vec<Facts>,
    keeps: Vec<Keep>,
    /// A file of corrections that has a fault, which stops a write.
    faulty: Option<PathBuf>,
}

/// The monsters that a run is about.
#[derive(Clone, Copy, Default)]
pub struct Choice<'a> {
    /// `None` is all of them.
    pub selects: Option<&'a (dyn Fn(&Row) -> bool + Sync)>,
    pub only_spawned: bool,
}

impl Choice<'_> {
    fn is_whole(self) -> bool {
        self.selects.is_none() && !self.only_spawned
    }
}

impl Workspace {
    /// Reads the server and its lock, which is all that an export needs. To write, take the
    /// turn first, so that the files hold what an earlier run wrote.
    pub fn open(mut site: Site, loader: &mut Loader) -> Result<Self> {
        let (original, code, is_outdated) = site.read(loader)?;
        Ok(Self {
            site,
            original: original.into(),
            code,
            is_outdated,
            knowledge: None,
            corrections: Vec::new(),
            keeps: Vec::new(),
            faulty: None,
        })
    }

    /// Also reads all that is known of its monsters.
    pub fn open_with_evidence(site: Site, loader: &mut Loader) -> Result<Self> {
        Self::open_with(site, Extras::default(), loader)
    }

    pub fn open_with(site: Site, extras: Extras<'_>, loader: &mut Loader) -> Result<Self> {
        // Reading a server leaves a core idle, which can parse the built-in figures meanwhile.
        let uses_almanac = site.project.uses_almanac();
        rayon::spawn(move || {
            drop(npcstat_estimate::Estimator::default());
            if uses_almanac {
                npcstat_sources::almanac::parse_now();
            }
        });
        let mut workspace = Self::open(site, loader)?;
        workspace.read_knowledge(extras, loader)?;
        workspace.read_corrections(loader)?;
        Ok(workspace)
    }

    fn read_knowledge(&mut self, extras: Extras<'_>, loader: &mut Loader) -> Result<()> {
        let mut knowledge = Knowledge::read(&self.site, &self.original.tree, extras, loader)?;
        knowledge.roster.spawned.iter_mut().for_each(|ids| ids.extend(self.code.spawns.keys()));
        self.knowledge = Some(knowledge);
        Ok(())
    }

    /// Reads these corrections in place of the project's.
    pub fn use_corrections(&mut self, paths: Vec<PathBuf>, loader: &mut Loader) -> Result<()> {
        self.site.project.corrections = paths;
        self.read_corrections(loader)
    }

    /// Reads the corrections that were chosen, and the keeps of the server's own as well.
    pub fn read_corrections(&mut self, loader: &mut Loader) -> Result<()> {
        let mut paths = self.site.project.corrections.clone();
        for own in self.site.own_corrections()? {
            if paths.iter().all(|path| path.canonicalize().ok() != own.canonicalize().ok()) {
                paths.push(own);
            }
        }
        let read =
            paths.iter().map(|path| loader.load_corrections(path)).collect::<Result<Vec<_>>>()?;
        let files: Vec<_> = paths
            .iter()
            .zip(&read)
            .map(|(path, (facts, has_fault))| (path.as_path(), facts, !has_fault))
            .collect();
        self.keeps = keeps::in_force(&self.original.ledger.lock, &files);
        self.faulty =
            files.iter().find(|(.., is_whole)| !is_whole).map(|(path, ..)| path.to_path_buf());
        let chosen = read.into_iter().take(self.site.project.corrections.len());
        self.corrections = chosen.map(|(facts, _)| facts).collect();
        Ok(())
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    /// The base, and where its files are.
    pub fn description(&self) -> &str {
        &self.original.ledger.tree.description
    }

    fn lock(&self) -> &Lock {
        &self.original.ledger.lock
    }

    pub fn cache(&self) -> Option<&Bestiary> {
        self.knowledge.as_ref()?.cache.as_ref()
    }

    /// The time of the almanac's figures, unless it is left out.
    pub fn period(&self) -> Option<Period> {
        self.knowledge.as_ref()?.period
    }

    pub fn is_named_by_almanac(&self) -> bool {
        self.knowledge.as_ref().is_some_and(|knowledge| knowledge.is_named_by_almanac)
    }

    pub fn downloads(&self) -> &[PathBuf] {
        self.knowledge.as_ref().map_or(&[], |knowledge| &knowledge.downloads)
    }

    pub fn rolls(&self) -> Option<Rolls> {
        let in_code = self.code.rolls.as_ref().map(|(rolls, _)| *rolls);
        self.site.project.rolls.or(in_code.unwrap_or(self.original.tree.server().about.rolls))
    }

    pub fn fight_rules(&self) -> FightRules {
        self.original.tree.server().fight_rules(self.rolls())
    }

    /// Says so, where kill times rest on nothing but a reading of the base's code.
    pub fn unmeasured_fight(&self) -> Option<String> {
        let is_unmeasured = self.site.has_server() && !self.fight_rules().was_run;
        is_unmeasured.then(|| format!("the fight of {} was never run, so its kill times may be off; time one monster in your game", self.site.mapping().name))
    }

    /// Points to the kit, where the code rolls with ratings.
    fn place_of_rolls(&self) -> Option<String> {
        let (_, place) = self.code.rolls.as_ref()?;
        Some(format!(
            "its rolls are in {}; `npcstat kit` writes a class with the real game's",
            place.short()
        ))
    }

    /// Why the server's ratings are neither judged nor written, if that is so.
    pub fn without_rolls(&self) -> Option<String> {
        let why = match (&self.code.rolls, &self.original.tree.server().about.forks_differ) {
            _ if self.rolls().is_some() => return None,
            (Some((_, place)), _) => format!(
                "its code uses them in a way that npcstat does not know ({}); if it is one of --rolls, give that",
                place.short()
            ),
            (None, how) => format!(
                "forks use them in different ways; give --rolls, or the folder with its source: {}",
                how.as_ref()?
            ),
        };
        Some(format!("no ratings are judged or written, as {why}"))
    }

    /// What each NPC's records would hold had we never run, as a digest.
    pub fn digests(&self) -> HashMap<u32, Digest> {
        self.original.tree.digests()
    }

    pub fn source_file_count(&self) -> usize {
        self.code.file_count
    }

    /// Whether a row passes the filters.
    fn chooser<'a>(&self, choice: Choice<'a>) -> Result<impl Fn(&Row) -> bool + Sync + use<'a>> {
        let mut spawned = None;
        if choice.only_spawned {
            spawned =
                self.knowledge.as_ref().and_then(|knowledge| knowledge.roster.spawned.clone());
            spawned = spawned.map_or_else(|| self.original.tree.spawned(), |ids| Ok(Some(ids)))?;
            spawned.iter_mut().for_each(|ids| ids.extend(self.code.spawns.keys()));
        }
        if choice.only_spawned && spawned.is_none() {
            refuse!(
                "--spawned needs the server's spawn files, and none were found; name them in a mapping, as a part with spawns = true"
            );
        }
        Ok(move |row: &Row| {
            let is_spawned = spawned
                .as_ref()
                .is_none_or(|spawned| row.id.is_some_and(|id| spawned.contains(&id)));
            is_spawned && choice.selects.is_none_or(|selects| selects(row))
        })
    }

    fn knowledge(&self) -> Result<&Knowledge> {
        self.knowledge.as_ref().ok_or_else(|| {
            npcstat_core::error::Error::Invalid("the server's monsters have not been read".into())
        })
    }

    /// The rules that had nothing to go by, each with how to change that.
    fn caveats(&self, rows: &[EstimatedRow]) -> Vec<String> {
        let mut notes = Vec::from_iter(self.draft_note());
        let has_trusted = rows.iter().any(|row| {
            row.source() == "cache"
                || !row.monster.origins.of_kind(Kind::Known).is_empty()
                || row.monster.claims.iter().any(|claim| claim.origin.kind == Kind::Known)
        });
        if self.is_named_by_almanac() {
            notes.push("there is no cache, so names and combat levels are the almanac's; if yours differ, give --cache PATH".into());
        }
        if !has_trusted && self.period().is_none() {
            notes.push("levels, health, hits and speeds were not compared with the real game, as there is no trusted source; leave out --no-almanac, or give --known FILE".into());
        }
        if self.cache().is_none() && !self.site.mapping().about.overlay {
            notes.push("the rule missing could not run, as there is no cache to list the monsters; give --cache PATH".into());
        }
        notes.extend(self.without_rolls());
        notes.extend(self.unread());
        notes
    }

    /// What the server has that was not read.
    fn unread(&self) -> Vec<String> {
        let tree = &self.original.tree;
        let in_code = tree
            .server()
            .about
            .unread
            .as_ref()
            .map(|what| format!("not checked, as it is in code: {what}"));
        let health = (self.site.has_server() && !tree.shows_health()).then(|| {
            "not checked: hitpoints, as no file has those that a fight reads, so no monster counts as right; if yours does, give a mapping for it with --server".into()
        });
        in_code.into_iter().chain(health).chain(tree.unknown_labels()).collect()
    }

    /// Says so, where no preset fits and the mapping is a draft.
    pub fn draft_note(&self) -> Option<String> {
        let server = &self.site.found.server;
        let has_health =
            server.fields().any(|field| field.stat == npcstat_core::stats::Stat::Hitpoints);
        let lack = if has_health { "" } else { ", and it found no hitpoints" };
        server.is_draft.then(|| format!("no preset fits, so the mapping was drafted from the files{lack}; see it with `npcstat servers --draft`, and save it with `npcstat init`"))
    }

    /// A file of the server that has appeared, or gone, since its files were listed.
    pub fn new_or_lost_file(&self) -> Result<Option<PathBuf>> {
        let now = self.site.list_again()?.found;
        let [then, now] = [&self.site.found, &now]
            .map(|found| found.files.iter().map(|(path, _)| path).collect::<HashSet<_>>());
        Ok(then.symmetric_difference(&now).min().map(|path| path.to_path_buf()))
    }

    fn refuse_if_changed(&self, inputs: &Watch) -> Result<()> {
        let is_changed =
            |file: &&ServerFile| std::fs::read(&file.path).ok().as_ref() != Some(&file.bytes);
        let edited = self
            .original
            .ledger
            .tree
            .files
            .par_iter()
            .find_first(is_changed)
            .map(|file| file.path.clone());
        if let Some(path) = edited.or(inputs.changed().map(Into::into)).or(self.new_or_lost_file()?)
        {
            refuse!(
                "{} has changed since the plan was made, so nothing was written; run this again",
                path.display()
            );
        }
        Ok(())
    }

    /// Writes a plan, and returns how many files that changed. `inputs` are as they were when it
    /// was made. An error means that nothing was written.
    pub fn apply(&self, report: &Report, turn: &Turn, inputs: &Watch) -> Result<usize> {
        let Some(plan) = report.plan() else { refuse!("there is no server to write to") };
        if let Some(path) = self.faulty.as_ref().filter(|_| !plan.is_undo()) {
            refuse!(
                "{} has a mistake, and the row that cannot be read may protect a value, so nothing was written; fix it, and run this again",
                path.display()
            );
        }
        match &self.site.unwritable {
            // A file that the server does not load can still be put back as it was.
            Some(Unwritable::NotLoaded(_)) if plan.is_undo() => {}
            Some(Unwritable::NotLoaded(why) | Unwritable::TwinDisagrees(why)) => {
                refuse!("nothing was written: {why}")
            }
            None => {}
        }
        if self.site.found.server.is_draft {
            refuse!(
                "the mapping is only a draft, so nothing is written; check it with `npcstat servers --draft`, and save it with `npcstat init`"
            );
        }
        // A record that is cut short has lost its bonuses, and often its combat level.
        if let Some(cache) = self
            .cache()
            .filter(|cache| cache.cache().problems().iter().any(|problem| problem.is_damage()))
            && plan.steps.iter().any(|step| step.origin.is_some())
        {
            refuse!(
                "{} did not decode in full, so nothing is written from it; give a whole cache with --cache",
                cache.cache().path().display()
            );
        }
        self.refuse_if_changed(inputs)?;
        plan.rewrite.apply(turn, &self.site.root)
    }
}
