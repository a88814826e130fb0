//! Which source's value wins. No other file ranks the sources.

use super::Monster;
use npcstat_core::stats::{Kind, Stat, StatSet, Stats};

/// Who offers a monster some values, from the weakest to the strongest. Corrections outrank all.
#[derive(Clone, Copy)]
pub(super) enum Giver {
    Almanac,
    /// A file of `--known`. A later one overrides an earlier one.
    Known,
    /// What people wrote in the server's files.
    Server,
    /// A file of facts, or the flags. A later one overrides an earlier one.
    Facts,
}

impl Monster {
    /// The stats that it has from a source which outranks the giver.
    fn closed_to(&self, giver: Giver) -> StatSet {
        let from = |kind| self.origins.of_kind(kind);
        let from_the_user = from(Kind::Fact) | from(Kind::Correction);
        match giver {
            Giver::Almanac => self.row.stats.keys(),
            // A known monster's levels outrank the cache's, and its bonuses do not.
            Giver::Known => from_the_user | (from(Kind::Cache) - StatSet::LEVELS),
            Giver::Server => {
                let mut closed = from_the_user;
                if closed.meets(StatSet::HITS) {
                    closed |= StatSet::HITS;
                }
                // A value that the user corrects is wrong, so nothing may follow from it.
                for claim in &self.claims {
                    if claim.origin.kind == Kind::Correction {
                        closed |= claim.stats.keys() - claim.may_echo;
                    }
                }
                closed
            }
            Giver::Facts => from(Kind::Correction),
        }
    }

    /// The part of an offer that wins over what the monster has.
    pub(super) fn winning_part(&self, offer: &Stats, giver: Giver) -> Stats {
        let (closed, own) = (self.closed_to(giver), &self.row.stats);
        let mut part = offer.clone();
        // The offer's hits stay with their styles, where the monster's own styles win.
        if closed.contains(Stat::Style) && part.has(Stat::Style) && own.has(Stat::Style) {
            part.set_styles(own.styles());
        }
        part.remove(closed);
        part
    }
}
