//! Tests that drive the real binary, one file for each command.

mod support;

mod almanac;
mod audit;
mod balance;
mod caches;
mod check;
mod code;
mod consent;
mod custom;
mod damage;
mod design;
mod dialects;
mod diff;
mod docs;
mod drafts;
mod duel;
mod dump;
mod estimate;
mod export;
mod facts;
#[cfg(feature = "fetch")]
mod fetch;
mod fights;
mod formulas;
mod histories;
mod imports;
mod info;
mod last_word;
mod mappings;
mod model;
mod origins;
mod pages;
mod profiles;
mod quirks;
mod real;
mod recognition;
mod review;
mod rules;
mod servers;
mod show;
mod since;
mod sync;
mod syntaxes;
mod tuning;
mod typed;
