//! Both pages, in real browsers. The steps are in `tests/browser`.

use std::process::Command;

use crate::support::review::Review;
use crate::support::{Scratch, parse_csv, repository};

/// Runs a script of `tests/browser` in the scratch folder.
fn drive(scratch: &Scratch, script: &str, arguments: &[String]) {
    drive_in("chromium", scratch, script, arguments);
}

fn drive_in(browser: &str, scratch: &Scratch, script: &str, arguments: &[String]) {
    let script = repository().join("tests/browser").join(script);
    let output = Command::new("node")
        .arg(script)
        .env("BROWSER", browser)
        .args(arguments)
        .current_dir(scratch.path(""))
        .output()
        .expect("node is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_page_is_one_file_with_no_local_paths() {
    let scratch = Scratch::new();
    let [cache, facts] = ["cache", "facts.csv"]
        .map(|name| scratch.path("sample-input").join(name).display().to_string());
    scratch
        .run(&format!("estimate \"{cache}\" --facts \"{facts}\" -o levels.csv --html review.html"))
        .exits(0);
    scratch.write("theirs.csv", "name,level,hp,att,str,def\nPaladin,62,57,9,9,9\n");
    scratch
        .run(&format!(
            "check levels.csv --against \"{}\" --html check.html",
            scratch.path("theirs.csv").display()
        ))
        .exits(1);
    for page in ["review.html", "check.html"].map(|name| scratch.read(name)) {
        assert!(
            page.contains(".csv, line 2") && !page.contains(scratch.path("").to_str().unwrap())
        );
        assert!(!page.contains(" src=") && !page.contains(" href="));
    }
    scratch
        .run(&format!("estimate --facts \"{facts}\" --html sample-input/facts.csv"))
        .exits(2)
        .says("also an input");
}

#[test]
#[ignore = "needs Chromium"]
fn the_check_page_works_with_6000_monsters() {
    let scratch = Scratch::new();
    let table = |special: &str, defence: fn(u32) -> u32| {
        let rows: String =
            (100..6100).map(|id| format!("{id},Monster {id},,,9,9,{}\n", defence(id))).collect();
        format!("id,name,level,hp,attack,strength,defence\n{special}{rows}")
    };
    let twins: String = (10..20).map(|id| format!("{id},Twin,,,9,9,400\n")).collect();
    scratch.write("ours.csv", table(&format!("1,Kurask,,,9,9,9\n2,Kolodion,50,9,9,9,9\n3,Kree'arra,,,9,9,400\n4,</script><b>,,,9,9,9\n5,Dwarf,11,16,8,8,6\n{twins}"), |_| 50));
    let theirs = ",Kurask,,,9,9,9\n1,Kolodion,50,9,9,9,9\n,Kree'arra,,,9,9,200\n,</script><b>,,,9,9,9\n,Twin,,,9,9,200\n,Dwarf,11,16,8,8,6\n,Dwarf,11,16,8,8,7\n";
    scratch.write("theirs.csv", table(theirs, |id| 50 + id % 2));
    scratch.run("check ours.csv --against theirs.csv --html check.html").exits(1);
    drive(&scratch, "check.js", &[]);
}

#[test]
#[ignore = "needs Chromium"]
fn decisions_on_the_review_page_reach_the_server() {
    let scratch = Scratch::new();
    let review = Review::start(&scratch, "sample-server");
    drive(&scratch, "review.js", &review.arguments());
    let [zombie, hellhound] = ["armoured_zombie", "hellhound"]
        .map(|name| scratch.read(&format!("sample-server/data/npcs/combatdefs/{name}.json")));
    assert!(
        zombie.contains("\"maxHit\": 86,")
            && zombie.contains("\"STRENGTH\": 72")
            && hellhound.contains("\"DEFENSE\": 99")
    );
    scratch.run("sync sample-server --check").exits(0);
}

#[test]
#[ignore = "needs Chromium and real data"]
fn every_value_that_is_shown_is_what_the_files_then_hold() {
    for decides in [None, Some("decides".to_owned())] {
        let scratch = Scratch::new();
        let review = Review::start(scratch.unpack("darkan"), "darkan --cache $DATA/rs727/cache");
        drive(&scratch, "darkan.js", &[&review.arguments()[..], decides.as_slice()].concat());

        // The files are read here as the server reads them: an id first, and then a name.
        let mut records = std::collections::HashMap::new();
        for bytes in scratch.files("darkan/data/npcs/combatdefs").values() {
            let record: serde_json::Value = serde_json::from_slice(bytes).unwrap();
            for key in ["ids", "names"].iter().flat_map(|key| record[key].as_array()).flatten() {
                records.insert(key.as_str().map_or(key.to_string(), str::to_owned), record.clone());
            }
        }
        let names: std::collections::HashMap<_, _> = scratch
            .rows("dump $DATA/rs727/cache")
            .into_iter()
            .map(|row| (row["id"].clone(), row["name"].clone()))
            .collect();
        let shown = parse_csv(&scratch.read("shown.csv"));
        for row in &shown {
            let record = records.get(&row["id"]).or_else(|| records.get(names.get(&row["id"])?));
            let levels = [
                ("attack", "ATTACK"),
                ("strength", "STRENGTH"),
                ("defence", "DEFENSE"),
                ("ranged", "RANGE"),
                ("magic", "MAGE"),
            ];
            let levels = levels.map(|(column, key)| (column, format!("/combatLevels/{key}"), 1.0));
            for (column, pointer, scale) in
                [("hitpoints", "/hitpoints".into(), 10.0), ("max_hit", "/maxHit".into(), 10.0)]
                    .into_iter()
                    .chain(levels)
            {
                let held = record
                    .and_then(|record| record.pointer(&pointer)?.as_f64())
                    .map(|number| number / scale);
                assert_eq!(row[column].parse().ok(), held, "{column} of {row:?}");
            }
        }
        assert!(shown.len() > 5000);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn names_stay_text_and_an_estimate_is_reviewed_without_a_server() {
    let scratch = Scratch::new();
    scratch.write(
        "own/odd.csv",
        "id,name,level\n1,</script><b>,20\n2,=1+1,30\n3,=1+1,30\n,\"Imp, \"\"big\"\"\",40\n",
    );
    scratch.run("estimate --facts own/odd.csv --html review.html").exits(0);
    drive(&scratch, "hostile.js", &Review::start(&scratch, "own --facts own/odd.csv").arguments());
    assert!(scratch.read("own/npcstat-corrections.csv").contains("2,'=1+1,"));
    let rows =
        scratch.rows("estimate --facts own/odd.csv --corrections own/npcstat-corrections.csv");
    assert!(
        rows.len() == 4
            && rows.iter().all(|row| row["defence"] == "17" && row["corrected"] == "defence")
    );
}

#[test]
#[ignore = "needs Chromium and Firefox"]
fn the_review_page_shows_what_the_engine_knows() {
    for browser in ["chromium", "firefox"] {
        let scratch = Scratch::new();
        let record = |name: &str| format!("sample-server/data/npcs/combatdefs/{name}.json");
        scratch.write(
            "sample-server/data/npcs/spawns/all.json",
            r#"[{"npcId": 20}, {"npcId": 49}, {"npcId": 1615}, {"npcId": 8149}]"#,
        );
        scratch.write(
            &record("hellhound"),
            r#"{"ids": [49], "hitpoints": 400, "maxHit": 50, "attackStyle": "MELEE"}"#,
        );
        scratch.write(
            &record("abyssal_demon"),
            r#"{"ids": [1615], "hitpoints": 50000, "maxHit": 600, "attackStyle": "MELEE"}"#,
        );
        scratch.run("balance sample-server --html balance.html").exits(0);
        scratch.run("sync sample-server --html report.html").exits(0);
        drive_in(
            browser,
            &scratch,
            "decide.js",
            &Review::start(&scratch, "sample-server").arguments(),
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn each_decision_does_what_it_says_at_both_widths() {
    let scratch = Scratch::new();
    scratch.write(
        "sample-server/data/npcs/spawns/all.json",
        r#"[{"npcId": 8149}, {"npcId": 20}, {"npcId": 13447}]"#,
    );
    scratch.run("balance sample-server --html balance.html").exits(0);
    scratch.run("sync sample-server --html report.html").exits(0);
    let review = Review::start(&scratch, "sample-server");
    drive(&scratch, "truth.js", &review.arguments());
}
