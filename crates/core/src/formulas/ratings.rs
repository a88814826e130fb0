//! Ratings, which stand for a level and a bonus together, and how each base rolls with them.

use serde::Deserialize;

use super::Player;
use crate::stats::{MeleeType, Stat, Stats, Style, Tenths};

/// How a base uses its ratings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum_macros::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Rolls {
    #[serde(rename = "matrix-718")]
    #[strum(serialize = "matrix-718")]
    Matrix718,
    #[serde(rename = "matrix-637")]
    #[strum(serialize = "matrix-637")]
    Matrix637,
    Citelic,
    Ruse,
    Pi,
    #[serde(rename = "2006scape")]
    #[strum(serialize = "2006scape")]
    Scape2006,
    Zarador,
}

/// The chance that a draw up to `attack` beats one up to `defence`, as servers work it out.
fn duel(attack: f64, defence: f64) -> f64 {
    let chance = if attack < defence {
        (attack - 1.0) / (2.0 * defence)
    } else {
        1.0 - (defence + 1.0) / (2.0 * attack.max(1.0))
    };
    chance.clamp(0.0, 1.0)
}

/// Matrix holds a chance between these two.
fn clamped(attack: f64, defence: f64) -> f64 {
    if defence <= 0.0 { 0.9 } else { (attack / defence).clamp(0.05, 0.9) }
}

/// The chance that a draw up to `attack` is at least `margin` above one up to `defence`.
fn exceeds(attack: f64, defence: f64, margin: f64) -> f64 {
    let (attack, defence) = (attack.max(0.01), defence.max(0.01));
    let corner = |side: f64| side.max(0.0).powi(2) / 2.0;
    let area = corner(attack - margin) - corner(attack - margin - defence) - corner(-margin)
        + corner(-margin - defence);
    (area / (attack * defence)).clamp(0.0, 1.0)
}

/// Zarador's better roll nearly always hits. A hit with the worse one does three quarters of the
/// damage, which counts here as so much less of a chance.
const ZARADOR: (f64, f64) = (14.0 / 15.0, 0.75);

/// Zarador's melee.
fn by_ratio(attack: f64, defence: f64) -> f64 {
    let defence = 0.75 * defence;
    if attack >= defence {
        ZARADOR.0
    } else {
        ZARADOR.1 / (defence / (attack / 2.0).max(1.0)).floor().max(1.0)
    }
}

/// Zarador's ranged and magic.
fn by_difference(attack: f64, defence: f64) -> f64 {
    if attack >= defence {
        ZARADOR.0
    } else {
        ZARADOR.1 / ((defence / 32.0).floor() - (attack / 24.0).floor()).max(1.0)
    }
}

/// The style behind an attack rating. A server may make a monster attack in a style that it does
/// not have, and it should then hit as often as with its own.
pub fn style_behind(rating: Stat, monster: &Stats) -> Option<Style> {
    let main = monster.style().unwrap_or(Style::Melee);
    if rating == Stat::AttackRating {
        return Some(main);
    }
    let slot = Style::ALL.into_iter().find(|style| style.attack_rating() == rating)?;
    let has_level = monster.whole(slot.main_levels()[0]) > Some(1);
    Some(if slot == Style::Melee && !has_level { main } else { slot })
}

/// The level that a rating mostly stands for.
pub fn level_behind(rating: Stat, monster: &Stats) -> Stat {
    match style_behind(rating, monster) {
        Some(style) => style.main_levels()[0],
        None if rating == Stat::MagicDefenceRating => Stat::Magic,
        None => Stat::Defence,
    }
}

impl Rolls {
    pub const ALL: [Self; 7] = [
        Self::Matrix718,
        Self::Matrix637,
        Self::Citelic,
        Self::Ruse,
        Self::Pi,
        Self::Scape2006,
        Self::Zarador,
    ];

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether an NPC with this attack rating can never land a hit.
    pub fn never_lands(self, rating: Option<Tenths>) -> bool {
        self == Self::Pi && rating < Some(Tenths::from_x1(10))
    }

