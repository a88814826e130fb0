//! NPC bonus tables and estimated combat levels from a RuneScape cache.
//!
//! A [`Job`] does all that `npcstat estimate` does, and says where each value came from. Of its
//! parts, a [`Bestiary`] reads a cache as rows of [`Stats`], and an [`Estimator`] adds their levels.
//!
//! ```
//! use npcstat::{Grade, Job, Kind, Severity, Stat};
//!
//! let outcome = Job::new()
//!     .cache("sample-input/cache")
//!     .facts("sample-input/facts.csv")
//!     .known("sample-input/wiki")
//!     .run()?;
//! assert!(outcome.diagnostics.iter().all(|one| one.severity < Severity::Error));
//!
//! let demon = outcome.rows.iter().find(|row| row.row().id == Some(1615)).unwrap();
//! assert_eq!((demon.level(Stat::Defence).unwrap().value, demon.grade()), (135, Grade::Exact));
//! let origin = demon.origin(Stat::Hitpoints).unwrap();
//! assert_eq!((origin.kind(), origin.file(), origin.line()), (Kind::Fact, Some("sample-input/facts.csv"), Some(8)));
//! # Ok::<(), npcstat::Error>(())
//! ```
//!
//! ```
//! use npcstat::{Bestiary, Stat, Tenths};
//!
//! let bestiary = Bestiary::open("sample-input/cache")?;
//! let paladin = bestiary.get(20).unwrap();
//! assert_eq!(paladin.stats.get(Stat::MeleeStrength), Some(Tenths::from_x1(22)));
//! assert_eq!(paladin.stats.get(Stat::StabAttack), None);
//! # Ok::<(), npcstat::Error>(())
//! ```
//!
//! ```
//! use npcstat::{Bestiary, Estimator, Stat, Stats, Tenths};
//!
//! let mut paladin = Bestiary::open("sample-input/cache")?.get(20).unwrap();
//! paladin.stats.set(Stat::Hitpoints, Tenths::from_x10(570));
//! paladin.stats.set(Stat::MaxHit, Tenths::from_x10(89));
//!
//! let estimate = Estimator::default().estimate(&paladin, &Stats::default());
//! assert_eq!(estimate.level(Stat::Strength).unwrap().value, 54);
//! # Ok::<(), npcstat::Error>(())
//! ```
//!
//! This crate holds the command line, its output and its pages. The names here are the library:
//! the crates behind them are not a stable interface.

#![warn(missing_docs)]

mod cli;
mod output;
mod pages;
mod review;

#[doc(hidden)]
pub use cli::run as run_command_line;
pub use npcstat_decoders as decoders;
#[doc(inline)]
pub use {
    npcstat_core::error::Error,
    npcstat_core::messages::{Concern, Diagnostic, Severity},
    npcstat_core::stats::{Grade, Kind, Origin, Row, Stat, Stats, Style, Tenths},
    npcstat_engine::job::{Job, Outcome},
    npcstat_estimate::{Estimate, EstimatedRow, Estimator, Level},
    npcstat_sources::bestiary::{Bestiary, Era},
};

/// The game's combat formulas and their exact inverses, in integers.
///
/// An inverse gives every level of 1 or more that produces its input, and no other. The range is
/// empty when there is none.
///
/// ```
/// use npcstat::{Tenths, formulas};
///
/// // The Paladin hits 89 on the life-point scale, with a strength bonus of 22.
/// let bonus = Tenths::from_x1(22);
/// assert_eq!(formulas::levels_for_exact_hit(Tenths::from_x10(89), bonus), Some(54..=54));
/// assert_eq!(formulas::combat_level(54, 57, formulas::offence(54, 54, 1, 1)), 62);
/// ```
pub mod formulas {
    #[doc(inline)]
    pub use npcstat_core::formulas::{
        combat_level, defences_for, distance_levels_for, exact_max_hit, levels_for_exact_hit,
        levels_for_hit, max_hit, offence, offences_for,
    };
}
