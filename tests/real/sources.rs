//! Real wiki pages, and real servers' files.

use crate::support::{Scratch, cells, copy, data};

#[test]
#[ignore = "needs real data"]
fn the_wikis_infoboxes_are_read_but_for_a_few_ambiguous_fields() {
    let scratch = Scratch::new();
    for (file, monsters, ambiguous) in
        [("osrs-2020-infoboxes.xml", 1422, 5), ("monsters.json", 2345, 6)]
    {
        let run =
            scratch.run(&format!("estimate --method direct --facts $DATA/wiki/{file} --verbose"));
        assert_eq!(
            (run.rows().len(), run.err.matches("error:").count()),
            (monsters, ambiguous),
            "{}",
            run.err
        );
    }
    let rows = scratch.rows("estimate --method direct --facts $DATA/wiki/pages");
    let hits = |name| {
        cells(
            rows.iter().find(|row| row["name"] == name).unwrap(),
            "max_hit melee_max_hit ranged_max_hit magic_max_hit",
        )
    };
    assert_eq!([hits("Kree'arra"), hits("Black dragon")], ["69 26 69 21", "21 _ _ _"]);
}

#[test]
#[ignore = "needs real data"]
fn the_paladins_bonuses_agree_with_the_wiki_until_one_is_changed() {
    let scratch = Scratch::new();
    scratch.run("dump $DATA/rs727/cache -o ours.csv").exits(0);
    scratch
        .run("check ours.csv --against $DATA/wiki/pages/osrs-2020-paladin.wiki")
        .exits(0)
        .says("0 outside");
    scratch.write(
        "changed.wiki",
        super::text("wiki/pages/osrs-2020-paladin.wiki").replace("dslash = 84", "dslash = 80"),
    );
    scratch
        .run("check ours.csv --against changed.wiki")
        .exits(1)
        .prints("20,Paladin,slash_defence,84,80,4");
}

#[test]
#[ignore = "needs real data"]
fn a_matrix_list_serves_as_facts() {
    let row = Scratch::new().row("estimate $DATA/rs727/cache --facts $DATA/servers/matrix718/unpackedCombatDefinitionsList.txt --id 8800");
    assert_eq!(cells(&row, "hitpoints max_hit style"), "122 11 ranged");
}

#[test]
#[ignore = "needs real data"]
fn each_servers_files_read_back_as_exported() {
    let scratch = Scratch::new();
    scratch
        .run("estimate $DATA/rs727/cache --facts $DATA/levels/rs727-facts.csv --rolls matrix-718 -o 727.csv")
        .exits(0);
    // Lost City has a whole record for this dragon, and only a fact, never a guess, may change it.
    scratch
        .write("facts.csv", "id,hp\n50,250\n").run("estimate $DATA/legacy/rs225/config --bonuses-from $DATA/rs727/cache --facts facts.csv -o 225.csv")
        .exits(0);
    for (server, folder, table, id) in [
        ("matrix --rolls matrix-718", "matrix718", "727.csv", 20),
        ("void", "void634", "727.csv", 113),
        ("2009scape", "2009scape", "727.csv", 1),
        ("lostcity", "lostcity", "225.csv", 50),
    ] {
        match folder {
            "matrix718" => drop(scratch.unpack(folder)),
            _ => copy(&data(&format!("servers/{folder}")), &scratch.path(folder)),
        }
        let export = format!("export {table} --to {server} {folder} --overwrite --id {id}");
        let diff = scratch.run(&export).exits(0).out;
        assert!(
            (1..45).contains(&diff.lines().filter(|line| line.starts_with(['+', '-'])).count()),
            "{diff}"
        );
        scratch.run(&format!("{export} --write")).exits(0);
        scratch.run(&export).says("nothing to change");
        // A guess does not replace a person's level.
        let differing = scratch.run(&format!("check {table} --against {folder} --id {id}")).rows();
        // No fight reads Matrix's slot for slash, so it is not written either.
        assert!(
            differing
                .iter()
                .all(|row| row["guessed"] == "true" || row["field"] == "slash_defence_rating"),
            "{differing:?}"
        );

        let everything = format!("export {table} --to {server} {folder} --overwrite --write");
        scratch.run(&everything).exits(0);
        scratch.run(&everything).says("nothing to change");
    }
}
