//! What cache editors and private servers do to a cache that still plays well.

use std::fs;

use crate::support::records::{self, many, monster, record};
use crate::support::store::{Compression, PLAIN, Packing, Store, container, npc_files};
use crate::support::{Run, Scratch, cells};

fn dump(store: &Store, flags: &str) -> Run {
    let scratch = Scratch::new();
    store.write_disk(&scratch.path("cache"));
    scratch.run(&format!("dump cache {flags}"))
}

#[track_caller]
fn reads_quietly(store: &Store, count: usize) {
    let run = dump(store, "").exits(0);
    assert_eq!((run.rows().len(), run.err.lines().count()), (count, 1), "{}", run.err);
}

fn loose(records: &[Vec<u8>], surplus: &[u8]) -> Run {
    let scratch = Scratch::new();
    let [data, index] = npc_files(records).map(|file| [&file, surplus].concat());
    scratch.write("npc.dat", data).write("npc.idx", index).run("dump npc.dat --full")
}

#[test]
fn a_stale_crc_is_a_warning() {
    let mut store = Store::new(&vec![(0, monster("Old", 1, &[(5, 1)]))], PLAIN);
    store.entries.insert((18, 0), container(&monster("New", 1, &[(5, 1)]), Compression::Gzip));
    dump(&store, "").exits(0).says("warning: archive 18, group 0: stale CRC").prints("0,New,1");
}

#[test]
fn stale_lengths_digests_and_raw_crcs_are_not_trusted() {
    reads_quietly(&Store::new(&many(200), Packing { flags: 2 | 4 | 8, ..PLAIN }), 200);
}

#[test]
fn a_trailer_may_be_missing_or_differ() {
    let mut store = Store::new(&many(200), Packing { has_trailer: false, ..PLAIN });
    store.entries.get_mut(&(18, 1)).unwrap().extend([0xBE, 0xEF]);
    reads_quietly(&store, 200);
}

#[test]
fn compression_may_vary_between_groups() {
    let mut store = Store::default();
    for (group, compression) in
        (0..).zip([Compression::Bzip2, Compression::None, Compression::Lzma, Compression::Gzip])
    {
        store = store.with(18, [(group, many(128))], Packing { compression, ..PLAIN });
    }
    reads_quietly(&store, 512);
}

#[test]
fn an_absent_empty_or_broken_group_is_skipped_and_counted() {
    let scratch = Scratch::new();
    let mut store = Store::new(&many(512), PLAIN);
    store.entries.remove(&(18, 0));
    store.entries.insert((18, 1), Vec::new());
    store.write_disk(&scratch.path("cache"));
    let mut index = fs::read(scratch.path("cache/main_file_cache.idx18")).unwrap();
    index[6 * 2 + 3] = 0x7F;
    scratch.write("cache/main_file_cache.idx18", index);
    let run = scratch
        .run("info cache")
        .exits(1)
        .says("partly downloaded")
        .says("group 2: corrupt sector");
    assert_eq!(cells(&run.rows()[0], "npcs bad_groups"), "128 3");
}

#[test]
fn a_group_that_the_table_does_not_list_is_ignored() {
    let mut store = Store::new(&many(128), PLAIN);
    store.entries.insert((18, 1), store.entries[&(18, 0)].clone());
    reads_quietly(&store, 128);
}

#[test]
fn a_file_of_no_bytes_is_an_absent_npc() {
    let mut npcs = many(3);
    npcs[1].1.clear();
    reads_quietly(&Store::new(&npcs, PLAIN), 2);
}

#[test]
fn unrelated_archives_may_be_unparsable() {
    let mut store = Store::new(&many(5), PLAIN);
    store.entries.extend([((255, 7), vec![9; 40]), ((7, 0), vec![9; 40]), ((255, 2), vec![9; 40])]);
    reads_quietly(&store, 5);
}

#[test]
fn records_of_another_build_are_read_with_a_forced_profile() {
    let store = Store::new(&vec![(0, record("Imp", 2, &[74, 0, 9]))], PLAIN);
    dump(&store, "").exits(1).says("try --profile");
    assert_eq!(dump(&store, "--profile osrs").exits(0).rows()[0]["attack"], "9");
}

#[test]
fn a_server_only_opcode_stops_its_record_and_a_private_key_keeps_its_number() {
    let npcs =
        vec![(0, record("Imp", 2, &[200, 1, 12, 3])), (1, monster("Man", 2, &[(65_400, 7)]))];
    let rows = dump(&Store::old_school(&npcs), "--full")
        .exits(1)
        .says("NPC 0 (archive 2, group 9): unknown opcode 200 at byte 8")
        .rows();
    assert_eq!(
        (cells(&rows[0], "name size"), cells(&rows[1], "params")),
        ("Imp _".into(), r#"{"65400":7}"#.into())
    );
}

#[test]
fn surplus_bytes_in_npc_dat_and_npc_idx_are_ignored() {
    assert_eq!(loose(&[records::legacy("Man", 2)], &[0, 5, 1, 2, 3]).exits(0).rows().len(), 1);
}

#[test]
fn old_school_records_in_an_npc_dat_may_have_line_feeds_and_a_watermark() {
    let row = &loose(&[b"\x02Man\n\x12\x00\x07\x70Packed by us\n\x5f\x00\x02\x00".to_vec()], &[])
        .exits(0)
        .rows()[0];
    assert_eq!(cells(row, "name category combat_level"), "Man 7 2");
}

#[test]
fn a_transform_that_is_one_id_short_is_reported() {
    let short = b"\x02Man\n\x6a\x00\x01\xff\xff\x02\x00\x05\x00\x06\x00".to_vec();
    let run = loose(&[short, records::legacy("Imp", 2)], &[])
        .exits(1)
        .says("NPC 0: opcode 106 at byte 5 runs past");
    assert_eq!(run.rows()[1]["name"], "Imp");
}

#[test]
fn a_git_lfs_pointer_is_recognised() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 876000000\n";
    let scratch = Scratch::new();
    scratch.write("sample-input/cache/main_file_cache.dat2", pointer);
    scratch.run("dump sample-input/cache").exits(2).says("Git LFS pointer");
}

#[test]
fn an_npc_changed_in_server_code_shows_the_caches_value_until_a_fact_says_otherwise() {
    let scratch = Scratch::new();
    scratch.write("edits.csv", "id,combat_level\n20,99\n");
    assert_eq!(scratch.row("dump sample-input/cache --id 20")["combat_level"], "62");
    assert_eq!(
        scratch.row("estimate sample-input/cache --facts edits.csv --id 20")["combat_level"],
        "99"
    );
}
