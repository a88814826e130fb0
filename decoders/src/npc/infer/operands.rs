//! The operands that a server may have given an opcode, and what they are called.

use crate::npc::opcodes::{Opcode, Role};
use crate::npc::profile::Profile;
use crate::npc::shape::Shape::{self, *};

/// The simplest first, as the first of those that fit equally is taken.
fn skipped() -> impl Iterator<Item = Shape> {
    let counted = |is_wide, more| move |item_bytes| Counted { is_wide, more, item_bytes };
    [Bytes(0), Bytes(1), Bytes(2), Bytes(4), Text]
        .into_iter()
        .chain([3, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16].map(Bytes))
        .chain([1, 2, 3, 4, 5, 6, 8].map(counted(false, 0)))
        .chain([1, 2, 4].map(counted(false, 1)))
        .chain([1, 2, 4].map(counted(true, 0)))
        .chain([SignedSmart, BigSmart, List(&BigSmart), Array(2, &Text), List(&Text)])
        .chain([Record(&[("", U8), ("", Text)]), Record(&[("", U16), ("", Text)])])
        // Transforms and params, which old builds lack.
        .chain([MORPHS[0], MORPHS[1], PARAMS])
}

/// Wrapped, so that they are not read for what they look like.
const MORPHS: [Shape; 2] = [
    Array(1, &Morph { fallback: false, wide: false }),
    Array(1, &Morph { fallback: true, wide: false }),
];
const PARAMS: Shape = Array(1, &Params);

/// An opcode keeps its meaning only where its operand stays of the same kind. Names, combat levels
/// and params are never given up to make a record fit.
pub(super) fn candidates(profile: Profile, number: u8) -> Vec<Opcode> {
    let skip = |shape| Opcode { field: None, role: Role::Other, shape };
    let Some(&usual) = profile.opcodes().get(number) else { return skipped().map(skip).collect() };
    let (kept, may_be_skipped): (&[Shape], bool) = match (usual.role, usual.shape) {
        (Role::Name, _) => (&[], false),
        (Role::Size | Role::CombatLevel, _) => (&[U8, U16, I32], false),
        (_, Params | KeyFirstParams) => (&[Params, KeyFirstParams], false),
        (_, Morph { .. }) => (
            &[
                CountedMorph { fallback: false },
                CountedMorph { fallback: true },
                Morph { fallback: false, wide: false },
                Morph { fallback: true, wide: false },
            ],
            true,
        ),
        _ => (&[], true),
    };
    let kept =
        kept.iter().filter(|shape| **shape != usual.shape).map(|&shape| Opcode { shape, ..usual });
    kept.chain(skipped().filter(|_| may_be_skipped).map(skip)).collect()
}

pub(super) fn is_skipped(opcode: &Opcode) -> bool {
    opcode.field.is_none() && !matches!(opcode.shape, Params | KeyFirstParams)
}

fn bytes(count: usize) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

/// What follows "opcode N has".
pub(super) fn describe(shape: Shape) -> String {
    match shape {
        Bytes(0) => "no operand".into(),
        Bytes(count) => bytes(count),
        U8 => bytes(1),
        U16 => bytes(2),
        I32 => bytes(4),
        Text => "a string".into(),
        Counted { is_wide, more, item_bytes } => format!(
            "a list of items of {}, after {} that hold{} its length{}",
            bytes(item_bytes),
            bytes(1 + usize::from(is_wide)),
            if is_wide { "" } else { "s" },
            if more > 0 { " less one" } else { "" }
        ),
        SignedSmart => "1 or 2 bytes".into(),
        BigSmart => "2 or 4 bytes".into(),
        Array(1, item) => describe(*item),
        Array(count, item) => format!("{count} times {}", describe(*item)),
        List(item) => format!("a list, each item of which is {}", describe(*item)),
        Record(parts) => {
            parts.iter().map(|(_, part)| describe(*part)).collect::<Vec<_>>().join(" and ")
        }
        CountedMorph { fallback } | Morph { fallback, .. } => format!(
            "a transform {} a fallback{}",
            if fallback { "with" } else { "without" },
            if matches!(shape, Morph { .. }) { "" } else { " that stores its whole count" }
        ),
        KeyFirstParams => "params with each key before its type".into(),
        _ => "params".into(),
    }
}
