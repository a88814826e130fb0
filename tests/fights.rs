//! What is written is what the fight uses: ratings, twins, overriding files and new records.

use std::fs;

use crate::support::{Scratch, number};

const MONSTERS: &str = "id,name,level,hp,max hit,style,attack,strength,defence,ranged,magic,melee_attack,stab_defence,slash_defence,crush_defence,magic_defence,ranged_defence\n\
    20,Paladin,62,57,8,melee,54,54,54,1,1,20,87,84,76,-10,79\n1615,Abyssal demon,124,150,8,melee,97,67,135,1,1,0,20,20,20,0,20\n";
const TEXT: &str = "matrix/data/npcs/unpackedCombatDefinitionsList.txt";
const TWIN: &str = "matrix/data/npcs/packedCombatDefinitions.ncd";
const MATRIX: &str = "sync matrix --cache sample-input/cache --known known.csv --write";

#[test]
fn ratings_give_old_schools_chances_by_the_servers_own_rolls() {
    let scratch = Scratch::new();
    let rows = scratch
        .write("known.csv", MONSTERS)
        .rows("estimate --facts known.csv --known known.csv --rolls matrix-718");
    // A player of level 99 with +130 to slash and +260 against it hits these 78% and 72% of the time in
    // Old School, and is hit 8% and 10% of the time. In Matrix, a slash meets the slot for crush.
    for (row, [to_hit, to_be_hit]) in rows.iter().zip([[0.78, 0.08], [0.72, 0.10]]) {
        assert!(
            ((99.0 + 130.0) / (2.0 * number(row, "crush_defence_rating")) - to_hit).abs() < 0.1,
            "{row:?}"
        );
        assert!(
            (number(row, "melee_attack_rating") / (99.0 + 2.0 * 260.0) - to_be_hit).abs() < 0.1,
            "{row:?}"
        );
    }
}

/// The packed form of `20 - HEALTH 1 2 3 5 1 60 HIT MELEE -1 -1 PASSIVE`.
fn packed(health: u16, hit: u16) -> Vec<u8> {
    [
        &[0, 20][..],
        &health.to_be_bytes(),
        &[0, 1, 0, 2, 0, 3, 5, 1, 0, 0, 0, 60],
        &hit.to_be_bytes(),
        &[0, 255, 255, 255, 255, 0],
    ]
    .concat()
}

fn matrix() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("known.csv", MONSTERS)
        .write(TEXT, "20 - 1 1 2 3 5 1 60 0 MELEE -1 -1 PASSIVE\n")
        .write(TWIN, packed(1, 0));
    scratch.write("matrix/data/npcs/unpackedBonuses.txt", "1 - 9 0 0 9 9 9 9 9 9 9\n");
    scratch
}

#[test]
fn a_twin_follows_its_text_and_ratings_wait_for_the_rolls() {
    let scratch = matrix();
    let before = scratch.files("matrix");
    scratch.run(MATRIX).exits(0).prints("no ratings are judged or written");
    assert_eq!(fs::read(scratch.path(TWIN)).unwrap(), packed(570, 80));
    scratch.run(&format!("{MATRIX} --rolls matrix-718")).exits(0);
    assert!(scratch.read("matrix/data/npcs/unpackedBonuses.txt").contains("\n20 - 72 "));
    scratch.run("sync matrix --undo --write").exits(0);
    assert!(scratch.files("matrix") == before);
}

#[test]
fn a_twin_that_is_damaged_or_disagrees_stops_the_run() {
    for (twin, message) in [
        (packed(1, 0)[1..].to_vec(), "is damaged"),
        (packed(9, 0), "disagree on 1 NPC"),
        (Vec::new(), "disagree"),
    ] {
        let scratch = matrix();
        let before = scratch.write(TWIN, twin).files("matrix");
        scratch.run(MATRIX).exits(2).says("packedCombatDefinitions.ncd").says(message);
        assert!(scratch.files("matrix") == before);
    }
}

#[test]
fn a_value_that_the_engine_would_wrap_is_refused() {
    let scratch = Scratch::new();
    scratch
        .write("root/scripts/a.npc", "[imp]\nname=Imp\nvislevel=70\n")
        .write("fix.csv", "name,hp\nImp,575\n");
    scratch.run("sync root --corrections fix.csv --write").exits(1).says("575 is refused");
    assert!(!scratch.read("root/scripts/a.npc").contains("575"));
}

#[test]
fn a_value_goes_to_the_file_that_wins_under_its_remapped_id() {
    let scratch = Scratch::new();
    let main = r#"[{"id": 1, "name": "Imp", "combat-level": 7, "attackable": true, "hitpoints-level": 5}]"#;
    scratch
        .write("root/data/def/npc/npc_definitions.json", main)
        .write("root/data/def/npc/oldtonew.txt", "1=70\n");
    let keys = "attack_level strength_level defence_level ranged_level magic_level"
        .split(' ')
        .map(|key| format!(", \"{key}\": 1"));
    let own = format!(
        r#"{{"name": "Imp", "combat_level": 7, "hitpoints": 5{}}}"#,
        keys.collect::<String>()
    );
    scratch.write("root/data/def/monsters-json/70.json", &own);
    scratch
        .write("table.csv", "id,hp\n70,8\n")
        .run("export table.csv root --overwrite --write")
        .exits(0);
    assert_eq!(scratch.read("root/data/def/npc/npc_definitions.json"), main);
    assert_eq!(
        scratch.read("root/data/def/monsters-json/70.json"),
        own.replace("ts\": 5", "ts\": 8")
    );
}

