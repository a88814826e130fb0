//! One record's text while it is edited, with what the lock must say of it.

use std::sync::Arc;

use super::rewrite::Purpose;
use crate::lock::{Container, Entry, Locked, Source, State, Written};
use npcstat_core::stats::{Kind, Stat};
use npcstat_servers::syntax::{self, Editor, Literal, Path};
use npcstat_servers::{Field, FieldId, Part};

/// The error says why a record cannot be edited.
pub(super) type Edited<T> = Result<T, String>;

pub(super) struct Draft<'a> {
    pub editor: Editor<'a>,
    pub part: &'a Part,
    /// The way to the record, from the one whose text the editor has.
    pub within: &'a [syntax::Step],
    pub locked: Locked,
}

impl<'a> Draft<'a> {
    pub fn new(part: &'a Part, bytes: Vec<u8>, newline: &'static str) -> Self {
        let editor = Editor { syntax: &part.syntax, arrays: &part.arrays, newline, bytes };
        Self { editor, part, within: &[], locked: Locked::default() }
    }

    fn path(&self, path: &[syntax::Step]) -> Path {
        Path([self.within, path].concat())
    }

    /// The text that each field has now, in the order of the fields.
    fn texts(&self) -> Vec<Option<String>> {
        let texts = self.editor.look(|_, record| {
            let record = record.get(self.within)?;
            let text = |field: &Field| Some(record.text_at(&field.path)?.0.to_owned());
            Some(self.part.fields.iter().map(text).collect())
        });
        texts.unwrap_or_else(|| vec![None; self.part.fields.len()])
    }

    /// `was_there` says that the record had a value in this field before any of this run's writes.
    fn write(&mut self, field: &Field, new: &Written, was_there: bool) -> Edited<()> {
        let literal =
            match field.literal(new.value).ok_or("the server has no word for its style")? {
                Literal::Bare(number) if self.part.quoted && field.path.list().is_none() => {
                    Literal::Word(number)
                }
                literal => literal,
            };
        let made = self.editor.set(&self.path(&field.path), &literal)?;
        let mut entry = Entry::new(field, new, literal.text());
        let depth = made.depth.saturating_sub(self.within.len());
        match self.locked.take_entry(&field.name) {
            Some(earlier) if earlier.state != State::Deleted => {
                // The old text stays that of our first write, as it is what an undo restores.
                let edit = if earlier.state == State::Edited {
                    made.old.map(Into::into)
                } else {
                    earlier.edit
                };
                (entry.old_text, entry.made, entry.edit) = (earlier.old_text, earlier.made, edit);
            }
            _ if depth < field.path.len() => {
                let path = Path(field.path[..depth].to_vec()).to_string();
                entry.made = Some(Container { path, old_text: made.old }.into());
            }
            deleted => {
                // A slot of a list that we made a moment ago held nothing before.
                let mut containers =
                    self.locked.entries.iter().filter_map(|entry| entry.made.as_ref());
                let is_in_ours = containers.any(|made| field.path_text.starts_with(&made.path));
                if was_there || field.path.list().is_none() || !is_in_ours {
                    entry.old_text = made.old.map(Into::into);
                }
                entry.made = deleted.and_then(|deleted| deleted.made);
            }
        }
        self.locked.entries.push(entry);
        Ok(())
    }

    /// The values that come with a new list, or with a whole new record, count as ours too.
    pub fn write_all(&mut self, writes: &[(FieldId, Written)], is_new_record: bool) -> Edited<()> {
        if writes.is_empty() {
            return Ok(());
        }
        let before = if is_new_record { vec![None; self.part.fields.len()] } else { self.texts() };
        let mut has_added = is_new_record;
        for (id, new) in writes {
            let at = usize::from(id.0);
            self.write(&self.part.fields[at], new, before[at].is_some())?;
            has_added |= before[at].is_none();
        }
        let after = if has_added { self.texts() } else { Vec::new() };
        for ((field, before), after) in self.part.fields.iter().zip(before).zip(after) {
            if let (None, Some(text), None) = (before, after, self.locked.entry(&field.name))
                && let Ok(Some(value)) = field.read(&text)
                && !field.is_unset(value)
                && field.stat != Stat::CombatLevel
                && !field.stat.is_trait()
            {
                let default = Written::new(value, Kind::Guess, Source::Estimate);
                self.locked.entries.push(Entry::new(field, &default, &text));
            }
        }
        Ok(())
    }

    /// Takes values back by the lock's own paths and texts, and then the tables and lists that
    /// were made for them.
    pub fn take_back(&mut self, names: &[Arc<str>], purpose: Purpose) -> Edited<()> {
        if names.is_empty() {
            return Ok(());
        }
        let mut containers = Vec::new();
        for name in names {
            let Some(mut entry) = self.locked.take_entry(name) else { continue };
            let path = self.path(&Path::try_from(entry.path.to_string())?);
            let text = if purpose == Purpose::Original {
                entry.old_text.as_deref()
            } else {
                entry.restored()
            };
            let outcome = match text {
                _ if entry.state == State::Deleted => Ok(()),
                Some(text) => self.editor.set(&path, &Literal::Verbatim(text.into())).map(drop),
                None => self.editor.remove(&path),
            };
            // A hand edit may have any shape.
            if entry.state == State::Ours {
                outcome?;
            }
            if purpose == Purpose::Sync && entry.edit.take().is_some() {
                entry.written = Written::new(entry.written.value, Kind::Guess, Source::Estimate);
                self.locked.entries.push(Entry { state: State::Edited, ..entry });
            } else {
                containers.extend(entry.made);
            }
        }
        let deleted = self.locked.entries.extract_if(.., |entry| entry.state == State::Deleted);
        containers.extend(deleted.filter_map(|entry| entry.made));

        containers.sort_by_key(|made| std::cmp::Reverse(made.path.len()));
        for made in containers {
            let path = self.path(&Path::try_from(made.path.clone())?);
            let is_inside =
                |entry: &&mut Entry| entry.made.is_none() && entry.path.starts_with(&made.path);
            // The table stays while it holds other entries, so one of those now records that we made it.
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

    /// Returns the text that the list had.
    pub fn set_ids(&mut self, ids: &[u32]) -> Edited<Option<String>> {
        let ids: Vec<String> = ids.iter().map(u32::to_string).collect();
        let list = Literal::Verbatim(format!("[{}]", ids.join(", ")));
        Ok(self.editor.set(&self.part.id, &list)?.old)
    }
}
