use super::*;

const SHEET: &str = "health = 120; damage = 12; armour = 0; block = 0; parry = 0; dodge = 0; critical_chance = 0; critical_multiplier = 2";
pub const PAIR: Pair = Pair { rules: "stormguard", sheets: [SHEET, SHEET] };

/// One free skill with this effect, which it uses on every turn.
fn inflicting(effect: &str) -> String {
    format!("skills = [{{name = 'x', effects = [{{{effect}}}]}}]")
}

fn under(effect: &str) -> String {
    format!("effects = [{{turns = 100, {effect}}}]")
}

#[test]
fn there_is_no_roll_to_hit() {
    assert_eq!(cells(&PAIR.rows("", "", "")[0], "hit_chance rounds_to_kill"), "1.000000 10.000");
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
    let chain = "skills = [{name = 'd', follows = 'c', damage = 200}, {name = 'c', follows = 'b'}, \
        {name = 'b', follows = 'a'}, {name = 'a'}]";
    let every_third_turn = "adrenaline_per_hit = 1; skills = [{name = 'x', adrenaline = 2, effects = [{kind = 'knockdown'}]}]";
    assert!(
        PAIR.figure(chain, "", "win_chance") == 1.0
            && PAIR.figure(chain, every_third_turn, "win_chance") == 0.0
    );
}

#[test]
fn damage_taken_lowers_constitution_and_death_is_final() {
    let log = PAIR.log("constitution_per_damage = 0.5", "damage = 0; health = 24");
    assert!(log.contains("b dies, and has no later fight") && log.contains("constitution 100.0"));
    let hurt = PAIR.log(
        "constitution_per_damage = 0.5; effects = [{kind = 'burning', turns = 1, amount = 40}]",
        "damage = 0",
    );
    assert!(hurt.contains("a starts its next fight with constitution 80.0"), "{hurt}");
}
