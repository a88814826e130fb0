//! The opcode tables. A row is an opcode, the field that it sets and the shape of its payload.
//!
//! The families reuse numbers for other payloads, so their tables must stay apart.

mod common;
mod legacy;
pub(super) mod lost_city;
mod old_school;
mod runescape;

use std::sync::LazyLock;

use super::profile::{Game, Profile};
use super::shape::Shape;

type Row = (u8, &'static str, Shape);

static LEGACY: LazyLock<Opcodes> = LazyLock::new(|| Opcodes::new(&[common::ALL, legacy::ROWS]));
static LOST_CITY: LazyLock<Opcodes> =
    LazyLock::new(|| Opcodes::new(&[common::ALL, legacy::ROWS, lost_city::ROWS]));
static RUNESCAPE: LazyLock<Opcodes> =
    LazyLock::new(|| Opcodes::new(&[common::ALL, common::AFTER_LEGACY, runescape::ROWS]));
static OLD_SCHOOL: LazyLock<Opcodes> =
    LazyLock::new(|| Opcodes::new(&[common::ALL, common::AFTER_LEGACY, old_school::ROWS]));

impl Profile {
    /// The name of every field that [`Npc::fields`](crate::Npc::fields) can give, in opcode order.
    pub fn field_names(self) -> &'static [&'static str] {
        &self.opcodes().names
    }

    pub(super) fn opcodes(self) -> &'static Opcodes {
        match (self, self.game()) {
            (Self::Legacy, _) => &LEGACY,
            (Self::LostCity, _) => &LOST_CITY,
            (_, Game::RuneScape) => &RUNESCAPE,
            (_, Game::OldSchool) => &OLD_SCHOOL,
        }
    }
}

/// The fields that are decoded when a cache is opened. The others wait until they are asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Name,
    Size,
    CombatLevel,
    /// An index into [`LEVEL_FIELDS`].
    Level(usize),
    Other,
}

pub(super) const LEVEL_FIELDS: [&str; 6] =
    ["attack", "defence", "strength", "hitpoints", "ranged", "magic"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Opcode {
    /// An index into [`Opcodes::names`]. Params have none.
    pub field: Option<usize>,
    pub role: Role,
    pub shape: Shape,
}

pub(super) struct Opcodes {
    by_number: [Option<Opcode>; 256],
    pub names: Vec<&'static str>,
}

impl Opcodes {
    fn new(tables: &[&[Row]]) -> Self {
        let mut rows = tables.concat();
        rows.sort_by_key(|(number, ..)| *number);
        let mut opcodes = Self { by_number: [None; 256], names: Vec::new() };
        for (number, name, shape) in rows {
            let is_field = !matches!(shape, Shape::Params | Shape::KeyFirstParams);
            if is_field && !opcodes.names.contains(&name) {
                opcodes.names.push(name);
            }
            let field = opcodes.names.iter().position(|other| *other == name);
            let role = match name {
                "name" => Role::Name,
                "size" => Role::Size,
                "combat_level" => Role::CombatLevel,
                _ => LEVEL_FIELDS
                    .iter()
                    .position(|level| *level == name)
                    .map_or(Role::Other, Role::Level),
            };
            opcodes.by_number[usize::from(number)] = Some(Opcode { field, role, shape });
        }
        opcodes
    }

    pub fn get(&self, number: u8) -> Option<&Opcode> {
        self.by_number[usize::from(number)].as_ref()
    }
}
