//! Typical players from level 10 to 99.

use std::ops::RangeInclusive;

use super::{exact_max_hit, hit_chance, roll};
use crate::stats::{MeleeType, Stat, Stats, Style, Tenths};

/// One with every combat skill at one level, in the gear that suits that level.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Player {
    pub level: i64,
    pub style: Style,
    pub melee_type: MeleeType,
}

impl Player {
    pub const LEVELS: RangeInclusive<i64> = 10..=99;

    /// In melee it slashes, as with a scimitar or a whip.
    pub fn new(level: i64, style: Style) -> Self {
        Self { level, style, melee_type: MeleeType::Slash }
    }

    /// The one who would usually fight a monster of this combat level.
    pub fn against(combat_level: i64, style: Style) -> Self {
        let level = 10 + combat_level.clamp(0, 1000) * 3 / 4;
        Self::new(level.min(*Self::LEVELS.end()), style)
    }

    /// The same player with each way to attack.
    pub fn each_way(self) -> [Self; 5] {
        let [stab, slash, crush] =
            MeleeType::ALL.map(|melee_type| Self { style: Style::Melee, melee_type, ..self });
        [
            stab,
            slash,
            crush,
            Self { style: Style::Ranged, ..self },
            Self { style: Style::Magic, ..self },
        ]
    }

    /// Gear gets better in step with the level, up to this bonus at level 100.
    fn gear(self, best: i64) -> i64 {
        best * self.level / 100
    }

    pub fn attack_bonus(self) -> i64 {
        self.gear([120, 150, 100][self.style as usize])
    }

    pub fn strength_bonus(self) -> i64 {
        self.gear([110, 60, 0][self.style as usize])
    }

    /// Against a monster's style.
    pub fn defence_bonus(self, style: Style) -> i64 {
        self.gear([220, 220, 40][style as usize])
    }

    pub fn attack_speed(self) -> i64 {
        if self.style == Style::Magic { 5 } else { 4 }
    }

    /// In whole hitpoints. Spells run from 4 at level 10 to 30 at level 99.
    pub fn max_hit(self) -> i64 {
        match self.style {
            Style::Magic => 2 + self.gear(29),
            _ => exact_max_hit(self.level - 1, Tenths::from_x1(self.strength_bonus())).x1(),
        }
    }

    /// The monster's bonus that its attack meets.
    pub fn meets(self) -> Stat {
        match self.style {
            Style::Melee => self.melee_type.defence_bonus(),
            Style::Ranged => Stat::RangedDefence,
            Style::Magic => Stat::MagicDefence,
        }
    }

    /// Such as `slash` or `magic`.
    pub fn attack_name(self) -> &'static str {
        if self.style == Style::Melee { self.melee_type.name() } else { self.style.name() }
    }

    /// The monster's defence roll against it.
    pub fn defence_of(self, monster: &Stats) -> i64 {
        let level =
            monster.whole(if self.style == Style::Magic { Stat::Magic } else { Stat::Defence });
        roll(level.unwrap_or(1) + 9, monster.whole(self.meets()).unwrap_or(0))
    }

    /// By Old School's rolls, in the accurate stance.
    pub fn chance_to_hit(self, monster: &Stats) -> f64 {
        hit_chance(roll(self.level + 11, self.attack_bonus()), self.defence_of(monster))
    }

    pub fn chance_to_be_hit(self, monster: &Stats) -> f64 {
        let style = monster.style().unwrap_or(Style::Melee);
        let level = monster.whole(style.main_levels()[0]).unwrap_or(1);
        let attack = roll(level + 9, monster.attack_bonus(style).map_or(0, Tenths::x1));
        hit_chance(attack, roll(self.level + 8, self.defence_bonus(style)))
    }
}
