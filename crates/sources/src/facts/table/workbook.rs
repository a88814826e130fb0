//! Workbooks: .xlsx, .xls and .ods.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::Cursor;

use calamine::{Data, DataRef, Dimensions, Reader as _, SheetVisible, Sheets, Xlsx, XlsxError};

use super::{Header, Line, Reader, find_header, no_header, ods, within_row_limit};
use crate::facts::{Fact, Raw, Unread};
use npcstat_core::error::Error;
use npcstat_core::messages::Concern;
use npcstat_core::stats::Place;

/// Excel's own limit. A cell beyond it is corrupt.
const MAX_COLUMNS: u32 = 16_384;

type Bytes<'a> = Cursor<&'a [u8]>;

#[derive(Default)]
struct Sheet {
    rows: BTreeMap<u32, Vec<(usize, Raw)>>,
    merged: Vec<Dimensions>,
}

fn raw(value: Data) -> Raw {
    match value {
        Data::Float(number) => Raw::Number(number),
        Data::Int(number) => Raw::Number(number as f64),
        // Excel turns an entry such as 8.9 into a day, whose serial number means nothing.
        Data::DateTime(_) | Data::DateTimeIso(_) | Data::DurationIso(_) => "a date".into(),
        other => other.to_string().as_str().into(),
    }
}

/// A `%` in quotes or after a backslash is only a label, and does not scale the number.
fn shows_percent(format: &str) -> bool {
    format.split('"').step_by(2).any(|part| part.replace("\\%", "").contains('%'))
}

/// A cell as it is shown, such as `20%`.
fn as_percentage(share: f64) -> Raw {
    Raw::Text(format!("{}%", (share * 1e4).round() / 100.0))
}

impl Sheet {
    fn put(&mut self, (row, column): (u32, u32), raw: Raw) {
        if raw != "".into() && column < MAX_COLUMNS {
            self.rows.entry(row).or_default().push((column as usize, raw));
        }
    }

    /// Cell by cell, because a dense range of two far corners would take gigabytes.
    fn of_xlsx(workbook: &mut Xlsx<Bytes<'_>>, name: &str) -> Result<Self, XlsxError> {
        let mut sheet = Self::default();
        let mut cells = match workbook.worksheet_cells_reader(name) {
            Err(XlsxError::NotAWorksheet(_)) => return Ok(sheet),
            cells => cells?,
        };
        let formats = cells.styles().iter().map(|style| style.number_format.as_ref());
        let is_percent: Vec<bool> = formats
            .map(|format| format.is_some_and(|format| shows_percent(&format.format_code)))
            .collect();
        while let Some((cell, style)) = cells.next_cell_with_style_id()? {
            let raw = match raw(cell.get_value().clone().into()) {
                Raw::Number(share) if is_percent.get(style) == Some(&true) => as_percentage(share),
                raw => raw,
            };
            sheet.put(cell.get_position(), raw);
        }
        drop(cells);
        let mut cells = workbook.worksheet_cells_reader(name)?;
        while let Some(cell) = cells.next_cell_with_formula()? {
            if let (DataRef::Empty, Some(formula)) = (cell.value, cell.formula) {
                sheet.put(cell.pos, Raw::Text(format!("={formula}")));
            }
        }
        drop(cells);
        Ok(Self { merged: workbook.merge_cells_by_sheet_name(name)?, ..sheet })
    }

