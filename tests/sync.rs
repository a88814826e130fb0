//! `sync` and `init`.

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::records::{monster, record};
use crate::support::store::{PLAIN, Store};
use crate::support::{Run, Scratch, cells, copy};

const SYNC: &str = "sync sample-server";
const WRITE: &str = "sync sample-server --write";
const LOCK: &str = "sample-server/npcstat.lock";

fn file(name: &str) -> String {
    format!("sample-server/data/npcs/combatdefs/{name}.json")
}

fn held(scratch: &Scratch, name: &str, pointer: &str) -> Value {
    serde_json::from_str::<Value>(&scratch.read(&file(name)))
        .unwrap()
        .pointer(pointer)
        .cloned()
        .unwrap_or_default()
}

#[test]
fn the_plan_fits_a_screen_and_changes_nothing() {
    let scratch = Scratch::without_almanac();
    let before = scratch.files("sample-server");
    let run = scratch
        .run(SYNC)
        .exits(0)
        .prints("server  darkan")
        .prints("Armoured zombie")
        .prints("would change");
    assert!(run.out.lines().count() + run.err.lines().count() <= 24);
    scratch
        .run(&format!("{SYNC} --diff"))
        .exits(0)
        .prints("+    \"STRENGTH\": 54")
        .says("would change");
    let plan: Value =
        serde_json::from_str(&scratch.run(&format!("{SYNC} --format json")).out).unwrap();
    let change = plan["changes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|one| one["id"] == 20 && one["field"] == "strength")
        .unwrap();
    assert_eq!(
        (&change["new"], &change["action"], &plan["grades"]["exact"]["keep"]),
        (&54.into(), &"fill".into(), &8.into())
    );
    assert!(scratch.files("sample-server") == before);
}

#[test]
fn gaps_are_filled_ours_refreshed_and_a_persons_kept_until_corrected() {
    let scratch = Scratch::without_almanac();
    let hellhound = scratch.read(&file("hellhound"));
    scratch.run(WRITE).exits(0).prints("changed");
    assert_eq!(scratch.read(&file("hellhound")), hellhound);
    assert!(held(&scratch, "abyssal_demon", "/hitpoints").as_i64() > Some(500));

    scratch.edit(&file("paladin"), "\"ATTACK\": 54", "\"ATTACK\": 70");
    scratch.write("fix.csv", "name,defence\nHellhound,99\n");
    scratch.write(
        "known.csv",
        "name,level,attack,strength,defence,hp\nAbyssal demon,124,97,67,135,150\nPaladin,62,,,,58\n",
    );
    let again = format!("{WRITE} --corrections fix.csv --known known.csv");
    scratch.run(&again).exits(0);
    assert_eq!(held(&scratch, "paladin", "/combatLevels/ATTACK"), 70);
    assert_eq!(
        held(&scratch, "paladin", "/combatLevels/DEFENSE"),
        53,
        "it follows the known 58 hitpoints, and not the hand edit"
    );
    assert_eq!(held(&scratch, "paladin", "/hitpoints"), 570);
    assert_eq!(held(&scratch, "hellhound", "/combatLevels/DEFENSE"), 99);
    assert_eq!(
        [
            held(&scratch, "abyssal_demon", "/combatLevels/DEFENSE"),
            held(&scratch, "abyssal_demon", "/hitpoints")
        ],
        [135, 1500]
    );

    let settled = scratch.files("sample-server");
    (0..10).for_each(|_| _ = scratch.run(&again).exits(0).prints("nothing to change"));
    assert!(scratch.files("sample-server") == settled);
}

#[test]
fn without_its_lock_everything_is_a_persons() {
    let scratch = Scratch::new();
    scratch.run(WRITE).exits(0);
    std::fs::remove_file(scratch.path(LOCK)).unwrap();
    scratch
        .run(&format!("{WRITE} --known sample-input/wiki/old-school-levels.csv"))
        .exits(0)
        .prints("nothing to change");
}

#[test]
fn doubtful_rows_are_left_out_unless_asked_for() {
    let scratch = Scratch::without_almanac();
    scratch.run(WRITE).exits(0);
    assert!(held(&scratch, "armoured_zombie", "/combatLevels").is_null());
    scratch.run(&format!("{WRITE} --grade doubtful")).exits(0);
    assert!(held(&scratch, "armoured_zombie", "/combatLevels/ATTACK").as_i64() > Some(40));
}

#[test]
fn what_an_export_marked_as_an_estimate_is_ours() {
    let scratch = Scratch::new();
    copy(&scratch.path("sample-input/cache"), &scratch.path("void/cache"));
    scratch.write(
        "void/data/a.npcs.toml",
        "[abyssal_demon]\nid = 1615\natt = 90\n# npcstat estimate: 30 to 114\ndef = 100\n",
    );
    scratch.run("sync void --known sample-input/wiki/old-school-levels.csv --write").exits(0);
    let text = scratch.read("void/data/a.npcs.toml");
    assert!(
        text.contains("att = 90\n") && text.contains("def = 135\n") && !text.contains("30 to 114"),
        "{text}"
    );
}

#[test]
fn a_bad_lock_stops_the_run_before_any_write() {
    let scratch = Scratch::new();
    scratch.run(WRITE).exits(0);
    let lock = scratch.read(LOCK);
    for (text, message) in [
        (lock[..lock.len() / 2].to_owned(), "restore it from version control"),
        (lock.replace("lock = 4", "lock = 5"), "update npcstat"),
        (lock.replace("[darkan]", "<<<<<<< HEAD\n[darkan]"), "merge markers"),
        (lock.replace(" attack =", " atack ="), "damaged"),
    ] {
        let before = scratch.write(LOCK, text).files("sample-server");
        scratch.run(&format!("{WRITE} --grade doubtful")).exits(2).says(message);
        assert!(scratch.files("sample-server") == before);
    }
}

#[test]
fn init_saves_what_was_found_and_sync_reads_it_from_a_subfolder() {
    let scratch = Scratch::without_almanac();
    scratch.run("init sample-server --known sample-input/wiki/old-school-levels.csv").exits(0);
    let project = scratch.read("sample-server/npcstat.toml");
    assert!(
        project.contains("cache = \"data/cache/main_file_cache.dat2\"")
            && project.contains("[\"../sample-input/wiki/"),
        "{project}"
    );
    let corrections =
        scratch.read("sample-server/npcstat-corrections.csv") + "20,Paladin,,,,,,45,,\n";
    scratch
        .write("sample-server/npcstat-corrections.csv", &corrections)
        .run("init sample-server")
        .exits(0)
        .says("stays as it is");
    assert_eq!(
        [
            scratch.read("sample-server/npcstat.toml"),
            scratch.read("sample-server/npcstat-corrections.csv")
        ],
        [project, corrections]
    );

    let below =
        |line| Run::of(scratch.command(line).current_dir(scratch.path("sample-server/data/npcs")));
    below("sync --write").exits(0);
    assert_eq!(
        [
            held(&scratch, "paladin", "/combatLevels/DEFENSE"),
            held(&scratch, "abyssal_demon", "/combatLevels/DEFENSE")
        ],
        [45, 135]
    );
    assert!(scratch.path(LOCK).exists());
    scratch
        .write("other.csv", "id,defence\n20,46\n")
        .run(&format!("{WRITE} --corrections other.csv"))
        .exits(0);
    assert_eq!(held(&scratch, "paladin", "/combatLevels/DEFENSE"), 46);

    scratch.edit("sample-server/npcstat.toml", "facts =", "fatcs =");
    below("sync").exits(2).says("line 10: fatcs: unknown field").says("`facts`");
    scratch.edit("sample-server/npcstat.toml", "project = 1", "project = 2");
    below("sync").exits(2).says("update npcstat");
}

#[test]
fn two_caches_or_two_servers_are_listed_with_the_flag_that_chooses() {
    let scratch = Scratch::new();
    copy(&scratch.path("sample-input/cache"), &scratch.path("sample-server/backup"));
    scratch.run(SYNC).exits(2).says("--cache").says("backup");
    scratch
        .write("sample-server/a.npcs.toml", "[a]\nid = 1\n")
        .run(SYNC)
        .exits(2)
        .says("--server")
        .says("void");
    scratch.run(&format!("{SYNC} --server darkan --cache sample-server/backup")).exits(0);
}

#[test]
fn a_server_without_a_cache_syncs_from_its_own_names_and_levels() {
    let scratch = Scratch::without_almanac();
    let records = r#"[{"id": 1, "name": "Imp", "combatLevel": 62, "hitpoints": 57, "maxHit": 0, "stats": [0, 0, 0, 0, 0]},
        {"id": 2, "name": "Imp", "combatLevel": 0, "hitpoints": 3, "maxHit": 1}]"#;
    scratch
        .write("own/npc_defs.json", records)
        .run("sync own --write")
        .exits(0)
        .prints("none found");
    let records: Value = serde_json::from_str(&scratch.read("own/npc_defs.json")).unwrap();
    assert!(
        records[0]["stats"][0].as_i64() > Some(30)
            && records[0]["maxHit"].as_i64() > Some(3)
            && records[1]["stats"].is_null()
    );
    scratch.run("sync sample-input/server").exits(2).says("--cache PATH");
}

