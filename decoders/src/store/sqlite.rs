//! The NXT client's `js5-<archive>.jcache`: one SQLite database an archive.

use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use super::memory::MemoryStore;
use super::{TABLE_ARCHIVE, Wanted, read_head};
use crate::{Error, Fault};

pub(super) fn open(
    folder: &Path,
    archives: &[u8],
    wanted: Wanted<'_>,
) -> Result<MemoryStore, Error> {
    let mut store = MemoryStore::new();
    for &archive in archives {
        let path = folder.join(format!("js5-{archive}.jcache"));
        if path.is_file() {
            read_head(&path)?;
            if let Err(error) = read_archive(&path, archive, wanted, &mut store) {
                let fault = Fault::corrupt("jcache database", error);
                store.insert(TABLE_ARCHIVE, archive.into(), Err(fault));
            }
        }
    }
    Ok(store)
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    if path.with_extension("jcache-wal").exists() {
        return Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY);
    }
    // Unless it is immutable, SQLite creates journal files even beside a read-only database.
    let escaped: String =
        path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02X}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)
}

fn read_archive(
    path: &Path,
    archive: u8,
    wanted: Wanted<'_>,
    store: &mut MemoryStore,
) -> rusqlite::Result<()> {
    let database = connect(path)?;
    for table in ["cache_index", "cache"] {
        let mut sizes = database
            .prepare(&format!("SELECT KEY, length(DATA) FROM {table} WHERE DATA NOT NULL"))?;
        let mut data = database.prepare(&format!("SELECT DATA FROM {table} WHERE KEY = ?"))?;
        for row in sizes.query_map([], |row| Ok((row.get::<_, u32>(0)?, row.get::<_, u32>(1)?)))? {
            let (key, size) = row?;
            let (archive, group) =
                if table == "cache" { (archive, key) } else { (TABLE_ARCHIVE, archive.into()) };
            if size > 0 && wanted(archive, group) {
                let bytes = Fault::check_size(size as usize).and_then(|_| {
                    data.query_row([key], |row| row.get(0))
                        .map_err(|error| Fault::corrupt("jcache database", error))
                });
                store.insert(archive, group, bytes);
            }
        }
    }
    Ok(())
}
