//! `npcstat sync` and `npcstat init`.

use std::path::{Path, PathBuf};

use super::args::{ServerFilter, print};
use super::choices::{Consent, Fetching, Inputs};
use super::plan_json;
use super::plan_text::{self, Summary};
use super::session::Session;
use crate::review::View;
use npcstat_core::error::Result;
use npcstat_core::files;
use npcstat_engine::report::Report;
use npcstat_engine::workspace::{Watch, Workspace};

/// Fill in a server's missing stats, and keep them right
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat sync my-server
  npcstat sync --accept safe --diff
  npcstat sync --undo --name paladin --write")]
pub(super) struct Args {
    /// The server's folder
    #[arg(default_value = ".")]
    root: PathBuf,
    /// Apply the plan; without this no file of the server changes
    #[arg(long)]
    write: bool,
    /// Exit with 1 if anything would change, as a gate for CI
    #[arg(long, conflicts_with = "write")]
    check: bool,
    /// Plan taking back what npcstat wrote
    #[arg(long, conflicts_with_all = ["html", "field"])]
    undo: bool,
    /// Show every change, as a diff; the plan then goes to standard error
    #[arg(long, conflicts_with = "format")]
    diff: bool,
    /// The format of the plan [default: text]
    #[arg(long, ignore_case = true)]
    format: Option<PlanFormat>,
    /// Also write the plan as a page to pass on
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    filter: ServerFilter,
    #[command(flatten)]
    fields: super::choices::Fields,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    fetching: Fetching,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum PlanFormat {
    #[value(alias = "table")]
    Text,
    Json,
    /// The description of a pull request
    Markdown,
}

/// Save what sync finds as npcstat.toml, with an empty file of corrections
#[derive(clap::Args)]
#[command(after_help = "Example:\n  npcstat init my-server")]
pub(super) struct InitArgs {
    /// The server's folder
    #[arg(default_value = ".")]
    root: PathBuf,
    /// Save that only the NPCs in the server's spawn files are planned for
    #[arg(long)]
    spawned: bool,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    inputs: Inputs,
}

fn write_page(
    path: &Path,
    workspace: &Workspace,
    report: &Report,
    session: &Session,
) -> Result<()> {
    let site = workspace.site();
    session.loader.refuse_to_replace_input(path)?;
    files::replace(path, |out| View::new(report, site.root()).write_report(&site.title(), out))
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let site = args.inputs.site(&args.root, &args.fields.narrow(&args.consent), session)?;
    args.fetching.run(&site, session)?;
    let (site, turn) = site.with_turn_if(args.write)?;
    let (selects, loader) = (args.filter.selector(), &mut session.loader);
    let choice = args.filter.choice(&selects);

    loader.trusts_mapping = args.undo;
    // An undo needs the cache only to learn the names of the monsters.
    let needs_evidence = !args.undo || args.filter.may_need_cache(&site);
    let workspace = if needs_evidence {
        Workspace::open_with_evidence(site, loader)?
    } else {
        Workspace::open(site, loader)?
    };
    let inputs = if args.write { Watch::of(&loader.inputs) } else { Watch::default() };
    let report = if args.undo {
        workspace.undo(choice, &mut loader.report)?
    } else {
        workspace.plan(choice, &mut loader.report)?
    };
    report.warn_of_unwritten(&mut loader.report);
    if let Some(path) = &args.html {
        write_page(path, &workspace, &report, session)?;
    }
    let diff = if args.diff { plan_text::diff(&report)? } else { Vec::new() };

    // Nothing is printed until the files are written, so that a closed pipe cannot stop that.
    let applied = turn.map(|turn| workspace.apply(&report, &turn, &inputs)).transpose()?;
    let summary = Summary { workspace: &workspace, report: &report, applied };
    session.differs = args.check && report.changes_anything()?;
    session.flush_diagnostics();
    if args.format == Some(PlanFormat::Json) {
        return print(|out| plan_json::write(&summary, out));
    }
    let text = if args.format == Some(PlanFormat::Markdown) {
        super::markdown::plan(&summary)
    } else {
        summary.text(session.verbose)
    };
    if args.diff {
        text.lines().for_each(|line| session.summarise(line));
    }
    print(|out| out.write_all(if args.diff { &diff } else { text.as_bytes() }))?;
    // Freeing every record just before the process ends would only cost time.
    std::mem::forget((report, workspace));
    Ok(())
}

pub(super) fn init(args: &InitArgs, session: &mut Session) -> Result<()> {
    let mut consent = args.consent.clone();
    consent.spawned = args.spawned;
    let site = args.inputs.site(&args.root, &consent, session)?;
    let workspace = Workspace::open(site, &mut session.loader)?;
    let saved = workspace.init(&mut session.loader)?;
    session.summarise(format!("found {}", workspace.description()));
    for (path, is_new) in saved {
        session.summarise(format!(
            "{} {}",
            path.display(),
            if is_new { "written" } else { "is already there, and stays as it is" }
        ));
    }
    Ok(())
}
