//! What a plan does to the game: which monsters are right, and whose fights change most.

use std::collections::HashSet;

use npcstat_core::formulas::{Fight, Who};
use rayon::prelude::*;
use serde::Serialize;

use super::{Report, RowId, When};

/// A fight that changes by less than this is not worth a line.
const LEAST_CHANGE: f64 = 1.05;

/// A monster is right if it has no gap and no finding.
pub struct Standing {
    pub row: RowId,
    pub changes: bool,
    pub is_right_now: bool,
    pub is_right_after: bool,
    pub is_in_play: Option<bool>,
    pub is_custom: bool,
    /// No source has its health or its levels, so it was only checked against itself.
    pub is_unchecked: bool,
}

/// Some standings, counted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Outlook {
    pub monsters: usize,
    pub right_now: usize,
    pub right_after: usize,
    pub custom: usize,
    pub unchecked: usize,
}

impl Outlook {
    pub fn of<'a>(standings: impl Iterator<Item = &'a Standing>) -> Self {
        let mut outlook = Self::default();
        for own in standings {
            outlook.monsters += 1;
            outlook.right_now += usize::from(own.is_right_now);
            outlook.right_after += usize::from(own.is_right_after);
            outlook.custom += usize::from(own.is_custom);
            outlook.unchecked += usize::from(own.is_unchecked);
        }
        outlook
    }

    /// Of the monsters that are known to be in play, if there are any.
    pub fn in_play(standings: &[Standing]) -> Option<Self> {
        Some(Self::of(standings.iter().filter(|own| own.is_in_play == Some(true))))
            .filter(|outlook| outlook.monsters > 0)
    }
}

/// The usual player's fight with a monster, now and after the plan.
pub struct FightChange {
    pub row: RowId,
    pub before: Fight,
    pub after: Fight,
}

impl FightChange {
    /// By how many times the kill time or the damage changes, whichever is more.
    fn factor(&self) -> f64 {
        self.before.times_apart(&self.after)
    }
}

impl Report {
    /// The fights that change, one for each name and combat level. Those in play come first, and then the largest.
    pub fn fight_changes(&self, standings: &[Standing]) -> Vec<FightChange> {
        let change = |own: &Standing| {
            let player = Who::Usual.against(self.row(own.row).combat_level().unwrap_or(1));
            let [before, after] = [When::Now, When::After]
                .map(|when| player.fight(&self.monster(own.row, when).in_fight, self.rules));
            Some(FightChange { row: own.row, before, after })
                .filter(|change| change.factor() >= LEAST_CHANGE)
        };
        let mut changes: Vec<_> =
            standings.par_iter().filter(|own| own.changes).filter_map(change).collect();
        // The bits of positive numbers sort as the numbers do.
        changes.sort_by_cached_key(|own| {
            std::cmp::Reverse((self.is_in_play(own.row) == Some(true), own.factor().to_bits()))
        });
        let mut seen = HashSet::new();
        changes
            .retain(|own| seen.insert((&self.row(own.row).name, self.row(own.row).combat_level())));
        changes
    }
}
