//! Which monster each record is, and what is known of that monster from elsewhere.

use std::collections::{HashMap, HashSet};

use npcstat_decoders::Game;

use super::column::Column;
use super::keys::{self, Hint};
use super::sheet::Sheet;
use crate::syntax::Syntax;
use npcstat_core::stats::Stat;
use npcstat_core::stats::Stats;
use npcstat_core::stats::family_key;
use npcstat_sources::bestiary::Bestiary;
use npcstat_sources::facts::{Fact, Facts};

/// So many records must agree with another source before a column is taken for what they agree on.
const FEWEST_AGREEING: usize = 8;
const NAME_KEYS: &str = "name names npcname displayname";
const LEVEL_KEYS: &str = "combat combatlevel combatlvl level lvl cb cblevel vislevel cmb npccombat";

/// The cache and the trusted monsters, against which a server's values are weighed.
#[derive(Default)]
pub struct Witnesses<'a> {
    cache: Option<&'a Bestiary>,
    by_id: HashMap<u32, &'a Fact>,
    by_name: HashMap<String, Vec<&'a Fact>>,
}

pub(super) enum Id {
    Column(usize),
    /// The record's own key, the number in its file's name, or its label in `npc.pack`.
    Key,
    File,
    Pack,
}

/// Each column is a place in the sheet's, with the reason for which it was chosen.
pub(super) struct Identity {
    pub id: Id,
    pub name: Option<(usize, String)>,
    pub level: Option<(usize, String)>,
    /// One for each record, in the same order.
    ids: Vec<Option<u32>>,
    names: Vec<Option<String>>,
    levels: Vec<Option<i64>>,
}

/// The name and the combat level of each id, from any of the server's files.
pub(super) struct Names(HashMap<u32, (Option<String>, Option<i64>)>);

/// What is known of one record's monster.
#[derive(Default)]
pub(super) struct Monster {
    pub level: Option<i64>,
    /// Only the first record of a monster has these, so that fifty guards count as one.
    pub truth: Option<Stats>,
}

fn spread<T: Clone>(
    sheet: &Sheet,
    column: Option<&Column>,
    read: impl Fn(&str) -> Option<T>,
) -> Vec<Option<T>> {
    let mut values = vec![None; sheet.len()];
    for (record, text) in column.iter().flat_map(|column| &column.cells) {
        values[*record] = read(text);
    }
    values
}

fn find_id(sheet: &Sheet) -> Option<Id> {
    let is_named =
        |column: &Column| column.is_at_top() && keys::is_id(column.key()) && column.is_numeric();
    if let Some(at) = (0..sheet.columns.len())
        .filter(|at| is_named(&sheet.columns[*at]))
        .max_by_key(|at| (sheet.columns[*at].cells.len(), std::cmp::Reverse(*at)))
    {
        return Some(Id::Column(at));
    }
    let is_most = |count: usize| 10 * count >= 8 * sheet.len();
    if is_most(sheet.labels.iter().filter(|label| label.parse::<u32>().is_ok()).count()) {
        return Some(Id::Key);
    }
    if is_most(sheet.file_ids.iter().flatten().count()) && sheet.len() > 1 {
        return Some(Id::File);
    }
    // Under another name, it is the first column in which hardly a number is repeated.
    let is_distinct = |column: &Column| {
        let ids: HashSet<u32> =
            column.cells.iter().filter_map(|(_, text)| text.parse().ok()).collect();
        let is_first_of_line =
            matches!(sheet.syntax, Syntax::Columns(_)) && std::ptr::eq(column, &sheet.columns[0]);
        let is_open = column.path.len() == 1 && column.hint() == Hint::Nothing;
        is_open && (is_first_of_line || is_most(ids.len())) && ids.len() >= FEWEST_AGREEING
    };
    let distinct = sheet.columns.iter().position(is_distinct).map(Id::Column);
    if sheet.has_pack { Some(Id::Pack) } else { distinct }
}

