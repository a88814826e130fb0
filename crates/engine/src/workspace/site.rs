//! Where a server is: its root, its files, its lock and its cache.

use std::path::{Path, PathBuf};

use npcstat_decoders::{Error as CacheError, Profile};

use super::project::{self, Project};
use crate::apply::{recover, recover_above};
use crate::ledger::Ledger;
use crate::loader::Loader;
use crate::lock::{self, Lock, migrate};
use crate::original::Original;
use npcstat_core::error::{Error, Result, refuse};
use npcstat_core::files::{self, BUILD_FOLDERS, Turn};
use npcstat_core::messages::{Concern, Diagnostics};
use npcstat_servers::Located;
use npcstat_servers::code::{Code, Source};
use npcstat_servers::quirks::twins;
use npcstat_servers::recognise::{find, fit};
use npcstat_servers::{Mapping, Tree};
use npcstat_sources::bestiary::Bestiary;

/// A server's root, with the flags over its project file.
#[derive(Clone)]
pub struct Site {
    /// What the user pointed at, which may lie inside the root.
    pub(super) start: PathBuf,
    pub(super) root: PathBuf,
    pub(super) project: Project,
    pub(super) found: Located,
    pub(super) profile: Option<Profile>,
    /// Nobody chose its mapping, so a draft may take the place of a preset that does not fit.
    pub(super) may_draft: bool,
    /// What it was found with, so that it can be found again.
    pub(super) flags: Project,
    pub(super) flag: &'static str,
    /// What to say of a write that had been cut off.
    pub(super) recovery: Option<&'static str>,
    /// Why nothing may be written, though the files can be read.
    pub(super) unwritable: Option<Unwritable>,
}

/// Each has the message.
#[derive(Clone)]
pub(super) enum Unwritable {
    /// The server's code loads another file.
    NotLoaded(String),
    /// The server reads a packed copy, which is not what the text says.
    TwinDisagrees(String),
}

/// The folder so many steps above another, as short as it can be written.
fn above(folder: &Path, steps: usize) -> PathBuf {
    let mut above = folder.to_owned();
    for _ in 0..steps {
        if above.file_name().is_some() && !above.is_symlink() {
            above = files::folder_of(&above).to_owned();
        } else {
            above = files::join(&above, "..");
        }
    }
    above
}

/// Whether the server that is found from a root has these files too.
fn holds(outer: &Located, inner: &Located) -> bool {
    let Some(Ok(file)) = inner.files.first().map(|(path, _)| path.canonicalize()) else {
        return false;
    };
    outer.files.iter().any(|(path, _)| {
        path.file_name() == file.file_name() && path.canonicalize().is_ok_and(|own| own == file)
    })
}

fn has_choices(folder: &Path) -> bool {
    [project::NAME, project::CORRECTIONS].iter().any(|name| folder.join(name).is_file())
}

impl Site {
    pub(super) fn new(
        start: &Path,
        root: PathBuf,
        flags: &Project,
        project: Project,
        found: Located,
    ) -> Self {
        Self {
            start: start.to_owned(),
            root,
            project,
            found,
            profile: None,
            may_draft: false,
            flags: flags.clone(),
            flag: "--server",
            recovery: None,
            unwritable: None,
        }
    }

