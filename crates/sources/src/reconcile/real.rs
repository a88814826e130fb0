//! Giving monsters the almanac's figures, which fill only what every other source leaves out.

use rayon::prelude::*;

use super::{Claim, Monster, sameness};
use crate::almanac::Period;
use npcstat_core::stats::{Kind, Origin, StatSet};

/// The NPCs of the real game, in place of a cache.
pub fn monsters(period: Period) -> Vec<Monster> {
    let origin = Origin { kind: Kind::Almanac, game: period.game, place: None };
    period.roster().into_iter().map(|row| Monster::cached(row, &origin, false)).collect()
}

/// The figures take effect when a monster is settled. `withheld` are stats that it must not give.
pub fn attach(monsters: &mut [Monster], period: Period, withheld: StatSet) {
    monsters.par_iter_mut().for_each(|monster| {
        // Only Old School has fighters without a combat level.
        let may_fight = monster.row.combat_level() > Some(0)
            || period.game == Some(npcstat_decoders::Game::OldSchool);
        if !may_fight || monster.is_familiar || monster.obeys_formula {
            return;
        }
        let reading = period.look_up(&monster.row, &|stats| sameness::distance(monster, stats));
        monster.is_known_by_itself |= reading.is_by_id;
        (monster.also_true, monster.groups) = (reading.also_true, reading.groups);
        for (mut stats, origin) in reading.figures {
            stats.remove(withheld);
            monster.claims.push(Claim::plain(stats, origin));
        }
    });
}
