//! What a table asks a server to hold.

use crate::facts::Fact;
use crate::servers::line_edit::MARK;
use crate::servers::{Change, Field};
use crate::stats::{Stat, Stats, Style, Value};

/// A row's values, in every form that some server has a field for.
pub(super) struct Wanted<'a> {
    fact: &'a Fact,
    stats: Stats,
    /// How many estimates were too wide to use.
    pub left_out: usize,
}

impl<'a> Wanted<'a> {
    pub fn new(fact: &'a Fact, max_width: Option<u32>) -> Self {
        let mut stats = fact.stats.clone();
        if let Some(style) = stats.style() {
            stats.set(style.max_hit(), stats.hit(style, style));
            // Servers guess high for a missing level, so the usual 1 of the others is spelled out.
            if style.main_levels().iter().all(|level| stats.has(*level)) {
                Stat::LEVELS
                    .into_iter()
                    .for_each(|level| stats.set_whole(level, stats.whole(level).or(Some(1))));
            }
        }
        let melee_attack = stats.attack_bonus(Style::Melee);
        stats.set(Stat::MeleeAttack, melee_attack);
        if ![Stat::StabAttack, Stat::SlashAttack, Stat::CrushAttack]
            .iter()
            .any(|stat| stats.has(*stat))
        {
            // Matrix reads only this slot, and in 2009scape it is the default type.
            stats.set(Stat::StabAttack, melee_attack);
        }
        let is_too_wide = |stat: Stat| {
            fact.interval(stat)
                .zip(max_width)
                .is_some_and(|((low, high), most)| high - low > most.into())
        };
        let left_out = Stat::ALL.iter().filter(|stat| is_too_wide(**stat)).count();
        stats.retain(|stat| !is_too_wide(stat));
        Self { fact, stats, left_out }
    }

    /// The value as the field would hold it.
    pub fn value(&self, field: &Field) -> Option<Value> {
        self.stats.value(field.stat).map(|value| stored(field, value))
    }

    pub fn change(&self, field: &'static Field) -> Option<Change> {
        let is_guess = self.fact.is_guess(field.stat)
            || field.stat.is_level() && !self.fact.stats.has(field.stat);
        let remark = is_guess.then(|| match self.fact.interval(field.stat) {
            Some((low, high)) if low != high => {
                let [low, high] =
                    [low, high].map(|end| field.scale.write(crate::Tenths::from_x1(end)));
                format!("{MARK}: {low} to {high}")
            }
            _ => MARK.to_owned(),
        });
        Some(Change { field, value: self.value(field)?, remark })
    }
}

/// Drops what the field has no room for: tenths, or styles beside the main one.
pub(super) fn stored(field: &Field, value: Value) -> Value {
    match value {
        Value::Number(number) => Value::Number(field.scale.read(field.scale.write(number) as f64)),
        Value::Styles(styles) => Value::Styles(styles.main.into()),
    }
}
