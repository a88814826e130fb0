//! Downloading the NPC groups of one cache, as a flat-file store.

use std::path::Path;

use npcstat_decoders::Fault;
use npcstat_decoders::raw::{
    CONFIG_ARCHIVE, CONFIG_JAG, Container, GroupEntry, Jag, NPC_ARCHIVE, NPC_GROUP, PARAM_GROUP,
    ReferenceTable, TABLE_ARCHIVE, uses_npc_archive,
};

use super::Tally;
use super::catalogue::Entry;
use super::folder::Folder;
use super::http::{Client, Failure};
use npcstat_core::error::{Result, refuse};
use npcstat_core::messages::{Concern, Diagnostics};

const MAX_GROUP_MEBIBYTES: u64 = 64;

struct Download<'a> {
    client: &'a Client,
    entry: &'a Entry,
    folder: Folder,
    tally: Tally,
    /// The address by version and CRC is cheaper for the service, but a mirror may lack it.
    has_versioned_groups: bool,
}

fn file_name(archive: u8, group: u32) -> String {
    format!("{archive}/{group}.dat")
}

fn damaged(fault: Fault) -> Failure {
    Failure::Damaged(fault.to_string())
}

fn read_table(bytes: &[u8]) -> Result<ReferenceTable, Failure> {
    let bytes = Container::parse(bytes).and_then(|container| container.decompress());
    ReferenceTable::parse(&bytes.map_err(damaged)?).map_err(damaged)
}

fn verify(bytes: &[u8], group: &GroupEntry) -> Result<(), Failure> {
    match Container::parse(bytes).map_err(damaged)?.crc().unwrap_or_default() {
        crc if crc == group.crc => Ok(()),
        crc => Err(Failure::Damaged(format!("CRC {crc:08x}, expected {:08x}", group.crc))),
    }
}

/// A file that passed its check, and its bytes if they are not yet in the folder.
type Checked<T> = Option<(T, Option<Vec<u8>>)>;

impl Download<'_> {
    fn get<T>(
        &self,
        path: &str,
        check: impl Fn(&[u8]) -> Result<T, Failure>,
    ) -> Result<Checked<T>, Failure> {
        let path = format!("/caches/{}/{path}", self.entry.scope);
        self.client.get(&path, &[], MAX_GROUP_MEBIBYTES, |bytes| Ok((check(&bytes)?, Some(bytes))))
    }

    fn kept<T>(
        &self,
        archive: u8,
        group: u32,
        check: impl Fn(&[u8]) -> Result<T, Failure>,
    ) -> Checked<T> {
        Some((check(&self.folder.read(&file_name(archive, group))?).ok()?, None))
    }

    fn by_id<T>(
        &self,
        archive: u8,
        group: u32,
        check: impl Fn(&[u8]) -> Result<T, Failure>,
    ) -> Result<Checked<T>, Failure> {
        match self.kept(archive, group, &check) {
            None => {
                self.get(&format!("{}/archives/{archive}/groups/{group}.dat", self.entry.id), check)
            }
            kept => Ok(kept),
        }
    }

    fn group(&mut self, archive: u8, group: &GroupEntry) -> Result<Checked<()>, Failure> {
        let check = |bytes: &[u8]| verify(bytes, group);
        let (id, version, crc) = (group.id, group.version.cast_signed(), group.crc.cast_signed());
        if self.has_versioned_groups && self.kept(archive, id, check).is_none() {
            let path =
                format!("archives/{archive}/groups/{id}/versions/{version}/checksums/{crc}.dat");
            if let found @ Some(_) = self.get(&path, check)? {
                return Ok(found);
            }
            let found = self.by_id(archive, id, check)?;
            self.has_versioned_groups = found.is_none();
            return Ok(found);
        }
        self.by_id(archive, id, check)
    }

    fn keep(&mut self, archive: u8, group: u32, new: Option<&[u8]>) -> Result<()> {
        match new {
            Some(bytes) => self
                .folder
                .save(&file_name(archive, group), bytes)
                .map(|()| self.tally.fetched += 1)?,
            None => self.tally.kept += 1,
        }
        Ok(())
    }

    /// A legacy cache has no tables, and so no CRC: its jag is checked by unpacking the NPCs.
    fn config_jag(mut self) -> Result<Tally> {
        let (archive, group) = CONFIG_JAG;
        let check = |bytes: &[u8]| {
            Jag::parse(bytes).and_then(|jag| jag.entry("npc.dat").map(drop)).map_err(damaged)
        };
        let Some(((), new)) = self.by_id(archive, group, check)? else {
            refuse!("{} holds no NPCs; pick another with --list and --id", self.entry.describe());
        };
        self.keep(archive, group, new.as_deref())?;
        Ok(self.tally)
    }
}

/// A group that cannot be had is reported, and the rest go on. `progress` gets a count and a total.
pub fn download(
    client: &Client,
    entry: &Entry,
    root: &Path,
    progress: &dyn Fn(u64, u64),
    report: &mut Diagnostics,
) -> Result<Tally> {
    let folder = Folder::claim(root, format!("cache {} of the scope {}", entry.id, entry.scope))?;
    let mut download =
        Download { client, entry, folder, tally: Tally::default(), has_versioned_groups: true };
    let config = download.by_id(TABLE_ARCHIVE, CONFIG_ARCHIVE.into(), read_table)?;
    let npcs = download.by_id(TABLE_ARCHIVE, NPC_ARCHIVE.into(), read_table)?;
    let [config_table, npc_table] =
        [&config, &npcs].map(|found| found.as_ref().map(|(table, _)| table));
    let in_config =
        |id| config_table.and_then(|table| table.group(id)).map(|group| (CONFIG_ARCHIVE, group));
    let mut groups: Vec<(u8, &GroupEntry)> = match npc_table {
        None if config_table.is_none() => return download.config_jag(),
        Some(table) if uses_npc_archive(config_table, npc_table) => {
            table.groups.iter().map(|group| (NPC_ARCHIVE, group)).collect()
        }
        _ => in_config(NPC_GROUP).into_iter().collect(),
    };
    if groups.is_empty() {
        refuse!("{} lists no NPCs; pick another with --list and --id", entry.describe());
    }
    groups.extend(in_config(PARAM_GROUP));
    for (archive, table) in [(CONFIG_ARCHIVE, &config), (NPC_ARCHIVE, &npcs)] {
        if let Some((_, new)) = table {
            download.keep(TABLE_ARCHIVE, archive.into(), new.as_deref())?;
        }
    }

    let mut failures_in_a_row = 0;
    for (done, &(archive, group)) in groups.iter().enumerate() {
        progress(done as u64, groups.len() as u64);
        let why = match download.group(archive, group) {
            Ok(Some(((), new))) => {
                failures_in_a_row = 0;
                download.keep(archive, group.id, new.as_deref())?;
                continue;
            }
            Ok(None) => "the archive does not have it (HTTP 404)".into(),
            Err(Failure::Damaged(why) | Failure::Unavailable(why)) if failures_in_a_row < 2 => {
                failures_in_a_row += 1;
                why
            }
            Err(failure) => {
                report.add(Concern::Unfetched, super::stopped(failure));
                download.tally.missing += groups.len() - done;
                break;
            }
        };
        download.tally.missing += 1;
        report.add(Concern::Unfetched, format!("archive {archive}, group {}: {why}", group.id));
    }
    Ok(download.tally)
}
