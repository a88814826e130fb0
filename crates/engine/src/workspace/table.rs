//! A table as the one source of a plan, which is what `export` gives.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use super::{Choice, Workspace, keeps};
use crate::decide::{Plan, RowId, Sources, Terms, Wanted};
use crate::judge::{Accept, Context, Examination, Flags, Roster, Rule};
use crate::lock::Lock;
use crate::report::Report;
use npcstat_core::error::{Result, refuse};
use npcstat_core::files;
use npcstat_core::messages::{Diagnostics, counted};
use npcstat_core::stats::Grade;
use npcstat_sources::facts::Facts;
use npcstat_sources::reconcile::Monster;
use npcstat_sources::reconcile::index::Index;

pub struct Export<'a> {
    pub table: &'a Facts,
    pub path: &'a Path,
    /// If there are any, rows of other grades are left out. Otherwise the doubtful ones are.
    pub grades: &'a [Grade],
    /// A guess whose interval is wider is left out.
    pub max_width: Option<u32>,
    pub overwrite: bool,
}

impl Workspace {
    pub fn plan_export(
        &self,
        export: &Export<'_>,
        choice: Choice<'_>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Report> {
        let (facts, tree, rolls) = (&export.table.facts, &self.original.tree, self.rolls());
        let (mut wanted, too_wide): (Vec<Wanted>, Vec<usize>) =
            facts.iter().map(|fact| Wanted::of_table(fact, export.max_width, rolls)).unzip();
        if !export.grades.is_empty() && wanted.iter().all(|row| row.grade.is_none()) {
            refuse!(
                "{} has no grades; --grade needs a table from estimate that has that column",
                export.table.source
            );
        }
        let index =
            Index::new(wanted.iter().map(|row| &row.row), facts.iter().find_map(|fact| fact.game));
        let survey =
            self.survey(Sources::of_table(self.lock(), export.path), &index, diagnostics)?;

        let mut keeps = self.keeps.clone();
        keeps.retain(|keep| !keep.file.is(&self.lock().name_for(export.path)));
        let table_keeps = keeps::in_force(
            &Lock::empty(files::folder_of(&self.lock().path)),
            &[(export.path, export.table, true)],
        );
        keeps.extend(table_keeps);
        let kept = self.kept_without_rows(&index, &keeps);
        let rows_kept: Vec<_> = keeps.iter().map(|keep| keeps::rows_of(keep, &index)).collect();
        let has_nameless = wanted.iter().any(|row| row.row.name.is_none());
        for (keep, rows) in keeps.iter().zip(rows_kept) {
            if rows.is_empty() && keep.monster.id.is_none() && has_nameless && export.overwrite {
                refuse!(
                    "{} keeps values of {}, and {} has rows without names, so one of them may be that monster; add the names, or give the keep an id",
                    keep.file.name,
                    keep.monster,
                    export.table.source
                );
            }
            for row in rows {
                wanted[row].keep(keep.stats);
            }
        }

        let (is_chosen, mut idle) = (self.chooser(choice)?, 0);
        for (at, row) in wanted.iter_mut().enumerate() {
            row.is_picked = is_chosen(&row.row);

            row.fights = survey.is_attackable(RowId(at)) && row.row.combat_level() != Some(0)
                || row.is_corrected();
            idle +=
                usize::from(row.is_picked && !row.fights && !survey.records(RowId(at)).is_empty());

            row.is_left_out = match (row.grade, export.grades) {
                (grade, []) => {
                    grade == Some(Grade::Doubtful)
                        && !row.is_corrected()
                        && !survey.any_locked(RowId(at), row.row.id, |locked| locked.takes_doubtful)
                }
                (grade, grades) => grade.is_none_or(|grade| !grades.contains(&grade)),
            };
        }

        let monsters =
            wanted.iter().map(|row| Cow::Owned(Monster::of_row(row.row.clone()))).collect();
        let examination = Examination::of_units(&survey, monsters);
        // Where stats alone make a record, a table is all that a new one needs.
        let is_stats_only =
            tree.server().parts[0].template.as_ref().is_some_and(|template| template.stats_only);
        let recorded: HashSet<u32> =
            tree.records.iter().flat_map(|record| record.identity.ids.clone()).collect();
        let unrecorded = wanted
            .iter()
            .filter_map(|row| row.row.id)
            .filter(|id| is_stats_only && !recorded.contains(id))
            .collect();
        let roster = Roster { unrecorded, ..Roster::default() };
        let context = Context {
            survey: &survey,
            examination: &examination,
            wanted: &wanted,
            rules: self.fight_rules(),
            roster: &roster,
        };
        let flags = Flags { accept: &[Accept::Rule(Rule::Missing)], ignore: &[] };
        let mut consents = context.consents(&context.findings(), flags);
        consents.takes_doubtful = export.grades.contains(&Grade::Doubtful);
        (consents.overwrite, consents.keeps, consents.kept) = (export.overwrite, keeps, kept);
        if self.site.start != self.site.root {
            let start = self.site.start.canonicalize().unwrap_or_default();
            let is_inside =
                |path: &Path| path.canonicalize().is_ok_and(|path| path.starts_with(&start));
            consents.closed = tree
                .files
                .iter()
                .filter(|file| !is_inside(&file.path))
                .map(|file| file.path.clone())
                .collect();
        }

        let plan = Plan::new(
            survey,
            wanted,
            &mut [],
            &Terms { consents: &consents, rules: self.fight_rules(), is_whole: false },
        )?;
        let chosen = || plan.wanted.iter().zip(&too_wide).filter(|(row, _)| row.is_chosen());
        let doubtful =
            chosen().filter(|(row, _)| row.is_left_out && export.grades.is_empty()).count();
        let too_wide: usize =
            chosen().filter(|(row, _)| !row.is_left_out).map(|(_, count)| count).sum();
        let mut report = self.report(plan, diagnostics);
        for (count, noun, what) in [
            (doubtful, "doubtful row", "left out; --grade lists the grades to write"),
            (too_wide, "estimate", "left out by --max-width"),
            (idle, "row", "left out, as the NPCs do not fight"),
        ] {
            if count > 0 {
                report.notes.push(format!("{} {what}", counted(count, noun)));
            }
        }
        Ok(report)
    }
}
