//! What a monster's fight reads in a server: now, after the plan, and as it would be without tuning.

use super::{Planned, Workspace};
use crate::plan::{Addition, Claim, Consents, RowId, Survey, Wanted};
use crate::tuning::{self, Terms};
use npcstat_core::error::Result;
use npcstat_core::stats::{Kind, Stat, StatSet, Stats, Tenths, Unit, Value};
use npcstat_estimate::EstimatedRow;
use npcstat_sources::reconcile::Change;

/// The values that a fight can get for a monster: from a field of the server, or from its cache.
fn reaches_fight(survey: &Survey, wanted: &Wanted) -> StatSet {
    let fields = survey.tree().server().fields().filter(|field| field.is_written());
    let mut stats = wanted.cached
        | StatSet::LEVELS
        | StatSet::HITS
        | StatSet::of(&[Stat::CombatLevel, Stat::Hitpoints, Stat::Style]);
    for field in fields {
        stats |= field.stat;
    }
    stats | Stat::SlashDefenceRating
}

impl Planned {
    /// `held` with what the server takes for each value that its files lack.
    fn complete(&self, row: RowId, mut held: Stats) -> Stats {
        let (survey, wanted) = (&self.plan.survey, &self.plan.wanted[row.0]);
        let ours = &wanted.row.stats;
        held.fill(
            &ours.only((wanted.cached - StatSet::LEVELS - Stat::Hitpoints) | Stat::CombatLevel),
        );
        // A formula in the code cannot be read, so our own figure stands in for it.
        held.fill(
            &ours
                .only(survey.settings(row).iter().map(|setting| setting.stat).collect::<StatSet>()),
        );
        for field in survey.tree().server().fields().filter(|field| field.is_written()) {
            let least = Value::Number(if field.scale == 10 {
                Tenths::from_x10(1)
            } else {
                Tenths::from_x1(1)
            });
            let absent = match field.stat.unit() {
                Unit::Health
                    if field.stat == Stat::Hitpoints || !held.keys().meets(StatSet::HITS) =>
                {
                    Some(least)
                }
                Unit::Rating if self.rolls.is_some() => Some(Value::Number(Tenths::default())),
                _ => None,
            };
            if !held.has(field.stat) {
                held.set_value(field.stat, field.when_absent().or(absent));
            }
        }
        // Where a server has no default that we know, it works a level out for itself, much as we do.
        held.fill(&ours.only(StatSet::LEVELS | Stat::Style));
        held
    }

    /// What a monster's fight reads now, and what it will read after the plan.
    pub fn in_fight(&self, row: RowId, additions: &[&Addition]) -> [Stats; 2] {
        if self.plan.tree().files.is_empty() {
            let ours = &self.plan.wanted[row.0].row.stats;
            return [ours.clone(), ours.clone()];
        }
        <[Stats; 2]>::from(self.before_and_after(row, additions))
            .map(|held| self.complete(row, held))
    }
}

impl Workspace {
    /// What the fight would get, if the corrections tuned nothing.
    fn untuned(
        &self,
        survey: &Survey,
        at: RowId,
        row: &EstimatedRow,
        wanted: &Wanted,
        consents: &Consents,
    ) -> Stats {
        let mut base = wanted.row.stats.clone();
        if !self.site.has_server() {
            return base;
        }
        base.remove(base.keys() - reaches_fight(survey, wanted));
        let all_claims = survey.claims(at);
        let mut claims = all_claims.clone();
        claims.retain(|claim: &Claim| {
            let is_read = claim.is_used || claim.stat.unit() == Unit::Bonus;
            let is_accepted =
                consents.accepted.get(&(claim.record, claim.field)).is_some_and(|own| own.replaces);
            is_read
                && !survey.ledger.is_placeholder(claim)
                && (claim.is_in_code
                    || !claim.is_replaced
                        && !is_accepted
                        && wanted.kind(claim.stat) != Kind::Correction)
        });
        for claim in &mut claims {
            claim.value = consents
                .accepted
                .get(&(claim.record, claim.field))
                .and_then(|own| own.converted)
                .unwrap_or(claim.value);
        }
        base.overlay(&survey.ledger.stats_of(&claims));
        // A change of unit that we made before the tuning shows only in what the file now holds.
        let held = survey.ledger.stats_of(&survey.held(at));
        for claim in
            all_claims.iter().filter(|claim| claim.is_replaced && claim.stat.unit() == Unit::Health)
        {
            let converted =
                claim.value.number().map(|was| Tenths::from_x10(was.x10().saturating_mul(10)));
            let mut changes = row.monster.claims.iter().flat_map(|own| &own.changes);
            if let (Some(converted), Some((_, Change::Times(factor)))) =
                (converted, changes.find(|(stat, _)| *stat == claim.stat))
                && held.get(claim.stat) == Some(tuning::times(claim.stat, converted, *factor))
            {
                base.set(claim.stat, converted);
            }
        }
        base
    }

    /// Gives a row the values that its corrections tune.
    pub(super) fn tune(
        &self,
        survey: &Survey,
        at: RowId,
        row: &mut EstimatedRow,
        wanted: &mut Wanted,
        consents: &Consents,
    ) -> Result<()> {
        let base = self.untuned(survey, at, row, wanted, consents);
        let in_code: StatSet = survey.settings(at).iter().map(|setting| setting.stat).collect();
        let server = self.site.has_server().then(|| &**survey.tree().server());
        let terms =
            Terms { rolls: self.rolls(), server, fixed: row.corrected() | wanted.kept | in_code };
        for (stats, origin) in tuning::tuned(&row.monster, &base, terms)? {
            wanted.tune(&stats, origin.clone());
            row.tune(&stats, origin);
        }
        Ok(())
    }
}
