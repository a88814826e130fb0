//! The forms that a payload can take, and how each is read.

use super::profile::{Dialect, Game, Profile};
use super::value::{Param, Transform, Value};
use crate::reader::Reader;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// No payload: the opcode's presence gives its field this value.
    Flag(bool),
    U8,
    I8,
    U16,
    I32,
    /// A u16 in which 65535 means none.
    Id,
    /// One or two bytes, centred on zero.
    SignedSmart,
    /// A model or a sprite, whose width depends on the profile.
    Asset,
    Text,
    /// A u8 count, then the items.
    List(&'static Shape),
    /// A fixed number of items.
    Array(usize, &'static Shape),
    Record(&'static [(&'static str, Shape)]),
    /// Each occurrence of the opcode adds an item, where others replace their value.
    Repeated(&'static Shape),
    HeadIcon,
    /// The `wide` forms have a 24-bit varbit.
    Morph {
        fallback: bool,
        wide: bool,
    },
    Appearance {
        wide: bool,
    },
    /// Text in a watermarked dialect, and a u8 otherwise.
    U8OrWatermark,
    Params,
    /// Each key comes before its type, as in Lost City.
    KeyFirstParams,
    /// A transform that stores its count, where the game stores one less.
    CountedMorph {
        fallback: bool,
    },
    /// The rest are only ever skipped.
    Bytes(usize),
    BigSmart,
    /// A count of one byte or two, and then that many items and `more`.
    Counted {
        is_wide: bool,
        more: usize,
        item_bytes: usize,
    },
}

/// Reads the payloads of one record.
pub(super) struct Payloads<'a> {
    pub reader: Reader<'a>,
    pub dialect: Dialect,
}

fn int(number: impl Into<i64>) -> Value {
    Value::Int(number.into())
}

