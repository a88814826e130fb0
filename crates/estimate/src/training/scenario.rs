//! What the estimator is told when it is scored: a cache's rows, facts and known levels, which go
//! through the same matching and vetting as a user's.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;

use super::lines::{Line, Namesakes};
use super::variations::{as_from_a_cache, make_hit_exact};
use crate::ESTIMATED;
use npcstat_core::error::Result;
use npcstat_core::messages::Diagnostics;
use npcstat_core::oddness::limits::BOSS_LEVEL;
use npcstat_core::stats::{Row, Stat, StatSet, Stats, Style, Tenths};
use npcstat_sources::facts::{Fact, Facts};
use npcstat_sources::reconcile::Monster;
use npcstat_sources::reconcile::gather::Inputs;

const FACTS: StatSet = StatSet::of(&[Stat::Hitpoints, Stat::MaxHit, Stat::Style]);
const SHARE_OF_FILLER: f64 = 0.25;
const KINDS_OF_FILLER: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scenario {
    RoundedHit,
    RoundedHitOfBoss,
    ExactHit,
    NoHit,
    CombatLevel,
    /// Half of the hits have their tenths, and the cache has no sizes.
    Of2012,
    Filler,
    SideLevels,
    /// The same, told all of its styles.
    StylesGiven,
    /// Only the levels of the other styles that it attacks with.
    OtherAttacks,
    OtherAttacksGiven,
    Relative,
    RelativeWithheld,
}

impl Scenario {
    pub const ALL: [(Self, &str); 13] = [
        (Self::RoundedHit, "rounded hit"),
        (Self::RoundedHitOfBoss, "rounded hit, level 200+"),
        (Self::ExactHit, "exact hit"),
        (Self::NoHit, "no hit"),
        (Self::CombatLevel, "no hit or hitpoints"),
        (Self::Of2012, "2012 cache, right facts"),
        (Self::Filler, "2012 cache, a quarter filler"),
        (Self::SideLevels, "rounded hit, other styles above 1"),
        (Self::StylesGiven, "rounded hit, other styles above 1, styles given"),
        (Self::OtherAttacks, "rounded hit, other attacks"),
        (Self::OtherAttacksGiven, "rounded hit, other attacks, styles given"),
        (Self::Relative, "no hit or hitpoints, known relative"),
        (Self::RelativeWithheld, "no hit or hitpoints, relative withheld"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// The levels of a line that count.
    pub fn scored(self, line: &Line) -> StatSet {
        let main = StatSet::from(line.style.main_levels());
        match self {
            Self::RoundedHitOfBoss if line.row.combat_level() < Some(BOSS_LEVEL) => {
                StatSet::default()
            }
            Self::CombatLevel => main | Stat::Hitpoints,
            Self::OtherAttacks | Self::OtherAttacksGiven => {
                let attacks_with = |stat: &Stat| {
                    line.row
                        .stats
                        .styles()
                        .zip(Style::of_level(*stat))
                        .is_some_and(|(all, own)| all.contains(own))
                };
                Self::SideLevels.scored(line).iter().filter(attacks_with).collect()
            }
            Self::SideLevels | Self::StylesGiven => {
                (StatSet::LEVELS - main).iter().filter(|stat| line.truth(*stat) > 1).collect()
            }
            Self::Relative | Self::RelativeWithheld => ESTIMATED.into_iter().collect(),
            _ => main,
        }
    }

    fn stats(self, line: &Line, random: &mut Random) -> Stats {
        let mut evidence = as_from_a_cache(line);
        let whole = evidence.stats.whole(Stat::MaxHit);
        evidence.stats.set_whole(Stat::MaxHit, whole);
        match self {
            // On the x10 scale, a hit that no level explains has tenths too.
            Self::ExactHit if !make_hit_exact(line, &mut evidence) => {
                evidence.stats.set(Stat::MaxHit, whole.map(|hit| Tenths::from_x10(10 * hit + 1)));
            }
            Self::Of2012 | Self::Filler => {
                evidence.stats.remove(Stat::Size);
                _ = random.random_bool(0.5) && make_hit_exact(line, &mut evidence);
            }
            Self::StylesGiven | Self::OtherAttacksGiven => {
                evidence.stats.set_styles(line.row.stats.styles())
            }
            Self::NoHit => evidence.stats.remove(Stat::MaxHit),
            Self::CombatLevel | Self::Relative | Self::RelativeWithheld => {
                evidence.stats.remove(FACTS - Stat::Style)
            }
            _ => {}
        }
        evidence.stats
    }

    /// The monsters to estimate. The id of each is the place of its line.
    pub fn monsters(self, lines: &[Line], random: &mut Random) -> Result<Vec<Monster>> {
        let (mut rows, mut facts, mut known) = (Vec::new(), Facts::default(), Facts::default());
        let fillers: Vec<&Line> = lines.sample(random, KINDS_OF_FILLER).collect();
        let (by_name, turn) = (Namesakes::among(lines), random.random_range(0..1 << 16));
        for (id, line) in (0..).zip(lines).filter(|(_, line)| line.row.combat_level() > Some(0)) {
            if matches!(self, Self::Relative | Self::RelativeWithheld) {
                let namesakes = by_name.with(line);
                let Some(relative) = namesakes.get(turn % namesakes.len().max(1)) else { continue };
                if std::ptr::eq(*relative, line) && self == Self::Relative {
                    let names = line.row.name.iter().cloned().collect();
                    known.facts.push(Fact {
                        names,
                        stats: line.row.stats.clone(),
                        ..Fact::default()
                    });
                }
                if relative.row.combat_level() == line.row.combat_level() {
                    continue;
                }
            }
            let mut stats = self.stats(line, random);
            let mut fact = Fact {
                ids: [id].into_iter().collect(),
                stats: stats.only(FACTS),
                ..Fact::default()
            };
            if let Some(filler) = fillers
                .choose(random)
                .filter(|_| self == Self::Filler && random.random_bool(SHARE_OF_FILLER))
            {
                fact.stats.overlay(&as_from_a_cache(filler).stats.only(FACTS - Stat::Style));
            }
            stats.remove(FACTS);
            rows.push(Row { id: Some(id), name: line.row.name.clone(), stats });
            facts.facts.push(fact);
        }
        Inputs { facts: vec![facts], known: vec![known], ..Inputs::default() }
            .gather_beside(rows, &mut Diagnostics::default())
    }
}
