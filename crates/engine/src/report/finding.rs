//! One thing that is wrong in a server.

use serde::{Deserialize, Serialize};

use crate::decide::{Reason, RowId};
use crate::judge::{Rule, Subject, Wrong};
use npcstat_core::stats::Place;

/// How far a fix can be taken on trust, and so what consent it needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Applicability {
    /// It fills a gap, so it needs none.
    Unasked,
    /// Nobody chose the value, and its fix is no guess.
    Safe,
    /// Its fix is no guess, but somebody may have chosen the value.
    Sure,
    Guess,
    /// Somebody designed the monster.
    Custom,
    /// Only an edit of the server's code can fix it.
    Never,
}

impl Applicability {
    pub const ALL: [Self; 6] =
        [Self::Unasked, Self::Safe, Self::Sure, Self::Guess, Self::Custom, Self::Never];
}

#[derive(Debug, Clone)]
pub struct FindingReport {
    pub row: RowId,
    pub rule: Rule,
    pub subject: Subject,
    pub fix: Applicability,
    /// It is about a value of a monster that somebody designed.
    pub is_custom: bool,
    /// The factor by which a typical player's kill time, or the damage that they take, is off.
    pub effect: f64,
    /// `--accept` covers it.
    pub is_accepted: bool,
    /// Why the plan leaves it as it is. `None` if the plan fixes it.
    pub left: Option<Reason>,
    pub place: Option<Place>,
}

impl FindingReport {
    pub fn wrong(&self) -> Option<&Wrong> {
        self.subject.wrong()
    }

    pub fn is_fixed(&self) -> bool {
        self.left.is_none()
    }
}
