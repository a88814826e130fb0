//! How many wrong values an audit finds, and how many right ones it blames.

use std::collections::{HashMap, HashSet};

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use super::{ELVARG, KNOWN};
use crate::support::{Scratch, cells, number};

/// The fighters of Elvarg whose health, hit and levels are the wiki's.
fn right_monsters(scratch: &Scratch) -> Vec<Value> {
    let ids = |flags: &str| -> HashSet<String> {
        let rows = scratch
            .run(&format!("check elvarg --against $DATA/wiki/monsters.json {flags}"))
            .exits(1)
            .rows();
        let is_main = |field: &str| {
            ["hitpoints", "max_hit", "attack", "strength", "defence"].contains(&field)
        };
        rows.iter().filter(|row| is_main(&row["field"])).map(|row| row["id"].clone()).collect()
    };
    let wrong = ids("");
    let known = scratch.rows(&format!("estimate --facts elvarg {KNOWN} --grade exact"));
    let known: HashSet<&String> = known.iter().map(|row| &row["id"]).collect();
    let mut records: Vec<Value> = serde_json::from_str(&scratch.read(ELVARG)).unwrap();
    records.retain(|record| {
        let id = record["id"].to_string();
        record["attackable"] == true
            && record["stats"].is_array()
            && record["maxHit"].as_i64() > Some(0)
            && known.contains(&id)
            && !wrong.contains(&id)
    });
    records
}

/// Spoils one value in a quarter of them, and returns those fields by id.
fn spoil(records: &mut [Value], seed: u64) -> HashMap<String, &'static str> {
    let (mut random, mut spoiled) = (Random::seed_from_u64(seed), HashMap::new());
    for record in records {
        let (field, pointer) =
            [("hitpoints", "/hitpoints"), ("max_hit", "/maxHit"), ("defence", "/stats/2")]
                [random.random_range(0..3)];
        let factor = [0.15, 4.0, 7.0][random.random_range(0..3)];
        let (id, value) = (record["id"].to_string(), record.pointer_mut(pointer).unwrap());
        let wrong = ((value.as_f64().unwrap() * factor).round() as i64).max(1);
        if random.random_bool(0.25) && *value != wrong {
            *value = wrong.into();
            spoiled.insert(id, field);
        }
    }
    spoiled
}

#[test]
#[ignore = "needs real data"]
fn spoiled_values_are_named_and_right_ones_are_not() {
    let scratch = Scratch::without_almanac();
    let right = right_monsters(scratch.unpack("elvarg"));
    for (flags, least_named, most_blamed) in [(KNOWN, 0.95, 0.02), ("", 0.8, 0.04)] {
        let (mut named, mut all_spoiled, mut blamed) = (0, 0, 0);
        for seed in 0..3 {
            let mut records = right.clone();
            let spoiled = spoil(&mut records, seed);
            let rows = scratch
                .write(ELVARG, serde_json::to_string_pretty(&records).unwrap())
                .run(&format!("audit elvarg {flags}"))
                .exits(1)
                .rows();
            let found: HashSet<String> = rows.iter().map(|row| cells(row, "id field")).collect();
            named += spoiled
                .iter()
                .filter(|(id, field)| found.contains(&format!("{id} {field}")))
                .count();
            all_spoiled += spoiled.len();
            // Elvarg's speeds really are wrong, and a gap is no value to blame.
            let is_blame = |row: &&crate::support::Row| {
                !spoiled.contains_key(&row["id"])
                    && number(row, "effect") > 1.3
                    && row["field"] != "attack_speed"
                    && row["rule"] != "gap"
            };
            blamed +=
                rows.iter().filter(is_blame).map(|row| &row["id"]).collect::<HashSet<_>>().len();
        }
        let (named, blamed) = (
            named as f64 / all_spoiled as f64,
            blamed as f64 / (3 * right.len() - all_spoiled) as f64,
        );
        println!(
            "{} monsters, `{flags}`: {named:.3} of the spoiled are named, and {blamed:.3} of the others",
            right.len()
        );
        assert!(right.len() > 500 && named >= least_named && blamed <= most_blamed);
    }
    scratch.run(&format!("sync elvarg {KNOWN} --accept safe --write")).exits(0);
    assert!(
        scratch
            .run(&format!("audit elvarg {KNOWN}"))
            .exits(1)
            .rows()
            .iter()
            .all(|row| row["safe"] == "false")
    );
}

#[test]
#[ignore = "needs real data"]
fn the_faults_that_people_report_are_named() {
    let scratch = Scratch::without_almanac();
    let findings = |line: &str| -> Vec<String> {
        scratch.run(line).exits(1).rows().iter().map(|row| cells(row, "name rule field")).collect()
    };
    let expected = [
        "Moss giant differs hitpoints",
        "Green dragon differs max_hit",
        "Nechryael differs attack_speed",
        "Abyssal demon differs attack",
        "Abyssal demon differs hitpoints",
        "Abyssal demon differs defence",
    ];
    assert_eq!(findings(&format!("audit $DATA/reports/wrong-values {KNOWN}")), expected);
    assert!(
        findings("audit $DATA/reports/times-seven --cache $DATA/rs727/cache")
            .contains(&"Cave slime contradiction hitpoints".into())
    );
}

#[test]
#[ignore = "needs real data"]
fn speeds_that_count_down_are_one_line() {
    let scratch = Scratch::new();
    let audit = format!("audit elvarg {KNOWN}");
    assert_eq!(
        scratch
            .unpack("elvarg")
            .run(&format!("{audit} --format table"))
            .exits(1)
            .out
            .matches(" unit ")
            .count(),
        1
    );
    let count = || {
        scratch
            .run(&audit)
            .exits(1)
            .rows()
            .iter()
            .filter(|row| cells(row, "rule field custom") == "unit attack_speed _")
            .count()
    };
    assert!(count() > 700);
    scratch.run(&format!("sync elvarg {KNOWN} --accept unit --write")).exits(0);
    assert_eq!(count(), 0);
}
