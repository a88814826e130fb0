//! Chains of 520-byte sectors, as both disk stores and their zips hold them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Deref;

use super::Store;
use crate::Fault;
use crate::reader::Reader;

pub(super) const SECTOR_BYTES: usize = 520;
const INDEX_ENTRY_BYTES: usize = 6;

/// Where sectors come from.
pub(super) trait Sectors: Send + Sync {
    /// The last sector of a file is usually short.
    fn sector(&self, archive: u8, number: u32) -> Option<&[u8]>;
}

pub(super) struct SectorStore<S, I> {
    pub sectors: S,
    pub indexes: HashMap<u8, I>,
    pub legacy: bool,
}

impl<S: Sectors, I: Deref<Target = [u8]> + Send + Sync> Store for SectorStore<S, I> {
    fn read(&self, archive: u8, group: u32) -> Result<Option<Cow<'_, [u8]>>, Fault> {
        let entry = self.indexes.get(&archive).and_then(|index| index_entry(index, group));
        let Some((size, first)) = entry else { return Ok(None) };
        let label = archive.wrapping_add(self.legacy.into());
        let sector = |number| self.sectors.sector(archive, number);
        read_chain(sector, label, group, first, size).map(|bytes| Some(bytes.into()))
    }

    fn is_legacy(&self) -> bool {
        self.legacy
    }
}

/// A group's size and first sector.
pub(super) fn index_entry(index: &[u8], group: u32) -> Option<(usize, u32)> {
    let mut reader = Reader(index.get((group as usize).checked_mul(INDEX_ENTRY_BYTES)?..)?);
    let (size, first) = (reader.u24()?, reader.u24()?);
    (size != 0 && first != 0).then_some((size as usize, first))
}

pub(super) struct Header {
    pub group: u32,
    pub sequence: u16,
    next: u32,
    /// The archive's number, plus one in a legacy store.
    pub label: u8,
}

impl Header {
    /// Groups from 65,536 on have the `long` form.
    pub fn read(reader: &mut Reader<'_>, long: bool) -> Option<Self> {
        let group = if long { reader.u32()? } else { reader.u16()?.into() };
        Some(Self { group, sequence: reader.u16()?, next: reader.u24()?, label: reader.u8()? })
    }
}

/// Collects `size` bytes from the chain that starts at sector `first`.
pub fn read_chain<'a>(
    sector: impl Fn(u32) -> Option<&'a [u8]>,
    label: u8,
    group: u32,
    first: u32,
    size: usize,
) -> Result<Vec<u8>, Fault> {
    let corrupt = |detail: String| Fault::corrupt("sector chain", detail);
    let long = group > u16::MAX.into();
    let payload = SECTOR_BYTES - if long { 10 } else { 8 };
    let mut bytes = Vec::new();
    let mut number = first;
    // A sector must have the next sequence number, so a chain cannot loop.
    for sequence in 0..size.div_ceil(payload) {
        if number == 0 {
            return Err(corrupt(format!("it ends after {} of {size} bytes", bytes.len())));
        }
        let cut = || corrupt(format!("sector {number} is not in the data file; is it truncated?"));
        let mut reader = Reader(sector(number).ok_or_else(cut)?);
        let header = Header::read(&mut reader, long).ok_or_else(cut)?;
        let found = (header.label, header.group, usize::from(header.sequence));
        if found != (label, group, sequence) {
            return Err(corrupt(format!(
                "sector {number} is part {} of {}/{}, expected part {sequence} of {label}/{group}; \
                 the index is stale or the cache only partly downloaded",
                found.2, found.0, found.1
            )));
        }
        bytes.extend_from_slice(reader.bytes(payload.min(size - bytes.len())).ok_or_else(cut)?);
        number = header.next;
    }
    Ok(bytes)
}
