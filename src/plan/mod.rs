//! What would change in a server's own files, and applying that and nothing else.

mod apply;
pub(crate) mod lock;
mod planner;
mod serving;
mod wanted;

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;

use crate::error::Result;
use crate::reconcile::filler;
use crate::reconcile::index::Index;
use crate::report::{Concern, Report};
use crate::servers::tree::{ServerFile, Tree};
use crate::servers::{Change, Splice};
use crate::stats::{Kind, Stat, StatSet, Stats, Value};
pub(crate) use planner::Decision;
use planner::Planner;
pub(crate) use wanted::Wanted;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// With `overwrite`, a value that is no guess also replaces a person's.
    Export { overwrite: bool },
    /// What npcstat wrote earlier is refreshed.
    Sync,
}

impl Mode {
    /// The values of a record that are the table's, or are about to be. An export leaves no lock, so
    /// if they counted, what one run wrote could make a person's value look like filler to the next.
    fn vouches_for(self, held: &Stats, wanted: &Wanted<'_>) -> StatSet {
        let Self::Export { overwrite } = self else { return StatSet::default() };
        let is_vouched = |stat: &Stat| match (wanted.stats().whole(*stat), wanted.kind(*stat)) {
            (None, _) => false,
            (own, kind) => {
                own == held.whole(*stat)
                    || kind == Kind::Correction
                    || overwrite && kind != Kind::Guess
            }
        };
        held.keys().iter().filter(is_vouched).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Fill,
    Refresh,
    Correct,
    Overwrite,
}

/// One value to write.
#[derive(Clone)]
pub(crate) struct Step<'a> {
    pub change: Change<'a>,
    pub action: Action,
    /// The row that it comes from.
    pub row: usize,
    /// What the server has now.
    pub old: Option<Value>,
}

/// A record that the server lacks.
pub(crate) struct Addition<'a> {
    pub part: usize,
    pub id: u32,
    pub steps: Vec<Step<'a>>,
}

pub(crate) struct Plan<'a> {
    pub tree: &'a Tree,
    /// For each record.
    pub decisions: Vec<Decision<'a>>,
    served: Vec<Vec<usize>>,
    ownership: Vec<(StatSet, Stats)>,
    pub additions: Vec<Addition<'a>>,
    /// Each file that changes, with its new text.
    pub updates: Vec<(&'a ServerFile, String)>,
    /// Rows that no record serves, and for which none can be added.
    pub rows_without_record: usize,
    /// What the developer must know after the change.
    pub advice: BTreeSet<String>,
}

fn spliced(file: &ServerFile, mut splices: Vec<Splice>) -> String {
    let source = file.source().text;
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut new, mut done) = (file.text[..file.text.len() - source.len()].to_owned(), 0);
    for (range, text) in splices {
        new.extend([&source[done..range.start.max(done)], &text]);
        done = range.end.max(done);
    }
    new + &source[done..]
}

fn changes<'a>(steps: &[Step<'a>]) -> Vec<Change<'a>> {
    steps.iter().map(|step| step.change.clone()).collect()
}

