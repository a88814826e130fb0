//! A server with its cache, its sources and its lock, which every command asks for its rows and
//! its plan. An estimate is a workspace with no server.

mod balance;
mod downloads;
mod drafting;
#[cfg(feature = "fetch")]
mod fetch;
mod fights;
mod gaps;
mod help;
mod keeps;
mod knowledge;
mod liveness;
#[cfg(test)]
mod model_test;
mod outlook;
mod planning;
pub mod project;
mod request;
mod since;
mod site;
mod table;
mod watch;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use crate::findings::Finding;
use crate::findings::{Custom, Intent, Scaling};
use crate::loader::Loader;
use crate::plan::lock::{Keep, Lock};
use crate::plan::{IdsFrom, Ledger, Plan, RowId, Survey, Wanted};
use knowledge::Knowledge;
use npcstat_core::error::{Result, refuse};
use npcstat_core::files::Turn;
use npcstat_core::formulas::Rolls;
use npcstat_core::report::{Report, counted};
use npcstat_core::stats::{Kind, Row};
use npcstat_estimate::EstimatedRow;
use npcstat_servers::servers::{RecordId, ServerFile};
use npcstat_sources::almanac::Period;
use npcstat_sources::bestiary::Bestiary;
use npcstat_sources::facts::Facts;
use npcstat_sources::reconcile::index::Index;
use npcstat_sources::reconcile::{Monster, gather};

pub use balance::Balance;
pub use drafting::draft;
pub use help::Help;
pub use keeps::new_corrections;
pub use knowledge::Extras;
pub use request::Request;
pub use site::Site;
pub use table::Export;
pub use watch::Watch;

pub struct Workspace {
    pub site: Site,
    ledger: Arc<Ledger>,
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

/// A plan, and all that led to it.
pub struct Planned {
    /// In the order of the plan's rows. An export and an undo estimate nothing.
    pub rows: Vec<EstimatedRow>,
    pub findings: Vec<Finding>,
    pub plan: Plan,
    intents: Vec<Intent>,
    in_play: Vec<Option<bool>>,
    pub scaling: Scaling,
    pub rolls: Option<Rolls>,
    /// The values that the code sets, of any NPC that the filters let through.
    pub set_in_code: Vec<(Row, npcstat_servers::code::Setting)>,
}

impl Planned {
    fn without_estimates(plan: Plan) -> Self {
        Self {
            rows: Vec::new(),
            findings: Vec::new(),
            plan,
            intents: Vec::new(),
            in_play: Vec::new(),
            scaling: Scaling::default(),
            rolls: None,
            set_in_code: Vec::new(),
        }
    }

    /// Why a monster counts as somebody's design, if it does.
    pub fn custom(&self, row: RowId) -> Option<Custom> {
        self.intents.get(row.0)?.custom
    }

