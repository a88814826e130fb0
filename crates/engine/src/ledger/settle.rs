//! Comparing the lock's entries for a record with what the record holds now.

use crate::lock::{Entry, Locked, Source, State, Written};
use npcstat_core::files::view;
use npcstat_core::stats::{Kind, Place};
use npcstat_servers::syntax::{Node, Path};
use npcstat_servers::{RecordId, Tree};

/// A formatter may spell a number in another way.
pub fn is_same_text(a: &str, b: &str) -> bool {
    a == b || a.parse::<f64>().is_ok_and(|number| b.parse() == Ok(number))
}

/// Gives an entry its present state, and the meaning that the mapping now has for its path.
/// Returns where it is, if it has been changed since the lock was written.
fn compare(tree: &Tree, record: RecordId, node: &Node<'_>, entry: &mut Entry) -> Option<Place> {
    let mapped = tree.fields_of(record).find(|(_, field)| field.path_text == entry.path);
    let held = match mapped {
        Some((_, field)) => node.text_at(&field.path),
        None => node.text_at(&Path::try_from(entry.path.to_string()).ok()?),
    };
    let was_ours = entry.state == State::Ours;
    match held {
        None => entry.state = State::Deleted,
        Some((held, _)) if !is_same_text(held.trim(), &entry.wrote) => entry.state = State::Edited,
        Some(_) => {}
    }
    let is_changed = was_ours && entry.state != State::Ours;
    let Some((id, field)) = mapped else {
        entry.field = format!("{} {}", entry.stat, entry.path).into();
        return is_changed.then(|| tree[record].identity.place.clone());
    };
    // What we wrote for another stat says nothing of this one.
    if entry.stat != field.stat {
        let value = tree[record].value(id).unwrap_or(entry.written.value);
        entry.written = Written::new(value, Kind::Guess, Source::Estimate);
    }
    (entry.field, entry.stat) = (field.name.clone(), field.stat);
    is_changed.then(|| tree.place(record, id))
}

/// Returns where the record's values have been changed since the lock was written.
pub(super) fn settle(tree: &Tree, record: RecordId, locked: &mut Locked) -> Vec<Place> {
    if let Some(history) = &mut locked.history {
        history.gave.retain(|id| !tree[record].written_ids.contains(id));
        // A record of ours that the owner has given to other NPCs too is theirs from now on.
        if history.added.is_some() && tree[record].written_ids.len() != 1 {
            *locked = Locked::default();
        } else if history.added.is_none() && history.gave.is_empty() {
            locked.history = None;
        }
    }
    if locked.entries.is_empty() {
        return Vec::new();
    }
    let text = view(tree.text_of(record));
    let whole = tree.part_of(record).syntax.record(&text).ok();
    let Some(node) = whole.as_ref().and_then(|whole| whole.get(&tree[record].within)) else {
        locked.entries.iter_mut().for_each(|entry| entry.state = State::Edited);
        return Vec::new();
    };
    let mut places = Vec::new();
    for entry in &mut locked.entries {
        places.extend(compare(tree, record, node, entry));
    }
    locked.entries.retain(|entry| entry.state != State::Deleted || entry.made.is_some());
    places
}
