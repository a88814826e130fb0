//! What a server's code loads, overrides and rolls with.

use serde_json::Value;

use crate::support::{Scratch, cells};

const LIST: &str = "own/data/npcs/unpackedCombatDefinitionsList.txt";
const RATINGS: &str = "own/data/npcs/unpackedBonuses.txt";
const SCRIPT: &str = "own/src/npc/combat/impl/Demon.java";

fn matrix(script: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write(LIST, "1615 - 1500 1 2 3 4 1 60 30 MELEE -1 -1 PASSIVE\n82 - 790 1 2 3 4 1 60 30 MELEE -1 -1 PASSIVE\n")
        .write(RATINGS, "1615 - 10 0 0 400 400 20 20 20 20 20\n82 - 10 0 0 400 400 20 20 20 20 20\n")
        .write("own/src/PlayerCombat.java", "class PlayerCombat { void roll() { def = n.getBonuses() != null ? x : 0; def *= 2; prob = att / def; } }")
        .write(SCRIPT, format!("class Demon {{\n public Object[] getKeys() {{ return new Object[] {{ \"Abyssal demon\" }}; }}\n {script} }}"));
    scratch
}

fn set_in_code(scratch: &Scratch, line: &str) -> Vec<String> {
    let each =
        |one: &Value| format!("{} {} {}", one["id"], one["field"].as_str().unwrap(), one["line"]);
    scratch.json(line)["set_in_code"].as_array().unwrap().iter().map(each).collect()
}

#[test]
fn a_hit_that_a_script_sets_is_judged_there_and_never_written() {
    let scratch = matrix(
        "// defs.getMaxHit()\n int attack() { getRandomMaxHit(npc, 120, Defs.MELEE, target); }",
    );
    assert_eq!(set_in_code(&scratch, "sync own"), ["1615 max_hit 4"]);
    scratch
        .run("sync own --accept all --write")
        .exits(0)
        .prints("set in code, and so not written: 1 value");
    assert!(scratch.read(LIST).contains("60 30 MELEE -1 -1 PASSIVE\n82 - 790 1 2 3 4 1 60 80 "));
    let rows = scratch.run("audit own").exits(1).rows();
    assert_eq!(cells(&rows[0], "field held expected line should_read"), "max_hit 12 8 4 80");
    assert!(
        rows.len() == 1
            && rows[0]["file"].ends_with("Demon.java")
            && rows[0]["reason"].contains("change it there")
    );
}

#[test]
fn a_script_that_uses_the_hit_in_part_gets_it_and_keeps_the_ratings_that_it_rolls_with() {
    let scratch = matrix(
        "int attack() { getRandomMaxHit(npc, defs.getMaxHit(), Defs.RANGE, t); getRandomMaxHit(npc, 300, Defs.MELEE, t); }",
    );
    scratch.run("sync own --accept all --write").exits(0).prints("only some attacks of 1 monster");
    assert!(scratch.read(LIST).starts_with("1615 - 1500 1 2 3 4 1 60 80 "));
    let ranged: Vec<_> = scratch
        .read(RATINGS)
        .lines()
        .map(|line| line.split(' ').nth(6).unwrap() == "400")
        .collect();
    // The second monster never shoots, so its ranged rating is left too.
    assert_eq!(ranged, [true, true]);
    assert!(!scratch.read(RATINGS).lines().any(|line| line.split(' ').nth(2) == Some("400")));
}

