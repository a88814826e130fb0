//! A plan as JSON, for scripts.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::plan_text::Summary;
use npcstat_engine::report::{Report, ValueChange};
use npcstat_tables::value_json;

/// Later releases add keys and actions to it, and change none.
const FORMAT: u32 = 1;

#[derive(Serialize)]
struct JsonChange<'a> {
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
    changes: Vec<JsonChange<'a>>,
    skipped: Vec<Skip<'a>>,
}

fn change<'a>(report: &'a Report, change: ValueChange<'a>) -> JsonChange<'a> {
    let row = change.row.map(|row| report.row(row));
    JsonChange {
        id: row.and_then(|row| row.id),
        name: row.and_then(|row| row.name.as_deref()),
        field: change.stat.column(),
        action: change.action.name(),
        old: change.old.map(|old| value_json(old.plain())),
        new: change.new.map(|new| value_json(new.plain())),
        guessed: change.is_guess,
        grade: change.grade.map(|grade| grade.name()),
        record: change.place.map(|place| place.to_string()),
        source: change.source,
    }
}

pub(super) fn write(summary: &Summary<'_>, out: &mut dyn Write) -> io::Result<()> {
    let report = summary.report;
    let doubtful = report
        .doubtful()
        .into_iter()
        .map(|(row, review)| json!({ "id": row.id, "name": row.name, "review": review.text() }));
    let in_code = report.set_in_code.iter().map(|(row, setting)| {
        let place = &setting.place;
        json!({ "id": row.id, "name": row.name, "field": setting.stat.column(), "file": place.file_name(), "line": place.line_number() })
    });
    let rest = json!({
        "npcstat_plan": FORMAT,
        "server": summary.workspace.site().mapping().name,
        "cache": summary.workspace.cache().map(|cache| cache.cache().path().display().to_string()),
        "era": summary.workspace.period().map(|period| period.month.to_string()),
        "rolls": summary.workspace.rolls().map(|rolls| rolls.name()),
        "set_in_code": in_code.collect::<Vec<_>>(),
        "monsters": report.outlook(),
        "grades": report.by_grade().iter().map(|(grade, tally)| (grade.name(), tally)).collect::<BTreeMap<_, _>>(),
        "findings": report.by_rule().iter().map(|(rule, tally)| (rule.name(), tally)).collect::<BTreeMap<_, _>>(),
        "files": report.paths().iter().map(|path| path.display().to_string()).collect::<Vec<_>>(),
        "doubtful": doubtful.collect::<Vec<_>>(),
        "notes": summary.notes(),
        "would_help_most": summary.help(),
        "files_written": summary.applied,
    });
    let changes = report.changes().map(|own| change(report, own)).collect();
    let mut skipped = Vec::new();
    for skip in report.skipped() {
        let (row, record) = (report.row(skip.row), skip.place.map(|place| place.to_string()));
        let (field, reason) = (skip.stat.column(), skip.reason.text());
        skipped.push(Skip { id: row.id, name: row.name.as_deref(), field, record, reason });
    }
    let mut out = io::BufWriter::new(out);
    serde_json::to_writer_pretty(&mut out, &Whole { rest, changes, skipped })?;
    writeln!(out)?;
    out.flush()
}
