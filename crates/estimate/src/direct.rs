//! Direct inversion: invert the hit, take attack equal to strength, and solve for defence.

use std::ops::RangeInclusive;

use super::evidence::{Evidence, Hit};
use super::{Estimate, Level, style};
use npcstat_core::formulas;
use npcstat_core::stats::{Stat, Style};
use npcstat_sources::facts::inferred_style_note;

/// The steps of one inversion, as far as the facts allow.
pub(super) struct Inversion {
    pub style: Style,
    pub hit: Option<Hit>,
    pub power: Option<i64>,
    pub attack: Option<i64>,
    pub offence: Option<i64>,
    /// The lowest solution, which may be below 1.
    pub defence: Option<i64>,
}

impl Inversion {
    pub fn of(evidence: &Evidence) -> Self {
        let style = evidence.stats.style().unwrap_or_else(|| style::infer(evidence).0);
        let hit = evidence.hit(style, style);
        // With no solution, the first level that hits at least as hard.
        let from_hit =
            |hit: &Hit| *if hit.is_solved { hit.levels.start() } else { hit.levels.end() };
        let power = evidence.level(style.power()).or(hit.as_ref().map(from_hit));
        let attack = evidence.level(Stat::Attack).or(power.filter(|_| style == Style::Melee));
        let level = |stat| match stat {
            Stat::Attack => attack.unwrap_or(0),
            _ if stat == style.power() => power.unwrap_or(0),
            _ => evidence.level(stat).unwrap_or(0),
        };
        let [a, s, _, r, m] = Stat::LEVELS.map(level);
        let offence = power.map(|_| formulas::offence(a, s, r, m));
        let defence = evidence.combat_level().zip(evidence.hitpoints()).zip(offence).map(
            |((level, hitpoints), offence)| {
                formulas::defences_for(level, hitpoints, offence).end().saturating_sub(3)
            },
        );
        Self { style, hit, power, attack, offence, defence }
    }

    /// The defence levels that go with any level that gives the hit.
    fn defences(&self, evidence: &Evidence, powers: &RangeInclusive<i64>) -> Option<(i64, i64)> {
        let (level, hitpoints) = evidence.combat_level().zip(evidence.hitpoints())?;
        let spread = powers.end() - powers.start();
        let most = match (self.style, evidence.level(Stat::Attack)) {
            (Style::Melee, None) => self.offence? + 2 * spread,
            (Style::Melee, Some(_)) => self.offence? + spread,
            _ => self.offence?.max(formulas::distance_offence(*powers.end())),
        };
        let low = *formulas::defences_for(level, hitpoints, most).start();
        Some((low, self.defence? + 3))
    }
}

/// Its intervals hold what the recipe's own assumptions allow. They are not 80% intervals.
pub(super) fn estimate(evidence: &Evidence) -> Estimate {
    let inversion = Inversion::of(evidence);
    let style = inversion.style;
    let mut estimate = Estimate::of_known(evidence, Some(style));
    if evidence.stats.style().is_none() {
        estimate.notes.push(inferred_style_note(style, style::infer(evidence).1));
    }
    for other in Style::ALL {
        if let Some(hit) = evidence.hit(other, style).filter(|hit| other != style && hit.is_solved)
        {
            let (low, high) = hit.levels.into_inner();
            estimate.fill(other.power(), Level::new(low, low, high));
        }
    }
    let Some(power) = inversion.power else {
        if evidence.stats.hit(style, style).is_none() {
            estimate.notes.push("direct inversion needs a max hit".into());
        }
        return estimate;
    };
    let is_free = |hit: &&Hit| hit.is_solved && evidence.level(style.power()).is_none();
    let powers = inversion.hit.as_ref().filter(is_free).map(|hit| hit.levels.clone());
    let powers = powers.unwrap_or(power..=power);
    let level = Level::new(power, *powers.start(), *powers.end());
    estimate.fill(style.power(), level);
    if style == Style::Melee {
        estimate.fill(Stat::Attack, level);
    }
    if estimate.level(Stat::Defence).is_some() {
        return estimate;
    }
    let Some((defence, (low, high))) = inversion.defence.zip(inversion.defences(evidence, &powers))
    else {
        estimate.notes.push("defence needs a combat level and hitpoints".into());
        return estimate;
    };
    estimate.fill(Stat::Defence, Level::new(defence.max(1), low, high));
    if high < 1 {
        estimate.notes.push(format!(
            "defence would be {defence}, and is shown as 1: attack is probably below strength, the \
             hit or the hitpoints are too high, or the combat level is hand-set"
        ));
    } else if defence > 3 * power + 30 {
        estimate.notes.push(
            "defence is over three times the level behind the hit: the combat level is probably \
             hand-set, or the hit is too low"
                .into(),
        );
    }
    estimate
}
