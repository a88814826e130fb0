//! The effect of a plan on each monster.

use std::collections::{HashMap, HashSet};

use super::Planned;
use crate::findings::{Finding, Subject};
use crate::plan::{Action, Addition, Plan, Reason, RowId, Standing};
use npcstat_core::report::{Concern, Report, listed};
use npcstat_core::stats::{Kind, Stat, StatSet, Stats, Unit};
use npcstat_estimate::EstimatedRow;
use rayon::prelude::*;

/// How many of the chosen monsters have no gap and no finding, now and after the plan.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize)]
pub struct Outlook {
    pub monsters: usize,
    pub right_now: usize,
    pub right_after: usize,
    pub custom: usize,
    /// No source has its health or its levels, so it was only checked against itself.
    pub unchecked: usize,
}

/// Says where a correction, or a `keep`, has no place in the server.
pub(super) fn report_idle_corrections(plan: &Plan, row: RowId, report: &mut Report) {
    let (wanted, tree, records) = (&plan.wanted[row.0], plan.tree(), plan.survey.records(row));
    if wanted.kept.is_empty() && !wanted.is_corrected()
        || plan.additions.iter().any(|addition| addition.row == row)
    {
        return;
    }
    if records.is_empty() && wanted.is_corrected() {
        report.add(
            Concern::Unmatched,
            format!(
                "the corrections of {} are not written, as it has no record and none can be added",
                wanted.row
            ),
        );
    }
    let mut held = StatSet::default();
    for claim in plan.survey.held(row) {
        held |= crate::plan::with_derived(
            StatSet::from(tree.field(claim.record, claim.field).stat) | claim.stat,
        );
        if claim.stat.is_rating() {
            held |= npcstat_core::formulas::level_behind(claim.stat, &wanted.row.stats);
        }
    }
    let idle = wanted.said_to_keep - held;
    if !idle.is_empty() {
        report.add(
            Concern::Unmatched,
            format!(
                "`keep` matches nothing for the {} of {}: the server has no such value",
                listed(idle.iter()),
                wanted.row
            ),
        );
    }
    for &record in records {
        let is_corrected = |step: &crate::plan::Step| {
            step.row == Some(row)
                && step.new.as_ref().is_some_and(|new| new.kind == Some(Kind::Correction))
        };
        let others =
            plan.survey.rows(record).iter().filter(|other| !plan.wanted[other.0].is_corrected());
        let others: Vec<_> = others
            .filter(|other| plan.additions.iter().all(|addition| addition.row != **other))
            .map(|other| &plan.wanted[other.0].row)
            .collect();
        if plan.decision(record).steps.iter().any(is_corrected) && !others.is_empty() {
            let more = if others.len() > 3 {
                format!(" and {} more", others.len() - 3)
            } else {
                String::new()
            };
            let names: Vec<String> = others.iter().take(3).map(ToString::to_string).collect();
            report.add(
                Concern::Server,
                format!(
                    "the corrections of {} also change {}{more}, which share its record",
                    wanted.row,
                    names.join(", ")
                ),
            );
        }
    }
}

impl Planned {
    /// The records that are added, by their rows.
    pub fn additions(&self) -> HashMap<RowId, Vec<&Addition>> {
        let mut by_row: HashMap<RowId, Vec<&Addition>> = HashMap::new();
        for addition in &self.plan.additions {
            by_row.entry(addition.row).or_default().push(addition);
        }
        by_row
    }

    /// For each finding, whether the plan fixes it.
    pub fn fixed(&self) -> Vec<bool> {
        self.findings.iter().map(self.fix_test()).collect()
    }

    /// Tells whether the plan fixes a finding.
    pub fn fix_test(&self) -> impl Fn(&Finding) -> bool + Sync {
        let added: HashSet<RowId> = self
            .plan
            .additions
            .iter()
            .filter(|addition| addition.part == 0)
            .map(|addition| addition.row)
            .collect();
        move |finding: &Finding| match &finding.subject {
            Subject::Value(_) if self.setting(finding).is_some() => false,
            Subject::Value(wrong) => {
                let will_have =
                    self.plan.will_have(wrong.record, wrong.field).map(|value| value.plain());
                // A value that is replaced outright needs no converting, and the guess for another
                // monster of the same record is as good as this one's.
                let takes_any =
                    wrong.origin.as_ref().is_none_or(|origin| origin.kind.is_uncertain());
                will_have == Some(wrong.expected.plain())
                    || takes_any && will_have != Some(wrong.held.plain())
            }
            _ => added.contains(&finding.row),
        }
    }

    /// Where the code sets the value that a finding is about, if it does.
    pub fn setting(&self, finding: &Finding) -> Option<&npcstat_servers::code::Setting> {
        self.plan.survey.setting(finding.row, finding.wrong()?.stat)
    }

    /// Why the plan leaves a finding as it is.
    pub fn reason(&self, finding: &Finding) -> Reason {
        if self.setting(finding).is_some() {
            return Reason::SetInCode;
        }
        if finding.is_custom {
            let reason = finding
                .wrong()
                .and_then(|wrong| self.plan.decision(wrong.record).reason(wrong.field));
            return reason
                .filter(|reason| reason.is_notable() && *reason != Reason::NeedsConsent)
                .unwrap_or(Reason::Custom);
        }
        let reason = match finding.wrong() {
            Some(wrong) => self.plan.decision(wrong.record).reason(wrong.field),
            None => self.plan.why_no_record(finding.row).or(Some(Reason::RecordNeedsConsent)),
        };
        // Its record gets the value of another of its monsters.
        reason.filter(|reason| reason.is_notable()).unwrap_or(Reason::SharedRecord)
    }

