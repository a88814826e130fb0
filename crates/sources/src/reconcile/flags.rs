//! One monster, as flags describe it.

use super::{Monster, plausibility};
use crate::facts::Fact;
use npcstat_core::error::{Result, refuse};
use npcstat_core::messages::Diagnostics;
use npcstat_core::stats::{Kind, Place, Row, Stat, Stats, Style, Tenths};

/// What flags say of one monster, which overrides every file of facts. Nothing in them is too odd.
pub struct Flags<'a> {
    /// For a monster that nothing else describes.
    pub name: Option<&'a str>,
    pub selects: &'a dyn Fn(&Row) -> bool,
    pub stats: Stats,
    /// Of whichever style the monster turns out to have.
    pub strength_bonus: Option<Tenths>,
    /// Its levels must give its combat level.
    pub is_design: bool,
}

impl Flags<'_> {
    pub(super) fn apply(&self, monsters: &mut [Monster], report: &mut Diagnostics) -> Result<()> {
        let mut chosen: Vec<_> =
            monsters.iter_mut().filter(|monster| (self.selects)(&monster.row)).collect();
        let [monster] = &mut chosen[..] else {
            refuse!(
                "the flags describe one monster, and {} are chosen; pick one with --id",
                chosen.len()
            );
        };
        let (mut stats, source) = (self.stats.clone(), Fact::new(Place::file("the flags")));
        let style = stats.style().or(monster.row.stats.style()).unwrap_or(Style::Melee);
        stats.set(style.strength_bonus(), self.strength_bonus);
        monster.take_from(&source, &stats, Kind::Fact);
        plausibility::check_scale(&source, &stats, monster.row.combat_level(), report);
        monster.hit_source.take_if(|_| stats.has(Stat::MaxHit));
        (monster.is_named, monster.obeys_formula) = (true, self.is_design);
        Ok(())
    }
}
