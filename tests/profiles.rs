//! Random definitions through each profile, and telling the profiles apart.

use std::collections::BTreeMap;

use npcstat::decoders::{Cache, Game, Npc, Profile};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::records::{params, record, text};
use crate::support::seeded;
use crate::support::store::{PLAIN, Store};
use crate::support::{Scratch, cells};

/// An opcode with its payload, and the field and the value that it must decode to.
fn encode(
    profile: Profile,
    choice: usize,
    ids: &[u16],
    name: &str,
) -> (Vec<u8>, &'static str, Value) {
    use Profile::*;
    let words = |ids: &[u16]| ids.iter().flat_map(|id| id.to_be_bytes()).collect::<Vec<_>>();
    let asset = |id: &u16| match profile {
        RsBig | RsMask | RsSmart if *id >= 0x7FFF => {
            (u32::from(*id) | 1 << 31).to_be_bytes().to_vec()
        }
        _ => id.to_be_bytes().to_vec(),
    };
    let assets = [vec![ids.len() as u8], ids.iter().flat_map(asset).collect()].concat();
    let mut string = text(name);
    *string.last_mut().unwrap() = if profile == Legacy { b'\n' } else { 0 };
    let (first, byte) = (ids[0], ids[0] as u8);
    let is_old_school = profile.game() == Game::OldSchool;
    let transform = |fallback: Option<u16>| {
        let last = ids.len() as u16 - 1;
        let count = if profile == RsSmart && last > 127 {
            words(&[last | 0x8000])
        } else {
            vec![last as u8]
        };
        let payload =
            [words(&[first, 65_535]), words(fallback.as_slice()), count, words(ids)].concat();
        (payload, json!({"varbit": first, "varp": null, "npcs": ids, "fallback": fallback}))
    };
    let (opcode, field, (payload, value)) = match choice {
        0 => (1, "models", (assets, json!(ids))),
        1 => (60, "head_models", (assets, json!(ids))),
        2 => (2, "name", (string, json!(name))),
        3 => (32, "option_3", (string, json!(name))),
        4 => (12, "size", (vec![byte], json!(byte))),
        5 => (95, "combat_level", (words(&[first]), json!(first))),
        6 => (100, "ambient", (vec![byte], json!(byte.cast_signed()))),
        7 => (40, "recolours", ([vec![1], words(&[first, 9])].concat(), json!([[first, 9]]))),
        8 => (93, "on_minimap", (vec![], json!(false))),
        9 => (106, "transform", transform(None)),
        10 if matches!(profile, RsMask | RsSmart | Osrs) => (
            102,
            "head_icon",
            (vec![4, 0, byte, 6], json!([{"slot": 2, "group": byte, "index": 5}])),
        ),
        10 => (102, "head_icon", (words(&[first]), json!(first))),
        _ if profile == Legacy => (3, "examine", (string, json!(name))),
        11 => (118, "transform", transform(Some(first))),
        12 if is_old_school => (77, "hitpoints", (words(&[first]), json!(first))),
        12 => (122, "health_bar_sprite", (asset(&first), json!(first))),
        13 if is_old_school => (114, "run_animation", (words(&[first]), json!(first))),
        13 => (114, "shadow_transparencies", (vec![byte, 255], json!([byte.cast_signed(), -1]))),
        _ => {
            let number = -i32::from(first);
            let payload =
                [&[2, 0, 1, 0, 0][..], &number.to_be_bytes(), &[1, 0, 0, 9], &string].concat();
            (249, "params", (payload, json!({"65536": number, "9": name})))
        }
    };
    ([vec![opcode], payload].concat(), field, value)
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Opcodes repeat, and the last wins.
    #[test]
    fn random_definitions_round_trip_through_each_profile(
        opcodes in prop::collection::vec((0..15usize, prop::collection::vec(0..65_535u16, 1..200), "[ -~ï€™é]{1,20}"), 0..12),
    ) {
        for &profile in Profile::ALL.iter().filter(|profile| **profile != Profile::LostCity) {
            let (mut bytes, mut expected) = (Vec::new(), BTreeMap::from([("params", json!({}))]));
            for (choice, ids, name) in &opcodes {
                let (opcode, field, value) = encode(profile, *choice, ids, name);
                bytes.extend(opcode);
                expected.insert(field, value);
            }
            bytes.push(0);
            let npc = Npc::decode(0, &bytes, profile).unwrap();
            let mut decoded: BTreeMap<_, _> = npc.fields().map(|(field, value)| (field, json!(value))).collect();
            decoded.insert("params", json!(npc.params().collect::<BTreeMap<_, _>>()));
            prop_assert_eq!(&decoded, &expected, "{}", profile);
            prop_assert_eq!(npc.name(), expected.get("name").and_then(Value::as_str));
        }
    }
}

#[test]
fn old_schools_attack_type_is_dumped_and_survives_into_the_estimate() {
    let scratch = Scratch::new();
    let npcs = vec![
        (1, record("Bog lord", 50, &[params(&[(26, 2), (5, 10)]), vec![74, 0, 40]].concat())),
        (2, record("Bog mage", 50, &params(&[(26, 4)]))),
    ];
    Store::old_school(&npcs).write_disk(&scratch.path("cache"));
    for command in ["dump cache", "estimate cache"] {
        let rows = scratch.rows(command);
        assert_eq!(
            [0, 1].map(|at| cells(&rows[at], "style melee_type")),
            ["melee crush", "magic _"]
        );
    }
    scratch.run("dump cache -o dump.csv").exits(0);
    assert_eq!(scratch.row("estimate --facts dump.csv --id 1")["melee_type"], "crush");
}

#[test]
fn one_telling_record_among_many_decides_the_profile() {
    let long_transform = [&[106, 0, 1, 0, 1, 0x80, 200][..], &[0; 402]].concat();
    let cases: [(Profile, bool, &[u8]); 7] = [
        (Profile::RsU16, true, &[1, 1, 0x9C, 0x40]),
        (Profile::RsBig, true, &[1, 1, 0x80, 0, 0x9C, 0x40]),
        (Profile::RsMask, true, &[102, 1, 0, 5, 1]),
        (Profile::RsSmart, true, &long_transform),
        (Profile::OsrsOld, false, &[102, 0, 5]),
        (Profile::Osrs, false, &[102, 1, 0, 5, 1]),
        (Profile::Osrs, false, &[74, 0, 5]),
    ];
    for (profile, in_archive_18, telling) in cases {
        let npcs = (0..2000)
            .map(|id| (id, record("Man", 2, if id == 1900 { telling } else { &[] })))
            .collect();
        let folder = tempfile::tempdir().unwrap();
        if in_archive_18 { Store::new(&npcs, PLAIN) } else { Store::old_school(&npcs) }
            .write_disk(folder.path());
        let cache = Cache::open(folder.path()).unwrap();
        assert_eq!((cache.profile(), cache.problems()), (profile, &[][..]));
    }
}