#[test]
fn a_value_under_an_id_makes_a_design_and_a_spawn_is_in_play() {
    let scratch = matrix("int attack() { return defs.getMaxHit(); }");
    scratch.write("own/data/npcs/unpackedSpawnsList.txt", "1 - 3200 3200 0\n").write(
        "own/src/npc/NPC.java",
        "class NPC { NPC() { super(tile);\n if (id == BOSS) { x(); }\n if (id == 82) { setHitpoints(9000); } if (id == 1615) { player.setHitpoints(990); setHitpoints(0); }
         World.spawnNPC(BOSS, tile); } static final int BOSS = 1615; }",
    );
    assert_eq!(set_in_code(&scratch, "sync own"), ["82 hitpoints 3"]);
    for row in scratch.run("audit own").rows() {
        assert_eq!(
            (row["custom"].contains("code"), row["in_play"] == "true"),
            (row["id"] == "82", row["id"] == "1615")
        );
    }
}

#[test]
fn the_rolls_come_from_the_code_and_unknown_ones_get_no_ratings() {
    let scratch = matrix("");
    let rolls = |code: &str| {
        scratch.write("own/src/PlayerCombat.java", code).json("sync own")["rolls"].clone()
    };
    assert_eq!(rolls("def = a ? b : 0; def *= 2; prob = att / def;"), "matrix-718");
    assert_eq!(rolls("def = a ? b : 0; /* def *= 2; */ prob = att / def;"), "matrix-637");
    assert_eq!(rolls("prob = att / (att + def);"), "citelic");
    assert_eq!(rolls("def = a ? b : 0; def *= 3; prob = att / def;"), Value::Null);
    let before = scratch.read(RATINGS);
    scratch
        .run("sync own --accept all --write")
        .exits(0)
        .prints("a way that npcstat does not know");
    assert_eq!(scratch.read(RATINGS), before);
    std::fs::remove_dir_all(scratch.path("own/src")).unwrap();
    scratch.run("sync own").prints("code    none found");
}

#[test]
fn a_dead_file_is_never_written_and_the_live_one_is_drafted() {
    let scratch = Scratch::new();
    let record = r#"[{"id": 1615, "name": "Abyssal demon", "combat": 124, "attackable": true, "maxHit": 0, "hitpoints": 1500, "attackSpeed": 4,
        "attackBonus": 40, "defenceMelee": 300, "defenceRange": 240, "defenceMage": 2}]"#;
    let (dead, live) = ("own/data/def/json/npc_definitions.json", "own/.core/npc_data.json");
    scratch.write(dead, record).write(live, record);
    scratch.write(
        "own/src/Loader.java",
        "// load(\"npc_definitions.json\");\nload(\"./.core/npc_data.json\");",
    );
    scratch
        .run("sync own --server ruse --write")
        .exits(2)
        .says("nothing was written: the server's code loads .core/npc_data.json");
    scratch.run("sync own --write").exits(2).says("only a draft");
    scratch.run("servers --draft own").prints("files = \".core/npc_data.json\"");
    scratch.run("init own").exits(0);
    scratch.run("sync own --write").exits(0);
    assert!(scratch.read(dead) == record && scratch.read(live).contains("\"maxHit\": 80"));
}

#[test]
fn an_audit_reads_a_twin_that_a_write_is_refused_for() {
    let scratch = matrix("int attack() { return defs.getMaxHit(); }");
    let packed: Vec<u8> = [1615_u16, 9000, 0, 0, 0, 0, 20, 20, 20, 20, 20]
        .iter()
        .flat_map(|value| value.to_be_bytes())
        .collect();
    scratch.write("own/data/npcs/packedBonuses.nb", packed);
    let rows = scratch.run("audit own").exits(1).says("disagree on 2 NPCs").rows();
    assert!(rows.iter().any(|row| cells(row, "id field held") == "1615 melee_attack_rating 9000"));
    let before = scratch.files("own");
    scratch.run("sync own --write").exits(2).says("nothing was written");
    assert!(scratch.files("own") == before);
}

