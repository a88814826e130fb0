//! Our own cache writer: groups, containers, reference tables and jag archives.

use std::collections::BTreeMap;
use std::io::Write;

use super::records::Npcs;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Compression {
    None,
    Bzip2,
    Gzip,
    Lzma,
    /// The NXT client's zlib blob.
    Zlb,
}

#[derive(Debug, Clone, Copy)]
pub struct Packing {
    pub compression: Compression,
    pub protocol: u8,
    pub flags: u8,
    pub stripes: usize,
    pub has_trailer: bool,
    /// The NXT client's group layout.
    pub has_offsets: bool,
}

pub const PLAIN: Packing = Packing {
    compression: Compression::None,
    protocol: 6,
    flags: 0,
    stripes: 1,
    has_trailer: true,
    has_offsets: false,
};
pub const VERSION: u32 = 7;

fn word(number: usize) -> [u8; 4] {
    (number as u32).to_be_bytes()
}

/// Without its four-byte header, as the game stores it.
pub fn bzip2(data: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::new(1));
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap().split_off(4)
}

pub fn gzip(data: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}

pub fn container(data: &[u8], compression: Compression) -> Vec<u8> {
    let payload = match compression {
        Compression::None => return [&[0], &word(data.len())[..], data].concat(),
        Compression::Bzip2 => bzip2(data),
        Compression::Gzip => gzip(data),
        Compression::Lzma => {
            let unpacked_size = lzma_rs::compress::UnpackedSize::SkipWritingToHeader;
            let mut packed = Vec::new();
            lzma_rs::lzma_compress_with_options(
                &mut &data[..],
                &mut packed,
                &lzma_rs::compress::Options { unpacked_size },
            )
            .unwrap();
            packed
        }
        Compression::Zlb => {
            let header = [*b"ZLB\x01", word(data.len())].concat();
            let mut encoder = flate2::write::ZlibEncoder::new(header, flate2::Compression::fast());
            encoder.write_all(data).unwrap();
            return encoder.finish().unwrap();
        }
    };
    [&[compression as u8], &word(payload.len())[..], &word(data.len()), &payload].concat()
}

pub fn group(files: &[&[u8]], packing: Packing) -> Vec<u8> {
    if let [only] = files {
        return only.to_vec();
    }
    if packing.has_offsets {
        let (mut header, mut offset) = (vec![1], 5 + 4 * files.len());
        for size in files.iter().map(|file| file.len()).chain([0]) {
            header.extend(word(offset));
            offset += size;
        }
        return [header, files.concat()].concat();
    }
    let (mut data, mut footer) = (Vec::new(), Vec::new());
    for stripe in 0..packing.stripes {
        let mut last = 0;
        for file in files {
            let cut = |at: usize| file.len() * at / packing.stripes;
            let part = &file[cut(stripe)..cut(stripe + 1)];
            data.extend(part);
            footer.extend((part.len() as i32 - last).to_be_bytes());
            last = part.len() as i32;
        }
    }
    [data, footer, vec![packing.stripes as u8]].concat()
}

#[derive(Clone)]
pub struct Listed {
    pub id: u32,
    pub crc: u32,
    pub files: Vec<u32>,
}

/// The optional columns hold nonsense, as they do after an editor has been at a cache.
pub fn table(groups: &[Listed], Packing { protocol, flags, .. }: Packing) -> Vec<u8> {
    let number = |number: u32| match number {
        0x8000.. if protocol == 7 => (number | 1 << 31).to_be_bytes().to_vec(),
        _ => (number as u16).to_be_bytes().to_vec(),
    };
    let deltas = |ids: &[u32]| -> Vec<u8> {
        ids.iter().zip([0].iter().chain(ids)).flat_map(|(id, last)| number(id - last)).collect()
    };
    let optional = |flag: u8, bytes: usize| vec![0xAB; if flags & flag == 0 { 0 } else { bytes }];
    let count = groups.len();
    [
        vec![protocol],
        if protocol >= 6 { VERSION.to_be_bytes().to_vec() } else { Vec::new() },
        vec![flags],
        number(count as u32),
        deltas(&groups.iter().map(|group| group.id).collect::<Vec<_>>()),
        optional(1, 4 * count),
        groups.iter().flat_map(|group| group.crc.to_be_bytes()).collect(),
        optional(8, 4 * count),
        optional(2, 64 * count),
        optional(4, 8 * count),
        VERSION.to_be_bytes().repeat(count),
        groups.iter().flat_map(|group| number(group.files.len() as u32)).collect(),
        groups.iter().flat_map(|group| deltas(&group.files)).collect(),
        optional(1, 4 * groups.iter().map(|group| group.files.len()).sum::<usize>()),
    ]
    .concat()
}

