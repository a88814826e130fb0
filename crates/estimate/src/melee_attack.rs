//! Guessing the melee attack bonus, which caches leave out for most monsters.

use super::evidence::Evidence;
use npcstat_core::stats::{Stat, Style};

/// A higher bonus of another style is there to make a special attack land, and says nothing of melee.
const HIGHEST_TELLING_BONUS: i64 = 300;

/// Designers mostly repeat the strength bonus, and go higher for a monster that is accurate in
/// another style. A known namesake shows by how much.
pub(super) fn guess(evidence: &Evidence) -> Option<i64> {
    let stats = &evidence.stats;
    let strength = stats.whole(Stat::MeleeStrength)?;
    if strength == 0 || stats.attack_bonus(Style::Melee).is_some() {
        return None;
    }
    for namesake in &evidence.namesakes {
        if let Some((their_attack, their_strength)) = namesake.melee_bonuses
            && their_strength.signum() == strength.signum()
        {
            return Some(their_attack + strength - their_strength);
        }
    }
    let from_afar =
        stats.whole(Stat::RangedAttack).max(stats.whole(Stat::MagicAttack)).unwrap_or(0);
    let surplus = if strength > 0 { from_afar.min(HIGHEST_TELLING_BONUS) - strength } else { 0 };
    Some(strength + surplus.max(0) / 2)
}
