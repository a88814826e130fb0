//! Editing a record that is in the files already.

use super::draft::{Draft, Edited};
use super::rewrite::Rewrite;
use crate::lock::{Locked, checksum};
use npcstat_servers::RecordId;
use npcstat_servers::syntax::Literal;

fn numbers_in(text: &str) -> Vec<u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|id| id.parse().ok()).collect()
}

impl Rewrite {
    /// A record's ids as its file will have them. One that comes back takes its old place.
    pub(super) fn ids_after(&self, record: RecordId) -> Vec<u32> {
        let (edit, history) = (&self.records[record.0], &self.ledger.locked(record).history);
        let mut ids = self.ledger.tree[record].written_ids.clone();
        ids.retain(|id| !edit.gives.contains(id));
        if let Some(text) = history.as_ref().and_then(|history| history.ids.as_ref())
            && !edit.regains.is_empty()
        {
            let original = numbers_in(text);
            ids.extend(original.iter().filter(|id| edit.regains.contains(id)));
            ids.sort_by_key(|id| original.iter().position(|own| own == id).unwrap_or(usize::MAX));
        }
        ids
    }

    fn move_ids(&self, record: RecordId, draft: &mut Draft<'_>) -> Edited<()> {
        let (edit, ids) = (&self.records[record.0], self.ids_after(record));
        let mut history = draft.locked.history.take().unwrap_or_default();
        history.gave.retain(|id| !edit.regains.contains(id));
        history.gave.extend(&edit.gives);
        history.gave.sort_unstable();
        if ids != self.ledger.tree[record].written_ids {
            match history.ids.take() {
                Some(original) if numbers_in(&original) == ids => {
                    draft.editor.set(&draft.part.id, &Literal::Verbatim(original))?;
                }
                original => history.ids = original.or(draft.set_ids(&ids)?),
            }
        }
        draft.locked.history =
            (history.added.is_some() || !history.gave.is_empty()).then_some(history);
        Ok(())
    }

    /// `bytes` is the record's text, or that of the record around it.
    pub(super) fn edit_record(
        &self,
        record: RecordId,
        bytes: Vec<u8>,
        newline: &'static str,
    ) -> Edited<(Vec<u8>, Locked)> {
        let (tree, edit) = (&self.ledger.tree, &self.records[record.0]);
        let mut draft = Draft::new(tree.part_of(record), bytes, newline);
        (draft.within, draft.locked) = (&tree[record].within, self.locked(record).clone());
        draft.take_back(&edit.take_back, self.purpose)?;
        draft.write_all(&edit.writes, false)?;
        if !(edit.gives.is_empty() && edit.regains.is_empty()) {
            self.move_ids(record, &mut draft)?;
        }
        if let (true, Some(history)) = (self.ledger.is_as_added(record), &mut draft.locked.history)
        {
            history.added = Some(checksum(&draft.editor.bytes));
        }
        Ok((draft.editor.bytes, draft.locked))
    }
}
