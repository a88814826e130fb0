//! Where a value came from.

use std::fmt;
use std::num::NonZeroU32;
use std::sync::Arc;

use npcstat_decoders::Game;
use smallvec::SmallVec;

use super::{Stat, StatSet};

const GAMES: [(&str, Game); 2] = [("runescape", Game::RuneScape), ("oldschool", Game::OldSchool)];

/// What the column `game` holds.
pub fn game_name(game: Game) -> &'static str {
    GAMES[usize::from(game == Game::OldSchool)].0
}

pub fn game_named(name: &str) -> Option<Game> {
    let name: String = name.split([' ', '_', '-']).collect();
    let short = [("osrs", Game::OldSchool), ("rs", Game::RuneScape), ("rs2", Game::RuneScape)];
    GAMES
        .iter()
        .chain(&short)
        .find(|(own, _)| own.eq_ignore_ascii_case(&name))
        .map(|(_, game)| *game)
}

#[derive(Debug, Default, PartialEq, Eq)]
struct Document {
    file: String,
    /// Such as `, sheet Bosses` or `, page Paladin`.
    part: String,
}

/// Where something was read. The rows of a file share its name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place {
    document: Arc<Document>,
    line: Option<NonZeroU32>,
}

impl Place {
    pub fn file(name: impl fmt::Display) -> Self {
        Self {
            document: Document { file: name.to_string(), part: String::new() }.into(),
            line: None,
        }
    }

    pub fn at(&self, part: impl fmt::Display) -> Self {
        let Document { file, part: outer } = &*self.document;
        let document = Document { file: file.clone(), part: format!("{outer}, {part}") };
        Self { document: document.into(), line: self.line }
    }

    pub fn line(&self, number: usize) -> Self {
        let line = u32::try_from(number).ok().and_then(NonZeroU32::new);
        Self { document: self.document.clone(), line }
    }

    pub fn file_name(&self) -> &str {
        &self.document.file
    }

    pub fn line_number(&self) -> Option<u32> {
        self.line.map(NonZeroU32::get)
    }

    /// Without its folders, for a page that may be passed on.
    pub fn short(&self) -> String {
        let folders = self.document.file.rfind(['/', '\\']).map_or(0, |at| at + 1);
        self.to_string().split_off(folders)
    }

    /// Describes a value that could not be read.
    pub fn bad_cell(&self, column: &str, text: impl fmt::Display, why: &str) -> String {
        let text: String = text.to_string().chars().take(80).collect();
        format!("{self}, column {column}: \"{text}\" {why}")
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.document.file, self.document.part)?;
        self.line.iter().try_for_each(|line| write!(f, ", line {line}"))
    }
}

/// What sort of source a value has. They are ordered from the weakest to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum_macros::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// The estimator, now or in an earlier run.
    Guess,
    /// The almanac, where it has only one witness, or versions that disagree.
    Unconfirmed,
    /// The almanac of the real game's figures.
    Almanac,
    /// The cache.
    Cache,
    /// The same monster in a trusted source.
    Known,
    /// A flag, a file of facts, or what a person wrote in the server.
    Fact,
    /// A file of corrections, or a level that was edited to lie outside its interval.
    Correction,
}

impl Kind {
    /// Whether a value of this kind may well be wrong, so that it never counts against a person's.
    pub fn is_uncertain(self) -> bool {
        self <= Self::Unconfirmed
    }

    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        [
            Self::Guess,
            Self::Unconfirmed,
            Self::Almanac,
            Self::Cache,
            Self::Known,
            Self::Fact,
            Self::Correction,
        ]
        .into_iter()
        .find(|kind| kind.name() == name)
    }

    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Where a value came from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin {
    #[doc(hidden)]
    pub kind: Kind,
    #[doc(hidden)]
    pub game: Option<Game>,
    #[doc(hidden)]
    pub place: Option<Place>,
}

impl Origin {
    #[doc(hidden)]
    pub const GUESS: Self = Self { kind: Kind::Guess, game: None, place: None };

    /// Without folders, as a page may be passed on.
    #[doc(hidden)]
    pub fn short(&self) -> String {
        match &self.place {
            Some(place) => format!("{}: {}", self.kind, place.short()),
            None => self.kind.to_string(),
        }
    }

    /// The sort of source.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The game that the source describes, if it shows that.
    pub fn game(&self) -> Option<Game> {
        self.game
    }

    /// The file, as it was named. A guess has none.
    pub fn file(&self) -> Option<&str> {
        Some(&self.place.as_ref()?.document.file)
    }

    /// The line or row of the file, from 1, if it has such.
    pub fn line(&self) -> Option<u32> {
        self.place.as_ref()?.line.map(NonZeroU32::get)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind.fmt(f)?;
        self.place.iter().try_for_each(|place| write!(f, ", from {place}"))
    }
}

/// The origin of each of a monster's values. Most share one of very few.
#[derive(Debug, Clone, Default)]
pub struct Origins(SmallVec<[(StatSet, Origin); 2]>);

impl Origins {
    pub fn set(&mut self, stats: StatSet, origin: Origin) {
        self.forget(stats);
        self.0.extend((!stats.is_empty()).then_some((stats, origin)));
    }

    pub fn forget(&mut self, stats: StatSet) {
        self.0.retain(|(own, _)| {
            *own -= stats;
            !own.is_empty()
        });
    }

    pub fn get(&self, stat: Stat) -> Option<&Origin> {
        self.0.iter().find(|(stats, _)| stats.contains(stat)).map(|(_, origin)| origin)
    }

    pub fn of_kind(&self, kind: Kind) -> StatSet {
        let of_kind = self.0.iter().filter(|(_, origin)| origin.kind == kind);
        of_kind.fold(StatSet::default(), |all, (stats, _)| all | *stats)
    }
}
