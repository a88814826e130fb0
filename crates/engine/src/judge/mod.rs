//! Which of a server's own values are wrong, and what that does to a fight.
//!
//! An [`Examination`] doubts values before anything is estimated, so that nothing is derived from
//! them. What a value should be then comes from the rest of the evidence.

mod case;
mod consent;
mod contradiction;
mod custom;
mod differs;
mod examination;
mod filler;
mod intent;
mod missing;
mod rule;
mod scaling;
mod unattended;
mod unit;

use rayon::prelude::*;

use crate::compare::values::{agrees, with_value};
use crate::decide::{RowId, Survey, Wanted, offer};
use case::Judged;
pub use consent::Flags;
pub use custom::Signs;
pub use examination::Examination;
pub use intent::{Custom, Intent};
pub use missing::Roster;
use npcstat_core::formulas::{self, FightRules};
use npcstat_core::oddness::limits;
use npcstat_core::stats::Tenths;
use npcstat_core::stats::{Kind, Origin, Stat, StatSet, Style, Value};
use npcstat_servers::{FieldId, RecordId};
pub use rule::{Accept, Rule};
pub use scaling::Scaling;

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
    /// `held` is what the owner made of a value that we wrote.
    pub is_hand_edit: bool,
}

impl Wrong {
    pub fn is_guess(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.kind.is_uncertain())
    }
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
    /// Nobody chose the value, and its fix is no guess.
    pub is_safe: bool,
    /// It is about a monster that somebody designed.
    pub is_custom: bool,
    /// The factor by which a typical player's kill time, or the damage that they take, is off.
    pub effect: f64,
}

impl Finding {
    pub fn wrong(&self) -> Option<&Wrong> {
        self.subject.wrong()
    }
}

impl Subject {
    pub fn wrong(&self) -> Option<&Wrong> {
        match self {
            Subject::Value(wrong) => Some(wrong),
            _ => None,
        }
    }
}

/// Whether a converted value is the real game's, give or take a wiki's rounding.
fn is_real(converted: Value, real: Value, kind: Kind) -> bool {
    let is_near = |(own, real): (Tenths, Tenths)| {
        10 * own.x10().abs_diff(real.x10()) <= real.x10().unsigned_abs()
    };
    // A value that only repeats the server's own is no second source.
    !kind.is_uncertain()
        && kind != Kind::Fact
        && converted.number().zip(real.number()).is_some_and(is_near)
}

/// Bosses often share a round and high rating, which somebody picked to make them hard.
fn is_picked_rating(wrong: &Wrong) -> bool {
    wrong.stat.is_rating()
        && wrong.held.number().is_some_and(|held| held.x1() >= 100 && held.x1() % 50 == 0)
}

/// A record's health and hit are in one unit, so the hit is converted if the health is, and only then.
fn convert_hit_with_health(findings: &mut [Finding]) {
    let is_about = |finding: &Finding, test: fn(Stat) -> bool| {
        finding.wrong().is_some_and(|wrong| test(wrong.stat))
    };
    let of_health =
        || findings.iter().filter(|finding| is_about(finding, |stat| stat == Stat::Hitpoints));
    if of_health().any(|finding| finding.rule != Rule::Differs) {
        let is_safe = of_health().any(|finding| finding.is_safe);
        for hit in findings
            .iter_mut()
            .filter(|finding| finding.rule == Rule::Unit && is_about(finding, Stat::is_hit))
        {
            hit.is_safe = is_safe;
        }
    }
}

/// All that findings are made from.
pub struct Context<'a> {
    pub survey: &'a Survey,
    pub examination: &'a Examination,
    pub wanted: &'a [Wanted],
    pub rules: FightRules,
    pub roster: &'a Roster,
}

