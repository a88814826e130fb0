//! Inferring how a server has changed the format, from records whose exact lengths are known.
//!
//! Damage is different in each record, and a dialect is the same in all. So a change counts only
//! if it mends many distinct records, and nearly all that fail and have its opcode.

mod operands;
mod search;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt;

use rayon::prelude::*;

use super::definition::Core;
use super::grammar::Grammar;
use super::opcodes::Opcode;
use super::profile::{Dialect, Profile};
use crate::Fault;
use search::{Score, Walk};

/// The search is bounded by these: records and bytes that count as evidence, records in a sample,
/// samples for one start, and starts.
const EVIDENCE: usize = 30_000;
const LONGEST_RECORD: usize = 4096;
const SAMPLE: usize = 64;
const ROUNDS: usize = 8;
const STARTS: usize = 3;
/// How many records of an opcode choose between its operands.
const USERS: usize = 2000;

/// One way in which a cache differs from its profile.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// In words.
    pub what: String,
    /// How many records end exactly with it, and not without.
    pub records: usize,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} records)", self.what, self.records)
    }
}

pub(super) struct Inferred {
    pub grammar: Grammar,
    pub differences: Vec<Difference>,
    pub doubts: Vec<Fault>,
}

/// At most `count` of them, evenly spread.
fn spread<T: Copy>(items: &[T], count: usize) -> Vec<T> {
    items.iter().copied().step_by(items.len().div_ceil(count).max(1)).collect()
}

fn walks(records: &[&[u8]], grammar: &Grammar) -> Vec<Walk> {
    records.par_iter().with_min_len(256).map(|record| Walk::of(record, grammar)).collect()
}

fn score(records: &[&[u8]], grammar: &Grammar) -> Score {
    Score::of(walks(records, grammar).into_iter())
}

fn ending(records: &[&[u8]], grammar: &Grammar) -> usize {
    score(records, grammar).ends
}

/// The more damage there is, the more of it looks alike by chance.
fn needed(failures: usize) -> usize {
    3 + failures / 10
}

/// Distinct records.
struct Samples<'a>(Vec<&'a [u8]>);

impl<'a> Samples<'a> {
    /// Those that end exactly, and those that do not.
    fn split(&self, grammar: &Grammar) -> [Vec<&'a [u8]>; 2] {
        let walks = walks(&self.0, grammar);
        [true, false].map(|ends| {
            self.0
                .iter()
                .zip(&walks)
                .filter(|(_, walk)| walk.ends == ends)
                .map(|(record, _)| *record)
                .collect()
        })
    }

    fn users(&self, grammar: &Grammar, opcode: u8) -> Vec<&'a [u8]> {
        let walks = self.0.iter().zip(walks(&self.0, grammar));
        walks.filter(|(_, walk)| walk.meets(opcode)).map(|(record, _)| *record).collect()
    }

    /// The operands under which most of an opcode's records end, the likeliest first.
    fn best_operands(&self, grammar: &Grammar, number: u8) -> Vec<Opcode> {
        let users = spread(&self.users(grammar, number), USERS);
        let score = |opcode| {
            let changed = grammar.with(number, Some(opcode));
            (Score::of(users.iter().map(|record| Walk::of(record, &changed))), opcode)
        };
        let mut scored: Vec<_> = operands::candidates(grammar.dialect.profile, number)
            .into_par_iter()
            .map(score)
            .collect();
        scored.sort_by_key(|(score, _)| Reverse(score.fit()));
        let most = scored.first().map(|(score, _)| score.ends);
        scored
            .into_iter()
            .take_while(|(score, _)| Some(score.ends) == most)
            .map(|(_, opcode)| opcode)
            .collect()
    }

    /// Without the changes that too few records bear out. With `is_last`, nothing more will be
    /// mended, so what still fails counts as damage.
    fn vet(&self, mut grammar: Grammar, is_last: bool) -> Grammar {
        loop {
            let ends = ending(&self.0, &grammar);
            let is_unfounded = |(number, _): &&(u8, Opcode)| {
                let users = self.users(&grammar, *number);
                let [with, without] =
                    [&grammar, &grammar.with(*number, None)].map(|grammar| score(&users, grammar));
                let mended = with.ends.saturating_sub(without.ends);
                mended < needed(if is_last { self.0.len() - ends } else { 0 })
                    || with.kept < without.kept
                    || is_last && 5 * mended < 4 * (users.len() - without.ends)
            };
            match grammar.changes().iter().find(is_unfounded) {
                Some((number, _)) => grammar = grammar.with(*number, None),
                None => return grammar,
            }
        }
    }

    /// The changes to `start` that the records bear out, and how many then fail.
    fn mend(&self, start: Dialect) -> (usize, Grammar) {
        let mut grammar = Grammar::from(start);
        for _ in 0..ROUNDS {
            let [ends, fails] = self.split(&grammar);
            if fails.len() < needed(0) {
                break;
            }
            let sample = [spread(&fails, SAMPLE), spread(&ends, SAMPLE / 2)].concat();
            let mut found = search::best_changes(&sample, &grammar);
            // A sample may not tell two operands apart.
            for (number, _) in
                found.clone().changes().iter().filter(|change| !grammar.changes().contains(change))
            {
                found = found.with(*number, self.best_operands(&found, *number).first().copied());
            }
            found = self.vet(found, false);
            if ending(&self.0, &found) < ends.len() + needed(0).max(fails.len() / 20) {
                break;
            }
            grammar = found;
        }
        let grammar = self.vet(grammar, true);
        (self.0.len() - ending(&self.0, &grammar), grammar)
    }

    /// Says so, if another operand fits as well and gives other stats.
    fn doubt(&self, grammar: &Grammar, (number, taken): (u8, Opcode)) -> Option<Fault> {
        let users = spread(&self.users(grammar, number), USERS);
        let kept = score(&users, grammar).kept;
        let differs = |other: &Opcode| {
            let changed = grammar.with(number, Some(*other));
            // An operand that swallows names or combat levels is ruled out by that.
            score(&users, &changed).kept >= kept
                && users.iter().any(|record| {
                    match [grammar, &changed].map(|grammar| Core::decode(record, grammar, drop)) {
                        [(ours, Ok(())), (theirs, Ok(()))] => ours != theirs,
                        _ => false,
                    }
                })
        };
        let other = self.best_operands(grammar, number).into_iter().find(differs)?;
        let [taken, other] = [taken, other].map(|opcode| operands::describe(opcode.shape));
        Some(Fault::corrupt(
            "dialect",
            format!(
                "opcode {number} may have {taken}; the records fit as well if it has {other}, which gives other stats, so these cannot be trusted"
            ),
        ))
    }
}

