//! The monsters of 2008 to 2012, whose ports to Old School show their true levels.

use std::collections::{BTreeMap, HashSet};

use npcstat::{Job, Kind, Stat, Style, formulas};

use crate::support::{Row, Scratch, cells, data, number};

const OF_727: &str = "estimate $DATA/rs727/cache";
const LEVELS: &str = "attack strength defence ranged magic";

#[test]
#[ignore = "needs real data"]
fn a_port_gives_its_levels_and_a_remake_only_a_guess() {
    let rows = Scratch::new().rows(OF_727);
    let line = |name: &str, columns: &str| {
        cells(rows.iter().find(|row| row["name"] == name).unwrap(), columns)
    };
    for (name, levels, grade) in [
        ("Corporeal Beast", "320 320 310 150 350", "exact"),
        ("Revenant hellhound", "76 80 80 80 104", "exact"),
        ("Armoured zombie", "73 72 68 1 1", "exact"),
        ("Warrior woman", "22 22 22 1 1", "exact"),
        ("Tormented demon", "255 255 150 255 255", "rough"),
        ("Nex", "315 200 260 350 230", "rough"),
    ] {
        assert_eq!([line(name, LEVELS), line(name, "grade")], [levels, grade], "{name}");
    }
    assert_eq!(line("Tormented demon", "hitpoints all_styles"), "326 melee, ranged, magic");
    assert_eq!(line("K'ril Tsutsaroth", "style max_hit magic_max_hit notes"), "melee _ 30 _");
    assert_eq!(line("TokHaar-Mej", "style"), "magic");
    assert_eq!(line("General Khazard", "hitpoints"), "170");
}

#[test]
#[ignore = "needs real data"]
fn every_guessed_line_is_believable() {
    let rows = Scratch::new().rows(OF_727);
    let mut lines: BTreeMap<String, HashSet<String>> = BTreeMap::new();
    for row in rows.iter().filter(|row| row["source"] == "estimated") {
        let level = |column: &str| number(row, column) as i64;
        let offence =
            formulas::offence(level("attack"), level("strength"), level("ranged"), level("magic"));
        assert!(
            formulas::combat_level(level("defence"), 0, offence) <= level("combat_level"),
            "{row:?}"
        );
        for (style, power) in [("melee", "strength"), ("ranged", "ranged"), ("magic", "magic")] {
            let is_used = row["style"] == style || row["all_styles"].contains(style);
            assert!(!is_used || level(power) > 1 || level("combat_level") < 10, "{row:?}");
        }
        let monster = cells(
            row,
            "name combat_level attack_speed stab_defence slash_defence crush_defence magic_defence ranged_defence stab_attack slash_attack crush_attack magic_attack ranged_attack melee_strength ranged_strength magic_strength",
        );
        lines.entry(monster).or_default().insert(cells(row, LEVELS));
    }
    lines.retain(|_, lines| lines.len() > 1);
    assert!(lines.is_empty(), "{lines:?}");
}

#[test]
#[ignore = "needs real data"]
fn a_table_of_ours_read_back_as_facts_gives_the_same_table() {
    for cache in ["rs727/cache", "osrs208/cache"] {
        let scratch = Scratch::new();
        scratch.run(&format!("estimate $DATA/{cache} -o first.csv")).exits(0);
        let first: Vec<Row> = crate::support::parse_csv(&scratch.read("first.csv"));
        let second = scratch.rows(&format!("estimate $DATA/{cache} --facts first.csv"));
        let differing: Vec<_> = first
            .iter()
            .zip(&second)
            .flat_map(|(a, b)| {
                a.iter()
                    .filter(|(column, cell)| b[*column] != **cell)
                    .map(|(column, cell)| (&a["id"], column, cell, &b[column]))
            })
            .collect();
        assert!(
            first.len() == second.len() && differing.is_empty(),
            "{} {:?}",
            differing.len(),
            &differing[..differing.len().min(12)]
        );
    }
}

/// The method is told what the era knows of each port, and none of its levels. `--nocapture` prints the scores.
#[test]
#[ignore = "needs real data"]
fn the_method_on_hidden_ports() {
    let cache = data("rs727/cache");
    let is_port = |row: &npcstat::EstimatedRow| {
        let origin = row.origin(Stat::Defence).filter(|origin| origin.kind() == Kind::Almanac);
        origin.and_then(|origin| origin.file()).is_some_and(|source| source.starts_with("its port"))
    };
    let mut seen = HashSet::new();
    let mut ports = Job::new().cache(&cache).run().unwrap().rows;
    // The NPCs of 2007 end here. A port of one of those is no test of the later years.
    ports.retain(|port| {
        is_port(port)
            && port.row().id > Some(6300)
            && seen.insert((port.row().name, port.row().stats.get(Stat::CombatLevel)))
    });
    let mut facts = String::from("id,hitpoints,max_hit,style\n");
    for port in &ports {
        let row = port.row();
        let is_of_the_era = |stat: &Stat| {
            port.origin(*stat)
                .is_some_and(|origin| origin.game() == Some(npcstat::decoders::Game::RuneScape))
        };
        let [health, hit] = [Stat::Hitpoints, Stat::MaxHit].map(|stat| {
            Some(stat)
                .filter(is_of_the_era)
                .and_then(|stat| row.stats.get(stat))
                .map(|value| value.to_string())
                .unwrap_or_default()
        });
        facts +=
            &format!("{},{health},{hit},\"{}\"\n", row.id.unwrap(), row.stats.styles().unwrap());
    }
    let scratch = Scratch::new();
    scratch.write("facts.csv", facts);
    for (given, job, worst) in [
        ("the cache", Job::new(), 15.2),
        ("the era's facts", Job::new().facts(scratch.path("facts.csv")), 18.0),
    ] {
        let guesses = job.cache(&cache).almanac(false).run().unwrap().rows;
        let (mut errors, mut inside) = (Vec::new(), 0);
        for port in &ports {
            let guess =
                guesses.iter().find(|guess| guess.monster.row.id == port.monster.row.id).unwrap();
            for &stat in port.row().stats.style().unwrap_or(Style::Melee).main_levels() {
                let (level, truth) = (guess.level(stat).unwrap(), port.level(stat).unwrap().value);
                errors.push((level.value - truth).abs());
                inside += usize::from((level.low..=level.high).contains(&truth));
            }
        }
        errors.sort_unstable();
        let (count, mean) = (errors.len(), errors.iter().sum::<i64>() as f64 / errors.len() as f64);
        let near = errors.partition_point(|error| *error <= 5);
        println!(
            "{given}: {} ports, {count} levels, {}% within 5, median error {}, mean {mean:.1}, {}% in the interval",
            ports.len(),
            100 * near / count,
            errors[count / 2],
            100 * inside / count
        );
        assert!(ports.len() >= 31 && mean <= worst);
    }
}
