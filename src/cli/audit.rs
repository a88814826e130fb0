//! `npcstat audit`.

use std::collections::HashSet;
use std::path::PathBuf;

use super::args::{Output, ServerFilter};
use super::choices::{Consent, Fetching, Inputs};
use super::session::Session;
use crate::output::findings;
use npcstat_core::error::Result;
use npcstat_core::error::refuse;
use npcstat_core::messages::counted;
use npcstat_engine::report::{Applicability, FindingReport, Report, Rule};
use npcstat_engine::workspace::Workspace;
use npcstat_engine::workspace::project::CORRECTIONS;
use npcstat_tables::Format;

/// List the values of a server that are wrong, the worst first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat audit my-server
  npcstat audit --spawned -o findings.xlsx
  npcstat audit --since origin/main")]
pub(super) struct Args {
    /// The server's folder
    #[arg(default_value = ".")]
    root: PathBuf,
    /// Only what is new since this Git revision or older copy, and fights that changed by half
    #[arg(long, value_name = "REVISION|FOLDER")]
    since: Option<PathBuf>,
    #[command(flatten)]
    filter: ServerFilter,
    #[command(flatten)]
    fields: super::choices::Fields,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    fetching: Fetching,
    #[command(flatten)]
    output: Output,
}

fn write_for_people(args: &Args, report: &Report, session: &Session) -> Result<()> {
    let lines = findings::lines(report, |_| true);
    let customs = if args.since.is_none() { findings::customs(report) } else { Vec::new() };
    let mut tables = Vec::new();
    tables
        .extend((!lines.is_empty()).then(|| findings::table_for_people(report, &lines).aligned()));
    tables.extend(
        (!customs.is_empty()).then(|| findings::table_of_customs(report, &customs).aligned()),
    );
    args.output.write_with(session, |out| out.write_all(tables.join("\n").as_bytes()))
}

/// The command to run next, with what it will do.
fn next_step(found: &[&FindingReport]) -> Option<String> {
    let count = |test: &dyn Fn(&FindingReport) -> bool| {
        found.iter().filter(|finding| test(finding)).count()
    };
    Some(
        match (
            count(&|finding| finding.fix == Applicability::Safe),
            count(&|finding| finding.fix == Applicability::Unasked),
        ) {
            _ if found.is_empty() => return None,
            _ if count(&|finding| finding.rule == Rule::Changed) > 0 => {
                format!("if a change was meant, put its new value into {CORRECTIONS}")
            }
            (0, 0) => "`npcstat review`, to decide about each".into(),
            (0, gaps) => format!("`npcstat sync --diff`, to fill {}", counted(gaps, "gap")),
            (safe, _) => format!(
                "`npcstat sync --accept safe --diff`, to fill the gaps and fix {} that nobody chose",
                counted(safe, "value")
            ),
        },
    )
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let format = args.output.format()?;
    let site = args.inputs.site(&args.root, &args.fields.narrow(&Consent::default()), session)?;
    args.fetching.run(&site, session)?;
    let workspace = Workspace::open_with_evidence(site, &mut session.loader)?;
    let selects = args.filter.selector();
    let mut report = workspace.audit(args.filter.choice(&selects), &mut session.loader.report)?;

    let outlook = report.outlook();
    if outlook.monsters == 0 {
        refuse!(
            "no monster that fights was found, so nothing was checked; check the filters, or the mapping's `attackable` and `id`"
        );
    }
    if let Some(since) = &args.since {
        workspace.keep_what_is_new(&mut report, since, &session.loader)?;
    }

    let period =
        workspace.period().map(|period| format!("compared with {period}; change that with --era"));
    let notes: Vec<String> = period.into_iter().chain(report.caveats.clone()).collect();
    for note in &notes {
        session.summarise(format!("note: {note}"));
    }
    let code = if workspace.source_file_count() == 0 {
        ", and what scripts override, as no source was found"
    } else {
        ""
    };
    let traits = if workspace.site().project().fields.is_none() {
        "traits (give --field traits), "
    } else {
        "other fields, "
    };
    session.summarise(format!("not checked: {traits}respawn times, animations and drops{code}; {} had no real figures to compare with",
        counted(outlook.unchecked, "monster")
    ));
    let found: Vec<&FindingReport> =
        report.findings.iter().filter(|finding| !finding.is_custom).collect();
    let wrong: HashSet<_> = found.iter().map(|finding| finding.row).collect();
    let custom =
        if outlook.custom > 0 { format!(", and {} custom", outlook.custom) } else { String::new() };
    let noun = if args.since.is_some() { "new finding" } else { "finding" };
    let verdict = format!(
        "{} in {} of {}{custom}",
        counted(found.len(), noun),
        wrong.len(),
        counted(outlook.monsters, "monster")
    );
    match format {
        Format::Table => write_for_people(args, &report, session)?,
        Format::Markdown => args.output.write_with(session, |out| {
            out.write_all(super::markdown::audit(&report, &verdict, &notes).as_bytes())
        })?,
        _ => args.output.write(&findings::table(&report), session)?,
    }
    session.summarise(verdict);
    if let Some(step) = next_step(&found) {
        session.summarise(format!("next: {step}"));
    }
    session.differs = !found.is_empty();
    std::mem::forget((report, workspace));
    Ok(())
}
