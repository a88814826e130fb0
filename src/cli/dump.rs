//! `npcstat dump`.

use std::path::PathBuf;

use npcstat_decoders::Npc;

use super::args::{CacheArgs, Filter, Output};
use super::session::Session;
use npcstat_core::error::Result;
use npcstat_core::messages::counted;
use npcstat_core::stats::game_name;
use npcstat_tables::{Cell, Table};

/// Write the bonus table of a cache
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat dump cache -o bonuses.csv
  npcstat dump cache --name paladin --full --format json")]
pub(super) struct Args {
    /// The cache: its folder, one of its files, a download, or a server's root
    cache: PathBuf,
    /// Add every decoded field, and `params` as an object keyed by number
    #[arg(long)]
    full: bool,
    /// Fill absent values as the game would
    #[arg(long)]
    defaults: bool,
    #[command(flatten)]
    source: CacheArgs,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let mut bestiary = args.source.open(&args.cache, session)?;
    if args.defaults {
        bestiary.use_defaults(&mut session.loader.report);
    }
    let cache = bestiary.cache();
    let npcs: Vec<&Npc> = cache.iter().filter(|npc| args.filter.selects_npc(npc)).collect();
    let stats = bestiary.columns();
    let has_shells = cache.iter().any(|npc| npc.transform().is_some());

    let mut columns = vec!["id", "name"];
    columns.extend(stats.iter().map(|stat| stat.column()));
    columns.extend(has_shells.then_some("transforms_into"));
    let names = cache.profile().field_names();
    let is_added: Vec<bool> =
        names.iter().map(|name| args.full && !columns.contains(name)).collect();
    columns.extend(names.iter().zip(&is_added).filter(|(_, added)| **added).map(|(name, _)| name));
    let fields_end = columns.len();
    columns.extend(args.full.then_some("params"));
    columns.push("game");
    let game = bestiary.game().map(game_name);

    let table = Table::new(&columns, &npcs, |npc| {
        let values = bestiary.stats(npc);
        let mut row = Vec::with_capacity(columns.len());
        row.extend([npc.id().into(), npc.name().into()]);
        row.extend(stats.iter().map(|stat| Cell::from(values.value(*stat))));
        row.extend(has_shells.then(|| bestiary.transforms_into(npc).into()));
        if args.full {
            let first = row.len();
            row.resize_with(fields_end, Cell::default);
            let mut fields = npc.field_values();
            let added = fields.iter_mut().zip(&is_added).filter(|(_, added)| **added);
            for (cell, (field, _)) in row[first..].iter_mut().zip(added) {
                // Most are absent, and moving those too would be a tenth of the run.
                if field.is_some() {
                    *cell = field.take().map_or(Cell::Empty, Cell::Field);
                }
            }
            row.push(Cell::Params(npc));
        }
        row.push(game.into());
        row
    });
    args.output.write(&table, session)?;
    drop(table);
    session.summarise(format!(
        "{} ({}, {})",
        counted(npcs.len(), "NPC"),
        cache.layout(),
        cache.profile()
    ));
    // Freeing every record just before the process ends would only cost time.
    std::mem::forget(bestiary);
    Ok(())
}
