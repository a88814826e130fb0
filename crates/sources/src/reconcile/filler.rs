//! Values that fill a field and say nothing: a server's placeholders, and what was pasted onto
//! unrelated monsters of very different combat levels.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::index::Index;
use super::matching::{By, Links};
use crate::facts::{Fact, Facts};
use npcstat_core::messages::{Concern, Diagnostics, counted, listed};
use npcstat_core::oddness::{self, limits};
use npcstat_core::stats::{Row, Stat, StatSet, Stats, Tenths, Value, family_key};

const MELEE_LEVELS: StatSet = StatSet::of(&[Stat::Attack, Stat::Strength, Stat::Defence]);
/// From this combat level, levels of 1 are no design, unless the hitpoints explain it.
const LEVEL_ABOVE_ONES: i64 = 10;
/// From this one, even hitpoints do not.
const LEVEL_ABOVE_CRABS: i64 = 100;
/// The share of its monsters that a value must be far from, and the least number of them.
const STRAYS: (f64, f64) = (0.3, 3.0);
/// One number is often shared honestly, so it must also be on this share of all monsters.
const COMMON: f64 = 0.04;
const LEVELS_OF_ONE_NAME: usize = 12;
/// A value that this share of a filler's records have came with it.
const COMPANIONS: f64 = 0.9;

/// Values that are judged together.
struct Pattern {
    stats: StatSet,
    /// Honest sharers lie within this factor of each other in combat level.
    spread: f64,
}

const PATTERNS: [Pattern; 4] = [
    Pattern { stats: StatSet::of(&[Stat::Hitpoints, Stat::MaxHit]), spread: limits::SHARE_SEVERAL },
    Pattern { stats: StatSet::of(&[Stat::Hitpoints]), spread: limits::SHARE_ONE },
    Pattern { stats: StatSet::of(&[Stat::MaxHit]), spread: limits::SHARE_ONE },
    Pattern { stats: MELEE_LEVELS, spread: limits::SHARE_SEVERAL },
];

/// What is no evidence in one fact.
#[derive(Debug, Clone, Copy, Default)]
pub struct Vetted {
    /// Placeholders and filler.
    pub filler: StatSet,
    /// What nearly all records with the same filler have, and is probably their default.
    pub companions: StatSet,
    /// Levels of 1 on a strong monster, with some of the others absent.
    pub ones: StatSet,
}

impl Vetted {
    pub fn all(self) -> StatSet {
        self.filler | self.companions | self.ones
    }
}

/// A fact, and one monster that it is about.
#[derive(Clone, Copy)]
struct Member {
    fact: usize,
    family: u64,
    level: i64,
}

/// Each family counts once, however many ids and levels it has.
fn weighed(members: &[Member]) -> Vec<(i64, f64)> {
    let mut distinct: Vec<(u64, i64)> = members.iter().map(|one| (one.family, one.level)).collect();
    distinct.sort_unstable();
    distinct.dedup();
    let families = distinct.chunk_by(|a, b| a.0 == b.0);
    let mut weighed: Vec<_> = families
        .flat_map(|family| family.iter().map(|(_, level)| (*level, 1.0 / family.len() as f64)))
        .collect();
    weighed.sort_by_key(|(level, _)| *level);
    weighed
}

fn weight(monsters: &[(i64, f64)]) -> f64 {
    monsters.iter().map(|(_, weight)| weight).sum()
}

impl Pattern {
    /// Those of a group, which shares `values`, for whom they are filler.
    fn filled(&self, values: &Stats, group: &[Member], all_families: f64) -> Vec<Member> {
        let mut witnesses = group.to_vec();
        let common = COMMON / self.stats.len().pow(3) as f64 * all_families;
        let is_common = |monsters: &Vec<(i64, f64)>| weight(monsters) >= common;
        let monsters = (witnesses.len() as f64 >= common).then(|| weighed(&witnesses));
        if monsters.filter(is_common).is_some_and(|monsters| self.is_astray(values, &monsters)) {
            return group.to_vec();
        }
        // One name is enough, if its monsters have many combat levels and all the same pair.
        witnesses.retain(|_| self.stats.len() == 2);
        witnesses.sort_unstable_by_key(|one| (one.family, one.level));
        witnesses.dedup_by_key(|one| (one.family, one.level));
        let is_pasted = |family: &&[Member]| {
            family.len() >= LEVELS_OF_ONE_NAME
                && self.is_astray(
                    values,
                    &family.iter().map(|one| (one.level, 1.0)).collect::<Vec<_>>(),
                )
        };
        let families: HashSet<u64> = witnesses
            .chunk_by(|a, b| a.family == b.family)
            .filter(is_pasted)
            .map(|family| family[0].family)
            .collect();
        group.iter().copied().filter(|one| families.contains(&one.family)).collect()
    }

