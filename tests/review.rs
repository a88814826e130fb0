//! The server behind the review page, as its page and as a stranger would ask it.

use std::net::TcpListener;

use serde_json::json;

use crate::support::Scratch;
use crate::support::review::Review;

const CORRECTIONS: &str = "sample-server/npcstat-corrections.csv";
const PALADIN: &str = "sample-server/data/npcs/combatdefs/paladin.json";

#[test]
fn only_its_own_page_is_answered() {
    let scratch = Scratch::new();
    let review = Review::start(&scratch, "sample-server");
    let edit =
        json!({ "verb": "edit", "keys": ["20"], "field": "defence", "text": "9" }).to_string();
    assert!(review.send("GET /TOKEN/ HTTP/1.1\r\nHost: HOST", "").starts_with("HTTP/1.1 200"));
    for (head, status) in [
        ("GET / HTTP/1.1\r\nHost: HOST", 403),
        ("POST /0/decide HTTP/1.1\r\nHost: HOST", 403),
        ("POST /TOKEN/decide HTTP/1.1\r\nHost: example.test", 403),
        ("POST /TOKEN/decide HTTP/1.1\r\nHost: HOST\r\nOrigin: http://example.test", 403),
        ("GET /TOKEN/data/npcs/combatdefs/paladin.json HTTP/1.1\r\nHost: HOST", 404),
    ] {
        let answer = review.send(head, &edit);
        assert!(
            answer.starts_with(&format!("HTTP/1.1 {status}")) && !answer.contains("hitpoints"),
            "{head}: {answer}"
        );
    }
    let padded = edit + &" ".repeat(5 << 20);
    assert!(
        review
            .send("POST /TOKEN/decide HTTP/1.1\r\nHost: HOST", &padded)
            .starts_with("HTTP/1.1 413")
    );
    assert!(!scratch.path(CORRECTIONS).exists());
}

#[test]
fn a_port_in_use_gets_a_message() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    Scratch::new()
        .run(&format!(
            "review sample-server --no-open --port {}",
            taken.local_addr().unwrap().port()
        ))
        .exits(2)
        .says("give another with --port");
}

#[test]
fn a_decision_keeps_the_users_own_rows_and_can_be_undone() {
    let scratch = Scratch::new();
    let own = "Name;Id;LP;Why\r\nHellhound;49;990;\"too; weak\"\r\n";
    let review = Review::start(scratch.write(CORRECTIONS, own), "sample-server");
    review.edit(20, "hitpoints", "60");
    assert_eq!(scratch.read(CORRECTIONS), format!("{own}Paladin;20;600;\r\n"));
    review.ask("undo", json!({}));
    assert_eq!(scratch.read(CORRECTIONS), own);

    // An edit by hand is noticed, and no later decision brings the old value back.
    scratch.edit(CORRECTIONS, "990", "880");
    review.edit(20, "hitpoints", "61");
    assert!(scratch.read(CORRECTIONS).contains("880") && scratch.read(CORRECTIONS).contains("610"));
    assert!(review.edit(20, "defence", "lots")["error"].as_str().unwrap().contains("not a number"));
}

#[test]
fn the_plan_that_was_shown_is_the_one_that_is_written() {
    let scratch = Scratch::new();
    let review = Review::start(&scratch, "sample-server");
    review.edit(20, "hitpoints", "60");
    let version = review.ask("diff", json!({}))["value"]["version"].clone();
    scratch.edit(PALADIN, "\"maxHit\": 89", "\"maxHit\": 100");
    assert!(
        review.ask("write", json!({ "version": version }))["error"]
            .as_str()
            .unwrap()
            .contains("has changed")
    );
    review.write();
    assert!(scratch.read(PALADIN).contains("\"hitpoints\": 600"));
    review.edit(20, "hitpoints", "");
    review.write();
    assert!(
        scratch.read(PALADIN).contains("\"hitpoints\": 570"),
        "an empty field takes the correction back"
    );
}