#[test]
fn voids_new_records_go_where_it_loads_them() {
    let scratch = Scratch::new();
    scratch.write(
        "own/data/entity/a.npcs.toml",
        "[paladin]\nid = 20\nhitpoints = 570\n[nex]\nid = 13447\n",
    );
    scratch.write("own/data/npcstat.npcs.toml", "[hellhound]\nid = 49\nhitpoints = 1160\n");
    scratch.run("sync own").says("Void never loads");
    scratch.run("sync own --cache sample-input/cache --accept missing --write").exits(0);
    let moved = scratch.read("own/data/entity/npcstat.npcs.toml");
    assert!(
        moved.contains("id = 49")
            && moved.contains("id = 1615")
            && !scratch.path("own/data/npcstat.npcs.toml").exists()
    );
}

#[test]
fn in_runejs_the_parents_value_wins() {
    let scratch = Scratch::new();
    let text = r#"{"presets": {"rs:base": {"skills": {"hitpoints": 20}}},
        "rs:paladin": {"extends": "rs:base", "game_id": 20, "killable": true, "skills": {"hitpoints": 57}}}"#;
    scratch.write("own/data/config/npcs/a.json", text);
    assert_eq!(
        cells(&scratch.run("audit own").exits(1).rows()[0], "field held line"),
        "hitpoints 20 1"
    );
    scratch.run("sync own --accept all --write").says("the record that it extends wins");
    assert_eq!(scratch.read("own/data/config/npcs/a.json"), text);
}

#[test]
fn lost_citys_levels_reach_5000_where_its_engine_has_room() {
    let scratch = Scratch::new();
    scratch
        .write("own/data/src/scripts/a.npc", "[boss]\nname=Boss\nvislevel=500\nhitpoints=200\n")
        .write("own/data/src/pack/npc.pack", "7=boss\n");
    scratch.write("own/npcstat-corrections.csv", "id,hitpoints\n7,575\n");
    scratch.run("sync own").says("holds 0 to 255");
    scratch.write(
        "own/src/engine/entity/Npc.ts",
        "class Npc { levels: Uint16Array = new Uint16Array(6); }",
    );
    scratch.run("sync own --write").exits(0);
    assert!(scratch.read("own/data/src/scripts/a.npc").contains("hitpoints=575"));
}

