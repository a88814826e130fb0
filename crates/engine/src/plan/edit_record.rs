//! One record's new text, and what the lock must say of it.

use std::sync::Arc;

use super::lock::{Container, Entry, History, Locked, Source, State, Written, checksum};
use super::{Addition, Plan, Reason, Step};
use npcstat_core::stats::{Kind, Row, Stat, Value};
use npcstat_servers::servers::syntax::{self, Editor, Literal, Made, Path};
use npcstat_servers::servers::{Field, Part, RecordId};

/// Why a record cannot be edited.
type Outcome<T> = Result<T, String>;

struct Draft<'a> {
    editor: Editor<'a>,
    part: &'a Part,
    /// The way to the record, from the one whose text the editor has.
    within: &'a Path,
    locked: Locked,
}

/// A name that every syntax takes as a label, and every system as part of a file's name.
pub(super) fn label(row: &Row) -> String {
    let name = row.name.as_deref().unwrap_or("npc").to_lowercase();
    let words: Vec<&str> = name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(8)
        .collect();
    format!("{}_npc{}", words.join("_"), row.id.unwrap_or_default())
}

impl Draft<'_> {
    fn path(&self, path: &[syntax::Step]) -> Path {
        Path([self.within, path].concat())
    }

    fn literal(&self, field: &Field, value: Value) -> Option<Literal> {
        match field.literal(value)? {
            Literal::Bare(number) if self.part.quoted && field.path.list().is_none() => {
                Some(Literal::Word(number))
            }
            literal => Some(literal),
        }
    }

    fn take_entry(&mut self, name: &str) -> Option<Entry> {
        let at = self.locked.entries.iter().position(|entry| *entry.field == *name)?;
        Some(self.locked.entries.swap_remove(at))
    }

    /// `held` is what the record had there when it was read.
    fn write(&mut self, field: &Field, new: &Written, held: Option<Value>) -> Outcome<()> {
        let literal =
            self.literal(field, new.value).ok_or("the server has no word for its style")?;
        let made = self.editor.set(&self.path(&field.path), &literal)?;
        let (mut entry, earlier) =
            (Entry::new(field, new, literal.text()), self.take_entry(&field.name));
        let depth = made.depth.saturating_sub(self.within.len());
        match earlier {
            // Keep the old text from our first write, as that is what an undo restores.
            Some(earlier) if earlier.state == State::Ours => {
                entry = Entry { written: entry.written, wrote: entry.wrote, ..earlier };
            }
            _ if depth < field.path.len() => {
                let path = Path(field.path[..depth].to_vec()).to_string();
                entry.made = Some(Container { path, old_text: made.old }.into());
            }
            earlier => {
                entry.made = earlier.and_then(|earlier| earlier.made);
                // A slot of a list that was made a moment ago held nothing before.
                if held.is_some() || field.path.list().is_none() || !self.has_made_above(field) {
                    (entry.was, entry.old_text) =
                        (held.map(Value::plain), made.old.map(Into::into));
                }
            }
        }
        self.locked.entries.push(entry);
        Ok(())
    }

    fn has_made_above(&self, field: &Field) -> bool {
        let mut made = self.locked.entries.iter().filter_map(|entry| entry.made.as_ref());
        made.any(|made| field.path_text.starts_with(&made.path))
    }

    /// Values that came with a new list or a template are ours too, and no evidence.
    fn adopt(&mut self, was_there: impl Fn(usize) -> bool) {
        let mut found = Vec::new();
        self.editor.look(|_, record| {
            for (at, field) in self.part.fields.iter().enumerate() {
                if was_there(at)
                    || field.stat == Stat::CombatLevel
                    || self.locked.entry(&field.name).is_some()
                {
                    continue;
                }
                if let Some((text, _)) = record.text_at(&self.path(&field.path))
                    && let Ok(Some(value)) = field.read(text)
                    && !field.is_unset(value)
                {
                    found.push(Entry::new(
                        field,
                        &Written::new(value, Kind::Guess, Source::Estimate),
                        text,
                    ));
                }
            }
            Some(())
        });
        self.locked.entries.append(&mut found);
    }

    /// Takes values back by the lock's own paths and texts, and then the tables and lists that
    /// were made for them.
    fn take_back(&mut self, names: &[&Arc<str>]) -> Outcome<()> {
        let mut made = Vec::new();
        for name in names {
            let Some(entry) = self.take_entry(name) else { continue };
            let Some(wrote) = entry.wrote else { continue };
            let path = self.path(&Path::try_from(wrote.path.to_string())?);
            match entry.old_text {
                Some(text) => drop(self.editor.set(&path, &Literal::Verbatim(text.into()))?),
                None => self.editor.remove(&path)?,
            }
            made.extend(entry.made);
        }
        for entry in self.locked.entries.iter_mut().filter(|entry| entry.state == State::Deleted) {
            made.extend(entry.made.take_if(|_| !names.is_empty()));
        }
        self.locked.entries.retain(|entry| entry.state != State::Deleted || entry.made.is_some());
        made.sort_by_key(|made| std::cmp::Reverse(made.path.len()));
        for made in made {
            let path = self.path(&Path::try_from(made.path.clone())?);
            let is_inside = |entry: &&mut Entry| {
                entry.made.is_none()
                    && entry.state == State::Ours
                    && entry.wrote.as_ref().is_some_and(|wrote| wrote.path.starts_with(&made.path))
            };
            // The table stays while it holds other values of ours, so one of those now records that we made it.
            if let Some(heir) = self.locked.entries.iter_mut().find(is_inside) {
                heir.made = Some(made);
            } else if self.editor.is_as_made(&path, made.old_text.as_deref()) {
                match made.old_text {
                    Some(old) => drop(self.editor.set(&path, &Literal::Verbatim(old))?),
                    None => self.editor.remove(&path)?,
                }
            }
        }
        Ok(())
    }

    fn set_ids(&mut self, ids: &[u32]) -> Outcome<Made> {
        let ids: Vec<String> = ids.iter().map(u32::to_string).collect();
        self.editor.set(&self.part.id, &Literal::Verbatim(format!("[{}]", ids.join(", "))))
    }
}

