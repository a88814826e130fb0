//! The layers between a stored entry and its files: container, reference table and group.

mod bzip2_blocks;
mod container;
mod group;
mod table;

pub use container::Container;
pub(crate) use container::bunzip2;
pub(crate) use group::count_files;
pub use group::{split_group, split_nxt_group};
pub use table::{GroupEntry, ReferenceTable};
