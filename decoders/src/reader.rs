//! The cache's primitive types, read from a slice on which nothing can panic.

use byteorder::{BigEndian, ByteOrder};

/// Every read gives `None` when the bytes run out, and the caller adds the meaning.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn remaining(&self) -> usize {
        self.0.len()
    }

    pub fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub fn skip(&mut self, count: usize) -> Option<()> {
        self.bytes(count).map(drop)
    }

    pub fn u8(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.bytes(2).map(BigEndian::read_u16)
    }

    pub fn u24(&mut self) -> Option<u32> {
        self.bytes(3).map(BigEndian::read_u24)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.bytes(4).map(BigEndian::read_u32)
    }

    pub fn i32(&mut self) -> Option<i32> {
        self.bytes(4).map(BigEndian::read_i32)
    }

    pub fn i64(&mut self) -> Option<i64> {
        self.bytes(8).map(BigEndian::read_i64)
    }

    /// Whether the next number takes its long form, which its top bit announces.
    pub fn is_long(&self) -> bool {
        self.0.first().is_some_and(|byte| *byte >= 0x80)
    }

    pub fn smart(&mut self) -> Option<u16> {
        if self.is_long() { Some(self.u16()? & 0x7FFF) } else { self.u8().map(u16::from) }
    }

    pub fn big_smart(&mut self) -> Option<u32> {
        if self.is_long() { Some(self.u32()? & 0x7FFF_FFFF) } else { self.u16().map(u32::from) }
    }

    /// The bytes before `terminator`, which is consumed.
    pub fn until(&mut self, terminator: u8) -> Option<&'a [u8]> {
        let text = self.bytes(self.0.iter().position(|byte| *byte == terminator)?)?;
        self.skip(1)?;
        Some(text)
    }

    pub fn text(&mut self, terminator: u8) -> Option<String> {
        let bytes = self.until(terminator)?;
        let (text, _) = encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes);
        // The five unassigned bytes come out as C1 controls, where the game shows a question mark.
        Some(if bytes.is_ascii() {
            text.into_owned()
        } else {
            text.replace(|c| ('\u{80}'..='\u{9F}').contains(&c), "?")
        })
    }
}
