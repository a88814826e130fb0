//! What each NPC's records hold, as a digest to compare with its base's.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use rayon::prelude::*;

use super::{RecordId, Tree};
use npcstat_core::stats::Stat;
use npcstat_sources::almanac::bases::{Digest, digest};

impl Tree {
    /// `None` for a spawn that gives no stats.
    fn checksum(&self, record: RecordId) -> Option<u32> {
        let (mut claims, identity, mut text) =
            (self.claims(record), &self[record].identity, String::new());
        claims.retain(|claim| !claim.stat.is_trait());
        if self.part_of(record).spawns && claims.is_empty() {
            return None;
        }
        for claim in claims {
            let _ =
                write!(text, "{} {} ", self.field(record, claim.field).name, claim.value.plain());
        }
        let name = identity.names.first().filter(|_| !identity.covers_namesakes);
        let level = identity.stats.whole(Stat::CombatLevel).unwrap_or(0);
        let _ = write!(text, "{}{level}", name.map_or("", String::as_str));
        Some(crc32fast::hash(text.as_bytes()))
    }

    /// By id. Spawns that give the same stats count once.
    pub fn digests(&self) -> HashMap<u32, Digest> {
        let records = (0..self.records.len()).into_par_iter().map(RecordId);
        let checksums: Vec<Option<u32>> = records.map(|record| self.checksum(record)).collect();
        let (mut by_id, mut seen) = (HashMap::<u32, u32>::new(), HashSet::new());
        for (record, checksum) in self.records.iter().zip(checksums) {
            let Some(checksum) = checksum else { continue };
            for &id in &record.identity.ids {
                if seen.insert((id, checksum)) {
                    let sum = by_id.entry(id).or_default();
                    *sum = sum.wrapping_add(checksum);
                }
            }
        }
        by_id.into_iter().map(|(id, sum)| (id, digest(sum))).collect()
    }
}
