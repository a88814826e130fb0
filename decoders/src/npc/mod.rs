//! NPC records: the definition, the opcode tables and the choice between them.

mod definition;
mod detect;
mod grammar;
mod infer;
mod opcodes;
mod profile;
mod shape;
mod value;

pub use definition::{Levels, Npc};
pub(crate) use detect::{Home, decode_all};
pub use infer::Difference;
pub use profile::{Game, Profile};
pub use value::{Param, Transform, Value};
