//! Finding out whether a command is about a server, or only about a cache or some facts.

use std::path::Path;

use npcstat_decoders::Profile;

use super::project::{self, Project};
use super::{Choice, Site, Workspace};
use crate::loader::Loader;
use crate::report::Report;
use npcstat_core::error::{Error, Result};
use npcstat_sources::almanac::{self, Month};

/// What the user pointed a command at.
#[derive(Clone)]
pub struct Request {
    pub start: std::path::PathBuf,
    pub flags: Project,
    pub profile: Option<Profile>,
    /// A server is looked for even where the flags name monsters and there is no project file.
    pub prefers_server: bool,
    /// The names or ids that the command will look up.
    pub sought: Vec<String>,
}

const DEEPEST_IN_SERVER: usize = 4;

fn is_in_project(start: &Path) -> bool {
    start
        .canonicalize()
        .is_ok_and(|start| start.ancestors().any(|folder| folder.join(project::NAME).is_file()))
}

/// Whether it is a name, and one that Old School lacks.
fn is_classic(sought: &str) -> bool {
    sought.parse::<u32>().is_err() && !almanac::is_in_old_school(sought)
}

impl Request {
    fn names_monsters(&self) -> bool {
        self.flags.cache.is_some() || !self.flags.facts.is_empty() || !self.flags.known.is_empty()
    }

    fn is_in_cache(&self) -> bool {
        npcstat_decoders::Cache::open(&self.start).is_ok()
    }

    /// `None` where there is no server, and an estimate can be made without one.
    fn site(&self, loader: &mut Loader) -> Result<Option<Site>> {
        let wants_server =
            self.prefers_server || self.flags.server.is_some() || is_in_project(&self.start);
        if self.names_monsters() && !wants_server {
            // Only a folder that looks like a server's is searched, as any other may be huge.
            let here = self.start.canonicalize().unwrap_or_default();
            let is_data = |folder: &Path| {
                ["data", "Data", "content"].iter().any(|name| folder.join(name).is_dir())
            };
            let may_be_server = here.ancestors().take(DEEPEST_IN_SERVER).any(is_data);
            return Ok(may_be_server
                .then(|| Site::find(&self.start, &self.flags, "--server").ok())
                .flatten()
                .filter(|site| site.found.is_named));
        }
        match Site::find_or_draft(&self.start, &self.flags, loader) {
            Ok(site) => Ok(Some(site)),
            Err(Error::Unrecognised(_)) if self.names_monsters() || self.is_in_cache() => Ok(None),
            Err(Error::Unrecognised(_)) if !wants_server && self.flags.uses_almanac() => Ok(None),
            Err(Error::Unrecognised(why)) => Err(Error::Unrecognised(format!(
                "{why}\nwithout a server, give --cache PATH or --facts FILE"
            ))),
            Err(error) => Err(error),
        }
    }

    fn without_server(&self) -> Site {
        let mut project = self.flags.clone().over(Project::corrections_in(&self.start));
        if !self.names_monsters() && self.is_in_cache() {
            project.cache = Some(self.start.clone());
        }
        // With nothing else to name the monsters, the trusted source does.
        if project.cache.is_none() && project.facts.is_empty() {
            project.facts = project.known.clone();
        }
        // With only the almanac, a name that Old School lacks is looked for in the game of 2012.
        if project.cache.is_none()
            && project.facts.is_empty()
            && self.sought.iter().any(|name| is_classic(name))
        {
            project.era.get_or_insert(Month::end_of(2012));
        }
        Site::without_server(&self.start, project)
    }

    /// Opens the server, if there is one, and plans for it.
    pub fn open(&self, loader: &mut Loader) -> Result<(Workspace, Report)> {
        self.open_site(self.site(loader)?.unwrap_or_else(|| self.without_server()), loader)
    }

    /// As [`Self::open`], whatever server may be here.
    pub fn open_without_server(&self, loader: &mut Loader) -> Result<(Workspace, Report)> {
        self.open_site(self.without_server(), loader)
    }

    /// The real game's monsters alone, as they last were.
    pub fn open_almanac(sought: &str) -> Result<Report> {
        let era = is_classic(sought).then(|| Month::end_of(2012));
        let request = Self {
            start: ".".into(),
            flags: Project::default(),
            profile: None,
            prefers_server: false,
            sought: vec![sought.into()],
        };
        let site = Site::without_server(&request.start, Project { era, ..Project::default() });
        Ok(request.open_site(site, &mut Loader::default())?.1)
    }

    fn open_site(&self, site: Site, loader: &mut Loader) -> Result<(Workspace, Report)> {
        let workspace = Workspace::open_with(
            site.with_profile(self.profile),
            super::Extras { sought: &self.sought, ..Default::default() },
            loader,
        )?;
        let report = workspace.plan(Choice::default(), &mut loader.report)?;
        Ok((workspace, report))
    }
}
