//! What Lost City's server adds to the client's records of 2004.

use super::Row;
use crate::npc::shape::Shape::*;

pub(super) const ROWS: &[Row] = &[
    (18, "category", U16),
    (74, "attack", U16),
    (75, "defence", U16),
    (76, "strength", U16),
    (77, "hitpoints", U16),
    (78, "ranged", U16),
    (79, "magic", U16),
    (200, "wander_range", U16),
    (201, "max_range", U16),
    (202, "hunt_range", U8),
    (203, "timer", U16),
    (204, "respawn_rate", U16),
    (206, "move_restriction", U8),
    (207, "attack_range", U16),
    (208, "blocks_walking", U8),
    (209, "hunt_mode", U8),
    (210, "default_mode", U8),
    (211, "members", Flag(true)),
    (212, "patrol", List(&Record(&[("coordinate", I32), ("delay", U8)]))),
    (213, "gives_chase", Flag(false)),
    (249, "params", KeyFirstParams),
    (250, "debug_name", Text),
];

/// Lost City's own packer gives these one byte, and its forks two.
pub(in crate::npc) const RANGES: [u8; 3] = [200, 201, 207];
