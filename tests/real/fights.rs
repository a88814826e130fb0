//! What reaches the fight on real servers.

use std::fs;
use std::process::Command;

use super::{KNOWN, inputs};
use crate::support::{Scratch, data};

#[test]
#[ignore = "needs real data"]
fn monsters_fight_as_in_the_game_as_often_as_the_readme_says() {
    // The score knows only today's Old School, so the last two runs give up the era and the designs.
    let runs = [
        "--accept all",
        "--accept all,custom --era 2026",
        &format!("--accept all,custom --no-almanac {KNOWN}"),
    ];
    for (tree, tool, least) in [
        ("matrix718", "hit_score", [96, 99, 98]),
        ("ruse", "hit_score", [97, 100, 100]),
        ("2006scape", "hit_score", [98, 99, 99]),
        ("darkan", "fight_score", [97, 99, 98]),
        ("elvarg", "fight_score", [97, 100, 100]),
    ] {
        for (flags, least) in runs.iter().zip(least) {
            let scratch = Scratch::new();
            scratch
                .unpack(tree)
                .run(&format!("sync {} {flags} --write", inputs(tree).replace(KNOWN, "")))
                .exits(0);
            let score = Command::new("python3")
                .arg(data(&format!("../tools/{tool}.py")))
                .arg(tree)
                .arg(scratch.path(tree))
                .output()
                .unwrap();
            let text = String::from_utf8(score.stdout).unwrap();
            let share: u32 = text.split('%').next().unwrap().parse().unwrap();
            println!("{tree} {flags}: {share}%");
            assert!(share >= least, "{text}");
        }
    }
}

/// What Matrix itself makes of a text.
fn pack(text: &str, widths: &[usize]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with("//")) {
        for (word, width) in line.split(' ').filter(|word| *word != "-").zip(widths) {
            let number: i64 = match word.to_uppercase().as_str() {
                "MELEE" | "PASSIVE" => 0,
                "RANGE" | "AGRESSIVE" => 1,
                "MAGE" => 2,
                "SPECIAL" => 3,
                "SPECIAL2" => 4,
                number => number.parse().unwrap(),
            };
            bytes.extend(&number.to_be_bytes()[8 - width..]);
        }
    }
    bytes
}

#[test]
#[ignore = "needs real data"]
fn the_twins_are_their_texts_byte_for_byte_before_and_after() {
    let scratch = Scratch::new();
    let read = |name: &str| fs::read(scratch.path(&format!("matrix718/data/npcs/{name}"))).unwrap();
    let are_their_texts = || {
        let text = |name| String::from_utf8_lossy(&read(name)).into_owned();
        read("packedCombatDefinitions.ncd")
            == pack(
                &text("unpackedCombatDefinitionsList.txt"),
                &[2, 2, 2, 2, 2, 1, 1, 4, 2, 1, 2, 2, 1],
            )
            && read("packedBonuses.nb") == pack(&text("unpackedBonuses.txt"), &[2; 11])
    };
    scratch.unpack("matrix718");
    let before = read("packedBonuses.nb");
    assert!(are_their_texts());
    scratch.run(&format!("sync {} --accept all --write", inputs("matrix718"))).exits(0);
    assert!(are_their_texts() && read("packedBonuses.nb") != before);
}
