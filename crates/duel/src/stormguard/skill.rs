//! Skills, and the conditions and boosts that they cause.

use crate::sheet::{MOST, Sheet};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Bleeding,
    Poison,
    Burning,
    Weakened,
    Crippled,
    DeepWound,
    CrackedArmour,
    Blind,
    Knockdown,
    Hex,
    Enchantment,
    Buff,
    Shout,
}
use Kind::*;

#[rustfmt::skip]
const KINDS: [(&str, Kind); 13] = [
    ("bleeding", Bleeding), ("poison", Poison), ("burning", Burning), ("weakened", Weakened),
    ("crippled", Crippled), ("deep_wound", DeepWound), ("cracked_armour", CrackedArmour),
    ("blind", Blind), ("knockdown", Knockdown), ("hex", Hex), ("enchantment", Enchantment),
    ("buff", Buff), ("shout", Shout),
];

#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub kind: Kind,
    pub turns: i64,
    /// Damage a turn, or a percentage.
    pub amount: f64,
}

impl Effect {
    pub fn read(sheet: &mut Sheet) -> Self {
        sheet.require("kind");
        let kind = sheet.choice("kind", &KINDS).unwrap_or(Knockdown);
        let turns = if kind == Knockdown { 1 } else { sheet.whole("turns", 1..=100) };
        let amount = match kind {
            Weakened | Blind | Knockdown => 0.0,
            Crippled | DeepWound | CrackedArmour | Hex => sheet.number("amount", 0..=100),
            _ => sheet.number("amount", 0..=MOST),
        };
        Self { kind, turns, amount }
    }
}

pub(super) struct Skill {
    pub name: String,
    /// The skill that must have landed just before it.
    pub follows: Option<String>,
    pub damage: f64,
    pub energy: f64,
    pub adrenaline: f64,
    pub dispels: bool,
    pub effects: Vec<Effect>,
}

impl Skill {
    pub fn read(sheet: &mut Sheet) -> Self {
        let [damage, energy, adrenaline] = ["damage", "energy", "adrenaline"]
            .map(|key| sheet.optional_number(key, 0..=MOST).unwrap_or(0.0));
        sheet.require("name");
        let (name, follows, dispels) = (sheet.name(), sheet.text("follows"), sheet.flag("dispels"));
        Self {
            name,
            follows,
            damage,
            energy,
            adrenaline,
            dispels,
            effects: sheet.tables("effects", Effect::read),
        }
    }
}
