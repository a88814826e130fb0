//! What a row asks a server to hold.

use std::sync::Arc;

use crate::tuning::{self, Tuned};
use npcstat_core::formulas::{self, Rolls};
use npcstat_core::stats::{
    Grade, Kind, MeleeType, Origin, Origins, Row, Stat, StatSet, Stats, Style, Tenths,
};
use npcstat_estimate::EstimatedRow;
use npcstat_sources::facts::{Accepted, Fact};

/// A row's values, in every form that some server has a field for.
pub struct Wanted {
    pub row: Row,
    origins: Origins,
    pub grade: Option<Grade>,
    /// The filters let it through.
    pub is_picked: bool,
    /// It fights, or the owner has asked for its values all the same.
    pub fights: bool,
    /// Its grade is not one to write.
    pub is_left_out: bool,
    /// The owner has decided something about this monster, or asked for its kill time.
    pub is_looked_at: bool,
    /// Some source has its bonuses, so that an absent one is 0.
    pub knows_bonuses: bool,
    /// What a correction says to leave as it is, and those with the values that follow them.
    pub said_to_keep: StatSet,
    pub kept: StatSet,
    /// The findings that its corrections accept, and where they stand.
    pub accepted: Vec<(Accepted, Origin)>,
    /// The values that the server's own cache has too.
    pub cached: StatSet,
    /// The values that its corrections change by a share, or solve for a fight.
    tuned: Vec<(StatSet, Arc<str>)>,
    /// Each such change, as the lock spells it.
    pub tunings: Vec<Arc<str>>,
    /// The most particular row of the corrections that is about it.
    pub corrected_in: Option<Origin>,
    /// A row of corrections brings it into being.
    pub is_new: bool,
    /// A row of corrections that names it tunes it.
    is_tuned_by_name: bool,
}

/// Some stats, and those that follow them into a server's fields.
pub fn with_derived(mut stats: StatSet) -> StatSet {
    let melee =
        StatSet::of(&[Stat::MeleeAttack, Stat::StabAttack, Stat::SlashAttack, Stat::CrushAttack]);
    let accuracy = StatSet::of(&[Stat::MeleeAttack, Stat::RangedAttack, Stat::MagicAttack]);
    for (causes, effects) in [(StatSet::HITS, StatSet::HITS), (melee | accuracy, melee)] {
        if stats.meets(causes) {
            stats |= effects;
        }
    }
    let each_style = Style::ALL.map(|style| {
        let mut monster = Stats::default();
        monster.set_style(style);
        monster
    });
    for rating in Stat::ratings() {
        if each_style.iter().any(|monster| stats.contains(formulas::level_behind(rating, monster)))
        {
            stats |= rating;
        }
    }
    stats
}

/// The hit that a table's levels give. An edit of the level behind it outdates the column.
fn formula_hit(fact: &Fact) -> Option<Tenths> {
    let (printed, style) = (fact.provenance.as_ref()?.formula_max_hit?, fact.stats.style()?);
    match fact.stats.whole(style.power()) {
        Some(level) if fact.corrected().meets(StatSet::from(style.power()) | Stat::Style) => {
            let bonus = fact.stats.get(style.strength_bonus()).unwrap_or_default();
            Some(formulas::exact_max_hit(level, bonus).max(Tenths::default()))
        }
        _ => Some(printed),
    }
}

impl Wanted {
    fn new(row: Row, origins: Origins, grade: Option<Grade>) -> Self {
        Self {
            row,
            origins,
            grade,
            is_picked: true,
            fights: true,
            is_left_out: false,
            is_looked_at: false,
            knows_bonuses: true,
            said_to_keep: StatSet::default(),
            kept: StatSet::default(),
            accepted: Vec::new(),
            cached: StatSet::default(),
            tuned: Vec::new(),
            tunings: Vec::new(),
            corrected_in: None,
            is_new: false,
            is_tuned_by_name: false,
        }
    }

    /// A row that wants nothing, and only names a monster.
    pub fn of_identity(row: Row, is_picked: bool) -> Self {
        Self { is_picked, fights: false, ..Self::new(row, Origins::default(), None) }
    }

