//! Recognising servers, writing what their loaders use, and writing safely.

use crate::support::{Scratch, cells};

const TABLE: &str = "id,name,combat_level,hitpoints,max_hit,style,attack,strength,defence,ranged,magic,melee_attack,ranged_attack,magic_attack\n\
    7,Bog archer,150,173,14,ranged,1,1,120,130,1,5,70,0\n";
const RUSE: &str = r#"[{"id": 7, "name": "Bog archer", "combat": 150, "attackable": true, "hitpoints": 0, "maxHit": 0, "attackSpeed": 4, "attackBonus": 50, "defenceMelee": 9, "defenceRange": 9, "defenceMage": 9}]"#;

/// The file after an export that was told no server.
fn exported(files: &[(&str, &str)]) -> String {
    let scratch = Scratch::new();
    files.iter().for_each(|(name, text)| _ = scratch.write(&format!("root/{name}"), text));
    scratch.write("table.csv", TABLE).run("export table.csv root --write").exits(0);
    scratch.run("export table.csv root").says("nothing to change");
    scratch.read(&format!("root/{}", files[0].0))
}

#[test]
fn all_presets_are_listed_and_a_printed_mapping_works_as_a_file() {
    let scratch = Scratch::new();
    let rows = scratch.rows("servers");
    assert_eq!(rows.len(), 20);
    rows.iter()
        .for_each(|row| _ = scratch.run(&format!("servers {}", row["name"])).exits(0).prints("# "));
    scratch.run("servers rusee").exits(2).says("did you mean ruse?");
    scratch
        .write("table.csv", TABLE)
        .write("root/npc_definitions.json", RUSE)
        .run("servers ruse -o fork.toml")
        .exits(0);
    scratch.run("export table.csv root --to fork.toml").exits(0).prints("\"hitpoints\": 1730");
}

#[test]
fn placeholders_are_filled_in_each_servers_units_and_ratings_stay() {
    assert_eq!(
        exported(&[("moved/npc_definitions.json", RUSE)]),
        RUSE.replace("ts\": 0", "ts\": 1730").replace("Hit\": 0", "Hit\": 140")
    );
    let list = "npc = 7\tBog_archer\t150\t0\r\n[ENDOFNPCLIST]\r\n";
    assert_eq!(
        exported(&[("Data/cfg/npc.cfg", list)]),
        list,
        "without health, it cannot be attacked"
    );
    let ones = r#"{"ids": [7], "deathAnim": 1, "combatLevels": {"ATTACK": 1, "STRENGTH": 1, "DEFENSE": 1, "RANGE": 1, "MAGE": 1}}"#;
    assert!(
        exported(&[("combatdefs/a.json", ones)]).contains(r#""DEFENSE": 1, "RANGE": 1,"#),
        "filler needs consent"
    );
}

#[test]
fn void_gets_the_hit_of_its_real_attack_and_the_bonus_of_its_style() {
    let attacks =
        "[archer]\nattack_speed = 4\n\n[archer.shoot]\ntarget_hit = { offense = \"range\" }\n";
    let text = exported(&[
        ("data/a.npcs.toml", "[bog_archer]\nid = 7\ncombat_def = \"archer\"\n"),
        ("data/a.combat.toml", attacks),
    ]);
    assert!(
        text.contains("max_hit_range = 140")
            && text.contains("attack_bonus = 70")
            && !text.contains("mage = 1"),
        "{text}"
    );

    let scratch = Scratch::new();
    scratch
        .write("data/a.npcs.toml", "[brute]\nid = 7\ncombat_def = \"archer\"\n")
        .write("data/a.combat.toml", attacks.replace("range", "crush"));
    scratch
        .write("table.csv", "id,hp,max hit,style\n7,50,6,melee\n")
        .run("export table.csv data")
        .prints("+max_hit_crush = 60");
}

#[test]
fn the_accuracy_of_a_ranger_of_2009scape_goes_where_its_combat_reads_it() {
    let text = exported(&[(
        "npc_configs.json",
        r#"[{"id": "7", "lifepoints": "10", "projectile": "9"}]"#,
    )]);
    assert!(text.contains(r#""bonuses": "70,"#), "{text}");
}

#[test]
fn lost_city_gets_a_melee_type_only_where_one_is_known() {
    let scratch = Scratch::new();
    scratch.write("root/scripts/a.npc", "[imp]\nname=Imp\nvislevel=7\n");
    let diff = |style| {
        scratch
            .write("table.csv", format!("name,level,hp,style\nImp,7,8,{style}\n"))
            .run("export table.csv root")
            .out
    };
    assert!(
        diff("stab").contains("damagetype,^stab_style") && !diff("melee").contains("damagetype")
    );
}

#[test]
fn a_scale_that_is_unclear_stops_the_run() {
    let record = |id| {
        format!(
            r#"{{"id": {id}, "name": "N{id}", "combat": {id}, "hitpoints": {id}, "maxHit": 5, "attackBonus": 50}}"#
        )
    };
    let scratch = Scratch::new();
    scratch.write("table.csv", TABLE).write(
        "root/npc_definitions.json",
        format!("[{}]", (30..60).map(record).collect::<Vec<_>>().join(",")),
    );
    scratch.run("export table.csv root").exits(2).says("the scale is unclear").says("ruse");
    scratch.run("export table.csv root --to ruse").exits(0);
}

#[test]
fn two_exports_at_once_both_take_effect() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "id,hp\n1,11\n").write("b.csv", "id,hp\n2,22\n");
    for _ in 0..10 {
        scratch.write(
            "root/npc_configs.json",
            r#"[{"id": "1", "lifepoints": "0"}, {"id": "2", "lifepoints": "0"}]"#,
        );
        for mut run in
            ["a", "b"].map(|table| scratch.spawn(&format!("export {table}.csv root --write")))
        {
            assert!(run.wait().unwrap().success());
        }
        std::fs::remove_file(scratch.path("root/npcstat.lock")).unwrap();
        let rows = scratch.rows("estimate --method direct --facts root");
        assert_eq!(
            rows.iter().map(|row| cells(row, "hitpoints")).collect::<Vec<_>>(),
            ["11", "22"]
        );
    }
}

#[test]
fn what_an_export_wrote_does_not_make_a_persons_value_look_like_filler() {
    let name = |id: u32| char::from(b'a' + id as u8);
    let record = |id| {
        format!(
            r#"{{"id": {id}, "name": "{}", "hitpoints": {}, "stats": [1]}}"#,
            name(id),
            if id == 0 { 90 } else { 0 }
        )
    };
    let row =
        |id| format!("{id},{},{},{}\n", name(id), 10 + 30 * id, if id == 0 { 12 } else { 90 });
    let scratch = Scratch::new();
    scratch.write(
        "root/npc_defs.json",
        format!("[{}]", (0..20).map(record).collect::<Vec<_>>().join(",")),
    );
    scratch
        .write("table.csv", format!("id,name,level,hp\n{}", (0..20).map(row).collect::<String>()));
    scratch.run("export table.csv root --to elvarg --write").exits(0).says("19 values");
    scratch.run("export table.csv root --to elvarg").says("nothing to change");
}
