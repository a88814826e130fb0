//! The command line: arguments in, library call, print.

mod args;
mod audit;
mod balance;
mod check;
mod choices;
mod columns;
mod diff;
mod duel;
mod dump;
mod estimate;
mod export;
#[cfg(feature = "fetch")]
mod fetch;
mod info;
mod kit;
mod markdown;
mod model;
mod one_monster;
mod plan_json;
mod plan_text;
mod review;
mod servers;
mod session;
mod show;
mod sync;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use npcstat_core::error::{Error, Result};
use session::{Session, tell};

/// NPC bonus tables and estimated combat levels from a RuneScape cache
#[derive(Parser)]
#[command(
    name = "npcstat",
    version,
    max_term_width = 100,
    after_help = "From a cache to bonuses and levels:
  npcstat estimate cache -o levels.csv
  npcstat dump cache -o bonuses.csv
  npcstat check levels.csv --against wiki --html report.html
  npcstat show paladin --cache cache

Keeping a server right:
  npcstat audit my-server
  npcstat review my-server
  npcstat sync my-server
  npcstat balance my-server
  npcstat init my-server
  npcstat export levels.csv my-server
  npcstat kit cache -o src/combat
  npcstat servers elvarg

Other tools:
  npcstat info cache
  npcstat diff old-cache new-cache
  npcstat fetch wiki cache -o wiki
  npcstat duel player:60 Paladin --table levels.csv
  npcstat model score monsters.csv
  npcstat completions bash

Exit status:
  0  done
  1  done, but some input was bad, or audit, check, diff or sync --check found something
  2  could not run, and nothing was written"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print no warnings, progress or summary
    #[arg(short, long, global = true, help_heading = "Messages")]
    quiet: bool,
    /// List every warning, in place of a count with examples
    #[arg(short, long, global = true, help_heading = "Messages")]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    Estimate(Box<estimate::Args>),
    Dump(dump::Args),
    Check(check::Args),
    Show(Box<show::Args>),
    Audit(Box<audit::Args>),
    Review(Box<review::Args>),
    Sync(Box<sync::Args>),
    Balance(Box<balance::Args>),
    Init(Box<sync::InitArgs>),
    Export(export::Args),
    Kit(Box<kit::Args>),
    Servers(servers::Args),
    Info(info::Args),
    Diff(diff::Args),
    #[cfg(feature = "fetch")]
    Fetch(fetch::Args),
    Duel(Box<duel::Args>),
    Model(model::Args),
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  npcstat completions bash > ~/.local/share/bash-completion/completions/npcstat"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The flags that `-h` leaves to `--help`, as few people need them.
const RARE_FLAGS: &str = "base-url bonuses-from contact encoding facts fetch grade hit-scale known max-width method model no-almanac era \
    profile rolls server combat html format exact-combat-level strength-bonus attack strength defence ranged magic";

fn command() -> clap::Command {
    Cli::command().mut_subcommands(|command| {
        // An estimate is of little use without its facts.
        let needed = if command.get_name() == "estimate" { "facts" } else { "" };
        command.mut_args(|flag| {
            let is_rare = RARE_FLAGS
                .split_whitespace()
                .any(|rare| flag.get_long() == Some(rare) && rare != needed);
            flag.hide_short_help(is_rare)
        })
    })
}

fn dispatch(command: &Command, session: &mut Session) -> Result<()> {
    match command {
        Command::Sync(args) => sync::run(args, session),
        Command::Audit(args) => audit::run(args, session),
        Command::Balance(args) => balance::run(args, session),
        Command::Review(args) => review::run(args, session),
        Command::Show(args) => show::run(args, session),
        Command::Init(args) => sync::init(args, session),
        Command::Kit(args) => kit::run(args, session),
        Command::Servers(args) => servers::run(args, session),
        Command::Dump(args) => dump::run(args, session),
        Command::Estimate(args) => estimate::run(args, session),
        Command::Model(args) => model::run(args, session),
        Command::Info(args) => info::run(args, session),
        Command::Diff(args) => diff::run(args, session),
        Command::Check(args) => check::run(args, session),
        Command::Export(args) => export::run(args, session),
        #[cfg(feature = "fetch")]
        Command::Fetch(args) => fetch::run(args, session),
        Command::Duel(args) => duel::run(args, session),
        Command::Completions { shell } => {
            // The generator panics on a closed pipe, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "npcstat", &mut script);
            args::print(|out| out.write_all(&script))
        }
    }
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    let cli = Cli::from_arg_matches(&command().get_matches()).unwrap_or_else(|error| error.exit());
    let mut session = Session::new(cli.quiet, cli.verbose);
    match dispatch(&cli.command, &mut session) {
        Ok(()) => {
            session.print_diagnostics();
            session.print_summary();
            ExitCode::from(u8::from(session.differs || session.loader.report.has_errors()))
        }
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            session.print_diagnostics();
            for (number, line) in error.to_string().split('\n').enumerate() {
                tell(if number == 0 { "error: " } else { "" }, line);
            }
            ExitCode::from(2)
        }
    }
}
