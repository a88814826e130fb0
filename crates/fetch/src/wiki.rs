//! Saving monsters' wiki pages as they stood on a date.

use std::collections::BTreeMap;
use std::path::Path;

use quick_xml::escape::partial_escape;
use serde_json::Value as Json;

use super::Tally;
use super::folder::Folder;
use super::http::{Client, Failure};
use npcstat_core::error::Result;
use npcstat_core::messages::printable;
use npcstat_core::messages::{Concern, Diagnostics};
use npcstat_core::stats::{name_key, without_colour};
use npcstat_sources::facts::{ASKED_NAME, has_monster_infobox};

pub const RUNESCAPE: &str = "https://runescape.wiki";
pub const OLD_SCHOOL: &str = "https://oldschool.runescape.wiki";
/// The day before the Evolution of Combat rewrote every monster's page.
pub const LAST_CLASSIC_DAY: &str = "2012-11-19T23:59:59Z";
/// The names that have no page, so that a resumed run does not ask for them again.
pub const NOT_FOUND: &str = "not-found.log";
const MAX_PAGE_MEBIBYTES: u64 = 16;

pub struct Wiki<'a> {
    pub client: &'a Client,
    /// `runescape` or `oldschool`.
    pub name: &'a str,
    /// In ISO 8601. `None` is the latest revision.
    pub at: Option<&'a str>,
    pub retries_missing: bool,
}

struct Revision {
    title: String,
    page_id: u64,
    id: u64,
    timestamp: String,
    text: String,
}

/// A revision with a monster infobox, or why there is none.
type Answer = Result<Revision, &'static str>;

fn read_reply(body: &[u8]) -> Result<Answer, Failure> {
    let not_the_api =
        || Failure::Refused("the reply is not from a MediaWiki API; check --base-url".into());
    let reply: Json = serde_json::from_slice(body).map_err(|error| match error.is_eof() {
        true => Failure::Damaged("the reply was cut short".into()),
        false => not_the_api(),
    })?;
    if let Some(code) = reply["error"]["code"].as_str() {
        let why =
            format!("the wiki says {code}: {}", reply["error"]["info"].as_str().unwrap_or("?"));
        let is_passing = ["maxlag", "ratelimited", "readonly"].contains(&code);
        return Err(if is_passing { Failure::Unavailable(why) } else { Failure::Refused(why) });
    }
    let page = &reply.get("query").ok_or_else(not_the_api)?["pages"][0];
    let revision = &page["revisions"][0];
    let text_of = |value: &Json| value.as_str().unwrap_or_default().to_owned();
    Ok(match revision["slots"]["main"]["content"].as_str() {
        Some(text) if has_monster_infobox(text) => Ok(Revision {
            title: text_of(&page["title"]),
            page_id: page["pageid"].as_u64().unwrap_or(0),
            id: revision["revid"].as_u64().unwrap_or(0),
            timestamp: text_of(&revision["timestamp"]),
            text: text.to_owned(),
        }),
        Some(_) => Err("its page has no monster infobox"),
        None if page["pageid"].is_u64() => Err("its page is newer than the date"),
        None => Err(NO_PAGE),
    })
}

const NO_PAGE: &str = "there is no such page";

impl Revision {
    /// As `Special:Export` writes it, with the name that led to the page.
    fn to_xml(&self, name: &str) -> String {
        let Self { page_id, id, .. } = self;
        let [title, name, timestamp, text] =
            [&self.title, name, &self.timestamp, &self.text].map(partial_escape);
        format!(
            "<mediawiki>\n<page>\n<title>{title}</title>\n<ns>0</ns>\n<id>{page_id}</id>\n\
             <{ASKED_NAME}>{name}</{ASKED_NAME}>\n<revision>\n<id>{id}</id>\n\
             <timestamp>{timestamp}</timestamp>\n<text xml:space=\"preserve\">{text}</text>\n\
             </revision>\n</page>\n</mediawiki>\n"
        )
    }
}

/// Lower-case ASCII, so that no name can steer a path or meet another on any disk.
fn file_name(key: &str) -> String {
    let spell = |c: char| {
        if c.is_ascii_alphanumeric() { c.to_string() } else { format!("_{:x}_", u32::from(c)) }
    };
    let mut slug: String = key.chars().map(spell).collect();
    slug.truncate(100);
    format!("{slug}-{:08x}.xml", crc32fast::hash(key.as_bytes()))
}

