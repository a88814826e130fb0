//! Which stat a column holds, going by its values and its key. A wrong field is far worse than a
//! missing one, so what is not settled is only named.

use std::collections::{HashMap, HashSet};

use super::identity::{Identity, Monster};
use super::keys::Hint;
use super::sheet::{Column, Sheet};
use super::styles::{self, Words};
use crate::report::printable;
use crate::servers::syntax::Step;
use crate::stats::{MeleeType, Normal, StatSet, Unit};
use crate::{Stat, Stats};

/// By its values alone, a column is a stat if so many monsters have the known value, and this share.
const FEWEST_EQUAL: usize = 8;
const LEAST_SHARE: f64 = 0.4;
/// Hits are rounded and rebalanced more than anything else.
const LEAST_SHARE_OF_HITS: f64 = 0.25;
/// Of so many monsters, a share below this speaks against a key that has two meanings.
const ENOUGH_TO_DOUBT: usize = 20;
const SHARE_THAT_DOUBTS: f64 = 0.15;
/// Lists in hitpoints get pasted into servers that count in life points, and stay. Hardly anyone
/// makes a monster exactly ten times too strong, so this share of those shows life points.
const SHARE_IN_LIFE_POINTS: f64 = 0.08;
const MILLISECONDS_A_TICK: i64 = 600;
const SLOWEST_SPEED: f64 = 12.0;

pub(super) struct Field {
    pub stat: Stat,
    pub scale: i64,
    pub unset: Vec<i64>,
    pub words: Option<Words>,
}

pub(super) struct Verdict {
    pub column: usize,
    /// `None` where it is not settled.
    pub field: Option<Field>,
    /// For one that is not settled, the likeliest stat.
    pub candidate: Stat,
    pub evidence: String,
}

/// How often a column has the known value of a stat.
#[derive(Clone, Copy)]
struct Agreement {
    stat: Stat,
    scale: i64,
    equal: usize,
    compared: usize,
    /// How many different values those have. One or two may be the same by chance.
    values: usize,
}

impl Agreement {
    fn share(self) -> f64 {
        self.equal as f64 / self.compared.max(1) as f64
    }

    fn settles(self) -> bool {
        self.equal >= FEWEST_EQUAL
            && self.values >= 3
            && self.share() >= if self.stat.is_hit() { LEAST_SHARE_OF_HITS } else { LEAST_SHARE }
    }

    fn describe(self) -> String {
        format!("equals the known {} for {} of {} monsters", self.stat, self.equal, self.compared)
    }
}

