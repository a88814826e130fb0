//! Looking rows up by id, and by name and combat level.

use std::cell::OnceCell;

use npcstat_decoders::Game;

use npcstat_core::stats::{Row, name_key};

/// Rows in the order of each key, so that those which share one are a slice.
pub struct Index<'a> {
    pub rows: Vec<&'a Row>,
    /// The game that the rows' ids belong to, if that is known.
    pub game: Option<Game>,
    keys: Vec<Option<Box<str>>>,
    by_id: Vec<usize>,
    by_name: Vec<usize>,
    by_spelling: OnceCell<Vec<usize>>,
}

fn equal_range<K: Ord>(sorted: &[usize], wanted: K, key: impl Fn(usize) -> K) -> &[usize] {
    let rest = &sorted[sorted.partition_point(|at| key(*at) < wanted)..];
    &rest[..rest.partition_point(|at| key(*at) == wanted)]
}

impl<'a> Index<'a> {
    pub fn new(rows: impl IntoIterator<Item = &'a Row>, game: Option<Game>) -> Self {
        let rows: Vec<&Row> = rows.into_iter().collect();
        let keys: Vec<Option<Box<str>>> =
            rows.iter().map(|row| row.name_key().map(Into::into)).collect();
        let mut by_id: Vec<usize> = (0..rows.len()).filter(|at| rows[*at].id.is_some()).collect();
        by_id.sort_by_key(|at| rows[*at].id);
        let mut by_name: Vec<usize> = (0..rows.len()).filter(|at| keys[*at].is_some()).collect();
        by_name.sort_by(|a, b| {
            keys[*a]
                .cmp(&keys[*b])
                .then_with(|| rows[*a].combat_level().cmp(&rows[*b].combat_level()))
        });
        Self { rows, game, keys, by_id, by_name, by_spelling: OnceCell::new() }
    }

    pub fn key(&self, row: usize) -> Option<&str> {
        self.keys[row].as_deref()
    }

    pub fn has_names(&self) -> bool {
        !self.by_name.is_empty()
    }

    pub fn with_id(&self, id: u32) -> &[usize] {
        equal_range(&self.by_id, Some(id), |at| self.rows[at].id)
    }

    /// In the order of their combat levels.
    pub fn named(&self, name: &str) -> &[usize] {
        equal_range(&self.by_name, Some(name_key(name).as_str()), |at| self.key(at))
    }

    /// The fighters whose name is this one to the letter, as a server looks names up.
    pub fn spelled(&self, name: &str) -> &[usize] {
        let spelling = |at: usize| self.rows[at].name.as_deref();
        let sorted = self.by_spelling.get_or_init(|| {
            let mut fighters = self.by_name.clone();
            let has_levels = self.rows.iter().any(|row| row.combat_level().is_some());
            fighters.retain(|at| !has_levels || self.rows[*at].combat_level() > Some(0));
            fighters.sort_by_key(|at| spelling(*at));
            fighters
        });
        equal_range(sorted, Some(name), spelling)
    }

    /// Those of some `namesakes` that have this combat level.
    pub fn at_level<'s>(&self, namesakes: &'s [usize], level: Option<i64>) -> &'s [usize] {
        equal_range(namesakes, level, |at| self.rows[at].combat_level())
    }

    /// Some `namesakes` that fight, in a slice for each combat level.
    pub fn by_level<'s>(&self, namesakes: &'s [usize]) -> impl Iterator<Item = &'s [usize]> {
        let mut rest =
            &namesakes[namesakes.partition_point(|at| self.rows[*at].combat_level() <= Some(0))..];
        std::iter::from_fn(move || {
            let level = self.at_level(rest, self.rows[*rest.first()?].combat_level());
            rest = &rest[level.len()..];
            Some(level)
        })
    }

    pub fn near_name(&self, name: &str) -> Option<&str> {
        let key = Some(name_key(name)).filter(|key| key.len() < 100)?;
        let names = self.by_name.chunk_by(|a, b| self.keys[*a] == self.keys[*b]);
        let distances = names.filter_map(|namesakes| {
            let other =
                self.key(namesakes[0]).filter(|other| other.len().abs_diff(key.len()) <= 3)?;
            Some((strsim::osa_distance(other, &key), namesakes[0]))
        });
        let (distance, row) = distances.min_by_key(|(distance, _)| *distance)?;
        self.rows[row]
            .name
            .as_deref()
            .filter(|_| (1..=(key.len() / 4).clamp(1, 3)).contains(&distance))
    }
}
