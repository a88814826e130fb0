//! The almanac's two files. An entry's figures are parsed only when a monster needs them.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use npcstat_decoders::Game;
use smallvec::SmallVec;

use super::Month;
use super::witness::Witnessed;
use npcstat_core::stats::{MeleeType, Scale, Stat, Stats, Style, Styles, Value, family_key};

/// The figures of `old-school.tsv`, after its columns ids, name, version, released, groups, was and from.
pub const FIGURES: [Stat; 23] = {
    use Stat::*;
    [
        CombatLevel,
        Hitpoints,
        Style,
        MeleeMaxHit,
        RangedMaxHit,
        MagicMaxHit,
        AttackSpeed,
        Attack,
        Strength,
        Defence,
        Ranged,
        Magic,
        MeleeAttack,
        MeleeStrength,
        MagicAttack,
        MagicStrength,
        RangedAttack,
        RangedStrength,
        StabDefence,
        SlashDefence,
        CrushDefence,
        MagicDefence,
        RangedDefence,
    ]
};
/// The figures of `runescape.tsv`, after ids, name and combat_level. Each is followed by its witnesses.
pub const WITNESSED: [Stat; 3] = [Stat::Hitpoints, Stat::MaxHit, Stat::Style];

/// What the last column of `runescape.tsv` lists, from the cache of 2012. `-` is absent.
pub const CACHED: [Stat; 14] = {
    use Stat::*;
    [
        StabDefence,
        SlashDefence,
        CrushDefence,
        MagicDefence,
        RangedDefence,
        AttackSpeed,
        MeleeStrength,
        RangedStrength,
        MagicStrength,
        RangedAttack,
        MagicAttack,
        StabAttack,
        SlashAttack,
        CrushAttack,
    ]
};

static OLD_SCHOOL: LazyLock<Book> =
    LazyLock::new(|| Book::parse(include_str!("../../almanac/old-school.tsv")).with_former_names());
static RUNESCAPE: LazyLock<Book> =
    LazyLock::new(|| Book::parse(include_str!("../../almanac/runescape.tsv")));

/// NPCs with the same name and the same figures at every date.
pub(super) struct Entry {
    pub ids: SmallVec<[u32; 4]>,
    pub name: &'static str,
    /// What follows the name on its first line, and then a line for each month with a change.
    lines: SmallVec<[&'static str; 2]>,
    history: OnceLock<Vec<(Month, Stats)>>,
}

#[derive(Default)]
pub(super) struct Book {
    pub entries: Vec<Entry>,
    by_id: HashMap<u32, usize>,
    by_name: HashMap<String, SmallVec<[usize; 2]>>,
    by_level: OnceLock<HashMap<i64, Vec<usize>>>,
}

/// A number, or styles such as `ranged slash`, the main one first.
fn parse_value(stat: Stat, text: &str) -> Option<Value> {
    if stat != Stat::Style {
        return Some(Value::Number(Scale::X1.read(text.parse().ok()?)));
    }
    let style = |word| Style::ALL.into_iter().find(|style| style.name() == word);
    let words = text.split(' ').filter(|word| word.len() > 1);
    let mut styles = Styles::of(words.clone().map(|word| style(word).unwrap_or(Style::Melee)))?;
    styles.melee_type = words.filter_map(MeleeType::named).next();
    Some(Value::Styles(styles))
}

impl Book {
    pub fn of(game: Game) -> &'static Self {
        if game == Game::OldSchool { &OLD_SCHOOL } else { &RUNESCAPE }
    }

    fn parse(text: &'static str) -> Self {
        let mut book = Self::default();
        for line in text.lines().skip(1) {
            let mut cells = line.splitn(3, '\t');
            let [ids, name, rest] = std::array::from_fn(|_| cells.next().unwrap_or_default());
            if let Some(entry) = book.entries.last_mut().filter(|_| name.is_empty()) {
                entry.lines.push(rest);
                continue;
            }
            let at = book.entries.len();
            let ids: SmallVec<_> = ids.split(' ').filter_map(|id| id.parse().ok()).collect();
            book.by_id.extend(ids.iter().map(|id| (*id, at)));
            book.by_name.entry(family_key(name)).or_default().push(at);
            book.entries.push(Entry {
                ids,
                name,
                lines: [rest].into_iter().collect(),
                history: OnceLock::new(),
            });
        }
        book
    }

