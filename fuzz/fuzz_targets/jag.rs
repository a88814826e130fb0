//! A jag archive.
#![no_main]

use npcstat_decoders::raw::Jag;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(jag) = Jag::parse(bytes) {
        assert_eq!(jag.entry("npc.dat"), jag.entry("NPC.DAT"));
    }
});
