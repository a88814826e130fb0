//! `npcstat dump`.

use std::path::PathBuf;

use npcstat_decoders::Npc;

use super::args::{CacheArgs, Filter, Output};
use super::columns::Columns;
use super::session::Session;
use npcstat_core::error::Result;
use npcstat_core::messages::counted;
use npcstat_core::stats::{MeleeType, Stat, game_name};
use npcstat_sources::bestiary::Era;
use npcstat_tables::{Cell, Table};

/// Write the bonus table of a cache
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat dump cache -o bonuses.csv
  npcstat dump cache --name paladin --full --format json")]
pub(super) struct Args {
    /// The cache: its folder, one of its files, a download, or a server's root
    cache: PathBuf,
    /// Add every decoded field, and the params both by number and by name
    #[arg(long)]
    full: bool,
    /// Fill absent values as the game would
    #[arg(long)]
    defaults: bool,
    #[command(flatten)]
    columns: Columns,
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

    let has_melee_types = stats.contains(&Stat::Style) && bestiary.era() == Era::OldSchool;
    let (is_full, param_names) = (args.full || args.columns.narrows(), bestiary.param_names());
    let mut columns = vec!["id", "name"];
    columns.extend(stats.iter().map(|stat| stat.column()));
    columns.extend(has_melee_types.then_some("melee_type"));
    columns.extend(has_shells.then_some("transforms_into"));
    let names = cache.profile().field_names();
    let is_added: Vec<bool> = names.iter().map(|name| is_full && !columns.contains(name)).collect();
    columns.extend(names.iter().zip(&is_added).filter(|(_, added)| **added).map(|(name, _)| name));
    let fields_end = columns.len();
    columns.extend(["params", "named_params"].into_iter().filter(|_| is_full));
    columns.push("game");
    let game = bestiary.game().map(game_name);

    let table = Table::new(&columns, &npcs, |npc| {
        let values = bestiary.stats(npc);
        let mut row = Vec::with_capacity(columns.len());
        row.extend([npc.id().into(), npc.name().into()]);
        row.extend(stats.iter().map(|stat| Cell::from(values.value(*stat))));
        row.extend(has_melee_types.then(|| values.melee_type().map(MeleeType::name).into()));
        row.extend(has_shells.then(|| bestiary.transforms_into(npc).into()));
        if is_full {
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
            row.extend([Cell::Params(npc), Cell::NamedParams(npc, &param_names)]);
        }
        row.push(game.into());
        row
    });
    args.output.write(&args.columns.choose(table)?, session)?;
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
