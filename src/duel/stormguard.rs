//! The Storm Guard: no roll to hit, but defences, conditions and skills. A round is a turn each.

use std::sync::Arc;

use super::fight::Fight;
use super::sheet::{MOST, Sheet};
use super::{Opening, Rules, Side};

const BLIND_HIT_CHANCE: f64 = 0.1;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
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
struct Effect {
    kind: Kind,
    turns: i64,
    /// Damage a turn, or a percentage.
    amount: f64,
}

impl Effect {
    fn read(sheet: &mut Sheet) -> Self {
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

struct Skill {
    name: String,
    /// The skill that must have landed just before it.
    follows: Option<String>,
    damage: f64,
    energy: f64,
    adrenaline: f64,
    dispels: bool,
    effects: Vec<Effect>,
}

impl Skill {
    fn read(sheet: &mut Sheet) -> Self {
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

/// What does not change in a fight. Percentages are held as shares of 1.
struct Traits {
    full_health: f64,
    full_energy: f64,
    damage: f64,
    armour: f64,
    /// Block, parry and dodge.
    defences: [f64; 3],
    critical_chance: f64,
    critical_multiplier: f64,
    flanked_critical_chance: f64,
    healing: f64,
    energy_per_turn: f64,
    adrenaline_per_hit: f64,
    constitution: f64,
    constitution_per_damage: Option<f64>,
    is_ranged: bool,
    is_unaware: bool,
    leaves_melee: bool,
    skills: Vec<Skill>,
}

#[derive(Clone)]
struct Fighter {
    traits: Arc<Traits>,
    health: f64,
    damage_taken: f64,
    energy: f64,
    adrenaline: f64,
    is_flanked: bool,
    effects: Vec<Effect>,
    last_skill: Option<usize>,
}

impl Fighter {
    fn read(sheet: &mut Sheet) -> Self {
        let skills = sheet.tables("skills", Skill::read);
        let is_flanked = sheet.flag("flanked");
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
        let traits = Traits {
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
        };
        let (health, energy) = (traits.full_health, traits.full_energy);
        let mut fighter = Self {
            traits: traits.into(),
            health,
            damage_taken: 0.0,
            energy,
            adrenaline: 0.0,
            is_flanked,
            effects: Vec::new(),
            last_skill: None,
        };
        sheet.tables("effects", Effect::read).into_iter().for_each(|effect| fighter.suffer(effect));
        fighter
    }

    fn amount(&self, kind: Kind) -> f64 {
        self.effects.iter().filter(|effect| effect.kind == kind).map(|effect| effect.amount).sum()
    }

    /// What is left of something that this condition lowers.
    fn share_left(&self, kind: Kind) -> f64 {
        1.0 - self.amount(kind) / 100.0
    }

    fn is(&self, kind: Kind) -> bool {
        self.effects.iter().any(|effect| effect.kind == kind)
    }

    /// Only bleeding stacks.
    fn suffer(&mut self, effect: Effect) {
        self.effects.retain(|old| old.kind != effect.kind || old.kind == Bleeding);
        self.effects.push(effect);
        self.last_skill.take_if(|_| effect.kind == Knockdown);
        self.health = self.health.min(self.traits.full_health * self.share_left(DeepWound));
    }

    fn hurt(&mut self, damage: f64) {
        self.health -= damage;
        self.damage_taken += damage;
    }

    /// The first on the sheet that it can pay for, and whose combo is ready.
    fn next_skill(&self) -> Option<usize> {
        let last = self.last_skill.map(|at| &self.traits.skills[at].name);
        self.traits.skills.iter().position(|skill| {
            skill.energy <= self.energy
                && skill.adrenaline <= self.adrenaline
                && (skill.follows.is_none() || skill.follows.as_ref() == last)
        })
    }

    fn cannot_shoot(&self) -> bool {
        self.traits.is_ranged && self.is_flanked
    }

    /// The chance to land, the damage, and the chance that it is critical.
    fn blow(&self, skill: Option<usize>, other: &Self) -> (f64, f64, f64) {
        let defends = !other.is_flanked && !other.traits.is_unaware;
        let passes = other
            .traits
            .defences
            .map(|chance| 1.0 - f64::from(defends) * chance * other.share_left(Crippled));
        let chance =
            passes.iter().product::<f64>() * if self.is(Blind) { BLIND_HIT_CHANCE } else { 1.0 };
        let boost = (self.amount(Enchantment) + self.amount(Buff) + self.amount(Shout)) / 100.0;
        let damage = (self.traits.damage + skill.map_or(0.0, |at| self.traits.skills[at].damage))
            * self.traits.constitution
            * (self.share_left(Hex) + boost)
            * if self.is(Weakened) { 1.0 / 3.0 } else { 1.0 }
            * (1.0 - other.traits.armour * other.share_left(CrackedArmour));
        let critical = self.traits.critical_chance
            + f64::from(other.is_flanked) * other.traits.flanked_critical_chance;
        (chance, damage, critical.min(1.0))
    }

    fn strike(
        &mut self,
        skill: Option<usize>,
        other: &mut Self,
        side: Side,
        fight: &mut Fight<'_>,
    ) {
        let (chance, mut damage, critical) = self.blow(skill, other);
        self.last_skill = None;
        if let Some(used) = skill.map(|at| &self.traits.skills[at]) {
            self.energy -= used.energy;
            self.adrenaline -= used.adrenaline;
            fight.say(side, format_args!("uses {}", used.name));
        }
        if !fight.happens(chance) {
            return fight.miss(side);
        }
        if fight.happens(critical) {
            damage *= self.traits.critical_multiplier;
        }
        other.hurt(damage);
        fight.hit(side, damage, other.health);
        self.adrenaline += self.traits.adrenaline_per_hit;
        self.last_skill = skill;
        let Some(at) = skill else { return };
        if self.traits.skills[at].dispels {
            self.effects.retain(|effect| effect.kind != Hex);
            other.effects.retain(|effect| effect.kind != Enchantment);
        }
        for number in 0..self.traits.skills[at].effects.len() {
            match self.traits.skills[at].effects[number] {
                // The turn that grants it does not count against it.
                effect @ Effect { kind: Enchantment | Buff | Shout, turns, .. } => {
                    self.suffer(Effect { turns: turns + 1, ..effect })
                }
                effect => other.suffer(effect),
            }
        }
    }

    fn take_turn(&mut self, other: &mut Self, side: Side, fight: &mut Fight<'_>) {
        if self.is_flanked && self.traits.leaves_melee {
            fight.say(side, format_args!("leaves the melee, and gives a free hit"));
            if fight.attacks(1 - side) {
                other.strike(None, self, 1 - side, fight);
            }
            self.is_flanked = false;
        }
        let is_slowed = self.is(Crippled) && fight.round.is_multiple_of(2);
        if self.is(Knockdown) || is_slowed || self.cannot_shoot() {
            fight.say(side, format_args!("cannot attack"));
        } else if fight.attacks(side) && self.health > 0.0 {
            self.strike(self.next_skill(), other, side, fight);
        }
        let damage = self.amount(Bleeding) + self.amount(Poison) + self.amount(Burning);
        if damage > 0.0 && other.health > 0.0 {
            self.hurt(damage);
            fight.say(side, format_args!("loses {damage} to conditions"));
        }
        if self.health > 0.0 {
            let left = self.share_left(DeepWound);
            self.health =
                (self.health + self.traits.healing * left).min(self.traits.full_health * left);
        }
        self.energy = (self.energy + self.traits.energy_per_turn).min(self.traits.full_energy);
        self.effects.iter_mut().for_each(|effect| effect.turns -= 1);
        self.effects.retain(|effect| effect.turns > 0);
    }
}

#[derive(Clone)]
pub(super) struct StormGuard([Fighter; 2]);

impl Rules for StormGuard {
    fn new(sheets: &mut [Sheet; 2]) -> Self {
        Self(sheets.each_mut().map(Fighter::read))
    }

    fn opening(&self, side: Side) -> Opening {
        let own = &self.0[side];
        let (chance, damage, critical) = own.blow(own.next_skill(), &self.0[1 - side]);
        let hit_chance = if own.cannot_shoot() && !own.traits.leaves_melee { 0.0 } else { chance };
        let extra = damage * (own.traits.critical_multiplier - 1.0);
        Opening {
            hit_chance,
            max_hit: damage + extra * critical.ceil(),
            mean_damage: hit_chance * (damage + extra * critical),
        }
    }

    fn play_round(&mut self, fight: &mut Fight<'_>) {
        for side in fight.order() {
            let [a, b] = &mut self.0;
            let (own, other) = if side == 0 { (a, b) } else { (b, a) };
            own.take_turn(other, side, fight);
            let Some(dead) = (0..2).find(|side| self.is_out(*side)) else { continue };
            fight.say(dead, format_args!("dies, and has no later fight"));
            let Fighter { traits, damage_taken, .. } = &self.0[1 - dead];
            if let Some(loss) = traits.constitution_per_damage {
                let left = (100.0 * traits.constitution - loss * damage_taken).max(1.0);
                fight.say(
                    1 - dead,
                    format_args!("starts its next fight with constitution {left:.1}"),
                );
            }
            return;
        }
    }

    fn is_out(&self, side: Side) -> bool {
        self.0[side].health <= 0.0
    }
}
