//! What would change in a server's own files, and applying that and nothing else.

mod additions;
mod apply;
mod claims;
mod edit;
mod edit_record;
mod ledger;
pub(crate) mod lock;
mod obstacles;
mod offer;
mod planner;
mod rules;
mod sources;
mod survey;
mod undo;
mod wanted;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use crate::report::{Concern, Report, listed};
use crate::servers::{FieldId, RecordId, Tree};
use crate::stats::Value;
pub(crate) use additions::{Addition, Borrowed, NewRecord, can_add, can_split};
pub(crate) use apply::Applied;
pub(crate) use claims::Claim;
pub(crate) use ledger::{Ledger, Standing};
use lock::{Evidence, Written};
pub(crate) use offer::offer;
use planner::Planner;
pub(crate) use rules::Action;
pub(crate) use sources::Sources;
pub(crate) use survey::{IdsFrom, RowId, Survey};
pub(crate) use wanted::{Wanted, with_derived};

/// What the user has allowed, besides their corrections, and what must wait for that.
#[derive(Default)]
pub(crate) struct Consents {
    /// Any value of a person's may be replaced by one that is no guess.
    pub overwrite: bool,
    /// Values whose finding is accepted.
    pub accepted: HashSet<(RecordId, FieldId)>,
    /// Values to put into the right unit.
    pub converted: HashMap<(RecordId, FieldId), Value>,
    /// Records that keep health or a hit in another unit, beside which neither may be written.
    pub in_other_unit: HashSet<RecordId>,
    pub new_records: Vec<NewRecord>,
    /// Files that must stay as they are, as an export was pointed at others.
    pub closed: HashSet<PathBuf>,
}

/// One value that changes.
#[derive(Debug, Clone)]
pub(crate) struct Step {
    pub field: FieldId,
    pub action: Action,
    /// The row that it comes from. An undo needs none.
    pub row: Option<RowId>,
    /// What the fight gets now.
    pub old: Option<Value>,
    /// `None` takes a value of ours back.
    pub new: Option<Written>,
}

/// What becomes of one record.
#[derive(Debug, Clone, Default)]
pub(crate) struct Decision {
    pub steps: Vec<Step>,
    /// Values of ours that stay, and now have another source.
    relabelled: Vec<(FieldId, Written)>,
    /// The row that speaks for it.
    pub row: Option<RowId>,
    /// How many of its values are a person's, and stay.
    pub kept: usize,
    /// Fields that would be written but for something, with that reason.
    pub held_back: Vec<(FieldId, Obstacle)>,
    /// It is a record of ours, and goes.
    pub is_removed: bool,
    /// The NPCs that leave it for records of their own, and those that come back.
    gives: Vec<u32>,
    regains: Vec<u32>,
}

/// Why a value that has consent, or needs none, is not written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Obstacle {
    SharedRecord,
    OtherUnit,
    NoProjectile,
    LevelSet,
    TooLarge,
    CannotLand,
}

impl Obstacle {
    /// The line under which a plan counts all the records that it holds back.
    fn summary(self) -> String {
        format!("a record is not written in full, as {}", self.reason())
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::SharedRecord => {
                "it serves several NPCs that differ; --accept missing gives each its own"
            }
            Self::OtherUnit => {
                "its health or its hit looks ten times off; accept its finding (--accept unit, if many do), or correct or keep the value"
            }
            Self::NoProjectile => "it has no projectile, so an attack from afar would be invisible",
            Self::LevelSet => "the server needs all five levels",
            Self::TooLarge => "the server's field cannot hold the value",
            Self::CannotLand => "its attack rating is below 10, so no hit could land",
        }
    }
}

pub(crate) struct Plan {
    pub survey: Survey,
    /// Beside each row.
    pub wanted: Vec<Wanted>,
    /// Beside each record.
    pub decisions: Vec<Decision>,
    pub additions: Vec<Addition>,
    /// What the lock lists as its sources afterwards.
    evidence: Evidence,
    /// What the developer must know.
    pub notes: Vec<String>,
}

