//! What a server's owner says of a monster, as one more source.

use super::precedence::Giver;
use super::{Claim, Monster};
use crate::facts::{Fact, SetAside};
use npcstat_core::oddness::{self, limits};
use npcstat_core::stats::{Kind, Stat, StatSet, Stats};

/// What [`Monster::hit_source`] is for a server's own files.
const SERVER: u16 = u16::MAX;

impl Monster {
    /// Takes what people wrote in its server. That yields to the user's files of facts, and a value
    /// that only repeats a trusted one keeps the trusted origin.
    pub fn take_servers(&mut self, fact: &Fact, impossible: Vec<SetAside>) {
        let mut stats = self.winning_part(&fact.stats, Giver::Server);
        let known = self
            .claims
            .iter()
            .filter(|claim| [Kind::Known, Kind::Almanac].contains(&claim.origin.kind))
            .map(|claim| &claim.stats);
        for trusted in known.chain([&self.row.stats]) {
            let echoes: StatSet = stats
                .values()
                .filter(|(stat, value)| trusted.value(*stat) == Some(*value))
                .map(|(stat, _)| stat)
                .collect();
            // A hit goes with a style, which may be another in the trusted source.
            let has_other_style =
                fact.stats.style().is_some_and(|own| trusted.style() != Some(own));
            stats.remove(if has_other_style { echoes - StatSet::HITS } else { echoes });
        }
        self.take_from(fact, &stats, Kind::Fact);
        if stats.keys().meets(StatSet::HITS) {
            self.hit_source = Some(SERVER);
        }
        self.set_aside.extend(impossible);
    }

    /// Makes it the monster that a server designed. Where its health or its hit is far from the real
    /// one, the real levels would not suit it.
    pub fn make_custom(&mut self, own: &Stats) {
        let is_far = |claim: &Claim| {
            [Stat::Hitpoints, Stat::MaxHit].into_iter().any(|stat| {
                own.get(stat).zip(claim.stats.get(stat)).is_some_and(|(own, real)| {
                    oddness::apart(stat, own.to_f64(), real.to_f64()) > limits::REDESIGN
                })
            })
        };
        if self.claims.iter().any(|claim| claim.origin.kind < Kind::Fact && is_far(claim)) {
            for claim in self.claims.iter_mut().filter(|claim| claim.origin.kind < Kind::Fact) {
                claim.stats.remove(StatSet::LEVELS | StatSet::HITS | Stat::Hitpoints);
            }
            self.remake = None;
        }
        self.is_custom = true;
    }
}
