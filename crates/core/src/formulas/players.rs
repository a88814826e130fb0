//! Typical players from level 10 to 99, and how a fight with one goes.

use std::ops::RangeInclusive;

use super::{Rolls, exact_max_hit, hit_chance, roll};
use crate::stats::{MeleeType, Stat, Stats, Style, Tenths};

pub const SECONDS_PER_TICK: f64 = 0.6;
/// What the game takes a monster without a speed for.
const USUAL_SPEED: i64 = 4;

/// One with every combat skill at one level, in the gear that suits that level.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Player {
    pub level: i64,
    pub style: Style,
    pub melee_type: MeleeType,
}

/// How a fight goes, on average.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fight {
    /// The player's chance to hit.
    pub hit_chance: f64,
    pub seconds_to_kill: f64,
    /// The monster's.
    pub chance_to_be_hit: f64,
    /// In hitpoints.
    pub damage_a_second: f64,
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

    /// With `rolls`, the monster's ratings decide who hits, where it has them.
    pub fn fight(self, monster: &Stats, rolls: Option<Rolls>) -> Fight {
        let style = monster.style().unwrap_or(Style::Melee);
        let hit_chance = rolls
            .and_then(|rolls| rolls.chance_to_hit(self, monster))
            .unwrap_or_else(|| self.chance_to_hit(monster));
        let chance_to_be_hit = rolls
            .and_then(|rolls| rolls.chance_to_be_hit(self, monster))
            .unwrap_or_else(|| self.chance_to_be_hit(monster));

        // The last blow deals about a third of the max hit more than is needed.
        let max_hit = self.max_hit() as f64;
        let damage =
            monster.get(Stat::Hitpoints).map_or(1.0, Tenths::to_f64) + (max_hit - 1.0) / 3.0;
        let attacks = damage / (hit_chance.max(1e-3) * max_hit / 2.0);

        let by_level = || {
            let bonus = monster.get(style.strength_bonus()).unwrap_or_default();
            exact_max_hit(monster.whole(style.power()).unwrap_or(1), bonus)
        };
        let own_hit = monster.main_hit().unwrap_or_else(by_level).to_f64().max(0.0);
        let ticks = monster.whole(Stat::AttackSpeed).unwrap_or(USUAL_SPEED).max(1);
        Fight {
            hit_chance,
            seconds_to_kill: attacks * self.attack_speed() as f64 * SECONDS_PER_TICK,
            chance_to_be_hit,
            damage_a_second: chance_to_be_hit * own_hit / 2.0 / (ticks as f64 * SECONDS_PER_TICK),
        }
    }
}

/// The factor by which a typical player's kill time, or the damage that they take, is off when a
/// monster that should be `right` is `wrong`: the larger of the two, from 1 up.
pub fn effect(right: &Stats, wrong: &Stats, rolls: Option<Rolls>) -> f64 {
    /// A hitpoint in a minute, below which nobody feels a difference.
    const UNFELT: f64 = 1.0 / 60.0;
    let factor = |a: f64, b: f64| a.max(b) / a.min(b);
    let level = right.whole(Stat::CombatLevel).or(right.whole(Stat::Hitpoints)).unwrap_or(1);
    let mut worst = 1.0_f64;
    for player in Player::against(level, Style::Melee).each_way() {
        let (right, wrong) = (player.fight(right, rolls), player.fight(wrong, rolls));
        worst = worst.max(factor(right.seconds_to_kill, wrong.seconds_to_kill));
        worst = worst.max(factor(right.damage_a_second + UNFELT, wrong.damage_a_second + UNFELT));
    }
    worst
}
