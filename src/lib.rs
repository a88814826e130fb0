//! NPC bonus tables and estimated combat levels from a RuneScape cache.
//!
//! A [`Job`] does all that `npcstat estimate` does, and says where each value came from. Of its
//! parts, a [`Bestiary`] reads a cache as rows of [`Stats`], and an [`Estimator`] adds their levels.

mod bestiary;
mod cli;
mod compare;
mod duel;
mod error;
mod estimate;
mod facts;
#[cfg(feature = "fetch")]
mod fetch;
mod files;
mod findings;
pub mod formulas;
mod jobs;
mod output;
mod pages;
mod plan;
mod recognise;
mod reconcile;
mod report;
mod review;
mod servers;
mod stats;
mod workspace;

pub use bestiary::{Bestiary, Era};
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use error::Error;
pub use estimate::{Estimate, EstimatedRow, Estimator, Level};
pub use jobs::estimate::{Job, Outcome};
pub use npcstat_decoders as decoders;
pub use report::{Concern, Diagnostic, Severity};
pub use stats::{Grade, Kind, Origin, Row, Stat, Stats, Style, Tenths};
