//! Which monsters a fact is about.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use npcstat_decoders::Game;

use crate::facts::{Fact, Facts};
use crate::report::{Report, listed};
use crate::stats::{Row, Stat, Stats, Value, name_key};

/// Searching for a near name costs a pass over all names, so only the first misses get one.
const SUGGESTIONS: usize = 20;
/// Below this many, ids whose names disagree may be typing errors, and not another game's.
const IDS_TO_JUDGE_A_FILE: usize = 20;

/// How a fact found its monsters. A later one outranks an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum By {
    /// As `Skeleton (Ape Atoll)` finds `Skeleton`.
    ShortenedName,
    Name,
    NameAndLevel,
    Id,
}

/// Why a fact found none.
pub(crate) enum Miss {
    Unknown,
    /// The name is known, at these combat levels.
    OtherLevels(Vec<i64>),
}

/// Rows, in groups that share an id or share a name and a combat level.
pub(crate) struct Index<'a> {
    rows: &'a [Row],
    game: Option<Game>,
    keys: Vec<Option<String>>,
    groups: Vec<Vec<usize>>,
    by_id: HashMap<u32, usize>,
    by_name: HashMap<String, BTreeMap<Option<i64>, usize>>,
}

/// What one file says about one row.
#[derive(Debug, Clone)]
pub(crate) struct Match<'f> {
    pub stats: Stats,
    pub by: By,
    /// The first of the facts that it comes from.
    pub fact: &'f Fact,
}

pub(crate) struct Matches<'f> {
    /// One for each row.
    pub rows: Vec<Option<Match<'f>>>,
    pub missed: Vec<(&'f Fact, Miss)>,
}

fn without_qualifier(name: &str) -> Option<&str> {
    name.trim_end().strip_suffix(')')?.rsplit_once('(').map(|(name, _)| name)
}

impl<'a> Index<'a> {
    /// `game` is the one that the rows' ids belong to, if that is known.
    pub fn new(rows: &'a [Row], game: Option<Game>) -> Self {
        let keys: Vec<_> = rows.iter().map(Row::name_key).collect();
        let (mut by_id, mut by_name) = (HashMap::new(), HashMap::<_, BTreeMap<_, _>>::new());
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (at, (row, key)) in rows.iter().zip(&keys).enumerate() {
            let of_id = row.id.map(|id| by_id.entry(id).or_insert(usize::MAX));
            let of_name = key.clone().map(|key| {
                by_name.entry(key).or_default().entry(row.combat_level()).or_insert(usize::MAX)
            });
            for group in [of_id, of_name].into_iter().flatten() {
                if *group == usize::MAX {
                    *group = groups.len();
                    groups.push(Vec::new());
                }
                groups[*group].push(at);
            }
        }
        Self { rows, game, keys, groups, by_id, by_name }
    }

    pub fn rows_of(&self, group: usize) -> &[usize] {
        &self.groups[group]
    }

    /// The groups of the fact's ids, and whether each one's name agrees. `None` is no name to compare.
    fn by_ids(&self, fact: &Fact) -> Vec<(usize, Option<bool>)> {
        let names = fact.names.iter().filter(|_| !fact.covers_namesakes);
        let keys: Vec<_> = names
            .flat_map(|name| [Some(name.as_str()), without_qualifier(name)])
            .flatten()
            .map(name_key)
            .collect();
        let agrees = |group: usize| {
            self.keys[self.groups[group][0]]
                .as_ref()
                .filter(|_| !keys.is_empty())
                .map(|key| keys.contains(key))
        };
        fact.ids
            .iter()
            .filter_map(|id| self.by_id.get(id))
            .map(|group| (*group, agrees(*group)))
            .collect()
    }

