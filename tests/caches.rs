//! Finding a cache, reading every layout, and stopping at damage.

use std::fs;

use npcstat::decoders::Cache;
use proptest::prelude::*;

use crate::support::records::{self, many, sample};
use crate::support::store::{
    Compression, Listed, PLAIN, Packing, Store, container, jag, npc_files, table,
};
use crate::support::{Scratch, cells, seeded};

#[test]
fn every_layout_and_compression_gives_the_same_table() {
    let scratch = Scratch::new();
    let expected = scratch.run("dump sample-input/cache --full").exits(0).out;
    for compression in [Compression::None, Compression::Bzip2, Compression::Gzip, Compression::Lzma]
    {
        let store = Store::new(&sample(), Packing { compression, ..PLAIN });
        type Writer = fn(&Store, &std::path::Path);
        let writers: [(&str, Writer); 6] = [
            ("disk", Store::write_disk),
            ("flat", Store::write_flat),
            ("disk.zip", Store::write_zip),
            ("flat-file.tar.gz", Store::write_tar),
            ("flatcache", Store::write_flatcache),
            ("jcache", Store::write_jcache),
        ];
        for (layout, write) in writers {
            let name = format!("{compression:?}/{layout}");
            write(&store, &scratch.path(&name));
            let run = scratch.run(&format!("dump {name} --full")).exits(0);
            assert_eq!(
                (run.out.as_str(), run.err.lines().count()),
                (expected.as_str(), 1),
                "{name}"
            );
        }
    }
    for (name, compression) in [("client", Compression::Zlb), ("tool", Compression::Gzip)] {
        Store::new(&sample(), Packing { compression, has_offsets: true, ..PLAIN })
            .write_jcache(&scratch.path(name));
        assert_eq!(scratch.run(&format!("dump {name} --full")).exits(0).out, expected);
    }
}

#[test]
fn every_legacy_layout_gives_the_same_table() {
    let scratch = Scratch::new();
    let npcs = [records::legacy("Hans", 0), records::legacy("Man", 2)];
    let store = Store::legacy(&npcs);
    store.write_disk(&scratch.path("disk"));
    store.write_flat(&scratch.path("flat"));
    store.write_zip(&scratch.path("disk.zip"));
    store.write_tar(&scratch.path("flat.tar.gz"));
    let [data, index] = npc_files(&npcs);
    scratch.write("a/config", jag(&npcs, true)).write("b/config", jag(&npcs, false));
    scratch.write("loose/npc.dat", data).write("loose/npc.idx", index);
    for path in
        ["disk", "flat", "disk.zip", "flat.tar.gz", "a", "b/config", "loose", "loose/npc.idx"]
    {
        assert_eq!(
            cells(&scratch.rows(&format!("dump {path}"))[1], "id name combat_level"),
            "1 Man 2"
        );
    }
}

#[test]
fn every_protocol_flag_and_number_of_stripes_is_read() {
    let scratch = Scratch::new();
    let npcs = sample();
    for (protocol, flags) in
        (5..=7).flat_map(|protocol| (0..16).map(move |flags| (protocol, flags)))
    {
        let packing = Packing { protocol, flags, stripes: 1 + usize::from(flags % 3), ..PLAIN };
        Store::new(&npcs, packing).write_disk(&scratch.path("cache"));
        let cache = Cache::open(scratch.path("cache")).unwrap();
        let read: Vec<_> = cache.iter().map(|npc| (npc.id(), npc.record().to_vec())).collect();
        assert_eq!((read, cache.problems()), (npcs.clone(), &[][..]), "{packing:?}");
    }
}

#[test]
fn a_group_above_65535_has_long_sector_headers() {
    let scratch = Scratch::new();
    let npcs = many(100).into_iter().map(|(id, record)| (id + (70_000 << 7), record)).collect();
    Store::new(&npcs, Packing { protocol: 7, ..PLAIN }).write_disk(&scratch.path("cache"));
    assert_eq!(cells(&scratch.rows("dump cache")[99], "id name"), "8960099 Monster 99");
}

#[test]
fn the_path_may_be_a_file_or_a_servers_root() {
    let scratch = Scratch::new();
    let store = Store::new(&sample(), PLAIN);
    store.write_disk(&scratch.path("server/data/cache"));
    for path in [
        "server",
        "server/data/cache/main_file_cache.idx18",
        "server/data/cache/main_file_cache.dat2",
    ] {
        assert_eq!(scratch.rows(&format!("dump {path}")).len(), sample().len());
    }
    store.write_flat(&scratch.path("server/backup"));
    scratch
        .run("dump server")
        .exits(2)
        .says("holds 2 caches")
        .says("backup")
        .says("main_file_cache.dat2");
}

#[test]
fn a_path_that_is_no_cache_says_what_was_looked_for_and_creates_nothing() {
    let scratch = Scratch::new();
    for path in ["nowhere", "sample-input/facts.csv", "sample-input/sheets"] {
        scratch
            .run(&format!("dump {path} -o out.csv"))
            .exits(2)
            .says("looked for main_file_cache.dat2");
    }
    assert!(!scratch.path("out.csv").exists() && !scratch.path("nowhere").exists());
}

