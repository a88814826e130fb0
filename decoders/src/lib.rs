//! Reads NPC definitions from a RuneScape or Old School cache.
//!
//! [`Cache::open`] finds the layout and the opcode profile by looking at the bytes. Damage costs
//! only the group or the record that it is in, and is listed in [`Cache::problems`].
//!
//! ```no_run
//! use npcstat_decoders::{Cache, Param};
//!
//! let cache = Cache::open("data/cache")?;
//! for npc in cache.iter().filter(|npc| npc.combat_level() > Some(100)) {
//!     println!("{} {}", npc.id(), npc.name().unwrap_or("(no name)"));
//! }
//! let paladin = cache.get(20).expect("every build has an NPC 20");
//! assert_eq!(paladin.param(641), Some(&Param::Int(220)));
//! # Ok::<(), npcstat_decoders::Error>(())
//! ```
//!
//! A single record decodes without a cache:
//!
//! ```
//! use npcstat_decoders::{Npc, Profile, Value};
//!
//! let npc = Npc::decode(41, b"\x02Chicken\0\x5f\x00\x01\x61\x00\x50\x00", Profile::RsBig)?;
//! assert_eq!((npc.name(), npc.combat_level()), (Some("Chicken"), Some(1)));
//! assert_eq!(npc.field("scale_horizontal"), Some(Value::Int(80)));
//! # Ok::<(), npcstat_decoders::Fault>(())
//! ```

#![warn(missing_docs)]

mod archives;
mod cache;
mod error;
mod jag;
mod js5;
mod limits;
mod npc;
mod npc_dat;
mod param_defaults;
mod param_names;
mod reader;
mod records;
mod store;
mod undecoded;

pub use cache::{Cache, Options};
pub use error::{Error, Fault, Problem};
pub use npc::{Difference, Game, Levels, Npc, Param, Profile, Transform, Value};
pub use store::Layout;

/// The layers below [`Cache`], for `npcstat` itself, its tests and its fuzz targets.
/// They may change in any release.
#[doc(hidden)]
pub mod raw {
    pub use crate::archives::*;
    pub use crate::jag::Jag;
    pub use crate::js5::{Container, GroupEntry, ReferenceTable, split_group, split_nxt_group};
    pub use crate::limits::MAX_GROUP_BYTES;
    pub use crate::npc_dat::decode_npc_dat;
    pub use crate::records::uses_npc_archive;
    pub use crate::store::{Store, open_store, read_chain};
}