#[test]
fn a_spawn_gets_the_rating_without_which_its_hit_cannot_land() {
    let scratch = Scratch::new();
    scratch
        .write("known.csv", MONSTERS)
        .write("pi/npc.cfg", "npc = 20\tPaladin\t62\t57\nnpc = 1615\tAbyssal_demon\t124\t9\n");
    scratch.write("pi/spawn-config.cfg", "spawn = 20\t1\t1\t0\t1\t0\t0\t0\tPaladin\n");
    scratch.run("sync pi --known known.csv --spawned --accept all --write").exits(0);
    assert_eq!(
        scratch.read("pi/spawn-config.cfg"),
        "spawn = 20\t1\t1\t0\t1\t8\t113\t140\tPaladin\n"
    );
    assert!(scratch.read("pi/npc.cfg").ends_with("124\t9\n"), "it is not spawned");
}

#[test]
fn no_table_is_made_that_would_take_an_animation_away() {
    let scratch = Scratch::new();
    scratch
        .write("root/npcs/combat/20.npc.json", r#"{"id": 20, "aggressionDistance": 4}"#)
        .write("table.csv", MONSTERS);
    scratch.run("export table.csv root --write").exits(0);
    let text = scratch.read("root/npcs/combat/20.npc.json");
    assert!(text.contains("\"hitpoints\": 57") && !text.contains("attackDefinitions"), "{text}");
}

#[test]
fn a_monster_gets_a_record_of_its_own_with_consent() {
    let scratch = Scratch::new();
    let folder = "sample-server/data/npcs/combatdefs";
    scratch.edit(&format!("{folder}/hellhound.json"), "49", "49, 8349");
    let before = scratch.files("sample-server");
    scratch.run("sync sample-server --write").exits(0);
    assert_eq!(scratch.files(folder).len(), 10);
    scratch.run("sync sample-server --accept missing --write").exits(0);
    assert!(!scratch.read(&format!("{folder}/hellhound.json")).contains("8349"));
    for name in ["tormented_demon_npc8349", "nex_npc13447"] {
        let record: serde_json::Value =
            serde_json::from_str(&scratch.read(&format!("{folder}/{name}.json"))).unwrap();
        assert!(
            record["hitpoints"].as_i64() > Some(1000)
                && record["combatLevels"].as_object().unwrap().len() == 5
        );
    }
    scratch.run("sync sample-server --undo --write").exits(0);
    assert!(scratch.files("sample-server") == before);
}

#[test]
fn a_new_record_that_stays_in_melee_is_named_and_not_counted_as_right() {
    let scratch = matrix();
    scratch.write("fix.csv", "id,style\n1,magic\n");
    let line = "sync matrix --cache sample-input/cache --rolls matrix-718 --facts fix.csv --id 1";
    scratch
        .run(&format!("{line} --accept missing --write"))
        .says("the new record of Man (NPC 1): style not written, as it has no projectile")
        .prints("0 of 1 now, and 0 after");
    scratch.run(line).prints("0 of 1 now, and 0 after");
}

#[test]
fn a_corrected_style_is_in_a_new_record_at_once() {
    let scratch = matrix();
    scratch.write("fix.csv", "id,style\n1,magic\n");
    let line = format!("{MATRIX} --corrections fix.csv --id 1");
    scratch.run(&line).exits(0);
    assert!(scratch.read(TEXT).contains("MAGE"));
    scratch.run(&line).prints("nothing to change");
}

#[test]
fn a_split_record_gets_corrected_levels_beside_a_kept_one() {
    let scratch = Scratch::new();
    let folder = "sample-server/data/npcs/combatdefs";
    scratch.edit(&format!("{folder}/hellhound.json"), "49", "49, 8349");
    scratch.write("fix.csv", "id,attack,defence\n8349,255,keep\n");
    scratch.run("sync sample-server --corrections fix.csv --id 8349 --write").exits(0);
    let text = scratch.read(&format!("{folder}/tormented_demon_npc8349.json"));
    assert!(text.contains("\"ATTACK\": 255") && text.contains("\"DEFENSE\": 102"), "{text}");
}

#[test]
fn ratings_that_follow_a_correction_stay_without_its_file() {
    let scratch = matrix();
    scratch.write("fix.csv", "id,hitpoints\n20,20\n");
    let sync = "sync matrix --cache sample-input/cache --rolls matrix-718 --id 20";
    scratch.run(&format!("{sync} --corrections fix.csv --write")).exits(0);
    scratch.run(&format!("{sync} --check")).exits(0);
}
