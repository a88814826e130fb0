//! One monster's values.

use std::fmt;

use smallvec::SmallVec;

use super::{Stat, StatSet, Style, Styles, Tenths, name_key};

/// The value of any stat.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Value {
    Number(Tenths),
    Styles(Styles),
}

impl Value {
    /// A style without the other styles and its melee type.
    pub fn plain(self) -> Self {
        match self {
            Self::Styles(styles) => Self::Styles(styles.main.into()),
            number => number,
        }
    }

    /// Whether both are melee, and one stabs where the other slashes or the like.
    pub fn has_other_melee_type(self, other: Self) -> bool {
        matches!((self.main_melee_type(), other.main_melee_type()), (Some(own), Some(other)) if own != other)
    }

    /// Whether a server that holds one has no need of the other.
    pub fn is_same(self, other: Self) -> bool {
        self.plain() == other.plain() && !self.has_other_melee_type(other)
    }

    pub fn main_melee_type(self) -> Option<super::MeleeType> {
        self.styles().filter(|styles| styles.main == Style::Melee)?.melee_type
    }

    pub fn styles(self) -> Option<Styles> {
        match self {
            Self::Styles(styles) => Some(styles),
            Self::Number(_) => None,
        }
    }

    pub fn number(self) -> Option<Tenths> {
        match self {
            Self::Number(number) => Some(number),
            Self::Styles(_) => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Styles(styles) => styles.fmt(f),
        }
    }
}

/// A value for some of the stats. Absent is not zero.
///
/// A monster has a set of styles, and a hit for each. [`Stat::MaxHit`] is only a name for the hit of
/// the main style, or for a hit whose style is not known yet.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Stats {
    /// Those of `present`, in its order. Most rows have only a few.
    numbers: SmallVec<[Tenths; 6]>,
    present: StatSet,
    styles: Option<Styles>,
}

impl Stats {
    /// Where a stat is stored.
    #[inline]
    fn slot(&self, stat: Stat) -> Stat {
        match (stat, self.styles) {
            (Stat::MaxHit, Some(styles)) => styles.main.max_hit(),
            _ => stat,
        }
    }

    /// What a stat is called in lists and origins, where the main style's hit is `max_hit`.
    #[doc(hidden)]
    pub fn name_of(&self, stat: Stat) -> Stat {
        if stat == self.slot(Stat::MaxHit) { Stat::MaxHit } else { stat }
    }

    /// The value of a stat. [`Stat::Style`] is no number: see [`Stats::style`].
    #[inline]
    pub fn get(&self, stat: Stat) -> Option<Tenths> {
        let stat = self.slot(stat);
        self.present.contains(stat).then(|| self.numbers[self.present.rank(stat)])
    }

    /// Sets a stat, or with `None` makes it absent.
    pub fn set(&mut self, stat: Stat, value: impl Into<Option<Tenths>>) {
        let stat = self.slot(stat);
        match (self.present.contains(stat), value.into()) {
            (true, Some(value)) => self.numbers[self.present.rank(stat)] = value,
            (false, Some(value)) => {
                self.numbers.insert(self.present.rank(stat), value);
                self.present |= stat;
            }
            (true, None) => {
                self.numbers.remove(self.present.rank(stat));
                self.present -= stat;
            }
            (false, None) => {}
        }
    }

    /// The main attack style.
    pub fn style(&self) -> Option<Style> {
        self.styles.map(|styles| styles.main)
    }

    /// Sets the one attack style.
    pub fn set_style(&mut self, style: Style) {
        self.set_styles(Some(style.into()));
    }

    #[doc(hidden)]
    pub fn styles(&self) -> Option<Styles> {
        self.styles
    }

    #[doc(hidden)]
    pub fn melee_type(&self) -> Option<super::MeleeType> {
        self.styles?.melee_type
    }

    /// Each hit stays with its style. One that had no style goes to the main one, and the other way round.
    #[doc(hidden)]
    pub fn set_styles(&mut self, styles: Option<Styles>) {
        let hit = self.get(Stat::MaxHit).filter(|_| self.styles.is_some() != styles.is_some());
        if hit.is_some() {
            self.set(Stat::MaxHit, None);
        }
        self.styles = styles;
        if hit.is_some() {
            self.set(Stat::MaxHit, hit);
        }
    }

    /// Gives it other styles. A monster's only hit is its hit in whichever style it attacks.
    #[doc(hidden)]
    pub fn restyle(&mut self, styles: Styles) {
        if self.keys() & StatSet::HITS == Stat::MaxHit.into() {
            self.set_styles(None);
        }
        self.set_styles(Some(styles));
    }

    /// The value in whole units, rounded down.
    #[doc(hidden)]
    #[inline]
    pub fn whole(&self, stat: Stat) -> Option<i64> {
        self.get(stat).map(Tenths::x1)
    }

    #[doc(hidden)]
    pub fn set_whole(&mut self, stat: Stat, value: impl Into<Option<i64>>) {
        self.set(stat, value.into().map(Tenths::from_x1));
    }

