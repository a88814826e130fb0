//! Servers' own files: their syntax, where each value lives, and which of those a fight gets.

pub(crate) mod mapping;
pub(crate) mod quirks;
mod read;
mod record;
mod resolve;
pub(crate) mod syntax;
mod tree;

pub(crate) use mapping::{
    BUILT_IN, Field, Mapping, Part, ROOT, Server, built_in, named, no_such_server,
};
pub(crate) use read::{each_record, records_in};
pub(crate) use record::{Cell, FieldId, FileId, Record, RecordId};
pub(crate) use tree::{Found, ServerFile, Tree};
