//! What a monster's records hold now, and what they will hold.

use super::verdict::{Addition, Decided, Verdict};
use super::{RowId, Survey, Wanted};
use npcstat_core::stats::{Stat, Stats, Unit, Value};
use npcstat_servers::{Claim, FieldId, RecordId};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum When {
    Now,
    After,
}

/// Whose a value is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Whose {
    Owners,
    /// The owner's, in the right unit.
    Converted,
    Ours,
    HandEdit,
}

#[derive(Clone, Copy)]
pub struct Values<'a> {
    pub survey: &'a Survey,
    pub wanted: &'a [Wanted],
    pub decided: &'a Decided,
}

impl Addition {
    pub fn is_there(&self, when: When) -> bool {
        if when == When::Now { self.existing.is_some() } else { self.will_exist }
    }
}

impl<'a> Values<'a> {
    /// What a record in the ledger holds itself.
    fn in_file(&self, record: RecordId, field: FieldId) -> Option<(Option<Value>, Whose)> {
        let ledger = &self.survey.original.ledger;
        let whose = match (ledger.entry(record, field), ledger.ours(record, field)) {
            (None, _) => Whose::Owners,
            (_, None) => Whose::HandEdit,
            (_, Some(entry)) if entry.written.is_converted() => Whose::Converted,
            _ => Whose::Ours,
        };
        Some((ledger.tree[record].cell(field)?.value, whose))
    }

    /// The record of the owner's that a fight takes a value from, that value, and whose it is.
    pub fn of_field(
        &self,
        record: RecordId,
        field: FieldId,
        when: When,
    ) -> Option<(RecordId, Value, Whose)> {
        let tree = self.survey.tree();
        for layer in tree.layers(record) {
            let own = match (when, self.decided.records[layer.0].verdict(field)) {
                (When::Now, _) | (_, Verdict::AsItIs(_)) => {
                    self.in_file(self.survey.original.now(layer), field)
                }
                (_, Verdict::Owners(_)) => {
                    tree[layer].cell(field).map(|cell| (cell.value, Whose::Owners))
                }
                (_, Verdict::HandEdit(value, _)) => Some((Some(*value), Whose::HandEdit)),
                (_, Verdict::Ours(target)) => {
                    let whose =
                        if target.written.is_converted() { Whose::Converted } else { Whose::Ours };
                    Some((Some(target.written.value), whose))
                }
            };
            if let Some((value, whose)) = own {
                return Some((layer, value?, whose));
            }
        }
        Some((record, tree[record].implied(field)?, Whose::Owners))
    }

    fn of_added(&self, addition: &Addition, field: FieldId, when: When) -> Option<Value> {
        let ledger = &self.survey.original.ledger;
        let in_file = addition.existing.and_then(|record| ledger.tree[record].value(field));
        let was_asked_for =
            |record| ledger.entry(record, field).is_some_and(|entry| entry.written.asked.is_some());
        match (when, addition.decision.verdict(field)) {
            (When::Now, _) | (_, Verdict::AsItIs(_)) => in_file,
            (_, Verdict::Ours(target)) => Some(target.written.value),
            (_, Verdict::HandEdit(value, _)) => Some(*value),
            (_, Verdict::Owners(_)) => in_file
                .filter(|_| !addition.existing.is_some_and(was_asked_for))
                .or_else(|| self.survey.tree().held(addition.split_from?, field)),
        }
    }

    /// The records of the owner's that serve a row. One that we add takes the place of its part's.
    pub fn records(
        &self,
        row: RowId,
        when: When,
    ) -> impl Iterator<Item = RecordId> + Clone + use<'a> {
        let (tree, additions) = (self.survey.tree(), self.decided.additions_of(row));
        self.survey.records(row).iter().copied().filter(move |record| {
            !additions
                .clone()
                .any(|own| own.is_there(when) && own.part == tree.file_of(*record).part)
        })
    }

    /// What the owner's records and the code hold for a monster.
    pub fn claims(&self, row: RowId, when: When) -> Vec<Claim> {
        let mut claims = Vec::new();
        for record in self.records(row, when) {
            let value_of = |field| {
                self.of_field(record, field, when).map(|(holder, value, _)| (holder, value))
            };
            claims.extend(self.survey.tree().claims_by(record, value_of));
        }
        self.survey.put_code_first(row, &mut claims);
        claims
    }

    /// What the files and the code give a monster's fight.
    pub fn of_row(&self, row: RowId, when: When) -> Stats {
        let (tree, mut claims) = (self.survey.tree(), self.claims(row, when));
        claims.retain(|claim| {
            claim.is_used || tree.field(claim.record, claim.field).stat.unit() == Unit::Bonus
        });
        let mut stats = tree.stats_of(&claims);

        let main = stats.style().or(self.wanted[row.0].row.stats.style());
        for addition in self.decided.additions_of(row).filter(|addition| addition.is_there(when)) {
            for (id, field) in tree.server().parts[addition.part].fields_with_ids() {
                let is_main_hit = Some(field.stat) == main.map(|style| style.max_hit());
                let stat = if is_main_hit { Stat::MaxHit } else { field.meaning(main) };
                if field.is_written() && !stats.has(stat) {
                    stats.set_value(stat, self.of_added(addition, id, when));
                }
            }
        }
        stats
    }
}
