//! What would change in a server's own files, and applying that and nothing else.

mod additions;
mod apply;
mod claims;
mod decide;
mod diff;
mod digests;
mod edit;
mod edit_record;
mod explain;
mod in_code;
mod ledger;
pub mod lock;
mod offer;
mod pairing;
mod planner;
mod read_back;
mod reason;
mod settle;
mod sources;
mod survey;
mod target;
mod undo;
mod wanted;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use additions::can_split;
pub use additions::{Addition, Borrowed, NewRecord};
pub(crate) use apply::{recover, recover_above};
pub use claims::Claim;
pub use ledger::{Ledger, Standing};
use lock::{InputNames, Keep, Written};
use npcstat_core::report::{Report, listed};
use npcstat_core::stats::{Origin, StatSet, Value};
use npcstat_servers::servers::{FieldId, RecordId, Tree};
pub(crate) use offer::offer;
pub use reason::Reason;
pub use sources::Sources;
pub use survey::{IdsFrom, RowId, Survey};
pub use wanted::{Wanted, with_derived};

/// The accepted findings about one value.
#[derive(Default)]
pub struct Acceptance {
    /// It may be replaced with ours.
    pub replaces: bool,
    /// It may be put into the right unit, where it is this.
    pub converted: Option<Value>,
    /// The row of corrections that accepts this very value, where it is not just `--accept`.
    pub seen_in: Option<Origin>,
}

/// What the user has allowed and forbidden, besides the values of their corrections.
#[derive(Default)]
pub struct Consents {
    /// Any value of a person's may be replaced by one that is no guess.
    pub overwrite: bool,
    pub accepted: HashMap<(RecordId, FieldId), Acceptance>,
    /// Records that keep health or a hit in another unit, beside which neither may be written.
    pub in_other_unit: HashSet<RecordId>,
    pub new_records: Vec<NewRecord>,
    /// Files that must stay as they are, as an export was pointed at others.
    pub closed: HashSet<PathBuf>,
    /// Every `keep` in force, and what they protect in the records of NPCs that have no row.
    pub keeps: Vec<Keep>,
    pub kept: HashMap<RecordId, StatSet>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum_macros::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Fill,
    Refresh,
    /// A correction, or an export with `--overwrite`.
    Correct,
    /// The fix of a finding.
    Accept,
    Undo,
}

impl Action {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// One value that changes.
#[derive(Debug, Clone)]
pub struct Step {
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
pub struct Decision {
    pub steps: Vec<Step>,
    /// Values that are right as they are, with the source that says so.
    confirmed: Vec<(FieldId, Written)>,
    /// The other fields, each with the reason why it is not written.
    pub skips: Vec<(FieldId, Reason)>,
    /// The lock's names for values to take back at paths that the mapping no longer has.
    unmapped: Vec<Arc<str>>,
    /// The monster whose values it gets.
    pub row: Option<RowId>,
    /// It is a record of ours, and goes.
    pub is_removed: bool,
    /// The NPCs that leave it for records of their own, and those that come back.
    gives: Vec<u32>,
    regains: Vec<u32>,
}

impl Decision {
    /// The values that were due, and cannot be written.
    pub fn obstacles(&self) -> impl Iterator<Item = (FieldId, Reason)> + Clone {
        self.skips.iter().copied().filter(|(_, reason)| reason.is_obstacle())
    }

    pub fn reason(&self, field: FieldId) -> Option<Reason> {
        let is_confirmed = self.confirmed.iter().any(|(own, _)| *own == field);
        let skip = self.skips.iter().find(|(own, _)| *own == field);
        skip.map(|(_, reason)| *reason).or(is_confirmed.then_some(Reason::AlreadyRight))
    }

    fn changes_text(&self) -> bool {
        let lists = [self.steps.len(), self.unmapped.len(), self.gives.len(), self.regains.len()];
        self.is_removed || lists != [0; 4]
    }
}

pub struct Plan {
    pub survey: Survey,
    /// One for each row, in the same order.
    pub wanted: Vec<Wanted>,
    /// One for each record, in the same order.
    pub decisions: Vec<Decision>,
    pub additions: Vec<Addition>,
    /// The records that were asked for, and are not added.
    pub refused: Vec<Addition>,
    /// What the lock lists as its sources and its keeps afterwards.
    evidence: InputNames,
    keeps: Vec<Keep>,
    /// It takes back all that we wrote, so the lock forgets the records that were deleted.
    is_whole_undo: bool,
    pub is_undo: bool,
    /// What the developer must know.
    pub notes: Vec<String>,
}

/// All that a decision is made from.
struct Planner<'a> {
    survey: &'a Survey,
    tree: &'a Tree,
    wanted: &'a [Wanted],
    consents: &'a Consents,
    sources: &'a Sources,
    /// An input of an earlier run is not among this one's.
    is_source_gone: bool,
}

impl Plan {
    /// Works out every change, and writes nothing.
    pub fn new(
        survey: Survey,
        wanted: Vec<Wanted>,
        consents: Consents,
        sources: &Sources,
        report: &mut Report,
    ) -> Self {
        let (evidence, gone) = sources.beside(&survey.ledger.lock.header.sources);
        let planner = Planner {
            survey: &survey,
            tree: survey.tree(),
            wanted: &wanted,
            consents: &consents,
            sources,
            is_source_gone: !gone.is_empty(),
        };
        let (additions, refused): (Vec<_>, Vec<_>) = planner
            .additions()
            .into_iter()
            .partition(|addition| !addition.decision.steps.is_empty());
        let splits = additions.iter().filter(|addition| addition.split_from.is_some());
        let mut decisions = planner.decisions(&splits.map(|addition| addition.row).collect());
        for addition in &additions {
            if let Some(shared) = addition.split_from {
                decisions[shared.0].gives.push(addition.id);
            }
        }
        let mut notes = Vec::new();
        if !gone.is_empty() {
            notes.push(format!(
                "a source is gone: {}. Its values stay, and only what your other files say is written; give it again, \
                 or start afresh with --undo",
                listed(gone)
            ));
        }
        let keeps = consents.keeps;
        let mut plan = Self {
            survey,
            wanted,
            decisions,
            additions,
            refused,
            evidence,
            keeps,
            is_whole_undo: false,
            is_undo: false,
            notes,
        };
        plan.explain(report);
        plan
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
        let new = self.additions.iter().flat_map(|addition| {
            addition.decision.steps.iter().map(|step| (addition.part, None, step))
        });
        old.chain(new)
    }

    /// How many values change.
    pub fn value_count(&self) -> usize {
        self.steps().count()
            + self.decisions.iter().map(|decision| decision.unmapped.len()).sum::<usize>()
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
