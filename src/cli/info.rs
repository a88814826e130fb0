//! `npcstat info`.

use std::path::PathBuf;

use npcstat_decoders::{Fault, Levels, Npc, Problem};

use super::args::{Output, ProfileArg};
use super::session::Session;
use npcstat_core::error::Result;
use npcstat_core::stats::game_name;
use npcstat_tables::{Cell, Format, Table};

/// Describe a cache: its layout, profile, era, counts and damage
#[derive(clap::Args)]
#[command(after_help = "Example:\n  npcstat info my-server")]
pub(super) struct Args {
    /// The cache: its folder, one of its files, a download, or a server's root
    cache: PathBuf,
    #[command(flatten)]
    profile: ProfileArg,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    let bestiary = session.open_cache(&args.cache, args.profile.profile)?;
    let cache = bestiary.cache();
    let npcs =
        |test: &dyn Fn(&Npc) -> bool| Cell::whole(cache.iter().filter(|npc| test(npc)).count());
    let problems =
        |test: fn(&&Problem) -> bool| Cell::whole(cache.problems().iter().filter(test).count());
    let differences: Vec<String> = cache.differences().iter().map(ToString::to_string).collect();
    let facts = [
        ("path", cache.path().display().to_string().into()),
        ("layout", cache.layout().to_string().into()),
        ("profile", cache.profile().name().into()),
        ("era", bestiary.era().to_string().into()),
        ("npcs", npcs(&|_| true)),
        ("highest_id", cache.iter().last().map(Npc::id).into()),
        ("with_combat_level", npcs(&|npc| npc.combat_level() > Some(0))),
        ("with_params", npcs(&|npc| npc.params().len() > 0)),
        ("with_bonuses", npcs(&|npc| bestiary.stats(npc).has_bonuses())),
        ("with_levels", npcs(&|npc| npc.levels() != Levels::default())),
        ("shells", npcs(&|npc| npc.transform().is_some())),
        ("bad_records", problems(|problem| problem.npc.is_some())),
        ("bad_groups", problems(|problem| problem.npc.is_none() && problem.is_damage())),
        ("stale_crcs", problems(|problem| matches!(problem.fault, Fault::StaleCrc { .. }))),
        ("game", bestiary.game().map(game_name).into()),
        ("dialect", (!differences.is_empty()).then(|| differences.join("; ")).into()),
    ];
    // For people, each difference has a line of its own.
    let mut lines = facts[..facts.len() - 1].to_vec();
    lines.extend(differences.iter().map(|difference| ("dialect", difference.as_str().into())));
    let table = match args.output.format()? {
        Format::Table => {
            Table::new(["field", "value"], &lines, |(field, value): &(_, Cell<'_>)| {
                let text = if let Cell::Number(count) = value {
                    count.to_string().into()
                } else {
                    value.clone()
                };
                vec![(*field).into(), text]
            })
        }
        _ => Table::new(
            facts.iter().map(|(field, _)| field),
            std::slice::from_ref(&facts),
            |facts| facts.iter().map(|(_, value)| value.clone()).collect(),
        ),
    };
    args.output.write(&table, session)
}
