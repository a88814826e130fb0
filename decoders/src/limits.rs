//! Sizes far above real data, past which input is refused.

/// The most that one group may hold, stored or decompressed.
pub const MAX_GROUP_BYTES: usize = 256 << 20;

pub(crate) const MAX_NPCS: usize = 2_000_000;

/// Archive 2 lists other definitions beside the NPCs, so a table may be longer than [`MAX_NPCS`].
pub(crate) const MAX_TABLE_ENTRIES: usize = 2 * MAX_NPCS;
