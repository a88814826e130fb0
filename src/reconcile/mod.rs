//! Which NPCs some claims are about, and which claim wins.

pub(crate) mod corrections;
pub(crate) mod filler;
pub(crate) mod flags;
pub(crate) mod gather;
pub(crate) mod index;
pub(crate) mod known;
pub(crate) mod lookup;
pub(crate) mod matching;
mod monster;
pub(crate) mod plausibility;
mod relatives;
pub(crate) mod roster;
mod sameness;
mod trust;

pub(crate) use monster::{Claim, Doubt, Monster};
pub(crate) use relatives::{Relative, Relatives};
