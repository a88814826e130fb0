//! Which value the fight gets, and who holds it: ids from other files, parents, repeated records
//! and overriding files.

use std::collections::HashMap;

use super::mapping::Repeats;
use super::{FieldId, RecordId, Tree};
use npcstat_core::error::{Result, refuse};

use npcstat_core::stats::{Stat, StatSet, Value};

use crate::labels::{companion, pairs};

/// A longer line of parents is taken for a loop.
const MAX_ANCESTORS: usize = 64;

impl Tree {
    pub(super) fn resolve(&mut self) -> Result<()> {
        self.read_labels()?;
        self.remap_ids()?;
        self.link_parents()?;
        for part in 0..self.server().parts.len() {
            self.settle_attackable(part);
            self.settle_repeats(part);
        }
        if self.server().parts.len() > 1 {
            self.apply_overrides();
            self.share_identities();
        }
        Ok(())
    }

    fn of_part(&self, part: usize) -> Vec<RecordId> {
        self.ids().filter(|record| self.file_of(*record).part == part).collect()
    }

    fn remap_ids(&mut self) -> Result<()> {
        for file in &self.files {
            let Some(remap) = &self.found.server.parts[file.part].remap else { continue };
            let Some(path) = companion(&file.path, &remap.file.0) else { continue };
            let new_ids: HashMap<u32, String> = pairs(&path)?.into_iter().collect();
            for record in
                self.records[file.records.clone()].iter_mut().filter(|record| !record.keeps_id)
            {
                for id in &mut record.identity.ids {
                    *id = new_ids.get(id).and_then(|new| new.parse().ok()).unwrap_or(*id);
                }
            }
            self.inputs.push(path);
        }
        Ok(())
    }

    fn link_parents(&mut self) -> Result<()> {
        let labelled =
            self.ids().filter_map(|record| Some((self[record].label.as_deref()?, record)));
        let by_label: HashMap<&str, RecordId> = labelled.collect();
        let parent_of =
            |record: RecordId| by_label.get(self[record].parent_label.as_deref()?).copied();
        let parents: Vec<_> = self.ids().map(parent_of).collect();
        for parent in parents.iter().flatten() {
            self.records[parent.0].is_parent = true;
        }
        for (record, parent) in self.records.iter_mut().zip(parents) {
            record.parent = parent;
        }
        if let Some(record) =
            self.ids().find(|record| self.lineage(*record).nth(MAX_ANCESTORS).is_some())
        {
            let record = &self[record];
            refuse!(
                "{}: the parents of {} form a loop, or are past the limit of {MAX_ANCESTORS}; mend the one that leads back",
                record.identity.place,
                record.label.as_deref().unwrap_or("this record")
            );
        }
        Ok(())
    }

    /// An absent flag is false, as loaders have it. Where no record says true, it must mean true.
    fn settle_attackable(&mut self, part: usize) {
        let records = self.of_part(part);
        if records.iter().all(|record| self[*record].is_attackable.is_none()) {
            return;
        }
        let flag =
            |record: &RecordId| self.lineage(*record).find_map(|holder| self[holder].is_attackable);
        let flags: Vec<Option<bool>> = records.iter().map(flag).collect();
        let when_absent = !flags.contains(&Some(true));
        for (record, flag) in records.into_iter().zip(flags) {
            let flag = flag.or(Some(when_absent));
            let record = &mut self.records[record.0];
            record.is_attackable = flag;
            // Dumps of a cache give level 1 to the NPCs that have none.
            if flag != Some(true) && record.identity.stats.whole(Stat::CombatLevel) == Some(1) {
                record.identity.stats.remove(Stat::CombatLevel);
            }
        }
    }

    /// A record loses each id and each name for which the loader uses another.
    fn settle_repeats(&mut self, part: usize) {
        let repeats = self.server().parts[part].repeats;
        let mut order = self.of_part(part);
        match repeats {
            Repeats::Apart => return,
            Repeats::First => {}
            Repeats::Last | Repeats::Merged => order.reverse(),
        }
        let (mut latest, mut names) = (HashMap::new(), HashMap::new());
        for at in order {
            let ids = std::mem::take(&mut self.records[at.0].identity.ids);
            for &id in &ids {
                match latest.insert(id, at) {
                    None => self.records[at.0].identity.ids.push(id),
                    Some(later) if repeats == Repeats::Merged && later != at => {
                        self.records[later.0].earlier = Some(at)
                    }
                    Some(winner) => {
                        latest.insert(id, winner);
                        self.duplicates.extend((winner != at).then_some((winner, at)));
                    }
                }
            }
            let identity = &mut self.records[at.0].identity;
            if identity.covers_namesakes {
                identity.names.retain(|name| {
                    let winner = *names.entry(name.clone()).or_insert(at);
                    self.duplicates.extend((winner != at).then_some((winner, at)));
                    winner == at
                });
            } else if identity.ids.is_empty() && !ids.is_empty() {
                identity.names.clear();
            }
        }
    }

