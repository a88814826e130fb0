//! A record that values are decided for, old or new, and what it holds now.

use std::cell::OnceCell;

use super::ledger::Standing;
use super::{Decision, Planner, Reason, RowId};
use npcstat_core::stats::{StatSet, Style, Value};
use npcstat_servers::servers::syntax::{Editor, Node, Step};
use npcstat_servers::servers::{Field, FieldId, RecordId, Tree};

#[derive(Default)]
pub(super) struct Target<'t> {
    pub part: usize,
    /// `None` for a new record.
    pub record: Option<RecordId>,
    /// For a new record: the shared one that it starts as a copy of.
    pub copy_of: Option<RecordId>,
    /// The record whose attacks decide which keys its hits need.
    pub attacks_like: Option<RecordId>,
    /// The rows that it serves, and of those the chosen ones, the best first.
    pub sharers: Vec<RowId>,
    pub rows: Vec<RowId>,
    /// What a `keep` protects, for any of its NPCs.
    pub kept: StatSet,
    /// The style that it will have, which says what some of its other fields mean.
    pub style: Option<Style>,
    pub changes_style: bool,
    /// It holds a value whose source is gone. Its guesses were based on that value.
    pub follows_lost_source: bool,
    /// Gaps that cannot be filled, because of the record as a whole or another of its values.
    pub blocked: Vec<(StatSet, Reason)>,
    /// The lists that it lacks, and gets for some value.
    pub new_lists: Vec<&'t [Step]>,
    /// Those of the records that it inherits from are final.
    pub earlier: &'t [Decision],
    pub text: &'t str,
    pub node: OnceCell<Option<Node<'t>>>,
}

/// What the fight gets from one field, if the record itself is left as it is.
#[derive(Clone, Copy)]
pub(super) struct Present {
    /// The record that holds the value, which may be a parent.
    pub holder: Option<RecordId>,
    pub value: Option<Value>,
    pub standing: Standing,
    /// We wrote it for a correction that has since been removed.
    pub is_withdrawn: bool,
}

impl<'t> Target<'t> {
    pub fn fields<'a>(
        &self,
        tree: &'a Tree,
    ) -> impl Iterator<Item = (FieldId, &'a Field)> + Clone + use<'a> {
        tree.server().parts[self.part].fields_with_ids()
    }

    pub fn is_in_new_list(&self, tree: &Tree, id: FieldId, field: &Field) -> bool {
        field.path.list().is_some_and(|list| self.new_lists.contains(&list))
            && self.record.is_some_and(|record| tree[record].cell(id).is_none())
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

impl Planner<'_> {
    pub(super) fn present(&self, target: &Target<'_>, field: FieldId) -> Present {
        let ledger = &self.survey.ledger;
        let present =
            |holder, value, standing| Present { holder, value, standing, is_withdrawn: false };
        let Some(record) = target.record else {
            // A copy keeps what a person changed by hand in the record that it comes from.
            return match target
                .copy_of
                .filter(|shared| ledger.standing(*shared, field) == Standing::Edited)
            {
                Some(shared) => present(None, self.tree[shared].value(field), Standing::Edited),
                None => present(None, None, Standing::Gap),
            };
        };
        if self.survey.is_withdrawn(record, field) {
            let was_a_persons = ledger.claims(record).iter().any(|claim| claim.field == field)
                && !self.survey.tunes_accepted_value(record, field);
            let standing = if was_a_persons { Standing::Persons } else { Standing::Gap };
            let value = self.tree[record].value(field);
            return Present { holder: Some(record), value, standing, is_withdrawn: true };
        }
        for layer in self.tree.layers(record) {
            let (holder, own) = (Some(layer), self.tree[layer].value(field));
            let step = target.earlier[layer.0].steps.iter().find(|step| step.field == field);
            match (step.map(|step| &step.new), ledger.standing(layer, field)) {
                // What we write to a parent does not count as a value of the record that inherits it.
                (Some(Some(new)), _) if !new.is_converted() => {
                    return present(holder, Some(new.value), Standing::Gap);
                }
                (Some(Some(new)), _) => return present(holder, Some(new.value), Standing::Persons),
                (Some(None), _) => {
                    if let Some(was) = ledger.entry(layer, field).and_then(|entry| entry.was) {
                        return present(holder, Some(was), Standing::Persons);
                    }
                }
                (None, Standing::Gap) if self.tree[layer].cell(field).is_none() => {}
                (None, Standing::Ours(_)) if layer != record => {
                    return present(holder, own, Standing::Gap);
                }
                (None, standing) => return present(holder, own, standing),
            }
        }
        present(None, None, Standing::Gap)
    }
}
