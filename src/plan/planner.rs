//! Deciding which values each of a server's records gets.

use std::cmp::Reverse;
use std::collections::HashSet;

use rayon::prelude::*;

use super::ledger::Standing;
use super::lock::Written;
use super::offer::{Offer, offer};
use super::rules::{self, Action, Consent, Guesses};
use super::{Consents, Decision, Obstacle, RowId, Sources, Step, Survey, Wanted};
use crate::report::{Concern, Report};
use crate::servers::mapping::Write;
use crate::servers::{Field, FieldId, RecordId, Tree};
use crate::stats::{Kind, Stat, Style, Tenths, Value};

pub(super) struct Planner<'a> {
    pub survey: &'a Survey,
    pub tree: &'a Tree,
    pub wanted: &'a [Wanted],
    pub consents: &'a Consents,
    sources: &'a Sources,
    holds_guesses: bool,
    /// Rows that get records of their own, and so no longer speak for the one that they share.
    leaving: HashSet<RowId>,
}

/// One record as it is being decided.
pub(super) struct Case<'a> {
    pub record: RecordId,
    /// The rows that it serves, and of those the chosen ones, the best first.
    pub sharers: Vec<RowId>,
    rows: Vec<RowId>,
    style: Option<Style>,
    guesses: Guesses,
    /// Those of the records that it inherits from are final.
    earlier: &'a [Decision],
}

impl<'a> Planner<'a> {
    pub fn new(
        survey: &'a Survey,
        wanted: &'a [Wanted],
        consents: &'a Consents,
        sources: &'a Sources,
        holds_guesses: bool,
    ) -> Self {
        let leaving = consents
            .new_records
            .iter()
            .filter(|new| new.split_from.is_some())
            .map(|new| new.row)
            .collect();
        Self { survey, tree: survey.tree(), wanted, consents, sources, holds_guesses, leaving }
    }

    pub fn written(&self, offer: Offer<'_>) -> Written {
        Written {
            value: offer.value,
            kind: Some(offer.origin.kind),
            source: self.sources.name_of(offer.origin),
            is_converted: false,
        }
    }

    /// Without a source, the server's own wrong values are no longer doubted, and would come back.
    pub fn waits_for_source(&self, offer: Offer<'_>) -> bool {
        self.holds_guesses && !self.sources.is_given(offer.origin)
    }

    /// Whether a true value of ours would yield to an old copy in the server, as in a shared record.
    fn would_bring_back(&self, standing: Standing, offer: Offer<'_>) -> bool {
        standing == Standing::Ours(Some(Kind::Known)) && !self.sources.is_given(offer.origin)
    }

    /// Parents are settled first, so that a record sees what it will inherit.
    pub fn decisions(&self, report: &mut Report) -> Vec<Decision> {
        let depth = |record: &RecordId| self.tree.layers(*record).count();
        let mut order: Vec<RecordId> = self.tree.ids().collect();
        order.sort_by_cached_key(depth);
        let mut decisions = vec![Decision::default(); order.len()];
        for generation in order.chunk_by(|a, b| depth(a) == depth(b)) {
            let decide = |record: &RecordId| {
                let mut own = Report::default();
                (self.decide(&self.case(*record, &decisions), &mut own), own)
            };
            let decided: Vec<_> = generation.par_iter().map(decide).collect();
            for (record, (decision, own)) in generation.iter().zip(decided) {
                decisions[record.0] = decision;
                report.append(own);
            }
        }
        decisions
    }

