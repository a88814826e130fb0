//! Pages that work offline.

pub(crate) mod check;
