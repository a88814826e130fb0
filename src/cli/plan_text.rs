//! A plan as one screen of text, and as a diff.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::io::{self, IsTerminal};

use serde::Serialize;

use crate::output::findings::describe;
use npcstat_core::error::Result;
use npcstat_core::report::printable;
use npcstat_core::report::{counted, listed};
use npcstat_core::stats::{Grade, Row};
use npcstat_engine::findings::{Accept, Finding, Rule};
use npcstat_engine::plan::{Action, Plan, Reason};
use npcstat_engine::workspace::Help;
use npcstat_engine::workspace::{Planned, Workspace};
use npcstat_estimate::Review;
use npcstat_servers::servers::FieldId;
use npcstat_tables::{Cell, Table};

const WORST_SHOWN: usize = 3;
const DOUBTFUL_SHOWN: usize = 2;

/// The monsters of one grade, and what becomes of their values in the server.
#[derive(Default, Serialize)]
pub(super) struct Tally {
    monsters: usize,
    left_out: usize,
    fill: usize,
    refresh: usize,
    correct: usize,
    keep: usize,
}

/// The findings of one rule.
#[derive(Default, Serialize)]
pub(super) struct Found {
    found: usize,
    fixed: usize,
}

pub(super) struct Summary<'a> {
    pub workspace: &'a Workspace,
    pub planned: &'a Planned,
    /// How many files were written.
    pub applied: Option<usize>,
}

/// The diff of every text. A pipe gets the very bytes, so that `patch` can apply them.
pub(super) fn diff(plan: &Plan) -> Result<Vec<u8>> {
    let diff = plan.diff()?;
    if !io::stdout().is_terminal() {
        return Ok(diff);
    }
    let line = |line: &str| format!("{}\n", printable(&line.replace('\t', "    ")));
    Ok(String::from_utf8_lossy(&diff).lines().map(line).collect::<String>().into_bytes())
}

/// The last line after a write. `extent` is such as `12 values in 3 files`.
pub(super) fn outcome(extent: &str) -> String {
    format!("{extent} changed; keep npcstat.lock with them in version control")
}

/// Such as `3 differs and 1 missing`.
fn counted_by_rule(findings: &[&Finding]) -> String {
    let mut counts: BTreeMap<Rule, usize> = BTreeMap::new();
    for finding in findings {
        *counts.entry(finding.rule).or_default() += 1;
    }
    listed(counts.iter().map(|(rule, count)| format!("{count} {rule}")))
}