    fn case<'d>(&self, record: RecordId, earlier: &'d [Decision]) -> Case<'d> {
        let mut sharers = self.survey.rows(record).to_vec();
        if self.tree.file_of(record).part == 0 {
            sharers.retain(|row| !self.leaving.contains(row));
        }
        let is_open = !self.consents.closed.contains(&self.tree.file_of(record).path);
        let mut rows: Vec<RowId> =
            sharers.iter().copied().filter(|row| is_open && self.wanted[row.0].is_chosen).collect();
        rows.sort_by_key(|row| (!self.wanted[row.0].is_corrected(), self.wanted[row.0].grade));

        let mut case =
            Case { record, sharers, rows, style: None, guesses: Guesses::AreWritten, earlier };
        if self.holds_guesses {
            case.guesses = Guesses::AreHeld;
        } else if self.follows_orphans(&case) {
            case.guesses = Guesses::OnlyFill;
        }
        case.style = self.final_style(&case);
        case
    }

    /// Whether the record's guesses rest on a lost source's value, in it or in its monster's first record.
    fn follows_orphans(&self, case: &Case<'_>) -> bool {
        let first = case.rows.first().and_then(|row| self.survey.records(*row).first());
        self.keeps_orphans(case, case.record)
            || first.is_some_and(|first| *first != case.record && self.keeps_orphans(case, *first))
    }

    /// Whether a record has a value whose source is gone, and for which no other is as good.
    fn keeps_orphans(&self, case: &Case<'_>, record: RecordId) -> bool {
        self.tree.fields_of(record).any(|(id, field)| {
            let Some(entry) = self.survey.ledger.entry(record, id) else { return false };
            let is_orphan =
                entry.written.source.as_deref().is_some_and(|source| !self.sources.has(source));
            is_orphan
                && self.best_offer(case, field).map(|(offer, _)| offer.origin.kind)
                    < entry.written.kind
        })
    }

    /// The style that the record will have, which says what some of its other fields mean.
    fn final_style(&self, case: &Case<'_>) -> Option<Style> {
        let (id, field) =
            self.tree.fields_of(case.record).find(|(_, field)| field.stat == Stat::Style)?;
        let step = self
            .step(case, id, field, &mut Decision::default())
            .filter(|step| self.obstacle(case, step, field).is_none());
        let value = match step {
            Some(step) => step.new.map(|new| new.value),
            None => self.tree.held(case.record, id).or(field.when_absent()),
        };
        Some(value?.styles()?.main)
    }

    pub fn offer(&self, case: &Case<'_>, field: &Field, row: RowId) -> Option<Offer<'a>> {
        offer(
            self.tree.server(),
            Some(&self.tree[case.record]),
            field,
            case.style,
            &self.wanted[row.0],
        )
    }

    /// The strongest that any of its rows makes.
    fn best_offer(&self, case: &Case<'_>, field: &Field) -> Option<(Offer<'a>, RowId)> {
        let offers =
            case.rows.iter().filter_map(|row| Some((self.offer(case, field, *row)?, *row)));
        offers.min_by_key(|(offer, _)| Reverse(offer.origin.kind))
    }

    /// The record that will hold the field if this one gets no step, with that value and its standing.
    fn outlook(
        &self,
        case: &Case<'_>,
        field: FieldId,
    ) -> (Option<RecordId>, Option<Value>, Standing) {
        let ledger = &self.survey.ledger;
        for layer in self.tree.layers(case.record) {
            let step = case.earlier[layer.0].steps.iter().find(|step| step.field == field);
            match (step.map(|step| &step.new), self.tree[layer].cell(field)) {
                // What we write to a parent is no value of the heir's own.
                (Some(Some(new)), _) if !new.is_converted => {
                    return (Some(layer), Some(new.value), Standing::Gap);
                }
                (Some(Some(new)), _) => return (Some(layer), Some(new.value), Standing::Persons),
                (Some(None), _) => {
                    if let Some(was) = ledger.entry(layer, field).and_then(|entry| entry.was) {
                        return (Some(layer), Some(was), Standing::Persons);
                    }
                }
                (None, Some(cell)) => {
                    let standing = match ledger.standing(layer, field) {
                        Standing::Ours(_) if layer != case.record => Standing::Gap,
                        standing => standing,
                    };
                    return (Some(layer), cell.value, standing);
                }
                (None, None) => {}
            }
        }
        (None, None, Standing::Gap)
    }

    /// Whether a value would change nothing that a fight could show.
    fn is_noise(
        &self,
        case: &Case<'_>,
        id: FieldId,
        field: &Field,
        offer: Offer<'_>,
        row: RowId,
    ) -> bool {
        let (holder, will_have, standing) = self.outlook(case, id);
        let (wanted, kind) = (&self.wanted[row.0], offer.origin.kind);
        if will_have.or(field.when_absent()).map(Value::plain) == Some(offer.value.plain()) {
            // A melee type is worth spelling out, where the server's default is another.
            return will_have.is_some()
                || offer.value.styles().is_none_or(|styles| styles.melee_type.is_none());
        }
        if standing != Standing::Gap || kind == Kind::Correction {
            return false;
        }
        match holder {
            None => {
                let is_cached = field.in_cache && wanted.cached.contains(offer.stat);
                is_cached || kind == Kind::Guess && self.tree[case.record].implied.contains(id)
            }
            // A level of 1 is one that is not used, and so is a level of 0.
            Some(holder) if holder == case.record => {
                field.stat.is_level() && offer.value == Value::Number(Tenths::from_x1(1))
            }
            // An heir of the same combat level is the same monster, unless a trusted source knows better.
            Some(holder) => {
                let level_of = |row: &RowId| self.wanted[row.0].row.combat_level();
                let is_alike =
                    self.survey.rows(holder).first().map(level_of) == Some(level_of(&row));
                is_alike
                    && will_have.is_some_and(|value| !field.is_unset(value))
                    && matches!(kind, Kind::Guess | Kind::Fact)
            }
        }
    }

    /// The step that the rules call for in one field, whatever may stand in its way.
    fn step(
        &self,
        case: &Case<'_>,
        id: FieldId,
        field: &Field,
        decision: &mut Decision,
    ) -> Option<Step> {
        let (record, ledger) = (case.record, &self.survey.ledger);
        let (holder, will_have, mut standing) = self.outlook(case, id);
        let is_scripted = holder.is_some() && will_have.is_none() && field.stat == Stat::Style;
        if is_scripted
            || case.sharers.iter().any(|row| self.wanted[row.0].kept.contains(field.stat))
        {
            return None;
        }
        let step = |action, row, new| Step {
            field: id,
            action,
            row,
            old: self.tree.held(record, id),
            new,
        };

        // A correction that is taken back leaves the field as it found it.
        let is_withdrawn = !case.rows.is_empty() && self.survey.is_withdrawn(record, id);
        if is_withdrawn {
            let was_a_persons = ledger.claims(record).iter().any(|claim| claim.field == id);
            standing = if was_a_persons { Standing::Persons } else { Standing::Gap };
        }
        let consent = if self.consents.accepted.contains(&(record, id)) {
            Consent::Accepted
        } else if self.consents.overwrite {
            Consent::Overwrite
        } else {
            Consent::None
        };

        if let Some((offer, row)) = self.best_offer(case, field)
            && !self.waits_for_source(offer)
            && !self.would_bring_back(standing, offer)
        {
            let (kind, written) = (offer.origin.kind, self.written(offer));
            let is_due = self.wanted[row.0].is_selected()
                || kind == Kind::Correction
                || consent == Consent::Accepted;
            let action = rules::action(standing, kind, consent, case.guesses).filter(|_| is_due);
            let is_ours = matches!(ledger.standing(record, id), Standing::Ours(_));
            let is_same = will_have.map(Value::plain) == Some(offer.value.plain());
            // A value from a lock without kinds that is what we would guess is a guess.
            if is_ours && is_same && (action.is_some() || standing == Standing::Ours(None)) {
                decision.relabelled.push((id, written));
                return None;
            }
            if let Some(action) = action
                && (is_withdrawn || !self.is_noise(case, id, field, offer, row))
            {
                return Some(step(action, Some(row), Some(written)));
            }
            // A correction that confirms the value outranks a conversion for another of its NPCs.
            if kind == Kind::Correction {
                return None;
            }
        }
        let row = case.rows.first().copied()?;
        if let Some(&value) = self.consents.converted.get(&(record, id))
            && will_have != Some(value)
        {
            let converted =
                Written { value, kind: Some(Kind::Fact), source: None, is_converted: true };
            return Some(step(Action::Accept, Some(row), Some(converted)));
        }
        is_withdrawn.then(|| step(Action::Undo, Some(row), None))
    }

    fn decide(&self, case: &Case<'_>, report: &mut Report) -> Decision {
        let record = case.record;
        let mut decision = Decision {
            row: case.rows.first().or(case.sharers.first()).copied(),
            ..Decision::default()
        };
        let style = self.tree.fields_of(record).find(|(_, field)| field.stat == Stat::Style);
        let held_style = style
            .and_then(|(id, _)| self.tree.held(record, id)?.styles())
            .map(|styles| styles.main);
        for (id, field) in self.tree.fields_of(record) {
            // A field that is idle in one style comes into use with another.
            let wakes = field.is_written()
                && !field.serves.is_empty()
                && held_style.is_some()
                && case.style != held_style;
            if !(self.tree.is_used(record, id) || wakes) {
                continue;
            }
            let Some(step) = self.step(case, id, field, &mut decision) else {
                decision.kept += usize::from(
                    self.survey.ledger.standing_in_fight(record, id) == Standing::Persons,
                );
                continue;
            };
            match (self.obstacle(case, &step, field), &step.new) {
                (Some(Obstacle::TooLarge), Some(new)) => {
                    // Only the user's own value is a fault that they must mend.
                    let concern = if new.kind >= Some(Kind::Fact) {
                        Concern::Unwritten
                    } else {
                        Concern::HeldBack
                    };
                    report.add(
                        concern,
                        too_large(&self.tree[record].identity.place, field, new.value),
                    );
                    decision.held_back.push((id, Obstacle::TooLarge));
                }
                (Some(obstacle), _) => decision.held_back.push((id, obstacle)),
                (None, _) => decision.steps.push(step),
            }
        }
        self.keep_level_set(record, &mut decision);
        self.keep_hit_that_cannot_land(record, &mut decision);
        self.fill_new_lists(case, &mut decision);
        decision.steps.shrink_to_fit();
        decision
    }

    /// A list is made whole, so its other slots get what they inherit, or else their right values.
    fn fill_new_lists(&self, case: &Case<'_>, decision: &mut Decision) {
        let own = &self.tree[case.record];
        let new_slots = decision.steps.iter().filter(|step| own.cell(step.field).is_none());
        let lists: HashSet<_> = new_slots
            .filter_map(|step| self.tree.field(case.record, step.field).path.list())
            .collect();
        for (id, field) in self.tree.fields_of(case.record) {
            let is_new = own.cell(id).is_none()
                && field.path.list().is_some_and(|list| lists.contains(list));
            if !is_new || decision.steps.iter().any(|step| step.field == id) {
                continue;
            }
            let is_free = field.write != Write::Never
                && decision.held_back.iter().all(|(held, _)| *held != id);
            let is_kept =
                case.sharers.iter().any(|row| self.wanted[row.0].kept.contains(field.stat));
            let new = match (self.outlook(case, id), self.best_offer(case, field)) {
                ((_, Some(value), _), _) => {
                    Written { value, kind: Some(Kind::Fact), source: None, is_converted: false }
                }
                (_, Some((offer, _))) if is_free && !is_kept && field.can_hold(offer.value) => {
                    self.written(offer)
                }
                _ => continue,
            };
            decision.steps.push(Step {
                field: id,
                action: Action::Fill,
                row: decision.row,
                old: None,
                new: Some(new),
            });
        }
    }
}

pub(super) fn too_large(place: &dyn std::fmt::Display, field: &Field, value: Value) -> String {
    let ([least, most], number) =
        (field.range, value.number().map_or(0, |value| field.number(value)));
    format!(
        "{place}: {} {number} is refused, as the server's field holds {least} to {most}",
        field.stat
    )
}
