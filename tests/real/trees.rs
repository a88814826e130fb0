//! Real servers, whole.

use std::collections::HashMap;

use serde_json::Value;

use crate::support::{Row, Scratch, cells, number, parse_csv};

const CACHE: &str = "$DATA/rs727/cache";

fn mean_error(rows: &[Row]) -> f64 {
    let rows: HashMap<_, _> = rows.iter().map(|row| (&row["id"], row)).collect();
    let truths = parse_csv(&super::text("levels/rs727-namesake-levels.csv"));
    let errors = truths.iter().flat_map(|truth| {
        ["attack", "strength", "defence"]
            .map(|level| (number(rows[&truth["id"]], level) - number(truth, level)).abs())
    });
    errors.sum::<f64>() / (3 * truths.len()) as f64
}

fn has_absurd_level(row: &Row) -> bool {
    let main: &[&str] =
        if row["style"] == "melee" { &["attack", "strength"] } else { &[row["style"].as_str()] };
    main.iter()
        .chain(&["defence"])
        .any(|level| 10.0 * number(row, level) <= number(row, "combat_level"))
}

#[test]
#[ignore = "needs real data"]
fn a_servers_root_as_facts_is_no_worse_than_no_facts() {
    let scratch = Scratch::without_almanac();
    let without = mean_error(&scratch.rows(&format!("estimate {CACHE}")));
    for server in ["darkan", "void"] {
        let run =
            scratch.unpack(server).run(&format!("estimate {CACHE} --facts {server}")).exits(0);
        let rows = run.rows();
        println!(
            "{server}: a mean error of {:.1}, against {without:.1} with no facts",
            mean_error(&rows)
        );
        assert!(
            rows.len() == 5857 && run.err.lines().count() <= 25 && mean_error(&rows) <= without
        );
        let strong: Vec<_> =
            rows.iter().filter(|row| number(row, "combat_level") >= 50.0).collect();
        assert!(100 * strong.iter().filter(|row| has_absurd_level(row)).count() <= strong.len());
    }
}

#[test]
#[ignore = "needs real data"]
fn each_server_is_recognised_written_and_read_back() {
    let scratch = Scratch::new();
    std::fs::rename(scratch.unpack("matrix718").path("matrix718"), scratch.path("matrix")).unwrap();
    // The frameworks keep no health in a data file, and have tests of their own.
    let is_framework = |name: &&str| ["2011scape", "openrune", "rsmod"].contains(name);
    for server in scratch
        .rows("servers")
        .iter()
        .map(|row| row["name"].as_str())
        .filter(|name| !is_framework(name))
    {
        if !scratch.path(server).exists() {
            scratch.unpack(server);
        }
        let read = format!("estimate --method direct --facts {server}");
        let rows = scratch.run(&read).exits(0).says(&format!("recognised {server},")).rows();
        let has_health = |row: &&Row| {
            !row["id"].is_empty() && row["hitpoints"].parse::<f64>().is_ok_and(|hp| hp > 4.0)
        };
        let fighter = rows
            .iter()
            .filter(has_health)
            .min_by_key(|row| row["combat_level"].is_empty())
            .unwrap();
        let (id, before) = (&fighter["id"], scratch.files(server));
        scratch.write("table.csv", format!("id,hitpoints\n{id},173\n"));
        let export = format!("export table.csv {server} --overwrite --write");
        // All of RuneJS's fighters take their health from a parent, whose value wins.
        if server == "runejs" {
            scratch.run(&export).says("the record that it extends wins");
            assert!(scratch.files(server) == before);
            continue;
        }
        scratch.run(&export).exits(0);
        scratch.run(&export).exits(0).says("nothing to change");
        scratch.run(&format!("check table.csv --against {server}")).exits(0);

        let own_units =
            if ["darkan", "void", "matrix", "ruse"].contains(&server) { "1730" } else { "173" };
        let mut after = scratch.files(server);
        after.remove(std::path::Path::new("npcstat.lock")).unwrap();
        assert!(after.keys().eq(before.keys()) && after != before);
        let texts = before
            .iter()
            .zip(after.values())
            .filter(|((path, _), _)| path.extension().is_none_or(|own| own != "ncd"));
        for (old, new) in texts.map(|((_, old), new)| (old, new)).filter(|(old, new)| old != new) {
            let [mut old, mut new] = [old, new]
                .map(|bytes| bytes.split(|byte| !byte.is_ascii_alphanumeric()).collect::<Vec<_>>());
            // RuneJS's fighters inherit their health, so one that differs gets a key of its own.
            if server == "runejs" {
                old.retain(|word| !word.is_empty());
                new.retain(|word| !word.is_empty());
                let added = [&b"skills"[..], b"hitpoints", b"173"];
                let at = new.windows(3).position(|words| words == added).unwrap();
                new.drain(at..at + 3);
            }
            assert!(
                old.len() == new.len()
                    && old
                        .iter()
                        .zip(new)
                        .all(|(old, new)| *old == new || new == own_units.as_bytes()),
                "{server}"
            );
        }
    }
}

