//! A file count, then a container with a group in it.
#![no_main]

use npcstat_decoders::raw::{Container, split_group, split_nxt_group};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((count, stored)) = bytes.split_first() else { return };
    let Ok(group) = Container::parse(stored).and_then(|container| container.decompress()) else {
        return;
    };
    for split in [split_group, split_nxt_group] {
        if let Ok(files) = split(&group, (*count).into()) {
            assert_eq!(files.len(), usize::from(*count));
            assert!(files.iter().map(Vec::len).sum::<usize>() <= group.len());
        }
    }
});
