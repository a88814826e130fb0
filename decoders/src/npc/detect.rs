//! Telling the profile from the records, since no cache states its build.
//!
//! A wrong profile still passes most records, so a sample proves nothing: a candidate must pass
//! them all. One that fails is dropped at its first fault, so a clean cache is decoded about once.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::definition::{Core, Npc};
use super::grammar::Grammar;
use super::infer::{self, Difference};
use super::opcodes::{Opcode, lost_city};
use super::profile::{Dialect, Game, Profile};
use super::shape::Shape;
use crate::Fault;

/// Records that one thread decodes at a time.
const BATCH: usize = 512;

/// Where the records were found, which narrows the candidates.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Home {
    Jag,
    /// Archive 2, group 9, with what its reference table hints at.
    ConfigGroup {
        looks_old_school: bool,
        looks_recent: bool,
    },
    NpcArchive,
    LostCity,
}

type Record = (u32, Vec<u8>);

struct Trial {
    grammar: Grammar,
    batches: Vec<Batch>,
}

struct Batch {
    cores: Vec<Core>,
    faults: Vec<(u32, Fault)>,
    seen: [bool; 256],
}

impl Trial {
    /// `None` as soon as more than `allowed` records have failed.
    fn run(records: &[Record], grammar: impl Into<Grammar>, allowed: usize) -> Option<Self> {
        let grammar = grammar.into();
        let failures = AtomicUsize::new(0);
        let batches = records.par_chunks(BATCH).map(|records| {
            let cores = Vec::with_capacity(records.len());
            let mut batch = Batch { cores, faults: Vec::new(), seen: [false; 256] };
            for (id, record) in records {
                let seen = |opcode| batch.seen[usize::from(opcode)] = true;
                let (core, outcome) = Core::decode(record, &grammar, seen);
                batch.cores.push(core);
                if let Err(fault) = outcome {
                    if failures.fetch_add(1, Ordering::Relaxed) >= allowed {
                        return None;
                    }
                    batch.faults.push((*id, fault));
                }
            }
            Some(batch)
        });
        let batches = batches.collect::<Option<_>>()?;
        Some(Self { grammar, batches })
    }

    fn failures(&self) -> usize {
        self.batches.iter().map(|batch| batch.faults.len()).sum()
    }

    fn with_levels(&self) -> usize {
        self.batches.iter().flat_map(|batch| &batch.cores).map(Core::level_count).sum()
    }

    fn saw(&self, opcodes: &[u8]) -> bool {
        let seen = |batch: &Batch| opcodes.iter().any(|opcode| batch.seen[usize::from(*opcode)]);
        self.batches.iter().any(seen)
    }

    /// The profile that should win if it ties with this one.
    fn likelier(&self, home: Home) -> Profile {
        const FROM_BUILD_220: &[u8] = &[61, 62, 74, 75, 76, 77, 78, 79, 122, 123, 124, 126];
        const OLD_SCHOOL_ONLY: &[u8] = &[18, 112, 114, 115, 116, 117, 249];
        let profile = self.grammar.dialect.profile;
        match home {
            Home::ConfigGroup { looks_old_school, looks_recent } if profile != Profile::RsU16 => {
                if self.saw(FROM_BUILD_220) {
                    Profile::Osrs
                } else if !looks_old_school && !self.saw(OLD_SCHOOL_ONLY) {
                    Profile::RsU16
                } else if looks_recent {
                    Profile::Osrs
                } else {
                    profile
                }
            }
            _ => profile,
        }
    }
}

fn with_short_ranges(grammar: &Grammar) -> Grammar {
    let mut short = grammar.clone();
    for number in lost_city::RANGES {
        let usual = Profile::LostCity.opcodes().get(number);
        short = short.with(number, usual.map(|usual| Opcode { shape: Shape::U8, ..*usual }));
    }
    short
}

