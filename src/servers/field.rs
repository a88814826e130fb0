//! A value as a server stores it.

use std::ops::RangeInclusive;

use crate::facts::{self, Raw};
use crate::stats::{MeleeType, Scale, Stat, Style, Styles, Tenths, Unit, Value};

pub(super) const I16: RangeInclusive<i64> = i16::MIN as i64..=i16::MAX as i64;
pub(super) const U16: RangeInclusive<i64> = 0..=u16::MAX as i64;
const I32: RangeInclusive<i64> = i32::MIN as i64..=i32::MAX as i64;

pub(crate) struct Field {
    pub stat: Stat,
    pub key: String,
    /// The server's number for one x1 unit.
    pub factor: i64,
    pub range: RangeInclusive<i64>,
    pub is_written: bool,
    /// The server's numbers for "not filled in".
    pub unset: Vec<i64>,
    /// What the server takes an absent value for, so that writing it would only be noise.
    pub default: Option<Value>,
    /// The server takes an absent value from its cache.
    pub is_in_cache: bool,
    /// For a style.
    pub words: Words,
}

/// A server's words for styles. The first for a meaning is the one that is written.
#[derive(Default)]
pub(crate) struct Words(pub Vec<(Styles, String)>);

impl Words {
    pub fn plain(words: [&str; 3]) -> Self {
        Self(Style::ALL.map(Styles::from).into_iter().zip(words.map(str::to_owned)).collect())
    }

    fn meaning(&self, word: &str) -> Option<Styles> {
        self.0.iter().find(|(_, own)| own.eq_ignore_ascii_case(word)).map(|(styles, _)| *styles)
    }

    /// `None` where the server wants a melee type, and none is known.
    pub fn word(&self, styles: Styles) -> Option<&str> {
        let with_type = |melee_type: Option<MeleeType>| {
            let means = |own: &Styles| own.main == styles.main && own.melee_type == melee_type;
            self.0.iter().find(|(own, _)| means(own)).map(|(_, word)| word.as_str())
        };
        with_type(styles.melee_type).or(with_type(None))
    }
}

impl Field {
    pub(super) fn x1(stat: Stat, key: &str) -> Self {
        // No monster has a level, hitpoints or a speed of 0.
        let zero_is_unset =
            matches!(stat.unit(), Unit::Level | Unit::Ticks) || stat == Stat::Hitpoints;
        Self {
            stat,
            key: key.to_owned(),
            factor: 1,
            range: I32,
            is_written: true,
            unset: zero_is_unset.then_some(0).into_iter().collect(),
            default: None,
            is_in_cache: false,
            words: Words::default(),
        }
    }

    pub(super) fn x10(stat: Stat, key: &str) -> Self {
        Self { factor: 10, ..Self::x1(stat, key) }
    }

    pub(super) fn style(key: &str, words: Words) -> Self {
        Self { words, ..Self::x1(Stat::Style, key) }
    }

    pub(super) fn within(self, range: RangeInclusive<i64>) -> Self {
        Self { range, ..self }
    }

    pub(super) fn only_read(self) -> Self {
        Self { is_written: false, ..self }
    }

    pub(super) fn unset(mut self, number: i64) -> Self {
        self.unset.push(number);
        self
    }

    pub(super) fn defaults_to(self, whole: i64) -> Self {
        Self { default: Some(Value::Number(Tenths::from_x1(whole))), ..self }
    }

    /// For a field whose key is its position among a line's values, from 1.
    pub(super) fn index_in_line(&self) -> usize {
        self.key.parse::<usize>().unwrap_or(1) - 1
    }

    /// The server's number. The game rounds a hit down, and the rest go to the nearest.
    pub fn number(&self, value: Tenths) -> i64 {
        let tenths = value.x10().saturating_mul(self.factor);
        if self.stat.is_hit() {
            tenths.div_euclid(10)
        } else {
            (tenths as f64 / 10.0).round() as i64
        }
    }

    /// The value as the field would hold it: without tenths or styles that it has no room for.
    pub fn stored(&self, value: Value) -> Value {
        match value {
            Value::Number(number) => {
                Value::Number(Scale::X1.read(self.number(number) as f64 / self.factor as f64))
            }
            Value::Styles(_) => value.plain(),
        }
    }

    pub fn is_unset(&self, value: Value) -> bool {
        value.number().is_some_and(|number| self.unset.contains(&self.number(number)))
    }

    /// `None` for a blank, and for a word that is no style of ours.
    pub(super) fn read(&self, raw: &Raw) -> Result<Option<Value>, String> {
        if self.stat == Stat::Style {
            let word = raw.to_string();
            let styles = match self.words.0.is_empty() {
                true => facts::styles(&word).ok().flatten(),
                false => self.words.meaning(&word),
            };
            return Ok(styles.map(Value::Styles));
        }
        let Some(number) = facts::number(raw)? else { return Ok(None) };
        let steps = if matches!(self.stat.unit(), Unit::Level | Unit::Ticks) { 1.0 } else { 10.0 };
        let value = (number / self.factor as f64 * steps).round() / steps;
        match facts::quantity(self.stat, Scale::X1, &Raw::Number(value)) {
            // Servers write -1 for "none".
            Err(_) if number == -1.0 || self.unset.contains(&(number as i64)) => Ok(None),
            value => Ok(value?.map(Value::Number)),
        }
    }
}

/// A value to write.
#[derive(Clone)]
pub(crate) struct Change<'a> {
    pub field: &'a Field,
    /// As the field will hold it, and for a style with its melee type.
    pub value: Value,
    /// For a guess, the comment that says so.
    pub remark: Option<String>,
}

impl Change<'_> {
    /// The value in the server's units, or its word for the style.
    pub(super) fn spelled(&self) -> String {
        match self.value {
            Value::Number(number) => self.field.number(number).to_string(),
            Value::Styles(styles) => self.field.words.word(styles).unwrap_or_default().to_owned(),
        }
    }
}
