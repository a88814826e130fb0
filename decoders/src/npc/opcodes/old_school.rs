//! Old School, every build.

use super::Row;
use crate::npc::shape::Shape::*;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    (61, "models", List(&I32)),
    (62, "head_models", List(&I32)),
    (74, "attack", U16),
    (75, "defence", U16),
    (76, "strength", U16),
    (77, "hitpoints", U16),
    (78, "ranged", U16),
    (79, "magic", U16),
    // A follower up to build 219, and drawn below others from 233.
    (111, "follower_or_drawn_below", Flag(true)),
    (112, "health_bar_width", U8OrWatermark),
    (114, "run_animation", U16),
    (115, "run_animations", Array(4, &U16)),
    (116, "crawl_animation", U16),
    (117, "crawl_animations", Array(4, &U16)),
    (122, "follower", Flag(true)),
    (123, "low_priority_options", Flag(true)),
    (124, "overlay_height", U16),
    (126, "footprint_size", U16),
    (129, "unknown_129", Flag(true)),
    (130, "idle_animation_mode", Flag(true)),
    (145, "hidden_when_overlapped", Flag(true)),
    (146, "overlap_colour", U16),
    (147, "depth_buffering", Flag(false)),
    (148, "background_sound", Record(&[("sound", U16), ("settings", Array(2, &U8))])),
    (149, "sound_drop_off_easing", U8),
    (150, "sound_fade", Record(&[("in_type", U8), ("in_duration", U16), ("out_type", U8), ("out_duration", U16)])),
    (151, "sound_crosses_worlds", U8),
    (152, "random_sounds", Record(&[("delays", Array(2, &U16)), ("settings", Array(2, &U8)), ("sounds", List(&U16))])),
    (251, "sub_options", Repeated(&Record(&[("option", U8), ("sub", U8), ("text", Text)]))),
    (252, "conditional_options", Repeated(&Record(&[("option", U8), ("varp", Id), ("varbit", Id), ("min", I32), ("max", I32), ("text", Text)]))),
    (253, "conditional_sub_options", Repeated(&Record(&[("option", U8), ("sub", U16), ("varp", Id), ("varbit", Id), ("min", I32), ("max", I32), ("text", Text)]))),
];
