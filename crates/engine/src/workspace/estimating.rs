//! A run without a server, which stops after the estimate.

use std::borrow::Cow;

use super::knowledge::keep_sought;
use super::{Choice, Workspace};
use crate::report::Report;
use crate::tuning;
use npcstat_core::error::Result;
use npcstat_core::formulas::Who;
use npcstat_core::messages::Diagnostics;
use npcstat_estimate::design;
use npcstat_sources::reconcile::{self, Monster, gather};

/// What `estimate` may add to a project's choices.
#[derive(Clone, Copy, Default)]
pub struct Estimating<'a> {
    pub choice: Choice<'a>,
    /// The seconds in which a player is to kill each monster.
    pub kill_time: Option<(f64, Who)>,
    /// Told how many monsters have just been estimated, and of how many.
    pub progress: Option<&'a (dyn Fn(u64, u64) + Sync)>,
}

impl Workspace {
    /// `all` are the monsters of its knowledge.
    pub(super) fn estimate(
        &self,
        all: Cow<'_, [Monster]>,
        how: Estimating<'_>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Report> {
        let knowledge = self.knowledge()?;
        let mut monsters = gather::choose(all, &self.corrections, knowledge.period, diagnostics)?;
        reconcile::finish(&mut monsters, &knowledge.known);
        // Filtering comes last, so that a monster's estimate does not depend on it.
        keep_sought(&mut monsters, &knowledge.sought);
        if let Some(selects) = how.choice.selects {
            monsters.retain(|monster| selects(&monster.row));
            diagnostics.narrow(monsters.iter().map(|monster| &monster.row), selects);
        }
        if let Some(given) = knowledge.given_by_flags {
            monsters.iter().try_for_each(|monster| design::check(monster, given))?;
        }
        let total = monsters.len() as u64;
        let progress = |count| how.progress.iter().for_each(|tell| tell(count, total));
        let mut report = Report { rules: self.fight_rules(), ..Report::default() };
        report.rows = knowledge.estimator.estimate_all(monsters, &progress);
        for row in &mut report.rows {
            if let Some((seconds, who)) = how.kill_time {
                row.monster.ask_for_fight(seconds, who);
            }
            tuning::tune_estimate(
                row,
                report.rules.rolls,
                knowledge.given_by_flags.unwrap_or_default(),
            )?;
        }
        Ok(report)
    }

    /// The estimates of a workspace that has no server. This copies no monster, so it suits a large table.
    pub fn into_estimates(
        mut self,
        how: Estimating<'_>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Report> {
        let monsters =
            self.knowledge.as_mut().map(|knowledge| std::mem::take(&mut knowledge.monsters));
        self.estimate(monsters.unwrap_or_default().into(), how, diagnostics)
    }
}
