//! Shares, groups, kill times and new monsters in the corrections file.

use crate::support::{Scratch, cells, number};

const CORRECTIONS: &str = "sample-server/npcstat-corrections.csv";
const SYNC: &str = "sync sample-server --write";

fn record(scratch: &Scratch, name: &str) -> serde_json::Value {
    serde_json::from_str(&scratch.read(&format!("sample-server/data/npcs/combatdefs/{name}.json")))
        .unwrap()
}

/// Writes with these corrections, and makes sure that a second run changes nothing.
fn tune(scratch: &Scratch, corrections: &str) {
    scratch.write(CORRECTIONS, corrections).run(SYNC).exits(0);
    scratch.run("sync sample-server --check").exits(0);
}

#[test]
fn a_share_changes_one_value_and_removing_its_row_takes_it_back() {
    let scratch = Scratch::new();
    tune(&scratch, "id,hitpoints\n");
    let (before, files) = (record(&scratch, "paladin"), scratch.files("sample-server/data"));
    tune(&scratch, "id,hitpoints,attack\n20,x2,+20%\n");
    let mut expected = before.clone();
    expected["hitpoints"] = 1140.into();
    expected["combatLevels"]["ATTACK"] =
        ((1.2 * before["combatLevels"]["ATTACK"].as_f64().unwrap()).round() as i64).into();
    assert_eq!(record(&scratch, "paladin"), expected);
    tune(&scratch, "id,hitpoints\n20,-10%\n");
    assert_eq!(record(&scratch, "paladin")["hitpoints"], 513);
    tune(&scratch, "id,hitpoints\n");
    assert!(scratch.files("sample-server/data") == files);
}

#[test]
fn a_share_starts_from_the_servers_own_value_or_from_the_fix_that_was_accepted() {
    let scratch = Scratch::new();
    scratch.edit("sample-server/data/npcs/combatdefs/paladin.json", "570", "700");
    let health = |corrections: &str| {
        tune(&scratch, &format!("id,hitpoints\n{corrections}"));
        record(&scratch, "paladin")["hitpoints"].clone()
    };
    assert_eq!(["20,x2", ""].map(health), [1400, 700]);
    scratch.run(&format!("{SYNC} --accept differs")).exits(0);
    assert_eq!(["20,x2", "20,x3", ""].map(health), [1140, 1710, 570]);
}

#[test]
fn the_more_particular_row_wins_and_a_group_must_pick_something() {
    let scratch = Scratch::new();
    tune(&scratch, "group,id,name,hitpoints\nall,,,x2\ndemon,,,x3\n,49,,keep\n*zombie,,,100\n");
    let health = ["paladin", "abyssal_demon", "hellhound", "armoured_zombie"]
        .map(|name| record(&scratch, name)["hitpoints"].clone());
    assert_eq!(health, [1140, 4500, 1160, 1000]);
    assert!(!scratch.path("sample-server/data/npcs/combatdefs/nex.json").exists());
    tune(&scratch, "group,hitpoints\n60-65,+10%\n");
    assert_eq!(
        ["paladin", "abyssal_demon"].map(|name| record(&scratch, name)["hitpoints"].clone()),
        [627, 1500]
    );
    for (row, message) in [
        ("kalphite,x2", "picks no monster"),
        ("dargon,x2", "did you mean dragon?"),
        ("all,20%", "write x1.2 or +20%"),
    ] {
        scratch
            .write(CORRECTIONS, format!("group,hitpoints\n{row}\n"))
            .run(SYNC)
            .exits(2)
            .says(message);
    }
}

#[test]
fn a_new_boss_dies_in_the_time_that_was_asked_for_and_an_undo_removes_it() {
    let scratch = Scratch::new();
    let before = scratch.files("sample-server/data");
    scratch.write(
        CORRECTIONS,
        "id,name,combat_level,style,kill_time,player\n15700,Bog king,350,melee,90,max\n",
    );
    scratch.run(SYNC).exits(0).prints("Bog king (NPC 15700) is new. Left to do");
    scratch.run("sync sample-server --check").exits(0);
    let row = scratch.row("balance sample-server --id 15700 --player max");
    assert!((number(&row, "kill_time") - 90.0).abs() <= 4.5, "{row:?}");
    let king = record(&scratch, "bog_king_npc15700");
    assert!(
        (2000..9000).contains(&king["hitpoints"].as_i64().unwrap())
            && king["combatLevels"]["DEFENSE"].as_i64() > Some(150),
        "{king}"
    );
    scratch.run("sync sample-server --undo --write").exits(0);
    assert!(scratch.files("sample-server/data") == before);
}

