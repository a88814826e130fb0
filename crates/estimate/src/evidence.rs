//! What is known about one monster, in the terms of the formulas.

use std::ops::RangeInclusive;

use super::namesake::Namesake;
use npcstat_core::formulas;
use npcstat_core::oddness::limits::BOSS_LEVEL;
use npcstat_core::stats::{Kind, Row, Stat, StatSet, Stats, Style, Tenths};
pub use npcstat_sources::reconcile::Doubt;
use npcstat_sources::reconcile::Monster;

/// The model knows no level above this. The highest published one is about 1,000.
pub(super) const MAX_LEVEL: i64 = 4000;
/// The highest level that a server's field holds.
pub(super) const HIGHEST_LEVEL: i64 = 65_535;

const RANGED_WORDS: &[&str] =
    &["archer", "ranger", "bowman", "crossbowman", "thrower", "marksman", "sniper"];
const MAGIC_WORDS: &[&str] = &[
    "mage",
    "wizard",
    "witch",
    "sorcerer",
    "sorceress",
    "necromancer",
    "shaman",
    "warlock",
    "mystic",
];

fn style_suggested_by(name: &str) -> Option<Style> {
    let name = name.to_lowercase();
    name.split(|c: char| !c.is_alphabetic()).find_map(|word| match word {
        _ if RANGED_WORDS.contains(&word) => Some(Style::Ranged),
        _ if MAGIC_WORDS.contains(&word) => Some(Style::Magic),
        _ => None,
    })
}

/// Monsters with equal evidence get equal estimates.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Evidence {
    /// Any level in here is trusted.
    pub stats: Stats,
    /// The style that its name suggests.
    pub name_suggests: Option<Style>,
    pub doubt: Doubt,
    /// Its table keeps the tenths of its hits, so that a whole one was not rounded.
    pub whole_hit_is_exact: bool,
    /// The nearest in combat level first.
    pub(super) namesakes: Vec<Namesake>,
    /// Its hit is one witness's, or may be of another style, so it settles no level.
    pub hit_is_hint: bool,
    /// The levels of its remake in Old School.
    pub remake: Option<Box<Stats>>,
    /// Its five levels are the real game's, so nothing about them is a contradiction.
    pub is_real: bool,
    /// Its combat level is whatever its author chose to show, and bounds nothing.
    pub is_custom: bool,
    /// Its levels must give its combat level.
    pub obeys_formula: bool,
    /// It stands for a monster so many times as strong.
    pub shrunk_by: Option<i64>,
}

/// A max hit, and the levels behind it.
#[derive(Debug, Clone)]
pub(super) struct Hit {
    pub value: Tenths,
    pub bonus: Tenths,
    pub is_exact: bool,
    /// Whether `levels` give this very hit, and are not merely the nearest.
    pub is_solved: bool,
    /// Never empty.
    pub levels: RangeInclusive<i64>,
}

impl Hit {
    pub fn middle(&self) -> f32 {
        (*self.levels.start() as f32 + *self.levels.end() as f32) / 2.0
    }

    /// Whether a level is close enough for the hit to be a slip, or that of another version.
    pub fn is_near(&self, level: i64) -> bool {
        5 * (level + 8) >= 3 * (self.levels.start() + 8)
            && 3 * (level + 8) <= 5 * (self.levels.end() + 8)
    }

    pub fn follows_from(&self, level: i64) -> bool {
        self.is_solved && self.levels.contains(&level)
    }
}

impl Evidence {
    pub(super) fn of_row(row: &Row) -> Self {
        let name_suggests = row.name.as_deref().and_then(style_suggested_by);
        let mut stats = row.stats.clone();
        stats.set_styles(stats.styles().map(|styles| styles.with_melee_type(None)));
        Self { stats, name_suggests, ..Self::default() }
    }

