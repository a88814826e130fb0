//! What a table asks a server to hold.

use crate::facts::Fact;
use crate::formulas;
use crate::servers::{Change, Field, MARK};
use crate::stats::{Grade, Kind, Row, Stat, StatSet, Stats, Style, Tenths};

/// A row's values, in every form that some server has a field for.
pub(crate) struct Wanted<'a> {
    pub fact: &'a Fact,
    pub row: Row,
    guessed: StatSet,
    corrected: StatSet,
    /// The values that the server's own cache has too.
    pub cached: StatSet,
    /// Whether the filters let it through.
    pub is_selected: bool,
    /// How many guesses were too wide to use.
    pub left_out: usize,
}

/// The hit that a table's levels give. An edit of the level behind it outdates the column.
fn formula_hit(fact: &Fact, style: Style) -> Option<Tenths> {
    let printed = fact.verdict.as_ref()?.formula_max_hit?;
    let edited = fact
        .stats
        .whole(style.power())
        .filter(|_| fact.corrected().meets(StatSet::from(style.power()) | Stat::Style));
    let bonus = fact.stats.get(style.strength_bonus()).unwrap_or_default();
    Some(
        edited
            .map_or(printed, |level| formulas::exact_max_hit(level, bonus).max(Tenths::default())),
    )
}

impl<'a> Wanted<'a> {
    pub fn new(fact: &'a Fact, max_width: Option<u32>) -> Self {
        let (mut row, mut guessed, mut corrected) = (fact.row(), fact.guessed(), fact.corrected());
        let stats = &mut row.stats;
        let is_too_wide = |stat: &Stat| {
            fact.interval(*stat)
                .zip(max_width)
                .is_some_and(|((low, high), most)| high - low > most.into())
        };
        let too_wide: StatSet = stats.keys().iter().filter(is_too_wide).collect();
        if let Some(style) = stats.style() {
            let hits = StatSet::from(Stat::MaxHit) | style.max_hit();
            let given = stats.hit(style, style);
            let hit =
                given.or(formula_hit(fact, style).filter(|_| !too_wide.contains(style.power())));
            hits.iter().for_each(|stat| stats.set(stat, hit));
            guessed |= if given.is_none() { hits } else { StatSet::default() };
            corrected |= if corrected.meets(hits) { hits } else { StatSet::default() };
            // Servers guess high for a missing level, so the usual 1 of the others is spelled out.
            if stats.keys().covers(style.main_levels()) {
                let absent = StatSet::LEVELS - stats.keys();
                absent.iter().for_each(|level| stats.set_whole(level, 1));
                guessed |= absent;
            }
        }
        stats.set(Stat::MeleeAttack, stats.attack_bonus(Style::Melee));
        stats.remove(too_wide);
        Self {
            fact,
            row,
            guessed,
            corrected,
            cached: StatSet::default(),
            is_selected: true,
            left_out: too_wide.len(),
        }
    }

    pub fn stats(&self) -> &Stats {
        &self.row.stats
    }

    pub fn grade(&self) -> Option<Grade> {
        self.fact.verdict.as_ref()?.grade
    }

    /// A table tells only these three kinds apart.
    pub fn kind(&self, stat: Stat) -> Kind {
        match () {
            () if self.corrected.contains(stat) => Kind::Correction,
            () if self.guessed.contains(stat) => Kind::Guess,
            () => Kind::Fact,
        }
    }

    /// The stats that a correction has set or taken away.
    pub fn overruled(&self) -> StatSet {
        let removed =
            if self.fact.verdict.is_some() { self.fact.removed } else { StatSet::default() };
        self.corrected | removed
    }

    /// The value of `stat`, for `field`.
    pub fn change<'f>(
        &self,
        field: &'f Field,
        stat: Stat,
        marks_guesses: bool,
    ) -> Option<Change<'f>> {
        let value = self.stats().value(stat)?;
        let remark = (marks_guesses && self.guessed.contains(stat)).then(|| {
            match self.fact.interval(stat) {
                Some((low, high)) if low != high => {
                    let [low, high] = [low, high].map(|end| field.number(Tenths::from_x1(end)));
                    format!("{MARK}: {low} to {high}")
                }
                _ => MARK.to_owned(),
            }
        });
        Some(Change {
            field,
            value: if stat == Stat::Style { value } else { field.stored(value) },
            remark,
        })
    }
}
