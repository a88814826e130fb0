//! What each NPC's records held before npcstat wrote to them, as a digest to compare with its base's.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use rayon::prelude::*;

use super::Ledger;
use npcstat_core::stats::Stat;
use npcstat_servers::servers::RecordId;
use npcstat_sources::almanac::bases::{Digest, digest};

impl Ledger {
    fn checksum(&self, record: RecordId) -> u32 {
        let (tree, mut text) = (&self.tree, String::new());
        for claim in self.claims(record) {
            let converted =
                self.entry(claim.holder, claim.field).filter(|entry| entry.written.is_converted());
            let value = converted.and_then(|entry| entry.was).unwrap_or(claim.value);
            let _ = write!(text, "{} {} ", tree.field(record, claim.field).name, value.plain());
        }
        let identity = &tree[record].identity;
        let _ = write!(
            text,
            "{}",
            identity
                .names
                .first()
                .filter(|_| !identity.covers_namesakes)
                .map_or("", String::as_str)
        );
        let _ = write!(text, "{}", identity.stats.whole(Stat::CombatLevel).unwrap_or(0));
        crc32fast::hash(text.as_bytes())
    }

    /// By id. A spawn counts only if it gives stats, and spawns that give the same count once.
    pub fn digests(&self) -> HashMap<u32, Digest> {
        let has_stats =
            |record| self.claims(record).iter().any(|claim| !self.is_placeholder(claim));
        let is_counted = |record: &RecordId| {
            (!self.tree.part_of(*record).spawns || has_stats(*record))
                && !self.locked(*record).is_added()
        };
        let records: Vec<RecordId> = self.tree.ids().filter(is_counted).collect();
        let checksums: Vec<u32> = records.par_iter().map(|record| self.checksum(*record)).collect();
        let (mut by_id, mut seen) = (HashMap::<u32, u32>::new(), HashSet::new());
        for (record, checksum) in records.into_iter().zip(checksums) {
            for &id in self.tree[record].identity.ids.iter().chain(self.locked(record).gave()) {
                if seen.insert((id, checksum)) {
                    let sum = by_id.entry(id).or_default();
                    *sum = sum.wrapping_add(checksum);
                }
            }
        }
        by_id.into_iter().map(|(id, sum)| (id, digest(sum))).collect()
    }
}