impl Payloads<'_> {
    /// Passes over a payload, and allocates nothing for the common shapes.
    pub fn skip(&mut self, shape: &Shape) -> Option<()> {
        match *shape {
            Shape::Flag(_) => Some(()),
            Shape::U8 | Shape::I8 => self.reader.skip(1),
            Shape::U16 | Shape::Id => self.reader.skip(2),
            Shape::Asset => self.asset().map(drop),
            Shape::Text => self.reader.until(self.dialect.terminator).map(drop),
            Shape::List(item) => (0..self.reader.u8()?).try_for_each(|_| self.skip(item)),
            Shape::Array(count, item) => (0..count).try_for_each(|_| self.skip(item)),
            Shape::Record(parts) => parts.iter().try_for_each(|(_, part)| self.skip(part)),
            Shape::Morph { .. } | Shape::CountedMorph { .. } => self.transform(shape).map(drop),
            Shape::Params | Shape::KeyFirstParams => self.params(shape, &mut Vec::new()),
            Shape::Bytes(count) => self.reader.skip(count),
            Shape::BigSmart => self.reader.big_smart().map(drop),
            Shape::Counted { is_wide, more, item_bytes } => {
                let count = if is_wide { self.reader.u16()? } else { self.reader.u8()?.into() };
                self.reader.skip((usize::from(count) + more) * item_bytes)
            }
            _ => self.value(shape).map(drop),
        }
    }

    pub fn value(&mut self, shape: &Shape) -> Option<Value> {
        Some(match *shape {
            Shape::Flag(flag) => Value::Bool(flag),
            Shape::U8OrWatermark if self.dialect.watermarked => Value::Text(self.text()?),
            Shape::U8 | Shape::U8OrWatermark => int(self.reader.u8()?),
            Shape::I8 => int(self.reader.u8()?.cast_signed()),
            Shape::U16 => int(self.reader.u16()?),
            Shape::I32 => int(self.reader.i32()?),
            Shape::Id => self.id()?.into(),
            Shape::SignedSmart => {
                let centre = if self.reader.is_long() { 0x4000 } else { 0x40 };
                int(i32::from(self.reader.smart()?) - centre)
            }
            Shape::Asset => self.asset()?.into(),
            Shape::Text => Value::Text(self.text()?),
            Shape::List(item) => {
                self.reader.u8().and_then(|count| self.items(count.into(), item))?
            }
            Shape::Array(count, item) => self.items(count, item)?,
            Shape::Record(parts) => {
                let parts = parts.iter().map(|(name, part)| Some((*name, self.value(part)?)));
                Value::Record(parts.collect::<Option<_>>()?)
            }
            Shape::Repeated(item) => Value::List(vec![self.value(item)?]),
            Shape::HeadIcon if self.dialect.profile.has_icon_mask() => self.head_icons()?,
            Shape::HeadIcon => int(self.reader.u16()?),
            Shape::Morph { .. } | Shape::CountedMorph { .. } => self.transform(shape)?.into(),
            Shape::Appearance { wide } => self.appearance(wide)?,
            Shape::Params
            | Shape::KeyFirstParams
            | Shape::Bytes(_)
            | Shape::BigSmart
            | Shape::Counted { .. } => self.skip(shape).map(|()| Value::None)?,
        })
    }

    pub fn text(&mut self) -> Option<String> {
        self.reader.text(self.dialect.terminator)
    }

    /// A number of any width that a dialect may give it.
    pub fn number<T: TryFrom<i32>>(&mut self, shape: &Shape) -> Option<T> {
        let number = match shape {
            Shape::U8 => self.reader.u8()?.into(),
            Shape::U16 => self.reader.u16()?.into(),
            _ => self.reader.i32()?,
        };
        number.try_into().ok()
    }

    fn id(&mut self) -> Option<Option<u32>> {
        self.reader.u16().map(|id| (id != u16::MAX).then_some(id.into()))
    }

    fn big_id(&mut self) -> Option<Option<u32>> {
        let long = self.reader.is_long();
        self.reader.big_smart().map(|id| (long || id != 0x7FFF).then_some(id))
    }

    fn asset(&mut self) -> Option<Option<u32>> {
        match self.dialect.profile {
            profile if profile.has_big_ids() => self.big_id(),
            Profile::RsU16 => self.id(),
            _ => self.reader.u16().map(|id| Some(id.into())),
        }
    }

    fn varbit(&mut self, wide: bool) -> Option<Option<u32>> {
        if wide { self.reader.u24().map(|id| (id != 0xFF_FFFF).then_some(id)) } else { self.id() }
    }

    fn array(&mut self, count: usize, item: impl Fn(&mut Self) -> Option<Value>) -> Option<Value> {
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(item(self)?);
        }
        Some(Value::List(items))
    }

    /// Models and colours are most of a record, so they skip the general dispatch.
    fn items(&mut self, count: usize, item: &Shape) -> Option<Value> {
        match item {
            Shape::U16 => self.array(count, |this| this.reader.u16().map(int)),
            Shape::Asset => self.array(count, |this| this.asset().map(Value::from)),
            _ => self.array(count, |this| this.value(item)),
        }
    }

    fn list(&mut self, item: impl Fn(&mut Self) -> Option<Value>) -> Option<Value> {
        let count = self.reader.u8()?;
        self.array(count.into(), item)
    }

    fn head_icons(&mut self) -> Option<Value> {
        let mask = self.reader.u8()?;
        let icons = (0..8_u8).filter(|slot| mask & 1 << slot != 0).map(|slot| {
            let (group, index) = (self.big_id()?, self.reader.smart()?.checked_sub(1));
            Some(Value::Record(vec![
                ("slot", int(slot)),
                ("group", group.into()),
                ("index", index.into()),
            ]))
        });
        icons.collect::<Option<_>>().map(Value::List)
    }

    pub fn transform(&mut self, shape: &Shape) -> Option<Transform> {
        let (has_fallback, wide, more) = match *shape {
            Shape::Morph { fallback, wide } => (fallback, wide, 1),
            Shape::CountedMorph { fallback } => (fallback, false, 0),
            _ => return None,
        };
        let (varbit, varp) = (self.varbit(wide)?, self.id()?);
        let fallback = if has_fallback { self.id()? } else { None };
        let stored = match self.dialect.profile {
            Profile::RsSmart => self.reader.smart()?,
            _ => self.reader.u8()?.into(),
        };
        let npcs = (0..stored + more).map(|_| self.id()).collect::<Option<_>>()?;
        Some(Transform { varbit, varp, npcs, fallback })
    }

    /// Models and colours that follow a variable.
    fn appearance(&mut self, wide: bool) -> Option<Value> {
        self.reader.skip(2)?;
        let mut parts = vec![("varbit", self.varbit(wide)?.into()), ("varp", self.id()?.into())];
        let flags = self.reader.u8()?;
        for (bit, name) in [(1, "models"), (2, "head_models"), (4, "retextures"), (8, "recolours")]
        {
            if flags & bit != 0 {
                let by_value = self.list(|this| {
                    let value = int(this.reader.u8()?);
                    let changes = this.list(|this| this.appearance_change(bit))?;
                    Some(Value::Record(vec![("value", value), ("changes", changes)]))
                })?;
                parts.push((name, by_value));
            }
        }
        if flags & 16 != 0 {
            const TINT: Shape = Shape::Record(&[
                ("range", Shape::Array(2, &Shape::U16)),
                ("tint", Shape::Array(4, &Shape::U8)),
            ]);
            parts.push(("tints", self.value(&Shape::List(&TINT))?));
        }
        parts.push(("default", int(self.reader.u16()?)));
        Some(Value::Record(parts))
    }

    fn appearance_change(&mut self, bit: u8) -> Option<Value> {
        let mut numbers = vec![int(self.reader.u16()?), int(self.reader.u16()?)];
        match bit {
            1 | 2 => numbers.push(int(self.reader.big_smart()?)),
            _ => numbers.extend([int(self.reader.u16()?), int(self.reader.u16()?)]),
        }
        if bit == 1 {
            let count = self.reader.u8()?.min(3);
            numbers.extend(self.reader.bytes(count.into())?.iter().map(|byte| int(*byte)));
        }
        Some(Value::List(numbers))
    }

    /// A second opcode 249 adds to the map in RuneScape, and replaces it in Old School.
    pub fn params(&mut self, shape: &Shape, params: &mut Vec<(u32, Param)>) -> Option<()> {
        let profile = self.dialect.profile;
        if profile.game() == Game::OldSchool {
            params.clear();
        }
        let count = self.reader.u8()?;
        params.reserve(count.into());
        for _ in 0..count {
            let head = self.reader.u32()?;
            let (kind, key) = if *shape == Shape::Params {
                (head >> 24, head & 0xFF_FFFF)
            } else {
                (head & 0xFF, head >> 8)
            };
            let value = match kind {
                1 => Param::Text(self.text()?),
                2 if profile == Profile::Osrs => Param::Long(self.reader.i64()?),
                _ => Param::Int(self.reader.i32()?),
            };
            params.push((key, value));
        }
        Some(())
    }
}
