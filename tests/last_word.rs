//! A keep, a hand edit and a person's own record outlast whatever comes between two runs.

use std::fs;

use serde_json::json;

use crate::support::review::Review;
use crate::support::{Run, Scratch, copy};

const PALADIN: &str = "sample-server/data/npcs/combatdefs/paladin.json";
const ZOMBIE: &str = "sample-server/data/npcs/combatdefs/armoured_zombie.json";
const CORRECTIONS: &str = "sample-server/npcstat-corrections.csv";
const KEEP: &str = "id,name,hitpoints\n20,Paladin,keep\n";
const ALL: &str = "--known known.csv --accept all --write";

fn sample() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("known.csv", "name,level,hitpoints,defence\nPaladin,62,57,54\n");
    scratch
}

/// The sample server, in which the Paladin is a boss.
fn boss(corrections: &str) -> Scratch {
    let scratch = sample();
    scratch.edit(PALADIN, "570", "700").write(CORRECTIONS, corrections);
    scratch
}

fn is_boss(scratch: &Scratch) -> bool {
    scratch.read(PALADIN).contains("\"hitpoints\": 700")
}

#[test]
fn a_keep_holds_until_it_is_removed() {
    let scratch = boss(KEEP);
    scratch.write("other.csv", "id,defence\n49,99\n").write("table.csv", "id,hitpoints\n20,57\n");
    copy(&scratch.path("sample-server"), &scratch.path("above/server"));
    scratch.run(&format!("sync above {ALL}")).exits(0);
    assert!(scratch.read(&PALADIN.replace("sample-server", "above/server")).contains("700"));

    let runs = [
        "export table.csv sample-server --overwrite --write".to_owned(),
        format!("sync sample-server --corrections other.csv {ALL}"),
        "sync sample-server --undo --write".into(),
        format!("sync sample-server {ALL}"),
    ];
    for has_file in [true, false] {
        if !has_file {
            fs::remove_file(scratch.path(CORRECTIONS)).unwrap();
        }
        for line in &runs {
            scratch.run(line).exits(0);
            assert!(is_boss(&scratch), "{line}");
        }
    }
    scratch.write("other.csv", "id,hitpoints\n20,60\n");
    scratch.run(&runs[1]).exits(0).prints("stays at 70").prints("It is in npcstat-corrections.csv");
    scratch.run("init sample-server").exits(0);
    scratch.run(&runs[3]).exits(0);
    assert!(is_boss(&scratch) && scratch.read(CORRECTIONS).contains("keep"));
    scratch.edit(CORRECTIONS, "keep", "").run(&runs[3]).exits(0);
    assert!(!is_boss(&scratch));
}

#[test]
fn any_fault_in_the_corrections_stops_a_write() {
    for (text, message) in [
        ("id,name,hitpoints\n49,\"Hellhound,99\n20,Paladin,keep\n", "quote is not closed"),
        (
            "id,name,hitpoints,note\n49,Hellhound,99,\"big\n20,Paladin,keep,\n",
            "quote is not closed",
        ),
        ("id,name,Health\n20,Paladin,keep\n", "\"Health\""),
        ("id,name,hitpoints\n20,Paladin,kep\n", "\"kep\""),
        (
            "<<<<<<< HEAD\nid,name,hitpoints\n=======\n20,Paladin,keep\n>>>>>>> other\n",
            "merge markers",
        ),
        ("20,Paladin,keep\nid,name,hitpoints\n", "above the header"),
        ("id,name,,defence\n20,Paladin,keep,\n", "under no header"),
        ("id,name,hitpoints\n20,Paladin,20%\n", "may be a change or a value"),
    ] {
        let scratch = boss(text);
        let before = scratch.write("table.csv", "id,hitpoints\n20,57\n").files("sample-server");
        scratch.run(&format!("sync sample-server {ALL}")).exits(2).says(message);
        scratch.run("export table.csv sample-server --overwrite --write").exits(2).says(message);
        assert!(scratch.files("sample-server") == before, "{text}");
    }
    let scratch = boss("id,name,hitpoints,note\n20,Paladin,keep,\"our boss,\nsince May\"\n");
    let run = scratch.run(&format!("sync sample-server {ALL}")).exits(0);
    assert!(is_boss(&scratch) && !run.err.contains("note\""), "{}", run.err);
}

#[test]
fn a_hand_edit_outranks_the_correction_that_was_written_there() {
    for first in ["60", "57"] {
        let scratch = sample();
        let sync = format!("sync sample-server {ALL}");
        scratch.write(CORRECTIONS, format!("id,hitpoints\n20,{first}\n")).run(&sync).exits(0);
        scratch.edit(PALADIN, &format!("{first}0"), "700");
        for line in [&sync, "sync sample-server --undo --write", &sync] {
            scratch.run(line).exits(0);
            assert!(is_boss(&scratch));
        }
        scratch.run(&sync).prints("hitpoints stays at 70").prints("put the value that you want");
        scratch.write(CORRECTIONS, "id,hitpoints\n20,65\n").run(&sync).exits(0);
        assert!(scratch.read(PALADIN).contains("650"));
        scratch.run("sync sample-server --undo --write").exits(0);
        assert!(is_boss(&scratch));
    }
}

