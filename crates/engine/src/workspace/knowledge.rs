//! All that is known of a server's monsters, apart from what the server itself says.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use npcstat_decoders::{Npc, Value as Field};

use super::downloads::Downloads;
use super::site::Site;
use crate::decide::Sources;
use crate::judge::Roster;
use crate::loader::Loader;
use crate::lock::Lock;
use npcstat_core::error::{Result, refuse};
use npcstat_core::messages::{Concern, Diagnostics};
use npcstat_core::stats::Stat;
use npcstat_core::stats::StatSet;
use npcstat_core::stats::{Row, family_key};
use npcstat_decoders::Game;
use npcstat_estimate::Estimator;
use npcstat_servers::Tree;
use npcstat_sources::almanac::Month;
use npcstat_sources::almanac::Period;
use npcstat_sources::bestiary::Bestiary;
use npcstat_sources::facts::Facts;
use npcstat_sources::facts::table::UNCLEAR_HIT;
use npcstat_sources::reconcile::gather::Inputs;
use npcstat_sources::reconcile::real;
use npcstat_sources::reconcile::{Monster, roster};
use npcstat_sources::reconcile::{flags::Flags, known, roster::Agreement};

/// The fields of a cache that say how an NPC stands and walks.
const LOOKS: [&str; 4] = ["idle_animation", "walk_animation", "walk_animations", "animation_set"];

#[derive(Default)]
pub(super) struct Knowledge {
    pub cache: Option<Bestiary>,
    /// Those of its downloads that were used.
    pub downloads: Vec<PathBuf>,
    /// With their facts taken, and their known values at hand.
    pub monsters: Vec<Monster>,
    /// Its monsters also serve as relatives.
    pub known: Vec<Facts>,
    pub estimator: Estimator,
    pub roster: Roster,
    /// `None` without the almanac.
    pub period: Option<Period>,
    /// There is no cache, and the almanac says which monster each id is.
    pub is_named_by_almanac: bool,
    /// The stats that flags give, if they describe a monster.
    pub given_by_flags: Option<StatSet>,
    pub sought: Vec<String>,
}

fn can_be_attacked(npc: &Npc) -> bool {
    npc.fields().any(|(name, value)| {
        name.starts_with("option_")
            && matches!(value, Field::Text(text) if text.eq_ignore_ascii_case("attack"))
    })
}

/// A cache of another build has ids that the server does not, and some servers stop at one. So
/// only a cache in the server's own folder is trusted beyond the highest id that the files have or spawn.
fn roster_of(site: &Site, tree: &Tree, cache: &Bestiary, spawned: Option<&HashSet<u32>>) -> Roster {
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
        (npc.id() <= highest || spawned.is_some_and(|ids| ids.contains(&npc.id())))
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
    Roster { unrecorded, looks, is_own_cache: is_inside, ..Roster::default() }
}

/// What a command may add to a project's choices.
#[derive(Default)]
pub struct Extras<'a> {
    /// In place of the project's model.
    pub estimator: Option<Estimator>,
    /// The flags that describe one monster.
    pub flags: Option<Flags<'a>>,
    /// The names or ids that will be looked up. Without a server, only those are estimated.
    pub sought: &'a [String],
    /// Told how many bytes of a cache have been read, and of how many.
    pub progress: Option<&'a dyn Fn(u64, u64)>,
}

fn open_servers_cache(site: &Site, loader: &mut Loader) -> Result<Option<Bestiary>> {
    let mut cache = site.cache(loader)?;
    if let Some(cache) = &mut cache {
        match &site.project.bonuses_from {
            Some(lender) => loader.lend_bonuses(cache, lender, &|_, _| ())?,
            None => Downloads::of(&site.root).lend_bonuses(cache, loader),
        }
    }
    Ok(cache)
}

/// Whether this is a pack that the server builds from the files that we write.
fn is_own_pack(site: &Site, path: &Path) -> bool {
    let is_inside = path
        .canonicalize()
        .is_ok_and(|path| site.root.canonicalize().is_ok_and(|root| path.starts_with(root)));
    site.has_server()
        && is_inside
        && Bestiary::open(path).is_ok_and(|cache| cache.is_packed_by_server())
}

