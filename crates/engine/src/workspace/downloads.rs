//! The folder in a server's root in which `sync --fetch` keeps what it downloads.

use std::path::{Path, PathBuf};

use crate::loader::Loader;
use npcstat_core::error::Result;
use npcstat_core::files::{Walk, join};
use npcstat_core::messages::{Concern, Severity, counted};
use npcstat_sources::bestiary::Bestiary;
use npcstat_sources::facts::Facts;

pub struct Downloads {
    #[cfg(feature = "fetch")]
    pub folder: PathBuf,
    pub levels: PathBuf,
    pub bonuses: PathBuf,
    pub wiki: PathBuf,
}

/// Faults in other people's data are not the user's, so they take one line and fail nothing.
fn leniently<T>(
    path: &Path,
    loader: &mut Loader,
    read: impl FnOnce(&mut Loader) -> Result<T>,
) -> Option<T> {
    if !path.is_dir() {
        return None;
    }
    let own = std::mem::take(&mut loader.report);
    let outcome = read(loader);
    let theirs = std::mem::replace(&mut loader.report, own);
    let faults = theirs.all().iter().filter(|one| one.severity == Severity::Error).count();
    let (severity, message) = match &outcome {
        Ok(_) if faults == 0 => return outcome.ok(),
        Ok(_) => (
            Severity::Note,
            format!("{}: {} passed over", path.display(), counted(faults, "unclear value")),
        ),
        Err(error) => (
            Severity::Warning,
            format!("{error}; delete {}, and use --fetch again", path.display()),
        ),
    };
    loader.report.add_as(Concern::Ignored, severity, path.display().to_string(), message);
    outcome.ok()
}

impl Downloads {
    pub fn of(root: &Path) -> Self {
        let folder = join(root, ".npcstat");
        let [levels, bonuses, wiki] = ["levels", "bonuses", "wiki"].map(|name| folder.join(name));
        Self {
            #[cfg(feature = "fetch")]
            folder,
            levels,
            bonuses,
            wiki,
        }
    }

    pub fn present(self) -> Vec<PathBuf> {
        [self.levels, self.bonuses, self.wiki].into_iter().filter(|path| path.is_dir()).collect()
    }

    pub fn levels(&self, loader: &mut Loader) -> Option<Facts> {
        let facts = leniently(&self.levels, loader, |loader| loader.load(&self.levels))?;
        Some(Facts { is_census: true, ..facts })
    }

    pub fn wiki(&self, loader: &mut Loader) -> Option<Facts> {
        // It may hold only the list of the names that have no page.
        let pages = Walk::below(&self.wiki, &[]).files;
        pages.iter().find(|page| npcstat_core::files::extension(page) == "xml")?;
        let facts = leniently(&self.wiki, loader, |loader| loader.load(&self.wiki))?;
        Some(Facts { is_census: true, ..facts })
    }

    pub fn lend_bonuses(&self, cache: &mut Bestiary, loader: &mut Loader) {
        if !cache.has_bonuses() {
            leniently(&self.bonuses, loader, |loader| {
                loader.lend_bonuses(cache, &self.bonuses, &|_, _| ())
            });
        }
    }
}
