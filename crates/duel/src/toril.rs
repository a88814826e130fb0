//! TorilMUD 2.0: a d100 against an armour class, with several attacks in a round.

use super::fight::Fight;
use super::sheet::{MOST, Sheet};
use super::{Opening, Rules, Side};

const MOST_ATTACKS: i64 = 4;
const MELEE_KINDS: [&str; 3] = ["light", "one_handed", "two_handed"];

#[derive(Clone, Copy, Default)]
struct Weapon {
    /// An index into [`MELEE_KINDS`], or `None` for a ranged weapon.
    kind: Option<usize>,
    is_touch: bool,
    dice: i64,
    sides: i64,
    /// The lowest roll of its threat range.
    threat: i64,
    critical_multiplier: i64,
}

impl Weapon {
    fn read(sheet: &mut Sheet) -> Self {
        let [light, one_handed, two_handed] = [0, 1, 2].map(|at| (MELEE_KINDS[at], Some(at)));
        sheet.require("kind");
        Self {
            kind: sheet
                .choice("kind", &[light, one_handed, two_handed, ("ranged", None)])
                .flatten(),
            is_touch: sheet.flag("touch"),
            dice: sheet.whole("dice", 1..=30),
            sides: sheet.whole("sides", 1..=100),
            threat: sheet.whole("threat", 1..=100),
            critical_multiplier: sheet.whole("critical_multiplier", 1..=100),
        }
    }
}

#[derive(Clone, Copy)]
struct Fighter {
    health: i64,
    touch_class: i64,
    armour_bonus: i64,
    attack_bonus: i64,
    attack_step: i64,
    attacks: i64,
    strength_damage: i64,
    weapon: Weapon,
}

impl Fighter {
    fn read(sheet: &mut Sheet) -> Self {
        let [base_ac, armour_bonus, max_dex, dex, strength, base_attack, hitroll] = [
            "base_ac",
            "armour_bonus",
            "max_dex_bonus",
            "dex_bonus",
            "str_bonus",
            "base_attack_bonus",
            "hitroll",
        ]
        .map(|key| sheet.whole(key, -MOST..=MOST));
        let attack_step = sheet.whole("attack_step", 1..=MOST);
        let weapon = sheet.table("weapon", Weapon::read);
        let mut shares = [0.0; 3];
        if weapon.kind.is_some() || sheet.has("strength_share") {
            shares = sheet.table("strength_share", |table| {
                MELEE_KINDS.map(|kind| table.number(kind, 0..=10))
            });
        }
        if !shares.is_sorted() {
            sheet.reject("strength_share", "must be least for light and most for two_handed");
        }
        Self {
            health: sheet.whole("health", 1..=MOST),
            // Being flat-footed takes away a bonus, and never a penalty.
            touch_class: base_ac
                + dex.min(if sheet.flag("flat_footed") { max_dex.min(0) } else { max_dex }),
            armour_bonus,
            attack_bonus: base_attack
                + hitroll
                + if weapon.kind.is_some() { strength } else { dex },
            attack_step,
            attacks: ((base_attack - 1) / attack_step + 1).clamp(1, MOST_ATTACKS),
            strength_damage: weapon
                .kind
                .map_or(0, |kind| (strength as f64 * shares[kind]).floor() as i64),
            weapon,
        }
    }

    /// What the dice are multiplied by on this roll of the d100. A miss is `None`.
    fn multiplier(&self, roll: i64, attack: i64, other: &Self) -> Option<i64> {
        let armour_class =
            other.touch_class + if self.weapon.is_touch { 0 } else { other.armour_bonus };
        let lands = roll + self.attack_bonus - attack * self.attack_step > armour_class;
        lands.then_some(if roll >= self.weapon.threat {
            self.weapon.critical_multiplier
        } else {
            1
        })
    }

    fn damage(&self, dice_total: i64) -> i64 {
        (dice_total + self.strength_damage).max(0)
    }

    /// The mean of [`Self::damage`], which the floor at 0 keeps from being a plain sum.
    fn mean_damage(&self) -> f64 {
        let Weapon { dice, sides, .. } = self.weapon;
        let mut chances = vec![1.0];
        for _ in 0..dice {
            let before = |total: usize| {
                chances.iter().take(total + 1).skip((total + 1).saturating_sub(sides as usize))
            };
            chances = (0..chances.len() + sides as usize - 1)
                .map(|total| before(total).sum::<f64>() / sides as f64)
                .collect();
        }
        chances.iter().zip(dice..).map(|(chance, total)| chance * self.damage(total) as f64).sum()
    }
}

#[derive(Clone)]
pub(super) struct Toril([Fighter; 2]);

impl Rules for Toril {
    fn new(sheets: &mut [Sheet; 2]) -> Self {
        Self(sheets.each_mut().map(Fighter::read))
    }

    fn opening(&self, side: Side) -> Opening {
        let own = &self.0[side];
        let landed = (1..=100).filter_map(|roll| own.multiplier(roll, 0, &self.0[1 - side]));
        Opening {
            hit_chance: landed.clone().count() as f64 / 100.0,
            max_hit: (own.damage(own.weapon.dice * own.weapon.sides)
                * own.weapon.critical_multiplier) as f64,
            mean_damage: landed.sum::<i64>() as f64 / 100.0 * own.mean_damage(),
        }
    }

    fn play_round(&mut self, fight: &mut Fight<'_>) {
        for side in fight.order() {
            let own = self.0[side];
            for attack in 0..if fight.attacks(side) { own.attacks } else { 0 } {
                if self.is_out(0) || self.is_out(1) {
                    return;
                }
                let other = &mut self.0[1 - side];
                let Some(multiplier) = own.multiplier(1 + fight.up_to(99), attack, other) else {
                    fight.miss(side);
                    continue;
                };
                if multiplier > 1 {
                    fight.say(side, format_args!("rolls a critical hit"));
                }
                let dice = (0..own.weapon.dice).map(|_| 1 + fight.up_to(own.weapon.sides - 1));
                let damage = own.damage(dice.sum()) * multiplier;
                other.health -= damage;
                fight.hit(side, damage as f64, other.health as f64);
            }
        }
    }

    fn is_out(&self, side: Side) -> bool {
        self.0[side].health <= 0
    }
}
