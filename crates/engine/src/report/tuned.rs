//! How far each cell of the corrections that tunes monsters has got.

use std::collections::BTreeMap;

use npcstat_core::formulas::Who;
use npcstat_core::messages::counted;
use npcstat_core::stats::{Stat, StatSet};
use rayon::prelude::*;

use super::{Reason, Report, RowId, When};
use crate::decide::Plan;
use crate::tuning::TOLERANCE;

use npcstat_sources::facts::tuning::KillTime;

/// A cell's line, its file and its column.
type Cell<'a> = (Option<&'a str>, Option<u32>, &'static str);

impl Report {
    /// Why a monster does not get the change of a stat, if it does not.
    fn missed_change(&self, plan: &Plan, row: RowId, stat: Stat) -> Option<&'static str> {
        if plan.survey.setting(row, stat).is_some() {
            return Some(Reason::SetInCode.text());
        }
        let own = if stat.is_hit() { StatSet::HITS } else { stat.into() };
        match self.hindrance(row, stat) {
            None if !plan.wanted[row.0].tuned().meets(own) => {
                Some("the server has no such value to change")
            }
            reason => reason.map(Reason::text),
        }
    }

    /// The same for a kill time, going by the values that the fight will get.
    fn missed_fight(
        &self,
        plan: &Plan,
        row: RowId,
        time: KillTime,
        who: Who,
    ) -> Option<&'static str> {
        if plan.survey.setting(row, Stat::Hitpoints).is_some_and(|setting| setting.value.is_none())
        {
            return Some("the server's code works out its health, which cannot be read");
        }
        let player = who.against(self.row(row).combat_level().unwrap_or(1));
        let fight = player.fight(&self.monster(row, When::After).in_fight, self.rules);
        let is_met = match time {
            KillTime::Seconds(seconds) => {
                (fight.seconds_to_kill / seconds - 1.0).abs() <= TOLERANCE
            }
            KillTime::Times(_) => self.missed_change(plan, row, Stat::Hitpoints).is_none(),
        };
        if is_met {
            return None;
        }
        let mut reasons = [Stat::Hitpoints, Stat::Defence]
            .into_iter()
            .filter_map(|stat| self.hindrance(row, stat));
        let reason = reasons.find(|reason| reason.is_notable() && *reason != Reason::NeedsConsent);
        Some(reason.map_or("no values that the server can hold give that kill time", Reason::text))
    }

    fn outcomes_of_tuning(&self, plan: &Plan, row: RowId) -> Vec<(Cell<'_>, Option<&'static str>)> {
        let mut outcomes = Vec::new();
        for claim in &self.rows[row.0].monster.claims {
            let cell = |column| (claim.origin.file(), claim.origin.line(), column);
            for (stat, _) in &claim.changes {
                outcomes.push((cell(stat.column()), self.missed_change(plan, row, *stat)));
            }
            if let Some((seconds, who)) = &claim.fight {
                outcomes.push((cell("kill_time"), self.missed_fight(plan, row, *seconds, **who)));
            }
        }
        outcomes
    }

    /// A note for each cell: how many of its monsters it reaches, and why it misses the others.
    pub(crate) fn notes_on_tuning(&self) -> Vec<String> {
        let Some(plan) = self.plan() else { return Vec::new() };
        let rows: Vec<RowId> =
            self.chosen().filter(|row| !plan.wanted[row.0].tunings.is_empty()).collect();
        let outcomes: Vec<_> = rows
            .into_par_iter()
            .flat_map_iter(|row| {
                self.outcomes_of_tuning(plan, row).into_iter().map(move |own| (row, own))
            })
            .collect();
        let mut cells: BTreeMap<Cell<'_>, BTreeMap<Option<&str>, Vec<RowId>>> = BTreeMap::new();
        for (row, (cell, miss)) in outcomes {
            cells.entry(cell).or_default().entry(miss).or_default().push(row);
        }
        let mut notes = Vec::new();
        for ((file, line, column), by_miss) in cells {
            let (all, reached) =
                (by_miss.values().map(Vec::len).sum(), by_miss.get(&None).map_or(0, Vec::len));
            let file = npcstat_core::files::short_name(file.unwrap_or_default().as_ref());
            let mut note = format!(
                "{file}, line {}: {column} reaches {reached} of {}",
                line.unwrap_or(1),
                counted(all, "monster")
            );
            for (why, rows) in by_miss.iter().filter_map(|(why, rows)| Some(((*why)?, rows))) {
                note +=
                    &format!(". It misses {}, such as {}, as {why}", rows.len(), self.row(rows[0]));
            }
            notes.push(note);
        }
        notes
    }
}
