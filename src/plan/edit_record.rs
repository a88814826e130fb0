//! One record's new text, and what the lock must say of it.

use super::ledger::checksum;
use super::lock::{Entry, History, Locked, Restore, State, Written};
use super::{Addition, Plan, Step};
use crate::servers::syntax::{self, Editor, Literal, Made, Path};
use crate::servers::{Field, Part, RecordId};
use crate::stats::{Kind, Row, Stat, Value};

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

fn plain(written: &Written) -> Written {
    Written { value: written.value.plain(), ..written.clone() }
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

    /// What it takes to get back to the text that a first write replaced.
    fn restore(&self, field: &Field, was: Option<Value>, made: Made) -> Option<Box<Restore>> {
        let depth = made.depth.saturating_sub(self.within.len());
        if depth < field.path.len() {
            return Some(
                Restore {
                    made: Some(Path(field.path[..depth].to_vec()).to_string()),
                    text: made.old,
                }
                .into(),
            );
        }
        let usual = was
            .and_then(|was| self.literal(field, was.plain()))
            .map(|literal| self.editor.spell(&literal));
        (made.old != usual).then(|| Restore { made: None, text: made.old }.into())
    }

    fn write(&mut self, field: &Field, new: &Written, held: Option<Value>) -> Outcome<()> {
        let literal =
            self.literal(field, new.value).ok_or("the server has no word for its style")?;
        let made = self.editor.set(&self.path(&field.path), &literal)?;
        let at = self.locked.entries.iter().position(|entry| entry.field == field.name);
        match at.map(|at| self.locked.entries.swap_remove(at)) {
            Some(entry) if entry.state == State::Ours => {
                let state = State::Pending(Some(entry.written.clone().into()));
                self.locked.entries.push(Entry { written: plain(new), state, ..entry });
            }
            _ => {
                // A slot of a list that was made a moment ago held nothing before.
                let is_in_new_list = held.is_none()
                    && made.old.is_some()
                    && field.path.list().is_some()
                    && made.depth == self.within.len() + field.path.len();
                let restore = if is_in_new_list && self.has_made_above(field) {
                    None
                } else {
                    self.restore(field, held, made)
                };
                let (was, state) = (held.map(Value::plain), State::Pending(None));
                self.locked.entries.push(Entry {
                    field: field.name.clone(),
                    written: plain(new),
                    was,
                    restore,
                    state,
                });
            }
        }
        Ok(())
    }

    fn has_made_above(&self, field: &Field) -> bool {
        let path = field.path.to_string();
        self.locked
            .entries
            .iter()
            .filter_map(|entry| entry.restore.as_ref()?.made.as_ref())
            .any(|made| path.starts_with(made))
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
                    let written = Written {
                        value: value.plain(),
                        kind: Some(Kind::Guess),
                        source: None,
                        is_converted: false,
                    };
                    found.push(Entry {
                        field: field.name.clone(),
                        written,
                        was: None,
                        restore: None,
                        state: State::Pending(None),
                    });
                }
            }
            Some(())
        });
        self.locked.entries.append(&mut found);
    }

    /// Takes values back, and then the tables and lists that were made for them.
    fn take_back(&mut self, fields: &[&Field]) -> Outcome<()> {
        let mut made: Vec<(Path, Option<String>)> = Vec::new();
        for field in fields {
            let Some(at) = self.locked.entries.iter().position(|entry| entry.field == field.name)
            else {
                continue;
            };
            let entry = self.locked.entries.swap_remove(at);
            let mut restore = entry.restore.map(|restore| *restore).unwrap_or_default();
            if let Some(path) = restore.made.and_then(|path| Path::try_from(path).ok()) {
                made.push((self.path(&path), restore.text.take()));
            }
            let path = self.path(&field.path);
            match restore
                .text
                .map(Literal::Verbatim)
                .or(entry.was.and_then(|was| self.literal(field, was)))
            {
                Some(literal) => drop(self.editor.set(&path, &literal)?),
                None => self.editor.remove(&path)?,
            }
        }
        made.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
        for (path, old) in made {
            if self.editor.is_as_made(&path, old.as_deref()) {
                match old {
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
        let mut taken_back = Vec::new();
        for Step { field, new, .. } in &decision.steps {
            match new {
                Some(new) => {
                    draft.write(tree.field(record, *field), new, tree[record].value(*field))?
                }
                None => taken_back.push(tree.field(record, *field)),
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
            history.replacing = history.added.replace(checksum(&draft.editor.bytes));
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
            draft.editor.bytes = tree.file_of(shared).bytes[tree[shared].span.clone()].to_vec();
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
        for step in &addition.steps {
            if let Some(new) = &step.new {
                draft.write(&part.fields[usize::from(step.field.0)], new, None)?;
            }
        }
        draft.adopt(|_| false);
        // It goes as a whole, so no value of it needs a way back.
        for entry in &mut draft.locked.entries {
            entry.restore = None;
        }
        draft.locked.history = Some(
            History { added: Some(checksum(&draft.editor.bytes)), ..History::default() }.into(),
        );
        Ok((draft.editor.bytes, draft.locked))
    }
}