    /// What the fight gets for a monster now, and what it will get.
    pub fn before_and_after(&self, row: RowId, additions: &[&Addition]) -> (Stats, Stats) {
        let (plan, tree) = (&self.plan, self.plan.tree());
        let mut held = plan.survey.held(row);
        held.retain(|claim| {
            claim.is_used || tree.field(claim.record, claim.field).stat.unit() == Unit::Bonus
        });
        let before = plan.survey.ledger.stats_of(&held);
        let (mut after, main) =
            (before.clone(), before.style().or(plan.wanted[row.0].row.stats.style()));
        let mut set = |stat: Stat, value| {
            after.set_value(
                if Some(stat) == main.map(|style| style.max_hit()) { Stat::MaxHit } else { stat },
                value,
            )
        };
        let is_split = additions.iter().any(|addition| addition.split_from.is_some());
        for &record in plan
            .survey
            .records(row)
            .iter()
            .rev()
            .filter(|record| !is_split || tree.file_of(**record).part != 0)
        {
            for (id, field) in tree.fields_of(record).filter(|(id, _)| tree.is_used(record, *id)) {
                if plan.will_have(record, id) != tree.held(record, id)
                    && plan.survey.setting(row, field.stat).is_none()
                {
                    set(field.meaning(main), plan.will_have(record, id));
                }
            }
        }
        for addition in additions {
            for step in &addition.decision.steps {
                let field = &tree.server().parts[addition.part].fields[usize::from(step.field.0)];
                if field.is_written() {
                    set(field.meaning(main), plan.outcome(None, step));
                }
            }
        }
        (before, after)
    }

    pub fn outlook(&self) -> Outlook {
        let (plan, tree, additions) = (&self.plan, self.plan.tree(), self.additions());
        let (mut found, mut unfixed) = (HashSet::new(), HashSet::new());
        for (finding, is_fixed) in
            self.findings.iter().zip(self.fixed()).filter(|(finding, _)| !finding.is_custom)
        {
            found.insert(finding.row);
            if !is_fixed {
                unfixed.insert(finding.row);
            }
        }
        let has_health = tree.server().fields().any(|field| field.stat == Stat::Hitpoints);
        let has_ratings = tree.server().fields().any(|field| field.stat.is_rating());
        let of_row = |row: RowId| {
            let (records, is_added) = (plan.survey.records(row), additions.contains_key(&row));
            if !plan.wanted[row.0].is_chosen || records.is_empty() && !found.contains(&row) {
                return Outlook::default();
            }
            let mut steps = records.iter().flat_map(|record| &plan.decision(*record).steps);
            let changes = is_added || steps.any(|step| step.action != Action::Refresh);
            let is_gap = |record, id| {
                tree.is_used(record, id)
                    && tree.field(record, id).stat.unit() != Unit::Bonus
                    && plan.survey.ledger.standing_in_fight(record, id) == Standing::Gap
            };
            let has_gaps = || {
                records
                    .iter()
                    .any(|record| tree.fields_of(*record).any(|(id, _)| is_gap(*record, id)))
            };
            let is_stuck = match additions.get(&row) {
                Some(own) => own.iter().any(|addition| addition.lacks_projectile()),
                None => {
                    records.iter().any(|record| plan.decision(*record).obstacles().next().is_some())
                }
            };
            // Where the ratings wait for the user, every fight is still off.
            let lacks_ratings =
                has_ratings && !plan.wanted[row.0].row.stats.keys().iter().any(Stat::is_rating);
            let is_unseen = !has_health
                || plan.survey.ledger.is_outdated
                || plan
                    .survey
                    .settings(row)
                    .iter()
                    .any(|setting| setting.value.is_none() && setting.stat == Stat::Hitpoints);
            let stays_wrong = is_stuck
                || is_unseen
                || lacks_ratings
                || plan.wanted[row.0].is_left_out && has_gaps();
            let has_source = |estimated: &EstimatedRow| {
                let mut claims = estimated
                    .monster
                    .claims
                    .iter()
                    .filter(|claim| !claim.origin.kind.is_uncertain());
                estimated.source() == "cache"
                    || claims
                        .any(|claim| claim.stats.keys().meets(StatSet::LEVELS | Stat::Hitpoints))
            };
            let is_custom = self.custom(row).is_some();
            Outlook {
                monsters: 1,
                right_now: (!found.contains(&row) && !changes && !stays_wrong).into(),
                right_after: (!unfixed.contains(&row) && !stays_wrong).into(),
                custom: is_custom.into(),
                unchecked: (is_unseen
                    || !is_custom && !self.rows.get(row.0).is_some_and(has_source))
                .into(),
            }
        };
        (0..plan.wanted.len()).into_par_iter().map(|row| of_row(RowId(row))).reduce(
            Outlook::default,
            |a, b| Outlook {
                monsters: a.monsters + b.monsters,
                right_now: a.right_now + b.right_now,
                right_after: a.right_after + b.right_after,
                custom: a.custom + b.custom,
                unchecked: a.unchecked + b.unchecked,
            },
        )
    }
}
