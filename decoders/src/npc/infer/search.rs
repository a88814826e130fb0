//! Looking for the few changes that let a sample of records end exactly.
//!
//! Where most records have two changed opcodes, neither change alone makes any of them end. So a
//! change is also judged by how many more opcodes it lets a record get through.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::operands;
use crate::Fault;
use crate::npc::grammar::Grammar;

/// How many changes are looked for at once, and how many sets of each size are followed up.
const DEPTH: usize = 4;
const WIDTH: usize = 5;
/// How many opcodes are suspected at each step.
const SUSPECTS: usize = 20;
/// How many opcodes a record's exact end is worth, in choosing what to follow up.
const WORTH_OF_END: usize = 6;

const NAME: u8 = 2;
const COMBAT_LEVEL: u8 = 95;

/// How far a record could be read.
#[derive(Clone, Copy, Default)]
pub(super) struct Walk {
    pub ends: bool,
    seen: [u64; 4],
    /// The opcode that stopped it, if that has no known operand.
    unknown: Option<u8>,
}

impl Walk {
    pub fn of(record: &[u8], grammar: &Grammar) -> Self {
        let mut walk = Self::default();
        let outcome = grammar.walk(record, |number, opcode, payloads| {
            walk.seen[usize::from(number / 64)] |= 1 << (number % 64);
            payloads.skip(&opcode.shape)
        });
        walk.ends = outcome.is_ok();
        if let Err(Fault::UnknownOpcode { opcode, .. }) = outcome {
            walk.unknown = Some(opcode);
        }
        walk
    }

    pub fn meets(&self, opcode: u8) -> bool {
        self.seen[usize::from(opcode / 64)] >> (opcode % 64) & 1 == 1
            || self.unknown == Some(opcode)
    }

    fn opcodes(&self) -> usize {
        self.seen.iter().map(|bits| bits.count_ones() as usize).sum()
    }
}

/// How a grammar does on some records.
#[derive(Clone, Copy)]
pub(super) struct Score {
    pub ends: usize,
    /// The names and combat levels of those, which an operand that is too long would swallow.
    pub kept: usize,
    opcodes: usize,
    /// The most records that stop at one unknown opcode, which shows that they got there in step.
    in_step: usize,
}

impl Score {
    pub fn of(walks: impl Iterator<Item = Walk>) -> Self {
        let (mut score, mut stops) = (Self { ends: 0, kept: 0, opcodes: 0, in_step: 0 }, [0; 256]);
        for walk in walks {
            score.ends += usize::from(walk.ends);
            score.kept += [NAME, COMBAT_LEVEL]
                .iter()
                .filter(|opcode| walk.ends && walk.meets(**opcode))
                .count();
            score.opcodes += walk.opcodes();
            if let Some(opcode) = walk.unknown {
                stops[usize::from(opcode)] += 1;
                score.in_step = score.in_step.max(stops[usize::from(opcode)]);
            }
        }
        score
    }

    /// The greater is the better explanation.
    pub fn fit(self) -> (usize, usize, usize) {
        (self.ends, self.kept, self.opcodes)
    }

    pub fn progress(self) -> usize {
        WORTH_OF_END * self.ends + 3 * self.kept + self.opcodes + self.in_step
    }
}

/// The opcodes that failing records have most, and above all those that stop them.
fn suspects(walks: &[Walk], grammar: &Grammar) -> Vec<u8> {
    let blame = |opcode: u8| -> usize {
        let failing = walks.iter().filter(|walk| !walk.ends && walk.meets(opcode));
        failing.map(|walk| if walk.unknown == Some(opcode) { 3 } else { 2 }).sum()
    };
    let is_open = |opcode: &u8| grammar.changes().iter().all(|(changed, _)| changed != opcode);
    let mut blamed: Vec<(usize, u8)> =
        (1..=u8::MAX).filter(is_open).map(|opcode| (blame(opcode), opcode)).collect();
    blamed.sort_by_key(|(blame, _)| Reverse(*blame));
    blamed
        .into_iter()
        .take(SUSPECTS)
        .filter(|(blame, _)| *blame > 3)
        .map(|(_, opcode)| opcode)
        .collect()
}

/// The best two operands for each suspect.
fn successors(sample: &[&[u8]], grammar: &Grammar) -> Vec<(Score, Grammar)> {
    let walks: Vec<Walk> = sample.iter().map(|record| Walk::of(record, grammar)).collect();
    let for_suspect = |number: u8| {
        let scored =
            operands::candidates(grammar.dialect.profile, number).into_iter().map(|opcode| {
                let changed = grammar.with(number, Some(opcode));
                let again = |(walk, record): (&Walk, &&[u8])| {
                    if walk.meets(number) { Walk::of(record, &changed) } else { *walk }
                };
                (Score::of(walks.iter().zip(sample).map(again)), changed)
            });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by_key(|(score, _)| Reverse(score.progress()));
        scored.truncate(2);
        scored
    };
    suspects(&walks, grammar).into_par_iter().flat_map_iter(for_suspect).collect()
}

/// The grammar under which most of the sample ends, with the fewest changes added to `start`.
pub(super) fn best_changes(sample: &[&[u8]], start: &Grammar) -> Grammar {
    let score = Score::of(sample.iter().map(|record| Walk::of(record, start)));
    let (mut best, mut beam) = ((score, start.clone()), vec![(score, start.clone())]);
    for _ in 0..DEPTH {
        let mut next: Vec<(Score, Grammar)> = Vec::new();
        for (before, grammar) in &beam {
            for found in successors(sample, grammar) {
                if found.0.progress() > before.progress()
                    && next.iter().all(|(_, other)| *other != found.1)
                {
                    next.push(found);
                }
            }
        }
        next.sort_by_key(|(score, _)| Reverse(score.progress()));
        let most = next.iter().min_by_key(|(score, _)| Reverse(score.fit()));
        best = most.filter(|(score, _)| score.ends > best.0.ends).cloned().unwrap_or(best);
        next.truncate(WIDTH);
        beam = next;
        // What is left is rare or damaged, and gets a sample of its own.
        if 20 * best.0.ends >= 19 * sample.len() {
            break;
        }
    }
    best.1
}
