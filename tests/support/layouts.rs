//! Writing a store to disk in each layout.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use base64::Engine;

use super::store::{Store, VERSION, gzip};

pub fn write(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

impl Store {
    fn disk_files(&self) -> BTreeMap<String, Vec<u8>> {
        let is_legacy = self.tables.is_empty();
        let (mut files, mut data) = (BTreeMap::<_, Vec<u8>>::new(), vec![0; 520]);
        for (&(archive, group), entry) in &self.entries {
            let index = files.entry(format!("main_file_cache.idx{archive}")).or_default();
            let at = 6 * group as usize;
            index.resize(at + 6, 0);
            data.resize(data.len().next_multiple_of(520), 0);
            index[at..at + 3].copy_from_slice(&(entry.len() as u32).to_be_bytes()[1..]);
            index[at + 3..].copy_from_slice(&(data.len() as u32 / 520).to_be_bytes()[1..]);
            let group = &group.to_be_bytes()[if group > 0xFFFF { 0 } else { 2 }..];
            for (number, part) in entry.chunks(514 - group.len()).enumerate() {
                let next = (data.len() as u32 / 520 + 1).to_be_bytes();
                let archive = [archive + u8::from(is_legacy)];
                data.extend(
                    [group, &(number as u16).to_be_bytes(), &next[1..], &archive, part].concat(),
                );
            }
        }
        files.insert(format!("main_file_cache.{}", if is_legacy { "dat" } else { "dat2" }), data);
        files
    }

    pub fn write_disk(&self, folder: &Path) {
        self.disk_files().iter().for_each(|(name, bytes)| write(&folder.join(name), bytes));
    }

    pub fn write_flat(&self, folder: &Path) {
        for ((archive, group), entry) in &self.entries {
            write(&folder.join(format!("{archive}/{group}.dat")), entry);
        }
    }

    pub fn write_zip(&self, path: &Path) {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in self.disk_files() {
            zip.start_file(format!("cache/{name}"), zip::write::SimpleFileOptions::default())
                .unwrap();
            zip.write_all(&bytes).unwrap();
        }
        write(path, &zip.finish().unwrap().into_inner());
    }

    /// The tables come after their groups, as they may in a real download.
    pub fn write_tar(&self, path: &Path) {
        let mut tar = tar::Builder::new(Vec::new());
        for ((archive, group), entry) in &self.entries {
            let mut header = tar::Header::new_ustar();
            header.set_size(entry.len() as u64);
            tar.append_data(&mut header, format!("cache/{archive}/{group}.dat"), &entry[..])
                .unwrap();
        }
        write(path, &gzip(&tar.into_inner().unwrap()));
    }

    pub fn write_flatcache(&self, folder: &Path) {
        for (&archive, groups) in &self.tables {
            let mut text =
                format!("protocol=6\nrevision={VERSION}\ncompression=2\ncrc=-1\nnamed=false\n");
            for group in groups {
                let contents = base64::engine::general_purpose::STANDARD
                    .encode(&self.entries[&(archive, group.id)]);
                let (id, crc) = (group.id, group.crc.cast_signed());
                writeln!(text, "id={id}\nnamehash=0\nrevision={VERSION}\ncrc={crc}\ncontents={contents}\ncompression=0").unwrap();
                group.files.iter().for_each(|file| writeln!(text, "file={file}=0").unwrap());
            }
            write(&folder.join(format!("{archive}.flatcache")), text.as_bytes());
        }
    }

    pub fn write_jcache(&self, folder: &Path) {
        fs::create_dir_all(folder).unwrap();
        for (&archive, groups) in &self.tables {
            let database =
                rusqlite::Connection::open(folder.join(format!("js5-{archive}.jcache"))).unwrap();
            let columns = "(KEY INTEGER PRIMARY KEY, DATA BLOB, VERSION INTEGER, CRC INTEGER)";
            let setup = format!(
                "PRAGMA synchronous = OFF; CREATE TABLE cache {columns}; CREATE TABLE cache_index {columns}"
            );
            database.execute_batch(&setup).unwrap();
            let insert = |table: &str, key: u32, data: &[u8], crc: u32| {
                let statement = format!("INSERT INTO {table} VALUES (?, ?, ?, ?)");
                database
                    .execute(&statement, (key, data, VERSION, crc.wrapping_add(1).cast_signed()))
                    .unwrap();
            };
            insert("cache_index", 1, &self.entries[&(255, archive.into())], 0);
            groups.iter().for_each(|group| {
                insert("cache", group.id, &self.entries[&(archive, group.id)], group.crc)
            });
        }
    }
}
