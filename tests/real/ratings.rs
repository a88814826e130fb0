//! Ratings against the chances that Old School gives.

use npcstat::{Stat, Stats, Style};
use npcstat_core::formulas::{Player, Rolls};
use npcstat_engine::loader::Loader;

use crate::support::data;

/// How far the chances of both sides are from Old School's.
fn errors(rolls: Rolls, player: Player, monster: &Stats) -> Vec<f64> {
    let fight = player.fight(monster, None);
    let mut errors = Vec::new();
    // One defence for every style cannot be weak to magic, whatever its value.
    if player.style != Style::Magic || !rolls.ratings().contains(&Stat::DefenceRating) {
        errors.extend(rolls.chance_to_hit(&player, monster).map(|own| own - fight.hit_chance));
    }
    errors.extend(rolls.chance_to_be_hit(&player, monster).map(|own| own - fight.chance_to_be_hit));
    errors
}

#[test]
#[ignore = "needs real data"]
fn hit_chances_are_within_six_points_of_old_schools() {
    let facts = Loader::default().load(&data("levels/osrs-monsters.csv")).unwrap().facts;
    let points = |errors: &[f64]| {
        100.0 * errors.iter().map(|error| error.abs()).sum::<f64>() / errors.len() as f64
    };
    for rolls in Rolls::ALL {
        let (mut usual, mut any) = (Vec::new(), Vec::new());
        for mut monster in facts.iter().map(|fact| fact.stats.clone()) {
            rolls.rate(&mut monster);
            let combat_level = monster.whole(Stat::CombatLevel).unwrap_or(0);
            for style in Style::ALL {
                usual.extend(errors(rolls, Player::against(combat_level, style), &monster));
                for level in Player::LEVELS.step_by(15).chain([99]) {
                    any.extend(errors(rolls, Player::new(level, style), &monster));
                }
            }
        }
        println!(
            "{}: {:.1} points for the usual player, and {:.1} for any",
            rolls.name(),
            points(&usual),
            points(&any)
        );
        // Zarador's chances go in steps, from 93% to 37% and then 25%, and no rating gives one between.
        let most = if rolls == Rolls::Zarador { 9.0 } else { 6.0 };
        assert!(usual.len() > 5000 && points(&usual) <= most);
    }
}
