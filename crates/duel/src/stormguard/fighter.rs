//! A fighter's state, and its turn.

use std::sync::Arc;

use super::skill::Effect;
use super::skill::Kind::{self, *};
use super::traits::Traits;
use crate::Side;
use crate::fight::Fight;
use crate::sheet::Sheet;

const BLIND_HIT_CHANCE: f64 = 0.1;

#[derive(Clone)]
pub(super) struct Fighter {
    pub traits: Arc<Traits>,
    pub health: f64,
    pub damage_taken: f64,
    energy: f64,
    adrenaline: f64,
    is_flanked: bool,
    effects: Vec<Effect>,
    last_skill: Option<usize>,
}

impl Fighter {
    pub fn read(sheet: &mut Sheet) -> Self {
        let is_flanked = sheet.flag("flanked");
        let traits = Traits::read(sheet, is_flanked);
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
    pub fn next_skill(&self) -> Option<usize> {
        let last = self.last_skill.map(|at| &self.traits.skills[at].name);
        self.traits.skills.iter().position(|skill| {
            skill.energy <= self.energy
                && skill.adrenaline <= self.adrenaline
                && (skill.follows.is_none() || skill.follows.as_ref() == last)
        })
    }

    pub fn cannot_shoot(&self) -> bool {
        self.traits.is_ranged && self.is_flanked
    }

    /// The chance to land, the damage, and the chance that it is critical.
    pub fn blow(&self, skill: Option<usize>, other: &Self) -> (f64, f64, f64) {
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

    pub fn take_turn(&mut self, other: &mut Self, side: Side, fight: &mut Fight<'_>) {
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
