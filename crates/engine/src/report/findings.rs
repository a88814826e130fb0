//! Which findings are open now, and what the plan does about each.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::finding::{Applicability, FindingReport};
use super::planned::Report;
use crate::compare::values::with_value;
use crate::decide::{Plan, Reason, RowId, When, Whose};
use crate::judge::{Finding, Flags, Rule, Subject, Wrong};
use npcstat_core::formulas::{self, Player};
use npcstat_core::stats::{Grade, Stat, Style, Tenths, Value};
use npcstat_servers::{FieldId, RecordId};

/// A smaller effect is not worth a sentence.
const LEAST_CONSEQUENCE: f64 = 1.05;

/// What a wrong value does to a fight: as it is, and as it should be.
pub enum Consequence {
    SecondsToKill(f64, f64),
    DamageAMinute(f64, f64),
}

impl Plan {
    /// A finding is about a value of the owner's, and is open for as long as the fight gets that value.
    fn is_open(&self, finding: &Finding, when: When) -> bool {
        let values = self.values();
        let Some(wrong) = finding.wrong() else {
            return !self
                .decided
                .additions_of(finding.row)
                .any(|own| own.part == 0 && own.is_there(when));
        };
        if self.survey.setting(finding.row, wrong.stat).is_some() {
            return true;
        }
        let is_tuned = self.wanted[finding.row.0].tuned().contains(wrong.stat);
        let is_in_use = values.records(finding.row, when).any(|record| record == wrong.record);
        match values.of_field(wrong.record, wrong.field, when).filter(|_| is_in_use && !is_tuned) {
            Some((.., Whose::Owners)) => !wrong.is_hand_edit,
            Some((.., Whose::Converted)) => !wrong.is_hand_edit && finding.rule != Rule::Unit,
            Some((.., Whose::HandEdit)) => wrong.is_hand_edit,
            _ => false,
        }
    }

    /// The fields in which a monster's fight needs a value, and has none.
    pub(super) fn gaps(&self, row: RowId, when: When) -> Vec<(RecordId, FieldId)> {
        let (values, mut gaps) = (self.values(), Vec::new());
        for record in values.records(row, when) {
            for (id, _) in self
                .tree()
                .fields_of(record)
                .filter(|(id, _)| self.decided.records[record.0].gaps.contains(*id))
            {
                if values
                    .of_field(record, id, when)
                    .is_none_or(|(.., whose)| whose == Whose::Owners)
                {
                    gaps.push((record, id));
                }
            }
        }
        gaps
    }

    /// Why a monster does not get a record of its own.
    pub(super) fn why_no_record(&self, row: RowId) -> Reason {
        let refused = self.decided.additions_of(row).find(|own| own.part == 0 && !own.will_exist);
        let reason = refused.and_then(|own| own.decision.reasons().map(|(_, reason)| reason).max());
        reason.filter(|reason| reason.is_notable()).unwrap_or(Reason::RecordNeedsConsent)
    }

    fn why_left(&self, finding: &Finding) -> Reason {
        let Some(wrong) = finding.wrong() else { return self.why_no_record(finding.row) };
        let reason = self.decided.records[wrong.record.0].verdict(wrong.field).reason();
        match reason.filter(|reason| reason.is_notable()) {
            _ if self.survey.setting(finding.row, wrong.stat).is_some() => Reason::SetInCode,
            None | Some(Reason::NeedsConsent) if finding.is_custom => Reason::Custom,
            Some(reason) => reason,
            // Its record keeps the value of another of its monsters.
            None => Reason::SharedRecord,
        }
    }

    /// `is_fixed` says whether the plan fixes it.
    pub(super) fn describe(
        &self,
        finding: Finding,
        is_accepted: bool,
        is_fixed: bool,
    ) -> FindingReport {
        let Finding { row, rule, is_custom, effect, .. } = finding;
        let setting = finding.wrong().and_then(|wrong| self.survey.setting(row, wrong.stat));
        let is_guess =
            finding.wrong().map_or(self.wanted[row.0].grade != Some(Grade::Exact), Wrong::is_guess);
        let fix = if setting.is_some() {
            Applicability::Never
        } else if rule == Rule::Gap && is_fixed {
            Applicability::Unasked
        } else if is_custom {
            Applicability::Custom
        } else if finding.is_safe {
            Applicability::Safe
        } else if is_guess {
            Applicability::Guess
        } else {
            Applicability::Sure
        };
        let place = match (&finding.subject, setting) {
            (_, Some(setting)) => Some(setting.place.clone()),
            (Subject::Value(wrong), _) => Some(self.place(wrong.holder, wrong.field)),
            (Subject::SharedRecord(record), _) => Some(self.tree()[*record].identity.place.clone()),
            (Subject::NoRecord, _) => None,
        };
        let left = (!is_fixed).then(|| self.why_left(&finding));
        FindingReport {
            row,
            rule,
            subject: finding.subject,
            fix,
            is_custom,
            effect,
            is_accepted,
            left,
            place,
        }
    }
}

impl Report {
    /// Takes in the findings that are open now, of the monsters that the run is about.
    pub(crate) fn add_findings(&mut self, findings: Vec<Finding>, flags: Flags<'_>) {
        let Some(plan) = self.plan() else { return };
        let describe = |finding: Finding| {
            let is_shown = plan.wanted[finding.row.0].is_chosen()
                && !flags.ignore.contains(&finding.rule)
                && (plan.survey.fields.is_none() || finding.wrong().is_some())
                && plan.is_open(&finding, When::Now);
            let (is_accepted, is_fixed) =
                (flags.accept(&finding), !plan.is_open(&finding, When::After));
            is_shown.then(|| plan.describe(finding, is_accepted, is_fixed))
        };
        self.findings = findings.into_par_iter().filter_map(describe).collect();
        self.sort_findings();
    }

