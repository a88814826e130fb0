//! `npcstat check`.

use std::path::{Path, PathBuf};

use super::args::{Filter, HitScaleArg, Output, write_to};
use super::session::Session;
use crate::compare::check::{Check, Comparison, FieldSummary};
use crate::error::{Error, Result, refuse};
use crate::output::{Format, Table};
use crate::pages;
use crate::report::{counted, listed};
use crate::stats::{Scale, Tenths};

/// Compare a table from dump or estimate with wiki values
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  npcstat check levels.csv --against wiki --tolerance 5 --html report.html"
)]
pub(super) struct Args {
    /// The table, or - for standard input
    table: PathBuf,
    /// What to compare it with: anything that --facts reads
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    against: Vec<PathBuf>,
    /// The largest difference that passes, x1
    #[arg(long, value_name = "N", default_value = "0", value_parser = tolerance)]
    tolerance: Tenths,
    /// Also write a page with plots and a searchable table
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    scale: HitScaleArg,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    output: Output,
}

fn tolerance(text: &str) -> Result<Tenths, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| (0.0..1e9).contains(number));
    number.map(|number| Scale::X1.read(number)).ok_or("expected a number from 0 up")
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    args.output.format()?;
    if args.html.is_some() && args.html.as_deref() == args.output.file() {
        refuse!("--html and -o name the same file; give each its own");
    }
    let table = args.scale.load(&args.table, session)?;
    let against = args.scale.load_all(&args.against, session)?;
    args.output.file().map(|file| session.refuse_to_replace_input(file)).transpose()?;
    let selects = |row: &_| args.filter.selects_row(row);
    let check = Check::new(&table, &against, args.tolerance, selects, &mut session.report)?;
    for contradiction in &check.contradictions {
        session.report.warn("levels that contradict their own source", contradiction.clone());
    }

    if let Some(path) = &args.html {
        let theirs = listed(args.against.iter().map(|path| file_name(path)));
        let title = format!("{} against {theirs}", file_name(&args.table));
        write_to(Some(path), session, |out| pages::check::write(&check, &title, out))?;
    }
    let differing: Vec<&Comparison> =
        check.comparisons.iter().filter(|one| !one.is_within_tolerance).collect();
    args.output.write(&Table::new(Check::COLUMNS, &differing, |one| check.cells(one)), session)?;

    let mut summary = Vec::new();
    Table::new(FieldSummary::COLUMNS, &check.summary(), FieldSummary::cells)
        .write(Format::Table, true, &mut summary)
        .map_err(Error::io("standard error".as_ref()))?;
    String::from_utf8_lossy(&summary).lines().for_each(|line| session.summarise(line));
    session.summarise(format!(
        "{} matched: {} compared, {} outside the tolerance of {}",
        counted(check.matched, "monster"),
        counted(check.comparisons.len(), "value"),
        differing.len(),
        check.tolerance
    ));
    session.differs = !differing.is_empty();
    Ok(())
}