/// How strings end in the client that reads these records.
fn usual_terminator(profile: Profile, is_jag: bool) -> u8 {
    if is_jag { b'\n' } else { Dialect::from(profile).terminator }
}

fn differences(records: &[&[u8]], grammar: &Grammar, is_jag: bool) -> Vec<Difference> {
    let with = walks(records, grammar);
    let difference = |what: String, without: Grammar| {
        let mended = walks(records, &without)
            .iter()
            .zip(&with)
            .filter(|(without, with)| with.ends && !without.ends)
            .count();
        Difference { what, records: mended }
    };
    let (Dialect { profile, terminator, .. }, mut usual) = (grammar.dialect, grammar.clone());
    usual.dialect.terminator = usual_terminator(profile, is_jag);
    let strings =
        (usual != *grammar).then(|| difference(format!("strings end in byte {terminator}"), usual));
    let operand = |(number, opcode): &(u8, Opcode)| {
        let is_skipped = operands::is_skipped(opcode);
        let what = format!(
            "opcode {number} has {}{}",
            operands::describe(opcode.shape),
            if is_skipped { ", and is skipped" } else { "" }
        );
        difference(what, grammar.with(*number, None))
    };
    strings.into_iter().chain(grammar.changes().iter().map(operand)).collect()
}

/// `best` is the one of `candidates` under which fewest records fail.
pub(super) fn infer(
    records: &[(u32, Vec<u8>)],
    best: Dialect,
    candidates: &[Dialect],
    is_jag: bool,
) -> Option<Inferred> {
    let all: Vec<&[u8]> = records.iter().map(|(_, record)| &record[..]).collect();
    let (mut distinct, mut seen) = (spread(&all, EVIDENCE), HashSet::new());
    distinct.retain(|record| {
        record.len() <= LONGEST_RECORD && record.last() == Some(&0) && seen.insert(*record)
    });
    let evidence = Samples(distinct);
    let failures = evidence.0.len() - ending(&evidence.0, &best.into());
    if failures < needed(0) {
        return None;
    }

    let mut starts: Vec<Dialect> = Vec::new();
    for (candidate, terminator) in
        candidates.iter().flat_map(|one| [b'\n', 0, b'\r', 0xFF].map(|end| (one, end)))
    {
        let start = Dialect { profile: candidate.profile, terminator, watermarked: false };
        starts.extend((!starts.contains(&start)).then_some(start));
    }
    let sample = spread(&evidence.0, 8 * SAMPLE);
    let is_usual =
        |dialect: &Dialect| dialect.terminator == usual_terminator(dialect.profile, is_jag);
    starts.sort_by_cached_key(|start| {
        let progress = score(&sample, &(*start).into()).progress();
        (Reverse(progress), !is_usual(start), start.profile != best.profile)
    });
    let rank = |(failures, grammar): &(usize, Grammar)| {
        let order = candidates.iter().position(|one| one.profile == grammar.dialect.profile);
        (
            *failures,
            Reverse(score(&evidence.0, grammar).kept),
            grammar.changes().len(),
            grammar.dialect.profile != best.profile,
            order,
        )
    };
    let mut mended = Vec::new();
    for start in starts.into_iter().take(STARTS) {
        mended.push(evidence.mend(start));
        if mended
            .last()
            .is_some_and(|(failures, grammar)| *failures == 0 && grammar.changes().is_empty())
        {
            break;
        }
    }
    let (left, grammar) = mended.into_iter().min_by_key(rank)?;
    (left + needed(left) <= failures).then(|| Inferred {
        differences: differences(&all, &grammar, is_jag),
        doubts: grammar
            .changes()
            .iter()
            .filter_map(|change| evidence.doubt(&grammar, *change))
            .collect(),
        grammar,
    })
}