/// Of candidates that tie, the first wins.
fn candidates(home: Home, forced: Option<Profile>) -> Vec<Dialect> {
    use Profile::*;
    let profiles = match (forced, home) {
        (Some(profile), _) => vec![profile],
        (None, Home::Jag) => vec![Legacy, OsrsOld, Osrs],
        (None, Home::ConfigGroup { .. }) => vec![OsrsOld, Osrs, RsU16],
        (None, Home::LostCity) => vec![LostCity],
        (None, Home::NpcArchive) => vec![RsU16, RsBig, RsMask, RsSmart],
    };
    let dialects = |profile: Profile| match (home, profile.game()) {
        (Home::Jag, Game::OldSchool) => [(b'\n', true), (b'\n', false), (0, false), (0, true)]
            .map(|(terminator, watermarked)| Dialect { profile, terminator, watermarked })
            .to_vec(),
        _ => vec![profile.into()],
    };
    profiles.into_iter().flat_map(dialects).collect()
}

fn fewest_failures(records: &[Record], candidates: &[Dialect]) -> Option<Trial> {
    let clean = candidates.iter().find_map(|dialect| Trial::run(records, *dialect, 0));
    clean.or_else(|| {
        candidates.iter().fold(None, |best: Option<Trial>, dialect| {
            let allowed =
                best.as_ref().map_or(usize::MAX, |best| best.failures().saturating_sub(1));
            Trial::run(records, *dialect, allowed).or(best)
        })
    })
}

pub(crate) struct Decoded {
    pub profile: Profile,
    pub npcs: Vec<Npc>,
    pub faults: Vec<(u32, Fault)>,
    pub differences: Vec<Difference>,
    /// Where the records leave a dialect in doubt.
    pub doubts: Vec<Fault>,
}

impl Decoded {
    /// Whether the bytes are no records at all, rather than damaged ones.
    pub fn is_noise(&self) -> bool {
        let (count, sound) = (self.npcs.len(), self.npcs.len() - self.faults.len());
        let closed = self.npcs.iter().filter(|npc| npc.record().last() == Some(&0)).count();
        2 * closed < count && 2 * sound < count || count >= 50 && 50 * sound < count
    }
}

/// Decodes every record with the profile that fails on the fewest, or with the changes to one that
/// the records bear out. A `forced` profile is taken as it is.
pub(crate) fn decode_all(records: Vec<Record>, home: Home, forced: Option<Profile>) -> Decoded {
    let candidates = candidates(home, forced);
    let Some(mut best) = fewest_failures(&records, &candidates) else {
        unreachable!("there is always a candidate, and the first is allowed any number of faults");
    };
    let likelier = best.likelier(home);
    if forced.is_none() && likelier != best.grammar.dialect.profile {
        best = Trial::run(&records, likelier, best.failures()).unwrap_or(best);
    }
    if best.grammar.dialect.profile == Profile::LostCity
        && let Some(stock) = Trial::run(&records, with_short_ranges(&best.grammar), best.failures())
    {
        // A range that is read too long swallows the opcode after it, which is often a level's.
        if stock.failures() < best.failures() || stock.with_levels() > best.with_levels() {
            best = stock;
        }
    }
    let (mut differences, mut doubts) = (Vec::new(), Vec::new());
    if forced.is_none()
        && best.failures() > 0
        && let Some(inferred) =
            infer::infer(&records, best.grammar.dialect, &candidates, matches!(home, Home::Jag))
        && let Some(trial) = Trial::run(&records, inferred.grammar, best.failures())
    {
        (best, differences, doubts) = (trial, inferred.differences, inferred.doubts);
    }
    let (mut npcs, mut faults) = (Vec::with_capacity(records.len()), Vec::new());
    let mut records = records.into_iter();
    for batch in best.batches {
        let decoded = batch.cores.into_iter().zip(&mut records);
        npcs.extend(
            decoded.map(|(core, (id, record))| Npc::new(id, record, best.grammar.clone(), core)),
        );
        faults.extend(batch.faults);
    }
    Decoded { profile: best.grammar.dialect.profile, npcs, faults, differences, doubts }
}
