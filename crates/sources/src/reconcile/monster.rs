//! One monster, with the value that won for each stat, where it came from, and the claims that lost.

use npcstat_decoders::Game;

use super::Relatives;
use crate::facts::{Accepted, Fact, SetAside};
use npcstat_core::stats::{Kind, Origin, Origins, Row, Stat, StatSet, Stats};

use crate::facts::tuning::KillTime;

/// How likely a monster's hitpoints and hit are to be another's, or careless.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Doubt {
    #[default]
    Little,
    /// They come from a file in which many hits do not fit their monsters.
    Secondhand,
    /// The hit does not fit the combat level, and comes from a file in which many do not.
    Misfit,
    /// A namesake of another combat level has the very same ones, and they fit it better.
    Copied,
}

/// What a trusted source or a correction says of a monster, whether or not it wins.
#[derive(Debug, Clone)]
pub struct Claim {
    pub stats: Stats,
    pub origin: Origin,
    /// What a correction takes away, and what it says to leave as it is.
    pub removed: StatSet,
    pub kept: StatSet,
    pub accepted: Vec<Accepted>,
    /// In an edited table, the values that only repeat what we gave it.
    pub may_echo: StatSet,
    /// Its row gives one id, and so is about no other NPC.
    pub is_for_one: bool,
    /// Its row picks a group, and names no monster.
    pub is_for_group: bool,
    /// What takes effect only once all else is estimated, so that nothing else follows it.
    pub changes: Vec<(Stat, Adjustment)>,
    /// How long this player is to need for it.
    pub fight: Option<(KillTime, Box<npcstat_core::formulas::Who>)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Adjustment {
    Times(f64),
    To(npcstat_core::stats::Value),
}

/// The stats whose cell says `replace`.
pub(super) fn replaced(accepted: &[Accepted]) -> StatSet {
    let mut stats = StatSet::default();
    for what in accepted {
        if let Accepted::Value(stat, _) = what {
            stats |= *stat;
        }
    }
    stats
}

impl Claim {
    /// The stats whose cell is not empty.
    pub fn spoken_of(&self) -> StatSet {
        self.stats.keys() | self.removed | self.kept | replaced(&self.accepted) | self.tuned()
    }

    /// The stats that its changes and its fight may set.
    pub fn tuned(&self) -> StatSet {
        let solved = self.fight.iter().flat_map(|_| [Stat::Hitpoints, Stat::Defence]);
        self.changes.iter().map(|(stat, _)| *stat).chain(solved).collect()
    }

    pub(super) fn of(kind: Kind, fact: &Fact, stats: Stats) -> Self {
        let origin = fact.origin(stats.keys().iter().next().unwrap_or(Stat::Hitpoints), kind);
        Self { is_for_one: fact.ids.len() == 1, ..Self::plain(stats, origin) }
    }

