//! Telling the owner what a plan leaves unwritten, and what it cannot do for them.

use std::collections::BTreeMap;

use super::changes::Skipped;
use super::planned::Report;
use crate::decide::{Decision, Plan, Reason, RowId, When, with_derived};
use npcstat_core::formulas;
use npcstat_core::messages::{Concern, Diagnostics, counted, listed};
use npcstat_core::stats::{Kind, StatSet};

const CONFLICTS_SHOWN: usize = 5;
const SHARERS_SHOWN: usize = 3;

impl Plan {
    /// One warning for each reason why values of a record cannot be written.
    fn warn_of_obstacles(
        &self,
        part: usize,
        place: &dyn Fn() -> String,
        decision: &Decision,
        diagnostics: &mut Diagnostics,
    ) {
        let mut by_reason: BTreeMap<Reason, StatSet> = BTreeMap::new();
        for (id, reason) in decision.obstacles() {
            *by_reason.entry(reason).or_default() |= self.field(part, id).stat;
        }
        let wanted = decision.row.map(|row| &self.wanted[row.0]);
        for (reason, stats) in by_reason {
            let mut message =
                format!("{}: {} not written, as {}", place(), listed(stats.iter()), reason.text());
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
            diagnostics.add_about(
                concern,
                format!("a record is not written in full, as {}", reason.text()),
                message,
            );
        }
    }

    fn notes_on_undo(&self) -> Vec<String> {
        let (ledger, mut notes) = (&self.rewrite.ledger, Vec::new());
        let added = self
            .decided
            .additions
            .iter()
            .filter(|own| own.decision.is_picked)
            .filter_map(|own| own.existing);
        let edited = added.filter(|record| !ledger.is_as_added(*record)).count();
        if edited > 0 {
            notes.push(format!(
                "{} that npcstat added will stay, as they have been edited by hand",
                counted(edited, "record")
            ));
        }
        if !self.rewrite.keeps.is_empty() {
            notes.push("npcstat.lock stays, as it records what you said to keep".into());
        }
        notes
    }
}

impl Report {
    /// Says where a correction, or a `keep`, has no place in the server, or reaches other NPCs too.
    fn warn_of_corrections(&self, plan: &Plan, row: RowId, diagnostics: &mut Diagnostics) {
        let wanted = &plan.wanted[row.0];
        if wanted.kept.is_empty() && !wanted.is_corrected()
            || plan.decided.additions_of(row).any(|own| own.will_exist)
        {
            return;
        }
        if plan.survey.records(row).is_empty() && wanted.is_corrected() {
            let message = format!(
                "the corrections of {} are not written, as it has no record and none can be added",
                wanted.row
            );
            diagnostics.add(Concern::Unmatched, message);
        }
        let (original, mut held) =
            (&plan.survey.original, plan.values().of_row(row, When::Now).keys());
        for claim in plan
            .survey
            .records(row)
            .iter()
            .flat_map(|record| original.ledger.tree.contents(original.now(*record)))
        {
            held |= with_derived(
                StatSet::from(original.ledger.tree.field(claim.record, claim.field).stat)
                    | claim.stat,
            );
            if claim.stat.is_rating() {
                held |= formulas::level_behind(claim.stat, &wanted.row.stats);
            }
        }
        // A gap, or the lack of a record, can be kept too.
        let fields = plan.tree().server().fields().filter(|field| field.is_written());
        for field in fields {
            held |= with_derived(field.stat.into())
                | if field.stat.is_rating() {
                    formulas::level_behind(field.stat, &wanted.row.stats)
                } else {
                    field.stat
                };
        }
        let idle = wanted.said_to_keep - held;
        if !idle.is_empty() {
            let (stats, row) = (listed(idle.iter()), &wanted.row);
            diagnostics.add(
                Concern::Unmatched,
                format!(
                    "`keep` matches nothing for the {stats} of {row}: the server has no such value"
                ),
            );
        }
    }

    fn warn_of_shared_corrections(&self, plan: &Plan, diagnostics: &mut Diagnostics) {
        let is_correction = |step: &&crate::decide::Step| {
            step.origin.as_ref().is_some_and(|(kind, _)| *kind == Kind::Correction)
        };
        let mut rows: Vec<RowId> =
            plan.steps.iter().filter(is_correction).filter_map(|step| step.row).collect();
        rows.sort();
        rows.dedup();
        for row in rows.into_iter().filter(|row| plan.wanted[row.0].is_corrected()) {
            let mut others = self.sharers(&[row]);
            others.retain(|other| !plan.wanted[other.0].is_corrected());
            if !others.is_empty() {
                let names: Vec<String> = others
                    .iter()
                    .take(SHARERS_SHOWN)
                    .map(|other| self.row(*other).to_string())
                    .collect();
                let more = if others.len() > names.len() {
                    format!(" and {} more", others.len() - names.len())
                } else {
                    String::new()
                };
                let message = format!(
                    "the corrections of {} also change {}{more}, which share its record",
                    self.row(row),
                    names.join(", ")
                );
                diagnostics.add(Concern::Server, message);
            }
        }
    }

