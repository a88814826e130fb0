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

mod runescape {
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
        let scratch = Scratch::new();
        scratch
            .run("estimate sample-input/cache --facts sample-input/facts.csv -o levels.csv")
            .exits(0);
        let duel = |monster: &str| {
            scratch
                .run(&format!("duel sample-input/sheets/warrior.toml {monster} --table levels.csv"))
        };
        assert_eq!(duel("1615").exits(0).out, duel("\"abyssal demon\"").out);
        for row in duel("1615").rows() {
            let [low, usual, high] = ["hit_chance_low", "hit_chance", "hit_chance_high"]
                .map(|column| number(&row, column));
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
}

mod wolfmud {
    use super::*;

    pub const PAIR: Pair = Pair {
        rules: "wolfmud",
        sheets: [
            "health = 30; armour = 10; damage_fixed = 1; damage_random = 2",
            "health = 10; armour = 5; damage_fixed = 2; damage_random = 3",
        ],
    };

    fn chance([attack, other_defence]: [f64; 2], [other_attack, defence]: [f64; 2]) -> f64 {
        let score = attack * attack / (attack + other_defence);
        score / (score + other_attack * other_attack / (other_attack + defence))
    }

    #[test]
    fn the_worked_example_holds_and_exactly_one_side_lands() {
        let rows = PAIR.rows("", "", "");
        assert_eq!([&rows[0]["hit_chance"], &rows[1]["hit_chance"]], ["0.872330", "0.127670"]);
        assert!(
            PAIR.log("", "")
                .lines()
                .enumerate()
                .all(|(at, line)| line.starts_with(&format!("round {}:", at + 1))
                    || line.contains("wins"))
        );
    }

    #[test]
    fn the_chance_is_held_below_certainty() {
        assert_eq!(
            PAIR.rows("health = 1000000", "health = 1", "--trials 1")[0]["hit_chance"],
            "0.999999"
        );
    }

    rules! { PAIR:
        the_others_health_counts: "", "health = 5" => hit_chance 0.948148;
        its_own_health_counts: "health = 15", "" => hit_chance 0.670043;
        worn_armour_counts: "", "items = [{armour = 20}]" => hit_chance chance([32.0, 35.0], [13.0, 40.0]);
        each_random_part_is_halved_alone: "", "items = [{damage_random = 3, damage_fixed = 4}]" => hit_chance chance([32.0, 15.0], [18.0, 40.0]);
        a_blow_has_every_part: "items = [{damage_random = 3, damage_fixed = 4}]", "" => max_hit 10;
    }

    #[test]
    fn chances_move_as_health_falls() {
        // At a fixed chance of one half, ten blows would take twenty rounds.
        let even = "health = 10; armour = 0; damage_fixed = 1; damage_random = 0";
        assert!(PAIR.figure(even, even, "rounds_to_kill") < 15.0);
    }
}

mod toril {
    use super::*;

    const SHEET: &str = "health = 600; base_ac = 50; armour_bonus = 20; max_dex_bonus = 5; dex_bonus = 3; str_bonus = 4; base_attack_bonus = 1; \
        hitroll = 2; attack_step = 5; weapon.kind = 'one_handed'; weapon.dice = 1; weapon.sides = 1; weapon.threat = 100; \
        weapon.critical_multiplier = 1; strength_share = {light = 0.5, one_handed = 1, two_handed = 1.5}";
    pub const PAIR: Pair = Pair { rules: "toril", sheets: [SHEET, SHEET] };

    #[test]
    fn a_roll_must_be_greater_than_the_armour_class() {
        assert_eq!(PAIR.figure("", "", "hit_chance"), 0.34);
    }

    rules! { PAIR:
        armour_caps_dexterity: "", "dex_bonus = 30" => hit_chance 0.32;
        a_touch_attack_leaves_out_armour: "weapon.touch = true", "" => hit_chance 0.54;
        a_flat_footed_defender_loses_dexterity: "", "flat_footed = true" => hit_chance 0.37;
        hitroll_adds_to_the_attack: "hitroll = 12", "" => hit_chance 0.44;
        a_ranged_attack_uses_dexterity: "weapon.kind = 'ranged'; dex_bonus = 20", "" => hit_chance 0.5;
        a_landed_roll_in_the_threat_range_is_multiplied: "weapon.threat = 91; weapon.critical_multiplier = 3", "" => mean_damage 0.54 * 5.0;
        a_threat_must_still_land: "weapon.threat = 1; weapon.critical_multiplier = 2", "" => mean_damage 0.68 * 5.0;
        a_light_weapon_adds_least_strength: "weapon.kind = 'light'", "" => max_hit 3;
        a_two_handed_weapon_adds_most: "weapon.kind = 'two_handed'", "" => max_hit 7;
        eleven_buys_three_attacks: "base_attack_bonus = 11; hitroll = 99", "" => rounds_to_kill 40;
        ten_buys_two: "base_attack_bonus = 10; hitroll = 99", "" => rounds_to_kill 60;
        there_are_four_at_the_most: "base_attack_bonus = 60; hitroll = 99", "" => rounds_to_kill 30;
        each_further_attack_is_a_step_lower: "base_attack_bonus = 201; attack_step = 200; hitroll = -50", "" => rounds_to_kill 120;
    }
}

mod stormguard {
    use super::*;

