//! What the planner may do about findings.

use super::{Accept, Context, Finding, Rule, Subject, missing};
use crate::plan::{Consents, NewRecord, Standing};
use npcstat_core::stats::Unit;
use npcstat_sources::facts::Accepted;

/// The findings that `accept` covers, and those that the corrections accept one by one. Whether
/// their fixes are then written is the planner's decision.
pub(crate) fn consents(context: &Context<'_>, findings: &[Finding], accept: &[Accept]) -> Consents {
    let survey = context.survey;
    let donors = std::cell::LazyCell::new(|| missing::Donors::of(context));
    let mut consents = Consents::default();
    for finding in findings {
        let (row, wanted) = (finding.row, &context.wanted[finding.row.0]);
        let what = finding
            .wrong()
            .map_or(Accepted::Record, |wrong| Accepted::Value(wrong.stat, wrong.held.plain()));
        let seen_in =
            wanted.accepted.iter().find(|(own, _)| *own == what).map(|(_, origin)| origin);
        // A correction needs a record to be written to, so it is consent to one.
        let needs_record = what == Accepted::Record && wanted.is_corrected();
        if !(finding.is_accepted(accept) || seen_in.is_some() || needs_record) {
            continue;
        }
        match &finding.subject {
            Subject::Value(wrong) => {
                let acceptance = consents.accepted.entry((wrong.record, wrong.field)).or_default();
                acceptance.seen_in = acceptance.seen_in.take().or(seen_in.cloned());
                match finding.rule {
                    Rule::Unit => acceptance.converted = Some(wrong.expected),
                    _ => acceptance.replaces = true,
                }
            }
            Subject::NoRecord => {
                let (borrowed, attacks_like) = donors.lend(context, row);
                consents.new_records.push(NewRecord {
                    row,
                    split_from: None,
                    borrowed,
                    attacks_like,
                });
            }
            Subject::SharedRecord(record) => {
                let split_from = Some(*record);
                consents.new_records.push(NewRecord {
                    row,
                    split_from,
                    borrowed: Vec::new(),
                    attacks_like: None,
                });
            }
        }
    }
    for row in survey.all_rows() {
        for judged in context.examination.claims(row) {
            let (claim, place) = (judged.claim, (judged.claim.record, judged.claim.field));
            let is_corrected =
                context.wanted[row.0].kind(claim.stat) == npcstat_core::stats::Kind::Correction;
            let is_edited =
                survey.ledger.standing_in_fight(claim.record, claim.field) == Standing::Edited;
            let is_accepted = consents
                .accepted
                .get(&place)
                .is_some_and(|own| !is_edited || own.seen_in.is_some());
            let is_mended = claim.is_replaced || is_corrected || is_accepted;
            let is_design = context.examination.intents[row.0].custom.is_some();
            if judged.looks_off_scale
                && !is_design
                && claim.is_used
                && claim.stat.unit() == Unit::Health
                && !is_mended
            {
                consents.in_other_unit.insert(claim.record);
            }
        }
    }
    consents
}
