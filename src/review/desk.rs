//! What the page works on: the present plan, the corrections file, and the way back.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::decisions::{Decision, Revised, revised};
use super::view::{FIELDS, View};
use npcstat_core::error::{Result, refuse};
use npcstat_core::files::{self, Replacement};
use npcstat_core::report::{Concern, Diagnostic, Report, Severity, counted};
use npcstat_core::stats::Stat;
use npcstat_engine::loader::{Loader, Reading};
use npcstat_engine::plan::Reason;
use npcstat_engine::workspace::Site;
use npcstat_engine::workspace::project::CORRECTIONS;
use npcstat_engine::workspace::{Choice, Planned, Request, Watch, Workspace, new_corrections};
use npcstat_sources::facts::table::revise::Entry;

const FAULTS_SHOWN: usize = 5;

/// The corrections file before and after a decision. `None` is no file.
struct Change {
    before: Option<Vec<u8>>,
    after: Vec<u8>,
    tab: String,
    description: String,
}

pub(crate) struct Desk {
    request: Request,
    reading: Reading,
    workspace: Workspace,
    planned: Planned,
    file: PathBuf,
    /// What the file held when the plan was made.
    corrections: Option<Vec<u8>>,
    /// Every other input, as it was then.
    inputs: Watch,
    /// It counts the plans, so that the page can tell whether it shows the present one.
    version: u64,
    changes: Vec<Change>,
    /// What could not be read, when the server was last opened.
    faults: Vec<String>,
}

/// The last CSV of the corrections, or else the file that a project has by default.
fn corrections_file(site: &Site) -> PathBuf {
    let (folder, named) = (&site.root, &site.project.corrections);
    let csv = named.iter().rfind(|path| ["csv", "tsv"].contains(&files::extension(path).as_str()));
    csv.cloned().unwrap_or_else(|| files::join(folder, CORRECTIONS))
}

fn watch(loader: &Loader, except: &Path) -> Watch {
    let except = except.strip_prefix(".").unwrap_or(except);
    Watch::of(loader.inputs.iter().filter(|path| !path.ends_with(except)))
}

fn faults(report: &Report) -> Vec<String> {
    let is_fault = |one: &&Diagnostic| {
        [Concern::UnreadFile, Concern::UnreadRow, Concern::UnreadValue, Concern::NotLoaded]
            .contains(&one.concern)
    };
    report.all().iter().filter(is_fault).take(FAULTS_SHOWN).map(ToString::to_string).collect()
}

fn first_error(report: &Report) -> Result<()> {
    match report.all().iter().find(|one| one.severity == Severity::Error) {
        Some(error) => refuse!("{error}"),
        None => Ok(()),
    }
}

