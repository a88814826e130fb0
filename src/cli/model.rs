//! `npcstat model fit` and `npcstat model score`.

use std::path::PathBuf;

use super::args::{Output, ReadingArgs, write_to};
use super::session::Session;
use crate::output::scores::{rows, table};
use npcstat_core::error::Result;
use npcstat_core::messages::counted;
use npcstat_estimate::training::fit::{STAGES, fit};
use npcstat_estimate::training::lines::{Line, distinct};
use npcstat_estimate::training::score::{cross_validate, stages};

/// Refit the estimator on monsters whose levels are known, or measure it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat model fit monsters.csv -o model.toml
  npcstat model score monsters.csv")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Fit weights for `estimate --model`
    #[command(after_help = "Example:\n  npcstat model fit monsters.csv -o model.toml")]
    Fit {
        #[command(flatten)]
        monsters: Monsters,
        /// Write to this file
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Cross-validate both methods, keeping each family in one fold
    #[command(after_help = "Example:\n  npcstat model score monsters.csv")]
    Score {
        #[command(flatten)]
        monsters: Monsters,
        /// How many folds
        #[arg(long, value_name = "N", default_value = "5", value_parser = clap::value_parser!(u8).range(2..=20))]
        folds: u8,
        /// Deals the families into folds
        #[arg(long, value_name = "N", default_value = "0")]
        seed: u64,
        /// Measure the rows of each grade, in place of each scenario
        #[arg(long)]
        by_grade: bool,
        #[command(flatten)]
        output: Output,
    },
}

#[derive(clap::Args)]
struct Monsters {
    /// Facts with true levels. Relatives share a `family` column, or else a name
    file: PathBuf,
    #[command(flatten)]
    reading: ReadingArgs,
}

impl Monsters {
    fn lines(&self, session: &mut Session) -> Result<Vec<Line>> {
        let lines = distinct(&self.reading.loader(session).load(&self.file)?)?;
        session.summarise(counted(lines.len(), "distinct stat line"));
        Ok(lines)
    }
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    match &args.action {
        Action::Fit { monsters, output } => {
            let lines = monsters.lines(session)?;
            let bar = session.progress("fitting", "{pos}/{len}");
            bar.set_length(STAGES);
            let model = fit(&lines, &|steps| bar.inc(steps));
            bar.finish_and_clear();
            write_to(output.as_deref(), session, |out| out.write_all(model.to_text().as_bytes()))
        }
        Action::Score { monsters, folds, seed, by_grade, output } => {
            output.format()?;
            let lines = monsters.lines(session)?;
            let bar = session.progress("scoring", "{pos}/{len}");
            bar.set_length(stages((*folds).into()));
            let scores = cross_validate(&lines, (*folds).into(), *seed, &|steps| bar.inc(steps))?;
            bar.finish_and_clear();
            let rows = if *by_grade {
                rows(&scores.by_grade, &[])
            } else {
                rows(&scores.by_scenario, &scores.kill_times)
            };
            output.write(&table(&rows), session)
        }
    }
}
