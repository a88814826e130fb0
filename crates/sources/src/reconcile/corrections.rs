//! Corrections, which are used as they are, and so must each be clear.

use std::collections::{BTreeMap, HashMap};

use super::index::Index;
use super::matching::By;
use super::{Adjustment, Claim, Monster};
use crate::facts::tuning::Group;

use super::monster::replaced;
use crate::facts::{Fact, Facts};
use npcstat_core::error::{Result, refuse};
use npcstat_core::messages::Diagnostics;
use npcstat_core::stats::{Kind, Row, Stat, StatSet, Value};

const FAULTS_SHOWN: usize = 20;

fn removals(fact: &Fact) -> StatSet {
    // A hit that is wrong is wrong under either of its names.
    if fact.removed.contains(Stat::MaxHit) {
        fact.removed | (StatSet::HITS - fact.stats.keys())
    } else {
        fact.removed
    }
}

fn factor(fact: &Fact, stat: Stat) -> Option<f64> {
    fact.tuning.as_ref()?.factors.iter().find(|(own, _)| *own == stat).map(|(_, factor)| *factor)
}

fn kill_time(fact: &Fact) -> Option<crate::facts::tuning::KillTime> {
    fact.tuning.as_ref()?.kill_time
}

fn said(fact: &Fact) -> StatSet {
    let changed: StatSet =
        fact.tuning.iter().flat_map(|tuning| &tuning.factors).map(|(stat, _)| *stat).collect();
    (fact.stats.keys() - fact.guessed())
        | fact.removed
        | fact.kept
        | replaced(&fact.accepted)
        | changed
}

fn disagreement(a: &Fact, b: &Fact) -> Option<&'static str> {
    let word = |fact: &Fact, stat| (fact.stats.value(stat).map(Value::plain), factor(fact, stat));
    let stat = (said(a) & said(b)).iter().find(|stat| word(a, *stat) != word(b, *stat));
    stat.map(Stat::column)
        .or(kill_time(a).zip(kill_time(b)).filter(|(a, b)| a != b).map(|_| "kill_time"))
}

/// How a row of corrections picks its monsters, the most particular way first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pick {
    Id,
    Name,
    Group,
}

/// A row that is about a monster. Of two that pick in the same way, the one with fewer monsters wins.
#[derive(Clone, Copy)]
pub(super) struct Assigned<'f> {
    rank: (Pick, usize),
    fact: &'f Fact,
}

pub(super) type Corrected<'f> = BTreeMap<usize, Vec<Assigned<'f>>>;

/// The monsters that rows with a new id, a name and a combat level describe. A record of ours may be
/// all that is known of one, so this also returns the place of a monster that has only the id.
pub(super) fn new_monsters(all: &[Monster], sources: &[Facts]) -> Vec<(Option<usize>, Monster)> {
    let mut new: Vec<(Option<usize>, Monster)> = Vec::new();
    let described = sources
        .iter()
        .flat_map(|source| &source.facts)
        .filter(|fact| fact.provenance.is_none() && !fact.names.is_empty());
    let described: Vec<&Fact> = described
        .filter(|fact| fact.ids.len() == 1 && fact.stats.whole(Stat::CombatLevel) > Some(0))
        .collect();
    let places = all
        .iter()
        .enumerate()
        .filter(|_| !described.is_empty())
        .map(|(at, monster)| (monster.row.id, at));
    let mut by_id: HashMap<Option<u32>, Option<usize>> =
        places.map(|(id, at)| (id, Some(at))).collect();
    for fact in described {
        let row = Row {
            stats: fact.stats.only(StatSet::from(Stat::CombatLevel) | Stat::Size),
            ..fact.row()
        };
        let at = match by_id.insert(row.id, None) {
            None => None,
            Some(Some(at))
                if all[at].row.name.is_none() && all[at].row.combat_level().is_none() =>
            {
                Some(at)
            }
            Some(_) => continue,
        };
        let game = all.iter().find_map(|monster| monster.game);
        new.push((
            at,
            Monster {
                game,
                is_new: true,
                ..Monster::cached(row, &fact.origin(Stat::CombatLevel, Kind::Fact), false)
            },
        ));
    }
    new
}

