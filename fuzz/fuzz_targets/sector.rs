//! An index entry, then a data file.
#![no_main]

use npcstat_decoders::raw::read_chain;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [g0, g1, g2, s0, s1, s2, first, data @ ..] = bytes else { return };
    let group = u32::from_be_bytes([0, *g0, *g1, *g2]);
    let size = u32::from_be_bytes([0, *s0, *s1, *s2]) as usize;
    let sector = |number: u32| data.chunks(520).nth(number as usize);
    if let Ok(entry) = read_chain(sector, 18, group, (*first).into(), size) {
        assert_eq!(entry.len(), size);
    }
});
