//! CSV, in which text stays text when a spreadsheet opens it.

use std::io::{self, Write};

use super::{Cell, Table, printable};
use crate::stats::needs_guard;

pub(super) fn write(
    table: &Table<'_>,
    escape_controls: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "{}", table.columns.join(","))?;
    table.write_rows(out, |rows, buffer| {
        let mut writer = csv::Writer::from_writer(buffer);
        let (mut record, mut field) = (csv::ByteRecord::new(), Vec::new());
        for at in rows {
            record.clear();
            for cell in &(table.row)(at) {
                if let Cell::Empty = cell {
                    record.push_field(b"");
                    continue;
                }
                field.clear();
                if cell.as_text().is_some_and(needs_guard) {
                    field.push(b'\'');
                }
                cell.write_plain(&mut field)?;
                if escape_controls {
                    field = printable(&String::from_utf8_lossy(&field)).into_owned().into_bytes();
                }
                record.push_field(&field);
            }
            writer.write_byte_record(&record)?;
        }
        writer.flush()
    })
}
