//! The one decision: what happens to a value, in an old record or a new one.
//!
//! | The server's value | Is replaced with |
//! |---|---|
//! | Absent, or a placeholder | no consent |
//! | What the lock says that we wrote | no consent, but never from a weaker source |
//! | Any other | a correction, an accepted finding, or `export --overwrite` |
//! | Changed by hand since we wrote it | a new decision about that very value |
//! | Kept | nothing, until the `keep` is removed |
//! | Ignored by the server's code | nothing |

use super::ledger::Standing;
use super::lock::{Source, State, Written};
use super::offer::Offer;
use super::target::{Present, Target};
use super::{Action, Planner, Reason, RowId, Step};
use npcstat_core::stats::{Kind, Stat, Style, Tenths, Unit, Value};
use npcstat_servers::servers::mapping::Write;
use npcstat_servers::servers::{Field, FieldId};

pub(super) enum Verdict {
    Write(Step),
    /// The file stays as it is, and the lock learns this source for its value.
    Confirm(Written),
    Skip(Reason),
}

/// What the user has allowed for one value, besides a correction.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Consent {
    None,
    /// `export --overwrite`: anything but a guess.
    Overwrite,
    /// Its finding is among those that `--accept` lists.
    ByRule,
    /// The user has seen this very value, and said to replace it.
    Seen,
}

/// The table at the top of this file. `is_new_decision` says that the correction or the consent is
/// not the one under which we wrote the value that a person then changed.
fn allowed(
    standing: Standing,
    offered: Kind,
    consent: Consent,
    is_new_decision: bool,
) -> Result<Action, Reason> {
    let is_guess = offered.is_uncertain();
    let is_decided = offered == Kind::Correction || consent == Consent::Seen;
    let overwrites = consent == Consent::Overwrite && !is_guess;
    match standing {
        Standing::Gap => Ok(Action::Fill),
        Standing::Edited if !is_decided => Err(Reason::Edited),
        Standing::Edited if !is_new_decision => Err(Reason::EditedSinceCorrection),
        _ if offered == Kind::Correction => Ok(Action::Correct),
        Standing::Persons | Standing::Edited => match consent {
            Consent::ByRule | Consent::Seen => Ok(Action::Accept),
            _ if overwrites => Ok(Action::Correct),
            _ => Err(Reason::NeedsConsent),
        },
        Standing::Ours(Some(kind)) if offered >= kind => Ok(Action::Refresh),
        // A value of unknown kind may be a true one, so only a guess is surely weaker.
        Standing::Ours(None) if !is_guess => Ok(Action::Refresh),
        Standing::Ours(_) if overwrites => Ok(Action::Correct),
        Standing::Ours(_) => Err(Reason::WeakerSource),
    }
}

/// One field of one record, as it is being decided.
struct Question<'q, 't> {
    target: &'q Target<'t>,
    id: FieldId,
    field: &'q Field,
    now: Present,
    /// It is a slot of a list that is being made, and would otherwise get a default.
    is_in_new_list: bool,
}

impl Question<'_, '_> {
    fn holds(&self, value: Value) -> bool {
        self.now.value.map(Value::plain) == Some(value.plain())
    }
}

