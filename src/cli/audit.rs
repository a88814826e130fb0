//! `npcstat audit`.

use std::collections::HashSet;
use std::path::PathBuf;

use super::args::{Output, ServerFilter};
use super::choices::{Consent, Fetching, Inputs};
use super::session::Session;
use crate::output::findings;
use npcstat_core::error::Result;
use npcstat_core::report::{Concern, counted};
use npcstat_engine::workspace::Workspace;
use npcstat_tables::Format;

/// List the values of a server that are wrong, the worst first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat audit my-server
  npcstat audit --spawned -o findings.xlsx")]
pub(super) struct Args {
    /// The server's folder
    #[arg(default_value = ".")]
    root: PathBuf,
    #[command(flatten)]
    filter: ServerFilter,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    fetching: Fetching,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let for_people = args.output.format()? == Format::Table;
    let site = args.inputs.site(&args.root, &Consent::default(), session)?;
    args.fetching.run(&site, session)?;
    let workspace = Workspace::open_with_evidence(site, &mut session.loader)?;
    let selects = args.filter.selector();
    let planned = workspace.plan(args.filter.choice(&selects), &mut session.loader.report)?;
    // Nothing is written here, so what could not be written is beside the point.
    session.loader.report.forget_concerns(&[
        Concern::HeldBack,
        Concern::SharedRecord,
        Concern::Unwritten,
    ]);
    let (plan, found) = (&planned.plan, &planned.findings);
    if !for_people {
        args.output.write(&findings::table(&planned), session)?;
    } else if !found.is_empty() {
        args.output
            .write(&findings::table_for_people(plan, &findings::grouped(plan, found)), session)?;
    }
    if let Some(period) = workspace.period() {
        session.summarise(format!("note: compared with {period}; change that with --era"));
    }
    for note in workspace.draft_note().into_iter().chain(workspace.rules_not_run(&planned)) {
        session.summarise(format!("note: {note}"));
    }
    let wrong: HashSet<_> = found.iter().map(|finding| finding.row).collect();
    let safe = found.iter().filter(|finding| finding.is_safe).count();
    let cure = if safe > 0 {
        format!("; `npcstat sync --accept safe --diff` fixes {safe}")
    } else {
        String::new()
    };
    session.summarise(format!(
        "{} in {} of {}{cure}",
        counted(found.len(), "finding"),
        wrong.len(),
        counted(planned.outlook().monsters, "monster")
    ));
    session.differs = !found.is_empty();
    std::mem::forget((planned, workspace));
    Ok(())
}
