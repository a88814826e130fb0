//! The Storm Guard: no roll to hit, but defences, conditions and skills. A round is a turn each.

mod fighter;
mod skill;
mod traits;

use super::fight::Fight;
use super::sheet::Sheet;
use super::{Opening, Rules, Side};
use fighter::Fighter;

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
