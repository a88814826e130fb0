//! `npcstat review`.

use std::path::PathBuf;

use super::args::print;
use super::choices::{Consent, Inputs};
use super::session::Session;
use crate::review::{Desk, http};
use npcstat_core::error::Result;
use npcstat_engine::workspace::Request;

/// Review a server's monsters in the browser, and write what you decide
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat review my-server
  npcstat review --cache cache --facts facts.csv")]
pub(super) struct Args {
    /// The server's folder
    #[arg(default_value = ".")]
    root: PathBuf,
    /// The port to listen on [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    fields: super::choices::Fields,
    #[command(flatten)]
    inputs: Inputs,
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let request = Request {
        prefers_server: true,
        ..args.inputs.request(&args.root, &args.fields.narrow(&args.consent), session)
    };
    let desk = Desk::open(request, &mut session.loader)?;
    let saved_in = desk.corrections_file().display().to_string();
    let listening = http::Listening::new(desk, args.port)?;
    session.flush_diagnostics();
    print(|out| writeln!(out, "{}", listening.address()))?;
    session.summarise(format!("each decision is saved at once in {saved_in}; press Ctrl+C to end"));
    session.print_summary();
    if !args.no_open {
        // Where there is no browser, the printed address is enough.
        let _ = open::that_detached(listening.address());
    }
    listening.run();
    Ok(())
}
