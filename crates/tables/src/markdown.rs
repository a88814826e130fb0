//! Markdown, in which no text of a user's can become a link, a mention or markup.

use npcstat_core::messages::printable;

use super::{Cell, Table, terminal};

/// Text as code. Escaping would not do, as forges still turn `@name` and `#12` into links.
pub fn text(text: &str) -> String {
    let text = printable(text).replace('`', "'");
    let is_harmless =
        text.chars().all(|sign| sign.is_ascii_alphanumeric() || " ,()'".contains(sign));
    if is_harmless { text } else { format!("`{text}`") }
}

fn cell(cell: &Cell<'_>) -> String {
    let shown = terminal::shown(cell).unwrap_or_default();
    if matches!(cell, Cell::Number(_) | Cell::Decimal(..)) {
        return shown;
    }
    // A bar ends a cell even inside code, and a backslash before it would undo its escape.
    text(&shown.replace('|', "\u{A6}"))
}

/// As many rows as fit into `room` bytes, and then how many more there are. Empty columns are left out.
pub fn table(table: &Table<'_>, room: usize) -> String {
    let rows: Vec<Vec<String>> =
        (0..table.len).map(|at| (table.row)(at).iter().map(cell).collect()).collect();
    let used: Vec<usize> = (0..table.columns.len())
        .filter(|at| rows.is_empty() || rows.iter().any(|row| !row[*at].is_empty()))
        .collect();
    let line = |cells: &[String]| {
        format!(
            "| {} |\n",
            used.iter().map(|at| cells[*at].as_str()).collect::<Vec<_>>().join(" | ")
        )
    };
    let mut text = line(&table.columns) + &line(&vec!["---".into(); table.columns.len()]);
    for (at, row) in rows.iter().map(|row| line(row)).enumerate() {
        if text.len() + row.len() > room {
            return text + &format!("\nAnd {} more.\n", rows.len() - at);
        }
        text += &row;
    }
    text
}
