//! The OpenRS2 Archive's list of caches, and choosing from it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Deserialize;

use super::http::{Client, Failure};
use npcstat_core::error::{Error, Result, refuse};

use npcstat_core::messages::listed;

pub const OPENRS2: &str = "https://archive.openrs2.org";
const MAX_LIST_MEBIBYTES: u64 = 64;

#[derive(Deserialize)]
struct Build {
    major: Option<u32>,
}

/// The counts are null while a cache is being processed.
#[derive(Deserialize)]
pub struct Entry {
    pub id: u32,
    pub scope: String,
    pub game: Option<String>,
    pub environment: Option<String>,
    pub language: Option<String>,
    builds: Option<Vec<Option<Build>>>,
    pub timestamp: Option<String>,
    valid_indexes: Option<u64>,
    indexes: Option<u64>,
    pub valid_groups: Option<u64>,
    pub groups: Option<u64>,
}

impl Entry {
    pub fn builds(&self) -> impl Iterator<Item = u32> {
        self.builds.iter().flatten().flatten().filter_map(|build| build.major)
    }

    fn is_live_in_english(&self) -> bool {
        self.environment.as_deref() == Some("live") && self.language.as_deref() == Some("en")
    }

    /// A cache that lacks a reference table does not know of its groups, so tables count first.
    fn completeness(&self) -> impl Ord + use<> {
        let share = |valid: Option<u64>, all: Option<u64>| {
            (u128::from(valid?) * 1_000_000).checked_div(all?.into())
        };
        let has_every_table = self.valid_groups.is_some() && self.valid_indexes == self.indexes;
        (has_every_table, share(self.valid_groups, self.groups), self.valid_groups)
    }

    pub fn describe(&self) -> String {
        let builds = Some(listed(self.builds())).filter(|builds| !builds.is_empty());
        let game = self.game.as_deref().unwrap_or(&self.scope);
        format!("{game} cache {} (build {})", self.id, builds.as_deref().unwrap_or("unknown"))
    }
}

fn download(client: &Client) -> Result<Vec<Entry>> {
    let read = |body: Vec<u8>| {
        serde_json::from_slice::<Vec<&serde_json::value::RawValue>>(&body)
            .map(|entries| {
                entries.iter().filter_map(|entry| serde_json::from_str(entry.get()).ok()).collect()
            })
            .map_err(|error| Failure::Damaged(format!("not a list of caches ({error})")))
    };
    let entries: Option<Vec<Entry>> = client.get("/caches.json", &[], MAX_LIST_MEBIBYTES, read)?;
    let mut entries = entries
        .ok_or_else(|| Error::at(client.base(), "it has no caches.json; check --base-url"))?;
    // The scope becomes part of an address.
    entries.retain(|entry| {
        entry.scope.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
    });
    Ok(entries)
}

/// The caches with this id, or else of this game and build. The best of a build comes first.
pub fn candidates(
    client: &Client,
    game: &str,
    build: Option<u32>,
    id: Option<u32>,
) -> Result<Vec<Entry>> {
    let mut entries = download(client)?;
    if let Some(id) = id {
        entries.retain(|entry| entry.id == id);
        entries.sort_by_key(|entry| entry.scope != "runescape");
        if entries.is_empty() {
            refuse!("the archive has no cache {id}; --list shows the ids");
        }
        return Ok(entries);
    }
    entries.retain(|entry| entry.game.as_deref() == Some(game));
    let builds: BTreeSet<u32> = entries.iter().flat_map(Entry::builds).collect();
    if let Some(build) = build.filter(|build| !builds.contains(build)) {
        let mut nearest: Vec<_> =
            builds.range(..build).rev().take(2).chain(builds.range(build..).take(2)).collect();
        nearest.sort();
        match nearest.is_empty() {
            true => refuse!("the archive has no {game} cache with a known build"),
            false => refuse!(
                "the archive has no {game} build {build}; the nearest are {}",
                listed(nearest)
            ),
        }
    }
    entries.retain(|entry| build.is_none_or(|build| entry.builds().any(|other| other == build)));
    entries.sort_by_cached_key(|entry| {
        let newest = (entry.timestamp.clone(), entry.id);
        (
            build.or(entry.builds().next()),
            Reverse((entry.is_live_in_english(), entry.completeness(), newest)),
        )
    });
    Ok(entries)
}

/// Only an id can choose a beta or a translated cache.
pub fn best(candidates: &[Entry], by_id: bool) -> Result<&Entry> {
    candidates.first().filter(|entry| by_id || entry.is_live_in_english()).ok_or_else(|| {
        Error::Invalid(
            "that build has no live English cache; pick another with --list and --id".into(),
        )
    })
}
