//! Finding the NPC records in a store.

use rayon::prelude::*;

use crate::archives::{
    CONFIG_ARCHIVE, CONFIG_JAG, NPC_ARCHIVE, NPC_GROUP, PARAM_GROUP, TABLE_ARCHIVE,
};
use crate::jag::Jag;
use crate::js5::{
    Container, GroupEntry, ReferenceTable, count_files, split_group, split_nxt_group,
};
use crate::limits::MAX_NPCS;
use crate::npc::Home;
use crate::store::{Layout, Location, Store};
use crate::undecoded::Records;
use crate::{Error, Fault, Problem, npc_dat};

const NPCS_PER_GROUP: u32 = 128;
/// A group of [`CONFIG_ARCHIVE`] that only Old School has.
const OLD_SCHOOL_GROUP: u32 = 32;

pub(crate) const ARCHIVES: &[u8] = &[CONFIG_JAG.0, CONFIG_ARCHIVE, NPC_ARCHIVE, TABLE_ARCHIVE];

pub(crate) fn is_wanted(archive: u8, group: u32) -> bool {
    match archive {
        CONFIG_ARCHIVE => [NPC_GROUP, PARAM_GROUP].contains(&group),
        TABLE_ARCHIVE => [CONFIG_ARCHIVE, NPC_ARCHIVE].map(u32::from).contains(&group),
        _ => archive == NPC_ARCHIVE || (archive, group) == CONFIG_JAG,
    }
}

impl Home {
    pub(crate) fn group_of(self, npc: u32) -> Option<(u8, u32)> {
        match self {
            Self::Jag | Self::LostCity => None,
            Self::ConfigGroup { .. } => Some((CONFIG_ARCHIVE, NPC_GROUP)),
            Self::NpcArchive => Some((NPC_ARCHIVE, npc / NPCS_PER_GROUP)),
        }
    }
}

/// Whether the NPCs are in archive 18. Old School keeps its world map there, in smaller groups.
pub fn uses_npc_archive(config: Option<&ReferenceTable>, npcs: Option<&ReferenceTable>) -> bool {
    let groups = npcs.map(|table| table.groups.as_slice()).unwrap_or_default();
    let full = groups.iter().filter(|group| group.files.len() == NPCS_PER_GROUP as usize).count();
    // The last group is short, so it has no vote.
    let mostly_full = full > 0 && 2 * full >= groups.len();
    mostly_full || !groups.is_empty() && config.and_then(|table| table.group(NPC_GROUP)).is_none()
}

pub(crate) fn read(location: &Location, store: &dyn Store) -> Result<Records, Error> {
    let path = &location.path;
    let unreadable = |problem| Error::Unreadable { path: path.clone(), problem };
    let loose = store.npc_files().map(|files| {
        files
            .and_then(|[data, index]| npc_dat::split(data, index))
            .map_err(|fault| unreadable(Problem::of_whole(fault)))
    });
    let jag = || {
        read_config_jag(store)
            .map_err(|fault| unreadable(Problem::in_group(CONFIG_JAG.0, CONFIG_JAG.1, fault)))
    };
    let mut found = match loose.transpose()? {
        Some(server) if location.layout == Layout::LostCity => npc_dat::join_halves(server, jag()?),
        Some(loose) => loose,
        None if store.is_legacy() => jag()?,
        None => read_groups(store, location.layout)
            .map_err(unreadable)?
            .or_else(|| read_unlisted(store))
            .ok_or_else(|| explain_no_npcs(location))?,
    };
    // Editors delete an NPC by emptying its file.
    found.records.retain(|(_, record)| !record.is_empty());
    match found.problems.iter().find(|problem| problem.is_damage()) {
        _ if !found.records.is_empty() => Ok(found),
        Some(problem) => Err(unreadable(problem.clone())),
        None => Err(Error::NoNpcs { path: path.clone() }),
    }
}

