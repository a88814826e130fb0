//! Deciding what each value should be, and how that differs from what the files hold.

mod added_records;
mod additions;
mod difference;
mod exceptions;
mod in_code;
mod in_fight;
mod offer;
mod question;
mod reason;
mod records;
mod rules;
mod sources;
mod survey;
mod tune;
mod values;
mod verdict;
mod wanted;

pub use additions::can_split;
pub use difference::Step;
pub use offer::offer;
use question::{Pass, Planner};
pub use reason::Reason;
pub use sources::Sources;
pub use survey::{RowId, Survey};
pub use values::{Values, When, Whose};
pub use verdict::{Action, Consents, Decided, Decision, Hazards, RecordConsent};
pub use wanted::{Wanted, with_derived};

use crate::apply::{Purpose, Rewrite};
use npcstat_core::error::Result;
use npcstat_core::formulas::FightRules;
use npcstat_core::stats::Place;
use npcstat_estimate::EstimatedRow;
use npcstat_servers::{FieldId, RecordId, Tree};

pub struct Plan {
    pub survey: Survey,
    /// One for each row, in the same order.
    pub wanted: Vec<Wanted>,
    pub decided: Decided,
    pub steps: Vec<Step>,
    /// The places of the steps that are for each row.
    pub steps_of_row: std::collections::HashMap<RowId, Vec<usize>>,
    pub rewrite: Rewrite,
}

/// What a plan is made from, beside the monsters.
pub struct Terms<'a> {
    pub consents: &'a Consents,
    pub rules: FightRules,
    /// No filter narrows the run.
    pub is_whole: bool,
}

impl Terms<'_> {
    fn planner<'a>(&'a self, survey: &'a Survey, wanted: &'a [Wanted], pass: Pass) -> Planner<'a> {
        Planner {
            survey,
            wanted,
            consents: self.consents,
            pass,
            is_whole: self.is_whole,
            has_rolls: self.rules.rolls.is_some(),
        }
    }
}

impl Plan {
    fn of(
        survey: Survey,
        wanted: Vec<Wanted>,
        decided: Decided,
        steps: Vec<Step>,
        rewrite: Rewrite,
    ) -> Self {
        let mut steps_of_row = std::collections::HashMap::<_, Vec<_>>::new();
        for (at, step) in steps.iter().enumerate() {
            if let Some(row) = step.row {
                steps_of_row.entry(row).or_default().push(at);
            }
        }
        Self { survey, wanted, decided, steps, steps_of_row, rewrite }
    }

    /// Works out every change, and writes nothing. `rows` get the values that are tuned.
    pub fn new(
        survey: Survey,
        mut wanted: Vec<Wanted>,
        rows: &mut [EstimatedRow],
        terms: &Terms<'_>,
    ) -> Result<Self> {
        let decided = if wanted.iter().all(|own| own.tunings.is_empty()) {
            terms.planner(&survey, &wanted, Pass::Target).decide_all()
        } else {
            let base = terms.planner(&survey, &wanted, Pass::Base).decide_all();
            tune::tune(&survey, &base, rows, &mut wanted, terms.rules)?;
            terms.planner(&survey, &wanted, Pass::Target).decide_over(&base)
        };
        let mut rewrite = Rewrite::new(survey.original.ledger.clone(), Purpose::Sync);
        (rewrite.sources, rewrite.keeps) =
            (survey.sources.names.clone(), terms.consents.keeps.clone());
        let steps =
            terms.planner(&survey, &wanted, Pass::Target).difference(&decided, &mut rewrite)?;
        Ok(Self::of(survey, wanted, decided, steps, rewrite))
    }

    /// The plan in which no monster wants anything, which takes back what we wrote.
    pub fn undo(survey: Survey, wanted: Vec<Wanted>, is_whole: bool) -> Result<Self> {
        let terms =
            Terms { consents: &Consents::default(), rules: FightRules::default(), is_whole };
        let planner = terms.planner(&survey, &wanted, Pass::Undo);
        let decided = planner.decide_all();
        let mut rewrite = Rewrite::new(survey.original.ledger.clone(), Purpose::Undo { is_whole });
        if is_whole {
            // Once all is taken back, no guess rests on any source.
            rewrite.sources = Default::default();
        }
        let steps = planner.difference(&decided, &mut rewrite)?;
        Ok(Self::of(survey, wanted, decided, steps, rewrite))
    }

    /// The owner's server.
    pub fn tree(&self) -> &Tree {
        self.survey.tree()
    }

    /// Where a value of a record of the owner's stands in the files now.
    pub fn place(&self, record: RecordId, field: FieldId) -> Place {
        self.rewrite.ledger.tree.place(self.survey.original.now(record), field)
    }

    pub fn values(&self) -> Values<'_> {
        Values { survey: &self.survey, wanted: &self.wanted, decided: &self.decided }
    }

    pub fn has_record(&self, row: RowId, when: When) -> bool {
        !self.survey.records(row).is_empty()
            || self.decided.additions_of(row).any(|own| own.is_there(when))
    }

    /// The decision about each record that will serve a monster, with its part.
    pub fn decisions_of(&self, row: RowId) -> impl Iterator<Item = (usize, &Decision)> + Clone {
        let of_record =
            |record: RecordId| (self.tree().file_of(record).part, &self.decided.records[record.0]);
        let added = self.decided.additions_of(row).filter(|own| own.will_exist);
        self.values()
            .records(row, When::After)
            .map(of_record)
            .chain(added.map(|own| (own.part, &own.decision)))
    }

    pub fn is_undo(&self) -> bool {
        self.rewrite.purpose != Purpose::Sync
    }
}
