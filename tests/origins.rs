//! Where each value comes from, which one wins, and what is no evidence at all.

use crate::support::records::{monster, record};
use crate::support::store::{PLAIN, Store};
use crate::support::{Scratch, cells, number};

const SAMPLE: &str = "estimate sample-input/cache --facts sample-input/facts.csv";
const MATRIX: &str = "matrix/unpackedCombatDefinitionsList.txt";

/// A cache of 200 unrelated monsters, whose combat level is their id plus 20.
fn many_names() -> Scratch {
    let name = |id: u32| {
        format!(
            "{}{} beast",
            char::from(b'A' + (id % 26) as u8),
            char::from(b'a' + (id / 26) as u8)
        )
    };
    let npcs = (0..200).map(|id| (id, monster(&name(id), id as u16 + 20, &[(5, 10)]))).collect();
    let scratch = Scratch::new();
    Store::new(&npcs, PLAIN).write_disk(&scratch.path("cache"));
    scratch
}

#[test]
fn each_kind_outranks_the_next() {
    let scratch = Scratch::new();
    scratch.write(
        "known.csv",
        "name,level,hp,defence,slash_defence,stab_attack\nPaladin,62,50,40,1,7\n",
    );
    scratch.write("early.csv", "id,hp,stab_defence\n20,58,5\n").write("late.csv", "id,hp\n20,59\n");
    scratch.write("fix.csv", "id,hp,defence\n20,60,45\n");
    let row = |flags| {
        let row =
            scratch.row(&format!("estimate sample-input/cache --id 20 --known known.csv {flags}"));
        cells(&row, "hitpoints defence stab_defence slash_defence stab_attack corrected")
    };
    assert_eq!(row(""), "50 40 87 84 7 _");
    assert_eq!(row("--facts early.csv"), "58 40 5 84 7 _");
    assert_eq!(row("--facts early.csv --facts late.csv"), "59 40 5 84 7 _");
    assert_eq!(row("--facts late.csv --hitpoints 55"), "55 40 87 84 7 _");
    assert_eq!(row("--facts late.csv --corrections fix.csv"), "60 45 87 84 7 hitpoints defence");
}

#[test]
fn explain_names_each_origin() {
    let scratch = Scratch::new();
    scratch.write("fix.csv", "name,defence\n\nPaladin,45\n");
    scratch
        .run(&format!("{SAMPLE} --corrections fix.csv --id 20 --explain"))
        .prints("defence 45 (correction, from fix.csv, line 3)")
        .prints("(fact, from sample-input/facts.csv, line 3)")
        .prints("(cache, from sample-input/cache");
}

#[test]
fn a_correction_moves_the_other_levels_and_none_removes_a_fact() {
    let scratch = Scratch::new();
    scratch.write("fix.csv", "id,hp,max_hit,defence\n1615,,,135\n20,,none,\n");
    let run = |id| scratch.row(&format!("{SAMPLE} --corrections fix.csv --id {id}"));
    assert!((90.0..=100.0).contains(&number(&run(1615), "attack")));
    assert_eq!(cells(&run(20), "hitpoints max_hit"), "57 _");
}

#[test]
fn corrections_that_match_nothing_or_disagree_name_their_lines() {
    let scratch = Scratch::new();
    scratch.write("fix.csv", "id,name,defence\n20,,45\n99999,,5\n20,Paladin,46\n");
    let run = scratch.run(&format!("{SAMPLE} --corrections fix.csv")).exits(2);
    run.says("line 3: NPC 99999 matches nothing")
        .says("line 2")
        .says("line 4")
        .says("disagree on the defence");
}

#[test]
fn levels_in_facts_are_ignored_with_a_message() {
    let scratch = Scratch::new();
    scratch.write("levels.csv", "id,defence\n20,7\n");
    let run = scratch
        .run(&format!("{SAMPLE} --facts levels.csv --id 20"))
        .exits(0)
        .says("--known")
        .says("--corrections");
    assert!(number(&run.rows()[0], "defence") > 45.0);
}

#[test]
fn a_guess_never_comes_back_as_evidence() {
    let scratch = Scratch::without_almanac();
    for first in ["estimate sample-input/cache", SAMPLE] {
        let table = scratch.run(first).exits(0).out;
        scratch.write("own.csv", &table);
        assert_eq!(scratch.run("estimate sample-input/cache --facts own.csv").out, table);
        let as_known = scratch.row("estimate sample-input/cache --known own.csv --id 1615");
        assert!(as_known["guessed"].contains("defence") && as_known["grade"] != "exact");
    }
}

#[test]
fn a_guess_never_replaces_a_persons_value() {
    let scratch = Scratch::new();
    let line = "172 - 240 1 2 3 4 1 60 60 RANGE -1 -1 PASSIVE\n";
    scratch.write(MATRIX, line).run("estimate sample-input/cache -o guesses.csv").exits(0);
    scratch.run("export guesses.csv matrix --overwrite --write").exits(0);
    assert_eq!(scratch.read(MATRIX), line);
}

#[test]
fn a_level_edited_out_of_its_interval_is_the_users_own() {
    let scratch = Scratch::new();
    let table = "id,defence,defence_low,defence_high,source\n7,135,30,114,estimated\n8,100,30,114,estimated\n";
    scratch
        .write("table.csv", table)
        .write("data/a.npcs.toml", "[a]\nid = 7\ndef = 9\n\n[b]\nid = 8\n");
    scratch.run("export table.csv data --max-width 40 --write").exits(0);
    assert_eq!(scratch.read("data/a.npcs.toml"), "[a]\nid = 7\ndef = 135\n\n[b]\nid = 8\n");
}