/// Without a reference table, a group's footer still shows how many files it has, but not their ids.
fn read_unlisted(store: &dyn Store) -> Option<Records> {
    let stored = store.read(CONFIG_ARCHIVE, NPC_GROUP).ok()??;
    let group = Container::parse(&stored).ok()?.decompress().ok()?;
    let files =
        split_group(&group, count_files(&group).filter(|count| *count <= MAX_NPCS)?).ok()?;
    let looks_old_school = matches!(store.read(CONFIG_ARCHIVE, OLD_SCHOOL_GROUP), Ok(Some(_)));
    let mut found = Records::new(Home::ConfigGroup { looks_old_school, looks_recent: false });
    let detail = format!(
        "no reference table (idx255) lists it, so its {} records are taken to have the ids from 0 on, with no gap",
        files.len()
    );
    found.problems.push(Problem::in_group(CONFIG_ARCHIVE, NPC_GROUP, Fault::Assumed { detail }));
    found.records = (0..).zip(files).collect();
    Some(found)
}

fn explain_no_npcs(location: &Location) -> Error {
    let tables = location.path.with_extension("idx255");
    if location.layout == Layout::Disk && !tables.exists() {
        return Error::MissingFile { path: tables, purpose: "indexes the reference tables" };
    }
    Error::NoNpcs { path: location.path.clone() }
}

fn read_groups(store: &dyn Store, layout: Layout) -> Result<Option<Records>, Problem> {
    let table = |archive: u8| {
        store
            .table(archive)
            .map_err(|fault| Problem::in_group(TABLE_ARCHIVE, archive.into(), fault))
    };
    let (config, npcs) = (table(CONFIG_ARCHIVE), table(NPC_ARCHIVE));
    let (config_table, npc_table) = (listed(&config), listed(&npcs));
    let shared_group = config_table.and_then(|table| Some((table, table.group(NPC_GROUP)?)));

    let (home, archive, table, groups) = match (npc_table, shared_group) {
        (Some(table), _) if uses_npc_archive(config_table, npc_table) => {
            // Without the other table, a world map would pass for NPCs.
            if table.groups.len() > 2 && table.groups.iter().all(|group| group.files.len() <= 64) {
                config.as_ref().map_err(Problem::clone)?;
            }
            (Home::NpcArchive, NPC_ARCHIVE, table, table.groups.as_slice())
        }
        (_, Some((table, group))) => {
            let home = Home::ConfigGroup {
                looks_old_school: table.group(OLD_SCHOOL_GROUP).is_some(),
                looks_recent: group.version >= 1493 || table.version >= 3642,
            };
            (home, CONFIG_ARCHIVE, table, std::slice::from_ref(group))
        }
        _ => {
            let fault = config_table.and_then(|table| table.faults.first().cloned());
            npcs.and(config)?;
            return fault.map_or(Ok(None), |fault| {
                Err(Problem::in_group(TABLE_ARCHIVE, CONFIG_ARCHIVE.into(), fault))
            });
        }
    };

    let actual = groups.iter().map(|group| group.files.len()).sum();
    if actual > MAX_NPCS {
        let fault = Fault::TooLarge { what: "NPCs", actual, limit: "2,000,000 NPCs" };
        return Err(Problem::in_group(TABLE_ARCHIVE, archive.into(), fault));
    }
    let read = |group: &GroupEntry| {
        let mut faults = Vec::new();
        let group = choose_listing(store, archive, table, group, &mut faults);
        let records = npc_ids(archive, group).and_then(|ids| {
            let files = read_files(store, layout, archive, group, &mut faults)?;
            Ok(ids.into_iter().zip(files).collect::<Vec<_>>())
        });
        let records = records.unwrap_or_else(|fault| {
            faults = vec![fault];
            Vec::new()
        });
        (group.id, records, faults)
    };
    let mut found = Records { records: Vec::with_capacity(actual), ..Records::new(home) };
    found.problems.extend(
        table
            .faults
            .iter()
            .map(|fault| Problem::in_group(TABLE_ARCHIVE, archive.into(), fault.clone())),
    );
    for (group, records, faults) in groups.par_iter().map(read).collect::<Vec<_>>() {
        found.records.extend(records);
        let problems = faults.into_iter().map(|fault| Problem::in_group(archive, group, fault));
        found.problems.extend(problems);
    }
    Ok(Some(found))
}

