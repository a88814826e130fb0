//! A reference table.
#![no_main]

use npcstat_decoders::raw::ReferenceTable;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(table) = ReferenceTable::parse(bytes) {
        assert!(table.groups.iter().all(|group| table.group(group.id) == Some(group)));
    }
});
