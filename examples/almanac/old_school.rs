//! Old School's monthly tables as one history for each id.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::mending::{BEFORE_REBALANCE, Listing, mend};
use super::{Result, id_list, line, spelled};
use npcstat::{Stat, Stats, Style, Tenths, formulas};
use npcstat_core::stats::{StatSet, family_key};
use npcstat_sources::almanac::FIGURES;
use npcstat_sources::facts::styles;
use npcstat_sources::reconcile::sameness::settle_main_style;

/// A hit with one of these words beside it is no ordinary attack.
const SPECIAL: [&str; 7] =
    ["without", "dragonfire", "special", "recoil", "flies", "total", "cloud"];

#[derive(Default)]
struct History {
    months: Vec<(String, Listing)>,
    released: String,
    groups: String,
}

fn formula_hit(stats: &Stats, style: Style) -> Option<i64> {
    Some(formulas::max_hit(
        stats.whole(style.power())?,
        stats.get(style.strength_bonus()).unwrap_or_default(),
    ))
}

/// Takes the wiki's headline hit if it is an ordinary one, for the style that it belongs to.
fn read_hit(text: &str, has_dragonfire: bool, stats: &mut Stats) {
    let text = text.to_lowercase();
    let from_number = text.trim_start_matches(|c: char| !c.is_ascii_digit());
    let label = from_number.trim_start_matches(|c: char| c.is_ascii_digit());
    let Ok(hit @ 1..) = from_number[..from_number.len() - label.len()].parse::<i64>() else {
        return;
    };
    let label = label.split(['\n', '<']).next().unwrap_or_default();
    let Some(listed) = stats.styles().filter(|_| !SPECIAL.iter().any(|word| label.contains(word)))
    else {
        return;
    };
    let labelled = label.split(|c: char| !c.is_alphabetic()).find_map(|word| styles(word).ok()?);
    let by_formula = listed.iter().find(|style| formula_hit(stats, *style) == Some(hit));
    let style = labelled.map(|own| own.main).filter(|own| listed.contains(*own)).or(by_formula);
    // A spell can hit anything, but a far higher hit of another style is a breath or a special attack.
    let highest = listed.iter().filter_map(|style| formula_hit(stats, style)).max();
    let may_be_spell = listed.contains(Style::Magic) && !has_dragonfire;
    if by_formula.is_none() && !may_be_spell && highest.is_some_and(|highest| hit > 2 * highest + 3)
    {
        return;
    }
    // Even a spell does not hit for more than any player has, and more than the caster has too.
    if hit > 121 && Some(hit) > stats.whole(Stat::Hitpoints) {
        return;
    }
    // A hit that no level comes near is a spell's, if the monster casts any.
    let is_near = |style: &Style| {
        formula_hit(stats, *style).is_some_and(|own| 5 * own.abs_diff(hit) <= hit.unsigned_abs())
    };
    let spell = may_be_spell.then_some(Style::Magic);
    let style = style.or(listed.iter().find(is_near)).or(spell).unwrap_or(listed.main);
    stats.set(style.max_hit(), Tenths::from_x1(hit));
    // Where the levels leave it open, the main style is that of the headline hit.
    stats.set_styles(Some(listed.led_by(style)));
}

fn read_stats(row: &HashMap<String, String>, month: &str) -> Stats {
    let mut stats = Stats::default();
    for stat in FIGURES.into_iter().filter(|stat| !stat.is_hit() && *stat != Stat::Style) {
        stats.set_whole(stat, row.get(stat.column()).and_then(|text| text.parse().ok()));
    }
    // The tables have 0 for what the wiki leaves blank.
    let known = stats.clone();
    stats.retain(|stat| {
        ![Stat::Hitpoints, Stat::AttackSpeed].contains(&stat) || known.whole(stat) > Some(0)
    });
    let is_strong =
        stats.whole(Stat::CombatLevel) > Some(10 + stats.whole(Stat::Hitpoints).unwrap_or(0) / 4);
    let highest = Stat::LEVELS.into_iter().filter_map(|stat| stats.whole(stat)).max();
    // Earlier tables have 1 for a blank level too, and later ones tell the two apart.
    if highest <= Some(i64::from(is_strong && month < BEFORE_REBALANCE)) {
        stats.remove(StatSet::LEVELS | Stat::bonuses().collect::<StatSet>());
    }
    for stat in Stat::LEVELS {
        stats.set_whole(stat, stats.whole(stat).map(|level| level.max(1)));
    }
    stats.set_styles(styles(&row["style"]).ok().flatten());
    read_hit(&row["max_hit"], row["style"].to_lowercase().contains("dragonfire"), &mut stats);
    settle_main_style(&mut stats);
    stats
}

