//! One place that the records of a file have in common.

use crate::syntax::Path;

pub(super) struct Column {
    pub path: Path,
    /// What the first line of a table of columns calls it.
    pub heading: Option<String>,
    /// Each with its record, in the order of the records.
    pub cells: Vec<(usize, Box<str>)>,
}
