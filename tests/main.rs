//! Tests that drive the real binary, one file for each command.

mod support;

mod caches;
mod check;
mod diff;
mod docs;
mod duel;
mod dump;
mod estimate;
mod export;
mod facts;
#[cfg(feature = "fetch")]
mod fetch;
mod formulas;
mod info;
mod model;
mod profiles;
mod quirks;
mod real;
