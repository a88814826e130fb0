use super::*;

pub const PAIR: Pair = Pair {
    rules: "runescape",
    sheets: [
        "hitpoints = 150; attack = 97; strength = 67; defence = 135; ranged = 41; magic = 21; attack_type = 'stab'",
        "kind = 'player'; hitpoints = 99; attack = 50; strength = 50; defence = 99; magic = 50; slash_defence = 36; ranged_defence = 16",
    ],
};
const ROLL: i64 = 106 * 64;

fn chance(attack: i64, defence: i64) -> f64 {
    let wins = (0..=attack).map(|roll| roll.min(defence + 1)).sum::<i64>();
    wins as f64 / ((attack + 1) * (defence + 1)) as f64
}

#[test]
fn the_abyssal_demon_has_its_published_chances() {
    assert_eq!(format!("{:.4}", PAIR.figure("", "", "hit_chance")), "0.4953");
    assert_eq!(format!("{:.4}", PAIR.figure("", "defence = 1", "hit_chance")), "0.9574");
    assert_eq!(
        cells(&PAIR.rows("", "", "")[0], "max_hit mean_damage win_chance_margin"),
        "8.0 1.9810 0.000000"
    );
}

rules! { PAIR:
    an_attack_type_meets_its_own_defence: "attack_type = 'slash'", "" => hit_chance chance(ROLL, 107 * 100);
    the_best_bonus_picks_the_attack_type: "attack_type = _; slash_attack = 6", "" => hit_chance chance(106 * 70, 107 * 100);
    one_melee_bonus_serves_any_type: "melee_attack = 36", "" => hit_chance chance(106 * 100, 107 * 64);
    ranged_rolls_with_its_own_level: "style = 'ranged'", "" => hit_chance chance(50 * 64, 107 * 80);
    a_player_defends_against_magic_with_both_levels: "style = 'magic'", "" => hit_chance chance(30 * 64, (35 + 29 + 8) * 64);
    an_npc_defends_against_magic_with_magic_alone: "style = 'magic'", "kind = 'npc'" => hit_chance chance(30 * 64, 59 * 64);
    the_accurate_stance_adds_three_to_attack: "kind = 'player'; stance = 'accurate'", "" => hit_chance chance(108 * 64, 107 * 64);
    the_aggressive_stance_adds_three_to_strength: "kind = 'player'; stance = 'aggressive'; strength = 74", "" => max_hit 9;
    accurate_ranged_adds_three_to_accuracy: "kind = 'player'; style = 'ranged'", "" => hit_chance chance(52 * 64, 107 * 80);
    accurate_ranged_adds_three_to_damage: "kind = 'player'; style = 'ranged'; ranged = 44", "" => max_hit 6;
    rapid_adds_to_neither: "kind = 'player'; style = 'ranged'; ranged = 44; stance = 'rapid'", "" => max_hit 5;
    longrange_adds_three_to_defence: "", "style = 'ranged'; ranged = 1; stance = 'longrange'" => hit_chance chance(ROLL, 110 * 64);
    magic_accuracy_starts_at_nine: "kind = 'player'; style = 'magic'; max_hit = 9; stance = 'defensive'", "" => hit_chance chance(30 * 64, 72 * 64);
    accurate_magic_adds_two: "kind = 'player'; style = 'magic'; max_hit = 9", "" => hit_chance chance(32 * 64, 72 * 64);
    the_defensive_stance_adds_three_to_defence: "", "stance = 'defensive'" => hit_chance chance(ROLL, 110 * 64);
    the_controlled_stance_adds_one: "", "stance = 'controlled'" => hit_chance chance(ROLL, 108 * 64);
    a_prayer_comes_before_the_stance: "", "defence_prayer = 25; stance = 'defensive'" => hit_chance chance(ROLL, (123 + 11) * 64);
    a_leech_curse_lowers_an_npc: "attack_prayer = -10", "" => hit_chance chance(96 * 64, 107 * 64);
    a_drain_lowers_a_level: "", "defence_drain = 30" => hit_chance chance(ROLL, 77 * 64);
    a_given_hit_replaces_the_formula: "max_hit = 20", "" => max_hit 20;
    a_given_hit_falls_with_its_level: "max_hit = 20; strength_drain = 41", "" => max_hit 9;
    a_spell_follows_its_percentage_and_not_the_level: "kind = 'player'; style = 'magic'; max_hit = 30; magic_strength = 10; magic_drain = 20", "" => max_hit 33;
    life_points_keep_the_tenths: "hitpoints = _; lifepoints = 1500", "" => max_hit 8.1;
    a_familiar_meets_the_summoning_blend: "familiar = true", "summoning_defence = 100" => hit_chance chance(ROLL, 107 * 94);
    a_kill_takes_the_mean_number_of_attacks: "max_hit = 1", "hitpoints = 3" => rounds_to_kill 6.0 / chance(ROLL, 107 * 64);
}

