//! A duel's figures: exact where there is a closed form, and otherwise simulated.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;

use super::fight::Fight;
pub(crate) use super::fight::MAX_ROUNDS;
use super::{Opening, Rules, Settings, Side};
use npcstat_tables::Cell;

/// Each batch has its own seed, so the result is the same on any number of threads.
const BATCH: u32 = 250;
/// Standard errors in a 95% margin.
const MARGIN: f64 = 1.96;

/// Sums over simulated fights.
#[derive(Debug, Clone, Copy, Default)]
struct Sums {
    fights: f64,
    wins: [f64; 2],
    /// Of the rounds in each side's wins, and of their squares.
    rounds: [[f64; 2]; 2],
    /// Of each side's first attacks: how many there were, how many landed, and their damage.
    first_blows: [[f64; 3]; 2],
}

impl Sums {
    fn add(mut self, other: Self) -> Self {
        self.fights += other.fights;
        let add =
            |own: &mut [f64], more: &[f64]| own.iter_mut().zip(more).for_each(|(sum, x)| *sum += x);
        add(&mut self.wins, &other.wins);
        add(self.rounds.as_flattened_mut(), other.rounds.as_flattened());
        add(self.first_blows.as_flattened_mut(), other.first_blows.as_flattened());
        self
    }
}

fn simulate(rules: &impl Rules, passive: Option<Side>, settings: Settings) -> Sums {
    let batch = |number: u32| {
        let mut random = Random::seed_from_u64(settings.seed.rotate_left(32) ^ u64::from(number));
        let mut sums = Sums::default();
        for _ in 0..BATCH.min(settings.trials - number * BATCH) {
            let mut fight = Fight::new(&mut random, passive);
            sums.fights += 1.0;
            if let Some(winner) = fight.run(rules) {
                sums.wins[winner] += 1.0;
                sums.rounds[winner][0] += f64::from(fight.round);
                sums.rounds[winner][1] += f64::from(fight.round).powi(2);
            }
            for ([attacks, hits, damage], blow) in
                sums.first_blows.iter_mut().zip(fight.first_blows)
            {
                *attacks += f64::from(blow.is_some());
                *hits += f64::from(blow.flatten().is_some());
                *damage += blow.flatten().unwrap_or(0.0);
            }
        }
        sums
    };
    // Draws take the longest, and a whole batch of them shows that nobody can win.
    let first = batch(0);
    if first.wins == [0.0; 2] {
        return first;
    }
    let rest: Vec<Sums> = (1..settings.trials.div_ceil(BATCH)).into_par_iter().map(batch).collect();
    rest.into_iter().fold(first, Sums::add)
}

/// One side's figures. A margin of 0 means exact.
#[derive(Debug, Clone, Copy)]
pub(super) struct Figures {
    opening: Opening,
    rounds_to_kill: Option<f64>,
    rounds_margin: f64,
    seconds_per_round: Option<f64>,
    win_chance: f64,
    win_margin: f64,
    draw_chance: f64,
}

pub(super) fn measure(rules: &impl Rules, settings: Settings) -> [Figures; 2] {
    let may_be_exact = !settings.always_simulates;
    let (wins, fights) = match may_be_exact.then(|| rules.exact_win_chances()).flatten() {
        Some(wins) => (wins, None),
        None => {
            let sums = simulate(rules, None, settings);
            (sums.wins.map(|wins| wins / sums.fights), Some(sums.fights))
        }
    };
    [0, 1].map(|side| {
        let mut opening = rules.opening(side);
        let exact_rounds = may_be_exact.then(|| rules.exact_rounds_to_kill(side)).flatten();
        let (rounds_to_kill, rounds_margin) =
            exact_rounds.map(|rounds| (rounds, 0.0)).unwrap_or_else(|| {
                let sums = simulate(rules, Some(1 - side), settings);
                let [attacks, hits, damage] = sums.first_blows[side];
                if settings.always_simulates && attacks > 0.0 {
                    (opening.hit_chance, opening.mean_damage) = (hits / attacks, damage / attacks);
                }
                let kills = sums.wins[side];
                let [mean, mean_square] = sums.rounds[side].map(|sum| sum / kills);
                let margin = MARGIN * ((mean_square - mean * mean).max(0.0) / kills).sqrt();
                ((2.0 * kills > sums.fights).then_some(mean), margin)
            });
        // Agresti and Coull's two more wins and losses keep the margin above 0 when one side sweeps.
        let win_margin = fights.map_or(0.0, |fights| {
            let chance = (wins[side] * fights + 2.0) / (fights + 4.0);
            MARGIN * (chance * (1.0 - chance) / (fights + 4.0)).sqrt()
        });
        Figures {
            opening,
            rounds_to_kill,
            rounds_margin,
            seconds_per_round: rules.seconds_per_round(side),
            win_chance: wins[side],
            win_margin,
            draw_chance: (1.0 - wins[0] - wins[1]).max(0.0),
        }
    })
}

