//! CSV, with commas, semicolons or tabs.

use std::collections::BTreeMap;

use super::{HEADER_SEARCH_ROWS, Header, Line, Reader, find_header, no_header, within_row_limit};
use crate::facts::Unread;
use crate::facts::{Fact, Raw};
use npcstat_core::error::Error;
use npcstat_core::files::{Lines, merge_marker};
use npcstat_core::messages::Concern;
use npcstat_core::stats::Place;

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

/// The commonest number of cells in the rows after the first `skipped`. It keeps no row, so a
/// table past the limit is refused before it takes any memory.
fn usual_width(
    place: &Place,
    text: &str,
    delimiter: u8,
    skipped: usize,
) -> Result<Option<usize>, Error> {
    let (mut reader, mut record) = (reader(text, delimiter), csv::ByteRecord::new());
    let (mut widths, mut count) = (BTreeMap::new(), 0);
    while reader.read_byte_record(&mut record).unwrap_or(false) {
        count += usize::from(!record.as_slice().trim_ascii().is_empty());
        if count > skipped && !record.as_slice().trim_ascii().is_empty() {
            within_row_limit(place, count - skipped)?;
            *widths.entry(record.len()).or_insert(0_usize) += 1;
        }
    }
    Ok(widths.into_iter().rev().max_by_key(|(_, rows)| *rows).map(|(cells, _)| cells))
}

/// Each row that has a value, with its number of cells.
fn rows<'a>(
    text: &'a str,
    delimiter: u8,
    lines: &'a Lines,
) -> impl Iterator<Item = (Line, usize)> + 'a {
    // Flexible rows of valid UTF-8 leave the reader nothing to fail on.
    let rows = reader(text, delimiter).into_records().flatten().map(move |record| {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let blank = text
            .get(start..)
            .map_or(0, |rest| rest.len() - rest.trim_start_matches(['\r', '\n']).len());
        let cells = record.iter().enumerate().filter(|(_, cell)| !cell.trim().is_empty());
        let cells = cells.map(|(at, cell)| (at, Raw::from(unquoted(cell)))).collect();
        (Line { number: lines.at(start + blank), cells }, record.len())
    });
    rows.filter(|(line, _)| !line.cells.is_empty())
}

/// Whether a cell goes on over lines that look like rows of their own.
fn holds_rows(cell: &Raw, delimiter: u8) -> bool {
    let Raw::Text(text) = cell else { return false };
    text.split(['\n', '\r']).skip(1).any(|line| {
        let cells = line.split(char::from(delimiter)).map(Raw::from).enumerate().collect();
        Line { number: 0, cells }.looks_like_a_correction()
    })
}

/// After a space, a quote is no longer part of the CSV syntax.
fn unquoted(cell: &str) -> &str {
    cell.strip_prefix(" \"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

impl Reader<'_> {
    pub fn delimited(&mut self, place: &Place, text: &str) -> Result<Vec<Fact>, Unread> {
        let numbering = Lines::of(text);
        let headers = [b'|', b'\t', b';', b','].into_iter().filter_map(|delimiter| {
            let top: Vec<_> = rows(text, delimiter, &numbering)
                .take(HEADER_SEARCH_ROWS)
                .map(|(line, _)| line)
                .collect();
            find_header(&top).map(|(at, score)| (delimiter, at, score))
        });
        let (delimiter, at, _) =
            headers.max_by_key(|(.., score)| *score).ok_or_else(|| no_header(place))?;
        if let Some(line) = merge_marker(text) {
            let why = "it holds merge markers; resolve the conflict, and remove them";
            return Err(Error::at(place.line(line), why).into());
        }
        let mut rows = rows(text, delimiter, &numbering);
        self.check_titles(place, &rows.by_ref().take(at).map(|(line, _)| line).collect::<Vec<_>>());
        let (header, width) = rows.next().ok_or_else(|| no_header(place))?;
        let usual = usual_width(place, text, delimiter, at + 1)?.unwrap_or(width);
        let (mut faults, is_strict) = (Vec::new(), self.is_strict);
        let lines = rows.filter_map(|(line, cells)| {
            let last = line.cells.last();
            let fault = if cells > usual.max(width) || last.is_some_and(|(at, _)| *at >= width) {
                format!("{cells} cells under {width} headers; put quotes around a value that holds the separator")
            } else if cells < width && last.is_some_and(|(_, raw)| raw.to_string().contains(['\n', '\r']))
                || is_strict && line.cells.iter().any(|(_, raw)| holds_rows(raw, delimiter))
            {
                "a quote is not closed, and takes in the lines after it".to_owned()
            } else {
                return Some(line);
            };
            faults.push(format!("{}: {fault}", place.line(line.number)));
            None
        });
        let facts = self.read_lines(&Header::new(place, &header), lines);
        faults.into_iter().for_each(|fault| self.report.add(Concern::UnreadRow, fault));
        facts
    }
}
