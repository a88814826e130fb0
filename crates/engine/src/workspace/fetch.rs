//! Downloading whatever would help a server's estimates.

use std::fs;

use npcstat_decoders::Game;

use super::downloads::Downloads;
use super::{Choice, Site, Workspace};
use crate::loader::Loader;
use npcstat_core::error::{Error, Result};
use npcstat_core::files;
use npcstat_core::messages::{Concern, Diagnostics, Severity, counted};
use npcstat_core::stats::{Grade, Stat};
use npcstat_fetch::http::Client;
use npcstat_fetch::wiki::{self, LAST_CLASSIC_DAY, Wiki};
use npcstat_fetch::{cache, catalogue, levels};
use npcstat_sources::bestiary::Era;

/// The last build before the Evolution of Combat that most servers use, and one with bonuses.
const BUILD_WITH_BONUSES: u32 = 727;

impl Site {
    /// Each download that fails is reported, and the others go on. What is there is not asked for
    /// again. `mirror` serves in place of all three services.
    pub fn fetch(
        &self,
        mirror: Option<&str>,
        contact: Option<&str>,
        loader: &mut Loader,
        progress: &dyn Fn(u64, u64),
    ) -> Result<()> {
        // The sync that follows reads it all again, and reports on it then.
        let quiet = &mut Loader::default();
        quiet.reading = loader.reading.clone();
        let (_, own_cache) = (self.clone().read(quiet)?, self.cache(quiet)?);
        let client = |public| Client::new(mirror.unwrap_or(public), contact);
        let (downloads, report) = (Downloads::of(&self.root), &mut loader.report);
        let levels_client = client(levels::GITHUB)?;
        fs::create_dir_all(&downloads.folder).map_err(Error::io(&downloads.folder))?;
        files::replace(&downloads.folder.join(".gitignore"), |out| out.write_all(b"*\n"))?;
        let mut attempt = |what: &str, download: &dyn Fn(&mut Diagnostics) -> Result<usize>| {
            let mut own = Diagnostics::default();
            match download(&mut own) {
                Ok(0) => {}
                Ok(count) => report.add_as(
                    Concern::Server,
                    Severity::Note,
                    what.into(),
                    format!("fetched {what}: {}", counted(count, "file")),
                ),
                Err(error) => {
                    report.add(Concern::Unfetched, format!("cannot fetch {what}: {error}"))
                }
            }
            report.absorb(own, Severity::Error);
        };

        if !downloads.levels.join(levels::FILE).is_file() {
            attempt("Old School's levels", &|_| {
                levels::download(&levels_client, &downloads.levels).map(|_| 1)
            });
        }
        // Those levels come with Old School's bonuses and hits, so its servers need no more.
        let game = own_cache.as_ref().and_then(|cache| cache.game()).or(self.found.server.game());
        if game == Some(Game::OldSchool) {
            return Ok(());
        }
        let lacks_bonuses = own_cache
            .as_ref()
            .is_some_and(|cache| !cache.has_bonuses() && cache.era() == Era::Classic);
        let has_lender = npcstat_sources::bestiary::Bestiary::open(&downloads.bonuses)
            .is_ok_and(|lender| lender.cache().problems().is_empty());
        if lacks_bonuses && !has_lender && self.project.bonuses_from.is_none() {
            attempt("a cache with bonuses", &|report| {
                let client = client(catalogue::OPENRS2)?;
                let candidates =
                    catalogue::candidates(&client, "runescape", Some(BUILD_WITH_BONUSES), None)?;
                let entry = catalogue::best(&candidates, false)?;
                Ok(cache::download(&client, entry, &downloads.bonuses, progress, report)?.fetched)
            });
        }
        let rows = Workspace::open_with_evidence(self.clone(), quiet)?
            .plan(Choice::default(), &mut quiet.report)?
            .rows;
        let lacking = rows.iter().filter(|row| {
            row.max_hit().is_none() && row.grade() != Grade::Exact
                || row.guessed().contains(Stat::Hitpoints)
        });
        attempt("the wiki of 2012", &|report| {
            let client = &client(wiki::RUNESCAPE)?;
            let wiki = Wiki {
                client,
                name: "runescape",
                at: Some(LAST_CLASSIC_DAY),
                retries_missing: false,
            };
            let names = lacking.clone().filter_map(|row| row.monster.row.name.as_deref());
            Ok(wiki.download(names, &downloads.wiki, progress, report)?.fetched)
        });
        Ok(())
    }
}
