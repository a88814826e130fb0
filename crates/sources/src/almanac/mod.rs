//! The real game's figures, built in and dated. `almanac/README.md` describes the files.

pub mod bases;
mod book;
mod month;
mod period;

use npcstat_decoders::Game;

use crate::facts::{Fact, Facts};
use book::{Book, Entry};
pub use book::{FIGURES, WITNESSED};
pub use month::Month;
use npcstat_core::stats::{Kind, Origin, Place, Row, Stat, StatSet, Stats, family_key};
pub use period::Period;

/// The newest month in `old-school.tsv`.
pub const LATEST: Month = Month { year: 2026, month: 7 };
/// What Old School released later is a new design, even under an old name.
const LAST_COPY_OF_A_CLASSIC: Month = Month::end_of(2013);
/// Old School shows the game of 2007, so only later witnesses can show that a monster changed.
const FIRST_LATER_YEAR: u16 = 2008;
/// Where versions of one monster disagree on these, the commonest version is better than a guess.
const WORTH_A_HINT: StatSet = StatSet::of(&[Stat::Hitpoints, Stat::MaxHit, Stat::Style]);

/// What the almanac has for one monster.
#[derive(Default)]
pub struct Reading {
    /// The most reliable first. Each stat is in at most one.
    pub figures: Vec<(Stats, Origin)>,
    /// Its figures at other dates, or in its other versions.
    pub also_true: Vec<Stats>,
    /// Such as `slayer dragon fiery`.
    pub groups: &'static str,
    /// Old School has this very id.
    pub is_by_id: bool,
}

impl Reading {
    /// Adds the figures that it does not have yet.
    fn add(&mut self, mut stats: Stats, kind: Kind, game: Game, source: String) {
        for (earlier, _) in &self.figures {
            stats.remove(earlier.keys());
        }
        if !stats.is_empty() {
            self.figures
                .push((stats, Origin { kind, game: Some(game), place: Some(Place::file(source)) }));
        }
    }

    /// The figures that are sure enough to call another value wrong.
    pub fn confirmed(&self) -> Stats {
        let mut stats = Stats::default();
        for (own, _) in self.figures.iter().filter(|(_, origin)| origin.kind == Kind::Almanac) {
            stats.fill(own);
        }
        stats
    }
}

/// One version of an Old School monster, as it was in the period.
struct Version {
    entry: &'static Entry,
    month: Month,
    stats: Stats,
    at_other_dates: Vec<Stats>,
}

impl Period {
    fn version(self, entry: &'static Entry) -> Option<Version> {
        let mut history = entry.history();
        let at =
            history.iter().rposition(|(from, _)| *from <= self.old_school_month()).unwrap_or(0);
        let (month, stats) = (at < history.len()).then(|| history.remove(at))?;
        // What changed after the rebalance was never true of RuneScape.
        history.retain(|(from, _)| {
            !self.is_given && (!self.month.is_classic() || *from <= Month::BEFORE_REBALANCE)
        });
        Some(Version {
            entry,
            month,
            stats,
            at_other_dates: history.into_iter().map(|(_, stats)| stats).collect(),
        })
    }

