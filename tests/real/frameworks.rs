//! The small servers that show what today's bases need, and the two whole frameworks.

use crate::support::{Run, Scratch, cells};

fn audit(report: &str, flags: &str) -> Run {
    Scratch::new().run(&format!("audit $DATA/reports/{report} {flags}"))
}

#[test]
#[ignore = "needs real data"]
fn each_small_server_has_its_fault_first() {
    for (report, columns, first) in [
        ("zenyte-two-servers", "id field held", "415 hitpoints 1"),
        ("rsmod-overlay", "id field held", "2790 melee_attack 150"),
        ("openrune-overlay", "name field held", "Cow melee_attack 150"),
        ("xeros-main-spawn-file", "id field held in_play", "415 hitpoints 15 true"),
        ("xeros-hit-in-code", "id field held line", "415 max_hit 40 6"),
        ("tarnish-true-ones-and-spawns", "id in_play", "2098 true"),
        ("melee-type-unchecked", "id held expected", "82 stab slash"),
        ("lfs-pointer-stops-all", "id field held", "1615 hitpoints 15"),
    ] {
        assert_eq!(cells(&audit(report, "").exits(1).rows()[0], columns), first, "{report}");
    }
    assert!(audit("kronos-style-in-handler", "").rows().iter().all(|row| row["field"] != "style"));
    let by_case = audit("darkan-name-case", "--cache $DATA/rs727/cache --id 4280").exits(1);
    assert_eq!(cells(&by_case.rows()[0], "id rule"), "4280 missing");
}

#[test]
#[ignore = "needs real data"]
fn rs_mod_gets_the_gaps_of_two_thousand_monsters_filled_and_taken_back() {
    let scratch = Scratch::new();
    let before = scratch.unpack("rsmod").files("rsmod");
    let plan = scratch.json("sync rsmod --write");
    let ids: std::collections::HashSet<_> =
        plan["changes"].as_array().unwrap().iter().map(|change| change["id"].as_u64()).collect();
    assert!(ids.len() > 1900, "{}", ids.len());
    scratch.run("sync rsmod --check").exits(0);
    scratch.run("sync rsmod --undo --write").exits(0);
    assert_eq!(scratch.files("rsmod"), before);
}
