//! Findings in words, and as the tables of `audit`.

use std::collections::HashMap;

use npcstat_core::messages::counted;

use npcstat_core::stats::Tenths;
use npcstat_core::stats::{Place, Row, Stat, Value};
use npcstat_engine::report::{
    Applicability, Consequence, FindingReport, Report, RowId, Rule, Subject, Wrong,
};
use npcstat_tables::{Cell, Table};

const COLUMNS: &str = "id name combat_level rule field held expected source safe effect file line key should_read reason custom in_play";

/// What the server has, unless that is nothing at all.
fn held(finding: &FindingReport) -> Option<Value> {
    let held = finding.wrong()?.held.plain();
    (finding.rule != Rule::Gap || held != Value::Number(Tenths::default())).then_some(held)
}

/// Such as stab and slash, where only those differ.
fn melee_types(wrong: &Wrong) -> Option<[&'static str; 2]> {
    Some([wrong.held.main_melee_type()?.name(), wrong.expected.main_melee_type()?.name()])
}

/// Such as `hitpoints is 1, and should be 60`.
pub(crate) fn fault(finding: &FindingReport) -> String {
    let wrong = match &finding.subject {
        Subject::Value(wrong) => wrong,
        Subject::NoRecord => return "it has no record of its stats".into(),
        Subject::SharedRecord(_) => return "it shares the record of another monster".into(),
    };
    let (stat, expected) = (wrong.stat.column().replace('_', " "), wrong.expected.plain());
    let hedge = if wrong.is_guess() { "about " } else { "" };
    if let Some([held, expected]) = melee_types(wrong) {
        return format!("{stat} is {held}, and should be {expected}");
    }
    match held(finding) {
        Some(held) if finding.rule == Rule::Changed => {
            format!("{stat} went from {expected} to {held}")
        }
        Some(_) if finding.rule == Rule::Gap => {
            format!("{stat} is a placeholder, and should be {hedge}{expected}")
        }
        Some(held) => format!("{stat} is {held}, and should be {hedge}{expected}"),
        None => format!("{stat} is not set, and should be {hedge}{expected}"),
    }
}

/// Such as `hitpoints is 1, and should be 60 (differs, a fight is 9.3 times off)`.
pub(crate) fn describe(finding: &FindingReport) -> String {
    let times =
        if finding.effect > 100.0 { "over 100".into() } else { format!("{:.1}", finding.effect) };
    format!("{} ({}, a fight is {times} times off)", fault(finding), finding.rule)
}

/// Such as `it dies in 1 s, and should last 21 s`.
pub(crate) fn consequence(consequence: Consequence) -> String {
    match consequence {
        Consequence::SecondsToKill(now, due) => {
            format!("it dies in {now:.0} s, and should last {due:.0} s")
        }
        Consequence::DamageAMinute(now, due) => {
            format!("it does {now:.0} damage a minute, and should do {due:.0}")
        }
    }
}

fn source(rule: Rule, wrong: &Wrong) -> String {
    match &wrong.origin {
        None if rule == Rule::Changed => "before".into(),
        None => "converted".into(),
        Some(origin) => origin.place.as_ref().map_or("estimate".into(), Place::short),
    }
}

/// A row for each finding.
pub(crate) fn table(report: &Report) -> Table<'_> {
    Table::new(COLUMNS.split(' '), &report.findings, move |finding| {
        let (row, wrong, place) = (report.row(finding.row), finding.wrong(), &finding.place);
        let (key, should_read) = wrong.and_then(|wrong| report.spelling(wrong)).unzip();
        vec![
            row.id.into(),
            row.name.as_deref().into(),
            row.stats.get(Stat::CombatLevel).into(),
            finding.rule.name().into(),
            wrong.map(|wrong| wrong.stat.column()).into(),
            wrong
                .and_then(melee_types)
                .map_or_else(|| held(finding).into(), |[held, _]| held.into()),
            wrong.and_then(melee_types).map_or_else(
                || wrong.map(|wrong| wrong.expected.plain()).into(),
                |[_, expected]| expected.into(),
            ),
            wrong.map(|wrong| source(finding.rule, wrong)).into(),
            Cell::flag(finding.fix == Applicability::Safe),
            Cell::Decimal(finding.effect, 2),
            place.as_ref().map(|place| place.file_name().to_owned()).into(),
            place.as_ref().and_then(|place| place.line_number()).into(),
            key.filter(|_| finding.fix != Applicability::Never).map(|key| key.to_string()).into(),
            should_read
                .flatten()
                .map(|text| text.parse::<i64>().map_or_else(|_| text.into(), Cell::whole))
                .into(),
            finding
                .left
                .filter(|_| finding.rule != Rule::Changed)
                .map(|reason| reason.text())
                .into(),
            report.custom(finding.row).map(|why| why.to_string()).into(),
            report.is_in_play(finding.row).map(Cell::flag).into(),
        ]
    })
}

