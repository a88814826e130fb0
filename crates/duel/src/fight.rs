//! The one fight loop, which every rule set shares.

use std::fmt;

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

use super::{Rules, Side};

/// A fight that lasts this long is a draw.
pub(crate) const MAX_ROUNDS: u32 = 10_000;

/// What a rule set gets to play with: dice, and somewhere to say what happened.
pub(super) struct Fight<'a> {
    random: &'a mut Random,
    /// A side that never attacks, to measure how long the other needs.
    passive: Option<Side>,
    log: Option<(&'a [String; 2], Vec<String>)>,
    pub round: u32,
    /// Each side's first attack: `Some(None)` is a miss.
    pub first_blows: [Option<Option<f64>>; 2],
}

impl<'a> Fight<'a> {
    pub fn new(random: &'a mut Random, passive: Option<Side>) -> Self {
        Self { random, passive, log: None, round: 0, first_blows: [None; 2] }
    }

    /// Returns the winner. If both are out after one round, it is a draw.
    pub fn run(&mut self, rules: &impl Rules) -> Option<Side> {
        let mut state = rules.clone();
        while self.round < MAX_ROUNDS {
            self.round += 1;
            state.play_round(self);
            match [0, 1].map(|side| state.is_out(side)) {
                [false, false] => {}
                [a_is_out, b_is_out] => {
                    return (a_is_out != b_is_out).then_some(usize::from(a_is_out));
                }
            }
        }
        None
    }

    pub fn attacks(&self, side: Side) -> bool {
        self.passive != Some(side)
    }

    pub fn happens(&mut self, chance: f64) -> bool {
        self.random.random::<f64>() < chance
    }

    /// Evenly, from 0 to `most`.
    pub fn up_to(&mut self, most: i64) -> i64 {
        self.random.random_range(0..=most.max(0))
    }

    /// Both sides, with a coin deciding which is first.
    pub fn order(&mut self) -> [Side; 2] {
        if self.random.random() { [0, 1] } else { [1, 0] }
    }

    pub fn say(&mut self, side: Side, what: fmt::Arguments<'_>) {
        if let Some((names, lines)) = &mut self.log {
            lines.push(format!("round {}: {} {what}", self.round, names[side]));
        }
    }

    pub fn miss(&mut self, side: Side) {
        self.first_blows[side].get_or_insert(None);
        self.say(side, format_args!("misses"));
    }

    /// `left` is what the other side has to lose after it.
    pub fn hit(&mut self, side: Side, damage: f64, left: f64) {
        self.first_blows[side].get_or_insert(Some(damage));
        if self.log.is_some() {
            let [damage, left] =
                [damage, left.max(0.0)].map(|amount| (amount * 10.0).round() / 10.0);
            self.say(side, format_args!("hits for {damage}, leaving {left}"));
        }
    }
}

pub(super) fn narrate(rules: &impl Rules, names: &[String; 2], seed: u64) -> Vec<String> {
    let mut random = Random::seed_from_u64(seed);
    let mut fight = Fight { log: Some((names, Vec::new())), ..Fight::new(&mut random, None) };
    let ending = match fight.run(rules) {
        Some(winner) => format!("{} wins in round {}", names[winner], fight.round),
        None => format!("a draw after {} rounds", fight.round),
    };
    fight.log.into_iter().flat_map(|(_, lines)| lines).chain([ending]).collect()
}
