//! Writing a plan, and the lock that records it.

use super::{Plan, Step};
use crate::error::Result;
use crate::files::{self, Replacement, Turn};
use crate::plan::lock::{Entry, Lock};
use crate::report::{Concern, Report};
use crate::servers::tree::ServerFile;
use crate::stats::Value;

impl Plan<'_> {
    /// Returns how many files changed. One that cannot be written is reported, and stays as it was.
    pub fn write(&self, turn: &Turn, report: &mut Report) -> Result<usize> {
        let tree = self.tree;
        let encode = |(file, new): &'_ (&ServerFile, String)| -> Result<_> {
            Ok((
                tree.encode(&file.path, &file.text)?.into_owned(),
                tree.encode(&file.path, new)?.into_owned(),
            ))
        };
        let contents = self.updates.iter().map(encode).collect::<Result<Vec<_>>>()?;
        let replacements = self
            .updates
            .iter()
            .zip(&contents)
            .map(|((file, _), (old, new))| Replacement { path: &file.path, old: Some(old), new });
        let failures = files::replace_all(turn, &replacements.collect::<Vec<_>>())?;
        failures.iter().for_each(|error| {
            report.add(Concern::Unwritten, format!("{error}; the file is as it was"))
        });
        Ok(self.updates.len() - failures.len())
    }

    /// The lock for the time in which some files are written and others are not.
    fn pending(&self, mut lock: Lock) -> Lock {
        let entry = |step: &Step<'_>, was, replacing| {
            (step.change.field.stat, Entry { value: step.change.value.plain(), was, replacing })
        };
        for (at, record) in
            self.tree.records.iter().enumerate().filter(|(at, _)| !self.tree.file_of(*at).is_faulty)
        {
            let section =
                lock.sections.entry(self.tree.section(self.tree.file_of(at).part)).or_default();
            let ((ours, before), mut entries) =
                (&self.ownership[at], section.remove(&record.key).unwrap_or_default());
            let own = |stat| {
                record.fact.stats.value(stat).filter(|_| ours.contains(stat)).map(Value::plain)
            };
            // An edit under a comment of ours is told from a guess only by its entry.
            entries.retain(|stat, _| record.marked.contains(*stat));
            entries.extend(ours.iter().filter_map(|stat| {
                Some((stat, Entry { value: own(stat)?, was: before.value(stat), replacing: None }))
            }));
            let steps = self.decisions[at].steps.iter();
            entries.extend(steps.map(|step| {
                entry(
                    step,
                    before.value(step.change.field.stat).map(Value::plain),
                    own(step.change.field.stat),
                )
            }));
            section.extend((!entries.is_empty()).then(|| (record.key.clone(), entries)));
        }
        for addition in &self.additions {
            let entries = addition.steps.iter().map(|step| entry(step, None, None)).collect();
            lock.sections
                .entry(self.tree.section(addition.part))
                .or_default()
                .insert(addition.id.to_string(), entries);
        }
        lock
    }

    /// The lock comes first, and owns both the old and the new of each value of ours. So wherever
    /// the run is cut short, the next one takes none of ours for a person's.
    pub fn write_with_lock(&self, lock: Lock, turn: &Turn, report: &mut Report) -> Result<usize> {
        let mut lock = self.pending(lock);
        let save = |lock: &mut Lock| -> Result<()> {
            let text = lock.to_text();
            // Version control may have changed its line ends.
            if lock.text.as_ref().is_none_or(|old| !old.lines().eq(text.lines())) {
                let old = lock.text.as_deref().map(str::as_bytes);
                let mut failures = files::replace_all(
                    turn,
                    &[Replacement { path: &lock.path, old, new: text.as_bytes() }],
                )?;
                failures.pop().map_or(Ok(()), Err)?;
                lock.text = Some(text);
            }
            Ok(())
        };
        save(&mut lock)?;
        let changed = self.write(turn, report)?;
        if changed == self.updates.len() {
            let entries = lock
                .sections
                .values_mut()
                .flat_map(|section| section.values_mut())
                .flat_map(|record| record.values_mut());
            entries.for_each(|entry| entry.replacing = None);
            save(&mut lock)?;
        }
        Ok(changed)
    }
}