    /// The entry that has a row's id, if it is the same monster.
    fn by_id(self, row: &Row) -> Option<&'static Entry> {
        let entry = Book::of(Game::OldSchool)
            .with_id(row.id.filter(|_| self.game == Some(Game::OldSchool))?)?;
        // Servers write 0 or 1 for an NPC that shows no combat level.
        let has_its_level = row.combat_level().is_none_or(|level| {
            entry.ever_had_level(level) || level == 1 && entry.ever_had_level(0)
        });
        (has_its_level && row.name.as_deref().is_none_or(|name| entry.is_called(name)))
            .then_some(entry)
    }

    /// The versions with a row's name and combat level, the likeliest first.
    fn namesakes(
        self,
        key: &str,
        level: i64,
        distance: &dyn Fn(&Stats) -> Option<usize>,
    ) -> Vec<Version> {
        let is_of_the_time =
            |entry: &&Entry| !self.month.is_classic() || entry.released() <= LAST_COPY_OF_A_CLASSIC;
        let entries = Book::of(Game::OldSchool)
            .named(key)
            .filter(|entry| entry.ever_had_level(level))
            .filter(is_of_the_time);
        let mut ranked = Vec::new();
        for version in entries.filter_map(|entry| self.version(entry)) {
            if let Some(distance) = distance(&version.stats) {
                // A name with brackets is that of a special version, such as one for an event.
                ranked.push(((distance, version.entry.name.contains('(')), version));
            }
        }
        let best = ranked.iter().map(|(rank, _)| *rank).min();
        ranked.retain(|(rank, _)| Some(*rank) == best);
        ranked.sort_by_key(|(_, version)| std::cmp::Reverse(version.entry.ids.len()));
        ranked.into_iter().map(|(_, version)| version).collect()
    }

    /// The combat level of a name that has only one.
    fn only_level(self, key: &str) -> Option<i64> {
        let mut levels: Vec<i64> = Vec::new();
        if !self.month.is_classic() {
            let versions =
                Book::of(Game::OldSchool).named(key).filter_map(|entry| self.version(entry));
            levels.extend(versions.filter_map(|version| version.stats.whole(Stat::CombatLevel)));
        }
        if levels.is_empty() {
            levels.extend(Book::of(Game::RuneScape).named(key).filter_map(Entry::classic_level));
        }
        levels.first().copied().filter(|first| levels.iter().all(|level| level == first))
    }

    /// The figures of one monster. `distance` says how many of a version's bonuses are not the
    /// monster's own, or `None` if so many differ that it is another monster.
    pub fn look_up(self, row: &Row, distance: &dyn Fn(&Stats) -> Option<usize>) -> Reading {
        let mut reading = Reading::default();
        let key = row.name.as_deref().map(family_key).unwrap_or_default();
        let level = row.combat_level().filter(|level| *level > 0);
        let mut versions: Vec<Version> =
            self.by_id(row).and_then(|entry| self.version(entry)).into_iter().collect();
        reading.is_by_id = !versions.is_empty();
        if let (false, Some(level)) = (reading.is_by_id, level) {
            versions = self.namesakes(&key, level, distance);
        }
        let is_classic_monster =
            self.month.is_classic() || versions.is_empty() && self.game != Some(Game::OldSchool);
        let mut classics =
            Book::of(Game::RuneScape).named(if is_classic_monster { &key } else { "" });
        let classic = classics.find(|entry| level.is_some() && entry.classic_level() == level);

        let mut unconfirmed = Vec::new();
        for figure in classic.into_iter().flat_map(Entry::witnessed) {
            let mut stats = Stats::default();
            stats.set_value(figure.stat, figure.value);
            let source = figure.witnesses.replace(' ', " and ").replace(':', " of ");
            let in_old_school =
                versions.first().and_then(|version| version.stats.value(figure.stat));
            let later: Vec<u16> = figure.years().filter(|year| *year >= FIRST_LATER_YEAR).collect();
            // A hit goes with Old School's levels and styles, so only health can show a change.
            let has_changed = figure.stat == Stat::Hitpoints
                && later.len() > 1
                && in_old_school != Some(figure.value);
            let is_in_force = has_changed && later.iter().any(|year| *year <= self.month.year);
            if figure.years().count() == 1 {
                unconfirmed.push((stats, format!("one witness, {source}")));
            } else if versions.is_empty() || is_in_force {
                reading.add(stats, Kind::Almanac, Game::RuneScape, source);
            } else if has_changed && !self.is_given {
                reading.also_true.push(stats);
            } else if in_old_school.is_none() {
                unconfirmed.push((stats, source));
            }
        }
        if let Some(first) = versions.first() {
            let mut agreed = first.stats.clone();
            for other in &versions[1..] {
                agreed.retain(|stat| {
                    other.stats.value(stat).is_none_or(|value| {
                        Some(value.plain()) == first.stats.value(stat).map(|own| own.plain())
                    })
                });
            }
            let has_changed = !reading.figures.is_empty();
            reading.add(
                agreed,
                Kind::Almanac,
                Game::OldSchool,
                format!("Old School since {}", first.month),
            );
            reading.add(
                first.stats.only(WORTH_A_HINT),
                Kind::Unconfirmed,
                Game::OldSchool,
                "one of several versions in Old School".into(),
            );
            reading.groups = first.entry.groups();
            if has_changed && !self.is_given {
                reading.also_true.push(first.stats.clone());
            }
        }
        for (stats, source) in unconfirmed {
            reading.add(stats, Kind::Unconfirmed, Game::RuneScape, source);
        }
        reading.also_true.extend(versions.into_iter().flat_map(|version| version.at_other_dates));
        reading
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
        Book::of(Game::OldSchool).entries.iter().filter_map(|entry| period.version(entry))
    {
        let (ids, names) = (version.entry.ids.clone(), [version.entry.name.to_owned()].into());
        facts.push(Fact { ids, names, game: period.game, stats: version.stats, ..Fact::default() });
    }
    Facts { source: "the almanac".into(), facts, is_server: false, is_census: true }
}
