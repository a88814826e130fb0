//! The flags that choose a server's inputs, which `sync`, `init`, `audit`, `show` and `review` share.

use std::path::{Path, PathBuf};

use super::args::{self, ProfileArg, ReadingArgs};
use super::session::Session;
use npcstat_core::error::{Error, Result};
use npcstat_core::formulas::Rolls;
use npcstat_core::stats::{Grade, Stat, StatSet};
use npcstat_engine::report::Accept;
use npcstat_engine::workspace::project::Project;
use npcstat_engine::workspace::{Request, Site};

/// Each flag wins over npcstat.toml.
#[derive(clap::Args)]
#[command(next_help_heading = "Inputs")]
pub(super) struct Inputs {
    /// The server, if it is not recognised: one of `npcstat servers`, or a mapping file
    #[arg(long, value_name = "NAME|FILE")]
    server: Option<PathBuf>,
    /// Its cache, if that is not the only one in its folder
    #[arg(long, value_name = "PATH")]
    cache: Option<PathBuf>,
    /// Take the bonuses that the cache lacks from this one, of build 718 to 742
    #[arg(long, value_name = "CACHE")]
    bonuses_from: Option<PathBuf>,
    /// Health, max hits and styles, as evidence over the server's own
    #[arg(long, value_name = "FILE")]
    facts: Vec<PathBuf>,
    /// Trusted levels: anything that --facts reads, or a cache that stores levels
    #[arg(long, value_name = "FILE")]
    known: Vec<PathBuf>,
    /// A table of values that are written over what the server has; `keep` protects one
    #[arg(long, value_name = "FILE")]
    corrections: Vec<PathBuf>,
    /// Use these weights from `npcstat model fit`, in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// How the server's fights use ratings, where its files do not show that
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = args::one_of(&Rolls::ALL, Rolls::name))]
    rolls: Option<Rolls>,
    #[command(flatten)]
    almanac: args::AlmanacArgs,
    #[command(flatten)]
    pub profile: ProfileArg,
    #[command(flatten)]
    pub reading: ReadingArgs,
}

/// What may be written.
#[derive(clap::Args, Default, Clone)]
pub(super) struct Consent {
    /// Write rows of these grades [default: exact,good,rough]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = args::one_of(&Grade::ALL, Grade::name))]
    grade: Vec<Grade>,
    /// Also fix these findings: differs, contradiction, filler, unit, missing, gap, safe or all. Add custom to fix those of custom monsters too
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    accept: Vec<Accept>,
    #[arg(skip)]
    pub fields: Option<StatSet>,
    #[arg(skip)]
    pub spawned: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub(super) struct Fields {
    /// Only these fields, named as in our tables; levels, bonuses and traits stand for their groups
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = field)]
    field: Vec<StatSet>,
}

fn field(word: &str) -> Result<StatSet, String> {
    let names = Stat::ALL.iter().map(|stat| stat.column()).chain(["levels", "bonuses", "traits"]);
    StatSet::named(word).ok_or_else(|| {
        format!(
            "expected a column such as hitpoints, or levels, bonuses or traits{}",
            npcstat_core::messages::suggestion(word, names)
        )
    })
}

impl Fields {
    /// The same consent, for these fields alone.
    pub fn narrow(&self, consent: &Consent) -> Consent {
        Consent {
            fields: self.field.iter().copied().reduce(|all, one| all | one),
            ..consent.clone()
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Downloads")]
pub(super) struct Fetching {
    /// First download newer figures than the almanac has, into .npcstat in the server's folder
    #[cfg(feature = "fetch")]
    #[arg(long)]
    fetch: bool,
    /// Download from this mirror, in place of the public services
    #[cfg(feature = "fetch")]
    #[arg(long, value_name = "URL", requires = "fetch")]
    base_url: Option<String>,
    /// How the services can reach you, such as an email address [env: NPCSTAT_CONTACT]
    #[cfg(feature = "fetch")]
    #[arg(long, value_name = "TEXT", requires = "fetch")]
    contact: Option<String>,
}

impl Inputs {
    pub fn project(&self, consent: &Consent) -> Project {
        Project {
            server: self.server.clone(),
            cache: self.cache.clone(),
            bonuses_from: self.bonuses_from.clone(),
            facts: self.facts.clone(),
            known: self.known.clone(),
            corrections: self.corrections.clone(),
            model: self.model.clone(),
            grades: consent.grade.clone(),
            accept: consent.accept.clone(),
            fields: consent.fields,
            spawned: consent.spawned,
            rolls: self.rolls,
            ..self.almanac.project()
        }
    }

    /// What the command is about, with the session set to read as the flags say.
    pub fn request(&self, start: &Path, consent: &Consent, session: &mut Session) -> Request {
        session.is_brief = true;
        self.reading.loader(session);
        Request {
            start: start.to_owned(),
            flags: self.project(consent),
            profile: self.profile.profile,
            prefers_server: false,
            sought: Vec::new(),
        }
    }

    /// Finds the server, and sets the session to read as the flags say.
    pub fn site(&self, root: &Path, consent: &Consent, session: &mut Session) -> Result<Site> {
        session.is_brief = true;
        self.reading.loader(session);
        if root.is_file() {
            return Err(Error::at(root.display(), "this is a file; give the server's folder"));
        }
        let site = Site::find_or_draft(root, &self.project(consent), &mut session.loader)?;
        Ok(site.with_profile(self.profile.profile))
    }
}

impl Fetching {
    #[cfg(feature = "fetch")]
    pub fn run(&self, site: &Site, session: &mut Session) -> Result<()> {
        if !self.fetch {
            return Ok(());
        }
        let bar = session.progress("fetching", "{pos}/{len}");
        site.fetch(
            self.base_url.as_deref(),
            self.contact.as_deref(),
            &mut session.loader,
            &super::session::advancing(&bar),
        )
    }

    #[cfg(not(feature = "fetch"))]
    pub fn run(&self, _: &Site, _: &mut Session) -> Result<()> {
        Ok(())
    }
}
