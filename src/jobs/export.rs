//! Putting a table into a server's own files.

use std::path::Path;

use crate::error::{Result, refuse};
use crate::files::Turn;
use crate::jobs::load::Loader;
use crate::plan::{Mode, Plan, Wanted};
use crate::servers::{Server, find};
use crate::stats::{Grade, Row};

pub(crate) struct Export<'a> {
    pub table: &'a Path,
    pub path: &'a Path,
    pub server: Option<Server>,
    pub selects: &'a dyn Fn(&Row) -> bool,
    /// If there are any, rows of other grades are left out.
    pub grades: &'a [Grade],
    /// A guess whose interval is wider is left out.
    pub max_width: Option<u32>,
    pub overwrite: bool,
    pub write: bool,
}

pub(crate) struct Exported<'a> {
    pub plan: Plan<'a>,
    pub too_wide: usize,
    /// How many files changed, if any were to be written.
    pub written: Option<usize>,
}

impl Export<'_> {
    /// `show` gets the result, which borrows from the server's files.
    pub fn run<T>(&self, loader: &mut Loader, show: impl FnOnce(Exported<'_>) -> T) -> Result<T> {
        let table = loader.load(self.table)?;
        let mut wanted: Vec<Wanted<'_>> =
            table.facts.iter().map(|fact| Wanted::new(fact, self.max_width)).collect();
        if !self.grades.is_empty() && wanted.iter().all(|row| row.grade().is_none()) {
            refuse!(
                "{} has no grades; --grade needs a table from estimate that has that column",
                table.source
            );
        }
        for row in &mut wanted {
            let has_grade = self.grades.is_empty()
                || row.grade().is_some_and(|grade| self.grades.contains(&grade));
            row.is_selected = has_grade && (self.selects)(&row.row);
        }
        let found = find::require(self.path, self.server.as_ref(), "--to")?;
        // The files are read in our turn, so that they hold what an earlier run wrote.
        let turn = self.write.then(|| Turn::take(&found.home)).transpose()?;
        let tree = loader.read_server(found)?;
        let mut plan = Plan::new(
            &tree,
            &wanted,
            Mode::Export { overwrite: self.overwrite },
            &mut loader.report,
        )?;
        if self.server.is_none() {
            plan.advice.insert(format!("recognised {}", tree.description));
        }
        if tree.lock.is_some() && !plan.updates.is_empty() {
            plan.advice.insert("this server has an npcstat.lock, and sync will take what export writes for a person's values".into());
        }
        let written = turn.map(|turn| plan.write(&turn, &mut loader.report)).transpose()?;
        let too_wide = wanted.iter().filter(|row| row.is_selected).map(|row| row.left_out).sum();
        Ok(show(Exported { plan, too_wide, written }))
    }
}
