//! The built-in figures of the real game.

use crate::support::{Scratch, cells};

const CACHE: &str = "estimate sample-input/cache";

fn empty() -> Scratch {
    let scratch = Scratch::new();
    for sample in ["sample-input", "sample-server"] {
        std::fs::remove_dir_all(scratch.path(sample)).unwrap();
    }
    scratch
}

#[test]
fn show_check_and_duel_work_in_an_empty_folder() {
    let scratch = empty();
    scratch.run("show \"abyssal demon\"").exits(0).prints("135    almanac");
    scratch.run("show glacor").exits(0).prints("500").prints("one public server");
    scratch.run("duel player:80 \"abyssal demon\"").exits(0);
    scratch.run("show glacor --no-almanac").exits(2);
    scratch.write("my.csv", "name,hitpoints,defence\nAbyssal demon,150,130\nNobody,5,5\n");
    let run = scratch.run("check my.csv").exits(1).says("nothing for 1 row");
    assert_eq!(cells(&run.rows()[0], "field ours theirs"), "defence 130 135");
}

#[test]
fn each_id_has_its_own_version_and_each_era_its_own_figures() {
    let scratch = empty();
    scratch.write(
        "ids.csv",
        "id,name,combat_level\n272,Iron dragon,189\n7541,Tekton,0\n7543,Tekton (enraged),0\n",
    );
    let with = |era| {
        let rows = scratch.rows(&format!("estimate --facts ids.csv --era {era}"));
        rows.iter().map(|row| cells(row, "max_hit stab_defence")).collect::<Vec<_>>()
    };
    assert_eq!(with("2022-09"), ["17 50", "52 155", "59 280"]);
    assert_eq!(with("2026")[0], "17 0");
    scratch.run("estimate --facts ids.csv --era 1999").exits(2).says("a year from 2001");
}

#[test]
fn a_monster_of_2012_keeps_its_own_health_beside_a_remake() {
    let scratch = Scratch::new();
    let row = |id| scratch.row(&format!("{CACHE} --id {id}"));
    assert_eq!(cells(&row(8349), "hitpoints almanac unconfirmed"), "326 hitpoints max_hit style");
    assert_eq!(cells(&row(13447), "hitpoints source"), "3000 estimated");
}

#[test]
fn every_other_source_comes_first() {
    let scratch = Scratch::new();
    scratch.write("facts.csv", "id,hitpoints\n20,60\n").write("known.csv", "id,defence\n20,50\n");
    let paladin = |flags| {
        cells(&scratch.row(&format!("{CACHE} --id 20 {flags}")), "hitpoints attack defence source")
    };
    assert_eq!(paladin(""), "57 54 54 almanac");
    assert_eq!(paladin("--facts facts.csv --known known.csv"), "60 54 50 known");
    let direct = scratch.row(&format!("{CACHE} --id 20 --method direct"));
    assert!(direct["almanac"].contains("hitpoints") && direct["guessed"].contains("attack"));
    assert!(scratch.row(&format!("{CACHE} --id 20 --no-almanac"))["guessed"].contains("hitpoints"));
}

#[test]
fn a_value_that_was_once_true_is_a_mistake_only_in_a_chosen_era() {
    let scratch = empty();
    let record = r#"[{"id": 5886, "name": "Abyssal Sire", "combatLevel": 350, "attackable": true, "hitpoints": 400, "attackSpeed": 7}]"#;
    scratch.write("own/npc_defs.json", record);
    for command in ["audit own --server elvarg", "check own --server elvarg"] {
        let has_wrong_health = |era| {
            scratch
                .run(&format!("{command} {era}"))
                .rows()
                .iter()
                .any(|row| row["field"] == "hitpoints")
        };
        assert_eq!(
            [has_wrong_health(""), has_wrong_health("--era 2026")],
            [false, true],
            "{command}"
        );
    }
}

#[test]
fn check_sets_apart_what_came_from_the_almanac() {
    let scratch = Scratch::new();
    scratch.run(&format!("{CACHE} --id 1615 -o levels.csv")).exits(0);
    let run = scratch
        .run("check levels.csv --html page.html")
        .exits(0)
        .says("that came from the almanac");
    assert!(
        !run.err.contains("hitpoints") && !scratch.read("page.html").contains("\"fromAlmanac\":0")
    );
}

#[test]
fn a_server_without_a_cache_gets_its_names_from_the_almanac() {
    let scratch = Scratch::new();
    std::fs::remove_dir_all(scratch.path("sample-server/data/cache")).unwrap();
    scratch.edit(
        "sample-server/data/npcs/combatdefs/abyssal_demon.json",
        "\"hitpoints\": 1,",
        "\"hitpoints\": 1700,",
    );
    let run = scratch
        .run("audit sample-server")
        .exits(1)
        .says("names and combat levels are the almanac's");
    assert!(
        run.rows()
            .iter()
            .any(|row| cells(row, "name field expected") == "Abyssal demon hitpoints 150")
    );
}

#[test]
fn a_first_sync_refreshes_earlier_guesses_and_the_project_can_say_no() {
    let scratch = Scratch::new();
    scratch.run("sync sample-server --no-almanac --write").exits(0);
    scratch.run("sync sample-server --check").exits(1).prints("era     RuneScape of 2012");
    scratch.write("sample-server/npcstat.toml", "npcstat_project = 1\nalmanac = false\n");
    scratch.run("sync sample-server --check").exits(0);
    scratch.write("sample-server/npcstat.toml", "npcstat_project = 1\nera = 2009\n");
    assert_eq!(scratch.json("sync sample-server --write")["era"], "2009");
    scratch.run("sync sample-server --check").exits(0);
}

#[test]
fn a_label_that_names_another_npc_puts_its_id_in_doubt() {
    let scratch = Scratch::new();
    scratch.write("own/data/area/town.npcs.toml", "[abyssal_demon_armed]\nid = 20\nhitpoints = 1500\n\n[internal_knight]\nid = 1615\nhitpoints = 900\n");
    let run = scratch
        .run("audit own --cache sample-input/cache")
        .says("abyssal_demon_armed is left alone");
    let wrong: Vec<_> = run
        .rows()
        .iter()
        .filter(|row| row["rule"] == "differs")
        .map(|row| cells(row, "id"))
        .collect();
    assert_eq!(wrong, ["1615"]);
}
