//! `npcstat estimate`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{ArgGroup, ValueEnum};

use super::args::{CacheArgs, Filter, HitScaleArg, Output};
use super::session::Session;
use crate::error::{Result, refuse};
use crate::estimate::explain::explain;
use crate::estimate::gather::{Flags, Inputs, Monster, Source};
use crate::estimate::table::table;
use crate::estimate::{Estimate, Estimator};
use crate::facts::{Fact, Place};
use crate::output::{Format, printable};
use crate::reconcile::plausibility;
use crate::report::counted;
use crate::stats::{Row, Scale, Stat, Stats, Tenths};

/// Estimate the levels that a cache leaves out
#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("input").required(true).multiple(true)
        .args(["cache", "facts", "combat_level", "hitpoints", "lifepoints", "max_hit"]),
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
    /// Trusted levels, which are used as they are
    #[arg(long, value_name = "FILE")]
    known: Vec<PathBuf>,
    /// How to estimate
    #[arg(long, default_value = "posterior", ignore_case = true)]
    method: Method,
    /// Use these weights from `npcstat model fit`, in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Say how each estimate comes about; on standard error if a data format is asked for
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    scale: HitScaleArg,
    #[command(flatten)]
    source: CacheArgs,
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

#[derive(clap::Args)]
#[command(next_help_heading = "One monster, alone or chosen with --id")]
struct OneMonster {
    /// Its combat level
    #[arg(long, value_name = "N")]
    combat_level: Option<String>,
    /// Its health, x1
    #[arg(long, value_name = "N", conflicts_with = "lifepoints")]
    hitpoints: Option<String>,
    /// Its health, x10
    #[arg(long, value_name = "N")]
    lifepoints: Option<String>,
    /// Its max hit, on the scale of its health
    #[arg(long, value_name = "N")]
    max_hit: Option<String>,
    /// melee, ranged or magic
    #[arg(long)]
    style: Option<String>,
    /// The strength bonus of its style, x1
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    strength_bonus: Option<String>,
}

impl OneMonster {
    /// Its stats, and apart from them its strength bonus.
    fn read(&self, hit_scale: Option<Scale>) -> Result<(Stats, Option<Tenths>)> {
        let hit_scale = match (&self.hitpoints, &self.lifepoints, hit_scale) {
            (Some(_), ..) => Scale::X1,
            (_, Some(_), _) => Scale::X10,
            (.., None) if self.max_hit.is_some() => refuse!(
                "--max-hit takes its scale from --hitpoints (x1) or --lifepoints (x10); give one of \
                 them, or --hit-scale 1 or --hit-scale 10"
            ),
            (.., scale) => scale.unwrap_or(Scale::X1),
        };
        let mut fact = Fact::default();
        for (flag, text, stat, scale) in [
            ("combat-level", &self.combat_level, Stat::CombatLevel, Scale::X1),
            ("hitpoints", &self.hitpoints, Stat::Hitpoints, Scale::X1),
            ("lifepoints", &self.lifepoints, Stat::Hitpoints, Scale::X10),
            ("style", &self.style, Stat::Style, Scale::X1),
            ("max-hit", &self.max_hit, Stat::MaxHit, hit_scale),
            ("strength-bonus", &self.strength_bonus, Stat::MeleeStrength, Scale::X1),
        ] {
            if let Some(text) = text
                && let Err(why) = fact.try_read(stat, scale, &text.as_str().into())
            {
                refuse!("--{flag}: \"{text}\" {why}");
            }
        }
        let strength_bonus = fact.stats.get(Stat::MeleeStrength);
        fact.stats.set(Stat::MeleeStrength, None);
        Ok((fact.stats, strength_bonus))
    }
}

impl Args {
    fn estimator(&self, session: &mut Session) -> Result<Estimator> {
        session.inputs.extend(self.model.clone());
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

fn gather(args: &Args, session: &mut Session) -> Result<Vec<Monster>> {
    let (stats, strength_bonus) = args.monster.read(args.scale.hit_scale)?;
    let source = Fact::new(Place::file("the flags"));
    plausibility::check(&source, &stats, stats.whole(Stat::CombatLevel), &mut session.report);
    let selects = |row: &Row| args.filter.selects_row(row);
    let is_given = !stats.is_empty() || strength_bonus.is_some();
    let name = args.filter.name.as_deref();
    let bestiary = args.cache.as_ref().map(|path| args.source.open(path, session)).transpose()?;
    let inputs = Inputs {
        bestiary: bestiary.as_ref(),
        facts: args.scale.load_all(&args.facts, session)?,
        known: args.scale.load_all(&args.known, session)?,
        flags: is_given.then_some(Flags { name, selects: &selects, stats, strength_bonus }),
    };
    // Filtering comes last, so that a monster's estimate does not depend on it.
    let mut monsters = inputs.gather(&mut session.report)?;
    monsters.retain(|monster| selects(&monster.row));
    Ok(monsters)
}

fn summary(monsters: &[Monster]) -> String {
    let count = |test: &dyn Fn(&Monster) -> bool| monsters.iter().filter(|one| test(one)).count();
    let sources = [
        (Source::Estimated, "estimated"),
        (Source::Known, "known"),
        (Source::Cache, "from the cache"),
    ];
    let sources =
        sources.map(|(source, label)| (count(&|monster| monster.source == source), label));
    let sources = sources.iter().filter(|(count, _)| *count > 0);
    let sources: String = sources.map(|(count, label)| format!("{count} {label}, ")).collect();
    let with_hit = count(&|monster| monster.row.stats.values().any(|(stat, _)| stat.is_hit()));
    format!("{}: {sources}{with_hit} with a max hit", counted(monsters.len(), "monster"))
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let for_people = args.output.format()? == Format::Table;
    let estimator = args.estimator(session)?;
    let monsters = gather(args, session)?;

    let bar = session.progress("estimating", "{pos}/{len}");
    bar.set_length(monsters.len() as u64);
    let evidence: Vec<_> = monsters.iter().map(|monster| &monster.evidence).collect();
    let estimates = estimator.weigh_all(&evidence, &|count| bar.inc(count));
    bar.finish_and_clear();
    let rows: Vec<(&Monster, Estimate)> = monsters.iter().zip(estimates).collect();

    if args.explain && !args.output.wants_data() {
        args.output.write_with(session, |out| write_explanations(&estimator, &rows, out))?;
    } else {
        args.output.write(&table(&rows, for_people), session)?;
        if args.explain {
            let _ = write_explanations(&estimator, &rows, &mut io::stderr());
        }
    }
    session.summarise(summary(&monsters));
    Ok(())
}

fn write_explanations(
    estimator: &Estimator,
    rows: &[(&Monster, Estimate)],
    out: &mut dyn Write,
) -> io::Result<()> {
    for (number, (monster, estimate)) in rows.iter().enumerate() {
        let gap = if number == 0 { "" } else { "\n" };
        writeln!(out, "{gap}{}", printable(&monster.row.to_string()))?;
        for (heading, lines) in explain(estimator, monster, estimate) {
            writeln!(out, "  {heading}")?;
            lines.iter().try_for_each(|line| writeln!(out, "    {line}"))?;
        }
    }
    Ok(())
}
