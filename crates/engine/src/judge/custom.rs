//! Whether somebody designed a monster, so that its odd values are no mistakes.

use std::collections::HashSet;

use rayon::prelude::*;

use super::Custom;
use super::Rule;
use super::case::{Case, Judged};
use crate::decide::{RowId, Survey};
use npcstat_core::formulas::Rolls;
use npcstat_core::oddness::{self, limits};
use npcstat_core::stats::{Kind, Stat, StatSet, Tenths, Unit};
use npcstat_sources::almanac::{self, Period, bases};

/// A server's names, or its records, say something only if this share of so many are the real ones.
const MOSTLY: (f64, usize) = (0.6, 50);

/// What is known of a server as a whole.
pub struct Signs {
    pub period: Option<Period>,
    pub rolls: Option<Rolls>,
}

fn is_most(count: usize, of: usize) -> bool {
    of >= MOSTLY.1 && count as f64 >= MOSTLY.0 * of as f64
}

/// The NPCs whose records are not their base's, if the server is a fork of a published base.
fn changed_from_base(survey: &Survey) -> HashSet<u32> {
    let published = bases::published(&survey.tree().server().name);
    let own = if published.is_empty() { Default::default() } else { survey.tree().digests() };
    let changed: HashSet<u32> = own
        .iter()
        .filter(|(id, digest)| published.get(id) != Some(digest))
        .map(|(id, _)| *id)
        .collect();
    if is_most(own.len() - changed.len(), own.len()) { changed } else { HashSet::new() }
}

fn is_main(stat: Stat) -> bool {
    stat.unit() == Unit::Health || stat.is_level()
}

/// How many times the real value a claim is, or else the typical one.
fn times_real(case: &Case<'_>, one: &Judged, rolls: Option<Rolls>) -> Option<f64> {
    let (stat, level, real) = (one.claim.stat, case.combat_level()?, &case.trusted.row.stats);
    let typical = |stat| oddness::typical(stat, level);
    let held = one.value.number()?.to_f64();
    if !stat.is_rating() {
        let real = real.get(stat).map_or_else(|| typical(stat), Tenths::to_f64);
        return Some(oddness::times(stat, held, real));
    }
    let mut monster = real.clone();
    for level in Stat::LEVELS {
        monster.set_whole(level, real.whole(level).or(Some(typical(level) as i64)));
    }
    // Ratings in the files are rough, so it takes more to call one raised.
    Some(held / (2 * rolls?.rating(stat, &monster)? + 40) as f64)
}

fn has_boss_flag(survey: &Survey, row: RowId) -> bool {
    let tree = survey.tree();
    survey.records(row).iter().any(|record| {
        let Some(path) = &tree.part_of(*record).boss else { return false };
        // Few records have the key, and looking for it is far quicker than parsing each.
        let may_have_it =
            npcstat_core::files::view(tree.text_of(*record)).contains(&path.to_string());
        may_have_it && tree.text_at(*record, path).as_deref() == Some("true")
    })
}

struct Judge<'a> {
    survey: &'a Survey,
    signs: &'a Signs,
    changed: HashSet<u32>,
    has_real_names: bool,
}

impl Judge<'_> {
    fn by_identity(&self, row: RowId, case: &Case<'_>) -> Option<Custom> {
        let (own, level) = (&case.trusted.row, case.combat_level()?);
        if has_boss_flag(self.survey, row) {
            return Some(Custom::BossFlag);
        }
        if self.survey.settings(row).iter().any(|setting| setting.is_design) {
            return Some(Custom::SetInCode);
        }
        let name = own
            .name
            .as_deref()
            .filter(|name| !["null", "none", ""].contains(&name.trim().to_lowercase().as_str()))?;
        if self.has_real_names && level > 1 && !almanac::has_name(name) {
            return Some(Custom::Name);
        }
        let period = self.signs.period?;
        let is_in_almanac =
            case.trusted.claims.iter().any(|claim| claim.origin.kind <= Kind::Almanac);
        let real = period
            .identity(period.game?, own.id?)
            .filter(|real| !is_in_almanac && real.name_key() == own.name_key())?;
        let real = real.combat_level().filter(|real| *real > 0 && level > 1)?;
        (oddness::levels_apart(level, real) > limits::REDESIGN).then_some(Custom::CombatLevel(real))
    }

    fn by_values(&self, case: &Case<'_>) -> Option<Custom> {
        let used = || case.claims.iter().filter(|one| one.claim.is_used);
        let is_chosen = |one: &&Judged| match one.doubt() {
            None => one.claim.stat.is_rating(),
            Some(rule) => rule != Rule::Filler && is_main(one.claim.stat),
        };
        let (mut raised, mut health, mut is_above) = (HashSet::new(), None, false);
        for one in used().filter(is_chosen) {
            let Some(times) = times_real(case, one, self.signs.rolls) else { continue };
            is_above |= times > limits::MADE_HARDER;
            if times >= limits::RAISED {
                raised.insert((one.claim.stat.unit() as u8, one.claim.stat.is_hit()));
            }
            if one.claim.stat == Stat::Hitpoints {
                health = one.value.number().map(|value| (times, value.x1() % 10 == 0));
            }
        }
        let stats_where = |test: fn(&Judged) -> bool| -> StatSet {
            used()
                .filter(|one| is_main(one.claim.stat) && test(one))
                .map(|one| one.claim.stat)
                .collect()
        };
        let (off, right) =
            (stats_where(|one| one.doubt().is_some()), stats_where(|one| one.doubt().is_none()));
        // A slip of the finger is far off. A value that is a little off was tuned.
        let is_far = |one: &Judged| {
            times_real(case, one, None).is_some_and(|times| times.max(1.0 / times) >= limits::SLIP)
        };
        let has_raised_ratings = raised.contains(&(Unit::Rating as u8, false));
        let is_slip = off.len() == 1
            && !right.is_empty()
            && !has_raised_ratings
            && used().any(|one| off.contains(one.claim.stat) && is_far(one));
        match health {
            _ if raised.len() > 1 => Some(Custom::RaisedTogether),
            Some((limits::BEYOND_ANY_SLIP.., _)) => Some(Custom::RoundAndFar),
            Some((times, true)) if times >= limits::FAR_RAISED && !is_slip => {
                Some(Custom::RoundAndFar)
            }
            // Another version of the base differs from our digest too, so that alone is no sign.
            _ if case.intent.is_changed && is_above && !is_slip => Some(Custom::ChangedFromBase),
            _ => None,
        }
    }
}

/// Marks each monster that is custom, and each whose record the fork has changed.
pub(super) fn judge(survey: &Survey, signs: &Signs, cases: &mut [Case<'_>]) {
    let fighters = cases.par_iter().filter(|case| {
        case.combat_level().is_some() && !case.claims.is_empty() && signs.period.is_some()
    });
    let is_real: Vec<bool> = fighters
        .filter_map(|case| case.trusted.row.name.as_deref().map(almanac::has_name))
        .collect();
    let judge = Judge {
        survey,
        signs,
        changed: if signs.period.is_some() { changed_from_base(survey) } else { HashSet::new() },
        has_real_names: is_most(is_real.iter().filter(|is_real| **is_real).count(), is_real.len()),
    };
    cases.par_iter_mut().enumerate().filter(|(_, case)| !case.claims.is_empty()).for_each(
        |(row, case)| {
            case.intent.is_changed =
                case.trusted.row.id.is_some_and(|id| judge.changed.contains(&id));
            case.intent.custom =
                judge.by_identity(RowId(row), case).or_else(|| judge.by_values(case));
        },
    );
}