    pub(super) fn plain(stats: Stats, origin: Origin) -> Self {
        Self {
            stats,
            origin,
            removed: StatSet::default(),
            kept: StatSet::default(),
            accepted: Vec::new(),
            may_echo: StatSet::default(),
            is_for_one: false,
            is_for_group: false,
            changes: Vec::new(),
            fight: None,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Monster {
    /// Nothing in it is a guess.
    pub row: Row,
    /// Whose id it has.
    pub game: Option<Game>,
    pub origins: Origins,
    /// The weakest first. They take effect when it is settled.
    pub claims: Vec<Claim>,
    /// What the real game had for it at other dates, which is no mistake either.
    pub also_true: Vec<Stats>,
    /// What the real game counts it among, such as `slayer dragon fiery`.
    pub groups: &'static str,
    pub set_aside: Vec<SetAside>,
    /// What a correction has taken away, and where that stands.
    pub removed: Option<Box<(StatSet, Origin)>>,
    /// What a correction says to leave as the server has it.
    pub kept: StatSet,
    pub doubt: Doubt,
    /// Its hit's source keeps the tenths, so that a whole one was not rounded.
    pub whole_hit_is_exact: bool,
    /// Its cache has bonuses, and leaves out one of 0.
    pub omits_zero_bonuses: bool,
    pub relatives: Relatives,
    /// Why its namesake of the same combat level is another monster, and so only evidence.
    pub namesake_differs: Option<&'static str>,
    /// The levels of its remake in Old School, which are the best guess of its own.
    pub remake: Option<Box<Stats>>,
    /// What the NPCs that are this same monster have between them, if that is more than it has.
    pub pooled: Option<std::sync::Arc<Monster>>,
    /// Its style is only how far it reaches, so its hit may follow any level.
    pub style_is_reach: bool,
    /// The values that a table of ours had from the almanac.
    pub(super) from_almanac: StatSet,
    /// The bonuses that it has from the cache of another build.
    pub lent: StatSet,
    /// The corrections that it has only from `like`, which a kill time may change.
    pub liked: StatSet,
    /// Somebody designed it, so its levels say nothing of its namesakes.
    pub is_custom: bool,
    /// A row of corrections brings it into being.
    pub is_new: bool,
    /// Its combat level says nothing of its levels.
    pub is_familiar: bool,
    /// A trusted source has its levels, by its id or by its very combat level.
    pub(super) is_known_by_itself: bool,
    /// The user demands levels that give its combat level.
    pub obeys_formula: bool,
    /// A fact gives its id, so it has a row even without a combat level.
    pub(super) is_named: bool,
    /// Which of the sources of facts gave its hit.
    pub(super) hit_source: Option<u16>,
}

impl Monster {
    /// A row whose values have no origins.
    pub fn of_row(row: Row) -> Self {
        Self { row, ..Self::default() }
    }

    /// A row as a cache gives it.
    pub(super) fn cached(row: Row, origin: &Origin, omits_zero_bonuses: bool) -> Self {
        let mut monster = Self { row, game: origin.game, omits_zero_bonuses, ..Self::default() };
        monster.origins.set(monster.row.stats.keys(), origin.clone());
        monster
    }

    /// Takes every value of `stats`.
    pub fn take(&mut self, stats: &Stats, origin: Origin) {
        self.lay(stats, origin);
        self.set_aside.retain(|fact| !stats.has(fact.stat));
    }

    /// As [`Self::take`], but what was set aside stays on record.
    pub(super) fn lay(&mut self, stats: &Stats, origin: Origin) {
        let own = &mut self.row.stats;
        let old_main = own.style();
        own.overlay(stats);
        // Origins go by name, and `max_hit` names another hit once the main style changes.
        if let Some(main) = own.style().filter(|main| Some(*main) != old_main) {
            let [plain, of_main] =
                [Stat::MaxHit, main.max_hit()].map(|stat| self.origins.get(stat).cloned());
            self.origins.forget(StatSet::from(Stat::MaxHit) | main.max_hit());
            if let Some((old, plain)) =
                old_main.filter(|old| own.has(old.max_hit())).zip(plain.clone())
            {
                self.origins.set(old.max_hit().into(), plain);
            }
            let now = if old_main.is_none() { plain.or(of_main) } else { of_main.or(plain) };
            if let Some(now) = now.filter(|_| own.has(Stat::MaxHit)) {
                self.origins.set(Stat::MaxHit.into(), now);
            }
        }
        self.origins.set(stats.keys().iter().map(|stat| own.name_of(stat)).collect(), origin);
    }

    /// Takes some of a fact's values, each with its own line.
    pub(super) fn take_from(&mut self, fact: &Fact, stats: &Stats, kind: Kind) {
        self.take(stats, Origin { kind, game: fact.game, place: Some(fact.place.clone()) });
        for (stat, _) in
            fact.places.iter().filter(|(stat, place)| stats.has(*stat) && *place != fact.place)
        {
            self.origins.set((*stat).into(), fact.origin(*stat, kind));
        }
    }

    /// The findings that its corrections accept, each with the row that says so.
    pub fn accepted(&self) -> impl Iterator<Item = (Accepted, &Origin)> {
        self.claims
            .iter()
            .flat_map(|claim| claim.accepted.iter().map(|what| (*what, &claim.origin)))
    }

    /// Asks for a kill time, in place of any that its corrections ask for.
    pub fn ask_for_fight(&mut self, seconds: f64, who: npcstat_core::formulas::Who) {
        self.claims.iter_mut().for_each(|claim| claim.fight = None);
        let origin = Origin {
            kind: Kind::Correction,
            game: self.game,
            place: Some(npcstat_core::stats::Place::file("--kill-time")),
        };
        self.claims.push(Claim {
            fight: Some((KillTime::Seconds(seconds), who.into())),
            ..Claim::plain(Stats::default(), origin)
        });
    }

    pub fn drop_values(&mut self, stats: StatSet) {
        self.row.stats.remove(stats);
        self.origins.forget(stats | (StatSet::ALL - self.row.stats.keys()));
    }

    /// Its bonuses in its cache, if that cache has any.
    pub(super) fn cached_bonuses(&self) -> Option<Stats> {
        let bonuses = self.origins.of_kind(Kind::Cache) & Stat::bonuses().collect::<StatSet>();
        (self.omits_zero_bonuses || !bonuses.is_empty()).then(|| self.row.stats.only(bonuses))
    }

    /// The values that are sure enough to call a server's wrong.
    pub fn confirmed(&self) -> StatSet {
        self.origins.of_kind(Kind::Known)
            | self.origins.of_kind(Kind::Cache)
            | self.origins.of_kind(Kind::Almanac)
    }

    pub fn kind(&self, stat: Stat) -> Option<Kind> {
        self.origins.get(self.row.stats.name_of(stat)).map(Origin::kind)
    }
}
