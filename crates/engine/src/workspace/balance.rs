//! Each monster's fight, beside what is usual for its combat level.

use rayon::prelude::*;

use super::Planned;
use crate::plan::RowId;
use npcstat_core::formulas::{Fight, Who};

pub struct Balance {
    pub row: RowId,
    pub fight: Fight,
    pub usual_kill_time: f64,
}

impl Balance {
    /// The ratio of the kill times.
    pub fn difficulty(&self) -> f64 {
        self.fight.seconds_to_kill / self.usual_kill_time
    }
}

impl Planned {
    /// The monsters as they fight now. What is in play and most out of line comes first.
    pub fn balance(&self, who: Who) -> Vec<Balance> {
        let of_row = |at: usize| {
            let (row, wanted) = (RowId(at), &self.plan.wanted[at]);
            let level = wanted.row.combat_level().filter(|level| *level > 0 && wanted.is_chosen)?;
            // An NPC that has no record and is not spawned is none of this server's monsters.
            if self.plan.survey.records(row).is_empty() && self.is_in_play(row) != Some(true) {
                return None;
            }
            let (player, [now, _]) = (who.against(level), self.in_fight(row, &[]));
            Some(Balance {
                row,
                fight: player.fight(&now, self.rolls),
                usual_kill_time: player.usual_kill_time(level),
            })
        };
        let mut all: Vec<Balance> =
            (0..self.plan.wanted.len()).into_par_iter().filter_map(of_row).collect();
        let is_idle = |one: &Balance| self.is_in_play(one.row) == Some(false);
        all.sort_by(|a, b| {
            is_idle(a)
                .cmp(&is_idle(b))
                .then(b.difficulty().ln().abs().total_cmp(&a.difficulty().ln().abs()))
        });
        all
    }
}
