//! Units, as types, so that x1 and x10 cannot be mixed by accident.

use std::fmt;

use super::Stat;

/// A quantity in x1 units, held to one decimal place.
///
/// ```
/// # mod npcstat { pub use npcstat_core::stats::Tenths; }
/// use npcstat::Tenths;
///
/// assert_eq!(Tenths::from_x10(-175).to_string(), "-17.5");
/// assert_eq!(Tenths::from_x10(570), Tenths::from_x1(57));
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tenths(i64);

impl Tenths {
    /// From hitpoints, an Old School hit or a whole bonus.
    pub const fn from_x1(whole: i64) -> Self {
        Self(whole.saturating_mul(10))
    }

    /// From life points, a hit on their scale, or a strength param.
    pub const fn from_x10(tenths: i64) -> Self {
        Self(tenths)
    }

    /// The whole units, rounded down.
    pub const fn x1(self) -> i64 {
        self.0.div_euclid(10)
    }

    /// The number of tenths.
    pub const fn x10(self) -> i64 {
        self.0
    }

    /// Whether it has no tenths.
    pub const fn is_whole(self) -> bool {
        self.0 % 10 == 0
    }

    #[doc(hidden)]
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / 10.0
    }
}

impl fmt::Display for Tenths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, size) = (if self.0 < 0 { "-" } else { "" }, self.0.unsigned_abs());
        match size % 10 {
            0 => write!(f, "{sign}{}", size / 10),
            tenths => write!(f, "{sign}{}.{tenths}", size / 10),
        }
    }
}

/// The scale on which a file gives health and hits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    /// Hitpoints.
    X1,
    /// Life points.
    X10,
}

impl Scale {
    pub fn read(self, number: f64) -> Tenths {
        Tenths((if self == Self::X1 { number * 10.0 } else { number }).round() as i64)
    }
}

/// What an attack's damage follows.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Deserialize,
    strum_macros::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Style {
    /// The strength level.
    Melee,
    /// The ranged level.
    Ranged,
    /// The magic level.
    Magic,
}

impl Style {
    #[doc(hidden)]
    pub const ALL: [Self; 3] = [Self::Melee, Self::Ranged, Self::Magic];

    /// Its name in a table.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The level behind its hit.
    pub fn power(self) -> Stat {
        [Stat::Strength, Stat::Ranged, Stat::Magic][self as usize]
    }

    /// The bonus behind its hit.
    pub fn strength_bonus(self) -> Stat {
        [Stat::MeleeStrength, Stat::RangedStrength, Stat::MagicStrength][self as usize]
    }

    #[doc(hidden)]
    pub fn attack_bonus(self) -> Stat {
        [Stat::MeleeAttack, Stat::RangedAttack, Stat::MagicAttack][self as usize]
    }

    pub fn attack_rating(self) -> Stat {
        [Stat::MeleeAttackRating, Stat::RangedAttackRating, Stat::MagicAttackRating][self as usize]
    }

    /// The style whose level this is. Defence has none.
    #[doc(hidden)]
    pub fn of_level(stat: Stat) -> Option<Self> {
        let power = if stat == Stat::Attack { Stat::Strength } else { stat };
        Self::ALL.into_iter().find(|style| style.power() == power)
    }

    #[doc(hidden)]
    pub fn max_hit(self) -> Stat {
        [Stat::MeleeMaxHit, Stat::RangedMaxHit, Stat::MagicMaxHit][self as usize]
    }

    /// The levels that a monster of this style is built on.
    #[doc(hidden)]
    pub fn main_levels(self) -> &'static [Stat] {
        match self {
            Self::Melee => &[Stat::Attack, Stat::Strength, Stat::Defence],
            Self::Ranged => &[Stat::Ranged, Stat::Defence],
            Self::Magic => &[Stat::Magic, Stat::Defence],
        }
    }
}

impl fmt::Display for Style {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The kind of a melee attack, which some servers want in place of the plain style.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum_macros::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum MeleeType {
    Stab,
    Slash,
    Crush,
}

impl MeleeType {
    pub const ALL: [Self; 3] = [Self::Stab, Self::Slash, Self::Crush];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|own| own.name().eq_ignore_ascii_case(name))
    }

    pub fn attack_bonus(self) -> Stat {
        [Stat::StabAttack, Stat::SlashAttack, Stat::CrushAttack][self as usize]
    }

    pub fn defence_bonus(self) -> Stat {
        [Stat::StabDefence, Stat::SlashDefence, Stat::CrushDefence][self as usize]
    }
}

/// The styles that a monster attacks with. Its plain max hit belongs to the main one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Styles {
    pub main: Style,
    pub melee_type: Option<MeleeType>,
    used: [bool; 3],
}

impl Styles {
    /// The first is the main one.
    pub fn of(styles: impl IntoIterator<Item = Style>) -> Option<Self> {
        let mut styles = styles.into_iter();
        let first = Self::from(styles.next()?);
        Some(styles.fold(first, Self::with))
    }

    pub fn with(mut self, style: Style) -> Self {
        self.used[style as usize] = true;
        self
    }

    pub fn with_melee_type(self, melee_type: Option<MeleeType>) -> Self {
        Self { melee_type, ..self }
    }

    /// The same styles and this one, which becomes the main one.
    pub fn led_by(self, main: Style) -> Self {
        Self { main, ..self.with(main) }
    }

    pub fn contains(self, style: Style) -> bool {
        self.used[style as usize]
    }

    /// The main one first.
    pub fn iter(self) -> impl Iterator<Item = Style> {
        let others = Style::ALL
            .into_iter()
            .filter(move |style| *style != self.main && self.contains(*style));
        std::iter::once(self.main).chain(others)
    }
}

impl From<Style> for Styles {
    fn from(main: Style) -> Self {
        Self { main, melee_type: None, used: [false; 3] }.with(main)
    }
}

impl From<MeleeType> for Styles {
    fn from(melee_type: MeleeType) -> Self {
        Self { melee_type: Some(melee_type), ..Style::Melee.into() }
    }
}

impl fmt::Display for Styles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(Style::name).collect::<Vec<_>>().join(", "))
    }
}