impl Plan {
    /// Works out every change, and writes nothing.
    pub fn new(
        survey: Survey,
        wanted: Vec<Wanted>,
        consents: &Consents,
        sources: &Sources,
        report: &mut Report,
    ) -> Self {
        let (evidence, gone) = sources.beside(&survey.ledger.lock.header.sources);
        let planner = Planner::new(&survey, &wanted, consents, sources, !gone.is_empty());
        let (mut decisions, additions) = (planner.decisions(report), planner.additions(report));
        for addition in &additions {
            if let Some(shared) = addition.split_from {
                decisions[shared.0].gives.push(addition.id);
            }
        }
        let mut notes = Vec::new();
        if !gone.is_empty() {
            notes.push(format!(
                "a source is gone: {}. Its values stay, and only what your other files say is written; give it again \
                 (--fetch restores downloads), or start afresh with --undo",
                listed(gone)
            ));
        }
        let mut plan = Self { survey, wanted, decisions, additions, evidence, notes };
        plan.finish(report);
        plan
    }

    fn finish(&mut self, report: &mut Report) {
        self.drop_what_cannot_be_edited(report);
        self.notes.extend(self.survey.ledger.parting());
        self.explain_obstacles(report);
        if self.steps().next().is_some() {
            self.notes.extend(self.tree().server().about.note.clone());
        }
    }

    /// One warning for each record and reason, which a plan counts as one line.
    fn explain_obstacles(&self, report: &mut Report) {
        let tree = self.tree();
        for (record, decision) in tree.ids().zip(&self.decisions) {
            let obstacles: BTreeSet<Obstacle> =
                decision.held_back.iter().map(|(_, obstacle)| *obstacle).collect();
            for obstacle in obstacles.into_iter().filter(|obstacle| *obstacle != Obstacle::TooLarge)
            {
                let held_back = decision.held_back.iter().filter(|(_, own)| *own == obstacle);
                let stats: BTreeSet<_> =
                    held_back.map(|(field, _)| tree.field(record, *field).stat).collect();
                let message = format!(
                    "{}: {} not written, as {}",
                    tree[record].identity.place,
                    listed(stats),
                    obstacle.reason()
                );
                let concern = if obstacle == Obstacle::SharedRecord {
                    Concern::SharedRecord
                } else {
                    Concern::HeldBack
                };
                report.add_about(concern, obstacle.summary(), message);
            }
        }
        for addition in self.additions.iter().filter(|addition| addition.lacks_projectile) {
            let reason = Obstacle::NoProjectile.reason();
            report.add_about(
                Concern::HeldBack,
                Obstacle::NoProjectile.summary(),
                format!(
                    "{}: its new record is for melee, as {reason}",
                    self.wanted[addition.row.0].row
                ),
            );
        }
    }

    pub fn tree(&self) -> &Tree {
        self.survey.tree()
    }

    pub fn decision(&self, record: RecordId) -> &Decision {
        &self.decisions[record.0]
    }

    /// Each with its part, and its record unless that is new.
    pub fn steps(&self) -> impl Iterator<Item = (usize, Option<RecordId>, &Step)> {
        let old = self.tree().ids().flat_map(|record| {
            let part = self.tree().file_of(record).part;
            self.decision(record).steps.iter().map(move |step| (part, Some(record), step))
        });
        let new = self
            .additions
            .iter()
            .flat_map(|addition| addition.steps.iter().map(|step| (addition.part, None, step)));
        old.chain(new)
    }

    /// How many rows that would be written have no record, and get none.
    pub fn rows_without_record(&self) -> usize {
        let added: HashSet<RowId> = self.additions.iter().map(|addition| addition.row).collect();
        let is_unserved = |row: &RowId| {
            self.wanted[row.0].is_selected()
                && self.survey.records(*row).is_empty()
                && !added.contains(row)
        };
        self.survey.all_rows().filter(is_unserved).count()
    }

    /// What a step leaves in its field.
    pub fn outcome(&self, record: Option<RecordId>, step: &Step) -> Option<Value> {
        match (&step.new, record) {
            (Some(written), _) => Some(written.value),
            (None, Some(record)) => self.survey.ledger.entry(record, step.field)?.was,
            (None, None) => None,
        }
    }

    /// The value that the fight will get.
    pub fn will_have(&self, record: RecordId, field: FieldId) -> Option<Value> {
        for layer in self.tree().layers(record) {
            let own = match self.decision(layer).steps.iter().find(|step| step.field == field) {
                Some(step) => self.outcome(Some(layer), step),
                None => self.tree()[layer].value(field),
            };
            if own.is_some() {
                return own;
            }
        }
        None
    }
}
