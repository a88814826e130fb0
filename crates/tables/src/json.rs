//! JSON and JSON Lines, one row a line.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serializer;

use super::{Cell, Table};

const NULL: &[u8] = b"null";

pub(super) fn write_cell(
    cell: &Cell<'_>,
    out: &mut Vec<u8>,
    escape_controls: bool,
) -> io::Result<()> {
    let start = out.len();
    match cell {
        Cell::Empty => out.extend_from_slice(NULL),
        Cell::Number(number) if number.is_whole() => {
            out.extend_from_slice(itoa::Buffer::new().format(number.x1()).as_bytes());
        }
        Cell::Number(number) => write!(out, "{number}")?,
        Cell::Decimal(number, places) if number.is_finite() => write!(out, "{number:.places$}")?,
        Cell::Decimal(..) => out.extend_from_slice(NULL),
        Cell::Text(text) => serde_json::to_writer(&mut *out, text)?,
        Cell::Field(field) => serde_json::to_writer(&mut *out, field)?,
        Cell::Params(npc) => serde_json::Serializer::new(&mut *out).collect_map(npc.params())?,
        Cell::NamedParams(npc, names) => {
            let name = |key: u32| {
                names.get(&key).map_or_else(
                    || Cow::Owned(key.to_string()),
                    |name| Cow::Borrowed(name.as_str()),
                )
            };
            serde_json::Serializer::new(&mut *out)
                .collect_map(npc.params().map(|(key, value)| (name(key), value)))?
        }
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
    // Most cells are empty, so each run of them is copied at once from a row of nulls.
    let (mut nulls, mut value_starts) = (Vec::new(), Vec::new());
    for column in &table.columns {
        write!(nulls, "{}\"{column}\":", if value_starts.is_empty() { '{' } else { ',' })?;
        value_starts.push(nulls.len());
        nulls.extend_from_slice(NULL);
    }
    let (opening, closing) = if as_lines { ("", "") } else { ("[\n", "]\n") };
    out.write_all(opening.as_bytes())?;
    table.write_rows(out, |rows, buffer| {
        for at in rows {
            let (row, mut copied) = ((table.row)(at), 0);
            for (cell, start) in
                row.iter().zip(&value_starts).filter(|(cell, _)| !matches!(cell, Cell::Empty))
            {
                buffer.extend_from_slice(&nulls[copied..*start]);
                write_cell(cell, buffer, escape_controls)?;
                copied = start + NULL.len();
            }
            buffer.extend_from_slice(&nulls[copied..]);
            let is_last = at + 1 == table.len;
            buffer.extend_from_slice(if as_lines || is_last { b"}\n" } else { b"},\n" });
        }
        Ok(())
    })?;
    out.write_all(closing.as_bytes())
}
