//! What two stat lines do to each other, under one of several rule sets.
//!
//! It must never know a server's files, or how a level is estimated.

mod battlebytes;
mod fight;
pub mod outcome;
mod race;
mod runescape;
pub mod sheet;
mod stormguard;
mod toril;
mod wolfmud;

use fight::Fight;
use npcstat_core::error::Result;
use outcome::Outcome;
pub use runescape::player_of;
use sheet::Sheet;

/// 0 for A, and 1 for B.
type Side = usize;

/// A side's first attack, exactly.
#[derive(Debug, Clone, Copy)]
struct Opening {
    hit_chance: f64,
    max_hit: f64,
    /// With misses as 0.
    mean_damage: f64,
}

/// A rule set, and the state of both fighters under it.
trait Rules: Clone + Sync {
    /// What is wrong with a sheet is noted on it.
    fn new(sheets: &mut [Sheet; 2]) -> Self;

    fn opening(&self, side: Side) -> Opening;

    fn play_round(&mut self, fight: &mut Fight<'_>);

    fn is_out(&self, side: Side) -> bool;

    /// Where there is a closed form. The inner `None` is never.
    fn exact_rounds_to_kill(&self, _side: Side) -> Option<Option<f64>> {
        None
    }

    fn exact_win_chances(&self) -> Option<[f64; 2]> {
        None
    }

    fn seconds_per_round(&self, _side: Side) -> Option<f64> {
        None
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum_macros::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum RuleSet {
    RuneScape,
    WolfMud,
    Toril,
    StormGuard,
    BattleBytes,
}

impl RuleSet {
    pub const ALL: [Self; 5] =
        [Self::RuneScape, Self::WolfMud, Self::Toril, Self::StormGuard, Self::BattleBytes];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub seed: u64,
    pub trials: u32,
    /// Simulate even what has a closed form.
    pub always_simulates: bool,
}

/// A duel that is ready to be fought, whatever its rules.
pub trait Duel {
    fn outcomes(&self, settings: Settings) -> [Outcome; 2];

    /// One fight, blow by blow.
    fn log(&self, seed: u64) -> Vec<String>;
}

struct Pairing<R> {
    names: [String; 2],
    rules: R,
    /// With A's estimates at their low ends and B's at their high ends, and the other way round.
    extremes: Vec<R>,
}

impl<R: Rules> Duel for Pairing<R> {
    fn outcomes(&self, settings: Settings) -> [Outcome; 2] {
        let extremes: Vec<_> =
            self.extremes.iter().map(|rules| outcome::measure(rules, settings)).collect();
        let figures = outcome::measure(&self.rules, settings);
        [0, 1].map(|side| Outcome {
            name: self.names[side].clone(),
            figures: figures[side],
            extremes: extremes.iter().map(|figures| figures[side]).collect(),
        })
    }

    fn log(&self, seed: u64) -> Vec<String> {
        fight::narrate(&self.rules, &self.names, seed)
    }
}

fn pair<R: Rules + 'static>(sheets: &[Sheet; 2]) -> Result<Box<dyn Duel>> {
    let read = |mut sheets: [Sheet; 2]| -> Result<(R, [String; 2])> {
        let names = sheets.each_mut().map(Sheet::name);
        let rules = R::new(&mut sheets);
        sheet::finish(sheets).map(|()| (rules, names))
    };
    let (rules, mut names) = read(sheets.clone())?;
    if names[0] == names[1] {
        names = [format!("{} (A)", names[0]), format!("{} (B)", names[1])];
    }
    let ends = [["low", "high"], ["high", "low"]]
        .into_iter()
        .filter(|_| sheets.iter().any(Sheet::has_intervals));
    let extremes = ends.map(|ends| Ok(read([0, 1].map(|side| sheets[side].at_end(ends[side])))?.0));
    Ok(Box::new(Pairing { names, rules, extremes: extremes.collect::<Result<_>>()? }))
}

impl RuleSet {
    pub fn pair(self, sheets: &[Sheet; 2]) -> Result<Box<dyn Duel>> {
        match self {
            Self::RuneScape => pair::<runescape::RuneScape>(sheets),
            Self::WolfMud => pair::<wolfmud::WolfMud>(sheets),
            Self::Toril => pair::<toril::Toril>(sheets),
            Self::StormGuard => pair::<stormguard::StormGuard>(sheets),
            Self::BattleBytes => pair::<battlebytes::BattleBytes>(sheets),
        }
    }
}
