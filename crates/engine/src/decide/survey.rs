//! Each record's monsters, and each monster's claims. It is made once, and serves the estimator,
//! the findings and the planner alike.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use smallvec::SmallVec;

use super::Sources;
use crate::lock::{Allowed, Consent, Locked};
use crate::original::Original;
use npcstat_core::error::{Result, refuse};
use npcstat_core::messages::{Concern, Diagnostics};
use npcstat_core::stats::label_fits;
use npcstat_core::stats::{Row, Stat, StatSet, Value, game_name};
use npcstat_servers::code::Code;
use npcstat_servers::{Claim, FieldId, RecordId, Tree};
use npcstat_sources::facts::Fact;
use npcstat_sources::reconcile::index::Index;

/// A place in the rows that a plan is made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowId(pub usize);

pub struct Survey {
    pub original: Arc<Original>,
    pub sources: Sources,
    /// The rows' ids are the server's.
    pub shares_ids: bool,
    /// The stats that `--field` names, with those that follow from them.
    pub fields: Option<StatSet>,
    rows_by_record: Vec<SmallVec<[RowId; 2]>>,
    records_by_row: Vec<SmallVec<[RecordId; 2]>>,

    pub(super) in_code: HashMap<RowId, super::in_code::InCode>,
}

/// Fewer labels do not show whether a server names its records after their NPCs.
const LABELS_TO_JUDGE: usize = 20;
const SHORTEST_SERIES: usize = 3;