impl Plan {
    fn draft<'a>(
        &self,
        part: &'a Part,
        within: &'a Path,
        bytes: Vec<u8>,
        newline: &'static str,
        locked: Locked,
    ) -> Draft<'a> {
        Draft {
            editor: Editor { syntax: &part.syntax, arrays: &part.arrays, newline, bytes },
            part,
            within,
            locked,
        }
    }

    /// A record's ids as its file will have them.
    pub(super) fn ids_after(&self, record: RecordId) -> Vec<u32> {
        let (decision, locked) = (self.decision(record), self.survey.ledger.locked(record));
        let mut ids = self.tree()[record].written_ids.clone();
        ids.retain(|id| !decision.gives.contains(id));
        if let Some(earlier) = locked.history.as_ref().and_then(|history| history.ids.as_ref()) {
            let listed = |id: &u32| {
                earlier.split(|c: char| !c.is_ascii_digit()).any(|own| own == id.to_string())
            };
            ids.extend(decision.regains.iter().copied().filter(listed));
        }
        ids
    }

    fn move_ids(&self, record: RecordId, draft: &mut Draft<'_>) -> Outcome<()> {
        let (decision, ids) = (self.decision(record), self.ids_after(record));
        let mut history = draft.locked.history.take().map(|history| *history).unwrap_or_default();
        history.gave.retain(|id| !decision.regains.contains(id));
        history.gave.extend(&decision.gives);
        history.gave.sort_unstable();
        if ids != self.tree()[record].written_ids {
            let sorted = |mut ids: Vec<u32>| {
                ids.sort_unstable();
                ids
            };
            let numbers = |text: &str| {
                text.split(|c: char| !c.is_ascii_digit()).filter_map(|id| id.parse().ok()).collect()
            };
            match history.ids.take() {
                Some(earlier) if sorted(numbers(&earlier)) == sorted(ids.clone()) => {
                    draft.editor.set(&draft.part.id, &Literal::Verbatim(earlier))?;
                }
                earlier => {
                    let replaced = draft.set_ids(&ids)?;
                    history.ids = earlier.or(replaced.old);
                }
            }
        }
        draft.locked.history =
            (history.added.is_some() || !history.gave.is_empty()).then(|| history.into());
        Ok(())
    }

    /// Applies a record's decision to `bytes`, which is its text, or that of the record around it.
    pub(super) fn edit_record(
        &self,
        record: RecordId,
        bytes: Vec<u8>,
        newline: &'static str,
    ) -> Outcome<(Vec<u8>, Locked)> {
        let (tree, ledger, decision) = (self.tree(), &self.survey.ledger, self.decision(record));
        let mut draft = self.draft(
            tree.part_of(record),
            &tree[record].within,
            bytes,
            newline,
            ledger.locked(record).clone(),
        );
        let mut taken_back: Vec<&Arc<str>> = decision.unmapped.iter().collect();
        for Step { field, new, .. } in &decision.steps {
            match new {
                Some(new) => {
                    draft.write(tree.field(record, *field), new, tree[record].value(*field))?
                }
                None => taken_back.push(&tree.field(record, *field).name),
            }
        }
        if decision
            .steps
            .iter()
            .any(|step| step.new.is_some() && tree[record].cell(step.field).is_none())
        {
            draft.adopt(|at| tree[record].cells.iter().any(|cell| usize::from(cell.field.0) == at));
        }
        draft.take_back(&taken_back)?;
        if !(decision.gives.is_empty() && decision.regains.is_empty()) {
            self.move_ids(record, &mut draft)?;
        }
        if let (true, Some(history)) = (ledger.is_as_added(record), &mut draft.locked.history) {
            history.added = Some(checksum(&draft.editor.bytes));
        }
        Ok((draft.editor.bytes, draft.locked))
    }

    /// The text of a new record, and the key that goes before it in a table of records by id.
    pub(super) fn new_record(
        &self,
        addition: &Addition,
        newline: &'static str,
    ) -> Outcome<(Vec<u8>, Locked)> {
        let (tree, row, within) = (self.tree(), &self.wanted[addition.row.0].row, Path::default());
        let part = &tree.server().parts[addition.part];
        let template = part.template.as_ref().ok_or("the mapping has no template")?;
        let number = |stat| row.stats.whole(stat).unwrap_or(1).to_string();
        let text = template
            .text
            .trim_end()
            .replace("\r\n", "\n")
            .replace('\n', newline)
            .replace("{id}", &addition.id.to_string())
            .replace("{label}", &label(row))
            .replace("{combat_level}", &number(Stat::CombatLevel))
            .replace("{size}", &number(Stat::Size))
            .replace("{name}", &part.syntax.escape(row.name.as_deref().unwrap_or_default()));
        let mut draft = self.draft(part, &within, text.into_bytes(), newline, Locked::default());
        if let Some(shared) = addition.split_from {
            draft.editor.bytes = tree.text_of(shared).to_vec();
            draft.set_ids(&[addition.id])?;
            if let Some(names) = &part.names {
                draft.editor.remove(names)?;
            }
        }
        for (at, text) in &addition.borrowed {
            if let Some(path) =
                template.borrow.iter().chain(template.borrow_by_name.iter()).nth(*at)
            {
                draft.editor.set(path, &Literal::Verbatim(text.clone()))?;
            }
        }
        for step in &addition.decision.steps {
            if let Some(new) = &step.new {
                draft.write(&part.fields[usize::from(step.field.0)], new, None)?;
            }
        }
        draft.adopt(|_| false);
        // An undo removes the whole record, so no old values need to be kept.
        for entry in &mut draft.locked.entries {
            (entry.old_text, entry.made) = (None, None);
            // A value that a person changed by hand is still theirs in the copy.
            let mut fields = part.fields_with_ids().filter(|(_, field)| field.name == entry.field);
            let reason = fields.find_map(|(id, _)| addition.decision.reason(id));
            if matches!(reason, Some(Reason::Edited | Reason::EditedSinceCorrection)) {
                entry.state = State::Edited;
            }
        }
        draft.locked.history = Some(
            History { added: Some(checksum(&draft.editor.bytes)), ..History::default() }.into(),
        );
        Ok((draft.editor.bytes, draft.locked))
    }
}
