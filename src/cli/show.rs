//! `npcstat show`.

use super::args::{TextOrJson, print};
use super::choices::{Consent, Inputs};
use super::session::Session;
use crate::output::card::Card;
use npcstat_core::error::Result;
use npcstat_core::messages::{Concern, counted};
use npcstat_core::stats::Row;
use npcstat_engine::report::Report;
use npcstat_engine::workspace::Request;
use npcstat_estimate::EstimatedRow;
use npcstat_sources::reconcile::lookup;

/// Show one monster: its levels, its bonuses and how a fight with it goes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat show \"abyssal demon\"
  npcstat show 6260 --cache cache --era 2011")]
pub(super) struct Args {
    /// A name, a part of one, or an id
    #[arg(required = true)]
    monster: Vec<String>,
    /// The format [default: text]
    #[arg(long, ignore_case = true)]
    format: Option<TextOrJson>,
    #[command(flatten)]
    player: super::args::PlayerArg,
    #[command(flatten)]
    inputs: Inputs,
}

/// The project's monsters, or those of the flags.
pub(super) fn open(inputs: &Inputs, sought: Vec<String>, session: &mut Session) -> Result<Report> {
    let request = inputs.request(".".as_ref(), &Consent::default(), session);
    let (workspace, report) = Request { sought, ..request }.open(&mut session.loader)?;
    // These are about the inputs as a whole.
    session.loader.report.forget_concerns(&[
        Concern::Levels,
        Concern::ServerHazard,
        Concern::OtherGame,
    ]);
    // Freeing it just before the process ends would only cost time.
    std::mem::forget(workspace);
    Ok(report)
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let sought = args.monster.join(" ");
    let rows_of =
        |report: &Report| -> Vec<Row> { report.rows.iter().map(EstimatedRow::row).collect() };
    let mut report = open(&args.inputs, vec![sought.clone()], session)?;
    let mut rows = rows_of(&report);
    if report.has_server()
        && lookup::find(&rows, &sought).is_err()
        && args.inputs.project(&Consent::default()).uses_almanac()
    {
        let real = Request::open_almanac(&sought)?;
        if lookup::find(&rows_of(&real), &sought).is_ok() {
            session.summarise("note: this server has no such monster, so this is the almanac's; a row with an id, its name and its combat level in the corrections adds it");
            (rows, report) = (rows_of(&real), real);
        }
    }
    let found = lookup::find(&rows, &sought);
    session.loader.report.narrow(found.iter().flatten().flatten().map(|at| &rows[*at]), &|_| false);
    let who = args.player.who(session)?;

    let cards: Vec<Card> = found?.iter().map(|group| Card::new(&report, group, who)).collect();
    session.flush_diagnostics();
    print(|out| match (&cards[..], args.format) {
        ([card], Some(TextOrJson::Json)) => writeln!(out, "{:#}", serde_json::json!(card)),
        (cards, Some(TextOrJson::Json)) => writeln!(out, "{:#}", serde_json::json!(cards)),
        ([card], _) => out.write_all(card.text().as_bytes()),
        (cards, _) => writeln!(
            out,
            "{}{}; give an id to see one",
            Card::list(cards).aligned(),
            counted(cards.len(), "monster")
        ),
    })
}