#[test]
fn a_kill_time_is_met_by_the_servers_own_rolls_and_keeps_what_was_given() {
    for rolls in ["matrix-718", "matrix-637", "citelic"] {
        let scratch = Scratch::new();
        scratch.write("own/data/npcs/unpackedCombatDefinitionsList.txt", "1615 - 1500 1 2 3 4 1 60 80 MELEE -1 -1 PASSIVE\n82 - 790 1 2 3 4 1 60 80 MELEE -1 -1 PASSIVE\n");
        scratch
            .write("own/data/npcs/unpackedBonuses.txt", "1615 - 100 0 0 0 0 200 200 200 200 200\n");
        scratch.write("own/npcstat-corrections.csv", "id,name,combat_level,hitpoints,kill_time,player\n1615,,,,200,80\n82,,,79,200,80\n15700,Bog king,350,,200,80\n");
        scratch.run("sync own").exits(2).says("a kill time needs the server's rolls");
        scratch.run(&format!("sync own --rolls {rolls} --write")).exits(0);
        scratch.run(&format!("sync own --rolls {rolls} --check")).exits(0);
        let rows = scratch.rows(&format!("balance own --rolls {rolls} --player 80"));
        assert!(
            rows.len() == 3
                && rows.iter().all(|row| (number(row, "kill_time") - 200.0).abs() <= 10.0),
            "{rolls}: {rows:?}"
        );
        assert!(
            scratch.read("own/data/npcs/unpackedCombatDefinitionsList.txt").contains("82 - 790 ")
        );
    }
}

#[test]
fn estimate_solves_for_a_kill_time_or_gives_the_range() {
    let scratch = Scratch::new();
    let line = "estimate --combat-level 350 --style melee --kill-time 90 --player max";
    scratch.run(line).exits(0).says("kills it in 90 s");
    assert_eq!(
        cells(&scratch.row(&format!("{line} --defence 100")), "defence corrected"),
        "100 hitpoints"
    );
    scratch.run(&format!("{line} --defence 100 --hitpoints 50")).exits(2).says("cannot be had");
}

const PALADIN: &str = "sample-server/data/npcs/combatdefs/paladin.json";

#[test]
fn a_hand_edit_of_a_tuned_value_stays_until_its_cell_changes() {
    for (column, cell, other) in [("hitpoints", "x2", "x3"), ("kill_time", "60", "90")] {
        let scratch = Scratch::new();
        let health = |cell: &str| {
            tune(&scratch, &format!("id,{column}\n20,{cell}\n"));
            record(&scratch, "paladin")["hitpoints"].to_string()
        };
        let written = health(cell);
        scratch.edit(PALADIN, &format!("\"hitpoints\": {written}"), "\"hitpoints\": 1000");
        let edited = scratch.read(PALADIN);
        assert_eq!((health(cell).as_str(), scratch.read(PALADIN)), ("1000", edited));
        assert_ne!(health(other), "1000");
        assert_eq!(health(""), "1000");
    }
}

#[test]
fn a_share_that_gives_the_old_value_again_does_not_swing() {
    let scratch = Scratch::new();
    scratch.edit(PALADIN, "570", "1140").run(&format!("{SYNC} --accept all")).exits(0);
    for _ in 0..3 {
        tune(&scratch, "id,hitpoints\n20,x2\n");
        assert_eq!(record(&scratch, "paladin")["hitpoints"], 1140);
    }
    tune(&scratch, "id,hitpoints\n");
    assert_eq!(record(&scratch, "paladin")["hitpoints"], 570);
}

#[test]
fn a_new_monster_goes_with_its_row_however_long_its_name() {
    for name in ["Bog king".to_owned(), "a".repeat(250)] {
        let scratch = Scratch::new();
        tune(&scratch, "id,name,combat_level\n");
        let before = scratch.files("sample-server");
        tune(&scratch, &format!("id,name,combat_level\n15700,{name},350\n"));
        assert_eq!(scratch.files("sample-server").len(), before.len() + 1);
        tune(&scratch, "id,name,combat_level\n");
        assert!(scratch.files("sample-server") == before);
    }
}
