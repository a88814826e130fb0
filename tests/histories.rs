//! Random sequences of syncs, exports, hand edits and lost sources.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::Value;

use crate::support::{Scratch, seeded};

const MONSTERS: [&str; 4] = ["abyssal_demon", "paladin", "hellhound", "ice_troll"];
const FIELDS: [&str; 4] =
    ["/hitpoints", "/maxHit", "/combatLevels/ATTACK", "/combatLevels/DEFENSE"];
const SOURCES: [&str; 3] = [
    "--known sample-input/wiki/old-school-levels.csv",
    "--facts sample-input/facts.csv",
    "--grade exact,good,rough,doubtful",
];

#[derive(Debug, Clone)]
enum Event {
    /// With these of [`SOURCES`].
    Sync([bool; 3]),
    Export {
        has_known: bool,
    },
    Edit {
        monster: usize,
        field: usize,
        value: i64,
    },
}

fn run() -> impl Strategy<Value = Event> {
    prop_oneof![3 => any::<[bool; 3]>().prop_map(Event::Sync), 1 => any::<bool>().prop_map(|has_known| Event::Export { has_known })]
}

fn edit() -> impl Strategy<Value = Event> {
    let values = prop::sample::select(&[0, 1, 77, 200, 2000][..]);
    (0..MONSTERS.len(), 0..FIELDS.len(), values).prop_map(|(monster, field, value)| Event::Edit {
        monster,
        field,
        value,
    })
}

fn path(monster: usize) -> String {
    format!("sample-server/data/npcs/combatdefs/{}.json", MONSTERS[monster])
}

fn record(scratch: &Scratch, monster: usize) -> Value {
    serde_json::from_str(&scratch.read(&path(monster))).unwrap()
}

/// Runs a command twice, and checks that the second run changes nothing.
fn settle(scratch: &Scratch, event: &Event, more: &str) {
    let line = match event {
        Event::Sync(uses) => {
            let flags: Vec<&str> = SOURCES
                .iter()
                .zip(uses)
                .filter(|(_, is_used)| **is_used)
                .map(|(flag, _)| *flag)
                .collect();
            format!("sync sample-server {} {more} --write", flags.join(" "))
        }
        Event::Export { has_known } => {
            scratch
                .run(&format!(
                    "estimate sample-input/cache {} -o table.csv",
                    if *has_known { SOURCES[0] } else { "" }
                ))
                .exits(0);
            "export table.csv sample-server --write".into()
        }
        Event::Edit { .. } => return,
    };
    scratch.run(&line).exits(0);
    let files = scratch.files("sample-server");
    let again = scratch.run(&line).exits(0);
    assert!(scratch.files("sample-server") == files, "{line}: {}", again.out);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn no_value_of_a_persons_changes(events in prop::collection::vec(prop_oneof![run(), edit()], 2..8)) {
        let (scratch, mut theirs) = (Scratch::new(), BTreeMap::new());
        for (monster, field) in (0..MONSTERS.len()).flat_map(|monster| (0..FIELDS.len()).map(move |field| (monster, field))) {
            if let Some(value) = record(&scratch, monster).pointer(FIELDS[field]).and_then(Value::as_i64).filter(|value| *value > 1) {
                theirs.insert((monster, field), value);
            }
        }
        for event in events {
            if let Event::Edit { monster, field, value } = event {
                let mut record = record(&scratch, monster);
                let was_a_persons = theirs.contains_key(&(monster, field));
                if let Some(slot) = record.pointer_mut(FIELDS[field]).filter(|slot| **slot != value) {
                    // A placeholder is a gap, unless it takes the place of a value of ours.
                    let is_theirs = value > 1 || !was_a_persons && slot.as_i64() > Some(1);
                    *slot = value.into();
                    _ = if is_theirs { theirs.insert((monster, field), value) } else { theirs.remove(&(monster, field)) };
                    scratch.write(&path(monster), format!("{record:#}"));
                }
            }
            settle(&scratch, &event, "");
            for ((monster, field), value) in &theirs {
                prop_assert_eq!(record(&scratch, *monster).pointer(FIELDS[*field]).and_then(Value::as_i64), Some(*value));
            }
        }
    }

    #[test]
    fn undo_restores_every_byte(events in prop::collection::vec((run(), prop::sample::select(&["", "--accept all", "--accept safe"][..])), 1..5)) {
        let scratch = Scratch::new();
        let before = scratch.files("sample-server");
        for (event, consent) in events {
            settle(&scratch, &event, consent);
        }
        scratch.run("sync sample-server --undo --write").exits(0);
        prop_assert!(scratch.files("sample-server") == before);
    }
}
