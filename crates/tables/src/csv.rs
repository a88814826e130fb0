//! CSV, in which text stays text when a spreadsheet opens it.

use std::io::{self, Write};

use super::{Cell, Table};
use npcstat_core::messages::printable;
use npcstat_core::stats::needs_guard;

pub(super) fn write(
    table: &Table<'_>,
    escape_controls: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "{}", table.columns.join(","))?;
    table.write_rows(out, |rows, buffer| {
        for at in rows {
            for cell in &(table.row)(at) {
                match cell {
                    Cell::Empty => {}
                    // Numbers are most of a table, and need none of the care that text does.
                    Cell::Number(_) | Cell::Decimal(..) => cell.write_plain(buffer)?,
                    _ => write_text(cell, escape_controls, buffer)?,
                }
                buffer.push(b',');
            }
            buffer.last_mut().into_iter().for_each(|last| *last = b'\n');
        }
        Ok(())
    })
}

fn write_text(cell: &Cell<'_>, escape_controls: bool, buffer: &mut Vec<u8>) -> io::Result<()> {
    let start = buffer.len();
    buffer.extend(cell.as_text().is_some_and(needs_guard).then_some(b'\''));
    cell.write_plain(buffer)?;
    if escape_controls {
        let field = buffer.split_off(start);
        buffer.extend(printable(&String::from_utf8_lossy(&field)).bytes());
    }
    if buffer[start..].iter().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r')) {
        let field = String::from_utf8_lossy(&buffer.split_off(start)).replace('"', "\"\"");
        write!(buffer, "\"{field}\"")?;
    }
    Ok(())
}