impl Wiki<'_> {
    fn revision(&self, title: &str) -> Result<Answer, Failure> {
        let fixed = "action=query format=json formatversion=2 prop=revisions rvprop=ids|timestamp|content \
                     rvslots=main rvlimit=1 rvdir=older redirects=1 maxlag=5";
        let mut query: Vec<_> = fixed.split(' ').filter_map(|pair| pair.split_once('=')).collect();
        query.extend(self.at.map(|at| ("rvstart", at)));
        query.push(("titles", title));
        let path = if self.client.base().ends_with(".php") { "" } else { "/api.php" };
        let found = self.client.get(path, &query, MAX_PAGE_MEBIBYTES, |body| read_reply(&body))?;
        found.ok_or_else(|| {
            Failure::Refused(format!("{}{path}: HTTP 404; check --base-url", self.client.base()))
        })
    }

    /// Titles tell letter case apart, so each spelling of a name is tried.
    fn find(&self, spellings: &[String]) -> Result<Answer, Failure> {
        // The wiki would read `|` as a second title and `#` as a section of another page.
        let is_title =
            |name: &&String| !name.contains(|c: char| c.is_control() || "|#<>[]{}".contains(c));
        let mut why = None;
        for name in spellings.iter().filter(is_title) {
            for title in [name.clone(), format!("{name} (monster)")] {
                match self.revision(&title)? {
                    Ok(revision) => return Ok(Ok(revision)),
                    Err(reason) => why = why.filter(|first| *first != NO_PAGE).or(Some(reason)),
                }
            }
        }
        Ok(Err(why.unwrap_or("no page can have that title")))
    }

    /// `progress` gets a count and a total.
    pub fn download<'n>(
        &self,
        names: impl Iterator<Item = &'n str>,
        root: &Path,
        progress: &dyn Fn(u64, u64),
        report: &mut Diagnostics,
    ) -> Result<Tally> {
        let holds = format!(
            "pages of the {} wiki as of {}",
            self.name,
            self.at.unwrap_or("their latest revisions")
        );
        let folder = Folder::claim(root, holds)?;
        let mut spellings: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for name in
            names.map(|name| without_colour(name).trim().to_owned()).filter(|name| !name.is_empty())
        {
            let known = spellings.entry(name_key(&name)).or_default();
            if !known.contains(&name) {
                known.push(name);
            }
        }
        let log = String::from_utf8_lossy(&folder.read(NOT_FOUND).unwrap_or_default()).into_owned();
        let mut misses: BTreeMap<String, &str> = log
            .lines()
            .filter_map(|line| line.split_once('\t'))
            .map(|(name, why)| (name.to_owned(), why))
            .collect();

        let (mut tally, mut has_saved) = (Tally::default(), false);
        for (done, (key, names)) in spellings.iter().enumerate() {
            progress(done as u64, spellings.len() as u64);
            let (file, name) = (file_name(key), printable(&names[0]).into_owned());
            if folder.read(&file).is_some() {
                tally.kept += 1;
                continue;
            }
            let earlier = misses.get(&name).copied();
            if earlier.is_none() || self.retries_missing {
                match self.find(names) {
                    Ok(Ok(revision)) => {
                        folder.save(&file, revision.to_xml(&names[0]).as_bytes())?;
                        tally.fetched += 1;
                        misses.remove(&name);
                    }
                    Ok(Err(why)) => drop(misses.insert(name.clone(), why)),
                    Err(failure) if !has_saved => {
                        return Err(failure.into());
                    }
                    Err(failure) => {
                        report.add(Concern::Unfetched, super::stopped(failure));
                        break;
                    }
                }
                has_saved = true;
            }
            if misses.get(&name).copied() != earlier {
                let lines: String =
                    misses.iter().map(|(name, why)| format!("{name}\t{why}\n")).collect();
                folder.save(NOT_FOUND, lines.as_bytes())?;
            }
            if let Some(why) = misses.get(&name) {
                tally.missing += 1;
                report.add(Concern::NotOnWiki, format!("{name} was not found: {why}"));
            }
        }
        Ok(tally)
    }
}