    /// Whether the ids that these facts give for `game` are the ids of our rows.
    fn shares_ids(&self, facts: &[Fact], game: Option<Game>) -> bool {
        if let Some((ours, theirs)) = self.game.zip(game) {
            return ours == theirs;
        }
        let of_game = facts.iter().filter(|fact| fact.game == game);
        let verdicts: Vec<bool> =
            of_game.flat_map(|fact| self.by_ids(fact)).filter_map(|(_, agrees)| agrees).collect();
        let agreeing = verdicts.iter().filter(|agrees| **agrees).count();
        2 * agreeing > verdicts.len()
            || verdicts.is_empty()
            || game.is_none() && verdicts.len() < IDS_TO_JUDGE_A_FILE
    }

    /// The row that has the fact's first id, whatever its name.
    pub fn owner_of_id(&self, fact: &Fact) -> Option<&Row> {
        self.by_id.get(fact.ids.first()?).map(|group| &self.rows[self.groups[*group][0]])
    }

    pub fn find_by_id(&self, fact: &Fact) -> Vec<usize> {
        let is_foreign = fact.game == Some(Game::OldSchool) && self.game.is_none();
        let usable = |(_, agrees): &(usize, Option<bool>)| {
            agrees.unwrap_or(!is_foreign || self.by_name.is_empty())
        };
        self.by_ids(fact).into_iter().filter(usable).map(|(group, _)| group).collect()
    }

    pub fn find_by_name(&self, fact: &Fact) -> Result<Vec<(By, usize)>, Miss> {
        let level = fact.stats.whole(Stat::CombatLevel);
        let (mut found, mut miss) = (Vec::new(), Miss::Unknown);
        for name in &fact.names {
            let exact = self.by_name.get(&name_key(name));
            let shortened = || {
                self.by_name
                    .get(&name_key(without_qualifier(name).filter(|_| !fact.covers_namesakes)?))
            };
            let Some(levels) = exact.or_else(shortened) else { continue };
            let rank = |by| if exact.is_some() { by } else { By::ShortenedName };
            let fighting = levels.range(Some(1)..);
            let only = match fighting.clone().take(2).count() {
                0 => levels.values().next(),
                1 => fighting.clone().next().map(|(_, group)| group),
                _ => None,
            };
            match (
                level.and_then(|_| {
                    levels.get(&level).or(levels.get(&None).filter(|_| levels.len() == 1))
                }),
                only,
            ) {
                _ if fact.covers_namesakes => {
                    found.extend(fighting.map(|(_, group)| (By::Name, *group)))
                }
                (Some(group), _) => found.push((rank(By::NameAndLevel), *group)),
                (None, Some(group)) if level.is_none() => found.push((rank(By::Name), *group)),
                _ => {
                    miss = Miss::OtherLevels(
                        fighting.filter_map(|(level, _)| *level).take(8).collect(),
                    )
                }
            }
        }
        if found.is_empty() { Err(miss) } else { Ok(found) }
    }