    fn of(workbook: &mut Sheets<Bytes<'_>>, name: &str) -> Result<Self, calamine::Error> {
        let merged = match workbook {
            Sheets::Xlsx(workbook) => return Ok(Self::of_xlsx(workbook, name)?),
            Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(name)?,
            _ => Vec::new(),
        };
        let (mut sheet, range) =
            (Self { merged, ..Self::default() }, workbook.worksheet_range(name)?);
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            sheet.put((top + row as u32, left + column as u32), raw(value.clone()));
        }
        // A formula that cannot be made out still has its saved value, if there is one.
        let formulas = workbook.worksheet_formula(name).unwrap_or_default();
        let (top, left) = formulas.start().unwrap_or_default();
        for (row, column, formula) in formulas.used_cells() {
            let place = (top + row as u32, left + column as u32);
            let is_saved = sheet
                .rows
                .get(&place.0)
                .is_some_and(|cells| cells.iter().any(|(at, _)| *at == place.1 as usize));
            if !is_saved {
                sheet.put(place, Raw::Text(format!("={formula}")));
            }
        }
        Ok(sheet)
    }

    fn take_layout(&mut self, layout: &ods::Layout) {
        self.merged.clone_from(&layout.merged);
        for Dimensions { start, end } in &layout.percentages {
            for (at, raw) in self.rows.range_mut(start.0..=end.0).flat_map(|(_, cells)| cells) {
                if let (&Raw::Number(share), true) =
                    (&*raw, (start.1 as usize..=end.1 as usize).contains(at))
                {
                    *raw = as_percentage(share);
                }
            }
        }
    }

    /// Each cell of a merged region has the value that the region shows.
    fn unmerge(&mut self, header: &Line) {
        let is_data = |region: &&Dimensions| {
            region.start.0 as usize >= header.number && region.start <= region.end
        };
        for Dimensions { start, end } in self.merged.iter().filter(is_data) {
            let first = self
                .rows
                .get(&start.0)
                .and_then(|cells| cells.iter().find(|(at, _)| *at == start.1 as usize));
            let Some((_, value)) = first.cloned() else { continue };
            let columns = start.1 as usize..=end.1 as usize;
            // One across most of the table is a heading, and no value of each column.
            let covered: Vec<usize> =
                header.cells.iter().map(|(at, _)| *at).filter(|at| columns.contains(at)).collect();
            if matches!(value, Raw::Text(_)) && covered.len() > 1 {
                continue;
            }
            for cells in self.rows.range_mut(start.0..=end.0).map(|(_, cells)| cells) {
                cells.retain(|(at, _)| !columns.contains(at));
                cells.extend(covered.iter().map(|at| (*at, value.clone())));
            }
        }
    }
}

fn line((row, cells): (u32, Vec<(usize, Raw)>)) -> Line {
    Line { number: row as usize + 1, cells }
}

impl Reader<'_> {
    /// Reads every sheet whose header names two columns or more.
    pub fn workbook(&mut self, place: &Place, bytes: &[u8]) -> Result<Vec<Fact>, Unread> {
        let broken = |error: &dyn Display| {
            Error::at(
                place,
                format!(
                    "not a readable workbook ({error}); save it again as .xlsx without a password, or as CSV"
                ),
            )
        };
        let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
            .map_err(|error| broken(&error))?;
        let layouts = if matches!(workbook, Sheets::Ods(_)) {
            ods::layouts(bytes).map_err(|error| broken(&error))?
        } else {
            Vec::new()
        };
        let (mut facts, mut rows): (Option<Vec<Fact>>, _) = (None, 0);
        for (number, calamine::Sheet { name, visible, .. }) in
            workbook.sheets_metadata().to_vec().into_iter().enumerate()
        {
            let mut sheet = Sheet::of(&mut workbook, &name).map_err(|error| broken(&error))?;
            if let Some(layout) = layouts.get(number) {
                sheet.take_layout(layout);
            }
            let top = sheet.rows.iter().take(super::HEADER_SEARCH_ROWS);
            let top: Vec<Line> = top.map(|(row, cells)| line((*row, cells.clone()))).collect();
            let Some((at, 2..)) = find_header(&top) else { continue };
            if visible != SheetVisible::Visible {
                self.report.add(Concern::Ignored, format!("{place}: the sheet {name} is hidden, and ignored; unhide it to have it read"));
                continue;
            }
            rows += sheet.rows.len() - at - 1;
            within_row_limit(place, rows)?;
            sheet.unmerge(&top[at]);
            let place = place.at(format_args!("sheet {name}"));
            self.check_titles(&place, &top[..at]);
            let header = Header {
                hides_percent: matches!(workbook, Sheets::Xls(_) | Sheets::Xlsb(_)),
                ..Header::new(&place, &top[at])
            };
            facts
                .get_or_insert_default()
                .extend(self.read_lines(&header, sheet.rows.into_iter().skip(at + 1).map(line))?);
        }
        facts.ok_or_else(|| no_header(place))
    }
}
