//! `Infobox Monster`, as Old School and the RuneScape wiki of 2012 write it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use npcstat_decoders::Game;

use super::markup::{Template, plain_text, templates, without_asides};
use super::{Page, lists};
use crate::facts::{Fact, Raw};
use npcstat_core::error::{Error, Result};
use npcstat_core::messages::{Concern, Diagnostics, Severity};
use npcstat_core::stats::{Place, Scale, Stat, header_key};

/// The day on which life points replaced hitpoints.
const LIFE_POINTS_FROM: &str = "2010-03-03";

/// The day of the Evolution of Combat, and fields that only later pages have.
const EVOLUTION: &str = "2012-11-20";
const EVOLVED_FIELDS: [&str; 7] =
    ["maxmelee", "maxranged", "maxmagic", "accmelee", "affmelee", "affweakness", "primarystyle"];
const MAX_LEVELS_LISTED: usize = 200;
/// The fields that may have an entry for each combat level.
const LISTED: [Stat; 3] = [Stat::CombatLevel, Stat::Hitpoints, Stat::MaxHit];

pub(super) fn is_monster(template: &str) -> bool {
    template.len() < 60
        && header_key(template).trim_start_matches("template").starts_with("infoboxmonster")
}

/// A number after a field's name selects a version. The plain field is version 0, and serves
/// every version that has none of its own.
struct Infobox<'a> {
    fields: BTreeMap<String, BTreeMap<u32, (&'a str, String)>>,
    has_evolved_fields: bool,
    /// Its name is `{{PAGENAME}}`, or one of that kind.
    is_named_by_title: bool,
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
        let (mut has_evolved_fields, mut is_named_by_title) = (false, false);
        for (name, value) in &template.parameters {
            let name = name.trim();
            let base = name.trim_end_matches(|c: char| c.is_ascii_digit());
            let key = header_key(base);
            has_evolved_fields |= EVOLVED_FIELDS.contains(&key.as_str());
            if key == "name" && value.contains("{{") && value.to_uppercase().contains("PAGENAME") {
                is_named_by_title = true;
            } else if stat_of(&key).is_some() || ["name", "id", "version"].contains(&key.as_str()) {
                let version = name[base.len()..].parse().unwrap_or(0);
                fields.entry(key).or_default().insert(version, (name, plain_text(value)));
            }
        }
        Self { fields, has_evolved_fields, is_named_by_title }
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

    fn is_evolved(&self, page: &Page) -> bool {
        self.has_evolved_fields
            || self.has(&["lp", "lifepoints"]) && page.timestamp.as_str() >= EVOLUTION
    }

    /// How many combat levels a version lists.
    fn count_levels(&self, version: u32) -> usize {
        let level = self
            .get("level", version)
            .or(self.get("combat", version))
            .filter(|_| self.game() == Game::RuneScape);
        level.map_or(1, |(_, value)| lists::entries(value).len())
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

    /// The fact for one of the `count` levels of a version. Bad values go to `problems`.
    fn fact(
        &self,
        place: &Place,
        page: &Page,
        version: u32,
        (entry, count): (usize, usize),
        problems: &mut Vec<String>,
    ) -> Fact {
        let text = |key| self.get(key, version).map(|(_, value)| value.clone());
        let mut fact = Fact { game: Some(self.game()), ..Fact::new(place.clone()) };
        // A saved page has no title but its file's name.
        let file = self
            .is_named_by_title
            .then(|| place.short().rsplit_once('.').map(|(stem, _)| stem.replace('_', " ")));
        fact.names.extend(
            [text("name").or(page.title.clone()).or(file.flatten()), page.asked_name.clone()]
                .into_iter()
                .flatten(),
        );
        fact.names.dedup();
        // Ids such as `hist1234` and `removed` belong to no cache.
        let ids = text("id").unwrap_or_default();
        fact.ids = ids.split([',', ';', ' ', '\n']).filter_map(|id| id.parse().ok()).collect();
        if count > 1 {
            fact.ids = fact
                .ids
                .get(entry)
                .filter(|_| fact.ids.len() == count)
                .copied()
                .into_iter()
                .collect();
        }

        let health =
            ["lp", "lifepoints", "hitpoints", "hp"].into_iter().find(|key| text(key).is_some());
        // The plain ranged defence is outdated on a page that has the split one.
        let is_outdated = |key: &str| key == "drange" && text("dstandard").is_some();
        // RuneScape's wiki drew the speed as a bar, whose length is not in ticks.
        let has_ticks = self.game() == Game::OldSchool
            && (page.timestamp.is_empty() || page.timestamp.as_str() >= EVOLUTION);
        let stats = self
            .fields
            .keys()
            .filter(|key| !is_outdated(key))
            .filter_map(|key| Some((stat_of(key)?, key)));
        let mut stats: Vec<_> =
            stats.filter(|(stat, _)| has_ticks || *stat != Stat::AttackSpeed).collect();
        stats.sort_by_key(|(stat, _)| *stat != Stat::Style);
        for (stat, key) in stats {
            let Some((name, value)) = self.get(key, version) else { continue };
            let entries = if count > 1 && LISTED.contains(&stat) {
                lists::entries(value)
            } else {
                Vec::new()
            };
            if entries.len() > 1 && entries.len() != count {
                problems.push(place.bad_cell(
                    name,
                    value,
                    &format!("lists {} values for {count} combat levels", entries.len()),
                ));
                continue;
            }
            let value = entries.get(entry).unwrap_or(value);
            let scale = match stat {
                Stat::Hitpoints => self.scale(Some(key), &page.timestamp),
                _ if stat.is_hit() => self.scale(health, &page.timestamp),
                _ => Scale::X1,
            };
            // The wiki has no decimal comma, so this is a list.
            let is_list = stat == Stat::MaxHit
                && value.rsplit_once(',').is_some_and(|(_, last)| last.len() < 3);
            let raw = Raw::Text(if is_list { value.replace(',', "\n") } else { value.clone() });
            // The wiki often has a sentence in place of yes or no, which is no fault.
            if let Err(why) = fact.try_read(stat, scale, &raw)
                && !stat.is_trait()
            {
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
pub(super) fn read(place: &Place, page: &Page, report: &mut Diagnostics) -> Result<Vec<Fact>> {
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
            if infobox.is_evolved(page) {
                let message = format!(
                    "{place}: not used, as it is from after the Evolution of Combat of 20 November 2012, whose \
                     levels, life points and hits follow other rules; `npcstat fetch wiki` gets it as it was"
                );
                report.add_as(
                    Concern::Ignored,
                    Severity::Warning,
                    "a page from after the Evolution of Combat".into(),
                    message,
                );
                continue;
            }
            for version in infobox.versions() {
                let count = infobox.count_levels(version);
                if count > MAX_LEVELS_LISTED {
                    return Err(Error::at(
                        place,
                        format!(
                            "it is past the limit of {MAX_LEVELS_LISTED} combat levels in one list"
                        ),
                    ));
                }
                facts.extend((0..count).map(|entry| {
                    infobox.fact(place, page, version, (entry, count), &mut problems)
                }));
            }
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
