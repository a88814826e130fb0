//! What an earlier release stored.

use serde_json::Value;

use crate::support::{Scratch, cells, copy, data, number, parse_csv};

const OLD: &str = "$DATA/released-7303279";

#[test]
#[ignore = "needs real data"]
fn its_tables_open_whole() {
    let scratch = Scratch::new();
    for table in ["levels.csv", "levels.json", "levels-from-model.csv", "bonuses.csv"] {
        let run = scratch
            .run(&format!("check {OLD}/{table} --against {OLD}/{table}"))
            .exits(0)
            .says("stab_defence");
        assert!(!run.err.contains("not understood"));
    }
    scratch
        .run(&format!("check {OLD}/levels.csv --against {OLD}/levels.json"))
        .exits(0)
        .says("13 monsters matched");
    scratch.write("data/a.npcs.toml", "[abyssal_demon]\nid = 1615\n");
    scratch.run(&format!("export {OLD}/levels.csv data")).prints("+def = 100");
}

#[test]
#[ignore = "needs real data"]
fn its_model_still_estimates() {
    let rows = Scratch::without_almanac().rows(&format!(
        "estimate sample-input/cache --facts sample-input/facts.csv --model {OLD}/model.toml"
    ));
    let before = parse_csv(&super::text("released-7303279/levels-from-model.csv"));
    assert_eq!(rows.len(), before.len());
    for (now, before) in rows.iter().zip(&before) {
        assert_eq!(
            cells(now, "id hitpoints max_hit style"),
            cells(before, "id hitpoints max_hit style")
        );
        for level in ["attack", "strength", "defence"] {
            let [low, high] = ["low", "high"].map(|end| number(before, &format!("{level}_{end}")));
            assert!((low - 2.0..=high + 2.0).contains(&number(now, level)), "{now:?}");
        }
    }
}

#[test]
#[ignore = "needs real data"]
fn its_fetched_folder_is_a_cache() {
    let scratch = Scratch::new();
    copy(&data("released-7303279/fetched-cache"), &scratch.path("fetched"));
    assert!(scratch.rows("dump fetched").len() > 384);
}

const LATER: &str = "$DATA/released-0f68af4";

#[test]
#[ignore = "needs real data"]
fn every_value_of_a_released_table_is_read() {
    for (folder, tables) in [
        ("7303279", &["levels.csv", "levels.json"][..]),
        ("0f68af4", &["levels.csv", "levels.json", "levels.xlsx"]),
    ] {
        let stored = parse_csv(&super::text(&format!("released-{folder}/levels.csv")));
        let columns = "id,name,combat_level,hitpoints,max_hit,style,attack,strength,defence,ranged,magic,attack_speed,stab_defence,magic_defence,melee_strength";
        let line = |row: &crate::support::Row| {
            columns.split(',').map(|column| row[column].as_str()).collect::<Vec<_>>().join(",")
                + "\n"
        };
        let scratch = Scratch::new();
        scratch.write(
            "plain.csv",
            format!("{columns}\n{}", stored.iter().map(line).collect::<String>()),
        );
        let values = stored
            .iter()
            .flat_map(|row| columns.split(',').skip(2).filter(|column| !row[*column].is_empty()))
            .count();
        for table in tables {
            scratch
                .run(&format!("check plain.csv --against $DATA/released-{folder}/{table}"))
                .exits(0)
                .says(&format!("{values} values compared"));
        }
    }
}

#[test]
#[ignore = "needs real data"]
fn a_released_model_mapping_and_plan_still_hold() {
    let scratch = Scratch::new();
    assert_eq!(cells(&scratch.row(&format!("estimate sample-input/cache --facts sample-input/facts.csv --id 20 --model {LATER}/model.toml")), "attack strength defence"), "54 54 54");
    scratch
        .write(
            "own/npc_defs.json",
            super::text("reports/wrong-values/data/definitions/npc_defs.json"),
        )
        .write("table.csv", "id,hp,defence\n2090,61,31\n");
    scratch
        .run(&format!("export table.csv own --to {LATER}/mapping.toml --overwrite --write"))
        .exits(0)
        .says("2 values");
    scratch.run("check table.csv --against own").exits(0).says("2 values compared");
    let (old, new) = (
        serde_json::from_str::<Value>(&super::text("released-0f68af4/plan.json")).unwrap(),
        scratch.json("sync sample-server"),
    );
    for pointer in ["", "/changes/0", "/grades/good"] {
        let keys = old.pointer(pointer).unwrap().as_object().unwrap().keys();
        assert!(
            keys.into_iter().all(|key| new.pointer(pointer).unwrap().get(key).is_some()),
            "{pointer}"
        );
    }
}

