//! `Infobox Monster`, as Old School and the RuneScape wiki of 2012 write it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use npcstat_decoders::Game;

use super::Page;
use super::markup::{Template, plain_text, templates, without_asides};
use crate::error::{Error, Result};
use crate::facts::{Fact, Raw};
use crate::report::{Concern, Report};
use crate::stats::{Place, Scale, Stat, header_key};

/// The day on which life points replaced hitpoints.
const LIFE_POINTS_FROM: &str = "2010-03-03";

pub(super) fn is_monster(template: &str) -> bool {
    template.len() < 60
        && header_key(template).trim_start_matches("template").starts_with("infoboxmonster")
}

/// A number after a field's name selects a version. The plain field is version 0, and serves
/// every version that has none of its own.
struct Infobox<'a> {
    fields: BTreeMap<String, BTreeMap<u32, (&'a str, String)>>,
}

/// The stat that a field holds.
fn stat_of(key: &str) -> Option<Stat> {
    match key {
        "lp" | "lifepoints" => Some(Stat::Hitpoints),
        // These hold something else in an infobox.
        "armour" | "speed" => None,
        _ => Stat::from_key(key),
    }
}

impl<'a> Infobox<'a> {
    fn new(template: &Template<'a>) -> Self {
        let mut fields: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for (name, value) in &template.parameters {
            let name = name.trim();
            let base = name.trim_end_matches(|c: char| c.is_ascii_digit());
            let key = header_key(base);
            if stat_of(&key).is_some() || ["name", "id", "version"].contains(&key.as_str()) {
                let version = name[base.len()..].parse().unwrap_or(0);
                fields.entry(key).or_default().insert(version, (name, plain_text(value)));
            }
        }
        Self { fields }
    }

    fn versions(&self) -> BTreeSet<u32> {
        let numbered: BTreeSet<_> = self
            .fields
            .values()
            .flat_map(BTreeMap::keys)
            .copied()
            .filter(|version| *version > 0)
            .collect();
        if numbered.is_empty() { [0].into() } else { numbered }
    }

    fn get(&self, key: &str, version: u32) -> Option<&(&'a str, String)> {
        let field = self.fields.get(key)?;
        [version, 0]
            .iter()
            .filter_map(|version| field.get(version))
            .find(|(_, value)| !value.is_empty())
    }

    fn has(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.fields.contains_key(*key))
    }

    fn game(&self) -> Game {
        if self.has(&["level", "lp", "lifepoints"]) { Game::RuneScape } else { Game::OldSchool }
    }

    /// The scale of a health field, and so of the max hit beside it.
    fn scale(&self, health: Option<&str>, timestamp: &str) -> Scale {
        let is_early = !timestamp.is_empty() && timestamp < LIFE_POINTS_FROM;
        match health {
            Some("lp" | "lifepoints") => Scale::X10,
            Some("hitpoints") => Scale::X1,
            _ if self.game() == Game::OldSchool || is_early => Scale::X1,
            _ => Scale::X10,
        }
    }

    /// Bad values go to `problems`, with their field.
    fn fact(&self, place: &Place, page: &Page, version: u32, problems: &mut Vec<String>) -> Fact {
        let text = |key| self.get(key, version).map(|(_, value)| value.clone());
        let mut fact = Fact { game: Some(self.game()), ..Fact::new(place.clone()) };
        fact.names.extend(
            [text("name").or(page.title.clone()), page.asked_name.clone()].into_iter().flatten(),
        );
        fact.names.dedup();
        // Ids such as `hist1234` and `removed` belong to no cache.
        let ids = text("id").unwrap_or_default();
        fact.ids = ids.split([',', ';', ' ', '\n']).filter_map(|id| id.parse().ok()).collect();

        let health =
            ["lp", "lifepoints", "hitpoints", "hp"].into_iter().find(|key| text(key).is_some());
        // The plain ranged defence is outdated on a page that has the split one.
        let is_outdated = |key: &str| key == "drange" && text("dstandard").is_some();
        let stats = self
            .fields
            .keys()
            .filter(|key| !is_outdated(key))
            .filter_map(|key| Some((stat_of(key)?, key)));
        let mut stats: Vec<_> = stats.collect();
        stats.sort_by_key(|(stat, _)| *stat != Stat::Style);
        for (stat, key) in stats {
            let Some((name, value)) = self.get(key, version) else { continue };
            let scale = match stat {
                Stat::Hitpoints => self.scale(Some(key), &page.timestamp),
                _ if stat.is_hit() => self.scale(health, &page.timestamp),
                _ => Scale::X1,
            };
            // The wiki has no decimal comma, so this is a list.
            let is_list = stat == Stat::MaxHit
                && value.rsplit_once(',').is_some_and(|(_, last)| last.len() < 3);
            let raw = Raw::Text(if is_list { value.replace(',', "\n") } else { value.clone() });
            if let Err(why) = fact.try_read(stat, scale, &raw) {
                problems.push(place.bad_cell(name, value, &why));
            }
        }
        if version > 0 {
            fact.place = place
                .at(format_args!("version {}", text("version").unwrap_or(version.to_string())));
        }
        fact
    }
}

/// A fact for each version of each infobox on the page.
pub(super) fn read(place: &Place, page: &Page, report: &mut Report) -> Result<Vec<Fact>> {
    let text = without_asides(&page.text);
    let (mut facts, mut problems) = (Vec::new(), Vec::new());
    for template in templates(&text).map_err(|why| Error::at(place, why))? {
        if is_monster(template.name) {
            if !template.is_closed {
                return Err(Error::at(
                    place,
                    "its Infobox Monster has no closing }}; the page may be cut short",
                ));
            }
            let infobox = Infobox::new(&template);
            facts.extend(
                infobox
                    .versions()
                    .into_iter()
                    .map(|version| infobox.fact(place, page, version, &mut problems)),
            );
        }
    }
    // A plain field is read once for each version, and named once.
    let mut named = HashSet::new();
    problems
        .into_iter()
        .filter(|problem| named.insert(problem.clone()))
        .for_each(|problem| report.add(Concern::UnreadValue, problem));
    Ok(facts)
}
