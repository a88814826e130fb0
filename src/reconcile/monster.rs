//! One monster, with the value that won for each stat and where it came from.

use npcstat_decoders::Game;

use super::Relatives;
use crate::facts::{Fact, SetAside};
use crate::stats::{Kind, Origin, Origins, Row, Stat, StatSet, Stats};

/// How likely a monster's hitpoints and hit are to be another's, or careless.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Doubt {
    #[default]
    Little,
    /// Their source is one in which many do not fit their monsters.
    Secondhand,
    /// So is its source, and its own hit is one of those that do not fit.
    Misfit,
    /// A namesake of another combat level has the very same ones, and they fit it better.
    Copied,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Monster {
    /// Nothing in it is a guess.
    pub row: Row,
    /// Whose id it has.
    pub game: Option<Game>,
    pub origins: Origins,
    pub set_aside: Vec<SetAside>,
    /// What a correction has taken away.
    pub removed: StatSet,
    pub doubt: Doubt,
    /// Its hit's source keeps the tenths, so that a whole one was not rounded.
    pub whole_hit_is_exact: bool,
    /// Its cache has bonuses, and leaves out one of 0.
    pub omits_zero_bonuses: bool,
    pub relatives: Relatives,
    /// The user demands levels that give its combat level.
    pub obeys_formula: bool,
    /// A fact gives its id, so it has a row even without a combat level.
    pub(super) is_named: bool,
    /// Which of the sources of facts gave its hit.
    pub(super) hit_source: Option<u16>,
}

impl Monster {
    /// A row as a cache gives it.
    pub(super) fn cached(row: Row, origin: &Origin, omits_zero_bonuses: bool) -> Self {
        let mut monster = Self { row, game: origin.game, omits_zero_bonuses, ..Self::default() };
        monster.origins.set(monster.row.stats.keys(), origin.clone());
        monster
    }

    /// Takes every value of `stats`.
    pub(super) fn take(&mut self, stats: &Stats, origin: Origin) {
        self.row.stats.overlay(stats);
        self.origins.set(stats.keys(), origin);
        self.set_aside.retain(|fact| !stats.has(fact.stat));
        // A change of style brings that style's hit.
        if let Some(origin) = stats
            .style()
            .and_then(|style| self.origins.get(style.max_hit()))
            .filter(|_| !stats.has(Stat::MaxHit))
        {
            self.origins.set(Stat::MaxHit.into(), origin.clone());
        }
    }

    pub(super) fn drop_values(&mut self, stats: StatSet) {
        self.row.stats.remove(stats);
        self.origins.forget(stats);
    }

    pub fn kind(&self, stat: Stat) -> Option<Kind> {
        self.origins.get(stat).map(Origin::kind)
    }
}

pub(super) fn origin(kind: Kind, fact: &Fact) -> Origin {
    Origin { kind, game: fact.game, place: Some(fact.place.clone()) }
}
