//! Opcodes that the families share.

use super::Row;
use crate::npc::shape::Shape::*;

pub(super) const ALL: &[Row] = &[
    (1, "models", List(&Asset)),
    (2, "name", Text),
    (12, "size", U8),
    (13, "idle_animation", U16),
    (14, "walk_animation", U16),
    // Forward, back, and the two sides, on whose order sources differ.
    (17, "walk_animations", Array(4, &U16)),
    (30, "option_1", Text),
    (31, "option_2", Text),
    (32, "option_3", Text),
    (33, "option_4", Text),
    (34, "option_5", Text),
    (40, "recolours", List(&Array(2, &U16))),
    (60, "head_models", List(&Asset)),
    (93, "on_minimap", Flag(false)),
    (95, "combat_level", U16),
    (97, "scale_horizontal", U16),
    (98, "scale_vertical", U16),
    (99, "drawn_on_top", Flag(true)),
    (100, "ambient", I8),
    (101, "contrast", I8),
    (102, "head_icon", HeadIcon),
    (103, "turn_speed", U16),
    (106, "transform", Morph { fallback: false, wide: false }),
    (107, "interactable", Flag(false)),
];

pub(super) const AFTER_LEGACY: &[Row] = &[
    (15, "turn_left_animation", U16),
    (16, "turn_right_animation", U16),
    (18, "category", U16),
    (41, "retextures", List(&Array(2, &U16))),
    (109, "walk_smoothing", Flag(false)),
    (118, "transform", Morph { fallback: true, wide: false }),
    (249, "params", Params),
];
