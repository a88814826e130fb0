//! What trusted sources say of the same monster.

use super::matching::{By, Match};
use super::vetting::{self, Misses};
use super::{Claim, Monster, sameness};
use crate::facts::Facts;
use npcstat_core::messages::{Concern, Diagnostics};
use npcstat_core::stats::{Kind, Row, StatSet};

/// Gives each monster the claims that are about it. They are weighed when it is settled.
pub fn attach(monsters: &mut [Monster], sources: &mut [Facts], report: &mut Diagnostics) {
    for source in sources {
        vetting::drop_guesses(source);
        for fact in &mut source.facts {
            sameness::settle_main_style(&mut fact.stats);
        }
        // The one monster of the flags has no name to match.
        if let ([monster @ Monster { row: Row { id: None, name: None, .. }, .. }], [only]) =
            (&mut *monsters, &source.facts[..])
        {
            monster.claims.push(Claim::of(Kind::Known, only, only.stats.clone()));
            continue;
        }
        let (source, matches, _) =
            vetting::matches(monsters, source, Misses::MayBeRelatives, report);
        let mut count = 0;
        for (monster, matched) in monsters.iter_mut().zip(matches) {
            let Some(Match { stats, facts, by, .. }) = matched else { continue };
            count += usize::from(stats.keys().meets(StatSet::LEVELS));
            let difference = if by == By::Id {
                sameness::redesign(monster, &stats)
            } else {
                sameness::difference(monster, &stats)
            };
            if let Some(why) = difference {
                // It still serves as a relative.
                monster.namesake_differs = Some(why);
                continue;
            }
            monster.is_known_by_itself |=
                by >= By::NameAndLevel && stats.keys().meets(StatSet::LEVELS);
            for (own, fact) in facts {
                let mut claim = Claim::of(Kind::Known, fact, stats.only(own));
                if by == By::Id {
                    claim.origin.game = claim.origin.game.or(monster.game);
                }
                monster.claims.push(claim);
            }
        }
        if count == 0 {
            let message = format!(
                "{} gives no level for any of these monsters; they match by name and combat level",
                source.source
            );
            report.add(Concern::Levels, message);
        }
    }
}
