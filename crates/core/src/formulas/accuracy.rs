//! The chance to hit.

/// An attack or a defence roll. The effective level of an NPC is its level plus 9.
pub fn roll(effective_level: i64, bonus: i64) -> i64 {
    effective_level.max(0).saturating_mul(bonus.saturating_add(64).max(0))
}

/// The chance that a uniform draw from `0..=attack` beats one from `0..=defence`.
pub fn hit_chance(attack: i64, defence: i64) -> f64 {
    let (attack, defence) = (attack as f64, defence as f64);
    if attack > defence {
        1.0 - (defence + 2.0) / (2.0 * (attack + 1.0))
    } else {
        attack / (2.0 * (defence + 1.0))
    }
}
