//! When two values of one stat are the same. `check` and the findings both go by this.

use super::contradiction::style_of_hit;
use npcstat_core::stats::Style;
use npcstat_core::stats::{Stat, Stats, Tenths, Value};

/// Their value of a stat. Their plain max hit may belong to another style than ours does.
pub(crate) fn counterpart(stat: Stat, ours: &Stats, theirs: &Stats) -> Option<Value> {
    let own = if stat == Stat::MaxHit {
        ours.style()
    } else {
        Style::ALL.into_iter().find(|style| style.max_hit() == stat)
    };
    match (own, style_of_hit(theirs)) {
        (Some(own), Some(of_plain)) if own == of_plain => theirs.value(Stat::MaxHit),
        (Some(own), Some(_)) => theirs.value(own.max_hit()).filter(|_| theirs.style() != Some(own)),
        _ => theirs.value(stat),
    }
}

fn is_near(stat: Stat, ours: Value, theirs: Value) -> bool {
    let (Some(own), Some(other)) = (ours.number(), theirs.number()) else {
        let styles = ours.styles().zip(theirs.styles());
        return !ours.has_other_melee_type(theirs)
            && styles
                .is_some_and(|(own, other)| other.contains(own.main) || own.contains(other.main));
    };
    // A whole hit of 8 may be 8.9 rounded down, or 7.1 rounded up.
    let is_rounded_hit = stat.is_hit()
        && (own.is_whole() || other.is_whole())
        && own.x10().abs_diff(other.x10()) < 10;
    // Levels of 0 and of 1 both mean that the skill is not used.
    let is_unused_level = stat.is_level() && own.max(other) <= Tenths::from_x1(1);
    own == other || is_rounded_hit || is_unused_level
}

/// Whether our value of a stat is theirs. `None` if they have none. `ours` is the rest of our monster.
pub fn agrees(stat: Stat, value: Value, ours: &Stats, theirs: &Stats) -> Option<bool> {
    // A hit goes with its style, so a style that they do not share is set aside.
    let mut ours = ours.only(Stat::Style);
    ours.set_styles(ours.styles().filter(|own| {
        theirs.value(Stat::Style).is_none_or(|other| {
            is_near(Stat::Style, Value::Styles(own.with_melee_type(None)), other)
        })
    }));
    let is_equal = is_near(stat, value, counterpart(stat, &ours, theirs)?);
    // Without a style, our hit may be that of any style which the monster has.
    let mut other_hits = Style::ALL.into_iter().filter_map(|style| theirs.value(style.max_hit()));
    let may_be_any = stat == Stat::MaxHit && ours.style().is_none();
    Some(is_equal || may_be_any && other_hits.any(|hit| is_near(stat, value, hit)))
}

/// A monster with one value changed.
pub fn with_value(monster: &Stats, stat: Stat, value: Value) -> Stats {
    let mut changed = monster.clone();
    if stat == Stat::Style {
        // Its hit stays as the server has it.
        changed.set_styles(None);
    }
    changed.set_value(stat, value);
    changed
}
