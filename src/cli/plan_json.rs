//! A plan as JSON, for scripts.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::plan_text::Summary;
use npcstat_core::stats::Kind;
use npcstat_engine::plan::Step;
use npcstat_servers::servers::RecordId;
use npcstat_tables::value_json;

/// Later releases add keys and actions to it, and change none.
const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Change<'a> {
    id: Option<u32>,
    name: Option<&'a str>,
    field: &'static str,
    action: &'static str,
    old: Option<Json>,
    new: Option<Json>,
    guessed: bool,
    grade: Option<&'static str>,
    record: Option<String>,
    source: Option<&'a str>,
}

#[derive(Serialize)]
struct Skip<'a> {
    id: Option<u32>,
    name: Option<&'a str>,
    field: &'static str,
    record: Option<String>,
    reason: &'static str,
}

/// There may be a million changes, so they are not made into one tree first.
#[derive(Serialize)]
struct Whole<'a> {
    #[serde(flatten)]
    rest: Json,
    changes: Vec<Change<'a>>,
    skipped: Vec<Skip<'a>>,
}

fn change<'a>(
    summary: &Summary<'a>,
    part: usize,
    record: Option<RecordId>,
    step: &'a Step,
) -> Change<'a> {
    let plan = &summary.planned.plan;
    let (tree, wanted) = (plan.tree(), step.row.map(|row| &plan.wanted[row.0]));
    Change {
        id: wanted.and_then(|wanted| wanted.row.id),
        name: wanted.and_then(|wanted| wanted.row.name.as_deref()),
        field: tree.server().parts[part].fields[usize::from(step.field.0)].stat.column(),
        action: step.action.name(),
        old: step.old.map(|old| value_json(old.plain())),
        new: plan.outcome(record, step).map(|new| value_json(new.plain())),
        guessed: step.new.as_ref().is_some_and(|new| new.kind == Some(Kind::Guess)),
        grade: wanted.and_then(|wanted| wanted.grade).map(|grade| grade.name()),
        record: record.map(|record| tree.place(record, step.field).to_string()),
        source: step.new.as_ref().and_then(|new| new.source.name()),
    }
}

pub(super) fn write(summary: &Summary<'_>, out: &mut dyn Write) -> io::Result<()> {
    let (planned, plan) = (summary.planned, &summary.planned.plan);
    let doubtful = summary
        .reviews()
        .into_iter()
        .map(|(row, review)| json!({ "id": row.id, "name": row.name, "review": review.text() }));
    let in_code = planned.set_in_code.iter().map(|(row, setting)| {
        let place = &setting.place;
        json!({ "id": row.id, "name": row.name, "field": setting.stat.column(), "file": place.file_name(), "line": place.line_number() })
    });
    let rest = json!({
        "npcstat_plan": FORMAT,
        "server": plan.tree().server().name,
        "cache": summary.workspace.cache().map(|cache| cache.cache().path().display().to_string()),
        "era": summary.workspace.period().map(|period| period.month.to_string()),
        "rolls": summary.workspace.rolls().map(|rolls| rolls.name()),
        "set_in_code": in_code.collect::<Vec<_>>(),
        "monsters": planned.outlook(),
        "grades": summary.tallies().iter().map(|(grade, tally)| (grade.name(), tally)).collect::<BTreeMap<_, _>>(),
        "findings": summary.findings_by_rule().iter().map(|(rule, tally)| (rule.name(), tally)).collect::<BTreeMap<_, _>>(),
        "files": plan.paths().iter().map(|path| path.display().to_string()).collect::<Vec<_>>(),
        "doubtful": doubtful.collect::<Vec<_>>(),
        "notes": summary.notes(),
        "would_help_most": summary.help(),
        "files_written": summary.applied,
    });
    let changes =
        plan.steps().map(|(part, record, step)| change(summary, part, record, step)).collect();
    let mut skipped = Vec::new();
    for skip in plan.skipped() {
        let row = &plan.wanted[skip.row.0].row;
        let record = skip.record.map(|record| plan.tree().place(record, skip.id).to_string());
        let (field, reason) = (skip.field.stat.column(), skip.reason.text());
        skipped.push(Skip { id: row.id, name: row.name.as_deref(), field, record, reason });
    }
    let mut out = io::BufWriter::new(out);
    serde_json::to_writer_pretty(&mut out, &Whole { rest, changes, skipped })?;
    writeln!(out)?;
    out.flush()
}
