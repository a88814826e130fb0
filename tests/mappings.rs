//! Mapping files.

use proptest::prelude::*;

use crate::support::{Scratch, cells, seeded};

const MAPPING: &str = r#"npcstat_server = 1
files = "data/def/npc/*.json"      # below the server's root
game = "oldschool"
id = "id"
name = "name"

[fields]
combat_level = "combatLevel"
attack = "stats[0]"
defence = { path = "levels.DEFENCE", unset = [0] }
hitpoints = { path = "hitpoints", scale = 10, unset = [1] }
style = { path = "attackStyle", names = { melee = ["MELEE", "STAB"], ranged = ["RANGE"], magic = ["MAGE"] } }
"#;
const FILE: &str = "root/data/def/npc/a.json";
const RECORDS: &str = r#"[ // imps
  {"id": [7, 8], "name": "Imp", "combatLevel": 30, "stats": [0, 4], "levels": {"DEFENCE": 0}, "hitpoints": 1, "attackStyle": "STAB"}
]"#;
const EXPORT: &str = "export table.csv root --to fork.toml";

fn fork(mapping: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("fork.toml", mapping).write(FILE, RECORDS);
    scratch.write(
        "table.csv",
        "id,name,level,hp,attack,defence,style\n7,Imp,30,25,21,22,melee\n8,Imp,30,25,21,22,melee\n",
    );
    scratch
}

#[test]
fn one_mapping_serves_writing_and_reading() {
    for mapping in [MAPPING.to_owned(), MAPPING.replace("game = ", "# ").replace("name = ", "# ")] {
        let scratch = fork(&mapping);
        scratch.run(&format!("{EXPORT} --write")).exits(0);
        assert_eq!(
            scratch.read(FILE),
            RECORDS
                .replace("[0, 4]", "[21, 4]")
                .replace("CE\": 0", "CE\": 22")
                .replace("ts\": 1,", "ts\": 250,")
        );
        // With its lock, what we wrote would be no evidence.
        std::fs::remove_file(scratch.path("root/npcstat.lock")).unwrap();
        let row = scratch.row("estimate --facts root --known root --server fork.toml");
        assert_eq!(cells(&row, "hitpoints attack defence style"), "25 21 22 melee");
        scratch.run("check table.csv --against root --server fork.toml").exits(0);
    }
}

#[test]
fn a_mistake_is_named_by_line_and_key() {
    for (right, wrong, message) in [
        (
            "defence =",
            "defense_ =",
            "line 10: fields.defense_ is no column of a table; did you mean defence?",
        ),
        (
            "scale",
            "scael",
            "line 11: fields.hitpoints.scael: unknown field `scael`, expected one of `path`, `scale`",
        ),
        ("server = 1", "server = 9", "line 1: npcstat_server is version 9"),
        ("\"hitpoints\"", "\"hitpoint\"", "did you mean hitpoints?"),
        ("npc/*", "npcs/*", "looked for data/def/npcs/*.json"),
        ("data/def", "../def", "line 2: files: leads out of the server's root"),
    ] {
        fork(&MAPPING.replacen(right, wrong, 1)).run(EXPORT).exits(2).says(message);
    }
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_of_the_root() {
    let scratch = fork(MAPPING);
    scratch.write("outside.json", RECORDS);
    std::os::unix::fs::symlink(
        scratch.path("outside.json"),
        scratch.path("root/data/def/npc/b.json"),
    )
    .unwrap();
    scratch.run(&format!("{EXPORT} --write")).exits(2).says("leads out");
    assert_eq!(scratch.read("outside.json"), RECORDS);
}

fn gap() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["", " ", "\n\t", "\r\n  ", " /* \"a\": 0, */ ", " // é }\n"][..])
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn only_the_mapped_values_change(
        steps in prop::collection::vec(prop_oneof!["[a-h]{1,5}".prop_map(Ok), (0..3usize).prop_map(Err)], 0..4),
        gaps in prop::collection::vec(gap(), 4),
        noise in prop::sample::select(&["1e3", "\"}\\\"]\"", "[{\"id\": 1}]", "null", "-0.50"][..]),
        scale in prop::sample::select(&[1, 10, 100][..]),
        is_keyed: bool,
        values in prop::collection::vec(prop::option::of(1..500u32), 1..5),
    ) {
        let [a, b, c, d] = gaps[..] else { unreachable!() };
        let document = |number: &dyn Fn(u32) -> u32| {
            let record = |(id, value): (usize, &Option<u32>)| {
                let nested = steps.iter().rev().fold(value.map_or(0, number).to_string(), |inner, step| match step {
                    Ok(key) => format!("{{{a}\"z\":{noise},{b}\"{key}\"{c}:{inner}{d}}}"),
                    Err(slot) => format!("[{}{b}{inner}{c},7]", format!("{noise},").repeat(*slot)),
                });
                let head = if is_keyed { format!("\"{id}\":{{") } else { format!("{{\"id\":{c}{id},") };
                format!("{head}{a}\"y\": {noise},{d}\"top\":{b}{nested}}}")
            };
            let records = values.iter().enumerate().map(record).collect::<Vec<_>>().join(&format!(",{a}"));
            if is_keyed { format!("{{{b}{records}}}{d}") } else { format!("[{records}{c}]") }
        };
        let path: String = steps.iter().map(|step| step.as_ref().map_or_else(|slot| format!("[{slot}]"), |key| format!(".{key}"))).collect();
        let id = if is_keyed { "$key" } else { "id" };
        let rows: String = values.iter().enumerate().filter_map(|(id, value)| Some(format!("{id},{}\n", (*value)?))).collect();
        let scratch = Scratch::new();
        scratch.write("fork.toml", format!("npcstat_server = 1\nfiles = 'a.json'\nid = '{id}'\n[fields]\nhitpoints = {{ path = 'top{path}', scale = {scale} }}\n"));
        scratch.write("root/a.json", document(&|_| 0)).write("table.csv", format!("id,hp\n99,1\n{rows}"));
        scratch.run(&format!("{EXPORT} --write")).exits(0);
        prop_assert_eq!(scratch.read("root/a.json"), document(&|value| value * scale));
    }
}
