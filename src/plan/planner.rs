//! Deciding which values each of a server's records gets.

use std::collections::HashSet;

use super::wanted::{Wanted, stored};
use crate::reconcile::matching::Index;
use crate::report::{Report, listed};
use crate::servers::{Change, Field, Record, Server, lineage, parents};
use crate::stats::{Row, Stat, Value};

pub(super) struct Planner<'a> {
    pub server: &'a dyn Server,
    pub rows: &'a [Row],
    pub wanted: &'a [Wanted<'a>],
    /// For each row, whether the filters let it through.
    pub selected: &'a [bool],
    pub overwrite: bool,
}

/// A record, with the fields of its file.
pub(super) type Entry<'a> = (&'a Record, &'static [Field]);

impl Planner<'_> {
    /// The rows that each record serves.
    pub fn served(&self, entries: &[Entry<'_>], report: &mut Report) -> Vec<Vec<usize>> {
        let index = Index::new(self.rows, None);
        let claimed: HashSet<u32> =
            entries.iter().flat_map(|(record, _)| record.fact.ids.iter().copied()).collect();
        let serve = |(record, _): &Entry<'_>| {
            let fact = &record.fact;
            let mut rows: Vec<usize> = index
                .find_by_id(fact)
                .iter()
                .flat_map(|group| index.rows_of(*group))
                .copied()
                .collect();
            if rows.is_empty()
                && let Some(other) = index.owner_of_id(fact)
            {
                report.warn(
                    "an id with another name",
                    format!(
                        "{}: {} is left alone, as the table has {other}",
                        fact.place,
                        fact.row()
                    ),
                );
            }
            if fact.ids.is_empty() || fact.covers_namesakes {
                // A record that gives an NPC's id takes it from one that gives its name.
                let is_free =
                    |row: &&usize| self.rows[**row].id.is_none_or(|id| !claimed.contains(&id));
                let groups = index.find_by_name(fact).unwrap_or_default();
                rows.extend(
                    groups.iter().flat_map(|(_, group)| index.rows_of(*group)).filter(is_free),
                );
            }
            rows
        };
        entries.iter().map(serve).collect()
    }

    /// The changes to each record. Parents are settled first, so that a clone sees what it will inherit.
    pub fn changes(
        &self,
        entries: &[Entry<'_>],
        served: &[Vec<usize>],
        report: &mut Report,
    ) -> Vec<Vec<Change>> {
        let parents = parents(&entries.iter().map(|(record, _)| *record).collect::<Vec<_>>());
        let is_selected = |at: usize| served[at].iter().any(|row| self.selected[*row]);
        // Clones that this run does not write would still inherit what it writes.
        let mut bystanders = vec![Vec::new(); entries.len()];
        for at in (0..entries.len()).filter(|at| !is_selected(*at)) {
            lineage(&parents, at).skip(1).for_each(|ancestor| bystanders[ancestor].push(at));
        }
        let mut order: Vec<usize> = (0..entries.len()).filter(|at| is_selected(*at)).collect();
        order.sort_by_key(|at| lineage(&parents, *at).count());

        let mut changes: Vec<Vec<Change>> = vec![Vec::new(); entries.len()];
        for at in order {
            let (record, fields) = entries[at];
            let own = |at: usize, field: &Field| {
                entries[at].0.fact.stats.value(field.stat).map(|value| stored(field, value))
            };
            let planned = |at: usize, field: &Field| {
                changes[at]
                    .iter()
                    .find(|change| change.field.stat == field.stat)
                    .map(|change| change.value)
            };
            let (mut found, mut disputed) = (Vec::new(), Vec::new());
            for field in fields.iter().filter(|field| record.locked != Some(field.stat)) {
                let had_value = lineage(&parents, at).any(|at| own(at, field).is_some());
                let will_have =
                    lineage(&parents, at).find_map(|at| planned(at, field).or(own(at, field)));
                let Some(change) =
                    served[at].iter().find_map(|row| self.wanted[*row].change(field))
                else {
                    continue;
                };
                if had_value && !self.overwrite {
                    continue;
                }
                let heirs = bystanders[at]
                    .iter()
                    .filter(|heir| own(**heir, field).is_none())
                    .flat_map(|heir| &served[*heir]);
                let differs = |row: &usize| {
                    self.wanted[*row].value(field).is_some_and(|value| value != change.value)
                };
                if served[at].iter().chain(heirs).any(differs) {
                    disputed.push(field.stat);
                } else if will_have != Some(change.value) {
                    found.push(change);
                }
            }
            let place = &record.fact.place;
            if !disputed.is_empty() {
                let message = format!(
                    "{place}: skipped, as it serves several NPCs that differ in {}",
                    listed(disputed)
                );
                report.warn("a record shared by different NPCs", message);
                continue;
            }
            self.refuse_overflows(&mut found, place, report);
            let has_level = |level: &Stat| {
                record.fact.stats.has(*level)
                    || found.iter().any(|change| change.field.stat == *level)
            };
            if self.server.needs_all_levels()
                && !Stat::LEVELS.iter().all(has_level)
                && found.iter().any(|change| change.field.stat.is_level())
            {
                report.warn(
                    "levels left out",
                    format!("{place}: no levels are written, as the server needs all five"),
                );
                found.retain(|change| !change.field.stat.is_level());
            }
            changes[at] = found;
        }
        changes
    }

    /// The values of a new record for a row, unless one of them is refused: a 0 would take its place.
    pub fn new_record(
        &self,
        row: usize,
        fields: &'static [Field],
        report: &mut Report,
    ) -> Vec<Change> {
        let mut changes: Vec<_> =
            fields.iter().filter_map(|field| self.wanted[row].change(field)).collect();
        let (row, count) = (&self.rows[row], changes.len());
        self.refuse_overflows(&mut changes, row, report);
        if count > 0 && row.id > Some(self.server.max_id()) {
            report.damage(
                TOO_LARGE,
                format!("{row}: refused, as the server's ids end at {}", self.server.max_id()),
            );
            changes.clear();
        }
        if changes.len() < count { Vec::new() } else { changes }
    }

    fn refuse_overflows(
        &self,
        changes: &mut Vec<Change>,
        place: &dyn std::fmt::Display,
        report: &mut Report,
    ) {
        changes.retain(|Change { field, value, .. }| {
            let Value::Number(number) = value else { return true };
            let (number, range) = (field.scale.write(*number), &field.range);
            if !range.contains(&number) {
                let message = format!(
                    "{place}: {} {number} is refused, as the server's field holds {} to {}",
                    field.stat,
                    range.start(),
                    range.end()
                );
                report.damage(TOO_LARGE, message);
            }
            range.contains(&number)
        });
    }
}

const TOO_LARGE: &str = "a value too large for its field";