impl<'a> Plan<'a> {
    /// Works out every update, and writes nothing.
    pub fn new(
        tree: &'a Tree,
        wanted: &'a [Wanted<'a>],
        mode: Mode,
        report: &mut Report,
    ) -> Result<Self> {
        let game = wanted.iter().find_map(|row| row.fact.game);
        let index = Index::new(wanted.iter().map(|row| &row.row), game);
        let serving = serving::serve(tree, &index, report)?;
        let ownership = tree.ownership();
        let (claims, unheard) = (tree.claims_given(&ownership), &mut Report::default());
        let vouched = claims.facts.iter().zip(&serving.rows).map(|(claim, rows)| {
            rows.iter().fold(StatSet::default(), |all, row| {
                all | mode.vouches_for(&claim.stats, &wanted[*row])
            })
        });
        let links = index.link(&claims.facts, unheard);
        let mut vetted =
            filler::vet_linked(&claims, &index, &links, &vouched.collect::<Vec<_>>(), unheard);
        vetted
            .iter_mut()
            .zip(&claims.facts)
            .for_each(|(vetted, claim)| vetted.gaps |= claim.removed);

        // Bonuses in place of ratings suit only some forks, so that file must be asked for by itself.
        let holds_ratings = |file: &ServerFile| tree.server.about().parts[file.part].holds_ratings;
        let takes_ratings = mode != Mode::Sync && tree.files.iter().all(holds_ratings);
        let is_open =
            |file: &ServerFile| !file.is_faulty && (takes_ratings || !holds_ratings(file));
        let mut advice = BTreeSet::new();
        for file in &tree.files {
            file.hazards
                .iter()
                .filter(|_| is_open(file))
                .for_each(|hazard| report.add(Concern::ServerHazard, hazard.clone()));
            advice.extend((holds_ratings(file) && !takes_ratings).then(|| {
                format!("{} holds ratings, and is left alone; for a fork that rolls with levels, export to that file by itself", file.path.display())
            }));
        }

        let planner =
            Planner { tree, wanted, served: &serving.rows, vetted, ownership: &ownership, mode };
        let decisions = planner.decisions(|at| is_open(tree.file_of(at)), report);
        let mut placed: HashSet<usize> = serving.rows.iter().flatten().copied().collect();
        let mut additions = Vec::new();
        let mut splices: Vec<Vec<Splice>> = vec![Vec::new(); tree.files.len()];
        for (file, splices) in tree
            .files
            .iter()
            .zip(&mut splices)
            .filter(|(file, _)| is_open(file) && serving.shares_ids)
        {
            let (source, records) = (file.source(), &tree.records[file.records.clone()]);
            if tree.server.append(&source, records, &[]).is_none() {
                continue;
            }
            let mut ids: HashSet<u32> =
                records.iter().flat_map(|record| record.fact.ids.iter().copied()).collect();
            let mut new = Vec::new();
            for (at, row) in wanted.iter().enumerate().filter(|(_, row)| row.is_selected) {
                let Some(id) = row.row.id.filter(|id| ids.insert(*id)) else { continue };
                let steps =
                    planner.new_record(at, &tree.server.about().parts[file.part].fields, report);
                placed.insert(at);
                if !steps.is_empty() {
                    new.push((&row.row, changes(&steps)));
                    additions.push(Addition { part: file.part, id, steps });
                }
            }
            splices.extend(tree.server.append(&source, records, &new).filter(|_| !new.is_empty()));
        }
        let rows_without_record =
            (0..wanted.len()).filter(|at| wanted[*at].is_selected && !placed.contains(at)).count();
        let mut plan = Self {
            tree,
            decisions,
            served: serving.rows,
            ownership,
            additions,
            updates: Vec::new(),
            rows_without_record,
            advice,
        };
        plan.edit(splices, report);
        Ok(plan)
    }

    /// Turns the decisions into each file's new text. `splices` has what is added to each.
    fn edit(&mut self, splices: Vec<Vec<Splice>>, report: &mut Report) {
        let tree = self.tree;
        let edit = |(at, decision): (usize, &Decision<'_>)| match decision.steps.is_empty() {
            true => Ok(Vec::new()),
            false => tree.server.edit(
                &tree.file_of(at).source(),
                &tree.records[at],
                &changes(&decision.steps),
            ),
        };
        let edits: Vec<_> = self.decisions.par_iter().enumerate().map(edit).collect();
        let mut edits = edits.into_iter();
        for (file, mut splices) in tree.files.iter().zip(splices) {
            for (at, edit) in file.records.clone().zip(&mut edits) {
                match edit {
                    Ok(edit) => splices.extend(edit),
                    Err(why) => {
                        report.add(
                            Concern::Unwritten,
                            format!("{}: left alone, as {why}", tree.records[at].fact.place),
                        );
                        self.decisions[at].steps.clear();
                    }
                }
            }
            if let Some(new) = (!splices.is_empty())
                .then(|| spliced(file, splices))
                .filter(|new| *new != file.text)
            {
                self.advice.extend(tree.server.advice(&file.source()));
                self.updates.push((file, new));
            }
        }
    }

    /// What the server has now for each of so many rows.
    pub fn present(&self, rows: usize) -> Vec<Stats> {
        let mut present = vec![Stats::default(); rows];
        for (at, served) in
            self.served.iter().enumerate().filter(|(at, _)| !self.tree.part_of(*at).holds_ratings)
        {
            for (row, holder) in served
                .iter()
                .flat_map(|row| self.tree.lineage(at).map(move |holder| (*row, holder)))
            {
                present[row].fill(&self.tree.records[holder].fact.stats);
            }
        }
        present
    }

    /// The steps of each record that changes or is added.
    pub fn changed_records(&self) -> impl Iterator<Item = &[Step<'a>]> {
        let old = self.decisions.iter().map(|decision| &decision.steps[..]);
        old.chain(self.additions.iter().map(|addition| &addition.steps[..]))
            .filter(|steps| !steps.is_empty())
    }
}
