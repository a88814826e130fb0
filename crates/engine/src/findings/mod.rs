//! Which of a server's own values are wrong, and what that does to a fight.
//!
//! An [`Examination`] doubts values before anything is estimated, so that nothing is derived from
//! them. What a value should be then comes from the rest of the evidence.

mod case;
mod consent;
mod contradiction;
mod differs;
mod examination;
mod filler;
mod missing;
mod rule;
mod unit;

use std::collections::HashMap;

use rayon::prelude::*;

use crate::compare::values::with_value;
use crate::plan::{RowId, Survey, Wanted, offer};
use case::Judged;
pub(crate) use consent::consents;
pub use examination::Examination;
pub use missing::Roster;
use npcstat_core::formulas::{self, Rolls};
use npcstat_core::stats::{Kind, Origin, Stat, Value};
use npcstat_servers::servers::{FieldId, RecordId};
pub use rule::{Accept, Rule};

/// A guess that would change a fight by less than this is no better than the value that is there.
const LEAST_EFFECT_OF_A_GUESS: f64 = 1.1;

/// One wrong value of one monster.
#[derive(Debug, Clone)]
pub struct Wrong {
    /// The record that the loader uses for the monster, and the one that it takes the value from.
    pub record: RecordId,
    pub holder: RecordId,
    pub field: FieldId,
    pub stat: Stat,
    pub held: Value,
    pub expected: Value,
    /// Where `expected` comes from. A conversion has no source but the value itself.
    pub origin: Option<Origin>,
}

#[derive(Debug, Clone)]
pub enum Subject {
    Value(Wrong),
    NoRecord,
    /// Its record is another monster's too, and does not suit both.
    SharedRecord(RecordId),
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub rule: Rule,
    pub row: RowId,
    pub subject: Subject,
    /// Its fix is no guess.
    pub is_safe: bool,
    /// The factor by which a typical player's kill time, or the damage that they take, is off.
    pub effect: f64,
}

impl Finding {
    pub fn is_accepted(&self, accept: &[Accept]) -> bool {
        accept.iter().any(|word| word.covers(self))
    }

    pub fn wrong(&self) -> Option<&Wrong> {
        match &self.subject {
            Subject::Value(wrong) => Some(wrong),
            _ => None,
        }
    }
}

/// All that findings are made from.
pub struct Context<'a> {
    pub survey: &'a Survey,
    pub examination: &'a Examination,
    pub wanted: &'a [Wanted],
    pub rolls: Option<Rolls>,
    pub roster: &'a Roster,
}

impl Context<'_> {
    fn effect(&self, row: RowId, wrong: &Wrong) -> f64 {
        let right = &self.wanted[row.0].row.stats;
        formulas::effect(
            &with_value(right, wrong.stat, wrong.expected),
            &with_value(right, wrong.stat, wrong.held),
            self.rolls,
        )
    }

    /// The findings about one claim: that it is in another unit, and that it is wrong in any unit.
    fn about(
        &self,
        row: RowId,
        judged: &Judged,
        style: Option<npcstat_core::stats::Style>,
        findings: &mut Vec<Finding>,
    ) {
        let (claim, ledger, tree) = (judged.claim, &self.survey.ledger, self.survey.tree());
        let is_in_force = self.survey.rows(claim.record).contains(&row) && !claim.is_replaced;
        let is_theirs = ledger.standing_in_fight(claim.record, claim.field).is_a_persons()
            || self.survey.is_withdrawn(claim.record, claim.field);
        let (wanted, field) = (&self.wanted[row.0], tree.field(claim.record, claim.field));
        if !claim.is_used || !is_in_force || !is_theirs || wanted.kept.contains(field.stat) {
            return;
        }
        let offer = offer(tree.server(), Some(&tree[claim.record]), field, style, wanted);
        if offer.is_some_and(|offer| offer.origin.kind == Kind::Correction) {
            return;
        }
        let mut add = |rule, expected: Value, origin: Option<&Origin>| {
            let wrong = Wrong {
                record: claim.record,
                holder: claim.holder,
                field: claim.field,
                stat: claim.stat,
                held: claim.value,
                expected,
                origin: origin.cloned(),
            };
            let (effect, is_safe) =
                (self.effect(row, &wrong), origin.is_none_or(|origin| !origin.kind.is_uncertain()));
            let can_be_guessed = wanted.row.combat_level() <= Some(contradiction::HIGHEST_JUDGED);
            if is_safe
                || can_be_guessed && (effect >= LEAST_EFFECT_OF_A_GUESS || rule == Rule::Filler)
            {
                findings.push(Finding {
                    rule,
                    row,
                    subject: Subject::Value(wrong),
                    is_safe,
                    effect,
                });
            }
        };
        if judged.is_in_other_unit() {
            add(Rule::Unit, judged.value, None);
        }
        let Some(offer) = offer.filter(|offer| offer.value.plain() != judged.value.plain()) else {
            return;
        };
        let rule = if claim.stat.is_rating() {
            differs::of_rating(judged, offer.value, offer.origin.kind)
        } else {
            judged.doubt
        };
        if let Some(rule) = rule {
            add(rule, offer.value, Some(offer.origin));
        }
    }

    fn of_row(&self, row: RowId) -> Vec<Finding> {
        let mut findings = Vec::new();
        let missing = missing::find(self, row);
        let is_missing = missing.is_some();
        findings.extend(missing);
        let claims = self.examination.claims(row);
        let style =
            claims.iter().find_map(|judged| judged.value.styles()).map(|styles| styles.main);
        let has_wrong_style =
            claims.iter().any(|one| one.claim.stat == Stat::Style && one.doubt.is_some());
        for judged in claims {
            // This field's meaning depends on the style, so it cannot be judged while the style is wrong.
            let field = self.survey.tree().field(judged.claim.record, judged.claim.field);
            if has_wrong_style && !field.serves.is_empty() {
                continue;
            }
            // A shared record is judged only for the monster that it fits best.
            if !is_missing || self.survey.tree().file_of(judged.claim.record).part != 0 {
                self.about(row, judged, style, &mut findings);
            }
        }
        findings
    }

    /// Those of the chosen monsters, with the worst monster first.
    pub fn findings(&self) -> Vec<Finding> {
        let chosen =
            (0..self.wanted.len()).into_par_iter().filter(|row| self.wanted[*row].is_chosen);
        let mut findings: Vec<Finding> =
            chosen.flat_map_iter(|row| self.of_row(RowId(row))).collect();
        let mut worst: HashMap<RowId, f64> = HashMap::new();
        for finding in &findings {
            let effect = worst.entry(finding.row).or_insert(1.0);
            *effect = effect.max(finding.effect);
        }
        findings.sort_by(|a, b| {
            worst[&b.row]
                .total_cmp(&worst[&a.row])
                .then(a.row.cmp(&b.row))
                .then(b.effect.total_cmp(&a.effect))
        });
        findings
    }
}
