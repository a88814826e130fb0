//! Bosses, relatives, grades, and monsters made to measure.

use npcstat::formulas;

use crate::support::{Row, Scratch, cells, number};

const BOSS: &str = "estimate --combat-level 900 --hitpoints 2000 --max-hit 60 --style melee";

fn combat_level(row: &Row) -> i64 {
    let [a, s, d, r, m, h] = ["attack", "strength", "defence", "ranged", "magic", "hitpoints"]
        .map(|column| number(row, column) as i64);
    formulas::combat_level(d, h, formulas::offence(a, s, r, m))
}

#[test]
fn a_right_hit_fixes_a_bosses_level_however_odd() {
    let scratch = Scratch::new();
    for (level, style, power, truth) in [
        (700, "melee", "strength", 960),
        (580, "ranged", "ranged", 380),
        (3000, "melee", "strength", 2500),
    ] {
        let hit = formulas::max_hit(truth, Default::default());
        scratch.write("boss.csv", format!("level,hp,max hit,style\n{level},250,{hit},{style}\n"));
        let (row, truth) = (scratch.row("estimate --facts boss.csv"), truth as f64);
        assert!((number(&row, power) - truth).abs() <= 0.05 * truth, "{row:?}");
        assert!(
            number(&row, &format!("{power}_low")) > truth / 2.0
                && number(&row, "defence_low") > 1.0,
            "{row:?}"
        );
    }
}

#[test]
fn a_known_namesake_of_another_level_is_evidence_and_a_guessed_one_is_not() {
    let scratch = Scratch::new();
    scratch.write("one.csv", "name,level\nShellback,110\n");
    let known = "name,level,hp,attack,strength,defence,ranged,magic";
    scratch.write("known.csv", format!("{known}\nShellback,100,60,50,50,210,1,60\n"));
    scratch.write("guessed.csv", format!("{known},guessed\nShellback,100,60,50,50,210,1,60,hitpoints attack strength defence ranged magic\n"));
    scratch.write("other.csv", format!("{known}\nGiant shellback,100,60,50,50,210,1,60\n"));
    let row = |flags| scratch.row(&format!("estimate --facts one.csv {flags}"));
    let related = row("--known known.csv");
    assert!(
        number(&related, "defence") > 1.4 * number(&row(""), "defence")
            && number(&related, "magic") > 40.0,
        "{related:?}"
    );
    assert_eq!([row("--known guessed.csv"), row("--known other.csv")], [row(""), row("")]);
}

#[test]
fn each_row_has_a_grade_and_a_doubtful_one_its_reason() {
    let scratch = Scratch::new();
    scratch.write("facts.csv", "name,level,hp,max hit,style\nKnight,62,57,6.8,melee\nBoss,600,,,\nGolem,126,428,17,melee\nMan,2,7,1,melee\n");
    let estimate = "estimate --facts facts.csv --known sample-input/wiki/old-school-levels.csv";
    let run = scratch
        .run(estimate)
        .says("1 not guessed, 1 good, 1 rough and 1 doubtful")
        .says("would help most");
    let rows = run.rows();
    assert_eq!(
        rows.iter().map(|row| cells(row, "grade")).collect::<Vec<_>>(),
        ["good", "rough", "doubtful", "exact"]
    );
    assert!(rows[2]["review"].contains("not 126; correct") && rows[1]["review"].is_empty());
    assert!(rows[1]["max_hit"].is_empty() && number(&rows[1], "formula_max_hit") > 10.0);
    assert_eq!(scratch.row(&format!("{estimate} --grade Doubtful"))["name"], "Golem");
}

#[test]
fn export_fills_a_missing_hit_as_a_guess_and_filters_by_grade() {
    let scratch = Scratch::without_almanac();
    scratch
        .write("data/a.npcs.toml", "[hellhound]\nid = 49\n")
        .run("estimate sample-input/cache -o levels.csv")
        .exits(0);
    scratch.run("export levels.csv data").prints("+max_hit_melee = ");
    scratch.run("export levels.csv data --write").exits(0);
    assert!(scratch.read("data/npcstat.lock").lines().any(|line| {
        line.split("\"melee_max_hit")
            .nth(1)
            .is_some_and(|rest| rest.split('}').next().unwrap().contains("guess"))
    }));
    scratch.run("export levels.csv data --grade exact").says("nothing to change");
}

#[test]
fn a_designed_line_gives_its_combat_level_and_its_hit() {
    let scratch = Scratch::new();
    let row = scratch.row(&format!("{BOSS} --defence 250 --exact-combat-level"));
    assert_eq!(
        (combat_level(&row), cells(&row, "defence hand_set_chance")),
        (900, "250 0.00".into())
    );
    assert_eq!(number(&row, "formula_max_hit").floor(), 60.0);
    for level in [1, 3, 40, 333, 1400, 5000, 20_000] {
        for more in ["--style ranged", "--style magic --method direct", "--attack 1"] {
            let row = scratch
                .row(&format!("estimate --combat-level {level} {more} --exact-combat-level"));
            assert_eq!(combat_level(&row), level, "{more}");
        }
    }
}

#[test]
fn where_no_line_exists_the_number_in_the_way_is_named_with_its_range() {
    let scratch = Scratch::new();
    let design = |defence| scratch.run(&format!("{BOSS} --defence {defence} --exact-combat-level"));
    scratch
        .run("estimate --combat-level 100 --hitpoints 500 --exact-combat-level")
        .exits(2)
        .says("in place of hitpoints 500, try 1 to 400");
    design(2500).exits(2).says("in place of defence 2500, try 1 to 840");
    design(840).exits(0);
    design(841).exits(2);
}

#[test]
fn fixed_levels_that_contradict_the_other_flags_are_refused() {
    let scratch = Scratch::new();
    scratch.run(&format!("{BOSS} --strength 100")).exits(2).says("give strength 586 to 595");
    scratch
        .run("estimate --combat-level 50 --attack 200 --strength 200")
        .exits(2)
        .says("try 130 or more");
    scratch
        .run("estimate --hitpoints 50 --exact-combat-level")
        .exits(2)
        .says("needs a combat level");
}
