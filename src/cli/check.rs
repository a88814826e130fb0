//! `npcstat check`.

use std::path::PathBuf;

use super::args::{Filter, Output, ReadingArgs, write_to};
use super::session::Session;
use crate::pages;
use npcstat_core::error::{Error, Result};
use npcstat_core::files;
use npcstat_core::messages::{Concern, counted, listed};
use npcstat_core::stats::{Scale, Tenths};
use npcstat_engine::compare::check::{Check, Comparison, FieldSummary};
use npcstat_engine::compare::naming;
use npcstat_engine::compare::real;
use npcstat_engine::loader::Loader;
use npcstat_sources::almanac::Month;
use npcstat_sources::facts::table::UNCLEAR_HIT;
use npcstat_tables::{Format, Table};

/// Compare a table or a server with the real game, or with other values
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  npcstat check levels.csv --against wiki --tolerance 5 --html report.html"
)]
pub(super) struct Args {
    /// The table, a server's folder, or - for standard input
    table: PathBuf,
    /// What to compare it with: anything that --facts reads [default: the almanac]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    against: Vec<PathBuf>,
    /// The time of the almanac's figures, as YYYY or YYYY-MM [default: worked out from the ids]
    #[arg(long, value_name = "DATE", conflicts_with = "against")]
    era: Option<Month>,
    /// The server on either side, if it is not recognised: one of `npcstat servers`, or a mapping file
    #[arg(long, value_name = "NAME|FILE")]
    server: Option<PathBuf>,
    /// Take the names and combat levels that the table lacks from this cache
    #[arg(long, value_name = "PATH")]
    cache: Option<PathBuf>,
    /// The largest difference that passes, x1. Speeds and sizes must always be equal
    #[arg(long, value_name = "N", default_value = "0", value_parser = tolerance)]
    tolerance: Tenths,
    /// Also write a page with plots and a searchable table
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadingArgs,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    output: Output,
}

fn tolerance(text: &str) -> Result<Tenths, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| (0.0..1e9).contains(number));
    number.map(|number| Scale::X1.read(number)).ok_or("expected a number from 0 up")
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    args.output.format()?;

    let server = super::args::server(args.server.as_deref(), session)?;
    let loader = args.reading.loader(session);
    loader.reading.server = server;
    let mut table = loader.load_to_compare(&args.table)?;
    if let Some(path) = &args.cache {
        naming::name_from(&loader.open_cache(path, None, &|_, _| ())?, &mut table);
    }
    let mut against = loader.load_all(&args.against, Loader::load_to_compare)?;
    // The user cannot mend the wiki, and the cell is only left out.
    loader.report.excuse(UNCLEAR_HIT, 0);
    if args.against.is_empty() {
        let (figures, period) = real::against(&mut table, args.era);
        let unknown = table.facts.len() - figures.facts.len();
        if unknown > 0 {
            let rows = counted(unknown, "row");
            session.summarise(format!("note: the almanac has nothing for {rows}; where several monsters share a name, give the combat level"));
        }
        against.push(figures);
        session.summarise(format!(
            "note: compared with the almanac, for {period}; change that with --era"
        ));
    }
    args.output.refuse_to_clash(args.html.as_deref(), session)?;
    let selects = |row: &_| args.filter.selects_row(row);
    let check = Check::new(&table, &against, args.tolerance, selects, &mut session.loader.report)?;
    for contradiction in &check.contradictions {
        session.loader.report.add_for(
            &contradiction.monster,
            Concern::Contradiction,
            contradiction.to_string(),
        );
    }
    if args.filter.narrows() {
        session.loader.report.narrow(check.rows.iter().filter(|row| selects(row)), &|row| {
            !args.filter.name.is_empty() && selects(row)
        });
    }
    if check.from_almanac > 0 {
        let count = counted(check.from_almanac, "value");
        session.summarise(format!(
            "note: set apart {count} that came from the almanac, whose agreement proves nothing"
        ));
    }
    let borrowed = check.comparisons.iter().filter(|one| one.is_borrowed).count();
    if borrowed > 0 {
        session.summarise(format!("note: the table borrowed {} from another source; if that is the one in --against, their agreement proves nothing", counted(borrowed, "compared value")));
    }

    if let Some(path) = &args.html {
        let theirs = listed(against.iter().map(|facts| files::short_name(facts.source.as_ref())));
        let title = format!("{} against {theirs}", files::short_name(&args.table));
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
