//! Telling the user what a plan leaves unwritten, with the reasons that it was decided with.

use std::collections::BTreeMap;

use super::{Decision, Plan, Reason, RowId};
use npcstat_core::report::{Concern, Report, counted, listed};
use npcstat_core::stats::{Kind, StatSet};
use npcstat_servers::servers::{Field, FieldId, RecordId};

const CONFLICTS_SHOWN: usize = 5;

/// A value of ours that the fight will not get.
pub struct Skipped<'a> {
    pub row: RowId,
    /// `None` for a new record.
    pub record: Option<RecordId>,
    pub id: FieldId,
    pub field: &'a Field,
    pub reason: Reason,
}

impl Plan {
    /// The decision about each record, old or new, with its part.
    fn all_decisions(&self) -> impl Iterator<Item = (usize, Option<RecordId>, &Decision)> {
        let tree = self.tree();
        let old = tree
            .ids()
            .map(|record| (tree.file_of(record).part, Some(record), self.decision(record)));
        let new = self.additions.iter().chain(&self.refused);
        old.chain(new.map(|addition| (addition.part, None, &addition.decision)))
    }

    pub fn skipped(&self) -> Vec<Skipped<'_>> {
        let mut skipped = Vec::new();
        for (part, record, decision) in self.all_decisions() {
            let Some(row) = decision.row else { continue };
            for &(id, reason) in decision.skips.iter().filter(|(_, reason)| reason.is_notable()) {
                let field = &self.tree().server().parts[part].fields[usize::from(id.0)];
                skipped.push(Skipped { row, record, id, field, reason });
            }
        }
        skipped
    }

    /// Why a row does not get the record that was asked for, if that is so.
    pub fn why_no_record(&self, row: RowId) -> Option<Reason> {
        let at =
            self.refused.binary_search_by_key(&(0, row), |addition| (addition.part, addition.row));
        self.refused[at.ok()?].decision.skips.iter().map(|(_, reason)| *reason).max()
    }

    pub(super) fn explain(&mut self, report: &mut Report) {
        self.warn_of_obstacles(report);
        let mut notes = self.survey.ledger.notes();
        notes.extend(self.conflicts());
        if self.value_count() > 0 {
            notes.extend(self.tree().server().about.note.clone());
        }
        self.notes.append(&mut notes);
    }

    /// One warning for each record and reason.
    fn warn_of_obstacles(&self, report: &mut Report) {
        for (part, record, decision) in self.all_decisions() {
            let mut by_reason: BTreeMap<Reason, StatSet> = BTreeMap::new();
            for (id, reason) in decision.obstacles() {
                let field = &self.tree().server().parts[part].fields[usize::from(id.0)];
                *by_reason.entry(reason).or_default() |= field.stat;
            }
            for (reason, stats) in by_reason {
                let wanted = decision.row.map(|row| &self.wanted[row.0]);
                let place = match (record, wanted) {
                    (Some(record), _) => self.tree()[record].identity.place.to_string(),
                    (None, Some(wanted)) => format!("the new record of {}", wanted.row),
                    (None, None) => continue,
                };
                let mut message =
                    format!("{place}: {} not written, as {}", listed(stats.iter()), reason.text());
                let fields = self.tree().server().parts[part].fields.iter();
                for field in
                    fields.filter(|field| reason == Reason::TooLarge && stats.contains(field.stat))
                {
                    let value = wanted.and_then(|wanted| wanted.row.stats.value(field.stat));
                    if let Some(number) = value
                        .filter(|value| !field.can_hold(*value))
                        .and_then(|value| field.spelled(value))
                    {
                        let [least, most] = field.range;
                        message += &format!(
                            ": {} {number} is refused, as it holds {least} to {most}",
                            field.stat
                        );
                    }
                }
                // A guess that does not fit is no fault of the user's.
                let is_users = wanted
                    .is_some_and(|wanted| stats.iter().any(|stat| wanted.kind(stat) >= Kind::Fact));
                let concern = match reason {
                    Reason::TooLarge if is_users => Concern::Unwritten,
                    Reason::OtherShape | Reason::ReadOnly | Reason::IdTooHigh => Concern::Unwritten,
                    Reason::SharedRecord => Concern::SharedRecord,
                    _ => Concern::HeldBack,
                };
                let cause = format!("a record is not written in full, as {}", reason.text());
                report.add_about(concern, cause, message);
            }
        }
    }

    /// The corrections that are not written because of another word of the user's, and a count of
    /// the other values that stay by their word.
    fn conflicts(&self) -> Vec<String> {
        let (tree, mut notes) = (self.tree(), Vec::new());
        let mut counts: BTreeMap<Reason, usize> = BTreeMap::new();
        for Skipped { row, record, id, field, reason } in self.skipped() {
            let (Some(record), Reason::Kept | Reason::Edited | Reason::EditedSinceCorrection) =
                (record, reason)
            else {
                continue;
            };
            let wanted = &self.wanted[row.0];
            let is_corrected =
                wanted.kind(field.stat) == Kind::Correction && !field.stat.is_rating();
            if !(is_corrected || reason == Reason::EditedSinceCorrection)
                || notes.len() == CONFLICTS_SHOWN
            {
                *counts.entry(reason).or_default() += 1;
                continue;
            }
            let held =
                tree.held(record, id).map_or("it is".into(), |held| held.plain().to_string());
            let ours = wanted
                .row
                .stats
                .value(field.stat)
                .map_or("ours".into(), |ours| ours.plain().to_string());
            let mut note = format!(
                "{}: {} stays at {held} ({}), and {ours} is not written, as {}",
                wanted.row,
                field.stat,
                tree.place(record, id).short(),
                reason.text()
            );
            let is_its = |keep: &&super::Keep| {
                keep.monster.id == wanted.row.id && keep.stats.contains(field.stat)
            };
            if let Some(keep) = self.keeps.iter().find(is_its) {
                note += &format!(
                    ". It is in {}; if that file is gone, delete its line in npcstat.lock",
                    keep.file.name
                );
            }
            notes.push(note);
        }
        for (reason, count) in counts {
            notes.push(format!("{} left as is: {}", counted(count, "value"), reason.text()));
        }
        notes
    }
}
