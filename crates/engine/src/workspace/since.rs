//! What is new since an earlier state of a server, as a gate for its CI.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::process::Command;

use super::project::Project;
use super::{Choice, Planned, Site, Workspace};
use crate::compare::values::with_value;
use crate::findings::{Finding, Rule, Subject, Wrong};
use crate::loader::Loader;
use crate::plan::{RowId, Standing};
use npcstat_core::error::{Error, Result, refuse};
use npcstat_core::formulas;
use npcstat_core::stats::{Kind, Stat, Stats, Value};

/// A fight has changed by half or more.
const LARGE_CHANGE: f64 = 1.5;

fn git(command: &mut Command, revision: &str) -> Result<String> {
    let output = command.output().map_err(|error| {
        Error::at("cannot run git", format!("{error}; give --since an older copy's folder"))
    })?;
    if !output.status.success() {
        let why = String::from_utf8_lossy(&output.stderr);
        refuse!(
            "--since {revision} is no folder, and Git has no such revision of this server ({}); in CI, fetch that revision first",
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

/// What makes a finding the same one in two states.
fn key(planned: &Planned, finding: &Finding) -> (Option<u32>, Option<(Stat, Value)>) {
    (
        planned.plan.wanted[finding.row.0].row.id,
        finding.wrong().map(|wrong| (wrong.stat, wrong.held.plain())),
    )
}

impl Workspace {
    /// The plan for an older copy, made with today's inputs.
    fn plan_earlier(&self, folder: &Path, loader: &Loader) -> Result<Planned> {
        let project = Project {
            cache: self.cache().map(|cache| cache.cache().path().to_owned()),
            rolls: self.rolls(),
            ..self.site.project.clone()
        };
        let quiet = &mut Loader::reading(loader.reading.clone());
        let site = Site::find_or_draft(folder, &project, quiet)?.with_profile(self.site.profile);
        let mut earlier = Workspace::open(site, quiet)?;
        // Today's corrections may be about monsters that it does not have yet.
        earlier.site.project.corrections.clear();
        earlier.read_knowledge(super::Extras::default(), quiet)?;
        let mut planned = earlier.plan(Choice::default(), &mut quiet.report)?;
        earlier.add_gaps(&mut planned);
        Ok(planned)
    }

    /// The values that nobody approved, if together they change a monster's fight by half.
    fn changes(&self, planned: &Planned, row: RowId, before: &Stats) -> Vec<Finding> {
        let (survey, wanted) = (&planned.plan.survey, &planned.plan.wanted[row.0]);
        let (mut then, mut now, mut changed) =
            (wanted.row.stats.clone(), wanted.row.stats.clone(), Vec::new());
        for claim in survey.ledger.line_of(survey.held(row).iter().filter(|claim| claim.is_used)) {
            let (stat, held) = (claim.stat, claim.value);
            let is_ours =
                matches!(survey.ledger.standing(claim.holder, claim.field), Standing::Ours(_));
            let is_approved = is_ours
                || wanted.kind(stat) == Kind::Correction
                    && wanted.row.stats.value(stat).map(Value::plain) == Some(held.plain());
            let old = before.value(stat).filter(|old| old.plain() != held.plain() && !is_approved);
            (then, now) =
                (with_value(&then, stat, old.unwrap_or(held)), with_value(&now, stat, held));
            let (record, holder, field) = (claim.record, claim.holder, claim.field);
            changed.extend(old.map(|expected| Wrong {
                record,
                holder,
                field,
                stat,
                held,
                expected,
                origin: None,
            }));
        }
        let effect =
            if changed.is_empty() { 1.0 } else { formulas::effect(&then, &now, self.rolls()) };
        let finding = |wrong| Finding {
            rule: Rule::Changed,
            row,
            subject: Subject::Value(wrong),
            is_safe: false,
            is_custom: false,
            effect,
        };
        changed.into_iter().filter(|_| effect >= LARGE_CHANGE).map(finding).collect()
    }

    /// Leaves only the new findings, and adds the large changes. `since` is a folder or a Git revision.
    pub fn keep_what_is_new(
        &self,
        planned: &mut Planned,
        since: &Path,
        loader: &Loader,
    ) -> Result<()> {
        let earlier = if since.is_dir() {
            self.plan_earlier(since, loader)?
        } else {
            let copy = tempfile::tempdir().map_err(Error::io(&std::env::temp_dir()))?;
            check_out(&self.site.root, &since.to_string_lossy(), copy.path())?;
            self.plan_earlier(copy.path(), loader)?
        };
        let known: HashSet<_> =
            earlier.findings.iter().map(|finding| key(&earlier, finding)).collect();
        let by_id: HashMap<Option<u32>, RowId> = earlier
            .plan
            .survey
            .all_rows()
            .map(|row| (earlier.plan.wanted[row.0].row.id, row))
            .collect();
        let mut findings = Vec::new();
        for row in planned.plan.survey.all_rows().filter(|row| planned.plan.wanted[row.0].is_chosen)
        {
            if let Some(&then) = by_id.get(&planned.plan.wanted[row.0].row.id) {
                findings.extend(self.changes(planned, row, &earlier.before_and_after(then, &[]).0));
            }
        }
        let changed: HashSet<_> = findings.iter().map(|finding| key(planned, finding)).collect();
        for finding in std::mem::take(&mut planned.findings) {
            let key = key(planned, &finding);
            if !finding.is_custom && !known.contains(&key) && !changed.contains(&key) {
                findings.push(finding);
            }
        }
        planned.findings = findings;
        planned.sort_findings();
        Ok(())
    }
}
