//! A cache's NPCs as rows of stats.

mod borrow;
mod era;
mod lost_city;
mod param_names;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use npcstat_decoders::{Cache, Game, Levels, Npc, Profile};

use npcstat_core::error::{Error, Result};
use npcstat_core::messages::{Concern, Diagnostics};
use npcstat_core::stats::{Key, Row, Stat, StatSet, Stats, Unit};

pub use era::Era;

/// A cache, read as the combat stats of its era.
#[derive(Debug)]
pub struct Bestiary {
    cache: Cache,
    era: Era,
    game: Option<Game>,
    has_bonuses: bool,
    has_levels: bool,
    /// In Lost City's pack, the keys of the combat params.
    own_keys: Vec<(u32, Stat)>,
    borrowed: HashMap<u32, Stats>,
    lender: Option<PathBuf>,
    defaults: Option<Stats>,
}

impl From<Cache> for Bestiary {
    fn from(cache: Cache) -> Self {
        let era = Era::of(&cache);
        let has_bonus =
            |npc: &Npc| npc.params().len() > 0 && Stat::bonuses().any(|stat| era.is_in(stat, npc));
        let (own_keys, has_usual_keys) =
            (lost_city::keys(&cache), cache.profile() != Profile::LostCity);
        Self {
            has_bonuses: era == Era::Evolution
                || !own_keys.is_empty()
                || has_usual_keys && cache.iter().any(has_bonus),
            own_keys,
            game: cache.game(),
            has_levels: cache.iter().any(|npc| npc.levels() != Levels::default()),
            cache,
            era,
            borrowed: HashMap::new(),
            lender: None,
            defaults: None,
        }
    }
}

impl Bestiary {
    /// Whether a server packs it from its own files, so that its stats are no second source.
    #[doc(hidden)]
    pub fn is_packed_by_server(&self) -> bool {
        self.cache.profile() == npcstat_decoders::Profile::LostCity
    }

    /// Opens a cache as [`Cache::open`] does.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Cache::open(path)?.into())
    }

    /// The definitions behind the rows, and what could not be read.
    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// What its param keys mean.
    pub fn era(&self) -> Era {
        self.era
    }

    /// A row for each NPC, in id order.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        self.cache.iter().map(|npc| self.row(npc))
    }

    /// The row of one NPC.
    pub fn get(&self, id: u32) -> Option<Row> {
        self.cache.get(id).map(|npc| self.row(npc))
    }

    /// Whose ids it has, where its format shows that.
    #[doc(hidden)]
    pub fn game(&self) -> Option<Game> {
        self.game
    }

    /// The cache that it has borrowed bonuses from.
    #[doc(hidden)]
    pub fn lender(&self) -> Option<&Path> {
        self.lender.as_deref()
    }

    #[doc(hidden)]
    pub fn borrowed(&self, npc: &Npc) -> StatSet {
        self.borrowed
            .get(&npc.id())
            .map(|lent| lent.keys() - self.own_stats(npc).keys())
            .unwrap_or_default()
    }

    /// A familiar has the Summoning level that it takes.
    #[doc(hidden)]
    pub fn is_familiar(&self, npc: &Npc) -> bool {
        const SUMMONING_LEVEL: u32 = 394;
        self.game == Some(Game::RuneScape)
            && self.cache.profile() != Profile::LostCity
            && npc.param(SUMMONING_LEVEL).is_some()
    }

    #[doc(hidden)]
    pub fn has_bonuses(&self) -> bool {
        self.has_bonuses
    }

    #[doc(hidden)]
    pub fn row(&self, npc: &Npc) -> Row {
        Row { id: Some(npc.id()), name: npc.name().map(str::to_owned), stats: self.stats(npc) }
    }

    #[doc(hidden)]
    pub fn stats(&self, npc: &Npc) -> Stats {
        let mut stats = self.own_stats(npc);
        for fallback in [self.borrowed.get(&npc.id()), self.defaults.as_ref()].into_iter().flatten()
        {
            stats.fill(fallback);
        }
        stats
    }

    /// The stats that caches of its kind hold.
    #[doc(hidden)]
    pub fn columns(&self) -> Vec<Stat> {
        let is_stored_level = |stat: Stat| stat.is_level() || stat == Stat::Hitpoints;
        let is_held = |stat: &Stat| match is_stored_level(*stat) {
            true => self.has_levels,
            false => {
                self.era.key(*stat) != Key::No
                    || self.own_params().any(|(_, own)| own == *stat)
                    || *stat == Stat::Style && self.era.has_styles(&self.cache)
            }
        };
        Stat::ALL.iter().copied().filter(is_held).collect()
    }

    /// Whether one of its columns holds this param.
    #[doc(hidden)]
    pub fn shows_param(&self, key: u32) -> bool {
        match self.cache.profile() {
            Profile::LostCity => self.own_params().any(|(own, _)| own == key),
            _ => Stat::ALL
                .iter()
                .any(|stat| [Key::X1(key), Key::X10(key)].contains(&self.era.key(*stat))),
        }
    }

    fn own_params(&self) -> impl Iterator<Item = (u32, Stat)> {
        self.own_keys.iter().copied()
    }

    fn own_stats(&self, npc: &Npc) -> Stats {
        let mut stats = self.era.stats(npc);
        if self.cache.profile() == Profile::LostCity {
            stats.retain(|stat| !is_lent(stat));
            self.own_params()
                .for_each(|(key, stat)| stats.set_whole(stat, lost_city::number(npc, key)));
        }
        stats
    }

    /// From now on, an absent value is what the game would take it for.
    #[doc(hidden)]
    pub fn use_defaults(&mut self, report: &mut Diagnostics) {
        let definitions = self.cache.param_defaults().unwrap_or_else(|problem| {
            report.add(Concern::Cache, format!("{problem}; the usual defaults are used"));
            Default::default()
        });
        let mut defaults = self.era.defined_defaults(&definitions);
        // Where only the server has bonuses, a 0 would be an invention.
        if self.has_bonuses {
            defaults.fill(&self.era.usual_defaults());
        }
        if self.era == Era::OldSchool {
            // The key is defined, but the server keeps three ranged defences of its own.
            defaults.set(Stat::RangedDefence, None);
        }
        for stat in self.columns() {
            if self.era.key(stat) == Key::Opcode && stat != Stat::CombatLevel {
                defaults.set_whole(stat, 1);
            }
        }
        self.defaults = Some(defaults);
    }

    /// What a shell turns into, such as `Man (1); Woman (4)`.
    #[doc(hidden)]
    pub fn transforms_into(&self, npc: &Npc) -> Option<String> {
        let transform = npc.transform()?;
        let mut ids: Vec<u32> =
            transform.npcs.iter().chain([&transform.fallback]).flatten().copied().collect();
        ids.sort_unstable();
        ids.dedup();
        let describe = |id: u32| match self.cache.get(id).and_then(Npc::name) {
            Some(name) => format!("{name} ({id})"),
            None => format!("({id})"),
        };
        (!ids.is_empty()).then(|| ids.into_iter().map(describe).collect::<Vec<_>>().join("; "))
    }
}

/// Whether one cache can lend this stat to another.
fn is_lent(stat: Stat) -> bool {
    matches!(stat.unit(), Unit::Bonus | Unit::Ticks)
}
