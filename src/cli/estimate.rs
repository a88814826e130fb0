//! `npcstat estimate`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{ArgGroup, ValueEnum};

use super::args::{CacheArgs, Filter, HitScaleArg, Output};
use super::session::Session;
use crate::error::{Result, refuse};
use crate::estimate::explain::explain;
use crate::estimate::gather::{Inputs, Monster, Source};
use crate::estimate::table::table;
use crate::estimate::{Estimate, Estimator};
use crate::facts::{Fact, Place, Raw, plausibility};
use crate::output::{Format, printable};
use crate::report::counted;
use crate::stats::{Scale, Stat, Stats, Style};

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
    fn stats(&self, hit_scale: Option<Scale>) -> Result<Stats> {
        let of_health = self
            .hitpoints
            .as_ref()
            .map(|_| Scale::X1)
            .or(self.lifepoints.as_ref().map(|_| Scale::X10));
        let hit_scale = of_health.or(hit_scale);
        if self.max_hit.is_some() && hit_scale.is_none() {
            refuse!(
                "--max-hit takes its scale from --hitpoints (x1) or --lifepoints (x10); give one of \
                 them, or --hit-scale 1 or --hit-scale 10"
            );
        }
        let mut fact = Fact::default();
        let mut read =
            |flag: &str, stat: Stat, scale: Scale, text: &Option<String>| -> Result<Stats> {
                if let Some(text) = text
                    && let Err(why) = fact.try_read(stat, scale, &Raw::Text(text.clone()))
                {
                    refuse!("--{flag}: \"{text}\" {why}");
                }
                Ok(fact.stats.clone())
            };
        read("combat-level", Stat::CombatLevel, Scale::X1, &self.combat_level)?;
        read("hitpoints", Stat::Hitpoints, Scale::X1, &self.hitpoints)?;
        read("lifepoints", Stat::Hitpoints, Scale::X10, &self.lifepoints)?;
        read("style", Stat::Style, Scale::X1, &self.style)?;
        let stats = read("max-hit", Stat::MaxHit, hit_scale.unwrap_or(Scale::X1), &self.max_hit)?;
        let bonus = stats.style().unwrap_or(Style::Melee).strength_bonus();
        read("strength-bonus", bonus, Scale::X1, &self.strength_bonus)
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

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let for_people = args.output.format()? == Format::Table;
    let estimator = args.estimator(session)?;
    let overrides = args.monster.stats(args.scale.hit_scale)?;
    let has_overrides = !overrides.is_empty();
    plausibility::check(
        &Fact::new(Place::file("the flags")),
        &overrides,
        overrides.whole(Stat::CombatLevel),
        &mut session.report,
    );
    let bestiary = args.cache.as_ref().map(|path| args.source.open(path, session)).transpose()?;
    let facts = args.scale.load_all(&args.facts, session)?;
    let known = args.scale.load_all(&args.known, session)?;
    let mut monsters = Inputs { bestiary: bestiary.as_ref(), facts, overrides, known }
        .gather(&mut session.report)?;
    if bestiary.is_none() && args.facts.is_empty() {
        monsters.iter_mut().for_each(|monster| monster.row.name.clone_from(&args.filter.name));
    }
    monsters.retain(|monster| args.filter.selects_row(&monster.row));
    if has_overrides && monsters.len() > 1 {
        refuse!(
            "the flags describe one monster, and {} are chosen; pick one with --id",
            monsters.len()
        );
    }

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
    let sources = [Source::Estimated, Source::Known, Source::Cache]
        .map(|source| (monsters.iter().filter(|monster| monster.source == source).count(), source));
    let mut parts: Vec<String> = (sources.iter().filter(|(count, _)| *count > 0))
        .map(|(count, source)| {
            format!(
                "{count} {}",
                if *source == Source::Cache { "from the cache" } else { source.name() }
            )
        })
        .collect();
    let with_hit = |monster: &&Monster| monster.row.stats.values().any(|(stat, _)| stat.is_hit());
    parts.push(format!("{} with a max hit", monsters.iter().filter(with_hit).count()));
    session.summarise(format!("{}: {}", counted(monsters.len(), "monster"), parts.join(", ")));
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