/// The column with one of these names, or else the one of which the most cells pass a test.
fn find_column(
    sheet: &Sheet,
    names: &str,
    what: &str,
    is_of_kind: impl Fn(usize) -> bool,
    agrees: impl Fn(usize, &str) -> bool,
) -> Option<(usize, String)> {
    let candidates = || (0..sheet.columns.len()).filter(|at| is_of_kind(*at));
    let named = candidates().filter(|at| sheet.columns[*at].is_called(names));
    if let Some(at) = named.max_by_key(|at| sheet.columns[*at].cells.len()) {
        return Some((at, "its key says so".into()));
    }
    let agreeing = |at: usize| {
        sheet.columns[at].cells.iter().filter(|(record, text)| agrees(*record, text)).count()
    };
    let unnamed = candidates().filter(|at| {
        sheet.columns[*at].hint() == Hint::Nothing
            && 4 * sheet.columns[*at].cells.len() > sheet.len()
    });
    let (count, at) = unnamed.map(|at| (agreeing(at), at)).max()?;
    let known = sheet.columns[at].cells.len();
    (count >= FEWEST_AGREEING && 50 * count >= known)
        .then(|| (at, format!("it is a known monster's {what} in {count} records")))
}

impl Identity {
    /// `None` for records without ids.
    pub fn of(sheet: &Sheet, witnesses: &Witnesses<'_>) -> Option<Self> {
        let id = find_id(sheet)?;
        let ids = match id {
            Id::Column(at) => spread(sheet, Some(&sheet.columns[at]), |text| text.parse().ok()),
            Id::Key => sheet.labels.iter().map(|label| label.parse().ok()).collect(),
            Id::File => sheet.file_ids.clone(),
            Id::Pack => vec![None; sheet.len()],
        };
        let cached = |record: usize| witnesses.cache?.cache().get(ids[record]?);
        let is_text = |at: usize| sheet.columns[at].is_at_top() && !sheet.columns[at].is_numeric();
        let name = find_column(sheet, NAME_KEYS, "name", is_text, |record, text| {
            witnesses.by_name.contains_key(&family_key(text))
                || cached(record)
                    .and_then(|npc| npc.name())
                    .is_some_and(|own| family_key(own) == family_key(text))
        });
        let column =
            |found: &Option<(usize, String)>| found.as_ref().map(|(at, _)| &sheet.columns[*at]);
        let names = spread(sheet, column(&name), |text| Some(family_key(text)));
        let is_number = |at: usize| {
            let column = &sheet.columns[at];
            let is_id = matches!(id, Id::Column(own) if own == at);
            let is_plain = column.path.len() == 1
                || column.path.len() == 2
                    && column.path.list().is_none()
                    && column.hint() == Hint::Nothing;
            !is_id && is_plain && 3 * column.numbers().count() > column.cells.len()
        };
        let mut level =
            find_column(sheet, LEVEL_KEYS, "combat level", is_number, |record, text| {
                let Some(level) = text.parse().ok().filter(|level| *level > 10) else {
                    return false;
                };
                names[record].as_ref().and_then(|name| witnesses.known(name, level)).is_some()
                    || cached(record).and_then(|npc| npc.combat_level()).map(i64::from)
                        == Some(level)
            });
        // Health often equals the combat level, so a file without names must call that by its name.
        level.take_if(|(at, _)| name.is_none() && !sheet.columns[*at].is_called(LEVEL_KEYS));
        let levels = spread(sheet, column(&level), |text| text.parse().ok());
        Some(Self { id, name, level, ids, names, levels })
    }

    pub fn uses(&self, column: usize) -> bool {
        matches!(self.id, Id::Column(own) if own == column)
            || [&self.name, &self.level].into_iter().flatten().any(|(own, _)| *own == column)
    }

    /// Whether most NPCs of the smaller are in the other too.
    pub fn overlaps(&self, other: &Self) -> bool {
        let [own, theirs] =
            [self, other].map(|one| one.ids.iter().flatten().collect::<HashSet<_>>());
        2 * own.intersection(&theirs).count() > own.len().min(theirs.len())
    }
}

impl Names {
    pub fn among<'a>(identities: impl Iterator<Item = &'a Identity>) -> Self {
        let mut by_id: HashMap<u32, (Option<String>, Option<i64>)> = HashMap::new();
        for identity in identities.filter(|identity| identity.level.is_some()) {
            for (record, id) in identity.ids.iter().enumerate() {
                if let Some(id) = id {
                    let (name, level) = by_id.entry(*id).or_default();
                    *name = name.take().or_else(|| identity.names[record].clone());
                    *level = level.or(identity.levels[record]);
                }
            }
        }
        Self(by_id)
    }

    fn of<'a>(
        &'a self,
        identity: &'a Identity,
        record: usize,
    ) -> (Option<&'a String>, Option<i64>) {
        let elsewhere = identity.ids[record].and_then(|id| self.0.get(&id));
        (
            identity.names[record].as_ref().or(elsewhere.and_then(|(name, _)| name.as_ref())),
            identity.levels[record].or(elsewhere.and_then(|(_, level)| *level)),
        )
    }
}

