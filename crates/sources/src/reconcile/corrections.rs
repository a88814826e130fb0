//! Corrections, which are used as they are, and so must each be clear.

use std::collections::BTreeMap;

use super::index::Index;
use super::matching::By;
use super::{Claim, Monster};

use super::monster::replaced;
use crate::facts::{Fact, Facts};
use npcstat_core::error::{Result, refuse};
use npcstat_core::report::Report;
use npcstat_core::stats::{Kind, Stat, StatSet, Value};

const FAULTS_SHOWN: usize = 20;

fn removals(fact: &Fact) -> StatSet {
    // A hit that is wrong is wrong under either of its names.
    if fact.removed.contains(Stat::MaxHit) {
        fact.removed | (StatSet::HITS - fact.stats.keys())
    } else {
        fact.removed
    }
}

fn said(fact: &Fact) -> StatSet {
    (fact.stats.keys() - fact.guessed()) | fact.removed | fact.kept | replaced(&fact.accepted)
}

fn disagreement(a: &Fact, b: &Fact) -> Option<Stat> {
    let value = |fact: &Fact, stat| fact.stats.value(stat).map(Value::plain);
    (said(a) & said(b)).iter().find(|stat| value(a, *stat) != value(b, *stat))
}

/// For each monster that has any, its corrections.
pub(super) fn assign<'f>(
    index: &Index<'_>,
    sources: &'f [Facts],
    report: &mut Report,
) -> Result<BTreeMap<usize, Vec<(By, &'f Fact)>>> {
    let (mut assigned, mut faults) = (BTreeMap::<usize, Vec<(By, &Fact)>>::new(), Vec::new());
    for source in sources {
        let links = index.link(source, report);
        for (at, miss) in &links.missed {
            let fact = &source.facts[*at];
            // The one monster of the flags has no name to match.
            match (&index.rows[..], &source.facts[..]) {
                ([row], [_]) if row.id.is_none() && row.name.is_none() => {
                    assigned.entry(0).or_default().push((By::Name, fact))
                }
                _ => faults.push(index.explain_miss(fact, miss, faults.len() < FAULTS_SHOWN).1),
            }
        }
        for link in &links.found {
            let fact = &source.facts[link.fact];
            let lost =
                fact.ids.iter().filter(|id| link.by == By::Id && index.with_id(**id).is_empty());
            faults.extend(lost.map(|id| format!("{}: NPC {id} matches nothing", fact.place)));
            for &row in link.rows {
                let earlier = assigned.entry(row).or_default();
                let clash =
                    earlier.iter().find_map(|(_, other)| Some((other, disagreement(other, fact)?)));
                if let Some((other, stat)) = clash {
                    faults.push(format!(
                        "{} and {} disagree on the {stat} of {}",
                        other.place, fact.place, index.rows[row]
                    ));
                }
                let covered = earlier
                    .iter()
                    .fold(StatSet::default(), |covered, (_, other)| covered | said(other));
                if earlier.is_empty() || !covered.covers(said(fact)) || !fact.accepted.is_empty() {
                    earlier.push((link.by, fact));
                }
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
    Ok(assigned)
}

pub(super) fn claim(fact: &Fact) -> Claim {
    let mut stats = fact.stats.clone();
    stats.remove(fact.guessed());
    // A combat level that picks the monster corrects nothing, and nor does the rest of an edited table.
    let may_echo =
        if fact.verdict.is_some() { stats.keys() - fact.corrected() } else { StatSet::default() };
    Claim {
        removed: removals(fact),
        kept: fact.kept,
        accepted: fact.accepted.clone(),
        may_echo: may_echo | Stat::CombatLevel,
        ..Claim::of(Kind::Correction, fact, stats)
    }
}

/// The stats that a monster's corrections set, remove or keep.
pub fn spoken_of(monster: &Monster) -> StatSet {
    let mut stats = monster.origins.of_kind(Kind::Correction);
    for claim in monster.claims.iter().filter(|claim| claim.origin.kind == Kind::Correction) {
        stats |= claim.spoken_of();
    }
    stats
}

pub(super) fn apply(monster: &mut Monster, claim: &Claim) {
    let mut stats = claim.stats.clone();
    let is_echo = |stat: Stat| {
        claim.may_echo.contains(stat)
            && monster.row.stats.value(stat).map(Value::plain)
                == claim.stats.value(stat).map(Value::plain)
    };
    stats.retain(|stat| !is_echo(stat));
    if let Some(style) = stats.style().or(monster.row.stats.style())
        && stats.has(Stat::MaxHit)
    {
        monster.drop_values(style.max_hit().into());
    }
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
