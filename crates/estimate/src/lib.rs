//! A monster in, its levels out, with the fitting and scoring of the model.
//!
//! It takes monsters whose sources are already weighed, and must never know a server's files.

mod believable;
pub mod design;
mod direct;
mod evidence;
pub mod explain;
mod grading;
mod melee_attack;
pub mod model;
mod namesake;
mod notes;
mod posterior;
mod row;
mod style;
pub mod training;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use evidence::Evidence;
pub use grading::Review;
use model::Model;
use npcstat_core::formulas;
use npcstat_core::stats::{Row, Stat, StatSet, Stats, Style};
use npcstat_sources::reconcile::{Monster, gather};
pub use row::EstimatedRow;

/// Evidence is held for so many monsters at a time, to work once for each distinct piece.
const BATCH: usize = 8192;
/// More distinct monsters than any real server has.
const REMEMBERED: usize = 20_000;

type Memory = Mutex<HashMap<Evidence, Arc<Estimate>>>;

/// What an estimate gives a value for.
const ESTIMATED: [Stat; 6] =
    [Stat::Attack, Stat::Strength, Stat::Defence, Stat::Ranged, Stat::Magic, Stat::Hitpoints];

/// The offset keeps the lowest levels from looking far apart.
fn log_level(level: f32) -> f32 {
    (level + 3.0).ln()
}

fn slot(stat: Stat) -> Option<usize> {
    ESTIMATED.iter().position(|other| *other == stat)
}

/// A level, and the interval that probably holds the true one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Level {
    /// The value to use.
    pub value: i64,
    /// At most `value`.
    pub low: i64,
    /// At least `value`.
    pub high: i64,
}

impl Level {
    fn new(value: i64, low: i64, high: i64) -> Self {
        Self { value, low: low.min(value), high: high.max(value) }
    }
}

/// The value, and the interval after it unless that is the value alone.
impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { value, low, high } = self;
        if low == high { write!(f, "{value}") } else { write!(f, "{value} ({low}-{high})") }
    }
}

/// One monster's levels.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    levels: [Option<Level>; ESTIMATED.len()],
    /// The main style, given or inferred.
    pub style: Option<Style>,
    /// The chance that the combat level does not follow from the true levels.
    pub hand_set_chance: Option<f64>,
    /// What was inferred, and what cannot be right, in words.
    pub notes: Vec<String>,
    /// If the formula does not hold, that is likelier to be a wrong fact's doing than a designer's.
    doubts_facts: bool,
    /// A guess of the melee attack bonus, where that is absent.
    melee_attack: Option<i64>,
    /// The guesses that are the levels of its remake.
    from_remake: StatSet,
}

impl Estimate {
    /// One of [`Stat::LEVELS`], or [`Stat::Hitpoints`].
    pub fn level(&self, stat: Stat) -> Option<Level> {
        self.levels[slot(stat)?]
    }

    fn of_known(evidence: &Evidence, style: Option<Style>) -> Self {
        let known = |stat| evidence.level(stat).map(|value| Level::new(value, value, value));
        Self {
            levels: ESTIMATED.map(known),
            style,
            hand_set_chance: None,
            doubts_facts: false,
            melee_attack: None,
            from_remake: StatSet::default(),
            notes: notes::about_facts(evidence, style.unwrap_or(Style::Melee)),
        }
    }

    fn value(&self, stat: Stat) -> i64 {
        self.level(stat).map_or(1, |level| level.value)
    }

    fn offence(&self) -> i64 {
        let [attack, strength, _, ranged, magic] = Stat::LEVELS.map(|stat| self.value(stat));
        formulas::offence(attack, strength, ranged, magic)
    }

    /// The one that its levels give.
    pub fn combat_level(&self) -> i64 {
        formulas::combat_level(
            self.value(Stat::Defence),
            self.value(Stat::Hitpoints),
            self.offence(),
        )
    }

    /// A known level stays as it is.
    fn fill(&mut self, stat: Stat, level: Level) {
        if let Some(at) = slot(stat) {
            self.levels[at].get_or_insert(level);
        }
    }
}

