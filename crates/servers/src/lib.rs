//! Servers' own files and code: which server a folder holds, where each value is, which of those a
//! fight gets, and how to edit one in place.
//!
//! It must never know whether a value may be written. That is the engine's decision.

mod claims;
pub mod code;
mod digests;
mod labels;
pub mod mapping;
pub mod quirks;
mod read;
pub mod recognise;
mod record;
mod resolve;
mod spawns;
pub mod syntax;
mod tree;

pub use claims::{Claim, one_for_each_stat};
pub use mapping::{BUILT_IN, Field, Mapping, Part, ROOT, Server, built_in, named, no_such_server};
pub use read::{each_record, records_in};
pub use record::{FieldId, FieldSet, FieldValue, FileId, Record, RecordId};
pub use tree::{Located, ServerFile, Tree};
