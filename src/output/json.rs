//! JSON and JSON Lines, one row a line.

use std::io::{self, Write};

use serde::Serializer;

use super::{Cell, Table};

pub(super) fn write_cell(
    cell: &Cell<'_>,
    out: &mut Vec<u8>,
    escape_controls: bool,
) -> io::Result<()> {
    let start = out.len();
    match cell {
        Cell::Empty => out.extend_from_slice(b"null"),
        Cell::Number(number) if number.is_whole() => {
            out.extend_from_slice(itoa::Buffer::new().format(number.x1()).as_bytes());
        }
        Cell::Number(number) => write!(out, "{number}")?,
        Cell::Decimal(number, places) if number.is_finite() => write!(out, "{number:.places$}")?,
        Cell::Decimal(..) => out.extend_from_slice(b"null"),
        Cell::Text(text) => serde_json::to_writer(&mut *out, text)?,
        Cell::Field(field) => serde_json::to_writer(&mut *out, field)?,
        Cell::Params(npc) => serde_json::Serializer::new(&mut *out).collect_map(npc.params())?,
    }
    if escape_controls {
        // JSON leaves DEL and the C1 controls as they are.
        for c in String::from_utf8_lossy(&out.split_off(start)).chars() {
            if c.is_control() {
                write!(out, "\\u{:04x}", u32::from(c))?
            } else {
                write!(out, "{c}")?
            }
        }
    }
    Ok(())
}

pub(super) fn write(
    table: &Table<'_>,
    as_lines: bool,
    escape_controls: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let key = |(at, column)| format!("{}\"{column}\":", if at == 0 { '{' } else { ',' });
    let keys: Vec<String> = table.columns.iter().enumerate().map(key).collect();
    let (opening, closing) = if as_lines { ("", "") } else { ("[\n", "]\n") };
    out.write_all(opening.as_bytes())?;
    table.write_rows(out, |rows, buffer| {
        for at in rows {
            for (key, cell) in keys.iter().zip(&(table.row)(at)) {
                buffer.extend_from_slice(key.as_bytes());
                write_cell(cell, buffer, escape_controls)?;
            }
            let is_last = at + 1 == table.len;
            buffer.extend_from_slice(if as_lines || is_last { b"}\n" } else { b"},\n" });
        }
        Ok(())
    })?;
    out.write_all(closing.as_bytes())
}
