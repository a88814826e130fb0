//! Pirates and Traders 2: hits wear down resistance and then resolve, until a unit flees.

use super::fight::Fight;
use super::sheet::{MOST, Sheet};
use super::{Opening, Rules, Side};

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Person,
    Squad,
    Company,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Weapon {
    #[default]
    Melee,
    Ranged,
    Firearm,
}

#[derive(Clone, Copy)]
struct Fighter {
    unit: Unit,
    members: i64,
    weapon: Weapon,
    factor: f64,
    /// For each member.
    damage: f64,
    armour: f64,
    /// A company's cohesion takes its place.
    toughness: f64,
    full_resolve: f64,
    resolve: f64,
    fatigue_per_round: f64,
    fatigue: f64,
    has_fled: bool,
}

impl Fighter {
    fn read(sheet: &mut Sheet) -> Self {
        let units = [("person", Unit::Person), ("squad", Unit::Squad), ("company", Unit::Company)];
        let unit = sheet.choice("unit", &units).unwrap_or(Unit::Person);
        let (weapon, weapon_factor, damage) = sheet.table("weapon", |table| {
            let kinds = [
                ("melee", Weapon::Melee),
                ("ranged", Weapon::Ranged),
                ("firearm", Weapon::Firearm),
            ];
            table.require("kind");
            (
                table.choice("kind", &kinds).unwrap_or_default(),
                table.number("factor", 0..=MOST),
                table.number("damage", 0..=MOST),
            )
        });
        let (skill, other_skill) = if weapon == Weapon::Melee {
            ("melee_skill", "ranged_skill")
        } else {
            ("ranged_skill", "melee_skill")
        };
        let toughness = if unit == Unit::Company { "cohesion" } else { "toughness" };
        let keys = [skill, "armour", toughness, "resolve", "fatigue_per_round"];
        let mut read = |sheet: &mut Sheet| {
            sheet.optional_number(other_skill, -MOST..=MOST);
            keys.map(|key| sheet.optional_number(key, -MOST..=MOST).unwrap_or(0.0))
        };
        keys.into_iter().for_each(|key| sheet.require(key));
        let mut parts = sheet.tables("traits", &mut read);
        parts.push(read(sheet));
        let [skill, armour, toughness, resolve, fatigue_per_round] =
            [0, 1, 2, 3, 4].map(|at| parts.iter().map(|part| part[at]).sum::<f64>().max(0.0));
        if resolve == 0.0 && sheet.has("resolve") {
            sheet.reject("resolve", "must be above 0, traits included");
        }
        let formation = sheet.optional_number("formation", 0..=MOST);
        if formation.is_some() && unit != Unit::Company {
            sheet.reject("formation", "is only for a company");
        }
        Self {
            unit,
            members: match unit {
                Unit::Person => sheet.optional_whole("members", 1..=1).unwrap_or(1),
                Unit::Squad => sheet.whole("members", 4..=16),
                Unit::Company => sheet.whole("members", 17..=MOST),
            },
            weapon,
            factor: weapon_factor + skill + formation.unwrap_or(0.0),
            damage,
            armour,
            toughness,
            full_resolve: resolve,
            resolve,
            fatigue_per_round,
            fatigue: 0.0,
            has_fled: false,
        }
    }

    /// From 1 when fresh to 0 when it flees.
    fn spirit(&self) -> f64 {
        ((self.resolve - self.fatigue) / self.full_resolve).max(0.0)
    }

    fn blow(&self) -> f64 {
        self.damage * self.members as f64
    }

    fn take_hit(&mut self, attacker: &Self, side: Side, fight: &mut Fight<'_>) {
        let mut left = attacker.blow();
        let stops_bullets = attacker.weapon != Weapon::Firearm;
        for layer in
            stops_bullets.then_some(&mut self.armour).into_iter().chain([&mut self.toughness])
        {
            let absorbed = left.min(*layer);
            (*layer, left) = (*layer - absorbed, left - absorbed);
        }
        self.resolve -= left;
        let armour = if stops_bullets { self.armour } else { 0.0 };
        fight.hit(1 - side, attacker.blow(), armour + self.toughness + self.resolve - self.fatigue);
        if left <= 0.0 {
            return;
        }
        if self.unit == Unit::Person {
            fight.say(side, format_args!("is wounded"));
        } else {
            self.members -= 1;
            fight.say(side, format_args!("takes a casualty, leaving {}", self.members));
        }
        self.has_fled = !fight.happens(self.spirit());
        if self.has_fled {
            fight.say(side, format_args!("fails a resolve test, and flees"));
        }
    }
}

#[derive(Clone)]
pub(super) struct BattleBytes([Fighter; 2]);

impl BattleBytes {
    /// The game does not publish this rule: a side's share of both factors is our choice.
    fn hit_chance(&self, side: Side) -> f64 {
        let factors = self.0.map(|fighter| (fighter.factor - fighter.fatigue).max(0.0));
        if factors[side] > 0.0 { factors[side] / (factors[0] + factors[1]) } else { 0.0 }
    }
}

impl Rules for BattleBytes {
    fn new(sheets: &mut [Sheet; 2]) -> Self {
        Self(sheets.each_mut().map(Fighter::read))
    }

    fn opening(&self, side: Side) -> Opening {
        let (hit_chance, max_hit) = (self.hit_chance(side), self.0[side].blow());
        Opening { hit_chance, max_hit, mean_damage: hit_chance * max_hit }
    }

    fn play_round(&mut self, fight: &mut Fight<'_>) {
        for side in fight.order() {
            if !fight.attacks(side) {
                continue;
            }
            let attacker = self.0[side];
            match fight.happens(self.hit_chance(side)) {
                true => self.0[1 - side].take_hit(&attacker, 1 - side, fight),
                false => fight.miss(side),
            }
            if self.is_out(1 - side) {
                return;
            }
        }
        for (side, fighter) in self.0.iter_mut().enumerate() {
            fighter.fatigue += fighter.fatigue_per_round * (2.0 - fighter.spirit());
            if fighter.spirit() <= 0.0 {
                fight.say(side, format_args!("is too tired to go on, and flees"));
            }
        }
    }

    fn is_out(&self, side: Side) -> bool {
        let fighter = &self.0[side];
        fighter.has_fled || fighter.members == 0 || fighter.spirit() <= 0.0
    }
}
