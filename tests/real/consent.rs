//! On real servers, nothing of a person's is lost.

use std::collections::{BTreeSet, HashSet};

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use super::{KNOWN, inputs};
use crate::support::{Scratch, cells};

/// Every tree that a preset can write to.
pub const TREES: &str = "2006scape 2009scape cspro darkan elvarg kronos kronos184 lostcity luna matrix718 mystic nova pi \
    runejs ruse tarn tarnish vestige void xeros zarador zenyte";

fn changes(plan: &Value) -> &Vec<Value> {
    plan["changes"].as_array().unwrap()
}

#[test]
#[ignore = "needs real data"]
fn on_every_tree_only_gaps_are_filled_a_second_run_rests_and_undo_restores() {
    for tree in TREES.split_whitespace() {
        let scratch = Scratch::new();
        let (before, sync) = (scratch.unpack(tree).files(tree), format!("sync {}", inputs(tree)));
        for change in changes(&scratch.json(&format!("{sync} --write"))) {
            let is_placeholder = change["old"].is_null()
                || [0.0, 0.1, 1.0].contains(&change["old"].as_f64().unwrap_or(9.0));
            assert!(change["action"] == "fill" && is_placeholder, "{tree}: {change}");
        }
        scratch.run(&format!("{sync} --check")).exits(0);
        scratch.run(&format!("{sync} --accept all --write")).exits(0);
        let again = scratch.run(&format!("{sync} --accept all --diff --check"));
        assert_eq!((tree, again.code, again.out.as_str()), (tree, 0, ""));
        let fresh_clone = scratch.run(&format!("{} --diff", sync.replace(KNOWN, "")));
        assert_eq!((tree, fresh_clone.out.as_str()), (tree, ""));
        assert_eq!(
            fresh_clone.err.contains("a source is gone"),
            scratch.files(tree) != before,
            "{tree}"
        );
        scratch.run(&format!("sync {tree} --undo --write")).exits(0);
        assert!(scratch.files(tree) == before, "{tree}");
    }
}

/// Corrections for a tenth of these NPCs, in which a third of the cells have a value or `keep`.
fn random_corrections(ids: &BTreeSet<String>, random: &mut Random) -> String {
    let mut text = "id,hitpoints,max_hit,style,attack,strength,defence,attack_speed\n".to_owned();
    for id in ids {
        let mut number = |most| random.random_range(2..most).to_string();
        let style = ["melee", "ranged", "magic"][id.parse::<usize>().unwrap() % 3].to_owned();
        let values =
            [number(200), number(20), style, number(150), number(150), number(150), number(8)];
        let cells = values.map(|value| match random.random_range(0..15) {
            0 => "keep".into(),
            1..5 => value,
            _ => String::new(),
        });
        if random.random_bool(0.1) {
            text += &format!("{id},{}\n", cells.join(","));
        }
    }
    text
}

#[test]
#[ignore = "needs real data"]
fn with_corrections_too_a_second_run_rests_and_undo_restores() {
    let mut random = Random::seed_from_u64(1);
    for tree in ["darkan", "void", "kronos184", "mystic", "zenyte", "matrix718"] {
        for accept in ["", "--accept all"] {
            let scratch = Scratch::new();
            let before = scratch.unpack(tree).files(tree);
            let findings = scratch.run(&format!("audit {}", inputs(tree))).rows();
            // The health that suits a joke's combat level is refused, as no field can hold it.
            let ordinary = findings.iter().filter(|row| cells(row, "combat_level").len() < 4);
            let ids = ordinary.map(|row| cells(row, "id")).collect();
            scratch.write("fix.csv", random_corrections(&ids, &mut random));
            let sync = format!("sync {} --corrections fix.csv {accept}", inputs(tree));
            scratch.run(&format!("{sync} --write")).exits(0);
            let again = scratch.run(&format!("{sync} --diff --check"));
            assert_eq!((tree, accept, again.code, again.out.as_str()), (tree, accept, 0, ""));
            scratch.run(&format!("sync {tree} --undo --write")).exits(0);
            // The lock stays for the keeps, and holds nothing else.
            let mut after = scratch.files(tree);
            let lock = after.remove(std::path::Path::new("npcstat.lock")).unwrap_or_default();
            assert!(
                after == before && !String::from_utf8(lock).unwrap().contains("value = "),
                "{tree}"
            );
        }
    }
}

#[test]
#[ignore = "needs real data"]
fn sorted_spawns_get_their_own_old_values_back() {
    let scratch = Scratch::new();
    let files = scratch.unpack("2006scape").files("2006scape");
    let name = files.keys().find(|path| path.ends_with("spawns.json")).unwrap();
    let path = format!("2006scape/{}", name.display());
    let sorted = || {
        let mut spawns: Vec<Value> = serde_json::from_str(&scratch.read(&path)).unwrap();
        spawns.sort_by_key(|spawn| (spawn["y"].as_i64(), spawn["x"].as_i64(), spawn.to_string()));
        spawns
    };
    let before = sorted();
    scratch.run(&format!("sync {} --accept all --write", inputs("2006scape"))).exits(0);
    assert!(sorted() != before);
    scratch.write(&path, serde_json::to_string_pretty(&sorted()).unwrap());
    scratch.run("sync 2006scape --undo --write").exits(0);
    assert!(sorted() == before);
}

