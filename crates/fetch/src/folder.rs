//! A folder of downloads, which holds one cache or one wiki's pages and never a mixture.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use npcstat_core::error::{Error, Result, refuse};
use npcstat_core::files;

/// Hidden, so that `--facts` passes over it.
const MANIFEST: &str = ".npcstat-fetch.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize, PartialEq)]
struct Manifest {
    format: u32,
    holds: String,
}

pub(super) struct Folder {
    root: PathBuf,
    manifest: Manifest,
}

impl Folder {
    /// Creates nothing until the first [`Self::save`].
    pub fn claim(root: &Path, holds: String) -> Result<Self> {
        let manifest = Manifest { format: FORMAT, holds };
        let is_visible =
            |entry: &fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
        let earlier = fs::read(root.join(MANIFEST)).ok();
        match earlier.and_then(|bytes| serde_json::from_slice::<Manifest>(&bytes).ok()) {
            Some(earlier) if earlier == manifest => {}
            Some(earlier) => refuse!(
                "{} holds {}, which must not be mixed with {}; choose another folder",
                root.display(),
                earlier.holds,
                manifest.holds
            ),
            None if !root.exists() => {}
            None if fs::read_dir(root)
                .map_err(Error::io(root))?
                .flatten()
                .any(|entry| is_visible(&entry)) =>
            {
                refuse!(
                    "{} already holds other files, perhaps another cache; choose a new or an empty folder",
                    root.display()
                )
            }
            None => {}
        }
        Ok(Self { root: root.to_owned(), manifest })
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        files::read(&self.root.join(name)).ok()
    }

    pub fn save(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let manifest = self.root.join(MANIFEST);
        if !manifest.exists() {
            fs::create_dir_all(&self.root).map_err(Error::io(&self.root))?;
            files::replace(&manifest, |out| Ok(serde_json::to_writer(out, &self.manifest)?))?;
        }
        let path = self.root.join(name);
        let parent = path.parent().unwrap_or(&self.root);
        fs::create_dir_all(parent).map_err(Error::io(parent))?;
        files::replace(&path, |out| out.write_all(bytes))
    }
}
