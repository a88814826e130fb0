//! Each record's monsters, and each monster's claims. It is made once, and serves the estimator,
//! the findings and the planner alike.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use smallvec::SmallVec;

use super::Sources;
use super::claims::Claim;
use super::ledger::Ledger;
use super::lock::State;
use super::wanted::with_derived;
use npcstat_core::error::{Result, refuse};
use npcstat_core::report::{Concern, Report};
use npcstat_core::stats::{Kind, StatSet, Value, game_name};
use npcstat_core::stats::{Row, label_fits};
use npcstat_servers::servers::Record;
use npcstat_servers::servers::{FieldId, RecordId, Tree};
use npcstat_sources::facts::Fact;
use npcstat_sources::reconcile::index::Index;

/// A place in the rows that a plan is made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowId(pub usize);

pub struct Survey {
    pub ledger: Arc<Ledger>,
    /// The rows' ids are the server's.
    pub shares_ids: bool,
    rows_by_record: Vec<SmallVec<[RowId; 2]>>,
    records_by_row: Vec<SmallVec<[RecordId; 2]>>,
    /// For each row, the record that served it until we gave it one of its own.
    left: Vec<Option<RecordId>>,
    /// The values that we wrote from corrections, and whether each correction is still in its file.
    corrections: HashMap<(RecordId, FieldId), bool>,
    pub(super) in_code: HashMap<RowId, super::in_code::InCode>,
}

/// Where the ids of a survey's rows come from.
#[derive(Clone, Copy)]
pub enum IdsFrom {
    Cache,
    Table,
}

/// Says whether the rows' ids are the server's. If they are not, records must match by name.
fn judge_ids(tree: &Tree, index: &Index<'_>, from: IdsFrom, report: &mut Report) -> Result<bool> {
    let (server, identities) =
        (tree.server(), || tree.records.iter().map(|record| &record.identity));
    if index.shares_ids(identities(), server.game()) {
        return Ok(true);
    }
    let (source, cure) = match from {
        IdsFrom::Cache => ("cache", "give the server's own cache with --cache"),
        IdsFrom::Table => (
            "table",
            "run estimate on the server's own cache with this table as --known, which is matched by name, and export that",
        ),
    };
    let cause = match index.game.zip(server.game()) {
        Some((ours, theirs)) if ours != theirs => {
            format!(
                "the {source} has {} ids, and {} has {} ids",
                game_name(ours),
                server.name,
                game_name(theirs)
            )
        }
        _ => format!(
            "the {source}'s ids belong to other NPCs than those of {}, going by their names",
            server.name
        ),
    };
    let named =
        identities().filter(|identity| !identity.names.is_empty() && !identity.covers_namesakes);
    if 2 * named.count() <= tree.records.len() {
        refuse!("{cause}, so the same id is another monster; {cure}");
    }
    report.add(
        Concern::OtherGame,
        format!(
            "{cause}, so records are matched by name and combat level; to reach all of them, {cure}"
        ),
    );
    Ok(false)
}

/// The rows that a record serves. `claimed` has the id of every record, if ids count.
fn served_by(
    identity: &Fact,
    index: &Index<'_>,
    claimed: Option<&HashSet<u32>>,
    report: &mut Report,
) -> SmallVec<[RowId; 2]> {
    let mut rows = SmallVec::new();
    if claimed.is_some() {
        rows.extend(index.find_by_id(identity).flatten().copied().map(RowId));
        if let (Some(other), true) = (index.owner_of_id(identity), rows.is_empty()) {
            let message = format!(
                "{}: {} is left alone, as its id belongs to {other}",
                identity.place,
                identity.row()
            );
            report.add_for(&identity.row(), Concern::OtherName, message);
        }
    }
    let goes_by_name = identity.ids.is_empty() || identity.covers_namesakes || claimed.is_none();
    if !goes_by_name && !rows.is_empty() {
        return rows;
    }
    for (_, namesakes) in index.find_by_name(identity).unwrap_or_default() {
        for &row in namesakes {
            // A record that lists an NPC's id wins over one that only lists its name.
            let is_free = match (index.rows[row].id, claimed) {
                (Some(id), Some(claimed)) => goes_by_name && !claimed.contains(&id),
                _ => true,
            };
            if is_free {
                rows.push(RowId(row));
            }
        }
    }
    rows
}

/// A record without a name may have a label, which shows when its id is another NPC's in this build.
fn is_mislabelled(record: &Record, row: &Row, index: &Index<'_>, report: &mut Report) -> bool {
    let (Some(label), Some(name)) = (&record.label, &row.name) else { return false };
    // Many labels are the game's internal names, so one counts only if it starts with an NPC's name.
    let mut starts = label.match_indices('_').map(|(at, _)| &label[..at]).chain([&**label]);
    let is_another = record.identity.names.is_empty()
        && !label_fits(label, name)
        && starts.any(|start| !index.named(start).is_empty());
    if is_another {
        let message =
            format!("{}: {label} is left alone, as its id belongs to {row}", record.identity.place);
        report.add_for(row, Concern::OtherName, message);
    }
    is_another
}

