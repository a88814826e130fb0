//! Every threshold on how many times a value is off, each with its reason.

/// How many times too small and too large a value may be.
#[derive(Debug, Clone, Copy)]
pub struct Band {
    pub below: f64,
    pub above: f64,
}

impl Band {
    pub fn holds(self, times: f64) -> bool {
        (self.below.recip()..=self.above).contains(&times)
    }
}

const fn band(below: f64, above: f64) -> Band {
    Band { below, above }
}

// Against what is typical at the combat level.

/// Nine in ten of Old School's monsters lie within these three. Filler and trust count the others.
pub const USUAL_HITPOINTS: Band = band(2.25, 2.222);
pub const USUAL_HIT: Band = band(1.85, 1.85);
pub const USUAL_LEVEL: Band = band(2.0, 2.5);
/// Without levels to go by, health or a hit outside this contradicts the combat level.
pub const FITS: Band = band(3.0, 3.0);
/// The same for a boss and for a single level, which are often far from typical by design.
pub const FITS_LOOSELY: Band = band(6.0, 8.0);
/// Over half of the way to ten times off, a value is likelier to be on the other scale.
pub const ON_ITS_SCALE: Band = band(6.0, 5.5);
/// Only 1% of real monsters lie outside, and those are puzzles rather than fights.
pub const POSSIBLE_HITPOINTS: Band = band(15.0, 27.8);
/// The level behind a hit. Any higher, it gives more than the combat level by itself.
pub const POSSIBLE_POWER: Band = band(7.27, 3.85);
/// A spell hits alike at any level, so its hit may be this many times what a level could give.
pub const SPELL_LEEWAY: f64 = 4.0;
/// No real monster has a main level this far from its combat level.
pub const UNLIKE_ANY: f64 = 5.0;
/// The levels and hits of 19 real monsters in 20 stay below this. A higher guess is not written unasked.
pub const GUESSED_LEVEL: f64 = 2.0;
/// The same for health, which varies more.
pub const GUESSED_HITPOINTS: f64 = 3.0;

// Against the monster's other values.

/// A level is suspect if it is this far from both its peers and what the combat level leaves for it.
pub const SUSPECT_LEVEL: f64 = 2.0;
/// The same for a boss, whose levels differ more. A guess is hardly ever this far off either.
pub const SUSPECT_BOSS_LEVEL: f64 = 3.0;
/// What the combat level leaves for a level must be this near its peers, or it was set by hand.
pub const NEAR_PEERS: f64 = 3.0;
/// Levels that agree with each other, and give a combat level this far off, are a design.
pub const HAND_SET: f64 = 12.0;
/// Designers set a combat level above the formula's, and hardly ever this far below it.
pub const LEVEL_CONFLICT: f64 = 1.35;
/// A hit against the one that its level gives. An unknown bonus may explain a higher one.
pub const HIT_WITH_BONUS: Band = band(1.75, 2.2);
pub const HIT_WITHOUT_BONUS: Band = band(1.75, 2.5);
/// Estimated levels that miss the hit by more than this make a row doubtful.
pub const HIT_CONFLICT: f64 = 1.35;
/// A good row's levels give its hit to within this.
pub const HIT_NEAR: f64 = 1.15;

// Against the real monster.

/// Old wikis were often a little off. Health, a hit or a combat level further off is another monster's.
pub const REDESIGN: f64 = 1.5;
/// A port's combat level may have moved this far, if its bonuses prove it to be the same monster.
pub const LEVEL_OF_A_PORT: f64 = 1.1;
/// A slip of the finger is at least this far off. A value that is nearer was tuned.
pub const SLIP: f64 = 1.8;
/// A fight that ends this much further from the real one has got worse.
pub const WORSE_FIGHT: f64 = 1.1;
/// In a record that a fork has changed, one value this high shows that it was made harder.
pub const MADE_HARDER: f64 = 1.25;
/// Several values that are this high were raised on purpose.
pub const RAISED: f64 = 2.0;
/// So was round health that is this high.
pub const FAR_RAISED: f64 = 3.0;
/// No slip of the finger or of the unit makes a value this many times too large.
pub const BEYOND_ANY_SLIP: f64 = 200.0;
/// A rating is a fit to a curve, so one that is this near ours is as good.
pub const RATING_NEAR_KNOWN: f64 = 1.15;
/// Where ours is a guess, the owner's rating must be this far off, or this far if it is filler.
pub const RATING_NEAR_GUESS: f64 = 2.5;
pub const FILLER_NEAR_GUESS: f64 = 1.5;

// In the direction in which the other unit would put a value.

/// Health that is off by about ten shows that a file mixes its units.
pub const ABOUT_TEN: std::ops::RangeInclusive<f64> = 7.5..=13.0;
/// In such a file, a value is in the other unit if ten times off is nearer than right.
pub const NEARER_TO_TEN: f64 = 3.2;
/// A hit is in the unit of the health beside it, unless it is no further off than this.
pub const NEARER_WITH_HEALTH: f64 = 2.0;
/// In any other file, a value this far off may still be in the other unit.
pub const MAY_BE_TEN: std::ops::RangeInclusive<f64> = 6.0..=16.0;

// Between the combat levels of monsters that have the same values.

/// Monsters that honestly share several values, or a record, are no further apart than this.
pub const SHARE_SEVERAL: f64 = 2.0;
/// One number is shared by chance more often.
pub const SHARE_ONE: f64 = 2.5;

// Where the measure changes.

/// From this combat level a monster is a boss. Designers often set its level by hand.
pub const BOSS_LEVEL: i64 = 200;
/// Above this, a combat level is a raid boss's or a joke, and says nothing of what is typical.
pub const HIGHEST_JUDGED: i64 = 1000;
