//! What a plain `sync` and `--accept safe` must not do to real servers, and the fights that we predict.

use std::collections::HashMap;

use serde_json::Value;

use super::{inputs, text};
use crate::support::{Row, Scratch, number, parse_csv};

const CACHE: &str = "--cache $DATA/rs727/cache";

fn changes(scratch: &Scratch, line: &str) -> Vec<Value> {
    let run = scratch.run(&format!("sync {line} --format json"));
    serde_json::from_str::<Value>(&run.out).expect(&run.err)["changes"].as_array().unwrap().clone()
}

#[test]
#[ignore = "needs real data"]
fn on_void_a_familys_values_an_attacks_hit_and_a_banker_stay() {
    let scratch = Scratch::new();
    let all = changes(scratch.unpack("void"), &format!("void {CACHE} --accept safe"));
    assert!(all.len() > 1000);
    for change in all {
        let (id, field) = (change["id"].as_u64().unwrap(), change["field"].as_str().unwrap());
        assert!(!((6026..=6045).contains(&id) && change["action"] == "accept"), "{change}");
        assert!(id != 2271 && !(id == 6260 && field.ends_with("max_hit")), "{change}");
        assert!(
            !(change["action"] == "fill"
                && field.ends_with("max_hit")
                && change["old"].is_number()),
            "{change}"
        );
    }
    let findings = scratch.run(&format!("audit void {CACHE} --id 6260")).rows();
    assert!(findings.iter().all(|row| row["rule"] != "gap" || !row["field"].contains("hit")));
}

#[test]
#[ignore = "needs real data"]
fn only_what_fights_gets_levels_and_what_the_game_has_is_no_finding() {
    let scratch = Scratch::new();
    scratch.report("lostcity-who-fights");
    let all = changes(&scratch, "lostcity-who-fights");
    assert!(!all.is_empty() && all.iter().all(|change| change["name"] == "Cow"));
    scratch.run("audit $DATA/reports/lostcity-who-fights").says("such as Tree (NPC 152)");
    for tree in ["elvarg", "tarnish", "xeros", "zenyte", "kronos184"] {
        let run = scratch.unpack(tree).run(&format!("audit {} --id 494", inputs(tree)));
        assert!(run.rows().iter().all(|row| row["held"] != "1"), "{tree}: {}", run.out);
    }
}

