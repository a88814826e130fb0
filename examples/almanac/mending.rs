//! Telling the wiki's mistakes from the game's changes. Only a change is an era.

use npcstat::{Stat, Stats};
use npcstat_core::formulas::combat_level_of;
use npcstat_core::oddness::{self, limits};
use npcstat_core::stats::StatSet;

/// Until this month the game's bonuses stood still, so a new figure is a correction.
pub const BEFORE_REBALANCE: &str = "2024-05";

/// One id in one month.
#[derive(Clone, PartialEq)]
pub struct Listing {
    pub name: String,
    pub version: String,
    pub stats: Stats,
}

impl Listing {
    pub fn level(&self) -> Option<i64> {
        self.stats.whole(Stat::CombatLevel)
    }

    pub fn body(&self) -> Stats {
        self.stats.only(StatSet::LEVELS | Stat::Hitpoints)
    }

    fn gives_its_level(&self) -> bool {
        self.stats.has(Stat::Defence) && combat_level_of(&self.stats) == self.level()
    }

    /// Such as `challenge` of `Head (Challenge Mode)`. The normal mode is none.
    pub fn mode(&self) -> Option<String> {
        let text = format!("{} {}", self.name, self.version).to_lowercase();
        let word = text.split_once(" mode")?.0.rsplit([' ', '(']).next()?;
        (word != "normal").then(|| word.to_owned())
    }

    /// Whether this is another monster's line, going by a month in which the id's levels give its combat level.
    fn is_astray_from(&self, sound: &Self) -> bool {
        let is_far =
            combat_level_of(&self.stats).zip(self.level()).is_some_and(|(given, shown)| {
                oddness::levels_apart(given, shown) > limits::LEVEL_CONFLICT
            });
        self.level() == sound.level()
            && !self.gives_its_level()
            && (is_far || self.version != sound.version)
    }
}

/// A blank is no change, so it takes the figure of the month before or after. Hits go together.
fn fill_blanks(months: &mut [(String, Listing)]) {
    let count = months.len();
    for (to, from) in
        (1..count).map(|at| (at, at - 1)).chain((1..count).rev().map(|at| (at - 1, at)))
    {
        let mut other = months[from].1.stats.clone();
        if months[to].1.stats.keys().meets(StatSet::HITS) {
            other.remove(StatSet::HITS);
        }
        months[to].1.stats.fill(&other);
    }
}

/// Gives an earlier month what a later one corrected.
fn correct(earlier: &mut Listing, later: &Listing, month: &str) {
    let has_other_health = earlier.stats.get(Stat::Hitpoints) != later.stats.get(Stat::Hitpoints);
    // A change of levels moves the combat level, unless that is set by hand. A reworked boss gets new health.
    if earlier.level() != later.level() || has_other_health && !later.gives_its_level() {
        return;
    }
    let mut stats = later.stats.clone();
    if month > BEFORE_REBALANCE {
        let mut rebalanced: StatSet = Stat::bonuses().chain([Stat::AttackSpeed]).collect();
        // The magic level is also a defence, and moves without the combat level.
        if earlier.gives_its_level() {
            rebalanced |= Stat::Magic;
        }
        stats.overlay(&earlier.stats.only(rebalanced));
    }
    earlier.stats = stats;
}

/// `is_copied` says whether a month gave this id the line of another phase.
pub fn mend(months: &mut Vec<(String, Listing)>, is_copied: impl Fn(&str, &Listing) -> bool) {
    let all = months.clone();
    let sound: Vec<&Listing> =
        all.iter().map(|(_, own)| own).filter(|own| own.gives_its_level()).collect();
    months.retain(|(_, own)| {
        own.body().is_empty() || !sound.iter().any(|sound| own.is_astray_from(sound))
    });
    let Some((_, newest)) = months.last().cloned() else { return };
    months.retain(|(month, own)| {
        let is_other_mode = own.mode().is_some() && own.mode() != newest.mode();
        own.body() == newest.body() || !(is_other_mode || is_copied(month, own))
    });
    fill_blanks(months);
    for at in (1..months.len()).rev() {
        let (month, later) = months[at].clone();
        correct(&mut months[at - 1].1, &later, &month);
    }
}
