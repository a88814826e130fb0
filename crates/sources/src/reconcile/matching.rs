//! Which monsters a fact is about.

use std::collections::{HashMap, HashSet};

use npcstat_decoders::Game;
use smallvec::SmallVec;

use super::index::Index;
use crate::facts::{Fact, Facts};
use npcstat_core::messages::{Concern, Diagnostics, listed};
use npcstat_core::stats::{
    Row, Stat, StatSet, Stats, Value, game_name, name_key, without_qualifier,
};

/// Searching for a near name costs a pass over all names, so only the first misses get one.
const SUGGESTIONS: usize = 20;
/// Below this many, ids whose names disagree may be typing errors, and those that agree chance.
const IDS_TO_JUDGE_A_FILE: usize = 20;

/// How a fact found its monsters. A later one outranks an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum By {
    /// As `Skeleton (Ape Atoll)` finds `Skeleton`.
    ShortenedName,
    Name,
    NameAndLevel,
    Id,
}

/// Why a fact found none.
pub enum Miss {
    Unknown,
    /// The name is known, at these combat levels.
    OtherLevels(Vec<i64>),
    /// It has only an id, and that is another game's.
    OtherGame,
}

/// A fact, and rows that it is about.
#[derive(Clone, Copy)]
pub struct Link<'i> {
    pub by: By,
    pub rows: &'i [usize],
    pub fact: usize,
}

/// What the facts of one source are about.
pub struct Links<'i> {
    /// The weakest first, and those to the same rows together.
    pub found: Vec<Link<'i>>,
    pub missed: Vec<(usize, Miss)>,
    /// Some of its ids are not the ids of our rows.
    pub has_foreign_ids: bool,
}