    /// Whether enough of the monsters that share the values are far apart, and ill-suited to them.
    fn is_astray(&self, values: &Stats, monsters: &[(i64, f64)]) -> bool {
        let (mut first, mut inside, mut most) = (0, 0.0, 0.0_f64);
        for (level, weight) in monsters {
            inside += weight;
            while oddness::levels_apart(monsters[first].0, *level) > self.spread {
                inside -= monsters[first].1;
                first += 1;
            }
            most = most.max(inside);
        }
        let is_misfit = |level: i64| {
            self.stats.iter().any(|stat| {
                values.get(stat).is_some_and(|value| !oddness::is_usual(stat, value, level))
            })
        };
        let misfits: f64 =
            monsters.iter().filter(|(level, _)| is_misfit(*level)).map(|(_, weight)| weight).sum();
        let (families, enough) =
            (weight(monsters), (STRAYS.0 * weight(monsters)).max(STRAYS.1) - 1e-6);
        // A pair that fits hardly any of them needs no spread to show it.
        let fits_none = self.stats.len() > 1
            && misfits >= (0.8 * families).max(8.0)
            && families - most >= STRAYS.1;
        fits_none || families - most >= enough && misfits >= enough
    }
}

/// Levels of 1 on a strong monster, and bonuses of 0 where there are no levels either.
fn placeholders(fact: &Fact, combat_level: i64) -> Vetted {
    let (stats, mut vetted) = (&fact.stats, Vetted::default());
    let levels = stats.keys() & StatSet::LEVELS;
    let by_hitpoints = stats.whole(Stat::Hitpoints).unwrap_or(0) / 4;
    let is_strong = combat_level >= LEVEL_ABOVE_ONES
        && (combat_level >= LEVEL_ABOVE_CRABS
            || !(by_hitpoints..by_hitpoints + 3).contains(&combat_level));
    if is_strong && levels.iter().all(|stat| stats.whole(stat) == Some(1)) {
        match levels | fact.removed & StatSet::LEVELS {
            given if given.covers(MELEE_LEVELS) => vetted.filler = levels,
            given if given.len() >= 3 => vetted.ones = levels,
            _ => {}
        }
    }
    let bonuses = stats.keys() & Stat::bonuses().collect::<StatSet>();
    if vetted.filler.covers(levels)
        && bonuses.len() >= 3
        && bonuses.iter().all(|stat| stats.whole(stat) == Some(0))
    {
        vetted.filler |= bonuses;
    }
    vetted
}

fn mark_companions(facts: &[Fact], group: &[Member], vetted: &mut [Vetted]) {
    for stat in [Stat::Style, Stat::AttackSpeed] {
        let value = |member: &Member| facts[member.fact].stats.value(stat).map(Value::plain);
        let mut counts: HashMap<Value, usize> = HashMap::new();
        group.iter().filter_map(value).for_each(|value| *counts.entry(value).or_default() += 1);
        let is_shared = |value: Value| counts[&value] as f64 >= COMPANIONS * group.len() as f64;
        for member in group.iter().filter(|member| value(member).is_some_and(is_shared)) {
            if !vetted[member.fact].filler.is_empty() {
                vetted[member.fact].companions |= stat;
            }
        }
    }
}

/// As [`vet`], for facts that have been linked to rows. One that matches none speaks for itself.
pub(crate) fn vet_linked(
    source: &Facts,
    index: &Index<'_>,
    links: &Links<'_>,

    report: &mut Diagnostics,
) -> Vec<Vetted> {
    // Rows found by name and level are alike, and one stands for all.
    let found = links.found.iter().flat_map(|link| {
        let rows = if link.by == By::Name { link.rows } else { &link.rows[..1] };
        rows.iter().map(|at| (link.fact, index.rows[*at]))
    });
    let missed: Vec<(usize, Row)> =
        links.missed.iter().map(|(at, _)| (*at, source.facts[*at].row())).collect();
    vet(source, found.chain(missed.iter().map(|(at, row)| (*at, row))), report)
}

