//! What people know about monsters, read from tables and wiki pages.

mod attacks;
mod number;
mod provenance;
mod shape;
pub mod table;
pub mod tuning;
mod wiki;

use npcstat_decoders::Game;
use smallvec::SmallVec;

use npcstat_core::error::Error;
use npcstat_core::stats::{Kind, Origin, Place, Row, Scale, Stat, StatSet, Stats, Unit, Value};

pub use attacks::styles;
pub use number::{Raw, number, quantity};
pub use provenance::{Provenance, SetAside, inferred_style_note};
pub use shape::read_text;
pub use wiki::{ASKED_NAME, has_monster_infobox};

/// Why a file gave no facts.
pub enum Unread {
    /// It holds something else.
    NotFacts(String),
    Broken(Error),
    /// Reading on would risk values ten times too large or small.
    AmbiguousScale(String),
}

impl From<Error> for Unread {
    fn from(error: Error) -> Self {
        Self::Broken(error)
    }
}

/// Consent to the fix of one finding. It does not say what the fix is, so a guess stays a guess.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Accepted {
    /// `replace 86`: the server's value may be replaced, for as long as it is this one.
    Value(Stat, Value),
    /// `add`, in the column `record`: the monster may get a record of its own.
    Record,
}

/// What one row, infobox version or server record says.
#[derive(Debug, Clone, Default)]
pub struct Fact {
    pub place: Place,
    /// Where values stand on other lines than the fact's first.
    pub places: Vec<(Stat, Place)>,
    pub ids: SmallVec<[u32; 4]>,
    /// The game that the ids belong to, where the source shows it.
    pub game: Option<Game>,
    /// The names that it goes by, the usual one first.
    pub names: SmallVec<[String; 1]>,
    /// It is about every monster of these names, whatever its combat level.
    pub covers_namesakes: bool,
    pub stats: Stats,
    /// The stats whose cell says `none`, with which a correction removes a fact.
    pub removed: StatSet,
    /// Those whose cell says `keep`, with which a correction leaves a server's value as it is.
    pub kept: StatSet,
    /// The findings that a row of corrections accepts.
    pub accepted: Vec<Accepted>,
    pub provenance: Option<Box<Provenance>>,
    pub tuning: Option<Box<tuning::Tuning>>,
    /// Related monsters share one, in a file to fit on.
    pub family: Option<Box<str>>,
}

/// What one file or one folder says. Within it, no fact overrides another.
#[derive(Debug, Default, Clone)]
pub struct Facts {
    pub source: String,
    pub facts: Vec<Fact>,
    /// They are a server's records, whose levels may be placeholders.
    pub is_server: bool,
    /// It describes all NPCs alike, so naming one by id does not make it a monster.
    pub is_census: bool,
}

impl Fact {
    pub fn new(place: Place) -> Self {
        Self { place, ..Self::default() }
    }

    pub fn row(&self) -> Row {
        let (id, name) = (self.ids.first().copied(), self.names.first().cloned());
        Row { id, name, stats: self.stats.clone() }
    }

    pub fn place_of(&self, stat: Stat) -> &Place {
        self.places.iter().find(|(own, _)| *own == stat).map_or(&self.place, |(_, place)| place)
    }

    pub fn origin(&self, stat: Stat, kind: Kind) -> Origin {
        Origin { kind, game: self.game, place: Some(self.place_of(stat).clone()) }
    }

    /// The kind of a value of a table that is exported. One from `estimate` tells by its columns.
    pub fn kind_in_table(&self, stat: Stat) -> Kind {
        let Some(provenance) = &self.provenance else { return Kind::Fact };
        if provenance.corrected.contains(stat) {
            Kind::Correction
        } else if provenance.guessed.contains(stat) {
            Kind::Guess
        } else if provenance.unconfirmed.contains(stat) {
            Kind::Unconfirmed
        } else if provenance.almanac.contains(stat) {
            Kind::Almanac
        } else if stat.is_level() || provenance.borrowed.contains(stat) {
            Kind::Known
        } else if matches!(stat.unit(), Unit::Bonus | Unit::Ticks) {
            Kind::Cache
        } else {
            Kind::Fact
        }
    }

    pub fn interval(&self, stat: Stat) -> Option<(i64, i64)> {
        self.provenance.as_ref()?.interval(stat)
    }

    /// The values that came from the estimator.
    pub fn guessed(&self) -> StatSet {
        self.provenance.as_ref().map(|provenance| provenance.guessed).unwrap_or_default()
    }

    pub fn corrected(&self) -> StatSet {
        self.provenance.as_ref().map(|provenance| provenance.corrected).unwrap_or_default()
    }

    /// A list of hits needs the style, so that is read first.
    pub fn try_read(&mut self, stat: Stat, scale: Scale, raw: &Raw) -> Result<(), String> {
        let value = match (stat, raw, quantity(stat, scale, raw)) {
            (Stat::Style, ..) => {
                self.stats
                    .set_styles(attacks::merge(self.stats.styles(), styles(&raw.to_string())?));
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
