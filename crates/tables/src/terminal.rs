//! An aligned table, for people.

use std::io::{self, Write};

use comfy_table::{CellAlignment, presets};

use super::{Cell, Table};
use npcstat_core::messages::printable;

/// A wider cell is cut, so that one long value does not pad every row.
const WIDEST_CELL: usize = 400;

pub(super) fn shown(cell: &Cell<'_>) -> io::Result<String> {
    let mut bytes = Vec::new();
    cell.write_plain(&mut bytes)?;
    let mut text = printable(&String::from_utf8_lossy(&bytes)).into_owned();
    if let Some((at, _)) = text.char_indices().nth(WIDEST_CELL) {
        text.replace_range(at.., "...");
    }
    Ok(text)
}

/// Columns without a value are left out.
pub(super) fn write(table: &Table<'_>, out: &mut dyn Write) -> io::Result<()> {
    let rows: Vec<_> = (0..table.len).map(&table.row).collect();
    let any = |at: usize, test: fn(&Cell<'_>) -> bool| rows.iter().any(|row| test(&row[at]));
    let is_used = |at: &usize| rows.is_empty() || any(*at, |cell| !matches!(cell, Cell::Empty));
    let used: Vec<usize> = (0..table.columns.len()).filter(is_used).collect();

    let mut aligned = comfy_table::Table::new();
    aligned.load_style(presets::NOTHING).set_header(used.iter().map(|at| &table.columns[*at]));
    for row in &rows {
        aligned.add_row(used.iter().map(|at| shown(&row[*at])).collect::<io::Result<Vec<_>>>()?);
    }
    for (column, at) in aligned.column_iter_mut().zip(&used) {
        column.set_padding((0, 2));
        if any(*at, |cell| matches!(cell, Cell::Number(_) | Cell::Decimal(..))) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    let mut out = io::BufWriter::new(out);
    aligned.lines().try_for_each(|line| writeln!(out, "{}", line.trim_end()))?;
    out.flush()
}
