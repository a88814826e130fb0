//! `filler`: a value that many unrelated monsters share, and that does not suit this one.

use std::collections::{HashMap, HashSet};

use super::case::Case;
use crate::decide::{RowId, Survey};
use npcstat_core::messages::Diagnostics;
use npcstat_core::stats::{Stat, Value};
use npcstat_sources::facts::{Fact, Facts};
use npcstat_sources::reconcile::filler::vet;

/// A rating that monsters of this many combat levels share was pasted, and not worked out.
const LEVELS_THAT_SHARE_A_RATING: usize = 20;

pub(super) fn doubt(survey: &Survey, cases: &mut [Case<'_>]) {
    let mut source = Facts { is_server: true, ..Facts::default() };
    for (row, case) in cases.iter().enumerate() {
        let mut fact = Fact::default();
        if case.is_fighter {
            fact.stats = case.line(survey, |_| true);
            for &record in survey.records(RowId(row)) {
                fact.removed |= survey.tree().placeholders(record);
            }
        }
        source.facts.push(fact);
    }
    let subjects = cases.iter().map(|case| &case.trusted.row).enumerate();
    let vetted = vet(
        &source,
        subjects.filter(|(row, _)| !source.facts[*row].stats.is_empty()),
        &mut Diagnostics::default(),
    );

    for ((case, fact), vetted) in cases.iter_mut().zip(&source.facts).zip(vetted) {
        // A value that is what a trusted source has is right, whoever shares it.
        let known = case.known();
        let is_right = |case: &Case<'_>, stat| {
            known.contains(stat)
                && case.claims.iter().all(|one| one.claim.stat != stat || one.doubt().is_none())
        };
        for (stat, value) in fact.stats.only(vetted.filler).values() {
            if !is_right(case, stat) {
                case.with_value(stat, value).for_each(|one| one.is_filler = true);
            }
        }
    }
    doubt_ratings(cases);
}

/// Marks the ratings that many monsters share. They are compared with ours after the estimate.
fn doubt_ratings(cases: &mut [Case<'_>]) {
    let mut levels: HashMap<(Stat, Value), HashSet<i64>> = HashMap::new();
    for case in cases.iter() {
        for one in case.claims.iter().filter(|one| one.claim.stat.is_rating()) {
            levels.entry((one.claim.stat, one.value)).or_default().extend(case.combat_level());
        }
    }
    for one in cases.iter_mut().flat_map(|case| &mut case.claims) {
        if levels
            .get(&(one.claim.stat, one.value))
            .is_some_and(|levels| levels.len() >= LEVELS_THAT_SHARE_A_RATING)
        {
            one.is_filler = true;
        }
    }
}
