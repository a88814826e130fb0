//! Real servers with their source.

use std::collections::HashSet;

use npcstat_servers::code::{Code, Source};
use npcstat_servers::recognise::find;

use super::text;
use crate::support::{Scratch, data, parse_csv};

fn with_source(tree: &str) -> Scratch {
    let scratch = Scratch::with_almanac();
    let archive = std::fs::File::open(data(&format!("servers/code/{tree}.tar.gz"))).unwrap();
    tar::Archive::new(flate2::read::GzDecoder::new(archive))
        .unpack(scratch.unpack(tree).path(""))
        .unwrap();
    scratch
}

#[test]
#[ignore = "needs real data"]
fn matrixs_scripts_are_found_as_running_them_shows() {
    let scratch = with_source("matrix718");
    let root = scratch.path("matrix718");
    let found = find::require(&root, None, "").unwrap();
    let code = Code::read(&found, &Source::of(&found, &root));
    let cache = npcstat::Bestiary::open(data("rs727/cache")).unwrap();
    let rows: Vec<_> = cache.cache().iter().filter_map(|npc| cache.get(npc.id())).collect();
    let scripted: HashSet<u32> =
        rows.iter().filter(|row| code.script(row).is_some()).filter_map(|row| row.id).collect();
    let measured = parse_csv(&text("servers/code/matrix718-hits.csv"));
    let right =
        measured.iter().filter(|row| scripted.contains(&row["id"].parse().unwrap())).count();
    println!("{right} of {} scripted ids, and {} others", measured.len(), scripted.len() - right);
    assert!(100 * right >= 95 * measured.len() && 50 * (scripted.len() - right) < scripted.len());

    let line = "sync matrix718 --cache $DATA/rs727/cache --accept all --write";
    let plan = scratch.json(line);
    let in_code =
        plan["set_in_code"].as_array().unwrap().iter().filter(|one| one["field"] == "max_hit");
    let in_code: HashSet<String> = in_code.map(|one| one["id"].to_string()).collect();
    // These use the file's hit, but not against the player that the measurement had.
    let only_seem_to = [
        "AberrantSpectre",
        "BansheeCombat",
        "Basilisk",
        "CockatriceCombat",
        "DustDevil",
        "CaveHorrorCombat",
        "LivingRockStrickerCombat",
    ];
    for row in measured.iter().filter(|row| {
        row["follows_the_file"] != "nohit" && !only_seem_to.contains(&&*row["script"])
    }) {
        assert_eq!(in_code.contains(&row["id"]), row["follows_the_file"] == "never", "{row:?}");
    }
    let is_queens = |change: &&serde_json::Value| {
        change["name"] == "Kalphite Queen" && change["action"] != "fill"
    };
    assert!(
        plan["changes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(is_queens)
            .all(|change| change["field"] != "ranged_attack_rating")
    );
    assert_eq!(plan["rolls"], "matrix-718");
}

#[test]
#[ignore = "needs real data"]
fn each_server_gets_its_own_rolls_and_its_live_file() {
    assert_eq!(with_source("ruse").json("sync ruse")["rolls"], "ruse");
    assert_eq!(with_source("zarador").json("sync zarador")["rolls"], "zarador");
    let plan = with_source("tarn").json("sync tarn");
    assert!(plan["rolls"].is_null() && !plan["files"].to_string().contains("npc_definitions"));
    let plan = with_source("darkan").json("sync darkan --cache $DATA/rs727/cache");
    let is_warrior = |change: &serde_json::Value| change["name"] == "Forgotten warrior";
    assert!(
        !plan["changes"].as_array().unwrap().iter().any(is_warrior)
            && plan["set_in_code"].as_array().unwrap().iter().any(is_warrior)
    );
}

#[test]
#[ignore = "needs real data"]
fn the_reports_about_which_file_counts_have_their_results() {
    let scratch = Scratch::with_almanac();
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