#[test]
fn an_edit_that_cannot_reach_a_fight_is_refused_at_its_field() {
    let scratch = Scratch::new();
    scratch.write("own/npc_definitions.json", r#"[{"id": 1, "name": "Imp", "combat-level": 7, "attackable": true, "hitpoints-level": 5}]"#);
    let answer = Review::start(&scratch, "own").edit(1, "max_hit", "9");
    assert!(
        answer["error"].as_str().unwrap().contains("no fight of this server reads"),
        "{answer}"
    );
    assert!(!scratch.path("own/npcstat-corrections.csv").exists());
}

#[test]
fn an_edit_of_one_npc_leaves_a_row_for_all_its_namesakes_alone() {
    let scratch = Scratch::new();
    scratch
        .write("own/odd.csv", "id,name,level\n1,Imp,7\n2,Imp,7\n")
        .write("own/npcstat-corrections.csv", "name,hitpoints\nImp,9\n");
    let review = Review::start(&scratch, "own --facts own/odd.csv");
    assert!(review.edit(1, "hitpoints", "")["error"].as_str().unwrap().contains("change it there"));
    review.edit(1, "hitpoints", "12");
    assert_eq!(scratch.read("own/npcstat-corrections.csv"), "name,hitpoints,id\nImp,9\nImp,12,1\n");
    let rows =
        scratch.rows("estimate --facts own/odd.csv --corrections own/npcstat-corrections.csv");
    assert_eq!([&rows[0]["hitpoints"], &rows[1]["hitpoints"]], ["12", "9"]);
}

#[test]
fn a_tab_undoes_only_its_own_decisions_and_says_which() {
    let scratch = Scratch::new();
    let review = Review::start(&scratch, "sample-server");
    for (tab, id) in [("a", "20"), ("b", "49")] {
        review.ask(
            "decide",
            json!({ "verb": "edit", "keys": [id], "field": "defence", "text": "+10%", "tab": tab }),
        );
    }
    let undo = |tab: &str| review.ask("undo", json!({ "tab": tab })).to_string();
    assert!(undo("a").contains("another tab") && undo("c").contains("nothing to undo"));
    assert!(
        undo("b").contains("editing the defence of Hellhound")
            && scratch.read(CORRECTIONS).contains("x1.1")
    );
    assert!(undo("a").contains("Paladin") && !scratch.path(CORRECTIONS).exists());
}

#[test]
fn an_edit_that_would_never_be_written_is_refused() {
    let scratch = Scratch::new();
    assert!(
        Review::start(&scratch, "sample-server").edit(20, "max_hit", "0")["error"]
            .as_str()
            .unwrap()
            .contains("cannot be written")
    );
    scratch.write(
        "own/unpackedCombatDefinitionsList.txt",
        "1615 - 1500 1 2 3 4 1 60 80 MELEE -1 -1 PASSIVE\n",
    );
    assert!(
        Review::start(&scratch, "own").edit(1615, "defence", "70")["error"]
            .as_str()
            .unwrap()
            .contains("cannot be written")
    );
}

#[test]
fn of_two_rival_records_the_one_that_its_base_loads_is_shown_and_the_other_is_named() {
    let ruse = |health| {
        format!(
            r#"{{"id": 20, "name": "Paladin", "combat": 62, "attackable": true, "maxHit": 80, "hitpoints": {health}, "attackBonus": 30}}"#
        )
    };
    let darkan = |key: &str, health| format!(r#"{{{key}, "hitpoints": {health}, "maxHit": 80}}"#);
    let (by_id, by_name) = (r#""ids": [20]"#, r#""names": ["Paladin"]"#);
    let two = |a, b| vec![("combatdefs/a.json", a), ("combatdefs/b.json", b)];
    for (files, health, is_named) in [
        (two(darkan(by_id, 500), darkan(by_id, 600)), 60, true),
        (two(darkan(by_name, 500), darkan(by_name, 600)), 60, true),
        (two(darkan(by_id, 500), darkan(by_name, 600)), 50, false),
        (vec![("npc_definitions.json", format!("[{},\n{}]", ruse(500), ruse(600)))], 60, true),
        (
            vec![("npc.cfg", "npc = 20\tPaladin\t62\t50\nnpc = 20\tPaladin\t62\t60\n".into())],
            50,
            true,
        ),
        (
            vec![(
                "unpackedCombatDefinitionsList.txt",
                [500, 600]
                    .map(|health| format!("20 - {health} 1 2 3 4 1 60 80 MELEE -1 -1 PASSIVE\n"))
                    .concat(),
            )],
            60,
            true,
        ),
    ] {
        let scratch = Scratch::new();
        for (name, text) in &files {
            scratch.write(&format!("own/data/{name}"), text);
        }
        let detail = Review::start(&scratch, "own --cache sample-input/cache")
            .ask("detail", json!({ "keys": ["20"] }));
        let says = detail["value"]["notes"].to_string().contains("second record");
        assert_eq!(
            (&detail["value"]["fields"][0]["before"], says),
            (&json!(health), is_named),
            "{files:?}"
        );
    }
}

#[test]
fn a_broken_connection_is_closed_without_an_answer() {
    use std::io::{Read, Write};
    let scratch = Scratch::new();
    let review = Review::start(&scratch, "sample-server");
    let mut stream =
        std::net::TcpStream::connect(review.address.split('/').nth(2).unwrap()).unwrap();
    stream
        .write_all(b"GET / HT")
        .and_then(|()| stream.shutdown(std::net::Shutdown::Write))
        .unwrap();
    assert_eq!(stream.read(&mut [0; 9]).unwrap(), 0);
    assert!(review.ask("version", json!({}))["value"].is_number());
}

#[test]
fn it_answers_through_a_tunnel_on_another_port_and_only_with_its_token() {
    let scratch = Scratch::new();
    let review = Review::start(&scratch, "sample-server");
    let status = |path: &str, host: &str, origin: &str| {
        review
            .send(&format!("GET /{path}/ HTTP/1.1\r\nHost: {host}\r\nOrigin: http://{origin}"), "")
            [9..12]
            .to_owned()
    };
    assert_eq!(status("TOKEN", "localhost:9999", "localhost:9999"), "200");
    assert_eq!(status("other", "localhost:9999", "localhost:9999"), "403");
    assert_eq!(status("TOKEN", "localhost:9999", "localhost:8888"), "403");
    assert_eq!(status("TOKEN", "localhost.example:9999", "localhost.example:9999"), "403");
}
