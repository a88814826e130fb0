//! What a report is made from.

use std::path::PathBuf;

use super::finding::FindingReport;
use crate::decide::{Plan, RowId, Wanted};
use crate::judge::{Custom, Intent};
use npcstat_core::error::Result;
use npcstat_core::formulas::{FightRules, Rolls};
use npcstat_core::stats::Row;
use npcstat_estimate::EstimatedRow;
use npcstat_servers::code::Setting;

/// A plan for a server, with what was learnt on the way to it.
pub(crate) struct Planned {
    pub plan: Plan,
    /// One for each row. An export and an undo have none.
    pub intents: Vec<Intent>,
    pub in_play: Vec<Option<bool>>,
    pub rolls: Option<Rolls>,
    /// Another file seems to have taken over from one of the server's.
    pub is_outdated: bool,
    pub shows_health: bool,
}

#[derive(Default)]
pub struct Report {
    /// An export and an undo estimate nothing, and so have none.
    pub rows: Vec<EstimatedRow>,
    pub rules: FightRules,
    /// What is wrong now, the worst monster first.
    pub findings: Vec<FindingReport>,
    pub notes: Vec<String>,
    /// What the findings rest on, or could not be compared with.
    pub caveats: Vec<String>,
    /// The values that the code sets, of any NPC that the filters let through.
    pub set_in_code: Vec<(Row, Setting)>,
    /// `None` where there is no server.
    pub(crate) planned: Option<Planned>,
}

impl Report {
    pub(crate) fn plan(&self) -> Option<&Plan> {
        Some(&self.planned.as_ref()?.plan)
    }

    pub(super) fn wanted(&self, row: RowId) -> Option<&Wanted> {
        Some(&self.plan()?.wanted[row.0])
    }

    pub fn has_server(&self) -> bool {
        self.planned.is_some()
    }

    pub fn is_undo(&self) -> bool {
        self.plan().is_some_and(Plan::is_undo)
    }

    /// A monster's id, name and combat level, with our values for it.
    pub fn row(&self, row: RowId) -> &Row {
        self.wanted(row).map_or_else(|| &self.rows[row.0].monster.row, |wanted| &wanted.row)
    }

    /// The monsters that the run is about.
    pub fn chosen(&self) -> impl Iterator<Item = RowId> + Clone {
        let count = self.plan().map_or(self.rows.len(), |plan| plan.wanted.len());
        (0..count).map(RowId).filter(|row| self.wanted(*row).is_none_or(Wanted::is_chosen))
    }

    /// Why a monster counts as somebody's design, if it does.
    pub fn custom(&self, row: RowId) -> Option<Custom> {
        self.planned.as_ref()?.intents.get(row.0)?.custom
    }

    /// Whether the server spawns a monster. `None` where its spawns are not known.
    pub fn is_in_play(&self, row: RowId) -> Option<bool> {
        *self.planned.as_ref()?.in_play.get(row.0)?
    }

    /// The files that change, without the lock.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.plan().map(|plan| plan.rewrite.paths()).unwrap_or_default()
    }

    pub fn changes_anything(&self) -> Result<bool> {
        self.plan().map_or(Ok(false), |plan| plan.rewrite.changes_anything())
    }

    /// A unified diff of the files' exact bytes, which `patch` can apply.
    pub fn diff(&self) -> Result<Vec<u8>> {
        self.plan().map_or(Ok(Vec::new()), |plan| plan.rewrite.diff())
    }
}
