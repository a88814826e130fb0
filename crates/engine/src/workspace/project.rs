//! `npcstat.toml`: what a server's developer wants `sync` to use.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::keeps::new_corrections;
use crate::judge::{Accept, Rule};
use crate::lock::Lock;
use npcstat_core::error::Result;
use npcstat_core::files::settings::{List, Settings};
use npcstat_core::files::{self, join};
use npcstat_core::formulas::Rolls;
use npcstat_core::stats::{Grade, StatSet};
use npcstat_servers::{self as servers, Server};
use npcstat_sources::almanac::Month;

pub const NAME: &str = "npcstat.toml";
pub const CORRECTIONS: &str = "npcstat-corrections.csv";
const FORMAT: i64 = 1;
const VERSION_KEY: &str = "npcstat_project";

/// The choices of a project file, or of flags. Paths are from the working folder.
#[derive(Debug, Clone, Default)]
pub struct Project {
    /// A name, or a mapping file.
    pub server: Option<PathBuf>,
    pub cache: Option<PathBuf>,
    pub bonuses_from: Option<PathBuf>,
    pub facts: Vec<PathBuf>,
    pub known: Vec<PathBuf>,
    pub corrections: Vec<PathBuf>,
    pub model: Option<PathBuf>,
    pub grades: Vec<Grade>,
    pub accept: Vec<Accept>,
    pub ignore: Vec<Rule>,
    pub rolls: Option<Rolls>,
    /// `None` is yes.
    pub almanac: Option<bool>,
    pub era: Option<Month>,
    /// Only the NPCs that the server spawns are planned for.
    pub spawned: bool,
    /// `--field`, which no file saves.
    pub fields: Option<StatSet>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct GradeName(Grade);

impl TryFrom<String> for GradeName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        Grade::named(&name).map(Self).ok_or("must list exact, good, rough or doubtful")
    }
}

#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
struct Era(Month);

impl TryFrom<toml::Value> for Era {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let year = value.as_integer().map(|year| year.to_string());
        value.as_str().or(year.as_deref()).unwrap_or_default().parse().map(Self)
    }
}

/// The file as it is written, with paths from its own folder.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Stored {
    server: Option<Spanned<String>>,
    cache: Option<Spanned<String>>,
    bonuses_from: Option<Spanned<String>>,
    facts: Option<Spanned<List<String>>>,
    known: Option<Spanned<List<String>>>,
    corrections: Option<Spanned<List<String>>>,
    model: Option<Spanned<String>>,
    grades: List<GradeName>,
    accept: List<Accept>,
    ignore: List<Rule>,
    rolls: Option<Rolls>,
    almanac: Option<bool>,
    era: Option<Era>,
    spawned: bool,
}

