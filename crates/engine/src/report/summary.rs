//! A plan in numbers.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use serde::Serialize;

use super::finding::FindingReport;
use super::help::Help;
use super::planned::{Planned, Report};
use crate::decide::{Action, Reason, RowId, When, Whose};
use crate::judge::Rule;
use npcstat_core::formulas::Player;
use npcstat_core::messages::counted;
use npcstat_core::stats::{Grade, Row, Stat, StatSet, Style, Unit};
use npcstat_estimate::{EstimatedRow, Review};
use npcstat_servers::RecordId;

use super::{Outlook, Standing};

/// A chance to hit that is further than this from the real one is not right.
const NEAR_CHANCE: f64 = 0.1;

/// The monsters of one grade, and what becomes of their values in the server.
#[derive(Default, Serialize)]
pub struct GradeTally {
    pub monsters: usize,
    pub left_out: usize,
    pub fill: usize,
    pub refresh: usize,
    pub correct: usize,
    pub keep: usize,
}

/// The findings of one rule.
#[derive(Default, Serialize)]
pub struct RuleTally {
    pub found: usize,
    pub fixed: usize,
}

/// Whether a source that can be trusted has a monster's health or its levels.
fn has_real_figures(row: &EstimatedRow) -> bool {
    let mut claims = row.monster.claims.iter().filter(|claim| !claim.origin.kind.is_uncertain());
    row.source() == "cache"
        || claims.any(|claim| claim.stats.keys().meets(StatSet::LEVELS | Stat::Hitpoints))
}

impl Planned {
    /// Whether we cannot tell what health a monster's fight gets.
    fn is_unseen(&self, row: RowId) -> bool {
        let mut settings = self.plan.survey.settings(row).iter();
        self.is_outdated
            || !self.shows_health
            || settings.any(|setting| setting.value.is_none() && setting.stat == Stat::Hitpoints)
    }

    /// Whether even our ratings leave a side's chance to hit far from the real game's.
    fn is_beyond_ratings(&self, row: RowId) -> bool {
        let wanted = &self.plan.wanted[row.0];
        if self.rolls.is_none()
            || !wanted.tunings.is_empty()
            || self.intents.get(row.0).is_some_and(|own| own.custom.is_some())
        {
            return false;
        }
        let player = Player::against(wanted.row.combat_level().unwrap_or(1), Style::Melee);
        let [rated, real] = [self.rolls, None].map(|rolls| player.fight(&wanted.row.stats, rolls));
        (rated.hit_chance - real.hit_chance)
            .abs()
            .max((rated.chance_to_be_hit - real.chance_to_be_hit).abs())
            > NEAR_CHANCE
    }

    /// The same test serves now and afterwards, so the next run finds what this one promises.
    fn is_right(&self, row: RowId, findings: &[FindingReport], when: When) -> bool {
        let (plan, tree) = (&self.plan, self.plan.tree());
        let is_open = |finding: &FindingReport| {
            !finding.is_custom && (when == When::Now || !finding.is_fixed())
        };
        // Where the ratings wait for the user, every fight is still off.
        let lacks_ratings = tree.server().fields().any(|field| field.stat.is_rating())
            && !plan.wanted[row.0].row.stats.keys().iter().any(Stat::is_rating);
        !(findings.iter().any(is_open)
            || plan
                .gaps(row, when)
                .into_iter()
                .any(|(record, id)| tree.field(record, id).stat.unit() != Unit::Bonus)
            || plan.decisions_of(row).any(|(_, decision)| decision.obstacles().next().is_some())
            || lacks_ratings
            || !plan.has_record(row, when) && !tree.server().about.overlay
            || self.is_beyond_ratings(row)
            || self.is_unseen(row))
    }
}

impl Report {
    pub fn outlook(&self) -> Outlook {
        Outlook::of(self.standings().iter())
    }

    /// How each of the server's monsters stands, in the order of the rows.
    pub fn standings(&self) -> Vec<Standing> {
        let (Some(planned), findings) = (&self.planned, self.findings_by_row()) else {
            return Vec::new();
        };
        let (plan, original) = (&planned.plan, &planned.plan.survey.original);
        let due = || plan.steps.iter().filter(|step| step.action != Action::Refresh);

        let (records, rows): (HashSet<_>, HashSet<_>) =
            due().map(|step| (step.record, step.row)).unzip();
        let of_row = |row: RowId| {
            let own = findings.get(&row).copied().unwrap_or_default();
            if own.is_empty()
                && !plan.has_record(row, When::After)
                && plan.wanted[row.0].kept.is_empty()
            {
                return None;
            }
            let changes = rows.contains(&Some(row))
                || plan
                    .values()
                    .records(row, When::Now)
                    .any(|record| records.contains(&Some(original.now(record))));
            let is_custom = self.custom(row).is_some();
            let is_unchecked = planned.is_unseen(row)
                || !is_custom && !self.rows.get(row.0).is_some_and(has_real_figures);
            Some(Standing {
                row,
                changes: changes || plan.steps_of_row.contains_key(&row),
                is_right_now: !changes && planned.is_right(row, own, When::Now),
                is_right_after: planned.is_right(row, own, When::After),
                is_in_play: self.is_in_play(row),
                is_custom,
                is_unchecked,
            })
        };
        self.chosen().collect::<Vec<_>>().into_par_iter().filter_map(of_row).collect()
    }