/// One row of `duel`.
pub struct Outcome {
    pub(super) name: String,
    pub(super) figures: Figures,
    /// The same, at the ends of the estimates' intervals.
    pub(super) extremes: Vec<Figures>,
}

/// A column, its decimal places, and its value.
type Column = (&'static str, usize, fn(&Figures) -> Option<f64>);

/// The first `RANGED` also come at the ends of the intervals.
const COLUMNS: [Column; 9] = [
    ("hit_chance", 6, |figures| Some(figures.opening.hit_chance)),
    ("max_hit", 1, |figures| Some(figures.opening.max_hit)),
    ("mean_damage", 4, |figures| Some(figures.opening.mean_damage)),
    ("rounds_to_kill", 3, |figures| figures.rounds_to_kill),
    ("win_chance", 6, |figures| Some(figures.win_chance)),
    ("draw_chance", 6, |figures| Some(figures.draw_chance)),
    ("seconds_to_kill", 2, |figures| Some(figures.rounds_to_kill? * figures.seconds_per_round?)),
    ("rounds_to_kill_margin", 3, |figures| figures.rounds_to_kill.map(|_| figures.rounds_margin)),
    ("win_chance_margin", 6, |figures| Some(figures.win_margin)),
];
const RANGED: usize = 5;

impl Outcome {
    pub fn columns() -> Vec<String> {
        let ends = COLUMNS[..RANGED]
            .iter()
            .flat_map(|(name, ..)| ["low", "high"].map(|end| format!("{name}_{end}")));
        ["name"]
            .into_iter()
            .chain(COLUMNS.map(|(name, ..)| name))
            .map(String::from)
            .chain(ends)
            .collect()
    }

    /// The lowest and the highest value at the ends. A kill that never comes has no highest.
    fn ends(&self, value: fn(&Figures) -> Option<f64>) -> [Option<f64>; 2] {
        let values = self.extremes.iter().map(|figures| value(figures).unwrap_or(f64::INFINITY));
        [values.clone().reduce(f64::min), values.reduce(f64::max)]
            .map(|end| end.filter(|end| end.is_finite()))
    }

    pub fn cells(&self) -> Vec<Cell<'_>> {
        let cell =
            |value: Option<f64>, places| value.map(|value| Cell::Decimal(value, places)).into();
        let mut cells = vec![self.name.as_str().into()];
        cells.extend(COLUMNS.map(|(_, places, value)| cell(value(&self.figures), places)));
        for &(_, places, value) in &COLUMNS[..RANGED] {
            cells.extend(self.ends(value).map(|end| cell(end, places)));
        }
        cells
    }

    pub fn columns_for_people() -> impl Iterator<Item = &'static str> {
        ["name"].into_iter().chain(COLUMNS[..RANGED + 2].iter().map(|(name, ..)| *name))
    }

    /// Fewer digits, with each range beside its figure.
    pub fn cells_for_people(&self) -> Vec<Cell<'_>> {
        let cell = |&(_, places, value): &Column| {
            let places = if places == 6 { 4 } else { 1 };
            let spell = |value: Option<f64>| {
                value.map_or("never".into(), |value| format!("{value:.places$}"))
            };
            match (value(&self.figures), self.ends(value).map(spell)) {
                (Some(figure), [low, high]) if low != high => {
                    format!("{figure:.places$} ({low}-{high})").into()
                }
                (figure, _) => figure.map(|figure| Cell::Decimal(figure, places)).into(),
            }
        };
        [self.name.as_str().into()]
            .into_iter()
            .chain(COLUMNS[..RANGED + 2].iter().map(cell))
            .collect()
    }

    pub fn describe_certainty(&self) -> String {
        let Figures { win_margin, draw_chance, .. } = self.figures;
        let method = match win_margin {
            0.0 => "win chances are exact".into(),
            margin => {
                format!("win chances are simulated, with a 95% margin of error of ±{margin:.4}")
            }
        };
        match draw_chance > 5e-7 {
            true => {
                format!("{method}; a fight still undecided after {MAX_ROUNDS} rounds is a draw")
            }
            false => method,
        }
    }
}
