//! `contradiction`: a value that does not fit the monster's own combat level and other values.

use super::case::Case;
use crate::decide::Survey;
use npcstat_core::formulas;
use npcstat_core::oddness::{self, limits};
use npcstat_core::stats::{Stat, StatSet, Stats, Style, Tenths, Value};
use npcstat_sources::reconcile::plausibility;

/// A line may miss its combat level by this share, and by two levels, without anything being wrong.
const LEVEL_SLACK: f64 = 0.03;
/// More suspects than this in one line are a design of its own.
const MOST_SUSPECTS: usize = 3;

/// Whether a value is too far from a guess for that to be the guess's own error.
pub(super) fn is_far(stat: Stat, held: Value, guess: Option<Value>) -> bool {
    let pair = held.number().zip(guess.and_then(Value::number));
    pair.is_some_and(|(held, guess)| {
        oddness::apart(stat, held.to_f64(), guess.to_f64()) >= limits::SUSPECT_BOSS_LEVEL
    })
}

struct Line {
    stats: Stats,
    combat_level: i64,
    style: Style,
}

impl Line {
    fn level(&self, stat: Stat) -> i64 {
        self.stats.whole(stat).unwrap_or(1)
    }

    fn members(&self) -> StatSet {
        StatSet::from(self.style.main_levels()) | Stat::Hitpoints
    }

    /// The combat level that it gives, with one value changed.
    fn gives(&self, stat: Stat, value: i64) -> i64 {
        let level = |own| if own == stat { value } else { self.level(own) };
        let [attack, strength, defence, ranged, magic] = Stat::LEVELS.map(level);
        formulas::combat_level(
            defence,
            level(Stat::Hitpoints),
            formulas::offence(attack, strength, ranged, magic),
        )
    }

    fn is_whole(&self) -> bool {
        self.stats.keys().covers(self.members())
    }

    fn holds(&self) -> bool {
        let given = self.gives(Stat::Hitpoints, self.level(Stat::Hitpoints));
        given.abs_diff(self.combat_level) as f64 <= 2.0 + LEVEL_SLACK * self.combat_level as f64
    }

    /// Whether its combat level is a placeholder or a joke, which no single wrong value explains.
    fn has_hand_set_level(&self) -> bool {
        let given = self.gives(Stat::Hitpoints, self.level(Stat::Hitpoints));
        let is_far = |stat: &Stat| {
            oddness::apart(
                *stat,
                self.level(*stat) as f64,
                oddness::typical(*stat, self.combat_level),
            ) > limits::HAND_SET / 2.0
        };
        let is_placeholder =
            self.combat_level == 1 && self.members().iter().any(|stat| is_far(&stat));
        is_placeholder
            || self.is_whole()
                && oddness::apart(Stat::Attack, given as f64, self.combat_level as f64)
                    > limits::HAND_SET
                && self.members().iter().all(|stat| is_far(&stat) && self.level(stat) > 1)
    }

    /// The value of one member at which the line comes nearest to its combat level.
    fn left_for(&self, stat: Stat) -> i64 {
        let (mut low, mut high) = (1, 4 * self.combat_level + 4);
        while low < high {
            let middle = (low + high) / 2;
            (low, high) = if self.gives(stat, middle) < self.combat_level {
                (middle + 1, high)
            } else {
                (low, middle)
            };
        }
        low
    }

    /// The median of its other main levels and of the typical value at its combat level.
    fn peers(&self, stat: Stat) -> f64 {
        let mut peers: Vec<f64> =
            (self.members() - stat).iter().map(|peer| self.level(peer) as f64).collect();
        peers.push(oddness::typical(stat, self.combat_level));
        peers.sort_by(f64::total_cmp);
        (peers[(peers.len() - 1) / 2] + peers[peers.len() / 2]) / 2.0
    }

    /// The member that is most likely why the line misses its combat level, and what it should be.
    fn odd_member(&self, open: StatSet) -> Option<(Stat, i64)> {
        let least = if self.combat_level >= limits::BOSS_LEVEL {
            limits::SUSPECT_BOSS_LEVEL
        } else {
            limits::SUSPECT_LEVEL
        };
        let mut worst: Option<(f64, Stat, i64)> = None;
        for stat in (self.members() & open).iter() {
            let (held, left, peers) =
                (self.level(stat) as f64, self.left_for(stat), self.peers(stat));
            let (off, off_if_mended) =
                (oddness::apart(stat, held, peers), oddness::apart(stat, left as f64, peers));
            let mends = self.gives(stat, left).abs_diff(self.combat_level) <= 1
                && off_if_mended <= limits::NEAR_PEERS;
            let gain = off / off_if_mended;
            if mends
                && off.min(oddness::apart(stat, held, left as f64)) >= least
                && gain > worst.map_or(1.0, |(gain, ..)| gain)
            {
                worst = Some((gain, stat, left));
            }
        }
        worst.map(|(_, stat, left)| (stat, left))
    }

