//! The data of the page from `check`.

use std::collections::{BTreeSet, HashMap};
use std::io;

use serde_json::{Value as Json, json};

use super::Entries;
use npcstat_core::stats::Place;
use npcstat_core::stats::{Stat, StatSet, Value};
use npcstat_engine::compare::check::{Check, Comparison, FieldSummary};
use npcstat_engine::compare::contradiction::Contradiction;
use npcstat_tables::value_json;
use npcstat_tables::{Format, Table};
use std::path::Path;

fn comparison(one: &Comparison) -> Json {
    let difference = one.difference.map(|by| value_json(Value::Number(by)));
    json!([
        one.stat.column(),
        value_json(one.ours),
        value_json(one.theirs),
        difference,
        one.interval,
        one.is_within_tolerance,
        (10.0 * one.effect).round() / 10.0
    ])
}

pub(crate) fn write(check: &Check, title: &str, out: &mut dyn io::Write) -> io::Result<()> {
    // A page may be passed on, so a place starts below the folder that holds all the files.
    let files: BTreeSet<&str> = check.comparisons.iter().map(|one| one.place.file_name()).collect();
    let spelled = |place: &Place| {
        let own = Path::new(place.file_name());
        let is_of_kind = |file: &&&str| {
            Path::new(file).is_absolute() == own.is_absolute()
                && Path::new(file).extension() == own.extension()
        };
        let ends = [files.iter().find(is_of_kind), files.iter().rfind(is_of_kind)];
        let common = own
            .ancestors()
            .skip(1)
            .find(|folder| ends.iter().flatten().all(|file| Path::new(file).starts_with(folder)));
        let below =
            own.parent().zip(common).and_then(|(folder, common)| folder.strip_prefix(common).ok());
        below.unwrap_or("".as_ref()).join(place.short()).display().to_string()
    };
    let mut values: Vec<Vec<Json>> = vec![Vec::new(); check.rows.len()];
    let mut places = vec![Vec::new(); check.rows.len()];
    for one in &check.comparisons {
        values[one.row].push(comparison(one));
        places[one.row].push((!one.is_within_tolerance).then(|| spelled(&one.place)));
    }
    let (mut monsters, mut entry_of, mut merged) =
        (Entries::default(), HashMap::new(), HashMap::new());
    for (at, values) in values.into_iter().enumerate().filter(|(_, values)| !values.is_empty()) {
        let (row, their_ids) = (&check.rows[at], BTreeSet::from_iter(&check.theirs[at].ids));
        let conflicts: Vec<_> =
            (check.theirs[at].conflicts & row.stats.keys()).iter().map(Stat::column).collect();
        // Where both sides have the same ids, each id would be an entry of its own.
        let is_own = row.id.is_some_and(|id| their_ids.contains(&id));
        let their_ids: Vec<_> = their_ids.into_iter().filter(|_| !is_own).collect();
        let entry = json!({ "name": row.name, "level": row.combat_level(), "theirName": check.theirs[at].name, "theirIds": their_ids, "values": values, "conflicts": conflicts });
        let number = monsters.add(row.id, entry);
        entry_of.insert(at, number);
        let own = merged.entry(number).or_insert_with(|| vec![BTreeSet::new(); places[at].len()]);
        own.iter_mut().zip(&mut places[at]).for_each(|(all, place)| all.extend(place.take()));
    }
    for (number, places) in merged {
        monsters.list[number]["places"] = json!(places);
    }
    let contradiction = |one: &Contradiction| {
        let entries: BTreeSet<_> = one.rows.iter().filter_map(|row| entry_of.get(row)).collect();
        let own = one.monster.stats.only(StatSet::LEVELS | Stat::Hitpoints | Stat::CombatLevel);
        let levels: Vec<String> =
            own.values().map(|(stat, value)| format!("{stat} {value}")).collect();
        json!({ "levels": levels.join(", "), "name": one.monster.name, "theirId": one.monster.id, "fault": one.fault, "place": one.place.short(), "monsters": entries })
    };
    let mut summary = Vec::new();
    Table::new(FieldSummary::COLUMNS, &check.summary(), FieldSummary::cells).write(
        Format::Json,
        false,
        &mut summary,
    )?;
    let plotted: Vec<&str> =
        [Stat::Hitpoints, Stat::MaxHit].into_iter().chain(Stat::LEVELS).map(Stat::column).collect();
    let data = json!({
        "title": title,
        "tolerance": check.tolerance.to_f64(),
        "matched": check.matched,
        "fromAlmanac": check.from_almanac,
        "levels": plotted,
        "summary": serde_json::from_slice::<Json>(&summary)?,
        "contradictions": check.contradictions.iter().map(contradiction).collect::<Vec<_>>(),
        "monsters": monsters.list,
    });
    super::write(
        include_str!("web/check/body.html"),
        &[include_str!("web/check/main.js")],
        &data,
        out,
    )
}
