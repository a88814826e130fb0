//! Which of Old School's monsters a monster is.
//!
//! Old School began as a copy of RuneScape of 2007, and later got **ports**: newer monsters with
//! their old figures. It also got **remakes**, which share only a name and a combat level.

use super::book::{Book, Entry};
use super::{Month, Period};
use npcstat_core::formulas;
use npcstat_core::oddness::{self, limits};
use npcstat_core::stats::{Row, Stat, Stats, label_fits};
use npcstat_decoders::Game;

pub const DEFENCES: [Stat; 5] = [
    Stat::StabDefence,
    Stat::SlashDefence,
    Stat::CrushDefence,
    Stat::MagicDefence,
    Stat::RangedDefence,
];
/// Rebalancing changes a defence or two. A redesign changes nearly all.
pub const DEFENCES_OF_A_REDESIGN: usize = 4;
/// So many equal bonuses other than 0 are no chance.
pub const DEFENCES_THAT_CONFIRM: usize = 3;
/// What Old School had by then was copied from RuneScape, so it needs no proof.
const LAST_COPY: Month = Month::end_of(2013);

/// How a monster is related to a version in Old School, the closest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Same,
    Port,
    Remake,
}

/// One version of an Old School monster, as it was in one month.
pub(super) struct Version {
    pub entry: &'static Entry,
    pub month: Month,
    pub stats: &'static Stats,
}

/// What is known of the monster that is looked for.
pub(super) struct Sought<'a> {
    pub name: &'a str,
    pub key: &'a str,
    pub level: i64,
    /// `None` where its bonuses are not known.
    pub bonuses: Option<&'a Stats>,
    pub hitpoints: Option<i64>,
}

/// How many defence bonuses differ, and how many agree and are not 0. A cache leaves out a 0.
pub fn compare_defences(own: &Stats, other: &Stats) -> (usize, usize) {
    let (mut differing, mut confirming) = (0, 0);
    for stat in DEFENCES {
        let (ours, Some(theirs)) = (own.whole(stat).unwrap_or(0), other.whole(stat)) else {
            continue;
        };
        differing += usize::from(ours != theirs);
        confirming += usize::from(ours == theirs && ours != 0);
    }
    (differing, confirming)
}

pub fn has_defences(stats: &Stats) -> bool {
    DEFENCES.iter().any(|stat| stats.has(*stat))
}

impl Sought<'_> {
    /// As [`compare_defences`], in the month in which an entry comes closest.
    fn compare(&self, entry: &Entry) -> Option<(usize, usize)> {
        let own = self.bonuses?;
        let months = entry.history().iter().filter(|(_, stats)| has_defences(stats));
        months.map(|(_, stats)| compare_defences(own, stats)).min()
    }

    /// Whether it is an entry whose combat level was set by hand, or moved with its hitpoints.
    fn has_moved_from(&self, version: &Version) -> bool {
        let Some(theirs) = version.stats.whole(Stat::CombatLevel) else { return false };
        let mut line = version.stats.clone();
        let is_hand_set = formulas::combat_level_of(&line) != Some(theirs);
        line.set_whole(Stat::Hitpoints, self.hitpoints);
        oddness::levels_apart(self.level, theirs) <= limits::LEVEL_OF_A_PORT
            && (is_hand_set || formulas::combat_level_of(&line) == Some(self.level))
            && self.compare(version.entry).is_some_and(|(differing, confirming)| {
                differing <= 1 && confirming >= DEFENCES_THAT_CONFIRM
            })
    }

    /// Whether an entry of its combat level has its bonuses, and those are too particular for chance.
    fn is_renamed_as(&self, entry: &Entry) -> bool {
        let Some(own) = self.bonuses else { return false };
        let mut distinct = DEFENCES.map(|stat| own.whole(stat).unwrap_or(0)).to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        matches!(self.compare(entry), Some((0, DEFENCES_THAT_CONFIRM..)))
            && (distinct.len() >= DEFENCES_THAT_CONFIRM || label_fits(entry.name, self.name))
    }
}

