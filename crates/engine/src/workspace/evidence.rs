//! All that is known of a server's monsters, apart from what the server itself says.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use npcstat_decoders::{Npc, Profile, Value as Field};

use super::downloads::Downloads;
use super::site::Site;
use crate::findings::Roster;
use crate::jobs::estimate::lend_bonuses;
use crate::jobs::load::Loader;
use crate::plan::Sources;
use crate::plan::lock::Lock;
use npcstat_core::error::{Result, refuse};
use npcstat_core::report::{Concern, Report};
use npcstat_core::stats::StatSet;
use npcstat_estimate::Estimator;
use npcstat_servers::servers::Tree;
use npcstat_sources::bestiary::Bestiary;
use npcstat_sources::facts::Facts;
use npcstat_sources::facts::table::UNCLEAR_HIT;
use npcstat_sources::reconcile::gather::Inputs;
use npcstat_sources::reconcile::{Monster, roster};

/// The fields of a cache that say how an NPC stands and walks.
const LOOKS: [&str; 4] = ["idle_animation", "walk_animation", "walk_animations", "animation_set"];

pub(super) struct Evidence {
    pub cache: Option<Bestiary>,
    /// Those of its downloads that were used.
    pub downloads: Vec<PathBuf>,
    /// With their facts taken, and their known values at hand.
    pub monsters: Vec<Monster>,
    /// Its monsters also serve as relatives.
    pub known: Vec<Facts>,
    pub estimator: Estimator,
    pub roster: Roster,
}

fn can_be_attacked(npc: &Npc) -> bool {
    npc.fields().any(|(name, value)| {
        name.starts_with("option_")
            && matches!(value, Field::Text(text) if text.eq_ignore_ascii_case("attack"))
    })
}

/// A cache of another build has ids that the server does not, and some servers stop at one. So
/// only a cache in the server's own folder is trusted beyond the highest id that the files have.
fn roster_of(site: &Site, tree: &Tree, cache: &Bestiary) -> Roster {
    let recorded: HashSet<u32> = tree
        .records
        .iter()
        .filter(|record| tree[record.file].part == 0)
        .flat_map(|record| record.identity.ids.clone())
        .collect();
    let whole = |path: &std::path::Path| path.canonicalize().unwrap_or_default();
    let is_inside = whole(cache.cache().path()).starts_with(whole(&site.root));
    let highest = if is_inside { u32::MAX } else { recorded.iter().copied().max().unwrap_or(0) };
    let fighters = || cache.cache().iter().filter(|npc| npc.combat_level() > Some(0));
    // A cache that was stripped of its options cannot tell.
    let has_options = fighters().any(can_be_attacked);
    let is_unrecorded = |npc: &&Npc| {
        npc.id() <= highest
            && !recorded.contains(&npc.id())
            && (!has_options || can_be_attacked(npc))
    };
    let unrecorded: HashSet<u32> = fighters().filter(is_unrecorded).map(Npc::id).collect();

    let mut looks = HashMap::new();
    let borrows = tree.server().parts[0]
        .template
        .as_ref()
        .is_some_and(|template| !template.borrow.is_empty());
    for npc in fighters().filter(|_| borrows && !unrecorded.is_empty()) {
        let animations: Vec<_> = npc.fields().filter(|(name, _)| LOOKS.contains(name)).collect();
        if !animations.is_empty() {
            looks.insert(npc.id(), format!("{animations:?}"));
        }
    }
    Roster { unrecorded, looks, spawned: None }
}

impl Evidence {
    fn open_cache(site: &Site, loader: &mut Loader) -> Result<Option<Bestiary>> {
        let mut cache = site.cache(loader)?;
        if let Some(cache) = &mut cache {
            match &site.project.bonuses_from {
                Some(lender) => lend_bonuses(cache, lender, loader, &|_, _| ())?,
                None => Downloads::of(&site.root).lend_bonuses(cache, loader),
            }
        }
        Ok(cache)
    }