    const SHEET: &str = "health = 120; damage = 12; armour = 0; block = 0; parry = 0; dodge = 0; critical_chance = 0; critical_multiplier = 2";
    pub const PAIR: Pair = Pair { rules: "stormguard", sheets: [SHEET, SHEET] };

    /// A never runs out of turns here, and uses one skill with this effect on each.
    fn inflicting(effect: &str) -> String {
        format!("skills = [{{name = 'x', effects = [{{{effect}}}]}}]")
    }

    fn under(effect: &str) -> String {
        format!("effects = [{{turns = 100, {effect}}}]")
    }

    #[test]
    fn there_is_no_roll_to_hit() {
        assert_eq!(
            cells(&PAIR.rows("", "", "")[0], "hit_chance rounds_to_kill"),
            "1.000000 10.000"
        );
    }

    rules! { PAIR:
        a_defender_may_block_parry_or_dodge: "", "block = 50; parry = 20; dodge = 10" => hit_chance 0.36;
        only_a_blow_that_is_seen_is_stopped: "damage = 6", "block = 50; unaware = true" => mean_damage 6;
        a_blind_attacker_mostly_misses: &under("kind = 'blind'"), "" => hit_chance 0.1;
        a_flanked_defender_cannot_defend_and_takes_criticals: "", "block = 90; flanked = true; flanked_critical_chance = 25" => mean_damage 15;
        a_unit_in_melee_cannot_shoot: "ranged = true; flanked = true; flanked_critical_chance = 0", "" => win_chance 0;
        leaving_a_melee_gives_a_free_hit: "", "flanked = true; flanked_critical_chance = 100; leaves_melee = true" => win_chance 1;
        weakened_deals_a_third: &under("kind = 'weakened'"), "" => max_hit 4;
        crippled_halves_speed: &under("kind = 'crippled', amount = 0"), "" => rounds_to_kill 19;
        crippled_lowers_defences: "", &format!("block = 80; {}", under("kind = 'crippled', amount = 50")) => hit_chance 0.6;
        a_deep_wound_lowers_health: "", &under("kind = 'deep_wound', amount = 20") => rounds_to_kill 8;
        a_deep_wound_lowers_healing: "health = 1", &format!("healing = 1000; {}", under("kind = 'deep_wound', amount = 100")) => rounds_to_kill 1;
        armour_absorbs_a_share: "", "armour = 50" => max_hit 6;
        cracked_armour_absorbs_less: "", &format!("armour = 50; {}", under("kind = 'cracked_armour', amount = 50")) => max_hit 9;
        a_condition_ends: "effects = [{kind = 'weakened', turns = 3}]", "" => rounds_to_kill 12;
        burning_hurts_each_turn: "", &under("kind = 'burning', amount = 18") => rounds_to_kill 4;
        a_knockdown_costs_a_turn: "effects = [{kind = 'knockdown'}]", "" => rounds_to_kill 11;
        a_skill_costs_energy: "energy = 10; energy_per_turn = 0; skills = [{name = 'x', energy = 5, damage = 12}]", "" => rounds_to_kill 8;
        adrenaline_starts_at_zero_and_is_earned: "adrenaline_per_hit = 1; skills = [{name = 'x', adrenaline = 3, damage = 200}]", "" => rounds_to_kill 4;
        a_combo_needs_its_chain: "skills = [{name = 'c', follows = 'b', damage = 200}, {name = 'b', follows = 'a'}, {name = 'a'}]", "" => rounds_to_kill 3;
        a_shout_raises_damage: &under("kind = 'shout', amount = 50"), "" => max_hit 18;
        a_hex_lowers_it: &under("kind = 'hex', amount = 50"), "" => max_hit 6;
        a_hex_can_be_removed: &format!("skills = [{{name = 'x', dispels = true}}]; {}", under("kind = 'hex', amount = 100")), "" => rounds_to_kill 11;
        lost_constitution_lowers_damage: "constitution = 50", "" => max_hit 6;
        lost_constitution_lowers_health: "", "constitution = 50" => rounds_to_kill 5;
    }

    #[test]
    fn bleeding_stacks_and_poison_does_not() {
        let [bleeding, poison] = ["bleeding", "poison"].map(|kind| {
            PAIR.figure(
                &inflicting(&format!("kind = '{kind}', turns = 9, amount = 6")),
                "",
                "rounds_to_kill",
            )
        });
        assert!(
            (4.0..=5.0).contains(&bleeding) && (7.0..=8.0).contains(&poison),
            "{bleeding} {poison}"
        );
    }

