//! Telling a design from a mistake, what is in play, and `audit --since`.

use serde_json::{Value, json};

use crate::support::{Scratch, cells};

const FILE: &str = "own/data/definitions/npc_defs.json";

/// The id, name, combat level, hitpoints, max hit, attack, strength and defence of Old School's.
const REAL: [(u32, &str, [i64; 6]); 8] = [
    (415, "Abyssal demon", [124, 150, 8, 97, 67, 135]),
    (2005, "Lesser demon", [82, 79, 8, 68, 70, 71]),
    (2025, "Greater demon", [92, 87, 9, 76, 78, 81]),
    (2075, "Fire giant", [86, 111, 11, 65, 65, 65]),
    (2090, "Moss giant", [42, 60, 6, 30, 30, 30]),
    (2098, "Hill Giant", [28, 35, 4, 18, 22, 26]),
    (104, "Hellhound", [122, 116, 11, 105, 104, 102]),
    (484, "Bloodveld", [76, 120, 5, 75, 45, 30]),
];

/// A server of real monsters, after `change` has had its way with their records.
fn server(change: impl Fn(&mut Vec<Value>)) -> Scratch {
    let record = |(id, name, [level, health, hit, attack, strength, defence]): (
        u32,
        &str,
        [i64; 6],
    )| {
        json!({
            "id": id, "name": name, "attackable": true, "combatLevel": level, "hitpoints": health,
            "maxHit": hit, "stats": [attack, strength, defence, 1, 1]
        })
    };
    let mut records = REAL.map(record).to_vec();
    change(&mut records);
    let scratch = Scratch::new();
    scratch.write(FILE, serde_json::to_string_pretty(&records).unwrap());
    // The records have no speeds and no bonuses, and such gaps are not what these tests are about.
    scratch.write("own/npcstat.toml", "npcstat_project = 1\nignore = [\"gap\"]\n");
    scratch
}

fn records(scratch: &Scratch) -> Vec<Value> {
    serde_json::from_str(&scratch.read(FILE)).unwrap()
}

fn make_boss(record: &mut Value) {
    record["hitpoints"] = json!(5000);
    record["stats"] = json!([400, 400, 400, 1, 1]);
}

#[test]
fn a_design_is_listed_apart_and_stays_until_custom_is_accepted() {
    let scratch = server(|records| make_boss(&mut records[0]));
    let run = scratch.run("audit own").exits(0).says("and 1 custom");
    assert!(
        !run.rows().is_empty()
            && run.rows().iter().all(|row| row["custom"].contains("raised together"))
    );
    scratch.run("audit own --format table").prints("custom monster").prints("Abyssal demon");
    scratch.run("sync own --accept all --write").exits(0);
    assert_eq!(records(&scratch)[0]["hitpoints"], 5000);
    scratch.run("sync own --accept all,custom --write").exits(0);
    assert_eq!(records(&scratch)[0]["hitpoints"], 150);
}

#[test]
fn a_designs_gaps_suit_its_own_values() {
    let scratch = server(|records| {
        make_boss(&mut records[0]);
        records[0]["maxHit"] = json!(0);
    });
    scratch.run("sync own --write").exits(0);
    assert!((38..46).contains(&records(&scratch)[0]["maxHit"].as_i64().unwrap()));
}

#[test]
fn one_value_that_is_off_is_a_slip_and_fixing_it_is_not_safe() {
    let scratch = server(|records| records[0]["hitpoints"] = json!(1050));
    let rows = scratch.run("audit own").exits(1).rows();
    assert_eq!(
        cells(&rows[0], "name rule field safe custom"),
        "Abyssal demon differs hitpoints false _"
    );
    scratch.run("sync own --accept safe --write").exits(0);
    assert_eq!(records(&scratch)[0]["hitpoints"], 1050);
}

