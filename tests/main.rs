//! Tests that drive the real binary, one file for each command.

mod support;

mod caches;
mod check;
mod damage;
mod design;
mod dialects;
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
mod mappings;
mod model;
mod origins;
mod pages;
mod profiles;
mod quirks;
mod real;
mod servers;
mod sync;
mod typed;
