//! Finding the cache that a path means, by looking at what is there.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Layout, Location, flat, loose, read_head, tar};
use crate::Error;
use crate::reader::Reader;

/// How far below a server's root a cache may be.
const SEARCH_DEPTH: usize = 6;

/// `path` may be a cache's folder, one of its files, or a folder above it.
pub(crate) fn locate(path: &Path) -> Result<Location, Error> {
    let metadata = fs::metadata(path).map_err(|source| match source.kind() {
        std::io::ErrorKind::NotFound => Error::NotACache { path: path.to_owned() },
        _ => Error::io(path)(source),
    })?;
    let mut found = match metadata {
        _ if metadata.is_dir() => search(path),
        _ if metadata.is_file() => of_file(path)?.into_iter().collect(),
        _ => Vec::new(),
    };
    match found.len() {
        0 => Err(explain_absence(path)),
        1 => Ok(found.remove(0)),
        _ => {
            let found = found.into_iter().map(|location| location.path).collect();
            Err(Error::SeveralCaches { path: path.to_owned(), found })
        }
    }
}

fn explain_absence(path: &Path) -> Error {
    let folder = if path.is_dir() { path } else { folder_of(path) };
    let has = |name: &str| folder.join(name).is_file();
    let is_part = path.is_dir()
        || ["main_file_cache.", "npc."].iter().any(|start| name(path).starts_with(start));
    let (missing, purpose) = match () {
        () if !is_part => return Error::NotACache { path: path.to_owned() },
        () if has("main_file_cache.idx255") => ("main_file_cache.dat2", "holds the data"),
        () if has("main_file_cache.idx0") => ("main_file_cache.dat", "holds the data"),
        () if has("npc.dat") => ("npc.idx", "says where each record starts"),
        () if has("npc.idx") => ("npc.dat", "holds the records"),
        () => return Error::NotACache { path: path.to_owned() },
    };
    Error::MissingFile { path: folder.join(missing), purpose }
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

/// The cache that a file belongs to, going by its name alone.
fn lost_city(folder: &Path) -> Option<Location> {
    let is_pack = loose::LOST_CITY.iter().all(|half| folder.join(half).is_file());
    is_pack.then(|| Location { layout: Layout::LostCity, path: folder.to_owned() })
}

fn by_name(file: &Path) -> Option<Location> {
    let folder = folder_of(file);
    let main = |layout, name: &str| {
        Some(Location { layout, path: folder.join(name) }).filter(|found| found.path.is_file())
    };
    let whole = |layout| Some(Location { layout, path: folder.to_owned() });
    match name(file) {
        "main_file_cache.dat" => main(Layout::LegacyDisk, "main_file_cache.dat"),
        name if name.starts_with("main_file_cache.") => main(Layout::Disk, "main_file_cache.dat2")
            .or_else(|| main(Layout::LegacyDisk, "main_file_cache.dat")),
        "npc.dat" | "npc.idx" => {
            // The server's half has no names, and is of no use alone.
            let pack = (name(folder) == "server").then(|| lost_city(folder_of(folder))).flatten();
            pack.or(main(Layout::NpcDat, "npc.idx").and(main(Layout::NpcDat, "npc.dat")))
        }
        name if name.ends_with(".flatcache") => whole(Layout::Flatcache),
        name if name.starts_with("js5-") && name.ends_with(".jcache") => whole(Layout::Nxt),
        _ => None,
    }
}

fn of_file(file: &Path) -> Result<Option<Location>, Error> {
    let head = read_head(file)?;
    let at = |layout, path: &Path| Some(Location { layout, path: path.to_owned() });
    let root = folder_of(folder_of(file));
    if flat::entry_of(file).is_some() && is_flat(root) {
        return Ok(at(Layout::FlatFiles, root));
    }
    // A jag has no magic number, and its header gives its length.
    let jag_len = head.get(3..).and_then(|rest| Reader(rest).u24()).map(|len| u64::from(len) + 6);
    let is_jag = jag_len == Some(fs::metadata(file).map_err(Error::io(file))?.len());
    Ok(by_name(file).or_else(|| match () {
        () if head.starts_with(b"PK") => at(Layout::Zip, file),
        () if head.starts_with(tar::GZIP_MAGIC) => at(Layout::Tar, file),
        () if head.get(257..262) == Some(b"ustar") => at(Layout::Tar, file),
        () if is_jag => at(Layout::Jag, file),
        () => None,
    }))
}

fn is_flat(folder: &Path) -> bool {
    let holds_table = |entries: fs::ReadDir| {
        entries.flatten().any(|entry| flat::entry_of(&entry.path()).is_some())
    };
    fs::read_dir(folder.join("255")).is_ok_and(holds_table) || folder.join("0/2.dat").is_file()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.sort();
    files
}

/// The caches directly in `folder`. Downloads go to `downloads`.
fn in_folder(folder: &Path, downloads: &mut Vec<Location>) -> Vec<Location> {
    if let Some(pack) = lost_city(folder) {
        return vec![pack];
    }
    let mut found: Vec<Location> = Vec::new();
    for file in files_in(folder) {
        let name = name(&file);
        let is_jag = ["config", "config.jag"].contains(&name);
        let is_download = ["disk.zip", "flat-file.tar.gz", "cache.zip"].contains(&name)
            || name.starts_with("cache-") && name.contains("openrs2");
        let location = if (is_jag || is_download) && file.is_file() {
            of_file(&file).ok().flatten()
        } else {
            by_name(&file)
        };
        match location {
            Some(location) if is_download => downloads.push(location),
            Some(location) if found.iter().all(|other| other.layout != location.layout) => {
                found.push(location);
            }
            _ => {}
        }
    }
    // A client that was updated leaves its old data file beside the new one.
    if found.iter().any(|location| location.layout == Layout::Disk) {
        found.retain(|location| location.layout != Layout::LegacyDisk);
    }
    if is_flat(folder) {
        found.push(Location { layout: Layout::FlatFiles, path: folder.to_owned() });
    }
    found
}

fn search(root: &Path) -> Vec<Location> {
    let (mut found, mut downloads) = (Vec::new(), Vec::new());
    let walk = WalkDir::new(root).max_depth(SEARCH_DEPTH).follow_links(true).sort_by_file_name();
    let mut walk = walk.into_iter();
    while let Some(entry) = walk.next() {
        let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_dir()) else { continue };
        let is_foreign =
            entry.depth() > 0 && [".git", ".npcstat", "node_modules"].contains(&name(entry.path()));
        let here = if is_foreign { Vec::new() } else { in_folder(entry.path(), &mut downloads) };
        if is_foreign || !here.is_empty() {
            walk.skip_current_dir();
        }
        found.extend(here);
    }
    // A download is often left beside what was unpacked from it.
    if found.is_empty() { downloads } else { found }
}
