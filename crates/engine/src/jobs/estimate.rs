//! The main job: a cache, facts, known levels and corrections in, and rows out.

use std::path::{Path, PathBuf};

use npcstat_decoders::Profile;

use crate::jobs::load::Loader;
use npcstat_core::error::{Error, Result};
use npcstat_core::report::{Concern, Diagnostic, Severity, counted};
use npcstat_core::stats::{Grade, Kind, StatSet};
use npcstat_estimate::{EstimatedRow, Estimator};
use npcstat_sources::bestiary::Bestiary;
use npcstat_sources::reconcile::Monster;
use npcstat_sources::reconcile::flags::Flags;
use npcstat_sources::reconcile::gather::Inputs;

/// What `npcstat estimate` does.
#[derive(Debug, Clone, Default)]
pub struct Job {
    #[doc(hidden)]
    pub cache: Option<PathBuf>,
    #[doc(hidden)]
    pub profile: Option<Profile>,
    #[doc(hidden)]
    pub bonuses_from: Option<PathBuf>,
    #[doc(hidden)]
    pub facts: Vec<PathBuf>,
    #[doc(hidden)]
    pub known: Vec<PathBuf>,
    #[doc(hidden)]
    pub corrections: Vec<PathBuf>,
    #[doc(hidden)]
    pub estimator: Estimator,
}

/// What a [`Job`] gives.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Outcome {
    /// In id order.
    pub rows: Vec<EstimatedRow>,
    /// What it noticed, and carried on past.
    pub diagnostics: Vec<Diagnostic>,
}

impl Job {
    /// A job with no input, and the default [`Estimator`].
    pub fn new() -> Self {
        Self::default()
    }

    /// The cache, which supplies the monsters. Without one, each row of facts is a monster.
    pub fn cache(self, path: impl Into<PathBuf>) -> Self {
        Self { cache: Some(path.into()), ..self }
    }

    /// A cache with the bonuses that the first one lacks.
    pub fn bonuses_from(self, path: impl Into<PathBuf>) -> Self {
        Self { bonuses_from: Some(path.into()), ..self }
    }

    /// Adds a table, wiki pages or a server. A later one overrides an earlier one.
    pub fn facts(mut self, path: impl Into<PathBuf>) -> Self {
        self.facts.push(path.into());
        self
    }

    /// Adds a source of trusted levels, which may also be a cache.
    pub fn known(mut self, path: impl Into<PathBuf>) -> Self {
        self.known.push(path.into());
        self
    }

    /// Adds a table whose values are used as they are.
    pub fn corrections(mut self, path: impl Into<PathBuf>) -> Self {
        self.corrections.push(path.into());
        self
    }

    /// How to estimate.
    pub fn estimator(self, estimator: Estimator) -> Self {
        Self { estimator, ..self }
    }

    /// Reads the inputs and estimates. It writes nothing and prints nothing.
    pub fn run(&self) -> Result<Outcome, Error> {
        let mut loader = Loader::default();
        let monsters = self.gather(&mut loader, None, &|_, _| ())?;
        let rows = self.estimator.estimate_all(monsters, &|_| ());
        Ok(Outcome { rows, diagnostics: loader.report.into_all() })
    }

    #[doc(hidden)]
    pub fn open_cache(
        &self,
        loader: &mut Loader,
        progress: &dyn Fn(u64, u64),
    ) -> Result<Option<Bestiary>> {
        let open = |path: &PathBuf| {
            open_with_bonuses(loader, path, self.profile, self.bonuses_from.as_deref(), progress)
        };
        self.cache.as_ref().map(open).transpose()
    }

    #[doc(hidden)]
    pub fn inputs<'a>(
        &self,
        bestiary: Option<&'a Bestiary>,
        loader: &mut Loader,
    ) -> Result<Inputs<'a>> {
        Ok(Inputs {
            bestiary,
            facts: loader.load_all(&self.facts, Loader::load)?,
            known: loader.load_all(&self.known, Loader::load_known)?,
            // A file of corrections starts out empty.
            corrections: self
                .corrections
                .iter()
                .map(|path| Ok(loader.load_corrections(path)?.0))
                .collect::<Result<_>>()?,
            ..Inputs::default()
        })
    }

    #[doc(hidden)]
    pub fn gather(
        &self,
        loader: &mut Loader,
        flags: Option<Flags<'_>>,
        progress: &dyn Fn(u64, u64),
    ) -> Result<Vec<Monster>> {
        let bestiary = self.open_cache(loader, progress)?;
        Inputs { flags, ..self.inputs(bestiary.as_ref(), loader)? }.gather(&mut loader.report)
    }
}

pub(crate) fn lend_bonuses(
    bestiary: &mut Bestiary,
    lender: &Path,
    loader: &mut Loader,
    progress: &dyn Fn(u64, u64),
) -> Result<()> {
    let lent =
        bestiary.borrow_bonuses(&loader.open_cache(lender, None, progress)?, &mut loader.report)?;
    let message = format!("{} took bonuses from {}", counted(lent, "NPC"), lender.display());
    loader.report.add_as(Concern::Bonuses, Severity::Note, "borrowed bonuses".into(), message);
    Ok(())
}

/// Opens a cache, and borrows the bonuses that it lacks or says that it lacks them.
pub fn open_with_bonuses(
    loader: &mut Loader,
    path: &Path,
    profile: Option<Profile>,
    lender: Option<&Path>,
    progress: &dyn Fn(u64, u64),
) -> Result<Bestiary> {
    let mut bestiary = loader.open_cache(path, profile, progress)?;
    if let Some(lender) = lender {
        lend_bonuses(&mut bestiary, lender, loader, progress)?;
    } else if !bestiary.has_bonuses() {
        let message = format!(
            "{} holds no combat bonuses: RuneScape caches have them from about build 718, and \
             Old School from 226; borrow them with --bonuses-from CACHE",
            path.display()
        );
        loader.report.add(Concern::Bonuses, message);
    }
    Ok(bestiary)
}

/// The one input that would do most for a table.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Help {
    /// So many monsters have guessed main levels, and none has known ones.
    KnownLevels(usize),
    /// So many with guessed main levels have no hit.
    Hits(usize),
    /// So many are doubtful, or else rough.
    Corrections(usize),
}

impl Help {
    pub fn of<'a>(rows: impl Iterator<Item = &'a EstimatedRow> + Clone) -> Option<Self> {
        let open: Vec<(&EstimatedRow, Grade)> = rows
            .clone()
            .map(|row| (row, row.grade()))
            .filter(|(_, grade)| *grade != Grade::Exact)
            .collect();
        let count = |wanted: Grade| open.iter().filter(|(_, grade)| *grade == wanted).count();
        let without_hit = open.iter().filter(|(row, _)| row.max_hit().is_none()).count();
        let has_known = rows.clone().any(|row| {
            row.monster.origins.of_kind(Kind::Known).meets(StatSet::LEVELS)
                || row.source() == "cache"
        });
        match (count(Grade::Doubtful), count(Grade::Rough)) {
            _ if !has_known && open.iter().any(|(row, _)| row.monster.row.name.is_some()) => {
                Some(Self::KnownLevels(open.len()))
            }
            (doubtful, _) if without_hit > doubtful => Some(Self::Hits(without_hit)),
            (0, 0) => None,
            (0, count) | (count, _) => Some(Self::Corrections(count)),
        }
    }
}
