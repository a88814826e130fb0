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