    /// The weakest evidence comes first: downloads, and then the user's own files.
    pub fn read(site: &Site, tree: &Tree, loader: &mut Loader) -> Result<Self> {
        let (project, downloads) = (&site.project, Downloads::of(&site.root));
        let (cache, spawned) = rayon::join(|| Self::open_cache(site, loader), || tree.spawned());
        let mut cache = cache?;
        let mut facts: Vec<Facts> = downloads.wiki(loader).into_iter().collect();
        facts.extend(loader.load_all(&project.facts, Loader::load)?);
        let mut known: Vec<Facts> = downloads.levels(loader).into_iter().collect();
        // Lost City's pack is built from the files that we write, so it is no second source.
        let is_own_pack = |path: &&PathBuf| {
            let is_inside = path.canonicalize().is_ok_and(|path| {
                site.root.canonicalize().is_ok_and(|root| path.starts_with(root))
            });
            is_inside
                && Bestiary::open(path)
                    .is_ok_and(|cache| cache.cache().profile() == Profile::LostCity)
        };
        for path in project.known.iter() {
            if is_own_pack(&path) {
                loader.report.add(
                    Concern::Levels,
                    format!(
                        "{} is built from the server's own files, so it is not used",
                        path.display()
                    ),
                );
            } else {
                known.extend(loader.load_all(std::slice::from_ref(path), Loader::load_known)?);
            }
        }
        loader.report.forget(UNCLEAR_HIT);

        let mut cached = cache.as_ref().map(roster::from_cache).transpose()?.unwrap_or_default();
        if cache.as_ref().is_some_and(|cache| cache.cache().profile() == Profile::LostCity) {
            let identity = StatSet::of(&[
                npcstat_core::stats::Stat::CombatLevel,
                npcstat_core::stats::Stat::Size,
            ]);
            for monster in &mut cached {
                monster.drop_values(monster.row.stats.keys() - identity);
            }
        }
        let identities = tree.records.iter().map(|record| &record.identity);
        let agreement = roster::agreement(&cached, identities.clone());
        if let (roster::Agreement::OtherGame, Some(other)) = (agreement, &cache) {
            let path = other.cache().path().display();
            loader.report.add(Concern::OtherGame, format!("{path} is not this server's cache, as its ids belong to other NPCs; it is not used"));
            (cache, cached) = (None, Vec::new());
        }
        let mut monsters = roster::beside_server(cached, identities);
        if cache.is_none()
            && monsters.iter().all(|monster| monster.row.combat_level().is_none())
            && project.corrections.is_empty()
            && facts.is_empty()
        {
            refuse!(
                "no cache is below {}, and the files of {} give no combat levels; name the cache with \
                 --cache PATH, or download it with `npcstat fetch cache`",
                site.root.display(),
                tree.server().name
            );
        }
        monsters =
            Inputs { facts, ..Inputs::default() }.take_facts(Some(monsters), &mut loader.report)?;
        // What a wiki says of monsters that this server lacks is nothing to its developer.
        let mut about_known = Report::default();
        npcstat_sources::reconcile::known::attach(&mut monsters, &mut known, &mut about_known);
        loader.report.append(about_known.only(Concern::Levels));

        let own_cache = cache.as_ref().filter(|_| agreement == roster::Agreement::Same);
        let mut roster = own_cache.map(|cache| roster_of(site, tree, cache)).unwrap_or_default();
        roster.spawned = spawned.unwrap_or_default();
        let estimator = project
            .model
            .as_ref()
            .map_or(Ok(Estimator::default()), Estimator::from_model_file)?
            .remembering();
        Ok(Self { cache, downloads: downloads.present(), monsters, known, estimator, roster })
    }

    pub fn sources(&self, site: &Site, lock: &Lock) -> Sources {
        let (project, downloads) = (&site.project, Downloads::of(&site.root));
        let with = |download: &PathBuf, own: &[PathBuf]| -> Vec<PathBuf> {
            self.downloads
                .iter()
                .filter(|present| *present == download)
                .chain(own)
                .cloned()
                .collect()
        };
        let caches =
            self.cache.as_ref().map_or(0, |cache| 1 + usize::from(cache.lender().is_some()));
        Sources::new(
            lock,
            caches,
            &with(&downloads.wiki, &project.facts),
            &with(&downloads.levels, &project.known),
            &project.corrections,
        )
    }
}
