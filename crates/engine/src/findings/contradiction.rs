//! `contradiction`: a value that does not fit the monster's own combat level and other values.

use super::case::Case;
use crate::plan::Survey;
use npcstat_core::formulas;
use npcstat_core::stats::{Normal, Stat, StatSet, Stats, Style, Tenths, Value};
use npcstat_sources::reconcile::plausibility;

/// From this combat level, designers often set it by hand, and give far more hitpoints.
const BOSS_LEVEL: i64 = 200;
/// Above this, a combat level is a raid boss's or a joke, and says nothing of what is normal.
pub(super) const HIGHEST_JUDGED: i64 = 1000;
/// Values that agree with each other, and give a combat level this many times off, are a design.
const HAND_SET: f64 = 12.0;
/// A line may miss its combat level by this share, and by two levels, without anything being wrong.
const LEVEL_SLACK: f64 = 0.03;
/// A level is suspect if it is this many times off both its peers and what the combat level leaves for it.
const LEVEL_OFF: f64 = 2.0;
const BOSS_LEVEL_OFF: f64 = 3.0;
/// What the combat level leaves for it must be this near its peers, or the combat level is hand-set.
const NEAR_PEERS: f64 = 3.0;
/// How far a hit may be below and above the one that its level gives, with a known bonus and without.
const HIT_WITH_BONUS: (f64, f64) = (2.0, 2.5);
const HIT_WITHOUT_BONUS: (f64, f64) = (2.0, 3.0);
/// The same for health and a hit against what is typical, where there are no levels to go by.
const ALONE: (f64, f64) = (3.0, 3.0);
const BOSS_ALONE: (f64, f64) = (6.0, 8.0);
/// More suspects than this in one line are a design of its own.
const MOST_SUSPECTS: usize = 3;

/// How many times the larger exceeds the smaller. The offset keeps the lowest levels together.
fn factor(a: f64, b: f64) -> f64 {
    (a.max(b) + 2.0) / (a.min(b) + 2.0)
}

/// Whether a value is too far from a guess for that to be the guess's own error.
pub(super) fn is_far(held: Value, guess: Option<Value>) -> bool {
    let pair = held.number().zip(guess.and_then(Value::number));
    pair.is_some_and(|(held, guess)| factor(held.to_f64(), guess.to_f64()) >= BOSS_LEVEL_OFF)
}

fn is_outside(held: f64, expected: f64, (below, above): (f64, f64)) -> bool {
    held * below < expected || held > expected * above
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
            factor(self.level(*stat) as f64, Normal::of(*stat).typical(self.combat_level))
                > HAND_SET / 2.0
        };
        let is_placeholder =
            self.combat_level == 1 && self.members().iter().any(|stat| is_far(&stat));
        is_placeholder
            || self.is_whole()
                && factor(given as f64, self.combat_level as f64) > HAND_SET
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
        peers.push(Normal::of(stat).typical(self.combat_level));
        peers.sort_by(f64::total_cmp);
        (peers[(peers.len() - 1) / 2] + peers[peers.len() / 2]) / 2.0
    }

    /// The member that is most likely why the line misses its combat level, and what it should be.
    fn odd_member(&self, open: StatSet) -> Option<(Stat, i64)> {
        let least = if self.combat_level >= BOSS_LEVEL { BOSS_LEVEL_OFF } else { LEVEL_OFF };
        let mut worst: Option<(f64, Stat, i64)> = None;
        for stat in (self.members() & open).iter() {
            let (held, left, peers) =
                (self.level(stat) as f64, self.left_for(stat), self.peers(stat));
            let (oddness, oddness_if_mended) = (factor(held, peers), factor(left as f64, peers));
            let mends = self.gives(stat, left).abs_diff(self.combat_level) <= 1
                && oddness_if_mended <= NEAR_PEERS;
            let gain = oddness / oddness_if_mended;
            if mends
                && oddness.min(factor(held, left as f64)) >= least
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
            if self.combat_level >= BOSS_LEVEL || stat != Stat::Hitpoints || self.is_whole() {
                BOSS_ALONE
            } else {
                ALONE
            }
        };
        let typical = |stat| Normal::of(stat).typical(self.combat_level);
        let is_far = |stat: &Stat| {
            is_outside(self.level(*stat) as f64 + 2.0, typical(*stat) + 2.0, bounds(*stat))
        };
        let mut members = (self.members() & open & self.stats.keys()).iter().filter(is_far);
        members.next().map(|stat| (stat, typical(stat) as i64))
    }

    fn is_hit_odd(&self) -> bool {
        let Some(hit) = self.stats.get(Stat::MaxHit) else { return false };
        let (held, bonus) = (hit.to_f64() + 0.5, self.stats.get(self.style.strength_bonus()));
        let bounds = if self.combat_level >= BOSS_LEVEL { BOSS_ALONE } else { ALONE };
        let is_atypical =
            is_outside(held, Normal::of(Stat::MaxHit).typical(self.combat_level) + 0.5, bounds);
        // A spell hits alike at any level.
        let (Some(power), false) =
            (self.stats.whole(self.style.power()), self.style == Style::Magic)
        else {
            return is_atypical;
        };
        let by_level = formulas::exact_max_hit(power, bonus.unwrap_or_default()).to_f64().max(1.0);
        let is_usual = Normal::of(Stat::MaxHit).is_usual(hit, self.combat_level);
        match bonus {
            Some(_) => is_outside(held, by_level, HIT_WITH_BONUS) && !is_usual,
            None if self.combat_level >= BOSS_LEVEL => {
                is_outside(held, by_level, HIT_WITHOUT_BONUS) && (held < by_level || is_atypical)
            }
            None => is_outside(held, by_level, HIT_WITHOUT_BONUS) && !is_usual,
        }
    }
}

pub(super) fn doubt(survey: &Survey, case: &mut Case<'_>) {
    let Some(combat_level) = case.combat_level().filter(|_| !case.claims.is_empty()) else {
        return;
    };
    let own = case.line(survey, |one| one.doubt().is_none());
    let open = own.keys() - case.known() - case.settled();
    let mut stats = case.trusted.row.stats.clone();
    stats.overlay(
        &own.only(own.keys() - case.trusted.origins.of_kind(npcstat_core::stats::Kind::Correction)),
    );
    let style = stats.style().or(formulas::strongest_style(&stats)).unwrap_or(Style::Melee);
    let mut line = Line { stats, combat_level, style };

    if combat_level > HIGHEST_JUDGED || line.has_hand_set_level() {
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
        one.looks_off_scale = one.is_in_other_unit;
    }
    for impossible in plausibility::sift(&mut own.only(open - vouched), &case.trusted.row) {
        suspects |= impossible.stat;
    }
    for (stat, value) in own.only(suspects & open).values() {
        case.with_value(stat, value).for_each(|one| one.contradicts = true);
    }
}