/// A way to estimate levels. The default is the posterior, with the built-in weights.
#[derive(Debug, Clone)]
pub struct Estimator {
    /// Direct inversion has none.
    model: Option<Model>,
    /// Earlier estimates, for a caller that asks again after a small change.
    memory: Option<Arc<Memory>>,
}

impl Default for Estimator {
    fn default() -> Self {
        Self::with_model(Model::built_in())
    }
}

impl Estimator {
    /// The posterior, with the weights that `npcstat model fit` wrote to this file.
    pub fn from_model_file(
        path: impl AsRef<std::path::Path>,
    ) -> Result<Self, npcstat_core::error::Error> {
        let path = path.as_ref();
        let model = Model::parse(&npcstat_core::files::read_text(path)?);
        model.map(Self::with_model).map_err(|why| {
            npcstat_core::error::Error::at(
                path.display(),
                format!("{why}; make one with `npcstat model fit`"),
            )
        })
    }

    /// Direct inversion.
    pub fn direct() -> Self {
        Self { model: None, memory: None }
    }

    #[doc(hidden)]
    pub fn is_direct(&self) -> bool {
        self.model.is_none()
    }

    #[doc(hidden)]
    pub fn with_model(model: Model) -> Self {
        Self { model: Some(model), memory: None }
    }

    #[doc(hidden)]
    pub fn remembering(self) -> Self {
        Self { memory: Some(Arc::default()), ..self }
    }

    /// Levels in `facts` are ignored. Those in `known` are used as they are. As in `npcstat estimate`,
    /// a fact that cannot be right is set aside, and the notes say so.
    pub fn estimate(&self, facts: &Row, known: &Stats) -> Estimate {
        let row = self.estimate_all(vec![gather::one(facts, known)], &|_| ()).swap_remove(0);
        Estimate { notes: row.notes(), ..Arc::unwrap_or_clone(row.estimate) }
    }

    fn recall(&self, evidence: &Evidence) -> Arc<Estimate> {
        let Some(memory) = &self.memory else { return Arc::new(self.weigh(evidence)) };
        if let Some(earlier) = memory.lock().ok().and_then(|memory| memory.get(evidence).cloned()) {
            return earlier;
        }
        let estimate = Arc::new(self.weigh(evidence));
        if let Ok(mut memory) = memory.lock()
            && memory.len() < REMEMBERED
        {
            memory.insert(evidence.clone(), estimate.clone());
        }
        estimate
    }

    fn weigh(&self, evidence: &Evidence) -> Estimate {
        let mut estimate = match &self.model {
            Some(model) => posterior::estimate(model, evidence),
            None => direct::estimate(evidence),
        };
        if evidence.obeys_formula && design::bend_to_combat_level(evidence, &mut estimate) {
            estimate.hand_set_chance = Some(0.0);
            estimate.notes.clear();
        }
        if self.model.is_some() && estimate.style == Some(Style::Melee) {
            estimate.melee_attack = melee_attack::guess(evidence);
        }
        estimate
    }

    /// Calls `done` with the number of monsters that each step finishes.
    #[doc(hidden)]
    pub fn estimate_all(
        &self,
        monsters: Vec<Monster>,
        done: &(impl Fn(u64) + Sync),
    ) -> Vec<EstimatedRow> {
        let mut estimates = Vec::with_capacity(monsters.len());
        for batch in monsters.chunks(BATCH) {
            let evidence: Vec<Evidence> = batch.par_iter().map(Evidence::of).collect();
            let (mut first, mut distinct) = (HashMap::new(), Vec::new());
            let mut number = |evidence| {
                *first
                    .entry(evidence)
                    .or_insert_with(|| (distinct.len(), distinct.push(evidence)).0)
            };
            let numbers: Vec<usize> = evidence.iter().map(&mut number).collect();
            let weighed: Vec<_> = distinct
                .par_iter()
                .with_max_len(16)
                .map(|evidence| self.recall(evidence))
                .collect();
            estimates.extend(numbers.into_iter().map(|number| weighed[number].clone()));
            done(batch.len() as u64);
        }
        monsters
            .into_par_iter()
            .zip(estimates)
            .map(|(monster, estimate)| EstimatedRow::new(monster, estimate))
            .collect()
    }
}