    /// Uses the id where it belongs to our game and the name agrees, and else name and combat level.
    /// Where facts of one rank conflict, the value is left out and reported.
    pub fn match_facts<'f>(&self, facts: &'f Facts, report: &mut Report) -> Matches<'f> {
        let mut shared_ids = HashMap::new();
        let mut claims: BTreeMap<(By, usize), Vec<&Fact>> = BTreeMap::new();
        let mut missed = Vec::new();
        for fact in &facts.facts {
            let shares_ids = *shared_ids
                .entry(fact.game)
                .or_insert_with(|| self.shares_ids(&facts.facts, fact.game));
            let is_usable = shares_ids || fact.names.is_empty() && fact.game.is_none();
            let by_id = if is_usable { self.find_by_id(fact) } else { Vec::new() };
            let mut found: Vec<_> = by_id.into_iter().map(|group| (By::Id, group)).collect();
            if found.is_empty() || fact.covers_namesakes {
                match self.find_by_name(fact) {
                    Ok(named) => found.extend(named),
                    Err(miss) if found.is_empty() => missed.push((fact, miss)),
                    Err(_) => {}
                }
            }
            if let (true, Some((by, _)), [(other, Some(false))]) =
                (shares_ids, found.first(), &self.by_ids(fact)[..])
                && *by != By::Id
            {
                let owner = &self.rows[self.groups[*other][0]];
                let message = format!(
                    "{}: the id belongs to {owner}, so {} is matched by name",
                    fact.place, fact.names[0]
                );
                report.warn("an id with another name", message);
            }
            found.dedup();
            found.into_iter().for_each(|claim| claims.entry(claim).or_default().push(fact));
        }

        let mut rows: Vec<Option<Match<'f>>> = vec![None; self.rows.len()];
        for ((by, group), facts) in claims {
            let (stats, conflicts) = agreed(&facts);
            if !conflicts.is_empty() {
                let row = &self.rows[self.groups[group][0]];
                let places: Vec<_> =
                    facts.iter().take(3).map(|fact| fact.place.to_string()).collect();
                let message = format!(
                    "{row} is ambiguous: {} left out, as these disagree: {}",
                    listed(&conflicts),
                    places.join("; ")
                );
                report.warn("facts that conflict", message);
            }
            for &at in &self.groups[group] {
                let matched = rows[at].get_or_insert_with(|| Match {
                    stats: Stats::default(),
                    by,
                    fact: facts[0],
                });
                matched.stats.retain(|stat| !conflicts.contains(&stat));
                matched.stats.overlay(&stats);
                (matched.by, matched.fact) = (by, facts[0]);
            }
        }
        Matches { rows, missed }
    }

    pub fn report_missed(&self, missed: &[(&Fact, Miss)], report: &mut Report) {
        for (number, (fact, miss)) in missed.iter().enumerate() {
            let (row, level) = (fact.row(), fact.stats.whole(Stat::CombatLevel));
            let owner = self.owner_of_id(fact).filter(|_| fact.game.is_none());
            let (kind, why) = match (miss, level, owner) {
                (Miss::OtherLevels(levels), None, _) => (
                    "an ambiguous name",
                    format!(
                        "is ambiguous: it exists at levels {}; give its id or combat level",
                        listed(levels)
                    ),
                ),
                (Miss::OtherLevels(levels), Some(level), _) if !levels.is_empty() => (
                    "an unmatched fact",
                    format!("matches nothing at level {level}; it exists at {}", listed(levels)),
                ),
                (.., Some(owner)) => {
                    ("an unmatched fact", format!("matches nothing; its id belongs to {owner}"))
                }
                _ => {
                    let near = row
                        .name
                        .as_deref()
                        .filter(|_| number < SUGGESTIONS)
                        .and_then(|name| self.near_name(name));
                    (
                        "an unmatched fact",
                        format!(
                            "matches nothing{}",
                            near.map(|name| format!("; did you mean {name}?")).unwrap_or_default()
                        ),
                    )
                }
            };
            report.warn(kind, format!("{}: {row} {why}", fact.place));
        }
    }

    pub fn near_name(&self, name: &str) -> Option<&str> {
        let key = name_key(name);
        let similar = self
            .by_name
            .iter()
            .filter(|(other, _)| key.len() < 100 && other.len().abs_diff(key.len()) <= 3);
        let distances =
            similar.map(|(other, levels)| (strsim::osa_distance(other, &key), other, levels));
        let (distance, _, levels) =
            distances.min_by_key(|(distance, other, _)| (*distance, *other))?;
        let row = &self.rows[self.groups[*levels.values().next()?][0]];
        row.name.as_deref().filter(|_| (1..=(key.len() / 4).clamp(1, 3)).contains(&distance))
    }
}

/// The values on which the facts agree, and the stats on which they do not.
fn agreed(facts: &[&Fact]) -> (Stats, BTreeSet<Stat>) {
    let (mut stats, mut conflicts) = (Stats::default(), BTreeSet::new());
    for (stat, value) in facts.iter().flat_map(|fact| fact.stats.values()) {
        match (stats.value(stat), value) {
            (None, _) => stats.set_value(stat, value),
            (Some(Value::Styles(old)), Value::Styles(new)) if old.main == new.main => {}
            (Some(old), new) => conflicts.extend((old != new).then_some(stat)),
        }
    }
    stats.retain(|stat| !conflicts.contains(&stat));
    (stats, conflicts)
}