impl Planner<'_> {
    /// Says what happens to one value.
    pub(super) fn decide(&self, target: &Target<'_>, id: FieldId, field: &Field) -> Verdict {
        let now = self.present(target, id);
        let is_in_new_list = target.is_in_new_list(self.tree, id, field);
        let question = Question { target, id, field, now, is_in_new_list };
        let mut verdict = self.wish(&question);
        if let Verdict::Write(step) = &verdict
            && let Some(reason) = self.obstacle(&question, step)
        {
            verdict = Verdict::Skip(reason);
        }
        // A new list hides the one that the record inherits, so it must repeat that one's values.
        match (verdict, now.value) {
            (Verdict::Skip(_), Some(value)) if is_in_new_list => {
                let copy = Written::new(value, Kind::Fact, Source::Server);
                let row = target.rows.first().copied();
                Verdict::Write(Step {
                    field: id,
                    action: Action::Fill,
                    row,
                    old: None,
                    new: Some(copy),
                })
            }
            (verdict, _) => verdict,
        }
    }

    /// What should happen, whatever may stand in its way.
    fn wish(&self, question: &Question<'_, '_>) -> Verdict {
        let Question { target, id, field, now, .. } = *question;
        if !self.is_read(question) {
            return Verdict::Skip(Reason::NotRead);
        }
        let Some(&first_row) = target.rows.first() else { return Verdict::Skip(Reason::NotChosen) };
        if field.stat == Stat::Style && now.holder.is_some() && now.value.is_none() {
            return Verdict::Skip(Reason::Scripted);
        }
        if target.kept.contains(field.stat) {
            return Verdict::Skip(Reason::Kept);
        }
        let is_in_code = |row: &RowId| self.survey.setting(*row, field.stat).is_some();
        // A new record still needs some value there.
        if target.record.is_some() && target.rows.iter().all(is_in_code) && !now.is_withdrawn {
            return Verdict::Skip(Reason::SetInCode);
        }
        let step = |action, row, new| {
            let old =
                target.record.or(target.copy_of).and_then(|record| self.tree.held(record, id));
            Verdict::Write(Step { field: id, action, row: Some(row), old, new })
        };

        let mut reason = Reason::NoValue;
        if let Some((offer, row)) = self.best_offer(target, field) {
            let written = self.written(
                question,
                offer.value,
                offer.origin.kind,
                self.sources.of(offer.origin),
            );
            let action = self.action(question, offer, row);
            let is_correction = offer.origin.kind == Kind::Correction;
            // A value from a lock without kinds that is what we would write has that source.
            let may_relabel = action.is_ok() || now.standing == Standing::Ours(None);
            let is_own = now.holder.is_some() && now.holder == target.record;
            let is_ours = matches!(now.standing, Standing::Ours(_)) || now.is_withdrawn;
            if is_own && question.holds(offer.value) && (is_correction || is_ours && may_relabel) {
                return Verdict::Confirm(written);
            }
            reason = match (self.needless(question, offer, row), action) {
                (None, Ok(action)) => return step(action, row, Some(written)),
                (Some(reason), _) | (None, Err(reason)) => reason,
            };
            // A correction outranks a conversion for another of the record's NPCs.
            if is_correction {
                return Verdict::Skip(reason);
            }
        }
        if let Some(value) = self.acceptance(question).and_then(|acceptance| acceptance.converted)
            && !question.holds(value)
        {
            let converted = self.written(question, value, Kind::Fact, Source::Conversion);
            let is_new_decision = self.is_new_decision(question, Kind::Fact, value);
            return match allowed(now.standing, Kind::Fact, self.consent(question), is_new_decision)
            {
                Ok(_) => step(Action::Accept, first_row, Some(converted)),
                Err(reason) => Verdict::Skip(reason),
            };
        }
        // A correction that is taken back leaves the field as it found it.
        if now.is_withdrawn { step(Action::Undo, first_row, None) } else { Verdict::Skip(reason) }
    }

    /// Whether a fight reads the field, or else a new record or a new list needs some value there.
    fn is_read(&self, question: &Question<'_, '_>) -> bool {
        let Question { target, id, field, now, .. } = *question;
        let Some(record) = target.record else {
            let is_idle_hit = field.stat.is_hit()
                && match target.attacks_like {
                    Some(attacker) => self.tree[attacker].unused.contains(id),
                    None => target
                        .fields(self.tree)
                        .any(|(other, own)| other < id && own.stat == field.stat),
                };
            return field.write != Write::Never && !is_idle_hit;
        };
        // A field that is idle in one style comes into use with another.
        let wakes = field.is_written() && !field.serves.is_empty() && target.changes_style;
        let completes_list = question.is_in_new_list && now.value.is_none();
        self.tree.is_used(record, id) || wakes || completes_list && field.write != Write::Never
    }

    fn acceptance(&self, question: &Question<'_, '_>) -> Option<&super::Acceptance> {
        self.consents.accepted.get(&(question.target.record?, question.id))
    }

    fn consent(&self, question: &Question<'_, '_>) -> Consent {
        match self.acceptance(question) {
            Some(acceptance) if acceptance.seen_in.is_some() => Consent::Seen,
            Some(_) => Consent::ByRule,
            None if self.consents.overwrite => Consent::Overwrite,
            None => Consent::None,
        }
    }

    /// A refreshed value remembers the consent under which we first wrote there.
    fn written(
        &self,
        question: &Question<'_, '_>,
        value: Value,
        kind: Kind,
        source: Source,
    ) -> Written {
        let entry =
            question.target.record.and_then(|record| self.survey.ledger.entry(record, question.id));
        let earlier =
            entry.filter(|entry| entry.state == State::Ours && !question.now.is_withdrawn);
        let seen_in = self.acceptance(question).and_then(|acceptance| acceptance.seen_in.as_ref());
        let accepted_in = match seen_in.map(|origin| self.sources.of(origin)) {
            // Tuning starts from the value that was accepted, and not from the one that this replaced.
            _ if kind == Kind::Correction => match &source {
                Source::File(input) if self.tunes_accepted_value(question) => Some(input.clone()),
                _ => None,
            },
            Some(Source::File(input)) => Some(input),
            _ => earlier.and_then(|entry| entry.written.accepted_in.clone()),
        };
        Written { accepted_in, ..Written::new(value, kind, source) }
    }

    fn tunes_accepted_value(&self, question: &Question<'_, '_>) -> bool {
        let Question { target, id, field, .. } = *question;
        let entry = target.record.and_then(|record| self.survey.ledger.entry(record, id));
        let was_accepted = entry.is_some_and(|entry| {
            let is_own =
                entry.written.kind != Some(Kind::Correction) || entry.written.accepted_in.is_some();
            is_own
                && entry.state == State::Ours
                && entry.was.is_some_and(|was| !field.is_unset(was))
        });
        target.rows.iter().any(|row| self.wanted[row.0].tuned.contains(field.stat))
            && (was_accepted || self.acceptance(question).is_some())
    }

    fn is_new_decision(&self, question: &Question<'_, '_>, offered: Kind, value: Value) -> bool {
        let record = question.target.record.or(question.target.copy_of);
        let Some(entry) = record.and_then(|record| self.survey.ledger.entry(record, question.id))
        else {
            return true;
        };
        if offered == Kind::Correction {
            entry.written.kind != Some(Kind::Correction)
                || question.field.stored(entry.written.value) != value.plain()
        } else {
            entry.written.accepted_in.is_none() || entry.was.is_none_or(|was| !question.holds(was))
        }
    }

    /// What writing an offer would be, or why it may not be written.
    fn action(
        &self,
        question: &Question<'_, '_>,
        offer: Offer<'_>,
        row: RowId,
    ) -> Result<Action, Reason> {
        let (target, standing, kind) = (question.target, question.now.standing, offer.origin.kind);
        // Consent to a change of unit is no consent to another value.
        let is_only_conversion =
            self.acceptance(question).is_some_and(|acceptance| !acceptance.replaces);
        let consent = if is_only_conversion { Consent::None } else { self.consent(question) };
        let is_rolled = self.survey.rolled_by_script(row).contains(question.field.stat);
        if is_rolled && standing.is_a_persons() && kind != Kind::Correction {
            return Err(Reason::RolledByScript);
        }
        let action =
            allowed(standing, kind, consent, self.is_new_decision(question, kind, offer.value))?;

        let wanted = &self.wanted[row.0];
        let is_asked_for = kind == Kind::Correction
            || matches!(consent, Consent::ByRule | Consent::Seen)
            || question.is_in_new_list
            || target.record.is_none() && wanted.is_corrected();
        if wanted.is_left_out && !is_asked_for {
            return Err(Reason::LeftOut);
        }
        // Without a source, the server's own wrong values are no longer doubted, and would come back.
        let is_from_a_file = matches!(self.sources.of(offer.origin), Source::File(_));
        let is_refreshed_guess = kind == Kind::Guess && action == Action::Refresh;
        if self.is_source_gone && !is_from_a_file
            || is_refreshed_guess && target.follows_lost_source
        {
            return Err(Reason::SourceGone);
        }
        if standing == Standing::Ours(Some(Kind::Known)) && !is_from_a_file {
            return Err(Reason::WeakerSource);
        }
        Ok(action)
    }

    /// Why a value would change nothing that a fight could show, if that is so.
    fn needless(
        &self,
        question: &Question<'_, '_>,
        offer: Offer<'_>,
        row: RowId,
    ) -> Option<Reason> {
        let Question { target, id, field, now, .. } = *question;
        let (wanted, kind) = (&self.wanted[row.0], offer.origin.kind);
        let is_default = field.when_absent().map(Value::plain) == Some(offer.value.plain());
        let is_cached = field.in_cache && wanted.cached.contains(offer.stat);
        let Some(record) = target.record else {
            let goes_unsaid = is_default && field.path.list().is_none() && target.copy_of.is_none();
            return (goes_unsaid || is_cached).then_some(Reason::GivenElsewhere);
        };
        if now.is_withdrawn || question.is_in_new_list && now.value.is_none() {
            return None;
        }
        if question.holds(offer.value) {
            return Some(Reason::AlreadyRight);
        }
        let is_needless = match now.holder {
            // A melee type is worth spelling out, where the server's default is another.
            _ if now.value.is_none() && is_default => {
                offer.value.styles().is_none_or(|styles| styles.melee_type.is_none())
            }
            _ if now.standing != Standing::Gap || kind == Kind::Correction => false,
            None => is_cached || kind.is_uncertain() && self.tree[record].implied.contains(id),
            // A level of 1 is one that is not used, and so is a level of 0.
            Some(holder) if holder == record => {
                field.stat.is_level() && offer.value == Value::Number(Tenths::from_x1(1))
            }
            // A record that inherits from a parent of the same combat level is the same monster, unless a trusted source says otherwise.
            Some(holder) => {
                let level_of = |row: &RowId| self.wanted[row.0].row.combat_level();
                self.survey.rows(holder).first().map(level_of) == Some(level_of(&row))
                    && now.value.is_some_and(|value| !field.is_unset(value))
                    && (kind.is_uncertain() || kind == Kind::Fact)
            }
        };
        is_needless.then_some(Reason::GivenElsewhere)
    }

    /// What in the server keeps a step from being made.
    fn obstacle(&self, question: &Question<'_, '_>, step: &Step) -> Option<Reason> {
        let Question { target, id, field, .. } = *question;
        let blocked = target.blocked.iter().find(|(stats, _)| stats.contains(field.stat));
        if let Some((_, reason)) =
            blocked.filter(|_| matches!(step.action, Action::Fill | Action::Undo))
        {
            return Some(*reason);
        }
        let model = target.record.or(target.copy_of);
        if model.is_some_and(|record| self.tree.file_of(record).is_read_only) {
            return Some(Reason::ReadOnly);
        }
        let (new, row) = (step.new.as_ref()?, step.row?);
        let is_from_afar = new.value.styles().is_some_and(|styles| styles.main != Style::Melee);
        let has_projectile = model.is_some_and(|record| self.tree[record].has_projectile);
        let is_in_other_unit =
            target.record.is_some_and(|record| self.consents.in_other_unit.contains(&record));
        let is_overruled = target.record.is_some_and(|record| {
            self.tree.yields_to_parent(record)
                && question.now.holder.is_some_and(|holder| holder != record)
        });
        if is_overruled {
            Some(Reason::ParentWins)
        } else if !field.can_hold(new.value) {
            Some(Reason::TooLarge)
        } else if !target.can_set(self.tree, id, field) {
            Some(Reason::OtherShape)
        } else if new.kind == Some(Kind::Correction) {
            self.is_disputed(target, field, new, row).then_some(Reason::SharedRecord)
        } else if field.stat.unit() == Unit::Health && is_in_other_unit {
            Some(Reason::OtherUnit)
        } else if is_from_afar && field.projectile.is_some() && !has_projectile {
            Some(Reason::NoProjectile)
        } else if !new.is_converted() && self.is_disputed(target, field, new, row) {
            Some(Reason::SharedRecord)
        } else {
            None
        }
    }

    /// Whether another NPC of the record must not get this value. Guesses for one monster may
    /// differ, and a correction yields only to another correction.
    fn is_disputed(&self, target: &Target<'_>, field: &Field, new: &Written, row: RowId) -> bool {
        let level = self.wanted[row.0].row.combat_level();
        target.sharers.iter().any(|other| {
            let Some(offer) = self.offer(target, field, *other) else { return false };
            let (kind, other_level) = (offer.origin.kind, self.wanted[other.0].row.combat_level());
            let yields = if new.kind == Some(Kind::Correction) {
                kind != Kind::Correction
            } else {
                let never_fights = other_level == Some(0) && level > Some(0);
                never_fights
                    || other_level == level && (Some(kind) < new.kind || kind == Kind::Guess)
            };
            offer.value.plain() != new.value.plain() && !yields
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Action::*;
    use super::*;

    const KINDS: [Kind; 5] = [Kind::Guess, Kind::Cache, Kind::Known, Kind::Fact, Kind::Correction];

    fn actions(standing: Standing, consent: Consent, is_new: bool) -> [Option<Action>; 5] {
        KINDS.map(|offered| allowed(standing, offered, consent, is_new).ok())
    }

    #[test]
    fn a_persons_value_needs_consent() {
        let with = |consent| actions(Standing::Persons, consent, true);
        assert_eq!(with(Consent::None), [None, None, None, None, Some(Correct)]);
        assert_eq!(
            with(Consent::Overwrite),
            [None, Some(Correct), Some(Correct), Some(Correct), Some(Correct)]
        );
        assert_eq!(
            with(Consent::ByRule),
            [Some(Accept), Some(Accept), Some(Accept), Some(Accept), Some(Correct)]
        );
    }

    #[test]
    fn a_hand_edit_yields_only_to_a_new_decision_about_it() {
        for consent in [Consent::None, Consent::Overwrite, Consent::ByRule] {
            let with = |is_new| actions(Standing::Edited, consent, is_new);
            assert_eq!(
                (with(true), with(false)),
                ([None, None, None, None, Some(Correct)], [None; 5])
            );
        }
        assert_eq!(actions(Standing::Edited, Consent::Seen, true)[0], Some(Accept));
        assert_eq!(actions(Standing::Edited, Consent::Seen, false), [None; 5]);
    }

    #[test]
    fn ours_is_never_refreshed_by_a_weaker_kind() {
        let over = |kind| {
            actions(Standing::Ours(kind), Consent::None, true).map(|action| action.is_some())
        };
        assert_eq!(over(Some(Kind::Guess)), [true; 5]);
        assert_eq!(over(Some(Kind::Known)), [false, false, true, true, true]);
        assert_eq!(over(Some(Kind::Correction)), [false, false, false, false, true]);
        assert_eq!(over(None), [false, true, true, true, true]);
    }
}
