//! The stats, their units, and the row that every table is made of.

mod declaration;
mod row;
mod units;

pub use declaration::Stat;
pub(crate) use declaration::{Key, Unit, header_key};
#[cfg(feature = "fetch")]
pub(crate) use row::without_colour;
pub use row::{Row, Stats};
pub(crate) use row::{Value, name_key};
pub(crate) use units::{Scale, Styles};
pub use units::{Style, Tenths};
