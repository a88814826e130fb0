//! `npcstat estimate`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{ArgGroup, ValueEnum};

use super::args::{self, CacheArgs, Filter, Output, ReadingArgs};
use super::columns::Columns;
use super::one_monster::OneMonster;
use super::session::Session;
use crate::output::levels::table;
use crate::review::View;
use npcstat_core::error::{Result, refuse};
use npcstat_core::files;
use npcstat_core::formulas::Rolls;
use npcstat_core::messages::printable;
use npcstat_core::messages::{counted, listed};
use npcstat_core::stats::{Grade, Row};
use npcstat_engine::report::{Help, RowId, When};
use npcstat_engine::workspace::project::Project;
use npcstat_engine::workspace::{Choice, Estimating, Extras, Site, Workspace};
use npcstat_estimate::explain::explain;
use npcstat_estimate::{EstimatedRow, Estimator};
use npcstat_sources::reconcile::flags::Flags;
use npcstat_tables::Format;

/// Estimate the levels that a cache leaves out
#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("input").required(true).multiple(true)
        .args(["cache", "facts", "combat_level", "hitpoints", "lifepoints", "max_hit", "attack", "strength", "defence", "ranged", "magic"]),
    after_help = "Examples:
  npcstat estimate cache --facts facts.csv -o levels.csv
  npcstat estimate cache --facts wiki --known monsters.json --id 20 --explain
  npcstat estimate --combat-level 62 --lifepoints 570 --max-hit 89 --strength-bonus 22"
)]
pub(super) struct Args {
    /// The cache, which supplies combat levels and bonuses
    cache: Option<PathBuf>,
    /// Health, max hits and styles: a table, wiki pages, a server's file or a folder. A later one
    /// overrides an earlier one
    #[arg(long, value_name = "FILE")]
    facts: Vec<PathBuf>,
    /// Trusted levels: anything that --facts reads, or a cache that stores levels
    #[arg(long, value_name = "FILE")]
    known: Vec<PathBuf>,
    /// A table of values that are used as they are, levels included; `none` removes a fact
    #[arg(long, value_name = "FILE")]
    corrections: Vec<PathBuf>,
    /// The server among the inputs, if it is not recognised: one of `npcstat servers`, or a mapping file
    #[arg(long, value_name = "NAME|FILE")]
    server: Option<PathBuf>,
    /// Only rows of these grades, such as rough,doubtful
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = args::one_of(&Grade::ALL, Grade::name))]
    grade: Vec<Grade>,
    /// How to estimate
    #[arg(long, default_value = "posterior", ignore_case = true)]
    method: Method,
    /// Use these weights from `npcstat model fit`, in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Add the ratings that these rolls take, as columns
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = args::one_of(&Rolls::ALL, Rolls::name))]
    rolls: Option<Rolls>,
    /// Solve health and defence, so that the player needs so long to kill it
    #[arg(long, value_name = "SECONDS", value_parser = npcstat_sources::facts::tuning::seconds)]
    kill_time: Option<f64>,
    #[command(flatten)]
    player: args::PlayerArg,
    /// Say how each estimate comes about; on standard error if a data format is asked for
    #[arg(long)]
    explain: bool,
    /// Also write the monsters as a page to pass on
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    almanac: args::AlmanacArgs,
    #[command(flatten)]
    source: CacheArgs,
    #[command(flatten)]
    reading: ReadingArgs,
    #[command(flatten)]
    monster: OneMonster,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Weigh every solution by how monsters are designed
    Posterior,
    /// Invert the hit, take attack equal to strength, and solve for defence
    Direct,
}

impl Args {
    fn estimator(&self, session: &mut Session) -> Result<Estimator> {
        session.loader.inputs.extend(self.model.clone());
        match (self.method, &self.model) {
            (Method::Direct, Some(_)) => {
                refuse!("direct inversion uses no weights; drop --model or --method")
            }
            (Method::Direct, None) => Ok(Estimator::direct()),
            (Method::Posterior, Some(path)) => Estimator::from_model_file(path),
            (Method::Posterior, None) => Ok(Estimator::default()),
        }
    }
}

fn summary(rows: &[EstimatedRow]) -> String {
    let grades: Vec<Grade> = rows.iter().map(EstimatedRow::grade).collect();
    let counts = Grade::ALL.map(|grade| {
        format!("{} {}", grades.iter().filter(|own| **own == grade).count(), grade.for_people())
    });
    let with_hit = rows.iter().filter(|row| row.max_hit().is_some()).count();
    format!("{}: {}; {with_hit} with a max hit", counted(rows.len(), "monster"), listed(counts))
}

