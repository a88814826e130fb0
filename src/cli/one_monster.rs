//! The flags that describe one monster.

use npcstat_core::error::{Result, refuse};
use npcstat_core::stats::{Scale, Stat, Stats, Tenths};
use npcstat_sources::facts::Fact;

#[derive(clap::Args)]
#[command(next_help_heading = "One monster, alone or chosen with --id")]
pub(super) struct OneMonster {
    /// Its combat level
    #[arg(long, value_name = "N")]
    combat_level: Option<String>,
    /// Its health, x1
    #[arg(long, value_name = "N", conflicts_with = "lifepoints")]
    hitpoints: Option<String>,
    /// Its health, x10
    #[arg(long, value_name = "N")]
    lifepoints: Option<String>,
    /// Its max hit, on the scale of its health
    #[arg(long, value_name = "N")]
    max_hit: Option<String>,
    /// melee, ranged or magic
    #[arg(long)]
    style: Option<String>,
    /// The strength bonus of its style, x1
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    strength_bonus: Option<String>,
    /// Fix its attack level
    #[arg(long, value_name = "N")]
    attack: Option<String>,
    /// Fix its strength level
    #[arg(long, value_name = "N")]
    strength: Option<String>,
    /// Fix its defence level
    #[arg(long, value_name = "N")]
    defence: Option<String>,
    /// Fix its ranged level
    #[arg(long, value_name = "N")]
    ranged: Option<String>,
    /// Fix its magic level
    #[arg(long, value_name = "N")]
    magic: Option<String>,
    /// Demand levels that give its combat level by the formula
    #[arg(long)]
    pub exact_combat_level: bool,
}

impl OneMonster {
    /// Its stats, and apart from them its strength bonus.
    pub fn read(&self, hit_scale: Option<Scale>) -> Result<(Stats, Option<Tenths>)> {
        let hit_scale = match (&self.hitpoints, &self.lifepoints, hit_scale) {
            (Some(_), ..) => Scale::X1,
            (_, Some(_), _) => Scale::X10,
            (.., None) if self.max_hit.is_some() => refuse!(
                "--max-hit takes its scale from --hitpoints (x1) or --lifepoints (x10); give one of \
                 them, or --hit-scale 1 or --hit-scale 10"
            ),
            (.., scale) => scale.unwrap_or(Scale::X1),
        };
        let mut fact = Fact::default();
        for (flag, text, stat, scale) in [
            ("combat-level", &self.combat_level, Stat::CombatLevel, Scale::X1),
            ("hitpoints", &self.hitpoints, Stat::Hitpoints, Scale::X1),
            ("lifepoints", &self.lifepoints, Stat::Hitpoints, Scale::X10),
            ("style", &self.style, Stat::Style, Scale::X1),
            ("max-hit", &self.max_hit, Stat::MaxHit, hit_scale),
            ("strength-bonus", &self.strength_bonus, Stat::MeleeStrength, Scale::X1),
            ("attack", &self.attack, Stat::Attack, Scale::X1),
            ("strength", &self.strength, Stat::Strength, Scale::X1),
            ("defence", &self.defence, Stat::Defence, Scale::X1),
            ("ranged", &self.ranged, Stat::Ranged, Scale::X1),
            ("magic", &self.magic, Stat::Magic, Scale::X1),
        ] {
            if let Some(text) = text
                && let Err(why) = fact.try_read(stat, scale, &text.as_str().into())
            {
                refuse!("--{flag}: \"{text}\" {why}");
            }
        }
        let strength_bonus = fact.stats.get(Stat::MeleeStrength);
        fact.stats.set(Stat::MeleeStrength, None);
        Ok((fact.stats, strength_bonus))
    }
}