    /// Whether the server spawns a monster. `None` where its spawns are not known.
    pub fn is_in_play(&self, row: RowId) -> Option<bool> {
        *self.in_play.get(row.0)?
    }
}

impl Workspace {
    /// Reads the server and its lock, which is all that an export needs. To write, take the
    /// turn first, so that the files hold what an earlier run wrote.
    pub fn open(mut site: Site, loader: &mut Loader) -> Result<Self> {
        let ledger = Arc::new(site.ledger(loader)?);
        Ok(Self {
            site,
            ledger,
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
        let mut knowledge = Knowledge::read(&self.site, &self.ledger.tree, extras, loader)?;
        knowledge
            .roster
            .spawned
            .iter_mut()
            .for_each(|ids| ids.extend(self.ledger.code.spawns.keys()));
        self.knowledge = Some(knowledge);
        Ok(())
    }

    /// The monsters as their sources make them, ready to be estimated. This copies nothing, so it
    /// suits a large table that needs no plan.
    pub fn into_monsters(self, report: &mut Report) -> Result<Vec<Monster>> {
        let Some(knowledge) = self.knowledge else { return Ok(Vec::new()) };
        gather::conclude(knowledge.monsters, &knowledge.known, &self.corrections, report)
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
        self.keeps = keeps::in_force(&self.ledger.lock, &files);
        self.faulty =
            files.iter().find(|(.., is_whole)| !is_whole).map(|(path, ..)| path.to_path_buf());
        let chosen = read.into_iter().take(self.site.project.corrections.len());
        self.corrections = chosen.map(|(facts, _)| facts).collect();
        Ok(())
    }

    pub fn lock(&self) -> &Lock {
        &self.ledger.lock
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
        let in_code = self.ledger.code.rolls.as_ref().map(|(rolls, _)| *rolls);
        self.site.project.rolls.or(in_code.unwrap_or(self.ledger.tree.server().about.rolls))
    }

    /// Why the server's ratings are neither judged nor written, if that is so.
    pub fn without_rolls(&self) -> Option<String> {
        let why = match (&self.ledger.code.rolls, &self.ledger.tree.server().about.forks_differ) {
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

    pub fn code(&self) -> &npcstat_servers::code::Code {
        &self.ledger.code
    }

    /// Whether a row passes the filters.
    fn chooser<'a>(&self, choice: Choice<'a>) -> Result<impl Fn(&Row) -> bool + Sync + use<'a>> {
        let mut spawned = if choice.only_spawned { self.ledger.tree.spawned()? } else { None };
        spawned.iter_mut().for_each(|ids| ids.extend(self.ledger.code.spawns.keys()));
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

    fn add_notes(&self, plan: &mut Plan, report: &mut Report) {
        if !self.site.has_server() {
            return;
        }
        let tree = &self.ledger.tree;
        plan.notes.extend(self.draft_note());
        plan.notes.extend(self.without_rolls());
        let is_partly_scripted = |row: &RowId| {
            let script = plan.survey.script(*row).filter(|_| plan.wanted[row.0].is_chosen);
            script.is_some_and(|script| script.follows_file && script.hit.value.is_some())
        };
        let scripted: Vec<RowId> = plan.survey.all_rows().filter(is_partly_scripted).collect();
        if let Some(first) = scripted.first() {
            let (count, first) = (counted(scripted.len(), "monster"), &plan.wanted[first.0].row);
            plan.notes.push(format!(
                "scripts use the file's max hit for only some attacks of {count}, such as {first}"
            ));
        }
        let is_chosen = |record: &RecordId| {
            plan.survey.rows(*record).iter().any(|row| plan.wanted[row.0].is_selected())
        };
        let idle =
            tree.ids().filter(is_chosen).filter(|record| tree[*record].never_attacks).count();
        if idle > 0 {
            plan.notes.push(format!(
                "{} never attack, so they get only health and defence",
                counted(idle, "monster")
            ));
        }
        for row in plan.survey.all_rows().filter(|row| plan.wanted[row.0].is_chosen) {
            outlook::report_idle_corrections(plan, row, report);
        }
        for addition in plan
            .additions
            .iter()
            .filter(|addition| addition.part == 0 && plan.wanted[addition.row.0].is_new)
        {
            let row = &plan.wanted[addition.row.0].row;
            plan.notes.push(format!("{row} is new. Left to do: add it to the cache, give its record animations, and spawn it"));
        }
        if let Some(path) = &self.faulty {
            plan.notes.push(format!("nothing can be written until {} is mended", path.display()));
        }
    }

    /// The rules that had nothing to go by, each with how to change that.
    pub fn rules_not_run(&self, planned: &Planned) -> Vec<String> {
        let mut notes = Vec::new();
        let has_trusted = planned.rows.iter().any(|row| {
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
        if self.cache().is_none() {
            notes.push("the rule missing could not run, as there is no cache to list the monsters; give --cache PATH".into());
        }
        notes.extend(self.without_rolls());
        notes
    }

    /// Says so, where no preset fits and the mapping is a draft.
    pub fn draft_note(&self) -> Option<String> {
        let server = &self.site.found.server;
        let has_health =
            server.fields().any(|field| field.stat == npcstat_core::stats::Stat::Hitpoints);
        let lack = if has_health { "" } else { ", and it found no hitpoints" };
        server.is_draft.then(|| format!("no preset fits, so the mapping was drafted from the files{lack}; see it with `npcstat servers --draft`, and save it with `npcstat init`"))
    }

    /// The plan that takes back what we wrote.
    pub fn undo(&self, choice: Choice<'_>, report: &mut Report) -> Result<Planned> {
        let (tree, is_chosen) = (&self.ledger.tree, self.chooser(choice)?);
        // A record that names no monster is known by the cache, if one has been read.
        let rows: Vec<Row> = match &self.knowledge {
            Some(knowledge) => {
                knowledge.monsters.iter().map(|monster| monster.row.clone()).collect()
            }
            None => npcstat_sources::reconcile::roster::beside_server(
                Vec::new(),
                tree.records.iter().map(|record| &record.identity),
            )
            .into_iter()
            .map(|monster| monster.row)
            .collect(),
        };
        let survey = Survey::new(
            self.ledger.clone(),
            &Index::new(&rows, tree.server().game()),
            IdsFrom::Cache,
            &mut Report::default(),
        )?;
        let is_whole = choice.selects.is_none() && !choice.only_spawned;
        let chosen: Vec<bool> = tree
            .ids()
            .map(|record| is_whole || survey.rows(record).iter().any(|row| is_chosen(&rows[row.0])))
            .collect();
        let plan = Plan::undo(
            survey,
            rows.into_iter().map(Wanted::of_identity).collect(),
            &chosen,
            report,
        );
        Ok(Planned::without_estimates(plan))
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
        let edited =
            self.ledger.tree.files.par_iter().find_first(is_changed).map(|file| file.path.clone());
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
    pub fn apply(&self, plan: &Plan, turn: &Turn, inputs: &Watch) -> Result<usize> {
        if let Some(path) = self.faulty.as_ref().filter(|_| !plan.is_undo) {
            refuse!(
                "{} has a mistake, and the row that cannot be read may protect a value, so nothing was written; fix it, and run this again",
                path.display()
            );
        }
        // A dead file can still be put back as it was, but a tree that was read from twins cannot.
        let has_twins = self.ledger.tree.server().about.quirks.is_some();
        if let Some(why) = self.site.unwritable.as_ref().filter(|_| !plan.is_undo || has_twins) {
            refuse!("nothing was written: {why}");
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
            && plan.steps().any(|(.., step)| step.new.is_some())
        {
            refuse!(
                "{} did not decode in full, so nothing is written from it; give a whole cache with --cache",
                cache.cache().path().display()
            );
        }
        self.refuse_if_changed(inputs)?;
        plan.apply(turn, &self.site.root)
    }
}
