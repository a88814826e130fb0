//! `audit`, and accepting, keeping and ignoring its findings.

use crate::support::records::record;
use crate::support::store::{PLAIN, Store};
use crate::support::{Scratch, cells};

const AUDIT: &str =
    "audit sample-server --known sample-input/wiki/old-school-levels.csv --known known.csv";
const PALADIN: &str = "sample-server/data/npcs/combatdefs/paladin.json";

fn sample() -> Scratch {
    let scratch = Scratch::without_almanac();
    scratch.write("known.csv", "name,level,hp,defence\nPaladin,62,57,54\n");
    scratch
}

fn findings(scratch: &Scratch, line: &str, columns: &str) -> Vec<String> {
    scratch.run(line).rows().iter().map(|row| cells(row, columns)).collect()
}

#[test]
fn a_finding_has_its_place_and_what_the_file_should_say() {
    let scratch = sample();
    let before = scratch.edit(PALADIN, "570", "5700").files("sample-server");
    let run = scratch.run(&format!("{AUDIT} --id 20")).exits(1);
    assert!(run.out.starts_with("id,name,combat_level,rule,field,held,expected,source,safe,effect,file,line,key,should_read,reason,custom,in_play\n"));
    assert_eq!(
        cells(&run.rows()[0], "rule field held expected safe line key should_read"),
        "differs hitpoints 570 57 false 3 hitpoints 570"
    );
    assert!(scratch.files("sample-server") == before);
    let sync = AUDIT.replace("audit", "sync");
    scratch.run(&format!("{sync} --accept safe --write")).exits(0);
    scratch.run(&format!("{AUDIT} --id 20")).exits(1);
    scratch.run(&format!("{sync} --accept differs --write")).exits(0);
    scratch.run(&format!("{AUDIT} --id 20")).exits(0);
}

#[test]
fn with_no_other_source_a_value_is_judged_by_its_own_levels() {
    let scratch = sample();
    scratch.edit("sample-server/data/npcs/combatdefs/hellhound.json", "1160", "8120");
    let run = scratch
        .run("audit sample-server --id 49")
        .exits(1)
        .says("were not compared with the real game")
        .says("--known FILE");
    assert_eq!(cells(&run.rows()[0], "rule field safe"), "contradiction hitpoints false");
}