/// Adds one month. Later tables list only the first id of each version, so the others follow it.
fn add_month(path: &Path, month: &str, histories: &mut BTreeMap<u32, History>) -> Result<()> {
    let mut listed: BTreeMap<u32, (Listing, HashMap<String, String>)> = BTreeMap::new();
    for row in csv::Reader::from_path(path)?.deserialize() {
        let row: HashMap<String, String> = row?;
        let listing = Listing {
            name: row["name"].clone(),
            version: row["version"].clone(),
            stats: read_stats(&row, month),
        };
        listed.entry(row["id"].parse()?).or_insert((listing, row));
    }
    let last = |id: &u32| histories.get(id)?.months.last().map(|(_, listing)| listing);
    let mut followers = Vec::new();
    for id in histories.keys().filter(|id| !listed.contains_key(id)) {
        let Some(own) = last(id) else { continue };
        let is_namesake = |other: &Listing| {
            (&other.name, &other.version, other.stats.get(Stat::CombatLevel))
                == (&own.name, &own.version, own.stats.get(Stat::CombatLevel))
        };
        let twin = listed.iter().find(|(other, _)| last(other) == Some(own));
        let leader = twin.or_else(|| listed.iter().find(|(_, (other, _))| is_namesake(other)));
        // Else it follows the normal mode of its name and combat level, if that has only one line.
        let normal: Vec<_> = listed
            .iter()
            .filter(|(_, (other, _))| {
                other.name == own.name && other.level() == own.level() && other.mode().is_none()
            })
            .collect();
        let is_one = normal.windows(2).all(|pair| pair[0].1.0.stats == pair[1].1.0.stats);
        let leader = leader.or(normal.first().copied().filter(|_| is_one));
        followers.extend(leader.map(|(_, row)| (*id, row.clone())));
    }
    listed.extend(followers);
    for (id, (listing, row)) in listed {
        let history = histories.entry(id).or_default();
        history.months.push((month.to_owned(), listing));
        if let Some(released) = row["release_date"].get(..7) {
            history.released = released.to_owned();
        }
        if let (Some(slayer), Some(attributes)) = (row.get("slayer"), row.get("attributes")) {
            let words =
                (slayer == "1").then_some("slayer").into_iter().chain(attributes.split(", "));
            history.groups = words.collect::<Vec<_>>().join(" ").trim().to_lowercase();
        }
    }
    Ok(())
}

/// The cells after the ids, for each month in which a figure changed.
fn changes(history: &History) -> Vec<Vec<String>> {
    let (mut lines, mut before) = (Vec::new(), Stats::default());
    let Some((_, newest)) = history.months.last() else { return lines };
    for (month, listing) in history.months.iter().filter(|(_, listing)| !listing.stats.is_empty()) {
        if listing.stats == before {
            continue;
        }
        let mut names = history.months.iter().map(|(_, own)| &own.name);
        let was = names
            .find(|name| family_key(name) != family_key(&newest.name))
            .cloned()
            .unwrap_or_default();
        let mut cells =
            [&newest.name, &newest.version, &history.released, &history.groups, &was]
                .map(|cell| {
                    if lines.is_empty() {
                        cell.replace(char::is_control, " ")
                    } else {
                        String::new()
                    }
                })
                .to_vec();
        cells.push(month.clone());
        for stat in FIGURES {
            let value = listing.stats.value(stat);
            cells.push(if value == before.value(stat) {
                String::new()
            } else {
                value.map_or("-".into(), spelled)
            });
        }
        before = listing.stats.clone();
        lines.push(cells);
    }
    lines
}

/// The file's text, and the name and combat level of each monster that Old School had by 2013.
pub fn compile(folder: &Path) -> Result<(String, HashSet<(String, i64)>)> {
    let mut months = BTreeMap::new();
    for file in std::fs::read_dir(folder)? {
        let name = file?.file_name().to_string_lossy().into_owned();
        if let Some(month) =
            name.strip_prefix("old-school-").and_then(|rest| rest.strip_suffix(".csv"))
        {
            months.insert(month.to_owned(), folder.join(&name));
        }
    }
    let mut histories = BTreeMap::new();
    for (month, path) in &months {
        add_month(path, month, &mut histories)?;
    }
    let mut levels_by_line: HashMap<(String, String, Stats), HashSet<Option<i64>>> = HashMap::new();
    for (month, own) in histories.values().flat_map(|history| &history.months) {
        levels_by_line
            .entry((month.clone(), own.name.clone(), own.body()))
            .or_default()
            .insert(own.level());
    }
    for history in histories.values_mut() {
        mend(&mut history.months, |month, own| {
            levels_by_line[&(month.to_owned(), own.name.clone(), own.body())].len() > 1
        });
    }
    let (mut entries, mut classics) =
        (BTreeMap::<Vec<Vec<String>>, Vec<u32>>::new(), HashSet::new());
    for (id, history) in &histories {
        entries.entry(changes(history)).or_default().push(*id);
        for (_, listing) in
            history.months.iter().filter(|_| ("2000".."2014").contains(&history.released.as_str()))
        {
            classics.extend(
                listing
                    .stats
                    .whole(Stat::CombatLevel)
                    .map(|level| (family_key(&listing.name), level)),
            );
        }
    }
    let header =
        "ids name version released groups was from".split(' ').chain(FIGURES.map(Stat::column));
    let mut text = line(&header.map(String::from).collect::<Vec<_>>());
    for (lines, ids) in entries {
        for (number, cells) in lines.into_iter().enumerate() {
            text += &line(
                &[vec![if number == 0 { id_list(&ids) } else { String::new() }], cells].concat(),
            );
        }
    }
    Ok((text, classics))
}