#[test]
fn speed_decides_the_seconds_and_the_winner() {
    let [fast, slow] = ["attack_speed = 2", "attack_speed = 12"]
        .map(|speed| PAIR.rows(speed, "strength = 300", "").remove(0));
    assert_eq!(fast["rounds_to_kill"], slow["rounds_to_kill"]);
    assert!(
        (number(&fast, "seconds_to_kill") - 1.2 * number(&fast, "rounds_to_kill")).abs() < 0.01
    );
    assert!(number(&fast, "win_chance") > 0.5 && number(&slow, "win_chance") < 0.1);
}

#[test]
fn a_fight_that_neither_can_win_is_a_draw() {
    for flags in ["", "--simulate"] {
        let run = PAIR
            .scratch("max_hit = 0", "max_hit = 0")
            .run(&format!("duel a.toml b.toml {flags}"))
            .exits(0)
            .says("10000 rounds is a draw");
        assert_eq!(
            cells(&run.rows()[0], "rounds_to_kill win_chance draw_chance"),
            "_ 0.000000 1.000000"
        );
    }
}

#[test]
fn a_monster_of_a_table_comes_with_the_ends_of_its_intervals() {
    let scratch = Scratch::without_almanac();
    scratch
        .run("estimate sample-input/cache --facts sample-input/facts.csv -o levels.csv")
        .exits(0);
    let duel = |monster: &str| {
        scratch.run(&format!("duel sample-input/sheets/warrior.toml {monster} --table levels.csv"))
    };
    assert_eq!(duel("1615").exits(0).out, duel("\"abyssal demon\"").out);
    for row in duel("1615").rows() {
        let [low, usual, high] =
            ["hit_chance_low", "hit_chance", "hit_chance_high"].map(|column| number(&row, column));
        assert!(low < usual && usual < high);
    }
    duel("Palladin").exits(2).says("did you mean Paladin?");
}

#[test]
fn a_wrong_key_is_named_with_its_line() {
    let run = |a, b| PAIR.scratch(a, b).run("duel a.toml b.toml").exits(2);
    run("defence = _; defnce = 5", "")
        .says("a.toml, line 7: unknown key defnce; did you mean defence?")
        .says("the key defence is missing");
    run("", "stance = 'wild'").says("b.toml, line 9: stance must be one of");
    run("attack_prayer = 15", "").says("an NPC uses no prayer");
    assert_eq!(PAIR.rows("defence = _; Defense = 135", "", ""), PAIR.rows("", "", ""));
}

#[test]
fn rapid_takes_a_tick_off_each_attack() {
    let seconds_a_round = |stance: &str| {
        let own = format!("kind = 'player'; style = 'ranged'; stance = '{stance}'");
        PAIR.figure(&own, "", "seconds_to_kill") / PAIR.figure(&own, "", "rounds_to_kill")
    };
    assert_eq!(
        ["rapid", "longrange"].map(|stance| format!("{:.1}", seconds_a_round(stance))),
        ["1.8", "2.4"]
    );
}
