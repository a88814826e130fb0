//! Taking out of a source what is no evidence, and matching the rest to monsters.

use super::Monster;
use super::filler::{self, Vetted};
use super::index::Index;
use super::matching::{Match, Miss};
use crate::facts::Facts;
use npcstat_core::messages::Diagnostics;
use npcstat_core::stats::{Stat, StatSet};

/// Takes out what an earlier estimate guessed, and levels that are only a wiki's blanks.
pub(super) fn drop_guesses(source: &mut Facts) {
    for fact in &mut source.facts {
        fact.stats.remove(fact.guessed());
        if Stat::LEVELS.iter().all(|stat| fact.stats.whole(*stat).is_none_or(|level| level == 0))
            && fact.corrected().is_empty()
        {
            fact.stats.remove(StatSet::LEVELS);
        }
    }
}

pub(super) fn drop_filler(source: &mut Facts, vetted: Vec<Vetted>) {
    source.facts.iter_mut().zip(vetted).for_each(|(fact, vetted)| fact.stats.remove(vetted.all()));
}

#[derive(PartialEq)]
pub(super) enum Misses {
    AreReported,
    /// There is no cache, so each is a new monster.
    AreNew,
    /// Namesakes of other levels serve as relatives, so only the rest are reported.
    MayBeRelatives,
}

/// Vets a source against the monsters, and says what is left of it for each.
pub(super) fn matches<'f>(
    monsters: &[Monster],
    source: &'f mut Facts,
    misses: Misses,
    report: &mut Diagnostics,
) -> (&'f Facts, Vec<Option<Match<'f>>>, Vec<usize>) {
    let index = Index::new(
        monsters.iter().map(|monster| &monster.row),
        monsters.iter().find_map(|monster| monster.game),
    );
    let mut links = index.link(source, report);
    let vetted = filler::vet_linked(source, &index, &links, report);
    drop_filler(source, vetted);
    let missed = links.missed.iter().map(|(at, _)| *at).collect();
    if misses != Misses::MayBeRelatives
        || links.missed.iter().any(|(_, miss)| matches!(miss, Miss::OtherGame))
    {
        index.report_foreign(source, &links, report);
    }
    links.missed.retain(|(at, miss)| match misses {
        Misses::AreReported => !source.is_census || source.is_server,
        Misses::AreNew => false,
        Misses::MayBeRelatives => {
            !(source.is_census
                || matches!(miss, Miss::OtherLevels(_))
                    && source.facts[*at].stats.has(Stat::CombatLevel))
        }
    });
    index.report_missed(&source.facts, &links, report);
    let matches = index.merge(&source.facts, &links, report);
    (source, matches, missed)
}
