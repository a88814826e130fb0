//! Nothing of a person's is replaced without consent, and all of ours can be taken back.

use std::fs;

use crate::support::{Run, Scratch, copy};

const WRITE: &str = "sync sample-server --write";
const KNOWN: &str = "--known sample-input/wiki/old-school-levels.csv";
const LOCK: &str = "sample-server/npcstat.lock";
const DEMON: &str = "sample-server/data/npcs/combatdefs/abyssal_demon.json";

fn void(text: &str) -> Scratch {
    let scratch = Scratch::new();
    copy(&scratch.path("sample-input/cache"), &scratch.path("void/cache"));
    scratch.write("void/data/area/a.npcs.toml", text);
    scratch
}

#[test]
fn a_value_changed_back_to_a_placeholder_stays() {
    for placeholder in [0, 1] {
        let scratch = Scratch::new();
        scratch.run(WRITE).exits(0);
        let written = scratch
            .read(DEMON)
            .lines()
            .find(|line| line.contains("hitpoints"))
            .unwrap()
            .trim_matches([' ', ','])
            .to_owned();
        scratch.edit(DEMON, &written, &format!("\"hitpoints\": {placeholder}"));
        for _ in 0..2 {
            scratch.run(&format!("{WRITE} {KNOWN}")).exits(0);
            assert!(scratch.read(DEMON).contains(&format!("\"hitpoints\": {placeholder},")));
        }
    }
}

#[test]
fn without_a_source_its_values_stay_and_the_plan_says_so() {
    let scratch = Scratch::new();
    scratch.run(&format!("{WRITE} {KNOWN}")).exits(0);
    let files = scratch.files("sample-server");
    scratch
        .run(WRITE)
        .exits(0)
        .prints("a source is gone: old-school-levels.csv")
        .prints("nothing to change");
    assert!(scratch.files("sample-server") == files);
}

#[test]
fn a_correction_outlasts_its_flag_and_goes_with_its_row() {
    let scratch = Scratch::new();
    scratch
        .write("fix.csv", "id,defence\n1615,33\n")
        .run(&format!("{WRITE} --corrections fix.csv"))
        .exits(0);
    scratch.run(WRITE).exits(0).prints("nothing to change");
    assert!(scratch.read(DEMON).contains("\"DEFENSE\": 33"));
    scratch
        .write("fix.csv", "id,defence\n")
        .run(&format!("{WRITE} --corrections fix.csv"))
        .exits(0);
    assert!(!scratch.read(DEMON).contains("\"DEFENSE\": 33"));
}

#[test]
fn what_an_export_guessed_is_refreshed_as_after_a_sync() {
    let scratch = Scratch::without_almanac();
    scratch.run("estimate sample-input/cache --facts sample-server -o levels.csv").exits(0);
    scratch.run("export levels.csv sample-server --write").exits(0).says("1 doubtful row left out");
    assert_eq!(scratch.json("sync sample-server")["grades"]["exact"]["monsters"], 1);
    scratch.run(&format!("{WRITE} {KNOWN}")).exits(0);
    assert!(scratch.read(DEMON).contains("\"DEFENSE\": 135"));
}

#[test]
fn a_record_is_found_by_any_of_its_ids() {
    let scratch = Scratch::new();
    scratch.run(WRITE).exits(0);
    scratch.edit(DEMON, "1615", "5, 1615").run(&format!("{WRITE} {KNOWN}")).exits(0);
    assert!(scratch.read(DEMON).contains("\"DEFENSE\": 135"));
}

#[test]
fn where_values_were_changed_after_we_wrote_them_the_plan_says_so() {
    let scratch = Scratch::without_almanac();
    let original = scratch.read(DEMON);
    scratch.run(WRITE).exits(0);
    let (guessed, old_lock) = (scratch.read(DEMON), scratch.read(LOCK));
    scratch
        .write(DEMON, original)
        .run("sync sample-server")
        .prints("changed after npcstat wrote them");
    scratch.write(DEMON, guessed).run(&format!("{WRITE} {KNOWN}")).exits(0);
    scratch
        .write(LOCK, old_lock)
        .run("sync sample-server")
        .prints("changed after npcstat wrote them");
}