#[test]
#[ignore = "needs real data"]
fn a_lock_of_version_1_is_migrated_and_can_take_back_all_that_it_wrote() {
    let scratch = Scratch::new();
    copy(&data("released-0f68af4/synced-sample"), &scratch.path("synced"));
    let void = scratch.unpack("void").files("void");
    let packed = std::fs::File::open(data("released-0f68af4/synced-void.tar.gz")).unwrap();
    tar::Archive::new(flate2::read::GzDecoder::new(packed)).unpack(scratch.path("void")).unwrap();
    for (root, flags, original) in [
        ("synced", "", scratch.files("sample-server")),
        ("void", "--cache $DATA/rs727/cache", void),
    ] {
        let lock = format!("{root}/npcstat.lock");
        let stored = scratch
            .read(&lock)
            .lines()
            .filter(|line| line.starts_with(|c: char| c.is_ascii_digit() || c == '"'))
            .count();
        assert!(stored > 40 && scratch.read(&lock).contains("npcstat_lock = 1"));
        assert!(
            scratch.json(&format!("sync {root} --undo"))["changes"].as_array().unwrap().len()
                >= stored
        );
        assert!(
            !scratch
                .run(&format!("sync {root} {flags} --write"))
                .exits(0)
                .out
                .contains("changed after")
        );
        assert!(scratch.read(&lock).contains("npcstat_lock = 4"));
        scratch.run(&format!("sync {root} --undo --write")).exits(0);
        let now = scratch.files(root);
        let differing: Vec<_> = original
            .iter()
            .filter(|(path, bytes)| {
                path.extension().is_some_and(|own| own == "json" || own == "toml")
                    && now[*path] != **bytes
            })
            .map(|(path, _)| path)
            .collect();
        assert!(differing.is_empty(), "{differing:?}");
    }
}

#[test]
#[ignore = "needs real data"]
fn a_lock_of_version_2_undoes_as_it_is_and_after_its_migration() {
    for migrates in [false, true] {
        let scratch = Scratch::new();
        copy(&data("released-28801f1/synced-sample"), &scratch.path("synced"));
        let matrix = scratch.unpack("matrix718").files("matrix718");
        let packed = std::fs::File::open(data("released-28801f1/synced-matrix718.tar.gz")).unwrap();
        tar::Archive::new(flate2::read::GzDecoder::new(packed))
            .unpack(scratch.path("matrix718"))
            .unwrap();
        assert!(scratch.files("matrix718/data") != matrix);
        for (root, flags) in
            [("synced", "synced".into()), ("matrix718", super::inputs("matrix718"))]
        {
            assert!(scratch.read(&format!("{root}/npcstat.lock")).contains("npcstat_lock = 2"));
            if migrates {
                let run = scratch.run(&format!("sync {flags} --id 1-400 --write")).exits(0);
                assert!(!run.out.contains("changed after"));
                assert!(scratch.read(&format!("{root}/npcstat.lock")).contains("npcstat_lock = 4"));
            }
            scratch.run(&format!("sync {root} --undo --write")).exits(0).prints("taken back");
        }
        assert!(scratch.files("synced/data") == scratch.files("sample-server/data"));
        assert!(scratch.files("matrix718") == matrix);
    }
}

#[test]
#[ignore = "needs real data"]
fn a_lock_of_version_3_keeps_its_decisions_and_undoes() {
    for migrates in [false, true] {
        let scratch = Scratch::new();
        copy(&data("released-7d4e322/synced-sample"), &scratch.path("synced"));
        let void = scratch.unpack("void").files("void");
        let packed = std::fs::File::open(data("released-7d4e322/synced-void.tar.gz")).unwrap();
        tar::Archive::new(flate2::read::GzDecoder::new(packed))
            .unpack(scratch.path("void"))
            .unwrap();
        let record = |name: &str| -> Value {
            serde_json::from_str(&scratch.read(&format!("synced/data/npcs/combatdefs/{name}.json")))
                .unwrap()
        };
        let edited = record("hellhound")["combatLevels"].clone();
        if migrates {
            for flags in ["synced", "void --cache $DATA/rs727/cache --id 1-600"] {
                let plan = scratch.json(&format!("sync {flags} --write"));
                // A fix is taken back only where the almanac no longer calls the owner's value wrong.
                let findings = scratch.run(&format!("audit {flags}")).rows();
                for change in plan["changes"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter(|own| own["action"] == "undo" && !own["new"].is_null())
                {
                    let id = change["id"].to_string();
                    assert!(
                        !findings
                            .iter()
                            .any(|row| row["id"] == id && change["field"] == *row["field"]),
                        "{change}"
                    );
                }
                scratch.run(&format!("sync {flags} --check")).exits(0);
            }
            assert!(scratch.read("synced/npcstat.lock").contains("npcstat_lock = 4"));
            assert_eq!(record("hellhound")["hitpoints"], 1392);
            assert_eq!(record("hellhound")["combatLevels"], edited);
            assert_eq!(record("bog_king_npc15700")["attackStyle"], "MELEE");
        }
        for root in ["synced", "void"] {
            scratch.run(&format!("sync {root} --undo --write")).exits(0).prints("taken back");
        }
        assert!(scratch.files("void") == void);
        let [mut now, mut original] =
            ["synced/data", "sample-server/data"].map(|folder| scratch.files(folder));
        for files in [&mut now, &mut original] {
            files.retain(|path, _| !path.ends_with("hellhound.json"));
        }
        assert!(now == original);
        assert_eq!(record("hellhound")["combatLevels"], edited, "its hand edit stays");
        assert_eq!(record("hellhound")["hitpoints"], 1160);
    }
}
