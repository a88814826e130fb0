//! What the reader of workbooks does not tell of an .ods: its merged cells, and its percentages.

use std::error::Error;
use std::io::{BufReader, Cursor};

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};

/// Of one sheet.
#[derive(Default)]
pub(super) struct Layout {
    pub merged: Vec<Dimensions>,
    pub percentages: Vec<Dimensions>,
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.into_owned())
}

/// A count that is 1 unless the tag says otherwise.
fn count(tag: &BytesStart<'_>, name: &str) -> u32 {
    attribute(tag, name).and_then(|count| count.parse().ok()).unwrap_or(1).max(1)
}

fn region(start: (u32, u32), rows: u32, columns: u32) -> Dimensions {
    Dimensions {
        start,
        end: (start.0.saturating_add(rows - 1), start.1.saturating_add(columns - 1)),
    }
}

/// In the order of the sheets.
pub(super) fn layouts(ods: &[u8]) -> Result<Vec<Layout>, Box<dyn Error>> {
    let mut zip = zip::ZipArchive::new(Cursor::new(ods))?;
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(zip.by_name("content.xml")?));
    let (mut layouts, mut buffer): (Vec<Layout>, _) = (Vec::new(), Vec::new());
    let (mut row, mut repeats, mut column) = (0_u32, 0, 0_u32);
    loop {
        buffer.clear();
        let tag = match reader.read_event_into(&mut buffer)? {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return Ok(layouts),
            _ => continue,
        };
        match (tag.name().as_ref(), layouts.last_mut()) {
            ("table:table", _) => {
                layouts.push(Layout::default());
                (row, repeats) = (0, 0);
            }
            ("table:table-row", _) => {
                (row, column) = (row.saturating_add(repeats), 0);
                repeats = count(&tag, "table:number-rows-repeated");
            }
            ("table:table-cell" | "table:covered-table-cell", Some(layout)) => {
                let width = count(&tag, "table:number-columns-repeated");
                let spans = ["table:number-rows-spanned", "table:number-columns-spanned"]
                    .map(|name| count(&tag, name));
                if spans != [1, 1] {
                    layout.merged.push(region((row, column), spans[0], spans[1]));
                }
                if attribute(&tag, "office:value-type").as_deref() == Some("percentage") {
                    layout.percentages.push(region((row, column), repeats.max(1), width));
                }
                column = column.saturating_add(width);
            }
            _ => {}
        }
    }
}
