//! `gap`: a value that a fight needs, and that the server lacks.

use rayon::prelude::*;

use super::{Planned, Workspace};
use crate::compare::values::with_value;
use crate::findings::{self, Finding, Rule, Subject, Wrong};
use crate::plan::{Action, Reason, RowId, Standing};
use npcstat_core::formulas;
use npcstat_core::stats::{Stat, Style, Tenths, Unit, Value};

impl Planned {
    /// The plan says which absent values matter: those that it fills, or would if it could.
    fn gaps_of(&self, row: RowId) -> Vec<Finding> {
        let (plan, tree, wanted) = (&self.plan, self.plan.tree(), &self.plan.wanted[row.0]);
        let (right, mut gaps) = (&wanted.row.stats, Vec::<Finding>::new());
        let style = right.style().unwrap_or(Style::Melee);
        for &record in plan.survey.records(row) {
            let decision = plan.decision(record);
            for (id, field) in tree.fields_of(record).filter(|(id, _)| tree.is_used(record, *id)) {
                let stat = if field.stat == style.max_hit() { Stat::MaxHit } else { field.stat };
                let matters = [Stat::Hitpoints, Stat::MaxHit].contains(&stat)
                    || style.main_levels().contains(&stat)
                    || stat.unit() == Unit::Rating;
                let is_due = decision
                    .steps
                    .iter()
                    .any(|step| step.field == id && step.action == Action::Fill)
                    || decision.reason(id).is_some_and(|reason| {
                        reason.is_notable() && ![Reason::Kept, Reason::SetInCode].contains(&reason)
                    });
                let is_new = gaps.iter().filter_map(Finding::wrong).all(|wrong| wrong.stat != stat);
                if !matters
                    || !is_due
                    || !is_new
                    || plan.survey.ledger.standing_in_fight(record, id) != Standing::Gap
                {
                    continue;
                }
                let Some(expected) = plan
                    .will_have(record, id)
                    .filter(|value| Some(*value) != tree.held(record, id))
                    .or(right.value(stat))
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
                    self.rolls,
                );
                let origin = Some(wanted.origin(stat).clone());
                let holder = tree.holder(record, id).unwrap_or(record);
                let subject = Subject::Value(Wrong {
                    record,
                    holder,
                    field: id,
                    stat,
                    held,
                    expected,
                    origin,
                });
                gaps.push(Finding {
                    rule: Rule::Gap,
                    row,
                    subject,
                    is_safe: false,
                    is_custom: false,
                    effect,
                });
            }
        }
        gaps
    }

    pub(super) fn sort_findings(&mut self) {
        let mut all = std::mem::take(&mut self.findings);
        findings::sort(&mut all, |row| self.is_in_play(row) == Some(false));
        self.findings = all;
    }
}

impl Workspace {
    /// A plan fills gaps without asking, so only an audit needs them as findings.
    pub fn add_gaps(&self, planned: &mut Planned) {
        if self.site.project.ignore.contains(&Rule::Gap) {
            return;
        }
        let chosen = (0..planned.rows.len())
            .into_par_iter()
            .filter(|row| planned.plan.wanted[*row].is_chosen);
        let gaps: Vec<Finding> = chosen.flat_map_iter(|row| planned.gaps_of(RowId(row))).collect();
        planned.findings.extend(gaps);
        planned.sort_findings();
    }
}
