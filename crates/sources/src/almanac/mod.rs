//! The real game's figures, built in and dated. `almanac/README.md` describes the files.

pub mod bases;
mod book;
mod extras;
pub mod likeness;
mod month;
mod period;
mod reading;
mod witness;

use npcstat_decoders::Game;

use crate::facts::{Fact, Facts};
use book::{Book, Entry};
pub use book::{CACHED, FIGURES, WITNESSED};
pub use month::Month;
use npcstat_core::stats::{Row, Stat, Stats, family_key};
pub use period::Period;
pub use reading::Reading;

/// The newest month in `old-school.tsv`.
pub const LATEST: Month = Month { year: 2026, month: 7 };

impl Period {
    /// The combat level of a name that has only one.
    fn only_level(self, key: &str) -> Option<i64> {
        let mut levels: Vec<i64> = Vec::new();
        if !self.month.is_classic() {
            let versions =
                Book::of(Game::OldSchool).named(key).filter_map(|entry| self.version(entry, None));
            levels.extend(versions.filter_map(|version| version.stats.whole(Stat::CombatLevel)));
        }
        if levels.is_empty() {
            levels.extend(Book::of(Game::RuneScape).named(key).filter_map(Entry::classic_level));
        }
        levels.first().copied().filter(|first| levels.iter().all(|level| level == first))
    }

    /// The id, the name and the combat level of each NPC that fights, in id order.
    pub fn roster(self) -> Vec<Row> {
        let game = self.game.unwrap_or(if self.month.is_classic() {
            Game::RuneScape
        } else {
            Game::OldSchool
        });
        let mut rows = Vec::new();
        for entry in &Book::of(game).entries {
            rows.extend(entry.ids.iter().filter_map(|id| self.identity(game, *id)));
        }
        rows.sort_by_key(|row| row.id);
        rows
    }

    /// The name and the combat level that the real game has for an id.
    pub fn identity(self, game: Game, id: u32) -> Option<Row> {
        let entry = Book::of(game).with_id(id)?;
        let mut stats = Stats::default();
        let level = match game {
            Game::OldSchool => entry.level_in(self.old_school_month()),
            _ => entry.classic_level(),
        };
        stats.set_whole(Stat::CombatLevel, level);
        Some(Row { id: Some(id), name: Some(entry.name.into()), stats })
    }

    /// A table's row with the name and the combat level that it leaves out, where they are clear.
    pub fn identify(self, row: &Row) -> Row {
        let mut row = row.clone();
        let real = self.game.zip(row.id).and_then(|(game, id)| self.identity(game, id));
        let is_the_same = |real: &Row| {
            row.name.is_none()
                || row.name.as_deref().map(family_key) == real.name.as_deref().map(family_key)
        };
        if let Some(real) = real.filter(is_the_same) {
            row.name = row.name.or(real.name);
            row.stats.fill(&real.stats);
        } else if let (None, Some(name)) = (row.combat_level(), &row.name) {
            row.stats.set_whole(Stat::CombatLevel, self.only_level(&family_key(name)));
        }
        row
    }
}

/// Parses the files now, and not when they are first needed.
pub fn parse_now() {
    for game in [Game::OldSchool, Game::RuneScape] {
        Book::of(game);
    }
}

/// Whether either game has a monster of this name.
pub fn has_name(name: &str) -> bool {
    let key = family_key(name);
    [Game::OldSchool, Game::RuneScape]
        .into_iter()
        .any(|game| Book::of(game).named(&key).next().is_some())
}

/// Whether Old School has a monster with this in its name.
pub fn is_in_old_school(part: &str) -> bool {
    let part = part.to_lowercase();
    Book::of(Game::OldSchool).entries.iter().any(|entry| entry.name.to_lowercase().contains(&part))
}

/// Old School's monsters as a source of facts, against which a draft can test a server's keys.
pub fn as_facts() -> Facts {
    let period =
        Period { game: Some(Game::OldSchool), month: Month::BEFORE_REBALANCE, is_given: true };
    let mut facts = Vec::new();
    for version in
        Book::of(Game::OldSchool).entries.iter().filter_map(|entry| period.version(entry, None))
    {
        let (ids, names) = (version.entry.ids.clone(), [version.entry.name.to_owned()].into());
        facts.push(Fact {
            ids,
            names,
            game: period.game,
            stats: version.stats.clone(),
            ..Fact::default()
        });
    }
    Facts { source: "the almanac".into(), facts, is_server: false, is_census: true }
}
