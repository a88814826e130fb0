//! What the page works on: the present plan, the corrections file, and the way back.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::decisions::revised;
use super::view::{self, View};
use crate::pages::data::{Decision, Diff, List, ReviewPage};
use npcstat_core::error::{Result, refuse};
use npcstat_core::files::{self, Replacement};
use npcstat_core::messages::{Concern, Diagnostic, Diagnostics, Severity, counted};
use npcstat_engine::loader::{Loader, Reading};
use npcstat_engine::report::Report;
use npcstat_engine::workspace::Site;
use npcstat_engine::workspace::project::CORRECTIONS;
use npcstat_engine::workspace::{Choice, Request, Watch, Workspace};

use super::effect::{Before, Seen};

const FAULTS_SHOWN: usize = 5;

/// The corrections file before and after a decision. `None` is no file.
struct Saved {
    before: Option<Vec<u8>>,
    after: Vec<u8>,
    tab: String,
    description: String,
}

pub(crate) struct Desk {
    request: Request,
    reading: Reading,
    workspace: Workspace,
    report: Report,
    file: PathBuf,
    /// What the file held when the plan was made.
    corrections: Option<Vec<u8>>,
    /// Every other input, as it was then.
    inputs: Watch,
    /// It counts the plans, so that the page can tell whether it shows the present one.
    version: u64,
    changes: Vec<Saved>,
    /// The values that were edited here since the last write.
    edited: Vec<Seen>,
    /// The last plan failed, so the workspace may hold corrections with a fault.
    is_stale: bool,
    /// What could not be read, when the server was last opened.
    faults: Vec<String>,
}

/// The last CSV of the corrections, or else the file that a project has by default.
fn corrections_file(site: &Site) -> PathBuf {
    let (folder, named) = (site.root(), &site.project().corrections);
    let csv = named.iter().rfind(|path| ["csv", "tsv"].contains(&files::extension(path).as_str()));
    csv.cloned().unwrap_or_else(|| files::join(folder, CORRECTIONS))
}

fn watch(loader: &Loader, except: &Path) -> Watch {
    let except = except.strip_prefix(".").unwrap_or(except);
    Watch::of(loader.inputs.iter().filter(|path| !path.ends_with(except)))
}

fn faults(report: &Diagnostics) -> Vec<String> {
    let is_fault = |one: &&Diagnostic| {
        [Concern::UnreadFile, Concern::UnreadRow, Concern::UnreadValue, Concern::NotLoaded]
            .contains(&one.concern)
    };
    report.all().iter().filter(is_fault).take(FAULTS_SHOWN).map(ToString::to_string).collect()
}

fn first_error(report: &Diagnostics) -> Result<()> {
    match report.all().iter().find(|one| one.severity == Severity::Error) {
        Some(error) => refuse!("{error}"),
        None => Ok(()),
    }
}

impl Desk {
    pub fn open(request: Request, loader: &mut Loader) -> Result<Self> {
        let (workspace, report) = request.open(loader)?;
        report.warn_of_unwritten(&mut loader.report);
        let file = corrections_file(workspace.site());
        let (corrections, inputs) = (fs::read(&file).ok(), watch(loader, &file));
        Ok(Self {
            request,
            reading: loader.reading.clone(),
            workspace,
            report,
            file,
            corrections,
            inputs,
            version: 1,
            changes: Vec::new(),
            edited: Vec::new(),
            is_stale: false,
            faults: faults(&loader.report),
        })
    }

    pub fn corrections_file(&self) -> &Path {
        &self.file
    }

    fn loader(&self) -> Loader {
        Loader::reading(self.reading.clone())
    }

