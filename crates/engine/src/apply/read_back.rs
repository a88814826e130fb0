//! Parsing a file's new text before it is written, to see that it says what was planned.

use std::ops::Range;

use super::files::FileChange;
use super::rewrite::{NewRecord, Rewrite};
use crate::lock::value_of;
use npcstat_core::error::{Error, Result};
use npcstat_core::files::view;
use npcstat_core::stats::Value;
use npcstat_servers::syntax::Step;
use npcstat_servers::{Field, FieldId, Part, Record, RecordId, records_in};

#[derive(Clone, Copy)]
enum Expected<'a> {
    Edited(RecordId),
    /// With the record whose place it takes, if there is one.
    New(&'a NewRecord, Option<RecordId>),
}

impl Rewrite {
    /// What a field must hold afterwards. `None` where any value will do.
    fn planned(&self, expected: Expected<'_>, id: FieldId, field: &Field) -> Option<Option<Value>> {
        let record = match expected {
            Expected::Edited(record) => record,
            Expected::New(new, _) => {
                return Some(value_of(field, &new.locked.entry(&field.name)?.wrote));
            }
        };
        let edit = &self.records[record.0];
        if let Some((_, new)) = edit.writes.iter().find(|(own, _)| *own == id) {
            return Some(value_of(field, &field.spelled(new.value)?));
        }
        let is_taken_back = edit.take_back.contains(&field.name);
        let value = match self.locked(record).entry(&field.name).filter(|_| is_taken_back) {
            // An old text that only its syntax can read, as with a comment inside it, goes back as it was.
            Some(entry) if let Some(text) = entry.restored() => Some(value_of(field, text)?),
            Some(_) => None,
            None => self.ledger.tree[record].value(id),
        };
        // A list comes and goes as a whole, with a default in each slot that we did not decide.
        let is_slot = field.path.iter().any(|step| matches!(step, Step::Index(_)));
        let may_vary = is_slot && (value.is_none() || !is_taken_back && !edit.take_back.is_empty());
        (!may_vary).then_some(value)
    }

    /// How a record as it was read back differs from the plan, if it does.
    fn difference(&self, part: &Part, read: &Record, expected: Expected<'_>) -> Option<String> {
        let ids = match expected {
            Expected::Edited(record) => self.ids_after(record),
            Expected::New(new, _) => vec![new.id],
        };
        // Ids that come from a list of labels are not in the file.
        let has_same_ids = read.written_ids.len() == ids.len()
            && ids.iter().all(|id| read.written_ids.contains(id));
        if part.labels.is_empty() && !has_same_ids {
            return Some(format!("the record on {} would have other ids", read.identity.place));
        }
        for (id, field) in part.fields_with_ids() {
            let Some(planned) = self.planned(expected, id, field) else { continue };
            let values = [read.value(id), planned].map(|value| value.map(Value::plain));
            if values[0] != values[1] {
                let [read_back, planned] =
                    values.map(|value| value.map_or("nothing".into(), |value| value.to_string()));
                let place = &read.identity.place;
                return Some(format!(
                    "{} at {place} would read as {read_back}, and not as {planned}",
                    field.path
                ));
            }
        }
        None
    }

    /// Returns where each old record that stays lies in the new text.
    pub(super) fn read_back(
        &self,
        change: &FileChange<'_>,
    ) -> Result<Vec<(RecordId, Range<usize>)>> {
        let (tree, Some(new), Some(part)) = (&self.ledger.tree, &change.new, change.part) else {
            return Ok(Vec::new());
        };
        let refusal = |why: String| {
            let what = format!(
                "its new text would not read back as planned: {why}. Nothing was written; tidy that record, or put `keep` in its corrections"
            );
            Error::at(change.path.display(), what)
        };
        let part = &tree.server().parts[part];
        let records = records_in(part, &change.path, &view(new)).map_err(refusal)?;

        let mut expected = Vec::new();
        for record in
            change.file.into_iter().flat_map(|file| tree[file].records.clone()).map(RecordId)
        {
            match &self.records[record.0] {
                edit if edit.is_removed => {}
                edit if let Some(new) = &edit.replacement => {
                    expected.push(Expected::New(new, Some(record)))
                }
                _ => expected.push(Expected::Edited(record)),
            }
        }
        expected.extend(change.added.iter().map(|new| Expected::New(new, None)));
        if records.len() != expected.len() {
            return Err(refusal(format!(
                "it would have {} records, and not {}",
                records.len(),
                expected.len()
            )));
        }

        let mut spans = Vec::new();
        for (read, expected) in records.iter().zip(expected) {
            if let Some(why) = self.difference(part, read, expected) {
                return Err(refusal(why));
            }
            if let Expected::Edited(record) | Expected::New(_, Some(record)) = expected {
                spans.push((record, read.span.clone()));
            }
        }
        Ok(spans)
    }
}