    pub fn of_estimate(estimated: &EstimatedRow, rolls: Option<Rolls>) -> Self {
        let monster = &estimated.monster;
        let mut origins = monster.origins.clone();
        origins.set(estimated.guessed(), Origin::GUESS);
        if let Some(origin) = estimated.origin(Stat::MaxHit) {
            origins.set(Stat::MaxHit.into(), origin.clone());
        }
        let mut wanted = Self::new(estimated.row(), origins, Some(estimated.grade()));
        wanted.complete(estimated.formula_max_hit(), rolls);
        // A correction of `none` also allows the value that replaces the removed one to be written.
        if let Some((removed, origin)) = monster.removed.as_deref() {
            wanted.origins.set(*removed & wanted.row.stats.keys(), origin.clone());
        }
        wanted.keep(monster.kept);
        wanted.is_new = monster.is_new;
        wanted.knows_bonuses = monster.omits_zero_bonuses || monster.row.stats.has_bonuses();
        wanted.tunings = tuning::asked_for(monster);
        let correction = monster.claims.iter().find(|claim| claim.origin.kind == Kind::Correction);
        wanted.corrected_in = correction.map(|claim| claim.origin.clone());
        wanted.is_tuned_by_name =
            monster.claims.iter().any(|claim| !claim.is_for_group && !claim.tuned().is_empty());
        wanted.accepted = monster.accepted().map(|(what, origin)| (what, origin.clone())).collect();
        wanted
    }

    /// Also returns how many guesses it left out, as their intervals are wider than `max_width`.
    pub fn of_table(fact: &Fact, max_width: Option<u32>, rolls: Option<Rolls>) -> (Self, usize) {
        let mut origins = Origins::default();
        let mut too_wide = StatSet::default();
        for stat in fact.stats.keys().iter() {
            origins.set(stat.into(), fact.origin(stat, fact.kind_in_table(stat)));
            if let (Some((low, high)), Some(most)) = (fact.interval(stat), max_width)
                && high - low > most.into()
            {
                too_wide |= stat;
            }
        }
        let mut wanted =
            Self::new(fact.row(), origins, fact.provenance.as_ref().and_then(|own| own.grade));
        let has_power = fact.stats.style().is_some_and(|style| !too_wide.contains(style.power()));
        wanted.complete(formula_hit(fact).filter(|_| has_power), rolls);
        wanted.row.stats.remove(too_wide | wanted.ratings_of(too_wide));
        wanted.keep(fact.kept);
        (wanted, too_wide.len())
    }

    /// Multiplies some values, but not those that a person gave as they are.
    pub fn scale(&mut self, stats: StatSet, factor: f64) {
        for stat in (stats - self.origins.of_kind(Kind::Correction)).iter() {
            let Some(value) =
                self.row.stats.get(stat).filter(|value| !stat.is_level() || value.x1() > 1)
            else {
                continue;
            };
            let scaled = Tenths::from_x10((value.x10() as f64 * factor).round() as i64);
            self.row.stats.set(
                stat,
                if stat.is_level() { Tenths::from_x1(scaled.x1().max(1)) } else { scaled },
            );
        }
    }

    /// A script attacks in this style, so a monster with no level for it gets that of its main style.
    pub fn attack_with(&mut self, style: Style, rolls: Option<Rolls>) {
        let (stats, level) = (&self.row.stats, style.power());
        let main = stats.get(stats.style().unwrap_or(Style::Melee).main_levels()[0]);
        if stats.whole(level) > Some(1) || self.kind(level) == Kind::Correction {
            return;
        }
        let ratings = self.ratings_of(level.into()) - self.origins.of_kind(Kind::Correction);
        self.row.stats.remove((ratings - Stat::MagicDefenceRating) | level);
        self.guess(level, main);
        if let Some(rolls) = rolls {
            self.rate(rolls);
        }
    }

    /// Drops some values, unless a person gave them.
    pub fn forgo(&mut self, stats: StatSet) {
        self.row.stats.remove(stats - self.origins.of_kind(Kind::Correction));
    }

    pub fn keep(&mut self, stats: StatSet) {
        self.said_to_keep |= stats;
        self.kept |= stats | with_derived(stats - StatSet::LEVELS) | self.ratings_of(stats);
    }