/// Leaves the monsters that are sought, and their namesakes. If one is not found, all stay for a suggestion.
pub(super) fn keep_sought(monsters: &mut Vec<Monster>, sought: &[String]) {
    if sought.is_empty() {
        return;
    }
    let family = |monster: &Monster| monster.row.name.as_deref().map(family_key);
    let mut families = HashSet::new();
    for text in sought {
        let (id, part) = (text.trim().parse().ok(), npcstat_core::stats::name_key(text));
        let is_it = |monster: &&Monster| {
            if id.is_some() {
                monster.row.id == id
            } else {
                monster.row.name_key().is_some_and(|name| name.contains(&part))
            }
        };
        let found: Vec<_> = monsters.iter().filter(is_it).map(family).collect();
        if found.is_empty() {
            return;
        }
        families.extend(found);
    }
    monsters.retain(|monster| families.contains(&family(monster)));
}

/// The real game's NPCs that a server's records are about, in place of its cache.
fn name_from_almanac(site: &Site, tree: &Tree) -> Vec<Monster> {
    let (mut rows, mut shared_names) = (HashMap::new(), HashSet::new());
    for identity in tree.records.iter().map(|record| &record.identity) {
        let name = identity.names.first().filter(|_| !identity.covers_namesakes);
        for &id in &identity.ids {
            rows.insert(id, Row { id: Some(id), name: name.cloned(), ..Row::default() });
        }
        shared_names.extend(identity.names.iter().filter(|_| identity.covers_namesakes));
    }
    for &id in tree.label_by_id.keys().filter(|_| tree.server().about.overlay) {
        rows.entry(id).or_insert(Row { id: Some(id), ..Row::default() });
    }
    let period = Period::of(rows.values(), tree.server().game(), site.project.era);
    let mut monsters = if period.game.is_some() { real::monsters(period) } else { Vec::new() };
    monsters.retain(|monster| {
        let (Some(id), Some(name)) = (monster.row.id, &monster.row.name) else { return false };
        match rows.get(&id) {
            Some(own) => own.name.as_deref().is_none_or(|own| family_key(own) == family_key(name)),
            None => shared_names.contains(name),
        }
    });
    monsters
}

impl Knowledge {
    /// The NPCs of a server's cache and of its own files. The cache is dropped if it is another game's.
    fn list_servers_npcs(
        &mut self,
        site: &Site,
        tree: &Tree,
        loader: &mut Loader,
    ) -> Result<Vec<Monster>> {
        let (cache, spawned) = rayon::join(|| open_servers_cache(site, loader), || tree.spawned());
        let spawned = spawned.unwrap_or_default();
        self.cache = cache?;
        let mut cached =
            self.cache.as_ref().map(roster::from_cache).transpose()?.unwrap_or_default();
        if self.cache.as_ref().is_some_and(Bestiary::is_packed_by_server) {
            let identity = StatSet::of(&[Stat::CombatLevel, Stat::Size]);
            for monster in &mut cached {
                monster.drop_values(monster.row.stats.keys() - identity);
            }
        }
        let identities = tree.records.iter().map(|record| &record.identity);
        match (roster::agreement(&cached, identities.clone()), &self.cache) {
            (Agreement::Same, Some(cache)) => {
                self.roster = roster_of(site, tree, cache, spawned.as_ref())
            }
            (Agreement::OtherGame, Some(other)) => {
                let message = format!(
                    "{} is not this server's cache, as its ids belong to other NPCs; it is not used",
                    other.cache().path().display()
                );
                loader.report.add(Concern::OtherGame, message);
                (self.cache, cached) = (None, Vec::new());
            }
            _ => {}
        }
        (self.roster.spawned, self.roster.has_all_spawns) = (spawned, tree.has_main_spawn_list());
        let has_levels = identities.clone().any(|identity| identity.stats.has(Stat::CombatLevel));
        if self.cache.is_none() && !has_levels && site.project.uses_almanac() {
            cached = name_from_almanac(site, tree);
            self.is_named_by_almanac = !cached.is_empty();
        }
        Ok(roster::beside_server(cached, identities))
    }