/// One line for people: a monster's worst finding, with the NPCs that are just like it.
pub(crate) struct Line<'a> {
    worst: &'a FindingReport,
    /// How many other findings it has.
    others: usize,
    npcs: usize,
}

/// Values in another unit are one line, however many monsters have them. Custom monsters get none.
pub(crate) fn lines(report: &Report, shows: fn(&FindingReport) -> bool) -> Vec<Line<'_>> {
    let (mut lines, mut by_likeness) = (Vec::<Line<'_>>::new(), HashMap::new());
    let mut add = |likeness, worst, others| {
        let at = *by_likeness.entry(likeness).or_insert(lines.len());
        if at == lines.len() {
            lines.push(Line { worst, others, npcs: 0 });
        }
        lines[at].npcs += 1;
    };
    for of_monster in report.findings.chunk_by(|a, b| a.row == b.row) {
        let row = report.row(of_monster[0].row);
        let (units, rest): (Vec<_>, Vec<_>) = of_monster
            .iter()
            .filter(|finding| !finding.is_custom && shows(finding))
            .partition(|finding| finding.rule == Rule::Unit);
        for (finding, wrong) in
            units.into_iter().filter_map(|finding| Some((finding, finding.wrong()?)))
        {
            if !rest.iter().filter_map(|other| other.wrong()).any(|other| other.stat == wrong.stat)
            {
                add((&None, None, wrong.stat.to_string()), finding, 0);
            }
        }
        if let Some((worst, others)) = rest.split_first() {
            add((&row.name, row.combat_level(), fault(worst)), worst, others.len());
        }
    }
    lines
}

fn monsters(first: &Row, count: usize, is_pattern: bool) -> String {
    match (count, is_pattern) {
        (1, _) => first.to_string(),
        (_, true) => format!("{}, such as {first}", counted(count, "monster")),
        (_, false) => format!("{first} and {} more", count - 1),
    }
}

pub(crate) fn table_for_people<'a>(report: &'a Report, lines: &'a [Line<'a>]) -> Table<'a> {
    Table::new(
        ["effect", "monster", "level", "spawned", "rule", "worst fault", "more", "where"],
        lines,
        |line| {
            let (finding, row) = (line.worst, report.row(line.worst.row));
            vec![
                Cell::Decimal(finding.effect, 1),
                monsters(row, line.npcs, finding.rule == Rule::Unit).into(),
                row.stats.get(Stat::CombatLevel).into(),
                report
                    .is_in_play(finding.row)
                    .map(|is_in_play| if is_in_play { "yes" } else { "no" })
                    .into(),
                finding.rule.name().into(),
                fault(finding).into(),
                (line.others > 0).then(|| Cell::whole(line.others)).into(),
                finding.place.as_ref().map(|place| place.short()).into(),
            ]
        },
    )
}

/// The custom monsters, those in play first, each with the number of NPCs that are just like it.
pub(crate) fn customs(report: &Report) -> Vec<(RowId, usize)> {
    let (mut customs, mut by_likeness) = (Vec::new(), HashMap::new());
    for at in report.chosen() {
        let (row, Some(why)) = (report.row(at), report.custom(at)) else {
            continue;
        };
        let line =
            *by_likeness.entry((&row.name, row.combat_level(), why)).or_insert(customs.len());
        if line == customs.len() {
            customs.push((at, 0));
        }
        customs[line].1 += 1;
    }
    customs.sort_by_key(|(row, _)| report.is_in_play(*row) == Some(false));
    customs
}

pub(crate) fn table_of_customs<'a>(report: &'a Report, customs: &'a [(RowId, usize)]) -> Table<'a> {
    Table::new(["custom monster", "level", "left as it is, as"], customs, |(at, count)| {
        let row = report.row(*at);
        vec![
            monsters(row, *count, false).into(),
            row.stats.get(Stat::CombatLevel).into(),
            report.custom(*at).map(|why| why.to_string()).into(),
        ]
    })
}
