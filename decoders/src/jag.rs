//! The jag archives of builds up to 377.

use std::borrow::Cow;

use crate::Fault;
use crate::js5::bunzip2;
use crate::reader::Reader;

/// A jag archive, whose entries are found by the hash of their name.
#[derive(Debug)]
pub struct Jag<'a> {
    body: Cow<'a, [u8]>,
    entries_compressed: bool,
}

fn short() -> Fault {
    Fault::corrupt("jag archive", "it is shorter than its header says")
}

fn name_hash(name: &str) -> i32 {
    name.bytes().fold(0, |hash: i32, byte| {
        hash.wrapping_mul(61).wrapping_add(i32::from(byte.to_ascii_uppercase()) - 32)
    })
}

impl<'a> Jag<'a> {
    /// Reads the header, and decompresses the body if it is one stream.
    pub fn parse(stored: &'a [u8]) -> Result<Self, Fault> {
        let mut reader = Reader(stored);
        let (raw_len, len) = reader.u24().zip(reader.u24()).ok_or_else(short)?;
        let body = reader.bytes(len as usize).ok_or_else(short)?;
        let entries_compressed = raw_len == len;
        let body =
            if entries_compressed { body.into() } else { bunzip2(body, raw_len as usize)?.into() };
        Ok(Self { body, entries_compressed })
    }

    /// The first entry of this name.
    pub fn entry(&self, name: &str) -> Result<Option<Vec<u8>>, Fault> {
        let wanted = name_hash(name);
        let mut data = Reader(&self.body);
        let count = usize::from(data.u16().ok_or_else(short)?);
        let mut index = Reader(data.bytes(10 * count).ok_or_else(short)?);
        while let (Some(hash), Some(raw_len), Some(len)) = (index.i32(), index.u24(), index.u24()) {
            let stored = data.bytes(len as usize).ok_or_else(short)?;
            if hash == wanted && self.entries_compressed {
                return bunzip2(stored, raw_len as usize).map(Some);
            } else if hash == wanted {
                return Ok(Some(stored.to_vec()));
            }
        }
        Ok(None)
    }
}
