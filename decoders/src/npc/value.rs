//! What a payload decodes to.

use serde::{Serialize, Serializer};

/// The value of one field of a record.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// The record says "none", as it can for an id.
    None,
    /// A flag.
    Bool(bool),
    /// A number or an id.
    Int(i64),
    /// Text.
    Text(String),
    /// A list, or a few numbers that belong together.
    List(Vec<Value>),
    /// Named parts.
    Record(Vec<(&'static str, Value)>),
}

impl<T: Into<i64>> From<Option<T>> for Value {
    fn from(number: Option<T>) -> Self {
        number.map_or(Self::None, |number| Self::Int(number.into()))
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::None => serializer.serialize_none(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Int(number) => serializer.serialize_i64(*number),
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items),
            Self::Record(parts) => serializer.collect_map(parts.iter().map(|(k, v)| (k, v))),
        }
    }
}

/// One value of the opcode 249 parameter map.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Param {
    /// A number or an id.
    Int(i32),
    /// A wide number, which Old School has from build 237.
    Long(i64),
    /// Text.
    Text(String),
}

/// How a shell becomes another NPC, according to a player's variable.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transform {
    /// The varbit that selects the NPC.
    pub varbit: Option<u32>,
    /// The varp that selects it, if there is no varbit.
    pub varp: Option<u32>,
    /// The NPC for each value of the variable. `None` is invisible.
    pub npcs: Vec<Option<u32>>,
    /// The NPC for any other value.
    pub fallback: Option<u32>,
}

impl From<Transform> for Value {
    fn from(transform: Transform) -> Self {
        Self::Record(vec![
            ("varbit", transform.varbit.into()),
            ("varp", transform.varp.into()),
            ("npcs", Self::List(transform.npcs.into_iter().map(Self::from).collect())),
            ("fallback", transform.fallback.into()),
        ])
    }
}