    pub fn of(monster: &Monster) -> Self {
        let mut row = std::borrow::Cow::Borrowed(&monster.row);
        let mut of_hit = monster;
        if let Some(pooled) = &monster.pooled {
            row.to_mut().stats.fill(&pooled.row.stats);
            of_hit =
                if monster.kind(Stat::MaxHit) == Some(Kind::Correction) { monster } else { pooled };
        }
        let is_unconfirmed = of_hit.kind(Stat::MaxHit) == Some(Kind::Unconfirmed);
        let is_users = of_hit.kind(Stat::MaxHit) == Some(Kind::Correction);
        let real = monster.origins.of_kind(Kind::Almanac) | monster.origins.of_kind(Kind::Cache);
        let nearest = monster.relatives.nearest(&row);
        let mut evidence = Self {
            doubt: if is_unconfirmed && of_hit.doubt == Doubt::Little {
                Doubt::Secondhand
            } else {
                of_hit.doubt
            },
            whole_hit_is_exact: of_hit.whole_hit_is_exact,
            hit_is_hint: is_unconfirmed || of_hit.style_is_reach && !is_users,
            remake: monster.remake.clone(),
            is_real: real.covers(StatSet::LEVELS),
            is_custom: monster.is_custom,
            namesakes: nearest.into_iter().map(|relative| Namesake::of(&relative.row)).collect(),
            obeys_formula: monster.obeys_formula,
            ..Self::of_row(&row)
        };
        if monster.omits_zero_bonuses && !evidence.stats.has_bonuses() {
            evidence.stats.set_whole(Stat::MeleeStrength, 0);
        }
        evidence
    }

    pub(super) fn combat_level(&self) -> Option<i64> {
        self.stats.whole(Stat::CombatLevel).filter(|level| *level > 0)
    }

    /// A trusted level, or the hitpoints. Under 10 life points still count as one hitpoint.
    pub(super) fn level(&self, stat: Stat) -> Option<i64> {
        let value = self.stats.get(stat)?;
        match stat {
            Stat::Hitpoints => (value.x10() > 0).then_some(value.x1().max(1)),
            _ => Some(value.x1().max(0)),
        }
    }

    pub(super) fn hitpoints(&self) -> Option<i64> {
        self.level(Stat::Hitpoints)
    }

    pub(super) fn uses(&self, style: Style) -> bool {
        self.stats.styles().is_some_and(|styles| styles.contains(style))
            || self.stats.has(style.max_hit())
    }

    pub(super) fn highest_level(&self) -> i64 {
        self.combat_level().unwrap_or(0).saturating_mul(3).clamp(MAX_LEVEL, HIGHEST_LEVEL)
    }

    /// The hit of `style`, if it settles the level behind it. A magic hit is too often a spell's,
    /// which is the same at any level, unless a boss has a magic strength. No other hit is too odd for a boss.
    pub(super) fn fixing_hit(&self, style: Style, main: Style) -> Option<Hit> {
        let is_boss = self.combat_level() >= Some(BOSS_LEVEL) || self.shrunk_by.is_some();
        let is_sound = matches!(self.doubt, Doubt::Little | Doubt::Secondhand);
        let is_trusted = if style == Style::Magic {
            is_boss && self.stats.get(Stat::MagicStrength) > Some(Tenths::default())
        } else {
            is_boss || is_sound
        };
        let is_trusted = is_trusted && !self.hit_is_hint;
        let is_open = !self.stats.has(style.power());
        self.hit(style, main)
            .filter(|hit| hit.is_solved && is_open && (is_trusted || self.obeys_formula))
    }

    /// The hit that settles this level, if it is the one behind a style's hit.
    pub(super) fn hit_that_fixes(&self, stat: Stat, main: Style) -> Option<Hit> {
        self.fixing_hit(Style::of_level(stat).filter(|style| style.power() == stat)?, main)
    }

    /// The hit of `style`, unless it says nothing about a level.
    pub(super) fn hit(&self, style: Style, main: Style) -> Option<Hit> {
        let value = self.stats.hit(style, main)?;
        let bonus = self.stats.get(style.strength_bonus()).unwrap_or_default();
        let rounded = formulas::levels_for_hit(value.x1(), bonus)?;
        let exact = formulas::levels_for_exact_hit(value, bonus)?;
        let is_exact = !value.is_whole() || self.whole_hit_is_exact && !exact.is_empty();
        let solutions = if is_exact { exact } else { rounded };
        let (first, last) = (*solutions.start(), *solutions.end());
        let is_solved = first <= last;
        // The ends of an empty range are the levels on either side of the hit.
        let levels = first.min(last).max(1)..=first.max(last);
        let is_usable = (is_solved || value.x10() > 0) && *levels.end() <= self.highest_level();
        is_usable.then_some(Hit { value, bonus, is_exact, is_solved, levels })
    }
}
