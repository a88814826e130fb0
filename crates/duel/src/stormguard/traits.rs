//! A fighter as its sheet gives it.

use super::skill::Skill;
use crate::sheet::{MOST, Sheet};

/// What does not change in a fight. Percentages are held as shares of 1.
pub(super) struct Traits {
    pub full_health: f64,
    pub full_energy: f64,
    pub damage: f64,
    pub armour: f64,
    /// Block, parry and dodge.
    pub defences: [f64; 3],
    pub critical_chance: f64,
    pub critical_multiplier: f64,
    pub flanked_critical_chance: f64,
    pub healing: f64,
    pub energy_per_turn: f64,
    pub adrenaline_per_hit: f64,
    pub constitution: f64,
    pub constitution_per_damage: Option<f64>,
    pub is_ranged: bool,
    pub is_unaware: bool,
    pub leaves_melee: bool,
    pub skills: Vec<Skill>,
}

impl Traits {
    pub fn read(sheet: &mut Sheet, is_flanked: bool) -> Self {
        let skills = sheet.tables("skills", Skill::read);
        let pays_energy = skills.iter().any(|skill| skill.energy > 0.0);
        let pays_adrenaline = skills.iter().any(|skill| skill.adrenaline > 0.0);
        if skills
            .iter()
            .filter_map(|skill| skill.follows.as_ref())
            .any(|name| skills.iter().all(|skill| skill.name != *name))
        {
            sheet.reject("skills", "has a `follows` that names no skill");
        }
        let constitution = sheet.optional_number("constitution", 1..=100).unwrap_or(100.0) / 100.0;
        let mut number = |key: &str, most: i64, is_needed: bool| match is_needed {
            true => sheet.number(key, 0..=most),
            false => sheet.optional_number(key, 0..=most).unwrap_or(0.0),
        };
        Self {
            full_energy: constitution * number("energy", MOST, pays_energy),
            damage: number("damage", MOST, true),
            armour: number("armour", 100, true) / 100.0,
            defences: ["block", "parry", "dodge"].map(|key| number(key, 100, true) / 100.0),
            critical_chance: number("critical_chance", 100, true) / 100.0,
            flanked_critical_chance: number("flanked_critical_chance", 100, is_flanked) / 100.0,
            healing: number("healing", MOST, false),
            energy_per_turn: number("energy_per_turn", MOST, pays_energy),
            adrenaline_per_hit: number("adrenaline_per_hit", MOST, pays_adrenaline),
            critical_multiplier: sheet.number("critical_multiplier", 1..=100),
            full_health: constitution * sheet.number("health", 1..=MOST),
            constitution,
            constitution_per_damage: sheet.optional_number("constitution_per_damage", 0..=100),
            is_ranged: sheet.flag("ranged"),
            is_unaware: sheet.flag("unaware"),
            leaves_melee: sheet.flag("leaves_melee"),
            skills,
        }
    }
}
