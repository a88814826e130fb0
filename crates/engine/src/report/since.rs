//! What is new in a report, beside that of an earlier state of the server.

use std::collections::{HashMap, HashSet};

use super::finding::FindingReport;
use super::planned::Report;
use crate::compare::values::with_value;
use crate::decide::{Plan, RowId, When, Whose};
use crate::judge::{Finding, Rule, Subject, Wrong};
use npcstat_core::formulas;
use npcstat_core::stats::{Kind, Stat, Stats, Value};
use npcstat_servers::one_for_each_stat;

/// A fight has changed by half or more.
const LARGE_CHANGE: f64 = 1.5;

impl Report {
    /// What makes a finding the same one in two states.
    fn key(&self, finding: &FindingReport) -> (Option<u32>, Option<(Stat, Value)>) {
        (self.row(finding.row).id, finding.wrong().map(|wrong| (wrong.stat, wrong.held.plain())))
    }

    /// The values that nobody approved, if together they change a monster's fight by half.
    fn large_changes(&self, plan: &Plan, row: RowId, before: &Stats) -> Vec<FindingReport> {
        let (values, wanted) = (plan.values(), &plan.wanted[row.0]);
        let (mut then, mut now, mut changed) =
            (wanted.row.stats.clone(), wanted.row.stats.clone(), Vec::new());
        let mut claims = values.claims(row, When::Now);
        claims.retain(|claim| claim.is_used);
        for claim in one_for_each_stat(&claims) {
            let (stat, held, record, holder, field) =
                (claim.stat, claim.value, claim.record, claim.holder, claim.field);
            let whose = values
                .of_field(record, field, When::Now)
                .filter(|_| !claim.is_in_code)
                .map(|(.., whose)| whose);
            let is_approved = matches!(whose, Some(Whose::Ours | Whose::Converted))
                || wanted.kind(stat) == Kind::Correction
                    && wanted.row.stats.value(stat).map(Value::plain) == Some(held.plain());
            let old = before.value(stat).filter(|old| old.plain() != held.plain() && !is_approved);
            (then, now) =
                (with_value(&then, stat, old.unwrap_or(held)), with_value(&now, stat, held));
            let is_hand_edit = whose == Some(Whose::HandEdit);
            changed.extend(old.map(|expected| Wrong {
                record,
                holder,
                field,
                stat,
                held,
                expected,
                origin: None,
                is_hand_edit,
            }));
        }
        let effect =
            if changed.is_empty() { 1.0 } else { formulas::effect(&then, &now, self.rules) };
        let finding = |wrong| Finding {
            rule: Rule::Changed,
            row,
            subject: Subject::Value(wrong),
            is_safe: false,
            is_custom: false,
            effect,
        };
        changed
            .into_iter()
            .filter(|_| effect >= LARGE_CHANGE)
            .map(|wrong| plan.describe(finding(wrong), false, false))
            .collect()
    }

    /// Leaves only the new findings, and adds the large changes.
    pub(crate) fn keep_what_is_new(&mut self, earlier: &Self) {
        let (Some(plan), mut findings) = (self.plan(), Vec::new()) else { return };
        let by_id: HashMap<Option<u32>, RowId> =
            earlier.chosen().map(|row| (earlier.row(row).id, row)).collect();
        for row in self.chosen() {
            if let Some(&then) = by_id.get(&self.row(row).id) {
                findings.extend(self.large_changes(
                    plan,
                    row,
                    &earlier.monster(then, When::Now).held,
                ));
            }
        }
        let mut known: HashSet<_> =
            earlier.findings.iter().map(|finding| earlier.key(finding)).collect();
        known.extend(findings.iter().map(|finding| self.key(finding)));
        // Whether an NPC without a record is missed depends on where the cache lies, so it is the
        // records that are compared.
        let had_no_record = |finding: &FindingReport| {
            let then = by_id.get(&self.row(finding.row).id).zip(earlier.plan());
            matches!(finding.subject, Subject::NoRecord)
                && then.is_some_and(|(row, plan)| !plan.has_record(*row, When::Now))
        };
        let is_new = |finding: &&FindingReport| {
            !(finding.is_custom || known.contains(&self.key(finding)) || had_no_record(finding))
        };
        findings.extend(self.findings.iter().filter(is_new).cloned());
        self.findings = findings;
        self.sort_findings();
    }
}