#[test]
fn a_missing_idx255_is_named() {
    let scratch = Scratch::new();
    fs::remove_file(scratch.path("sample-input/cache/main_file_cache.idx255")).unwrap();
    scratch.run("dump sample-input/cache").exits(2).says("main_file_cache.idx255 is missing");
}

#[test]
fn a_truncated_download_is_named() {
    let scratch = Scratch::new();
    let store = Store::new(&many(500), PLAIN);
    store.write_zip(&scratch.path("disk.zip"));
    store.write_tar(&scratch.path("flat.tar.gz"));
    for name in ["disk.zip", "flat.tar.gz"] {
        let bytes = fs::read(scratch.path(name)).unwrap();
        scratch
            .write(name, &bytes[..bytes.len() / 2])
            .run(&format!("dump {name}"))
            .exits(2)
            .says("truncated");
    }
}

#[test]
fn a_thousand_identical_faults_make_one_summary() {
    let scratch = Scratch::new();
    let npcs = (0..1000).map(|id| (id, records::record("Imp", 2, &[201]))).collect();
    Store::new(&npcs, PLAIN).write_disk(&scratch.path("cache"));
    let run = scratch
        .run("dump cache")
        .exits(1)
        .says("unknown opcode 201, 1000 times")
        .says("NPC 0 (archive 18, group 0)");
    assert!(run.err.lines().count() < 10);
    assert!(scratch.run("dump cache --verbose").err.lines().count() > 1000);
}

/// Group 1 of three is damaged, and the other two are still written.
#[track_caller]
fn costs_one_group(scratch: &Scratch, cause: &str) {
    assert_eq!(
        scratch.run("dump cache").exits(1).says("archive 18, group 1").says(cause).rows().len(),
        256
    );
}

#[test]
fn lying_lengths_and_bombs_cost_only_their_group() {
    let scratch = Scratch::new();
    let bomb = |compression, claimed: u32| {
        let mut stored = container(&vec![0; 1 << 20], compression);
        stored[5..9].copy_from_slice(&claimed.to_be_bytes());
        stored
    };
    for (stored, cause) in [
        (bomb(Compression::Gzip, u32::MAX), "256 MiB"),
        (bomb(Compression::Lzma, (256 << 20) + 1), "256 MiB"),
        (bomb(Compression::Gzip, 100), "corrupt"),
        (bomb(Compression::Bzip2, 100), "corrupt"),
        (bomb(Compression::Bzip2, 200 << 20), "corrupt"),
        (vec![0, 0x0F, 0xFF, 0xFF, 0xFF, 1, 2], "corrupt"),
    ] {
        let mut store = Store::new(&many(384), PLAIN);
        store.entries.insert((18, 1), stored);
        store.write_disk(&scratch.path("cache"));
        costs_one_group(&scratch, cause);
    }
}

#[test]
fn a_sector_loop_costs_only_its_group() {
    let scratch = Scratch::new();
    Store::new(&many(384), PLAIN).write_disk(&scratch.path("cache"));
    let first = fs::read(scratch.path("cache/main_file_cache.idx18")).unwrap()[11];
    let mut data = fs::read(scratch.path("cache/main_file_cache.dat2")).unwrap();
    data[520 * usize::from(first) + 6] = first;
    scratch.write("cache/main_file_cache.dat2", data);
    costs_one_group(&scratch, "corrupt sector");
}

#[test]
fn more_than_two_million_npcs_are_refused() {
    let scratch = Scratch::new();
    let groups: Vec<_> =
        (0..15_626).map(|id| Listed { id, crc: 0, files: (0..128).collect() }).collect();
    scratch.write("cache/255/18.dat", container(&table(&groups, PLAIN), Compression::None));
    scratch.run("dump cache").exits(2).says("limit of 2,000,000 NPCs");
}

proptest! {
    #![proptest_config(seeded(400))]

    /// Whatever a flipped byte does, it is no panic, and no change goes unreported.
    #[test]
    fn mutated_stores_are_read_or_reported(compression in 0..4usize, flips in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let compression = [Compression::None, Compression::Bzip2, Compression::Gzip, Compression::Lzma][compression];
        let (folder, npcs) = (tempfile::tempdir().unwrap(), many(40));
        let mut store = Store::new(&npcs, Packing { compression, ..PLAIN });
        let touches_table = flips[0].1 % 4 == 0;
        let entry = store.entries.get_mut(if touches_table { &(255, 18) } else { &(18, 0) }).unwrap();
        flips.iter().for_each(|(at, byte)| *at.get_mut(entry) ^= byte);
        store.write_disk(folder.path());
        if let Ok(cache) = Cache::open(folder.path()) {
            cache.iter().for_each(|npc| _ = npc.fields().count());
            let is_unchanged = cache.iter().map(|npc| npc.record()).eq(npcs.iter().map(|(_, record)| record));
            prop_assert!(is_unchanged || !cache.problems().is_empty());
        }
    }
}
