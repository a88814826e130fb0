//! RuneLite's `<archive>.flatcache`: lines of text that stand in for the reference table.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::memory::MemoryStore;
use super::{Store, Wanted, read_head};
use crate::js5::{GroupEntry, ReferenceTable};
use crate::limits::MAX_GROUP_BYTES;
use crate::{Error, Fault};

/// The largest group, in base64, with its key.
const MAX_LINE_BYTES: u64 = MAX_GROUP_BYTES as u64 / 3 * 4 + 64;

pub(super) struct Flatcache {
    tables: HashMap<u8, Result<ReferenceTable, Fault>>,
    groups: MemoryStore,
}

impl Store for Flatcache {
    fn read(&self, archive: u8, group: u32) -> Result<Option<Cow<'_, [u8]>>, Fault> {
        self.groups.read(archive, group)
    }

    fn table(&self, archive: u8) -> Result<Option<ReferenceTable>, Fault> {
        self.tables.get(&archive).cloned().transpose()
    }

    fn is_legacy(&self) -> bool {
        false
    }
}

pub(super) fn open(folder: &Path, archives: &[u8], wanted: Wanted<'_>) -> Result<Flatcache, Error> {
    let mut store = Flatcache { tables: HashMap::new(), groups: MemoryStore::new() };
    for &archive in archives {
        let path = folder.join(format!("{archive}.flatcache"));
        if path.is_file() {
            read_head(&path)?;
            let text = BufReader::new(File::open(&path).map_err(Error::io(&path))?);
            let table = read_archive(text, archive, wanted, &mut store.groups);
            store.tables.insert(archive, table);
        }
    }
    Ok(store)
}

fn read_archive(
    mut text: impl BufRead,
    archive: u8,
    wanted: Wanted<'_>,
    groups: &mut MemoryStore,
) -> Result<ReferenceTable, Fault> {
    let mut table = ReferenceTable::default();
    let (mut line, mut is_whole) = (String::new(), false);
    for number in 1_u64.. {
        let corrupt = |detail: &dyn ToString| {
            Fault::corrupt("flatcache", format!("line {number}: {}", detail.to_string()))
        };
        line.clear();
        match text.by_ref().take(MAX_LINE_BYTES).read_line(&mut line) {
            Ok(0) => break,
            Ok(len) if len as u64 == MAX_LINE_BYTES => Fault::check_size(len).map(drop)?,
            Ok(_) => {}
            Err(error) => return Err(corrupt(&error)),
        }
        // Each group ends with its files, and an archive of none with its header.
        let is_file =
            line.starts_with("file=") && (line.ends_with('\n') || line.matches('=').count() == 2);
        is_whole = is_file || line.trim().is_empty() && is_whole || line.starts_with("named=");
        let Some((key, value)) = line.trim().split_once('=') else { continue };
        let value = if value.is_empty() && !line.ends_with('\n') { break } else { value };
        // Java writes every number as signed.
        let word = || {
            let digits = value.split('=').next().unwrap_or_default();
            digits.parse::<i64>().map(|word| word as u32).map_err(|error| corrupt(&error))
        };
        match (key, table.groups.last_mut()) {
            ("id", _) => table.groups.push(GroupEntry { id: word()?, ..Default::default() }),
            ("revision", None) => table.version = word()?,
            ("revision", Some(group)) => group.version = word()?,
            ("crc", Some(group)) => group.crc = word()?,
            ("file", Some(group)) => group.files.push(word()?),
            ("contents", Some(group)) if wanted(archive, group.id) => {
                let bytes = BASE64_STANDARD.decode(value).map_err(|error| corrupt(&error));
                groups.insert(archive, group.id, bytes);
            }
            _ => {}
        }
    }
    let cut = (!is_whole)
        .then(|| Fault::corrupt("flatcache", "it is cut short; copy or download it again"));
    table.groups.sort_by_key(|group| group.id);
    let mut table = ReferenceTable::of(table.version, table.groups);
    let twice = table
        .superseded
        .first()
        .map(|group| Fault::corrupt("flatcache", format!("it holds group {} twice", group.id)));
    table.faults.extend(cut.or(twice));
    Ok(table)
}
