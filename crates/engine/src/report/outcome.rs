//! What becomes of one value of one monster, and why.

use std::sync::Arc;

use super::planned::Report;
use crate::decide::{Plan, Reason, RowId, When, with_derived};
use npcstat_core::stats::{Origin, Place, Stat, Stats, Value};

/// Whose value a monster has after the plan.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fate {
    Ours,
    SetInCode,
    /// It gets the value of another NPC of its record.
    Shared,
    Left(Reason),
}

pub struct Outcome {
    /// Our value, and where it comes from.
    pub offer: Option<(Value, Origin)>,
    pub fate: Fate,
}

/// Where a value stands. One that the code sets has no key.
#[derive(PartialEq)]
pub struct ValuePlace {
    pub place: Place,
    pub key: Option<Arc<str>>,
    pub scale: i64,
}

impl Plan {
    /// Why a stat of a monster is not written. `None` if it is.
    fn reason(&self, row: RowId, stat: Stat) -> Option<Reason> {
        if !self.has_record(row, When::After) {
            return Some(self.why_no_record(row));
        }
        // The stat's own fields speak for it, and else those that follow from it, such as ratings.
        let reached = with_derived(stat.into());
        for stats in [if stat.is_hit() { reached } else { stat.into() }, reached] {
            let mut reasons = Vec::new();
            for (part, decision) in self.decisions_of(row) {
                let fields = self.tree().server().parts[part].fields_with_ids();
                for (id, _) in
                    fields.filter(|(_, field)| field.is_written() && stats.contains(field.stat))
                {
                    reasons.push(decision.verdict(id).reason());
                }
            }
            reasons.retain(|reason| *reason != Some(Reason::NotRead));
            if let Some(reason) = reasons.iter().max() {
                return reason.filter(|reason| reason.is_notable() || !reasons.contains(&None));
            }
        }
        Some(Reason::NotRead)
    }
}

impl Report {
    /// Why our value for a stat cannot reach the monster's fight, if it cannot.
    pub fn hindrance(&self, row: RowId, stat: Stat) -> Option<Reason> {
        let reason = self.plan()?.reason(row, stat)?;
        (!matches!(reason, Reason::AlreadyRight | Reason::GivenElsewhere)).then_some(reason)
    }

    /// `held` is what the monster holds now and afterwards.
    pub fn outcome(&self, row: RowId, stat: Stat, held: [&Stats; 2]) -> Outcome {
        let (Some(plan), Some(wanted)) = (self.plan(), self.wanted(row)) else {
            let own = &self.rows[row.0];
            return Outcome {
                offer: own.stats().value(stat).zip(own.origin(stat).cloned()),
                fate: Fate::Ours,
            };
        };
        let [before, after, ours] =
            [held[0], held[1], &wanted.row.stats].map(|stats| stats.value(stat).map(Value::plain));
        let whole = |value: Option<Value>| Some(value?.number()?.x1());
        // A field may hold less than our value says, as with the tenths of a hit.
        let is_other =
            after.zip(ours).is_some_and(|(held, ours)| match held.number().zip(ours.number()) {
                Some((held, ours)) => held.x10().abs_diff(ours.x10()) >= 10,
                None => held != ours,
            });
        let fate = match plan.reason(row, stat) {
            _ if plan.survey.setting(row, stat).is_some() => Fate::SetInCode,
            // A server that counts in hitpoints gets the whole part of a value.
            _ if ours == after
                || whole(after).is_some() && whole(after) == whole(ours) && after != before =>
            {
                Fate::Ours
            }
            _ if before != after => Fate::Shared,
            // The record has the value that suits another of its NPCs, or a parent's.
            None | Some(Reason::AlreadyRight) if is_other => Fate::Left(Reason::SharedRecord),
            Some(Reason::GivenElsewhere) if is_other => Fate::Left(Reason::Inherited),
            None | Some(Reason::AlreadyRight) => Fate::Ours,
            Some(reason) => Fate::Left(reason),
        };
        Outcome { offer: ours.map(|value| (value, wanted.origin(stat).clone())), fate }
    }

    /// Where the fight gets a value of a monster from now.
    pub fn place(&self, row: RowId, stat: Stat) -> Option<ValuePlace> {
        let plan = self.plan()?;
        if let Some(setting) = plan.survey.setting(row, stat) {
            return Some(ValuePlace { place: setting.place.clone(), key: None, scale: 1 });
        }
        let (original, tree) = (&plan.survey.original, &plan.rewrite.ledger.tree);
        let added = plan.decided.additions_of(row).filter_map(|addition| addition.existing);
        let records =
            added.chain(plan.values().records(row, When::Now).map(|record| original.now(record)));
        let records: Vec<_> = records.collect();
        let claim = records
            .iter()
            .flat_map(|record| tree.contents(*record))
            .find(|claim| claim.stat == stat && claim.is_used);
        let own = |field: &npcstat_servers::Field| {
            field.stat == stat || field.stat.is_hit() && stat == Stat::MaxHit
        };
        let at = |place, field: &npcstat_servers::Field| ValuePlace {
            place,
            key: Some(field.path_text.clone()),
            scale: field.scale,
        };
        if let Some(claim) = claim.filter(|_| !self.gets_record(row)) {
            return Some(at(
                tree.place(claim.holder, claim.field),
                tree.field(claim.holder, claim.field),
            ));
        }
        // A value that is yet to be written stands where the plan puts it.

        let step = plan
            .steps_of_row
            .get(&row)
            .into_iter()
            .flatten()
            .map(|at| &plan.steps[*at])
            .find(|step| own(plan.field(step.part, step.field)))?;
        let place = match step.record {
            Some(record) => tree.place(record, step.field),
            None => Place::file(
                plan.rewrite
                    .new
                    .iter()
                    .find(|new| new.part == step.part && Some(new.id) == self.row(row).id)?
                    .path
                    .display(),
            ),
        };
        Some(at(place, plan.field(step.part, step.field)))
    }
}