fn quoted_list(words: impl Iterator<Item = impl AsRef<str>>) -> String {
    words
        .map(|word| toml_edit::Value::from(word.as_ref()).to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

impl Project {
    /// No choices but the file in which `review` saves decisions, if that is there.
    pub fn corrections_in(folder: &Path) -> Self {
        let file = join(folder, CORRECTIONS);
        Self {
            corrections: file.is_file().then_some(file).into_iter().collect(),
            ..Self::default()
        }
    }

    /// The project of the folder `root`, which may have no project file.
    pub fn read(root: &Path) -> Result<Self> {
        let path = join(root, NAME);
        if !path.is_file() {
            return Ok(Self::corrections_in(root));
        }
        let text = files::read_text(&path)?;
        let settings = Settings::parse(&text, &path, VERSION_KEY, FORMAT)?;
        let stored: Stored = settings.read(|_| true)?;
        let existing = |text: &str, at: usize| {
            let path = join(root, text.replace('\\', "/"));
            if path.exists() {
                return Ok(path);
            }
            Err(settings.fault(
                at,
                format!(
                    "names {}, which is not there; paths start from the folder of {NAME}",
                    path.display()
                ),
            ))
        };
        let one = |key: &Option<Spanned<String>>| {
            key.as_ref().map(|text| existing(text.get_ref(), text.span().start)).transpose()
        };
        let several = |key: &Option<Spanned<List<String>>>| -> Result<Vec<PathBuf>> {
            let Some(list) = key else { return Ok(Vec::new()) };
            list.get_ref().iter().map(|text| existing(text, list.span().start)).collect()
        };
        let server = match &stored.server {
            Some(name) if servers::built_in(name.get_ref()).is_some() => {
                Some(name.get_ref().into())
            }
            Some(name) => one(&stored.server).map_err(|_| {
                settings.fault(
                    name.span().start,
                    format!(
                        "is no server and no mapping file; {}",
                        servers::no_such_server(name.get_ref())
                    ),
                )
            })?,
            None => None,
        };
        let mut corrections = several(&stored.corrections)?;
        if !corrections.iter().any(|path| files::extension(path) == "csv") {
            corrections.extend(Self::corrections_in(root).corrections);
        }
        Ok(Self {
            server,
            cache: one(&stored.cache)?,
            bonuses_from: one(&stored.bonuses_from)?,
            facts: several(&stored.facts)?,
            known: several(&stored.known)?,
            corrections,
            model: one(&stored.model)?,
            grades: stored.grades.iter().map(|name| name.0).collect(),
            accept: stored.accept.0,
            ignore: stored.ignore.0,
            rolls: stored.rolls,
            almanac: stored.almanac,
            era: stored.era.map(|era| era.0),
            spawned: stored.spawned,
            fields: None,
        })
    }

    /// Its own choices, and those of `other` where it makes none.
    pub fn over(self, other: Self) -> Self {
        fn either<T>(own: Vec<T>, other: Vec<T>) -> Vec<T> {
            if own.is_empty() { other } else { own }
        }
        Self {
            server: self.server.or(other.server),
            cache: self.cache.or(other.cache),
            bonuses_from: self.bonuses_from.or(other.bonuses_from),
            facts: either(self.facts, other.facts),
            known: either(self.known, other.known),
            corrections: either(self.corrections, other.corrections),
            model: self.model.or(other.model),
            grades: either(self.grades, other.grades),
            accept: either(self.accept, other.accept),
            ignore: either(self.ignore, other.ignore),
            rolls: self.rolls.or(other.rolls),
            almanac: self.almanac.or(other.almanac),
            era: self.era.or(other.era),
            spawned: self.spawned || other.spawned,
            fields: self.fields.or(other.fields),
        }
    }

    pub fn uses_almanac(&self) -> bool {
        self.almanac != Some(false)
    }

    pub fn chosen_server(&self) -> Result<Option<Server>> {
        self.server.as_deref().map(servers::named).transpose()
    }

    /// The grades of the rows that are written. A doubtful one is only when asked for.
    pub fn grades(&self) -> &[Grade] {
        if self.grades.is_empty() {
            &[Grade::Exact, Grade::Good, Grade::Rough]
        } else {
            &self.grades
        }
    }

    fn to_text(&self, root: &Path) -> Result<String> {
        let list = |paths: &[PathBuf]| -> Result<String> {
            Ok(quoted_list(
                paths
                    .iter()
                    .map(|path| files::relative(path, root))
                    .collect::<Result<Vec<_>>>()?
                    .iter(),
            ))
        };
        let mut text = format!(
            "# What `npcstat sync` uses. Paths start from this folder, and flags win.\n{VERSION_KEY} = {FORMAT}\n\n\
             # One of `npcstat servers`, or a mapping file.\n"
        );
        let preset =
            self.server.as_ref().and_then(|name| servers::built_in(&name.to_string_lossy()));
        let mapping = if preset.is_some() { &None } else { &self.server };
        if let Some(preset) = preset {
            let _ = writeln!(text, "server = \"{}\"", preset.name);
        }
        for (key, path) in [
            ("server", mapping),
            ("cache", &self.cache),
            ("bonuses_from", &self.bonuses_from),
            ("model", &self.model),
        ] {
            if path.is_some() {
                let _ = writeln!(text, "{key} = {}", list(path.as_slice())?);
            } else if key == "cache" {
                text += "# cache = \"path/to/cache\"\n";
            }
        }
        if let Some(era) = self.era {
            let _ = writeln!(text, "era = \"{era}\"");
        }
        if self.spawned {
            text += "spawned = true\n";
        }
        if !self.uses_almanac() {
            text += "almanac = false\n";
        }
        if let Some(rolls) = self.rolls {
            let _ = writeln!(text, "rolls = \"{}\"", rolls.name());
        }
        let _ = write!(
            text,
            "\n# Hitpoints, max hits and styles. They override the server's own.\nfacts = [{}]\n\
             # Levels that you trust: a table, or an Old School cache.\nknown = [{}]\n\
             # Your last word on a monster, which is written over what the server has.\ncorrections = [{}]\n\n\
             # The rows to write. Add \"doubtful\" to write those too.\ngrades = [{}]\n\
             # The findings to fix without asking: rules, \"safe\" or \"all\", and \"custom\" for custom monsters too.\naccept = [{}]\n\
             # The rules to say nothing of.\nignore = [{}]\n",
            list(&self.facts)?,
            list(&self.known)?,
            list(&self.corrections)?,
            quoted_list(self.grades().iter().map(|grade| grade.name())),
            quoted_list(self.accept.iter().map(|word| word.name())),
            quoted_list(self.ignore.iter().map(|rule| rule.name())),
        );
        Ok(text)
    }

    /// Writes the project file and an empty file of corrections, unless they are there. Returns
    /// each, and whether it was written.
    pub(super) fn save(mut self, root: &Path, lock: &Lock) -> Result<Vec<(PathBuf, bool)>> {
        let mut saved = Vec::new();
        if self.corrections.is_empty() {
            let path = join(root, CORRECTIONS);
            let text = String::from_utf8_lossy(&new_corrections(lock, &path)).into_owned();
            saved.push((path.clone(), files::create(&path, &text)?));
            self.corrections.push(path);
        }
        let path = join(root, NAME);
        saved.push((path.clone(), files::create(&path, &self.to_text(root)?)?));
        Ok(saved)
    }
}
