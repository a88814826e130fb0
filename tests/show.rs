//! `show`, and the right monster behind it.

use crate::support::records::monster;
use crate::support::store::{PLAIN, Store};
use crate::support::{Run, Scratch, cells, number};

const CACHE: &str = "--cache sample-input/cache";

#[test]
fn one_monster_is_one_card_of_a_screen() {
    let scratch = Scratch::new();
    scratch.write("facts.csv", "name,hp\nPaladin,57\nNobody,5\nHellhound,9999\n");
    let run = scratch
        .run(&format!("show alad {CACHE} --facts facts.csv"))
        .exits(0)
        .prints("Paladin, combat level 62")
        .prints("stab 87")
        .prints("weakest to      magic");
    assert!(
        run.err.is_empty()
            && run.out.lines().count() <= 24
            && run.out.lines().all(|line| line.len() <= 120),
        "{}",
        run.err
    );
    assert_eq!(scratch.json(&format!("show 20 {CACHE}"))["bonuses"]["stab_defence"], 87);
    scratch
        .run(&format!("show demon {CACHE}"))
        .exits(0)
        .prints("124")
        .prints("450")
        .prints("2 monsters");
    scratch.run(&format!("show Palladin {CACHE}")).exits(2).says("did you mean Paladin?");
    scratch.run(&format!("show gaardor {CACHE}")).exits(2).says("did you mean Graardor?");
}

#[test]
fn in_a_project_it_shows_the_servers_values_too() {
    let scratch = Scratch::new();
    let run =
        Run::of(scratch.command("show armoured zombie").current_dir(scratch.path("sample-server")));
    run.exits(0).prints("server").prints("finding: max hit is 86");
}

#[test]
fn a_duel_takes_a_player_a_name_and_a_designed_monster() {
    let scratch = Scratch::new();
    let rows = scratch.rows(&format!("duel player:99 graardor {CACHE}"));
    assert!(
        (0.55..0.75).contains(&number(&rows[1], "hit_chance")),
        "its melee attack bonus is guessed"
    );
    scratch.run("estimate --combat-level 200 --exact-combat-level -o boss.csv").exits(0);
    assert_eq!(scratch.rows("duel player:70:magic boss.csv").len(), 2);
    scratch.run("duel player:5 boss.csv").exits(2).says("from 10 to 99");
}

#[test]
fn a_namesake_is_the_truth_only_when_it_is_the_same_monster() {
    let scratch = Scratch::new();
    let known = "name,level,hp,attack,strength,defence,ranged,magic,stab_defence,slash_defence,crush_defence,magic_defence,ranged_defence,game";
    scratch.write("known.csv", format!("{known}\nPaladin,62,57,54,54,54,1,1,87,84,76,-10,70,oldschool\nNex,1001,3400,315,200,260,350,230,40,1,60,300,190,oldschool\n"));
    let row = |id| scratch.row(&format!("estimate sample-input/cache --known known.csv --id {id}"));
    assert!(row(20)["grade"] == "exact" && row(20)["borrowed"].contains("attack strength defence"));
    assert!(row(13447)["grade"] == "rough" && row(13447)["notes"].contains("only a hint"));
}

#[test]
fn a_known_monster_of_combat_level_0_has_a_row() {
    let scratch = Scratch::new();
    scratch.write(
        "known.csv",
        "name,level,hp,attack,strength,defence,ranged,magic\nHans,0,9,3,3,3,1,1\n",
    );
    assert_eq!(scratch.row("estimate sample-input/cache --known known.csv --id 0")["defence"], "3");
}

#[test]
fn a_hit_that_does_not_fit_is_never_good_and_a_spell_is_only_evidence() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch.row(
            "estimate sample-input/cache --id 13447 --lifepoints 30000 --max-hit 369 --style melee"
        )["grade"],
        "rough"
    );
    let beast = Scratch::without_almanac().row(
        "estimate sample-input/cache --id 8133 --lifepoints 20000 --max-hit 650 --style magic",
    );
    assert!((number(&beast, "magic_low")..number(&beast, "magic_high")).contains(&350.0));
}

#[test]
fn a_familiar_need_not_follow_the_formula_and_equipment_shows_the_style() {
    let scratch = Scratch::new();
    let npcs = vec![
        (1, monster("Titan", 60, &[(394, 99), (5, 9)])),
        (2, monster("Wight", 98, &[(0, 12), (2, 65), (3, 73), (641, 680)])),
    ];
    Store::new(&npcs, PLAIN).write_disk(&scratch.path("cache"));
    let rows = scratch
        .write("facts.csv", "id,hp,max hit\n1,500,7\n")
        .rows("estimate cache --facts facts.csv");
    assert_eq!([cells(&rows[0], "grade"), cells(&rows[1], "style")], ["rough", "magic"]);
}
