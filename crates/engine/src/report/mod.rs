//! The result of a run as plain data. The terminal, the tables and the pages only print it.

mod changes;
mod finding;
mod findings;
mod help;
mod monster;
mod notes;
mod outcome;
mod planned;
mod since;
mod standing;
mod summary;
mod tuned;

pub use crate::decide::{Action, Reason, RowId, When};
pub use crate::judge::{Accept, Custom, Rule, Subject, Wrong};
pub use changes::{Skipped, ValueChange};
pub use finding::{Applicability, FindingReport};
pub use findings::Consequence;
pub use help::Help;
pub use monster::{Balance, MonsterReport};
pub use outcome::{Fate, Outcome, ValuePlace};
pub(crate) use planned::Planned;
pub use planned::Report;
pub use standing::{FightChange, Outlook, Standing};
pub use summary::{GradeTally, RuleTally};
