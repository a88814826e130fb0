//! Which reader a path needs, which NPCs its claims are about, and which claim wins.

pub(crate) mod load;
pub(crate) mod matching;
pub(crate) mod plausibility;
