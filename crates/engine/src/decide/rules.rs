//! What one field should hold, going by the owner's value, the sources and the owner's decisions.
//!
//! | The owner's value | Is replaced with |
//! |---|---|
//! | Absent, or a placeholder | no consent, if it passes the test in `judge/unattended.rs` |
//! | Any other | a correction, an accepted finding, or `export --overwrite` |
//! | Kept, or ignored by the server's code | nothing |
//!
//! Nothing here looks at what an earlier run wrote. `exceptions.rs` does.

use super::offer::Offer;
use super::question::{Planner, Question};
use super::verdict::{Acceptance, Action, Verdict};
use super::{Reason, RowId};
use crate::lock::{Allowed, Source, Written};
use npcstat_core::stats::{Kind, Stat, Style, Tenths, Unit, Value};
use npcstat_servers::mapping::Write;

impl Planner<'_> {
    pub(super) fn decide(&self, question: Question<'_, '_>) -> Verdict {
        let mut verdict = self.wish(question).unwrap_or_else(Verdict::Owners);
        if let Some(reason) = self.obstacle(question, &verdict) {
            verdict = Verdict::Owners(reason);
        }
        // A new list hides the one that the record inherits, so it must repeat that one's values.
        match (&verdict, question.held, question.open.rows.first()) {
            (Verdict::Owners(_), Some(value), Some(&row)) if question.is_in_new_list => {
                Verdict::ours(Written::new(value, Kind::Fact, Source::Server), Action::Fill, row)
            }
            _ => verdict,
        }
    }

    /// Our value if it should be written, whatever may stand in its way.
    fn wish(&self, question: Question<'_, '_>) -> Result<Verdict, Reason> {
        let Question { open, field, .. } = question;
        if !self.is_read(question) {
            return Err(Reason::NotRead);
        }
        let &first_row = open.rows.first().ok_or(Reason::NotChosen)?;
        // A record that the owner asked for is added whole.
        let is_asked_for =
            open.record.is_none() && open.part == 0 && !self.tree().server().about.overlay;
        if self.survey.leaves_out(field.stat) && !is_asked_for && !question.is_in_new_list {
            return Err(Reason::NotChosen);
        }
        if (field.stat == Stat::Style || field.stat.is_trait())
            && question.holder.is_some()
            && question.held.is_none()
        {
            return Err(Reason::Scripted);
        }
        if open.kept.contains(field.stat) {
            return Err(Reason::Kept);
        }
        // A new record still needs some value there.
        if open.record.is_some()
            && open.rows.iter().all(|row| self.survey.setting(*row, field.stat).is_some())
        {
            return Err(Reason::SetInCode);
        }

        let mut reason = Reason::NoValue;
        if let Some((offer, row)) = self.best_offer(open, field) {
            let is_correction = offer.origin.kind == Kind::Correction;
            // The lock notes a correction that the file agrees with, so that a later hand edit outranks it.
            let agrees =
                is_correction && question.holder == open.record && question.holds(offer.value);
            reason = match (self.needless(question, offer, row), self.action(question, offer, row))
            {
                (needless, Ok(action)) if needless.is_none() || agrees => {
                    return Ok(Verdict::ours(self.written(question, offer, row), action, row));
                }
                (needless, action) => needless.or(action.err()).unwrap_or(reason),
            };
            // A correction outranks a conversion for another of the record's NPCs.
            if is_correction {
                return Err(reason);
            }
        }
        let acceptance = self.acceptance(question).ok_or(reason)?;
        let value = acceptance.converted.filter(|value| !question.holds(*value)).ok_or(reason)?;
        let converted = Written::new(value, Kind::Fact, Source::Conversion);
        Ok(Verdict::ours(
            Written { asked: acceptance.asked.clone(), ..converted },
            Action::Accept,
            first_row,
        ))
    }

    /// Whether a fight reads the field, or else a new record or a new list needs some value there.
    pub(super) fn is_read(&self, question: Question<'_, '_>) -> bool {
        let (tree, Question { open, id, field, .. }) = (self.tree(), question);
        if field.stat.is_trait()
            && !self.survey.looks_at(field.stat)
            && open.record.or(open.copy_of).is_some()
            && open.rows.iter().all(|row| self.wanted[row.0].kind(field.stat) != Kind::Correction)
        {
            return false;
        }
        let Some(record) = open.record else {
            let is_idle_hit = field.stat.is_hit()
                && match open.attacks_like {
                    Some(attacker) => tree[attacker].unused.contains(id),
                    None => {
                        open.fields(tree).any(|(other, own)| other < id && own.stat == field.stat)
                    }
                };
            return field.write != Write::Never && !is_idle_hit;
        };
        // A field that is idle in one style comes into use with another.
        let wakes = field.is_written() && !field.serves.is_empty() && open.changes_style;
        let completes_list = question.is_in_new_list && question.held.is_none();
        tree.is_used(record, id) || wakes || completes_list && field.write != Write::Never
    }

    fn acceptance(&self, question: Question<'_, '_>) -> Option<&Acceptance> {
        self.consents.accepted.get(&(question.open.record?, question.id))
    }

    pub(super) fn written(
        &self,
        question: Question<'_, '_>,
        offer: Offer<'_>,
        row: RowId,
    ) -> Written {
        let asked = match offer.origin.kind {
            Kind::Correction => Some(self.wanted[row.0].asked(offer.stat)),
            _ => self.acceptance(question).and_then(|acceptance| acceptance.asked.clone()),
        };
        Written {
            asked,
            ..Written::new(offer.value, offer.origin.kind, self.survey.sources.of(offer.origin))
        }
    }

    /// What writing an offer would be, or why it may not be written.
    fn action(
        &self,
        question: Question<'_, '_>,
        offer: Offer<'_>,
        row: RowId,
    ) -> Result<Action, Reason> {
        let (open, kind, wanted) = (question.open, offer.origin.kind, &self.wanted[row.0]);
        // A group's row would give a record one value, and leave the others to the template.
        if open.record.is_none() && wanted.is_left_out {
            return Err(Reason::LeftOut);
        }
        if kind == Kind::Correction {
            return Ok(if question.is_gap { Action::Fill } else { Action::Correct });
        }
        let was_allowed = |to| {
            let spot = open.record.zip(question.held);
            spot.is_some_and(|(record, was)| {
                self.survey.consent(record, question.id, was, to).is_some()
            })
        };
        // An export finds nothing wrong by itself, so it goes by the consents in the lock.
        let is_accepted = self.acceptance(question).is_some_and(|acceptance| acceptance.replaces)
            || self.survey.sources.is_table() && was_allowed(Allowed::Replace);
        let action = if question.is_gap {
            Action::Fill
        } else if self.survey.rolled_by_script(row).contains(question.field.stat) {
            return Err(Reason::RolledByScript);
        } else if is_accepted {
            Action::Accept
        } else if !kind.is_uncertain()
            && (self.consents.overwrite || was_allowed(Allowed::Overwrite))
        {
            Action::Correct
        } else {
            return Err(Reason::NeedsConsent);
        };

        let is_asked_for = action == Action::Accept || question.is_in_new_list;
        if wanted.is_left_out && !is_asked_for {
            return Err(Reason::LeftOut);
        }
        if action == Action::Fill
            && !question.is_in_new_list
            && (open.record.is_some() || open.part > 0)
            && let Some(reason) = self.withheld(row, question.field.stat)
        {
            return Err(reason);
        }
        // Without a source, the server's own wrong values are no longer doubted, and would come back.
        let sources = &self.survey.sources;
        if !sources.gone.is_empty() && !matches!(sources.of(offer.origin), Source::File(_)) {
            return Err(Reason::SourceGone);
        }
        Ok(action)
    }

    pub(super) fn hazard(&self, row: RowId, stat: Stat) -> Option<Reason> {
        let mut hazards = self.consents.withheld.get(row.0)?.iter();
        hazards.find(|(stats, _)| stats.contains(stat)).map(|(_, reason)| *reason)
    }

    /// Why a gap stays open, unless the owner has accepted its fill, now or earlier.
    fn withheld(&self, row: RowId, stat: Stat) -> Option<Reason> {
        let (reason, wanted) = (self.hazard(row, stat)?, &self.wanted[row.0]);
        let is_accepted = self.consents.takes_gaps && wanted.is_picked
            || self.survey.any_locked(row, wanted.row.id, |locked| locked.takes_gaps);
        (!is_accepted || !reason.needs_consent()).then_some(reason)
    }

    /// Why a value would change nothing that a fight could show, if that is so.
    fn needless(&self, question: Question<'_, '_>, offer: Offer<'_>, row: RowId) -> Option<Reason> {
        let Question { open, field, held, .. } = question;
        let (wanted, kind) = (&self.wanted[row.0], offer.origin.kind);
        // The cache comes before the default, and may have another value than a correction.
        let is_default = field.when_absent().is_some_and(|default| default.is_same(offer.value))
            && !(field.in_cache && kind >= Kind::Fact);
        let is_cached = field.in_cache && wanted.cached.contains(offer.stat);
        let Some(record) = open.record else {
            let goes_unsaid = is_default && field.path.list().is_none() && open.copy_of.is_none();
            return (goes_unsaid || is_cached).then_some(Reason::GivenElsewhere);
        };
        if question.is_in_new_list && held.is_none() {
            return None;
        }
        if question.holds(offer.value) {
            return Some(Reason::AlreadyRight);
        }
        let is_needless = match question.holder {
            _ if held.is_none() && is_default => true,
            _ if !question.is_gap || kind == Kind::Correction => false,
            None => is_cached,
            // A level of 1 is one that is not used, and so is a level of 0.
            Some(holder) if holder == record => {
                field.stat.is_level() && offer.value == Value::Number(Tenths::from_x1(1))
            }
            // A record with its parent's combat level is the same monster, unless a trusted source says otherwise.
            Some(holder) => {
                let level_of = |row: &RowId| self.wanted[row.0].row.combat_level();
                self.survey.rows(holder).first().map(level_of) == Some(level_of(&row))
                    && held.is_some_and(|value| !field.is_unset(value))
                    && (kind.is_uncertain() || kind == Kind::Fact)
            }
        };
        is_needless.then_some(Reason::GivenElsewhere)
    }

    /// What in the server keeps our value from being written.
    pub(super) fn obstacle(&self, question: Question<'_, '_>, verdict: &Verdict) -> Option<Reason> {
        let (tree, target, Question { open, id, field, .. }) =
            (self.tree(), verdict.target()?, question);
        let new = &target.written;
        let blocked = open.blocked.iter().find(|(stats, _)| stats.contains(field.stat));
        if let Some((_, reason)) = blocked.filter(|_| target.action == Action::Fill) {
            return Some(*reason);
        }
        let is_from_afar = new.value.styles().is_some_and(|styles| styles.main != Style::Melee);
        let has_projectile =
            open.record.or(open.copy_of).is_some_and(|record| tree[record].has_projectile);
        let is_in_other_unit =
            open.record.is_some_and(|record| self.consents.in_other_unit.contains(&record));
        let is_overruled = open.record.is_some_and(|record| {
            tree.yields_to_parent(record) && question.holder.is_some_and(|holder| holder != record)
        });
        let is_disputed =
            || self.is_disputed(question, new, target.row).then_some(Reason::SharedRecord);
        if question.holder == open.record && question.holds(new.value) {
            None
        } else if is_overruled {
            Some(Reason::ParentWins)
        } else if !field.can_hold(new.value) {
            Some(Reason::TooLarge)
        } else if !open.can_set(tree, id, field) {
            Some(Reason::OtherShape)
        } else if new.kind == Kind::Correction {
            is_disputed()
        } else if field.stat.unit() == Unit::Health && is_in_other_unit {
            Some(Reason::OtherUnit)
        } else if is_from_afar && field.projectile.is_some() && !has_projectile {
            Some(Reason::NoProjectile)
        } else if new.is_converted() {
            None
        } else {
            is_disputed()
        }
    }

    /// Whether another NPC of the record must not get this value. Guesses for one monster may
    /// differ, and a correction yields only to another correction.
    fn is_disputed(&self, question: Question<'_, '_>, new: &Written, row: RowId) -> bool {
        let level = self.wanted[row.0].row.combat_level();
        question.open.sharers.iter().any(|other| {
            let Some(offer) = self.offer(question.open, question.field, *other) else {
                return false;
            };
            let (kind, other_level) = (offer.origin.kind, self.wanted[other.0].row.combat_level());
            let yields = if new.kind == Kind::Correction {
                kind != Kind::Correction
            } else {
                let never_fights = other_level == Some(0) && level > Some(0);
                never_fights || other_level == level && (kind < new.kind || kind == Kind::Guess)
            };
            offer.value.plain() != new.value.plain() && !yields
        })
    }
}
