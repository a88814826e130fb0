//! `npcstat export`.

use std::path::PathBuf;

use super::args::{self, Filter, ReadingArgs, print};
use super::plan_text;
use super::session::Session;
use npcstat_core::error::Result;
use npcstat_core::formulas::Rolls;
use npcstat_core::messages::counted;
use npcstat_core::stats::{Grade, Row};
use npcstat_engine::report::{Reason, Report};
use npcstat_engine::workspace::project::Project;
use npcstat_engine::workspace::{Choice, Export, Site, Watch, Workspace};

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
    /// Also replace values that a person wrote, but never with a guess
    #[arg(long)]
    overwrite: bool,
    /// Leave out an estimate whose interval is wider than this
    #[arg(long, value_name = "LEVELS")]
    max_width: Option<u32>,
    /// Only rows of these grades [default: all but doubtful]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = args::one_of(&Grade::ALL, Grade::name))]
    grade: Vec<Grade>,
    /// How the server's fights use ratings, where its files do not show that
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = args::one_of(&Rolls::ALL, Rolls::name))]
    rolls: Option<Rolls>,
    #[command(flatten)]
    reading: ReadingArgs,
    #[command(flatten)]
    filter: Filter,
}

fn last_line(report: &Report, applied: Option<usize>) -> String {
    let records = report.record_count();
    let extent = format!(
        "{} in {} of {}",
        counted(report.value_count(), "value"),
        counted(records, "record"),
        counted(report.paths().len(), "file")
    );
    match applied {
        _ if records == 0 => "nothing to change".into(),
        None => format!("{extent} would change; add --write to apply"),
        Some(_) => plan_text::outcome(&extent),
    }
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let loader = args.reading.loader(session);
    let table = loader.load(&args.table)?;
    let site = Site::find(
        &args.path,
        &Project { server: args.to.clone(), rolls: args.rolls, ..Project::default() },
        "--to",
    )?;
    let (site, turn) = site.with_turn_if(args.write)?;
    let mut workspace = Workspace::open(site, loader)?;
    workspace.read_corrections(loader)?;
    let inputs = Watch::of(&loader.inputs);

    let export = Export {
        table: &table,
        path: &args.table,
        grades: &args.grade,
        max_width: args.max_width,
        overwrite: args.overwrite,
    };
    let selects = |row: &Row| args.filter.selects_row(row);
    let report = workspace.plan_export(
        &export,
        Choice { selects: Some(&selects), only_spawned: false },
        &mut loader.report,
    )?;
    report.warn_of_unwritten(&mut loader.report);
    let applied = turn.map(|turn| workspace.apply(&report, &turn, &inputs)).transpose()?;
    if !args.write {
        let diff = plan_text::diff(&report)?;
        print(|out| out.write_all(&diff))?;
    }
    if args.to.is_none() {
        session.summarise(format!("note: recognised {}", workspace.description()));
    }
    for note in &report.notes {
        session.summarise(format!("note: {note}"));
    }
    let waiting =
        report.skipped().iter().filter(|skipped| skipped.reason == Reason::NeedsConsent).count();
    if waiting > 0 {
        let cure = if args.overwrite {
            "a guess never replaces one"
        } else {
            "--overwrite replaces those for which the table has no guess"
        };
        session.summarise(format!(
            "{} of the server's own left as is; {cure}",
            counted(waiting, "value")
        ));
    }
    let unserved = report.without_record();
    if unserved > 0 {
        session.summarise(format!("{} with no record in the server", counted(unserved, "row")));
    }
    session.summarise(last_line(&report, applied));
    Ok(())
}
