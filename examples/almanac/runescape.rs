//! RuneScape's figures up to 2012, by the agreement of public servers and the wiki of the time.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::styles::{self, Signs};
use super::{Result, id_list, line, spelled, unpack};
use npcstat::{Bestiary, EstimatedRow, Job, Kind, Stat, Stats, Style};
use npcstat_core::oddness;
use npcstat_core::stats::{Value, family_key, label_fits};
use npcstat_engine::loader::Loader;
use npcstat_engine::workspace::project::Project;
use npcstat_engine::workspace::{Choice, Site, Workspace};
use npcstat_sources::almanac::{CACHED, WITNESSED};

/// Each witness with its year and its sources. Forks of one base copy each other, so they are one
/// witness. A tie goes to the earlier in a list.
const WITNESSES: [(&str, u16, &[&str]); 5] = [
    ("void", 2011, &["void", "wiki"]),
    ("matrix", 2012, &["novite", "nova", "darkan", "matrix718"]),
    ("lostcity", 2004, &["lostcity"]),
    ("pi", 2006, &["luna", "2006scape", "cspro", "pi"]),
    ("2009scape", 2009, &["2009scape"]),
];
/// A name has one figure at combat levels this many times apart only if somebody pasted it.
const LEVELS_OF_A_PASTE: f64 = 1.5;

const FEW_LEVELS: usize = 4;

/// A name as a key, a combat level and a stat.
type Subject = (String, i64, Stat);
type Testimony = BTreeMap<Subject, Value>;

fn are_equal(a: Value, b: Value) -> bool {
    a.number().zip(b.number()).map_or(a == b, |(a, b)| a.x10().abs_diff(b.x10()) < 10)
}

/// The commonest value, and the earliest of those.
fn commonest(values: &[Value]) -> Option<Value> {
    let votes = |value: &Value| values.iter().filter(|other| are_equal(*value, **other)).count();
    values.iter().rev().copied().max_by_key(votes)
}

/// The monsters of one source, with only the values that an audit would believe as facts.
fn read(source: &str, data: &Path, scratch: &Path) -> Result<Vec<EstimatedRow>> {
    let cache = data.join("rs727/cache");
    let table = match source {
        "novite" => data.join("levels/rs727-facts.csv"),
        "wiki" => {
            // The script that made it joined some pages to the wrong NPCs.
            let (npcs, path) = (Bestiary::open(&cache)?, scratch.join("wiki.csv"));
            let mut text = String::from("id,lifepoints\n");
            for row in
                csv::Reader::from_path(data.join("almanac/runescape-2011-wiki.csv"))?.deserialize()
            {
                let row: HashMap<String, String> = row?;
                let Some(npc) = npcs.get(row["id"].parse()?) else { continue };
                let is_named = label_fits(&row["key"], npc.name.as_deref().unwrap_or_default());
                if is_named && row["combat_level"].parse().ok() == npc.combat_level() {
                    text += &format!("{},{}\n", row["id"], row["lifepoints"]);
                }
            }
            std::fs::write(&path, text)?;
            path
        }
        server => {
            let has_own_levels = ["2006scape", "cspro", "pi", "lostcity"].contains(&server);
            let cache = if server == "luna" { data.join("legacy/rs317") } else { cache };
            let project = Project {
                cache: (!has_own_levels).then_some(cache),
                almanac: Some(false),
                ..Project::default()
            };
            let (site, loader) = (
                Site::find(&unpack(data, server, scratch)?, &project, "--server")?,
                &mut Loader::default(),
            );
            return Ok(Workspace::open_with_evidence(site, loader)?
                .plan(Choice::default(), &mut loader.report)?
                .rows);
        }
    };
    Ok(Job::new().cache(cache).facts(table).almanac(false).run()?.rows)
}

/// Where one name has the same figure at very different combat levels, somebody pasted it. Among a
/// few levels it stays with the one that it suits best. Among many, nobody can tell whose it was.
fn drop_pastes(testimony: &mut Testimony) {
    let mut levels: HashMap<(String, Stat, Value), Vec<i64>> = HashMap::new();
    for ((name, level, stat), value) in testimony.iter() {
        levels.entry((name.clone(), *stat, *value)).or_default().push(*level);
    }
    let apart = |a: i64, b: i64| (a.max(b) + 8) as f64 / (a.min(b) + 8) as f64;
    testimony.retain(|(name, level, stat), value| {
        let (levels, Some(number)) = (&levels[&(name.clone(), *stat, *value)], value.number())
        else {
            return true;
        };
        let misfit =
            |level: &&i64| (oddness::typical(*stat, **level) - number.to_f64()).abs() as i64;
        let owner = levels.iter().min_by_key(misfit).unwrap_or(level);
        apart(levels[0], levels[levels.len() - 1]) <= LEVELS_OF_A_PASTE
            || levels.len() <= FEW_LEVELS && owner == level
    });
}

