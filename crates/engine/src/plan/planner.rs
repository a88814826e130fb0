//! Passing each value of each record to [`Planner::decide`].

use std::cmp::Reverse;
use std::collections::HashSet;

use rayon::prelude::*;

use super::Planner;
use super::decide::Verdict;
use super::lock::Source;
use super::offer::{Offer, offer};
use super::target::Target;
use super::{Action, Decision, Reason, RowId};
use npcstat_core::files::view;
use npcstat_core::stats::{Stat, StatSet, Value};
use npcstat_servers::servers::{Field, FieldId, RecordId};

impl<'a> Planner<'a> {
    /// Parents are decided first, so that a record sees what it will inherit. The rows that are
    /// `leaving` get records of their own, and no longer speak for the one that they share.
    pub fn decisions(&self, leaving: &HashSet<RowId>) -> Vec<Decision> {
        let depth = |record: &RecordId| self.tree.layers(*record).count();
        let mut order: Vec<RecordId> = self.tree.ids().collect();
        order.sort_by_cached_key(depth);
        let mut decisions = vec![Decision::default(); order.len()];
        for generation in order.chunk_by(|a, b| depth(a) == depth(b)) {
            let decide = |record: &RecordId| self.decide_old_record(*record, leaving, &decisions);
            let decided: Vec<_> = generation.par_iter().map(decide).collect();
            for (record, decision) in generation.iter().zip(decided) {
                decisions[record.0] = decision;
            }
        }
        decisions
    }

    fn decide_old_record(
        &self,
        record: RecordId,
        leaving: &HashSet<RowId>,
        earlier: &[Decision],
    ) -> Decision {
        let (tree, file) = (self.tree, self.tree.file_of(record));
        let is_open = !self.consents.closed.contains(&file.path);
        if self.survey.ledger.is_superseded(record) && is_open && !file.is_read_only {
            return Decision::removal(&self.survey.ledger, record, None);
        }
        let mut sharers = self.survey.rows(record).to_vec();
        sharers.retain(|row| file.part != 0 || !leaving.contains(row));
        let mut rows = sharers.clone();
        rows.retain(|row| is_open && self.wanted[row.0].is_chosen);
        rows.sort_by_key(|row| (!self.wanted[row.0].is_corrected(), self.wanted[row.0].grade));
        let mut kept = self.consents.kept.get(&record).copied().unwrap_or_default();
        for row in &sharers {
            kept |= self.wanted[row.0].kept;
        }

        let text = view(if rows.is_empty() { &[] } else { tree.text_of(record) });
        let mut target = Target {
            part: file.part,
            record: Some(record),
            attacks_like: Some(record),
            sharers,
            rows,
            kept,
            earlier,
            text: &text,
            ..Target::default()
        };
        let first = target.rows.first().and_then(|row| self.survey.records(*row).first());
        target.follows_lost_source = self.has_orphans(&target, record)
            || first.is_some_and(|first| *first != record && self.has_orphans(&target, *first));
        if let Some((id, field)) =
            tree.fields_of(record).find(|(_, field)| field.stat == Stat::Style)
        {
            let main = |value: Option<Value>| Some(value?.styles()?.main);
            let held = tree.held(record, id);
            target.style = main(match self.decide(&target, id, field) {
                Verdict::Write(step) => step.new.map(|new| new.value),
                _ => held.or(field.when_absent()),
            });
            target.changes_style = main(held).is_some_and(|held| Some(held) != target.style);
        }
        self.decide_record(target)
    }

    /// Whether a record has a value whose source is gone, and for which no other is as good.
    fn has_orphans(&self, target: &Target<'_>, record: RecordId) -> bool {
        self.tree.fields_of(record).any(|(id, field)| {
            let Some(entry) = self.survey.ledger.entry(record, id) else { return false };
            matches!(&entry.written.source, Source::File(input) if !self.sources.has(input))
                && self.best_offer(target, field).map(|(offer, _)| offer.origin.kind)
                    < entry.written.kind
        })
    }

