//! The library's way to the workspace: a cache, facts, known levels and corrections in, and rows out.

use std::path::PathBuf;

use crate::loader::Loader;
use crate::workspace::project::Project;
use crate::workspace::{Extras, Site, Workspace};
use npcstat_core::error::Error;
use npcstat_core::messages::Diagnostic;
use npcstat_estimate::{EstimatedRow, Estimator};

/// What `npcstat estimate` does.
#[derive(Debug, Clone, Default)]
pub struct Job {
    project: Project,
    estimator: Estimator,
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
    pub fn cache(mut self, path: impl Into<PathBuf>) -> Self {
        self.project.cache = Some(path.into());
        self
    }

    /// A cache with the bonuses that the first one lacks.
    pub fn bonuses_from(mut self, path: impl Into<PathBuf>) -> Self {
        self.project.bonuses_from = Some(path.into());
        self
    }

    /// Adds a table, wiki pages or a server. A later one overrides an earlier one.
    pub fn facts(mut self, path: impl Into<PathBuf>) -> Self {
        self.project.facts.push(path.into());
        self
    }

    /// Adds a source of trusted levels, which may also be a cache.
    pub fn known(mut self, path: impl Into<PathBuf>) -> Self {
        self.project.known.push(path.into());
        self
    }

    /// Adds a table whose values are used as they are.
    pub fn corrections(mut self, path: impl Into<PathBuf>) -> Self {
        self.project.corrections.push(path.into());
        self
    }

    /// Whether the almanac's figures of the real game fill what the other inputs leave out. They do by default.
    pub fn almanac(mut self, is_used: bool) -> Self {
        self.project.almanac = Some(is_used);
        self
    }

    /// How to estimate.
    pub fn estimator(self, estimator: Estimator) -> Self {
        Self { estimator, ..self }
    }

    /// Reads the inputs and estimates. It writes nothing and prints nothing.
    pub fn run(&self) -> Result<Outcome, Error> {
        let mut loader = Loader::default();
        let site = Site::without_server(".".as_ref(), self.project.clone());
        let extras = Extras { estimator: Some(self.estimator.clone()), ..Extras::default() };
        let workspace = Workspace::open_with(site, extras, &mut loader)?;
        let rows = workspace.into_estimates(Default::default(), &mut loader.report)?.rows;
        Ok(Outcome { rows, diagnostics: loader.report.into_all() })
    }
}
