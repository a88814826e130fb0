//! Where a store keeps what we read.

/// The archive of small definitions, one kind a group.
pub const CONFIG_ARCHIVE: u8 = 2;
/// The NPCs' group in [`CONFIG_ARCHIVE`], in Old School and in builds 410 to 487.
pub const NPC_GROUP: u32 = 9;
/// The param definitions' group in [`CONFIG_ARCHIVE`].
pub const PARAM_GROUP: u32 = 11;
/// The NPCs' own archive, from build 488.
pub const NPC_ARCHIVE: u8 = 18;
/// Archive and group of the `config` jag in a legacy store.
pub const CONFIG_JAG: (u8, u32) = (0, 2);

/// The archive whose group N is the reference table of archive N.
pub const TABLE_ARCHIVE: u8 = 255;
