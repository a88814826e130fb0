//! The plan of a sync, for people and for scripts.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::estimate::EstimatedRow;
use crate::jobs::sync::{Site, Synced};
use crate::output::{Cell, Format, Table, printable, value_json};
use crate::plan::{Action, Step};
use crate::report::{counted, listed};
use crate::stats::{Grade, Place};

const FORMAT: u32 = 1;
const DOUBTFUL_SHOWN: usize = 3;

/// The monsters of one grade, and what becomes of their values in the server.
#[derive(Default, Serialize)]
struct Tally {
    monsters: usize,
    left_out: usize,
    fill: usize,
    refresh: usize,
    correct: usize,
    keep: usize,
}

fn action_name(action: Action) -> &'static str {
    match action {
        Action::Fill => "fill",
        Action::Refresh => "refresh",
        Action::Correct | Action::Overwrite => "correct",
    }
}

impl Synced<'_> {
    fn grade(&self, row: usize) -> Grade {
        self.wanted[row].grade().unwrap_or(Grade::Doubtful)
    }

    /// Each with the place of its record, unless that is new.
    fn steps(&self) -> impl Iterator<Item = (Option<&Place>, &Step<'_>)> {
        let records = self.plan.tree.records.iter().zip(&self.plan.decisions);
        let old = records.flat_map(|(record, decision)| {
            decision.steps.iter().map(|step| (Some(&record.fact.place), step))
        });
        old.chain(
            self.plan
                .additions
                .iter()
                .flat_map(|addition| &addition.steps)
                .map(|step| (None, step)),
        )
    }

    fn tallies(&self) -> BTreeMap<Grade, Tally> {
        let mut tallies = BTreeMap::from(Grade::ALL.map(|grade| (grade, Tally::default())));
        for (row, wanted) in self.wanted.iter().enumerate() {
            let tally = tallies.entry(self.grade(row)).or_default();
            tally.monsters += 1;
            tally.left_out += usize::from(!wanted.is_selected);
        }
        for (row, kept) in
            self.plan.decisions.iter().filter_map(|decision| Some((decision.row?, decision.kept)))
        {
            tallies.entry(self.grade(row)).or_default().keep += kept;
        }
        for (_, step) in self.steps() {
            let tally = tallies.entry(self.grade(step.row)).or_default();
            *match step.action {
                Action::Fill => &mut tally.fill,
                Action::Refresh => &mut tally.refresh,
                Action::Correct | Action::Overwrite => &mut tally.correct,
            } += 1;
        }
        tallies
    }

    /// The most doubtful first.
    fn doubtful(&self) -> Vec<(&EstimatedRow, String)> {
        let mut rows: Vec<_> =
            self.rows.iter().filter_map(|row| Some((row, row.doubt()?))).collect();
        rows.sort_by(|a, b| b.1.factor.total_cmp(&a.1.factor));
        rows.into_iter().map(|(row, review)| (row, review.text)).collect()
    }

    fn advice(&self) -> Vec<String> {
        let count =
            self.plan.decisions.iter().filter(|decision| decision.keeps_placeholders).count();
        let placeholders = (count > 0).then(|| {
            format!("the levels of {} look like placeholders, and stay; correct or delete them to have them filled", counted(count, "record"))
        });
        let unserved = self.plan.rows_without_record;
        let unserved = (unserved > 0)
            .then(|| format!("{} with no record in the server", counted(unserved, "monster")));
        self.plan.advice.iter().cloned().chain(placeholders).chain(unserved).collect()
    }

    /// Such as `12 values in 3 files`.
    pub fn extent(&self) -> Option<String> {
        let files = Some(self.plan.updates.len()).filter(|count| *count > 0)?;
        Some(format!("{} in {}", counted(self.steps().count(), "value"), counted(files, "file")))
    }

    /// `help` is the one thing that would help most.
    pub fn write_text(
        &self,
        site: &Site,
        help: Option<&str>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let cache = match self.cache {
            Some(cache) => {
                let path = cache.cache().path();
                format!(
                    "{}, with {}",
                    path.strip_prefix(".").unwrap_or(path).display(),
                    counted(cache.cache().iter().len(), "NPC")
                )
            }
            None => "none found, so names and combat levels are the server's own".into(),
        };
        let project = &site.project;
        let inputs = self
            .downloads
            .iter()
            .chain(&project.facts)
            .chain(&project.known)
            .chain(&project.corrections);
        let inputs = listed(inputs.map(|path| path.display()));
        for (label, text) in
            [("server", &self.plan.tree.description), ("cache", &cache), ("also", &inputs)]
        {
            if !text.is_empty() {
                writeln!(out, "{label:8}{}", printable(text))?;
            }
        }
        writeln!(out)?;
        let tallies: Vec<(Grade, Tally)> = self.tallies().into_iter().collect();
        let cells = |(grade, tally): &(Grade, Tally)| {
            let counts = [
                tally.monsters,
                tally.left_out,
                tally.fill,
                tally.refresh,
                tally.correct,
                tally.keep,
            ];
            std::iter::once(grade.name().into()).chain(counts.map(Cell::whole)).collect()
        };
        let columns =
            ["grade", "monsters", "left out", "values to fill", "refresh", "correct", "keep"];
        Table::new(columns, &tallies, cells).write(Format::Table, true, out)?;

        let mut names = HashSet::new();
        let worst =
            self.doubtful().into_iter().filter(|(row, _)| names.insert(&row.monster.row.name));
        for (at, (row, review)) in worst.take(DOUBTFUL_SHOWN).enumerate() {
            let heading = if at == 0 { "\nmost doubtful:\n" } else { "" };
            let reason = review.split("; ").next().unwrap_or(&review);
            writeln!(out, "{heading}  {}", printable(&format!("{}: {reason}", row.monster.row)))?;
        }
        writeln!(out)?;
        self.advice().iter().try_for_each(|line| writeln!(out, "note: {}", printable(line)))?;
        help.iter().try_for_each(|help| writeln!(out, "would help most: {}", printable(help)))
    }

    pub fn to_json(&self, help: Option<&str>) -> Json {
        let change = |(place, step): (Option<&Place>, &Step<'_>)| {
            let (row, stat) = (&self.rows[step.row].monster.row, step.change.field.stat);
            json!({
                "id": row.id,
                "name": row.name,
                "field": stat.column(),
                "action": action_name(step.action),
                "old": step.old.map(value_json),
                "new": value_json(step.change.value.plain()),
                "guessed": self.wanted[step.row].kind(stat) == crate::Kind::Guess,
                "grade": self.grade(step.row).name(),
                "record": place.map(Place::to_string),
            })
        };
        let doubtful = |(row, review): (&EstimatedRow, String)| json!({ "id": row.monster.row.id, "name": row.monster.row.name, "review": review });
        json!({
            "npcstat_plan": FORMAT,
            "server": self.plan.tree.server.about().name,
            "cache": self.cache.map(|cache| cache.cache().path().display().to_string()),
            "grades": self.tallies().iter().map(|(grade, tally)| (grade.name(), tally)).collect::<BTreeMap<_, _>>(),
            "files": self.plan.updates.iter().map(|(file, _)| file.path.display().to_string()).collect::<Vec<_>>(),
            "changes": self.steps().map(change).collect::<Vec<_>>(),
            "doubtful": self.doubtful().into_iter().map(doubtful).collect::<Vec<_>>(),
            "notes": self.advice(),
            "would_help_most": help,
        })
    }
}
