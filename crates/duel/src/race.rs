//! Closed forms for attacks that never change: each lands by one chance, evenly from 0 to a max.

/// More steps than this are left to the simulation.
const MOST_STEPS: usize = 100_000_000;
const NEGLIGIBLE: f64 = 1e-12;

#[derive(Debug, Clone, Copy)]
pub(super) struct Attacks {
    pub hit_chance: f64,
    pub max_hit: usize,
    /// Ticks between attacks.
    pub speed: u64,
    /// What the other side has to lose.
    pub health: usize,
}

impl Attacks {
    /// The chance of each amount of damage from 1 to the max.
    fn each_amount(&self) -> f64 {
        self.hit_chance / (self.max_hit + 1) as f64
    }

    fn is_harmless(&self) -> bool {
        self.hit_chance <= 0.0 || self.max_hit == 0
    }

    /// The mean number of attacks that kill.
    pub fn mean_to_kill(&self) -> Option<f64> {
        if self.is_harmless() {
            return None;
        }
        let (each, mut window) = (self.each_amount(), 0.0);
        let mut means = vec![0.0; self.health + 1];
        for health in 1..=self.health {
            means[health] = (1.0 + each * window) / (each * self.max_hit as f64);
            window +=
                means[health] - health.checked_sub(self.max_hit).map_or(0.0, |old| means[old]);
        }
        Some(means[self.health])
    }

    /// Takes one attack on `dealt`, the chance of each total so far that has not killed.
    /// Returns the chance that the other side still lives.
    fn attack(&self, dealt: &mut Vec<f64>) -> f64 {
        let each = self.each_amount();
        let (unharmed, mut window) = (1.0 - each * self.max_hit as f64, 0.0);
        let before = |total: usize| dealt.get(total).copied().unwrap_or(0.0);
        let after = (0..self.health.min(dealt.len() + self.max_hit)).map(|total| {
            let chance = unharmed * before(total) + each * f64::max(window, 0.0);
            window += before(total) - total.checked_sub(self.max_hit).map_or(0.0, before);
            // Tiny numbers are slow to compute with.
            if chance > 1e-30 { chance } else { 0.0 }
        });
        *dealt = after.collect();
        dealt.iter().sum()
    }
}

/// Each side's chance to kill first within `rounds`. On a shared tick, a coin decides the order.
pub(super) fn win_chances(sides: [Attacks; 2], rounds: u32) -> Option<[f64; 2]> {
    let (mut dealt, mut unfinished) = ([vec![1.0], vec![1.0]], [1.0, 1.0]);
    let (mut next_tick, mut wins, mut steps) = ([0, 0], [0.0; 2], 0);
    for _ in 0..rounds {
        let (tick, before) = (next_tick[0].min(next_tick[1]), unfinished);
        for side in [0, 1] {
            if next_tick[side] == tick {
                next_tick[side] += sides[side].speed;
                unfinished[side] = sides[side].attack(&mut dealt[side]).min(before[side]);
                steps += dealt[side].len();
            }
        }
        for (side, other) in [(0, 1), (1, 0)] {
            wins[side] +=
                (before[side] - unfinished[side]) * (before[other] + unfinished[other]) / 2.0;
        }
        if unfinished[0] * unfinished[1] < NEGLIGIBLE || sides.iter().all(Attacks::is_harmless) {
            break;
        }
        if steps > MOST_STEPS {
            return None;
        }
    }
    Some(wins)
}
