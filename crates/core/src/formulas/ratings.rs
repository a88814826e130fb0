//! Ratings, which stand for a level and a bonus together: how each base rolls with them, and the
//! ratings that make those rolls come out as Old School's do.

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
}

/// Matrix keeps a rating in two signed bytes.
const HIGHEST_RATING: f64 = 32_767.0;

/// An Old School roll, in 64ths.
fn quality(monster: &Stats, level: Stat, bonus: Option<Tenths>) -> Option<f64> {
    let bonus = bonus.map_or(0.0, Tenths::to_f64);
    Some(((monster.whole(level)? + 9) as f64 * (bonus + 64.0) / 64.0).max(0.0))
}

fn defence_quality(monster: &Stats, bonus: Stat) -> Option<f64> {
    let level = if bonus == Stat::MagicDefence { Stat::Magic } else { Stat::Defence };
    quality(monster, level, monster.get(bonus))
}

fn melee_defence_quality(monster: &Stats) -> Option<f64> {
    let each = MeleeType::ALL.map(|own| defence_quality(monster, own.defence_bonus()));
    Some(each.into_iter().sum::<Option<f64>>()? / 3.0)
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
    pub const ALL: [Self; 6] =
        [Self::Matrix718, Self::Matrix637, Self::Citelic, Self::Ruse, Self::Pi, Self::Scape2006];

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
            Self::Ruse => {
                &[AttackRating, MeleeDefenceRating, RangedDefenceRating, MagicDefenceRating]
            }
            Self::Pi | Self::Scape2006 => &[AttackRating, DefenceRating],
        }
    }

    fn attack_rating(self, style: Style, q: f64) -> f64 {
        match (self, style) {
            (Self::Matrix718 | Self::Matrix637 | Self::Citelic, Style::Magic) => 0.55 * q,
            (Self::Matrix718 | Self::Citelic, _) => 0.55 * q + 16.0,
            (Self::Matrix637, Style::Melee) => 0.35 * q + 8.0,
            (Self::Matrix637, _) => 0.4 * q + 10.0,
            // These have one rating, and attack in melee unless their code says otherwise.
            (Self::Ruse, _) => 0.35 * q + 2.0,
            (Self::Pi, _) => 0.75 * q + 34.0,
            (Self::Scape2006, _) => 0.7 * q + 26.0,
        }
    }

    /// The monster's chance to hit, if it has the rating for its style.
    pub fn chance_to_be_hit(self, player: Player, monster: &Stats) -> Option<f64> {
        let (style, rating) = match monster.get(Stat::AttackRating) {
            Some(only) => (Style::Melee, only),
            None => {
                let style = monster.style().unwrap_or(Style::Melee);
                (style, monster.get(style.attack_rating())?)
            }
        };
        let (attack, level, bonus) =
            (rating.to_f64(), player.level as f64, player.defence_bonus(style) as f64);
        Some(match self {
            Self::Matrix718 | Self::Citelic => clamped(attack, level + 2.0 * bonus),
            Self::Matrix637 => clamped(attack, level + [1.0, 1.25, 2.0][style as usize] * bonus),
            Self::Ruse => duel(attack + 9.0, 2.0 * level + 8.0),
            Self::Pi => exceeds(attack, 1.15 * level + 1.05 * bonus, 10.0),
            Self::Scape2006 => exceeds(attack, 1.15 * level + 1.05 * bonus, 5.0),
        })
    }

    fn defence_rating(self, style: Style, q: f64) -> f64 {
        match (self, style) {
            (Self::Matrix718, Style::Magic) => 11.5 * q.sqrt() - 24.0,
            (Self::Matrix718, _) => 0.9 * q + 8.0,
            (Self::Matrix637, Style::Magic) => 14.0 * q.sqrt() - 22.0,
            (Self::Matrix637, _) => 1.85 * q + 16.0,
            (Self::Citelic, Style::Magic) => 0.4 * q,
            (Self::Citelic, _) => 0.5 * q,
            (Self::Ruse, Style::Melee) => 1.6 * q + 8.0,
            (Self::Ruse, Style::Ranged) => 1.25 * q + 4.0,
            (Self::Ruse, Style::Magic) => 0.8 * q - 6.0,
            (Self::Pi | Self::Scape2006, _) => 1.05 * q + 20.0,
        }
    }

    /// The player's chance to hit, if the monster has the rating that its attack meets.
    pub fn chance_to_hit(self, player: Player, monster: &Stats) -> Option<f64> {
        let rating = match (self, player.style) {
            (Self::Pi | Self::Scape2006, _) => Stat::DefenceRating,
            (_, Style::Ranged) => Stat::RangedDefenceRating,
            (_, Style::Magic) => Stat::MagicDefenceRating,
            (Self::Ruse, _) => Stat::MeleeDefenceRating,
            // In Matrix, a slash meets the slot for crush.
            _ if player.melee_type == MeleeType::Stab => Stat::StabDefenceRating,
            _ => Stat::CrushDefenceRating,
        };
        let (defence, level, bonus) =
            (monster.get(rating)?.to_f64(), player.level as f64, player.attack_bonus() as f64);
        Some(match (self, player.style) {
            (Self::Matrix718, Style::Magic) => {
                let reduced = defence / 1.6;
                duel((level + 11.0) * (1.0 + bonus) / 64.0, reduced * (1.0 + reduced) / 64.0)
            }
            (Self::Matrix718, _) => clamped(level + bonus, 2.0 * defence),
            (Self::Matrix637, Style::Magic) => {
                duel((level + 8.0) * (1.0 + bonus / 64.0), 0.3 * defence * (1.0 + defence / 64.0))
            }
            (Self::Matrix637, _) => clamped(level + bonus, defence),
            (Self::Citelic, _) => (level / 2.0 + bonus) / (level / 2.0 + bonus + defence.max(0.0)),
            (Self::Ruse, Style::Melee) => {
                exceeds(5.0 + 1.15 * level + 1.04 * bonus, defence + 1.0, -(defence + 1.0) / 4.0)
            }
            (Self::Ruse, Style::Ranged) => exceeds(5.0 + level + 2.0 * bonus, 5.0 + defence, 0.0),
            (Self::Ruse, Style::Magic) => duel(level + bonus + 8.0, defence + 9.0),
            (_, Style::Melee) => exceeds(1.15 * level + 1.05 * bonus, defence, -10.0),
            (_, Style::Ranged) => exceeds(10.0 + level + 1.95 * bonus, defence, 0.0),
            (_, Style::Magic) => exceeds(level + 2.0 * bonus, defence, -10.0),
        })
    }

    /// The rating that a monster's levels and bonuses come to, if it has those levels.
    pub fn rating(self, rating: Stat, monster: &Stats) -> Option<i64> {
        let against =
            |style, bonus| Some(self.defence_rating(style, defence_quality(monster, bonus)?));
        let exact = match rating {
            Stat::StabDefenceRating => against(Style::Melee, Stat::StabDefence)?,
            Stat::SlashDefenceRating => against(Style::Melee, Stat::SlashDefence)?,
            Stat::CrushDefenceRating => against(Style::Melee, Stat::CrushDefence)?,
            Stat::RangedDefenceRating => against(Style::Ranged, Stat::RangedDefence)?,
            Stat::MagicDefenceRating => against(Style::Magic, Stat::MagicDefence)?,
            Stat::MeleeDefenceRating => {
                self.defence_rating(Style::Melee, melee_defence_quality(monster)?)
            }
            Stat::DefenceRating => {
                // One rating serves all three styles, weighted by how often players use each.
                let from_afar = defence_quality(monster, Stat::RangedDefence)?
                    + defence_quality(monster, Stat::MagicDefence)?;
                self.defence_rating(
                    Style::Melee,
                    0.6 * melee_defence_quality(monster)? + 0.2 * from_afar,
                )
            }
            _ => {
                let style = style_behind(rating, monster)?;
                let slot = Style::ALL
                    .into_iter()
                    .find(|own| own.attack_rating() == rating)
                    .unwrap_or(Style::Melee);
                self.attack_rating(
                    slot,
                    quality(monster, style.main_levels()[0], monster.attack_bonus(style))?,
                )
            }
        };
        Some((exact + 0.5).floor().clamp(1.0, HIGHEST_RATING) as i64)
    }

    /// Gives a monster each rating that it lacks, and has the levels for.
    pub fn rate(self, monster: &mut Stats) {
        for &rating in self.ratings() {
            if !monster.has(rating) {
                monster.set_whole(rating, self.rating(rating, monster));
            }
        }
    }
}
