//! What `--accept` does to the records that a fork has made its own.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::{cache_of, text};
use crate::support::{Scratch, parse_csv};

const RUSE: &str = "data/def/json/npc_definitions.json";

/// For each id, the words of its records that are stats.
type Records = HashMap<String, BTreeSet<String>>;

fn records(scratch: &Scratch, tree: &str) -> Records {
    let read = |file: &str| {
        String::from_utf8_lossy(&std::fs::read(scratch.path(&format!("{tree}/{file}"))).unwrap())
            .into_owned()
    };
    let mut records = Records::new();
    let files: &[(&str, usize, &[usize])] = match tree {
        "pi" | "vestige" => {
            &[("Data/cfg/npc.cfg", 2, &[4, 5]), ("Data/cfg/spawn-config.cfg", 2, &[7, 8, 9])]
        }
        "matrix718" | "nova" => &[
            ("data/npcs/unpackedCombatDefinitionsList.txt", 0, &[2, 6, 9, 10]),
            ("data/npcs/unpackedBonuses.txt", 0, &[2, 5, 6, 7, 9, 10, 11]),
        ],
        _ => {
            for record in serde_json::from_str::<Vec<Value>>(&read(RUSE)).unwrap() {
                let keys = "combat maxHit hitpoints attackSpeed attackBonus defenceMelee defenceRange defenceMage";
                records.insert(
                    record["id"].to_string(),
                    keys.split(' ').map(|key| format!("{key} {}", record[key])).collect(),
                );
            }
            &[]
        }
    };
    for (file, id, columns) in files {
        for line in read(file).lines().filter(|line| !line.starts_with("//")) {
            let words: Vec<&str> = line.split_whitespace().collect();
            if let Some(values) =
                columns.iter().map(|at| words.get(*at).copied()).collect::<Option<Vec<_>>>()
            {
                records.entry(words[*id].into()).or_default().insert(values.join(" "));
            }
        }
    }
    records
}

#[test]
#[ignore = "needs real data"]
fn a_forks_own_records_are_left_alone() {
    let forks = [("zarador", "ruse", 66), ("nova", "matrix718", 150), ("vestige", "pi", 82)];
    for (fork, base, most_with_all) in forks {
        let scratch = Scratch::new();
        let (own, published) =
            (records(scratch.unpack(fork), fork), records(scratch.unpack(base), base));
        let differing: Vec<&String> =
            own.keys().filter(|id| own.get(*id) != published.get(*id)).collect();
        let rolls = if fork == "nova" { "--rolls matrix-718" } else { "" };
        let after = |flags: &str| {
            scratch
                .run(&format!("sync {fork} {} {rolls} {flags} --write", cache_of(fork)))
                .exits(0);
            records(&scratch, fork)
        };
        let filled = after("");
        for (accept, most) in [("safe", 0), ("all", most_with_all)] {
            let now = after(&format!("--accept {accept}"));
            let changed = differing.iter().filter(|id| now[**id] != filled[**id]).count();
            println!("{fork}: `{accept}` changes {changed} of {} records", differing.len());
            assert!(differing.len() > 100 && changed <= most);
        }
    }
}

#[test]
#[ignore = "needs real data"]
fn safe_gives_most_of_ruses_monsters_their_health() {
    let scratch = Scratch::new();
    scratch.unpack("ruse").run("sync ruse --accept safe --write").exits(0);
    let mut real: HashMap<(String, String), Vec<f64>> = HashMap::new();
    for row in parse_csv(&text("levels/osrs-monsters.csv")) {
        real.entry((row["name"].to_lowercase(), row["combat_level"].clone()))
            .or_default()
            .extend(row["hitpoints"].parse::<f64>());
    }
    let (mut known, mut right) = (0, 0);
    for record in
        serde_json::from_str::<Vec<Value>>(&scratch.read(&format!("ruse/{RUSE}"))).unwrap()
    {
        let key = (record["name"].as_str().unwrap().to_lowercase(), record["combat"].to_string());
        if let Some(healths) = real.get(&key).filter(|_| record["attackable"] == true) {
            known += 1;
            right += usize::from(healths.iter().any(|health| {
                (record["hitpoints"].as_f64().unwrap() / 10.0 / health - 1.0).abs() <= 0.1
            }));
        }
    }
    println!("{right} of {known} known monsters have their health");
    assert!(known > 1000 && 4 * right >= 3 * known);
}

#[test]
#[ignore = "needs real data"]
fn there_is_no_false_all_clear_and_safe_reverts_nobodys_fix() {
    let scratch = Scratch::new();
    let audit = |report: &str| {
        scratch.run(&format!("audit $DATA/reports/{report} --format table")).exits(1)
    };
    audit("audit-hides-gaps").prints("NPC 900");
    audit("attackable-only-when-false").prints("NPC 9001").says("1 of 10 monsters");
    scratch.run("sync $DATA/reports/one-record-all-right").prints("right: 1 of 10 now");
    let rock = scratch.row(
        "estimate $DATA/rs727/cache --facts $DATA/reports/flat-levels-unknown-monster --id 1095",
    );
    assert_ne!(rock["grade"], "exact");
    for report in ["safe-reverts-period-fix", "safe-reverts-namesake"] {
        let run = scratch.run(&format!("audit $DATA/reports/{report}")).says(" monsters");
        assert!(run.code < 2 && run.rows().iter().all(|row| row["safe"] == "false"));
    }
}
