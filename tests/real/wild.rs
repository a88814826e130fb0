//! Caches that servers ship, and files that people sent.

use std::fs;

use crate::support::{Scratch, cells, copy, data};

#[test]
#[ignore = "needs real data"]
fn each_wild_cache_opens_with_no_flags() {
    let scratch = Scratch::new();
    for (folder, counts, id, known) in [
        ("osrs-repacked", "11855 0", 3028, "Goblin 2"),
        ("nul-strings", "13463 1", 10301, "Forgotten warrior 64"),
        ("no-count", "11258 0", 2920, "Confused barbarian 132"),
        ("count-106", "19207 0", 12032, "Werewolf 88"),
        ("byte-102", "7649 0", 2216, "Sergeant Strongstack 141"),
        ("lostcity-pack", "1017 0", 50, "King black dragon 238"),
        ("rs3-2024", "31088 0", 50, "King Black Dragon 276"),
        ("osrs197", "11162 0", 415, "Abyssal demon 124"),
    ] {
        let info = scratch
            .run(&format!("info $DATA/wild/{folder}"))
            .exits(i32::from(counts.ends_with('1')));
        assert_eq!(cells(&info.rows()[0], "npcs bad_records"), counts);
        assert_eq!(
            cells(
                &scratch.run(&format!("dump $DATA/wild/{folder} --id {id}")).rows()[0],
                "name combat_level"
            ),
            known
        );
    }
    assert_eq!(scratch.row("info $DATA/wild/lostcity-pack")["with_levels"], "409");
    let paladin = scratch.row("dump $DATA/wild/lostcity-pack --id 20");
    assert_eq!(
        cells(&paladin, "hitpoints attack strength defence stab_defence melee_strength"),
        "57 54 54 54 87 22"
    );
}

#[test]
#[ignore = "needs real data"]
fn a_real_store_without_idx255_is_whole_and_a_cut_flatcache_is_not() {
    let scratch = Scratch::new();
    copy(&data("osrs208/cache"), &scratch.path("cache"));
    fs::remove_file(scratch.path("cache/main_file_cache.idx255")).unwrap();
    assert!(
        scratch.run("dump cache --full").exits(0).says("idx255").out
            == scratch.run("dump $DATA/osrs208/cache --full").out
    );
    scratch.write(
        "cut/2.flatcache",
        &fs::read(data("wild/osrs197/2.flatcache")).unwrap()[..1_387_522],
    );
    scratch.run("dump cut").exits(2).says("cut short");
}

#[test]
#[ignore = "needs real data"]
fn workbooks_that_other_programs_saved_are_read() {
    for (file, columns, expected) in [
        ("facts.xls", "name hitpoints max_hit", "Paladin 57 8.9"),
        ("levels.ods", "name hitpoints max_hit", "Man 7 1"),
        ("percent.xlsx", "magic_strength", "20"),
        ("fraction.xlsx", "max_hit", "8.9"),
    ] {
        assert_eq!(
            cells(
                &Scratch::new().rows(&format!("estimate --facts $DATA/reports/{file}"))[0],
                columns
            ),
            expected
        );
    }
}
