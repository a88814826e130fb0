//! Deciding which values each of a server's records gets.

use std::fmt::Display;

use super::wanted::Wanted;
use super::{Action, Mode, Step};
use crate::reconcile::filler::Vetted;
use crate::report::{Concern, Report, listed};
use crate::servers::tree::Tree;
use crate::servers::{Change, Field, Record};
use crate::stats::{Kind, Stat, StatSet, Stats, Value};

/// Whose a record's value is.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// It is absent, a placeholder or filler.
    Gap,
    /// It came with filler, and goes when that does.
    Companion,
    /// A level of 1 that is probably a placeholder.
    One,
    Ours,
    Persons,
}

pub(super) struct Planner<'a, 'b> {
    pub tree: &'a Tree,
    pub wanted: &'a [Wanted<'a>],
    pub served: &'b [Vec<usize>],
    pub vetted: Vec<Vetted>,
    pub ownership: &'b [(StatSet, Stats)],
    pub mode: Mode,
}

/// What becomes of one record.
#[derive(Clone, Default)]
pub(crate) struct Decision<'a> {
    pub steps: Vec<Step<'a>>,
    /// The row that speaks for it.
    pub row: Option<usize>,
    /// How many of its values are a person's, and stay.
    pub kept: usize,
    /// It has a set of levels that are placeholders, and stay.
    pub keeps_placeholders: bool,
}

