//! Records that a server lacks.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::target::Target;
use super::{Decision, Planner, Reason, RowId};
use npcstat_core::stats::{Kind, Stat, StatSet, Style};
use npcstat_servers::servers::{RecordId, Tree};

/// Most loaders keep an id in two bytes.
const USUAL_MAX_ID: u32 = u16::MAX as u32;

/// A place in a template's `borrow` and `borrow_by_name`, and the text to put there.
pub type Borrowed = Vec<(usize, String)>;

/// A monster that is to get a record of its own in the server's first kind of file.
pub struct NewRecord {
    pub row: RowId,
    /// The record that it shares with another monster, of which its own is a copy.
    pub split_from: Option<RecordId>,
    pub borrowed: Borrowed,
    /// The record whose attacks it borrows, which decide the keys that its hits need.
    pub attacks_like: Option<RecordId>,
}

pub struct Addition {
    pub part: usize,
    pub id: u32,
    pub row: RowId,
    pub split_from: Option<RecordId>,
    pub(super) borrowed: Borrowed,
    pub decision: Decision,
}

impl Addition {
    /// Whether it should attack from afar, and is left in melee.
    pub fn lacks_projectile(&self) -> bool {
        self.decision.obstacles().any(|(_, reason)| reason == Reason::NoProjectile)
    }
}

/// Whether a record of this part can be added.
fn can_add(tree: &Tree, part: usize) -> bool {
    let Some(template) = &tree.server().parts[part].template else { return false };
    // Without a file of its own, a record takes its layout from the one before it.
    tree.files
        .iter()
        .any(|file| file.part == part && (template.file.is_some() || !file.records.is_empty()))
}

/// Whether one of a record's NPCs can be given a copy of it.
pub(crate) fn can_split(tree: &Tree, record: RecordId) -> bool {
    let own = &tree[record];
    let has_list = own.identity.covers_namesakes || own.written_ids.len() > 1;
    has_list && own.within.is_empty() && can_add(tree, 0)
}

impl Planner<'_> {
    /// The records that were asked for, and those that a monster lacks in a further kind of file.
    /// One without steps is not added, and its decision says why.
    pub fn additions(&self) -> Vec<Addition> {
        if !self.survey.shares_ids {
            return Vec::new();
        }
        let first = |new: &NewRecord| self.addition(0, new.row, Some(new));
        let mut additions: Vec<Addition> =
            self.consents.new_records.par_iter().filter_map(first).collect();
        additions.sort_by_key(|addition| addition.row);
        let is_added: HashMap<RowId, bool> = additions
            .iter()
            .map(|addition| (addition.row, !addition.decision.steps.is_empty()))
            .collect();

        let tree = self.tree;
        for part in (1..tree.server().parts.len()).filter(|part| can_add(tree, *part)) {
            let mut files = tree.files.iter().filter(|file| file.part == part);
            if files.all(|file| self.consents.closed.contains(&file.path)) {
                continue;
            }
            let records = tree.ids().filter(|record| tree.file_of(*record).part == part);
            let mut taken: HashSet<u32> =
                records.flat_map(|record| tree[record].identity.ids.clone()).collect();
            let mut rows: Vec<RowId> = self.survey.all_rows().collect();
            rows.retain(|row| {
                let wanted = &self.wanted[row.0];
                let is_due = is_added.get(row) == Some(&true)
                    || wanted.is_selected() && self.survey.first_record(*row).is_some();
                is_due && wanted.row.id.is_some_and(|id| taken.insert(id))
            });
            additions
                .par_extend(rows.into_par_iter().filter_map(|row| self.addition(part, row, None)));
        }
        additions
    }

    /// What keeps a record from being added, whatever its values.
    fn hindrance(&self, part: usize, id: u32, copy_of: Option<RecordId>) -> Option<Reason> {
        let tree = self.tree;
        let has_own_file =
            tree.server().parts[part].template.as_ref().is_some_and(|own| own.file.is_some());
        let last_file =
            || tree.files.iter().rfind(|file| file.part == part && !file.records.is_empty());
        if !can_add(tree, part) {
            Some(Reason::NoNewRecords)
        } else if copy_of.is_some_and(|shared| !can_split(tree, shared)) {
            Some(Reason::CannotSplit)
        } else if !tree.is_whole {
            Some(Reason::FileUnread)
        } else if id > tree.server().about.max_id.unwrap_or(USUAL_MAX_ID) {
            Some(Reason::IdTooHigh)
        } else if !has_own_file && last_file().is_some_and(|file| file.is_read_only) {
            Some(Reason::ReadOnly)
        } else {
            None
        }
    }

    fn addition(&self, part: usize, row: RowId, asked: Option<&NewRecord>) -> Option<Addition> {
        let (wanted, split_from) = (&self.wanted[row.0], asked.and_then(|new| new.split_from));
        let id = wanted.row.id?;
        let needs_projectile =
            self.tree.server().parts[part].fields.iter().any(|field| field.projectile.is_some());
        let stays_in_melee = needs_projectile
            && !split_from.is_some_and(|shared| self.tree[shared].has_projectile)
            && wanted.kind(Stat::Style) != Kind::Correction;
        let attacker = asked.and_then(|new| new.attacks_like).or(split_from);
        let decision = self.decide_record(Target {
            part,
            copy_of: split_from,
            attacks_like: attacker.filter(|record| self.tree[*record].attack_styles.is_some()),
            rows: vec![row],
            kept: wanted.kept,
            style: stays_in_melee.then_some(Style::Melee),
            blocked: Vec::from_iter(
                self.hindrance(part, id, split_from).map(|reason| (StatSet::ALL, reason)),
            ),
            ..Target::default()
        });
        let borrowed = asked.map(|new| new.borrowed.clone()).unwrap_or_default();
        Some(Addition { part, id, row, split_from, borrowed, decision })
    }
}
