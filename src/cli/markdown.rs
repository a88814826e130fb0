//! A plan as the description of a pull request, and an audit as a comment from CI.

use std::collections::BTreeMap;

use npcstat_engine::report::{FindingReport, Outlook, Report};
use npcstat_tables::{Cell, Table, markdown};

use super::plan_text::{Summary, fights_table, standing_lines};
use crate::output::findings;

/// GitHub takes 65,536 characters. No part has more room than this, and a page has at most four.
const ROOM: usize = 14_000;
const NOTES_SHOWN: usize = 20;
const LONGEST_NOTE: usize = 500;

fn section(title: &str, table: &Table<'_>, room: usize) -> String {
    format!("\n### {title}\n\n{}", markdown::table(table, room))
}

fn list(lines: &[String]) -> String {
    let item = |line: &String| {
        format!("- {}\n", markdown::text(&line[..line.floor_char_boundary(LONGEST_NOTE)]))
    };
    lines.iter().take(NOTES_SHOWN).map(item).collect()
}

fn findings_section(
    title: &str,
    report: &Report,
    shows: fn(&FindingReport) -> bool,
    room: usize,
) -> String {
    let lines = findings::lines(report, shows);
    if lines.is_empty() {
        String::new()
    } else {
        section(title, &findings::table_for_people(report, &lines), room)
    }
}

fn ending(notes: &[String]) -> String {
    if notes.is_empty() { String::new() } else { format!("\n### Notes\n\n{}", list(notes)) }
}

pub(super) fn plan(summary: &Summary<'_>) -> String {
    let (report, standings) = (summary.report, summary.report.standings());
    let mut text = format!("## Monster stats: {}\n\n", summary.report.extent());
    if !report.is_undo() {
        text.extend(standing_lines(&standings).iter().map(|line| format!("- {line}\n")));
        let changes = report.fight_changes(&standings);
        if !changes.is_empty() {
            text += &section("The fights that change most", &fights_table(report, &changes), ROOM);
        }
    }
    let mut counts: BTreeMap<_, [usize; 2]> = BTreeMap::new();
    for change in report.changes() {
        counts.entry((change.stat, change.action.name())).or_default()
            [usize::from(change.is_guess)] += 1;
    }
    let counts = Vec::from_iter(counts);
    if !counts.is_empty() {
        let table = Table::new(
            ["field", "action", "not guessed", "guessed"],
            &counts,
            |((stat, action), [sure, guessed])| {
                vec![
                    stat.column().into(),
                    (*action).into(),
                    Cell::whole(*sure),
                    Cell::whole(*guessed),
                ]
            },
        );
        text += &section("The values that change", &table, ROOM);
    }
    text + &findings_section("What is left", report, |finding| !finding.is_fixed(), ROOM)
        + &ending(&summary.notes())
}

/// `verdict` counts the findings.
pub(super) fn audit(report: &Report, verdict: &str, notes: &[String]) -> String {
    let in_play = Outlook::in_play(&report.standings()).map(|own| {
        format!("{} of the {} monsters in play are right.\n", own.right_now, own.monsters)
    });
    let findings = findings_section("The worst first", report, |_| true, 3 * ROOM);
    format!(
        "## Monster stats: {verdict}\n\n{}{findings}{}",
        in_play.unwrap_or_default(),
        ending(notes)
    )
}