    fn apply_overrides(&mut self) {
        let mut main: HashMap<u32, RecordId> = HashMap::new();
        for record in self.of_part(0) {
            main.extend(self[record].identity.ids.iter().map(|id| (*id, record)));
        }
        for record in self.ids() {
            let part = &self.found.server.parts[self.file_of(record).part];
            if !part.overrides {
                continue;
            }
            let mut stats: StatSet = part.fields.iter().map(|field| field.stat).collect();
            // Loaders replace the bonuses as one list, with 0 for those that the overriding file lacks.
            if Stat::bonuses().any(|bonus| stats.contains(bonus)) {
                stats |= Stat::bonuses().collect::<StatSet>();
            }
            let Some(&overridden) = self[record].identity.ids.iter().find_map(|id| main.get(id))
            else {
                if part.attackable.is_some() {
                    continue;
                }
                // Unless this part says who fights, the loader has no NPC to give the values to.
                let identity = &mut self.records[record.0].identity;
                (identity.ids, identity.names) = Default::default();
                continue;
            };
            for (at, field) in (0..).zip(&self.found.server.parts[0].fields) {
                if stats.contains(field.stat) {
                    self.records[overridden.0].unused.insert(FieldId(at));
                }
            }
        }
    }

    /// Gives each record its NPC's name and combat level, and whether it fights. An overriding part
    /// knows best, and else the first that says.
    fn share_identities(&mut self) {
        let (mut named, mut attackable) = (HashMap::new(), HashMap::new());
        for (at, record) in self.records.iter().enumerate() {
            let Some(&id) = record.identity.ids.first() else { continue };
            if !record.identity.names.is_empty() {
                let first = named.entry(id).or_insert(RecordId(at));
                if self.part_of(RecordId(at)).overrides
                    && record.identity.stats.has(Stat::CombatLevel)
                {
                    *first = RecordId(at);
                }
            }
            if let Some(flag) = record.is_attackable {
                attackable.entry(id).or_insert(flag);
            }
        }
        let has_flags = !attackable.is_empty();
        for at in 0..self.records.len() {
            let Some(&id) = self.records[at].identity.ids.first() else { continue };
            if has_flags {
                self.records[at].is_attackable = Some(attackable.get(&id) == Some(&true));
            }
            if let Some(&other) = named.get(&id).filter(|other| other.0 != at) {
                let (names, level) =
                    (self[other].identity.names.clone(), self[other].identity.stats.clone());
                let identity = &mut self.records[at].identity;
                identity.names = names;
                identity.stats.overlay(&level);
            }
        }
    }

    /// A record and those that it inherits from, nearest first.
    pub fn lineage(&self, record: RecordId) -> impl Iterator<Item = RecordId> + Clone {
        std::iter::successors(Some(record), |record| self[*record].parent)
    }

    /// The records that the loader looks through for a value, in its order.
    pub fn layers(&self, record: RecordId) -> impl Iterator<Item = RecordId> + Clone {
        let versions = std::iter::successors(Some(record), |record| self[*record].earlier);
        let yields = |layer: &RecordId| self.yields_to_parent(*layer);
        let last =
            self.part_of(record).parent_wins.then(|| self.lineage(record).find(yields)).flatten();
        versions
            .flat_map(|version| self.lineage(version))
            .filter(move |layer| Some(*layer) != last)
            .chain(last)
    }

    /// Whether its own value counts only where its parent has none. A variation always has the last word.
    pub fn yields_to_parent(&self, record: RecordId) -> bool {
        self.part_of(record).parent_wins
            && self[record].parent.is_some()
            && self[record].within.is_empty()
    }

    /// The record whose value the fight gets.
    pub fn holder(&self, record: RecordId, field: FieldId) -> Option<RecordId> {
        self.layers(record).find(|layer| self[*layer].cell(field).is_some())
    }

    /// The value that the fight gets.
    pub fn held(&self, record: RecordId, field: FieldId) -> Option<Value> {
        self.source(record, field).map(|(_, value)| value)
    }

    /// The same, with the record that holds it.
    pub fn source(&self, record: RecordId, field: FieldId) -> Option<(RecordId, Value)> {
        match self.holder(record, field) {
            Some(holder) => Some((holder, self[holder].value(field)?)),
            None => Some((record, self[record].implied(field)?)),
        }
    }

    /// Whether the fight reads this field for this record's NPC.
    pub fn is_used(&self, record: RecordId, field: FieldId) -> bool {
        self.field(record, field).is_written() && !self[record].unused.contains(field)
    }
}
