//! How a fight between a player and a monster goes.

use std::borrow::Cow;

use super::{FightRules, Player, exact_max_hit};
use crate::oddness;
use crate::stats::{Stat, Stats, Style, Tenths};

pub const SECONDS_PER_TICK: f64 = 0.6;
/// A hitpoint in a minute, below which nobody feels a difference.
pub const UNFELT_DAMAGE: f64 = 1.0 / 60.0;
/// What the game takes a monster without a speed for.
const USUAL_SPEED: i64 = 4;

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

impl Fight {
    /// By how many times two fights differ in kill time or in damage, whichever is more.
    pub fn times_apart(&self, other: &Self) -> f64 {
        let factor = |a: f64, b: f64| a.max(b) / a.min(b);
        let damage =
            factor(self.damage_a_second + UNFELT_DAMAGE, other.damage_a_second + UNFELT_DAMAGE);
        factor(self.seconds_to_kill, other.seconds_to_kill).max(damage)
    }

    /// What the monster does to the player meanwhile, in hitpoints.
    pub fn damage_taken(&self) -> f64 {
        self.damage_a_second * self.seconds_to_kill
    }
}

/// How many draws from 0 to `max_hit` it takes, on average, to add up to `health`.
fn hits_to_deal(health: f64, max_hit: f64) -> f64 {
    if health <= max_hit {
        return (1.0 + 1.0 / max_hit).powf(health.ceil());
    }
    // The last blow deals about a third of the max hit more than is needed.
    (health + (max_hit - 1.0) / 3.0) / (max_hit / 2.0)
}

impl Player {
    /// How long it needs for a real monster of this combat level.
    pub fn usual_kill_time(&self, combat_level: i64) -> f64 {
        let mut monster = Stats::default();
        for stat in [Stat::Hitpoints, Stat::Defence] {
            monster.set_whole(stat, Some(oddness::typical(stat, combat_level).round() as i64));
        }
        // Bosses have more health than others, and hardly more defence.
        monster.set_whole(Stat::Defence, monster.whole(Stat::Defence).min(Some(250)));
        monster.set_whole(self.meets(), Some((combat_level / 4).min(80)));
        self.fight(&monster, None).seconds_to_kill
    }

    /// With rolls, the monster's ratings decide who hits, where it has them.
    pub fn fight(&self, monster: &Stats, rules: impl Into<FightRules>) -> Fight {
        let (rules, mut monster): (FightRules, _) = (rules.into(), Cow::Borrowed(monster));
        if rules.changes(&monster) {
            rules.apply(monster.to_mut());
        }
        let (monster, player) = (&*monster, rules.prayed(*self));
        let style = monster.style().unwrap_or(Style::Melee);
        let hit_chance = rules
            .rolls
            .and_then(|rolls| rolls.chance_to_hit(&player, monster))
            .unwrap_or_else(|| player.chance_to_hit(monster));
        let chance_to_be_hit = rules
            .rolls
            .and_then(|rolls| rolls.chance_to_be_hit(&player, monster))
            .unwrap_or_else(|| player.chance_to_be_hit(monster));
        let (max_hit, steps) = rules.max_hit(self);
        let health = steps * monster.get(Stat::Hitpoints).map_or(1.0, Tenths::to_f64);
        let attacks = hits_to_deal(health, max_hit) / hit_chance.max(1e-3);

        let by_level = || {
            let bonus = monster.get(style.strength_bonus()).unwrap_or_default();
            exact_max_hit(monster.whole(style.power()).unwrap_or(1), bonus)
        };
        let own_hit = monster.main_hit().unwrap_or_else(by_level).to_f64().max(0.0);
        let ticks = monster.whole(Stat::AttackSpeed).unwrap_or(USUAL_SPEED).max(1);
        Fight {
            hit_chance,
            seconds_to_kill: attacks * self.attack_speed as f64 * SECONDS_PER_TICK,
            chance_to_be_hit,
            damage_a_second: chance_to_be_hit * own_hit / 2.0 / (ticks as f64 * SECONDS_PER_TICK),
        }
    }
}

/// The factor by which a typical player's kill time, or the damage that they take, is off when a
/// monster that should be `right` is `wrong`: the larger of the two, from 1 up.
pub fn effect(right: &Stats, wrong: &Stats, rules: impl Into<FightRules>) -> f64 {
    let level = right.whole(Stat::CombatLevel).or(right.whole(Stat::Hitpoints)).unwrap_or(1);
    let (rules, mut worst): (FightRules, _) = (rules.into(), 1.0_f64);
    for player in Player::against(level, Style::Melee).each_way() {
        let (right, wrong) = (player.fight(right, rules), player.fight(wrong, rules));
        worst = worst.max(right.times_apart(&wrong));
    }
    worst
}