/// The lines of a draft that settle a field, for a fork whose values are the real ones times these factors.
fn settled(health: f64, hit: f64, speed: f64) -> String {
    let scratch = Scratch::new();
    let ids: String = (1..5000).map(|id| format!("{id},oldschool\n")).collect();
    let real = scratch
        .write("ids.csv", format!("id,game\n{ids}"))
        .rows("estimate --facts ids.csv --era 2024-05 --grade exact");
    let records = real.iter().filter(|row| !row["max_hit"].is_empty() && !row["attack_speed"].is_empty()).step_by(3).take(300).map(|row| {
        let times = |column: &str, factor: f64| (crate::support::number(row, column) * factor).round();
        let (id, name, level) = (&row["id"], &row["name"], &row["combat_level"]);
        format!(r#"{{"npcId": {id}, "name": "{name}", "level": {level}, "health": {}, "maxDamage": {}, "attackSpeed": {}}}"#, times("hitpoints", health), times("max_hit", hit), times("attack_speed", speed))
    });
    scratch.write("own/npcs.json", format!("[{}]", records.collect::<Vec<_>>().join(",\n")));
    scratch
        .run("servers --draft own")
        .out
        .lines()
        .filter(|line| !line.starts_with('#'))
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn a_draft_takes_only_a_scale_that_fits() {
    let line = |draft: &str, key: &str| {
        draft.lines().find(|line| line.starts_with(key)).map(|line| line.contains("scale = 10"))
    };
    let keys = ["hitpoints", "max_hit", "attack_speed"];
    for (factors, expected) in [
        ((10.0, 1.0, 1.0), [Some(true), Some(false), Some(false)]),
        ((10.0, 10.0, 0.6), [Some(true), Some(true), None]),
        ((5.0, 1.0, 1.0), [None, Some(false), Some(false)]),
        ((100.0, 1.0, 1.0), [None, Some(false), Some(false)]),
    ] {
        let draft = settled(factors.0, factors.1, factors.2);
        assert_eq!(keys.map(|key| line(&draft, key)), expected, "{factors:?}\n{draft}");
    }
}

#[test]
fn a_refused_write_moves_no_file() {
    let scratch = Scratch::new();
    scratch.write("own/data/entity/a.npcs.toml", "[paladin]\nid = 20\nhitpoints = 570\n");
    scratch.write("own/data/npcstat.npcs.toml", "[hellhound]\nid = 49\nhitpoints = 1160\n");
    let before =
        scratch.write("own/npcstat-corrections.csv", "id,hitpoints\n20,plenty\n").files("own");
    scratch.run("sync own --cache sample-input/cache --write").exits(2).says("nothing was written");
    assert!(scratch.files("own") == before);
}

#[test]
fn a_file_that_the_code_no_longer_loads_can_be_undone() {
    let scratch = Scratch::new();
    let record = r#"[{"id": "1615", "name": "Abyssal demon", "lifepoints": "150", "attack_level": "0", "melee_animation": "1"}]"#;
    let before =
        scratch.write("own/data/configs/npc_configs.json", record).files("own/data/configs");
    scratch
        .run("sync own --server 2009scape --cache sample-input/cache --write")
        .exits(0)
        .prints("changed");
    scratch
        .write("own/live/npc_data.json", record)
        .write("own/src/Loader.java", "load(\"live/npc_data.json\");");
    scratch.run("sync own --server 2009scape --undo --write -v").exits(0).says("and never");
    assert!(scratch.files("own/data/configs") == before);
}

#[test]
fn only_the_tested_npcs_own_health_is_set_in_code() {
    let scratch = matrix("int attack() { return defs.getMaxHit(); }");
    let found = |file: &str, code: &str| {
        let path = format!("own/src/npc/{file}");
        let found = set_in_code(scratch.write(&path, code), "sync own");
        std::fs::remove_file(scratch.path(&path)).unwrap();
        found.len()
    };
    for (file, code, count) in [
        ("A.java", "if (npc.getId() == 82) npc.setHitpoints(990);", 1),
        ("A.java", "if (npc.getId() == 82) getPlayer().setHitpoints(990);", 0),
        ("A.java", "if (npc.getId() == 82) { minion.setHitpoints(990); }", 0),
        ("A.java", "if (item.getId() == 82) { npc.setHitpoints(990); }", 0),
        ("A.java", "if (!(getId() == 82)) { setHitpoints(990); }", 0),
        ("A.kt", "/* old /* older */ if (id == 82) setHitpoints(990) */", 0),
        (
            "A.kt",
            "when (npc.id) {\n 82 -> npc?.setHitpoints(990)\n else -> npc.setHitpoints(5) }",
            1,
        ),
        (
            "A.java",
            &format!("{}x();", "if (id == 82)\n".repeat(50_000))
                .replace("x()", "setHitpoints(990)"),
            1,
        ),
    ] {
        assert_eq!(found(file, code), count, "{}", &code[..30]);
    }
    scratch.write("own/src/npc/A.java", "if (id == 82) { helper.setHitpoints(990); }");
    scratch.write("own/npcstat-corrections.csv", "id,hitpoints\n82,100\n");
    scratch
        .run("sync own --write")
        .exits(0)
        .prints("the code may set its hitpoints, in A.java, line 1");
    assert!(scratch.read(LIST).contains("82 - 1000 "));
}

#[test]
fn the_folders_above_a_server_do_not_count_as_its_own() {
    let scratch = matrix("int attack() { return defs.getMaxHit(); }");
    scratch.write("own/src/Quest.java", "if (id == 82) setHitpoints(990);");
    crate::support::copy(&scratch.path("own"), &scratch.path("my/npc/own"));
    assert!(set_in_code(&scratch, "sync my/npc/own").is_empty());
}
