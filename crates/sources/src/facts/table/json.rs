//! JSON and JSON Lines: flat objects, or the nested ones of the wiki's calculator.

use std::collections::{BTreeMap, HashMap};

use npcstat_decoders::Game;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Map, Value};

use super::{Header, Line, Reader, find_header, no_header, within_row_limit};
use crate::facts::Unread;
use crate::facts::wiki::plain_text;
use crate::facts::{Fact, Raw};
use npcstat_core::error::Error;
use npcstat_core::files::Lines;
use npcstat_core::messages::Concern;
use npcstat_core::stats::{Place, Stat};

/// Where the calculator's `monsters.json` keeps each column.
const CALCULATOR: &[(&str, &str)] = &[
    ("/id", "id"),
    ("/name", "name"),
    ("/version", "version"),
    ("/level", "combat_level"),
    ("/speed", "attack_speed"),
    ("/size", "size"),
    ("/style", "style"),
    ("/max_hit", "max_hit"),
    ("/skills/hp", "hitpoints"),
    ("/skills/atk", "attack"),
    ("/skills/str", "strength"),
    ("/skills/def", "defence"),
    ("/skills/ranged", "ranged"),
    ("/skills/magic", "magic"),
    ("/offensive/atk", "melee_attack"),
    ("/offensive/str", "melee_strength"),
    ("/offensive/ranged", "ranged_attack"),
    ("/offensive/ranged_str", "ranged_strength"),
    ("/offensive/magic", "magic_attack"),
    ("/offensive/magic_str", "magic_strength"),
    ("/defensive/stab", "stab_defence"),
    ("/defensive/slash", "slash_defence"),
    ("/defensive/crush", "crush_defence"),
    ("/defensive/magic", "magic_defence"),
    ("/defensive/standard", "ranged_defence"),
    ("/defensive/light", "light_defence"),
    ("/defensive/heavy", "heavy_defence"),
];

fn is_from_calculator(object: &Value) -> bool {
    object["skills"].is_object() && object["offensive"].is_object()
}

fn flatten_calculator(monster: &Value) -> Map<String, Value> {
    // It writes 0 where the wiki has a blank.

    let columns = CALCULATOR.iter().filter_map(|(pointer, column)| {
        let stat = Stat::from_key(&column.replace('_', ""));
        let zero_is_blank = stat.is_some_and(|stat| match stat {
            Stat::CombatLevel | Stat::AttackSpeed | Stat::Size | Stat::Hitpoints => true,
            _ => stat.is_level(),
        });
        let value = match monster.pointer(pointer)? {
            Value::String(text) if stat.is_some() => plain_text(text).into(),
            number if zero_is_blank && number.as_i64().is_some_and(|number| number <= 0) => {
                return None;
            }
            number if *column == "id" && number.as_i64().is_some_and(i64::is_negative) => {
                return None;
            }
            value => value.clone(),
        };
        Some(((*column).to_owned(), value))
    });
    columns.collect()
}

fn raw(value: Value) -> Option<Raw> {
    let raw = match value {
        Value::Null => return None,
        Value::Number(number) => Raw::Number(number.as_f64()?),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => {
            let items: Vec<_> =
                items.into_iter().filter_map(raw).map(|item| item.to_string()).collect();
            Raw::Text(items.join("; "))
        }
        other => Raw::Text(other.to_string()),
    };
    Some(raw).filter(|raw| *raw != "".into())
}

/// The rows in a value: itself, its items, the one list that it wraps, or its members keyed by id.
fn rows_in(value: &RawValue) -> serde_json::Result<Vec<(Option<u32>, &RawValue)>> {
    if value.get().starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(value.get())?;
        return Ok(items.into_iter().map(|item| (None, item)).collect());
    }
    let members: BTreeMap<String, &RawValue> =
        serde_json::from_str(value.get()).unwrap_or_default();
    let is_list = |member: &&&RawValue| {
        member.get().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'))
    };
    let by_id: Option<Vec<_>> =
        members.iter().map(|(id, member)| Some((Some(id.parse().ok()?), *member))).collect();
    match (by_id, &members.values().filter(is_list).collect::<Vec<_>>()[..]) {
        (Some(rows), _) if !rows.is_empty() => Ok(rows),
        (_, [list]) if !members.contains_key("id") => rows_in(list),
        _ => Ok(vec![(None, value)]),
    }
}

impl Reader<'_> {
    pub fn json(&mut self, place: &Place, text: &str) -> Result<Vec<Fact>, Unread> {
        let broken = |error| Error::at(place, format!("not valid JSON: {error}"));
        let numbering = Lines::of(text);
        let (mut columns, mut lines, mut game) = (HashMap::new(), Vec::new(), None);
        let mut rows = Vec::new();
        for value in Deserializer::from_str(text).into_iter::<&RawValue>() {
            rows.extend(rows_in(value.map_err(broken)?).map_err(broken)?);
            within_row_limit(place, rows.len())?;
        }
        for (id, row) in rows {
            let number = numbering.at(row.get().as_ptr().addr() - text.as_ptr().addr());
            let mut object = match serde_json::from_str(row.get()) {
                Ok(monster) if is_from_calculator(&monster) => {
                    game = Some(Game::OldSchool);
                    flatten_calculator(&monster)
                }
                Ok(Value::Object(object)) => object,
                _ => {
                    self.report.add(
                        Concern::UnreadRow,
                        format!("{}: expected an object", place.line(number)),
                    );
                    continue;
                }
            };
            object.extend(id.map(|id| ("id".to_owned(), id.into())));
            let cells = object.into_iter().filter_map(|(key, value)| {
                let next = columns.len();
                Some((*columns.entry(key).or_insert(next), raw(value)?))
            });
            lines.push(Line { number, cells: cells.collect() });
        }
        let names = [Line {
            number: 0,
            cells: columns.iter().map(|(key, at)| (*at, key.as_str().into())).collect(),
        }];
        if !lines.is_empty() && find_header(&names).is_none() {
            return Err(no_header(place));
        }
        self.read_lines(&Header { game, ..Header::new(place, &names[0]) }, lines)
    }
}