/// Editors sometimes list a group twice. The listing with the stored group's CRC is the true one,
/// and otherwise the last, as in the client.
fn choose_listing<'t>(
    store: &dyn Store,
    archive: u8,
    table: &'t ReferenceTable,
    last: &'t GroupEntry,
    warnings: &mut Vec<Fault>,
) -> &'t GroupEntry {
    let from = table.superseded.partition_point(|earlier| earlier.id < last.id);
    let mut earlier =
        table.superseded[from..].iter().take_while(|earlier| earlier.id == last.id).peekable();
    if earlier.peek().is_none() {
        return last;
    }
    let stored = store.read(archive, last.id).ok().flatten();
    let crc = stored.and_then(|stored| Container::parse(&stored).ok()?.crc());
    let matching = std::iter::once(last).chain(earlier).find(|listing| Some(listing.crc) == crc);
    let taken = if matching.is_some() { "the one with its CRC" } else { "the last" };
    warnings.push(Fault::Assumed {
        detail: format!("the reference table lists it twice, and {taken} is used"),
    });
    matching.unwrap_or(last)
}

fn listed(table: &Result<Option<ReferenceTable>, Problem>) -> Option<&ReferenceTable> {
    table.as_ref().ok()?.as_ref()
}

fn npc_ids(archive: u8, group: &GroupEntry) -> Result<Vec<u32>, Fault> {
    let id = |file: u32| match archive {
        NPC_ARCHIVE if file >= NPCS_PER_GROUP => None,
        NPC_ARCHIVE => Some(group.id.checked_mul(NPCS_PER_GROUP)? + file),
        _ => Some(file),
    };
    let ids: Option<Vec<_>> = group.files.iter().map(|file| id(*file)).collect();
    ids.filter(|ids| ids.is_sorted_by(|a, b| a < b))
        .ok_or_else(|| Fault::corrupt("reference table", "its file ids are not those of NPCs"))
}

/// The files of one group. A fault that costs nothing goes to `warnings`.
pub(crate) fn read_files(
    store: &dyn Store,
    layout: Layout,
    archive: u8,
    group: &GroupEntry,
    warnings: &mut Vec<Fault>,
) -> Result<Vec<Vec<u8>>, Fault> {
    if group.files.is_empty() {
        return Ok(Vec::new());
    }
    let stored = store.read(archive, group.id)?.ok_or(Fault::Missing)?;
    let container = Container::parse(&stored)?;
    let data = match container.crc() {
        Some(actual) if actual == group.crc => container.decompress_unchecked()?,
        stale => {
            warnings.extend(stale.map(|actual| Fault::StaleCrc { expected: group.crc, actual }));
            container.decompress()?
        }
    };
    let split = if layout == Layout::Nxt { split_nxt_group } else { split_group };
    split(&data, group.files.len())
}

fn read_config_jag(store: &dyn Store) -> Result<Records, Fault> {
    let stored = store.read(CONFIG_JAG.0, CONFIG_JAG.1)?.ok_or_else(|| {
        let detail = "there is no config jag and no reference table; the cache is only partly \
                      downloaded";
        Fault::corrupt("store", detail)
    })?;
    let jag = Jag::parse(&stored)?;
    let entry = |name| {
        jag.entry(name)?.ok_or_else(|| Fault::corrupt("jag archive", format!("it has no {name}")))
    };
    npc_dat::split(&entry("npc.dat")?, &entry("npc.idx")?)
}
