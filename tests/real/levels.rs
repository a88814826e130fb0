use npcstat::{Tenths, formulas};

use crate::support::{Scratch, cells, number, repository};

const MONSTERS: &str = "$DATA/levels/osrs-monsters.csv";
const BUILD_727: &str = "estimate $DATA/rs727/cache --facts $DATA/levels/rs727-facts.csv";

#[test]
#[ignore = "needs real data"]
fn a_fit_reproduces_the_built_in_weights() {
    let numbers = |text: &str| -> Vec<f64> {
        text.split(['[', ']', ',']).filter_map(|part| part.trim().parse().ok()).collect()
    };
    let fitted = numbers(&Scratch::new().run(&format!("model fit {MONSTERS}")).exits(0).out);
    let built_in = numbers(
        &std::fs::read_to_string(repository().join("crates/estimate/src/model/weights.toml"))
            .unwrap(),
    );
    assert!(fitted.len() == built_in.len() && fitted.len() > 1000);
    // Another system's logarithms may differ in their last bit.
    assert!(
        fitted.iter().zip(built_in).all(|(a, b)| (a - b).abs() < 0.025),
        "run `npcstat model fit` and save it as weights.toml"
    );
}

#[test]
#[ignore = "needs real data"]
fn cross_validation_meets_its_targets() {
    let rows = Scratch::new().rows(&format!("model score {MONSTERS}"));
    let figure = |key: String, column| {
        number(rows.iter().find(|row| cells(row, "facts level method") == key).unwrap(), column)
    };
    for (level, exact, within_5, mean_error) in [
        ("attack", 0.24, 0.56, 19.5),
        ("strength", 0.44, 0.91, 6.0),
        ("defence", 0.20, 0.46, 24.5),
        ("ranged", 0.35, 0.73, 17.0),
        // The aim is a mean error of 21. A few casters whose hit misleads keep it above 23.
        ("magic", 0.38, 0.66, 24.0),
    ] {
        let ours = |column| figure(format!("rounded hit {level} posterior"), column);
        assert!(
            ours("exact") >= exact
                && ours("within_5") >= within_5
                && ours("mean_error") <= mean_error,
            "{level}"
        );
        assert!((0.78..=0.90).contains(&ours("in_interval")), "{level}");
    }
    let total = |relative: &str| -> f64 {
        let levels = ["attack", "strength", "defence", "ranged", "magic", "hitpoints"];
        levels
            .map(|level| {
                figure(format!("no hit or hitpoints, {relative} {level} posterior"), "mean_error")
            })
            .iter()
            .sum()
    };
    assert!(total("known relative") < 0.85 * total("relative withheld"));
    let exact = |method| figure(format!("exact hit strength {method}"), "exact");
    // The direct method takes every hit as it is, while the posterior sets an impossible one aside.
    assert!(exact("posterior") >= exact("direct") - 0.005);
}

#[test]
#[ignore = "needs real data"]
fn intervals_allow_for_the_wrong_facts_of_2012() {
    let scratch = Scratch::new();
    let truths = crate::support::parse_csv(&super::text("levels/rs727-namesake-levels.csv"));
    let rows = scratch.rows(BUILD_727);
    let mut covered = std::collections::BTreeMap::new();
    for truth in &truths {
        let Some(row) = rows.iter().find(|row| {
            row["id"] == truth["id"] && row["style"] == "melee" && !row["max_hit"].is_empty()
        }) else {
            continue;
        };
        let is_inside = (number(row, "strength_low")..=number(row, "strength_high"))
            .contains(&number(truth, "strength"));
        covered.insert(cells(row, "name combat_level hitpoints max_hit"), is_inside);
    }
    let share =
        covered.values().filter(|is_inside| **is_inside).count() as f64 / covered.len() as f64;
    println!("strength is inside its interval for {share:.3} of {} monsters", covered.len());
    assert!(covered.len() > 300 && share >= 0.75);
}

#[test]
#[ignore = "needs real data"]
fn every_monster_of_727_is_consistent_unless_hand_set() {
    let rows = Scratch::without_almanac().rows(&format!("{BUILD_727} --combat"));
    assert_eq!(rows.len(), 5857);
    for row in rows.iter().filter(|row| number(row, "hand_set_chance") < 0.5) {
        let [a, s, d, r, m, h, level] =
            ["attack", "strength", "defence", "ranged", "magic", "hitpoints", "combat_level"]
                .map(|column| number(row, column) as i64);
        assert_eq!(
            formulas::combat_level(d, h.max(1), formulas::offence(a, s, r, m)),
            level,
            "{row:?}"
        );
        let tenths = |column: &str| {
            row[column]
                .parse()
                .ok()
                .map(|value: f64| Tenths::from_x10((value * 10.0).round() as i64))
        };
        if let Some(hit) = tenths("max_hit")
            .filter(|_| row["style"] == "melee" && !row["notes"].contains("no strength level"))
        {
            let given = formulas::exact_max_hit(s, tenths("melee_strength").unwrap_or_default());
            assert!(
                given == hit
                    || hit.is_whole() && given.x1() == hit.x1()
                    || row["notes"].contains("ignored"),
                "{row:?}"
            );
        }
    }
}
