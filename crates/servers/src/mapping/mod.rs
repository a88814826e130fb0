//! A mapping: plain data that says which value lives where in a server's files.

pub(crate) mod code_rule;
mod field;
mod part;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use npcstat_decoders::Game;
use serde::Deserialize;

pub use field::{Field, Write};
use npcstat_core::error::{Result, refuse};
use npcstat_core::files;
use npcstat_core::files::settings::{List, Settings};
use npcstat_core::formulas::{FightRules, Rolls};
use npcstat_core::messages::{listed, suggestion};
pub use part::{Part, ROOT, Repeats};

const FORMAT: i64 = 4;
const VERSION_KEY: &str = "npcstat_server";
/// The keys of [`About`]. The others at the top of a file describe its first part.
const ABOUT_KEYS: [&str; 15] = [
    "overlay",
    "unread",
    "code",
    "fight",
    "server",
    "year",
    "game",
    "level_sets",
    "note",
    "rolls",
    "forks_differ",
    "quirks",
    "max_id",
    "folders",
    "also",
];

macro_rules! presets {
    ($($name:literal)*) => { &[$(include_str!(concat!("../presets/", $name, ".toml"))),*] };
}

const PRESETS: &[&str] = presets!(
    "2006scape" "2009scape" "2011scape" "cspro" "darkan" "elvarg" "kronos" "lostcity" "luna" "matrix" "mystic" "openrune" "pi" "rsmod" "runejs" "ruse" "tarnish" "void" "xeros" "zenyte"
);

pub type Server = Arc<Mapping>;

pub static BUILT_IN: LazyLock<Vec<Server>> = LazyLock::new(|| {
    let parse = |text| Mapping::parse(text, Path::new("preset")).expect("a test reads each preset");
    PRESETS.iter().map(|text| Arc::new(Mapping { is_preset: true, ..parse(text) })).collect()
});

/// The little about a base that data cannot say.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quirks {
    Void,
    Matrix,
    #[serde(rename = "2009scape")]
    Scape2009,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct GameName(Game);

impl TryFrom<String> for GameName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        npcstat_core::stats::game_named(&name).map(Self).ok_or("must be runescape or oldschool")
    }
}

/// What is true of a server, whatever its files.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct About {
    server: Option<String>,
    game: Option<GameName>,
    /// The year of RuneScape that every server of this base is set in.
    pub year: Option<u16>,
    /// A record must have all five levels or none.
    pub level_sets: bool,
    /// A line to print after a change.
    pub note: Option<String>,
    /// Its records only add to its cache, which gives a fight all that the mapping has no field for.
    pub overlay: bool,
    /// What it keeps in code that no rule reads.
    pub unread: Option<String>,
    /// How its fights use ratings.
    pub rolls: Option<Rolls>,
    /// How to tell a fork's rolls, where the files do not show them.
    pub forks_differ: Option<String>,
    pub quirks: Option<Quirks>,
    pub max_id: Option<u32>,
    /// Where its files usually are below its root, by which the root is found from inside.
    pub folders: List<String>,
    /// What to look for in its source.
    pub(crate) code: List<code_rule::Rule>,
    /// How its fights differ from Old School's. The first that suits its rolls counts.
    fight: List<FightRules>,
    also: List<Part>,
}

pub struct Mapping {
    pub name: String,
    pub about: About,
    /// Its kinds of file. Where they disagree about an NPC, the first counts.
    pub parts: Vec<Part>,
    pub text: String,
    pub is_preset: bool,
    /// It was worked out from the files, and nobody has looked at it.
    pub is_draft: bool,
}

impl Mapping {
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let settings = Settings::parse(text, path, VERSION_KEY, FORMAT)?;
        let mut parts = vec![settings.read::<Part>(|key| !ABOUT_KEYS.contains(&key))?];
        let mut about: About = settings.read(|key| ABOUT_KEYS.contains(&key))?;
        parts.append(&mut about.also.0);
        for part in &mut parts {
            part.complete().map_err(|(at, what)| settings.fault(at, what))?;
        }
        let file_name = || path.file_stem().unwrap_or_default().display().to_string();
        let name = about.server.take().unwrap_or_else(file_name);
        Ok(Self { name, about, parts, text: text.to_owned(), is_preset: false, is_draft: false })
    }

    /// The mapping of no server, which has no files and no fields.
    pub fn none() -> Server {
        let text = format!("{VERSION_KEY} = {FORMAT}\nfiles = []\nid = 'id'");
        Arc::new(Self::parse(&text, Path::new("none")).expect("every estimate reads this"))
    }

    /// Whose ids it has, where names cannot tell.
    pub fn game(&self) -> Option<Game> {
        self.about.game.map(|name| name.0)
    }

    /// The rules of its fights, for a fork with these rolls.
    pub fn fight_rules(&self, rolls: Option<Rolls>) -> FightRules {
        let declared =
            self.about.fight.iter().find(|rules| rules.rolls.is_none() || rules.rolls == rolls);
        let tenths = self
            .fields()
            .any(|field| field.stat == npcstat_core::stats::Stat::Hitpoints && field.scale == 10);
        FightRules { rolls, tenths, ..declared.copied().unwrap_or_default() }
    }

    /// Where its files are looked for.
    pub fn patterns(&self) -> String {
        listed(
            self.parts
                .iter()
                .filter(|part| !part.is_only_spawns())
                .flat_map(|part| part.files.iter()),
        )
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.parts.iter().flat_map(|part| &part.fields)
    }
}

pub fn built_in(name: &str) -> Option<Server> {
    BUILT_IN.iter().find(|server| server.name.eq_ignore_ascii_case(name)).cloned()
}

pub fn no_such_server(name: &str) -> String {
    let names = || BUILT_IN.iter().map(|server| server.name.as_str());
    format!("the servers built in are {}{}", listed(names()), suggestion(name, names()))
}

/// A server that is built in, or a mapping file.
pub fn named(name: &Path) -> Result<Server> {
    let text = name.to_string_lossy();
    match built_in(&text) {
        Some(server) => Ok(server),
        None if name.is_file() => Ok(Arc::new(Mapping::parse(&files::read_text(name)?, name)?)),
        None => refuse!("{text} is no server and no mapping file; {}", no_such_server(&text)),
    }
}
