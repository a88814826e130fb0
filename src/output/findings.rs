//! Findings in words, and as the tables of `audit`.

use std::collections::HashMap;

use npcstat_core::report::counted;
use npcstat_core::stats::{Place, Row, Stat, Value};
use npcstat_engine::findings::{Finding, Rule, Subject, Wrong};
use npcstat_engine::plan::Plan;
use npcstat_engine::workspace::Planned;
use npcstat_tables::{Cell, Table};

const COLUMNS: &str = "id name combat_level rule field held expected source safe effect file line key should_read reason";
const COLUMNS_FOR_PEOPLE: [&str; 8] =
    ["effect", "monster", "level", "rule", "field", "held", "expected", "where"];

fn is_guess(wrong: &Wrong) -> bool {
    wrong.origin.as_ref().is_some_and(|origin| origin.kind.is_uncertain())
}

/// Such as `hitpoints is 1, and should be 60 (differs, a fight is 9.3 times off)`.
pub(crate) fn describe(finding: &Finding) -> String {
    let what = match &finding.subject {
        Subject::Value(wrong) => {
            let hedge = if is_guess(wrong) { "about " } else { "" };
            format!(
                "{} is {}, and should be {hedge}{}",
                wrong.stat,
                wrong.held.plain(),
                wrong.expected.plain()
            )
        }
        Subject::NoRecord => "it has no record".into(),
        Subject::SharedRecord(_) => "it shares the record of another monster".into(),
    };
    let times =
        if finding.effect > 100.0 { "over 100".into() } else { format!("{:.1}", finding.effect) };
    format!("{what} ({}, a fight is {times} times off)", finding.rule)
}

fn place(plan: &Plan, finding: &Finding) -> Option<Place> {
    match &finding.subject {
        Subject::Value(wrong) => Some(plan.tree().place(wrong.holder, wrong.field)),
        Subject::SharedRecord(record) => Some(plan.tree()[*record].identity.place.clone()),
        Subject::NoRecord => None,
    }
}

fn source(wrong: &Wrong) -> String {
    match &wrong.origin {
        None => "converted".into(),
        Some(origin) => origin.place.as_ref().map_or("estimate".into(), Place::short),
    }
}

/// A row for each finding.
pub(crate) fn table(planned: &Planned) -> Table<'_> {
    let (plan, is_fixed) = (&planned.plan, planned.fix_test());
    Table::new(COLUMNS.split(' '), &planned.findings, move |finding| {
        let (row, wrong, place) =
            (&plan.wanted[finding.row.0].row, finding.wrong(), place(plan, finding));
        let field = wrong.map(|wrong| plan.tree().field(wrong.holder, wrong.field));
        let should_read = wrong.zip(field).and_then(|(wrong, field)| field.spelled(wrong.expected));
        vec![
            row.id.into(),
            row.name.as_deref().into(),
            row.stats.get(Stat::CombatLevel).into(),
            finding.rule.name().into(),
            wrong.map(|wrong| wrong.stat.column()).into(),
            wrong.map(|wrong| wrong.held.plain()).into(),
            wrong.map(|wrong| wrong.expected.plain()).into(),
            wrong.map(source).into(),
            Cell::flag(finding.is_safe),
            Cell::Decimal(finding.effect, 2),
            place.as_ref().map(|place| place.file_name().to_owned()).into(),
            place.and_then(|place| place.line_number()).into(),
            field.map(|field| field.path.to_string()).into(),
            should_read
                .map(|text| text.parse::<i64>().map_or_else(|_| text.into(), Cell::whole))
                .into(),
            (!is_fixed(finding)).then(|| planned.reason(finding).text()).into(),
        ]
    })
}

/// What findings share that stand on one line for people.
#[derive(PartialEq, Eq, Hash)]
enum Likeness<'a> {
    /// Values in another unit are one fault, however many there are.
    Pattern(Stat),
    Monster(&'a Option<String>, Option<i64>, Rule, Option<(Stat, Value, Value)>),
}

/// The findings that stand on each line, in the order of the first of them.
pub(crate) fn grouped<'a>(plan: &'a Plan, findings: &'a [Finding]) -> Vec<Vec<&'a Finding>> {
    let (mut lines, mut by_likeness): (Vec<Vec<&Finding>>, _) = (Vec::new(), HashMap::new());
    for finding in findings {
        let row = &plan.wanted[finding.row.0].row;
        let likeness = match finding.wrong() {
            Some(wrong) if finding.rule == Rule::Unit => {
                Likeness::Pattern(if wrong.stat.is_hit() { Stat::MaxHit } else { wrong.stat })
            }
            wrong => Likeness::Monster(
                &row.name,
                row.combat_level(),
                finding.rule,
                wrong.map(|wrong| (wrong.stat, wrong.held, wrong.expected)),
            ),
        };
        let line = *by_likeness.entry(likeness).or_insert(lines.len());
        if line == lines.len() {
            lines.push(Vec::new());
        }
        lines[line].push(finding);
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

pub(crate) fn table_for_people<'a>(plan: &'a Plan, lines: &'a [Vec<&'a Finding>]) -> Table<'a> {
    Table::new(COLUMNS_FOR_PEOPLE, lines, |line| {
        let (finding, row) = (line[0], &plan.wanted[line[0].row.0].row);
        let (field, held, expected) = match &finding.subject {
            Subject::Value(wrong) => {
                let hedge = if is_guess(wrong) { "about " } else { "" };
                (
                    wrong.stat.column(),
                    wrong.held.plain().to_string(),
                    format!("{hedge}{}", wrong.expected.plain()),
                )
            }
            Subject::NoRecord => ("record", "none".into(), "its own".into()),
            Subject::SharedRecord(_) => ("record", "shared".into(), "its own".into()),
        };
        vec![
            Cell::Decimal(finding.effect, 1),
            monsters(row, line.len(), finding.rule == Rule::Unit).into(),
            row.stats.get(Stat::CombatLevel).into(),
            finding.rule.name().into(),
            field.into(),
            held.into(),
            expected.into(),
            place(plan, finding).map(|place| place.short()).into(),
        ]
    })
}
