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
