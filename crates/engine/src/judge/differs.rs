//! `differs`: a value that is not what a trusted source has for this monster.

use super::Rule;
use super::case::{Case, Judged};
use crate::compare::values::agrees;
use crate::decide::Survey;
use npcstat_core::oddness::{self, limits};
use npcstat_core::stats::Style;
use npcstat_core::stats::{Kind, Stat, StatSet, Tenths, Value};

pub(super) fn doubt(survey: &Survey, case: &mut Case<'_>) {
    let mut known = case.known() - case.settled();
    if case.combat_level().is_none() || known.is_empty() {
        return;
    }
    if known.contains(Stat::MaxHit) {
        known |= StatSet::HITS;
    }
    let (own, trusted) = (case.line(survey, |_| true), &case.trusted.row.stats);
    for one in case.claims.iter_mut().filter(|one| known.contains(one.claim.stat)) {
        let stat = one.claim.stat;
        let mut at_other_dates = case.trusted.also_true.iter();
        let is_almanacs = [stat, if stat.is_hit() { Stat::MaxHit } else { stat }]
            .iter()
            .any(|stat| case.trusted.kind(*stat) == Some(Kind::Almanac));
        let was_once_true = is_almanacs
            && at_other_dates.any(|then| agrees(stat, one.value, &own, then) == Some(true));
        if agrees(stat, one.value, &own, trusted) != Some(false) || was_once_true {
            continue;
        }
        // A dragon that bites is given a ranged style on purpose, where that also lets it breathe from afar.
        let gives_reach = survey.tree().field(one.claim.record, one.claim.field).is_reach;
        if gives_reach && one.value.styles().is_some_and(|styles| styles.main != Style::Melee) {
            one.is_ignored = true;
        } else {
            one.differs = true;
        }
    }
}

/// A rating is no evidence, so it is judged only against the one that we would write.
pub(super) fn of_rating(judged: &Judged, expected: Value, kind: Kind) -> Option<Rule> {
    let [held, expected] =
        [judged.value, expected].map(|rating| rating.number().map_or(0.0, Tenths::to_f64));
    let (near, rule) = match (kind, judged.doubt()) {
        (Kind::Guess, Some(filler)) => (limits::FILLER_NEAR_GUESS, filler),
        (Kind::Guess, None) => (limits::RATING_NEAR_GUESS, Rule::Contradiction),
        (_, doubt) => (limits::RATING_NEAR_KNOWN, doubt.unwrap_or(Rule::Differs)),
    };
    (oddness::apart(judged.claim.stat, held, expected) > near).then_some(rule)
}