    /// The weakest evidence comes first: downloads, and then the user's own files.
    pub fn read(site: &Site, tree: &Tree, extras: Extras<'_>, loader: &mut Loader) -> Result<Self> {
        let project = &site.project;
        let estimator = match (extras.estimator, &project.model) {
            (Some(estimator), _) => estimator,
            (None, Some(model)) => Estimator::from_model_file(model)?.remembering(),
            (None, None) => Estimator::default().remembering(),
        };
        let given_by_flags = extras.flags.as_ref().map(|flags| flags.stats.keys());
        let mut knowledge =
            Self { estimator, given_by_flags, sought: extras.sought.to_vec(), ..Self::default() };
        let (mut npcs, mut facts) = (None, Vec::new());
        if site.has_server() {
            npcs = Some(knowledge.list_servers_npcs(site, tree, loader)?);
            let downloads = Downloads::of(&site.root);
            facts.extend(downloads.wiki(loader));
            knowledge.known.extend(downloads.levels(loader));
            knowledge.downloads = downloads.present();
        } else if let Some(path) = &project.cache {
            let (lender, progress) =
                (project.bonuses_from.as_deref(), extras.progress.unwrap_or(&|_, _| ()));
            let cache = loader.open_with_bonuses(path, site.profile, lender, progress)?;
            npcs = Some(roster::from_cache(&cache)?);
            knowledge.cache = Some(cache);
        } else if project.facts.is_empty() && extras.flags.is_none() && project.uses_almanac() {
            let game = if project.era.is_some_and(Month::is_classic) {
                Game::RuneScape
            } else {
                Game::OldSchool
            };
            npcs = Some(real::monsters(Period::of([].iter(), Some(game), project.era)));
        }
        facts.extend(loader.load_all(&project.facts, Loader::load)?);
        for path in &project.known {
            if is_own_pack(site, path) {
                let message = format!(
                    "{} is built from the server's own files, so it is not used",
                    path.display()
                );
                loader.report.add(Concern::Levels, message);
            } else {
                knowledge
                    .known
                    .extend(loader.load_all(std::slice::from_ref(path), Loader::load_known)?);
            }
        }
        let has_no_levels =
            npcs.iter().flatten().all(|monster| monster.row.combat_level().is_none());
        if site.has_server()
            && knowledge.cache.is_none()
            && has_no_levels
            && project.corrections.is_empty()
            && facts.is_empty()
        {
            refuse!(
                "no cache is below {}, and the files of {} give no combat levels; name the cache with \
                 --cache PATH",
                site.root.display(),
                tree.server().name
            );
        }
        let inputs = Inputs { facts, flags: extras.flags, ..Inputs::default() };
        knowledge.monsters = inputs.take_facts(npcs, &mut loader.report)?;
        let mut about_known = Diagnostics::default();
        known::attach(&mut knowledge.monsters, &mut knowledge.known, &mut about_known);
        if site.has_server() {
            // What a wiki says of monsters that this server lacks is nothing to its owner.
            about_known = about_known.only(Concern::Levels);
            loader.report.forget(UNCLEAR_HIT);
        }
        loader.report.append(about_known);
        if project.uses_almanac() {
            let hint = knowledge.monsters.iter().find_map(|monster| monster.game);
            // The cache dates a server, whatever newer NPCs its files have been given.
            let is_in_cache = |row: &&Row| {
                knowledge.cache.as_ref().is_none_or(|cache| {
                    row.id.is_some_and(|id| {
                        cache.cache().get(id).is_some_and(|npc| npc.name() == row.name.as_deref())
                    })
                })
            };
            let rows = knowledge.monsters.iter().map(|monster| &monster.row).filter(is_in_cache);
            let mut period = Period::of(rows, hint, project.era);
            if let (None, Some(year)) = (project.era, tree.server().about.year) {
                period.month = Month::end_of(year);
            }
            // A server, facts and corrections are each judged as a whole, so they need all the monsters.
            if !site.has_server() && project.facts.is_empty() && project.corrections.is_empty() {
                keep_sought(&mut knowledge.monsters, extras.sought);
            }
            // Direct inversion is asked for to see what the formulas alone give.
            let withheld =
                if knowledge.estimator.is_direct() { StatSet::LEVELS } else { StatSet::default() };
            real::attach(&mut knowledge.monsters, period, withheld);
            knowledge.period = Some(period);
        }
        Ok(knowledge)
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
            self.period.is_some(),
            &with(&downloads.wiki, &project.facts),
            &with(&downloads.levels, &project.known),
            &project.corrections,
        )
    }
}