    /// For an estimate, whose monsters come from the project's cache or its facts.
    pub fn without_server(folder: &Path, project: Project) -> Self {
        Self::new(folder, folder.into(), &Project::default(), project, Located::none(folder))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn mapping(&self) -> &Mapping {
        &self.found.server
    }

    /// What a page is called.
    pub fn title(&self) -> String {
        files::short_name(&self.root.canonicalize().unwrap_or_default())
    }

    pub fn has_server(&self) -> bool {
        !self.found.files.is_empty()
    }

    fn at(root: PathBuf, start: &Path, flags: &Project, flag: &'static str) -> Result<Self> {
        let project = flags.clone().over(if root.is_dir() {
            Project::read(&root)?
        } else {
            Project::default()
        });
        let found = find::require(&root, project.chosen_server()?.as_ref(), flag)?;
        let root = if root.is_dir() { root } else { files::folder_of(&root).to_owned() };
        Ok(Self { flag, ..Self::new(start, root, flags, project, found) })
    }

    /// The site of a run that starts in `start`, which for an export may be a file. The root is the
    /// nearest folder with this server's project file or lock, or else the one that its files
    /// usually lie below. `flag` chooses a server.
    pub fn find(start: &Path, flags: &Project, flag: &'static str) -> Result<Self> {
        let site = Self::locate(start, flags, flag)?;
        match recover_above(&site.found.home, &site.root)? {
            None => Ok(site),
            recovery => Ok(Self { recovery, ..Self::locate(start, flags, flag)? }),
        }
    }

    fn locate(start: &Path, flags: &Project, flag: &'static str) -> Result<Self> {
        let whole = start.canonicalize().map_err(Error::io(start))?;
        let own = Self::at(start.to_owned(), start, flags, flag);
        let is_marked = |folder: &Path| {
            [project::NAME, lock::NAME].iter().any(|name| folder.join(name).is_file())
        };
        let by_layout = own.as_ref().map_or(0, |own| find::steps_to_root(&own.found, start));
        // A lock inside the server's own data is a stray one, and marks no root.
        let by_mark = whole.ancestors().enumerate().position(|(steps, folder)| {
            is_marked(folder) && (steps >= by_layout || folder.join(project::NAME).is_file())
        });
        for steps in by_mark.into_iter().chain([by_layout]) {
            if steps == 0 {
                break;
            }
            match (Self::at(above(start, steps), start, flags, flag), &own) {
                (Ok(outer), Ok(own)) if holds(&outer.found, &own.found) => return Ok(outer),
                (outer, Err(_)) if whole.is_dir() => return outer,
                // An unreadable project file may belong to this server, so its error is reported.
                (Err(_), _) => drop(Project::read(&above(start, steps))?),
                _ => {}
            }
        }
        let own = own?;
        // From a folder above, the server's own project and corrections still count.
        let is_root = is_marked(&whole) || has_choices(&whole) || whole.join(".npcstat").is_dir();
        let inner = own.folders_above_files().into_iter().find(|folder| has_choices(folder));
        match inner.as_ref().and_then(|inner| inner.strip_prefix(&whole).ok()) {
            Some(below) if !is_root && whole.is_dir() => {
                Self::at(files::join(start, below), start, flags, flag)
            }
            _ => Ok(own),
        }
    }

    /// The folders that hold all the server's files, the innermost first.
    fn folders_above_files(&self) -> Vec<PathBuf> {
        let ends = [self.found.files.first(), self.found.files.last()];
        let [Some(first), Some(last)] =
            ends.map(|file| file.and_then(|(path, _)| path.canonicalize().ok()))
        else {
            return Vec::new();
        };
        first
            .ancestors()
            .skip(1)
            .filter(|folder| last.starts_with(folder))
            .map(Path::to_owned)
            .collect()
    }

    /// The server's own corrections files, whichever the flags name. Their keeps always count.
    pub(super) fn own_corrections(&self) -> Result<Vec<PathBuf>> {
        let root = self.root.canonicalize().unwrap_or_default();
        let mut paths = Vec::new();
        let mut has_seen_root = false;
        for folder in self.folders_above_files() {
            let is_marked = has_choices(&folder) || folder.join(lock::NAME).is_file();
            if is_marked {
                let shown = folder
                    .strip_prefix(&root)
                    .map_or(folder.clone(), |below| files::join(&self.root, below));
                let shown = if shown == Path::new("") { ".".into() } else { shown };
                paths.extend(Project::read(&shown)?.corrections);
            }
            has_seen_root |= folder == root;
            if is_marked && has_seen_root {
                break;
            }
        }
        Ok(paths)
    }

    /// The server's files as they are now.
    pub(super) fn list_again(&self) -> Result<Self> {
        if !self.has_server() {
            return Ok(self.clone());
        }
        if self.found.server.is_draft {
            let found = find::require(&self.root, Some(&self.found.server), self.flag)?;
            return Ok(Self { found, ..self.clone() });
        }
        let now = Self::locate(&self.start, &self.flags, self.flag)?;
        Ok(Self {
            profile: self.profile,
            may_draft: self.may_draft,
            recovery: self.recovery,
            ..now
        })
    }

    /// Waits for any other run that is writing to this server.
    pub fn take_turn(&self) -> Result<Turn> {
        let turn = Turn::take(&self.found.home)?;
        recover(&turn, &self.root)?;
        Ok(turn)
    }

    /// For a run that writes: takes the turn, and then finds what the run before it has left.
    pub fn with_turn_if(self, writes: bool) -> Result<(Self, Option<Turn>)> {
        if !writes {
            return Ok((self, None));
        }
        let turn = self.take_turn()?;

        Ok((self.list_again()?, Some(turn)))
    }

    pub fn with_profile(self, profile: Option<Profile>) -> Self {
        Self { profile, ..self }
    }

    /// The nearest lock that is about this copy of the server, or else a new one in the root.
    fn lock(&self, report: &mut Diagnostics) -> Result<Lock> {
        let whole = |path: &Path| path.canonicalize().map_err(Error::io(path));
        let (root, start, home) = (whole(&self.root)?, whole(&self.start)?, &self.found.home);
        let Some(mut lock) = Lock::above(if start.starts_with(home) { &start } else { home })?
        else {
            return Ok(Lock::empty(&self.root));
        };
        let folder = files::folder_of(&lock.path);
        if !folder.starts_with(&root) && lock.is_about(home) != Some(true) {
            let message = format!(
                "{} is about another copy of a server, so here every value counts as yours",
                lock.path.display()
            );
            report.add(Concern::Server, message);
            return Ok(Lock::empty(&self.root));
        }
        if migrate::is_stray_lock(folder, lock.header.home.is_some(), &root, home)
            && !root.join(lock::NAME).exists()
        {
            lock.stray =
                Some(std::mem::replace(&mut lock.path, files::join(&self.root, lock::NAME)));
        }
        Ok(lock)
    }

    /// Reads the server, and refuses one whose files are not what its fights use.
    /// Also returns its code, and whether another file seems to have taken over from one of its own.
    pub(super) fn read(&mut self, loader: &mut Loader) -> Result<(Original, Code, bool)> {
        if !self.has_server() {
            loader.inputs.extend(self.project.model.clone());
            let tree = Tree::read(self.found.clone(), &mut loader.report)?;
            return Ok((
                Original::of(Ledger::new(tree, Lock::empty(&self.root))?)?,
                Code::default(),
                false,
            ));
        }
        let own_files = [
            Some(files::join(&self.root, project::NAME)),
            Some(files::join(&self.root, project::CORRECTIONS)),
            self.project.server.clone(),
            self.project.model.clone(),
        ];
        loader.inputs.extend(own_files.into_iter().flatten());
        if let Some(note) = self.recovery {
            loader.report.add(Concern::Server, note.into());
        }
        let source = Source::of(&self.found, &self.root);
        self.follow_code(&source, loader)?;
        loader
            .also_read
            .extend(source.paths().chain(self.found.files.iter().map(|(path, _)| path)).cloned());
        let mut code = Code::read(&self.found, &source);
        self.widen_levels(&code)?;
        let mut lock = self.lock(&mut loader.report)?;
        let was_written = !lock.lines.is_empty();
        let mut tree = match loader.read_server(self.found.clone(), was_written) {
            Err(Error::Unrecognised(why)) if self.may_draft => {
                self.fall_back_on_draft(&why, loader)?;
                lock = self.lock(&mut Diagnostics::default())?;
                loader.read_server(self.found.clone(), was_written)?
            }
            tree => tree?,
        };
        tree = self.better_draft(&tree, loader).unwrap_or(tree);
        loader.inputs.push(lock.path.clone());
        if let Some(why) = twins::confirm(&tree, lock.header.pending, &mut loader.report)? {
            loader.report.add(Concern::NotLoaded, why.clone());
            self.unwritable = Some(Unwritable::TwinDisagrees(why));
            twins::read_in_place_of_texts(&mut tree)?;
        }
        if let Some(why) = tree.missing_labels() {
            self.forbid_writing(why, &mut loader.report);
        }
        code.read_handlers(&tree, &source);
        if code.spawns.values().any(|settings| !settings.is_empty()) {
            code.forget_values_of(&tree.spawned().unwrap_or_default().unwrap_or_default());
        }
        let is_outdated = self.weigh_rivals(&mut tree, &source, &mut loader.report)?;
        let original = Original::of(Ledger::new(tree, lock)?)?;
        // What we wrote must never change how a server is recognised.
        if was_written && !loader.trusts_mapping {
            fit::confirm(&original.tree)?;
        }
        Ok((original, code, is_outdated))
    }

    /// The cache that was named, or else the one below the root if there is any.
    pub(super) fn cache(&self, loader: &mut Loader) -> Result<Option<Bestiary>> {
        let cache = open_cache(&self.root, self.project.cache.as_deref(), self.profile, loader)?;
        // A run from a folder above may find the cache beside the server.
        let [root, start] =
            [&self.root, &self.start].map(|path| path.canonicalize().unwrap_or_default());
        if cache.is_none() && root != start && root.starts_with(start) {
            return open_cache(&self.start, None, self.profile, loader);
        }
        Ok(cache)
    }
}

pub(super) fn open_cache(
    root: &Path,
    named: Option<&Path>,
    profile: Option<Profile>,
    loader: &mut Loader,
) -> Result<Option<Bestiary>> {
    let mut found = match loader.open_cache(named.unwrap_or(root), profile, &|_, _| ()) {
        Err(Error::Cache(CacheError::NotACache { .. })) if named.is_none() => {
            return Ok(None);
        }
        // Nobody asked for this cache, so a checkout without its contents is a server without one.
        Err(Error::Cache(
            error @ (CacheError::LfsPointer { .. } | CacheError::MissingFile { .. }),
        )) if named.is_none() => {
            loader.report.add(Concern::Cache, format!("the cache is not used: {error}"));
            return Ok(None);
        }
        Err(Error::Cache(CacheError::SeveralCaches { found, .. })) => found,
        opened => return opened.map(Some),
    };
    let searched = named.unwrap_or(root);
    let is_built = |cache: &PathBuf| {
        let below = cache.strip_prefix(searched).unwrap_or(cache);
        below.ancestors().any(|folder| BUILD_FOLDERS.iter().any(|name| folder.ends_with(name)))
    };
    if !found.iter().all(is_built) {
        found.retain(|cache| !is_built(cache));
    }
    if let [only] = &found[..] {
        return loader.open_cache(only, profile, &|_, _| ()).map(Some);
    }
    let list: String = found.iter().map(|cache| format!("\n  {}", cache.display())).collect();
    refuse!("{} holds {} caches; choose with --cache PATH:{list}", searched.display(), found.len())
}
