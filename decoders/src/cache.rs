//! An opened cache: its NPCs, and what could not be read.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use crate::archives::{CONFIG_ARCHIVE, PARAM_GROUP};
use crate::npc::{Home, decode_all};
use crate::records;
use crate::store::{Location, Store, locate};
use crate::{
    Difference, Error, Fault, Game, Layout, Npc, Param, Problem, Profile, param_defaults,
    param_names,
};

/// How to open a cache.
///
/// ```
/// use npcstat_decoders::{Error, Options, Profile};
///
/// let result = Options::new().profile(Profile::Osrs).open("no such folder");
/// assert!(matches!(result, Err(Error::NotACache { .. })));
/// ```
#[derive(Default, Clone, Copy)]
pub struct Options<'a> {
    profile: Option<Profile>,
    progress: Option<&'a dyn Fn(u64, u64)>,
}

impl<'a> Options<'a> {
    /// The options of [`Cache::open`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Decodes with this profile, in place of the detected one.
    pub fn profile(self, profile: impl Into<Option<Profile>>) -> Self {
        Self { profile: profile.into(), ..self }
    }

    /// While a zip or a tar is read, calls `report` with the bytes done and their total.
    pub fn progress(self, report: &'a dyn Fn(u64, u64)) -> Self {
        Self { progress: Some(report), ..self }
    }

    /// Opens the cache at `path`, as [`Cache::open`] describes.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Cache, Error> {
        let location = locate(path.as_ref())?;
        let progress = self.progress.unwrap_or(&|_, _| ());
        let store = location.open(records::ARCHIVES, &records::is_wanted, progress)?;
        let crate::undecoded::Records { home, records, mut problems, mut differences } =
            records::read(&location, &*store)?;
        let decoded = decode_all(records, home, self.profile);
        if matches!(home, Home::Jag) && self.profile.is_none() && decoded.is_noise() {
            let tried = "hardly any record ends where npc.idx says; tried headers of 0, 2 and 4 bytes, four ways to \
                         end a string, the profiles legacy, osrs-old and osrs, and other operands for each opcode. \
                         The two files may not belong together, or are encrypted or not NPCs";
            return Err(Error::Unreadable {
                path: location.path,
                problem: Problem::of_whole(Fault::corrupt("npc.dat", tried)),
            });
        }
        let in_record = |(id, fault)| Problem { npc: Some(id), group: home.group_of(id), fault };
        problems.extend(decoded.faults.into_iter().map(in_record));
        problems.extend(decoded.doubts.into_iter().map(Problem::of_whole));
        differences.extend(decoded.differences);
        Ok(Cache {
            location,
            store,
            home,
            profile: decoded.profile,
            npcs: decoded.npcs,
            problems,
            differences,
        })
    }
}

/// The NPCs of a cache, in id order.
pub struct Cache {
    location: Location,
    store: Box<dyn Store>,
    home: Home,
    differences: Vec<Difference>,
    profile: Profile,
    npcs: Vec<Npc>,
    problems: Vec<Problem>,
}

impl Cache {
    /// Opens a cache read-only and decodes its NPCs. `path` may be the cache's folder, one of its
    /// files, or a folder with one cache a few levels below it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Options::new().open(path)
    }

    /// The cache's main file, or its folder if its layout has none.
    pub fn path(&self) -> &Path {
        &self.location.path
    }

    /// How the cache lies on disk.
    pub fn layout(&self) -> Layout {
        self.location.layout
    }

    /// The opcode table that its records were decoded with.
    pub fn profile(&self) -> Profile {
        self.profile
    }

    /// How it was inferred to differ from that profile, as a server's repacked cache may.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }

    /// Whose ids its NPCs have. Servers repack both games as an `npc.dat`, so that may not show.
    pub fn game(&self) -> Option<Game> {
        /// More than the last build with an `npc.dat` had.
        const REPACKED_FROM: usize = 4000;
        let has_category = |npc: &Npc| npc.field("category").is_some();
        match (self.home, self.profile) {
            (Home::Jag, Profile::Legacy) => {
                (self.npcs.len() < REPACKED_FROM).then_some(Game::RuneScape)
            }
            (Home::Jag, profile) => {
                self.iter().take(REPACKED_FROM / 4).any(has_category).then_some(profile.game())
            }
            (_, profile) => Some(profile.game()),
        }
    }

    /// Every NPC. One whose record is damaged has the fields that come before the damage.
    pub fn iter(&self) -> std::slice::Iter<'_, Npc> {
        self.npcs.iter()
    }

    /// The NPC with this id.
    pub fn get(&self, id: u32) -> Option<&Npc> {
        self.npcs.get(self.npcs.binary_search_by_key(&id, Npc::id).ok()?)
    }

    /// What could not be read, and what was suspect. A clean cache has none.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The name of each param by its key, which only Lost City's pack has. It is empty if the pack
    /// lacks `server/param.dat`, or if that is damaged.
    pub fn param_names(&self) -> BTreeMap<u32, String> {
        if self.layout() != Layout::LostCity {
            return BTreeMap::new();
        }
        let bytes = std::fs::read(self.path().join("server/param.dat")).unwrap_or_default();
        param_names::read(&bytes).unwrap_or_default()
    }

    /// Reads the default of each param that the cache defines, by key.
    pub fn param_defaults(&self) -> Result<BTreeMap<u32, Param>, Problem> {
        param_defaults::read(&*self.store, self.layout())
            .map_err(|fault| Problem::in_group(CONFIG_ARCHIVE, PARAM_GROUP, fault))
    }
}

impl<'a> IntoIterator for &'a Cache {
    type Item = &'a Npc;
    type IntoIter = std::slice::Iter<'a, Npc>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, count) = (self.path().display(), self.npcs.len());
        write!(f, "Cache({path}: {}, {}, {count} NPCs)", self.layout(), self.profile)
    }
}
