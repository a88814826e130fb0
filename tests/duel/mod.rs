//! Each rule changes an outcome, and simulation agrees with every closed form.

use crate::support::{Row, Scratch, cells, number};

/// Two sheets of one rule set. A change is `key = value` lines, which replace or add keys.
struct Pair {
    rules: &'static str,
    sheets: [&'static str; 2],
}

fn changed(sheet: &str, change: &str) -> String {
    let key = |line: &str| line.split(" = ").next().unwrap().to_owned();
    let kept = sheet.split("; ").filter(|line| change.split("; ").all(|new| key(new) != key(line)));
    kept.chain(change.split("; "))
        .filter(|line| !line.ends_with(" = _"))
        .collect::<Vec<_>>()
        .join("\n")
}

impl Pair {
    fn scratch(&self, a: &str, b: &str) -> Scratch {
        let scratch = Scratch::new();
        scratch
            .write("a.toml", changed(self.sheets[0], a))
            .write("b.toml", changed(self.sheets[1], b));
        scratch
    }

    fn rows(&self, a: &str, b: &str, flags: &str) -> Vec<Row> {
        self.scratch(a, b).rows(&format!("duel a.toml b.toml --rules {} {flags}", self.rules))
    }

    /// A figure of side A.
    fn figure(&self, a: &str, b: &str, column: &str) -> f64 {
        number(&self.rows(a, b, "--trials 2000")[0], column)
    }

    fn log(&self, a: &str, b: &str) -> String {
        self.scratch(a, b)
            .run(&format!("duel a.toml b.toml --rules {} --log", self.rules))
            .exits(0)
            .out
    }
}

/// A test for each rule: with these changes to A and to B, a figure of A has this value.
macro_rules! rules {
    ($pair:ident: $($name:ident: $a:expr, $b:expr => $column:ident $expected:expr;)*) => {$(
        #[test]
        fn $name() {
            let (figure, expected) = ($pair.figure($a, $b, stringify!($column)), $expected as f64);
            assert!((figure - expected).abs() < 1e-3, "{figure}, expected {expected}");
            assert_ne!(figure, $pair.figure("", "", stringify!($column)), "the rule changes nothing");
        }
    )*};
}

mod battlebytes;
mod runescape;
mod stormguard;
mod toril;
mod wolfmud;

#[test]
fn simulation_agrees_with_the_closed_forms_on_the_sample_sheets() {
    let scratch = Scratch::new();
    for (rules, a, b) in [
        ("runescape", "warrior", "archer"),
        ("runescape", "mage", "archer"),
        ("wolfmud", "wolfmud/human", "wolfmud/imp"),
        ("toril", "toril/knight", "toril/scout"),
        ("stormguard", "stormguard/guard", "stormguard/witch"),
        ("battlebytes", "battlebytes/captain", "battlebytes/musketeers"),
    ] {
        let duel = format!(
            "duel sample-input/sheets/{a}.toml sample-input/sheets/{b}.toml --rules {rules}"
        );
        let simulated = scratch
            .run(&format!("{duel} --simulate --trials 40000"))
            .exits(0)
            .says("margin of error")
            .rows();
        for (exact, simulated) in scratch.rows(&duel).iter().zip(&simulated) {
            let margin = |column| 2.0 * (number(exact, column) + number(simulated, column));
            let margins = [
                0.01,
                0.03 * number(exact, "mean_damage"),
                margin("rounds_to_kill_margin"),
                margin("win_chance_margin"),
            ];
            for (column, margin) in ["hit_chance", "mean_damage", "rounds_to_kill", "win_chance"]
                .into_iter()
                .zip(margins)
            {
                assert!(
                    (number(exact, column) - number(simulated, column)).abs() <= margin,
                    "{rules} {column}: {exact:?} {simulated:?}"
                );
            }
        }
    }
}

#[test]
fn a_seed_fixes_the_fights() {
    let run = |flags| wolfmud::PAIR.rows("health = 12", "", flags);
    assert_eq!(run("--seed 5"), run("--seed 5"));
    assert_ne!(run("--seed 5"), run("--seed 6"));
}
