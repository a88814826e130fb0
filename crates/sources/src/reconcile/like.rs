//! Rows of corrections that stand for a real monster: by its own name, or through the column `like`.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use npcstat_core::error::{Error, Result};
use npcstat_core::messages::listed;
use npcstat_core::oddness::limits;
use npcstat_core::stats::{Kind, Origin, Row, Stat, StatSet, Stats, name_key};
use npcstat_decoders::Game;

use super::monster::replaced;
use super::{Claim, Monster, lookup, real};
use crate::almanac::{self, Month, Period};
use crate::facts::{Fact, Facts};

/// The server's own time, and then each game as it last was.
fn periods(own: Period) -> [Period; 3] {
    let last = |game, month| Period { game: Some(game), month, is_given: false };
    [own, last(Game::OldSchool, almanac::LATEST), last(Game::RuneScape, Month::end_of(2012))]
}

/// All that the almanac has for a monster at one time, if that is enough to fight it.
fn figures(period: Period, monster: &Row) -> Option<Stats> {
    let (reading, mut stats) =
        (period.look_up(monster, None), monster.stats.only(Stat::CombatLevel));
    reading
        .figures
        .iter()
        .map(|(own, _)| own)
        .chain(&reading.remake)
        .for_each(|own| stats.fill(own));
    stats.set(Stat::Size, reading.size);
    stats.has(Stat::Hitpoints).then_some(stats)
}

/// The figures of the real monster with this name or id. `level` picks among namesakes.
fn model(text: &str, level: Option<i64>, rosters: &[(Period, Vec<Row>)]) -> Result<Stats, String> {
    let (id, key) = (text.trim().parse().ok(), name_key(text));
    for (period, roster) in rosters {
        let mut by_level = BTreeMap::new();
        for row in roster.iter().filter(|row| {
            if id.is_some() { row.id == id } else { row.name_key().as_ref() == Some(&key) }
        }) {
            if let Some(stats) = figures(*period, row) {
                by_level.entry(row.combat_level()).or_insert((row.id.unwrap_or_default(), stats));
            }
        }
        if let Some((_, stats)) =
            by_level.get(&level).or(by_level.values().next().filter(|_| by_level.len() == 1))
        {
            return Ok(stats.clone());
        }
        if !by_level.is_empty() {
            let each = by_level
                .iter()
                .map(|(level, (id, _))| format!("{id} (level {})", level.unwrap_or(0)));
            return Err(format!(
                "several monsters are called {text}; put one's id under like, of {}",
                listed(each)
            ));
        }
    }
    let all: Vec<Row> = rosters.iter().flat_map(|(_, roster)| roster.clone()).collect();
    Err(match lookup::find(&all, text) {
        Ok(found) => format!(
            "the almanac has no figures for \"{text}\"; give a whole name, such as {}",
            all[found[0][0]].name.as_deref().unwrap_or_default()
        ),
        Err(error) => error.to_string(),
    })
}

/// Gives each row with `like` the values of its model that it has no cell for, and the row of a
/// real monster that the server lacks its combat level.
pub(super) fn resolve<'a>(
    all: &[Monster],
    sources: &'a [Facts],
    period: Option<Period>,
) -> Result<Cow<'a, [Facts]>> {
    let like = |fact: &Fact| fact.tuning.as_ref()?.like.clone();
    let is_bare = |fact: &Fact| {
        fact.ids.len() == 1 && !fact.names.is_empty() && !fact.stats.has(Stat::CombatLevel)
    };
    if !sources
        .iter()
        .flat_map(|source| &source.facts)
        .any(|fact| like(fact).is_some() || is_bare(fact))
    {
        return Ok(sources.into());
    }
    let known: HashSet<u32> = all
        .iter()
        .filter(|own| own.row.name.is_some() || own.row.combat_level().is_some())
        .filter_map(|own| own.row.id)
        .collect();
    let rosters = std::cell::LazyCell::new(|| {
        period.into_iter().flat_map(periods).map(|own| (own, own.roster())).collect::<Vec<_>>()
    });
    let mut sources = sources.to_vec();
    for fact in sources.iter_mut().flat_map(|source| &mut source.facts) {
        let is_new = matches!(fact.ids[..], [id] if !known.contains(&id)) && !fact.names.is_empty();
        let Some(text) = like(fact) else {
            if is_new && is_bare(fact) {
                let own = fact.row();
                let real = rosters
                    .iter()
                    .flat_map(|(_, roster)| roster)
                    .find(|real| real.id == own.id && real.name_key() == own.name_key());
                fact.stats.set_whole(Stat::CombatLevel, real.and_then(Row::combat_level));
            }
            continue;
        };
        if period.is_none() {
            return Err(Error::at(&fact.place, "like needs the almanac; leave out --no-almanac"));
        }
        let mut stats = model(&text, fact.stats.whole(Stat::CombatLevel), &rosters)
            .map_err(|why| Error::at(&fact.place, why))?;
        stats.remove(fact.kept | fact.removed | replaced(&fact.accepted));
        // These are the cache's, for an NPC that it has.
        if !is_new {
            stats.remove(StatSet::from(Stat::CombatLevel) | Stat::Size);
        }
        if fact.stats.has(Stat::MaxHit) {
            stats.remove(StatSet::HITS);
        }
        if let Some(styles) = fact.stats.styles() {
            stats.restyle(styles);
        }
        let own = fact.stats.keys();
        fact.stats.fill(&stats);
        fact.tuning.get_or_insert_default().liked = fact.stats.keys() - own;
    }
    Ok(sources.into())
}

/// A new monster that the real game has gets its figures, however new it is. A designed boss attacks first.
pub(super) fn complete(monster: &mut Monster, sources: &[Facts], period: Option<Period>) {
    let mut known = period
        .into_iter()
        .flat_map(periods)
        .filter_map(|own| Some((own, figures(own, &monster.row)?)));
    if let Some((period, stats)) = known.next() {
        real::attach(std::slice::from_mut(monster), period, StatSet::default());
        let origin = Origin { kind: Kind::Almanac, game: period.game, place: None };
        return monster.claims.push(Claim::plain(stats.only(Stat::Size), origin));
    }
    let mut rows = sources
        .iter()
        .flat_map(|source| &source.facts)
        .filter(|fact| fact.ids.first() == monster.row.id.as_ref());
    let has_kill_time =
        rows.any(|fact| fact.tuning.as_ref().is_some_and(|tuning| tuning.kill_time.is_some()));
    if let Some(origin) = monster
        .origins
        .get(Stat::CombatLevel)
        .cloned()
        .filter(|_| has_kill_time || monster.row.combat_level() >= Some(limits::BOSS_LEVEL))
    {
        let mut stats = Stats::default();
        stats.set_whole(Stat::Aggressive, 1);
        monster.take(&stats, origin);
    }
}
