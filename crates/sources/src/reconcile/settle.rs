//! Weighing each monster's claims, and then each monster against the others.

use std::borrow::Cow;
use std::collections::HashMap;

use rayon::prelude::*;

use super::precedence::Giver;
use super::{Claim, Monster, Relative, Relatives, corrections, sameness, trust};
use crate::facts::Facts;
use npcstat_core::stats::{Kind, Origin, Row, Stat, StatSet, family_key};

impl Monster {
    /// Weighs its claims: known values fill what is absent, and corrections win over all.
    fn settle(&mut self) {
        let claims = std::mem::take(&mut self.claims);
        for claim in &claims {
            match claim.origin.kind {
                Kind::Correction => corrections::apply(self, claim),
                Kind::Almanac | Kind::Unconfirmed => self.borrow(claim, Giver::Almanac),
                _ => self.borrow(claim, Giver::Known),
            }
        }
        self.claims = claims;
    }

    /// Takes what the same monster has in another source.
    fn borrow(&mut self, claim: &Claim, giver: Giver) {
        let stats = self.winning_part(&sameness::with_own_bonuses(&claim.stats, self), giver);
        self.lay(&stats, claim.origin.clone());
    }

    /// What it would be if it were settled as it stands.
    pub fn as_settled(&self) -> Cow<'_, Self> {
        let mut settled = Cow::Borrowed(self);
        if !self.claims.is_empty() {
            settled.to_mut().settle();
        }
        settled
    }
}

fn relative(row: &Row, origin: Origin) -> Option<(String, Relative)> {
    let combat_level = row.combat_level().filter(|level| *level > 0)?;
    let key = Some(family_key(row.name.as_deref()?)).filter(|key| !key.is_empty())?;
    Some((key, Relative { row: row.clone(), combat_level, origin }))
}

/// `known` has its guesses and its filler taken out. Its monsters need not be in the cache.
fn introduce(monsters: &mut [Monster], known: &[Facts]) {
    let own = monsters.iter().filter(|monster| !monster.is_custom).filter_map(|monster| {
        let origins = Stat::LEVELS.into_iter().filter_map(|stat| monster.origins.get(stat));
        relative(&monster.row, origins.max_by_key(|origin| origin.kind)?.clone())
    });
    let facts = known
        .iter()
        .rev()
        .flat_map(|source| &source.facts)
        .filter(|fact| fact.stats.keys().meets(StatSet::LEVELS));
    let mut families: HashMap<String, Vec<Relative>> = HashMap::new();
    for (key, relative) in own.chain(
        facts.filter_map(|fact| relative(&fact.row(), fact.origin(Stat::Defence, Kind::Known))),
    ) {
        families.entry(key).or_default().push(relative);
    }
    let settle = |(key, mut family): (String, Vec<Relative>)| {
        let count = |relative: &Relative| (relative.row.stats.keys() & StatSet::LEVELS).len();
        family.sort_by_key(|relative| {
            (relative.combat_level, std::cmp::Reverse((count(relative), relative.origin.kind)))
        });
        family.dedup_by_key(|relative| relative.combat_level);
        (key, Relatives(Some(family.into())))
    };
    let families: HashMap<String, Relatives> = families.into_iter().map(settle).collect();
    for monster in monsters.iter_mut().filter(|monster| !families.is_empty() && !monster.is_custom)
    {
        let family = monster.row.name.as_deref().and_then(|name| families.get(&family_key(name)));
        monster.relatives = family.cloned().unwrap_or_default();
    }
}

/// Weighs each monster's claims, and then each against the others.
pub fn finish(monsters: &mut [Monster], known: &[Facts]) {
    monsters.par_iter_mut().for_each(Monster::settle);
    trust::judge(monsters);
    introduce(monsters, known);
    super::pooling::pool_ids(monsters);
}
