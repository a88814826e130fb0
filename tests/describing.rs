//! What a plan tells the people who must merge it, and the scope that they share.

use crate::support::Scratch;

const SPAWNS: &str = "sample-server/data/npcs/spawns/all.json";

fn with_spawns() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(SPAWNS, r#"[{"npcId": 8149}, {"npcId": 20}]"#);
    scratch
}

#[test]
fn a_plan_opens_with_the_game_and_keeps_its_grades_for_verbose() {
    let scratch = with_spawns();
    let plan = scratch.run("sync sample-server --accept all").exits(0).out;
    assert!(plan.starts_with("monsters in play that are right: "), "{plan}");
    let zombie = plan.lines().find(|line| line.starts_with("Armoured zombie")).unwrap();
    let figures: Vec<f64> = zombie.rsplit(' ').filter_map(|word| word.parse().ok()).collect();
    assert!(figures[1] > 5.0 * figures[0], "its damage falls: {zombie}");
    assert!(!plan.contains("not guessed") && !plan.contains("would help most"));
    scratch.run("sync sample-server -v").prints("not guessed").prints("would help most");
}

#[test]
fn markdown_keeps_names_as_text_and_fits_a_pull_request() {
    let scratch = Scratch::new();
    let record = |id: u32| {
        format!(
            r#"{{"id": {id}, "name": "@all #1 | <b>`x` {id} {}", "attackable": true, "combatLevel": {}, "walkRadius": 1, "hitpoints": 0, "maxHit": 0, "attackSpeed": 4, "stats": [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}}"#,
            "long ".repeat(30),
            id % 150 + 5
        )
    };
    scratch.write(
        "big/npc_defs.json",
        format!("[{}]", (20_000..21_500).map(record).collect::<Vec<_>>().join(",\n")),
    );
    for command in ["sync", "audit"] {
        let text = scratch
            .run(&format!("{command} big --format markdown"))
            .prints("## Monster stats: ")
            .prints(" more.\n")
            .out;
        assert!(text.len() < 60_000);
        let outside_code: String = text.split('`').step_by(2).collect();
        assert!(
            text.contains("@all") && !outside_code.contains(['@', '<']) && !text.contains("#1 |")
        );
    }
}

#[test]
fn a_saved_scope_is_that_of_a_plain_run() {
    let scratch = with_spawns();
    scratch.run("sync sample-server --spawned --write").exits(0);
    scratch.run("sync sample-server --check").exits(1);
    scratch.run("init sample-server --spawned").exits(0);
    scratch.run("sync sample-server --check").exits(0);
}

#[test]
fn a_monster_that_only_fights_in_melee_gets_no_other_attack_rating() {
    let scratch = Scratch::new();
    scratch.write("matrix/unpackedCombatDefinitionsList.txt", "20 - 570 -1 -1 -1 5 1 60 80 MELEE -1 -1 PASSIVE\n49 - 1160 -1 -1 -1 4 1 60 110 MAGE -1 9 PASSIVE\n");
    scratch.write(
        "matrix/unpackedBonuses.txt",
        "20 - 0 0 0 0 0 0 0 0 0 0\n49 - 0 0 0 0 0 0 0 0 0 0\n",
    );
    let plan = scratch.json("sync matrix --cache sample-input/cache --rolls matrix-718");
    let fields = |id: u32| -> Vec<&str> {
        let own = plan["changes"].as_array().unwrap().iter().filter(|change| change["id"] == id);
        own.map(|change| change["field"].as_str().unwrap())
            .filter(|field| field.contains("attack_rating"))
            .collect()
    };
    assert_eq!(fields(20), ["melee_attack_rating"]);
    assert_eq!(fields(49), ["melee_attack_rating", "magic_attack_rating"]);
}

#[test]
fn a_page_and_a_table_never_share_a_file_or_replace_one_that_is_read() {
    let scratch = with_spawns();
    scratch
        .run("balance sample-server --html ./out.csv -o sample-input/../out.csv")
        .exits(2)
        .says("the same file");
    let before = scratch.files("sample-server");

    scratch
        .run(&format!("balance sample-server -o out.csv --html {SPAWNS}"))
        .exits(2)
        .says("also an input");
    assert!(scratch.files("sample-server") == before && !scratch.path("out.csv").exists());
}