/// Judges each fact of a source. `subjects` are the rows that each fact is about.
pub fn vet<'r>(
    source: &Facts,
    subjects: impl Iterator<Item = (usize, &'r Row)>,

    report: &mut Diagnostics,
) -> Vec<Vetted> {
    let facts = &source.facts;
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let member = |(fact, row): (usize, &Row)| {
        let level = row
            .combat_level()
            .filter(|level| *level > 0)
            .or(facts[fact].stats.whole(Stat::CombatLevel));
        let family =
            row.name.as_deref().map_or(fact as u64, |name| hasher.hash_one(family_key(name)));
        // A table from `estimate` has been through this already.
        let is_new = facts[fact].provenance.is_none();
        Some(Member { fact, family, level: level.filter(|level| *level > 0 && is_new)? })
    };
    let members: Vec<Member> = subjects.filter_map(member).collect();
    let mut vetted = vec![Vetted::default(); facts.len()];
    if source.is_server {
        let mut lowest: BTreeMap<usize, i64> = BTreeMap::new();
        members.iter().for_each(|one| {
            _ = lowest
                .entry(one.fact)
                .and_modify(|level| *level = one.level.min(*level))
                .or_insert(one.level)
        });
        lowest.iter().for_each(|(at, level)| vetted[*at] = placeholders(&facts[*at], *level));
        let unset = lowest
            .keys()
            .map(|at| vetted[*at].all() | facts[*at].removed)
            .filter(|stats| !stats.is_empty());
        let (count, stats) =
            unset.fold((0, StatSet::default()), |(count, all), stats| (count + 1, all | stats));
        if count > 0 {
            report.add(
                Concern::Filler,
                format!(
                    "set aside the server's placeholders for {} in {}",
                    listed(stats.groups()),
                    counted(count, "record")
                ),
            );
        }
    }

    let all_families = members.iter().map(|one| one.family).collect::<HashSet<_>>().len() as f64;
    for pattern in
        PATTERNS.iter().filter(|pattern| source.is_server || pattern.stats != MELEE_LEVELS)
    {
        let numbers = |one: &Member| -> [Option<Tenths>; 3] {
            let mut numbers = pattern.stats.iter().map(|stat| facts[one.fact].stats.get(stat));
            std::array::from_fn(|_| numbers.next().flatten())
        };
        let mut holders = members.clone();
        holders.retain(|one| {
            (facts[one.fact].stats.keys() - vetted[one.fact].filler).covers(pattern.stats)
        });
        holders.sort_by_cached_key(numbers);
        let (mut found, mut records) = (Vec::new(), 0);
        for group in holders
            .chunk_by(|a, b| numbers(a) == numbers(b))
            .filter(|group| group.len() > STRAYS.1 as usize)
        {
            let values = facts[group[0].fact].stats.only(pattern.stats);
            let group = &pattern.filled(&values, group, all_families);
            if group.is_empty() {
                continue;
            }
            // A value that suits one of its record's monsters is no filler there, whoever shares it.
            let mut unsuited: HashMap<usize, StatSet> = HashMap::new();
            for member in group {
                let odd: StatSet = values
                    .keys()
                    .iter()
                    .filter(|stat| {
                        values
                            .get(*stat)
                            .is_some_and(|value| !oddness::is_usual(*stat, value, member.level))
                    })
                    .collect();
                let own = unsuited.entry(member.fact).or_insert(odd);
                *own = *own & odd;
            }
            // In a table, a pasted pair that happens to suit its monster is still only a pasted pair.
            if pattern.stats.len() == 2 && !source.is_server {
                unsuited.values_mut().for_each(|stats| *stats = pattern.stats);
            }
            for (fact, mut stats) in unsuited.into_iter().filter(|(_, stats)| !stats.is_empty()) {
                records += usize::from(!vetted[fact].filler.covers(stats));
                if stats.contains(Stat::MaxHit) {
                    stats |= StatSet::HITS;
                }
                vetted[fact].filler |= facts[fact].stats.keys() & stats;
            }
            if pattern.stats.len() == 2 {
                mark_companions(facts, group, &mut vetted);
            }
            found.push(
                values
                    .values()
                    .map(|(stat, value)| format!("{stat} {value}"))
                    .collect::<Vec<_>>()
                    .join(" with "),
            );
        }
        if records > 0 {
            let more = (found.len() > 4).then(|| format!("{} more", found.len() - 4));
            let message = format!(
                "set aside as filler in {}, as monsters of very different combat levels share it: {}",
                counted(records, "record"),
                listed(found.into_iter().take(4).chain(more))
            );
            report.add(Concern::Filler, message);
        }
    }
    vetted
}
