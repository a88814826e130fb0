//! The frameworks whose records go by labels: RS Mod, OpenRune and 2011Scape.

use crate::support::{Scratch, cells};

const RUNE: &str = "rune/.data/raw-cache/server/npcs.toml";
const SCRIPT: &str = "scape/game/plugins/cows.plugin.kts";

fn open_rune(scratch: &Scratch) {
    scratch.write(RUNE, "[[npc]]\nid = \"npc.cow\"\ninherit = \"npc.cow\"\n[npc.params]\n\"param.attack_melee\" = 150\n\n[[npc.waypoints]]\nx = 1\n\n[[npc]]\nid = \"npc.calf\"\ninherit = \"npc.calf\"\n");
}

/// The table that installing OpenRune makes.
fn game_values(lines: &[&str]) -> Vec<u8> {
    let text = |text: &str| [&(text.len() as u16).to_be_bytes()[..], text.as_bytes()].concat();
    let mut bytes = 2u32.to_be_bytes().to_vec();
    for (table, lines) in [("obj", &["cow=1"][..]), ("npc", lines)] {
        bytes.extend(text(table));
        bytes.extend((lines.len() as u32).to_be_bytes());
        bytes.extend(lines.iter().flat_map(|line| text(line)));
    }
    bytes
}

#[test]
fn open_rune_gets_its_gaps_filled_in_old_and_new_records_and_an_undo_restores_it() {
    let scratch = Scratch::new();
    open_rune(&scratch);
    scratch.write(
        "rune/.data/gamevals-binary/gamevals.dat",
        game_values(&["cow=2790", "calf=2792", "sara_boss=2205", "bandos_boss=2215", "demon=2005"]),
    );
    let before = scratch.files("rune");
    scratch.run("sync rune --era 2025 --write").exits(0).prints("fight that changes");
    let text = scratch.read(RUNE);
    let records: toml::Table = text.parse().unwrap();
    let params = |at: usize, key: &str| {
        records["npc"][at]["params"][&format!("param.{key}")].as_integer().unwrap()
    };
    assert_eq!(
        [params(0, "attack_melee"), params(0, "defence_heavy"), params(1, "defence_standard")],
        [150, -21, -26]
    );
    assert_eq!(
        records["npc"][2]["params"]["param.npc_attack_type"].as_str(),
        Some("category.attacktype_slash")
    );
    assert!(!text.contains("attacktype_crush"), "the default goes unsaid");
    assert_eq!(records["npc"][4]["inherit"].as_str(), Some("npc.bandos_boss"));
    assert_eq!(params(4, "attack_melee"), 120);
    scratch.run("sync rune --era 2025 --check").exits(0);
    scratch.run("sync rune --undo --write").exits(0);
    assert_eq!(scratch.files("rune"), before);
}

#[test]
fn without_its_table_of_names_open_rune_is_audited_and_not_written() {
    let scratch = Scratch::new();
    open_rune(&scratch);
    let run = scratch.run("audit rune").exits(1).says("run `gradlew install`");
    assert_eq!(cells(&run.rows()[0], "name field held expected"), "Cow melee_attack 150 -15");
    scratch.run("sync rune --write").exits(2).says("nothing was written");
}

#[test]
fn rs_mod_gets_a_melee_type_and_three_ranged_defences() {
    let (scratch, file) = (Scratch::new(), "mod/api/npc/npcs.toml");
    scratch.write(file, "[[config]]\nnpc = 'demon'\nexamine = 'Big.'\n\n[[config]]\nid = 8061\nexamine = 'Cold.'\n\n[[config]]\nnpc = 'drake'\nexamine = 'Hot.'\n");
    scratch.write("mod/.data/symbols/npc.sym", "2005\tdemon\n265\tdrake\n");
    scratch.run("sync mod --era 2026 --write").exits(0);
    let records: toml::Table = scratch.read(file).parse().unwrap();
    assert_eq!(records["config"][0]["attack_type"].as_str(), Some("Slash"));
    assert_eq!(records["config"][1]["defence_standard"].as_integer(), Some(26));
    let defences = ["light", "standard", "heavy"]
        .map(|kind| records["config"][2][&format!("defence_{kind}")].as_integer());
    assert_eq!(defences, [Some(50), Some(50), Some(10)]);
}

fn scape(scratch: &Scratch, first: &str) {
    scratch.write("scape/game/Npcs.kt", format!("object Npcs {{\n    const val {first} = 0\n    const val COW = 81\n    const val COW_397 = 397\n    const val PALADIN = 20\n}}\n"));
    scratch.write(
        SCRIPT,
        "val ids = intArrayOf(Npcs.COW) +
    Npcs.COW_397
ids.forEach {
    listOf(Npcs.PALADIN).forEach { other(it) }
    set_combat_def(it) {
        configs { attackSpeed = 4 }
        stats {
            hitpoints = 800 // too many
        }
    }
}
for (id in 1..5) { set_combat_def(npc = id) { stats { hitpoints = 10 } } }
set_combat_def(Npcs.PALADIN) {
    stats {
        hitpoints = 570
    }
}
spawn_npc(npc = Npcs.COW_397, x = 1, z = 1)
",
    );
}

#[test]
fn a_number_in_a_kotlin_script_is_judged_changed_in_place_and_restored() {
    let scratch = Scratch::new();
    scape(&scratch, "HANS");
    let before = scratch.files("scape");
    let run = scratch.run("audit scape").says("such as id in cows.plugin.kts, line 12");
    let found: Vec<_> = run
        .rows()
        .iter()
        .filter(|row| row["rule"] != "gap")
        .map(|row| cells(row, "id field line in_play"))
        .collect();
    assert_eq!(found, ["397 hitpoints 8 true", "81 hitpoints 8 false"]);
    scratch.run("sync scape --accept all,custom --write").exits(0);
    let text = scratch.read(SCRIPT);
    assert!(
        text.contains("hitpoints = 107 // too many\n")
            && text.contains(
                "= 570\n            attack = 54\n".replace("            ", "        ").as_str()
            ),
        "{text}"
    );
    assert_eq!(scratch.rows("balance scape").len(), 3);
    scratch.run("sync scape --undo --write").exits(0);
    assert_eq!(scratch.files("scape"), before);
}

#[test]
fn the_same_calls_with_another_games_ids_and_alter_are_refused() {
    let scratch = Scratch::new();
    scape(&scratch, "TOOL_LEPRECHAUN");
    scratch.run("audit scape").exits(2).says("this is not 2011scape");
    scratch.write(
        "alter/Cow.kt",
        "class Cow { init { setCombatDef(\"npc.cow\") { stats { hitpoints = 8 } } } }",
    );
    scratch.run("audit alter").exits(2).says("this is Alter").says("never reach a fight");
}

#[test]
fn a_fork_without_the_file_of_hitpoints_says_so_and_has_no_monster_that_is_right() {
    let scratch = Scratch::new();
    let demon = r#"[{"id": 415, "attackStyle": "Stab", "levels": {"ATTACK": 97, "HITPOINTS": 150}, "defensiveBonuses": {}}]"#;
    scratch.write("fork/etc/cfg/npc/npc_combat_defs.json", demon);
    scratch.run("sync fork").prints("not checked: hitpoints").prints("0 of 1 now, and 0 after");
}
