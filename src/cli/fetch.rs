//! `npcstat fetch cache`, `fetch wiki` and `fetch levels`.

use std::path::PathBuf;

use clap::ArgGroup;
use npcstat_decoders::Game;

use super::args::{Filter, Output, ProfileArg};
use super::session::{Session, advancing};
use npcstat_core::error::{Result, refuse};
use npcstat_core::messages::counted;
use npcstat_fetch::catalogue::{self, Entry, OPENRS2};
use npcstat_fetch::http::Client;
use npcstat_fetch::wiki::{self, LAST_CLASSIC_DAY, NOT_FOUND, Wiki};
use npcstat_fetch::{Tally, cache, levels};
use npcstat_tables::{Cell, Format, Table};

const GAMES: [&str; 2] = ["runescape", "oldschool"];

/// Download a build's NPCs, monsters' wiki pages as they were, or Old School's true levels
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat fetch cache --build 727 -o cache-727
  npcstat fetch wiki cache-727 -o wiki
  npcstat fetch levels -o levels")]
pub(super) struct Args {
    #[command(subcommand)]
    what: What,
    /// How the services can reach you, such as an email address [env: NPCSTAT_CONTACT]
    #[arg(long, global = true, value_name = "TEXT")]
    contact: Option<String>,
}

#[derive(clap::Subcommand)]
enum What {
    Cache(CacheArgs),
    Wiki(WikiArgs),
    Levels(LevelsArgs),
}

/// Download the levels of Old School's monsters, for --known
#[derive(clap::Args)]
#[command(after_help = "Example:\n  npcstat fetch levels -o levels")]
struct LevelsArgs {
    /// The folder to write them to, or a .json file
    #[arg(short, long, value_name = "DIR", default_value = "levels")]
    output: PathBuf,
    /// The address of the host, or of the file itself
    #[arg(long, value_name = "URL", default_value = levels::GITHUB)]
    base_url: String,
}

/// Download the NPCs of one cache from the OpenRS2 Archive
#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("which").required(true).multiple(true).args(["build", "id", "list"]),
    after_help = "Examples:
  npcstat fetch cache --build 727 -o cache-727
  npcstat fetch cache --game oldschool --build 230 --list"
)]
struct CacheArgs {
    /// Take the most complete live English cache of this build
    #[arg(long, value_name = "N", conflicts_with = "id")]
    build: Option<u32>,
    /// The game that the build is of
    #[arg(long, default_value = GAMES[0], value_parser = GAMES, ignore_case = true)]
    game: String,
    /// Take the cache with this id in the archive
    #[arg(long, value_name = "N")]
    id: Option<u32>,
    /// Show the candidates, the best first, and download nothing
    #[arg(long)]
    list: bool,
    /// The format of the list [default: table on a terminal, else csv]
    #[arg(long, requires = "list", ignore_case = true, value_parser = super::args::one_of(&Format::ALL, Format::name))]
    format: Option<Format>,
    /// The folder to write the store to
    #[arg(short, long, value_name = "DIR", required_unless_present = "list")]
    output: Option<PathBuf>,
    /// The archive's address
    #[arg(long, value_name = "URL", default_value = OPENRS2)]
    base_url: String,
}

/// Download the wiki page of each monster in a cache
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  npcstat fetch wiki cache --at 2011-06-01 --name dragon -o wiki"
)]
struct WikiArgs {
    /// The cache whose monsters are wanted
    cache: PathBuf,
    /// Take each page as it stood at the end of this day [default: 2012-11-19 on the runescape
    /// wiki, and the latest on oldschool]
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = end_of_day)]
    at: Option<String>,
    /// Which wiki [default: that of the cache's game]
    #[arg(long, value_parser = GAMES, ignore_case = true)]
    wiki: Option<String>,
    /// Ask again for the names that an earlier run did not find
    #[arg(long)]
    retry_missing: bool,
    /// The folder to write the pages to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The wiki's address, with or without api.php
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    #[command(flatten)]
    profile: ProfileArg,
    #[command(flatten)]
    filter: Filter,
}