#[test]
#[ignore = "needs real data"]
fn without_a_cache_no_bonus_is_taken_for_0() {
    let scratch = Scratch::new();
    scratch.unpack("matrix718");
    let dharok = |cache| {
        let all = changes(
            &scratch,
            &format!("matrix718 --rolls matrix-718 --id 2026 --accept all {cache}"),
        );
        all.iter()
            .filter(|change| change["field"].as_str().unwrap().contains("defence"))
            .map(|change| change["new"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(dharok(""), dharok(CACHE));
}

#[test]
#[ignore = "needs real data"]
fn on_ruse_and_its_forks_no_fill_or_share_leaves_a_hit_above_the_health() {
    for tree in ["ruse", "zarador"] {
        let scratch = Scratch::new();
        let odd = || -> Vec<Value> {
            let all: Vec<Value> = serde_json::from_str(
                &scratch.read(&format!("{tree}/data/def/json/npc_definitions.json")),
            )
            .unwrap();
            // The real ogre shaman has 1 hitpoint, and hits 30.
            all.into_iter()
                .filter(|own| {
                    own["name"] != "Ogre shaman"
                        && own["maxHit"].as_i64() > own["hitpoints"].as_i64().max(Some(2))
                })
                .map(|own| own["id"].clone())
                .collect()
        };
        scratch.unpack(tree);
        let before = odd();
        scratch.write(
            &format!("{tree}/npcstat-corrections.csv"),
            "group,hitpoints,max_hit\nall,+20%,+20%\n",
        );
        scratch.run(&format!("sync {tree} --write")).exits(0);
        let new: Vec<Value> = odd().into_iter().filter(|id| !before.contains(id)).collect();
        assert!(new.is_empty(), "{tree}: {new:?}");
        scratch.run(&format!("sync {tree}")).exits(0).prints("nothing to change");
    }
}

#[test]
#[ignore = "needs real data"]
fn on_darkan_a_guess_stays_in_range_and_a_share_is_of_what_is_there() {
    let scratch = Scratch::new();
    let plain = changes(scratch.unpack("darkan"), &format!("darkan {CACHE}"));
    let is_mothers =
        |change: &&Value| change["name"] == "Dagannoth Mother" && change["field"] == "strength";
    assert!(plain.iter().filter(is_mothers).all(|change| change["new"].as_i64() < Some(500)));
    let key = |change: &Value| (change["record"].to_string(), change["field"].to_string());
    let filled: HashMap<_, _> =
        plain.iter().map(|change| (key(change), change["new"].as_f64())).collect();
    scratch.write("darkan/npcstat-corrections.csv", "group,max_hit\n200+,x2\n");
    let tuned = changes(&scratch, &format!("darkan {CACHE}"));
    let doubled: Vec<&Value> =
        tuned.iter().filter(|change| change["source"] == "npcstat-corrections.csv").collect();
    assert!(doubled.len() > 50);
    for change in doubled {
        let without = filled.get(&key(change)).copied().unwrap_or(change["old"].as_f64());
        assert_eq!(change["new"].as_f64(), without.map(|hit| 2.0 * hit), "{change}");
    }
}

#[test]
#[ignore = "needs real data"]
fn a_groups_kill_time_reaches_monsters_without_ratings_and_names_its_misses() {
    let scratch = Scratch::new();
    scratch
        .unpack("matrix718")
        .write("matrix718/npcstat-corrections.csv", "group,kill_time,player\n50-150,60,70\n");
    let flags = format!("matrix718 {CACHE} --rolls matrix-718");
    let plan = scratch.run(&format!("sync {flags} --write")).exits(0).prints("It misses").out;
    let reached: usize = plan
        .split("kill_time reaches ")
        .nth(1)
        .unwrap()
        .split(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    let is_in_group = |row: &&Row| (50.0..=150.0).contains(&number(row, "combat_level"));
    let rows = scratch.rows(&format!("balance {flags} --player 70"));
    let (met, missed): (Vec<&Row>, Vec<&Row>) = rows
        .iter()
        .filter(is_in_group)
        .partition(|row| (number(row, "kill_time") - 60.0).abs() <= 3.0);
    assert!(reached > 1000 && met.len() == reached, "{reached} {} {}", met.len(), missed.len());
}

/// `--nocapture` prints the shares.
#[test]
#[ignore = "needs real data"]
fn kill_times_are_those_of_the_servers_own_classes() {
    let measured = parse_csv(&text("servers/measured-fights.csv"));
    for (tree, flags) in [
        ("matrix718", "--rolls matrix-718 --cache $DATA/rs727/cache"),
        ("ruse", ""),
        ("zarador", "--rolls zarador"),
        ("elvarg", ""),
    ] {
        let scratch = Scratch::new();
        scratch.unpack(tree);
        for player in ["70", "max"] {
            let rows = scratch.run(&format!("balance {tree} {flags} --player {player}")).rows();
            let ours: HashMap<&str, f64> =
                rows.iter().map(|row| (&*row["id"], number(row, "kill_time"))).collect();
            let runs =
                measured.iter().filter(|run| run["server"] == tree && run["player"] == player);
            let errors: Vec<f64> = runs
                .filter_map(|run| {
                    Some((ours.get(&*run["id"])? / number(run, "kill_time") - 1.0).abs())
                })
                .collect();
            let near = errors.iter().filter(|error| **error <= 0.07).count();
            println!("{tree} {player}: {near} of {} within 7%", errors.len());
            assert!(errors.len() >= 80 && 100 * near >= 95 * errors.len());
        }
    }
}
