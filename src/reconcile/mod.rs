//! Which reader a path needs, which NPCs its claims are about, and which claim wins.

mod corrections;
pub(crate) mod filler;
pub(crate) mod flags;
pub(crate) mod gather;
pub(crate) mod index;
pub(crate) mod matching;
mod monster;
mod plausibility;
mod relatives;
pub(crate) mod roster;
mod trust;

pub(crate) use monster::{Doubt, Monster};
pub(crate) use relatives::{Relative, Relatives};
