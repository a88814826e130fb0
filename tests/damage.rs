//! A damaged store gives the clean table, or says that it is damaged.

use std::fs;
use std::path::Path;

use npcstat::decoders::{Cache, Problem};
use proptest::prelude::*;

use crate::support::records::{legacy, many};
use crate::support::store::{Compression, PLAIN, Packing, Store, container};
use crate::support::{Scratch, seeded};

/// The records, unless opening fails or reports damage.
fn if_clean(path: &Path) -> Option<Vec<(u32, Vec<u8>)>> {
    let cache =
        Cache::open(path).ok().filter(|cache| !cache.problems().iter().any(Problem::is_damage))?;
    Some(cache.iter().map(|npc| (npc.id(), npc.record().to_vec())).collect())
}

/// Writes a cache whose every byte some checksum covers, and returns the path to open.
fn write(layout: usize, root: &Path) -> std::path::PathBuf {
    let store = |compression| Store::new(&many(200), Packing { compression, ..PLAIN });
    let path = root.join(["a", "a", "a", "a", "disk.zip", "flat.tar.gz", "a"][layout]);
    match layout {
        0 => store(Compression::Gzip).write_disk(&path),
        1 => store(Compression::Bzip2).write_flat(&path),
        2 => store(Compression::Zlb).write_jcache(&path),
        3 => Store::legacy(&(0..60).map(|id| legacy("Man", id)).collect::<Vec<_>>())
            .write_disk(&path),
        4 => store(Compression::None).write_zip(&path),
        5 => store(Compression::None).write_tar(&path),
        _ => Store::default()
            .with(2, [(9, many(40))], Packing { compression: Compression::Gzip, ..PLAIN })
            .write_flatcache(&path),
    }
    path
}

proptest! {
    #![proptest_config(seeded(700))]

    #[test]
    fn a_cut_or_a_flipped_bit_never_passes_for_other_data(layout in 0..7usize, file: prop::sample::Index, at: prop::sample::Index, bit in prop::option::weighted(0.7, 0..8u8)) {
        let root = tempfile::tempdir().unwrap();
        let path = write(layout, root.path());
        let clean = if_clean(&path).unwrap();
        let files = walkdir::WalkDir::new(root.path()).sort_by_file_name().into_iter().flatten();
        let files: Vec<_> = files.filter(|entry| entry.file_type().is_file()).collect();
        let mut bytes = fs::read(file.get(&files).path()).unwrap();
        let at = at.index(bytes.len());
        // No checksum covers the last id that a flatcache lists.
        let is_covered = layout != 6 || at + 12 < bytes.len();
        match bit.filter(|_| is_covered) {
            Some(bit) => bytes[at] ^= 1 << bit,
            None => bytes.truncate(at),
        }
        fs::write(file.get(&files).path(), bytes).unwrap();
        prop_assert!(if_clean(&path).is_none_or(|records| records == clean));
    }
}

#[test]
fn a_flatcache_that_is_cut_before_its_files_is_damaged() {
    let scratch = Scratch::new();
    Store::old_school(&many(40)).write_flatcache(&scratch.path("cache"));
    let text = scratch.read("cache/2.flatcache");
    let end = text.find("\ncompression=0").unwrap();
    for length in [end - 9, end, end + 1] {
        scratch
            .write("cache/2.flatcache", &text[..length])
            .run("dump cache")
            .exits(2)
            .says("cut short");
    }
}

#[test]
fn a_table_with_a_wrong_checksum_is_damage_and_its_npcs_are_still_written() {
    let (mut store, scratch) = (
        Store::new(&many(200), Packing { compression: Compression::Gzip, ..PLAIN }),
        Scratch::new(),
    );
    *store.entries.get_mut(&(255, 18)).unwrap().iter_mut().nth_back(5).unwrap() ^= 1;
    store.write_disk(&scratch.path("cache"));
    assert_eq!(scratch.run("dump cache").exits(1).says("its checksum is").rows().len(), 200);
}

#[test]
fn a_zlib_checksum_is_verified_unless_it_is_left_out() {
    let dump = |change: fn(&mut Vec<u8>)| {
        let (mut store, scratch) = (
            Store::new(&many(200), Packing { compression: Compression::Zlb, ..PLAIN }),
            Scratch::new(),
        );
        change(store.entries.get_mut(&(18, 1)).unwrap());
        store.write_jcache(&scratch.path("cache"));
        scratch.run("dump cache")
    };
    assert_eq!(
        dump(|group| *group.last_mut().unwrap() ^= 1).exits(1).says("its checksum is").rows().len(),
        128
    );
    assert_eq!(dump(|group| group.truncate(group.len() - 4)).exits(0).rows().len(), 200);
}

#[test]
fn no_npcs_at_all_is_never_a_success() {
    let (mut store, scratch) = (Store::new(&many(1), PLAIN), Scratch::new());
    store.entries.insert((18, 0), container(&[], Compression::None));
    store.write_disk(&scratch.path("cache"));
    scratch.run("dump cache").exits(2).says("no NPCs");
    scratch
        .write("own/npc.dat", [0, 0])
        .write("own/npc.idx", [0, 0])
        .run("dump own")
        .exits(2)
        .says("no NPCs");
}
