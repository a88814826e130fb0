//! One fight, by the server's own values and rolls: `show`, `duel` and `balance`.

use crate::support::{Run, Scratch, cells, number};

const RATINGS: &str = "own/data/npcs/unpackedBonuses.txt";

fn matrix() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("own/data/npcs/unpackedCombatDefinitionsList.txt", "1615 - 1500 1 2 3 4 1 60 80 MELEE -1 -1 PASSIVE\n82 - 20 1 2 3 4 1 60 80 MELEE -1 -1 PASSIVE\n")
        .write(RATINGS, "1615 - 100 0 0 0 0 200 200 200 200 200\n82 - 50 0 0 0 0 90 90 90 90 90\n");
    scratch
}

fn inside(scratch: &Scratch, line: &str) -> Run {
    Run::of(scratch.command(&format!("{line} --rolls matrix-718")).current_dir(scratch.path("own")))
        .exits(0)
}

#[test]
fn show_duel_and_balance_all_fight_with_the_servers_ratings() {
    let scratch = matrix();
    scratch.write("own/known.csv", "name,level,hp\nAbyssal demon,124,150\n");
    let figures = || {
        let card: serde_json::Value = serde_json::from_str(
            &inside(&scratch, "show 1615 --player 99 --known known.csv --format json").out,
        )
        .unwrap();
        let slash = card["fights"]
            .as_array()
            .unwrap()
            .iter()
            .find(|fight| fight["attack"] == "slash")
            .unwrap()
            .clone();
        let duel = inside(&scratch, "duel player:99 1615").rows();
        let balance = inside(&scratch, "balance --id 1615 --player 99").rows();
        let seconds = slash["seconds_to_kill"].as_f64().unwrap();
        assert!((number(&balance[0], "kill_time") - seconds).abs() < 0.1);
        assert!(
            (number(&duel[0], "seconds_to_kill") / seconds - 1.0).abs() < 0.03,
            "{duel:?} {seconds}"
        );
        [
            slash["hit_chance"].as_f64().unwrap(),
            number(&duel[0], "hit_chance"),
            number(&duel[1], "hit_chance"),
        ]
        .map(|chance| (100.0 * chance).round())
    };
    // (99 + 118) / (2 * 200), and 100 / (99 + 2 * 217).
    assert_eq!(figures(), [54.0, 54.0, 19.0]);
    scratch.edit(RATINGS, "200 200 200 200 200", "9999 9999 9999 9999 9999");
    assert_eq!(figures(), [5.0, 5.0, 19.0]);
}

#[test]
fn what_is_in_play_and_most_out_of_line_comes_first() {
    let scratch = matrix();
    let run = inside(&scratch, "balance --html ../page.html");
    assert!(run.out.starts_with("id,name,combat_level,player,kill_time,damage_taken,usual_kill_time,difficulty,custom,in_play\n"));
    let rows = run.rows();
    assert!(
        rows[0]["id"] == "82"
            && number(&rows[0], "difficulty") < 0.2
            && (0.7..2.0).contains(&number(&rows[1], "difficulty"))
    );
    assert!(scratch.read("page.html").contains("\"isBalance\":true"));
    scratch.write("own/data/npcs/unpackedSpawnsList.txt", "1615 - 3200 3200 0\n");
    assert_eq!(cells(&inside(&scratch, "balance").rows()[0], "id in_play"), "1615 true");
    assert_eq!(inside(&scratch, "balance --name abyssal --name lesser").rows().len(), 2);
}

#[test]
fn a_player_is_a_level_max_or_a_sheet() {
    let scratch = matrix();
    scratch.write("own/hero.toml", "kind = \"player\"\nhitpoints = 99\nattack = 99\nstrength = 99\ndefence = 99\nmelee_attack = 900\nmax_hit = 150\n");
    let seconds = |player: &str| {
        number(
            &inside(&scratch, &format!("balance --id 1615 --player {player}")).rows()[0],
            "kill_time",
        )
    };
    let times = ["50", "99", "max", "hero.toml"].map(seconds);
    assert!(times.is_sorted_by(|a, b| a > b), "{times:?}");
    scratch
        .run("balance own --player nobody")
        .exits(2)
        .says("give max, a level from 10 to 99, or the file of a sheet");
    scratch.run("duel player:max Paladin --cache sample-input/cache").exits(0);
}
