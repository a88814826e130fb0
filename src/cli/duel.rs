//! `npcstat duel`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::args::{Output, ReadingArgs};
use super::session::Session;
use crate::duel::outcome::Outcome;
use crate::duel::sheet::Sheet;
use crate::duel::{RuleSet, Settings};
use crate::error::{Result, refuse};
use crate::facts::Facts;
use crate::files;
use crate::output::{Format, Table, printable};

/// Work out what two stat lines do to each other
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat duel player.toml \"Abyssal demon\" --table levels.csv
  npcstat duel human.toml imp.toml --rules wolfmud --log")]
pub(super) struct Args {
    /// A TOML sheet or, with --table, an id or a name
    a: String,
    /// Its opponent, in the same way
    b: String,
    /// A table from estimate
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
    /// The rules of combat
    #[arg(long, value_name = "NAME", default_value = "runescape", ignore_case = true)]
    rules: RuleSet,
    /// The same seed gives the same fights
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// How many fights to simulate, where there is no closed form
    #[arg(long, value_name = "N", default_value = "10000", value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    trials: u32,
    /// Simulate even what has a closed form
    #[arg(long)]
    simulate: bool,
    /// Print one fight, blow by blow; on standard error if a data format is asked for
    #[arg(long)]
    log: bool,
    #[command(flatten)]
    reading: ReadingArgs,
    #[command(flatten)]
    output: Output,
}

fn sheet(argument: &str, table: Option<&Facts>, session: &mut Session) -> Result<Sheet> {
    let path = Path::new(argument);
    let is_sheet = files::extension(path) == "toml" || files::is_standard_stream(path);
    match table {
        Some(table) if !is_sheet => Sheet::from_row(table, argument),
        None if !is_sheet && !path.exists() => {
            refuse!("{argument} is no sheet; for a monster's id or name, add --table FILE")
        }
        _ => {
            session.loader.inputs.push(path.to_owned());
            Sheet::read(path, session.loader.reading.encoding.unwrap_or(encoding_rs::UTF_8))
        }
    }
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let for_people = args.output.format()? == Format::Table;
    if args.table.is_some() && args.rules != RuleSet::RuneScape {
        refuse!("a table holds RuneScape stats; other rules need two sheets");
    }
    let loader = args.reading.loader(session);
    let table = args.table.as_ref().map(|path| loader.load(path)).transpose()?;
    let sheets =
        [sheet(&args.a, table.as_ref(), session)?, sheet(&args.b, table.as_ref(), session)?];
    let duel = args.rules.pair(&sheets)?;

    let write_log = |out: &mut dyn Write| {
        duel.log(args.seed).iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
    };
    if args.log && !args.output.wants_data() {
        return args.output.write_with(session, write_log);
    }
    let outcomes = duel.outcomes(Settings {
        seed: args.seed,
        trials: args.trials,
        always_simulates: args.simulate,
    });
    let table = match for_people {
        true => Table::new(Outcome::columns_for_people(), &outcomes, Outcome::cells_for_people),
        false => Table::new(Outcome::columns(), &outcomes, Outcome::cells),
    };
    args.output.write(&table, session)?;
    if args.log {
        let _ = write_log(&mut io::stderr());
    }
    session.summarise(outcomes[0].describe_certainty());
    Ok(())
}
