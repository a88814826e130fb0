//! Servers' own files: their syntax, where each value lives, and which of those a fight gets.

mod claims;
mod digests;
pub mod mapping;
pub mod quirks;
mod read;
mod record;
mod resolve;
pub mod syntax;
mod tree;

pub use claims::{Claim, one_for_each_stat};
pub use mapping::{BUILT_IN, Field, Mapping, Part, ROOT, Server, built_in, named, no_such_server};
pub use read::{each_record, records_in};
pub use record::{FieldId, FieldSet, FieldValue, FileId, Record, RecordId};
pub use tree::{Found, ServerFile, Tree};