    #[test]
    fn an_enchantment_can_be_removed_and_a_buff_cannot() {
        let dispels = "damage = 24; skills = [{name = 'x', dispels = true}]";
        let [enchantment, buff] = ["enchantment", "buff"].map(|kind| {
            PAIR.figure(dispels, &under(&format!("kind = '{kind}', amount = 200")), "win_chance")
        });
        assert_eq!((enchantment, buff), (1.0, 0.0));
    }

    #[test]
    fn a_knockdown_breaks_a_combo() {
        let combo = "skills = [{name = 'b', follows = 'a', damage = 200}, {name = 'a'}]";
        let every_other_turn = "adrenaline_per_hit = 1; skills = [{name = 'x', adrenaline = 2, effects = [{kind = 'knockdown'}]}]";
        let chain = combo.replace(
            "{name = 'b', follows = 'a'",
            "{name = 'm', follows = 'n'}, {name = 'n', follows = 'a'}, {name = 'b', follows = 'm'",
        );
        assert!(
            PAIR.figure(&chain, "", "win_chance") == 1.0
                && PAIR.figure(&chain, every_other_turn, "win_chance") == 0.0
        );
    }

    #[test]
    fn damage_taken_lowers_constitution_and_death_is_final() {
        let log =
            PAIR.log("constitution_per_damage = 0.5", &format!("damage = 0; health = 24; {}", ""));
        assert!(
            log.contains("b dies, and has no later fight") && log.contains("constitution 100.0")
        );
        let hurt = PAIR.log(
            "constitution_per_damage = 0.5; effects = [{kind = 'burning', turns = 1, amount = 40}]",
            "damage = 0",
        );
        assert!(hurt.contains("a starts its next fight with constitution 80.0"), "{hurt}");
    }
}

mod battlebytes {
    use super::*;

    pub const PAIR: Pair = Pair {
        rules: "battlebytes",
        sheets: [
            "melee_skill = 4; ranged_skill = 24; toughness = 40; armour = 0; resolve = 100; fatigue_per_round = 0; weapon.kind = 'melee'; weapon.factor = 6; weapon.damage = 10",
            "melee_skill = 0; toughness = 20; armour = 30; resolve = 10; fatigue_per_round = 0; weapon = {kind = 'melee', factor = 0, damage = 5}",
        ],
    };
    const ARMED: &str = "melee_skill = 10";

    rules! { PAIR:
        a_factor_is_the_weapons_and_the_melee_skill: "", ARMED => hit_chance 0.5;
        a_ranged_weapon_takes_the_ranged_skill: "weapon.kind = 'ranged'", ARMED => hit_chance 0.75;
        toughness_goes_before_resolve: "", "toughness = 50" => rounds_to_kill 9;
        a_company_has_cohesion_in_its_place: "", "unit = 'company'; members = 40; toughness = _; cohesion = 70" => rounds_to_kill 11;
        a_firearm_ignores_armour: "weapon.kind = 'firearm'", "" => rounds_to_kill 3;
        a_trait_modifies_a_value: "", "traits = [{name = 'Frail', toughness = -10}]" => rounds_to_kill 5;
        fatigue_wears_down_resolve_and_faster_when_it_is_low: "weapon.damage = 0", "fatigue_per_round = 2" => rounds_to_kill 4;
        a_squad_strikes_with_every_member: "unit = 'squad'; members = 4", "" => max_hit 40;
        only_a_company_has_a_formation: "unit = 'company'; members = 17; toughness = _; cohesion = 1; formation = 20", ARMED => hit_chance 0.75;
    }

    #[test]
    fn a_shock_may_rout_a_unit_that_has_resolve_left() {
        // Ten hits would use up its resolve.
        assert!(
            PAIR.figure("", "toughness = 0; armour = 0; resolve = 100", "rounds_to_kill") < 5.0
        );
    }

    #[test]
    fn fatigue_lowers_the_factors() {
        let tired = "fatigue_per_round = 10; resolve = 1000000";
        assert!(PAIR.log(tired, "").lines().filter(|line| line.contains("a hits")).count() == 1);
    }

    #[test]
    fn a_hit_wounds_a_person_and_costs_a_squad_a_member() {
        assert!(PAIR.log("", "").contains("b is wounded"));
        assert!(
            PAIR.log("", "unit = 'squad'; members = 5").contains("b takes a casualty, leaving 4")
        );
        let run = |b| PAIR.scratch("", b).run("duel a.toml b.toml --rules battlebytes").exits(2);
        run("unit = 'squad'; members = 3; formation = 1")
            .says("members must be a number from 4 to 16")
            .says("formation is only for a company");
    }
}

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
