//! Where an earlier run still counts. Each exception keeps a value that a first run would not write:
//!
//! - A hand edit of a value of ours stays until the owner makes a new decision about that value.
//! - A value whose source is out of reach stays until that source, or one as good, is there.
//! - So does all that a `keep`, a filter or `--grade` leaves alone.

use super::difference::changes_text;
use super::question::{OpenRecord, Pass, Planner, Question};
use super::verdict::{Action, Decision, Verdict};
use super::{Reason, RowId};
use crate::lock::{Entry, Source, State, Written, migrate, value_of};
use npcstat_core::stats::{Grade, Kind, Value};
use npcstat_servers::RecordId;

impl Planner<'_> {
    /// Whether this run has all that gave an earlier value, so that it may decide anew.
    fn is_in_reach(&self, question: Question<'_, '_>, earlier: &Written) -> bool {
        let sources = &self.survey.sources;
        if sources.is_table() || question.field.stat.is_rating() && !self.has_rolls {
            return false;
        }
        match &earlier.source {
            Source::File(file) => {
                sources.has(file) && (sources.gone.is_empty() || earlier.kind == Kind::Correction)
            }
            Source::Estimate if self.rests_on_lost_file(question.open) => false,
            _ => sources.gone.is_empty(),
        }
    }

    /// Whether the record's guesses were made from a value whose file is gone, and for which no other is as good.
    fn rests_on_lost_file(&self, open: &OpenRecord<'_>) -> bool {
        let (original, sources) = (&self.survey.original, &self.survey.sources);
        let first = open.sharers.first().and_then(|row| self.survey.records(*row).first());
        let mut records = open.now.into_iter().chain(first.map(|record| original.now(*record)));
        records.any(|record| {
            original.ledger.locked(record).entries.iter().any(|entry| {
                let is_matched =
                    |row: &RowId| self.wanted[row.0].kind(entry.stat) >= entry.written.kind;
                matches!(&entry.written.source, Source::File(file) if !sources.has(file))
                    && entry.state == State::Ours
                    && !open.rows.iter().any(is_matched)
            })
        })
    }

    /// Whether a value may take the place of one whose source is out of reach.
    fn is_as_good(&self, new: &Written, earlier: &Written, open: &OpenRecord<'_>) -> bool {
        let is_from_a_file = matches!(new.source, Source::File(_));
        match new.kind {
            _ if new.is_converted() => false,
            _ if self.consents.overwrite && !new.kind.is_uncertain() => true,
            Kind::Guess => earlier.kind == Kind::Guess && !self.rests_on_lost_file(open),
            kind => kind >= earlier.kind && (is_from_a_file || earlier.kind != Kind::Known),
        }
    }

    fn beside_earlier_value(
        &self,
        question: Question<'_, '_>,
        earlier: &Written,
        verdict: Verdict,
    ) -> Verdict {
        let is_tuning_at_hand = self.is_in_reach(question, earlier);
        let (base, row) =
            (earlier.base.as_deref().filter(|_| is_tuning_at_hand), question.open.sharers.first());
        let earlier = base.unwrap_or(earlier);
        if self.is_in_reach(question, earlier)
            || verdict
                .target()
                .is_some_and(|new| self.is_as_good(&new.written, earlier, question.open))
        {
            return verdict;
        }
        if let (Some(base), Some(&row)) = (base, row) {
            return Verdict::ours(base.clone(), Action::Refresh, row);
        }
        let offer =
            self.best_offer(question.open, question.field).map(|(offer, _)| offer.value.plain());
        Verdict::AsItIs(match verdict.reason() {
            Some(reason @ (Reason::NotRead | Reason::NotChosen | Reason::NoValue)) => reason,
            _ if offer == Some(earlier.value) => Reason::AlreadyRight,
            _ if earlier.kind == Kind::Guess || !self.survey.sources.gone.is_empty() => {
                Reason::SourceGone
            }
            _ => Reason::WeakerSource,
        })
    }

    /// What the owner has decided for a value that they edited: a correction, or consent to replace the edit.
    fn decided(&self, question: Question<'_, '_>) -> Option<Verdict> {
        let (open, id) = (question.open, question.id);
        let (offer, row) =
            self.best_offer(open, question.field).filter(|_| self.is_read(question))?;
        let mut written = self.written(question, offer, row);
        if offer.origin.kind != Kind::Correction {
            written.asked = Some(self.consents.accepted_edits.get(&(open.record?, id))?.clone());
        }
        let action =
            if written.kind == Kind::Correction { Action::Correct } else { Action::Accept };
        Some(Verdict::ours(written, action, row))
    }

    fn beside_hand_edit(&self, question: Question<'_, '_>, entry: &Entry, edit: Value) -> Verdict {
        let Some(decided) = self.decided(question) else {
            let offer =
                self.best_offer(question.open, question.field).filter(|_| self.is_read(question));
            let verdict = Verdict::HandEdit(
                edit,
                match offer {
                    Some((offer, _)) if offer.value.plain() != edit.plain() => Reason::Edited,
                    Some(_) => Reason::AlreadyRight,
                    None => Reason::NoValue,
                },
            );
            let stays = entry.state == State::Ours && !self.is_in_reach(question, &entry.written);
            return if stays { Verdict::AsItIs(Reason::SourceGone) } else { verdict };
        };
        let is_old_decision = decided.target().is_some_and(|target| {
            let (Some(earlier), Some(asked)) = (&entry.written.asked, &target.written.asked) else {
                return false;
            };
            let is_tuned = self.wanted[target.row.0].tuned().contains(question.field.stat);
            entry.state == State::Edited
                && (earlier == asked || migrate::may_mean(earlier, asked, is_tuned))
        });
        match self.obstacle(question, &decided) {
            _ if is_old_decision
                && decided
                    .target()
                    .is_some_and(|own| own.written.value.plain() == edit.plain()) =>
            {
                Verdict::HandEdit(edit, Reason::AlreadyRight)
            }
            _ if is_old_decision => Verdict::HandEdit(edit, Reason::EditedSinceCorrection),
            Some(reason) => Verdict::HandEdit(edit, reason),
            None => decided,
        }
    }

    /// `now` is the record that has the lock's entries.
    fn with_exception(
        &self,
        question: Question<'_, '_>,
        now: RecordId,
        verdict: Verdict,
    ) -> Verdict {
        let (ledger, Question { open, id, field, .. }) = (&self.survey.original.ledger, question);
        let Some(entry) = ledger.entry(now, id) else { return verdict };
        let mut edit = ledger.hand_edit(now, id);
        if open.now.is_none() && entry.state == State::Ours {
            return verdict;
        }
        if self.pass == Pass::Undo {
            return match edit {
                _ if entry.state == State::Edited => Verdict::AsItIs(Reason::NotChosen),
                Some(edit) => Verdict::HandEdit(edit, Reason::NotChosen),
                None => verdict,
            };
        }
        if open.kept.contains(field.stat) {
            return Verdict::AsItIs(Reason::Kept);
        }
        // A trait that was accepted under `--field` is not judged again without it.
        if field.stat.is_trait()
            && verdict.reason() == Some(Reason::NotRead)
            && entry.written.kind != Kind::Correction
        {
            return Verdict::AsItIs(Reason::NotRead);
        }

        // An edit of a tuned value must not move the other values that the same tuning gives.
        let is_its_tuning = |row: &RowId| {
            self.wanted[row.0].tunings.iter().any(|own| Some(own) == entry.written.asked.as_ref())
        };
        let looks_beneath = self.pass == Pass::Base && open.rows.iter().any(is_its_tuning);
        if looks_beneath {
            edit = entry.edit.as_ref().and_then(|text| value_of(field, text));
        }
        let is_other_grade = |row: &RowId| {
            self.wanted[row.0].is_left_out && self.wanted[row.0].grade != Some(Grade::Doubtful)
        };
        match edit {
            Some(edit) => self.beside_hand_edit(question, entry, edit),
            None if entry.state == State::Edited && !looks_beneath => {
                Verdict::AsItIs(Reason::Edited)
            }
            None if verdict.target().is_none() && open.sharers.iter().any(is_other_grade) => {
                Verdict::AsItIs(Reason::LeftOut)
            }
            None => self.beside_earlier_value(question, &entry.written, verdict),
        }
    }

    /// Changes the verdicts of a first run where an earlier one still counts.
    pub(super) fn make_exceptions(&self, open: &OpenRecord<'_>, decision: &mut Decision) {
        let (original, tree) = (&self.survey.original, self.tree());
        let Some(now) = open.now.or(open.copy_of.map(|shared| original.now(shared))) else {
            return;
        };
        if !decision.is_picked && open.now.is_some() {
            return decision.verdicts.fill(Verdict::AsItIs(Reason::NotChosen));
        }
        let ledger = &original.ledger;
        if !ledger.locked(now).entries.is_empty() {
            for ((id, field), verdict) in open.fields(tree).zip(&mut decision.verdicts) {
                let first = std::mem::replace(verdict, Verdict::AsItIs(Reason::NotChosen));
                *verdict = self.with_exception(self.question(open, id, field), now, first);
            }
        }

        // A set of levels would break the loader with only some of them taken out.
        let is_our_level = |id| {
            ledger
                .entry(now, id)
                .is_some_and(|entry| entry.stat.is_level() && entry.old_text.is_none())
        };
        let stays =
            |(id, _)| is_our_level(id) && !matches!(decision.verdict(id), Verdict::Owners(_));
        let keeps_levels =
            tree.server().about.level_sets && open.now.is_some() && open.fields(tree).any(stays);
        for ((id, field), verdict) in open.fields(tree).zip(&mut decision.verdicts) {
            if let (Verdict::Owners(reason), true) = (&verdict, keeps_levels && is_our_level(id)) {
                *verdict = Verdict::AsItIs(*reason);
            }
            if open.now.is_some()
                && self.survey.leaves_out(field.stat)
                && ledger.entry(now, id).is_some()
            {
                *verdict = Verdict::AsItIs(Reason::NotChosen);
            }
            if ledger.tree.file_of(now).is_read_only && changes_text(ledger, now, id, verdict) {
                *verdict = Verdict::AsItIs(Reason::ReadOnly);
            }
        }
    }
}
