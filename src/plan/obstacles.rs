//! What keeps a value from being written, though the rules allow it.

use super::lock::Written;
use super::planner::{Case, Planner};
use super::rules::Action;
use super::{Decision, Obstacle, RowId, Step};
use crate::formulas::Rolls;
use crate::servers::{Field, FieldId, RecordId};
use crate::stats::{Kind, Stat, StatSet, Style, Tenths, Unit, Value};

/// In Project Insanity, an NPC with a lower attack rating never lands a hit.
const LEAST_RATING_TO_LAND: Tenths = Tenths::from_x1(10);

impl Planner<'_> {
    /// Whether another NPC of the record must not get this value. Guesses for one monster may differ.
    fn is_disputed(&self, case: &Case<'_>, field: &Field, new: &Written, row: RowId) -> bool {
        let level = self.wanted[row.0].row.combat_level();
        case.sharers.iter().any(|other| {
            let Some(offer) = self.offer(case, field, *other) else { return false };
            let other_level = self.wanted[other.0].row.combat_level();
            // An NPC that never fights has no use for the value.
            if other_level == Some(0) && level > Some(0) {
                return false;
            }
            let yields = Some(offer.origin.kind) < new.kind || offer.origin.kind == Kind::Guess;
            offer.value.plain() != new.value.plain() && !(yields && other_level == level)
        })
    }

    pub(super) fn obstacle(&self, case: &Case<'_>, step: &Step, field: &Field) -> Option<Obstacle> {
        let (new, row) = (step.new.as_ref()?, step.row?);
        if !field.can_hold(new.value) {
            return Some(Obstacle::TooLarge);
        }
        if new.kind == Some(Kind::Correction) {
            let corrects_otherwise = |other: &RowId| {
                self.offer(case, field, *other).is_some_and(|offer| {
                    offer.origin.kind == Kind::Correction
                        && offer.value.plain() != new.value.plain()
                })
            };
            return case.sharers.iter().any(corrects_otherwise).then_some(Obstacle::SharedRecord);
        }
        let is_from_afar = new.value.styles().is_some_and(|styles| styles.main != Style::Melee);
        if field.stat.unit() == Unit::Health && self.consents.in_other_unit.contains(&case.record) {
            Some(Obstacle::OtherUnit)
        } else if is_from_afar
            && field.projectile.is_some()
            && !self.tree[case.record].has_projectile
        {
            Some(Obstacle::NoProjectile)
        } else if !new.is_converted && self.is_disputed(case, field, new, row) {
            Some(Obstacle::SharedRecord)
        } else {
            None
        }
    }

    fn hold_back(
        &self,
        record: RecordId,
        decision: &mut Decision,
        stats: StatSet,
        obstacle: Obstacle,
    ) {
        let is_held = |step: &mut Step| {
            step.action == Action::Fill && stats.contains(self.tree.field(record, step.field).stat)
        };
        let held: Vec<Step> = decision.steps.extract_if(.., is_held).collect();
        decision.held_back.extend(held.into_iter().map(|step| (step.field, obstacle)));
    }

    pub(super) fn keep_level_set(&self, record: RecordId, decision: &mut Decision) {
        let will_be_there = |id: FieldId| match decision.steps.iter().find(|step| step.field == id)
        {
            Some(_) => true,
            None => self.tree.holder(record, id).is_some(),
        };
        let mut levels = self.tree.fields_of(record).filter(|(_, field)| field.stat.is_level());
        if self.tree.server().about.level_sets && !levels.all(|(id, _)| will_be_there(id)) {
            let is_shared =
                decision.held_back.iter().any(|(_, obstacle)| *obstacle == Obstacle::SharedRecord);
            self.hold_back(
                record,
                decision,
                StatSet::LEVELS,
                if is_shared { Obstacle::SharedRecord } else { Obstacle::LevelSet },
            );
        }
    }

    pub(super) fn keep_hit_that_cannot_land(&self, record: RecordId, decision: &mut Decision) {
        let rating =
            self.tree.fields_of(record).find(|(_, field)| field.stat == Stat::AttackRating);
        if let (Some(Rolls::Pi), Some((id, _))) = (self.tree.server().about.rolls, rating)
            && decision.steps.iter().all(|step| step.field != id)
            && self.tree.held(record, id).and_then(Value::number) < Some(LEAST_RATING_TO_LAND)
        {
            self.hold_back(record, decision, StatSet::HITS, Obstacle::CannotLand);
        }
    }
}
