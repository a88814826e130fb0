//! Drafting a mapping for a server that no preset fits.

use std::path::Path;

use super::Site;
use super::downloads::Downloads;
use super::project::Project;
use super::site::open_cache;
use crate::loader::Loader;
use crate::lock;
use npcstat_core::error::{Error, Result};

use npcstat_core::messages::{Concern, listed};
use npcstat_servers::code::Source;
use npcstat_servers::recognise::draft::{self, Witnesses};
use npcstat_servers::recognise::{find, fit, live};
use npcstat_servers::{Located, Server, Tree};

/// Drafts from the files below `root`, the cache and the trusted sources.
pub fn draft(root: &Path, project: &Project, loader: &mut Loader) -> Result<Server> {
    if let Ok(Some(found)) = find::look(root, None, "--server") {
        let unnamed = live::unnamed(&found, &Source::of(&found, root), root);
        if unnamed.iter().any(|one| one.part == 0 && one.live.is_some()) {
            return Ok(live::draft(&found, &unnamed, root)?.into());
        }
    }
    // The run that follows reads these again, and reports on them then.
    let quiet = &mut Loader::reading(loader.reading.clone());
    let cache = match open_cache(root, project.cache.as_deref(), None, quiet) {
        Err(_) if project.cache.is_none() => None,
        cache => cache?,
    };
    let mut known = quiet.load_all(&project.known, Loader::load_known)?;
    known.extend(Downloads::of(root).levels(quiet));
    if known.is_empty() && project.uses_almanac() {
        known.push(npcstat_sources::almanac::as_facts());
    }
    loader.inputs.append(&mut quiet.inputs);
    draft::mapping(root, &Witnesses::new(cache.as_ref(), &known), &mut loader.report)
}

/// `why_no_preset` goes before the reason why there is no draft either.
fn found(
    root: &Path,
    project: &Project,
    why_no_preset: &str,
    loader: &mut Loader,
) -> Result<Located> {
    match draft(root, project, loader) {
        Ok(server) => find::require(root, Some(&server), "--server"),
        Err(Error::Unrecognised(why)) => {
            Err(Error::Unrecognised(format!("{why_no_preset}\n{why}")))
        }
        Err(error) => Err(error),
    }
}

impl Site {
    /// As [`Self::find`], with a draft where no preset's files are found.
    pub fn find_or_draft(start: &Path, flags: &Project, loader: &mut Loader) -> Result<Self> {
        match Self::find(start, flags, "--server") {
            Ok(site) => Ok(Self { may_draft: site.project.server.is_none(), ..site }),
            Err(Error::Unrecognised(why)) if start.is_dir() => {
                let project = flags.clone().over(Project::read(start)?);
                let found = found(start, &project, &why, loader)?;
                Ok(Self::new(start, start.to_owned(), flags, project, found))
            }
            Err(error) => Err(error),
        }
    }

    /// Takes a draft in place of a preset that the data does not bear out.
    pub(super) fn fall_back_on_draft(&mut self, why: &str, loader: &mut Loader) -> Result<()> {
        self.found = found(&self.root, &self.project, why, loader)?;
        self.may_draft = false;
        loader.report.add(Concern::Server, why.to_owned());
        Ok(())
    }

    /// The server as a draft reads it, if the draft finds stats that the preset missed. The preset
    /// would add keys of its own beside them, which such a fork never reads.
    pub(super) fn better_draft(&mut self, tree: &Tree, loader: &mut Loader) -> Option<Tree> {
        // A server that was written to before keeps the mapping that its lock describes.
        if !self.may_draft || self.root.join(lock::NAME).exists() {
            return None;
        }
        let missed = fit::missed_stats(tree);
        if missed.is_empty() {
            return None;
        }
        let mut trial = Loader::reading(loader.reading.clone());
        let files = found(&self.root, &self.project, "", &mut trial).ok()?;
        let drafted = trial.read_server(files, false).ok()?;
        let renamed = missed & fit::stats_with_keys(&drafted);
        let has_same_files = drafted.inputs.first().is_some_and(|path| tree.inputs.contains(path));
        if renamed.is_empty() || !has_same_files {
            return None;
        }
        let message = format!(
            "this is like {}, but it keeps {} under other keys",
            tree.server().name,
            listed(renamed.iter())
        );
        loader.report.add(Concern::Server, message);
        loader.report.append(trial.report);
        loader.inputs.append(&mut trial.inputs);
        self.found = drafted.found.clone();
        self.may_draft = false;
        Some(drafted)
    }
}
