//! From the base to the target: tuning starts from what the server would have without it.

use rayon::prelude::*;

use super::question::{Pass, Planner};
use super::values::{Values, When};
use super::verdict::{Decided, Decision, Verdict};
use super::{RowId, Survey, Wanted};
use crate::lock::Written;
use crate::tuning::{self, Limits};
use npcstat_core::error::Result;
use npcstat_core::formulas::FightRules;
use npcstat_core::stats::{Stat, StatSet, Stats};
use npcstat_estimate::EstimatedRow;
use npcstat_servers::{FieldId, RecordId};

/// What a monster's fight would get, and the gaps in that, where our own figure stands in.
fn base_of(values: Values<'_>, row: RowId) -> (Stats, StatSet) {
    let (wanted, server) = (&values.wanted[row.0], values.survey.tree().server());
    let mut reaches_fight = wanted.cached
        | StatSet::LEVELS
        | StatSet::HITS
        | StatSet::of(&[Stat::CombatLevel, Stat::Hitpoints, Stat::Style, Stat::SlashDefenceRating]);
    let mut held = values.of_row(row, When::After);
    for field in server.fields() {
        if field.is_written() {
            reaches_fight |= field.stat;
        }
        for stat in if field.stat.is_hit() { StatSet::HITS } else { field.stat.into() }.iter() {
            if held.value(stat).is_some_and(|value| field.is_unset(value)) {
                held.remove(stat);
            }
        }
    }
    let mut base = wanted.row.stats.only(reaches_fight);
    base.overlay(&held);
    held.set_styles(base.styles());
    let mut lacking = StatSet::default();
    for field in server.fields().filter(|field| field.is_written()) {
        let is_default = field.when_absent().is_some_and(|own| Some(own) == base.value(field.stat));
        if !(is_default || field.in_cache && wanted.cached.contains(field.stat)) {
            let stats = if field.stat.is_hit() { StatSet::HITS } else { field.stat.into() };
            lacking |= stats.iter().filter(|stat| !held.has(*stat)).collect::<StatSet>();
        }
    }
    (base, lacking)
}

/// Gives each row the values that its corrections tune. `base` is what is decided without those.
pub(super) fn tune(
    survey: &Survey,
    base: &Decided,
    rows: &mut [EstimatedRow],
    wanted: &mut [Wanted],
    rules: FightRules,
) -> Result<()> {
    let values = Values { survey, wanted, decided: base };
    let of_row = |(at, row): (usize, &EstimatedRow)| {
        let own = &wanted[at];
        if own.tunings.is_empty() || !own.fights {
            return Ok(Vec::new());
        }
        let in_code: StatSet =
            survey.settings(RowId(at)).iter().map(|setting| setting.stat).collect();
        let (base, lacking) = base_of(values, RowId(at));
        let limits = Limits {
            rules,
            lacking,
            server: Some(survey.tree().server()),
            fixed: (row.corrected() - row.monster.liked) | own.kept | in_code,
        };
        match tuning::tuned(&row.monster, &base, limits) {
            Err(_) if !own.is_picked => Ok(Vec::new()),
            outcome => outcome,
        }
    };
    let all: Vec<Result<_>> = rows.par_iter().enumerate().map(of_row).collect();
    for ((row, wanted), tuned) in rows.iter_mut().zip(wanted).zip(all) {
        for one in tuned? {
            row.tune(&one.stats, one.origin.clone());
            wanted.tune(one);
        }
    }
    Ok(())
}

impl Planner<'_> {
    /// `now` is the record in the ledger.
    fn note_base(&self, decision: &mut Decision, base: &Decision, now: Option<RecordId>) {
        for (id, verdict) in (0..).map(FieldId).zip(&mut decision.verdicts) {
            let Verdict::Ours(target) = verdict else { continue };
            if !self.wanted[target.row.0]
                .tunings
                .iter()
                .any(|own| Some(own) == target.written.asked.as_ref())
            {
                continue;
            }
            let earlier = now.and_then(|now| self.survey.original.ledger.ours(now, id));
            let written = match base.verdict(id) {
                Verdict::Ours(base) => Some(&base.written),
                Verdict::AsItIs(_) => earlier.map(|entry| &entry.written),
                _ => None,
            };
            target.written.base = written
                .map(|own| Written { value: own.value.plain(), base: None, ..own.clone() }.into());
        }
    }

    /// Decides again with the tuned values, and notes beside each the base that it started from.
    pub(super) fn decide_over(&self, base: &Decided) -> Decided {
        let mut decided = Self { pass: Pass::Target, ..*self }.decide_all();
        for (record, (decision, base)) in decided.records.iter_mut().zip(&base.records).enumerate()
        {
            self.note_base(decision, base, Some(self.survey.original.now(RecordId(record))));
        }
        for addition in &mut decided.additions {
            let mut of_row = addition.row.into_iter().flat_map(|row| base.additions_of(row));
            if let Some(base) = of_row.find(|own| own.part == addition.part) {
                self.note_base(&mut addition.decision, &base.decision, addition.existing);
            }
        }
        decided
    }
}
