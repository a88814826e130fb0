//! Real servers' files, beside source that has each pattern of theirs.

use std::collections::HashSet;

use serde_json::Value;

use crate::support::{Scratch, source};

/// Each value that the code sets, such as `2745 max_hit`.
fn set_in_code(plan: &Value) -> HashSet<String> {
    let each = |one: &Value| format!("{} {}", one["id"], one["field"].as_str().unwrap());
    plan["set_in_code"].as_array().unwrap().iter().map(each).collect()
}

fn plan_with_source(tree: &str, files: &[(&str, &str)], flags: &str) -> Value {
    let scratch = Scratch::new();
    scratch.unpack(tree);
    for (path, text) in files {
        scratch.write(&format!("{tree}/src/{path}"), text);
    }
    scratch.json(&format!("sync {tree} {flags}"))
}

#[test]
#[ignore = "needs real data"]
fn matrixs_scripts_decide_whose_hit_is_written() {
    let plan =
        plan_with_source("matrix718", &source::MATRIX, "--cache $DATA/rs727/cache --accept all");
    let in_code = set_in_code(&plan);
    // By id, by name, by a constant of another file, and in the constructor of a class.
    for value in ["2745 max_hit", "6260 max_hit", "8133 max_hit", "13447 hitpoints"] {
        assert!(in_code.contains(value), "{value}");
    }
    // These scripts use the file's hit, for all their attacks or for some.
    assert!(!in_code.contains("50 max_hit") && !in_code.contains("1158 max_hit"));
    for change in plan["changes"].as_array().unwrap() {
        let value = format!("{} {}", change["id"], change["field"].as_str().unwrap());
        assert!(!in_code.contains(&value) || change["record"].is_null(), "{change}");
        assert!(value != "1158 ranged_attack_rating" || change["action"] == "fill", "{change}");
    }
    assert_eq!(plan["rolls"], "matrix-718");
}

#[test]
#[ignore = "needs real data"]
fn each_server_gets_its_own_rolls_and_its_live_file() {
    assert_eq!(plan_with_source("ruse", &source::RUSE, "")["rolls"], "ruse");
    assert_eq!(plan_with_source("zarador", &source::ZARADOR, "")["rolls"], "zarador");

    let scratch = Scratch::new();
    scratch.unpack("tarn").unpack_spawns("tarn").write("tarn/src/NpcLoader.java", source::TARN);
    let plan = scratch.json("sync tarn");
    assert!(plan["rolls"].is_null() && !plan["files"].to_string().contains("npc_definitions"));

    let plan = plan_with_source("darkan", &source::DARKAN, "--cache $DATA/rs727/cache");
    let is_warrior = |value: &Value| (10246..=10363).contains(&value["id"].as_u64().unwrap_or(0));
    assert!(!plan["changes"].as_array().unwrap().iter().any(is_warrior));
    assert!(plan["set_in_code"].as_array().unwrap().iter().any(is_warrior));
    assert!(set_in_code(&plan).contains("2745 max_hit"));
}

#[test]
#[ignore = "needs real data"]
fn the_reports_about_which_file_counts_have_their_results() {
    let scratch = Scratch::new();
    let run =
        |command: &str, report: &str| scratch.run(&format!("{command} $DATA/reports/{report}"));
    run("audit", "second-file-wins").says("imported/a.json also holds stats");
    run("sync", "stats-in-json-spawns").says("npcSpawns.json").prints("right: 0 of 10");
    let rows = run("audit", "stale-copy").says("is a second copy").rows();
    assert_eq!(
        rows.iter().map(|row| (&row["id"], &row["field"])).collect::<HashSet<_>>().len(),
        rows.len()
    );
    run("sync", "stray-key-becomes-field").prints("nothing to change");
    run("servers --draft", "two-words-for-ranged").prints("ranged = [\"RANGED\"]");
    run("audit", "semicolon-in-gson").says("of 10 monsters");
    run("audit --format table", "twin-blocks-audit")
        .exits(1)
        .says("such as 82")
        .prints("hitpoints is 1.5");
    run("audit", "symbolic-ids").exits(2).says("npc_combat_0.json: its ids are words");
}
