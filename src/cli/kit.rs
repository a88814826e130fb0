//! `npcstat kit`.

use std::path::PathBuf;

use npcstat_core::error::{Error, Result};
use npcstat_core::messages::counted;
use npcstat_core::{files, refuse};
use npcstat_tables::Format;

use super::args::write_to;
use super::choices::{Consent, Inputs};
use super::session::Session;
use crate::output::kit;

/// Write a Java class with the real game's rolls, and the table of monsters that it reads
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  npcstat kit cache -o src/com/rs/combat --package com.rs.combat"
)]
pub(super) struct Args {
    /// The cache, which supplies the monsters [default: the server in this folder, or else the almanac]
    #[arg(value_name = "CACHE", conflicts_with = "cache")]
    source: Option<PathBuf>,
    /// The folder for NpcCombat.java and npc-stats.csv
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// The class's package [default: the one that it has, or none]
    #[arg(long, value_name = "NAME", value_parser = kit::package)]
    package: Option<String>,
    #[command(flatten)]
    inputs: Inputs,
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let mut request = args.inputs.request(".".as_ref(), &Consent::default(), session);
    request.flags.cache = request.flags.cache.or(args.source.clone());
    let (_, report) = match args.source {
        Some(_) => request.open_without_server(&mut session.loader)?,
        None => request.open(&mut session.loader)?,
    };
    let rows: Vec<_> = report.rows.iter().filter(|row| row.monster.row.id.is_some()).collect();
    if rows.is_empty() {
        refuse!(
            "no monster has an id, by which the class looks it up; give a cache, or facts with ids"
        );
    }
    std::fs::create_dir_all(&args.output).map_err(Error::io(&args.output))?;
    let (table, class) = (args.output.join(kit::TABLE), args.output.join(kit::CLASS));
    write_to(Some(&table), session, |out| kit::table(&rows).write(Format::Csv, false, out))?;
    session.summarise(format!(
        "{} written, with {}",
        table.display(),
        counted(rows.len(), "monster")
    ));

    let old = class.exists().then(|| files::read(&class)).transpose()?;
    match kit::class(old.as_deref(), args.package.as_deref()) {
        Some(text) => {
            write_to(Some(&class), session, |out| out.write_all(text.as_bytes()))?;
            session.summarise(format!("{} written", class.display()));
        }
        None => session.summarise(format!(
            "{} has been edited, so it stays as it is; delete it to get a new one",
            class.display()
        )),
    }
    Ok(())
}