/// Says whether the rows' ids are the server's. If they are not, records must match by name.
fn judge_ids(
    tree: &Tree,
    index: &Index<'_>,
    is_table: bool,
    report: &mut Diagnostics,
) -> Result<bool> {
    let (server, identities) =
        (tree.server(), || tree.records.iter().map(|record| &record.identity));
    if index.shares_ids(identities(), server.game()) {
        return Ok(true);
    }
    let (source, cure) = match is_table {
        false => ("cache", "give the server's own cache with --cache"),
        true => (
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
    report: &mut Diagnostics,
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

/// The records without a name whose labels show that their ids are other NPCs' in this build.
fn mislabelled(
    tree: &Tree,
    rows: &[SmallVec<[RowId; 2]>],
    index: &Index<'_>,
    has_own_names: bool,
) -> Vec<RecordId> {
    // The server's own table says which NPC each label is.
    if !tree.server().parts[0].labels.is_empty() {
        return Vec::new();
    }
    let (mut labelled, mut misfits) = (0, Vec::new());
    for record in tree.ids().filter(|record| tree[*record].identity.names.is_empty()) {
        let name = rows[record.0].first().and_then(|row| index.rows[row.0].name.as_deref());
        if let (Some(label), Some(name)) = (tree[record].label.as_deref(), name) {
            labelled += 1;
            misfits.extend((!label_fits(label, name)).then_some((record, label)));
        }
    }
    // A cache of another build may have given the id to another NPC. An internal name, such as
    // `rand_boss_3`, fits no name either, but its whole series has the same one.
    let are_telling =
        !has_own_names && labelled >= LABELS_TO_JUDGE && 2 * misfits.len() <= labelled;
    let series_of = |record: RecordId, label: &'_ str| {
        (
            label.trim_end_matches(|last: char| last == '_' || last.is_numeric()).to_owned(),
            &index.rows[rows[record.0][0].0].name,
        )
    };
    let mut series: HashMap<_, usize> = HashMap::new();
    misfits
        .iter()
        .for_each(|(record, label)| *series.entry(series_of(*record, label)).or_default() += 1);
    let names_another = |label: &str| {
        let mut starts = label.match_indices('_').map(|(at, _)| &label[..at]).chain([label]);
        starts.any(|start| !index.named(start).is_empty())
    };
    misfits
        .into_iter()
        .filter(|(record, label)| {
            are_telling && series[&series_of(*record, label)] < SHORTEST_SERIES
                || names_another(label)
        })
        .map(|(record, _)| record)
        .collect()
}

impl Survey {
    pub fn new(
        original: Arc<Original>,
        code: &Code,
        sources: Sources,
        index: &Index<'_>,
        has_own_names: bool,
        report: &mut Diagnostics,
    ) -> Result<Self> {
        let tree = &original.tree;
        let shares_ids = judge_ids(tree, index, sources.is_table(), report)?;
        let claimed: HashSet<u32> =
            tree.records.iter().flat_map(|record| record.identity.ids.iter().copied()).collect();
        let claimed = shares_ids.then_some(&claimed);
        let mut rows_by_record: Vec<_> = tree
            .records
            .iter()
            .map(|record| served_by(&record.identity, index, claimed, report))
            .collect();
        for record in tree.ids().filter(|record| tree.part_of(*record).exact_names) {
            let own = &tree[record].identity;
            rows_by_record[record.0].retain(|row| {
                let Row { id, name, .. } = index.rows[row.0];
                id.is_some_and(|id| own.ids.contains(&id))
                    || name.as_ref().is_some_and(|name| own.names.contains(name))
            });
        }
        for record in mislabelled(tree, &rows_by_record, index, has_own_names) {
            let (own, row) =
                (&tree[record], index.rows[std::mem::take(&mut rows_by_record[record.0])[0].0]);
            let label = own.label.as_deref().unwrap_or_default();
            let message = format!(
                "{}: {label} is left alone, as its id belongs to {row}",
                own.identity.place
            );
            report.add_for(row, Concern::OtherName, message);
        }
        let mut records_by_row = vec![SmallVec::new(); index.rows.len()];
        for (record, rows) in tree.ids().zip(&rows_by_record) {
            rows.iter().for_each(|row| records_by_row[row.0].push(record));
        }
        let in_code =
            if shares_ids { super::in_code::of_rows(code, &index.rows) } else { HashMap::new() };
        Ok(Self {
            original,
            sources,
            shares_ids,
            fields: None,
            rows_by_record,
            records_by_row,
            in_code,
        })
    }

    /// The owner's server.
    pub fn tree(&self) -> &Tree {
        &self.original.tree
    }

    /// Whether the run judges and fills this stat. Owners change traits on purpose, so those must be asked for.
    pub fn looks_at(&self, stat: Stat) -> bool {
        self.fields.map_or(!stat.is_trait(), |fields| fields.contains(stat))
    }

    /// Whether `--field` leaves this stat out, so that not even a correction changes it.
    pub fn leaves_out(&self, stat: Stat) -> bool {
        self.fields.is_some_and(|fields| !fields.contains(stat))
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

    /// The record in the server's first kind of file that serves a row.
    pub fn first_record(&self, row: RowId) -> Option<RecordId> {
        self.records(row).iter().copied().find(|record| self.tree().file_of(*record).part == 0)
    }

    /// Whether the files let this NPC fight, where they say.
    pub fn is_attackable(&self, row: RowId) -> bool {
        self.records(row).iter().all(|record| self.tree()[*record].is_attackable != Some(false))
    }

    /// What the lock says of a record of the owner's.
    pub fn locked(&self, record: RecordId) -> &Locked {
        self.original.ledger.locked(self.original.now(record))
    }

    /// The consent of an earlier run for this very value, if it still counts.
    pub fn consent(
        &self,
        record: RecordId,
        field: FieldId,
        was: Value,
        to: Allowed,
    ) -> Option<&Consent> {
        self.locked(record).consents.iter().find(|consent| {
            (consent.was, consent.to) == (was.plain(), to)
                && consent.field == self.tree().field(record, field).name
                && self.sources.still_counts(consent.asked_in.as_deref())
        })
    }

    /// Whether the lock says something of one of a monster's records, the owner's or ours.
    pub fn any_locked(&self, row: RowId, id: Option<u32>, says: fn(&Locked) -> bool) -> bool {
        let ledger = &self.original.ledger;
        let mut added =
            (0..self.tree().server().parts.len()).filter_map(|part| ledger.added(part, id?));
        self.records(row).iter().any(|record| says(self.locked(*record)))
            || added.any(|record| says(ledger.locked(record)))
    }

    /// What the owner's records and code say of a row's monster.
    pub fn claims(&self, row: RowId) -> Vec<Claim> {
        let mut claims = Vec::new();
        for &record in self.records(row) {
            claims.extend(self.tree().claims(record));
        }
        claims.retain(|claim| !claim.stat.is_trait() || self.looks_at(claim.stat));
        self.put_code_first(row, &mut claims);
        claims
    }
}