    /// Warns of all that is due and cannot be written. Only a command that can write needs this.
    pub fn warn_of_unwritten(&self, diagnostics: &mut Diagnostics) {
        let Some(plan) = self.plan() else { return };
        for (part, record, decision) in plan.picked_decisions() {
            let place = || match (record, decision.row) {
                (Some(record), _) => plan.rewrite.ledger.tree[record].identity.place.to_string(),
                (None, row) => format!(
                    "the new record of {}",
                    row.map(|row| self.row(row).to_string()).unwrap_or_default()
                ),
            };
            plan.warn_of_obstacles(part, &place, decision, diagnostics);
        }
    }

    /// The corrections that are not written because of another word of the user's, and a count of
    /// the other values that stay by their word.
    fn conflicts(&self, plan: &Plan) -> Vec<String> {
        let (mut notes, mut counts) = (Vec::new(), BTreeMap::<Reason, usize>::new());
        for Skipped { row, stat, reason, held, place } in self.skipped() {
            let (Some(place), Reason::Kept | Reason::Edited | Reason::EditedSinceCorrection) =
                (place, reason)
            else {
                continue;
            };
            let wanted = &plan.wanted[row.0];
            let is_corrected = wanted.kind(stat) == Kind::Correction && !stat.is_rating();
            if !(is_corrected || reason == Reason::EditedSinceCorrection)
                || notes.len() == CONFLICTS_SHOWN
            {
                *counts.entry(reason).or_default() += 1;
                continue;
            }
            let held = held.map_or("it is".into(), |held| held.plain().to_string());
            let ours =
                wanted.row.stats.value(stat).map_or("ours".into(), |ours| ours.plain().to_string());
            let mut note = format!(
                "{}: {stat} stays at {held} ({}), and {ours} is not written, as {}",
                wanted.row,
                place.short(),
                reason.text()
            );
            if let Some(keep) = plan
                .rewrite
                .keeps
                .iter()
                .find(|keep| keep.monster.id == wanted.row.id && keep.stats.contains(stat))
            {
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

    fn notes_on_monsters(&self, plan: &Plan) -> Vec<String> {
        let mut notes = Vec::new();
        if !plan.survey.sources.gone.is_empty() {
            notes.push(format!(
        "a source is gone: {}. Its values stay, and only what your other files say is written; give it again, \
         or start afresh with --undo",
        listed(&plan.survey.sources.gone)
    ));
        }
        let is_partly_scripted = |row: &RowId| {
            plan.survey
                .script(*row)
                .is_some_and(|script| script.follows_file && script.hit.value.is_some())
        };
        let scripted: Vec<RowId> = self.chosen().filter(is_partly_scripted).collect();
        if let Some(first) = scripted.first() {
            let (count, first) = (counted(scripted.len(), "monster"), self.row(*first));
            notes.push(format!(
                "scripts use the file's max hit for only some attacks of {count}, such as {first}"
            ));
        }
        let unsure: Vec<_> =
            self.chosen().filter_map(|row| Some((row, plan.survey.unsure_note(row)?))).collect();
        if let [(row, note), others @ ..] = &unsure[..] {
            let more = if others.is_empty() {
                String::new()
            } else {
                format!(" (and {} more)", others.len())
            };
            notes.push(format!("{}{more}: {note}", self.row(*row)));
        }
        let is_written =
            |row: &RowId| plan.wanted[row.0].is_chosen() && !plan.wanted[row.0].is_left_out;
        let idle = plan
            .tree()
            .ids()
            .filter(|record| {
                plan.tree()[*record].never_attacks
                    && plan.survey.rows(*record).iter().any(is_written)
            })
            .count();
        if idle > 0 {
            notes.push(format!(
                "{} never attack, so they get only health and defence",
                counted(idle, "monster")
            ));
        }
        for row in self.chosen().filter(|row| plan.wanted[row.0].is_new && self.gets_record(*row)) {
            let styles = self.row(row).stats.styles().into_iter().flat_map(|styles| styles.iter());
            let from_afar =
                listed(styles.filter(|style| *style != npcstat_core::stats::Style::Melee));
            let projectile = if from_afar.is_empty() {
                from_afar
            } else {
                format!(" give it a projectile and a script for its {from_afar} attacks,")
            };
            notes.push(format!("{} is new. Left to do: add it to the cache, give its record animations,{projectile} and spawn it", self.row(row)));
        }
        notes
    }

    /// Adds the notes on the plan, and warns of corrections that do not do what they seem to.
    pub(crate) fn explain(&mut self, diagnostics: &mut Diagnostics) {
        let Some(plan) = self.plan() else { return };
        let mut notes =
            if plan.is_undo() { plan.notes_on_undo() } else { self.notes_on_monsters(plan) };
        notes.extend(plan.rewrite.ledger.notes());
        notes.extend(self.conflicts(plan));
        notes.extend(plan.tree().server().about.note.clone().filter(|_| !plan.steps.is_empty()));
        for row in self.chosen() {
            self.warn_of_corrections(plan, row, diagnostics);
        }
        self.warn_of_shared_corrections(plan, diagnostics);
        self.notes.append(&mut notes);
    }
}
