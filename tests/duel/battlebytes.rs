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
    assert!(PAIR.figure("", "toughness = 0; armour = 0; resolve = 100", "rounds_to_kill") < 5.0);
}

#[test]
fn fatigue_lowers_the_factors() {
    let tired = "fatigue_per_round = 10; resolve = 1000000";
    assert!(PAIR.log(tired, "").lines().filter(|line| line.contains("a hits")).count() == 1);
}

#[test]
fn a_hit_wounds_a_person_and_costs_a_squad_a_member() {
    assert!(PAIR.log("", "").contains("b is wounded"));
    assert!(PAIR.log("", "unit = 'squad'; members = 5").contains("b takes a casualty, leaving 4"));
    let run = |b| PAIR.scratch("", b).run("duel a.toml b.toml --rules battlebytes").exits(2);
    run("unit = 'squad'; members = 3; formation = 1")
        .says("members must be a number from 4 to 16")
        .says("formation is only for a company");
}