fn testimony_of(sources: &[&str], data: &Path, scratch: &Path) -> Result<Testimony> {
    let mut votes: BTreeMap<Subject, Vec<Value>> = BTreeMap::new();
    for source in sources {
        let mut by_subject: BTreeMap<Subject, Vec<Value>> = BTreeMap::new();
        for estimated in read(source, data, scratch)? {
            let row = estimated.row();
            let (Some(name), Some(level)) = (&row.name, row.combat_level()) else { continue };
            // Darkan's style is the reach of an NPC's script, and not how it attacks.
            for stat in
                WITNESSED.into_iter().filter(|stat| *stat != Stat::Style || *source != "darkan")
            {
                // A record may borrow another monster's attacks, so its own levels must have that style.
                let has_style = row.stats.style().is_some_and(|style| {
                    estimated.guessed().contains(style.power())
                        || row.stats.whole(style.power()) > Some(1)
                        || level < 10
                });
                if estimated.origin(stat).is_some_and(|origin| origin.kind() == Kind::Fact)
                    && (stat != Stat::Style || has_style)
                {
                    by_subject
                        .entry((family_key(name), level, stat))
                        .or_default()
                        .extend(row.stats.value(stat).map(Value::plain));
                }
            }
        }
        let mut own: Testimony = by_subject
            .into_iter()
            .filter_map(|(subject, values)| Some((subject, commonest(&values)?)))
            .collect();
        drop_pastes(&mut own);
        for (subject, value) in own {
            votes.entry(subject).or_default().push(value);
        }
    }
    Ok(votes
        .into_iter()
        .filter_map(|(subject, values)| Some((subject, commonest(&values)?)))
        .collect())
}

/// The figure that most witnesses give, and their places in [`WITNESSES`].
fn verdict(
    subject: &Subject,
    all: &[Testimony],
    left_out: Option<usize>,
) -> Option<(Value, Vec<usize>)> {
    let heard = (0..all.len()).filter(|at| Some(*at) != left_out);
    let said: Vec<(usize, Value)> =
        heard.filter_map(|at| Some((at, *all[at].get(subject)?))).collect();
    // The game changed, so two witnesses of its last years outvote any number of earlier ones.
    let values_since = |year| {
        said.iter()
            .filter(|(at, _)| WITNESSES[*at].1 >= year)
            .map(|(_, value)| *value)
            .collect::<Vec<_>>()
    };
    let late =
        Some(values_since(2011)).filter(|values| matches!(values[..], [a, b] if are_equal(a, b)));
    let value = commonest(&late.unwrap_or_else(|| values_since(0)))?;
    let witnesses: Vec<usize> =
        said.iter().filter(|(_, own)| are_equal(*own, value)).map(|(at, _)| *at).collect();
    // Alone, an odd number is likelier a misreading or a custom boss.
    let is_believable = value
        .number()
        .is_some_and(|number| oddness::scale_fault(subject.2, number, subject.1).is_none());
    (witnesses.len() > 1 || is_believable).then_some((value, witnesses))
}

/// Prints how often the other witnesses, and the bare estimate, come within 10% of each one's hitpoints.
fn leave_each_out(all: &[Testimony], guesses: &BTreeMap<Subject, Value>) {
    let is_near = |a: Value, b: Value| {
        a.number().zip(b.number()).is_some_and(|(a, b)| 10 * (a.x10() - b.x10()).abs() <= b.x10())
    };
    println!("witness\tmonsters\tthe others\tthe bare guess");
    for (at, testimony) in all.iter().enumerate() {
        let (mut count, mut others, mut guessed) = (0, 0, 0);
        for (subject, guess) in guesses {
            if let (Some(own), Some((figure, _))) =
                (testimony.get(subject), verdict(subject, all, Some(at)))
            {
                count += 1;
                others += usize::from(is_near(figure, *own));
                guessed += usize::from(is_near(*guess, *own));
            }
        }
        println!(
            "{}\t{count}\t{}%\t{}%",
            WITNESSES[at].0,
            100 * others / count.max(1),
            100 * guessed / count.max(1)
        );
    }
}

/// Jagex's own life points, for the fights of the Dominion Tower that have one NPC and no twist.
fn dominion(data: &Path, cache: &Bestiary) -> Result<Testimony> {
    let mut testimony = Testimony::new();
    for row in
        csv::Reader::from_path(data.join("almanac/runescape-727-dominion.csv"))?.deserialize()
    {
        let row: HashMap<String, String> = row?;
        let npc = row["ids"].parse().ok().and_then(|id| cache.get(id));
        let health = npcstat::Tenths::from_x10(row["lifepoints"].parse()?);
        let Some((name, level @ 1..)) =
            npc.and_then(|npc| npc.name.clone().zip(npc.combat_level()))
        else {
            continue;
        };
        if !row["fight"].starts_with("Special") && !row["fight"].contains('+') {
            testimony.insert((family_key(&name), level, Stat::Hitpoints), Value::Number(health));
        }
    }
    Ok(testimony)
}

/// The style of each name and combat level in Darkan.
fn reaches(data: &Path, scratch: &Path) -> Result<HashMap<(String, i64), Style>> {
    let mut reaches = HashMap::new();
    for estimated in read("darkan", data, scratch)? {
        let row = estimated.row();
        if let (Some(name), Some(level), Some(style), true) =
            (&row.name, row.combat_level(), row.stats.style(), estimated.monster.style_is_reach)
        {
            reaches.insert((family_key(name), level), style);
        }
    }
    Ok(reaches)
}