    /// Says for how many monsters the server's rolls leave no rating that is right.
    pub(crate) fn out_of_reach_of_ratings(&self) -> Option<String> {
        let planned = self.planned.as_ref()?;
        let count = self
            .chosen()
            .filter(|row| {
                planned.is_beyond_ratings(*row) && planned.plan.has_record(*row, When::After)
            })
            .count();
        (count > 0).then(|| format!("with this server's rolls, no rating gives {} the real chances to hit, so those do not count as right", counted(count, "monster")))
    }

    /// Names the NPCs that fight, and that nothing can be judged by.
    pub(crate) fn unchecked_fighters(&self) -> Option<String> {
        let (survey, tree) = (&self.plan()?.survey, self.plan()?.tree());
        let is_unchecked = |record: &RecordId| {
            let own = &tree[*record];
            own.is_attackable == Some(true)
                && tree.file_of(*record).part == 0
                && !own.identity.ids.is_empty()
                && survey.rows(*record).is_empty()
        };
        let records: Vec<RecordId> = tree.ids().filter(is_unchecked).collect();
        let first = tree[*records.first()?].identity.row();
        Some(format!(
            "not checked, for lack of a combat level: {} that can fight, such as {first}",
            counted(records.len(), "NPC")
        ))
    }

    pub fn by_grade(&self) -> BTreeMap<Grade, GradeTally> {
        let mut tallies = BTreeMap::from(Grade::ALL.map(|grade| (grade, GradeTally::default())));
        let Some(plan) = self.plan() else { return tallies };
        let grade_of = |row: Option<RowId>| {
            Some(&plan.wanted[row?.0]).filter(|wanted| wanted.is_chosen())?.grade
        };
        for row in self.chosen() {
            if let Some(tally) = grade_of(Some(row)).and_then(|grade| tallies.get_mut(&grade)) {
                tally.monsters += 1;
                tally.left_out += usize::from(plan.wanted[row.0].is_left_out);
            }
        }
        for (record, decision) in plan.tree().ids().zip(&plan.decided.records) {
            let Some(tally) = grade_of(decision.row).and_then(|grade| tallies.get_mut(&grade))
            else {
                continue;
            };
            for (id, _) in decision
                .reasons()
                .filter(|(_, reason)| *reason != Reason::NotRead && !reason.is_obstacle())
            {
                let own = plan.values().of_field(record, id, When::After);
                let is_owners = |(_, value, whose)| {
                    whose != Whose::Ours && !plan.tree().field(record, id).is_unset(value)
                };
                tally.keep += usize::from(own.is_some_and(is_owners));
            }
        }
        for step in &plan.steps {
            let Some(tally) = grade_of(step.row).and_then(|grade| tallies.get_mut(&grade)) else {
                continue;
            };
            *match step.action {
                Action::Fill => &mut tally.fill,
                Action::Refresh => &mut tally.refresh,
                Action::Correct | Action::Accept | Action::Undo => &mut tally.correct,
            } += 1;
        }
        tallies
    }

    pub fn by_rule(&self) -> BTreeMap<Rule, RuleTally> {
        let mut tallies: BTreeMap<Rule, RuleTally> = BTreeMap::new();
        for finding in &self.findings {
            let tally = tallies.entry(finding.rule).or_default();
            tally.found += 1;
            tally.fixed += usize::from(finding.is_fixed());
        }
        tallies
    }

    fn chosen_estimates(&self) -> impl Iterator<Item = &EstimatedRow> {
        self.chosen().filter_map(|row| self.rows.get(row.0))
    }

    /// The most doubtful monster first, each with its reason.
    pub fn doubtful(&self) -> Vec<(&Row, Review)> {
        let mut rows: Vec<_> = self
            .chosen_estimates()
            .filter_map(|row| Some((&row.monster.row, row.doubt()?)))
            .collect();
        rows.sort_by(|a, b| b.1.factor.total_cmp(&a.1.factor));
        rows
    }

    pub fn help(&self) -> Option<Help> {
        Help::of(self.chosen_estimates())
    }

    /// How many monsters have values to write, and no record to write them to.
    pub fn without_record(&self) -> usize {
        // A monster of a framework needs no record, unless it has a gap.
        let Some(plan) = self.plan().filter(|plan| !plan.tree().server().about.overlay) else {
            return 0;
        };
        self.chosen()
            .filter(|row| !plan.wanted[row.0].is_left_out && !plan.has_record(*row, When::After))
            .count()
    }
}
