//! What the commands print: a monster's card, and the tables of findings, levels and scores.

pub(crate) mod card;
pub(crate) mod findings;
pub(crate) mod kit;
pub(crate) mod levels;
pub(crate) mod scores;
