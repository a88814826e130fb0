//! An NPC record, under every profile.
#![no_main]

use npcstat_decoders::{Npc, Profile, Value};

libfuzzer_sys::fuzz_target!(|record: &[u8]| {
    for profile in Profile::ALL {
        if let Ok(npc) = Npc::decode(0, record, *profile) {
            // The quick pass skips the payloads that the full one reads, and they must stay in step.
            assert_eq!(npc.field("name"), npc.name().map(|name| Value::Text(name.into())));
            assert_eq!(npc.field("size"), npc.size().map(|size| Value::Int(size.into())));
        }
    }
});
