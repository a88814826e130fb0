//! Working out a mapping from a fork's own files. It knows nothing of the presets.

mod column;
mod identity;
mod keys;
mod loader;
mod print;
mod sample;
mod scan;
mod sheet;
mod styles;
mod weigh;

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use crate::{Mapping, Server};
pub use identity::Witnesses;
use identity::{Identity, Names};
use npcstat_core::error::{Error, Result};
use npcstat_core::files;
use npcstat_core::messages::Diagnostics;
use npcstat_core::stats::Stat;
use sheet::Sheet;
use weigh::Weighed;

/// A server keeps its monsters' values in at most so many kinds of file.
const MOST_PARTS: usize = 3;

/// One kind of file, with all that was worked out about it.
struct Drafted<'a> {
    sheet: &'a Sheet,
    identity: &'a Identity,
    columns_weighed: Vec<Weighed>,
    game: Option<(npcstat_decoders::Game, String)>,
}

impl Drafted<'_> {
    fn settled(&self) -> impl Iterator<Item = Stat> {
        self.columns_weighed.iter().filter_map(|weighed| Some(weighed.field.as_ref()?.stat))
    }

    /// More fields count for more than more records, as a list of names has every NPC.
    fn worth(&self) -> f64 {
        self.settled().count().min(8) as f64 * (self.sheet.len() as f64 + 1.0).ln()
    }

    fn names_monsters(&self) -> bool {
        self.identity.name.is_some() && self.identity.level.is_some()
    }
}

/// The file with the most to say first, and then those that add health, levels or names to it.
fn choose(mut all: Vec<Drafted<'_>>) -> Vec<Drafted<'_>> {
    all.sort_by(|a, b| b.worth().total_cmp(&a.worth()));
    let mut chosen: Vec<Drafted<'_>> = Vec::new();
    for one in all {
        let has_stats = one.settled().any(|stat| stat == Stat::Hitpoints || stat.is_level());
        let is_wanted = match chosen.first() {
            None => one.settled().next().is_some(),
            Some(first) => {
                let adds_names =
                    one.names_monsters() && !chosen.iter().any(Drafted::names_monsters);
                (has_stats || adds_names) && first.identity.overlaps(one.identity)
            }
        };
        if is_wanted && chosen.len() < MOST_PARTS {
            chosen.push(one);
        }
    }
    chosen
}

/// The text of a commented mapping for the files below `root`.
fn text(root: &Path, witnesses: &Witnesses<'_>, report: &mut Diagnostics) -> Result<String> {
    std::fs::metadata(root).map_err(Error::io(root))?;
    if !root.is_dir() {
        return Err(Error::at(root.display(), "this is a file; give the server's folder"));
    }
    let scan = scan::Scan::of(root, report);
    let identified: Vec<(&Sheet, Identity)> = scan
        .sheets
        .par_iter()
        .filter_map(|sheet| Some((sheet, Identity::of(sheet, witnesses)?)))
        .collect();
    let names = Names::among(identified.iter().map(|(_, identity)| identity));
    let all: Vec<Drafted<'_>> = identified
        .par_iter()
        .map(|(sheet, identity)| {
            let monsters = witnesses.monsters(identity, &names);
            let mut columns_weighed = weigh::columns_weighed(sheet, identity, &monsters);
            loader::confirm(sheet, &scan.source, &mut columns_weighed);
            Drafted { sheet, identity, columns_weighed, game: witnesses.game(identity, &names) }
        })
        .collect();
    let with_ids: Vec<String> =
        all.iter().map(|one| files::short_name(&one.sheet.files[0])).collect();
    let chosen = choose(all);
    if chosen.is_empty() {
        return Err(Error::Unrecognised(scan.explain_nothing(&with_ids, witnesses.has_levels())));
    }
    Ok(print::mapping(&scan, &chosen))
}

/// The same as a mapping, with which nothing is written.
pub fn mapping(root: &Path, witnesses: &Witnesses<'_>, report: &mut Diagnostics) -> Result<Server> {
    let mapping = Mapping::parse(&text(root, witnesses, report)?, Path::new("the draft"))?;
    Ok(Arc::new(Mapping { is_draft: true, ..mapping }))
}
