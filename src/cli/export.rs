//! `npcstat export`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use similar::TextDiff;

use super::args::{Filter, HitScaleArg, print};
use super::session::Session;
use crate::error::Result;
use crate::files;
use crate::output::printable;
use crate::plan::{Export, Options, Update, prepare};
use crate::report::counted;
use crate::servers::{self, Server};

/// Put a table's values into a server's own files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat export levels.csv --to darkan my-server
  npcstat export levels.csv --to darkan my-server --max-width 30 --write")]
pub(super) struct Args {
    /// A table from estimate or dump, or - for standard input
    table: PathBuf,
    /// The kind of server
    #[arg(long, value_name = "SERVER", ignore_case = true, value_parser = server_names())]
    to: &'static dyn Server,
    /// The server's file, its data folder or its root
    path: PathBuf,
    /// Apply the changes; without this they are only shown, as a diff
    #[arg(long)]
    write: bool,
    /// Also replace values that the server already has
    #[arg(long)]
    overwrite: bool,
    /// Leave out an estimate whose interval is wider than this
    #[arg(long, value_name = "LEVELS")]
    max_width: Option<u32>,
    #[command(flatten)]
    scale: HitScaleArg,
    #[command(flatten)]
    filter: Filter,
}

fn server_names() -> impl TypedValueParser<Value = &'static dyn Server> {
    PossibleValuesParser::new(servers::ALL.map(Server::name)).try_map(|name| {
        let is_named = |server: &&dyn Server| server.name().eq_ignore_ascii_case(&name);
        servers::ALL.into_iter().find(is_named).ok_or("no such server")
    })
}

fn write_diff(Update { path, old, new }: &Update, out: &mut dyn Write) -> io::Result<()> {
    let name = printable(&path.to_string_lossy()).into_owned();
    let diff = TextDiff::from_lines(old, new).unified_diff().header(&name, &name).to_string();
    // A pipe gets the very bytes, so that `patch` can apply them.
    if !io::stdout().is_terminal() {
        return out.write_all(diff.as_bytes());
    }
    diff.lines().try_for_each(|line| writeln!(out, "{}", printable(&line.replace('\t', "    "))))
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let table = args.scale.load(&args.table, session)?;
    let options = Options {
        server: args.to,
        selects: &|row| args.filter.selects_row(row),
        overwrite: args.overwrite,
        max_width: args.max_width,
    };
    let Export { updates, values, records, rows_without_record, too_wide, mut advice } =
        prepare(&table.facts, &args.path, &options, &mut session.report)?;
    let mut changed = updates.len();
    if args.write {
        let contents: Vec<_> =
            updates.iter().map(|update| (update.path.as_path(), update.new.as_bytes())).collect();
        for error in files::replace_all(&contents) {
            session
                .report
                .damage("a file that cannot be written", format!("{error}; it is as it was"));
            changed -= 1;
        }
    } else {
        print(|out| updates.iter().try_for_each(|update| write_diff(update, out)))?;
    }

    advice.sort();
    advice.dedup();
    advice.into_iter().for_each(|line| session.summarise(format!("note: {line}")));
    if too_wide > 0 {
        session.summarise(format!("{} left out by --max-width", counted(too_wide, "estimate")));
    }
    if rows_without_record > 0 {
        session.summarise(format!(
            "{} with no record in the server",
            counted(rows_without_record, "row")
        ));
    }
    let counts = format!(
        "{} in {} of {}",
        counted(values, "value"),
        counted(records, "record"),
        counted(updates.len(), "file")
    );
    session.summarise(match (updates.len(), args.write) {
        (0, _) => "nothing to change".into(),
        (_, false) => format!("{counts} would change; add --write to apply"),
        (all, true) if all == changed => format!("{counts} changed"),
        (_, true) => format!("{counts} were due, and {} changed", counted(changed, "file")),
    });
    Ok(())
}
