//! `npcstat kit`: its two files, and that the class gives what we do.

use std::collections::HashMap;

use npcstat::Tenths;
use npcstat_core::formulas::{exact_max_hit, hit_chance, roll};

use crate::support::{Row, Run, Scratch, cells, number, parse_csv, repository};

#[test]
fn the_table_follows_the_corrections_and_an_edited_class_stays() {
    let scratch = Scratch::new();
    let paladin = || {
        parse_csv(&scratch.read("kit/npc-stats.csv"))
            .into_iter()
            .find(|row| row["id"] == "20")
            .unwrap()
    };
    scratch.run("kit sample-input/cache -o kit --package com.rs").exits(0);
    assert_eq!(cells(&paladin(), "lifepoints attack"), "570 54");
    scratch.write("fix.csv", "id,hitpoints\n20,x2\n");
    scratch.run("kit sample-input/cache -o kit --corrections fix.csv").exits(0);
    assert_eq!(paladin()["lifepoints"], "1140");
    let edited = scratch
        .edit("kit/NpcCombat.java", "package com.rs;", "package mine;")
        .read("kit/NpcCombat.java");
    scratch.run("kit sample-input/cache -o kit --package other").exits(0).says("has been edited");
    assert_eq!(scratch.read("kit/NpcCombat.java"), edited);
    scratch.run("kit sample-input/cache -o kit --package a;b").exits(2);
}

fn compile(scratch: &Scratch) {
    let mut javac = assert_cmd::Command::new("javac");
    javac.args([
        "--release",
        "8",
        "-Xlint:all,-options",
        "-Werror",
        "-d",
        "classes",
        "kit/NpcCombat.java",
    ]);
    Run::of(javac.arg(repository().join("tests/java/Rolls.java")).current_dir(scratch.path("")))
        .exits(0);
}

fn java(scratch: &Scratch) -> Run {
    Run::of(
        assert_cmd::Command::new("java")
            .args(["-cp", "classes", "Rolls", "kit/npc-stats.csv"])
            .current_dir(scratch.path("")),
    )
}

#[test]
#[ignore = "needs a JDK"]
fn a_saved_table_reads_the_same_and_a_bad_one_names_its_line() {
    let scratch = Scratch::new();
    scratch.run("kit sample-input/cache -o kit").exits(0);
    compile(&scratch);
    let (clean, table) = (java(&scratch).exits(0).out, scratch.read("kit/npc-stats.csv"));
    let saved = table.replace(',', ";").replace('.', ",").replace('\n', "\r\n;;\r\n").replacen(
        "lifepoints",
        "LifePoints",
        1,
    );
    assert_eq!(
        java(scratch.write("kit/npc-stats.csv", format!("\u{FEFF}{saved}"))).exits(0).out,
        clean
    );
    let line = 1 + table.lines().position(|line| line.contains(",570,")).unwrap();
    scratch.write("kit/npc-stats.csv", table.replacen(",570,", ",many,", 1));
    java(&scratch).exits(1).says(&format!("line {line}: lifepoints is \"many\""));
}

#[test]
#[ignore = "needs a JDK and real data"]
fn the_class_gives_our_rolls_and_hits_for_every_monster_of_both_games() {
    for cache in ["$DATA/rs727/cache", "$DATA/osrs208/cache"] {
        let scratch = Scratch::new();
        scratch.run(&format!("kit {cache} -o kit")).exits(0);
        compile(&scratch);
        let ours: HashMap<String, Row> = scratch
            .rows(&format!("estimate {cache}"))
            .into_iter()
            .map(|row| (row["id"].clone(), row))
            .collect();
        let theirs = java(&scratch).exits(0).rows();
        assert_eq!(theirs.len(), 5 * ours.len());
        for got in theirs {
            let (own, kind) = (&ours[&got["id"]], got["type"].to_lowercase());
            let cell = |column: &str| own[column].parse::<f64>().ok();
            let (whole, tenths) = (
                |column: &str| cell(column).unwrap_or(0.0).floor() as i64,
                |column: &str| cell(column).map(|own| (10.0 * own).round() as i64),
            );
            let level = |column: &str| cell(column).unwrap_or(1.0) as i64;
            let (style, accuracy, power) = if ["ranged", "magic"].contains(&&*kind) {
                (&*kind, &*kind, &*kind)
            } else {
                ("melee", "attack", "strength")
            };
            let bonus = cell(&format!("{kind}_attack"))
                .or(cell(&format!("{style}_attack")))
                .unwrap_or(0.0)
                .floor() as i64;
            let (defends_with, armour) = (
                if kind == "magic" { "magic" } else { "defence" },
                whole(&format!("{kind}_defence")),
            );
            let by_level = |level| {
                exact_max_hit(
                    level,
                    Tenths::from_x10(tenths(&format!("{style}_strength")).unwrap_or(0)),
                )
                .x10()
                .max(0)
            };
            let is_main = own["style"] == style || own["style"].is_empty() && style == "melee";
            let hit = tenths("max_hit")
                .filter(|_| is_main)
                .or(tenths(&format!("{style}_max_hit")))
                .unwrap_or(by_level(level(power)));
            let (defence, drained) =
                (roll(level(defends_with) + 9, armour), |column| (level(column) - 10).max(0));
            let due = [
                tenths("hitpoints").unwrap_or(10),
                roll(level(accuracy) + 9, bonus),
                defence,
                hit,
                if style == "melee" {
                    hit * by_level(drained(power)) / by_level(level(power)).max(1)
                } else {
                    hit
                },
                if kind == "magic" { defence } else { roll(drained("defence") + 9, armour) },
                roll(level(defends_with) + 9, (7 * armour).div_euclid(10)),
            ];
            let columns = "lifepoints attack defence hit drained_hit drained_defence familiar";
            assert_eq!(cells(&got, columns), due.map(|own| own.to_string()).join(" "), "{got:?}");
            assert!((number(&got, "chance") - hit_chance(roll(81, 82), defence)).abs() < 1e-12);
        }
    }
}