    pub fn offer(&self, target: &Target<'_>, field: &Field, row: RowId) -> Option<Offer<'a>> {
        if target.record.is_some() && self.survey.setting(row, field.stat).is_some() {
            return None;
        }
        let record = target.attacks_like.map(|record| &self.tree[record]);
        offer(self.tree.server(), record, field, target.style, &self.wanted[row.0])
    }

    /// The offer with the strongest source, among all the monsters that share the record.
    pub fn best_offer(&self, target: &Target<'_>, field: &Field) -> Option<(Offer<'a>, RowId)> {
        let offers =
            target.rows.iter().filter_map(|row| Some((self.offer(target, field, *row)?, *row)));
        offers.min_by_key(|(offer, _)| Reverse(offer.origin.kind))
    }

    /// Decides each value, and repeats that while one decision still changes another.
    pub fn decide_record<'t>(&'t self, mut target: Target<'t>) -> Decision {
        loop {
            let row = target.rows.first().or(target.sharers.first()).copied();
            let mut decision = Decision { row, ..Decision::default() };
            for (id, field) in target.fields(self.tree) {
                match self.decide(&target, id, field) {
                    Verdict::Write(step) => decision.steps.push(step),
                    Verdict::Confirm(written) => decision.confirmed.push((id, written)),
                    Verdict::Skip(reason) => decision.skips.push((id, reason)),
                }
            }
            let blocked = self
                .blocked(&target, &decision)
                .filter(|new| target.blocked.iter().all(|(stats, _)| !stats.covers(new.0)));
            let new_list = decision.steps.iter().find_map(|step| {
                let record =
                    target.record.filter(|record| self.tree[*record].cell(step.field).is_none())?;
                self.tree
                    .field(record, step.field)
                    .path
                    .list()
                    .filter(|list| !target.new_lists.contains(list))
            });
            if let Some(blocked) = blocked {
                target.blocked.push(blocked);
                target.new_lists.clear();
            } else if let Some(list) = new_list {
                target.new_lists.push(list);
            } else {
                decision.steps.shrink_to_fit();
                return decision;
            }
        }
    }

    /// The stats that must wait, now that the record's other values are decided.
    fn blocked(&self, target: &Target<'_>, decision: &Decision) -> Option<(StatSet, Reason)> {
        let (about, model) = (&self.tree.server().about, target.record.or(target.copy_of));
        let step_for = |id: FieldId| decision.steps.iter().find(|step| step.field == id);
        let has_skip = |wanted: Reason| decision.skips.iter().any(|(_, reason)| *reason == wanted);
        // In a new record, the template's value would take the place of one that is not written.
        if target.record.is_none()
            && let Some(reason) =
                [Reason::SourceGone, Reason::TooLarge].into_iter().find(|reason| has_skip(*reason))
        {
            return Some((StatSet::ALL, reason));
        }
        let will_be_there = |id: FieldId| match (step_for(id), model) {
            (Some(step), Some(record)) if step.action == Action::Undo => {
                self.survey.ledger.entry(record, id).is_some_and(|entry| entry.old_text.is_some())
            }
            (step, _) => {
                step.is_some() || model.is_some_and(|record| self.tree.holder(record, id).is_some())
            }
        };
        let levels = || target.fields(self.tree).filter(|(_, field)| field.stat.is_level());
        if about.level_sets
            && levels().any(|(id, _)| step_for(id).is_some())
            && levels().any(|(id, _)| will_be_there(id))
            && !levels().all(|(id, _)| will_be_there(id))
        {
            let reason = if has_skip(Reason::SharedRecord) {
                Reason::SharedRecord
            } else {
                Reason::LevelSet
            };
            return Some((StatSet::LEVELS, reason));
        }
        let (rating, _) =
            target.fields(self.tree).find(|(_, field)| field.stat == Stat::AttackRating)?;
        let held = self.tree.held(target.record?, rating).and_then(Value::number);
        let cannot_land =
            step_for(rating).is_none() && about.rolls.is_some_and(|rolls| rolls.never_lands(held));
        cannot_land.then_some((StatSet::HITS, Reason::CannotLand))
    }
}