/// The ids of one name and combat level, by what the cache has for them. An id for which it has
/// no bonus goes with the commonest that has some.
fn by_bonuses(cache: &Bestiary, ids: &[u32]) -> Vec<(Stats, Vec<u32>)> {
    let mut groups: Vec<(Stats, Vec<u32>)> = Vec::new();
    for (id, row) in ids.iter().filter_map(|id| Some((*id, cache.get(*id)?))) {
        let own = row.stats.only(&CACHED[..]);
        match groups.iter_mut().find(|(stats, _)| *stats == own) {
            Some((_, ids)) => ids.push(id),
            None => groups.push((own, vec![id])),
        }
    }
    groups.sort_by_key(|(stats, ids)| std::cmp::Reverse((stats.has_bonuses(), ids.len())));
    if groups[0].0.has_bonuses() {
        let bare: Vec<_> = groups.extract_if(.., |(stats, _)| !stats.has_bonuses()).collect();
        groups[0].1.extend(bare.into_iter().flat_map(|(_, ids)| ids));
        groups[0].1.sort_unstable();
    }
    groups
}

fn label(witness: usize) -> String {
    format!("{}:{}", WITNESSES[witness].0, WITNESSES[witness].1)
}

/// `in_old_school` has the monsters that are not counted in the printed scores.
pub fn compile(data: &Path, in_old_school: &HashSet<(String, i64)>) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let all = WITNESSES
        .iter()
        .map(|(_, _, sources)| testimony_of(sources, data, scratch.path()))
        .collect::<Result<Vec<_>>>()?;
    let (mut entries, mut guesses) = (BTreeMap::<(String, i64), Vec<u32>>::new(), BTreeMap::new());
    for estimated in Job::new().cache(data.join("rs727/cache")).almanac(false).run()?.rows {
        let row = estimated.row();
        let (Some(name), Some(level), Some(id)) = (&row.name, row.combat_level(), row.id) else {
            continue;
        };
        entries.entry((name.clone(), level)).or_default().push(id);
        if !in_old_school.contains(&(family_key(name), level)) {
            guesses.extend(
                row.stats
                    .value(Stat::Hitpoints)
                    .map(|guess| ((family_key(name), level, Stat::Hitpoints), guess)),
            );
        }
    }
    leave_each_out(&all, &guesses);

    let mut header = ["ids", "name", "combat_level"].map(String::from).to_vec();
    header.extend(WITNESSED.iter().flat_map(|stat| [stat.to_string(), format!("{stat}_by")]));
    header.push("cached".into());
    let (cache, later) =
        (Bestiary::open(data.join("rs727/cache"))?, Bestiary::open(data.join("wild/rs3-2024"))?);
    let (jagex, reaches) = (dominion(data, &cache)?, reaches(data, scratch.path())?);
    let mut text = line(&header);
    for ((name, level), ids) in entries.into_iter().filter(|((name, _), _)| !name.trim().is_empty())
    {
        let subject = |stat| (family_key(&name), level, stat);
        for (cached, ids) in by_bonuses(&cache, &ids) {
            let mut cells = vec![id_list(&ids), name.clone(), level.to_string()];
            for stat in [Stat::Hitpoints, Stat::MaxHit] {
                let of_servers = verdict(&subject(stat), &all, None).map(|(value, by)| {
                    (value, by.into_iter().map(label).collect::<Vec<_>>().join(" "))
                });
                // A fight's total is a multiple of its NPC's health where that is fought more than once.
                let is_total = |total: &&Value| {
                    let own = of_servers.as_ref().and_then(|(value, _)| value.number());
                    own.zip(total.number()).is_some_and(|(own, total)| {
                        [2, 3].map(|times| times * own.x10()).contains(&total.x10())
                    })
                };
                let (value, by) = jagex
                    .get(&subject(stat))
                    .filter(|total| !is_total(total))
                    .map(|value| (*value, "jagex:2011".into()))
                    .or(of_servers)
                    .unzip();
                cells.extend([value.map(spelled).unwrap_or_default(), by.unwrap_or_default()]);
            }
            let said =
                |at: usize| Some((label(at), all[at].get(&subject(Stat::Style))?.styles()?.main));
            let signs = Signs {
                servers: (0..all.len()).filter_map(said).collect(),
                reach: reaches.get(&(family_key(&name), level)).copied(),
                later: styles::later(&later, &ids, &name),
                cached: &cached,
                level,
            };
            let (styles, by) = signs.styles().unzip();
            cells.extend([
                styles.map(|own| spelled(Value::Styles(own))).unwrap_or_default(),
                by.unwrap_or_default().join(" "),
            ]);
            let figures =
                CACHED.map(|stat| cached.get(stat).map_or("-".into(), |value| value.to_string()));
            cells.push(figures.join(" ").trim_end_matches([' ', '-']).to_owned());
            text += &line(&cells);
        }
    }
    Ok(text)
}
