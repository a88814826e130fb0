use crate::support::Scratch;

const TABLE: &str = "id,name,combat_level,hitpoints,max_hit,style,attack,strength,defence,ranged,magic,defence_low,defence_high,source,attack_speed,stab_defence,melee_strength\n\
    9001,Bog warden,47,48,6.5,melee,40,42,35,1,1,20,60,estimated,5,30,15\n";

/// A server, one of its files, and that file before and after an export of [`TABLE`].
const SERVERS: [(&str, &str, &str, &str); 6] = [
    (
        "luna",
        "data/game/def/npc_combat.jsonc",
        r#"[{"id": 9001, "hitpoints": 10, "maximum_hit": 0, "attack_speed": 4, "skills": [0, 0, 0, 1, 1]}] // é"#,
        r#"[{"id": 9001, "hitpoints": 10, "maximum_hit": 6, "attack_speed": 4, "skills": [40, 42, 35, 1, 1], "bonuses": [30, 0, 0, 0, 0, 15]}] // é"#,
    ),
    (
        "matrix",
        "data/npcs/unpackedCombatDefinitionsList.txt",
        "9001 - 100 1 2 3 4 1 60 0 MELEE -1 -1 PASSIVE\n",
        "9001 - 100 1 2 3 4 1 60 65 MELEE -1 -1 PASSIVE\n",
    ),
    (
        "darkan",
        "data/npcs/combatdefs/bog.json",
        "{\n\t\"ids\": [9001],\n\t\"hitpoints\": 100,\n\t\"deathAnim\": 8\n}",
        "{\n\t\"ids\": [9001],\n\t\"hitpoints\": 100,\n\t\"deathAnim\": 8,\n\t\"maxHit\": 65,\n\t\"attackStyle\": \"MELEE\",\n\t\"combatLevels\": {\n\
         \t\t\"ATTACK\": 40,\n\t\t\"STRENGTH\": 42,\n\t\t\"DEFENSE\": 35,\n\t\t\"RANGE\": 1,\n\t\t\"MAGE\": 1\n\t}\n}",
    ),
    (
        "void",
        "data/area/bog.npcs.toml",
        "# Bog\n[bog_warden]\nid = 9001\nhitpoints   =  100 # ours\natt = 1\nstr = 1\nrange = 1\nmage = 1\n\n[other]\nid = 3\n",
        "# Bog\n[bog_warden]\nid = 9001\nhitpoints   =  100 # ours\natt = 1\nstr = 1\nrange = 1\nmage = 1\ndef = 35\nmax_hit_melee = 65\nattack_speed = 5\nstab_defence = 30\n\n[other]\nid = 3\n",
    ),
    (
        "2009scape",
        "Server/data/configs/npc_configs.json",
        "[{\"id\": \"9001\", \"lifepoints\": \"10\", \"attack_level\": null}]\n",
        "[{\"id\": \"9001\", \"lifepoints\": \"10\", \"attack_level\": \"40\", \"strength_level\": \"42\", \"defence_level\": \"35\", \"range_level\": \"1\", \
         \"magic_level\": \"1\", \"bonuses\": \"0,0,0,0,0,30,0,0,0,0,0,15,0,0,0\"}]\n",
    ),
    (
        "lostcity",
        "scripts/bog.npc",
        "[bog_warden]\nname=Bog warden\nvislevel=47\nhitpoints=10\nattack=1\nstrength=1\nranged=1\nmagic=1\n\n[other]\nname=Imp\n",
        "[bog_warden]\nname=Bog warden\nvislevel=47\nhitpoints=10\nattack=1\nstrength=1\nranged=1\nmagic=1\ndefence=35\n\
         param=attackrate,5\nparam=strengthbonus,15\nparam=stabdefence,30\n\n[other]\nname=Imp\n",
    ),
];

fn server(at: usize, table: &str) -> (Scratch, String, String) {
    let (name, file, before, _) = SERVERS[at];
    let (scratch, path) = (Scratch::new(), format!("root/{file}"));
    scratch.write("table.csv", table).write(&path, before);
    (scratch, format!("export table.csv --to {name} root"), path)
}

#[test]
fn it_shows_a_diff_then_fills_only_what_is_missing_and_then_rests() {
    for (at, (_, _, before, after)) in SERVERS.into_iter().enumerate() {
        let (scratch, export, path) = server(at, TABLE);
        scratch
            .run(&export)
            .exits(0)
            .prints(&format!("+++ {path}\n@@"))
            .says("would change; add --write");
        assert_eq!(scratch.read(&path), before);
        scratch.run(&format!("{export} --write")).exits(0);
        assert_eq!(scratch.read(&path), after);
        assert_eq!(scratch.run(&export).exits(0).says("nothing to change").out, "");
    }
}

