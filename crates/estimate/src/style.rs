//! Telling a monster's style, when no fact gives it.

use super::evidence::Evidence;
use npcstat_core::stats::{MeleeType, Style, Tenths};

/// The attack and the strength bonus of a style together, in tenths.
pub(super) fn offensive_bonus(evidence: &Evidence, style: Style) -> i64 {
    let bonuses = [evidence.stats.attack_bonus(style), evidence.stats.get(style.strength_bonus())];
    bonuses.into_iter().flatten().map(Tenths::x10).fold(0, i64::saturating_add)
}

/// A cache splits the melee attack bonus three ways only for a monster that is equipped as a player
/// is. Its best attack bonus is then its weapon's.
pub(super) fn by_equipment(evidence: &Evidence) -> Option<Style> {
    let stats = &evidence.stats;
    let melee = MeleeType::ALL.into_iter().filter_map(|own| stats.get(own.attack_bonus())).max()?;
    let best =
        [Style::Ranged, Style::Magic].into_iter().max_by_key(|style| stats.attack_bonus(*style))?;
    (stats.attack_bonus(best)? > melee.max(Tenths::default())).then_some(best)
}

/// The likeliest style by rule, and the reason.
pub(super) fn infer(evidence: &Evidence) -> (Style, &'static str) {
    let has_own_hit = |style: &Style| evidence.stats.keys().contains(style.max_hit());
    if let Some(style) = Style::ALL.into_iter().find(has_own_hit) {
        return (style, "it has a hit of that style");
    }
    if let Some(style) = by_equipment(evidence) {
        return (style, "that is its best attack bonus");
    }
    // Most monsters with a melee bonus fight mainly in melee, whatever else they have.
    let bonus = |style| offensive_bonus(evidence, style);
    let mut candidates: Vec<Style> =
        Style::ALL.into_iter().filter(|style| bonus(*style) > 0).collect();
    candidates.sort_by_key(|style| (*style != Style::Melee, -bonus(*style)));
    let Some(&first) = candidates.first() else {
        return (Style::Melee, "no bonus points to another");
    };
    let is_solved = |style: &Style| evidence.hit(*style, *style).is_some_and(|hit| hit.is_solved);
    match candidates.into_iter().find(is_solved) {
        Some(style) if style != first => (style, "the hit has a solution with that bonus"),
        _ => (first, "its bonuses point to it"),
    }
}
