//! `differs`: a value that is not what a trusted source has for this monster.

use super::Rule;
use super::case::{Case, Judged};
use crate::compare::values::{counterpart, difference};
use crate::plan::Survey;
use npcstat_core::stats::{Kind, Stat, StatSet, Stats, Style, Tenths, Value};

/// A rating is a fit to a curve, so one that is within this factor of ours is as good.
const RATING_NEAR_KNOWN: f64 = 1.15;
/// Ours is only a guess here, so the person's must be this far off.
const RATING_NEAR_GUESS: f64 = 2.5;
/// The same for a rating that many monsters share.
const FILLER_NEAR_GUESS: f64 = 1.5;
/// Added to both, as the smallest ratings are all alike in a fight.
const RATING_OFFSET: f64 = 10.0;

fn differs(stat: Stat, held: Value, own: &Stats, trusted: &Stats) -> bool {
    let Some(theirs) = counterpart(stat, own, trusted) else { return false };
    let is_near = |theirs: Value| match difference(stat, held, theirs) {
        // Servers round hits in every way.
        Some(by) if stat.is_hit() => by.x10().abs() < 10 && (by.x10() == 0 || !by.is_whole()),
        by => by == Some(Tenths::default()),
    };
    // Without a style, a hit may be that of any which the monster has.
    let mut other_hits = Style::ALL.into_iter().filter_map(|style| trusted.value(style.max_hit()));
    let is_another_styles =
        stat == Stat::MaxHit && own.style().is_none() && other_hits.any(is_near);
    // A level of 0 is one that is not used, as one of 1 is.
    let is_unused = stat.is_level()
        && [held, theirs].iter().all(|level| level.number() <= Some(Tenths::from_x1(1)));
    !(is_near(theirs) || is_another_styles || is_unused)
}

pub(super) fn doubt(survey: &Survey, case: &mut Case<'_>) {
    let mut known = case.known() - case.settled();
    if case.combat_level().is_none() || known.is_empty() {
        return;
    }
    if known.contains(Stat::MaxHit) {
        known |= StatSet::HITS;
    }
    let (mut own, trusted) = (case.line(survey, |_| true), &case.trusted.row.stats);
    // A hit goes with the right style, so a wrong one is set aside first.
    if own.styles.is_some_and(|styles| differs(Stat::Style, Value::Styles(styles), &own, trusted)) {
        own.styles = None;
    }
    for one in case.claims.iter_mut().filter(|one| known.contains(one.claim.stat)) {
        if differs(one.claim.stat, one.value, &own, trusted) {
            one.doubt = Some(Rule::Differs);
        }
    }
}

/// A rating is no evidence, so it is judged only against the one that we would write.
pub(super) fn of_rating(judged: &Judged, expected: Value, kind: Kind) -> Option<Rule> {
    let [held, expected] = [judged.value, expected]
        .map(|rating| rating.number().map_or(0.0, Tenths::to_f64).max(0.0) + RATING_OFFSET);
    let (near, rule) = match (kind, judged.doubt) {
        (Kind::Guess, Some(filler)) => (FILLER_NEAR_GUESS, filler),
        (Kind::Guess, None) => (RATING_NEAR_GUESS, Rule::Contradiction),
        (_, doubt) => (RATING_NEAR_KNOWN, doubt.unwrap_or(Rule::Differs)),
    };
    (held.max(expected) > near * held.min(expected)).then_some(rule)
}