#[test]
fn two_copies_below_one_folder_have_a_lock_each() {
    let scratch = Scratch::new();
    copy(&scratch.path("sample-server"), &scratch.path("both/live"));
    scratch.run("sync both --write").exits(0);
    copy(&scratch.path("sample-server"), &scratch.path("both/test"));
    scratch.run("sync both/test --write").exits(0).says("another copy");
    for name in ["live", "test"] {
        scratch.run(&format!("sync both/{name} {KNOWN} --write")).exits(0);
        assert!(
            scratch
                .read(&DEMON.replace("sample-server", &format!("both/{name}")))
                .contains("\"DEFENSE\": 135")
        );
    }
}

#[test]
fn from_inside_the_data_the_root_is_found() {
    let scratch = Scratch::new();
    let inside = scratch.path("sample-server/data/npcs/combatdefs");
    Run::of(scratch.command("sync --write").current_dir(&inside)).exits(0);
    assert!(scratch.path(LOCK).exists() && !inside.join("npcstat.lock").exists());

    let scratch = void("[demon]\nid = 1615\nclone = \"base\"\n");
    scratch.write("void/data/entity/b.npcs.toml", "[base]\nid = 8349\nhitpoints = 1470\n");
    scratch.run("sync void/data/area --write").exits(0);
    assert!(
        scratch.path("void/npcstat.lock").exists()
            && !scratch.read("void/data/area/a.npcs.toml").contains("hitpoints")
    );
}

#[test]
fn undo_and_check_follow_the_filters() {
    let scratch = Scratch::new();
    let (before, demon) = (scratch.files("sample-server"), scratch.read(DEMON));
    scratch.run("sync sample-server --check").exits(1);
    scratch.run(&format!("{WRITE} --accept all")).exits(0);
    scratch.run("sync sample-server --check").exits(0);
    scratch.run(&format!("{WRITE} --undo --name abyssal")).exits(0).prints("in 1 file taken back");
    assert_eq!(scratch.read(DEMON), demon);
    scratch.run("sync sample-server --check --id 20").exits(0);
    scratch.run("sync sample-server --check --id 1615").exits(1);
    scratch.run(&format!("{WRITE} --undo")).exits(0);
    assert!(scratch.files("sample-server") == before);
}

#[test]
fn only_fighters_get_stats_and_a_default_is_not_spelled_out() {
    let scratch = Scratch::new();
    let record = |id, attackable| {
        format!(
            r#"{{"id": {id}, "name": "Paladin", "combat-level": 62, "attackable": {attackable}}}"#
        )
    };
    scratch.write("known.csv", "name,level,hp,attack,strength,defence,stab_defence,slash_defence\nPaladin,62,57,54,54,54,87,0\n");
    scratch
        .write("own/npc_definitions.json", format!("[{},\n{}]", record(1, true), record(2, false)));
    scratch.run("sync own --known known.csv --write").exits(0);
    let text = scratch.read("own/npc_definitions.json");
    assert!(
        text.contains("\"defence-stab\": 87")
            && !text.contains("defence-slash")
            && text.ends_with(&(record(2, false) + "]"))
    );
}

