//! Making a sheet from a TOML file, or from a row of a table.

use std::ops::Range;
use std::path::Path;

use toml_edit::{Document, Item, TableLike};

use super::{Content, Sheet};
use npcstat_core::error::{Error, Result};
use npcstat_core::files::{self, Lines};
use npcstat_core::formulas::Player;
use npcstat_core::stats::{Place, Stat, StatSet, Value};
use npcstat_sources::facts::Fact;

impl Sheet {
    pub fn read(path: &Path, encoding: &'static encoding_rs::Encoding) -> Result<Self> {
        let (text, file) =
            (files::decode(path, &files::read(path)?, encoding)?, Place::file(path.display()));
        let lines = Lines::of(&text);
        let place =
            |span: Option<Range<usize>>| file.line(span.map_or(1, |span| lines.at(span.start)));
        let document = Document::parse(text.as_str()).map_err(|error| {
            Error::at(place(error.span()), format!("not a TOML sheet: {}", error.message().trim()))
        })?;
        let mut sheet = Self::of_table(document.as_table(), place(None), &place);
        sheet.default_name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(sheet)
    }

    fn of_table(
        table: &dyn TableLike,
        start: Place,
        place: &dyn Fn(Option<Range<usize>>) -> Place,
    ) -> Self {
        let mut sheet = Self::new(start);
        for (name, item) in table.iter() {
            let at = place(table.key(name).and_then(|key| key.span()));
            let inline = |values: &toml_edit::Array| -> Option<Vec<Self>> {
                values
                    .iter()
                    .map(|value| {
                        Some(Self::of_table(value.as_inline_table()?, place(value.span()), place))
                    })
                    .collect()
            };
            let content = match item {
                Item::ArrayOfTables(tables) => Some(Content::Tables(
                    tables
                        .iter()
                        .map(|one| Self::of_table(one, place(one.span()), place))
                        .collect(),
                )),
                _ => (item
                    .as_table_like()
                    .map(|one| Content::Tables(vec![Self::of_table(one, at.clone(), place)])))
                .or(item.as_array().and_then(inline).map(Content::Tables))
                .or(item
                    .as_integer()
                    .map(|number| number as f64)
                    .or(item.as_float())
                    .map(Content::Number))
                .or(item.as_bool().map(Content::Flag))
                .or(item.as_str().map(|text| Content::Text(text.to_owned()))),
            };
            sheet.add(name, at, content.unwrap_or(Content::Other));
        }
        sheet
    }

    /// A typical player, in the gear that suits their level.
    pub fn of_player(player: Player) -> Self {
        let name = format!("Level {} {} player", player.level, player.style);
        let mut sheet = Self { default_name: name.clone(), ..Self::new(Place::file(name)) };
        let mut numbers: Vec<(Stat, i64)> =
            (StatSet::LEVELS | Stat::Hitpoints).iter().map(|stat| (stat, player.level)).collect();
        // Prayers and potions are in these two levels, and in the hit.
        numbers.retain(|(stat, _)| ![player.style.main_levels()[0], Stat::Defence].contains(stat));
        numbers.extend([
            (player.style.main_levels()[0], player.attack_level),
            (Stat::Defence, player.defence_level),
            (player.style.attack_bonus(), player.attack_bonus),
            (Stat::AttackSpeed, player.attack_speed),
            (Stat::MaxHit, player.max_hit),
        ]);
        numbers.extend(player.each_way().map(|way| (way.meets(), player.defence_bonus(way.style))));
        for (stat, number) in numbers {
            sheet.add(stat.column(), sheet.place.clone(), Content::Number(number as f64));
        }
        for (key, word) in [
            ("kind", "player"),
            ("style", player.style.name()),
            ("attack_type", player.melee_type.name()),
        ] {
            sheet.add(key, sheet.place.clone(), Content::Text(word.into()));
        }
        sheet
    }

    /// A row of a table, with the intervals of its guesses.
    pub fn of_fact(fact: &Fact) -> Self {
        let row = fact.row();
        let mut sheet = Self::new(fact.place.clone());
        sheet.default_name = row.name.clone().unwrap_or_else(|| row.to_string());
        for (stat, value) in row.stats.values() {
            let content = match value {
                Value::Number(number) => Content::Number(number.to_f64()),
                Value::Styles(styles) => Content::Text(styles.main.name().into()),
            };
            sheet.add(stat.column(), fact.place.clone(), content);
            for (end, level) in fact
                .interval(stat)
                .filter(|(low, high)| low != high)
                .iter()
                .flat_map(|(low, high)| [("low", low), ("high", high)])
            {
                sheet.add(
                    &format!("{stat}_{end}"),
                    fact.place.clone(),
                    Content::Number(*level as f64),
                );
            }
        }
        sheet
    }
}