#[test]
#[ignore = "needs real data"]
fn a_large_write_that_is_killed_and_run_again_can_be_undone() {
    let scratch = Scratch::new();
    let before = scratch.unpack("kronos184").files("kronos184");
    let sync = format!("sync {} --accept all --write", inputs("kronos184").trim());
    let mut run = scratch.spawn(&sync);
    let is_under_way = || {
        let mut entries =
            walkdir::WalkDir::new(scratch.path("kronos184")).max_depth(4).into_iter().flatten();
        entries.any(|entry| entry.file_name() == "intent" || entry.file_name() == "npcstat.lock")
    };
    while !is_under_way() {
        assert!(run.try_wait().unwrap().is_none() || is_under_way());
    }
    run.kill().and_then(|()| run.wait()).unwrap();
    scratch.run(&sync).exits(0);
    scratch.run("sync kronos184 --undo --write").exits(0);
    assert!(scratch.files("kronos184") == before);
}

#[test]
#[ignore = "needs real data"]
fn hand_edits_that_look_like_filler_stay() {
    let scratch = Scratch::new();
    let sync = "sync darkan --cache $DATA/rs727/cache --write";
    let plan = scratch.unpack("darkan").json(sync);
    let filled = changes(&plan).iter().filter(|change| change["field"] == "hitpoints");
    let files: HashSet<&str> = filled
        .map(|change| change["record"].as_str().unwrap().split(", line").next().unwrap())
        .take(6)
        .collect();
    for file in &files {
        let mut record: Value = serde_json::from_str(&scratch.read(file)).unwrap();
        (record["hitpoints"], record["maxHit"]) = (2000.into(), 200.into());
        scratch.write(file, record.to_string());
    }
    scratch.run(sync).exits(0);
    for file in &files {
        let record: Value = serde_json::from_str(&scratch.read(file)).unwrap();
        assert_eq!([&record["hitpoints"], &record["maxHit"]], [2000, 200]);
    }
    assert_eq!(files.len(), 6);
}

#[test]
#[ignore = "needs real data"]
fn look_alikes_are_refused_and_a_clients_table_is_no_server() {
    let scratch = Scratch::new();
    let before = scratch.unpack("matrix2").files("matrix2");
    for flags in ["", "--server matrix"] {
        scratch
            .run(&format!("sync {} {flags} --encoding windows-1252 --write", inputs("matrix2")))
            .exits(2)
            .says("this is not matrix");
    }
    assert!(scratch.files("matrix2") == before);
    scratch
        .unpack("matrix637")
        .run(&format!("sync {} --write", inputs("matrix637")))
        .exits(2)
        .says("this server does not load");
    scratch.unpack("tainted").run("sync tainted --server tarnish").exits(2);
    assert_eq!(scratch.json("sync tainted")["server"], "fork");
    assert_eq!(
        scratch.unpack("kronos184").json(&format!("sync {}", inputs("kronos184")))["server"],
        "kronos"
    );
    let nova = scratch.unpack("nova").run(&format!("sync {}", inputs("nova"))).exits(0);
    assert!(!(nova.out + &nova.err).contains("delete"));
}

#[test]
#[ignore = "needs real data"]
fn no_hit_in_life_points_goes_beside_hitpoints() {
    for tree in ["ruse", "zarador"] {
        let scratch = Scratch::without_almanac();
        let findings = scratch.unpack(tree).run(&format!("audit {tree} {KNOWN}")).rows();
        let in_hitpoints: HashSet<String> = findings
            .iter()
            .filter(|row| cells(row, "rule field") == "unit hitpoints")
            .map(|row| row["id"].clone())
            .collect();
        let plan = scratch.json(&format!("sync {tree} {KNOWN}"));
        assert!(in_hitpoints.len() > 800);
        assert!(changes(&plan).iter().all(|change| change["field"] != "max_hit"
            || !in_hitpoints.contains(&change["id"].to_string())));
        scratch.run(&format!("sync {tree} {KNOWN} --accept unit --write")).exits(0);
        assert!(
            scratch
                .run(&format!("audit {tree} {KNOWN}"))
                .rows()
                .iter()
                .all(|row| row["rule"] != "unit" || !row["custom"].is_empty())
        );
    }
}

#[test]
#[ignore = "needs real data"]
fn only_fighters_get_stats_and_only_what_a_fight_reads() {
    let scratch = Scratch::new();
    let plan = |tree: &str| scratch.unpack(tree).json(&format!("sync {}", inputs(tree)));
    let elvarg = plan("elvarg");
    let records: Vec<Value> = serde_json::from_str(&scratch.read(super::ELVARG)).unwrap();
    let fighters: HashSet<&Value> = records
        .iter()
        .filter(|record| record["attackable"] == true)
        .map(|record| &record["id"])
        .collect();
    assert!(
        changes(&elvarg).len() > 500
            && changes(&elvarg).iter().all(|change| fighters.contains(&change["id"]))
    );
    assert!(changes(&plan("lostcity")).iter().all(|change| change["name"] != "Glough"));
    assert!(
        changes(&plan("vestige"))
            .iter()
            .all(|change| !change["name"].to_string().to_lowercase().contains("shop"))
    );
    assert!(changes(&plan("xeros")).len() < 2000);
    assert!(
        changes(&plan("tarn")).len() > 100,
        "one boss of a billion hitpoints costs only itself"
    );
}
