//! Caches that servers have repacked in a format of their own.

use std::io::{Cursor, Write};

use npcstat::decoders::Cache;
use proptest::prelude::*;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

use crate::support::records::{legacy, many};
use crate::support::store::{Compression, PLAIN, Store, container, jag, npc_files, table};
use crate::support::{Scratch, cells, seeded};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Operand {
    Bytes(usize),
    List(usize),
    Text,
}

/// Opcodes of the legacy profile, each with the share of records that have it.
const USUAL: [(u8, Operand, f64); 11] = [
    (1, Operand::List(2), 0.95),
    (3, Operand::Text, 0.5),
    (12, Operand::Bytes(1), 0.3),
    (13, Operand::Bytes(2), 0.9),
    (17, Operand::Bytes(8), 0.6),
    (30, Operand::Text, 0.5),
    (40, Operand::List(4), 0.4),
    (60, Operand::List(2), 0.4),
    (93, Operand::Bytes(0), 0.2),
    (97, Operand::Bytes(2), 0.2),
    (103, Operand::Bytes(2), 0.1),
];

fn name(id: usize) -> String {
    format!("Beast {id}")
}

fn records(changes: &[(u8, Operand, f64)], terminator: u8, seed: u64) -> Vec<Vec<u8>> {
    let mut opcodes =
        [changes, &USUAL, &[(2, Operand::Text, 1.0), (95, Operand::Bytes(2), 1.0)]].concat();
    opcodes.sort_by_key(|(number, ..)| *number);
    opcodes.dedup_by_key(|(number, ..)| *number);
    let mut random = Random::seed_from_u64(seed);
    let record = |id: usize| {
        let mut record = Vec::new();
        for &(number, operand, share) in &opcodes {
            let count = random.random_range(1..5);
            let noise: Vec<u8> = (0..32).map(|_| random.random::<u8>()).collect();
            let payload = match (number, operand) {
                (2, _) => [name(id).as_bytes(), &[terminator]].concat(),
                (95, _) => (id as u16).to_be_bytes().to_vec(),
                (_, Operand::Bytes(bytes)) => noise[..bytes].to_vec(),
                (_, Operand::List(bytes)) => [&[count as u8], &noise[..count * bytes]].concat(),
                (_, Operand::Text) => noise[..3 * count]
                    .iter()
                    .map(|byte| b'a' + byte % 26)
                    .chain([terminator])
                    .collect(),
            };
            if random.random_bool(share) {
                record.extend([vec![number], payload].concat());
            }
        }
        [record, vec![0]].concat()
    };
    (0..400).map(record).collect()
}

fn packed(records: &[Vec<u8>], cut: usize) -> Scratch {
    let ([data, index], scratch) = (npc_files(records), Scratch::new());
    scratch.write("own/npc.dat", &data[cut..]).write("own/npc.idx", index);
    scratch
}

fn change() -> impl Strategy<Value = (u8, Operand, f64)> {
    let number = prop_oneof![
        prop::sample::select(&[1, 13, 17, 40, 60, 93, 97, 103][..]),
        4..12u8,
        200..249u8
    ];
    let operand = prop_oneof![
        (0..7usize).prop_map(Operand::Bytes),
        prop::sample::select(&[1, 2, 4][..]).prop_map(Operand::List),
        Just(Operand::Text)
    ];
    (number, operand, prop::sample::select(&[0.05, 0.4, 1.0][..]))
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_random_dialect_gives_back_every_name_and_combat_level(changes in prop::collection::vec(change(), 1..=3), ends_in_zero: bool, lacks_count: bool, seed: u64) {
        let scratch = packed(&records(&changes, if ends_in_zero { 0 } else { b'\n' }, seed), 2 * usize::from(lacks_count));
        let cache = Cache::open(scratch.path("own")).unwrap();
        prop_assert_eq!(cache.problems().iter().find(|problem| problem.is_damage()), None);
        let read: Vec<_> = cache.iter().map(|npc| (npc.name().map(str::to_owned), npc.combat_level())).collect();
        prop_assert!(read.into_iter().eq((0..400).map(|id| (Some(name(id)), Some(id as u16)))), "{:?}", cache.differences());
    }

    #[test]
    fn random_damage_is_never_explained_as_a_dialect(flips in prop::sample::select(&[30, 100, 600][..]), seed: u64) {
        let (mut records, mut random) = (records(&[], b'\n', seed), Random::seed_from_u64(seed));
        for _ in 0..flips {
            let record = &mut records[random.random_range(0..400)];
            let at = random.random_range(0..record.len());
            record[at] = if seed % 2 == 0 { random.random() } else { record[at] ^ (1 << random.random_range(0..8)) };
        }
        let cache = Cache::open(packed(&records, 0).path("own")).unwrap();
        prop_assert_eq!(cache.differences(), []);
        prop_assert!(cache.problems().iter().any(|problem| problem.is_damage()));
    }
}