/// The monsters of a row with a group, or what is wrong with that row.
fn members(monsters: &[Monster], fact: &Fact, group: &Group) -> Result<Vec<usize>, &'static str> {
    if !fact.ids.is_empty() || !fact.names.is_empty() || fact.stats.has(Stat::CombatLevel) {
        return Err("a row with a group takes no id, name or combat level");
    }
    if !fact.removed.is_empty() || !fact.accepted.is_empty() {
        return Err("a row with a group takes values, changes and keep, and no other word");
    }
    let is_member = |at: &usize| {
        let monster = &monsters[*at];
        group.has(&monster.row, monster.groups, || {
            monster.as_settled().row.stats.whole(Stat::Hitpoints)
        })
    };
    Some((0..monsters.len()).filter(is_member).collect::<Vec<_>>())
        .filter(|found| !found.is_empty())
        .ok_or("its group picks no monster")
}

/// For each monster that has any, its corrections, the most particular first.
pub(super) fn assign<'f>(
    monsters: &[Monster],
    sources: &'f [Facts],
    report: &mut Diagnostics,
) -> Result<Corrected<'f>> {
    let (mut assigned, mut faults) = (Corrected::new(), Vec::new());
    if sources.iter().all(|source| source.facts.is_empty()) {
        return Ok(assigned);
    }
    let index = Index::new(
        monsters.iter().map(|monster| &monster.row),
        monsters.iter().find_map(|monster| monster.game),
    );
    for source in sources {
        let group_of = |at: usize| source.facts[at].tuning.as_ref()?.group.as_ref();
        let (links, mut picks) = (index.link(source, report), Vec::new());
        for (at, miss) in links.missed.iter().filter(|(at, _)| group_of(*at).is_none()) {
            match (monsters, &source.facts[..]) {
                // The one monster of the flags has no name to match.
                ([only], [_]) if only.row.id.is_none() && only.row.name.is_none() => {
                    picks.push((*at, Pick::Name, 0))
                }
                _ => faults.push(
                    index.explain_miss(&source.facts[*at], miss, faults.len() < FAULTS_SHOWN).1,
                ),
            }
        }
        for link in links.found.iter().filter(|link| group_of(link.fact).is_none()) {
            let fact = &source.facts[link.fact];
            let lost =
                fact.ids.iter().filter(|id| link.by == By::Id && index.with_id(**id).is_empty());
            faults.extend(lost.map(|id| format!("{}: NPC {id} matches nothing", fact.place)));
            picks.extend(link.rows.iter().map(|row| {
                (link.fact, if link.by == By::Id { Pick::Id } else { Pick::Name }, *row)
            }));
        }
        for (at, fact) in source.facts.iter().enumerate() {
            match group_of(at).map(|group| members(monsters, fact, group)) {
                Some(Ok(rows)) => picks.extend(rows.into_iter().map(|row| (at, Pick::Group, row))),
                Some(Err(why)) => faults.push(format!("{}: {why}", fact.place)),
                None => {}
            }
        }
        let mut counts = vec![0; source.facts.len()];
        picks.iter().for_each(|(at, ..)| counts[*at] += 1);
        for (at, pick, row) in picks {
            let (own, earlier) = (
                Assigned { rank: (pick, counts[at]), fact: &source.facts[at] },
                assigned.entry(row).or_default(),
            );
            let peers = earlier.iter().filter(|other| other.rank == own.rank);
            if let Some((other, what)) =
                peers.clone().find_map(|other| Some((other, disagreement(other.fact, own.fact)?)))
            {
                faults.push(format!(
                    "{} and {} disagree on the {what} of {}",
                    other.fact.place, own.fact.place, index.rows[row]
                ));
            }
            let covered =
                peers.fold(StatSet::default(), |covered, other| covered | said(other.fact));
            if covered.is_empty()
                || !covered.covers(said(own.fact))
                || !own.fact.accepted.is_empty()
                || kill_time(own.fact).is_some()
            {
                earlier.push(own);
            }
        }
    }
    faults.dedup();
    if !faults.is_empty() {
        let more = (faults.len() > FAULTS_SHOWN)
            .then(|| format!("and {} more", faults.len() - FAULTS_SHOWN));
        let list: String = faults
            .into_iter()
            .take(FAULTS_SHOWN)
            .chain(more)
            .map(|fault| format!("\n  {fault}"))
            .collect();
        refuse!("some corrections cannot be applied; mend or remove these lines:{list}");
    }
    assigned.values_mut().for_each(|own| own.sort_by_key(|one| one.rank));
    Ok(assigned)
}

