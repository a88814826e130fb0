//! What the owner of a server does between runs.

use std::fs;

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::layout::FIELDS;
use super::{CORRECTIONS, History, IDS, LATE_ID, SHARES};

impl History {
    pub(super) fn edit_value(&mut self, name: &str) {
        let mut records = self.read(name);
        let (at, field) =
            (self.random.random_range(0..records.len()), self.random.random_range(0..FIELDS.len()));
        let (record, value) = (records[at].0.clone(), self.value());
        let (cell, Some(held), 1..) = ((record.tag, field), record.values[field], record.tag)
        else {
            return;
        };
        self.log.push(format!("edit {cell:?} to {value}"));
        if Some(held) != self.owners_value(cell) {
            // A correction of 4001 is written as 4001 or as 40010, by the mapping's scale.
            let written = if held % 10 == 0 { held / 10 } else { held };
            let is_its = |cell: &&String| **cell == written.to_string();
            self.edited
                .insert(cell, self.corrections.get(&(record.id, field)).filter(is_its).cloned());
        }
        self.is_exact &= self.owners_value(cell).is_some();
        records[at].1 = self.layout.with_value(&records[at].1, field, value);
        self.write(name, &records);
        let own = self.owners.values_mut().flatten().find(|own| own.tag == record.tag);
        own.unwrap().values[field] = Some(value);
    }

    /// Reorders a file's records, and may first delete one or add one.
    pub(super) fn rearrange(&mut self, name: &str) {
        let mut records = self.read(name);
        let mut own = self.owners.remove(name).unwrap_or_default();
        let has_late =
            self.owners.values().flatten().chain(&own).any(|record| record.id == LATE_ID);
        match self.random.random_range(0..4) {
            0 if own.len() > 1 => {
                let gone = own.remove(0);
                records.retain(|(record, _)| record.tag != gone.tag);
            }
            1 | 2 if !has_late => {
                own.push(self.new_record(LATE_ID));
                records.extend(own.last().map(|new| (new.clone(), self.layout.record(new))));
                self.is_exact &= own.len() > 1;
            }
            _ => {}
        }
        records.shuffle(&mut self.random);
        own.sort_by_key(|one| records.iter().position(|(record, _)| record.tag == one.tag));
        self.log.push(format!(
            "rearrange {name}: {:?}",
            records.iter().map(|(one, _)| (one.id, one.tag)).collect::<Vec<_>>()
        ));
        self.write(name, &records);
        if !own.is_empty() {
            self.owners.insert(name.into(), own);
        }
    }

    pub(super) fn rename(&mut self, name: &str) {
        let new = format!("{}{}.txt", ["a", "z"][self.random.random_range(0..2)], self.number());
        self.log.push(format!("rename {name} to {new}"));
        fs::rename(self.path("npcs").join(name), self.path("npcs").join(&new)).unwrap();
        if let Some(records) = self.owners.remove(name) {
            self.owners.insert(new, records);
        }
    }

    pub(super) fn bring_files_back(&mut self) {
        for name in self.names("away") {
            self.log.push(format!("bring {name} back"));
            fs::rename(self.path("away").join(&name), self.path("npcs").join(&name)).unwrap();
        }
    }

    pub(super) fn change_corrections(&mut self) {
        let key =
            (*IDS.choose(&mut self.random).unwrap(), self.random.random_range(0..FIELDS.len()));
        match self.random.random_range(0..8) {
            0 => self.has_corrections_file = !self.has_corrections_file,
            1 => drop(self.corrections.pop_first()),
            2 | 3 => drop(self.corrections.insert(key, "keep".into())),
            4 | 5 => drop(
                self.corrections
                    .insert(key, SHARES[self.random.random_range(0..SHARES.len())].into()),
            ),
            _ => {
                let value = (self.value() % 1000 + 1000).to_string();
                self.corrections.insert(key, value);
            }
        }
        let mut text = format!("id,{}\n", FIELDS.join(","));
        for ((id, field), cell) in &self.corrections {
            text += &format!("{id},{}{cell}\n", ",".repeat(*field));
        }
        self.log.push(format!(
            "corrections {:?}, at hand: {}",
            self.corrections, self.has_corrections_file
        ));
        let _ = fs::remove_file(self.path(CORRECTIONS));
        if self.has_corrections_file {
            fs::write(self.path(CORRECTIONS), text).unwrap();
        }
    }
}
