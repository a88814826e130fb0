//! The monsters of 2012 that players care about, beside their namesakes in Old School.

use super::KNOWN;
use crate::support::{Scratch, cells, number};

const ESTIMATE: &str = "estimate $DATA/rs727/cache";
const FACTS: &str = "--facts $DATA/levels/rs727-facts.csv";
const WIKI: &str = "--against $DATA/wiki/monsters.json";

#[test]
#[ignore = "needs real data"]
fn a_redesigned_namesake_is_only_evidence_and_most_others_stay_exact() {
    let rows = Scratch::new().rows(&format!("{ESTIMATE} {KNOWN} {FACTS}"));
    let demon = rows.iter().find(|row| row["id"] == "8349").unwrap();
    assert!(
        cells(demon, "hitpoints grade") == "326 rough" && demon["notes"].contains("only a hint")
    );
    assert!(rows.iter().filter(|row| row["grade"] == "exact").count() >= 1400);
    let familiars: Vec<_> = rows.iter().filter(|row| row["notes"].contains("familiar")).collect();
    assert!(
        familiars.len() > 100
            && familiars.iter().all(|row| !row["review"].contains("give combat level"))
    );
}

#[test]
#[ignore = "needs real data"]
fn a_hit_goes_with_its_own_style() {
    let rows = Scratch::new().rows(&format!("{ESTIMATE} {KNOWN} --id 2025,6203,8133"));
    assert_eq!(
        rows.iter().map(|row| cells(row, "style")).collect::<Vec<_>>(),
        ["magic", "melee", "melee"]
    );
    assert_eq!(number(&rows[2], "max_hit").floor(), 51.0);
}

#[test]
#[ignore = "needs real data"]
fn check_compares_each_monster_with_itself() {
    let scratch = Scratch::new();
    let rows = scratch.unpack("elvarg").run(&format!("check elvarg {WIKI}")).exits(1).rows();
    let theirs =
        |id: &str| rows.iter().find(|row| row["id"] == id).map(|row| row["their_name"].as_str());
    assert_eq!(
        [theirs("253"), theirs("2857"), theirs("2004")],
        [Some("Black dragon"), Some("Giant rat"), None]
    );
    assert!(rows.iter().filter(|row| cells(row, "field ours") == "defence 0").count() >= 337);
    scratch
        .unpack("void")
        .run(&format!("check void --cache $DATA/rs727/cache {WIKI}"))
        .says("monsters matched");
    scratch.run(&format!("{ESTIMATE} {KNOWN} --id 20 -o one.csv")).exits(0);
    scratch.run(&format!("check one.csv {WIKI}")).exits(0).says("their agreement proves nothing");
}

#[test]
#[ignore = "needs real data"]
fn what_was_misread_in_silence_is_read_or_named() {
    let scratch = Scratch::new();
    let stock = scratch.run("dump $DATA/wild/lostcity-stock").exits(0);
    assert!(
        stock.rows().iter().filter(|row| !row["hitpoints"].is_empty()).count() == 408
            && !stock.err.contains("fit as well")
    );
    let read = |file: &str| scratch.run(&format!("estimate --facts $DATA/reports/{file}"));
    read("letter-o.csv").exits(1).says("\"8O\" is not a number");
    read("hidden-sheet.xlsx").exits(0).says("is hidden, and ignored");
    assert_eq!(read("percent-over-100.ods").exits(0).rows()[0]["magic_strength"], "150");
    let warden = scratch
        .write("one.csv", "name,level\nBog warden,200\n")
        .row("estimate --facts one.csv --known $DATA/reports/blank-levels.json");
    assert!(
        warden["attack"] == "180"
            && warden["guessed"].contains("strength defence")
            && warden["grade"] != "exact"
    );
}
