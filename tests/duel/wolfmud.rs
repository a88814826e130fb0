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
