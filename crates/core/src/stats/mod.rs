//! The stats, their units, a value's origin, and the row that every table is made of.

mod declaration;
mod grade;
mod name;
mod origin;
mod row;
mod set;
mod units;

pub use declaration::Stat;
pub use declaration::{Key, Unit, header_key};
pub use grade::Grade;
pub use name::without_colour;
pub use name::{family_key, label_fits, name_key, needs_guard, unguard, without_qualifier};
pub use origin::{Kind, Origin};
pub use origin::{Origins, Place, game_name, game_named};
pub use row::Value;
pub use row::{Row, Stats};
pub use set::StatSet;
pub use units::{MeleeType, Scale, Styles};
pub use units::{Style, Tenths};