    #[doc(hidden)]
    #[inline]
    pub fn value(&self, stat: Stat) -> Option<Value> {
        match stat {
            Stat::Style => self.styles.map(Value::Styles),
            _ => self.get(stat).map(Value::Number),
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn has(&self, stat: Stat) -> bool {
        self.value(stat).is_some()
    }

    #[doc(hidden)]
    pub fn set_value(&mut self, stat: Stat, value: impl Into<Option<Value>>) {
        match (stat, value.into()) {
            (_, Some(Value::Styles(styles))) => self.set_styles(Some(styles)),
            (Stat::Style, _) => self.set_styles(None),
            (_, value) => self.set(stat, value.and_then(Value::number)),
        }
    }

    /// The stats that it has a value for.
    #[doc(hidden)]
    pub fn keys(&self) -> StatSet {
        let Some(styles) = self.styles else { return self.present };
        match self.present.contains(styles.main.max_hit()) {
            true => (self.present - styles.main.max_hit()) | Stat::Style | Stat::MaxHit,
            false => self.present | Stat::Style,
        }
    }

    #[doc(hidden)]
    pub fn values(&self) -> impl Iterator<Item = (Stat, Value)> {
        self.keys().iter().filter_map(|stat| Some((stat, self.value(stat)?)))
    }

    #[doc(hidden)]
    pub fn is_empty(&self) -> bool {
        self.keys().is_empty()
    }

    #[doc(hidden)]
    pub fn has_bonuses(&self) -> bool {
        Stat::bonuses().any(|stat| self.has(stat))
    }

    /// Takes every value that `newer` has.
    #[doc(hidden)]
    pub fn overlay(&mut self, newer: &Self) {
        if let Some(styles) = newer.styles {
            self.restyle(styles);
        }
        for stat in newer.present.iter() {
            self.set(stat, newer.get(stat));
        }
    }

    /// Takes the values of `other` that this lacks.
    #[doc(hidden)]
    pub fn fill(&mut self, other: &Self) {
        self.set_styles(self.styles.or(other.styles));
        for stat in other.present.iter() {
            if !self.has(stat) {
                self.set(stat, other.get(stat));
            }
        }
    }

    #[doc(hidden)]
    pub fn retain(&mut self, keep: impl Fn(Stat) -> bool) {
        self.remove(self.keys().iter().filter(|stat| !keep(*stat)).collect::<StatSet>());
    }

    #[doc(hidden)]
    pub fn remove(&mut self, stats: impl Into<StatSet>) {
        let stats = stats.into();
        for stat in ((self.present | Stat::MaxHit) & stats).iter() {
            self.set(stat, None);
        }
        if stats.contains(Stat::Style) {
            self.set_styles(None);
        }
    }

    #[doc(hidden)]
    pub fn only(&self, stats: impl Into<StatSet>) -> Self {
        let mut kept = self.clone();
        kept.remove(self.keys() - stats);
        kept
    }

    /// The hit of the main style, which is melee if there is none.
    #[doc(hidden)]
    pub fn main_hit(&self) -> Option<Tenths> {
        let style = self.style().unwrap_or(Style::Melee);
        self.hit(style, style)
    }

    /// The hit of one style. A hit without a style counts as that of `main`.
    #[doc(hidden)]
    pub fn hit(&self, style: Style, main: Style) -> Option<Tenths> {
        let plain = self.get(Stat::MaxHit).filter(|_| style == main && self.styles.is_none());
        plain.or(self.get(style.max_hit()))
    }

    /// The attack bonus of a style. Caches split the melee one three ways.
    #[doc(hidden)]
    pub fn attack_bonus(&self, style: Style) -> Option<Tenths> {
        let split =
            [Stat::StabAttack, Stat::SlashAttack, Stat::CrushAttack].map(|stat| self.get(stat));
        let best = split.into_iter().flatten().max().filter(|_| style == Style::Melee);
        self.get(style.attack_bonus()).or(best)
    }
}

impl fmt::Debug for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.values().map(|(stat, value)| (stat, value.to_string()))).finish()
    }
}

/// One monster of a table.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Row {
    /// Its id.
    pub id: Option<u32>,
    /// Its name.
    pub name: Option<String>,
    /// Its values.
    pub stats: Stats,
}

impl Row {
    #[doc(hidden)]
    #[inline]
    pub fn combat_level(&self) -> Option<i64> {
        self.stats.whole(Stat::CombatLevel)
    }

    #[doc(hidden)]
    pub fn name_key(&self) -> Option<String> {
        self.name.as_deref().map(name_key).filter(|key| !key.is_empty())
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.name, self.id) {
            (Some(name), Some(id)) => write!(f, "{name} (NPC {id})"),
            (Some(name), None) => f.write_str(name),
            (None, Some(id)) => write!(f, "NPC {id}"),
            (None, None) => f.write_str("the monster"),
        }
    }
}
