//! Parsing a file's new text before it is written, to see that it says what was planned.

use std::ops::Range;

use super::edit::FileChange;
use super::{Decision, Plan};
use npcstat_core::error::{Error, Result};
use npcstat_core::files::view;
use npcstat_core::stats::Value;
use npcstat_servers::servers::syntax::Step;
use npcstat_servers::servers::{Field, FieldId, Part, Record, RecordId, records_in};

/// What a field must hold afterwards. `None` where any value will do.
fn planned(
    plan: &Plan,
    old: Option<RecordId>,
    decision: &Decision,
    (id, field): (FieldId, &Field),
) -> Option<Option<Value>> {
    // A list comes and goes as a whole, with a default in each slot that we did not decide.
    let is_slot = field.path.iter().any(|step| matches!(step, Step::Index(_)));
    let step = decision.steps.iter().find(|step| step.field == id);
    if let Some(new) = step.and_then(|step| step.new.as_ref()) {
        return Some(field.read(&field.spelled(new.value)?).ok().flatten());
    }
    let value = match step {
        Some(_) => {
            let entry = plan.survey.ledger.entry(old?, id)?;
            // An old text that only its syntax can read, as with a comment inside it, goes back as it was.
            if entry.old_text.is_some() && entry.was.is_none() {
                return None;
            }
            entry.was
        }
        None => plan.tree()[old?].value(id),
    };
    let takes_back =
        !decision.unmapped.is_empty() || decision.steps.iter().any(|step| step.new.is_none());
    let may_vary = is_slot && (value.is_none() || step.is_none() && takes_back);
    (!may_vary).then_some(value)
}

/// How a record as it was read back differs from the plan, if it does.
fn difference(
    plan: &Plan,
    part: &Part,
    read: &Record,
    (old, ids, decision): &(Option<RecordId>, Vec<u32>, &Decision),
) -> Option<String> {
    // Ids that come from a list of labels are not in the file.
    let has_same_ids =
        read.written_ids.len() == ids.len() && ids.iter().all(|id| read.written_ids.contains(id));
    if part.labels.is_none() && !has_same_ids {
        return Some(format!("the record on {} would have other ids", read.identity.place));
    }
    for (id, field) in part.fields_with_ids() {
        let Some(planned) = planned(plan, *old, decision, (id, field)) else { continue };
        let [read_back, planned] = [read.value(id), planned].map(|value| value.map(Value::plain));
        if read_back != planned {
            let [read_back, planned] = [read_back, planned]
                .map(|value| value.map_or("nothing".into(), |value| value.to_string()));
            return Some(format!(
                "{} at {} would read as {read_back}, and not as {planned}",
                field.path, read.identity.place
            ));
        }
    }
    None
}

impl Plan {
    /// Returns where each old record that stays lies in the new text.
    pub(super) fn read_back(
        &self,
        change: &FileChange<'_>,
    ) -> Result<Vec<(RecordId, Range<usize>)>> {
        let (tree, Some(new), Some(part)) = (self.tree(), &change.new, change.part) else {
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
        let old = change.file.into_iter().flat_map(|file| tree[file].records.clone()).map(RecordId);
        let mut expected = Vec::new();
        for record in old.filter(|record| !self.decision(*record).is_removed) {
            expected.push((Some(record), self.ids_after(record), self.decision(record)));
        }
        for (addition, _) in &change.added {
            expected.push((None, vec![addition.id], &addition.decision));
        }
        if records.len() != expected.len() {
            return Err(refusal(format!(
                "it would have {} records, and not {}",
                records.len(),
                expected.len()
            )));
        }
        let mut spans = Vec::new();
        for (read, expected) in records.iter().zip(&expected) {
            if let Some(why) = difference(self, part, read, expected) {
                return Err(refusal(why));
            }
            spans.extend(expected.0.map(|record| (record, read.span.clone())));
        }
        Ok(spans)
    }
}