#[test]
fn nothing_is_derived_from_a_doubted_value() {
    let scratch = sample();
    let path = "sample-server/data/npcs/combatdefs/abyssal_demon.json";
    scratch.write(path, r#"{"ids": [1615], "combatLevels": {"ATTACK": 300, "STRENGTH": 300, "DEFENSE": 5, "RANGE": 1, "MAGE": 1}}"#);
    let mut rules = findings(&scratch, &format!("{AUDIT} --id 1615"), "rule");
    rules.sort();
    assert_eq!(rules, ["differs", "differs", "differs", "gap", "gap"]);
    scratch.run(&format!("{} --write", AUDIT.replace("audit", "sync"))).exits(0);
    let record: serde_json::Value = serde_json::from_str(&scratch.read(path)).unwrap();
    assert!(
        (80..90).contains(&record["maxHit"].as_i64().unwrap())
            && record["combatLevels"]["ATTACK"] == 300
    );
}

#[test]
fn a_combat_level_that_a_designer_set_is_no_mistake() {
    let scratch = sample();
    let record = |id, name, level, health, own| {
        format!(
            r#"{{"id": {id}, "name": "{name}", "combatLevel": {level}, "hitpoints": {health}, "stats": [{own}, {own}, {own}, 1, 1]}}"#
        )
    };
    let records = [
        record(1, "Guard", 1337, 22, 19),
        record(2, "Statue", 1, 450, 300),
        record(3, "Hydra", 900, 1000, 600),
        record(4, "Gnome", 800, 20, 18),
    ];
    scratch.write("own/npc_defs.json", format!("[{}]", records.join(",")));
    scratch.write(
        "known.csv",
        "id,name,level,hp,attack,strength,defence\n3,Hydra,194,300,100,100,100\n",
    );
    assert_eq!(findings(&scratch, "audit own --known known.csv", "rule field"), ["gap max_hit"; 4]);
}

#[test]
fn keep_and_ignore_silence_a_finding_and_an_idle_keep_is_reported() {
    let scratch = sample();
    scratch.edit(PALADIN, "570", "5700").write("keep.csv", "id,hp,speed\n20,keep,keep\n");
    scratch.write("sample-server/npcstat.toml", "npcstat_project = 1\nignore = [\"gap\"]\n");
    scratch
        .run(&format!("{AUDIT} --id 20 --corrections keep.csv"))
        .exits(0)
        .says("`keep` matches nothing for the attack_speed");
    scratch
        .run(&format!(
            "{} --corrections keep.csv --accept all --write",
            AUDIT.replace("audit", "sync")
        ))
        .exits(0);
    assert!(scratch.read(PALADIN).contains("5700"));
    scratch
        .write(
            "sample-server/npcstat.toml",
            "npcstat_project = 1\nignore = [\"gap\", \"differs\"]\n",
        )
        .run(&format!("{AUDIT} --id 20"))
        .exits(0);
    scratch
        .edit("sample-server/npcstat.toml", "differs", "difers")
        .run(AUDIT)
        .exits(2)
        .says("did you mean differs?");
    scratch.run("sync sample-server --accept filer").exits(2).says("did you mean filler?");
}

#[test]
fn filler_and_another_unit_wait_for_consent() {
    let scratch = sample();
    let record = |id: u32| {
        let (level, name) = (
            20 + 5 * id,
            format!("{}{}", char::from(b'a' + (id % 26) as u8), char::from(b'a' + (id / 26) as u8)),
        );
        let health = match id % 4 {
            0 => level,
            1 => 9990,
            _ => 10 * level,
        };
        format!(
            r#"{{"id": {id}, "name": "{name}", "combat": {level}, "attackable": true, "hitpoints": {health}, "maxHit": 0, "attackSpeed": 4, "attackBonus": 0, "defenceMelee": 0, "defenceRange": 0, "defenceMage": 0}}"#
        )
    };
    let file = "ruse/npc_definitions.json";
    scratch.write(file, format!("[{}]", (0..60).map(record).collect::<Vec<_>>().join(",\n")));
    let values = |id: usize| {
        let records: serde_json::Value = serde_json::from_str(&scratch.read(file)).unwrap();
        ["hitpoints", "maxHit"].map(|key| records[id][key].as_i64().unwrap())
    };
    assert_eq!(scratch.run("audit ruse --format table").out.matches(" unit ").count(), 1);
    scratch.run("sync ruse --write").exits(0).prints(" filler");
    assert_eq!(
        (values(16), values(5)[0]),
        ([100, 0], 9990),
        "no hit in life points goes beside hitpoints"
    );
    scratch.run("sync ruse --accept unit,filler --write").exits(0);
    assert!(values(16)[0] == 1000 && values(16)[1] > 50 && values(5)[0] < 900);
}

#[test]
fn a_value_is_mended_though_its_record_serves_a_lookalike_or_a_bystander() {
    let npcs = [("Ram", 20), ("Ewe", 20), ("Ram", 20), ("Shepherd", 0)];
    let npcs = (1..).zip(npcs).map(|(id, (name, level))| (id, record(name, level, &[]))).collect();
    let scratch = Scratch::new();
    Store::new(&npcs, PLAIN).write_disk(&scratch.path("own/cache"));
    scratch.write("known.csv", "name,level,hp\nRam,20,24\n");
    for (file, ids) in [("flock", "1, 2"), ("field", "3, 4")] {
        scratch.write(
            &format!("own/data/npcs/combatdefs/{file}.json"),
            format!(r#"{{"ids": [{ids}], "hitpoints": 180, "attackStyle": "MELEE"}}"#),
        );
    }
    scratch.run("sync own --known known.csv --accept all --write").exits(0);
    scratch.run("audit own --known known.csv").exits(0);
    let health = |file: &str| {
        let text = scratch.read(&format!("own/data/npcs/combatdefs/{file}.json"));
        serde_json::from_str::<serde_json::Value>(&text).unwrap()["hitpoints"].as_i64().unwrap()
    };
    assert_eq!(["flock", "ram_npc1", "field"].map(health), [180, 240, 240]);
}

#[test]
fn low_health_that_the_levels_bear_out_is_in_no_other_unit() {
    let scratch = sample();
    let path = "sample-server/data/npcs/combatdefs/hellhound.json";
    scratch.write(path, r#"{"ids": [49], "hitpoints": 120, "attackStyle": "MELEE", "combatLevels": {"ATTACK": 130, "STRENGTH": 130, "DEFENSE": 138, "RANGE": 1, "MAGE": 1}}"#);
    scratch.run("sync sample-server --id 49 --write").exits(0);
    assert!(scratch.read(path).contains("maxHit"));

    scratch.run("sync sample-server --undo --write").exits(0);
    scratch.edit(path, "138", "102").edit(path, "130", "105").edit(path, "130", "104");
    scratch.run("sync sample-server --id 49 --write").exits(0).says("looks ten times off");
    assert!(!scratch.read(path).contains("maxHit"));
}

#[test]
fn an_accepted_finding_that_stays_is_not_said_to_wait_for_consent() {
    let scratch = sample();
    let run = scratch
        .run("sync sample-server --id 13447 --accept all --grade exact")
        .prints("findings that cannot be fixed");
    assert!(!run.out.contains("wait for --accept"));
}
