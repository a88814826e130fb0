//! Keeping a server right: find it and its cache, estimate, plan, and write.

use std::path::{Path, PathBuf};

use npcstat_decoders::{Error as CacheError, Profile};

use super::downloads::Downloads;
use super::estimate::{Job, lend_bonuses};
use super::project::{self, Project};
use crate::bestiary::Bestiary;
use crate::error::{Error, Result, refuse};
use crate::estimate::{EstimatedRow, Estimator};
use crate::facts::table::UNCLEAR_HIT;
use crate::facts::{Fact, Facts};
use crate::files::Turn;
use crate::jobs::load::Loader;
use crate::plan::lock::Lock;
use crate::plan::{Mode, Plan, Wanted};
use crate::servers::find::{self, Found};
use crate::servers::tree::Tree;
use crate::stats::{Grade, Kind};

/// A server's root, with the flags over its project file.
pub(crate) struct Site {
    pub root: PathBuf,
    pub project: Project,
    profile: Option<Profile>,
}

/// What a sync found, and would do or did.
pub(crate) struct Synced<'a> {
    pub cache: Option<&'a Bestiary>,
    /// Those of its downloads that were used.
    pub downloads: Vec<PathBuf>,
    pub rows: &'a [EstimatedRow],
    /// Beside each row.
    pub wanted: &'a [Wanted<'a>],
    pub plan: Plan<'a>,
}

impl Site {
    pub fn find(start: &Path, flags: Project, profile: Option<Profile>) -> Result<Self> {
        let root = flags.root_for(start)?;
        Ok(Self { project: flags.over(Project::read(&root)?), root, profile })
    }

    pub fn server(&self, loader: &mut Loader) -> Result<Found> {
        loader.inputs.extend(
            [
                Some(project::join(&self.root, project::NAME)),
                self.project.server.clone(),
                self.project.model.clone(),
            ]
            .into_iter()
            .flatten(),
        );
        find::require(&self.root, self.project.chosen_server()?.as_ref(), "--server")
    }

    /// The cache that was named, or else the one below the root if there is any.
    pub fn cache(&self, loader: &mut Loader) -> Result<Option<Bestiary>> {
        let named = self.project.cache.as_ref();
        match loader.open_cache(named.unwrap_or(&self.root), self.profile, &|_, _| ()) {
            Err(Error::Cache(CacheError::NotACache { .. })) if named.is_none() => Ok(None),
            Err(Error::Cache(CacheError::SeveralCaches { path, found })) => {
                let list: String =
                    found.iter().map(|cache| format!("\n  {}", cache.display())).collect();
                refuse!(
                    "{} holds {} caches; choose with --cache PATH:{list}",
                    path.display(),
                    found.len()
                )
            }
            opened => opened.map(Some),
        }
    }

    /// The weakest evidence comes first: downloads, the server, and then the user's own files.
    pub fn estimate(
        &self,
        tree: &Tree,
        cache: Option<&Bestiary>,
        loader: &mut Loader,
    ) -> Result<Vec<EstimatedRow>> {
        let Project { facts, known, corrections, model, .. } = self.project.clone();
        let estimator = model.map_or(Ok(Estimator::default()), Estimator::from_model_file)?;
        let job = Job { facts, known, corrections, estimator, ..Job::default() };
        let mut inputs = job.inputs(cache, loader)?;
        loader.report.excuse(UNCLEAR_HIT, 0);
        let downloads = Downloads::of(&self.root);
        let mut own: Vec<Facts> = downloads.wiki(loader).into_iter().collect();
        inputs.own_server = Some(own.len());
        own.push(tree.claims());
        inputs.facts.splice(..0, own);
        inputs.known.splice(..0, downloads.levels(loader));
        let monsters = inputs.gather(&mut loader.report)?;
        if monsters.is_empty() && cache.is_none() {
            refuse!(
                "no cache is below {}, and the files of {} give no combat levels; name the cache with \
                 --cache PATH, or download it with `npcstat fetch cache`",
                self.root.display(),
                tree.server.about().name
            );
        }
        Ok(job.estimator.estimate_all(monsters, &|_| ()))
    }

    /// A doubtful row is written only when asked for, or when a person has corrected it.
    fn wanted<'a>(&self, row: &EstimatedRow, fact: &'a Fact, cache: Option<&str>) -> Wanted<'a> {
        let (mut wanted, grades) = (Wanted::new(fact, None), &self.project.grades);
        let has_grade = |grade| {
            if grades.is_empty() { grade != Grade::Doubtful } else { grades.contains(&grade) }
        };
        wanted.is_selected =
            wanted.grade().is_some_and(has_grade) || !wanted.overruled().is_empty();
        let is_own = |stat: &_| row.origin(*stat).is_some_and(|origin| origin.file() == cache);
        wanted.cached = row.monster.origins.of_kind(Kind::Cache).iter().filter(is_own).collect();
        wanted
    }

    /// `show` gets the plan before any file changes, and may stop the run. Returns what that gave,
    /// and with `write` how many files changed.
    pub fn sync<T>(
        &self,
        write: bool,
        loader: &mut Loader,
        show: impl FnOnce(&Synced<'_>, &Loader) -> Result<T>,
    ) -> Result<(T, Option<usize>)> {
        let found = self.server(loader)?;
        // The files are read in our turn, so that they hold what an earlier run wrote.
        let turn = write.then(|| Turn::take(&found.home)).transpose()?;
        let tree = loader.read_server(found)?;
        let (mut cache, downloads) = (self.cache(loader)?, Downloads::of(&self.root));
        if let Some(cache) = &mut cache {
            match &self.project.bonuses_from {
                Some(lender) => lend_bonuses(cache, lender, loader, &|_, _| ())?,
                None => downloads.lend_bonuses(cache, loader),
            }
        }
        let rows = self.estimate(&tree, cache.as_ref(), loader)?;
        let facts: Vec<Fact> = rows.iter().map(EstimatedRow::to_fact).collect();
        let own_cache = cache.as_ref().map(|cache| cache.cache().path().display().to_string());
        let wanted =
            rows.iter().zip(&facts).map(|(row, fact)| self.wanted(row, fact, own_cache.as_deref()));
        let wanted: Vec<Wanted<'_>> = wanted.collect();
        let plan = Plan::new(&tree, &wanted, Mode::Sync, &mut loader.report)?;
        let synced = Synced {
            cache: cache.as_ref(),
            downloads: downloads.present(),
            rows: &rows,
            wanted: &wanted,
            plan,
        };
        let shown = show(&synced, loader)?;
        let lock = || tree.lock.clone().unwrap_or_else(|| Lock::empty(&self.root));
        let written =
            turn.map(|turn| synced.plan.write_with_lock(lock(), &turn, &mut loader.report));
        Ok((shown, written.transpose()?))
    }
}