fn advice(help: Help) -> String {
    match help {
        Help::Hits(count) => {
            format!("the max hits of {}, through --facts", counted(count, "monster"))
        }
        Help::Corrections(count) => format!(
            "--corrections for the {} most in need; `npcstat review` shows which",
            counted(count, "monster")
        ),
    }
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let for_people = args.output.format()? == Format::Table;

    let project = Project {
        cache: args.cache.clone(),
        bonuses_from: args.source.bonuses_from.clone(),
        facts: args.facts.clone(),
        known: args.known.clone(),
        corrections: args.corrections.clone(),
        rolls: args.rolls,
        ..args.almanac.project()
    };
    let site =
        Site::without_server(".".as_ref(), project).with_profile(args.source.profile.profile);
    let estimator = args.estimator(session)?;
    args.reading.loader(session).reading.server = args::server(args.server.as_deref(), session)?;
    let (stats, strength_bonus) = args.monster.read(args.reading.hit_scale)?;
    let (selects, is_design) =
        (|row: &Row| args.filter.selects_row(row), args.monster.exact_combat_level);
    let is_given = !stats.is_empty() || strength_bonus.is_some() || is_design;

    let flags = Flags {
        name: args.filter.name.first().map(String::as_str),
        selects: &selects,
        stats,
        strength_bonus,
        is_design,
    };
    let workspace = session.reading(|loader, progress| {
        let extras = Extras {
            estimator: Some(estimator.clone()),
            flags: is_given.then_some(flags),
            progress: Some(progress),
            sought: &[],
        };
        Workspace::open_with(site, extras, loader)
    })?;
    if let Some(server) =
        session.loader.reading.server.as_ref().filter(|_| session.loader.servers_found == 0)
    {
        refuse!("no input holds files of {}; looked for {}", server.name, server.patterns());
    }
    args.output.refuse_to_clash(args.html.as_deref(), session)?;

    let who = args.player.who(session)?;
    let bar = session.progress("estimating", "{pos}/{len}");
    let progress = |count, total| {
        bar.set_length(total);
        bar.inc(count);
    };
    let how = Estimating {
        choice: Choice { selects: args.filter.narrows().then_some(&selects), only_spawned: false },
        kill_time: args.kill_time.map(|seconds| (seconds, who)),
        progress: Some(&progress),
    };
    let mut report = workspace.into_estimates(how, &mut session.loader.report)?;
    bar.finish_and_clear();
    if report.rows.len() == 1 && (args.kill_time.is_some() || who != Default::default()) {
        let stats = report.monster(RowId(0), When::Now).in_fight;
        let words = crate::output::card::fight_in_words(
            who,
            who.against(stats.whole(npcstat_core::stats::Stat::CombatLevel).unwrap_or(1)),
            &stats,
            report.rules,
        );
        words.lines().for_each(|line| session.summarise(line));
    }
    report.rows.retain(|row| args.grade.is_empty() || args.grade.contains(&row.grade()));
    let rows = &report.rows;

    if let Some(path) = &args.html {
        let inputs = args.cache.iter().chain(&args.facts).map(|path| files::short_name(path));
        let title =
            Some(listed(inputs)).filter(|title| !title.is_empty()).unwrap_or("one monster".into());
        args::write_to(Some(path), session, |out| {
            View::new(&report, "".as_ref()).write_report(&title, out)
        })?;
    }
    if args.explain && !args.output.wants_data() {
        args.output.write_with(session, |out| write_explanations(&estimator, rows, out))?;
    } else {
        let table = table(rows, for_people && !args.columns.narrows(), args.rolls);
        args.output.write(&args.columns.choose(table)?, session)?;
        if args.explain {
            let _ = write_explanations(&estimator, rows, &mut io::stderr());
        }
    }
    session.summarise(summary(rows));
    Help::of(rows.iter())
        .iter()
        .for_each(|help| session.summarise(format!("would help most: {}", advice(*help))));
    std::mem::forget(report);
    Ok(())
}

fn write_explanations(
    estimator: &Estimator,
    rows: &[EstimatedRow],
    out: &mut dyn Write,
) -> io::Result<()> {
    for (number, row) in rows.iter().enumerate() {
        let gap = if number == 0 { "" } else { "\n" };
        writeln!(out, "{gap}{}", printable(&row.monster.row.to_string()))?;
        for (heading, lines) in explain(estimator, row) {
            writeln!(out, "  {heading}")?;
            lines.iter().try_for_each(|line| writeln!(out, "    {}", printable(line)))?;
        }
    }
    Ok(())
}