impl Survey {
    pub fn new(
        ledger: Arc<Ledger>,
        index: &Index<'_>,
        from: IdsFrom,
        report: &mut Report,
    ) -> Result<Self> {
        let tree = &ledger.tree;
        let shares_ids = judge_ids(tree, index, from, report)?;
        let claimed: HashSet<u32> =
            tree.records.iter().flat_map(|record| record.identity.ids.iter().copied()).collect();
        let mut rows_by_record = Vec::with_capacity(tree.records.len());
        let mut records_by_row = vec![SmallVec::new(); index.rows.len()];
        let mut left = vec![None; index.rows.len()];
        for record in tree.ids() {
            let mut rows =
                served_by(&tree[record].identity, index, shares_ids.then_some(&claimed), report);
            if let Some(row) = rows.first().filter(|_| ledger.locked(record).is_empty())
                && is_mislabelled(&tree[record], index.rows[row.0], index, report)
            {
                rows.clear();
            }
            for row in &rows {
                records_by_row[row.0].push(record);
            }
            for &row in ledger.locked(record).gave().iter().flat_map(|id| index.with_id(*id)) {
                left[row] = Some(record).filter(|_| !rows.contains(&RowId(row)));
            }
            rows_by_record.push(rows);
        }
        Ok(Self {
            in_code: if shares_ids {
                super::in_code::of_rows(&ledger.code, &index.rows)
            } else {
                HashMap::new()
            },
            ledger,
            shares_ids,
            rows_by_record,
            records_by_row,
            left,
            corrections: HashMap::new(),
        })
    }

    pub fn tree(&self) -> &Tree {
        &self.ledger.tree
    }

    pub fn all_rows(&self) -> impl Iterator<Item = RowId> + use<> {
        (0..self.records_by_row.len()).map(RowId)
    }

    pub fn rows(&self, record: RecordId) -> &[RowId] {
        &self.rows_by_record[record.0]
    }

    /// In the order of the parts.
    pub fn records(&self, row: RowId) -> &[RecordId] {
        &self.records_by_row[row.0]
    }

    /// The record in the server's first kind of file that serves a row, or did before we split it.
    pub fn first_record(&self, row: RowId) -> Option<RecordId> {
        let own =
            self.records(row).iter().copied().find(|record| self.tree().file_of(*record).part == 0);
        self.left[row.0].or(own)
    }

    /// Whether the files let this NPC fight, where they say.
    pub fn is_attackable(&self, row: RowId) -> bool {
        self.records(row).iter().all(|record| self.tree()[*record].is_attackable != Some(false))
    }

    /// Finds the corrections that were taken back. `corrected` has what each row's corrections speak of.
    pub fn note_corrections(&mut self, corrected: &[StatSet], sources: &Sources) {
        for record in self.tree().ids().filter(|record| !self.rows_by_record[record.0].is_empty()) {
            for (id, field) in self.ledger.tree.fields_of(record) {
                let entry =
                    self.ledger.entry(record, id).filter(|entry| entry.state == State::Ours);
                let Some(written) = entry.map(|entry| &entry.written) else { continue };
                if !written.asked_in().is_some_and(|file| sources.has_corrections(file)) {
                    continue;
                }
                let mut rows = self.rows_by_record[record.0].iter();
                let is_in_force =
                    rows.any(|row| with_derived(corrected[row.0]).contains(field.stat));
                // An accepted finding that is still in force is like one that --accept fixed.
                if !is_in_force || written.kind == Some(Kind::Correction) {
                    self.corrections.insert((record, id), is_in_force);
                }
            }
        }
    }

    /// Whether a correction stands where a person's value had been replaced with consent.
    pub fn tunes_accepted_value(&self, record: RecordId, field: FieldId) -> bool {
        let written = self.ledger.entry(record, field).map(|entry| &entry.written);
        written.is_some_and(|written| {
            written.kind == Some(Kind::Correction) && written.accepted_in.is_some()
        })
    }

    pub fn is_withdrawn(&self, record: RecordId, field: FieldId) -> bool {
        self.corrections.get(&(record, field)) == Some(&false)
    }

    /// What people wrote of a row's monster, in all its records.
    pub fn claims(&self, row: RowId) -> Vec<Claim> {
        let mut claims = Vec::new();
        for &record in self.records(row) {
            claims.extend(self.ledger.claims(record));
        }
        if let (Some(left), Some(&own)) = (self.left[row.0], self.records(row).first()) {
            for mut claim in self.ledger.claims(left) {
                // A value that was copied into its new record stays the owner's, even if the shared one changed.
                let taken = self.tree().held(own, claim.field).map(Value::plain);
                claim.is_replaced &= taken != Some(claim.value.plain());
                claims.push(claim);
            }
        }
        // Count the values that corrections replaced, so that a second run gives the same plan.
        for claim in &mut claims {
            claim.is_replaced &= !self.corrections.contains_key(&(claim.record, claim.field))
                || self.tunes_accepted_value(claim.record, claim.field);
        }
        self.put_code_first(row, &mut claims);
        claims.shrink_to_fit();
        claims
    }

    /// What the files and the code hold for a row's monster now.
    pub fn held(&self, row: RowId) -> Vec<Claim> {
        let mut held =
            self.records(row).iter().flat_map(|record| self.ledger.held(*record)).collect();
        self.put_code_first(row, &mut held);
        held
    }
}
