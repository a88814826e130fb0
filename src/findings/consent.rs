//! What the planner may do about findings.

use super::{Accept, Context, Finding, Rule, Subject, missing};
use crate::plan::{Consents, NewRecord, can_add, can_split};
use crate::stats::Unit;

/// The consent that `accept` gives, and that of corrections to a monster without a record of its own.
pub(crate) fn consents(context: &Context<'_>, findings: &[Finding], accept: &[Accept]) -> Consents {
    let (survey, tree) = (context.survey, context.survey.tree());
    let donors = std::cell::LazyCell::new(|| missing::Donors::of(context));
    let mut consents = Consents::default();
    for finding in findings {
        let (row, wanted) = (finding.row, &context.wanted[finding.row.0]);
        let is_accepted = finding.is_accepted(accept);
        let is_due = is_accepted && wanted.is_selected() || wanted.is_corrected();
        match &finding.subject {
            Subject::Value(wrong) if is_accepted && finding.rule == Rule::Unit => {
                consents.converted.insert((wrong.record, wrong.field), wrong.expected);
            }
            Subject::Value(wrong) if is_accepted => {
                consents.accepted.insert((wrong.record, wrong.field));
            }
            Subject::NoRecord if is_due && can_add(tree, 0) => {
                let (borrowed, attacks_like) = donors.lend(context, row);
                consents.new_records.push(NewRecord {
                    row,
                    split_from: None,
                    borrowed,
                    attacks_like,
                });
            }
            Subject::SharedRecord(record) if is_due && can_split(tree, *record) => {
                consents.new_records.push(NewRecord {
                    row,
                    split_from: Some(*record),
                    borrowed: Vec::new(),
                    attacks_like: None,
                });
            }
            _ => {}
        }
    }
    for row in survey.all_rows() {
        for judged in context.examination.claims(row) {
            let (claim, place) = (judged.claim, (judged.claim.record, judged.claim.field));
            let is_corrected = context.wanted[row.0].kind(claim.stat) == crate::Kind::Correction;
            let is_mended = claim.is_replaced
                || is_corrected
                || consents.converted.contains_key(&place)
                || consents.accepted.contains(&place);
            if judged.looks_off_scale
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
