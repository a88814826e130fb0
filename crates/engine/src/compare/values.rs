//! When two values of one stat are the same. `check` and the findings both go by this.

use super::contradiction::style_of_hit;
use npcstat_core::stats::{Stat, Stats, Tenths, Value};

/// Their value of a stat. Their plain max hit may belong to another style than ours does.
pub(crate) fn counterpart(stat: Stat, ours: &Stats, theirs: &Stats) -> Option<Value> {
    let own = if stat == Stat::MaxHit {
        ours.style()
    } else {
        npcstat_core::stats::Style::ALL.into_iter().find(|style| style.max_hit() == stat)
    };
    match (own, style_of_hit(theirs)) {
        (Some(own), Some(main)) => theirs.hit(own, main).map(Value::Number),
        _ => theirs.value(stat),
    }
}

/// Ours less theirs. Styles that differ have no difference, and those that agree one of 0.
pub fn difference(stat: Stat, ours: Value, theirs: Value) -> Option<Tenths> {
    if let (Value::Styles(ours), Value::Styles(theirs)) = (ours, theirs) {
        return (theirs.contains(ours.main) || ours.contains(theirs.main))
            .then_some(Tenths::default());
    }
    let (ours, theirs) = ours.number().zip(theirs.number())?;
    // An Old School hit of 8 stands for anything from 8.0 to 8.9.
    let is_rounding =
        stat.is_hit() && ours.x1() == theirs.x1() && (ours.is_whole() || theirs.is_whole());
    Some(Tenths::from_x10(if is_rounding { 0 } else { ours.x10() - theirs.x10() }))
}

/// A monster with one value set, under both of its names if it is the hit of the main style.
pub(crate) fn with_value(monster: &Stats, stat: Stat, value: Value) -> Stats {
    let mut changed = monster.clone();
    if stat == Stat::Style {
        // Its hit stays as the server has it.
        changed.styles = value.styles();
        return changed;
    }
    changed.set_value(stat, value);
    if let (true, Some(style)) = (stat.is_hit(), monster.style()) {
        changed.set_value(style.max_hit(), value);
        changed.set_value(Stat::MaxHit, value);
    }
    changed
}