#[test]
fn ids_never_cross_games() {
    let scratch = Scratch::new();
    let line = "50 - 2400 1 2 3 4 1 60 250 MELEE -1 -1 PASSIVE\n";
    Store::old_school(&vec![(50, record("Zombie", 13, &[77, 0, 22]))])
        .write_disk(&scratch.path("osrs"));
    scratch.write(MATRIX, line).run("estimate osrs -o osrs.csv").exits(0);
    scratch
        .run("export osrs.csv matrix --overwrite --write")
        .exits(2)
        .says("oldschool ids")
        .says("--known");
    assert_eq!(scratch.read(MATRIX), line);
    let run = scratch.run("estimate osrs --facts matrix").says("--known");
    assert_eq!(cells(&run.rows()[0], "hitpoints game"), "22 oldschool");
    scratch.run("check osrs.csv --against matrix").exits(2).says("runescape ids");
}

#[test]
fn ratings_are_no_bonuses() {
    let scratch = Scratch::new();
    scratch.write(MATRIX, "13447 - 30000 1 2 3 4 1 60 369 MAGE -1 -1 PASSIVE\n");
    scratch.write(
        "matrix/unpackedBonuses.txt",
        "13447 - 900 900 900 900 900 1000 1000 1000 1000 1000\n",
    );
    assert_eq!(
        cells(
            &scratch.row("estimate sample-input/cache --facts matrix --id 13447"),
            "hitpoints stab_defence"
        ),
        "3000 140"
    );
}

#[test]
fn of_a_servers_root_only_what_its_loader_reads_is_read() {
    let scratch = Scratch::new();
    scratch.write(
        "sample-server/data/npcs/drops/paladin.json",
        r#"{"ids": [20], "hitpoints": "a lot"}"#,
    );
    let run = scratch
        .run("estimate sample-input/cache --facts sample-server --id 20")
        .exits(0)
        .says("recognised darkan, in 10 files");
    assert_eq!(run.rows()[0]["hitpoints"], "57");

    scratch.write(
        "void/data/a.npcs.toml",
        "[paladin]\nid = 20\nhitpoints = 100\nhitpoints = 570\nxp_bonus = 1.325\n",
    );
    assert_eq!(scratch.row("estimate sample-input/cache --facts void --id 20")["hitpoints"], "57");
    scratch.write("sample-server/data/a.npcs.toml", "[paladin]\nid = 20\n");
    scratch
        .run("estimate sample-input/cache --facts sample-server")
        .exits(2)
        .says("holds 2 servers")
        .says("darkan")
        .says("void");
}

#[test]
fn filler_is_found_from_the_data_and_honest_repeats_stay() {
    let scratch = many_names();
    let row = |id: u32| match id {
        _ if id.is_multiple_of(4) => format!("{id},73,7\n"),
        190.. => format!("{id},255,{}\n", id / 9),
        _ => format!("{id},{},{}\n", id + 18, 3 + id / 10),
    };
    scratch.write("facts.csv", format!("id,hp,max hit\n{}", (0..200).map(row).collect::<String>()));
    let run = scratch
        .run("estimate cache --facts facts.csv")
        .exits(0)
        .says("filler in 50 records")
        .says("hitpoints 73 with max_hit 7");
    let rows = run.rows();
    assert!(rows[196]["guessed"].contains("hitpoints") && rows[196]["max_hit"].is_empty());
    assert_eq!([191, 193, 7].map(|id| rows[id]["hitpoints"].as_str()), ["255", "255", "25"]);

    // A pair that 50 records share says nothing even of a monster that it would suit.
    assert!(rows[60]["guessed"].contains("hitpoints"));
    let pasted: String = (1..20).map(|at| format!("Warrior,{},18,2\n", 7 * at)).collect();
    let rows = scratch
        .write("one.csv", format!("name,level,hp,max hit\nThug,10,18,2\n{pasted}"))
        .rows("estimate --facts one.csv");
    assert_eq!([&rows[0]["max_hit"], &rows[9]["max_hit"]], ["2", ""]);

    let guards: String = (0..50).map(|id| format!("{id},Guard,21,22,3\n")).collect();
    let rows = scratch
        .write("guards.csv", format!("id,name,level,hp,max hit\n{guards}"))
        .rows("estimate --facts guards.csv");
    assert!(rows.iter().all(|row| cells(row, "hitpoints max_hit") == "22 3"));
}

#[test]
fn a_fact_that_cannot_be_right_is_set_aside_and_its_row_says_so() {
    let scratch = Scratch::without_almanac();
    scratch.write("wrong.csv", "id,lp,max hit\n6260,2550,1\n");
    let row = &scratch
        .run("estimate sample-input/cache --facts wrong.csv --id 6260")
        .says("set aside")
        .rows()[0];
    assert!(row["notes"].contains("max_hit 0.1 set aside") && number(row, "strength") > 100.0);
    assert_eq!(cells(row, "max_hit grade"), "_ doubtful");
}

#[test]
fn an_input_that_could_not_be_read_is_not_overwritten() {
    let scratch = Scratch::new();
    scratch.write("in/good.csv", "id,hp\n20,57\n").write("in/bad.json", "[{");
    scratch
        .run("estimate sample-input/cache --facts in -o in/bad.json")
        .exits(2)
        .says("also an input");
    assert_eq!(scratch.read("in/bad.json"), "[{");
}
