//! Lending one cache's bonuses to another that has none.

use std::collections::HashMap;

use super::{Bestiary, Era, is_lent};
use npcstat_core::error::{Result, refuse};
use npcstat_core::messages::{Concern, Diagnostics, Severity};
use npcstat_core::stats::{Stats, name_key};

impl Bestiary {
    /// Joins by id where the names agree, and else by name and combat level. An NPC's own values
    /// stay. Returns how many NPCs took bonuses.
    #[doc(hidden)]
    pub fn borrow_bonuses(&mut self, lender: &Self, report: &mut Diagnostics) -> Result<usize> {
        if let Some(evolved) = [&*self, lender].iter().find(|cache| cache.era == Era::Evolution) {
            refuse!(
                "{} is from after the Evolution of Combat, which has accuracy and armour in place \
                 of bonuses; --bonuses-from needs two earlier caches",
                evolved.cache.path().display()
            );
        }
        let lender_path = lender.cache.path().display();
        if !lender.has_bonuses {
            refuse!("{lender_path} has no bonuses to lend; use a cache of build 718 to 742");
        }
        let lent = |npc| {
            let mut stats = lender.stats(npc);
            stats.retain(is_lent);
            Some(stats).filter(|stats| !stats.is_empty())
        };
        // For each name and level: its bonuses, and whether all NPCs that have any agree.
        let mut namesakes: HashMap<_, (Option<Stats>, bool)> = HashMap::new();
        for npc in &lender.cache {
            let Some(name) = npc.name() else { continue };
            let key = (name_key(name), npc.combat_level().unwrap_or(0));
            let (first, agree) = namesakes.entry(key).or_insert((None, true));
            if let Some(stats) = lent(npc) {
                *agree &= *first.get_or_insert_with(|| stats.clone()) == stats;
            }
        }

        for npc in &self.cache {
            let Some(name) = npc.name().map(name_key) else { continue };
            let level = npc.combat_level().unwrap_or(0);
            let twin = lender
                .cache
                .get(npc.id())
                .filter(|twin| twin.name().map(name_key).as_ref() == Some(&name));
            let stats = match (twin, namesakes.get(&(name, level))) {
                (Some(twin), _) => lent(twin),
                (None, Some((stats, true))) => stats.clone(),
                (None, _) if level == 0 => None,
                (None, found) => {
                    let (kind, why) = match found {
                        Some(_) => ("ambiguous bonuses", "has namesakes with different bonuses"),
                        None => ("no bonuses to borrow", "has no match"),
                    };
                    report.add_as(
                        Concern::Bonuses,
                        Severity::Warning,
                        kind.into(),
                        format!("{}, level {level}, {why} in {lender_path}", self.row(npc)),
                    );
                    None
                }
            };
            self.borrowed.extend(stats.map(|stats| (npc.id(), stats)));
        }
        (self.has_bonuses, self.lender) = (true, Some(lender.cache.path().to_owned()));
        Ok(self.borrowed.len())
    }
}