impl Period {
    /// An entry in this period, or else in the last month in which it had this combat level.
    pub(super) fn version(self, entry: &'static Entry, level: Option<i64>) -> Option<Version> {
        let history = entry.history();
        let has_level = |(_, stats): &&(Month, Stats)| {
            level.is_none() || stats.whole(Stat::CombatLevel) == level
        };
        let then =
            history.iter().rfind(|(from, _)| *from <= self.old_school_month()).or(history.first());
        let (month, stats) = then.filter(has_level).or(history.iter().rfind(has_level)).or(then)?;
        Some(Version { entry, month: *month, stats })
    }

    /// The version that has a row's id, if it is the same monster.
    pub(super) fn by_id(self, row: &Row) -> Option<Version> {
        let entry = Book::of(Game::OldSchool)
            .with_id(row.id.filter(|_| self.game == Some(Game::OldSchool))?)?;
        // Servers write 0 or 1 for an NPC that shows no combat level.
        let has_its_level = row.combat_level().is_none_or(|level| {
            entry.ever_had_level(level) || level == 1 && entry.ever_had_level(0)
        });
        let is_same = has_its_level && row.name.as_deref().is_none_or(|name| entry.is_called(name));
        self.version(entry, None).filter(|_| is_same)
    }

    /// How like an entry of its name and combat level a monster is, and in how many bonuses they differ.
    fn likeness(self, sought: &Sought<'_>, entry: &Entry) -> (Likeness, usize) {
        let compared = sought.compare(entry);
        if !self.month.is_classic() || entry.released() <= LAST_COPY {
            let differing = compared
                .filter(|_| sought.bonuses.is_some_and(has_defences))
                .map_or(0, |own| own.0);
            return (
                if differing < DEFENCES_OF_A_REDESIGN { Likeness::Same } else { Likeness::Remake },
                differing,
            );
        }
        match compared {
            Some((differing @ 0, _) | (differing @ 1, 2..)) => (Likeness::Port, differing),
            _ => (Likeness::Remake, compared.map_or(DEFENCES.len(), |own| own.0)),
        }
    }

    /// The versions that a monster is most like, the commonest first.
    pub(super) fn most_alike(self, sought: &Sought<'_>) -> (Likeness, Vec<Version>) {
        let (book, mut ranked) = (Book::of(Game::OldSchool), Vec::new());
        let mut add = |(likeness, differing), version: Version| {
            // A name with brackets is that of a special version, such as one for an event.
            ranked.push(((likeness, differing, version.entry.name.contains('(')), version));
        };
        let mut has_name = false;
        for entry in book.named(sought.key) {
            let Some(version) = self.version(entry, Some(sought.level)) else { continue };
            has_name |= entry.ever_had_level(sought.level);
            if entry.ever_had_level(sought.level) {
                add(self.likeness(sought, entry), version);
            } else if self.month.is_classic() && sought.has_moved_from(&version) {
                add((Likeness::Port, DEFENCES.len()), version);
            }
        }
        if !has_name && self.month.is_classic() && sought.bonuses.is_some_and(has_defences) {
            for entry in book.at_level(sought.level).filter(|entry| sought.is_renamed_as(entry)) {
                self.version(entry, Some(sought.level))
                    .into_iter()
                    .for_each(|own| add((Likeness::Port, 0), own));
            }
        }
        let best = ranked.iter().map(|(rank, _)| *rank).min();
        ranked.retain(|(rank, _)| Some(*rank) == best);
        ranked.sort_by_key(|(_, version)| std::cmp::Reverse(version.entry.ids.len()));
        let likeness = best.map_or(Likeness::Same, |(likeness, ..)| likeness);
        (likeness, ranked.into_iter().map(|(_, version)| version).collect())
    }
}
