//! Which findings the owner has accepted: by a flag, by a cell of the corrections, or in an earlier run.

use std::cell::LazyCell;
use std::sync::Arc;

use super::{Accept, Context, Finding, Rule, Subject, Wrong, missing};
use crate::decide::{Consents, Hazards, Reason, RecordConsent, RowId, Wanted};
use crate::lock::{Allowed, Consent, Input, Source};
use npcstat_core::stats::{Kind, Origin, Unit};
use npcstat_sources::facts::Accepted;
use rayon::prelude::*;

/// The words of `--accept`, and the rules that are ignored.
#[derive(Clone, Copy)]
pub struct Flags<'a> {
    pub accept: &'a [Accept],
    pub ignore: &'a [Rule],
}

impl Flags<'_> {
    pub fn accepts(&self, rule: Rule, is_safe: bool, is_custom: bool) -> bool {
        let covers = |word: &Accept| {
            [Accept::All, Accept::Rule(rule)].contains(word) || *word == Accept::Safe && is_safe
        };
        self.accept.iter().any(covers)
            && !self.ignore.contains(&rule)
            && (!is_custom || self.accept.contains(&Accept::Custom))
    }

    pub fn accept(&self, finding: &Finding) -> bool {
        self.accepts(finding.rule, finding.is_safe, finding.is_custom)
    }
}

