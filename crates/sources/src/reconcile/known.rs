//! What trusted sources say of the same monster.

use super::matching::{By, Match};
use super::vetting::{self, Misses};
use super::{Claim, Monster, sameness};
use crate::facts::Facts;
use npcstat_core::report::{Concern, Report};
use npcstat_core::stats::{Kind, Row, Stat, StatSet, Style};

/// Gives each monster the claims that are about it. They are weighed when it is settled.
pub fn attach(monsters: &mut [Monster], sources: &mut [Facts], report: &mut Report) {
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

/// A known monster's levels outrank the cache's. Its other values only fill what is absent.
pub(super) fn lend(monster: &mut Monster, claim: &Claim) {
    let (known, origins) = (&claim.stats, &monster.origins);
    let known = &sameness::with_own_bonuses(known, monster);
    let mut lent = known.clone();
    if let Some(own) =
        monster.row.stats.style().filter(|_| monster.kind(Stat::Style) != Some(Kind::Known))
    {
        lent.set(Stat::MaxHit, known.hit(own, known.style().unwrap_or(own)));
    }
    if monster.row.stats.keys().meets(StatSet::HITS - origins.of_kind(Kind::Known)) {
        let main = monster.row.stats.style().or(known.style()).unwrap_or(Style::Melee);
        lent.remove(StatSet::from(Stat::MaxHit) | main.max_hit());
    }
    let cached = origins.of_kind(Kind::Cache) - StatSet::LEVELS;
    lent.remove(origins.of_kind(Kind::Correction) | origins.of_kind(Kind::Fact) | cached);

    // Lending a style must not move a hit that a fact gave.
    let (hit, hit_origin) =
        (monster.row.stats.get(Stat::MaxHit), origins.get(Stat::MaxHit).cloned());
    let set_aside = std::mem::take(&mut monster.set_aside);
    monster.take(&lent, claim.origin.clone());
    monster.set_aside = set_aside;
    if let Some(origin) = hit_origin.filter(|origin| origin.kind > Kind::Known) {
        monster.row.stats.set(Stat::MaxHit, hit);
        monster.origins.set(Stat::MaxHit.into(), origin);
    }
}
