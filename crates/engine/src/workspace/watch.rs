//! Noticing that an input has changed, or that a file has appeared, since a plan was made.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// When a file was changed, and its size. `None` is no file.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

#[derive(Default)]
pub struct Watch(Vec<(PathBuf, Stamp)>);

impl Watch {
    pub fn of<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        Self(paths.into_iter().map(|path| (path.clone(), stamp(path))).collect())
    }

    /// The first file that is not as it was.
    pub fn changed(&self) -> Option<&Path> {
        self.0.iter().find(|(path, then)| stamp(path) != *then).map(|(path, _)| path.as_path())
    }
}