/// A column's numbers, with what is known of their monsters.
struct Sample<'a> {
    hint: Hint,
    column: &'a Column,
    /// Without those of 1 and below, which are as likely to be placeholders.
    filled: Vec<(f64, &'a Monster)>,
    known: Vec<(f64, &'a Stats)>,
}

fn median(mut numbers: Vec<f64>) -> Option<f64> {
    numbers.sort_by(f64::total_cmp);
    numbers.get(numbers.len() / 2).copied()
}

fn truth(stats: &Stats, stat: Stat) -> Option<i64> {
    if stat == Stat::MaxHit { stats.main_hit().map(|hit| hit.x1()) } else { stats.whole(stat) }
}

fn share<T>(items: &[T], passes: impl Fn(&T) -> bool) -> f64 {
    items.iter().filter(|item| passes(item)).count() as f64 / items.len().max(1) as f64
}

impl<'a> Sample<'a> {
    fn of(column: &'a Column, monsters: &'a [Monster]) -> Self {
        let numbers = column.numbers().map(|(record, number)| (number, &monsters[record]));
        Self {
            hint: column.hint(),
            column,
            filled: numbers.clone().filter(|(number, _)| *number > 1.0).collect(),
            known: numbers
                .filter_map(|(number, monster)| Some((number, monster.truth.as_ref()?)))
                .filter(|(number, _)| ![-1.0, 0.0, 1.0].contains(number))
                .collect(),
        }
    }

    fn agreement(&self, stat: Stat) -> Agreement {
        let mut pairs: Vec<(f64, i64)> = self
            .known
            .iter()
            .filter_map(|(number, stats)| Some((*number, truth(stats, stat)?)))
            .collect();
        if stat == Stat::AttackSpeed {
            // Most monsters have one speed, which any column of that number would equal.
            pairs.retain(|(_, ticks)| *ticks != 4);
        }
        let equal = |scale: i64| -> Vec<i64> {
            let is_equal = |(number, known): &&(f64, i64)| {
                (number / scale as f64).floor() as i64 == *known
                    && (stat.is_hit() || number % scale as f64 == 0.0)
            };
            pairs.iter().filter(is_equal).map(|(_, known)| *known).collect()
        };
        let other_scale = match stat.unit() {
            Unit::Health => Some(10),
            Unit::Ticks => Some(MILLISECONDS_A_TICK),
            _ => None,
        };
        let (plain, scaled) = (equal(1), other_scale.map(equal).unwrap_or_default());
        let shows_life_points = stat == Stat::Hitpoints
            && scaled.len() >= FEWEST_EQUAL
            && scaled.len() as f64 >= SHARE_IN_LIFE_POINTS * plain.len() as f64;
        Agreement {
            stat,
            scale: other_scale
                .filter(|_| scaled.len() > plain.len() || shows_life_points)
                .unwrap_or(1),
            equal: plain.len() + scaled.len(),
            compared: pairs.len(),
            values: plain.iter().chain(&scaled).collect::<HashSet<_>>().len(),
        }
    }

    /// Levels are often equal to each other, so two stats are told apart where they differ.
    fn prefers(&self, best: Stat, other: Stat) -> bool {
        let is_only = |stat, but| {
            self.known
                .iter()
                .filter(|(number, stats)| {
                    truth(stats, stat) == Some(*number as i64)
                        && truth(stats, but) != truth(stats, stat)
                })
                .count()
        };
        is_only(best, other) > 2 * is_only(other, best) + 1
    }

    /// The stats whose known values it has, the likeliest first.
    fn matches(&self) -> Vec<Agreement> {
        let stats = [Stat::Hitpoints, Stat::MaxHit, Stat::AttackSpeed]
            .into_iter()
            .chain(Stat::LEVELS)
            .chain(Stat::bonuses());
        let mut matches: Vec<Agreement> =
            stats.map(|stat| self.agreement(stat)).filter(|one| one.settles()).collect();
        matches.sort_by(|a, b| b.share().total_cmp(&a.share()));
        matches
    }

    /// Each value over what is typical at its monster's combat level.
    fn ratios(&self, stat: Stat) -> Vec<f64> {
        let ratio = |(number, monster): &(f64, &Monster)| {
            Some(number / Normal::of(stat).typical(monster.level.filter(|level| *level >= 10)?))
        };
        self.filled.iter().filter_map(ratio).collect()
    }

    fn scale_of_health(&self) -> Option<(i64, String)> {
        let ratios = self.ratios(Stat::Hitpoints);
        let (plain, tenfold) = (
            share(&ratios, |ratio| (0.3..3.0).contains(ratio)),
            share(&ratios, |ratio| (6.0..20.0).contains(ratio)),
        );
        let distinct = Vec::from_iter(
            self.filled.iter().map(|(number, _)| *number as i64).collect::<HashSet<_>>(),
        );
        let round = share(&distinct, |number| number % 10 == 0);
        let by_level = |scale| format!("its values are x{scale} for their combat levels");
        if tenfold > plain && round > 0.5
            || plain > 0.5
                && tenfold >= 1.5 * SHARE_IN_LIFE_POINTS * plain
                && ratios.len() >= 5 * ENOUGH_TO_DOUBT
        {
            return Some((10, by_level(10)));
        }
        if plain > 0.5 {
            return Some((1, by_level(1)));
        }
        let known = self.agreement(Stat::Hitpoints);
        if known.share() >= 0.5 {
            return Some((known.scale, format!("it {}", known.describe())));
        }
        let middle = median(distinct.iter().map(|number| *number as f64).collect())?;
        if round >= 0.85 && middle >= 200.0 && distinct.len() >= FEWEST_EQUAL {
            return Some((
                10,
                "nearly all its values are round and large, as life points are".into(),
            ));
        }
        (round < 0.6 && middle < 200.0)
            .then(|| (1, "its values are small and seldom round, as hitpoints are".into()))
    }

    /// The scale at which its values could be the stat that its key names, and why.
    fn plausible(&self, stat: Stat, health_scale: Option<i64>) -> Option<(i64, String)> {
        let most = |passes: &dyn Fn(f64) -> bool| {
            self.filled.is_empty() || share(&self.filled, |(number, _)| passes(*number)) > 0.7
        };
        let suits_level = |scale: i64| {
            median(self.ratios(stat))
                .is_none_or(|ratio| (0.25..3.0).contains(&(ratio / scale as f64)))
        };
        let (scale, why) = match stat.unit() {
            _ if stat == Stat::Hitpoints => return self.scale_of_health(),
            Unit::Health => (
                health_scale.filter(|scale| suits_level(*scale) || suits_level(1))?,
                "it is in the unit of the health",
            ),
            Unit::Ticks if self.filled.is_empty() => return None,
            Unit::Ticks if most(&|number| number <= SLOWEST_SPEED) => {
                (1, "its values could be ticks")
            }
            Unit::Ticks if most(&|number| number % MILLISECONDS_A_TICK as f64 == 0.0) => {
                (MILLISECONDS_A_TICK, "its values are whole ticks in milliseconds")
            }
            Unit::Level if most(&|number| number < 1000.0) && suits_level(1) => {
                (1, "its values could be levels")
            }
            Unit::Bonus if most(&|number| number < 1000.0) => {
                (1, "the server also has levels and a bonus for each kind of defence")
            }
            _ => return None,
        };
        Some((scale, why.into()))
    }

    /// The values below 2 that many monsters of some strength have.
    fn placeholders(&self, stat: Stat, monsters: &[Monster]) -> Vec<i64> {
        let is_common = |value: &i64| {
            let holders = self.column.numbers().filter(|(record, number)| {
                *number == *value as f64 && monsters[*record].level >= Some(20)
            });
            *value == 0 || holders.count() >= FEWEST_EQUAL
        };
        match stat {
            Stat::Hitpoints => [1].into_iter().filter(is_common).collect(),
            _ if stat.is_hit() => [0, 1].into_iter().filter(is_common).collect(),
            _ => Vec::new(),
        }
    }
}

struct Judge<'a> {
    monsters: &'a [Monster],
    /// The stats that some key surely names, and those that some key may.
    sure: StatSet,
    possible: StatSet,
    health_scale: Option<i64>,
}

