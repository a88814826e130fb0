//! The monsters that `show`, `duel` and `review` look at: a server's, or else those of an estimate.

use std::path::Path;

use npcstat_decoders::Profile;

use super::project::{self, Project};
use super::{Choice, Planned, Site, Workspace};
use crate::jobs::estimate::Job;
use crate::jobs::load::Loader;
use npcstat_core::error::{Error, Result};
use npcstat_estimate::{EstimatedRow, Estimator};

pub enum Study {
    Server { workspace: Box<Workspace>, planned: Box<Planned> },
    Estimate { rows: Vec<EstimatedRow> },
}

/// What to study, as the user gave it.
#[derive(Clone)]
pub struct Request {
    pub start: std::path::PathBuf,
    pub flags: Project,
    pub profile: Option<Profile>,
    /// A server is looked for even where the flags name monsters and there is no project file.
    pub prefers_server: bool,
}

fn is_in_project(start: &Path) -> bool {
    start
        .canonicalize()
        .is_ok_and(|start| start.ancestors().any(|folder| folder.join(project::NAME).is_file()))
}

impl Request {
    fn names_monsters(&self) -> bool {
        self.flags.cache.is_some() || !self.flags.facts.is_empty() || !self.flags.known.is_empty()
    }

    /// `None` where there is no server, and an estimate can be made without one.
    fn site(&self, loader: &mut Loader) -> Result<Option<Site>> {
        let wants_server =
            self.prefers_server || self.flags.server.is_some() || is_in_project(&self.start);
        if self.names_monsters() && !wants_server {
            return Ok(None);
        }
        match Site::find_or_draft(&self.start, &self.flags, loader) {
            Ok(site) => Ok(Some(site.with_profile(self.profile))),
            Err(Error::Unrecognised(_))
                if self.names_monsters() || npcstat_decoders::Cache::open(&self.start).is_ok() =>
            {
                Ok(None)
            }
            Err(Error::Unrecognised(why)) => Err(Error::Unrecognised(format!(
                "{why}\nwithout a server, give --cache PATH or --facts FILE"
            ))),
            Err(error) => Err(error),
        }
    }

    fn job(&self) -> Result<Job> {
        let flags = self.flags.clone().over(Project::corrections_in(&self.start));
        let cache = if self.names_monsters() { flags.cache } else { Some(self.start.clone()) };
        // With nothing else to name the monsters, the trusted source does.
        let facts = if cache.is_none() && flags.facts.is_empty() {
            flags.known.clone()
        } else {
            flags.facts
        };
        Ok(Job {
            cache,
            profile: self.profile,
            bonuses_from: flags.bonuses_from,
            facts,
            known: flags.known,
            corrections: flags.corrections,
            estimator: flags.model.map_or(Ok(Estimator::default()), Estimator::from_model_file)?,
        })
    }

    pub fn open(&self, loader: &mut Loader) -> Result<Study> {
        if let Some(site) = self.site(loader)? {
            let workspace = Box::new(Workspace::open_with_evidence(site, loader)?);
            let planned = Box::new(workspace.plan(Choice::default(), &mut loader.report)?);
            return Ok(Study::Server { workspace, planned });
        }
        let job = self.job()?;
        let monsters = job.gather(loader, None, &|_, _| ())?;
        Ok(Study::Estimate { rows: job.estimator.estimate_all(monsters, &|_| ()) })
    }
}

impl Study {
    pub fn rows(&self) -> &[EstimatedRow] {
        match self {
            Self::Server { planned, .. } => &planned.rows,
            Self::Estimate { rows } => rows,
        }
    }

    pub fn server(&self) -> Option<(&Workspace, &Planned)> {
        match self {
            Self::Server { workspace, planned } => Some((workspace, planned)),
            Self::Estimate { .. } => None,
        }
    }
}
