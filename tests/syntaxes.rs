//! In every syntax, only the mapped values change, and an undo restores every byte.

use proptest::prelude::*;

use crate::support::{Scratch, seeded};

/// The mapping's own keys, a file's start and end, what parts records, and a record. In that, `~`
/// is free space, `#` a comment, `I` the id, and `H` the health.
struct Format {
    keys: &'static str,
    around: [&'static str; 3],
    comment: &'static str,
    record: &'static str,
}

const FORMATS: [Format; 6] = [
    Format {
        keys: "id = 'id'",
        around: ["[", ",", "]"],
        comment: "/* hp: 0 */",
        record: "{~'id':~I,#\n\"hp\"~:~H~}",
    },
    Format {
        keys: "syntax = 'toml'\nid = 'id'",
        around: ["", "\n", "\n"],
        comment: "# hp = 0",
        record: "[nI]\nid~=~I\nhp~=~H~#\nx = 'hp = 0'",
    },
    Format {
        keys: "syntax = 'xml'\nid = 'id'",
        around: ["<?xml version='1.0'?><l>", "\n", "</l>"],
        comment: "<!-- <hp>0</hp> -->",
        record: "<n>#<id>I</id>~<hp>~H~</hp>\n<x>&amp;</x></n>",
    },
    Format {
        keys: "syntax = 'xml'\nid = 'id'",
        around: ["<l>", "", "</l>"],
        comment: "<!-- hp='0' -->",
        record: "#<n id='I' ~hp=\"H\"~/>",
    },
    Format {
        keys: "syntax = 'blocks'\nid = '$key'",
        around: ["", "\n\n", ""],
        comment: "// hp=0",
        record: "[I]\nhp=H~#\nparam=x,0",
    },
    Format {
        keys: "syntax = 'columns'\nid = '1'",
        around: ["// list\n", "\n", "\n"],
        comment: "// 1 - 0",
        record: "I - ~H ~0 x~#",
    },
];

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_other_byte_stays(
        format in 0..FORMATS.len(),
        space in prop::sample::select(&["", " ", "\t "][..]),
        (has_comments, is_windows, has_mark) in any::<(bool, bool, bool)>(),
        values in prop::collection::vec(prop::option::of(2..5000u32), 2..6),
    ) {
        let Format { keys, around: [start, between, end], comment, record } = FORMATS[format];
        let document = |health: &dyn Fn(u32) -> u32| {
            let record = |(id, value): (usize, &Option<u32>)| {
                let text = record.replace('I', &id.to_string()).replace('H', &value.map_or(0, health).to_string());
                text.replace('~', space).replace('#', if has_comments { comment } else { "" })
            };
            let records: Vec<String> = values.iter().enumerate().map(record).collect();
            let text = format!("{}{start}{}{end}", if has_mark { "\u{FEFF}" } else { "" }, records.join(between));
            text.replace('\n', if is_windows { "\r\n" } else { "\n" })
        };
        let path = if keys.contains("columns") { "2" } else { "hp" };
        let rows: String = values.iter().enumerate().filter_map(|(id, value)| Some(format!("{id},{}\n", (*value)?))).collect();
        let scratch = Scratch::new();
        scratch.write("fork.toml", format!("npcstat_server = 2\nfiles = 'npcs'\n{keys}\n[fields]\nhitpoints = '{path}'\n"));
        scratch.write("root/npcs", document(&|_| 0)).write("table.csv", format!("id,hp\n99,1\n{rows}"));
        scratch.run("export table.csv root --to fork.toml --write").exits(0);
        prop_assert_eq!(scratch.read("root/npcs"), document(&|value| value));

        // A key that is absent is added, in every syntax that has keys.
        if path == "hp" {
            scratch.write("fork.toml", scratch.read("fork.toml") + "defence = { path = 'def', optional = true }\n");
            scratch.write("table.csv", "id,defence\n0,44\n").run("export table.csv root --to fork.toml --write").exits(0);
            scratch.run("check table.csv --against root --server fork.toml").exits(0);
        }
        scratch.run("sync root --server fork.toml --undo --write").exits(0);
        prop_assert_eq!(scratch.read("root/npcs"), document(&|_| 0));
    }
}

#[test]
fn an_xml_entity_is_never_expanded() {
    let scratch = Scratch::new();
    let entities: String =
        (1..30).map(|at| format!("<!ENTITY e{at} '&e{0};&e{0};&e{0};'>", at - 1)).collect();
    let text = format!(
        "<!DOCTYPE l [<!ENTITY e0 SYSTEM 'table.csv'>{entities}]><l><n><id>1</id><name>&e29;</name><hp>0</hp></n></l>"
    );
    scratch.write("fork.toml", "npcstat_server = 2\nfiles = 'a.xml'\nsyntax = 'xml'\nid = 'id'\nname = 'name'\n[fields]\nhitpoints = 'hp'\n");
    scratch
        .write("root/a.xml", &text)
        .write("table.csv", "id,hp\n1,9\n")
        .run("export table.csv root --to fork.toml --write")
        .exits(0);
    assert_eq!(scratch.read("root/a.xml"), text.replace(">0<", ">9<"));
}

#[test]
fn a_loop_of_parents_and_edits_that_overlap_are_errors() {
    let scratch = Scratch::new();
    scratch.write("table.csv", "id,hp,defence\n1,9,8\n");
    scratch
        .write("void/a.npcs.toml", "[a]\nid = 1\nclone = \"b\"\n[b]\nid = 2\nclone = \"a\"\n")
        .run("export table.csv void")
        .exits(2)
        .says("form a loop");
    scratch.write("root/a.json", r#"[{"id": 1, "hp": 0}]"#);
    scratch.write("fork.toml", "npcstat_server = 2\nfiles = 'a.json'\nid = 'id'\n[fields]\nhitpoints = 'hp'\ndefence = 'hp'\n");
    scratch.run("export table.csv root --to fork.toml --write").exits(2).says("clashes");
    scratch.edit(
        "fork.toml",
        "defence = 'hp'",
        "[[also]]\nfiles = 'a.json'\nid = 'id'\n[also.fields]\ndefence = 'hp'",
    );
    scratch.run("export table.csv root --to fork.toml --write").exits(2).says("overlap");
    assert_eq!(scratch.read("root/a.json"), r#"[{"id": 1, "hp": 0}]"#);
}
