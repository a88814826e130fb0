//! `npcstat.toml`: what a server's developer wants `sync` to use.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::files::settings::{Setting, Settings};
use crate::files::{self};
use crate::plan::lock;
use crate::servers::{self, Server, find};
use crate::stats::Grade;

pub(crate) const NAME: &str = "npcstat.toml";
pub(crate) const CORRECTIONS: &str = "npcstat-corrections.csv";
const NO_CORRECTIONS: &str =
    "id,name,hitpoints,max_hit,style,attack,strength,defence,ranged,magic\n";
const FORMAT: i64 = 1;
const VERSION_KEY: &str = "npcstat_project";
const KEYS: [&str; 9] = [
    VERSION_KEY,
    "server",
    "cache",
    "bonuses_from",
    "facts",
    "known",
    "corrections",
    "model",
    "grades",
];

/// The choices of a project file, or of flags. Paths are from the working folder.
#[derive(Debug, Clone, Default)]
pub(crate) struct Project {
    /// A name, or a mapping file.
    pub server: Option<PathBuf>,
    pub cache: Option<PathBuf>,
    pub bonuses_from: Option<PathBuf>,
    pub facts: Vec<PathBuf>,
    pub known: Vec<PathBuf>,
    pub corrections: Vec<PathBuf>,
    pub model: Option<PathBuf>,
    pub grades: Vec<Grade>,
}

/// A path below a folder, without a leading `./`.
pub(crate) fn join(folder: &Path, path: impl AsRef<Path>) -> PathBuf {
    if folder == Path::new(".") { path.as_ref().to_owned() } else { folder.join(path) }
}

/// The way from `root` to `path`, with the separator that works on every system.
fn relative(path: &Path, root: &Path) -> Result<String> {
    let whole = |path: &Path| path.canonicalize().map_err(Error::io(path));
    let path = whole(files::folder_of(path))
        .map(|folder| folder.join(path.file_name().unwrap_or("..".as_ref())))?;
    let root = whole(root)?;
    let shared = root
        .ancestors()
        .enumerate()
        .find_map(|(up, above)| Some((up, path.strip_prefix(above).ok()?)));
    let Some((up, rest)) = shared else { return Ok(path.display().to_string()) };
    let parts =
        std::iter::repeat_n("..".into(), up).chain(rest.iter().map(|part| part.to_string_lossy()));
    Ok(Some(parts.collect::<Vec<_>>().join("/"))
        .filter(|text| !text.is_empty())
        .unwrap_or(".".into()))
}

