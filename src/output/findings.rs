//! Findings in words, and as the tables of `audit`.

use std::collections::HashMap;

use npcstat_core::formulas::Player;
use npcstat_core::report::counted;
use npcstat_core::stats::Style;
use npcstat_core::stats::Tenths;
use npcstat_core::stats::{Place, Row, Stat, Value};
use npcstat_engine::compare::values::with_value;
use npcstat_engine::findings::{Finding, Rule, Subject, Wrong};
use npcstat_engine::plan::Plan;
use npcstat_engine::plan::RowId;
use npcstat_engine::workspace::Planned;
use npcstat_tables::{Cell, Table};

const COLUMNS: &str = "id name combat_level rule field held expected source safe effect file line key should_read reason custom in_play";

pub(crate) fn is_guess(wrong: &Wrong) -> bool {
    wrong.origin.as_ref().is_some_and(|origin| origin.kind.is_uncertain())
}

/// What the server has, unless that is nothing at all.
fn held(finding: &Finding) -> Option<Value> {
    let held = finding.wrong()?.held.plain();
    (finding.rule != Rule::Gap || held != Value::Number(Tenths::default())).then_some(held)
}

/// Such as `hitpoints is 1, and should be 60`.
pub(crate) fn fault(finding: &Finding) -> String {
    let wrong = match &finding.subject {
        Subject::Value(wrong) => wrong,
        Subject::NoRecord => return "it has no record of its stats".into(),
        Subject::SharedRecord(_) => return "it shares the record of another monster".into(),
    };
    let (stat, expected) = (wrong.stat.column().replace('_', " "), wrong.expected.plain());
    let hedge = if is_guess(wrong) { "about " } else { "" };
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
pub(crate) fn describe(finding: &Finding) -> String {
    let times =
        if finding.effect > 100.0 { "over 100".into() } else { format!("{:.1}", finding.effect) };
    format!("{} ({}, a fight is {times} times off)", fault(finding), finding.rule)
}

/// What a finding does to the game, such as `it dies in 1 s, and should last 21 s`.
pub(crate) fn consequence(planned: &Planned, finding: &Finding) -> Option<String> {
    let (wrong, right) = (finding.wrong()?, &planned.plan.wanted[finding.row.0].row.stats);
    let [now, due] = [wrong.held, wrong.expected].map(|value| with_value(right, wrong.stat, value));
    let factor = |a: f64, b: f64| (a.max(b) + 0.01) / (a.min(b) + 0.01);
    let ways =
        Player::against(right.whole(Stat::CombatLevel).unwrap_or(1), Style::Melee).each_way();
    let fights =
        ways.map(|player| (player.fight(&now, planned.rolls), player.fight(&due, planned.rolls)));
    let (now, due) = fights.into_iter().max_by(|a, b| {
        factor(a.0.seconds_to_kill, a.1.seconds_to_kill)
            .total_cmp(&factor(b.0.seconds_to_kill, b.1.seconds_to_kill))
    })?;
    let [damage, due_damage] = [now, due].map(|fight| 60.0 * fight.damage_a_second);
    (finding.effect >= 1.05).then(|| {
        match factor(now.seconds_to_kill, due.seconds_to_kill) >= factor(damage, due_damage) {
            true => format!(
                "it dies in {:.0} s, and should last {:.0} s",
                now.seconds_to_kill, due.seconds_to_kill
            ),
            false => format!("it does {damage:.0} damage a minute, and should do {due_damage:.0}"),
        }
    })
}

fn place(plan: &Plan, finding: &Finding) -> Option<Place> {
    match &finding.subject {
        Subject::Value(wrong)
            if let Some(setting) = plan.survey.setting(finding.row, wrong.stat) =>
        {
            Some(setting.place.clone())
        }
        Subject::Value(wrong) => Some(plan.tree().place(wrong.holder, wrong.field)),
        Subject::SharedRecord(record) => Some(plan.tree()[*record].identity.place.clone()),
        Subject::NoRecord => None,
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
            held(finding).into(),
            wrong.map(|wrong| wrong.expected.plain()).into(),
            wrong.map(|wrong| source(finding.rule, wrong)).into(),
            Cell::flag(finding.is_safe_to_accept()),
            Cell::Decimal(finding.effect, 2),
            place.as_ref().map(|place| place.file_name().to_owned()).into(),
            place.and_then(|place| place.line_number()).into(),
            field
                .filter(|_| planned.setting(finding).is_none())
                .map(|field| field.path.to_string())
                .into(),
            should_read
                .map(|text| text.parse::<i64>().map_or_else(|_| text.into(), Cell::whole))
                .into(),
            (!is_fixed(finding) && finding.rule != Rule::Changed)
                .then(|| planned.reason(finding).text())
                .into(),
            planned.custom(finding.row).map(|why| why.to_string()).into(),
            planned.is_in_play(finding.row).map(Cell::flag).into(),
        ]
    })
}