    pub fn ratings_of(&self, levels: StatSet) -> StatSet {
        Stat::ratings()
            .filter(|rating| levels.contains(formulas::level_behind(*rating, &self.row.stats)))
            .collect()
    }

    fn copy(&mut self, from: Stat, to: Stat) {
        if let (Some(value), Some(origin)) =
            (self.row.stats.get(from), self.origins.get(from).cloned())
        {
            self.row.stats.set(to, value);
            self.origins.set(to.into(), origin);
        }
    }

    fn guess(&mut self, stat: Stat, value: Option<Tenths>) {
        if value.is_some() && !self.row.stats.has(stat) {
            self.row.stats.set(stat, value);
            self.origins.set(stat.into(), Origin::GUESS);
        }
    }

    fn complete(&mut self, formula_hit: Option<Tenths>, rolls: Option<Rolls>) {
        if let Some(style) = self.row.stats.style() {
            self.guess(Stat::MaxHit, formula_hit);

            // Servers guess high for a missing level, so the usual 1 of the others is spelled out.
            if self.row.stats.keys().covers(style.main_levels()) {
                for level in Stat::LEVELS {
                    self.guess(level, Some(Tenths::from_x1(1)));
                }
            }
        }
        let split = MeleeType::ALL.map(MeleeType::attack_bonus);
        if let Some(best) = split.into_iter().max_by_key(|stat| self.row.stats.get(*stat))
            && !self.row.stats.has(Stat::MeleeAttack)
        {
            self.copy(best, Stat::MeleeAttack);
        }
        if let Some(rolls) = rolls {
            self.rate(rolls);
        }
    }

    /// A rating has the origin of its level, unless the bonus beside that is a guess.
    fn rate(&mut self, rolls: Rolls) {
        let given = self.row.stats.keys();
        rolls.rate(&mut self.row.stats);
        for rating in (self.row.stats.keys() - given).iter() {
            let stats = &self.row.stats;
            let mut origin = self.origin(formulas::level_behind(rating, stats)).clone();
            let is_bonus_guessed = match formulas::style_behind(rating, stats) {
                Some(style) if stats.has(style.attack_bonus()) => {
                    self.kind(style.attack_bonus()).is_uncertain()
                }
                _ => Stat::bonuses()
                    .all(|bonus| !stats.has(bonus) || self.kind(bonus).is_uncertain()),
            };
            if is_bonus_guessed && origin.kind != Kind::Correction {
                origin = Origin::GUESS;
            }
            self.origins.set(rating.into(), origin);
        }
    }

    pub fn origin(&self, stat: Stat) -> &Origin {
        self.origins.get(self.row.stats.name_of(stat)).unwrap_or(&Origin::GUESS)
    }

    pub fn kind(&self, stat: Stat) -> Kind {
        self.origin(stat).kind
    }

    /// Whether its value is the real game's, and no guess or mere echo of the server's.
    pub fn is_real(&self, stat: Stat) -> bool {
        matches!(self.kind(stat), Kind::Almanac | Kind::Cache | Kind::Known)
    }

    pub fn tune(&mut self, Tuned { stats, origin, asked }: Tuned) {
        self.row.stats.overlay(&stats);
        self.origins.set(stats.keys(), origin);
        self.tuned.push((stats.keys(), asked));
    }

    pub fn tuned(&self) -> StatSet {
        self.tuned.iter().fold(StatSet::default(), |all, (stats, _)| all | *stats)
    }

    /// What the corrections ask of a stat, such as `hitpoints x2` or `57`.
    pub fn asked(&self, stat: Stat) -> Arc<str> {
        let stat = self.row.stats.name_of(stat);
        match self.tuned.iter().rfind(|(stats, _)| stats.contains(stat)) {
            Some((_, asked)) => asked.clone(),
            None => self
                .row
                .stats
                .value(stat)
                .map(|value| value.plain().to_string())
                .unwrap_or_default()
                .into(),
        }
    }

    /// Whether the corrections ask for something of this very monster. A group's row does not.
    pub fn is_corrected(&self) -> bool {
        self.is_new
            || self.is_tuned_by_name
            || !(self.origins.of_kind(Kind::Correction) - self.tuned()).is_empty()
    }

    /// Whether the run is about it.
    pub fn is_chosen(&self) -> bool {
        self.is_picked && self.fights
    }
}
