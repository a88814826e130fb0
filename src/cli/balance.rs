//! `npcstat balance`.

use std::collections::HashSet;
use std::path::PathBuf;

use super::args::{self, Output, PlayerArg, ServerFilter};
use super::choices::{Consent, Inputs};
use super::session::Session;
use crate::review::View;
use npcstat_core::error::{Result, refuse};

use npcstat_core::messages::counted;
use npcstat_engine::report::Balance;
use npcstat_engine::workspace::Workspace;
use npcstat_tables::{Cell, Format, Table};

const COLUMNS: &str =
    "id name combat_level player kill_time damage_taken usual_kill_time difficulty custom in_play";
/// A fight is out of line if it takes so many times longer or shorter than usual.
const OUT_OF_LINE: f64 = 3.0;

/// List how long each monster takes to kill, beside what is usual for its combat level
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat balance my-server
  npcstat balance --player max --html balance.html")]
pub(super) struct Args {
    /// The server's folder
    #[arg(default_value = ".")]
    root: PathBuf,
    #[command(flatten)]
    player: PlayerArg,
    /// Also write a page, with a plot of kill time against combat level
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    filter: ServerFilter,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let for_people = args.output.format()? == Format::Table;

    let site = args.inputs.site(&args.root, &Consent::default(), session)?;
    let who = args.player.who(session)?;
    let workspace = Workspace::open_with_evidence(site, &mut session.loader)?;
    args.output.refuse_to_clash(args.html.as_deref(), session)?;
    let selects = args.filter.selector();
    let report = workspace.plan(args.filter.choice(&selects), &mut session.loader.report)?;

    let mut all = report.balance(who);
    if all.is_empty() {
        refuse!(
            "no monster with a combat level was found; check the filters, or give the cache with --cache"
        );
    }
    let (count, row_of) = (all.len(), |one: &Balance| report.row(one.row));
    let odd = all.iter().filter(|one| one.difficulty().ln().abs() > OUT_OF_LINE.ln()).count();
    if for_people {
        let mut seen = HashSet::new();
        all.retain(|one| {
            seen.insert((
                &row_of(one).name,
                row_of(one).combat_level(),
                one.fight.seconds_to_kill.to_bits(),
            ))
        });
    }
    let cells = |one: &Balance| {
        let (row, level) = (row_of(one), row_of(one).combat_level().unwrap_or(1));
        vec![
            row.id.into(),
            row.name.as_deref().into(),
            Cell::whole(level),
            who.name(level).parse::<i64>().map_or_else(|_| who.name(level).into(), Cell::whole),
            Cell::Decimal(one.fight.seconds_to_kill, 1),
            Cell::Decimal(one.fight.damage_taken(), 1),
            Cell::Decimal(one.usual_kill_time, 1),
            Cell::Decimal(one.difficulty(), 2),
            report
                .custom(one.row)
                .map(|why| if for_people { "yes".into() } else { why.to_string() })
                .into(),
            report.is_in_play(one.row).map(Cell::flag).into(),
        ]
    };
    args.output.write(&Table::new(COLUMNS.split(' '), &all, cells), session)?;
    if let Some(path) = &args.html {
        let (site, view) = (workspace.site(), View::new(&report, workspace.site().root()));
        args::write_to(Some(path), session, |out| view.write_balance(who, &site.title(), out))?;
    }
    for note in workspace
        .without_rolls()
        .into_iter()
        .chain(workspace.draft_note())
        .chain(workspace.unmeasured_fight())
    {
        session.summarise(format!("note: {note}"));
    }
    session.summarise(format!(
        "{odd} of {} take over 3 times longer or shorter than usual",
        counted(count, "monster")
    ));
    session.summarise("next: put a kill_time, or a change such as +20%, into npcstat-corrections.csv, and run `npcstat sync --diff`");
    std::mem::forget((report, workspace));
    Ok(())
}