    fn with_former_names(mut self) -> Self {
        for (at, entry) in self.entries.iter().enumerate() {
            if let Some(name) = entry.former_name() {
                self.by_name.entry(family_key(name)).or_default().push(at);
            }
        }
        self
    }

    /// Old School's entries that ever had this combat level.
    pub fn at_level(&self, level: i64) -> impl Iterator<Item = &Entry> {
        let by_level = self.by_level.get_or_init(|| {
            let mut by_level: HashMap<i64, Vec<usize>> = HashMap::new();
            for (at, entry) in self.entries.iter().enumerate() {
                entry.levels().for_each(|(_, level)| by_level.entry(level).or_default().push(at));
            }
            by_level
        });
        by_level.get(&level).into_iter().flatten().map(|at| &self.entries[*at])
    }

    pub fn with_id(&self, id: u32) -> Option<&Entry> {
        self.by_id.get(&id).map(|at| &self.entries[*at])
    }

    /// `key` is a [`family_key`].
    pub fn named(&self, key: &str) -> impl Iterator<Item = &Entry> {
        self.by_name.get(key).into_iter().flatten().map(|at| &self.entries[*at])
    }
}

impl Entry {
    fn cell(&self, at: usize) -> &'static str {
        self.lines[0].split('\t').nth(at).unwrap_or_default()
    }

    /// Whether this is its name, whatever stands in brackets after either.
    pub fn is_called(&self, name: &str) -> bool {
        let is_same =
            |own: &str| own.eq_ignore_ascii_case(name) || family_key(own) == family_key(name);
        is_same(self.name) || self.former_name().is_some_and(is_same)
    }

    fn former_name(&self) -> Option<&'static str> {
        Some(self.cell(3)).filter(|name| !name.is_empty())
    }

    /// When Old School released it, or else the first month that lists it.
    pub fn released(&self) -> Month {
        self.cell(1).parse().or(self.cell(4).parse()).unwrap_or(Month::BEFORE_REBALANCE)
    }

    /// Such as `slayer dragon fiery`.
    pub fn groups(&self) -> &'static str {
        self.cell(2)
    }

    /// Its combat levels in Old School, each with the month from which it had it.
    fn levels(&self) -> impl Iterator<Item = (&'static str, i64)> {
        self.lines.iter().filter_map(|line| {
            let mut cells = line.split('\t').skip(4);
            Some((cells.next()?, cells.next()?.parse().ok()?))
        })
    }

    pub fn ever_had_level(&self, level: i64) -> bool {
        self.levels().any(|(_, own)| own == level)
    }

    pub fn level_in(&self, month: Month) -> Option<i64> {
        let by_then =
            self.levels().filter(|(from, _)| from.parse().is_ok_and(|from: Month| from <= month));
        by_then.last().or(self.levels().next()).map(|(_, level)| level)
    }

    /// Old School's figures, from each month in which they changed. `-` takes a figure away.
    pub fn history(&self) -> &[(Month, Stats)] {
        self.history.get_or_init(|| self.read_history())
    }

    fn read_history(&self) -> Vec<(Month, Stats)> {
        let (mut history, mut stats) = (Vec::new(), Stats::default());
        for line in &self.lines {
            let mut cells = line.split('\t').skip(4);
            let Some(Ok(from)) = cells.next().map(str::parse) else { continue };
            for (stat, text) in FIGURES.into_iter().zip(cells).filter(|(_, text)| !text.is_empty())
            {
                stats.set_value(stat, parse_value(stat, text));
            }
            history.push((from, stats.clone()));
        }
        history
    }

    /// In RuneScape of 2012.
    pub fn classic_level(&self) -> Option<i64> {
        self.cell(0).parse().ok()
    }

    /// Its speed and its bonuses in the cache of 2012.
    pub fn cached(&self) -> Stats {
        let mut stats = Stats::default();
        for (stat, text) in CACHED.into_iter().zip(self.cell(1 + 2 * WITNESSED.len()).split(' ')) {
            stats.set_value(stat, parse_value(stat, text));
        }
        stats
    }

    pub fn witnessed(&self) -> impl Iterator<Item = Witnessed> {
        let mut cells = self.lines[0].split('\t').skip(1);
        WITNESSED.into_iter().filter_map(move |stat| {
            let (text, witnesses) = (cells.next()?, cells.next()?);
            Some(Witnessed { stat, value: parse_value(stat, text)?, witnesses })
        })
    }
}
