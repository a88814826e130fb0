use std::collections::BTreeMap;

use npcstat::decoders::{Npc, Profile};
use serde_json::{Value, json};

use super::text;
use crate::support::{Scratch, cells};

fn dump(path: &str) -> Vec<Value> {
    serde_json::from_str(
        &Scratch::new().run(&format!("dump $DATA/{path} --full --format json")).exits(0).out,
    )
    .unwrap()
}

#[test]
#[ignore = "needs real data"]
fn build_727_equals_its_text_dump() {
    let (npcs, listing) = (dump("rs727/cache"), text("rs727/npcListCS2.txt"));
    let lines: Vec<_> = listing.lines().filter(|line| !line.starts_with("//")).collect();
    assert_eq!((npcs.len(), lines.len()), (15_661, 15_661));
    for (npc, line) in npcs.iter().zip(lines) {
        let head = format!(
            "{} - {} ({}) - ",
            npc["id"],
            npc["name"].as_str().unwrap_or("null"),
            npc["combat_level"].as_i64().unwrap_or(-1)
        );
        let listed = line.strip_prefix(&head).unwrap_or_else(|| panic!("{line} is not {head}"));
        let params = npc["params"].as_object().unwrap();
        let pairs: Vec<_> = params
            .iter()
            .map(|(key, value)| {
                format!("{key}={}", value.as_str().map_or(value.to_string(), String::from))
            })
            .collect();
        let length: usize = pairs.iter().map(|pair| pair.len() + 2).sum();
        let listed =
            listed.replace("null", "").replace("{}", "").replacen('{', " ", 1).replace('}', ",");
        assert!(
            listed.len() == length
                && pairs.iter().all(|pair| listed.contains(&format!(" {pair},"))),
            "{line}: {pairs:?}"
        );
        for (key, column, scale) in [
            ("5", "stab_defence", 1.0),
            ("14", "attack_speed", 1.0),
            ("641", "melee_strength", 10.0),
            ("965", "magic_strength", 10.0),
        ] {
            assert_eq!(
                npc[column].as_f64().map(|value| (value * scale).round()),
                npc["params"][key].as_f64()
            );
        }
    }
    let paladin = Scratch::new().row("dump $DATA/rs727/cache --id 20");
    let columns = "stab_defence slash_defence crush_defence magic_defence ranged_defence attack_speed melee_strength stab_attack magic_attack";
    assert_eq!(cells(&paladin, columns), "87 84 76 -10 79 5 22 _ _");
}

/// A record as the other decoder spells it, without the type before each id.
fn as_dump_lines(npc: &Value) -> BTreeMap<String, Vec<String>> {
    let mut lines: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut add = |key: String, value: &Value| match value {
        Value::Null => {}
        Value::Bool(flag) => {
            lines.entry(key).or_default().push(if *flag { "yes" } else { "no" }.into())
        }
        Value::String(text) => lines.entry(key).or_default().push(text.clone()),
        other => lines.entry(key).or_default().push(other.to_string().replace(['[', ']'], "")),
    };
    let plain = "name=name vislevel=combat_level size=size readyanim=idle_animation walkanim=walk_animation walkanim=walk_animations \
        runanim=run_animations category=category op1=option_1 op2=option_2 op3=option_3 op4=option_4 op5=option_5 minimap=on_minimap \
        resizeh=scale_horizontal resizev=scale_vertical alwaysontop=drawn_on_top ambient=ambient contrast=contrast headicon=head_icon \
        turnspeed=turn_speed active=interactable walksmoothing=walk_smoothing follower=follower_or_drawn_below";
    for (key, field) in plain.split_whitespace().filter_map(|pair| pair.split_once('=')) {
        add(key.into(), &npc[field]);
    }
    let items = |value: &Value| (1..).zip(value.as_array().cloned().unwrap_or_default());
    for (key, field) in [("model", "models"), ("head", "head_models")] {
        items(&npc[field]).for_each(|(at, id)| add(format!("{key}{at}"), &id));
    }
    for (key, field) in [("recol", "recolours"), ("retex", "retextures")] {
        for (at, pair) in items(&npc[field]) {
            add(format!("{key}{at}s"), &pair[0]);
            add(format!("{key}{at}d"), &pair[1]);
        }
    }
    let transform = &npc["transform"];
    add(
        "multivar".into(),
        if transform["varbit"].is_null() { &transform["varp"] } else { &transform["varbit"] },
    );
    let targets = items(&transform["npcs"])
        .map(|(at, id)| ((at - 1).to_string(), id))
        .chain([("default".into(), transform["fallback"].clone())]);
    targets
        .filter(|(_, id)| !id.is_null())
        .for_each(|(at, id)| add("multinpc".into(), &json!(format!("{at},{id}"))));
    for (key, value) in npc["params"].as_object().unwrap() {
        add(
            "param".into(),
            &json!(format!("{key},{}", value.as_str().map_or(value.to_string(), String::from))),
        );
    }
    lines
}

