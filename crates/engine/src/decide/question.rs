//! What a decision is made from: the run as a whole, one record, and one of its fields.

use std::cell::OnceCell;
use std::cmp::Reverse;

use super::offer::{Offer, offer};
use super::verdict::{Consents, Decision, Verdict};
use super::{Reason, RowId, Survey, Wanted};
use npcstat_core::stats::{StatSet, Style, Value};
use npcstat_servers::syntax::{Editor, Node, Step};
use npcstat_servers::{Field, FieldId, RecordId, Tree};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pass {
    /// What the files would hold without tuning, which is what the tuning starts from.
    Base,
    Target,
    Undo,
}

#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub survey: &'a Survey,
    pub wanted: &'a [Wanted],
    pub consents: &'a Consents,
    pub pass: Pass,
    /// No filter narrows the run, so it is also about records that serve no monster.
    pub is_whole: bool,
    pub has_rolls: bool,
}

/// A record that values are being decided for, old or new.
#[derive(Default)]
pub(super) struct OpenRecord<'t> {
    pub part: usize,
    /// `None` for one that the owner's server lacks.
    pub record: Option<RecordId>,
    /// The same record in the ledger, if it is in the files now.
    pub now: Option<RecordId>,
    /// For a new record: the shared one that it starts as a copy of.
    pub copy_of: Option<RecordId>,
    /// The record whose attacks decide which keys its hits need.
    pub attacks_like: Option<RecordId>,
    /// The rows that it serves, and of those the ones that fight, the best first.
    pub sharers: Vec<RowId>,
    pub rows: Vec<RowId>,
    /// What a `keep` protects, for any of its NPCs.
    pub kept: StatSet,
    /// The style that it will have, which says what some of its other fields mean.
    pub style: Option<Style>,
    pub changes_style: bool,
    /// Gaps that cannot be filled, because of the record as a whole or another of its values.
    pub blocked: Vec<(StatSet, Reason)>,
    /// The lists that it lacks, and gets for some value.
    pub new_lists: Vec<&'t [Step]>,
    /// Those of the records that it inherits from are final.
    pub earlier: &'t [Decision],
    pub text: &'t str,
    pub node: OnceCell<Option<Node<'t>>>,
}

/// One field of one record, with what the fight gets from it if we leave the record alone.
#[derive(Clone, Copy)]
pub(super) struct Question<'q, 't> {
    pub open: &'q OpenRecord<'t>,
    pub id: FieldId,
    pub field: &'q Field,
    /// The record that holds the value, which may be a parent.
    pub holder: Option<RecordId>,
    pub held: Option<Value>,
    /// The value is absent, or a placeholder, or one that we give to a parent.
    pub is_gap: bool,
    /// It is a slot of a list that is being made, and would otherwise get a default.
    pub is_in_new_list: bool,
}

impl Question<'_, '_> {
    pub fn holds(&self, value: Value) -> bool {
        self.held.is_some_and(|held| held.is_same(value))
    }
}

impl OpenRecord<'_> {
    pub fn fields<'a>(
        &self,
        tree: &'a Tree,
    ) -> impl Iterator<Item = (FieldId, &'a Field)> + Clone + use<'a> {
        tree.server().parts[self.part].fields_with_ids()
    }

    /// Whether the record's text has room for a value at the field's path.
    pub fn can_set(&self, tree: &Tree, id: FieldId, field: &Field) -> bool {
        let Some(record) = self.record.filter(|record| tree[*record].cell(id).is_none()) else {
            return true;
        };
        let part = tree.part_of(record);
        let node = self.node.get_or_init(|| part.syntax.record(self.text).ok());
        let editor =
            Editor { syntax: &part.syntax, arrays: &part.arrays, newline: "\n", bytes: Vec::new() };
        let own = node.as_ref().and_then(|node| node.get(&tree[record].within));
        own.is_some_and(|node| editor.can_set(self.text, node, &field.path))
    }
}

impl<'a> Planner<'a> {
    pub(super) fn tree(&self) -> &'a Tree {
        self.survey.tree()
    }

    pub(super) fn question<'q, 't>(
        &self,
        open: &'q OpenRecord<'t>,
        id: FieldId,
        field: &'q Field,
    ) -> Question<'q, 't> {
        let mut question = Question {
            open,
            id,
            field,
            holder: None,
            held: None,
            is_gap: true,
            is_in_new_list: false,
        };
        let (tree, Some(record)) = (self.tree(), open.record) else { return question };
        question.is_in_new_list =
            field.path.list().is_some_and(|list| open.new_lists.contains(&list))
                && tree[record].cell(id).is_none();
        for layer in tree.layers(record) {
            let of_parent =
                open.earlier[layer.0].verdicts.get(usize::from(id.0)).and_then(Verdict::target);
            let (held, is_gap) = match (of_parent, tree[layer].cell(id)) {
                (Some(target), _) => (Some(target.written.value), !target.written.is_converted()),
                (None, Some(cell)) => {
                    (cell.value, cell.value.is_some_and(|own| field.is_unset(own)))
                }
                (None, None) => continue,
            };
            return Question { holder: Some(layer), held, is_gap, ..question };
        }
        let held = tree[record].implied(id);
        Question { held, is_gap: held.is_none(), ..question }
    }

    pub(super) fn offer(
        &self,
        open: &OpenRecord<'_>,
        field: &Field,
        row: RowId,
    ) -> Option<Offer<'a>> {
        if open.record.is_some() && self.survey.setting(row, field.stat).is_some() {
            return None;
        }
        let record = open.attacks_like.map(|record| &self.tree()[record]);
        offer(self.tree().server(), record, field, open.style, &self.wanted[row.0])
    }

    /// The offer with the strongest source, among all the monsters that share the record.
    pub(super) fn best_offer(
        &self,
        open: &OpenRecord<'_>,
        field: &Field,
    ) -> Option<(Offer<'a>, RowId)> {
        let offers =
            open.rows.iter().filter_map(|row| Some((self.offer(open, field, *row)?, *row)));
        offers.min_by_key(|(offer, _)| Reverse(offer.origin.kind))
    }
}
