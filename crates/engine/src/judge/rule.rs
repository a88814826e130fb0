//! The rules by name, and which of their fixes the user accepts.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

use npcstat_core::messages::{listed, suggestion};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Deserialize,
    strum_macros::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
#[serde(try_from = "String")]
pub enum Rule {
    Differs,
    Contradiction,
    Filler,
    Unit,
    Missing,
    Gap,
    /// Only for `audit --since`.
    Changed,
}

/// One word of `--accept`.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Accept {
    Rule(Rule),
    Safe,
    All,
    /// The other words also hold for custom monsters.
    Custom,
}

impl Rule {
    pub const ALL: [Self; 6] =
        [Self::Differs, Self::Contradiction, Self::Filler, Self::Unit, Self::Missing, Self::Gap];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Accept {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rule(rule) => rule.name(),
            Self::Safe => "safe",
            Self::All => "all",
            Self::Custom => "custom",
        }
    }
}

/// The one of `choices` that a word names.
fn choose<T: Copy>(word: &str, choices: &[T], name: fn(T) -> &'static str) -> Result<T, String> {
    let names = || choices.iter().map(|choice| name(*choice));
    let chosen = choices.iter().find(|choice| name(**choice).eq_ignore_ascii_case(word.trim()));
    chosen.copied().ok_or_else(|| {
        format!("names no rule; the choices are {}{}", listed(names()), suggestion(word, names()))
    })
}

impl TryFrom<String> for Rule {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        choose(&word, &Self::ALL, Self::name)
    }
}

impl FromStr for Accept {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        choose(
            word,
            &[&Rule::ALL.map(Self::Rule)[..], &[Self::Safe, Self::All, Self::Custom]].concat(),
            Self::name,
        )
    }
}

impl TryFrom<String> for Accept {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        word.parse()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
