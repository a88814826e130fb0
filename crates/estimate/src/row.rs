//! A monster with its estimate: one row of the table.

use std::sync::Arc;

use npcstat_decoders::Game;

use super::{ESTIMATED, Estimate, Level};

use npcstat_core::formulas;
use npcstat_core::messages::listed;
use npcstat_core::stats::{Grade, Kind, Origin, Place, Row, Stat, StatSet, Stats, Style, Tenths};
use npcstat_sources::facts::{Fact, Provenance};
use npcstat_sources::reconcile::Monster;

/// One row of the table that `npcstat estimate` writes.
#[derive(Debug, Clone)]
pub struct EstimatedRow {
    #[doc(hidden)]
    pub monster: Monster,
    #[doc(hidden)]
    pub estimate: Arc<Estimate>,
    pub(crate) grade: Grade,
}

impl EstimatedRow {
    /// Its id, its name and all its values, the guesses among them.
    pub fn row(&self) -> Row {
        Row { stats: self.stats(), ..self.monster.row.clone() }
    }

    /// One of [`Stat::LEVELS`] or [`Stat::Hitpoints`], with its interval.
    pub fn level(&self, stat: Stat) -> Option<Level> {
        self.estimate.level(stat)
    }

    /// Gives it these values, and leaves its others as they were estimated.
    #[doc(hidden)]
    pub fn tune(&mut self, stats: &Stats, origin: Origin) {
        for stat in ESTIMATED {
            if let (Some(at), Some(value)) = (crate::slot(stat), stats.whole(stat)) {
                Arc::make_mut(&mut self.estimate).levels[at] =
                    Some(Level::new(value, value, value));
            }
        }
        if let Some(style) = stats.style() {
            Arc::make_mut(&mut self.estimate).style = Some(style);
        }
        self.monster.take(stats, origin);
    }

    /// Where a value came from. `None` if it is absent.
    pub fn origin(&self, stat: Stat) -> Option<&Origin> {
        let of_main_style =
            self.estimate.style.filter(|_| stat == Stat::MaxHit).map(Style::max_hit);
        match self.guessed().contains(stat) {
            true => Some(&Origin::GUESS),
            false => [Some(stat), of_main_style]
                .into_iter()
                .find_map(|stat| self.monster.origins.get(stat?)),
        }
    }

    /// The guesses that are the levels of its remake in Old School.
    #[doc(hidden)]
    pub fn follows_remake(&self) -> StatSet {
        self.estimate.from_remake
    }

    /// The game that its id belongs to, if that is known.
    pub fn game(&self) -> Option<Game> {
        self.monster.game
    }

    /// The hit that its levels give in its main style.
    pub fn formula_max_hit(&self) -> Option<Tenths> {
        let style = self.estimate.style?;
        let bonus = self.monster.row.stats.get(style.strength_bonus()).unwrap_or_default();
        Some(
            formulas::exact_max_hit(self.level(style.power())?.value, bonus).max(Tenths::default()),
        )
    }

    /// How far it can be trusted.
    pub fn grade(&self) -> Grade {
        self.grade
    }

    /// What was inferred, and what cannot be right, in words.
    pub fn notes(&self) -> Vec<String> {
        let known = self.monster.origins.of_kind(Kind::Known) & StatSet::LEVELS;
        let is_partly_known = !known.is_empty() && self.source() == "estimated";
        let known = is_partly_known.then(|| format!("{} known", listed(known.iter())));
        let set_aside = self.monster.set_aside.iter().map(ToString::to_string);
        let namesake =
            self.monster.namesake_differs.filter(|_| self.source() == "estimated").map(|why| {
                format!("a known monster of the same name has {why}, so its levels are only a hint")
            });
        let familiar = self
            .monster
            .is_familiar
            .then(|| "a familiar's combat level does not follow from its levels".to_owned());
        let unconfirmed = self.of_kind(Kind::Unconfirmed);
        let unconfirmed = (!unconfirmed.is_empty())
            .then(|| format!("unconfirmed: {}", listed(unconfirmed.iter())));
        known
            .into_iter()
            .chain(unconfirmed)
            .chain(namesake)
            .chain(familiar)
            .chain(set_aside)
            .chain(self.estimate.notes.iter().cloned())
            .collect()
    }

