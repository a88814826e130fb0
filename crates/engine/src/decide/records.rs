//! Deciding each value of each record of the owner's.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::question::{OpenRecord, Planner};
use super::verdict::{Decision, Verdict};
use super::{Reason, RowId};
use npcstat_core::files::view;
use npcstat_core::stats::{Stat, StatSet, Value};
use npcstat_servers::{FieldId, RecordId};

impl Planner<'_> {
    /// Parents are decided first, so that a record sees what it will inherit. The rows that are
    /// `leaving` get records of their own, and no longer speak for the one that they share.
    pub(super) fn decide_records(&self, leaving: &HashSet<RowId>) -> Vec<Decision> {
        let depth = |record: &RecordId| self.tree().layers(*record).count();
        let mut order: Vec<RecordId> = self.tree().ids().collect();
        order.sort_by_cached_key(depth);
        let mut decisions = vec![Decision::default(); order.len()];
        // A record inherits the verdicts of a first run, so an exception for its parent changes nothing in it.
        let mut with_exceptions = HashMap::new();
        for generation in order.chunk_by(|a, b| depth(a) == depth(b)) {
            let decide = |record: &RecordId| self.decide_old_record(*record, leaving, &decisions);
            let decided: Vec<_> = generation.par_iter().map(decide).collect();
            for (record, (first, last)) in generation.iter().zip(decided) {
                decisions[record.0] = first;
                with_exceptions.extend(last.map(|last| (*record, last)));
            }
        }
        for (record, decision) in with_exceptions {
            decisions[record.0] = decision;
        }
        decisions
    }

    /// Returns the decision of a first run, and the one with exceptions if it may be another.
    fn decide_old_record(
        &self,
        record: RecordId,
        leaving: &HashSet<RowId>,
        earlier: &[Decision],
    ) -> (Decision, Option<Decision>) {
        let (tree, file, original) =
            (self.tree(), self.tree().file_of(record), &self.survey.original);
        let mut sharers = self.survey.rows(record).to_vec();
        let is_picked = !self.consents.closed.contains(&file.path)
            && (self.is_whole || sharers.iter().any(|row| self.wanted[row.0].is_picked));
        sharers.retain(|row| file.part != 0 || !leaving.contains(row));
        let mut rows = sharers.clone();
        rows.retain(|row| self.wanted[row.0].fights);
        rows.sort_by_key(|row| (!self.wanted[row.0].is_corrected(), self.wanted[row.0].grade));
        let mut kept = self.consents.kept.get(&record).copied().unwrap_or_default();
        for row in &sharers {
            kept |= self.wanted[row.0].kept;
        }
        let (text, now) =
            (view(if rows.is_empty() { &[] } else { tree.text_of(record) }), original.now(record));
        let mut open = OpenRecord {
            part: file.part,
            record: Some(record),
            now: Some(now),
            attacks_like: Some(record),
            sharers,
            rows,
            kept,
            earlier,
            text: &text,
            ..OpenRecord::default()
        };

        if let Some((id, field)) =
            tree.fields_of(record).find(|(_, field)| field.stat == Stat::Style)
        {
            let main = |value: Option<Value>| Some(value?.styles()?.main);
            let (held, verdict) =
                (tree.held(record, id), self.decide(self.question(&open, id, field)));
            open.style = main(
                verdict
                    .target()
                    .map(|target| target.written.value)
                    .or(held)
                    .or(field.when_absent()),
            );
            open.changes_style = main(held).is_some_and(|held| Some(held) != open.style);
        }
        let first = Decision { is_picked, ..self.decide_record(&mut open) };
        let may_differ =
            !is_picked || file.is_read_only || !original.ledger.locked(now).entries.is_empty();
        let mut last = may_differ.then(|| first.clone());
        if let Some(last) = &mut last {
            self.make_exceptions(&open, last);
        }
        (first, last)
    }

    /// Decides each value, and repeats that while one decision still changes another.
    pub(super) fn decide_record<'t>(&'t self, open: &mut OpenRecord<'t>) -> Decision {
        let tree = self.tree();
        loop {
            let row = open.rows.first().or(open.sharers.first()).copied();
            let mut decision = Decision { row, ..Decision::default() };
            decision.verdicts.reserve_exact(tree.server().parts[open.part].fields.len());
            for (id, field) in open.fields(tree) {
                let question = self.question(open, id, field);
                let verdict = self.decide(question);
                let is_needed = verdict.reason().is_none_or(|reason| {
                    reason.is_notable() && ![Reason::Kept, Reason::SetInCode].contains(&reason)
                });
                let is_owners_gap =
                    |record| tree.held(record, id).is_none_or(|own| field.is_unset(own));
                if is_needed
                    && open
                        .record
                        .is_some_and(|record| tree.is_used(record, id) && is_owners_gap(record))
                {
                    decision.gaps.insert(id);
                }
                decision.verdicts.push(verdict);
            }
            let blocked = self.blocked(open, &decision);
            let new_list = decision.targets().find_map(|(id, _)| {
                let record = open.record.filter(|record| tree[*record].cell(id).is_none())?;
                tree.field(record, id).path.list().filter(|list| !open.new_lists.contains(list))
            });
            if let Some(new) =
                blocked.filter(|new| open.blocked.iter().all(|(stats, _)| !stats.covers(new.0)))
            {
                open.blocked.push(new);
                open.new_lists.clear();
            } else if let Some(list) = new_list {
                open.new_lists.push(list);
            } else {
                return decision;
            }
        }
    }

    /// The stats that must wait, now that the record's other values are decided.
    fn blocked(&self, open: &OpenRecord<'_>, decision: &Decision) -> Option<(StatSet, Reason)> {
        let (tree, model) = (self.tree(), open.record.or(open.copy_of));
        let is_ours = |id: FieldId| matches!(decision.verdict(id), Verdict::Ours(_));
        let has_reason = |wanted: Reason| decision.reasons().any(|(_, reason)| reason == wanted);

        // In a new record, the template's value would take the place of one that is not written.
        let mut reasons = [Reason::SourceGone, Reason::TooLarge].into_iter();
        if let Some(reason) = reasons.find(|reason| open.now.is_none() && has_reason(*reason)) {
            return Some((StatSet::ALL, reason));
        }

        let will_be_there = |id: FieldId| {
            // An export leaves our earlier values where its table has none.
            let stays = self.survey.sources.is_table()
                || matches!(decision.verdict(id).reason(), Some(Reason::Kept | Reason::SourceGone));
            is_ours(id)
                || model.is_some_and(|record| tree.holder(record, id).is_some())
                || stays
                    && open
                        .now
                        .is_some_and(|now| self.survey.original.ledger.entry(now, id).is_some())
        };
        let levels = || open.fields(tree).filter(|(_, field)| field.stat.is_level());
        if tree.server().about.level_sets
            && levels().any(|(id, _)| is_ours(id))
            && !levels().all(|(id, _)| will_be_there(id))
        {
            let reason = if has_reason(Reason::SharedRecord) {
                Reason::SharedRecord
            } else {
                Reason::LevelSet
            };
            return Some((StatSet::LEVELS, reason));
        }

        let (rating, _) = open.fields(tree).find(|(_, field)| field.stat == Stat::AttackRating)?;
        let held = tree.held(open.record?, rating).and_then(Value::number);
        let cannot_land = !is_ours(rating)
            && tree.server().about.rolls.is_some_and(|rolls| rolls.never_lands(held));
        cannot_land.then_some((StatSet::HITS, Reason::CannotLand))
    }
}
