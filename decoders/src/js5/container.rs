//! The compressed wrapper around every group and reference table.

use std::io::Read;

use flate2::bufread::{DeflateDecoder, GzDecoder};

use super::bzip2_blocks;
use crate::Fault;
use crate::reader::Reader;

const NXT_MAGIC: &[u8] = b"ZLB\x01";

/// A lying header gets no more than this allocated before its data proves the length.
const TRUSTED_LENGTH: usize = 8 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Compression {
    None,
    Bzip2,
    Gzip,
    Lzma,
    /// What the NXT client recompresses with.
    Zlib,
}

/// A container whose header has been read.
#[derive(Debug, Clone, Copy)]
pub struct Container<'a> {
    compression: Compression,
    /// Header and payload, without the version trailer.
    checked: &'a [u8],
    payload: &'a [u8],
    raw_len: usize,
}

fn corrupt(detail: impl ToString) -> Fault {
    Fault::corrupt("container", detail)
}

impl<'a> Container<'a> {
    /// Reads the header, and checks both lengths.
    pub fn parse(stored: &'a [u8]) -> Result<Self, Fault> {
        let short = || corrupt(format!("{} bytes are too few for its header", stored.len()));
        if let Some(rest) = stored.strip_prefix(NXT_MAGIC) {
            let mut reader = Reader(rest);
            let raw_len = Fault::check_size(reader.u32().ok_or_else(short)? as usize)?;
            let payload = reader.0;
            return Ok(Self { compression: Compression::Zlib, checked: stored, payload, raw_len });
        }
        let mut reader = Reader(stored);
        let compression = match reader.u8().ok_or_else(short)? {
            0 => Compression::None,
            1 => Compression::Bzip2,
            2 => Compression::Gzip,
            3 => Compression::Lzma,
            other => return Err(corrupt(format!("compression type {other}, expected 0 to 3"))),
        };
        let len = Fault::check_size(reader.u32().ok_or_else(short)? as usize)?;
        let raw_len = match compression {
            Compression::None => len,
            _ => Fault::check_size(reader.u32().ok_or_else(short)? as usize)?,
        };
        let held = reader.remaining();
        let payload = reader
            .bytes(len)
            .ok_or_else(|| corrupt(format!("its header gives {len} bytes, and {held} follow")))?;
        let checked = &stored[..stored.len() - reader.remaining()];
        Ok(Self { compression, checked, payload, raw_len })
    }

    /// The checksum that a reference table would give. A recompressed group has none.
    pub fn crc(&self) -> Option<u32> {
        (self.compression != Compression::Zlib).then(|| crc32fast::hash(self.checked))
    }

    /// Decompresses, and verifies the checksum of the stream if it has one.
    pub fn decompress(&self) -> Result<Vec<u8>, Fault> {
        let (data, rest) = self.unpack()?;
        let (stored, actual) = match (self.compression, rest) {
            // Tools leave the checksum out, or write zeros for it.
            (_, [] | [_, _] | [0, 0, 0, 0, ..]) => return Ok(data),
            (Compression::Gzip, [a, b, c, d, ..]) => {
                (u32::from_le_bytes([*a, *b, *c, *d]), crc32fast::hash(&data))
            }
            (_, [a, b, c, d, ..]) => {
                (u32::from_be_bytes([*a, *b, *c, *d]), simd_adler32::adler32(&data.as_slice()))
            }
            _ => return Err(corrupt("its checksum is cut short")),
        };
        if stored != actual {
            return Err(corrupt(format!(
                "its checksum is {stored:08x}, and that of its data {actual:08x}"
            )));
        }
        Ok(data)
    }

    /// For a container whose bytes another checksum vouches for, or that is known to be damaged.
    pub(crate) fn decompress_unchecked(&self) -> Result<Vec<u8>, Fault> {
        self.unpack().map(|(data, _)| data)
    }

    /// The data, and what follows a deflated stream. The others check themselves, or cannot.
    fn unpack(&self) -> Result<(Vec<u8>, &'a [u8]), Fault> {
        let inflate = |header: usize| {
            let mut decoder = DeflateDecoder::new(self.payload.get(header..).unwrap_or_default());
            Ok((read_exactly(&mut decoder, self.raw_len)?, decoder.into_inner()))
        };
        let data = match self.compression {
            Compression::None => self.payload.to_vec(),
            Compression::Bzip2 => bunzip2(self.payload, self.raw_len)?,
            Compression::Gzip if self.payload.starts_with(&[0x1F, 0x8B, 8, 0]) => {
                return inflate(10);
            }
            Compression::Gzip => read_exactly(GzDecoder::new(self.payload), self.raw_len)?,
            Compression::Lzma => self.unlzma()?,
            Compression::Zlib => return inflate(2),
        };
        Ok((data, &[]))
    }

    fn unlzma(&self) -> Result<Vec<u8>, Fault> {
        let [properties, a, b, c, d, stream @ ..] = self.payload else {
            return Err(corrupt("the LZMA header is cut short"));
        };
        // No match reaches back past the start, so a larger dictionary would only cost memory.
        let dictionary = u32::from_le_bytes([*a, *b, *c, *d]).min(self.raw_len as u32).max(4096);
        let size = self.raw_len as u64;
        let mut decoder =
            lzma_rust2::LzmaReader::new_with_props(stream, size, *properties, dictionary, None)
                .map_err(corrupt)?;
        decoder.set_relaxed_end_condition(true);
        read_exactly(decoder, self.raw_len)
    }
}

/// Decompresses a bzip2 stream that is stored without its first four bytes.
pub(crate) fn bunzip2(headerless: &[u8], raw_len: usize) -> Result<Vec<u8>, Fault> {
    let threads = rayon::current_num_threads().min(8);
    let is_worth_sharing = threads > 1 && (1 << 18..=TRUSTED_LENGTH).contains(&raw_len);
    let shared = is_worth_sharing.then(|| bzip2_blocks::decompress(headerless, raw_len, threads));
    shared.flatten().map_or_else(|| read_exactly(bzip2_blocks::decoder(headerless), raw_len), Ok)
}

fn read_exactly(decoder: impl Read, raw_len: usize) -> Result<Vec<u8>, Fault> {
    let mut data = Vec::with_capacity(raw_len.min(TRUSTED_LENGTH) + 1);
    decoder.take(raw_len as u64 + 1).read_to_end(&mut data).map_err(corrupt)?;
    match data.len() {
        len if len == raw_len => Ok(data),
        len if len > raw_len => Err(corrupt(format!("it holds more than its {raw_len} bytes"))),
        len => Err(corrupt(format!("it holds {len} bytes, expected {raw_len}"))),
    }
}
