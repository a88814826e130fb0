//! Designing a monster: levels that give a combat level exactly, or what stands in their way.

use std::ops::RangeInclusive;

use super::evidence::{Evidence, HIGHEST_LEVEL};
use super::{ESTIMATED, Estimate, Level, slot, style};
use npcstat_core::error::{Result, refuse};
use npcstat_core::formulas;
use npcstat_core::stats::{Stat, StatSet, Style};
use npcstat_sources::reconcile::Monster;

/// In the order of [`ESTIMATED`].
type Line = [i64; ESTIMATED.len()];

fn combat_level([a, s, d, r, m, h]: Line) -> i64 {
    formulas::combat_level(d, h, formulas::offence(a, s, r, m))
}

fn with(mut line: Line, at: usize, level: i64) -> Line {
    line[at] = level;
    line
}

/// The first number that passes a test which all after it pass too, or else one past the last.
fn first(numbers: &RangeInclusive<i64>, passes: impl Fn(i64) -> bool) -> i64 {
    let (mut low, mut high) = (*numbers.start(), numbers.end() + 1);
    while low < high {
        let middle = low + (high - low) / 2;
        (low, high) = if passes(middle) { (low, middle) } else { (middle + 1, high) };
    }
    low
}

fn span(low: i64, high: i64) -> String {
    match high {
        _ if low == high => low.to_string(),
        HIGHEST_LEVEL.. => format!("{low} or more"),
        _ => format!("{low} to {high}"),
    }
}

/// What each level may be. One outside the main style is never raised to make up the combat level.
struct Room {
    least: Line,
    most: Line,
    style: Style,
}

impl Room {
    fn of(evidence: &Evidence, main: Style) -> Self {
        let range = |stat: Stat| match (evidence.level(stat), evidence.hit_that_fixes(stat, main)) {
            (Some(level), _) => (level, level),
            (None, Some(hit)) => hit.levels.into_inner(),
            _ if stat.is_level() && !main.main_levels().contains(&stat) => (1, 1),
            _ => (1, HIGHEST_LEVEL),
        };
        let ranges = ESTIMATED.map(range);
        Self { least: ranges.map(|range| range.0), most: ranges.map(|range| range.1), style: main }
    }

    /// The line of about the same proportions as `wish` that gives the combat level.
    fn line(&self, wish: Line, wanted: i64) -> Option<Line> {
        const WHOLE: i64 = 1 << 16;
        let scaled = |share: i64| -> Line {
            std::array::from_fn(|at| {
                let level = wish[at].clamp(1, HIGHEST_LEVEL) * share / WHOLE;
                (if level > 50 { level / 5 * 5 } else { level })
                    .clamp(self.least[at], self.most[at])
            })
        };
        let mut line = std::array::from_fn(|at| wish[at].clamp(self.least[at], self.most[at]));
        if combat_level(line) != wanted {
            line = scaled(first(&(0..=WHOLE * HIGHEST_LEVEL), |share| {
                combat_level(scaled(share)) >= wanted
            }));
        }
        // One more of any level adds less than a whole combat level, so none is stepped over.
        for at in [Stat::Defence, Stat::Attack, Stat::Hitpoints, self.style.power()]
            .into_iter()
            .filter_map(slot)
        {
            if combat_level(line) != wanted {
                let level = first(&(self.least[at]..=self.most[at]), |level| {
                    combat_level(with(line, at, level)) >= wanted
                });
                line[at] = level.min(self.most[at]);
            }
        }
        (combat_level(line) == wanted).then_some(line)
    }

    /// The values of one level with which some line gives the combat level.
    fn workable(&self, at: usize, wanted: i64) -> Option<(i64, i64)> {
        let all = 1..=HIGHEST_LEVEL;
        let low = first(&all, |level| combat_level(with(self.most, at, level)) >= wanted);
        let high = first(&all, |level| combat_level(with(self.least, at, level)) > wanted) - 1;
        (low <= high).then_some((low, high))
    }