impl Judge<'_> {
    /// Whether the keys around one with two meanings show which it has.
    fn has_company(&self, stat: Stat) -> bool {
        let named = self.sure | self.possible;
        let has_levels = named.covers(StatSet::of(&[Stat::Attack, Stat::Strength, Stat::Defence]));
        let has_defences =
            named.covers(StatSet::of(&[Stat::StabDefence, Stat::SlashDefence, Stat::CrushDefence]));
        has_levels && if stat.is_level() { !self.sure.meets(StatSet::LEVELS) } else { has_defences }
    }

    /// The stat and its scale if they are settled, the likeliest stat, and the evidence.
    fn judge(&self, sample: &Sample<'_>) -> Option<(Option<i64>, Stat, String)> {
        let named =
            match sample.hint {
                Hint::Other | Hint::Surely(Stat::Style) => return None,
                Hint::Rating => return Some((
                    None,
                    Stat::DefenceRating,
                    "a rating, which needs `rolls`, as only the server's code says how it is used"
                        .into(),
                )),
                Hint::Perhaps(stat) | Hint::Surely(stat) => Some(sample.agreement(stat)),
                Hint::Nothing => None,
            };
        let is_sure = matches!(sample.hint, Hint::Surely(_));
        // Sources have one bonus for all of melee, which would pass for that of any one type.
        let is_of_one_type =
            MeleeType::ALL.iter().any(|own| sample.hint == Hint::Perhaps(own.attack_bonus()));
        let matches = if is_sure || is_of_one_type { Vec::new() } else { sample.matches() };
        let is_beaten =
            |own: &Agreement| matches.iter().any(|other| sample.prefers(other.stat, own.stat));
        if let Some(own) = named.filter(|own| own.settles() && !is_beaten(own)) {
            return Some((Some(own.scale), own.stat, own.describe()));
        }
        if let Some((best, rivals)) = matches.split_first() {
            let rival = rivals
                .iter()
                .find(|other| !sample.prefers(best.stat, other.stat) && best.scale == 1);
            // A key that names one bonus is what the loader goes by, whatever was put there.
            let is_overruled =
                named.is_some_and(|own| own.stat.unit() == Unit::Bonus && own.stat != best.stat);
            return Some(match rival {
                Some(rival) => {
                    (None, best.stat, format!("{}, and {}", best.describe(), rival.describe()))
                }
                None if is_overruled => {
                    (None, best.stat, format!("{}, but its key says otherwise", best.describe()))
                }
                None => (Some(best.scale), best.stat, best.describe()),
            });
        }
        let own = named?;
        let is_doubted =
            !is_sure && own.compared >= ENOUGH_TO_DOUBT && own.share() < SHARE_THAT_DOUBTS;
        Some(match sample.plausible(own.stat, self.health_scale) {
            _ if is_doubted => {
                (None, own.stat, format!("it only {}, so it may be a rating", own.describe()))
            }
            Some((scale, why)) if is_sure || self.has_company(own.stat) => {
                (Some(scale), own.stat, format!("its key says so, and {why}"))
            }
            Some(_) => (
                None,
                own.stat,
                "its key may mean that or a rating, and the values do not tell".into(),
            ),
            None => {
                (None, own.stat, "its key says so, but its values or their scale do not".into())
            }
        })
    }

    fn verdict(&self, column: usize, sample: &Sample<'_>) -> Option<Verdict> {
        if let Some((words, evidence)) = styles::words_of(sample.column, self.monsters) {
            let field =
                Field { stat: Stat::Style, scale: 1, unset: Vec::new(), words: Some(words) };
            return Some(Verdict { column, field: Some(field), candidate: Stat::Style, evidence });
        }
        if !sample.column.is_numeric() {
            return None;
        }
        let (mut scale, stat, evidence) = self.judge(sample)?;
        // Where some records are in the other unit, the health shows the server's own.
        if stat.is_hit() && self.health_scale == Some(10) {
            scale = scale.and(self.health_scale);
        }
        let field = scale.map(|scale| Field {
            stat,
            scale,
            unset: sample.placeholders(stat, self.monsters),
            words: None,
        });
        Some(Verdict { column, field, candidate: stat, evidence })
    }
}