#[test]
#[ignore = "needs real data"]
fn sync_settles_keeps_a_hand_edit_and_follows_new_input() {
    let scratch = Scratch::without_almanac();
    for (server, has_cache) in
        [("darkan", true), ("void", true), ("elvarg", false), ("tarnish", false)]
    {
        let before = scratch.unpack(server).files(server);
        let sync = format!(
            "sync {server} {}",
            if has_cache { format!("--cache {CACHE}") } else { String::new() }
        );
        let plan = |flags: &str| {
            serde_json::from_str::<Value>(
                &scratch.run(&format!("{sync} {flags} --format json")).exits(0).out,
            )
            .unwrap()
        };
        let first = plan("");
        assert!(scratch.files(server) == before);
        scratch.run(&format!("{sync} --write")).exits(0);
        let written = scratch.files(server);
        for _ in 0..3 {
            scratch.run(&format!("{sync} --write")).exits(0).prints("nothing to change");
        }
        assert!(scratch.files(server) == written);
        if server == "darkan" {
            let levels = |bytes: &Vec<u8>| {
                serde_json::from_slice::<Value>(bytes)
                    .unwrap_or_default()
                    .get("combatLevels")
                    .cloned()
            };
            let pairs: Vec<_> =
                before.iter().map(|(path, old)| (levels(old), levels(&written[path]))).collect();
            for (old, new) in &pairs {
                let mut theirs = old
                    .iter()
                    .filter_map(Value::as_object)
                    .flatten()
                    .filter(|(_, level)| **level != 0);
                assert!(theirs.all(|(key, level)| new.as_ref().unwrap()[key] == *level));
            }
            assert!(pairs.iter().filter(|(old, new)| old != new).count() > 300);
        }

        let is_fit = |one: &&Value| {
            one["field"] == "defence" && one["guessed"] == true && one["new"].as_i64() > Some(40)
        };
        let mut filled: Vec<&Value> =
            first["changes"].as_array().unwrap().iter().filter(is_fit).collect();
        filled.dedup_by_key(|one| &one["name"]);
        let [edited, corrected, refreshed] = [0, 5, 10].map(|at| {
            (
                format!("{},{}", filled[at]["id"], filled[at]["name"]),
                filled[at]["new"].as_i64().unwrap() + 1,
            )
        });
        // What a table of the user's own says is a fact, which outranks a known level.
        scratch
            .write("edit.csv", format!("id,name,defence\n{},{}\n", edited.0, edited.1))
            .run(&format!("export edit.csv {server} --overwrite --write"))
            .exits(0);
        scratch.write("fix.csv", format!("id,name,defence\n{},{}\n", corrected.0, corrected.1));
        scratch.write(
            "known.csv",
            format!("id,name,defence\n{},{}\n{},7\n", refreshed.0, refreshed.1, edited.0),
        );
        scratch.run(&format!("{sync} --corrections fix.csv --known known.csv --write")).exits(0);
        scratch.write(
            "all.csv",
            format!(
                "id,name,defence\n{}",
                [edited, corrected, refreshed]
                    .map(|(id, level)| format!("{id},{level}\n"))
                    .concat()
            ),
        );
        std::fs::remove_file(scratch.path(&format!("{server}/npcstat.lock"))).unwrap();
        scratch
            .run(&format!("check all.csv --against {server}"))
            .exits(0)
            .says("3 values compared");
    }
}

#[test]
#[ignore = "needs real data"]
fn bosses_are_believable_and_few_rows_are_doubtful() {
    let scratch = Scratch::new();
    let rows =
        scratch.rows(&format!("estimate {CACHE} --facts $DATA/levels/rs727-facts.csv --combat"));
    assert!(
        50 * rows
            .iter()
            .filter(|row| number(row, "combat_level") >= 200.0 && row["defence_low"] == "1")
            .count()
            <= 895
    );
    assert!(10 * rows.iter().filter(|row| row["grade"] == "doubtful").count() <= rows.len());
    assert!(rows.iter().all(|row| !row["formula_max_hit"].is_empty()));
    let golem = scratch.row(&format!("estimate {CACHE} --facts $DATA/reports/golem.csv --id 7345"));
    // It is a familiar, whose levels need not give its combat level.
    assert_eq!(cells(&golem, "formula_max_hit grade"), "17 rough");
}

#[test]
#[ignore = "needs real data"]
fn a_second_export_of_a_whole_table_changes_nothing() {
    for (servers, inputs) in [
        ("darkan void ruse", "$DATA/rs727/cache --facts $DATA/levels/rs727-facts.csv"),
        ("pi luna 2006scape", "$DATA/legacy/rs317 --facts $DATA/levels/rs727-facts.csv"),
        ("elvarg tarnish xeros zenyte", "$DATA/osrs208/cache --known $DATA/wiki/monsters.json"),
    ] {
        let table = Scratch::new().run(&format!("estimate {inputs}")).exits(0).out;
        for (server, flags) in
            servers.split(' ').flat_map(|server| [(server, ""), (server, "--overwrite")])
        {
            let (scratch, export) =
                (Scratch::new(), format!("export table.csv {server} {flags} --write"));
            scratch
                .unpack(server)
                .write("table.csv", &table)
                .run(&export)
                .exits(0)
                .says(" changed");
            scratch.run(&export).exits(0).says("nothing to change");
        }
    }
}