#[test]
fn a_server_that_scales_every_monster_has_made_one_choice() {
    let scratch = server(|records| {
        for record in records.iter_mut() {
            record["hitpoints"] = json!(3 * record["hitpoints"].as_i64().unwrap());
        }
        records[7]["hitpoints"] = json!(0);
    });
    scratch.run("audit own").exits(0).says("3 times the real hitpoints");
    scratch.run("sync own --accept all --write").exits(0);
    assert_eq!([0, 7].map(|at| records(&scratch)[at]["hitpoints"].clone()), [450, 360]);
}

#[test]
fn a_gap_is_a_finding_and_no_monster_at_all_is_an_error() {
    let scratch = Scratch::new();
    let run = scratch
        .run("audit sample-server --id 1615")
        .exits(1)
        .says("not checked: traits")
        .says("next: `npcstat sync");
    assert!(run.rows().iter().any(|row| cells(row, "rule field expected") == "gap hitpoints 150"));
    let scratch =
        server(|records| records.iter_mut().for_each(|record| record["attackable"] = json!(false)));
    scratch.run("audit own").exits(2).says("no monster that fights");
}

#[test]
fn what_is_in_play_comes_first() {
    let scratch = Scratch::new();
    scratch.write("sample-server/data/npcs/spawns/town.json", r#"[{"npcId": 20}]"#);
    let rows = scratch.run("audit sample-server").rows();
    assert_eq!(cells(&rows[0], "id in_play"), "20 true");
    assert_eq!(rows.last().unwrap()["in_play"], "false");
}

#[test]
fn since_reports_what_is_new_and_a_correction_approves_a_change() {
    let scratch = server(|records| {
        make_boss(&mut records[0]);
        records[1]["maxHit"] = json!(30);
    });
    crate::support::copy(&scratch.path("own"), &scratch.path("before"));
    scratch.run("audit own").exits(1);
    scratch.run("audit own --since before").exits(0);
    scratch.edit(FILE, "5000", "2000");
    let rows = scratch.run("audit own --since before").exits(1).rows();
    assert_eq!(
        rows.iter().map(|row| cells(row, "id rule held expected")).collect::<Vec<_>>(),
        ["415 changed 2000 5000"]
    );
    scratch.write("own/npcstat-corrections.csv", "id,hitpoints\n415,2000\n");
    scratch.run("audit own --since before").exits(0);
}

#[cfg(unix)]
#[test]
fn since_takes_a_git_revision_and_leaves_the_repository_alone() {
    let scratch = server(|_| {});
    let git = |words: &str| {
        let mut command = std::process::Command::new("git");
        command
            .args(["-c", "user.name=t", "-c", "user.email=t@example.org"])
            .args(words.split(' '));
        String::from_utf8(command.current_dir(scratch.path("")).output().unwrap().stdout).unwrap()
    };
    for words in ["init", "add own", "commit -m first"] {
        git(words);
    }
    scratch.run("audit own --since HEAD").exits(0);
    scratch.edit(FILE, "150", "15");
    let status = git("status --porcelain");
    scratch
        .run("audit own --since HEAD --format table")
        .exits(1)
        .prints("hitpoints went from 150 to 15");
    scratch.run("audit own --since nowhere").exits(2).says("Git has no such revision");
    assert_eq!(git("status --porcelain"), status);
}

#[test]
#[ignore = "needs real data"]
fn a_record_that_only_differs_from_its_bases_is_no_design() {
    let scratch = Scratch::new();
    let file = "elvarg/ElvargServer/data/definitions/npc_defs.json";
    scratch.unpack("elvarg");
    let mut all: Vec<serde_json::Value> = serde_json::from_str(&scratch.read(file)).unwrap();
    let at = all.iter().position(|own| own["id"] == 415).unwrap();
    for (health, attack, is_custom) in [(130, 1, false), (220, 140, true)] {
        (all[at]["hitpoints"], all[at]["stats"][0]) = (json!(health), json!(attack));
        let rows = scratch
            .write(file, serde_json::to_string(&all).unwrap())
            .run("audit elvarg --id 415")
            .rows();
        assert!(
            !rows.is_empty() && rows.iter().all(|row| row["custom"].is_empty() != is_custom),
            "{rows:?}"
        );
    }
}