impl<'a> Planner<'a, '_> {
    fn held(&self, at: usize, field: &Field) -> Option<Value> {
        self.tree.records[at].fact.stats.value(field.stat).map(|value| field.stored(value))
    }

    fn standing(&self, at: usize, field: &Field) -> Standing {
        let (stat, vetted) = (field.stat, self.vetted[at]);
        match self.tree.lineage(at).find(|at| self.held(*at, field).is_some()) {
            None => Standing::Gap,
            Some(holder) if self.ownership[holder].0.contains(stat) => Standing::Ours,
            Some(_) if vetted.gaps.contains(stat) => Standing::Gap,
            Some(_) if vetted.companions.contains(stat) => Standing::Companion,
            Some(_) if vetted.ones.contains(stat) => Standing::One,
            Some(_) => Standing::Persons,
        }
    }

    /// What writing over a value would be, if that is allowed.
    fn action(&self, standing: Standing, kind: Kind, is_overruled: bool) -> Option<Action> {
        let overwrites = self.mode == Mode::Export { overwrite: true };
        match standing {
            Standing::Gap | Standing::Companion => Some(Action::Fill),
            _ if kind == Kind::Correction => Some(Action::Correct),
            Standing::Ours => (overwrites || self.mode == Mode::Sync).then_some(Action::Refresh),
            _ if is_overruled => Some(Action::Correct),
            Standing::One => (overwrites || self.mode == Mode::Sync).then_some(Action::Fill),
            Standing::Persons => (overwrites && kind != Kind::Guess).then_some(Action::Overwrite),
        }
    }

    /// What a row wants in a field, and which of its stats that is.
    fn offer(
        &self,
        record: Option<&Record>,
        field: &'a Field,
        row: usize,
    ) -> Option<(Change<'a>, Stat)> {
        let wanted = &self.wanted[row];
        let stat = self.tree.server.feed(record, field, wanted.stats())?;
        let change = wanted.change(field, stat, self.mode != Mode::Sync)?;
        let has_word = |styles| field.words.word(styles).is_some() || field.default.is_some();
        (!matches!(change.value, Value::Styles(styles) if !has_word(styles)))
            .then_some((change, stat))
    }

    /// Whether another row that would get the same value must not. Guesses for one monster may differ.
    fn objects(&self, record: &Record, step: &Step<'a>, kind: Kind, other: usize) -> bool {
        let Some((change, stat)) = self.offer(Some(record), step.change.field, other) else {
            return false;
        };
        let (other, level) = (&self.wanted[other], self.wanted[step.row].row.combat_level());
        let yields = other.kind(stat) < kind || other.kind(stat) == Kind::Guess;
        change.value.plain() != step.change.value.plain()
            && !(yields && other.row.combat_level() == level)
    }

    fn is_noise(&self, change: &Change<'_>, will_have: Option<Value>, is_cached: bool) -> bool {
        let field = change.field;
        let is_spelled =
            matches!(change.value, Value::Styles(styles) if field.words.word(styles).is_some());
        let default = field.default.filter(|_| !is_spelled);
        will_have.or(default) == Some(change.value.plain())
            || will_have.is_none() && field.is_in_cache && is_cached
    }

    /// `heirs` are clones that this run does not write, and that would inherit what it does.
    fn decide(
        &self,
        at: usize,
        heirs: &[usize],
        earlier: &[Decision<'a>],
        report: &mut Report,
    ) -> Decision<'a> {
        let (tree, record) = (self.tree, &self.tree.records[at]);
        let mut rows: Vec<usize> =
            self.served[at].iter().copied().filter(|row| self.wanted[*row].is_selected).collect();
        rows.sort_by_key(|row| {
            (self.wanted[*row].overruled().is_empty(), self.wanted[*row].grade())
        });
        let mut decision = Decision { row: rows.first().copied(), ..Decision::default() };
        let overruled =
            rows.iter().fold(StatSet::default(), |all, row| all | self.wanted[*row].overruled());
        let keeps_set = self.mode == Mode::Sync
            && tree.server.about().has_level_sets
            && !overruled.meets(StatSet::LEVELS);
        let (mut disputed, mut companions) = (Vec::new(), StatSet::default());
        for field in tree
            .part_of(at)
            .fields
            .iter()
            .filter(|field| field.is_written && !record.locked.contains(field.stat))
        {
            let planned = |at: usize| {
                let step =
                    earlier[at].steps.iter().find(|step| step.change.field.stat == field.stat);
                step.map(|step| step.change.value.plain())
            };
            let will_have = tree.lineage(at).find_map(|at| planned(at).or(self.held(at, field)));
            let has = tree.lineage(at).find_map(|at| self.held(at, field));
            let mut standing = self.standing(at, field);
            if keeps_set
                && field.stat.is_level()
                && has.is_some()
                && matches!(standing, Standing::Gap | Standing::One)
            {
                (standing, decision.keeps_placeholders) = (Standing::Persons, true);
            }
            let offers =
                rows.iter().filter_map(|row| Some((self.offer(Some(record), field, *row)?, *row)));
            let offer = offers
                .min_by_key(|((_, stat), row)| std::cmp::Reverse(self.wanted[*row].kind(*stat)));
            let action = offer.as_ref().and_then(|((_, stat), row)| {
                let kind = self.wanted[*row].kind(*stat);
                let is_implied =
                    kind == Kind::Guess && has.is_none() && record.implied.contains(field.stat);
                // A clone holds on to its own value when that of its parent changes.
                let is_orphaned = will_have != has && kind != Kind::Guess;
                let action =
                    self.action(standing, kind, self.wanted[*row].overruled().contains(*stat));
                action.or(is_orphaned.then_some(Action::Refresh)).filter(|_| !is_implied)
            });
            let (Some(((change, stat), row)), Some(action)) = (offer, action) else {
                decision.kept += usize::from(standing == Standing::Persons);
                continue;
            };
            let (kind, step) =
                (self.wanted[row].kind(stat), Step { change, action, row, old: has });
            let inherits = |heir: &&usize| self.held(**heir, field).is_none();
            let others = self.served[at]
                .iter()
                .chain(heirs.iter().filter(inherits).flat_map(|heir| &self.served[*heir]));
            if others.into_iter().any(|other| self.objects(record, &step, kind, *other)) {
                disputed.push(field.stat);
            } else if !self.is_noise(
                &step.change,
                will_have,
                self.wanted[row].cached.contains(stat),
            ) {
                companions |= StatSet::from_iter(
                    (standing == Standing::Companion && kind == Kind::Guess).then_some(field.stat),
                );
                decision.steps.push(step);
            }
        }
        let (place, steps) = (&record.fact.place, &mut decision.steps);
        if !disputed.is_empty() {
            let message = format!(
                "{place}: skipped, as it serves several NPCs that differ in {}; give each its own record",
                listed(disputed)
            );
            report.add(Concern::SharedRecord, message);
            steps.retain(|step| overruled.contains(step.change.field.stat));
        }
        steps.retain(|step| fits(&step.change, place, report));
        let changed = |steps: &[Step<'_>]| {
            steps.iter().map(|step| step.change.field.stat).collect::<StatSet>()
        };
        if tree.server.about().has_level_sets
            && changed(steps).meets(StatSet::LEVELS)
            && !(record.fact.stats.keys() | changed(steps)).covers(StatSet::LEVELS)
        {
            report.add(
                Concern::Levels,
                format!("{place}: no levels are written, as the server needs all five"),
            );
            steps.retain(|step| !step.change.field.stat.is_level());
        }
        // A guessed style is worth writing only so that it goes with the levels.
        if !(changed(steps) | self.ownership[at].0).meets(StatSet::LEVELS) {
            steps.retain(|step| !companions.contains(step.change.field.stat));
        }
        decision
    }

    /// Parents are settled first, so that a clone sees what it will inherit.
    pub fn decisions(
        &self,
        is_open: impl Fn(usize) -> bool,
        report: &mut Report,
    ) -> Vec<Decision<'a>> {
        let count = self.tree.records.len();
        let is_selected = |at: &usize| {
            is_open(*at) && self.served[*at].iter().any(|row| self.wanted[*row].is_selected)
        };
        let (mut order, bystanders): (Vec<usize>, Vec<usize>) = (0..count).partition(is_selected);
        let (mut heirs, mut decisions) =
            (vec![Vec::new(); count], vec![Decision::default(); count]);
        for at in bystanders {
            let fields = self.tree.part_of(at).fields.iter().filter(|field| field.is_written);
            decisions[at].kept =
                fields.filter(|field| self.standing(at, field) == Standing::Persons).count();
            decisions[at].row = self.served[at].first().copied();
            self.tree.lineage(at).skip(1).for_each(|ancestor| heirs[ancestor].push(at));
        }
        order.sort_by_cached_key(|at| self.tree.lineage(*at).count());
        for at in order {
            decisions[at] = self.decide(at, &heirs[at], &decisions, report);
        }
        decisions
    }

    /// The values of a new record for a row, unless one of them is refused: a 0 would take its place.
    pub fn new_record(
        &self,
        row: usize,
        fields: &'a [Field],
        report: &mut Report,
    ) -> Vec<Step<'a>> {
        let offers = fields
            .iter()
            .filter(|field| field.is_written)
            .filter_map(|field| self.offer(None, field, row));
        let steps: Vec<_> = offers
            .map(|(change, _)| Step { change, action: Action::Fill, row, old: None })
            .collect();
        let (row, max_id) = (&self.wanted[row].row, self.tree.server.about().max_id);
        if !steps.is_empty() && row.id > Some(max_id) {
            report.add(
                Concern::Unwritten,
                format!("{row}: refused, as the server's ids end at {max_id}"),
            );
            return Vec::new();
        }
        if steps.iter().all(|step| fits(&step.change, row, report)) { steps } else { Vec::new() }
    }
}

fn fits(
    Change { field, value, .. }: &Change<'_>,
    place: &dyn Display,
    report: &mut Report,
) -> bool {
    let too_large = value
        .number()
        .map(|value| field.number(value))
        .filter(|number| !field.range.contains(number));
    if let Some(number) = too_large {
        let (stat, least, most) = (field.stat, field.range.start(), field.range.end());
        report.add(
            Concern::Unwritten,
            format!(
                "{place}: {stat} {number} is refused, as the server's field holds {least} to {most}"
            ),
        );
    }
    too_large.is_none()
}
