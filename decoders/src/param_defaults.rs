//! Param definitions, which give the value of a key that an NPC does not have.

use std::collections::BTreeMap;

use crate::archives::{CONFIG_ARCHIVE, PARAM_GROUP};
use crate::reader::Reader;
use crate::records::read_files;
use crate::store::{Layout, Store};
use crate::{Fault, Param};

pub(crate) fn read(store: &dyn Store, layout: Layout) -> Result<BTreeMap<u32, Param>, Fault> {
    let table = if store.is_legacy() { None } else { store.table(CONFIG_ARCHIVE)? };
    let Some(group) = table.as_ref().and_then(|table| table.group(PARAM_GROUP)) else {
        return Ok(BTreeMap::new());
    };
    let files = read_files(store, layout, CONFIG_ARCHIVE, group, &mut Vec::new())?;
    let defaults = group.files.iter().zip(files);
    Ok(defaults.filter_map(|(key, record)| Some((*key, default_of(&record)?))).collect())
}

/// `None` for a param that only the server defines, or whose record cannot be read.
fn default_of(record: &[u8]) -> Option<Param> {
    let mut reader = Reader(record);
    let mut default = None;
    loop {
        match reader.u8()? {
            0 => return default,
            1 if reader.u8()? == b's' => default = default.or(Some(Param::Text(String::new()))),
            1 => default = default.or(Some(Param::Int(0))),
            2 => default = Some(Param::Int(reader.i32()?)),
            4 => {}
            5 => default = Some(Param::Text(reader.text(0)?)),
            7 => default = Some(Param::Long(reader.i64()?)),
            8 => reader.skip(1)?,
            101 => reader.smart().map(drop)?,
            _ => return None,
        }
    }
}