/// `npc.dat` and `npc.idx`.
pub fn npc_files(records: &[Vec<u8>]) -> [Vec<u8>; 2] {
    let count = (records.len() as u16).to_be_bytes().to_vec();
    let sizes = records.iter().flat_map(|record| (record.len() as u16).to_be_bytes());
    [[count.clone(), records.concat()].concat(), count.into_iter().chain(sizes).collect()]
}

/// A `config` jag, compressed as a whole or entry by entry.
pub fn jag(records: &[Vec<u8>], as_a_whole: bool) -> Vec<u8> {
    let (mut body, mut data) = (vec![0, 2], Vec::new());
    for (hash, entry) in [0x58C1_FCDC, 0x58C2_4644].into_iter().zip(npc_files(records)) {
        let stored = if as_a_whole { entry.clone() } else { bzip2(&entry) };
        body.extend([&word(hash)[..], &word(entry.len())[1..], &word(stored.len())[1..]].concat());
        data.extend(stored);
    }
    body.extend(data);
    let stored = if as_a_whole { bzip2(&body) } else { body.clone() };
    [&word(body.len())[1..], &word(stored.len())[1..], &stored].concat()
}

/// Entries by archive and group, ready to be written in any layout.
#[derive(Clone, Default)]
pub struct Store {
    pub entries: BTreeMap<(u8, u32), Vec<u8>>,
    pub tables: BTreeMap<u8, Vec<Listed>>,
}

impl Store {
    /// As in RuneScape from build 488.
    pub fn new(npcs: &Npcs, packing: Packing) -> Self {
        let mut groups: BTreeMap<u32, Npcs> = BTreeMap::new();
        for (id, record) in npcs {
            groups.entry(id >> 7).or_default().push((id & 127, record.clone()));
        }
        Self::default().with(18, groups, packing)
    }

    /// Group 32 beside the NPCs is what only Old School has.
    pub fn old_school(npcs: &Npcs) -> Self {
        Self::default().with(2, [(9, npcs.clone()), (32, vec![(0, vec![0])])], PLAIN)
    }

    pub fn legacy(records: &[Vec<u8>]) -> Self {
        Self { entries: [((0, 2), jag(records, false))].into(), ..Self::default() }
    }

    /// Adds groups to an archive, and writes its table anew.
    pub fn with(
        mut self,
        archive: u8,
        groups: impl IntoIterator<Item = (u32, Npcs)>,
        packing: Packing,
    ) -> Self {
        let listed = self.tables.entry(archive).or_default();
        for (id, files) in groups {
            let contents: Vec<&[u8]> = files.iter().map(|(_, file)| &file[..]).collect();
            let mut stored = container(&group(&contents, packing), packing.compression);
            listed.retain(|group| group.id != id);
            listed.push(Listed {
                id,
                crc: crc32fast::hash(&stored),
                files: files.iter().map(|(id, _)| *id).collect(),
            });
            if packing.has_trailer && packing.compression != Compression::Zlb {
                stored.extend((VERSION as u16).to_be_bytes());
            }
            self.entries.insert((archive, id), stored);
        }
        listed.sort_by_key(|group| group.id);
        self.entries
            .insert((255, archive.into()), container(&table(listed, packing), packing.compression));
        self
    }
}