#[test]
fn odd_bytes_and_odd_json_stay_and_one_huge_value_costs_only_itself() {
    let scratch = Scratch::new();
    let text = b"\xEF\xBB\xBF[{id: 1, 'name': \"Imp\", \"examine\": \"caf\xE9\", \"combatLevel\": 62, \"hitpoints\": 0, \"stats\": null, \"anim\": 0423, \"t\": MELEE},\n\
        {\"id\": 2, \"name\": \"Boss\", \"combatLevel\": 900, \"hitpoints\": 2000000000}]";
    scratch
        .write("own/npc_defs.json", text)
        .run("sync own --encoding windows-1252 --write")
        .exits(0)
        .says("passed over")
        .prints("changed");
    let written = fs::read(scratch.path("own/npc_defs.json")).unwrap();
    let has = |part: &[u8]| written.windows(part.len()).any(|window| window == part);
    assert!(
        written.starts_with(&text[..60])
            && has(b"0423, \"t\": MELEE")
            && has(b"2000000000")
            && !has(b"\"hitpoints\": 0")
    );
}

#[test]
fn a_mapping_is_never_replaced() {
    let scratch = Scratch::new();
    scratch
        .write("fork.toml", "# mine")
        .run("servers elvarg -o fork.toml")
        .exits(2)
        .says("may hold your edits");
    assert_eq!(scratch.read("fork.toml"), "# mine");
}

#[test]
fn nothing_is_written_from_a_damaged_cache() {
    let scratch = void("[demon]\nid = 1615\n");
    let mut npcs = crate::support::records::sample();
    npcs[1].1.truncate(5);
    crate::support::store::Store::new(&npcs, crate::support::store::PLAIN)
        .write_disk(&scratch.path("void/cache"));
    scratch.run("sync void --write").exits(2).says("did not decode in full");
    assert_eq!(scratch.read("void/data/area/a.npcs.toml"), "[demon]\nid = 1615\n");
}

#[cfg(unix)]
#[test]
fn a_file_that_cannot_be_written_is_named_and_the_others_keep_their_owner() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
    let scratch = Scratch::new();
    let paladin = scratch.path("sample-server/data/npcs/combatdefs/paladin.json");
    // Only root can give a file away. For anyone else, the owner is their own.
    let _ = chown(&paladin, Some(1234), Some(1234));
    let owner = paladin.metadata().unwrap().uid();
    fs::set_permissions(scratch.path(DEMON), fs::Permissions::from_mode(0o444)).unwrap();
    symlink(
        scratch.path("sample-input/wiki"),
        scratch.path("sample-server/data/npcs/combatdefs/more"),
    )
    .unwrap();
    copy(&scratch.path("sample-input/cache"), &scratch.path("sample-server/build/cache"));
    scratch.run(WRITE).exits(1).says("abyssal_demon.json").says("read-only").says("more is a link");
    assert!(
        paladin.metadata().unwrap().uid() == owner
            && fs::read_to_string(&paladin).unwrap().contains("STRENGTH")
    );
}

#[test]
fn a_cache_of_the_other_game_is_refused_as_a_cache() {
    let scratch = Scratch::without_almanac();
    crate::support::store::Store::old_school(&vec![(
        20,
        crate::support::records::record("Paladin", 62, &[]),
    )])
    .write_disk(&scratch.path("osrs"));
    scratch
        .run("sync sample-server --cache osrs")
        .exits(2)
        .says("the cache has oldschool ids")
        .says("own cache with --cache");
}

#[test]
fn a_true_value_does_not_yield_to_a_shared_record_once_its_source_is_gone() {
    let scratch = Scratch::new();
    scratch.edit("sample-server/data/npcs/combatdefs/paladin.json", "[20]", "[20, 5474]");
    scratch.write("known.csv", "name,level,hp\nIce troll male,82,80\n");
    scratch.run(&format!("{WRITE} --known known.csv --accept all")).exits(0);
    scratch.run("sync sample-server --check").exits(0).prints("a source is gone");

    scratch.write("other.csv", "name,level,hp\nMan,2,7\n");
    let plan = scratch.json("sync sample-server --known other.csv --id 5474");
    let changes = plan["changes"].as_array().unwrap();
    assert!(changes.iter().all(|change| change["field"] != "hitpoints"), "{changes:?}");
}