/// TOML's parser knows the calendar.
fn end_of_day(text: &str) -> Result<String, &'static str> {
    match text.trim().parse() {
        Ok(toml_edit::Datetime { date: Some(date), time: None, .. }) => {
            Ok(format!("{date}T23:59:59Z"))
        }
        _ => Err("expected a date as year-month-day, such as 2012-11-19"),
    }
}

fn summary(Tally { fetched, kept, missing }: Tally, noun: &str) -> String {
    format!("{} fetched, {kept} already there, {missing} missing", counted(fetched, noun))
}

const LIST_COLUMNS: [&str; 8] =
    ["id", "game", "build", "environment", "language", "timestamp", "valid_groups", "groups"];

fn list_cells(entry: &Entry) -> Vec<Cell<'_>> {
    vec![
        entry.id.into(),
        entry.game.as_deref().into(),
        entry.builds().next().into(),
        entry.environment.as_deref().into(),
        entry.language.as_deref().into(),
        entry.timestamp.as_deref().into(),
        entry.valid_groups.map(Cell::whole).into(),
        entry.groups.map(Cell::whole).into(),
    ]
}

fn fetch_cache(args: &CacheArgs, contact: Option<&str>, session: &mut Session) -> Result<()> {
    let client = Client::new(&args.base_url, contact)?;
    let candidates =
        catalogue::candidates(&client, &args.game.to_lowercase(), args.build, args.id)?;
    let Some(folder) = args.output.as_ref().filter(|_| !args.list) else {
        return Output::standard(args.format)
            .write(&Table::new(LIST_COLUMNS, &candidates, list_cells), session);
    };
    let entry = catalogue::best(&candidates, args.id.is_some())?;
    let bar = session.progress("fetching", "{pos}/{len}");
    let tally =
        cache::download(&client, entry, folder, &advancing(&bar), &mut session.loader.report)?;
    session.summarise(format!("{}: {}", entry.describe(), summary(tally, "file")));
    Ok(())
}

fn fetch_wiki(args: &WikiArgs, contact: Option<&str>, session: &mut Session) -> Result<()> {
    let bestiary = session.open_cache(&args.cache, args.profile.profile)?;
    let is_old_school = match &args.wiki {
        Some(name) => name.eq_ignore_ascii_case(GAMES[1]),
        None => bestiary.game() == Some(Game::OldSchool),
    };
    let public = if is_old_school { wiki::OLD_SCHOOL } else { wiki::RUNESCAPE };
    let wiki = Wiki {
        client: &Client::new(args.base_url.as_deref().unwrap_or(public), contact)?,
        name: GAMES[usize::from(is_old_school)],
        at: args.at.as_deref().or((!is_old_school).then_some(LAST_CLASSIC_DAY)),
        retries_missing: args.retry_missing,
    };
    let monsters =
        bestiary.cache().iter().filter(|npc| npc.combat_level() > Some(0) || args.filter.has_ids());
    let mut names =
        monsters.filter(|npc| args.filter.selects_npc(npc)).filter_map(|npc| npc.name()).peekable();
    if names.peek().is_none() {
        refuse!("{} has no named monster that passes the filters", args.cache.display());
    }
    let bar = session.progress("fetching", "{pos}/{len}");
    let tally = wiki.download(names, &args.output, &advancing(&bar), &mut session.loader.report)?;
    let list = (tally.missing > 0)
        .then(|| format!(" (listed in {})", args.output.join(NOT_FOUND).display()));
    session.summarise(summary(tally, "page") + &list.unwrap_or_default());
    Ok(())
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let contact = args.contact.as_deref();
    match &args.what {
        What::Cache(args) => fetch_cache(args, contact, session),
        What::Wiki(args) => fetch_wiki(args, contact, session),
        What::Levels(LevelsArgs { output, base_url }) => {
            let count = levels::download(&Client::new(base_url, contact)?, output)?;
            session.summarise(format!(
                "{} fetched; use them with --known {}",
                counted(count, "monster"),
                output.display()
            ));
            Ok(())
        }
    }
}
