//! What is new since an earlier state of a server, as a gate for its CI.

use std::path::Path;
use std::process::Command;

use super::project::Project;
use super::{Choice, Site, Workspace};
use crate::loader::Loader;
use crate::report::Report;
use npcstat_core::error::{Error, Result, refuse};

fn git(command: &mut Command, revision: &str) -> Result<String> {
    let output = command.output().map_err(|error| {
        Error::at("cannot run git", format!("{error}; give --since an older copy's folder"))
    })?;
    if !output.status.success() {
        let why = String::from_utf8_lossy(&output.stderr);
        refuse!(
            "--since {revision} is no other copy of this server, and Git has no such revision of it ({}); in CI, fetch that revision first",
            why.lines().next().unwrap_or_default()
        );
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Copies `root` as it was at a revision. The repository's own index and files are not touched.
fn check_out(root: &Path, revision: &str, into: &Path) -> Result<()> {
    let ask = |words: &[&str]| {
        git(Command::new("git").current_dir(root).arg("rev-parse").args(words), revision)
    };
    let (repository, tree) = (
        ask(&["--absolute-git-dir"])?,
        ask(&["--verify", "--end-of-options", &format!("{revision}:./")])?,
    );
    let mut read = Command::new("git");
    read.current_dir(into)
        .env("GIT_DIR", repository)
        .env("GIT_WORK_TREE", into)
        .env("GIT_INDEX_FILE", into.join(".index"));
    git(read.args(["read-tree", "--reset", "-u", &tree]), revision).map(drop)
}

impl Workspace {
    /// The audit of an older copy, made with today's inputs.
    fn audit_earlier(&self, folder: &Path, loader: &Loader) -> Result<Report> {
        let project = Project {
            cache: self.cache().map(|cache| cache.cache().path().to_owned()),
            rolls: self.rolls(),
            ..self.site.project.clone()
        };
        let quiet = &mut Loader::reading(loader.reading.clone());
        let site = Site::find_or_draft(folder, &project, quiet)?.with_profile(self.site.profile);
        let mut earlier = Workspace::open_with_evidence(site, quiet)?;
        earlier.audit(Choice::default(), &mut quiet.report).or_else(|_| {
            // Today's corrections may be about monsters that it does not have yet.
            earlier.corrections.clear();
            earlier.audit(Choice::default(), &mut quiet.report)
        })
    }

    /// Leaves only the new findings, and adds the large changes. `since` is a Git revision or a folder.
    pub fn keep_what_is_new(
        &self,
        report: &mut Report,
        since: &Path,
        loader: &Loader,
    ) -> Result<()> {
        // A branch may have the name of one of the server's own folders, such as `data`.
        let whole = |path: &Path| path.canonicalize().unwrap_or_default();
        let is_own = |path: &Path| {
            self.site.found.files.iter().any(|(file, _)| whole(file).starts_with(path))
        };
        let earlier = if since.is_dir() && !is_own(&whole(since)) {
            self.audit_earlier(since, loader)?
        } else {
            let copy = tempfile::tempdir().map_err(Error::io(&std::env::temp_dir()))?;
            check_out(&self.site.root, &since.to_string_lossy(), copy.path())?;
            self.audit_earlier(copy.path(), loader)?
        };
        report.keep_what_is_new(&earlier);
        Ok(())
    }
}