/// What one source says about one row.
#[derive(Debug, Clone)]
pub struct Match<'f> {
    pub stats: Stats,
    pub by: By,
    /// What is left out, as versions of the monster disagree.
    pub conflicts: StatSet,
    /// The facts that it comes from, each with the values that it gave. The last outranks the others.
    pub facts: SmallVec<[(StatSet, &'f Fact); 1]>,
}

impl Index<'_> {
    /// The rows of each of the fact's ids, and whether their name agrees. `None` is no name to compare.
    fn by_ids(&self, fact: &Fact) -> impl Iterator<Item = (&[usize], Option<bool>)> {
        let names = fact.names.iter().filter(|_| !fact.covers_namesakes);
        let keys: SmallVec<[String; 2]> = names
            .flat_map(|name| [Some(name.as_str()), without_qualifier(name)])
            .flatten()
            .map(name_key)
            .collect();
        fact.ids.clone().into_iter().filter_map(move |id| {
            let rows = self.with_id(id);
            let key = self.key(*rows.first()?).filter(|_| !keys.is_empty());
            Some((rows, key.map(|key| keys.iter().any(|own| own == key))))
        })
    }

    /// Whether the ids that these facts give for `game` are the ids of our rows. Names decide
    /// where there are enough on both sides, and else the games do.
    pub fn shares_ids<'f>(
        &self,
        facts: impl Iterator<Item = &'f Fact>,
        game: Option<Game>,
    ) -> bool {
        let of_game = facts.filter(|fact| fact.game == game);
        let verdicts = of_game.flat_map(|fact| self.by_ids(fact)).filter_map(|(_, agrees)| agrees);
        let (count, agreeing) = verdicts
            .fold((0, 0), |(count, agreeing), agrees| (count + 1, agreeing + usize::from(agrees)));
        match self.game.zip(game) {
            _ if count >= IDS_TO_JUDGE_A_FILE => 2 * agreeing > count,
            Some((ours, theirs)) => ours == theirs,
            None => game.is_none() || count == 0 || 2 * agreeing > count,
        }
    }

    /// The row that has the fact's first id, whatever its name.
    pub fn owner_of_id(&self, fact: &Fact) -> Option<&Row> {
        self.with_id(*fact.ids.first()?).first().map(|at| self.rows[*at])
    }

    pub fn find_by_id(&self, fact: &Fact) -> impl Iterator<Item = &[usize]> {
        // A wiki's ids must not claim the nameless rows of a table that may be of either game.
        let is_unsure =
            fact.game == Some(Game::OldSchool) && self.game.is_none() && self.has_names();
        let nameless_is_safe = !is_unsure || fact.names.is_empty();
        self.by_ids(fact)
            .filter(move |(_, agrees)| agrees.unwrap_or(nameless_is_safe))
            .map(|(rows, _)| rows)
    }

    pub fn find_by_name(&self, fact: &Fact) -> Result<Vec<(By, &[usize])>, Miss> {
        let level = fact.stats.whole(Stat::CombatLevel);
        let (mut found, mut miss) = (Vec::new(), Miss::Unknown);
        for name in &fact.names {
            if fact.covers_namesakes {
                found.extend(
                    Some(self.spelled(name))
                        .filter(|rows| !rows.is_empty())
                        .map(|rows| (By::Name, rows)),
                );
                continue;
            }
            let (namesakes, most) = match self.named(name) {
                [] => (
                    without_qualifier(name).map_or(&[][..], |name| self.named(name)),
                    By::ShortenedName,
                ),
                namesakes => (namesakes, By::NameAndLevel),
            };
            let Some(first) = namesakes.first() else { continue };
            let levels: Vec<&[usize]> = self.by_level(namesakes).take(8).collect();
            let lowest = self.at_level(namesakes, self.rows[*first].combat_level());
            let has_no_levels = self.at_level(namesakes, None).len() == namesakes.len();
            let rows = match (level, &levels[..]) {
                (Some(_), _) if has_no_levels => namesakes,
                (Some(_), _) => self.at_level(namesakes, level),
                (None, []) => lowest,
                (None, [only]) => only,
                (None, _) => &[],
            };
            match rows {
                [] => {
                    miss = Miss::OtherLevels(
                        levels
                            .iter()
                            .filter_map(|rows| self.rows[rows[0]].combat_level())
                            .collect(),
                    )
                }
                _ => found.push((
                    most.min(if level.is_some() { By::NameAndLevel } else { By::Name }),
                    rows,
                )),
            }
        }
        if found.is_empty() { Err(miss) } else { Ok(found) }
    }

    /// Uses the id where it belongs to our game and the name agrees, and else name and combat level.
    pub fn link(&self, source: &Facts, report: &mut Diagnostics) -> Links<'_> {
        let facts = &source.facts;
        let mut shared_ids = HashMap::new();
        let mut links = Links { found: Vec::new(), missed: Vec::new(), has_foreign_ids: false };
        for (at, fact) in facts.iter().enumerate() {
            let shares_ids = *shared_ids
                .entry(fact.game)
                .or_insert_with(|| self.shares_ids(facts.iter(), fact.game));
            let is_foreign = !shares_ids && !fact.ids.is_empty();
            links.has_foreign_ids |= is_foreign;
            let by_id = self.find_by_id(fact).filter(|_| !is_foreign);
            let mut found: Vec<_> = by_id.map(|rows| (By::Id, rows)).collect();
            // The wiki gives one id of a monster that has many.
            let is_from_wiki = fact.game == Some(Game::OldSchool)
                && fact.provenance.is_none()
                && !(source.is_server || source.is_census);
            if found.is_empty()
                || fact.covers_namesakes
                || is_from_wiki && fact.stats.has(Stat::CombatLevel)
            {
                match self.find_by_name(fact) {
                    Ok(named) => found.extend(named),
                    Err(_) if is_foreign && fact.names.is_empty() => {
                        links.missed.push((at, Miss::OtherGame))
                    }
                    Err(miss) if found.is_empty() => links.missed.push((at, miss)),
                    Err(_) => {}
                }
            }
            if let (true, Some((by, _)), [_]) = (shares_ids, found.first(), &fact.ids[..])
                && *by != By::Id
                && let Some(owner) = self.owner_of_id(fact)
            {
                let message = format!(
                    "{}: the id belongs to {owner}, so {} is matched by name",
                    fact.place, fact.names[0]
                );
                report.add_for(&fact.row(), Concern::OtherName, message);
            }
            found.dedup();
            links.found.extend(found.into_iter().map(|(by, rows)| Link { by, rows, fact: at }));
        }
        links.found.sort_by_key(|link| (link.by, link.rows[0], link.rows.len()));
        links
    }

    /// For each row, what the facts say of it. Where facts of one rank conflict, the value is left
    /// out and reported.
    pub fn merge<'f>(
        &self,
        facts: &'f [Fact],
        links: &Links<'_>,
        report: &mut Diagnostics,
    ) -> Vec<Option<Match<'f>>> {
        let mut rows: Vec<Option<Match<'f>>> = vec![None; self.rows.len()];
        let has_own: HashSet<usize> = links
            .found
            .iter()
            .filter(|link| link.by == By::Id)
            .flat_map(|link| link.rows)
            .copied()
            .collect();
        for group in links.found.chunk_by(|a, b| a.by == b.by && std::ptr::eq(a.rows, b.rows)) {
            let claims = group.iter().map(|link| &facts[link.fact]);
            let new = agreed(group[0].by, claims.clone());
            let conflicts = new.conflicts;
            let is_settled_by_id =
                group[0].by != By::Id && group[0].rows.iter().all(|row| has_own.contains(row));
            if !conflicts.is_empty() && !is_settled_by_id {
                let places: Vec<_> = claims.take(3).map(|fact| fact.place.to_string()).collect();
                let message = format!(
                    "{} is ambiguous: {} left out, as these disagree: {}",
                    self.rows[group[0].rows[0]],
                    listed(conflicts.iter()),
                    places.join("; ")
                );
                report.add_for(self.rows[group[0].rows[0]], Concern::Conflict, message);
            }
            for &at in group[0].rows {
                match &mut rows[at] {
                    // A server takes an NPC's own record in place of the one for its name, and the plain page
                    // takes the place of a variant's.
                    Some(old)
                        if old.by != By::ShortenedName
                            && !old.facts.iter().all(|(_, fact)| fact.covers_namesakes) =>
                    {
                        old.stats.remove(conflicts);
                        old.stats.overlay(&new.stats);
                        old.facts.extend(new.facts.iter().copied());
                        old.by = new.by;
                        old.conflicts = (old.conflicts - new.stats.keys()) | conflicts;
                    }
                    slot => *slot = Some(new.clone()),
                }
            }
        }
        rows
    }

    /// Says so, where a source's ids were not used.
    pub fn report_foreign(&self, source: &Facts, links: &Links<'_>, report: &mut Diagnostics) {
        if !links.has_foreign_ids {
            return;
        }
        let game =
            source.facts.iter().find_map(|fact| fact.game).filter(|game| Some(*game) != self.game);
        let nameless =
            links.missed.iter().filter(|(_, miss)| matches!(miss, Miss::OtherGame)).count();
        let whose =
            game.map_or("those of other NPCs".into(), |game| format!("{} ids", game_name(game)));
        let lost = match nameless {
            0 => "so it is matched by name and combat level".to_owned(),
            _ => format!("so its {nameless} records without a name are not used"),
        };
        let message = format!(
            "{}: its ids are {whose}, {lost}; the levels of another game's monsters come through \
             estimate --known, matched by name",
            source.source
        );
        report.add(Concern::OtherGame, message);
    }

    /// Why a fact matched nothing. `suggests` looks for a near name.
    pub fn explain_miss(&self, fact: &Fact, miss: &Miss, suggests: bool) -> (Concern, String) {
        let (row, level) = (fact.row(), fact.stats.whole(Stat::CombatLevel));
        let owner = self.owner_of_id(fact).filter(|_| fact.game.is_none());
        let why = match (miss, level, owner) {
            (Miss::OtherLevels(levels), None, _) => {
                let why =
                    format!("it exists at levels {}; give its id or combat level", listed(levels));
                return (
                    Concern::AmbiguousName,
                    format!("{}: {row} is ambiguous: {why}", fact.place),
                );
            }
            (Miss::OtherLevels(levels), Some(level), _) if !levels.is_empty() => {
                format!(" at level {level}; it exists at {}", listed(levels))
            }
            (Miss::OtherGame, ..) => "; its id is another game's".into(),
            (.., Some(owner)) => format!("; its id belongs to {owner}"),
            _ => {
                let near =
                    row.name.as_deref().filter(|_| suggests).and_then(|name| self.near_name(name));
                near.map(|name| format!("; did you mean {name}?")).unwrap_or_default()
            }
        };
        (Concern::Unmatched, format!("{}: {row} matches nothing{why}", fact.place))
    }

    pub fn report_missed(&self, facts: &[Fact], links: &Links<'_>, report: &mut Diagnostics) {
        let matters = |(at, miss): &&(usize, Miss)| {
            let fact = &facts[*at];
            // A server names NPCs that do not fight, and has records that its loader passes over.
            let is_idle = fact.covers_namesakes
                && fact.names.iter().all(|name| !self.named(name).is_empty())
                && fact.ids.is_empty();
            let is_anonymous = fact.ids.is_empty() && fact.names.is_empty() && fact.game.is_some();
            !(matches!(miss, Miss::OtherGame)
                || is_idle
                || is_anonymous
                || fact.stats.is_empty() && fact.game.is_some())
        };
        for (number, (at, miss)) in links.missed.iter().filter(matters).enumerate() {
            let (concern, message) = self.explain_miss(&facts[*at], miss, number < SUGGESTIONS);
            report.add_for(&facts[*at].row(), concern, message);
        }
    }
}

/// The values on which the facts agree, and the stats on which they do not.
fn agreed<'f>(by: By, facts: impl Iterator<Item = &'f Fact>) -> Match<'f> {
    let mut agreed = Match {
        stats: Stats::default(),
        by,
        conflicts: StatSet::default(),
        facts: SmallVec::new(),
    };
    let mut conflicts = StatSet::default();
    for fact in facts {
        let new = fact.stats.keys() - agreed.stats.keys();
        if !new.is_empty() || agreed.facts.is_empty() {
            agreed.facts.insert(0, (new, fact));
        }
        let differs = |(stat, value): &(Stat, Value)| {
            agreed.stats.value(*stat).is_some_and(|old| old.plain() != value.plain())
        };
        conflicts |= fact.stats.values().filter(differs).map(|(stat, _)| stat).collect::<StatSet>();
        agreed.stats.fill(&fact.stats);
    }
    agreed.stats.remove(conflicts);
    agreed.conflicts = conflicts;
    agreed
}