#[test]
fn the_pages_accept_is_for_the_value_that_was_shown_and_leaves_a_guess_a_guess() {
    let scratch = Scratch::without_almanac();
    let review = Review::start(&scratch, "sample-server");
    review.ask("decide", json!({ "verb": "accept", "keys": ["8149", "41"] }));
    let is_hit = |change: &&serde_json::Value| change["id"] == 8149 && change["field"] == "max_hit";
    let plan = scratch.json("sync sample-server");
    let change = plan["changes"].as_array().unwrap().iter().find(is_hit).unwrap();
    assert_eq!((&change["action"], &change["guessed"]), (&json!("accept"), &json!(true)));

    scratch.edit(ZOMBIE, "860", "870");
    review.write();
    assert!(
        scratch.read(ZOMBIE).contains("870")
            && scratch.read("sample-server/npcstat.lock").contains("chicken")
    );
    scratch.edit(ZOMBIE, "870", "860");
    review.write();
    let written = format!("\"maxHit\": {}", (10.0 * change["new"].as_f64().unwrap()).round());
    scratch.edit(ZOMBIE, &written, "\"maxHit\": 860");
    scratch.run("sync sample-server --accept all --write").exits(0).prints("max_hit stays at 86");
    assert!(scratch.read(ZOMBIE).contains("860"));
}

#[test]
fn a_record_that_is_unread_or_new_gets_no_rival() {
    let scratch = Scratch::new();
    let (before, own) =
        (scratch.files("sample-server"), "sample-server/data/npcs/combatdefs/a_hen.json");
    scratch.write(own, "{\"ids\": [41] \"hitpoints\": 30}");
    scratch
        .run("sync sample-server --accept missing --write")
        .exits(1)
        .prints("may hold its record");
    assert_eq!(scratch.files("sample-server").len(), before.len() + 2);

    fs::remove_file(scratch.path(own)).unwrap();
    let review = Review::start(&scratch, "sample-server --accept missing");
    let version = review.ask("diff", json!({}))["value"]["version"].clone();
    scratch.write(own, "{\"ids\": [41], \"hitpoints\": 30}");
    assert!(review.ask("write", json!({ "version": version }))["error"].is_string());
    review.write();
    let ours = scratch.path("sample-server/data/npcs/combatdefs/chicken_npc41.json");
    assert!(!ours.exists());

    let text = scratch.read(own);
    fs::remove_file(scratch.path(own)).unwrap();
    review.write();
    assert!(ours.exists());
    scratch.write(own, text).run("sync sample-server --write").exits(0);
    assert!(!ours.exists());
}

#[test]
fn runs_at_the_same_time_add_each_record_once() {
    let scratch = Scratch::new();
    let count = scratch.files("sample-server/data").len();
    let runs = [(); 4].map(|()| scratch.spawn("sync sample-server --accept missing --write"));
    assert!(runs.into_iter().all(|mut run| run.wait().unwrap().success()));
    assert_eq!(scratch.files("sample-server/data").len(), count + 3);
}

#[test]
fn a_source_may_be_called_cache_or_server() {
    for name in ["cache", "server"] {
        let scratch = Scratch::new();
        for defence in [130, 140] {
            scratch.write(
                &format!("{name}/levels.csv"),
                format!("name,level,defence\nAbyssal demon,124,{defence}\n"),
            );
            Run::of(&mut scratch.command(&format!("sync sample-server --known {name} --write")))
                .exits(0);
            assert!(
                scratch
                    .read(&PALADIN.replace("paladin", "abyssal_demon"))
                    .contains(&format!("\"DEFENSE\": {defence}"))
            );
        }
    }
}

#[test]
fn a_comment_beside_an_xml_value_is_no_part_of_it() {
    for (before, after) in [
        ("<!-- nerfed -->40", "<!-- nerfed -->57"),
        (" 40 <!-- was 4 --> ", " 57 <!-- was 4 --> "),
        ("<![CDATA[40]]>", "<![CDATA[57]]>"),
        ("4<!-- -->0", "57"),
    ] {
        let scratch = sample();
        let text = |value| {
            format!(
                "<list><npcDefinition><id>20</id><name>Paladin</name><combat>62</combat><maxHit>8</maxHit><hitpoints>{value}</hitpoints></npcDefinition></list>"
            )
        };
        scratch.write("own/npcDefinitions.xml", text(before));
        assert_eq!(scratch.json(&format!("sync own {ALL}"))["changes"][0]["old"], 40);
        assert_eq!(scratch.read("own/npcDefinitions.xml"), text(after));
        scratch.run("sync own --undo --write").exits(0);
        assert_eq!(scratch.read("own/npcDefinitions.xml"), text(before));
    }
}

#[test]
fn a_text_that_would_not_read_back_as_planned_is_not_written() {
    let scratch = Scratch::new();
    let mapping = "npcstat_server = 2\nfiles = 'npcs.txt'\nsyntax = 'columns'\nid = '1'\n[fields]\nhitpoints = '3'\n\
        style = { path = '2', names = { melee = ['HAND TO HAND'], magic = ['MAGE'] } }\n";
    scratch
        .write("fork.toml", mapping)
        .write("own/npcs.txt", "20 MAGE 57\n")
        .write("table.csv", "id,style\n20,melee\n");
    scratch
        .run("export table.csv own --to fork.toml --overwrite --write")
        .exits(2)
        .says("would not read back as planned");
    assert_eq!(scratch.files("own").into_values().collect::<Vec<_>>(), [b"20 MAGE 57\n"]);
}
