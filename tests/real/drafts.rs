//! Drafts of real servers, against the presets that were written from their loaders.

use std::collections::BTreeMap;

use serde_json::Value;
use toml::Table;

use super::{ELVARG, KNOWN, cache_of};
use crate::support::Scratch;

/// Each tree, and after a colon its preset where that has another name.
const TREES: &str = "2006scape 2009scape cspro darkan elvarg kronos kronos184:kronos lostcity luna matrix637:matrix \
    matrix718:matrix mystic nova:matrix pi runejs ruse tarn:ruse tarnish vestige:pi void xeros zarador:ruse zenyte";

/// For each path of a part: its stat and its scale, and whether a fight reads it.
type Fields = BTreeMap<String, ((String, i64), bool)>;

fn fields_of(part: &Table) -> Fields {
    let mut fields = Fields::new();
    for (stat, value) in
        part.get("fields").and_then(|fields| fields.as_table()).into_iter().flatten()
    {
        for field in value.as_array().map_or(std::slice::from_ref(value), |list| list) {
            let path = field.as_str().or_else(|| field["path"].as_str()).unwrap();
            let scale = field.get("scale").map_or(1, |scale| scale.as_integer().unwrap());
            fields.insert(
                path.into(),
                ((stat.clone(), scale), field.get("write").is_none() && stat != "combat_level"),
            );
        }
    }
    fields
}

fn parts_of(mapping: &str) -> Vec<Fields> {
    let mapping: Table = mapping.parse().unwrap();
    let others = mapping.get("also").and_then(|also| also.as_array()).into_iter().flatten();
    std::iter::once(&mapping)
        .chain(others.map(|part| part.as_table().unwrap()))
        .map(fields_of)
        .collect()
}

/// Fails on a wrong field. Returns how many of the stats that the preset's fights read were found,
/// of how many, and whether the hitpoints are among them.
fn compare(tree: &str, draft: &[Fields], preset: &[Fields]) -> (usize, usize, bool) {
    let mut found = Vec::new();
    for part in draft {
        // The preset's part for the same file is the one that has most of its paths.
        let shared = |own: &&Fields| {
            (
                part.iter()
                    .filter(|(path, (meaning, _))| {
                        own.get(*path).is_some_and(|(theirs, _)| theirs == meaning)
                    })
                    .count(),
                part.keys().filter(|path| own.contains_key(*path)).count(),
            )
        };
        let own = preset.iter().max_by_key(shared).unwrap();
        for (path, (meaning, _)) in part {
            match own.get(path) {
                Some((right, _)) => assert_eq!(meaning, right, "{tree}: {path}"),
                None => {
                    assert!(
                        own.values().all(|((stat, _), is_read)| *stat != meaning.0 || !is_read),
                        "{tree}: {path} is not {meaning:?}"
                    );
                    println!("{tree}: {path} is {}, which the preset leaves out", meaning.0);
                }
            }
            found.push(meaning.0.as_str());
        }
    }
    let mut wanted: Vec<&str> = preset
        .iter()
        .flat_map(|part| part.values())
        .filter(|(_, is_read)| *is_read)
        .map(|((stat, _), _)| stat.as_str())
        .collect();
    wanted.sort_unstable();
    wanted.dedup();
    (
        wanted.iter().filter(|stat| found.contains(stat)).count(),
        wanted.len(),
        found.contains(&"hitpoints"),
    )
}

#[test]
#[ignore = "needs real data"]
fn no_drafted_field_is_wrong_and_nearly_every_draft_has_the_hitpoints() {
    for known in [KNOWN, ""] {
        let (mut trees, mut with_hitpoints, mut found, mut wanted) = (0, 0, 0, 0);
        for entry in TREES.split_whitespace() {
            let (scratch, (tree, preset)) =
                (Scratch::new(), entry.split_once(':').unwrap_or((entry, entry)));
            let draft = scratch
                .unpack(tree)
                .run(&format!("servers --draft {tree} {} {known}", cache_of(tree)))
                .out;
            let outcome = compare(
                tree,
                &parts_of(&draft),
                &parts_of(&scratch.run(&format!("servers {preset}")).out),
            );
            (trees, found, wanted, with_hitpoints) = (
                trees + 1,
                found + outcome.0,
                wanted + outcome.1,
                with_hitpoints + usize::from(outcome.2),
            );
        }
        println!(
            "`{known}`: hitpoints in {with_hitpoints} of {trees} trees, and {found} of {wanted} stats"
        );
        assert!(known.is_empty() || 10 * with_hitpoints >= 9 * trees);
    }
}

#[test]
#[ignore = "needs real data"]
fn values_alone_tell_what_keys_without_meaning_hold() {
    for (tree, file, expected) in
        [("elvarg", ELVARG, 6), ("ruse", "ruse/data/def/json/npc_definitions.json", 1)]
    {
        let (scratch, mut keys) = (Scratch::new(), Vec::new());
        let mut text = scratch.unpack(tree).read(file);
        for record in serde_json::from_str::<Vec<Value>>(&text).unwrap() {
            keys.extend(
                record
                    .as_object()
                    .unwrap()
                    .keys()
                    .filter(|key| !keys.contains(*key))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
        }
        for (at, key) in keys.iter().enumerate() {
            text = text.replace(&format!("\"{key}\":"), &format!("\"f{}\":", at + 1));
        }
        let mut draft =
            scratch.write(file, text).run(&format!("servers --draft {tree} {KNOWN}")).exits(0).out;
        for (at, key) in keys.iter().enumerate().rev() {
            draft = draft.replace(&format!("\"f{}", at + 1), &format!("\"{key}"));
        }
        let (found, _, has_hitpoints) = compare(
            tree,
            &parts_of(&draft),
            &parts_of(&scratch.run(&format!("servers {tree}")).out),
        );
        assert!(
            has_hitpoints
                && found >= expected
                && draft.contains("\nid = \"id\"")
                && draft.contains("\nname = \"name\""),
            "{draft}"
        );
    }
}

#[test]
#[ignore = "needs real data"]
fn a_correction_through_a_draft_changes_that_number() {
    for (tree, id, old) in [("cspro", 1, "7"), ("mystic", 3200, "250"), ("tainted", 1158, "99")] {
        let scratch = Scratch::new();
        scratch.unpack(tree).run(&format!("servers --draft {tree} -o fork.toml")).exits(0);
        scratch.write("fix.csv", format!("id,hp\n{id},173\n"));
        let diff = scratch
            .run(&format!("sync {tree} --server fork.toml --corrections fix.csv --id {id} --diff"))
            .exits(0)
            .out;
        let line = |sign: char, number: &str| {
            diff.lines()
                .find(|line| line.starts_with(sign) && line.contains(number))
                .map(|line| &line[1..])
        };
        assert_eq!(
            line('+', "173").unwrap().replace("173", old),
            line('-', old).unwrap(),
            "{diff}"
        );
    }
    let scratch = Scratch::new();
    let draft = scratch
        .unpack("matrix2")
        .run(&format!("servers --draft matrix2 {} {KNOWN}", cache_of("matrix2")))
        .out;
    assert!(
        ["max_hit", "attack_speed", "style"]
            .iter()
            .all(|stat| !draft.contains(&format!("\n{stat} =")))
    );
}
