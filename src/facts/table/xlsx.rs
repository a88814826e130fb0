//! Excel workbooks.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{Data, Reader as _, Xlsx, XlsxError};

use super::{Header, Line, Reader, find_header, no_header};
use crate::error::Error;
use crate::facts::Unread;
use crate::facts::{Fact, Raw};
use crate::stats::Place;

/// Excel's own limit. A cell beyond it is corrupt.
const MAX_COLUMNS: u32 = 16_384;

/// Cell by cell, because a dense range of two far corners would take gigabytes.
fn lines(workbook: &mut Xlsx<Cursor<&[u8]>>, sheet: &str) -> Result<Vec<Line>, XlsxError> {
    let mut cells = match workbook.worksheet_cells_reader(sheet) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(Vec::new()),
        cells => cells?,
    };
    let mut rows: BTreeMap<u32, Vec<_>> = BTreeMap::new();
    while let Some(cell) = cells.next_cell()? {
        let raw = match Data::from(cell.get_value().clone()) {
            Data::Float(number) => Raw::Number(number),
            Data::Int(number) => Raw::Number(number as f64),
            // Excel turns an entry such as 8.9 into a day, whose serial number means nothing.
            Data::DateTime(_) => "a date".into(),
            other => other.to_string().as_str().into(),
        };
        let (row, column) = cell.get_position();
        if raw != "".into() && column < MAX_COLUMNS {
            rows.entry(row).or_default().push((column as usize, raw));
        }
    }
    Ok(rows.into_iter().map(|(row, cells)| Line { number: row as usize + 1, cells }).collect())
}

impl Reader<'_> {
    /// Reads every sheet whose header names two columns or more.
    pub fn xlsx(&mut self, place: &Place, bytes: &[u8]) -> Result<Vec<Fact>, Unread> {
        let broken = |error| {
            Error::at(
                place,
                format!("not a readable .xlsx workbook ({error}); save it again, or as CSV"),
            )
        };
        let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(broken)?;
        let mut facts: Option<Vec<Fact>> = None;
        for sheet in workbook.sheet_names() {
            let mut lines = lines(&mut workbook, &sheet).map_err(broken)?;
            if let Some((at, 2..)) = find_header(&lines) {
                let place = place.at(format_args!("sheet {sheet}"));
                let header = Header::new(&place, &lines[at]);
                facts
                    .get_or_insert_default()
                    .extend(self.read_lines(&header, lines.drain(at + 1..))?);
            }
        }
        facts.ok_or_else(|| no_header(place))
    }
}
