//! Levels that do not give their own source's combat level or max hit.

use std::fmt;

use npcstat_core::formulas;
use npcstat_core::stats::{Place, Row, Stat, StatSet, Stats, Style, Tenths};
use npcstat_sources::facts::Fact;

pub struct Contradiction {
    pub place: Place,
    /// As its source has it, id included.
    pub monster: Row,
    pub fault: String,
    /// Our rows of that monster.
    pub rows: Vec<usize>,
}

/// The hit that a style's level gives, as precisely as `like` is stated.
fn formula_hit(stats: &Stats, style: Style, like: Tenths) -> Option<Tenths> {
    let level = stats.whole(style.power()).filter(|level| *level > 0)?;
    let given = formulas::exact_max_hit(level, stats.get(style.strength_bonus())?);
    Some(if like.is_whole() { Tenths::from_x1(given.x1()) } else { given })
}

/// The style that the plain max hit belongs to: a listed one that gives it, or else the main one.
pub(super) fn style_of_hit(stats: &Stats) -> Option<Style> {
    let gives_hit = |style: &Style| {
        stats.get(Stat::MaxHit).is_some_and(|hit| formula_hit(stats, *style, hit) == Some(hit))
    };
    let main = stats.style()?;
    let is_labelled = (stats.keys() & StatSet::HITS).len() > 1;
    Some(
        stats
            .styles()?
            .iter()
            .find(gives_hit)
            .filter(|_| !is_labelled && !gives_hit(&main))
            .unwrap_or(main),
    )
}

fn combat_level_fault(stats: &Stats) -> Option<String> {
    let [a, s, _, r, m] = Stat::LEVELS.map(|stat| stats.whole(stat).unwrap_or(0));
    let offence = formulas::offence(a, s, r, m);
    let has_main_levels = stats.keys().covers(stats.style().unwrap_or(Style::Melee).main_levels());
    let shown = stats
        .whole(Stat::CombatLevel)
        .filter(|level| *level > 0 && has_main_levels && offence > 0)?;
    let given =
        formulas::combat_level(stats.whole(Stat::Defence)?, stats.whole(Stat::Hitpoints)?, offence);
    (given != shown).then(|| format!("combat level {given}, not {shown}"))
}

/// A spell's hit need not follow from the magic level, so a hit that may be one is never at fault.
fn hit_fault(stats: &Stats, style: Style) -> Option<String> {
    let has_one_hit = stats.keys() & StatSet::HITS == Stat::MaxHit.into();
    let hit = match has_one_hit {
        true if stats.styles()?.contains(Style::Magic) || style_of_hit(stats)? != style => {
            return None;
        }
        true => stats.get(Stat::MaxHit)?,
        false => stats.get(style.max_hit())?,
    };
    let given = formula_hit(stats, style, hit)?;
    (given != hit).then(|| format!("a {style} max hit of {given}, not {hit}"))
}

impl Contradiction {
    pub(super) fn of(fact: &Fact, rows: Vec<usize>) -> Option<Self> {
        let stats = &fact.stats;
        let faults = [
            combat_level_fault(stats),
            hit_fault(stats, Style::Melee),
            hit_fault(stats, Style::Ranged),
        ];
        let faults: Vec<String> = faults.into_iter().flatten().collect();
        let fault = format!("its levels give {}", faults.join(", and "));
        (!faults.is_empty()).then(|| Self {
            place: fact.place.clone(),
            monster: fact.row(),
            fault,
            rows,
        })
    }
}

impl fmt::Display for Contradiction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} contradicts itself: {}", self.place, self.monster, self.fault)
    }
}
