//! Lost City's `param.dat`, which names the params of its pack.

use std::collections::BTreeMap;

use crate::reader::Reader;

pub(crate) fn read(bytes: &[u8]) -> Option<BTreeMap<u32, String>> {
    let mut reader = Reader(bytes);
    let mut names = BTreeMap::new();
    for key in 0..reader.u16()? {
        loop {
            match reader.u8()? {
                0 => break,
                // The type, the default as a number, two flags, and the default as text.
                1 => reader.skip(1)?,
                2 => reader.skip(4)?,
                3 | 4 => {}
                5 => reader.until(b'\n').map(drop)?,
                250 => drop(names.insert(key.into(), reader.text(b'\n')?)),
                _ => return None,
            }
        }
    }
    Some(names)
}
