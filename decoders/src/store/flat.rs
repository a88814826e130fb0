//! OpenRS2's flat files: `<archive>/<group>.dat`.

use std::borrow::Cow;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Store, TABLE_ARCHIVE, read_file};
use crate::Fault;

pub(super) struct FlatStore(pub PathBuf);

impl Store for FlatStore {
    fn read(&self, archive: u8, group: u32) -> Result<Option<Cow<'_, [u8]>>, Fault> {
        match read_file(&self.0.join(archive.to_string()).join(format!("{group}.dat"))) {
            Ok(bytes) => Ok(Some(bytes?).filter(|bytes| !bytes.is_empty()).map(Cow::Owned)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Fault::corrupt("file", error)),
        }
    }

    fn is_legacy(&self) -> bool {
        !self.0.join(TABLE_ARCHIVE.to_string()).is_dir()
    }
}

/// The archive and the group that a path ends in.
pub(super) fn entry_of(path: &Path) -> Option<(u8, u32)> {
    let group = path.file_name()?.to_str()?.strip_suffix(".dat")?.parse().ok()?;
    Some((path.parent()?.file_name()?.to_str()?.parse().ok()?, group))
}
