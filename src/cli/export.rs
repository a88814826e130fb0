//! `npcstat export`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use similar::TextDiff;

use super::args::{self, Filter, ReadingArgs, print};
use super::session::Session;
use crate::error::Result;
use crate::jobs::export::{Export, Exported};
use crate::output::printable;
use crate::plan::Plan;
use crate::report::counted;
use crate::stats::Grade;

/// Put a table's values into a server's own files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat export levels.csv my-server
  npcstat export levels.csv my-server --to my-fork.toml --grade exact,good --write")]
pub(super) struct Args {
    /// A table from estimate or dump, or - for standard input
    table: PathBuf,
    /// The server, if it is not recognised: one of `npcstat servers`, or a mapping file
    #[arg(long, value_name = "NAME|FILE")]
    to: Option<PathBuf>,
    /// The server's file, its data folder or its root
    path: PathBuf,
    /// Apply the changes; without this they are only shown, as a diff
    #[arg(long)]
    write: bool,
    /// Also replace values that the server already has, but never a person's with a guess
    #[arg(long)]
    overwrite: bool,
    /// Leave out an estimate whose interval is wider than this
    #[arg(long, value_name = "LEVELS")]
    max_width: Option<u32>,
    /// Only rows of these grades, such as exact,good
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = args::grades())]
    grade: Vec<Grade>,
    #[command(flatten)]
    reading: ReadingArgs,
    #[command(flatten)]
    filter: Filter,
}

pub(super) fn write_diff(plan: &Plan<'_>, out: &mut dyn Write) -> io::Result<()> {
    let is_terminal = io::stdout().is_terminal();
    for (file, new) in &plan.updates {
        let name = printable(&file.path.to_string_lossy()).into_owned();
        // Files of many like records are slow to compare line by line, and a longer diff is as true.
        let diff = TextDiff::configure()
            .algorithm(similar::Algorithm::Histogram)
            .diff_lines(&file.text, new);
        let diff = diff.unified_diff().header(&name, &name).to_string();
        match is_terminal {
            true => diff
                .lines()
                .try_for_each(|line| writeln!(out, "{}", printable(&line.replace('\t', "    "))))?,
            // A pipe gets the very bytes, so that `patch` can apply them.
            false => out.write_all(&plan.tree.encoding.encode(&diff).0)?,
        }
    }
    Ok(())
}

fn summary(Exported { plan, too_wide, written }: &Exported<'_>) -> Vec<String> {
    let mut lines: Vec<String> = plan.advice.iter().map(|line| format!("note: {line}")).collect();
    lines.extend(
        (*too_wide > 0)
            .then(|| format!("{} left out by --max-width", counted(*too_wide, "estimate"))),
    );
    let unserved = plan.rows_without_record;
    lines.extend(
        (unserved > 0)
            .then(|| format!("{} with no record in the server", counted(unserved, "row"))),
    );
    let counts = format!(
        "{} in {} of {}",
        counted(plan.changed_records().map(<[_]>::len).sum(), "value"),
        counted(plan.changed_records().count(), "record"),
        counted(plan.updates.len(), "file")
    );
    lines.push(match (plan.updates.len(), *written) {
        (0, _) => "nothing to change".into(),
        (_, None) => format!("{counts} would change; add --write to apply"),
        (all, Some(changed)) if all == changed => format!("{counts} changed"),
        (_, Some(changed)) => {
            format!("{counts} were due, and {} changed", counted(changed, "file"))
        }
    });
    lines
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let export = Export {
        table: &args.table,
        path: &args.path,
        server: args::server(args.to.as_deref(), session)?,
        selects: &|row| args.filter.selects_row(row),
        grades: &args.grade,
        max_width: args.max_width,
        overwrite: args.overwrite,
        write: args.write,
    };
    let lines = export.run(args.reading.loader(session), |exported| {
        let shown = if args.write { Ok(()) } else { print(|out| write_diff(&exported.plan, out)) };
        shown.map(|()| summary(&exported))
    })??;
    lines.iter().for_each(|line| session.summarise(line));
    Ok(())
}