impl Context<'_> {
    fn effect(&self, row: RowId, wrong: &Wrong) -> f64 {
        let right = &self.wanted[row.0].row.stats;
        formulas::effect(
            &with_value(right, wrong.stat, wrong.expected),
            &with_value(right, wrong.stat, wrong.held),
            self.rules,
        )
    }

    /// The findings about one claim: that it is in another unit, and that it is wrong in any unit.
    fn about(
        &self,
        row: RowId,
        judged: &Judged,
        style: Option<Style>,
        is_hand_edit: bool,
        findings: &mut Vec<Finding>,
    ) {
        let (claim, tree) = (judged.claim, self.survey.tree());
        let (wanted, field) = (&self.wanted[row.0], tree.field(claim.record, claim.field));
        if !claim.is_used
            || judged.is_ignored
            || !self.survey.looks_at(claim.stat)
            || wanted.kept.contains(field.stat)
        {
            return;
        }
        if self.survey.rolled_by_script(row).contains(claim.stat) {
            return;
        }
        let offer = offer(tree.server(), Some(&tree[claim.record]), field, style, wanted);
        if offer.is_some_and(|offer| offer.origin.kind == Kind::Correction) && !claim.is_in_code {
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
                is_hand_edit,
            };
            let (effect, intent) = (self.effect(row, &wrong), self.examination.intents[row.0]);
            let is_sure = origin.is_none_or(|origin| !origin.kind.is_uncertain());
            let can_be_guessed = wanted.row.combat_level() <= Some(limits::HIGHEST_JUDGED);
            let is_worth_a_guess =
                can_be_guessed && (effect >= LEAST_EFFECT_OF_A_GUESS || rule == Rule::Filler);
            // Values that a family inherits from one record were chosen for it.
            let is_its_own =
                tree[claim.record].cell(claim.field).is_some() && !tree[claim.record].is_parent;
            let is_safe = !intent.is_changed
                && !claim.stat.is_trait()
                && is_its_own
                && !is_hand_edit
                && !claim.is_in_code
                && match rule {
                    Rule::Filler => is_sure && !is_picked_rating(&wrong),
                    Rule::Unit => {
                        offer.is_some_and(|offer| is_real(expected, offer.value, offer.origin.kind))
                    }
                    _ => false,
                };
            if is_sure || is_worth_a_guess {
                // That a fork has changed a record does not make its filler a design.
                let is_custom = intent
                    .custom
                    .is_some_and(|why| why != Custom::ChangedFromBase || rule != Rule::Filler);
                let subject = Subject::Value(wrong);
                findings.push(Finding { rule, row, subject, is_safe, is_custom, effect });
            }
        };
        if judged.is_in_other_unit {
            add(Rule::Unit, judged.value, None);
        }
        let Some(offer) = offer.filter(|offer| !offer.value.is_same(judged.value)) else {
            return;
        };
        let rule = if claim.stat.is_rating() {
            differs::of_rating(judged, offer.value, offer.origin.kind)
        } else {
            judged.doubt()
        };
        if let Some(rule) = rule {
            add(rule, offer.value, Some(offer.origin));
        }
    }

    /// A hand edit is no evidence, so it is judged only against the value that we would write.
    fn hand_edits(&self, row: RowId) -> Vec<Judged> {
        let (original, tree, ours) =
            (&self.survey.original, self.survey.tree(), &self.wanted[row.0]);
        let mut edits = Vec::new();
        for &record in self.survey.records(row) {
            let edit_of = |field| original.ledger.hand_edit(original.now(record), field);
            if tree.fields_of(record).all(|(field, _)| edit_of(field).is_none()) {
                continue;
            }
            let claims = tree.claims_by(record, |field| {
                Some((record, edit_of(field).or(tree.held(record, field))?))
            });
            let line = tree.stats_of(&claims);
            for claim in claims.into_iter().filter(|claim| edit_of(claim.field).is_some()) {
                let (stat, mut judged) = (claim.stat, Judged::new(claim));
                if stat.is_rating() || ours.kind(stat).is_uncertain() {
                    judged.contradicts = !stat.is_rating()
                        && contradiction::is_far(stat, claim.value, ours.row.stats.value(stat));
                } else {
                    judged.differs =
                        agrees(stat, claim.value, &line, &ours.row.stats) == Some(false);
                }
                edits.push(judged);
            }
        }
        edits
    }

    fn test_safe_fixes(&self, row: RowId, findings: &mut [Finding]) {
        let safe: StatSet = findings
            .iter()
            .filter(|finding| finding.is_safe)
            .filter_map(|finding| Some(finding.wrong()?.stat))
            .collect();
        if safe.is_empty() {
            return;
        }
        // A hit is converted with its health, so it does not stay as it is.
        let is_converted = findings.iter().any(|finding| {
            finding.rule == Rule::Unit && finding.wrong().is_some_and(|wrong| wrong.stat.is_hit())
        });
        let hazards = self.hazards(row, |claim| {
            safe.contains(claim.stat)
                || is_converted && claim.stat.is_hit() && safe.contains(Stat::Hitpoints)
        });
        for finding in findings {
            if finding
                .wrong()
                .is_some_and(|wrong| hazards.iter().any(|(stats, _)| stats.contains(wrong.stat)))
            {
                finding.is_safe = false;
            }
        }
    }

    fn of_row(&self, row: RowId) -> Vec<Finding> {
        let mut findings = Vec::new();
        let missing = missing::find(self, row);
        let is_missing = missing.is_some()
            || self.survey.tree().server().about.overlay
                && self.examination.crowded_out(row).is_some();
        findings.extend(missing);
        let claims = self.examination.claims(row);
        let style =
            claims.iter().find_map(|judged| judged.value.styles()).map(|styles| styles.main);
        let has_wrong_style =
            claims.iter().any(|one| one.claim.stat == Stat::Style && one.doubt().is_some());
        for judged in claims {
            // This field's meaning depends on the style, so it cannot be judged while the style is wrong.
            let field = self.survey.tree().field(judged.claim.record, judged.claim.field);
            if has_wrong_style && !field.serves.is_empty() {
                continue;
            }
            // A shared record is judged only for the monster that it fits best.
            if !is_missing || self.survey.tree().file_of(judged.claim.record).part != 0 {
                self.about(row, judged, style, false, &mut findings);
            }
        }
        for judged in self.hand_edits(row) {
            self.about(row, &judged, style, true, &mut findings);
        }
        self.test_safe_fixes(row, &mut findings);
        convert_hit_with_health(&mut findings);
        findings
    }

    /// Those of all the monsters that fight, whatever the filters, in the order of the rows.
    pub fn findings(&self) -> Vec<Finding> {
        let rows = (0..self.wanted.len()).into_par_iter().filter(|row| self.wanted[*row].fights);
        rows.flat_map_iter(|row| self.of_row(RowId(row))).collect()
    }
}
