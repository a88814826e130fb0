//! A check as one HTML page that works offline.

use std::io;

use serde_json::value::RawValue;

use crate::compare::check::{Check, Comparison, FieldSummary};
use crate::output::{Cell, Format, Table};
use crate::stats::Stat;

#[derive(serde::Serialize)]
struct Data<'a> {
    title: &'a str,
    tolerance: f64,
    matched: usize,
    levels: [&'static str; 5],
    summary: Box<RawValue>,
    comparisons: Box<RawValue>,
    contradictions: &'a [String],
}

fn json(table: &Table<'_>) -> io::Result<Box<RawValue>> {
    let mut bytes = Vec::new();
    table.write(Format::Json, false, &mut bytes)?;
    Ok(serde_json::from_slice(&bytes)?)
}

pub(crate) fn write(check: &Check, title: &str, out: &mut dyn io::Write) -> io::Result<()> {
    let columns = Check::COLUMNS.into_iter().chain(["level", "low", "high", "ok"]);
    let cells = |one: &Comparison| {
        let mut cells = check.cells(one);
        let (low, high) = one.interval.unzip();
        let numbers =
            [check.rows[one.row].combat_level(), low, high, Some(one.is_within_tolerance.into())];
        cells.extend(numbers.map(|number| Cell::from(number.map(Cell::whole))));
        cells
    };
    let data = Data {
        title,
        tolerance: check.tolerance.to_f64(),
        matched: check.matched,
        levels: Stat::LEVELS.map(Stat::column),
        summary: json(&Table::new(FieldSummary::COLUMNS, &check.summary(), FieldSummary::cells))?,
        comparisons: json(&Table::new(columns, &check.comparisons, cells))?,
        contradictions: &check.contradictions,
    };
    // Without a `<`, no name can end the script element that holds it.
    let data = serde_json::to_string(&data)?.replace('<', "\\u003c");
    let (style, script) = (include_str!("page/style.css"), include_str!("page/script.js"));
    write!(out, include_str!("page/page.html"), style = style, data = data, script = script)
}
