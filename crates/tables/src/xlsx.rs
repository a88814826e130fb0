//! An Excel workbook, for people to edit and give back.

use std::io::{self, Write};

use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use super::{Cell, Table};
use npcstat_core::stats::unguard;

const MAX_ROWS: usize = 1_048_575;

fn write_cell(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    cell: &Cell<'_>,
    format: &Format,
) -> Result<(), XlsxError> {
    let mut plain = Vec::new();
    cell.write_plain(&mut plain)?;
    let text = String::from_utf8_lossy(&plain);
    match text.parse::<f64>() {
        _ if text.is_empty() => return Ok(()),
        Ok(number) if cell.as_text().is_none() => {
            sheet.write_number_with_format(row, column, number, format)
        }
        // A string is never a formula. Only one that the reader would take for guarded needs a guard.
        _ if unguard(&text) != text => {
            sheet.write_string_with_format(row, column, format!("'{text}"), format)
        }
        _ => sheet.write_string_with_format(row, column, text, format),
    }
    .map(drop)
}

fn workbook(table: &Table<'_>) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    // The same table gives the same bytes.
    workbook.set_properties(
        &DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?),
    );
    let sheet = workbook.add_worksheet();
    let at = |name: &str| table.columns.iter().position(|column| column == name);
    for (column, name) in (0..).zip(&table.columns) {
        sheet.write_string_with_format(0, column, name, &Format::new().set_bold())?;
        let is_prose = ["name", "notes", "review", "guessed"].contains(&name.as_str());
        sheet.set_column_width(
            column,
            if is_prose { 30.0 } else { name.len().max(5) as f64 + 4.0 },
        )?;
    }
    let marks = [
        (at("guessed"), Format::new().set_italic().set_background_color("#FFF2CC")),
        (at("corrected"), Format::new().set_bold().set_background_color("#DDEBF7")),
    ];
    let plain = Format::new();
    for row in 0..table.len {
        let cells = (table.row)(row);
        let lists = |list: Option<usize>, name: &str| {
            list.and_then(|at| cells[at].as_text())
                .is_some_and(|text| text.split(' ').any(|own| own == name))
        };
        for ((column, name), cell) in (0..).zip(&table.columns).zip(&cells) {
            let format = marks
                .iter()
                .find(|(list, _)| lists(*list, name))
                .map_or(&plain, |(_, format)| format);
            write_cell(sheet, (row as u32 + 1, column), cell, format)?;
        }
    }
    sheet.set_freeze_panes(1, at("name").map_or(0, |name| name as u16 + 1))?;
    sheet.autofilter(0, 0, table.len as u32, table.columns.len().saturating_sub(1) as u16)?;
    workbook.save_to_buffer()
}

pub(super) fn write(table: &Table<'_>, out: &mut dyn Write) -> io::Result<()> {
    if table.len > MAX_ROWS {
        return Err(io::Error::other("a workbook holds 1,048,575 rows at most; write CSV"));
    }
    out.write_all(&workbook(table).map_err(io::Error::other)?)
}