/// One line for people: a monster's worst finding, with the NPCs that are just like it.
pub(crate) struct Line<'a> {
    worst: &'a Finding,
    /// How many other findings it has.
    others: usize,
    npcs: usize,
}

/// Values in another unit are one line, however many monsters have them. Custom monsters get none.
pub(crate) fn lines(planned: &Planned) -> Vec<Line<'_>> {
    let (mut lines, mut by_likeness) = (Vec::<Line<'_>>::new(), HashMap::new());
    let mut add = |likeness, worst, others| {
        let at = *by_likeness.entry(likeness).or_insert(lines.len());
        if at == lines.len() {
            lines.push(Line { worst, others, npcs: 0 });
        }
        lines[at].npcs += 1;
    };
    for of_monster in planned.findings.chunk_by(|a, b| a.row == b.row) {
        let row = &planned.plan.wanted[of_monster[0].row.0].row;
        let (units, rest): (Vec<_>, Vec<_>) = of_monster
            .iter()
            .filter(|finding| !finding.is_custom)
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

pub(crate) fn table_for_people<'a>(planned: &'a Planned, lines: &'a [Line<'a>]) -> Table<'a> {
    Table::new(
        ["effect", "monster", "level", "spawned", "rule", "worst fault", "more", "where"],
        lines,
        |line| {
            let (finding, row) = (line.worst, &planned.plan.wanted[line.worst.row.0].row);
            vec![
                Cell::Decimal(finding.effect, 1),
                monsters(row, line.npcs, finding.rule == Rule::Unit).into(),
                row.stats.get(Stat::CombatLevel).into(),
                planned
                    .is_in_play(finding.row)
                    .map(|is_in_play| if is_in_play { "yes" } else { "no" })
                    .into(),
                finding.rule.name().into(),
                fault(finding).into(),
                (line.others > 0).then(|| Cell::whole(line.others)).into(),
                place(&planned.plan, finding).map(|place| place.short()).into(),
            ]
        },
    )
}

/// The custom monsters, those in play first, each with the number of NPCs that are just like it.
pub(crate) fn customs(planned: &Planned) -> Vec<(RowId, usize)> {
    let (mut customs, mut by_likeness) = (Vec::new(), HashMap::new());
    for at in planned.plan.survey.all_rows().filter(|row| planned.plan.wanted[row.0].is_chosen) {
        let (row, Some(why)) = (&planned.plan.wanted[at.0].row, planned.custom(at)) else {
            continue;
        };
        let line =
            *by_likeness.entry((&row.name, row.combat_level(), why)).or_insert(customs.len());
        if line == customs.len() {
            customs.push((at, 0));
        }
        customs[line].1 += 1;
    }
    customs.sort_by_key(|(row, _)| planned.is_in_play(*row) == Some(false));
    customs
}

pub(crate) fn table_of_customs<'a>(
    planned: &'a Planned,
    customs: &'a [(RowId, usize)],
) -> Table<'a> {
    Table::new(["custom monster", "level", "left as it is, as"], customs, |(at, count)| {
        let row = &planned.plan.wanted[at.0].row;
        vec![
            monsters(row, *count, false).into(),
            row.stats.get(Stat::CombatLevel).into(),
            planned.custom(*at).map(|why| why.to_string()).into(),
        ]
    })
}