impl<'a> Witnesses<'a> {
    pub fn new(cache: Option<&'a Bestiary>, known: &'a [Facts]) -> Self {
        let mut witnesses = Self { cache, ..Self::default() };
        for fact in known.iter().flat_map(|source| &source.facts) {
            for id in &fact.ids {
                witnesses.by_id.entry(*id).or_insert(fact);
            }
            for name in &fact.names {
                witnesses.by_name.entry(family_key(name)).or_default().push(fact);
            }
        }
        witnesses
    }

    pub(super) fn has_levels(&self) -> bool {
        !self.by_name.is_empty()
    }

    fn known(&self, name: &str, level: i64) -> Option<&'a Fact> {
        self.by_name
            .get(name)?
            .iter()
            .copied()
            .find(|fact| fact.stats.whole(Stat::CombatLevel) == Some(level))
    }

    fn only_one_called(&self, name: &str) -> Option<&'a Fact> {
        let (first, others) = self.by_name.get(name)?.split_first()?;
        let level = |fact: &Fact| fact.stats.whole(Stat::CombatLevel);
        others.iter().all(|other| level(other) == level(first)).then_some(first)
    }

    /// One for each record, in the same order. An id counts only where no name speaks against it.
    pub(super) fn monsters(&self, identity: &Identity, names: &Names) -> Vec<Monster> {
        let (mut monsters, mut seen) = (Vec::new(), HashSet::new());
        for (record, id) in identity.ids.iter().enumerate() {
            let (own_name, own_level) = names.of(identity, record);
            let is_same = |name: Option<&String>| {
                own_name.is_none_or(|own| name.is_some_and(|name| family_key(name) == *own))
            };
            let cached = self
                .cache
                .zip(*id)
                .and_then(|(cache, id)| cache.get(id))
                .filter(|row| is_same(row.name.as_ref()));
            let name =
                own_name.cloned().or_else(|| cached.as_ref()?.name.as_deref().map(family_key));
            let level = own_level.or_else(|| cached.as_ref()?.combat_level());
            let known = match (&name, level) {
                (Some(name), Some(level)) => self.known(name, level),
                // Where these ids are not the trusted source's, no column will agree with it.
                _ => id
                    .and_then(|id| self.by_id.get(&id).copied())
                    .filter(|fact| is_same(fact.names.first()))
                    .or_else(|| self.only_one_called(name.as_ref()?)),
            };
            let mut truth = cached.map(|row| row.stats).unwrap_or_default();
            if let Some(known) = known {
                truth.fill(&known.stats.only(known.stats.keys() - known.guessed()));
            }
            let key = (
                name.or_else(|| known?.names.first().cloned()),
                level.or_else(|| truth.whole(Stat::CombatLevel)),
            );
            let is_first = key.1 > Some(0) && !truth.is_empty() && seen.insert(key);
            monsters.push(Monster {
                level: level.filter(|level| *level > 0),
                truth: is_first.then_some(truth),
            });
        }
        monsters
    }

    /// Whose ids a sheet has, and what shows that.
    pub(super) fn game(&self, identity: &Identity, names: &Names) -> Option<(Game, String)> {
        let cached = |id| self.cache?.cache().get(id)?.name();
        let known = |id| Some(self.by_id.get(&id)?.names.first()?.as_str());
        let known_game = self.by_id.values().find_map(|fact| fact.game);
        let sources: [(&dyn Fn(u32) -> Option<&'a str>, _, _); 2] = [
            (&cached, self.cache.and_then(Bestiary::game), "the cache"),
            (&known, known_game, "the known monsters"),
        ];
        for (name_of, game, source) in sources {
            let (mut count, mut same) = (0, 0);
            for (record, id) in identity.ids.iter().enumerate() {
                if let (Some(own), Some(theirs)) =
                    (names.of(identity, record).0, id.and_then(name_of))
                {
                    count += 1;
                    same += usize::from(*own == family_key(theirs));
                }
            }
            if let (Some(game), true) = (game, same >= FEWEST_AGREEING && 2 * same > count) {
                return Some((
                    game,
                    format!("{same} of {count} ids have the same name in {source}"),
                ));
            }
        }
        None
    }
}
