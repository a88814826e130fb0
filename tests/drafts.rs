//! A mapping that is worked out from a fork's own files.

use crate::support::Scratch;

const FILE: &str = "fork/data/mobs.json";

/// A fork in life points, among drops and items, with a rating and a respawn delay.
fn fork() -> Scratch {
    let record = |id: u32| {
        let level = 20 + 7 * id;
        format!(
            r#"{{"npcId": {id}, "name": "Beast {id}", "cb": {level}, "life": {}, "topHit": {}, "respawnDelay": 4, "defenceMelee": {level}}}"#,
            10 * level,
            level + 3
        )
    };
    let scratch = Scratch::new();
    scratch.write(
        FILE,
        format!("{{\"npcs\": [\n{}\n]}}", (1..30).map(record).collect::<Vec<_>>().join(",\n")),
    );
    scratch
        .write("fork/data/npc_drops.json", r#"[{"id": 1, "hp": 5}]"#)
        .write("fork/data/items.json", r#"[{"id": 1, "hitpoints": 5}]"#);
    scratch.write("fix.csv", "id,hp\n3,77\n");
    scratch
}

#[test]
fn each_field_has_its_evidence_and_an_unsettled_one_is_commented_out() {
    let scratch = fork();
    let draft = scratch
        .run("servers --draft fork")
        .exits(0)
        .prints("\nhitpoints = { path = \"life\", scale = 10 }")
        .prints("\n# defence_rating = \"defenceMelee\"")
        .out;
    assert!(
        !draft.contains("respawnDelay") && !draft.contains("topHit") && !draft.contains("drops"),
        "{draft}"
    );
    let known: String = (1..30)
        .map(|id| format!("Beast {id},{0},{0},{1}\n", 20 + 7 * id, (23 + 7 * id) / 10))
        .collect();
    scratch.write("known.csv", format!("name,level,hp,max hit\n{known}"));
    scratch
        .run("servers --draft fork --known known.csv")
        .prints("# equals the known hitpoints for 29 of 29 monsters")
        .prints("\nmax_hit = { path = \"topHit\", scale = 10");
}

#[test]
fn sync_uses_a_draft_and_writes_once_init_has_saved_it() {
    let scratch = fork();
    let before = scratch.read(FILE);
    scratch
        .run("sync fork --corrections fix.csv")
        .exits(0)
        .prints("drafted from the files")
        .prints("1 value in 1 file would change");
    scratch.run("audit fork").says("drafted from the files");
    scratch.run("sync fork --corrections fix.csv --write").exits(2).says("npcstat init");
    scratch.run("init fork").exits(0).says("npcstat-server.toml written");
    scratch.run("sync fork --corrections fix.csv --write").exits(0);
    assert_eq!(scratch.read(FILE), before.replace("\"life\": 410", "\"life\": 770"));
}

#[test]
fn a_draft_takes_over_where_a_preset_has_another_scale() {
    let scratch = fork();
    let record = |id| {
        format!(
            r#"{{"id": {id}, "name": "N{id}", "combat": {id}, "hitpoints": {id}, "maxHit": 5, "attackBonus": 50}}"#
        )
    };
    scratch.write(
        "own/npc_definitions.json",
        format!("[{}]", (30..60).map(record).collect::<Vec<_>>().join(",")),
    );
    scratch
        .write("fix.csv", "id,hp\n30,77\n")
        .run("sync own --corrections fix.csv --diff")
        .exits(0)
        .says("the scale is unclear")
        .prints("\"hitpoints\": 77,");
}

#[test]
fn a_table_with_headings_is_drafted_by_them() {
    let scratch = fork();
    let rows: String = (1..30).map(|id| format!("{id};Beast;{0};{0};30\n", 20 + id)).collect();
    scratch
        .write("own/npcs.csv", format!("Id;Name;Level;HP;Respawn\n{rows}"))
        .run("init own")
        .exits(0);
    scratch.run("sync own --corrections fix.csv --diff").exits(0).prints("+3;Beast;23;77;30");
}

#[test]
fn a_folder_without_data_says_what_was_looked_at() {
    let scratch = Scratch::new();
    scratch
        .write("own/npcs.json", "[{")
        .write("own/npcs/goblin.plugin.kts", "set_combat_def(1) { hitpoints = 5 }");
    let run = scratch
        .run("servers --draft own")
        .exits(2)
        .says("of 2 files")
        .says("goblin.plugin.kts, are out of reach");
    assert!(!run.err.contains("npcs.json"));
    scratch.run("servers --draft own -v").says("npcs.json: line 1");
}

#[test]
fn keys_stay_text() {
    let scratch = fork();
    scratch.write(
        FILE,
        scratch
            .read(FILE)
            .replace("defenceMelee", r#"defence\nmelee\u001b"#)
            .replace("\"life\"", r#""life\"\n""#),
    );
    let draft = scratch.run("servers --draft fork").exits(0).prints(r#"defence\nmelee"#).out;
    assert!(!draft.contains('\x1b'));
    scratch
        .write("fork.toml", draft)
        .run("sync fork --server fork.toml --corrections fix.csv --diff")
        .exits(0)
        .prints("770");
}

/// Each layout holds the same monsters. `{hp}` is where a correction must land.
#[test]
fn a_correction_reaches_the_hitpoints_in_layouts_that_no_preset_has() {
    let xml = "<id>{id}</id><level>{level}</level><hitpoints>{hp}</hitpoints>";
    let in_json = r#"{"npcId": {id}, "level": {level}, "maxHealth": {hp}}"#;
    let by_skill = r#"{"id": {id}, "level": {level}, "skills": [{"skill": "ATTACK", "level": 9}, {"skill": "HITPOINTS", "level": {hp}}]}"#;
    for (file, start, record, between, end) in [
        ("npcs/{id}.xml", "<?xml version=\"1.0\"?>\n<npc>", xml, "", "</npc>"),
        ("npcs.xml", "<data><npcs><npc>", xml, "</npc>\n<npc>", "</npc></npcs></data>"),
        ("npcs.json", r#"{"version": 3, "data": {"npcs": ["#, in_json, ",\n", "]}}"),
        ("npcs.json", "[", by_skill, ",\n", "]"),
        ("npcs.ini", "; NPCs\n", "[{id}]\nlevel={level}\nhp={hp}", "\n\n", "\n"),
        ("npcs.csv", "id,name,level,hp\n", "{id},\"Beast, no. {id}\",{level},{hp}", "\n", "\n"),
    ] {
        let files = |third: u32| -> Vec<(String, String)> {
            let fill = |text: &str, id: u32| {
                let hp = if id == 3 { third } else { 21 + 7 * id };
                let text = text.replace("{id}", &id.to_string()).replace("{hp}", &hp.to_string());
                text.replace("{level}", &(20 + 7 * id).to_string())
            };
            let ids: Vec<u32> = (1..30).collect();
            let of_file = |ids: &[u32]| {
                let records: Vec<String> = ids.iter().map(|id| fill(record, *id)).collect();
                (
                    format!("fork/data/{}", fill(file, ids[0])),
                    format!("{start}{}{end}", records.join(between)),
                )
            };
            ids.chunks(if file.contains('{') { 1 } else { ids.len() }).map(of_file).collect()
        };
        let scratch = Scratch::new();
        for (name, text) in files(42) {
            scratch.write(&name, text);
        }
        scratch.write("fix.csv", "id,hp\n3,77\n").run("init fork").exits(0);
        scratch.run("sync fork --corrections fix.csv --id 3 --write").exits(0);
        for (name, text) in files(77) {
            assert_eq!(scratch.read(&name), text);
        }
    }
}

#[test]
fn a_fork_with_the_keys_of_two_bases_is_drafted() {
    let scratch = Scratch::new();
    scratch.write(FILE, r#"[{"id": 3, "name": "Beast", "combat": 40, "health": 35, "maxHit": 4, "attackBonus": 70}]"#);
    scratch.write("fix.csv", "id,hp\n3,77\n");
    scratch.run("sync fork --corrections fix.csv --diff").exits(0).prints("\"health\": 77");
}

#[test]
fn a_draft_beats_a_preset_that_would_add_keys_which_the_fork_has_renamed() {
    let table = |id: u32, attack: u32| {
        let level = 20 + 7 * id;
        format!(
            "[beast_{id}]\nid = {id}\nlevel = {level}\nhitpoints = {}\nattack_level = {attack}\n\n",
            10 * level
        )
    };
    let file = |third: u32| -> String {
        (1..30).map(|id| table(id, if id == 3 { third } else { 15 + 6 * id })).collect()
    };
    let scratch = Scratch::new();
    scratch.write("fork/data/npcs.toml", file(33)).write("fix.csv", "id,attack\n3,40\n");
    scratch.run("init fork").exits(0).says("like void, but it keeps attack under other keys");
    scratch.run("sync fork --corrections fix.csv --id 3 --write").exits(0);
    assert_eq!(scratch.read("fork/data/npcs.toml"), file(40));
}

#[test]
fn the_loaders_own_keys_and_enum_settle_a_draft() {
    let scratch = Scratch::new();
    let record = |(at, id): (usize, &u32)| {
        let style = ["MELEE", "MELEE", "RANGED"][at % 3];
        format!(
            r#"{{"id": {id}, "hitpoints": {}, "maxHit": 5, "combat": {{"attackStyle": "{style}", "attackSpeed": 4}}}}"#,
            20 + at
        )
    };
    let records: Vec<_> = (1..13).collect::<Vec<u32>>().iter().enumerate().map(record).collect();
    scratch.write("fork/data/monsters.json", format!("[{}]", records.join(",\n")));
    scratch.write(
        "fork/src/Monster.java",
        "class Monster { int id;\n int hitpoints;\n int maxHit;\n Reach attackStyle; }",
    );
    scratch.write("fork/src/Reach.java", "enum Reach { MELEE, RANGE, MAGE }");
    scratch.write("fork/src/Skill.java", "enum Skill { MELEE, RANGED, MAGIC }");
    let draft = scratch.run("servers --draft fork").exits(0).prints("ranged = [\"RANGE\"]").out;
    assert!(!draft.contains("\nattack_speed"), "{draft}");
}
