//! One NPC's definition.

use super::grammar::Grammar;
use super::opcodes::Role;
use super::profile::Profile;
use super::shape::Shape;
use super::value::{Param, Transform, Value};
use crate::Fault;

/// The levels that Old School stores from build 223. The game reads an absent one as 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Levels {
    pub attack: Option<u16>,
    pub defence: Option<u16>,
    pub strength: Option<u16>,
    pub hitpoints: Option<u16>,
    pub ranged: Option<u16>,
    pub magic: Option<u16>,
}

/// An NPC as its record defines it. What the record leaves out is `None`, not the game's default.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Npc {
    id: u32,
    grammar: Grammar,
    /// Most fields are seldom wanted, so they are decoded from this on demand.
    record: Vec<u8>,
    core: Core,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Core {
    name: Option<String>,
    size: Option<u8>,
    combat_level: Option<u16>,
    levels: [Option<u16>; 6],
    transform: Option<Box<Transform>>,
    /// Sorted by key.
    params: Vec<(u32, Param)>,
}

impl Core {
    pub fn level_count(&self) -> usize {
        self.levels.iter().flatten().count()
    }

    /// Keeps what comes before a fault. `seen` is told each opcode.
    pub fn decode(
        record: &[u8],
        grammar: &Grammar,
        mut seen: impl FnMut(u8),
    ) -> (Self, Result<(), Fault>) {
        let mut core = Self::default();
        let outcome = grammar.walk(record, |number, opcode, payloads| {
            seen(number);
            match (opcode.role, opcode.shape) {
                (Role::Name, _) => core.name = Some(payloads.text()?),
                (Role::Size, shape) => core.size = Some(payloads.number(&shape)?),
                (Role::CombatLevel, shape) => core.combat_level = Some(payloads.number(&shape)?),
                (Role::Level(at), _) => core.levels[at] = Some(payloads.reader.u16()?),
                (_, Shape::Params | Shape::KeyFirstParams) => {
                    payloads.params(&opcode.shape, &mut core.params)?
                }
                (_, Shape::Morph { .. } | Shape::CountedMorph { .. }) => {
                    core.transform = Some(payloads.transform(&opcode.shape)?.into());
                }
                (Role::Other, _) => payloads.skip(&opcode.shape)?,
            }
            Some(())
        });
        // Reversed, so that the last value of a key is the one that stays.
        core.params.reverse();
        core.params.sort_by_key(|(key, _)| *key);
        core.params.dedup_by_key(|(key, _)| *key);
        (core, outcome)
    }
}

impl Npc {
    pub(super) fn new(id: u32, record: Vec<u8>, grammar: Grammar, core: Core) -> Self {
        Self { id, grammar, record, core }
    }

    /// Decodes one record, which must end with its closing opcode 0.
    pub fn decode(id: u32, record: &[u8], profile: Profile) -> Result<Self, Fault> {
        let (core, outcome) = Core::decode(record, &profile.into(), drop);
        outcome.map(|()| Self::new(id, record.to_vec(), profile.into(), core))
    }

    /// Its id.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Its name, which may hold `<col=rrggbb>` tags. Shells have none.
    pub fn name(&self) -> Option<&str> {
        self.core.name.as_deref()
    }

    /// The combat level that the game displays, where 0 displays none.
    pub fn combat_level(&self) -> Option<u16> {
        self.core.combat_level
    }

    /// Its width in tiles.
    pub fn size(&self) -> Option<u8> {
        self.core.size
    }

    /// Its stored levels.
    pub fn levels(&self) -> Levels {
        let [attack, defence, strength, hitpoints, ranged, magic] = self.core.levels;
        Levels { attack, defence, strength, hitpoints, ranged, magic }
    }

    /// What it turns into, if it is a shell for other NPCs.
    pub fn transform(&self) -> Option<&Transform> {
        self.core.transform.as_deref()
    }

    /// One value of its parameter map.
    pub fn param(&self, key: u32) -> Option<&Param> {
        let at = self.core.params.binary_search_by_key(&key, |(key, _)| *key).ok()?;
        self.core.params.get(at).map(|(_, value)| value)
    }

    /// Its parameter map, in key order.
    pub fn params(&self) -> impl ExactSizeIterator<Item = (u32, &Param)> {
        self.core.params.iter().map(|(key, value)| (*key, value))
    }

    /// Decodes every field but the params, in the order of [`Profile::field_names`].
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, Value)> + use<> {
        let names = self.grammar.dialect.profile.field_names();
        names.iter().zip(self.field_values()).filter_map(|(name, value)| Some((*name, value?)))
    }

    /// One for each of [`Profile::field_names`], with `None` for a field that the record lacks.
    pub fn field_values(&self) -> Vec<Option<Value>> {
        let mut values: Vec<_> =
            self.grammar.dialect.profile.field_names().iter().map(|_| None).collect();
        // A fault was reported when the record was first decoded.
        let _ = self.grammar.walk(&self.record, |_, opcode, payloads| {
            let value = payloads.value(&opcode.shape)?;
            match (opcode.field.and_then(|at| values.get_mut(at)), opcode.shape, value) {
                (Some(Some(Value::List(items))), Shape::Repeated(_), Value::List(more)) => {
                    items.extend(more);
                }
                (Some(slot), _, value) => *slot = Some(value),
                (None, ..) => {}
            }
            Some(())
        });
        values
    }

    /// Decodes the field of this name.
    pub fn field(&self, name: &str) -> Option<Value> {
        self.fields().find(|(field, _)| *field == name).map(|(_, value)| value)
    }

    /// The record's bytes.
    pub fn record(&self) -> &[u8] {
        &self.record
    }
}
