//! Giving monsters the almanac's figures, which fill only what every other source leaves out.

use rayon::prelude::*;

use super::{Claim, Monster};
use crate::almanac::Period;
use npcstat_core::stats::{Kind, Origin, Row, Stat, StatSet, Value};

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
        let reading = period.look_up(&monster.row, monster.cached_bonuses().as_ref());
        monster.is_known_by_itself |= reading.is_by_id;
        (monster.also_true, monster.groups) = (reading.also_true, reading.groups);
        let mut whole = Row { stats: monster.row.stats.clone(), ..Row::default() };
        reading.figures.iter().for_each(|(stats, _)| whole.stats.fill(stats));
        for (mut stats, origin) in reading.figures {
            stats.remove(withheld);
            // One witness is not enough for a figure that no real monster could have.
            if origin.kind == Kind::Unconfirmed {
                super::plausibility::sift(&mut stats, &whole);
            }
            monster.claims.push(Claim::plain(stats, origin));
        }
        monster.remake =
            reading.remake.filter(|_| !withheld.meets(StatSet::LEVELS)).map(Into::into);
        forget_echoes(monster);
    });
}

/// What a table of ours had from the almanac is no fact, unless somebody has edited it.
fn forget_echoes(monster: &mut Monster) {
    if monster.from_almanac.is_empty() {
        return;
    }
    let mut without = monster.clone();
    without.drop_values(monster.from_almanac & monster.origins.of_kind(Kind::Fact));
    let real = without.as_settled().row.stats.clone();
    let is_echo = |stat: &Stat| {
        real.value(*stat).map(Value::plain) == monster.row.stats.value(*stat).map(Value::plain)
    };
    let echoes: StatSet = monster.from_almanac.iter().filter(is_echo).collect();
    monster.drop_values(echoes);
    if !monster.row.stats.keys().meets(StatSet::HITS) {
        monster.hit_source = None;
    }
}
