//! Records that the owner's server lacks: those that are asked for, and those that we added earlier.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::question::{OpenRecord, Pass, Planner};
use super::verdict::{Addition, Decided, RecordConsent, Verdict};
use super::{Reason, RowId};
use npcstat_core::stats::{Kind, Stat, StatSet, Style};
use npcstat_servers::{RecordId, Tree};

/// Most loaders keep an id in two bytes.
const USUAL_MAX_ID: u32 = u16::MAX as u32;

/// Whether a record of this part can be added.
fn can_add(tree: &Tree, part: usize) -> bool {
    let Some(template) = &tree.server().parts[part].template else { return false };
    // Without a file of its own, a record takes its layout from the one before it.
    tree.files
        .iter()
        .any(|file| file.part == part && (template.file.is_some() || !file.records.is_empty()))
}

/// Whether one of a record's NPCs can be given a copy of it.
pub fn can_split(tree: &Tree, record: RecordId) -> bool {
    let own = &tree[record];
    let has_list = own.identity.covers_namesakes || own.written_ids.len() > 1;
    has_list && own.within.is_empty() && can_add(tree, 0)
}

impl Planner<'_> {
    pub fn decide_all(&self) -> Decided {
        let mut additions = self.asked_for();
        let splits = additions
            .iter()
            .filter(|addition| addition.will_exist && addition.split_from.is_some());
        let records = self.decide_records(&splits.filter_map(|addition| addition.row).collect());
        additions.extend(self.no_longer_asked_for(&additions));
        additions.sort_by_key(|addition| (addition.part, addition.id));
        let mut by_row: HashMap<RowId, Vec<usize>> = HashMap::new();
        for (at, addition) in additions.iter().enumerate() {
            if let Some(row) = addition.row {
                by_row.entry(row).or_default().push(at);
            }
        }
        Decided { records, additions, by_row }
    }

    /// The records that have the owner's consent, and those that a monster lacks in a further kind of file.
    fn asked_for(&self) -> Vec<Addition> {
        if !self.survey.shares_ids {
            return Vec::new();
        }
        let first = |consent: &RecordConsent| self.addition(0, consent.row, Some(consent));
        let mut additions: Vec<Addition> =
            self.consents.new_records.par_iter().filter_map(first).collect();
        let added: HashSet<RowId> =
            additions.iter().filter(|own| own.will_exist).filter_map(|own| own.row).collect();

        let tree = self.tree();
        for part in (1..tree.server().parts.len()).filter(|part| can_add(tree, *part)) {
            if tree
                .files
                .iter()
                .all(|file| file.part != part || self.consents.closed.contains(&file.path))
            {
                continue;
            }
            let records = tree.ids().filter(|record| tree.file_of(*record).part == part);
            let mut taken: HashSet<u32> =
                records.flat_map(|record| tree[record].identity.ids.clone()).collect();
            let mut rows: Vec<RowId> = self.survey.all_rows().collect();
            rows.retain(|row| {
                let wanted = &self.wanted[row.0];
                let is_due = added.contains(row)
                    || wanted.fights
                        && !wanted.is_left_out
                        && self.survey.first_record(*row).is_some();
                is_due && wanted.row.id.is_some_and(|id| taken.insert(id))
            });
            additions
                .par_extend(rows.into_par_iter().filter_map(|row| self.addition(part, row, None)));
        }
        additions
    }

    /// What keeps a record from being added, whatever its values.
    fn hindrance(&self, part: usize, id: u32, copy_of: Option<RecordId>) -> Option<Reason> {
        let tree = self.tree();
        let has_own_file =
            tree.server().parts[part].template.as_ref().is_some_and(|own| own.file.is_some());
        let last_file =
            || tree.files.iter().rfind(|file| file.part == part && !file.records.is_empty());
        // Once the NPC leaves its record, the loader might take a repeat of that in place of ours.
        let is_repeated = |shared: RecordId| {
            tree.duplicates
                .iter()
                .any(|(used, repeat)| *used == shared && tree[*repeat].written_ids.contains(&id))
        };
        if !can_add(tree, part) {
            Some(Reason::NoNewRecords)
        } else if copy_of.is_some_and(|shared| !can_split(tree, shared) || is_repeated(shared)) {
            Some(Reason::CannotSplit)
        } else if !tree.is_whole {
            Some(Reason::FileUnread)
        } else if id > tree.server().about.max_id.unwrap_or(USUAL_MAX_ID) {
            Some(Reason::IdTooHigh)
        } else if !has_own_file && last_file().is_some_and(|file| file.is_read_only)
            || copy_of.is_some_and(|shared| tree.file_of(shared).is_read_only)
        {
            Some(Reason::ReadOnly)
        } else {
            None
        }
    }

    fn addition(
        &self,
        part: usize,
        row: RowId,
        consent: Option<&RecordConsent>,
    ) -> Option<Addition> {
        let (tree, wanted, split_from) =
            (self.tree(), &self.wanted[row.0], consent.and_then(|own| own.split_from));
        let id = wanted.row.id?;
        let existing = self.survey.original.ledger.added(part, id);
        if existing.is_none() && !wanted.is_picked {
            return None;
        }
        let needs_projectile =
            tree.server().parts[part].fields.iter().any(|field| field.projectile.is_some());
        let stays_in_melee = needs_projectile
            && !split_from.is_some_and(|shared| tree[shared].has_projectile)
            && wanted.kind(Stat::Style) != Kind::Correction;
        let attacker = consent.and_then(|own| own.attacks_like).or(split_from);
        let hindrance = self.hindrance(part, id, split_from).filter(|_| existing.is_none());
        let mut open = OpenRecord {
            part,
            now: existing,
            copy_of: split_from,
            attacks_like: attacker.filter(|record| tree[*record].attack_styles.is_some()),
            sharers: vec![row],
            rows: vec![row],
            kept: wanted.kept,
            style: stays_in_melee.then_some(Style::Melee),
            blocked: Vec::from_iter(hindrance.map(|reason| (StatSet::ALL, reason))),
            ..OpenRecord::default()
        };
        let addition = self.decide_addition(&mut open, id, wanted.is_picked);
        let borrowed = consent.map(|own| own.borrowed.clone()).unwrap_or_default();
        Some(Addition {
            borrowed,
            asked_in: consent.and_then(|own| own.asked_in.clone()),
            ..addition
        })
    }

    /// A record is there if it gets any value. One of ours that gets none goes, unless an exception keeps it.
    fn decide_addition<'t>(
        &'t self,
        open: &mut OpenRecord<'t>,
        id: u32,
        is_picked: bool,
    ) -> Addition {
        let (ledger, sources) = (&self.survey.original.ledger, &self.survey.sources);
        let mut decision = self.decide_record(open);
        let mut will_exist = decision.targets().next().is_some();
        decision.is_picked = is_picked;
        self.make_exceptions(open, &mut decision);

        if let (Some(existing), false) = (open.now, will_exist) {
            let asked_in =
                ledger.locked(existing).history.as_ref().and_then(|own| own.asked_in.as_ref());
            let is_held =
                decision.verdicts.iter().any(|verdict| !matches!(verdict, Verdict::Owners(_)))
                    || asked_in.is_some_and(|file| !sources.has(file))
                    || !sources.gone.is_empty();
            will_exist = !is_picked
                || !ledger.is_as_added(existing)
                || ledger.tree.file_of(existing).is_read_only
                || is_held && self.pass != Pass::Undo;
            // Without our values it would be no whole record, so it stays or goes as one. Tuning must
            // still see what lies beneath it.
            let looks_beneath = will_exist && self.pass == Pass::Base;
            for verdict in decision.verdicts.iter_mut().filter(|_| !looks_beneath) {
                let reason = verdict.reason().unwrap_or(Reason::NotChosen);
                *verdict =
                    if will_exist { Verdict::AsItIs(reason) } else { Verdict::Owners(reason) };
            }
        }
        Addition {
            part: open.part,
            id,
            row: open.sharers.first().copied(),
            existing: open.now,
            will_exist,
            split_from: open.copy_of,
            borrowed: Vec::new(),
            asked_in: None,
            decision,
        }
    }

    /// The records that we added, and that nothing asks for in this run.
    fn no_longer_asked_for(&self, asked_for: &[Addition]) -> Vec<Addition> {
        let ledger = &self.survey.original.ledger;
        let served: HashSet<RecordId> =
            asked_for.iter().filter_map(|addition| addition.existing).collect();
        let mut records: Vec<RecordId> = ledger.tree.ids().collect();
        records.retain(|record| ledger.locked(*record).is_added() && !served.contains(record));
        let rows = self.survey.all_rows().filter(|_| !records.is_empty());
        let by_id: HashMap<Option<u32>, RowId> =
            rows.map(|row| (self.wanted[row.0].row.id, row)).collect();

        let decide = |record: RecordId| {
            let (id, file) = (ledger.tree[record].written_ids[0], ledger.tree.file_of(record));
            let row = by_id.get(&Some(id)).copied();
            let wanted = row.map(|row| &self.wanted[row.0]);
            let mut open = OpenRecord {
                part: file.part,
                now: Some(record),
                sharers: row.into_iter().collect(),
                kept: wanted.map(|wanted| wanted.kept).unwrap_or_default(),
                ..OpenRecord::default()
            };
            self.decide_addition(
                &mut open,
                id,
                self.is_whole || wanted.is_some_and(|own| own.is_picked),
            )
        };
        records.into_par_iter().map(decide).collect()
    }
}
