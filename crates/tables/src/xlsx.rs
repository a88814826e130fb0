//! An Excel workbook, for people to edit and give back.
//!
//! Its rows are rendered on every core and never held as a whole, which a general library cannot do.

use std::io::{self, Cursor, Write};

use quick_xml::escape::escape;
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

use super::{Cell, Table};
use npcstat_core::stats::unguard;

const MAX_ROWS: usize = 1_048_575;
const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
/// The parts that are the same in every workbook.
const FIXED_PARTS: [(&str, &str); 5] = [
    ("[Content_Types].xml", include_str!("xlsx/content-types.xml")),
    ("_rels/.rels", include_str!("xlsx/package.rels")),
    ("xl/workbook.xml", include_str!("xlsx/workbook.xml")),
    ("xl/_rels/workbook.xml.rels", include_str!("xlsx/workbook.rels")),
    ("xl/styles.xml", include_str!("xlsx/styles.xml")),
];
/// The attributes that pick a cell's style from `styles.xml`.
const HEADING: &str = " s=\"1\"";
/// A cell gets this style where its row's column of that name lists it.
const MARKS: [(&str, &str); 2] = [("guessed", " s=\"2\""), ("corrected", " s=\"3\"")];

/// `A` to `Z`, and then `AA`.
fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", letters(column / 26 - 1)) }
}

/// XML has no way to hold a control character, so Excel has an escape of its own.
fn write_text(text: &str, out: &mut Vec<u8>) -> io::Result<()> {
    out.extend(b" t=\"inlineStr\"><is><t xml:space=\"preserve\">");
    // A string is never a formula. Only one that the reader would take for guarded needs a guard.
    if unguard(text) != text {
        out.push(b'\'');
    }
    for c in escape(text.replace("_x", "_x005F_x")).chars() {
        match c {
            '\0'..='\u{8}' | '\u{B}'..='\u{1F}' | '\u{FFFE}' | '\u{FFFF}' => {
                write!(out, "_x{:04X}_", u32::from(c))?
            }
            _ => out.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    out.write_all(b"</t></is></c>")
}

/// `place` is the column's letters and the row's number.
fn write_cell(cell: &Cell<'_>, place: [&str; 2], style: &str, out: &mut Vec<u8>) -> io::Result<()> {
    if matches!(cell, Cell::Empty) {
        return Ok(());
    }
    for part in ["<c r=\"", place[0], place[1], "\"", style] {
        out.extend(part.as_bytes());
    }
    let start = out.len();
    out.extend(b"><v>");
    cell.write_plain(out)?;
    let plain = String::from_utf8_lossy(&out[start + 4..]);
    if matches!(cell, Cell::Number(_)) || cell.as_text().is_none() && plain.parse::<f64>().is_ok() {
        return out.write_all(b"</v></c>");
    }
    let text = plain.into_owned();
    out.truncate(start);
    write_text(&text, out)
}

fn write_sheet(table: &Table<'_>, out: &mut dyn Write) -> io::Result<()> {
    let at = |name: &str| table.columns.iter().position(|column| column == name);
    let columns: Vec<String> = (0..table.columns.len()).map(letters).collect();
    let frozen = at("name").map_or(0, |name| name + 1);
    let mut head = format!(
        "{DECLARATION}<worksheet xmlns=\"http://schemas.openxmlformats.org/spreadsheetml/2006/main\">\
         <sheetViews><sheetView workbookViewId=\"0\"><pane xSplit=\"{frozen}\" ySplit=\"1\" topLeftCell=\"{}2\" \
         state=\"frozen\"/></sheetView></sheetViews><cols>",
        letters(frozen)
    ).into_bytes();
    for (number, name) in (1..).zip(&table.columns) {
        let is_prose = ["name", "notes", "review", "guessed"].contains(&name.as_str());
        let width = if is_prose { 30 } else { name.len().max(5) + 4 };
        write!(
            head,
            "<col min=\"{number}\" max=\"{number}\" width=\"{width}\" customWidth=\"1\"/>"
        )?;
    }
    head.extend(b"</cols><sheetData><row r=\"1\">");
    for (column, name) in columns.iter().zip(&table.columns) {
        write_cell(&name.as_str().into(), [column, "1"], HEADING, &mut head)?;
    }
    head.extend(b"</row>");
    out.write_all(&head)?;

    let marks = MARKS.map(|(name, style)| (at(name), style));
    table.write_rows(out, |rows, buffer| {
        for row in rows {
            let (cells, number) = ((table.row)(row), (row + 2).to_string());
            let mut styles = vec![""; cells.len()];
            for (list, style) in marks.iter().rev() {
                let names = list.and_then(|list| cells[list].as_text()).unwrap_or_default();
                for column in names.split_whitespace().filter_map(at) {
                    styles[column] = style;
                }
            }
            write!(buffer, "<row r=\"{number}\">")?;
            for ((cell, column), style) in cells.iter().zip(&columns).zip(styles) {
                write_cell(cell, [column, &number], style, buffer)?;
            }
            buffer.extend(b"</row>");
        }
        Ok(())
    })?;
    let last = letters(columns.len().saturating_sub(1));
    write!(out, "</sheetData><autoFilter ref=\"A1:{last}{}\"/></worksheet>", table.len + 1)
}

pub(super) fn write(table: &Table<'_>, out: &mut dyn Write) -> io::Result<()> {
    if table.len > MAX_ROWS {
        return Err(io::Error::other("a workbook holds 1,048,575 rows at most; write CSV"));
    }
    // With a fixed date, the same table gives the same bytes.
    let options = SimpleFileOptions::default()
        .last_modified_time(DateTime::DEFAULT)
        .compression_level(Some(2));
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in FIXED_PARTS {
        zip.start_file(name, options)?;
        write!(zip, "{DECLARATION}{text}")?;
    }
    zip.start_file("xl/worksheets/sheet1.xml", options)?;
    write_sheet(table, &mut zip)?;
    out.write_all(&zip.finish()?.into_inner())
}
