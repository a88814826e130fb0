//! RuneScape 194 to 377.

use super::Row;
use crate::npc::shape::Shape::*;

pub(super) const ROWS: &[Row] = &[
    (3, "examine", Text),
    (16, "animation_transparency", Flag(true)),
    // Clients read these five, and have no slots for them.
    (35, "option_6", Text),
    (36, "option_7", Text),
    (37, "option_8", Text),
    (38, "option_9", Text),
    (39, "option_10", Text),
    (90, "unknown_90", U16),
    (91, "unknown_91", U16),
    (92, "unknown_92", U16),
];
