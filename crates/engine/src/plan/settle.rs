//! Comparing the lock's entries for a record with what the record holds now.

use super::lock::{Container, Entry, Literally, Locked, Source, State, Written};
use npcstat_core::files::view;
use npcstat_core::stats::{Kind, Place, Value};
use npcstat_servers::servers::syntax::{Literal, Node, Path};
use npcstat_servers::servers::{Field, FieldId, RecordId, Tree};

/// The values that were changed since the lock was written.
#[derive(Default)]
pub(super) struct Edits {
    pub count: usize,
    pub first: Option<Place>,
}

impl Edits {
    pub fn and(self, later: Self) -> Self {
        Self { count: self.count + later.count, first: self.first.or(later.first) }
    }
}

struct Settling<'a> {
    tree: &'a Tree,
    record: RecordId,
    text: &'a str,
    node: &'a Node<'a>,
}

/// A formatter may spell a number in another way.
fn is_same_text(a: &str, b: &str) -> bool {
    a == b || a.parse::<f64>().is_ok_and(|number| b.parse() == Ok(number))
}

impl Settling<'_> {
    fn text_at(&self, path: &Path) -> Option<&str> {
        Some(self.node.text_at(path)?.0.trim())
    }

    /// How a value of an old lock would be spelled in its place.
    fn spelled(&self, field: &Field, value: Value, is_version_1: bool) -> Option<String> {
        let part = self.tree.part_of(self.record);
        let is_in_quotes = if is_version_1 {
            self.node
                .get(&field.path)
                .is_some_and(|node| self.text[node.span.clone()].starts_with('"'))
        } else {
            part.quoted && field.path.list().is_none()
        };
        Some(part.syntax.spell(&match field.literal(value)? {
            Literal::Bare(number) if is_in_quotes => Literal::Word(number),
            literal => literal,
        }))
    }

    /// What a lock of version 1 or 2, or a comment of an earlier export, says of a field.
    fn migrated(&self, id: FieldId, field: &Field, stored: &Locked) -> Option<Entry> {
        let own = &self.tree[self.record];
        let held = own.value(id).map(Value::plain);
        // Version 1 has one entry for all the fields of a stat.
        let old = stored.entry(&field.name).or_else(|| stored.entry(field.stat.column()));
        let mut entry = match old.filter(|entry| entry.wrote.is_none()) {
            Some(entry) => entry.clone(),
            None if own.marks.iter().any(|mark| mark.field == id) => {
                Entry::new(field, &Written::new(held?, Kind::Guess, Source::Estimate), "")
            }
            None => return None,
        };
        if held != Some(entry.written.value) {
            match std::mem::replace(&mut entry.state, State::Ours) {
                State::CutOff(Some(earlier)) if held == Some(earlier.value) => {
                    entry.written = *earlier
                }
                // The write never got here.
                State::CutOff(_) if held == entry.was => return None,
                _ if entry.field != field.name => return None,
                State::Edited => entry.state = State::Edited,
                _ => {}
            }
        } else if entry.state != State::Edited {
            entry.state = State::Ours;
        }
        let text = match self.text_at(&field.path) {
            Some(text) if held == Some(entry.written.value) => text.into(),
            _ => field.spelled(entry.written.value).unwrap_or_default().into(),
        };
        entry.wrote = Some(Literally { path: field.path_text.clone(), text });
        let is_version_1 = entry.written.kind.is_none();
        if let (None, Some(was)) = (&entry.old_text, entry.was) {
            entry.old_text = self.spelled(field, was, is_version_1).map(Into::into);
        }
        // Version 1 did not say which tables it made, and one that is left empty can break a loader.
        if is_version_1 && entry.was.is_none() && entry.made.is_none() && field.path.len() > 1 {
            let path = Path(field.path[..1].to_vec()).to_string();
            entry.made = Some(Container { path, old_text: None }.into());
        }
        Some(entry)
    }

    /// Gives an entry its present state, and the meaning that the mapping now has for its path.
    /// Returns where it is, if it has been changed since the lock was written.
    fn compare(&self, entry: &mut Entry) -> Option<Place> {
        let wrote = entry.wrote.as_ref()?;
        let mut fields = self.tree.fields_of(self.record);
        let mapped = fields.find(|(_, field)| field.path_text == wrote.path);
        let held = match mapped {
            Some((_, field)) => self.text_at(&field.path),
            None => self.text_at(&Path::try_from(wrote.path.to_string()).ok()?),
        };
        let was_seen = entry.state == State::Edited;
        match held {
            None => entry.state = State::Deleted,
            Some(held) if !is_same_text(held, &wrote.text) => entry.state = State::Edited,
            Some(_) => {}
        }
        let is_new = !was_seen && matches!(entry.state, State::Edited | State::Deleted);
        let Some((id, field)) = mapped else {
            entry.field = format!("{} {}", entry.stat, wrote.path).into();
            return is_new.then(|| self.tree[self.record].identity.place.clone());
        };
        let read = |text: &str| field.read(text.trim_matches(['"', '\''])).ok().flatten();
        entry.was = entry.old_text.as_deref().and_then(read).map(Value::plain);
        // What we wrote for another stat says nothing of this one.
        if entry.stat != field.stat && !entry.written.is_converted() {
            entry.written = Written::new(entry.written.value, Kind::Guess, Source::Estimate);
        }
        (entry.field, entry.stat) = (field.name.clone(), field.stat);
        is_new.then(|| self.tree.place(self.record, id))
    }
}

pub(super) fn settle(tree: &Tree, record: RecordId, locked: &mut Locked) -> Edits {
    let mut edits = Edits::default();
    if locked.entries.is_empty() && tree[record].marks.is_empty() {
        return edits;
    }
    let text = view(tree.text_of(record));
    let whole = tree.part_of(record).syntax.record(&text).ok();
    let Some(node) = whole.as_ref().and_then(|whole| whole.get(&tree[record].within)) else {
        locked.entries.iter_mut().for_each(|entry| entry.state = State::Edited);
        return edits;
    };
    let settling = Settling { tree, record, text: &text, node };

    let mut migrated = Vec::new();
    for (id, field) in tree.fields_of(record) {
        let is_at_path =
            |entry: &Entry| entry.wrote.as_ref().is_some_and(|wrote| wrote.path == field.path_text);
        if !locked.entries.iter().any(is_at_path) {
            migrated.extend(settling.migrated(id, field, locked));
        }
    }
    // An old entry for a field that the mapping has lost stays, for the day that it comes back.
    let is_mapped = |entry: &Entry| {
        tree.fields_of(record)
            .any(|(_, field)| [&*field.name, field.stat.column()].contains(&&*entry.field))
    };
    locked.entries.retain(|entry| entry.wrote.is_some() || !is_mapped(entry));
    locked.entries.append(&mut migrated);
    for entry in &mut locked.entries {
        if let Some(place) = settling.compare(entry) {
            edits = edits.and(Edits { count: 1, first: Some(place) });
        }
    }
    locked.entries.retain(|entry| entry.state != State::Deleted || entry.made.is_some());
    edits
}
