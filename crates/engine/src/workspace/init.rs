//! Saving what was found as the project's own files.

use std::path::PathBuf;

use super::Workspace;
use super::project::{self, Project};
use crate::loader::Loader;
use npcstat_core::error::{Result, refuse};
use npcstat_core::files;

/// The file in which a draft is saved.
const MAPPING: &str = "npcstat-server.toml";

impl Workspace {
    /// Leaves a file that is there as it is. Returns each file, and whether it was written.
    pub fn init(&self, loader: &mut Loader) -> Result<Vec<(PathBuf, bool)>> {
        let (site, mut project, mut saved) = (&self.site, self.site.project.clone(), Vec::new());
        let cache = site.cache(loader)?;
        let Project { facts, known, corrections, .. } = &project;
        if let Some(missing) =
            facts.iter().chain(known).chain(corrections).find(|path| !path.exists())
        {
            refuse!("{} is not there, so {} cannot name it", missing.display(), project::NAME);
        }
        if project.spawned {
            let _ = self.chooser(super::Choice { only_spawned: true, selects: None })?;
        }
        if site.mapping().is_draft {
            let path = files::join(&site.root, MAPPING);
            saved.push((path.clone(), files::create(&path, &site.mapping().text)?));
            project.server = Some(path);
        }
        project.server.get_or_insert(site.mapping().name.clone().into());
        project.cache = project.cache.or(cache.map(|cache| cache.cache().path().to_owned()));
        saved.extend(project.save(&site.root, self.lock())?);
        Ok(saved)
    }
}
