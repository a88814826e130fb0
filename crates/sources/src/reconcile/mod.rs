//! Which NPCs some claims are about, and which claim wins.

pub mod corrections;
pub mod filler;
pub mod flags;
pub mod gather;
pub mod index;
pub mod known;
mod like;
pub mod lookup;
pub mod matching;
mod monster;
mod owner;
pub mod plausibility;
mod pooling;
mod precedence;
pub mod real;
mod relatives;
pub mod roster;
pub mod sameness;
mod settle;
mod trust;
mod vetting;

pub use monster::{Adjustment, Claim, Doubt, Monster};
pub use relatives::{Relative, Relatives};
pub use settle::finish;