impl Summary<'_> {
    pub fn tallies(&self) -> BTreeMap<Grade, Tally> {
        let plan = &self.planned.plan;
        let mut tallies = BTreeMap::from(Grade::ALL.map(|grade| (grade, Tally::default())));
        let grade_of = |row: Option<npcstat_engine::plan::RowId>| plan.wanted[row?.0].grade;
        for wanted in plan.wanted.iter().filter(|wanted| wanted.is_chosen) {
            let Some(tally) = wanted.grade.and_then(|grade| tallies.get_mut(&grade)) else {
                continue;
            };
            tally.monsters += 1;
            tally.left_out += usize::from(wanted.is_left_out);
        }
        for record in plan.tree().ids() {
            let decision = plan.decision(record);
            let Some(grade) = grade_of(decision.row.filter(|row| plan.wanted[row.0].is_chosen))
            else {
                continue;
            };
            let stays = |id: &FieldId| {
                decision
                    .reason(*id)
                    .is_some_and(|reason| reason != Reason::NotRead && !reason.is_obstacle())
                    && plan.survey.ledger.standing_in_fight(record, *id).is_a_persons()
            };
            tallies.entry(grade).or_default().keep +=
                plan.tree().fields_of(record).map(|(id, _)| id).filter(stays).count();
        }
        for (.., step) in plan.steps() {
            let Some(tally) = grade_of(step.row).and_then(|grade| tallies.get_mut(&grade)) else {
                continue;
            };
            *match step.action {
                Action::Fill => &mut tally.fill,
                Action::Refresh => &mut tally.refresh,
                Action::Correct | Action::Accept | Action::Undo => &mut tally.correct,
            } += 1;
        }
        tallies
    }

    pub fn findings_by_rule(&self) -> BTreeMap<Rule, Found> {
        let mut by_rule: BTreeMap<Rule, Found> = BTreeMap::new();
        for (finding, is_fixed) in self.planned.findings.iter().zip(self.planned.fixed()) {
            let tally = by_rule.entry(finding.rule).or_default();
            tally.found += 1;
            tally.fixed += usize::from(is_fixed);
        }
        by_rule
    }

    /// The most doubtful first, each with its reason.
    pub fn reviews(&self) -> Vec<(&Row, Review)> {
        let chosen = self
            .planned
            .rows
            .iter()
            .zip(&self.planned.plan.wanted)
            .filter(|(_, wanted)| wanted.is_chosen);
        let mut rows: Vec<_> =
            chosen.filter_map(|(row, _)| Some((&row.monster.row, row.doubt()?))).collect();
        rows.sort_by(|a, b| b.1.factor.total_cmp(&a.1.factor));
        rows
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.planned.plan.notes.clone();
        let unserved = self.planned.plan.rows_without_record();
        if unserved > 0 && !self.planned.plan.is_undo {
            notes.push(format!("{} with no record in the server", counted(unserved, "monster")));
        }
        notes
    }

    /// The one thing that would help most.
    pub fn help(&self) -> Option<String> {
        let chosen = self
            .planned
            .rows
            .iter()
            .zip(&self.planned.plan.wanted)
            .filter(|(_, wanted)| wanted.is_chosen);
        Some(match Help::of(chosen.map(|(row, _)| row))? {
            Help::Hits(count) => {
                format!("the max hits of {}, through --facts", counted(count, "monster"))
            }
            Help::Corrections(count) => {
                format!("a look at {}, with `npcstat review`", counted(count, "monster"))
            }
        })
    }

    fn write_inputs(&self, text: &mut String) -> std::fmt::Result {
        let project = &self.workspace.site.project;
        writeln!(text, "server  {}", self.planned.plan.tree().description)?;
        match self.workspace.cache().map(|cache| cache.cache()) {
            Some(cache) => {
                let path = cache.path().strip_prefix(".").unwrap_or(cache.path());
                writeln!(
                    text,
                    "cache   {}, with {}",
                    path.display(),
                    counted(cache.iter().len(), "NPC")
                )?;
            }
            None if self.planned.plan.is_undo => return Ok(()),
            None => {
                let whose = if self.workspace.is_named_by_almanac() {
                    "the almanac's"
                } else {
                    "the server's own"
                };
                writeln!(text, "cache   none found, so names and combat levels are {whose}")?;
            }
        }
        match (self.workspace.code().file_count, self.workspace.rolls()) {
            (0, _) => {
                writeln!(text, "code    none found, so what its scripts override was not checked")?
            }
            (count, None) => writeln!(text, "code    {}", counted(count, "source file"))?,
            (count, Some(rolls)) => writeln!(
                text,
                "code    {}, with the rolls of {}",
                counted(count, "source file"),
                rolls.name()
            )?,
        }
        if let Some(period) = self.workspace.period().filter(|_| !self.planned.plan.is_undo) {
            let how = if period.is_given {
                ""
            } else {
                ", going by its base and its NPCs; change that with --era"
            };
            writeln!(text, "era     {period}{how}")?;
        }
        let inputs = self
            .workspace
            .downloads()
            .iter()
            .chain(&project.facts)
            .chain(&project.known)
            .chain(&project.corrections);
        let inputs = listed(inputs.map(|path| path.display()));
        if !inputs.is_empty() {
            writeln!(text, "also    {inputs}")?;
        }
        Ok(())
    }

    fn write_findings(&self, text: &mut String) -> std::fmt::Result {
        let (planned, outlook) = (self.planned, self.planned.outlook());
        writeln!(
            text,
            "\nmonsters that are right: {} of {} now, and {} after this plan",
            outlook.right_now, outlook.monsters, outlook.right_after
        )?;
        if outlook.custom > 0 && !self.workspace.site.project.accept.contains(&Accept::Custom) {
            writeln!(text, "custom monsters, whose own values stay: {}", outlook.custom)?;
        }
        if let all @ [(row, first), ..] = &planned.set_in_code[..] {
            let count = counted(all.len(), "value");
            writeln!(
                text,
                "set in code, and so not written: {count}, such as the {} of {row}, in {}",
                first.stat,
                first.place.short()
            )?;
        }
        let open: Vec<_> = planned
            .findings
            .iter()
            .zip(planned.fixed())
            .filter(|(finding, is_fixed)| !is_fixed && !finding.is_custom)
            .map(|(finding, _)| finding)
            .collect();
        if open.is_empty() {
            return Ok(());
        }
        let accept = &self.workspace.site.project.accept;
        let (stuck, waiting): (Vec<&Finding>, Vec<&Finding>) =
            open.iter().partition(|finding| finding.is_accepted(accept));
        let mut by_reason: BTreeMap<Reason, Vec<&Finding>> = BTreeMap::new();
        for finding in stuck {
            by_reason.entry(planned.reason(finding)).or_default().push(finding);
        }
        for (reason, findings) in by_reason {
            writeln!(
                text,
                "accepted findings that cannot be fixed: {}, as {}",
                counted_by_rule(&findings),
                reason.text()
            )?;
        }
        if !waiting.is_empty() {
            let safe = waiting.iter().filter(|finding| finding.is_safe_to_accept()).count();
            let safe =
                if safe > 0 { format!("--accept safe fixes {safe}, and ") } else { String::new() };
            writeln!(
                text,
                "findings that need --accept RULE: {}; {safe}`npcstat audit` lists all",
                counted_by_rule(&waiting)
            )?;
        }
        let mut names = HashSet::new();
        for finding in open
            .iter()
            .filter(|finding| names.insert(&planned.plan.wanted[finding.row.0].row.name))
            .take(WORST_SHOWN)
        {
            writeln!(
                text,
                "  {}: {}",
                printable(&planned.plan.wanted[finding.row.0].row.to_string()),
                describe(finding)
            )?;
        }
        Ok(())
    }

    fn write_grades(&self, text: &mut String) -> std::fmt::Result {
        let tallies: Vec<(Grade, Tally)> = self.tallies().into_iter().collect();
        let cells = |(grade, tally): &(Grade, Tally)| {
            let counts = [
                tally.monsters,
                tally.left_out,
                tally.fill,
                tally.refresh,
                tally.correct,
                tally.keep,
            ];
            std::iter::once(grade.name().into()).chain(counts.map(Cell::whole)).collect()
        };
        let columns =
            ["grade", "monsters", "left out", "values to fill", "refresh", "correct", "keep"];
        write!(text, "\n{}", Table::new(columns, &tallies, cells).aligned())?;
        let mut names = HashSet::new();
        let doubtful = self.reviews();
        for (row, review) in
            doubtful.iter().filter(|(row, _)| names.insert(&row.name)).take(DOUBTFUL_SHOWN)
        {
            writeln!(text, "doubtful: {}: {}", printable(&row.to_string()), review.reason)?;
        }
        Ok(())
    }

    fn last_line(&self) -> String {
        let plan = &self.planned.plan;
        let extent = format!(
            "{} in {}",
            counted(plan.value_count(), "value"),
            counted(plan.paths().len(), "file")
        );
        match self.applied {
            Some(1..) if plan.is_undo => format!("{extent} taken back"),
            Some(1..) => outcome(&extent),
            _ if plan.paths().is_empty() => "nothing to change".into(),
            _ => format!("{extent} would change; add --diff to see them, or --write to apply"),
        }
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = self.write_inputs(&mut text);
        if !self.planned.plan.is_undo {
            let _ = self.write_findings(&mut text).and_then(|()| self.write_grades(&mut text));
        }
        text.push('\n');
        for note in self.notes() {
            let _ = writeln!(text, "note: {note}");
        }
        if let Some(help) = self.help() {
            let _ = writeln!(text, "would help most: {help}");
        }
        text += &self.last_line();
        text.lines().map(|line| format!("{}\n", printable(line))).collect()
    }
}
