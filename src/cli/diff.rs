//! `npcstat diff`.

use std::path::PathBuf;

use super::args::{Filter, Output, ProfileArg};
use super::session::Session;
use npcstat_core::error::Result;
use npcstat_core::messages::Concern;
use npcstat_engine::compare::diff::{Difference, Fate, diff};
use npcstat_tables::Table;

/// List the NPCs added, removed and changed between two caches
#[derive(clap::Args)]
#[command(after_help = "Example:\n  npcstat diff cache-718 cache-727 --combat")]
pub(super) struct Args {
    /// The cache to start from
    old: PathBuf,
    /// The cache to compare it with
    new: PathBuf,
    #[command(flatten)]
    profile: ProfileArg,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let old = session.open_cache(&args.old, args.profile.profile)?;
    let new = session.open_cache(&args.new, args.profile.profile)?;
    if old.game() != new.game() {
        let message = "the caches are of different games, so one id need not be one monster";
        session.loader.report.add(Concern::OtherGame, message.into());
    }
    let differences = diff(&old, &new, |npc| args.filter.selects_npc(npc));
    args.output
        .write(&Table::new(Difference::COLUMNS, &differences, Difference::cells), session)?;

    let npcs = differences.chunk_by(|a, b| a.npc.id() == b.npc.id());
    let [added, removed, changed] = [Fate::Added, Fate::Removed, Fate::Changed]
        .map(|kind| npcs.clone().filter(|npc| npc[0].kind == kind).count());
    session.summarise(format!("NPCs: {added} added, {removed} removed, {changed} changed"));
    session.differs = !differences.is_empty();
    Ok(())
}
