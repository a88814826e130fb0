//! Which game a cache or a server is of, and from when.

use std::fmt;

use npcstat_decoders::Game;

use super::Month;
use super::book::Book;
use npcstat_core::stats::Row;

/// RuneScape's ids rose with time. These are about the highest at the end of each year.
const HIGHEST_IDS: [(u32, u16); 8] = [
    (2000, 2004),
    (3300, 2005),
    (5900, 2006),
    (7000, 2007),
    (8300, 2008),
    (9000, 2009),
    (13_400, 2010),
    (14_700, 2011),
];
/// So many names outweigh what a format suggests.
const NAMES_THAT_SETTLE: usize = 20;
/// Of so many of the highest ids, the middle one dates a server, as it may have added a few newer NPCs.
const NEWEST: usize = 5;

/// The time whose figures the almanac gives.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Period {
    /// Whose ids the monsters have, if that is known.
    pub game: Option<Game>,
    pub month: Month,
    /// The user chose the month, so a value of another date is a mistake.
    pub is_given: bool,
}

/// The ids that this game's book has under the same name, or at all if a row has no name.
fn recognised(game: Game, rows: &[&Row]) -> Vec<(u32, bool)> {
    let mut found = Vec::new();
    for row in rows {
        if let Some(id) = row.id
            && let Some(entry) = Book::of(game).with_id(id)
            && row.name.as_deref().is_none_or(|name| entry.name.eq_ignore_ascii_case(name))
        {
            found.push((id, row.name.is_some()));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

impl Period {
    /// `hint` is the game that the format suggests, and `given` is the user's `--era`.
    pub fn of<'a>(
        rows: impl Iterator<Item = &'a Row>,
        hint: Option<Game>,
        given: Option<Month>,
    ) -> Self {
        let rows: Vec<&Row> = rows.filter(|row| row.combat_level() != Some(0)).collect();
        let (classic, old_school) = rayon::join(
            || recognised(Game::RuneScape, &rows),
            || recognised(Game::OldSchool, &rows),
        );
        let [classic_names, old_school_names] = [&classic, &old_school]
            .map(|found| found.iter().filter(|(_, is_named)| *is_named).count());
        let needed = if hint.is_some() { NAMES_THAT_SETTLE } else { 1 };
        let game = if classic_names >= needed.max(2 * old_school_names + 1) {
            Some(Game::RuneScape)
        } else if old_school_names >= needed.max(2 * classic_names + 1) {
            Some(Game::OldSchool)
        } else {
            hint
        };
        let month = match game {
            Some(Game::RuneScape) => {
                let skipped = if classic.len() > NAMES_THAT_SETTLE { NEWEST / 2 } else { 0 };
                let id = classic.iter().rev().nth(skipped).map_or(u32::MAX, |(id, _)| *id);
                Month::end_of(
                    HIGHEST_IDS
                        .iter()
                        .find(|(highest, _)| id <= *highest)
                        .map_or(2012, |(_, year)| *year),
                )
            }
            Some(_) => {
                let entries = old_school
                    .iter()
                    .rev()
                    .take(NEWEST)
                    .filter_map(|(id, _)| Book::of(Game::OldSchool).with_id(*id));
                let mut dates: Vec<Month> = entries.map(|entry| entry.released()).collect();
                dates.sort();
                dates
                    .get(dates.len() / 2)
                    .map_or(super::LATEST, |date| Month::end_of(2013).max(*date))
            }
            None => super::LATEST,
        };
        Self { game, month: given.unwrap_or(month), is_given: given.is_some() }
    }

    /// The month of Old School's figures that suits it. Old School began as a copy of RuneScape of
    /// 2007, so the last month before the rebalance is the best record of that.
    pub(super) fn old_school_month(self) -> Month {
        if self.month.is_classic() { Month::BEFORE_REBALANCE } else { self.month }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let game = if self.month.is_classic() { "RuneScape" } else { "Old School" };
        write!(f, "{game} of {}", self.month)
    }
}
