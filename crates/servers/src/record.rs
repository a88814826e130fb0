//! One record of a server's file.

use std::ops::Range;

use super::syntax::Path;
use npcstat_core::stats::{Styles, Value};
use npcstat_sources::facts::Fact;

/// A place in [`super::Tree::records`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordId(pub usize);

/// A place in [`super::Tree::files`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub usize);

/// A place in [`super::Part::fields`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldId(pub u8);

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct FieldSet(u64);

impl FieldSet {
    pub fn insert(&mut self, field: FieldId) {
        self.0 |= 1 << field.0;
    }

    pub fn contains(self, field: FieldId) -> bool {
        self.0 >> field.0 & 1 == 1
    }
}

/// What a record has in one field.
#[derive(Debug, Clone, Copy)]
pub struct FieldValue {
    pub field: FieldId,
    pub line: u32,
    /// `None` for what a table has no word for, such as the style of a scripted boss. It stays.
    pub value: Option<Value>,
}

#[derive(Default)]
pub struct Record {
    /// Its place, its names, its combat level, and the NPCs for which the loader uses it.
    pub identity: Fact,
    pub file: FileId,
    pub span: Range<usize>,
    /// Where its key starts, if it has one, and else where it does.
    pub start: usize,
    /// For a variation, the way to it from the record whose span it has.
    pub within: Path,
    /// Its ids as the file has them, by which the lock knows it.
    pub written_ids: Vec<u32>,
    /// The name by which other records, or other files, refer to it.
    pub label: Option<Box<str>>,
    /// The labels that it has in place of ids. Those that no table has stay here once the tree is read.
    pub symbols: Vec<Box<str>>,
    /// The class that has its attacks.
    pub handler: Option<Box<str>>,
    /// Its names as the file has them, where it has no ids.
    pub written_names: Vec<String>,
    pub(super) parent_label: Option<Box<str>>,
    pub parent: Option<RecordId>,
    /// Other records inherit from it.
    pub is_parent: bool,
    /// An earlier record of the same NPC, whose other values still count.
    pub earlier: Option<RecordId>,
    /// `None` where the files do not say.
    pub is_attackable: Option<bool>,
    pub(super) keeps_id: bool,
    /// How many values it has, mapped or not.
    pub width: usize,
    pub cells: Vec<FieldValue>,

    /// Fields that no fight reads for this NPC.
    pub unused: FieldSet,
    /// What the server takes from another file, for fields that the record lacks.
    pub implied: Vec<(FieldId, Value)>,
    pub has_projectile: bool,
    /// The name of its attacks in another file, and the styles that those have.
    pub(super) attacks_name: Option<Box<str>>,
    pub attack_styles: Option<Styles>,
    pub never_attacks: bool,
}

impl Record {
    pub fn cell(&self, field: FieldId) -> Option<&FieldValue> {
        self.cells.iter().find(|cell| cell.field == field)
    }

    pub fn implied(&self, field: FieldId) -> Option<Value> {
        self.implied.iter().find(|(own, _)| *own == field).map(|(_, value)| *value)
    }

    pub fn value(&self, field: FieldId) -> Option<Value> {
        self.cell(field)?.value
    }
}
