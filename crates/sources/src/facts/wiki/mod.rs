//! Wiki pages, alone or in a MediaWiki export.

mod infobox;
mod lists;
mod markup;

use quick_xml::events::Event;

use super::Fact;
use super::Unread;
use npcstat_core::error::Error;
use npcstat_core::messages::{Concern, Diagnostics};
use npcstat_core::stats::Place;

pub(super) use markup::plain_text;

/// An element that `fetch wiki` adds to a page: the NPC's name, which led to it.
pub const ASKED_NAME: &str = "npcstat-name";

#[derive(Default)]
struct Page {
    title: Option<String>,
    asked_name: Option<String>,
    /// In ISO 8601, which sorts as text.
    timestamp: String,
    text: String,
}

pub fn has_monster_infobox(text: &str) -> bool {
    text.split("{{")
        .skip(1)
        .any(|rest| infobox::is_monster(rest.split(['|', '}', '<']).next().unwrap_or_default()))
}

pub(super) fn read_page(
    place: &Place,
    text: &str,
    report: &mut Diagnostics,
) -> Result<Vec<Fact>, Unread> {
    if !has_monster_infobox(text) {
        return Err(Unread::NotFacts(format!("{place} has no Infobox Monster")));
    }
    Ok(infobox::read(place, &Page { text: text.to_owned(), ..Page::default() }, report)?)
}

/// Of each page, the latest revision counts.
pub(super) fn read_export(
    place: &Place,
    xml: &str,
    report: &mut Diagnostics,
) -> Result<Vec<Fact>, Unread> {
    let broken = |why: &dyn std::fmt::Display| {
        Error::at(place, format!("not a whole MediaWiki export: {why}"))
    };
    let mut reader = quick_xml::Reader::from_str(xml);
    let (mut facts, mut page, mut timestamp) = (Vec::new(), Page::default(), String::new());
    let mut is_export = false;
    loop {
        match reader.read_event().map_err(|error| broken(&error))? {
            Event::Start(tag) => {
                let mut content = || -> Result<String, Error> {
                    let escaped = reader.read_text(tag.name()).map_err(|error| broken(&error))?;
                    let data =
                        escaped.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>"));
                    let text = data.map_or_else(
                        || quick_xml::escape::unescape(&escaped),
                        |data| Ok(data.into()),
                    );
                    Ok(text.map_err(|error| broken(&error))?.into_owned())
                };
                match tag.local_name().as_ref() {
                    "mediawiki" => is_export = true,
                    _ if !is_export => {
                        return Err(Unread::NotFacts(format!("{place} is not a MediaWiki export")));
                    }
                    "title" => page.title = Some(content()?),
                    ASKED_NAME => page.asked_name = Some(content()?),
                    "timestamp" => timestamp = content()?,
                    "text" if timestamp >= page.timestamp => {
                        (page.text, page.timestamp) = (content()?, timestamp.clone())
                    }
                    _ => {}
                }
            }
            Event::End(tag) if tag.local_name().as_ref() == "page" => {
                let page = std::mem::take(&mut page);
                timestamp.clear();
                let place = place.at(format_args!("page {}", page.title.as_deref().unwrap_or("?")));
                match infobox::read(&place, &page, report) {
                    Ok(found) => facts.extend(found),
                    Err(error) => report.add(Concern::UnreadFile, error.to_string()),
                }
            }
            Event::End(tag) if tag.local_name().as_ref() == "mediawiki" => return Ok(facts),
            Event::Eof => return Err(broken(&"it ends early").into()),
            _ => {}
        }
    }
}
