//! The data of the page from `check`.

use std::collections::{BTreeSet, HashMap};
use std::io;

use super::data::{self, CheckPage, Checked, Compared};
use npcstat_core::stats::Place;
use npcstat_core::stats::{Stat, StatSet, Value};
use npcstat_engine::compare::check::{Check, Comparison, FieldSummary};
use npcstat_engine::compare::contradiction::Contradiction;

use std::path::Path;

fn comparison(one: &Comparison) -> Compared {
    let (difference, effect) =
        (one.difference.map(|by| Value::Number(by).into()), (10.0 * one.effect).round() / 10.0);
    (
        one.stat.column().into(),
        one.ours.into(),
        one.theirs.into(),
        difference,
        one.interval,
        one.is_within_tolerance,
        effect,
    )
}

fn summary(one: FieldSummary) -> data::FieldSummary {
    let FieldSummary { stat, compared, exact, within_tolerance, in_interval, median_error } = one;
    let median_error = median_error.map(|error| (100.0 * error).round() / 100.0);
    data::FieldSummary {
        field: stat.column().into(),
        compared,
        exact,
        within_tolerance,
        in_interval,
        median_error,
    }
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
    let mut values: Vec<Vec<Compared>> = vec![Vec::new(); check.rows.len()];
    let mut places = vec![Vec::new(); check.rows.len()];
    for one in &check.comparisons {
        values[one.row].push(comparison(one));
        places[one.row].push((!one.is_within_tolerance).then(|| spelled(&one.place)));
    }
    let (mut monsters, mut by_likeness) = (Vec::<Checked>::new(), HashMap::new());
    let (mut entry_of, mut merged) = (HashMap::new(), HashMap::new());
    for (at, values) in values.into_iter().enumerate().filter(|(_, values)| !values.is_empty()) {
        let (row, their_ids) = (&check.rows[at], BTreeSet::from_iter(&check.theirs[at].ids));
        let conflicts: Vec<_> = (check.theirs[at].conflicts & row.stats.keys())
            .iter()
            .map(|stat| stat.column().into())
            .collect();
        // Where both sides have the same ids, each id would be an entry of its own.
        let is_own = row.id.is_some_and(|id| their_ids.contains(&id));
        let their_ids: Vec<_> = their_ids.into_iter().filter(|_| !is_own).copied().collect();
        let (name, their_name, level) =
            (row.name.clone(), check.theirs[at].name.clone(), row.combat_level());
        let entry = Checked {
            ids: Vec::new(),
            their_ids,
            name,
            their_name,
            level,
            values,
            places: Vec::new(),
            conflicts,
        };
        let number = *by_likeness.entry(serde_json::to_string(&entry)?).or_insert(monsters.len());
        if number == monsters.len() {
            monsters.push(entry);
        }
        monsters[number].ids.extend(row.id);
        entry_of.insert(at, number);
        let own = merged.entry(number).or_insert_with(|| vec![BTreeSet::new(); places[at].len()]);
        own.iter_mut().zip(&mut places[at]).for_each(|(all, place)| all.extend(place.take()));
    }
    for (number, places) in merged {
        monsters[number].places = places.into_iter().map(Vec::from_iter).collect();
    }
    let contradiction = |one: &Contradiction| {
        let entries: BTreeSet<_> = one.rows.iter().filter_map(|row| entry_of.get(row)).collect();
        let own = one.monster.stats.only(StatSet::LEVELS | Stat::Hitpoints | Stat::CombatLevel);
        let levels: Vec<String> =
            own.values().map(|(stat, value)| format!("{stat} {value}")).collect();
        data::Contradiction {
            name: one.monster.name.clone(),
            their_id: one.monster.id,
            fault: one.fault.clone(),
            levels: levels.join(", "),
            place: one.place.short(),
            monsters: entries.into_iter().copied().collect(),
        }
    };
    let plotted = [Stat::Hitpoints, Stat::MaxHit].into_iter().chain(Stat::LEVELS);
    let data = CheckPage {
        title: title.into(),
        tolerance: check.tolerance.to_f64(),
        matched: check.matched,
        from_almanac: check.from_almanac,
        levels: plotted.map(|stat| stat.column().into()).collect(),
        summary: check.summary().into_iter().map(summary).collect(),
        contradictions: check.contradictions.iter().map(contradiction).collect(),
        monsters,
    };
    super::write(
        include_str!("web/check/body.html"),
        &[include_str!("web/check/main.js")],
        &data,
        out,
    )
}
