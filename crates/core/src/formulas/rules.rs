//! How a base's fights differ from Old School's. A mapping declares this as `[[fight]]`.

use serde::Deserialize;

use super::{Player, Rolls};
use crate::stats::{Stat, StatSet, Stats, Tenths};

/// What a prayer multiplies.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Prayer {
    /// The level after potions, as in the game.
    Level,
    /// The level and the bonus together.
    Roll,
    /// The level before potions.
    Unboosted,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FightRules {
    /// In a mapping, these rules hold only for a fork with these rolls.
    pub rolls: Option<Rolls>,
    /// What no roll reads, whatever the files and the cache have.
    pub ignores: StatSet,
    /// A monster with less health is raised to this.
    pub least_hitpoints: u16,
    /// A player's hits keep their tenths. That follows from the scale of the server's health.
    #[serde(skip)]
    pub tenths: bool,
    /// What the accurate stance adds to a player's strength.
    pub accurate_strength: u8,
    /// `a` and `b` of a player's melee hit, `(13 + level + bonus / 8 + level * bonus / b) / a`.
    pub hit_divisors: [std::num::NonZeroU16; 2],
    pub prayer: Prayer,
    /// These rules were compared with runs of the server's own combat code.
    pub was_run: bool,
}

impl Default for FightRules {
    fn default() -> Self {
        Self {
            rolls: None,
            ignores: StatSet::default(),
            least_hitpoints: 0,
            tenths: false,
            accurate_strength: 0,
            hit_divisors: [10, 64]
                .map(|divisor| std::num::NonZeroU16::MIN.saturating_add(divisor - 1)),
            prayer: Prayer::Level,
            was_run: false,
        }
    }
}

impl From<Option<Rolls>> for FightRules {
    fn from(rolls: Option<Rolls>) -> Self {
        Self { rolls, ..Self::default() }
    }
}

impl FightRules {
    /// A monster as the fight sees it.
    pub fn apply(self, monster: &mut Stats) {
        monster.remove(self.ignores);
        let least = Tenths::from_x1(self.least_hitpoints.into());
        monster.set(Stat::Hitpoints, monster.get(Stat::Hitpoints).map(|own| own.max(least)));
    }

    /// Whether [`Self::apply`] may change this monster.
    pub(super) fn changes(self, monster: &Stats) -> bool {
        monster.keys().meets(self.ignores)
            || monster.whole(Stat::Hitpoints).is_some_and(|own| own < self.least_hitpoints.into())
    }

    /// A player whose prayers count as they do here.
    pub(super) fn prayed(self, mut player: Player) -> Player {
        let [attack, defence] = player.prayers;
        match self.prayer {
            Prayer::Level => {}
            Prayer::Roll => {
                player.attack_bonus = player.attack_bonus * (100 + attack) / 100;
                player.defence_bonuses =
                    player.defence_bonuses.map(|bonus| bonus * (100 + defence) / 100);
            }
            Prayer::Unboosted => {
                player.attack_level =
                    (100 * player.attack_level + 99) / (100 + attack) + player.level * attack / 100;
            }
        }
        player
    }

    /// A player's max hit as a number of steps, and how many steps make a hitpoint.
    pub(super) fn max_hit(self, player: &Player) -> (f64, f64) {
        let steps = if self.tenths { 10.0 } else { 1.0 };
        let Some([level, bonus]) = player.strength else {
            return (steps * player.max_hit.max(1) as f64, steps);
        };
        let (level, bonus) = ((level + i64::from(self.accurate_strength)) as f64, bonus as f64);
        let [whole, of_product] = self.hit_divisors.map(|divisor| f64::from(divisor.get()));
        let hit = (13.0 + level + bonus / 8.0 + level * bonus / of_product) / whole;
        ((steps * hit).floor().max(1.0), steps)
    }
}
