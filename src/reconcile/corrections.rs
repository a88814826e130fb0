//! Corrections, which are used as they are, and so must each be clear.

use std::collections::BTreeMap;

use super::Monster;
use super::index::Index;
use super::matching::By;
use super::monster::origin;
use crate::error::{Result, refuse};
use crate::facts::{Fact, Facts};
use crate::report::Report;
use crate::stats::{Kind, Stat, StatSet, Value};

const FAULTS_SHOWN: usize = 20;

fn removals(fact: &Fact) -> StatSet {
    // A hit that is wrong is wrong under either of its names.
    if fact.removed.contains(Stat::MaxHit) {
        fact.removed | (StatSet::HITS - fact.stats.keys())
    } else {
        fact.removed
    }
}

fn disagreement(a: &Fact, b: &Fact) -> Option<Stat> {
    let said = |fact: &Fact| fact.stats.keys() | fact.removed;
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
        let links = index.link(&source.facts, report);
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
                let said = earlier.iter().fold(StatSet::default(), |said, (_, other)| {
                    said | other.stats.keys() | other.removed
                });
                if earlier.is_empty() || !said.covers(fact.stats.keys() | fact.removed) {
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

pub(super) fn apply(monster: &mut Monster, by: By, fact: &Fact) {
    let mut stats = fact.stats.clone();
    // A combat level that picks the monster corrects nothing, and nor does the rest of an edited table.
    let is_echo = |stat: Stat| {
        let may_echo =
            stat == Stat::CombatLevel || fact.verdict.is_some() && !fact.corrected().contains(stat);
        may_echo
            && monster.row.stats.value(stat).map(Value::plain)
                == fact.stats.value(stat).map(Value::plain)
    };
    stats.retain(|stat| !is_echo(stat));
    if let Some(style) =
        stats.style().or(monster.row.stats.style()).filter(|_| stats.has(Stat::MaxHit))
    {
        monster.drop_values(style.max_hit().into());
    }
    let removed = removals(fact) - monster.origins.of_kind(Kind::Cache);
    monster.drop_values(removed);
    monster.removed |= removed;
    monster.set_aside.retain(|fact| !removed.contains(fact.stat));
    monster.take(&stats, origin(Kind::Correction, fact));
    monster.is_named |= by == By::Id;
    if removed.meets(StatSet::HITS) || stats.keys().meets(StatSet::HITS) {
        monster.hit_source = None;
    }
}