    /// As it would be read back from a table.
    #[doc(hidden)]
    pub fn as_fact(&self) -> Fact {
        let row = self.row();
        let mut provenance = Provenance::default();
        for stat in self.guessed().iter() {
            provenance.low.set_whole(stat, self.level(stat).map(|level| level.low));
            provenance.high.set_whole(stat, self.level(stat).map(|level| level.high));
        }
        Fact {
            place: Place::file(&row),
            ids: row.id.into_iter().collect(),
            names: row.name.into_iter().collect(),
            stats: row.stats,
            provenance: Some(provenance.into()),
            ..Fact::default()
        }
    }

    /// The hit of its main style that a source gave.
    #[doc(hidden)]
    pub fn max_hit(&self) -> Option<Tenths> {
        let stats = &self.monster.row.stats;
        self.estimate.style.and_then(|style| stats.hit(style, style)).or(stats.get(Stat::MaxHit))
    }

    #[doc(hidden)]
    pub fn guessed(&self) -> StatSet {
        let stats = &self.monster.row.stats;
        let is_given =
            |stat: Stat| stats.get(stat).is_some_and(|value| value.x10() > 0 || stat.is_level());
        let levels =
            ESTIMATED.into_iter().filter(|stat| !is_given(*stat) && self.level(*stat).is_some());
        levels
            .chain(self.estimate.style.filter(|_| stats.styles().is_none()).map(|_| Stat::Style))
            .chain(self.estimate.melee_attack.map(|_| Stat::MeleeAttack))
            .collect()
    }

    /// The values that come from another game or build.
    #[doc(hidden)]
    pub fn borrowed(&self) -> StatSet {
        let monster = &self.monster;
        let is_foreign = |stat: &Stat| {
            monster.origins.get(*stat).is_some_and(|origin| origin.game != monster.game)
        };
        let mut borrowed = monster.lent & monster.origins.of_kind(Kind::Cache);
        if monster.game.is_some() {
            borrowed |=
                monster.origins.of_kind(Kind::Known).iter().filter(is_foreign).collect::<StatSet>();
        }
        borrowed & monster.row.stats.keys()
    }

    #[doc(hidden)]
    pub fn corrected(&self) -> StatSet {
        self.monster.origins.of_kind(Kind::Correction)
    }

    /// The values that came from one kind of source.
    #[doc(hidden)]
    pub fn of_kind(&self, kind: Kind) -> StatSet {
        let has_hit = self.origin(Stat::MaxHit).is_some_and(|origin| origin.kind == kind);
        self.monster.origins.of_kind(kind) | StatSet::from_iter(has_hit.then_some(Stat::MaxHit))
    }

    /// The column `source`.
    #[doc(hidden)]
    pub fn source(&self) -> &'static str {
        match () {
            () if self.monster.origins.of_kind(Kind::Cache).covers(StatSet::LEVELS) => "cache",
            () if self.of_kind(Kind::Almanac).covers(StatSet::LEVELS) => "almanac",
            () if self.monster.row.stats.keys().covers(StatSet::LEVELS) => "known",
            () => "estimated",
        }
    }

    #[doc(hidden)]
    pub fn stats(&self) -> Stats {
        let mut stats = self.monster.row.stats.clone();
        for stat in self.guessed().iter() {
            match stat {
                Stat::Style => stats.set_styles(self.estimate.style.map(Into::into)),
                Stat::MeleeAttack => stats.set_whole(stat, self.estimate.melee_attack),
                _ => stats.set_whole(stat, self.level(stat).map(|level| level.value)),
            }
        }

        stats
    }
}
