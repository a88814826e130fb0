//! A whole monster in one row, and traits.

use serde_json::{Value, json};

use crate::support::{Scratch, cells};

const DEFS: &str = "elvarg/data/definitions/npc_defs.json";
const CORRECTIONS: &str = "elvarg/npcstat-corrections.csv";

fn elvarg() -> Scratch {
    let scratch = Scratch::new();
    let demon = json!({"id": 415, "name": "Abyssal demon", "attackable": true, "combatLevel": 124, "hitpoints": 150, "maxHit": 8,
        "attackSpeed": 4, "aggressive": true, "stats": [97, 67, 135, 1, 1, 0, 0, 0, 0, 0, 20, 20, 20, 0, 20, 0, 0, 0]});
    scratch.write(DEFS, format!("{:#}", json!([demon])));
    scratch
}

fn record(scratch: &Scratch, id: u32, keys: &str) -> String {
    let records: Vec<Value> = serde_json::from_str(&scratch.read(DEFS)).unwrap();
    let own = records.iter().find(|record| record["id"] == id).unwrap();
    keys.split(' ').map(|key| own[key].to_string()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_real_monster_is_added_as_it_is_however_new() {
    for row in ["8061,Vorkath,732", "8061,Vorkath,"] {
        let scratch = elvarg();
        scratch.write(CORRECTIONS, format!("id,name,combat_level\n{row}\n"));
        scratch.run("sync elvarg --era 2014 --write").exits(0).prints("give it a projectile");
        assert_eq!(record(&scratch, 8061, "hitpoints size combatLevel"), "750 7 732");
        scratch.run("sync elvarg --era 2014 --check").exits(0);
    }
}

#[test]
fn like_makes_a_new_or_an_old_monster_and_the_other_cells_apply_on_top() {
    let scratch = elvarg();
    let before = scratch.read(DEFS);
    scratch.write(CORRECTIONS, "id,name,like,hitpoints,max_hit\n15700,Bog king,General Graardor,x2,\n415,,General Graardor,,20\n");
    scratch.run("sync elvarg --write").exits(0);
    assert_eq!(
        record(&scratch, 15700, "name hitpoints maxHit size combatLevel aggressive"),
        "\"Bog king\" 510 60 4 624 true"
    );
    assert_eq!(record(&scratch, 415, "hitpoints maxHit combatLevel"), "255 20 124");
    scratch.write(CORRECTIONS, "id,name,like\n").run("sync elvarg --write").exits(0);
    assert_eq!(scratch.read(DEFS), before);
    scratch
        .write(CORRECTIONS, "id,name,like\n9,Bog,Goblin\n")
        .run("sync elvarg")
        .exits(2)
        .says("several monsters are called Goblin");
    scratch
        .write(CORRECTIONS, "id,name,like\n9,Bog,General Grardor\n")
        .run("sync elvarg")
        .exits(2)
        .says("did you mean");
}

#[test]
fn a_kill_time_may_be_a_share_and_applies_on_top_of_like() {
    let scratch = elvarg();
    let seconds = |id: u32| {
        scratch.row(&format!("balance elvarg --id {id}"))["kill_time"].parse::<f64>().unwrap()
    };
    let before = seconds(415);
    scratch.write(
        CORRECTIONS,
        "id,name,like,kill_time\n415,,,x2\n15700,Bog king,General Graardor,300\n",
    );
    for _ in 0..2 {
        scratch.run("sync elvarg --write").exits(0);
        assert!((seconds(415) / before - 2.0).abs() < 0.1 && (seconds(15700) - 300.0).abs() < 15.0);
    }
}

#[test]
fn a_designed_boss_is_aggressive_unless_its_row_says_otherwise() {
    let scratch = elvarg();
    scratch.write(
        CORRECTIONS,
        "id,name,combat_level,aggressive\n15700,Bog king,450,\n15701,Bog queen,450,No\n",
    );
    scratch.run("sync elvarg --write").exits(0);
    assert_eq!([15700, 15701].map(|id| record(&scratch, id, "aggressive")), ["true", "null"]);
}

#[test]
fn an_existing_trait_is_judged_only_under_field_and_its_fix_is_never_safe() {
    let scratch = elvarg();
    scratch.run("audit elvarg").exits(0);
    let found = scratch.run("audit elvarg --field traits").exits(1).rows();
    assert_eq!(cells(&found[0], "field should_read safe"), "aggressive false false");
    scratch.run("sync elvarg --field traits --accept safe --check").exits(0);
    scratch.run("sync elvarg --field aggressive --accept all --write").exits(0);
    scratch.run("sync elvarg --check").exits(0);
    assert_eq!(record(&scratch, 415, "aggressive"), "false");
    scratch.write(CORRECTIONS, "id,poisonous\n415,yes\n").run("sync elvarg --write").exits(0);
    assert_eq!(record(&scratch, 415, "aggressive poisonous"), "false true");
}

#[test]
fn field_narrows_a_change_and_leaves_earlier_ones() {
    let (scratch, flags) = (Scratch::new(), "sample-server --accept all");
    let fields = |line: &str| -> std::collections::BTreeSet<String> {
        let plan = scratch.json(&format!("sync {flags} {line}"));
        plan["changes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|change| change["field"].as_str().unwrap().to_owned())
            .collect()
    };
    assert_eq!(Vec::from_iter(fields("--field hitpoints --write")), ["hitpoints"]);
    assert_eq!(Vec::from_iter(fields("--field max_hit --write")), ["max_hit"]);
    scratch.run("sync sample-server --field hitpoints,max_hit --check").exits(0);
    scratch.run("sync sample-server --field hitpionts").exits(2).says("did you mean hitpoints");
}

#[test]
fn show_in_a_server_falls_back_on_the_almanac_and_says_so() {
    let scratch = elvarg();
    let run =
        crate::support::Run::of(scratch.command("show 8061").current_dir(scratch.path("elvarg")));
    run.exits(0).says("this is the almanac's").prints("Vorkath").prints("immune to poison");
}

#[test]
fn an_absent_trait_waits_for_consent_too() {
    let scratch = Scratch::new();
    scratch.write("void/data/area/a.npcs.toml", "[abyssal_demon]\nid = 1615\nhitpoints = 1500\n");
    let line = "sync void --cache sample-input/cache --field slayer_xp";
    scratch.run(&format!("{line} --accept safe --check")).exits(0);
    scratch.run(&format!("{line} --accept all --write")).exits(0);
    assert!(scratch.read("void/data/area/a.npcs.toml").contains("slayer_xp = 150"));
    scratch.run(&format!("{line} --check")).exits(0);
}