    fn view(&self) -> View<'_> {
        View::new(&self.report, self.workspace.site().root())
    }

    fn require_server(&self) -> Result<()> {
        if !self.workspace.site().has_server() {
            refuse!("there is no server to write to");
        }
        Ok(())
    }

    /// The files of corrections, with ours among them if it is there.
    fn with_own(&self, named: &[PathBuf]) -> Vec<PathBuf> {
        let others = named.iter().filter(|path| **path != self.file);
        others.chain(self.file.exists().then_some(&self.file)).cloned().collect()
    }

    fn reopen(&mut self) -> Result<()> {
        let (mut loader, corrections) = (self.loader(), fs::read(&self.file).ok());
        if !self.request.flags.corrections.is_empty() {
            self.request.flags.corrections = self.with_own(&self.request.flags.corrections);
        }
        (self.workspace, self.report) = self.request.open(&mut loader)?;
        (self.corrections, self.inputs) = (corrections, watch(&loader, &self.file));
        self.faults = faults(&loader.report);
        self.version += 1;
        Ok(())
    }

    /// Plans again after the corrections have changed.
    fn replan(&mut self) -> Result<()> {
        let (mut loader, corrections) = (self.loader(), fs::read(&self.file).ok());
        let paths = self.with_own(&self.workspace.site().project().corrections);
        self.is_stale = true;
        self.workspace.use_corrections(paths, &mut loader)?;
        first_error(&loader.report)?;
        let name = files::short_name(&self.file);
        self.faults.retain(|fault| !fault.contains(&name));
        let report = self.workspace.plan(Choice::default(), &mut loader.report)?;
        let old = std::mem::replace(&mut self.report, report);
        // Freeing the old plan here would hold up the answer.
        std::thread::spawn(move || drop(old));
        (self.corrections, self.is_stale) = (corrections, false);
        self.version += 1;
        Ok(())
    }

    fn notice_corrections(&mut self) -> Result<()> {
        if !self.is_stale && fs::read(&self.file).ok() == self.corrections {
            Ok(())
        } else {
            self.replan()
        }
    }

    /// Takes in whatever has changed on disk.
    pub(super) fn refresh(&mut self) -> Result<u64> {
        if self.inputs.changed().is_some() || self.workspace.new_or_lost_file()?.is_some() {
            self.reopen()?;
        }
        self.notice_corrections()?;
        Ok(self.version)
    }

    pub(super) fn page_data(&self) -> ReviewPage {
        ReviewPage {
            is_live: true,
            file: files::short_name(&self.file),
            ..view::page(&self.workspace.site().title())
        }
    }

    pub(super) fn list(&mut self, tab: &str) -> Result<List> {
        self.refresh()?;
        let view = self.view();
        let monsters = view.entries().into_iter().map(|(entry, _)| entry).collect();
        let can_undo = self.changes.iter().any(|change| change.tab == tab);
        Ok(List {
            version: self.version,
            can_undo,
            faults: self.faults.clone(),
            heading: view.heading(),
            monsters,
        })
    }

    pub(super) fn detail(&self, keys: &[String]) -> Json {
        let view = self.view();
        let rows = view.find(keys);
        if rows.is_empty() { Json::Null } else { json!(view.detail(&rows)) }
    }

    /// Replaces the corrections file, unless someone else has changed it.
    fn save(&self, old: Option<&[u8]>, new: Option<&[u8]>) -> Result<()> {
        Replacement { path: &self.file, old, new }.make_alone()
    }

    /// Saves a decision, and takes it back if the engine cannot follow it. Returns what it left undone.
    pub(super) fn decide(&mut self, decision: &Decision) -> Result<Option<String>> {
        self.notice_corrections()?;
        let (view, before) = (self.view(), self.corrections.clone());
        let (cells, description) = (decision.cells(&view)?, decision.describe(&view));
        let (start, earlier) =
            (self.workspace.new_corrections(&self.file), Before::of(decision, &cells, &view));
        let old = before.as_deref().filter(|bytes| !bytes.is_empty()).unwrap_or(&start);
        let after = revised(&view, &cells, &self.file, old, self.reading.hit_scale)?;
        if after == old {
            return earlier.judge(decision, None, &view);
        }
        self.save(before.as_deref(), Some(&after))?;
        let outcome = self.replan().and_then(|()| {
            earlier.judge(decision, cells.first().map(|(_, cell)| cell), &self.view())
        });
        if outcome.is_err() {
            self.save(Some(&after), before.as_deref())?;
            self.replan()?;
        } else {
            self.changes.push(Saved {
                before,
                after,
                tab: decision.tab.clone().unwrap_or_default(),
                description,
            });
            self.edited.retain(|old| {
                earlier.seen.iter().all(|new| (&new.key, new.stat) != (&old.key, old.stat))
            });
            self.edited.extend(earlier.seen);
        }
        outcome
    }

    /// Takes back a tab's last decision, and says what that was.
    pub(super) fn undo(&mut self, tab: &str) -> Result<String> {
        let Some(Saved { before, after, description, .. }) =
            self.changes.pop_if(|change| change.tab == tab)
        else {
            match self
                .changes
                .last()
                .filter(|_| self.changes.iter().any(|change| change.tab == tab))
            {
                Some(other) => refuse!(
                    "another tab has decided since, by {}; undo that there first, or empty the field here",
                    other.description
                ),
                None => refuse!("there is nothing to undo in this tab"),
            }
        };
        if fs::read(&self.file).ok().as_ref() != Some(&after) {
            self.changes.clear();
            refuse!(
                "{} has been edited since, so nothing is undone; empty a field to take its correction back",
                self.file.display()
            );
        }
        self.save(Some(&after), before.as_deref())?;
        self.replan().map(|()| description)
    }

    pub(super) fn diff(&mut self) -> Result<Diff> {
        self.refresh()?;
        self.require_server()?;
        let report = &self.report;
        let diff = report.diff()?;
        let view = self.view();
        Ok(Diff {
            version: self.version,
            extent: report.extent(),
            conflicts: self.edited.iter().filter_map(|seen| seen.conflict(&view)).collect(),
            monsters: view.changes(),
            diff: String::from_utf8_lossy(&diff).into(),
        })
    }

    /// Applies the plan of this version, and no other.
    pub(super) fn write(&mut self, version: u64) -> Result<Json> {
        self.require_server()?;
        let turn = self.workspace.site().take_turn()?;
        if self.refresh()? != version {
            refuse!(
                "the plan has changed since its diff was shown, so nothing was written; look at it again"
            );
        }
        // A file that is gone leaves its values as they are, so from now on an undo empties it instead.
        let empty = self.workspace.new_corrections(&self.file);
        let written = self.workspace.apply(&self.report, &turn, &self.inputs)?;
        for change in &mut self.changes {
            change.before.get_or_insert_with(|| empty.clone());
        }
        self.edited.clear();
        self.reopen()?;
        Ok(json!(format!("{} written.", counted(written, "file"))))
    }
}
