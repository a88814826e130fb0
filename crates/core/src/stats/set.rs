//! Sets of stats.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

use super::Stat;

const _: () = assert!(Stat::ALL.len() <= u64::BITS as usize);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct StatSet(u64);

impl StatSet {
    pub const ALL: Self = Self::of(Stat::ALL);
    pub const LEVELS: Self = Self::of(&Stat::LEVELS);
    pub const HITS: Self =
        Self::of(&[Stat::MaxHit, Stat::MeleeMaxHit, Stat::RangedMaxHit, Stat::MagicMaxHit]);

    /// The ranged defences beside the standard one. A monster has them only where they differ from that.
    pub const LIGHT_AND_HEAVY: Self = Self::of(&[Stat::LightDefence, Stat::HeavyDefence]);

    /// What owners change on purpose, and no roll uses.
    pub const TRAITS: Self = Self::of(&[
        Stat::Aggressive,
        Stat::Poisonous,
        Stat::ImmunePoison,
        Stat::SlayerLevel,
        Stat::SlayerXp,
    ]);

    pub const fn of(stats: &[Stat]) -> Self {
        match stats {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u32 | Self::of(rest).0),
        }
    }

    /// The stats that a word stands for: the name of a column, or of a group such as `levels`.
    pub fn named(word: &str) -> Option<Self> {
        let key = super::header_key(word);
        match key.as_str() {
            "levels" => Some(Self::LEVELS),
            "bonuses" => Some(Self::LIGHT_AND_HEAVY | Stat::bonuses().collect::<Self>()),
            "traits" => Some(Self::TRAITS),
            "ratings" => Some(Stat::ratings().collect()),
            _ => Stat::from_key(&key).map(Self::from),
        }
    }

    pub fn contains(self, stat: Stat) -> bool {
        self.0 >> stat as u32 & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn meets(self, other: impl Into<Self>) -> bool {
        !(self & other).is_empty()
    }

    pub fn covers(self, other: impl Into<Self>) -> bool {
        (other.into() - self).is_empty()
    }

    /// How many of its stats are declared before this one.
    pub(super) fn rank(self, stat: Stat) -> usize {
        (self.0 & ((1 << stat as u32) - 1)).count_ones() as usize
    }

    /// What a summary calls them: each kind once, in the order of the alphabet.
    pub fn groups(self) -> Vec<&'static str> {
        let mut groups: Vec<_> = self.iter().map(Stat::group).collect();
        groups.sort_unstable();
        groups.dedup();
        groups
    }

    /// In the order of their declaration.
    pub fn iter(self) -> impl Iterator<Item = Stat> + Clone {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let stat = Stat::ALL.get(rest.trailing_zeros() as usize).copied();
            rest &= rest.wrapping_sub(1);
            stat
        })
    }
}

impl From<Stat> for StatSet {
    fn from(stat: Stat) -> Self {
        Self(1 << stat as u32)
    }
}

impl From<&[Stat]> for StatSet {
    fn from(stats: &[Stat]) -> Self {
        Self::of(stats)
    }
}

impl FromIterator<Stat> for StatSet {
    fn from_iter<I: IntoIterator<Item = Stat>>(stats: I) -> Self {
        stats.into_iter().fold(Self::default(), |set, stat| set | stat)
    }
}

impl<T: Into<Self>> BitOr<T> for StatSet {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Self>> BitAnd<T> for StatSet {
    type Output = Self;

    fn bitand(self, other: T) -> Self {
        Self(self.0 & other.into().0)
    }
}

impl<T: Into<Self>> Sub<T> for StatSet {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        Self(self.0 & !other.into().0)
    }
}

impl<T: Into<Self>> BitOrAssign<T> for StatSet {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl<T: Into<Self>> SubAssign<T> for StatSet {
    fn sub_assign(&mut self, other: T) {
        *self = *self - other;
    }
}

/// The names of their columns, separated by spaces.
impl fmt::Display for StatSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(Stat::column).collect::<Vec<_>>().join(" "))
    }
}

impl Stat {
    /// What a summary calls it, with others of its kind.
    fn group(self) -> &'static str {
        match self {
            _ if self.is_level() => "levels",
            _ if self.is_hit() => "max_hit",
            _ if self.is_rating() => "ratings",
            _ if self.is_trait() => "traits",
            _ if Self::bonuses().any(|bonus| bonus == self)
                || StatSet::LIGHT_AND_HEAVY.contains(self) =>
            {
                "bonuses"
            }
            _ => self.column(),
        }
    }
}

/// A list of the words that [`StatSet::named`] knows.
impl<'de> serde::Deserialize<'de> for StatSet {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut stats = Self::default();
        for word in Vec::<String>::deserialize(deserializer)? {
            let unknown = || {
                serde::de::Error::custom(format!(
                    "{word} is no field; use a column such as strength, or bonuses"
                ))
            };
            stats |= Self::named(&word).ok_or_else(unknown)?;
        }
        Ok(stats)
    }
}