    fn gaps_of(
        &self,
        plan: &Plan,
        row: RowId,
        is_accepted: bool,
        are_filled: bool,
    ) -> Vec<FindingReport> {
        let (tree, wanted, mut gaps) =
            (plan.tree(), &plan.wanted[row.0], Vec::<FindingReport>::new());
        let (right, style) = (&wanted.row.stats, wanted.row.stats.style().unwrap_or(Style::Melee));
        let left_open = plan.gaps(row, When::After);
        for (record, id) in plan.gaps(row, When::Now) {
            if left_open.contains(&(record, id)) == are_filled {
                continue;
            }
            let field = tree.field(record, id);
            let stat = right.name_of(field.stat);
            let matters = [Stat::Hitpoints, Stat::MaxHit].contains(&stat)
                || style.main_levels().contains(&stat)
                || stat.is_rating()
                || tree.server().about.overlay
                || plan.survey.fields.is_some();
            let is_new =
                gaps.iter().filter_map(FindingReport::wrong).all(|wrong| wrong.stat != stat);
            let filled = plan
                .values()
                .of_field(record, id, When::After)
                .filter(|(.., whose)| *whose != Whose::Owners);
            let (true, Some(expected)) =
                (matters && is_new, filled.map(|(_, value, _)| value).or(right.value(stat)))
            else {
                continue;
            };

            let held = tree
                .held(record, id)
                .or(field.when_absent())
                .unwrap_or(Value::Number(Tenths::default()));
            let effect = formulas::effect(
                &with_value(right, stat, expected),
                &with_value(right, stat, held),
                self.rules,
            );
            let (holder, origin) =
                (tree.holder(record, id).unwrap_or(record), Some(wanted.origin(stat).clone()));
            let subject = Subject::Value(Wrong {
                record,
                holder,
                field: id,
                stat,
                held,
                expected,
                origin,
                is_hand_edit: false,
            });
            let finding =
                Finding { rule: Rule::Gap, row, subject, is_safe: false, is_custom: false, effect };
            gaps.push(plan.describe(finding, is_accepted, are_filled));
        }
        gaps
    }

    /// Takes in the gaps that the plan leaves open, or else those that it fills, which only an audit lists.
    pub(crate) fn add_gaps(&mut self, flags: Flags<'_>, are_filled: bool) {
        let Some(plan) = self.plan().filter(|_| !flags.ignore.contains(&Rule::Gap)) else { return };
        let (rows, is_accepted): (Vec<_>, _) =
            (self.chosen().collect(), flags.accepts(Rule::Gap, false, false));
        let gaps: Vec<_> = rows
            .into_par_iter()
            .flat_map_iter(|row| self.gaps_of(plan, row, is_accepted, are_filled))
            .collect();
        self.findings.extend(gaps);
        self.sort_findings();
    }

    /// The worst monster first, of those that are in play and not custom. Its findings stay together.
    pub(super) fn sort_findings(&mut self) {
        let mut worst: HashMap<RowId, (bool, f64)> = HashMap::new();
        for finding in &self.findings {
            // What is odd about a design says nothing of how urgent its gaps are.
            let own = (!finding.is_custom, finding.effect);
            let rank = worst.entry(finding.row).or_insert(own);
            if own > *rank {
                *rank = own;
            }
        }
        let mut findings = std::mem::take(&mut self.findings);
        findings.sort_by_cached_key(|finding| {
            let ((is_real, effect), is_idle) =
                (worst[&finding.row], self.is_in_play(finding.row) == Some(false));
            // The bits of positive numbers sort as the numbers do.
            (
                !is_real,
                is_idle,
                Reverse(effect.to_bits()),
                finding.row,
                Reverse(finding.effect.to_bits()),
            )
        });
        self.findings = findings;
    }

    /// The findings of each monster that has any.
    pub fn findings_by_row(&self) -> HashMap<RowId, &[FindingReport]> {
        self.findings.chunk_by(|a, b| a.row == b.row).map(|own| (own[0].row, own)).collect()
    }

    /// The key of a wrong value in its file, and the text that belongs there.
    pub fn spelling(&self, wrong: &Wrong) -> Option<(Arc<str>, Option<String>)> {
        let field = self.plan()?.tree().field(wrong.holder, wrong.field);
        Some((field.path_text.clone(), field.spelled(wrong.expected)))
    }

    /// What a finding does to the fight in which it matters most.
    pub fn consequence(&self, finding: &FindingReport) -> Option<Consequence> {
        let (wrong, right) = (
            finding.wrong().filter(|_| finding.effect >= LEAST_CONSEQUENCE)?,
            &self.row(finding.row).stats,
        );
        let monsters =
            [wrong.held, wrong.expected].map(|value| with_value(right, wrong.stat, value));
        let factor = |[a, b]: [f64; 2]| (a.max(b) + 0.01) / (a.min(b) + 0.01);
        let seconds = |fights: &[formulas::Fight; 2]| fights.map(|fight| fight.seconds_to_kill);
        let ways =
            Player::against(right.whole(Stat::CombatLevel).unwrap_or(1), Style::Melee).each_way();
        let each =
            ways.map(|player| monsters.each_ref().map(|monster| player.fight(monster, self.rules)));
        let fights =
            each.into_iter().max_by(|a, b| factor(seconds(a)).total_cmp(&factor(seconds(b))))?;
        let (time, damage) = (seconds(&fights), fights.map(|fight| 60.0 * fight.damage_a_second));
        Some(match factor(time) >= factor(damage) {
            true => Consequence::SecondsToKill(time[0], time[1]),
            false => Consequence::DamageAMinute(damage[0], damage[1]),
        })
    }
}