#[test]
#[ignore = "needs real data"]
fn old_school_208_decodes_to_the_last_byte_and_agrees_with_another_decoder() {
    let (npcs, listing) = (dump("osrs208/cache"), text("osrs208/dump.npc"));
    let blocks: Vec<_> = listing.split("[npc_").skip(1).collect();
    assert_eq!((npcs.len(), blocks.len()), (11_855, 11_855));
    for (npc, block) in npcs.iter().zip(blocks) {
        let mut theirs: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (key, value) in block.lines().filter_map(|line| line.split_once('=')) {
            let untyped = |part: &str| match part.rsplit_once('_') {
                Some((_, id)) if id.parse::<u32>().is_ok() && key != "name" => id.to_owned(),
                _ if key == "param" => part.replace("true", "1").replace("false", "0"),
                _ => part.to_owned(),
            };
            let values = theirs.entry(key.into()).or_default();
            // Of a repeated opcode the last wins, but `walkanim` stands for two opcodes.
            let is_other_walk =
                |old: &String| key == "walkanim" && old.contains(',') != value.contains(',');
            values.retain(|old| ["param", "multinpc"].contains(&key) || is_other_walk(old));
            values.push(value.split(',').map(untyped).collect::<Vec<_>>().join(","));
        }
        let mut ours = as_dump_lines(npc);
        for (key, values) in ours.iter_mut().chain(&mut theirs) {
            // That decoder turns most colours from HSL into RGB, so only their number is compared.
            values.retain(|_| !key.starts_with("recol"));
            values.sort();
        }
        assert_eq!(ours, theirs, "NPC {}", npc["id"]);
    }
}

#[test]
#[ignore = "needs real data"]
fn legacy_caches_decode_exactly() {
    for (path, count) in [("legacy/rs317", 2633), ("legacy/rs225/config", 1017)] {
        let npcs = dump(path);
        assert_eq!(
            (npcs.len(), &npcs[0]["name"], &npcs[20]["name"]),
            (count, &json!("Hans"), &json!("Paladin"))
        );
    }
    Scratch::new().run("dump $DATA/rs727/lfs-pointer").exits(2).says("Git LFS");
}

#[test]
#[ignore = "needs real data"]
fn single_real_records_decode_exactly() {
    let table = text("real-records.tsv");
    assert_eq!(table.lines().count(), 12);
    for line in table.lines().skip(1) {
        let [game, build, _, name, hex] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let profile = match (game, build) {
            ("rs2", "634") => Profile::RsU16,
            ("rs2", _) => Profile::RsBig,
            ("rs3", _) => Profile::RsSmart,
            _ => Profile::Osrs,
        };
        let bytes: Vec<u8> = (0..hex.len())
            .step_by(2)
            .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
            .collect();
        let npc = Npc::decode(0, &bytes, profile).unwrap_or_else(|fault| panic!("{name}: {fault}"));
        assert_eq!(npc.name().unwrap_or_default(), name);
    }
}

#[cfg(feature = "fetch")]
#[test]
#[ignore = "needs real data"]
fn a_fetched_727_dumps_as_the_disk_store_does() {
    use crate::support::server::{Server, archive_reply};
    use crate::support::store::{Listed, Store};

    let (disk, mut store) = (
        npcstat::decoders::raw::open_store(&crate::support::data("rs727/cache")).unwrap(),
        Store::default(),
    );
    for archive in [2, 18] {
        let Some(table) = disk.table(archive).unwrap() else { continue };
        let groups =
            table.groups.iter().map(|group| (archive, group.id)).chain([(255, archive.into())]);
        store.entries.extend(groups.map(|(archive, group)| {
            ((archive, group), disk.read(archive, group).unwrap().unwrap().into_owned())
        }));
        store.tables.insert(
            archive,
            table
                .groups
                .into_iter()
                .map(|group| Listed { id: group.id, crc: group.crc, files: group.files })
                .collect(),
        );
    }
    let (scratch, server) =
        (Scratch::new(), Server::start(move |path, _| archive_reply(&store, path)));
    scratch.run(&format!("fetch cache --build 727 -o out --base-url {}", server.url)).exits(0);
    assert!(
        scratch.run("dump out --full --defaults").exits(0).out
            == scratch.run("dump $DATA/rs727/cache --full --defaults").out
    );
}
