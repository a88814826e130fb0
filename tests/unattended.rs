//! A write that nobody looked at does no harm.

use crate::support::{Scratch, cells};

const FILE: &str = "own/data/def/json/npc_definitions.json";

fn ruse(name: &str, level: u32, [health, hit, attack, defence]: [u32; 4]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(FILE, format!(r#"[{{"id": 1615, "name": "{name}", "combat": {level}, "attackable": true, "maxHit": {hit}, "hitpoints": {health},
        "attackSpeed": 4, "attackBonus": {attack}, "defenceMelee": {defence}, "defenceRange": 240, "defenceMage": 2}}]"#));
    scratch
}

fn gap(scratch: &Scratch) -> String {
    let rows = scratch.run("audit own").exits(1).rows();
    cells(rows.iter().find(|row| row["rule"] == "gap").unwrap(), "field reason")
}

#[test]
fn a_fill_that_makes_the_fight_worse_waits_for_consent_which_the_lock_keeps() {
    let scratch = ruse("Abyssal demon", 124, [2600, 80, 40, 0]);
    scratch.run("sync own --write").exits(0).prints("1 gap").prints("nothing to change");
    assert!(gap(&scratch).starts_with("melee_defence_rating beside the monster's wrong values"));
    scratch.run("sync own --accept gap --write").exits(0).prints("1 value in 1 file changed");
    scratch.run("sync own --check").exits(0);
}

#[test]
fn no_rating_is_filled_from_bonuses_that_nobody_knows() {
    let scratch = ruse("Bog king", 124, [1500, 130, 40, 0]);
    scratch.run("sync own").prints("nothing to change");
    assert!(gap(&scratch).contains("bonuses, which no source has"));
}

#[test]
fn a_share_of_an_open_gap_is_not_written_and_is_counted_as_missed() {
    let scratch = ruse("Bog king", 124, [110, 0, 40, 300]);
    scratch.write("own/npcstat-corrections.csv", "group,max_hit\nall,+20%\n");
    scratch
        .run("sync own --write")
        .prints("line 2: max_hit reaches 0 of 1 monster. It misses 1, such as Bog king");
    assert!(scratch.read(FILE).contains("\"maxHit\": 0,"));
}

#[test]
fn a_base_whose_fight_was_never_run_says_so() {
    Scratch::new().run("balance sample-server").exits(0).says("the fight of darkan was never run");
    assert!(
        !ruse("Abyssal demon", 124, [1500, 80, 40, 300])
            .run("balance own")
            .exits(0)
            .err
            .contains("never run")
    );
}
