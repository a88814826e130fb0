//! The reference table, which lists an archive's groups and their files.

use crate::Fault;
use crate::limits::MAX_TABLE_ENTRIES;
use crate::reader::Reader;

const NAMES: u8 = 1;
const DIGESTS: u8 = 2;
const LENGTHS: u8 = 4;
const RAW_CRCS: u8 = 8;

/// What an archive holds.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReferenceTable {
    /// A counter in older caches, a Unix time in recent ones, and 0 in protocol 5.
    pub version: u32,
    /// In ascending order of id.
    pub groups: Vec<GroupEntry>,
    /// The earlier listings of groups that are listed again, in the same order.
    pub superseded: Vec<GroupEntry>,
    /// Damage that did not keep it from being read.
    pub faults: Vec<Fault>,
}

/// One group of a [`ReferenceTable`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct GroupEntry {
    /// The group's id.
    pub id: u32,
    /// Of the container, without its trailer.
    pub crc: u32,
    /// Counts as the table's version does.
    pub version: u32,
    /// The ids of its files, in stored order.
    pub files: Vec<u32>,
}

fn corrupt(detail: impl ToString) -> Fault {
    Fault::corrupt("reference table", detail)
}

/// A table is stored column by column.
struct Columns<'a> {
    reader: Reader<'a>,
    protocol: u8,
    entries: usize,
}

impl Columns<'_> {
    fn short() -> Fault {
        corrupt("it ends before its last column")
    }

    fn number(&mut self) -> Result<u32, Fault> {
        match self.protocol {
            7 => self.reader.big_smart(),
            _ => self.reader.u16().map(u32::from),
        }
        .ok_or_else(Self::short)
    }

    fn count(&mut self) -> Result<usize, Fault> {
        let count = self.number()? as usize;
        self.entries = self.entries.saturating_add(count);
        if self.entries > MAX_TABLE_ENTRIES {
            let (what, actual) = ("table entries", self.entries);
            return Err(Fault::TooLarge { what, actual, limit: "2,000,000 NPCs" });
        }
        Ok(count)
    }

    /// Ids are stored as the differences between them.
    fn ids(&mut self, count: usize) -> Result<Vec<u32>, Fault> {
        let mut ids: Vec<u32> = if self.protocol == 7 {
            (0..count).map(|_| self.number()).collect::<Result<_, _>>()?
        } else {
            let pairs = self.reader.bytes(2 * count).ok_or_else(Self::short)?.as_chunks().0;
            pairs.iter().map(|pair| u16::from_be_bytes(*pair).into()).collect()
        };
        let mut total = 0_u32;
        for id in &mut ids {
            total = total.wrapping_add(*id);
            *id = total;
        }
        ids.is_sorted().then_some(ids).ok_or_else(|| corrupt("its ids do not ascend"))
    }

    fn word(&mut self) -> Result<u32, Fault> {
        self.reader.u32().ok_or_else(Self::short)
    }

    fn skip_if(&mut self, flag: u8, bytes: usize) -> Result<(), Fault> {
        self.reader.skip(if flag == 0 { 0 } else { bytes }).ok_or_else(Self::short)
    }
}

impl ReferenceTable {
    /// Parses a decompressed table of protocol 5, 6 or 7.
    pub fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        let mut reader = Reader(bytes);
        let protocol = reader.u8().ok_or_else(Columns::short)?;
        if !(5..=7).contains(&protocol) {
            return Err(corrupt(format!("protocol {protocol}, expected 5 to 7")));
        }
        let mut columns = Columns { reader, protocol, entries: 0 };
        let version = if protocol >= 6 { columns.word()? } else { 0 };
        let flags = columns.reader.u8().ok_or_else(Columns::short)?;
        let count = columns.count()?;
        let mut groups: Vec<_> = columns
            .ids(count)?
            .into_iter()
            .map(|id| GroupEntry { id, ..Default::default() })
            .collect();

        columns.skip_if(flags & NAMES, 4 * count)?;
        for group in &mut groups {
            group.crc = columns.word()?;
        }
        // Editors leave these three stale, so only the container's own header is trusted.
        columns.skip_if(flags & RAW_CRCS, 4 * count)?;
        columns.skip_if(flags & DIGESTS, 64 * count)?;
        columns.skip_if(flags & LENGTHS, 8 * count)?;
        for group in &mut groups {
            group.version = columns.word()?;
        }
        let file_counts = (0..count).map(|_| columns.count()).collect::<Result<Vec<_>, _>>()?;
        for (group, files) in groups.iter_mut().zip(&file_counts) {
            group.files = columns.ids(*files)?;
        }
        columns.skip_if(flags & NAMES, 4 * file_counts.iter().sum::<usize>())?;

        match columns.reader.remaining() {
            0 => Ok(Self::of(version, groups)),
            extra => Err(corrupt(format!("{extra} bytes follow its last column"))),
        }
    }

    /// `listed` is in the order of ids.
    pub(crate) fn of(version: u32, listed: Vec<GroupEntry>) -> Self {
        let mut table = Self { version, ..Self::default() };
        for group in listed {
            table.superseded.extend(table.groups.pop_if(|last| last.id == group.id));
            table.groups.push(group);
        }
        table
    }

    /// The entry of one group.
    pub fn group(&self, id: u32) -> Option<&GroupEntry> {
        self.groups.get(self.groups.binary_search_by_key(&id, |group| group.id).ok()?)
    }
}
