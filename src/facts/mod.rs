//! What people know about monsters, read from wherever they keep it, and matched to NPCs.

mod attacks;
mod number;
mod shape;
pub(crate) mod table;
mod wiki;

use std::fmt;
use std::sync::Arc;

use npcstat_decoders::Game;

use crate::stats::{Row, Scale, Stat, Stats};

pub(crate) use attacks::styles;
pub(crate) use number::{Raw, quantity};
pub(crate) use shape::{Unread, read_text};
#[cfg(feature = "fetch")]
pub(crate) use wiki::{ASKED_NAME, has_monster_infobox};

/// Where something was read.
#[derive(Debug, Clone, Default)]
pub(crate) struct Place {
    file: Arc<str>,
    /// Such as `line 7` or `page Paladin`.
    within: String,
}

impl Place {
    pub fn file(name: impl fmt::Display) -> Self {
        Self { file: name.to_string().into(), within: String::new() }
    }

    pub fn at(&self, part: impl fmt::Display) -> Self {
        Self { file: self.file.clone(), within: format!("{}, {part}", self.within) }
    }

    pub fn line(&self, number: usize) -> Self {
        self.at(format_args!("line {number}"))
    }

    /// Describes a value that could not be read.
    pub fn bad_cell(&self, column: &str, text: impl fmt::Display, why: &str) -> String {
        let text: String = text.to_string().chars().take(80).collect();
        format!("{self}, column {column}: \"{text}\" {why}")
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.file, self.within)
    }
}

pub(crate) const BAD_CELL: &str = "a value that cannot be read";

/// What one row, infobox version or server record says.
#[derive(Debug, Clone, Default)]
pub(crate) struct Fact {
    pub place: Place,
    pub ids: Vec<u32>,
    /// The game that the ids belong to, where the source shows it.
    pub game: Option<Game>,
    /// The names that it goes by, the usual one first.
    pub names: Vec<String>,
    /// It is about every monster of these names, whatever its combat level.
    pub covers_namesakes: bool,
    pub stats: Stats,
    /// What a table from `estimate` says of its own certainty.
    pub guesses: Option<Box<Guesses>>,
    /// Related monsters share one, in a file to fit on.
    pub family: Option<String>,
}

/// What one file or one folder says. Within it, no fact overrides another.
#[derive(Debug, Default)]
pub(crate) struct Facts {
    pub source: String,
    pub facts: Vec<Fact>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Guesses {
    pub low: Stats,
    pub high: Stats,
    /// Its `source` is `estimated`.
    pub is_estimated: bool,
}

impl Fact {
    pub fn new(place: Place) -> Self {
        Self { place, ..Self::default() }
    }

    pub fn row(&self) -> Row {
        let (id, name) = (self.ids.first().copied(), self.names.first().cloned());
        Row { id, name, stats: self.stats.clone() }
    }

    pub fn interval(&self, stat: Stat) -> Option<(i64, i64)> {
        let guesses = self.guesses.as_ref()?;
        guesses.low.whole(stat).zip(guesses.high.whole(stat))
    }

    /// Whether this value came from `estimate`, and not from a fact.
    pub fn is_guess(&self, stat: Stat) -> bool {
        let is_estimated = self.guesses.as_ref().is_some_and(|guesses| guesses.is_estimated);
        stat.is_level() && is_estimated
            || self.interval(stat).is_some_and(|(low, high)| low != high)
    }

    /// A list of hits needs the style, so that is read first.
    pub fn try_read(&mut self, stat: Stat, scale: Scale, raw: &Raw) -> Result<(), String> {
        let value = match (stat, raw, quantity(stat, scale, raw)) {
            (Stat::Style, ..) => {
                self.stats.styles = attacks::merge(self.stats.styles, styles(&raw.to_string())?);
                return Ok(());
            }
            (Stat::MaxHit, Raw::Text(text), Err(why)) if attacks::is_list(text) => {
                return attacks::read_hits(text, scale, &mut self.stats)
                    .map_err(|other| other.unwrap_or(why));
            }
            (.., value) => value?,
        };
        match (self.stats.get(stat), value) {
            // Life points beside hitpoints add the tenths.
            (Some(old), Some(new)) if stat == Stat::Hitpoints && old.x1() == new.x1() => {
                self.stats.set(stat, old.max(new));
            }
            (Some(old), Some(new)) if old != new => {
                self.stats.set(stat, None);
                return Err(format!("disagrees with another column, which makes {stat} {old}"));
            }
            (old, new) => self.stats.set(stat, new.or(old)),
        }
        Ok(())
    }
}