    /// A member that is far from typical, where the combat level cannot point to any one.
    fn atypical_member(&self, open: StatSet) -> Option<(Stat, i64)> {
        // One level alone is often far from typical by design, so it must be far indeed.
        let bounds = |stat| {
            if self.combat_level >= limits::BOSS_LEVEL || stat != Stat::Hitpoints || self.is_whole()
            {
                limits::FITS_LOOSELY
            } else {
                limits::FITS
            }
        };
        let typical = |stat| oddness::typical(stat, self.combat_level);
        let is_far = |stat: &Stat| {
            !bounds(*stat).holds(oddness::times(*stat, self.level(*stat) as f64, typical(*stat)))
        };
        let mut members = (self.members() & open & self.stats.keys()).iter().filter(is_far);
        members.next().map(|stat| (stat, typical(stat) as i64))
    }

    fn is_hit_odd(&self) -> bool {
        let Some(hit) = self.stats.get(Stat::MaxHit) else { return false };
        let is_boss = self.combat_level >= limits::BOSS_LEVEL;
        let fits = if is_boss { limits::FITS_LOOSELY } else { limits::FITS };
        let is_atypical = !fits.holds(oddness::times_typical(Stat::MaxHit, hit, self.combat_level));
        // A spell hits alike at any level.
        let (Some(power), false) =
            (self.stats.whole(self.style.power()), self.style == Style::Magic)
        else {
            return is_atypical;
        };
        let bonus = self.stats.get(self.style.strength_bonus());
        let by_level = formulas::exact_max_hit(power, bonus.unwrap_or_default());
        let times = oddness::times(Stat::MaxHit, hit.to_f64(), by_level.to_f64());
        let is_usual = oddness::is_usual(Stat::MaxHit, hit, self.combat_level);
        match bonus {
            Some(_) => !limits::HIT_WITH_BONUS.holds(times) && !is_usual,
            None if is_boss => {
                !limits::HIT_WITHOUT_BONUS.holds(times) && (times < 1.0 || is_atypical)
            }
            None => !limits::HIT_WITHOUT_BONUS.holds(times) && !is_usual,
        }
    }
}

pub(super) fn doubt(survey: &Survey, case: &mut Case<'_>) {
    let Some(combat_level) = case.combat_level().filter(|_| !case.claims.is_empty()) else {
        return;
    };
    // A fix that the owner has accepted stands, whatever they decide later about the monster's other values.
    let accepted: Vec<_> = case.trusted.accepted().map(|(what, _)| what).collect();
    for one in case
        .claims
        .iter_mut()
        .filter(|one| one.doubt().is_none() && !one.is_in_other_unit && !one.claim.stat.is_rating())
    {
        one.contradicts = !case.trusted.kept.is_empty()
            && accepted.contains(&npcstat_sources::facts::Accepted::Value(
                one.claim.stat,
                one.claim.value.plain(),
            ));
    }
    let own = case.line(survey, |one| one.doubt().is_none());
    let open = own.keys() - case.known() - case.settled();
    let mut stats = case.trusted.row.stats.clone();
    stats.overlay(
        &own.only(own.keys() - case.trusted.origins.of_kind(npcstat_core::stats::Kind::Correction)),
    );
    let style = stats.style().or(formulas::strongest_style(&stats)).unwrap_or(Style::Melee);
    let mut line = Line { stats, combat_level, style };

    if combat_level > limits::HIGHEST_JUDGED || line.has_hand_set_level() {
        return;
    }
    let mut suspects = StatSet::default();
    // A line with a value that the user vouches for is their own design.
    let is_custom = case.settled().meets(line.members());
    while !is_custom && suspects.len() < MOST_SUSPECTS && !(line.is_whole() && line.holds()) {
        let odd = if line.is_whole() { line.odd_member(open - suspects) } else { None };
        let Some((stat, mended)) = odd.or_else(|| line.atypical_member(open - suspects)) else {
            break;
        };
        suspects |= stat;
        line.stats.set(stat, Tenths::from_x1(mended));
    }
    if !is_custom && line.is_hit_odd() {
        suspects |= Stat::MaxHit;
    }
    // If its levels give its combat level, even unusual hitpoints are right.
    let vouched = if line.is_whole() && line.holds() {
        StatSet::from(Stat::Hitpoints)
    } else {
        StatSet::default()
    };
    for one in case.claims.iter_mut().filter(|one| (vouched - suspects).contains(one.claim.stat)) {
        (one.looks_off_scale, one.is_borne_out) = (one.is_in_other_unit, true);
    }
    for impossible in plausibility::sift(&mut own.only(open - vouched), &case.trusted.row) {
        suspects |= impossible.stat;
    }
    for (stat, value) in own.only(suspects & open).values() {
        case.with_value(stat, value).for_each(|one| one.contradicts = true);
    }
}