impl Context<'_> {
    fn file_of(&self, origin: &Origin) -> Option<Arc<Input>> {
        match self.survey.sources.of(origin) {
            Source::File(file) => Some(file),
            _ => None,
        }
    }

    /// The row of the corrections that accepts this.
    fn accepted_in(&self, row: RowId, what: Accepted) -> Option<&Origin> {
        self.wanted[row.0].accepted.iter().find(|(own, _)| *own == what).map(|(_, origin)| origin)
    }

    fn accept_value(
        &self,
        finding: &Finding,
        wrong: &Wrong,
        flags: Flags<'_>,
        consents: &mut Consents,
    ) {
        let (survey, spot, was) = (self.survey, (wrong.record, wrong.field), wrong.held.plain());
        let to = if finding.rule == Rule::Unit { Allowed::Convert } else { Allowed::Replace };
        let by_flag =
            self.wanted[finding.row.0].is_picked && flags.accept(finding) && !wrong.is_hand_edit;
        let by_cell = self
            .accepted_in(finding.row, Accepted::Value(wrong.stat, was))
            .filter(|_| !flags.ignore.contains(&finding.rule));
        let earlier = survey.consent(wrong.record, wrong.field, was, to);
        if !by_flag && by_cell.is_none() && earlier.is_none()
            || survey.setting(finding.row, wrong.stat).is_some()
        {
            return;
        }
        let (field, given) = (
            &survey.tree().field(wrong.record, wrong.field).name,
            consents.given.entry(wrong.record).or_default(),
        );
        for asked_in in
            by_flag.then_some(None).into_iter().chain(by_cell.map(|origin| self.file_of(origin)))
        {
            given.push(Consent { field: field.clone(), was, to, asked_in });
        }
        let is_asked =
            by_cell.is_some() || earlier.is_some_and(|consent| consent.asked_in.is_some());
        let asked: Option<Arc<str>> = is_asked.then(|| format!("replace {was}").into());
        if wrong.is_hand_edit {
            return consents.accepted_edits.extend(asked.map(|asked| (spot, asked)));
        }
        let acceptance = consents.accepted.entry(spot).or_default();
        acceptance.asked = acceptance.asked.take().or(asked);
        match to {
            Allowed::Convert => acceptance.converted = Some(wrong.expected),
            _ => acceptance.replaces = true,
        }
    }

    /// Whether a monster may have a record of its own, and if so, the corrections that ask for it.
    fn record_consent(
        &self,
        row: RowId,
        finding: Option<&Finding>,
        flags: Flags<'_>,
    ) -> Option<Option<Arc<Input>>> {
        let (wanted, ledger) = (&self.wanted[row.0], &self.survey.original.ledger);
        if wanted.is_picked
            && self.survey.fields.is_none()
            && finding.is_some_and(|finding| flags.accept(finding))
        {
            return Some(None);
        }
        let (tree, id) = (self.survey.tree(), wanted.row.id?);
        let is_only_for_gaps = tree.server().about.overlay
            && tree.server().parts[0].template.is_some()
            && tree.label_by_id.contains_key(&id);
        if is_only_for_gaps && wanted.fights && self.survey.first_record(row).is_none() {
            return Some(None);
        }
        // An earlier record counts as consent, unless the owner has given the monster one since.
        let is_needed = finding.is_some() || self.survey.first_record(row).is_none();
        let existing = ledger.added(0, wanted.row.id?).filter(|_| is_needed);
        let earlier = existing.and_then(|record| {
            Some((record, ledger.locked(record).history.as_ref()?.asked_in.clone()))
        });
        let stays = |(record, asked_in): &(_, Option<Arc<Input>>)| {
            self.survey.sources.still_counts(asked_in.as_deref()) || !ledger.is_as_added(*record)
        };
        if let Some((_, asked_in)) = earlier.filter(stays) {
            return Some(asked_in);
        }
        // A correction needs a record to be written to, so it is consent to one.
        let is_asked = wanted.is_corrected() || self.accepted_in(row, Accepted::Record).is_some();
        (is_asked && finding.is_some()).then(|| self.file_of(wanted.corrected_in.as_ref()?))
    }

    /// For each row, the gaps that stay open unless the owner accepts them.
    pub fn withheld_fills(&self, consents: &Consents) -> Vec<Hazards> {
        let of_row = |(at, wanted): (usize, &Wanted)| {
            if !wanted.fights {
                return Hazards::new();
            }
            let mut hazards = self.hazards(RowId(at), |claim| {
                consents.accepted.contains_key(&(claim.record, claim.field))
                    || wanted.kind(claim.stat) == Kind::Correction
            });
            // An absent trait may be as much a choice as one that is there.
            hazards.extend(
                self.survey
                    .fields
                    .map(|_| (npcstat_core::stats::StatSet::TRAITS, Reason::NeedsConsent)),
            );
            // No consent makes a record with two units right.
            hazards.retain(|(_, reason)| !wanted.is_looked_at || *reason == Reason::OtherUnit);
            hazards
        };
        self.wanted.par_iter().enumerate().map(of_row).collect()
    }

    /// Whether their fixes are then written is the planner's decision.
    pub fn consents(&self, findings: &[Finding], flags: Flags<'_>) -> Consents {
        let (mut consents, mut missing) = (Consents::default(), vec![None; self.wanted.len()]);
        for finding in findings {
            match finding.wrong() {
                Some(wrong) => self.accept_value(finding, wrong, flags, &mut consents),
                None => missing[finding.row.0] = Some(finding),
            }
        }
        let donors = LazyCell::new(|| missing::Donors::of(self));
        for (row, finding) in self.survey.all_rows().zip(missing) {
            if let Some(asked_in) = self.record_consent(row, finding, flags) {
                let split_from = match finding.map(|finding| &finding.subject) {
                    Some(Subject::SharedRecord(record)) => Some(*record),
                    _ => None,
                };
                let (borrowed, attacks_like) =
                    if split_from.is_none() { donors.lend(self, row) } else { Default::default() };
                consents.new_records.push(RecordConsent {
                    row,
                    split_from,
                    borrowed,
                    attacks_like,
                    asked_in,
                });
            }
            for judged in self.examination.claims(row).iter().filter(|one| one.looks_off_scale) {
                let claim = judged.claim;
                let is_mended = self.wanted[row.0].kind(claim.stat) == Kind::Correction
                    || consents.accepted.contains_key(&(claim.record, claim.field));
                let is_design = self.examination.intents[row.0].custom.is_some();
                if claim.is_used && claim.stat.unit() == Unit::Health && !is_mended && !is_design {
                    consents.in_other_unit.insert(claim.record);
                }
            }
        }
        consents
    }
}
