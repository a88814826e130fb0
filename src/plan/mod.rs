//! Putting a table into a server's own files, and changing nothing else in them.

mod planner;
mod tree;
mod wanted;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::facts::Fact;
use crate::report::Report;
use crate::servers::{Server, Splice};
use crate::stats::Row;
use planner::Planner;
use tree::ServerFile;
use wanted::Wanted;

pub(crate) struct Options<'a> {
    pub server: &'a dyn Server,
    pub selects: &'a dyn Fn(&Row) -> bool,
    pub overwrite: bool,
    /// An estimate whose interval is wider is left out.
    pub max_width: Option<u32>,
}

/// A file as it is, and as it should be.
pub(crate) struct Update {
    pub path: PathBuf,
    pub old: String,
    pub new: String,
}

#[derive(Default)]
pub(crate) struct Export {
    pub updates: Vec<Update>,
    pub values: usize,
    pub records: usize,
    /// Rows that no record serves, and for which none can be added.
    pub rows_without_record: usize,
    pub too_wide: usize,
    pub advice: Vec<String>,
}

fn apply(file: &ServerFile, mut splices: Vec<Splice>) -> String {
    let source = file.source().text;
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut new, mut done) = (file.text[..file.text.len() - source.len()].to_owned(), 0);
    for (range, text) in splices {
        new.extend([&source[done..range.start.max(done)], &text]);
        done = range.end.max(done);
    }
    new + &source[done..]
}

/// Works out every update, and writes nothing.
pub(crate) fn prepare(
    table: &[Fact],
    path: &Path,
    options: &Options<'_>,
    report: &mut Report,
) -> Result<Export> {
    let server = options.server;
    let files = tree::read(server, path, report)?;
    let rows: Vec<Row> = table.iter().map(Fact::row).collect();
    let wanted: Vec<_> = table.iter().map(|fact| Wanted::new(fact, options.max_width)).collect();
    let selected: Vec<bool> = rows.iter().map(options.selects).collect();
    let planner = Planner {
        server,
        rows: &rows,
        wanted: &wanted,
        selected: &selected,
        overwrite: options.overwrite,
    };

    let entries = files.iter().flat_map(|file| {
        let fields = server.fields(&file.source());
        file.parsed.records.iter().map(move |record| (record, fields))
    });
    let entries: Vec<_> = entries.collect();
    let served = planner.served(&entries, report);
    let mut changes = planner.changes(&entries, &served, report).into_iter();
    let mut placed: HashSet<usize> = served.into_iter().flatten().collect();

    let mut export = Export::default();
    for file in &files {
        let (source, mut splices) = (file.source(), Vec::new());
        for (record, changes) in
            file.parsed.records.iter().zip(&mut changes).filter(|(_, changes)| !changes.is_empty())
        {
            match server.edit(&source, record, &changes) {
                Ok(edits) => {
                    splices.extend(edits);
                    export.records += 1;
                    export.values += changes.len();
                }
                Err(why) => report.damage(
                    "a record that cannot be edited",
                    format!("{}: {why}", record.fact.place),
                ),
            }
        }
        if server.append(&source, &file.parsed, &[]).is_some() {
            let mut ids: HashSet<u32> = file
                .parsed
                .records
                .iter()
                .flat_map(|record| record.fact.ids.iter().copied())
                .collect();
            let absent: Vec<usize> = (0..rows.len())
                .filter(|at| selected[*at] && rows[*at].id.is_some_and(|id| ids.insert(id)))
                .collect();
            let fields = server.fields(&source);
            let new = absent.iter().map(|at| (&rows[*at], planner.new_record(*at, fields, report)));
            let new: Vec<_> = new.filter(|(_, changes)| !changes.is_empty()).collect();
            splices.extend(server.append(&source, &file.parsed, &new).filter(|_| !new.is_empty()));
            export.records += new.len();
            export.values += new.iter().map(|(_, changes)| changes.len()).sum::<usize>();
            placed.extend(absent);
        }
        let new = apply(file, splices);
        if new != file.text {
            export.advice.extend(server.advice(&source));
            export.updates.push(Update { path: file.path.clone(), old: file.text.clone(), new });
        }
    }
    let chosen = || (0..rows.len()).filter(|at| selected[*at]);
    export.rows_without_record = chosen().filter(|at| !placed.contains(at)).count();
    export.too_wide = chosen().map(|at| wanted[at].left_out).sum();
    Ok(export)
}
