use npcstat::{Tenths, formulas};

use crate::support::{Scratch, cells, number, repository};

/// A server whose monsters all have twice as much defence as attack.
fn with_armoured_monsters() -> Scratch {
    let mut table =
        "name,family,combat_level,hitpoints,max_hit,style,attack,strength,defence\n".to_owned();
    for at in 0..240 {
        let (level, hitpoints) = (10 + at % 60, 20 + at % 47);
        let combat_level = formulas::combat_level(2 * level, hitpoints, 2 * level);
        let hit = formulas::max_hit(level, Tenths::default());
        table += &format!(
            "Golem {at},{},{combat_level},{hitpoints},{hit},melee,{level},{level},{}\n",
            at % 11,
            2 * level
        );
    }
    let scratch = Scratch::new();
    scratch.write("monsters.csv", table);
    scratch
}

#[test]
fn a_servers_own_weights_learn_its_habits() {
    let scratch = with_armoured_monsters();
    scratch.run("model fit monsters.csv -o own.toml").exits(0).says("240 distinct stat lines");
    let defence = |flags| {
        number(
            &scratch
                .row(&format!("estimate --combat-level 56 --hitpoints 40 --style melee {flags}")),
            "defence",
        )
    };
    assert!((72.0..=88.0).contains(&defence("--model own.toml")) && defence("") < 65.0);
}

#[test]
fn scoring_shows_both_methods_on_every_line() {
    let scratch = with_armoured_monsters();
    let rows = scratch.rows("model score monsters.csv --folds 2");
    assert_eq!(cells(&rows[0], "facts level method lines"), "rounded hit attack direct 240");
    assert_eq!(cells(&rows[1], "facts level method lines"), "rounded hit attack posterior 240");
    assert!(number(&rows[1], "mean_error") < number(&rows[0], "mean_error"));
    scratch.run("model score monsters.csv --folds 12").exits(2).says("there are 11");
}

#[test]
fn too_few_lines_are_refused() {
    Scratch::new().run("model fit sample-input/facts.csv").exits(2).says("0 distinct stat lines");
}

#[test]
fn a_model_file_that_is_not_whole_or_of_another_version_is_refused() {
    let scratch = Scratch::new();
    let built_in =
        std::fs::read_to_string(repository().join("crates/estimate/src/model/weights.toml"))
            .unwrap();
    for (text, why) in [
        (
            built_in.replace("npcstat_model = 2", "npcstat_model = 3"),
            "other.toml: a model of version 3",
        ),
        (
            built_in[..built_in.find("[weights.defence]").unwrap()].to_owned(),
            "weights.defence.always must be 14 numbers",
        ),
        (built_in.replacen(" 0.00", "nan", 1), "numbers within"),
        ("id,name\n".into(), "not a model file"),
    ] {
        scratch
            .write("other.toml", text)
            .run("estimate --combat-level 5 --model other.toml")
            .exits(2)
            .says(why);
    }
}

#[test]
fn a_model_of_version_1_gets_defaults_for_what_it_lacks() {
    let built_in =
        std::fs::read_to_string(repository().join("crates/estimate/src/model/weights.toml"))
            .unwrap();
    let mut old = "npcstat_model = 1\nstat_lines = 1240\n".to_owned();
    for table in built_in.split("\n\n").skip(1) {
        let (heading, rows) = table.split_once('\n').unwrap();
        let (features, scores) = match heading {
            "[weights.style]" => (16, 3),
            "[weights.combat_level]" => (56, 3),
            _ => (56, 10),
        };
        old += &format!("{heading}\n");
        for row in rows.lines().skip(1).take(features) {
            old += &format!(
                "{}]\n",
                row.trim_end_matches(']').split(',').take(scores).collect::<Vec<_>>().join(",")
            );
        }
    }
    let scratch = Scratch::without_almanac();
    scratch.write("old.toml", old);
    let row = scratch
        .row("estimate sample-input/cache --facts sample-input/facts.csv --id 20 --model old.toml");
    assert_eq!(cells(&row, "attack strength grade"), "54 54 good");
}