#[test]
fn one_line_tells_of_a_dialect_and_a_skipped_opcode_has_no_meaning() {
    let scratch =
        packed(&records(&[(103, Operand::Bytes(1), 1.0), (5, Operand::Text, 1.0)], b'\n', 1), 2);
    let run = scratch.run("dump own --full").exits(0);
    assert_eq!(run.err.matches("custom format").count(), 1);
    assert!(run.rows().iter().all(|row| row["turn_speed"].is_empty()));
    let expected = "npc.dat lacks its count (400 records); opcode 5 has a string, and is skipped (400 records); \
                    opcode 103 has 1 byte, and is skipped (400 records)";
    assert_eq!(scratch.row("info own")["dialect"], expected);
}

#[test]
fn of_two_operands_that_fit_the_one_that_keeps_the_stats_is_taken() {
    // Opcode 94 always stands before the combat level, which may as well be its operand.
    let scratch = packed(&records(&[(94, Operand::Bytes(0), 1.0)], b'\n', 1), 0);
    let run = scratch.run("dump own --id 62").exits(0).says("opcode 94 has no operand");
    assert_eq!(run.rows()[0]["combat_level"], "62");
}

#[test]
fn random_bytes_are_refused_with_what_was_tried() {
    let mut random = Random::seed_from_u64(1);
    let noise: Vec<Vec<u8>> =
        (0..500).map(|_| (0..60).map(|_| random.random::<u8>()).collect()).collect();
    packed(&noise, 0).run("dump own").exits(2).says("tried headers");
    let closed: Vec<Vec<u8>> = noise.iter().map(|record| [record, &[0][..]].concat()).collect();
    packed(&closed, 0).run("dump own").exits(2).says("tried headers");
}

#[test]
fn lost_citys_two_halves_open_as_one_cache() {
    let params = |values: &[(u32, i32)]| {
        let entries =
            values.iter().flat_map(|(key, value)| [(key << 8).to_be_bytes(), value.to_be_bytes()]);
        [249, values.len() as u8].into_iter().chain(entries.flatten()).collect::<Vec<u8>>()
    };
    let man =
        [params(&[(70, -21), (71, -21), (72, -21), (73, -21), (74, -21)]), b"\xfaman\n\0".to_vec()]
            .concat();
    let paladin =
        [vec![77, 0, 57, 74, 0, 54], params(&[(70, 87), (75, 22), (80, 5), (5, 9)]), vec![0]]
            .concat();
    let ([data, index], scratch) = (npc_files(&[man, paladin]), Scratch::new());
    scratch.write("root/pack/server/npc.dat", data).write("root/pack/server/npc.idx", index);
    scratch.write("root/pack/client/config", jag(&[legacy("Man", 2), legacy("Paladin", 62)], true));
    for path in ["root", "root/pack/server/npc.dat"] {
        let row = scratch.row(&format!("dump {path} --id 1"));
        assert_eq!(
            cells(&row, "name hitpoints attack stab_defence melee_strength attack_speed"),
            "Paladin 57 54 87 22 5"
        );
    }
}

#[test]
fn a_group_that_is_listed_twice_is_read_by_its_crc() {
    for place in [1, 2] {
        let (mut store, scratch) = (Store::new(&many(300), PLAIN), Scratch::new());
        let mut listed = store.tables[&18].clone();
        listed.insert(place, crate::support::store::Listed { id: 1, crc: 0, files: vec![0, 5] });
        store.entries.insert((255, 18), container(&table(&listed, PLAIN), Compression::None));
        store.write_disk(&scratch.path("cache"));
        assert_eq!(scratch.run("dump cache").exits(0).says("lists it twice").rows().len(), 300);
    }
}

#[test]
fn a_whole_npc_group_is_read_without_idx255() {
    let scratch = Scratch::new();
    Store::old_school(&many(300)).write_disk(&scratch.path("cache"));
    let clean = scratch.run("dump cache").out;
    std::fs::remove_file(scratch.path("cache/main_file_cache.idx255")).unwrap();
    assert_eq!(scratch.run("dump cache").exits(0).says("taken to have the ids from 0").out, clean);
}

#[test]
fn npc_dat_is_read_inside_a_zip() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in
        ["config/npc.dat", "config/NPC.idx"].into_iter().zip(npc_files(&[legacy("Man", 2)]))
    {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    assert_eq!(
        Scratch::new().write("npcs.zip", zip.finish().unwrap().into_inner()).row("dump npcs.zip")["name"],
        "Man"
    );
}
