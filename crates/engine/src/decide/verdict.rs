//! What is decided for each value and each record.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::{Reason, RowId};
use crate::apply::Borrowed;
use crate::lock::{Consent, Input, Keep, Written};
use npcstat_core::stats::{StatSet, Value};
use npcstat_servers::{FieldId, FieldSet, RecordId};

/// The accepted findings about one value of the owner's.
#[derive(Default)]
pub struct Acceptance {
    /// It may be replaced with ours.
    pub replaces: bool,
    /// It may be put into the right unit, where it is this.
    pub converted: Option<Value>,
    /// The cell of the corrections that accepts it, such as `replace 86`.
    pub asked: Option<Arc<str>>,
}

/// A monster that may have a record of its own in the server's first kind of file.
pub struct RecordConsent {
    pub row: RowId,
    /// The record that it shares with another monster, of which its own is a copy.
    pub split_from: Option<RecordId>,
    pub borrowed: Borrowed,
    /// The record whose attacks it borrows, which decide the keys that its hits need.
    pub attacks_like: Option<RecordId>,
    /// The corrections that ask for it. `None` is a flag, now or in an earlier run.
    pub asked_in: Option<Arc<Input>>,
}

/// The values of a monster that must not be written with nobody looking, each with the reason.
pub type Hazards = Vec<(StatSet, Reason)>;

/// What the owner has allowed and forbidden, besides the values of their corrections.
#[derive(Default)]
pub struct Consents {
    /// Any value of the owner's may be replaced by one that is no guess.
    pub overwrite: bool,
    pub takes_doubtful: bool,
    /// For each row, the fills that wait for consent, and whether this run gives that.
    pub withheld: Vec<Hazards>,
    pub takes_gaps: bool,
    pub accepted: HashMap<(RecordId, FieldId), Acceptance>,
    /// The hand edits that a cell of the corrections says to replace.
    pub accepted_edits: HashMap<(RecordId, FieldId), Arc<str>>,
    /// What this run's flags and corrections allow, for the lock to keep.
    pub given: HashMap<RecordId, Vec<Consent>>,
    /// Records that keep health or a hit in another unit, beside which neither may be written.
    pub in_other_unit: HashSet<RecordId>,
    pub new_records: Vec<RecordConsent>,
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

/// A value of ours that a field should hold.
#[derive(Debug, Clone)]
pub struct Target {
    pub written: Written,
    /// What that does to the owner's value.
    pub action: Action,
    /// The monster that it is for.
    pub row: RowId,
}

/// What one field should hold, and if that is not our value, why.
#[derive(Debug, Clone)]
pub enum Verdict {
    Ours(Box<Target>),
    /// What it would hold had we never run.
    Owners(Reason),
    /// What the owner made of a value of ours.
    HandEdit(Value, Reason),
    /// Whatever it holds now.
    AsItIs(Reason),
}

impl Verdict {
    pub fn ours(written: Written, action: Action, row: RowId) -> Self {
        Self::Ours(Target { written, action, row }.into())
    }

    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Ours(target) => Some(target),
            _ => None,
        }
    }

    pub fn reason(&self) -> Option<Reason> {
        match self {
            Self::Ours(_) => None,
            Self::Owners(reason) | Self::HandEdit(_, reason) | Self::AsItIs(reason) => {
                Some(*reason)
            }
        }
    }
}

/// What becomes of one record.
#[derive(Debug, Clone, Default)]
pub struct Decision {
    /// One for each field, in the order of the mapping.
    pub verdicts: Vec<Verdict>,
    /// The fields in which the owner has no value, though the fight needs one.
    pub gaps: FieldSet,
    /// The monster whose values it gets.
    pub row: Option<RowId>,
    /// The filters let it through. Any other record stays as it is.
    pub is_picked: bool,
}

impl Decision {
    pub fn verdict(&self, field: FieldId) -> &Verdict {
        &self.verdicts[usize::from(field.0)]
    }

    pub fn targets(&self) -> impl Iterator<Item = (FieldId, &Target)> {
        (0..)
            .map(FieldId)
            .zip(&self.verdicts)
            .filter_map(|(id, verdict)| Some((id, verdict.target()?)))
    }

    /// The fields that do not get our value, each with the reason.
    pub fn reasons(&self) -> impl Iterator<Item = (FieldId, Reason)> + Clone {
        (0..)
            .map(FieldId)
            .zip(&self.verdicts)
            .filter_map(|(id, verdict)| Some((id, verdict.reason()?)))
    }

    /// The values that were due, and cannot be written.
    pub fn obstacles(&self) -> impl Iterator<Item = (FieldId, Reason)> + Clone {
        self.reasons().filter(|(_, reason)| reason.is_obstacle())
    }
}

/// A record that the owner's server lacks: one that is asked for, or one that we added earlier.
pub struct Addition {
    pub part: usize,
    pub id: u32,
    /// `None` where no source has this monster any more.
    pub row: Option<RowId>,
    /// The record that an earlier run added, as the ledger knows it.
    pub existing: Option<RecordId>,
    pub will_exist: bool,
    pub split_from: Option<RecordId>,
    pub borrowed: Borrowed,
    pub asked_in: Option<Arc<Input>>,
    pub decision: Decision,
}

impl Addition {
    pub fn is_new(&self) -> bool {
        self.will_exist && self.existing.is_none()
    }
}

/// All that is decided.
pub struct Decided {
    /// One for each record of the owner's, in the same order.
    pub records: Vec<Decision>,
    /// In the order of their parts and their ids.
    pub additions: Vec<Addition>,
    /// The places of each row's additions.
    pub by_row: HashMap<RowId, Vec<usize>>,
}

impl Decided {
    pub fn additions_of(&self, row: RowId) -> impl Iterator<Item = &Addition> + Clone {
        self.by_row.get(&row).into_iter().flatten().map(|at| &self.additions[*at])
    }
}