/// Three slots before magic are those of stab, slash and crush, and so none is that of all melee.
fn doubt_first_of_three(sheet: &Sheet, verdicts: &mut [Verdict]) {
    let magic = verdicts
        .iter()
        .find(|verdict| verdict.candidate == Stat::MagicAttack)
        .map(|verdict| &sheet.columns[verdict.column].path);
    let Some([list @ .., Step::Index(3)]) = magic.map(|path| &path[..]) else { return };
    for verdict in verdicts {
        if verdict.candidate == Stat::MeleeAttack
            && sheet.columns[verdict.column].path.list() == Some(list)
        {
            verdict.field = None;
            verdict.evidence += ", but its list has a slot for each melee type";
        }
    }
}

/// Where nearly every record has a list of stats, a level or a bonus under a key that few have is a
/// leftover, which the loader may well ignore.
fn doubt_leftovers(sheet: &Sheet, verdicts: &mut [Verdict]) {
    let is_common = |column: &Column| 4 * column.cells.len() > sheet.len();
    let Some(list) =
        sheet.columns.iter().find(|column| is_common(column) && column.is_in_list_of_stats())
    else {
        return;
    };
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.field.is_some()) {
        let column = &sheet.columns[verdict.column];
        if matches!(verdict.candidate.unit(), Unit::Level | Unit::Bonus)
            && !is_common(column)
            && column.path.len() == 1
        {
            verdict.field = None;
            verdict.evidence +=
                &format!(", but few records have it, and {} has stats", printable(list.key()));
        }
    }
}

/// A verdict on each column that may hold a stat. No stat is settled for two.
pub(super) fn verdicts(sheet: &Sheet, identity: &Identity, monsters: &[Monster]) -> Vec<Verdict> {
    let open = sheet.columns.iter().enumerate().filter(|(at, _)| !identity.uses(*at));
    let samples: HashMap<usize, Sample<'_>> =
        open.map(|(at, column)| (at, Sample::of(column, monsters))).collect();
    let mut judge = Judge {
        monsters,
        sure: StatSet::default(),
        possible: StatSet::default(),
        health_scale: None,
    };
    for sample in samples.values() {
        match sample.hint {
            Hint::Surely(stat) => judge.sure |= stat,
            Hint::Perhaps(stat) => judge.possible |= stat,
            _ => {}
        }
    }
    let all = |judge: &Judge<'_>| -> Vec<Verdict> {
        (0..sheet.columns.len()).filter_map(|at| judge.verdict(at, samples.get(&at)?)).collect()
    };
    // The scale of hits follows that of the health, so that is found first.
    let health = all(&judge)
        .into_iter()
        .filter_map(|verdict| verdict.field)
        .find(|field| field.stat == Stat::Hitpoints);
    judge.health_scale = health.map(|field| field.scale);
    let mut verdicts = all(&judge);

    let rank = |verdict: &Verdict| {
        let sample = &samples[&verdict.column];
        let is_named = [Hint::Perhaps(verdict.candidate), Hint::Surely(verdict.candidate)]
            .contains(&sample.hint);
        // A key that few records have is a leftover, however right its values are.
        let is_common = 4 * sample.column.cells.len() > sheet.len();
        (is_common, is_named, sample.agreement(verdict.candidate).equal, sample.column.cells.len())
    };
    verdicts.sort_by_cached_key(|verdict| (verdict.candidate, std::cmp::Reverse(rank(verdict))));
    doubt_first_of_three(sheet, &mut verdicts);
    doubt_leftovers(sheet, &mut verdicts);
    let mut taken = StatSet::default();
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.field.is_some()) {
        if taken.contains(verdict.candidate) {
            verdict.field = None;
            verdict.evidence += ", but another key fits better";
        }
        taken |= verdict.candidate;
    }
    verdicts
}
