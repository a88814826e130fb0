//! WolfMUD, as of June 2022: in each round exactly one side lands a blow.

use super::fight::Fight;
use super::sheet::{MOST, Sheet};
use super::{Opening, Rules, Side};

#[derive(Clone, Copy)]
struct Fighter {
    health: i64,
    armour: i64,
    fixed: i64,
    random: i64,
    /// The fixed damage and half of each random part, rounded down.
    usual_damage: i64,
}

const KEYS: [&str; 3] = ["armour", "damage_fixed", "damage_random"];

impl Fighter {
    fn read(sheet: &mut Sheet) -> Self {
        let health = sheet.whole("health", 1..=MOST);
        let mut parts = sheet.tables("items", |item| {
            KEYS.map(|key| item.optional_whole(key, 0..=MOST).unwrap_or(0))
        });
        parts.push(KEYS.map(|key| sheet.whole(key, 0..=MOST)));
        let [armour, fixed, random] = [0, 1, 2].map(|at| parts.iter().map(|part| part[at]).sum());
        let usual_damage = fixed + parts.iter().map(|[.., random]| random / 2).sum::<i64>();
        Self { health, armour, fixed, random, usual_damage }
    }

    fn score(&self, other: &Self) -> f64 {
        let attack = (self.usual_damage + self.health) as f64;
        attack * attack / (attack + (other.armour + other.health) as f64)
    }
}

#[derive(Clone)]
pub(super) struct WolfMud([Fighter; 2]);

impl WolfMud {
    fn chance(&self, side: Side) -> f64 {
        let [a, b] = &self.0;
        let of_a = (a.score(b) / (a.score(b) + b.score(a))).clamp(0.000_000_01, 0.999_999);
        if side == 0 { of_a } else { 1.0 - of_a }
    }
}

impl Rules for WolfMud {
    fn new(sheets: &mut [Sheet; 2]) -> Self {
        Self(sheets.each_mut().map(Fighter::read))
    }

    fn opening(&self, side: Side) -> Opening {
        let (hit_chance, Fighter { fixed, random, .. }) = (self.chance(side), self.0[side]);
        Opening {
            hit_chance,
            max_hit: (fixed + random) as f64,
            mean_damage: hit_chance * (fixed as f64 + random as f64 / 2.0),
        }
    }

    fn play_round(&mut self, fight: &mut Fight<'_>) {
        let side = usize::from(!fight.happens(self.chance(0)));
        fight.first_blows[1 - side].get_or_insert(None);
        if fight.attacks(side) {
            let damage = self.0[side].fixed + fight.up_to(self.0[side].random);
            self.0[1 - side].health -= damage;
            fight.hit(side, damage as f64, self.0[1 - side].health as f64);
        }
    }

    fn is_out(&self, side: Side) -> bool {
        self.0[side].health <= 0
    }
}