    /// Names the fixed number that would have to change least.
    fn obstacle(&self, evidence: &Evidence, wanted: i64) -> String {
        let cure = |(at, stat): (usize, Stat)| {
            let (low, high) = self.workable(at, wanted)?;
            let (own, nearest) = (self.least[at], self.least[at].clamp(low, high));
            let text = match evidence.hit_that_fixes(stat, self.style) {
                Some(hit) => {
                    let hit_of = |level| formulas::exact_max_hit(level, hit.bonus);
                    format!(
                        "in place of max hit {}, which needs {stat} {own}, try {} to {} (x1)",
                        hit.value,
                        hit_of(low),
                        hit_of(high)
                    )
                }
                None => {
                    format!("in place of {stat} {}, try {}", evidence.level(stat)?, span(low, high))
                }
            };
            Some(((own.max(nearest) + 3) as f64 / (own.min(nearest) + 3) as f64, text))
        };
        let easiest =
            ESTIMATED.into_iter().enumerate().filter_map(cure).min_by(|a, b| a.0.total_cmp(&b.0));
        let (least, most) = (combat_level(self.least), combat_level(self.most));
        let reach = span(
            least,
            if self.most.contains(&HIGHEST_LEVEL) && wanted < least { HIGHEST_LEVEL } else { most },
        );
        match easiest {
            Some((_, cure)) => format!("{cure}, or a combat level of {reach}"),
            None => format!("try {reach}"),
        }
    }
}

/// Moves the guesses so that they give the combat level, if any can.
pub(super) fn bend_to_combat_level(evidence: &Evidence, estimate: &mut Estimate) -> bool {
    let Some(wanted) = evidence.combat_level() else { return false };
    if estimate.combat_level() == wanted
        && estimate.level(Stat::Hitpoints).is_some()
        && estimate.level(Stat::Defence).is_some()
    {
        return true;
    }
    let room = Room::of(evidence, estimate.style.unwrap_or(Style::Melee));
    let wish = ESTIMATED.map(|stat| estimate.level(stat).map_or(wanted, |level| level.value));
    let Some(line) = room.line(wish, wanted) else { return false };
    for (level, value) in estimate.levels.iter_mut().zip(line) {
        *level =
            Some(level.map_or(Level::new(value, value, value), |old| {
                Level::new(value, old.low, old.high)
            }));
    }
    true
}

/// Refuses flags that cannot all hold. `flags` are the stats that they gave.
pub fn check(monster: &Monster, flags: StatSet) -> Result<()> {
    let evidence = Evidence::of(monster);
    let style = evidence.stats.style().unwrap_or_else(|| style::infer(&evidence).0);
    let (power, demands) = (style.power(), evidence.obeys_formula);
    // A spell hits alike at any level.
    let hit = evidence.hit(style, style).filter(|_| {
        demands || style != Style::Magic && flags.contains(Stat::MaxHit) && flags.contains(power)
    });
    match (hit, evidence.level(power)) {
        (Some(hit), Some(level)) if hit.is_solved && !hit.follows_from(level) => refuse!(
            "{power} {level} hits {} with a bonus of {}, and the max hit is {} (x1); change the hit, or give {power} {}",
            formulas::exact_max_hit(level, hit.bonus),
            hit.bonus,
            hit.value,
            span(*hit.levels.start(), *hit.levels.end())
        ),
        (Some(hit), _) if !hit.is_solved => refuse!(
            "no {power} level hits {} with a bonus of {}; the nearest hits are {} and {} (x1)",
            hit.value,
            hit.bonus,
            formulas::exact_max_hit(*hit.levels.start(), hit.bonus),
            formulas::exact_max_hit(*hit.levels.end(), hit.bonus)
        ),
        _ => {}
    }
    let room = Room::of(&evidence, style);
    let (least, most) = (combat_level(room.least), combat_level(room.most));
    // Designers set a combat level above the formula's, so only one below it is a contradiction.
    let is_too_low = |wanted| {
        flags.meets(StatSet::LEVELS) && flags.contains(Stat::CombatLevel) && least > wanted
    };
    match evidence.combat_level() {
        None if demands => {
            refuse!("--exact-combat-level needs a combat level; give --combat-level")
        }
        Some(wanted) if is_too_low(wanted) || demands && !(least..=most).contains(&wanted) => {
            refuse!(
                "these stats cannot give combat level {wanted}; {}",
                room.obstacle(&evidence, wanted)
            )
        }
        _ => Ok(()),
    }
}
