//! `npcstat duel`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::args::Output;
use super::choices::Inputs;
use super::session::Session;
use npcstat_core::error::{Error, Result, refuse};
use npcstat_core::files;
use npcstat_core::formulas::{Player, Rolls, Who};
use npcstat_core::messages::printable;
use npcstat_core::messages::{counted, listed};
use npcstat_core::stats::Row;
use npcstat_duel::outcome::Outcome;
use npcstat_duel::sheet::Sheet;
use npcstat_duel::{RuleSet, Settings};
use npcstat_engine::report::{Report, RowId, When};
use npcstat_estimate::EstimatedRow;
use npcstat_sources::facts::Fact;
use npcstat_sources::reconcile::lookup;
use npcstat_tables::{Format, Table};

/// Work out what two stat lines do to each other
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat duel player:80 \"Abyssal demon\" --table levels.csv
  npcstat duel human.toml imp.toml --rules wolfmud --log")]
pub(super) struct Args {
    /// A monster's id or name, player:LEVEL[:STYLE], player:max, a table with one row, or a TOML sheet
    a: String,
    /// Its opponent, in the same way
    b: String,
    /// Find monsters in this table from estimate, in place of the project or the cache
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
    /// The rules of combat
    #[arg(long, value_name = "NAME", default_value = "runescape", ignore_case = true, value_parser = super::args::one_of(&RuleSet::ALL, RuleSet::name))]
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
    inputs: Inputs,
    #[command(flatten)]
    output: Output,
}

/// What follows `player:`, which is a level and perhaps a style.
fn player(description: &str) -> Result<Player> {
    let (level, style) = description.split_once(':').unwrap_or((description, "melee"));
    let by_level =
        || level.trim().parse().ok().filter(|level| Player::LEVELS.contains(level)).map(Who::Level);
    let Some(who) = (level.trim() == "max").then_some(Who::Maxed).or_else(by_level) else {
        refuse!(
            "player:{description} needs max or a level from {} to {}, as in player:70 or player:99:magic",
            Player::LEVELS.start(),
            Player::LEVELS.end()
        );
    };
    let ways = who.each_way(0);
    match ways.iter().copied().find(|way| way.attack_name().eq_ignore_ascii_case(style.trim())) {
        Some(player) => Ok(player),
        None if style.trim().eq_ignore_ascii_case("melee") => Ok(who.against(0)),
        None => refuse!(
            "player:{description} names no style; there are melee, {}",
            listed(ways.iter().map(Player::attack_name))
        ),
    }
}

impl Args {
    fn monsters_sought(&self) -> Vec<String> {
        let is_monster = |side: &&String| {
            !side.to_lowercase().starts_with("player:") && !Path::new(side).exists()
        };
        [&self.a, &self.b].into_iter().filter(is_monster).cloned().collect()
    }
}

/// The one of these monsters that an id, a name or a part of one means.
fn monster<'a>(monsters: &'a [Fact], wanted: &str) -> Result<&'a Fact> {
    let rows: Vec<Row> = monsters.iter().map(Fact::row).collect();
    // A designed monster may have neither an id nor a name.
    if let [only @ Fact { .. }] = monsters
        && only.ids.is_empty()
        && only.names.is_empty()
    {
        return Ok(only);
    }
    let groups = lookup::find(&rows, wanted)?;
    if let [only] = &groups[..] {
        return Ok(&monsters[only[0]]);
    }
    let describe = |group: &Vec<usize>| {
        format!("{} at level {}", rows[group[0]], rows[group[0]].combat_level().unwrap_or(0))
    };
    refuse!(
        "{wanted} is ambiguous; give an id, as of {}",
        listed(groups.iter().take(8).map(describe))
    )
}

/// A server's monsters with the values that its fights read. Without a server, they are estimates.
fn as_they_fight(report: &Report) -> (Vec<Fact>, Option<Rolls>) {
    let mut facts: Vec<Fact> = report.rows.iter().map(EstimatedRow::as_fact).collect();
    for (row, fact) in facts.iter_mut().enumerate().filter(|_| report.has_server()) {
        (fact.stats, fact.provenance) = (report.monster(RowId(row), When::Now).in_fight, None);
    }
    (facts, report.rules.rolls)
}

/// `monsters` are read when the first side needs them.
fn sheet(
    argument: &str,
    args: &Args,
    monsters: &mut Option<(Vec<Fact>, Option<Rolls>)>,
    session: &mut Session,
) -> Result<Sheet> {
    let (path, extension) = (Path::new(argument), files::extension(argument.as_ref()));
    let is_table = ["csv", "tsv", "json", "jsonl", "xlsx"].contains(&extension.as_str());
    if extension == "toml"
        || files::is_standard_stream(path)
        || !is_table && args.table.is_none() && path.is_file()
    {
        session.loader.inputs.push(path.to_owned());
        return Sheet::read(path, session.loader.reading.encoding.unwrap_or(encoding_rs::UTF_8));
    }
    if args.rules != RuleSet::RuneScape {
        refuse!(
            "{argument} is no sheet; only RuneScape's rules take monsters and players, and others need two sheets"
        );
    }
    if let Some(description) = argument.to_lowercase().strip_prefix("player:") {
        return player(description).map(Sheet::of_player);
    }
    if is_table {
        return match &session.loader.load(path)?.facts[..] {
            [only] => Ok(Sheet::of_fact(only)),
            rows => refuse!(
                "{argument} has {}; give it with --table, and name one",
                counted(rows.len(), "row")
            ),
        };
    }
    if monsters.is_none() {
        *monsters = Some(match &args.table {
            Some(table) => (session.loader.load(table)?.facts, None),
            None => match super::show::open(&args.inputs, args.monsters_sought(), session) {
                Err(Error::Unrecognised(_)) => refuse!(
                    "{argument} is no sheet; for a monster's id or name, add --table FILE or --cache PATH"
                ),
                opened => as_they_fight(&opened?),
            },
        });
    }
    let (monsters, rolls) = monsters.get_or_insert_default();
    let found = monster(monsters, argument);
    let chosen: Vec<Row> = found.iter().map(|fact| fact.row()).collect();
    session.loader.report.narrow(chosen.iter(), &|_| false);
    let mut sheet = Sheet::of_fact(found?);
    sheet.rolls = *rolls;
    Ok(sheet)
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let for_people = args.output.format()? == Format::Table;
    args.inputs.reading.loader(session);
    let mut monsters = None;
    let sheets = [
        sheet(&args.a, args, &mut monsters, session)?,
        sheet(&args.b, args, &mut monsters, session)?,
    ];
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
