//! NPC bonus tables and estimated combat levels from a RuneScape cache.
//!
//! A [`Bestiary`] reads a cache as rows of [`Stats`], and an [`Estimator`] adds their levels.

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
pub mod formulas;
mod output;
mod pages;
mod plan;
mod reconcile;
mod report;
mod servers;
mod stats;

pub use bestiary::{Bestiary, Era};
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use error::Error;
pub use estimate::{Estimate, Estimator, Level};
pub use npcstat_decoders as decoders;
pub use stats::{Row, Stat, Stats, Style, Tenths};
