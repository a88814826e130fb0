//! CSV, with commas, semicolons or tabs.

use std::collections::BTreeMap;

use super::{HEADER_SEARCH_ROWS, Header, Line, Reader, find_header, no_header};
use crate::facts::Unread;
use crate::facts::{Fact, Place, Raw};
use crate::files::Lines;

/// Each row that has a value, with its number of cells.
fn rows<'a>(
    text: &'a str,
    delimiter: u8,
    lines: &'a Lines,
) -> impl Iterator<Item = (Line, usize)> + 'a {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    // Flexible rows of valid UTF-8 leave the reader nothing to fail on.
    let rows = reader.into_records().flatten().map(move |record| {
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
        let mut rows = rows(text, delimiter, &numbering).skip(at);
        let (header, width) = rows.next().ok_or_else(|| no_header(place))?;
        let rows: Vec<_> = rows.collect();

        let mut widths = BTreeMap::new();
        rows.iter().for_each(|(_, cells)| *widths.entry(*cells).or_insert(0_usize) += 1);
        let usual = widths
            .into_iter()
            .rev()
            .max_by_key(|(_, rows)| *rows)
            .map_or(width, |(cells, _)| cells);
        let mut lines = Vec::with_capacity(rows.len());
        for (line, cells) in rows {
            let last = line.cells.last();
            let fault = if cells > usual.max(width) || last.is_some_and(|(at, _)| *at >= width) {
                format!(
                    "{cells} cells under {width} headers; put quotes around a value that holds the separator"
                )
            } else if cells < width
                && last.is_some_and(|(_, raw)| raw.to_string().contains(['\n', '\r']))
            {
                "a quote is not closed, and takes in the lines after it".to_owned()
            } else {
                lines.push(line);
                continue;
            };
            self.report.damage(
                "a row that cannot be read",
                format!("{}: {fault}", place.line(line.number)),
            );
        }
        self.read_lines(&Header::new(place, &header), &mut lines)
    }
}
