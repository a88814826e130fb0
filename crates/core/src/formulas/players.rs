//! The players that monsters are measured against.

use std::ops::RangeInclusive;

use super::{exact_max_hit, hit_chance, roll};
use crate::stats::{MeleeType, Stat, Stats, Style, Tenths};

/// A player with one way to attack.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Player {
    /// That of its combat skills, before prayers and potions.
    pub level: i64,
    pub style: Style,
    pub melee_type: MeleeType,
    /// With prayers and potions, and without what the stance adds.
    pub attack_level: i64,
    pub defence_level: i64,
    pub attack_bonus: i64,
    /// Against each style.
    pub defence_bonuses: [i64; 3],
    /// In whole hitpoints.
    pub max_hit: i64,
    pub attack_speed: i64,
    /// In melee, its strength with prayers and potions and its strength bonus, which give that hit.
    pub strength: Option<[i64; 2]>,
    /// The percentages that its prayers add to its attack and its defence.
    pub prayers: [i64; 2],
}

/// Whose fights a command reports.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Who {
    /// For each monster, the player who would usually fight it.
    #[default]
    Usual,
    Level(i64),
    Maxed,
    Sheet(Player),
}

impl Who {
    /// The player in melee, unless a sheet says otherwise.
    pub fn against(self, combat_level: i64) -> Player {
        match self {
            Self::Usual => Player::against(combat_level, Style::Melee),
            Self::Level(level) => Player::new(level, Style::Melee),
            Self::Maxed => Player::maxed(Style::Melee),
            Self::Sheet(player) => player,
        }
    }

    /// The player with each way to attack that it has.
    pub fn each_way(self, combat_level: i64) -> Vec<Player> {
        let ways = self.against(combat_level).each_way();
        match self {
            Self::Sheet(player) => vec![player],
            Self::Maxed => ways
                .map(|way| Player { melee_type: way.melee_type, ..Player::maxed(way.style) })
                .into(),
            _ => ways.into(),
        }
    }

    /// Such as `level 56` or `max`.
    pub fn name(self, combat_level: i64) -> String {
        match self {
            Self::Maxed => "max".into(),
            Self::Sheet(_) => "sheet".into(),
            _ => self.against(combat_level).level.to_string(),
        }
    }
}

impl Player {
    pub const LEVELS: RangeInclusive<i64> = 10..=99;

    /// One with every combat skill at one level, in the gear that suits that level. In melee it
    /// slashes, as with a scimitar or a whip.
    pub fn new(level: i64, style: Style) -> Self {
        // Gear gets better in step with the level, up to this bonus at level 100.
        let gear = |best: i64| best * level / 100;
        let strength = Tenths::from_x1(gear([110, 60, 0][style as usize]));
        Self {
            level,
            style,
            melee_type: MeleeType::Slash,
            attack_level: level,
            defence_level: level,
            attack_bonus: gear([120, 150, 100][style as usize]),
            defence_bonuses: [220, 220, 40].map(gear),
            // Spells run from 4 at level 10 to 30 at level 99.
            max_hit: if style == Style::Magic {
                2 + gear(29)
            } else {
                exact_max_hit(level - 1, strength).x1()
            },
            attack_speed: if style == Style::Magic { 5 } else { 4 },
            strength: (style == Style::Melee).then_some([level, strength.x1()]),
            prayers: [0, 0],
        }
    }

    /// The one who would usually fight a monster of this combat level.
    pub fn against(combat_level: i64, style: Style) -> Self {
        let level = 10 + combat_level.clamp(0, 1000) * 3 / 4;
        Self::new(level.min(*Self::LEVELS.end()), style)
    }

    /// Level 99 in the best gear, with a super or a ranging potion, and Piety, Rigour or Augury.
    pub fn maxed(style: Style) -> Self {
        let at = style as usize;
        let boosted = [118, 112, 103][at];
        let prayer = [20, 20, 25][at];
        let (accuracy, power) = (boosted * (100 + prayer) / 100, boosted * 123 / 100);
        let strength = Tenths::from_x1([125, 75, 0][at]);
        Self {
            attack_level: accuracy,
            strength: (style == Style::Melee).then_some([power, strength.x1()]),
            prayers: [prayer, 25],
            defence_level: 118 * 125 / 100,
            max_hit: if style == Style::Magic {
                36
            } else {
                exact_max_hit(power - 1, strength).x1()
            },
            ..Self::new(99, style).in_best_gear()
        }
    }

    /// The same way to attack at another level.
    pub fn at_level(self, level: i64) -> Self {
        Self { melee_type: self.melee_type, ..Self::new(level, self.style) }
    }

    /// The same way to attack at level 99, in the best gear.
    pub fn in_best_gear(self) -> Self {
        Self {
            attack_bonus: [130, 165, 110][self.style as usize],
            defence_bonuses: [260, 260, 45],
            ..self.at_level(99)
        }
    }

    /// A player of its level with each way to attack.
    pub fn each_way(self) -> [Self; 5] {
        let [melee, ranged, magic] = Style::ALL.map(|style| Self::new(self.level, style));
        let [stab, slash, crush] = MeleeType::ALL.map(|melee_type| Self { melee_type, ..melee });
        [stab, slash, crush, ranged, magic]
    }

    /// Against a monster's style.
    pub fn defence_bonus(&self, style: Style) -> i64 {
        self.defence_bonuses[style as usize]
    }

    /// The monster's bonus that its attack meets.
    pub fn meets(&self) -> Stat {
        match self.style {
            Style::Melee => self.melee_type.defence_bonus(),
            Style::Ranged => Stat::RangedDefence,
            Style::Magic => Stat::MagicDefence,
        }
    }

    /// Such as `slash` or `magic`.
    pub fn attack_name(&self) -> &'static str {
        if self.style == Style::Melee { self.melee_type.name() } else { self.style.name() }
    }

    /// The monster's defence roll against it.
    pub fn defence_of(&self, monster: &Stats) -> i64 {
        let level =
            monster.whole(if self.style == Style::Magic { Stat::Magic } else { Stat::Defence });
        roll(level.unwrap_or(1) + 9, monster.whole(self.meets()).unwrap_or(0))
    }

    /// By Old School's rolls, in the accurate stance.
    pub fn chance_to_hit(&self, monster: &Stats) -> f64 {
        hit_chance(roll(self.attack_level + 11, self.attack_bonus), self.defence_of(monster))
    }

    pub fn chance_to_be_hit(&self, monster: &Stats) -> f64 {
        let style = monster.style().unwrap_or(Style::Melee);
        self.chance_to_be_hit_with(style, style, monster)
    }

    /// The monster rolls with its level in `style`, and the player with its armour against `against`.
    pub(super) fn chance_to_be_hit_with(
        &self,
        style: Style,
        against: Style,
        monster: &Stats,
    ) -> f64 {
        let level = monster.whole(style.main_levels()[0]).unwrap_or(1);
        let attack = roll(level + 9, monster.attack_bonus(style).map_or(0, Tenths::x1));
        hit_chance(attack, roll(self.defence_level + 8, self.defence_bonus(against)))
    }
}
