//! The ratings with which a base's own rolls come out as Old School's do.

use super::{Player, Rolls, style_behind};
use crate::stats::{MeleeType, Stat, Stats, Style};

/// Matrix keeps a rating in two signed bytes.
const HIGHEST_RATING: i64 = 32_767;
/// Players of these levels are served as well as can be, on average.
const LEVELS: [i64; 4] = [25, 50, 75, 99];
/// For the usual player and for one in the best gear, a chance may be off by this much at most.
const TOLERANCE: f64 = 0.085;
/// A target stays this far inside what the rolls can give, so that it has one answer.
const MARGIN: f64 = 0.004;

/// The least rating that passes a test which all higher ones pass too.
fn least(mut low: i64, mut high: i64, passes: impl Fn(i64) -> bool) -> i64 {
    while low < high {
        // Most ratings are small, so the search goes by ratio.
        let middle = (((low * high) as f64).sqrt() as i64).clamp(low, high - 1);
        (low, high) = if passes(middle) { (low, middle) } else { (middle + 1, high) };
    }
    low
}

/// `gives` is a chance that rises with the rating, and each player comes with the one to aim for.
fn solve(
    gives: impl Fn(i64, &Player) -> f64,
    crowd: &[(Player, f64)],
    main: &[(Player, f64); 2],
) -> i64 {
    let error = |rating, (player, target): &(Player, f64)| gives(rating, player) - target;
    let reachable = |(player, target): &(Player, f64)| {
        target.min(gives(HIGHEST_RATING, player) - MARGIN).max(gives(1, player) + MARGIN)
    };
    let total: f64 = crowd.iter().map(reachable).sum();
    let off = |rating| crowd.iter().map(|(player, _)| gives(rating, player)).sum::<f64>() - total;
    let above = least(1, HIGHEST_RATING, |rating| off(rating) >= 0.0);
    // Some rolls go in steps, so the rating below may be far nearer.
    let best = if above > 1 && -off(above - 1) < off(above) { above - 1 } else { above };

    let worst = |rating| error(rating, &main[0]).abs().max(error(rating, &main[1]).abs());
    if worst(best) <= TOLERANCE {
        return best;
    }
    let even =
        least(1, HIGHEST_RATING, |rating| error(rating, &main[0]) + error(rating, &main[1]) >= 0.0);
    let fairest = if even > 1 && worst(even - 1) < worst(even) { even - 1 } else { even };
    // Go from the rating that suits the crowd only as far as the two need.
    let allowed = worst(fairest).max(TOLERANCE);
    if best < fairest {
        least(best, fairest, |rating| worst(rating) <= allowed)
    } else {
        least(fairest, best + 1, |rating| rating > best || worst(rating) > allowed) - 1
    }
}

impl Rolls {
    fn attack_rating(self, rating: Stat, monster: &Stats, main: [Player; 2]) -> Option<i64> {
        let style = style_behind(rating, monster)?;
        monster.get(style.main_levels()[0])?;
        let slot = Style::ALL
            .into_iter()
            .find(|own| own.attack_rating() == rating)
            .unwrap_or(Style::Melee);
        // Where the server attacks in melee anyway, the player's armour against melee is what counts.
        let aim = |player: Player| (player, player.chance_to_be_hit_with(style, slot, monster));
        let crowd = LEVELS.map(|level| aim(Player::new(level, Style::Melee)));
        Some(solve(
            |rating, player| self.monster_hits(rating as f64, slot, player),
            &crowd,
            &main.map(aim),
        ))
    }

    fn defence_rating(self, rating: Stat, monster: &Stats, usual: Player) -> Option<i64> {
        // No attack meets Matrix's slot for slash, so it gets the value of the slot that a slash meets.
        let rating =
            if rating == Stat::SlashDefenceRating { Stat::CrushDefenceRating } else { rating };
        let mut ways: Vec<Player> =
            usual.each_way().into_iter().filter(|way| self.met_by(way) == rating).collect();
        ways.sort_by_key(|way| way.style != Style::Melee || way.melee_type != MeleeType::Slash);
        let first = *ways.first()?;
        monster.get(if first.style == Style::Magic { Stat::Magic } else { Stat::Defence })?;
        // The chance to miss rises with the rating.
        let aim = |player: Player| (player, 1.0 - player.chance_to_hit(monster));
        let crowd: Vec<_> =
            ways.iter().flat_map(|way| LEVELS.map(|level| aim(way.at_level(level)))).collect();
        let main = [first, first.in_best_gear()].map(aim);
        Some(solve(
            |rating, player| 1.0 - self.player_hits(rating as f64, player, monster),
            &crowd,
            &main,
        ))
    }

    /// The rating that a monster's levels and bonuses come to, if it has those levels.
    pub fn rating(self, rating: Stat, monster: &Stats) -> Option<i64> {
        let level = monster.whole(Stat::CombatLevel).or(monster.whole(Stat::Hitpoints));
        let usual = Player::against(level.unwrap_or(1), Style::Melee);
        match style_behind(rating, monster) {
            Some(_) => self.attack_rating(rating, monster, [usual, usual.in_best_gear()]),
            None => self.defence_rating(rating, monster, usual),
        }
    }

    /// Gives a monster each rating that it lacks, and has the levels for.
    pub fn rate(self, monster: &mut Stats) {
        for &rating in self.ratings() {
            if !monster.has(rating) {
                monster.set_whole(rating, self.rating(rating, monster));
            }
        }
    }
}