/// `taken` are the stats that a more particular row speaks of.
fn claim(fact: &Fact, is_for_group: bool, taken: StatSet, has_fight: bool) -> Claim {
    let mut stats = fact.stats.clone();
    stats.remove(fact.guessed() | taken);
    // A combat level that picks the monster corrects nothing, and nor does the rest of an edited table.
    let may_echo = if fact.provenance.is_some() {
        stats.keys() - fact.corrected()
    } else {
        StatSet::default()
    };
    let factors = fact
        .tuning
        .iter()
        .flat_map(|tuning| &tuning.factors)
        .filter(|(stat, _)| !taken.contains(*stat));
    let mut changes: Vec<_> =
        factors.map(|(stat, factor)| (*stat, Adjustment::Times(*factor))).collect();
    if is_for_group {
        changes.extend(
            std::mem::take(&mut stats).values().map(|(stat, value)| (stat, Adjustment::To(value))),
        );
    }
    Claim {
        removed: removals(fact) - taken,
        kept: fact.kept - taken,
        accepted: fact.accepted.clone(),
        may_echo: may_echo | Stat::CombatLevel,
        is_for_group,
        changes,
        fight: fact
            .tuning
            .as_ref()
            .filter(|_| !has_fight)
            .and_then(|tuning| Some((tuning.kill_time?, tuning.who.into()))),
        ..Claim::of(Kind::Correction, fact, stats)
    }
}

/// Gives a monster its corrections. For each value, the most particular row wins.
pub(super) fn add(monster: &mut Monster, assigned: &[Assigned<'_>]) {
    let (mut taken, mut has_fight) = (StatSet::default(), false);
    for peers in assigned.chunk_by(|a, b| a.rank == b.rank) {
        let outranked = taken;
        for Assigned { rank: (pick, _), fact } in peers {
            let own = claim(fact, *pick == Pick::Group, outranked, has_fight);
            (taken, has_fight) = (taken | own.spoken_of(), has_fight || own.fight.is_some());
            monster.liked |=
                fact.tuning.as_ref().map(|tuning| tuning.liked - outranked).unwrap_or_default();
            monster.claims.push(own);
            monster.is_named |= *pick == Pick::Id || fact.stats.whole(Stat::CombatLevel) > Some(0);
        }
    }
}

pub(super) fn apply(monster: &mut Monster, claim: &Claim) {
    let mut stats = claim.stats.clone();
    let is_echo = |stat: Stat| {
        claim.may_echo.contains(stat)
            && monster.row.stats.value(stat).map(Value::plain)
                == claim.stats.value(stat).map(Value::plain)
    };
    stats.retain(|stat| !is_echo(stat));

    let removed = claim.removed - monster.origins.of_kind(Kind::Cache);
    if !removed.is_empty() {
        monster.drop_values(removed);
        let earlier = monster.removed.take().map(|earlier| earlier.0).unwrap_or_default();
        monster.removed = Some((removed | earlier, claim.origin.clone()).into());
    }
    monster.kept |= claim.kept;
    monster.set_aside.retain(|fact| !(removed | claim.kept).contains(fact.stat));
    monster.take(&stats, claim.origin.clone());
    if removed.meets(StatSet::HITS) || stats.keys().meets(StatSet::HITS) {
        monster.hit_source = None;
    }
}
