//! A small server for each rule of the audit, and all that the audit says of it.
//! `NPCSTAT_BLESS=1` rewrites the snapshots in `tests/snapshots`.

use crate::support::{Scratch, repository};

/// Real monsters: id, name, combat level, hitpoints and max hit.
const REAL: [(u32, &str, u32, u32, u32); 10] = [
    (2, "Aberrant spectre", 96, 90, 8),
    (415, "Abyssal demon", 124, 150, 8),
    (484, "Bloodveld", 76, 120, 5),
    (2005, "Lesser demon", 82, 79, 8),
    (2025, "Greater demon", 92, 87, 9),
    (2048, "Black demon", 172, 157, 16),
    (2090, "Moss giant", 42, 60, 6),
    (2098, "Hill Giant", 28, 35, 4),
    (2790, "Cow", 2, 8, 1),
    (3269, "Guard", 21, 22, 3),
];
const MAPPING: &str = "npcstat_server = 3
game = 'oldschool'
files = 'npcs.json'
id = 'id'
name = 'name'
[fields]
combat_level = 'level'
hitpoints = { path = 'health', scale = 10 }
max_hit = { path = 'hit', scale = 10 }
";

fn compare(rule: &str, audit: &str) {
    assert!(audit.contains(&format!(",{rule},")), "{audit}");
    let path = repository().join(format!("tests/snapshots/{rule}.csv"));
    if std::env::var_os("NPCSTAT_BLESS").is_some() {
        std::fs::write(&path, audit).unwrap();
    }
    assert_eq!(audit.replace('\\', "/"), std::fs::read_to_string(path).unwrap());
}

/// `spoil` gets an id with its real life points and hit, and gives those that the file has.
fn snapshot(rule: &str, flags: &str, spoil: impl Fn(u32, u32, u32) -> (u32, u32)) {
    let record = |(id, name, level, health, hit): (u32, &str, u32, u32, u32)| {
        let (health, hit) = spoil(id, 10 * health, 10 * hit);
        format!(
            r#"{{"id": {id}, "name": "{name}", "level": {level}, "health": {health}, "hit": {hit}}}"#
        )
    };
    let scratch = Scratch::new();
    scratch.write("fork.toml", MAPPING);
    scratch.write("own/npcs.json", format!("[\n{}\n]", REAL.map(record).join(",\n")));
    compare(rule, &scratch.run(&format!("audit own --server fork.toml {flags}")).exits(1).out);
}

#[test]
fn gap() {
    snapshot("gap", "", |id, health, hit| (if id == 415 { 0 } else { health }, hit));
}

#[test]
fn differs() {
    snapshot("differs", "", |id, health, hit| (health, if id == 2090 { 90 } else { hit }));
}

#[test]
fn contradiction() {
    let spoil = |id, health, hit| (if id == 2025 { 71 } else { health }, hit);
    snapshot("contradiction", "--no-almanac", spoil);
}

#[test]
fn filler() {
    snapshot("filler", "", |_, _, _| (25, 10));
}

#[test]
fn unit() {
    snapshot(
        "unit",
        "",
        |id, health, hit| if id < 2090 { (health / 10, hit / 10) } else { (health, hit) },
    );
}

#[test]
fn missing() {
    compare("missing", &Scratch::new().run("audit sample-server --name nex").exits(1).out);
}