impl Project {
    /// The project of the folder `root`, which is empty if that has no file.
    pub fn read(root: &Path) -> Result<Self> {
        let path = join(root, NAME);
        if !path.is_file() {
            return Ok(Self::default());
        }
        let text = files::read_text(&path)?;
        let settings = Settings::parse(&text, &path)?;
        let top = settings.top(VERSION_KEY, FORMAT)?;
        top.allow_only(&KEYS)?;
        let existing = |setting: &Setting<'_>| {
            let path = join(root, setting.text()?.replace('\\', "/"));
            match path.exists() {
                true => Ok(path),
                false => Err(setting.fault(&format!(
                    "names {}, which is not there; paths start from the folder of {NAME}",
                    path.display()
                ))),
            }
        };
        let one = |key| top.get(key).as_ref().map(existing).transpose();
        let items = |key| top.get(key).map(|list| list.items()).unwrap_or_default();
        let several = |key| items(key).iter().map(existing).collect::<Result<Vec<_>>>();
        let server = |setting: Setting<'_>| match setting.text()? {
            name if servers::built_in(name).is_some() => Ok(name.into()),
            name => existing(&setting).map_err(|_| {
                setting.fault(&format!(
                    "is no server and no mapping file; {}",
                    servers::no_such_server(name)
                ))
            }),
        };
        let grade = |setting: &Setting<'_>| {
            Grade::named(setting.text()?)
                .ok_or_else(|| setting.fault("must list exact, good, rough or doubtful"))
        };
        Ok(Self {
            server: top.get("server").map(server).transpose()?,
            cache: one("cache")?,
            bonuses_from: one("bonuses_from")?,
            facts: several("facts")?,
            known: several("known")?,
            corrections: several("corrections")?,
            model: one("model")?,
            grades: items("grades").iter().map(grade).collect::<Result<_>>()?,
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
        }
    }

    pub fn chosen_server(&self) -> Result<Option<Server>> {
        self.server.as_deref().map(servers::named).transpose()
    }

    /// The server's root, for a run that starts in `start`: the nearest folder with a project file
    /// or a lock, unless `start` holds another server than that folder's.
    pub fn root_for(&self, start: &Path) -> Result<PathBuf> {
        let whole = start.canonicalize().map_err(Error::io(start))?;
        if !whole.is_dir() {
            return Err(Error::at(start.display(), "this is a file; give the server's folder"));
        }
        let is_root =
            |folder: &Path| [NAME, lock::NAME].iter().any(|name| folder.join(name).is_file());
        let Some(up @ 1..) = whole.ancestors().position(is_root) else {
            return Ok(start.to_owned());
        };
        let above = join(start, std::iter::repeat_n("..", up).collect::<PathBuf>());
        let server = self.clone().over(Self::read(&above)?).chosen_server()?;
        let home = |folder| Some(find::look(folder, server.as_ref(), "--server").ok()??.home);
        let is_another = home(start)
            .is_some_and(|own| home(&above).is_none_or(|theirs| !own.starts_with(theirs)));
        Ok(if is_another { start.to_owned() } else { above })
    }

    fn to_text(&self, root: &Path) -> Result<String> {
        let quoted = |path: &PathBuf| {
            relative(path, root).map(|text| toml_edit::Value::from(text).to_string())
        };
        let list = |paths: &[PathBuf]| {
            Ok::<_, Error>(paths.iter().map(quoted).collect::<Result<Vec<_>>>()?.join(", "))
        };
        let line = |key: &str, path: &Option<PathBuf>| {
            Ok::<_, Error>(
                path.as_ref().map(quoted).transpose()?.map(|path| format!("{key} = {path}\n")),
            )
        };
        let server = match self
            .server
            .as_ref()
            .and_then(|name| servers::built_in(&name.to_string_lossy()))
        {
            Some(server) => format!("server = \"{}\"\n", server.about().name),
            None => line("server", &self.server)?.unwrap_or_default(),
        };
        let grades = if self.grades.is_empty() { &Grade::ALL[..3] } else { &self.grades };
        let grades: Vec<String> = grades.iter().map(|grade| format!("\"{grade}\"")).collect();
        Ok(format!(
            "# What `npcstat sync` uses. Paths start from this folder, and flags win.\n\
             {VERSION_KEY} = {FORMAT}\n\n\
             # One of `npcstat servers`, or a mapping file.\n{server}{}{}{}\n\
             # Hitpoints, max hits and styles. They override the server's own.\nfacts = [{}]\n\
             # Levels that you trust: a table, or an Old School cache.\nknown = [{}]\n\
             # Your last word on a monster, which is written over what the server has.\ncorrections = [{}]\n\n\
             # The rows to write. Add \"doubtful\" to write those too.\ngrades = [{}]\n",
            line("cache", &self.cache)?.unwrap_or("# cache = \"path/to/cache\"\n".into()),
            line("bonuses_from", &self.bonuses_from)?.unwrap_or_default(),
            line("model", &self.model)?.unwrap_or_default(),
            list(&self.facts)?,
            list(&self.known)?,
            list(&self.corrections)?,
            grades.join(", ")
        ))
    }

    /// Writes the project file and an empty file of corrections, unless they are there. Returns
    /// each, and whether it was written.
    pub fn save(mut self, root: &Path) -> Result<Vec<(PathBuf, bool)>> {
        let mut texts = Vec::new();
        if self.corrections.is_empty() {
            self.corrections.push(join(root, CORRECTIONS));
            texts.push((join(root, CORRECTIONS), NO_CORRECTIONS.to_owned()));
        }
        texts.push((join(root, NAME), self.to_text(root)?));
        let create = |(path, text): (PathBuf, String)| match fs::symlink_metadata(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                files::replace(&path, |out| out.write_all(text.as_bytes())).map(|()| (path, true))
            }
            _ => Ok((path, false)),
        };
        texts.into_iter().map(create).collect()
    }
}
