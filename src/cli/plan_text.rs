//! A plan as one screen of text, and as a diff.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::io::{self, IsTerminal};

use crate::output::findings::describe;
use npcstat_core::error::Result;
use npcstat_core::messages::printable;
use npcstat_core::messages::{counted, listed};
use npcstat_core::stats::Grade;
use npcstat_engine::report::{
    Accept, Applicability, FightChange, FindingReport, GradeTally, Help, Outlook, Reason, Report,
    Rule, Standing,
};
use npcstat_engine::workspace::Workspace;
use npcstat_tables::{Cell, Table};

const FIGHTS_SHOWN: usize = 10;
const WORST_SHOWN: usize = 3;
const DOUBTFUL_SHOWN: usize = 2;

pub(super) struct Summary<'a> {
    pub workspace: &'a Workspace,
    pub report: &'a Report,
    /// How many files were written.
    pub applied: Option<usize>,
}

/// The diff of every text. A pipe gets the very bytes, so that `patch` can apply them.
pub(super) fn diff(report: &Report) -> Result<Vec<u8>> {
    let diff = report.diff()?;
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
fn counted_by_rule(findings: &[&FindingReport]) -> String {
    let mut counts: BTreeMap<Rule, usize> = BTreeMap::new();
    for finding in findings {
        *counts.entry(finding.rule).or_default() += 1;
    }
    listed(counts.iter().map(|(rule, count)| format!("{count} {rule}")))
}

/// How many monsters are right and how many are left, those in play first.
pub(super) fn standing_lines(standings: &[Standing]) -> Vec<String> {
    let line = |which: &str, own: Outlook| {
        let left = own.monsters - own.right_after;
        format!(
            "{which} that are right: {} of {} now, and {} after this plan, which leaves {left}",
            own.right_now, own.monsters, own.right_after
        )
    };
    let in_play = Outlook::in_play(standings).map(|own| line("monsters in play", own));
    in_play.into_iter().chain([line("monsters", Outlook::of(standings.iter()))]).collect()
}

/// The fights of the usual player for each monster.
pub(super) fn fights_table<'a>(report: &'a Report, changes: &'a [FightChange]) -> Table<'a> {
    let columns =
        ["fight that changes", "level", "seconds to kill", "after", "damage a minute", "after"];
    Table::new(columns, changes, |FightChange { row, before, after }| {
        let row = report.row(*row);
        let figures = [
            before.seconds_to_kill,
            after.seconds_to_kill,
            60.0 * before.damage_a_second,
            60.0 * after.damage_a_second,
        ];
        [row.to_string().into(), row.combat_level().map(Cell::whole).into()]
            .into_iter()
            .chain(figures.map(|figure| Cell::whole(figure.round() as i64)))
            .collect()
    })
}

impl Summary<'_> {
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.report.notes.clone();
        let unserved = self.report.without_record();
        if unserved > 0 && !self.report.is_undo() {
            notes.push(format!("{} with no record in the server", counted(unserved, "monster")));
        }
        notes
    }

    /// The one thing that would help most.
    pub fn help(&self) -> Option<String> {
        Some(match self.report.help()? {
            Help::Hits(count) => {
                format!("the max hits of {}, through --facts", counted(count, "monster"))
            }
            Help::Corrections(count) => {
                format!("a look at {}, with `npcstat review`", counted(count, "monster"))
            }
        })
    }

    fn write_inputs(&self, text: &mut String) -> std::fmt::Result {
        let project = self.workspace.site().project();
        writeln!(text, "server  {}", self.workspace.description())?;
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
            None if self.report.is_undo() => return Ok(()),
            None => {
                let whose = if self.workspace.is_named_by_almanac() {
                    "the almanac's"
                } else {
                    "the server's own"
                };
                writeln!(text, "cache   none found, so names and combat levels are {whose}")?;
            }
        }
        match (self.workspace.source_file_count(), self.workspace.rolls()) {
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
        if let Some(period) = self.workspace.period().filter(|_| !self.report.is_undo()) {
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
        let (report, standings) = (self.report, self.report.standings());
        let (outlook, changes) = (Outlook::of(standings.iter()), report.fight_changes(&standings));
        writeln!(text, "{}", standing_lines(&standings).join("\n"))?;
        if !changes.is_empty() {
            writeln!(
                text,
                "\n{}",
                fights_table(report, &changes[..changes.len().min(FIGHTS_SHOWN)]).aligned()
            )?;
        }
        if outlook.custom > 0 && !self.workspace.site().project().accept.contains(&Accept::Custom) {
            writeln!(text, "custom monsters, whose own values stay: {}", outlook.custom)?;
        }
        if let all @ [(row, first), ..] = &report.set_in_code[..] {
            let count = counted(all.len(), "value");
            writeln!(
                text,
                "set in code, and so not written: {count}, such as the {} of {row}, in {}",
                first.stat,
                first.place.short()
            )?;
        }
        let open: Vec<_> = report
            .findings
            .iter()
            .filter(|finding| !finding.is_fixed() && !finding.is_custom)
            .collect();
        if open.is_empty() {
            return Ok(());
        }

        let (stuck, waiting): (Vec<&FindingReport>, Vec<&FindingReport>) =
            open.iter().partition(|finding| {
                finding.is_accepted
                    || finding.rule == Rule::Gap && !finding.left.is_some_and(Reason::needs_consent)
            });
        let mut by_reason: BTreeMap<Reason, Vec<&FindingReport>> = BTreeMap::new();
        for finding in stuck {
            if let Some(reason) = finding.left {
                by_reason.entry(reason).or_default().push(finding);
            }
        }
        for (reason, findings) in by_reason {
            writeln!(
                text,
                "findings that cannot be fixed: {}, as {}",
                counted_by_rule(&findings),
                reason.text()
            )?;
        }
        if !waiting.is_empty() {
            let safe = waiting.iter().filter(|finding| finding.fix == Applicability::Safe).count();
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
            .filter(|finding| names.insert(&report.row(finding.row).name))
            .take(WORST_SHOWN)
        {
            writeln!(
                text,
                "  {}: {}",
                printable(&report.row(finding.row).to_string()),
                describe(finding)
            )?;
        }
        Ok(())
    }

    fn write_grades(&self, text: &mut String) -> std::fmt::Result {
        let tallies: Vec<(Grade, GradeTally)> = self.report.by_grade().into_iter().collect();
        let cells = |(grade, tally): &(Grade, GradeTally)| {
            let counts = [
                tally.monsters,
                tally.left_out,
                tally.fill,
                tally.refresh,
                tally.correct,
                tally.keep,
            ];
            std::iter::once(grade.for_people().into()).chain(counts.map(Cell::whole)).collect()
        };
        let columns =
            ["grade", "monsters", "left out", "values to fill", "refresh", "correct", "keep"];
        write!(text, "\n{}", Table::new(columns, &tallies, cells).aligned())?;
        let mut names = HashSet::new();
        let doubtful = self.report.doubtful();
        for (row, review) in
            doubtful.iter().filter(|(row, _)| names.insert(&row.name)).take(DOUBTFUL_SHOWN)
        {
            writeln!(text, "doubtful: {}: {}", printable(&row.to_string()), review.reason)?;
        }
        Ok(())
    }

    fn last_line(&self) -> String {
        let (plan, extent) = (self.report, self.report.extent());
        match self.applied {
            Some(1..) if plan.is_undo() => format!("{extent} taken back"),
            Some(1..) => outcome(&extent),
            _ if plan.paths().is_empty() => "nothing to change".into(),
            _ => format!("{extent} would change; add --diff to see them, or --write to apply"),
        }
    }

    pub fn text(&self, is_verbose: bool) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        if !self.report.is_undo() {
            let _ = self.write_findings(&mut text);
            if is_verbose {
                let _ = self.write_grades(&mut text);
            }
            text = format!("{}\n\n", text.trim_end());
        }
        let _ = self.write_inputs(&mut text);
        for note in self.notes() {
            let _ = writeln!(text, "note: {note}");
        }
        if let Some(help) = self.help().filter(|_| is_verbose) {
            let _ = writeln!(text, "would help most: {help}");
        }
        text += &self.last_line();
        text.lines().map(|line| format!("{}\n", printable(line))).collect()
    }
}