#[test]
fn known_takes_a_cache_that_stores_levels() {
    let scratch = Scratch::new();
    Store::old_school(&vec![(
        3293,
        record("Paladin", 62, &[74, 0, 54, 75, 0, 53, 76, 0, 55, 77, 0, 57]),
    )])
    .write_disk(&scratch.path("osrs"));
    assert_eq!(
        cells(
            &scratch.row("estimate sample-input/cache --known osrs --id 20"),
            "attack strength defence magic grade"
        ),
        "54 55 53 1 exact"
    );
    scratch
        .run("estimate sample-input/cache --known sample-input/cache")
        .exits(2)
        .says("stores no levels");
}

#[test]
fn a_run_that_is_killed_at_any_moment_is_taken_back_by_the_next() {
    const COUNT: u32 = 150;
    let scratch = Scratch::new();
    let npcs = (0..COUNT)
        .map(|id| (id, monster(&format!("Beast{id}"), 30 + id as u16, &[(5, 1)])))
        .collect();
    Store::new(&npcs, PLAIN).write_disk(&scratch.path("start/cache"));
    (0..COUNT).for_each(|id| {
        _ = scratch.write(
            &format!("start/combatdefs/{id}.json"),
            format!(r#"{{"ids": [{id}], "deathAnim": 1}}"#),
        )
    });
    for (name, more) in [("first", 0), ("second", 5)] {
        scratch.write(
            &format!("{name}.csv"),
            format!(
                "id,defence\n{}",
                (0..COUNT).map(|id| format!("{id},{}\n", 20 + id + more)).collect::<String>()
            ),
        );
    }
    let sync = |root: &str, known: &str| format!("sync {root} --known {known}.csv --write");
    scratch.run(&sync("start", "first")).exits(0);
    copy(&scratch.path("start"), &scratch.path("whole"));
    scratch.run(&sync("whole", "second")).exits(0);

    // The intent is recorded before any file changes, so each kill is timed from that.
    let (mut cut_short, lock) = (0, scratch.read("start/npcstat.lock"));
    for (round, micros) in
        [0, 0, 200, 500, 1000, 2000, 4000, 8000, 16_000, 32_000].into_iter().enumerate()
    {
        let root = format!("killed{round}");
        copy(&scratch.path("start"), &scratch.path(&root));
        let (mut run, start) = (scratch.spawn(&sync(&root, "second")), Instant::now());
        let intent = scratch.path(&format!("{root}/.npcstat-drafts/intent"));
        while round > 0 && !intent.exists() && scratch.read(&format!("{root}/npcstat.lock")) == lock
        {
            assert!(start.elapsed().as_secs() < 60);
        }
        std::thread::sleep(Duration::from_micros(micros));
        run.kill().and_then(|()| run.wait()).unwrap();
        cut_short += usize::from(intent.exists());
        assert_eq!(scratch.files(&format!("{root}/combatdefs")).len(), COUNT as usize);
        // Going back to the first input shows that none of ours has become a person's.
        let (known, expected) =
            if round % 2 == 0 { ("second", "whole") } else { ("first", "start") };
        scratch.run(&sync(&root, known)).exits(0);
        let (files, expected) = (scratch.files(&root), scratch.files(expected));
        let differing = files.iter().find(|(path, bytes)| expected.get(*path) != Some(bytes));
        assert!(
            files == expected,
            "round {round}: {:?}",
            differing.map(|(path, bytes)| (path, String::from_utf8_lossy(bytes)))
        );
    }
    assert!(cut_short > 0);
}

#[cfg(feature = "fetch")]
mod downloads {
    use super::*;
    use crate::support::records::sample;
    use crate::support::server::{Server, archive_reply, reply};

    const LEVELS: &str = r#"[{"id": 415, "name": "Abyssal demon", "level": 124, "style": ["Stab"], "max_hit": "8+",
        "skills": {"atk": 97, "str": 67, "def": 135, "hp": 150, "magic": 1, "ranged": 1}, "offensive": {}}]"#;

    fn services() -> Server {
        let store = Store::new(&sample(), PLAIN);
        Server::start(move |path, earlier| match path {
            _ if path.ends_with("monsters.json") && earlier == 0 => Vec::new(),
            _ if path.ends_with("monsters.json") => reply(200, "", LEVELS.as_bytes()),
            _ if path.starts_with("/caches") => archive_reply(&store, path),
            _ if path.contains("troll") => {
                let text = "{{Infobox Monster|name=Ice troll male|level=82|LP=800|max hit=177}}";
                let revision = serde_json::json!({ "revid": 1, "timestamp": "2012-01-01T00:00:00Z", "slots": { "main": { "content": text } } });
                reply(200, "", format!(r#"{{"query": {{"pages": [{{"pageid": 1, "title": "Ice troll", "revisions": [{revision}]}}]}}}}"#).as_bytes())
            }
            _ => reply(200, "", br#"{"query": {"pages": [{"missing": true}]}}"#),
        })
    }

    #[test]
    fn levels_are_fetched_though_the_first_request_is_dropped() {
        let (scratch, server) = (Scratch::new(), services());
        scratch
            .run(&format!("fetch levels -o levels --base-url {}", server.url))
            .exits(0)
            .says("1 monster fetched");
        assert_eq!(server.take_requests().len(), 2);
        assert_eq!(
            scratch.row("estimate sample-input/cache --known levels --id 1615")["defence"],
            "135"
        );
        scratch.run(&format!("{SYNC} --known levels")).exits(0);
    }

    #[test]
    fn what_would_help_is_fetched_once_and_then_used_offline() {
        let (scratch, server) = (Scratch::new(), services());
        let bare = vec![
            (1615, record("Abyssal demon", 124, &[])),
            (5474, record("Ice troll male", 82, &[])),
        ];
        Store::new(&bare, PLAIN).write_disk(&scratch.path("sample-server/data/cache"));
        let fetch = format!("{SYNC} --fetch --base-url {}", server.url);
        scratch.run(&fetch).exits(0).prints(".npcstat");
        assert_eq!(scratch.read("sample-server/.npcstat/.gitignore"), "*\n");
        assert!(server.take_requests().len() > 5);
        scratch.run(&fetch).exits(0);
        scratch.run(WRITE).exits(0);
        assert_eq!(server.take_requests(), [""; 0]);
        assert_eq!(held(&scratch, "abyssal_demon", "/combatLevels/DEFENSE"), 135);
        assert_eq!(held(&scratch, "ice_troll", "/combatLevels/STRENGTH"), 80);
    }

    #[test]
    fn a_download_that_fails_does_not_stop_the_plan() {
        let server = Server::start(|_, _| reply(403, "", b""));
        Scratch::new()
            .run(&format!("{SYNC} --fetch --base-url {}", server.url))
            .exits(1)
            .says("cannot fetch")
            .prints("would change");
    }
}

#[test]
#[cfg(windows)]
fn a_file_that_a_virus_scanner_holds_for_a_moment_is_still_written() {
    use std::os::windows::fs::OpenOptionsExt;
    let (scratch, name) = (Scratch::new(), "sample-server/data/npcs/combatdefs/paladin.json");
    let before = scratch.read(name);
    // Others may read it, and may not replace it.
    let held = std::fs::File::options().read(true).share_mode(1).open(scratch.path(name)).unwrap();
    let mut run = scratch.spawn("sync sample-server --write");
    let is_writing = || {
        walkdir::WalkDir::new(scratch.path("sample-server"))
            .into_iter()
            .flatten()
            .any(|entry| entry.file_name() == "intent")
    };
    while !is_writing() {
        assert!(run.try_wait().unwrap().is_none());
    }
    std::thread::sleep(std::time::Duration::from_millis(300));
    drop(held);
    assert!(run.wait().unwrap().success() && scratch.read(name) != before);
}