impl Desk {
    pub fn open(request: Request, loader: &mut Loader) -> Result<Self> {
        let (workspace, planned) = request.open(loader)?;
        let file = corrections_file(&workspace.site);
        let (corrections, inputs) = (fs::read(&file).ok(), watch(loader, &file));
        Ok(Self {
            request,
            reading: loader.reading.clone(),
            workspace,
            planned,
            file,
            corrections,
            inputs,
            version: 1,
            changes: Vec::new(),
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
        let has_server = self.workspace.site.has_server();
        View::new(
            &self.planned.rows,
            has_server.then_some(&self.planned),
            has_server.then_some(&self.workspace),
        )
    }

    fn require_server(&self) -> Result<()> {
        if !self.workspace.site.has_server() {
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
        (self.workspace, self.planned) = self.request.open(&mut loader)?;
        (self.corrections, self.inputs) = (corrections, watch(&loader, &self.file));
        self.faults = faults(&loader.report);
        self.version += 1;
        Ok(())
    }

    /// Plans again after the corrections have changed.
    fn replan(&mut self) -> Result<()> {
        let (mut loader, corrections) = (self.loader(), fs::read(&self.file).ok());
        self.workspace.site.project.corrections =
            self.with_own(&self.workspace.site.project.corrections);
        self.workspace.read_corrections(&mut loader)?;
        first_error(&loader.report)?;
        let name = files::short_name(&self.file);
        self.faults.retain(|fault| !fault.contains(&name));
        let planned = self.workspace.plan(Choice::default(), &mut loader.report)?;
        let old = std::mem::replace(&mut self.planned, planned);
        // Freeing the old plan here would hold up the answer.
        std::thread::spawn(move || drop(old));
        self.corrections = corrections;
        self.version += 1;
        Ok(())
    }

    fn notice_corrections(&mut self) -> Result<()> {
        if fs::read(&self.file).ok() == self.corrections { Ok(()) } else { self.replan() }
    }

    /// Takes in whatever has changed on disk.
    pub(super) fn refresh(&mut self) -> Result<u64> {
        if self.inputs.changed().is_some() || self.workspace.new_or_lost_file()?.is_some() {
            self.reopen()?;
        }
        self.notice_corrections()?;
        Ok(self.version)
    }

    pub(super) fn page_data(&self) -> Json {
        let root = &self.workspace.site.root;
        let title = files::short_name(&root.canonicalize().unwrap_or_default());
        json!({ "title": title, "isLive": true, "file": files::short_name(&self.file), "fields": FIELDS.map(Stat::column) })
    }

    pub(super) fn list(&mut self, tab: &str) -> Result<Json> {
        self.refresh()?;
        let view = self.view();
        let monsters: Vec<Json> = view.entries().into_iter().map(|(entry, _)| entry).collect();
        Ok(
            json!({ "version": self.version, "canUndo": self.changes.iter().any(|change| change.tab == tab), "faults": self.faults, "heading": view.heading(), "monsters": monsters }),
        )
    }

    pub(super) fn detail(&self, keys: &[String]) -> Json {
        let view = self.view();
        let rows = view.find(keys);
        if rows.is_empty() { Json::Null } else { view.detail(&rows) }
    }

    /// Replaces the corrections file, unless someone else has changed it.
    fn save(&self, old: Option<&[u8]>, new: Option<&[u8]>) -> Result<()> {
        Replacement { path: &self.file, old, new }.make_alone()
    }

    /// Saves a decision, and takes it back if the engine cannot follow it.
    pub(super) fn decide(&mut self, decision: &Decision) -> Result<()> {
        self.notice_corrections()?;
        let (view, before) = (self.view(), self.corrections.clone());
        let (cells, description) = (decision.cells(&view)?, decision.describe(&view));
        let start = new_corrections(self.workspace.lock(), &self.file);
        let old = before.as_deref().filter(|bytes| !bytes.is_empty()).unwrap_or(&start);
        let after = revised(&view, &cells, &self.file, old, self.reading.hit_scale)?;
        if after == old {
            return Ok(());
        }
        self.save(before.as_deref(), Some(&after))?;
        let outcome = self.replan().and_then(|()| {
            let (view, stat) = match &cells[0].1 {
                Revised::Value(stat, Entry::Value(_) | Entry::Factor(_)) => (self.view(), *stat),
                Revised::KillTime(Some(_)) => (self.view(), Stat::Hitpoints),
                _ => return Ok(()),
            };
            let mut reasons =
                view.find(&decision.keys).into_iter().filter_map(|row| view.reason(row, stat));
            match reasons
                .find(|reason| !matches!(reason, Reason::AlreadyRight | Reason::GivenElsewhere))
            {
                Some(reason) => refuse!("this cannot be written, as {}", reason.text()),
                None => Ok(()),
            }
        });
        if outcome.is_err() {
            self.save(Some(&after), before.as_deref())?;
            self.replan()?;
        } else {
            self.changes.push(Change { before, after, tab: decision.tab.clone(), description });
        }
        outcome
    }

    /// Takes back a tab's last decision, and says what that was.
    pub(super) fn undo(&mut self, tab: &str) -> Result<String> {
        let Some(Change { before, after, description, .. }) =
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

    pub(super) fn diff(&mut self) -> Result<Json> {
        self.refresh()?;
        self.require_server()?;
        let planned = &self.planned;
        let diff = planned.plan.diff()?;
        let extent = format!(
            "{} in {}",
            counted(planned.plan.value_count(), "value"),
            counted(planned.plan.paths().len(), "file")
        );
        Ok(
            json!({ "version": self.version, "extent": extent, "monsters": self.view().changes(), "diff": String::from_utf8_lossy(&diff) }),
        )
    }

    /// Applies the plan of this version, and no other.
    pub(super) fn write(&mut self, version: u64) -> Result<Json> {
        self.require_server()?;
        let turn = self.workspace.site.take_turn()?;
        if self.refresh()? != version {
            refuse!(
                "the plan has changed since its diff was shown, so nothing was written; look at it again"
            );
        }
        let written = self.workspace.apply(&self.planned.plan, &turn, &self.inputs)?;
        self.reopen()?;
        Ok(json!(format!("{} written.", counted(written, "file"))))
    }
}