#[test]
fn after_overwriting_each_server_reads_back_as_the_table() {
    for at in 0..SERVERS.len() {
        let (scratch, export, path) = server(at, TABLE);
        scratch.run(&format!("{export} --overwrite --write")).exits(0);
        // Not even --overwrite lets a guess replace a person's value, so their levels of 1 may differ.
        let differing = scratch
            .run(&format!("check table.csv --against {path}"))
            .says("1 monster matched")
            .rows();
        assert!(differing.iter().all(|row| row["guessed"] == "true" && row["theirs"] == "1"));
        scratch.run(&format!("{export} --overwrite")).says("nothing to change");
    }
}

#[test]
fn wide_estimates_and_filtered_rows_are_left_out() {
    let (scratch, export, _) = server(3, TABLE);
    assert!(
        !scratch
            .run(&format!("{export} --max-width 30"))
            .says("1 estimate left out")
            .prints("max_hit_melee")
            .out
            .contains("def =")
    );
    scratch.run(&format!("{export} --id 5")).says("nothing to change");
    let (scratch, export, _) = server(2, TABLE);
    assert!(
        !scratch
            .run(&format!("{export} --max-width 30"))
            .says("needs all five")
            .out
            .contains("combatLevels")
    );
}

#[test]
fn a_record_that_serves_different_monsters_is_skipped() {
    let (scratch, export, path) = server(
        2,
        &format!("{TABLE}9002,Bog warden,90,48,6.5,melee,80,42,35,1,1,,,estimated,5,30,15\n"),
    );
    scratch.write(&path, "{\"ids\": [9001, 9002], \"deathAnim\": 8}");
    scratch.run(&export).exits(0).says("serves several NPCs that differ");
    assert!(!scratch.run(&export).out.contains("ATTACK"));
}

#[test]
fn a_broken_file_is_named_and_the_rest_go_on() {
    let (scratch, export, path) = server(2, TABLE);
    scratch.write("root/data/npcs/combatdefs/a.json", "{\"ids\": [9001");
    scratch.run(&format!("{export} --write")).exits(1).says("a.json").says("left alone");
    assert_eq!(
        (scratch.read("root/data/npcs/combatdefs/a.json"), scratch.read(&path)),
        ("{\"ids\": [9001".into(), SERVERS[2].3.into())
    );
}

#[test]
fn a_value_too_large_for_its_field_is_refused() {
    let (scratch, export, path) = server(1, &TABLE.replace(",48,", ",7000,"));
    scratch
        .run(&format!("{export} --overwrite --write"))
        .exits(1)
        .says("hitpoints 70000 is refused");
    assert!(scratch.read(&path).starts_with("9001 - 100 1 2 3 5 1 60 65 "));
}

#[test]
fn a_name_cannot_add_a_line_or_a_key() {
    let name = "x\", \"id\": \"1\n2 - 9 ../a";
    let table = format!("id,name,hp,stab_defence\n77,\"{}\",5,1\n", name.replace('"', "\"\""));
    let (scratch, export, path) = server(4, &table);
    scratch.run(&format!("{export} --write")).exits(0);
    let records: serde_json::Value = serde_json::from_str(&scratch.read(&path)).unwrap();
    assert_eq!(
        (records[1]["id"].as_str(), records[1]["lifepoints"].as_str()),
        (Some("77"), Some("5"))
    );
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_permissions_and_is_replaced_as_a_whole() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let (scratch, export, path) = server(3, TABLE);
    fs::set_permissions(scratch.path(&path), fs::Permissions::from_mode(0o640)).unwrap();
    fs::hard_link(scratch.path(&path), scratch.path("old")).unwrap();
    scratch.run(&format!("{export} --write")).exits(0);
    assert_eq!(fs::metadata(scratch.path(&path)).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(scratch.read("old"), SERVERS[3].2);
    assert_eq!(fs::read_dir(scratch.path("root/data/area")).unwrap().count(), 1);
}

#[test]
fn a_folder_without_the_servers_files_says_what_was_looked_for() {
    let (scratch, ..) = server(3, TABLE);
    scratch.run("export table.csv --to lostcity root").exits(2).says("looked for **/*.npc");
}