    /// The ratings that it has.
    pub fn ratings(self) -> &'static [Stat] {
        use Stat::*;
        match self {
            Self::Matrix718 | Self::Matrix637 | Self::Citelic => &[
                MeleeAttackRating,
                MagicAttackRating,
                RangedAttackRating,
                StabDefenceRating,
                SlashDefenceRating,
                CrushDefenceRating,
                MagicDefenceRating,
                RangedDefenceRating,
            ],
            Self::Ruse | Self::Zarador => {
                &[AttackRating, MeleeDefenceRating, RangedDefenceRating, MagicDefenceRating]
            }
            Self::Pi | Self::Scape2006 => &[AttackRating, DefenceRating],
        }
    }

    /// The chance of a monster with this attack rating to hit.
    pub(super) fn monster_hits(self, attack: f64, style: Style, player: &Player) -> f64 {
        let (level, bonus) = (player.defence_level as f64, player.defence_bonus(style) as f64);
        match self {
            Self::Matrix718 | Self::Citelic => clamped(attack, level + 2.0 * bonus),
            Self::Matrix637 => clamped(attack, level + [1.0, 1.25, 2.0][style as usize] * bonus),
            Self::Ruse => duel(attack + 9.0, 2.0 * level + 8.0),
            Self::Pi => exceeds(attack, 1.15 * level + 1.05 * bonus, 10.0),
            Self::Scape2006 => exceeds(attack, 1.15 * level + 1.05 * bonus, 5.0),
            Self::Zarador => by_ratio(1.5 * (attack + 9.0), (level + 8.0) * (1.0 + bonus / 64.0)),
        }
    }

    /// The monster's chance to hit, if it has the rating for its style.
    pub fn chance_to_be_hit(self, player: &Player, monster: &Stats) -> Option<f64> {
        let style = monster.style().unwrap_or(Style::Melee);
        Some(match monster.get(Stat::AttackRating) {
            // With one rating, a monster attacks in melee unless its code says otherwise.
            Some(only) => self.monster_hits(only.to_f64(), Style::Melee, player),
            None => self.monster_hits(monster.get(style.attack_rating())?.to_f64(), style, player),
        })
    }

    /// The rating that a player's attack meets.
    pub fn met_by(self, player: &Player) -> Stat {
        match (self, player.style) {
            (Self::Pi | Self::Scape2006, _) => Stat::DefenceRating,
            (_, Style::Ranged) => Stat::RangedDefenceRating,
            (_, Style::Magic) => Stat::MagicDefenceRating,
            (Self::Ruse | Self::Zarador, _) => Stat::MeleeDefenceRating,
            // In Matrix, a slash meets the slot for crush.
            _ if player.melee_type == MeleeType::Stab => Stat::StabDefenceRating,
            _ => Stat::CrushDefenceRating,
        }
    }

    /// The player's chance to hit a monster with this rating against it. `monster` has its others.
    pub(super) fn player_hits(self, defence: f64, player: &Player, monster: &Stats) -> f64 {
        let (level, bonus) = (player.attack_level as f64, player.attack_bonus as f64);
        match (self, player.style) {
            (Self::Matrix718, Style::Magic) => {
                let reduced = defence / 1.6;
                duel((level + 11.0) * (1.0 + bonus) / 64.0, reduced * (1.0 + reduced) / 64.0)
            }
            (Self::Matrix718, _) => clamped(level + bonus, 2.0 * defence),
            (Self::Matrix637, Style::Magic) => {
                duel((level + 8.0) * (1.0 + bonus / 64.0), 0.3 * defence * (1.0 + defence / 64.0))
            }
            (Self::Matrix637, _) => clamped(level + bonus, defence),
            (Self::Citelic, _) => {
                (level / 2.0 + bonus) / (level / 2.0 + bonus + defence.max(0.0)).max(1.0)
            }
            (Self::Ruse, Style::Melee) => {
                exceeds(5.0 + 1.15 * level + 1.04 * bonus, defence + 1.0, -(defence + 1.0) / 4.0)
            }
            (Self::Ruse, Style::Ranged) => exceeds(5.0 + level + 2.0 * bonus, 5.0 + defence, 0.0),
            (Self::Ruse, Style::Magic) => duel(level + bonus + 8.0, defence + 9.0),
            (Self::Zarador, Style::Melee) => {
                by_ratio((level + 11.0) * (1.0 + bonus / 64.0), defence + 9.0)
            }
            (Self::Zarador, Style::Ranged) => {
                by_difference((level + 11.0) * (1.0 + bonus / 64.0), defence + 9.0)
            }
            (Self::Zarador, Style::Magic) => {
                let attack = monster.get(Stat::AttackRating).map_or(0.0, Tenths::to_f64);
                by_difference(
                    (level + 8.0) * (1.0 + bonus / 64.0),
                    0.3 * defence + 0.7 * attack + 9.0,
                )
            }
            (_, Style::Melee) => exceeds(1.15 * level + 1.05 * bonus, defence, -10.0),
            (_, Style::Ranged) => exceeds(10.0 + level + 1.95 * bonus, defence, 0.0),
            (_, Style::Magic) => exceeds(level + 2.0 * bonus, defence, -10.0),
        }
    }

    /// The player's chance to hit, if the monster has the rating that its attack meets.
    pub fn chance_to_hit(self, player: &Player, monster: &Stats) -> Option<f64> {
        Some(self.player_hits(monster.get(self.met_by(player))?.to_f64(), player, monster))
    }
}
