//! What a fight makes of a monster's values.

use npcstat_core::formulas::FightRules;
use npcstat_core::stats::{Stat, StatSet, Stats, Tenths, Unit, Value};

use super::{RowId, Survey, Wanted};

impl Survey {
    /// `held` with what the server takes for each value that it lacks.
    pub fn in_fight(
        &self,
        row: RowId,
        wanted: &Wanted,
        mut held: Stats,
        rules: FightRules,
    ) -> Stats {
        let ours = &wanted.row.stats;

        if self.tree().server().about.overlay {
            let written =
                self.tree().server().fields().filter(|field| field.is_written() && !field.in_cache);
            held.fill(
                &ours.only(StatSet::ALL - written.map(|field| field.stat).collect::<StatSet>()),
            );
        } else {
            held.fill(
                &ours.only((wanted.cached - StatSet::LEVELS - Stat::Hitpoints) | Stat::CombatLevel),
            );
        }
        // A formula in the code cannot be read, so our own figure stands in for it.
        held.fill(
            &ours.only(self.settings(row).iter().map(|setting| setting.stat).collect::<StatSet>()),
        );
        for field in self.tree().server().fields().filter(|field| field.is_written()) {
            let least = if field.scale == 10 { Tenths::from_x10(1) } else { Tenths::from_x1(1) };
            let absent = match field.stat.unit() {
                Unit::Health
                    if field.stat == Stat::Hitpoints || !held.keys().meets(StatSet::HITS) =>
                {
                    Some(least)
                }
                Unit::Rating if rules.rolls.is_some() => Some(Tenths::default()),
                _ => None,
            };
            if !held.has(field.stat) {
                held.set_value(field.stat, field.when_absent().or(absent.map(Value::Number)));
            }
        }
        // Where a server has no default that we know, it works a level out for itself, much as we do.
        held.fill(&ours.only(StatSet::LEVELS | Stat::Style));
        rules.apply(&mut held);
        held
    }
}
