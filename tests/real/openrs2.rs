//! The OpenRS2 project's own test files.

use std::fs;

use npcstat::decoders::raw::{Container, Jag, ReferenceTable, open_store};

use crate::support::data;

fn bytes(name: &str) -> Vec<u8> {
    fs::read(data(&format!("openrs2/{name}"))).unwrap()
}

#[test]
#[ignore = "needs real data"]
fn stores_of_each_layout() {
    let (open, hello) =
        (|times| Some("OpenRS2".repeat(times)), |times| Some("Hello".repeat(times)));
    for (path, archive, group, expected) in [
        ("disk-store/single-block", 255, 1, open(1)),
        ("disk-store/single-block", 255, 0, None),
        ("disk-store/single-block-extended", 255, 65_536, open(1)),
        ("disk-store/single-block-overwritten", 255, 1, hello(1)),
        ("disk-store/single-block-extended-overwritten", 255, 65_536, hello(1)),
        ("disk-store/single-block-removed", 255, 1, None),
        ("disk-store/single-block-legacy", 0, 1, open(1)),
        ("disk-store/two-blocks", 255, 1, open(100)),
        ("disk-store/two-blocks-extended", 255, 65_536, open(100)),
        ("disk-store/two-blocks-overwritten", 255, 1, hello(1)),
        ("disk-store/two-blocks-extended-overwritten", 255, 65_536, hello(1)),
        ("disk-store/multiple-blocks", 255, 1, open(1000)),
        ("disk-store/multiple-blocks-extended", 255, 65_536, open(1000)),
        ("disk-store/multiple-blocks-overwritten", 255, 1, hello(200)),
        ("disk-store/multiple-blocks-extended-overwritten", 255, 65_536, hello(200)),
        ("disk-store/fragmented", 255, 0, open(100)),
        ("disk-store/fragmented", 255, 1, open(100)),
        ("disk-store/empty-archives", 0, 0, None),
        ("disk-store/dat2m", 0, 0, Some("Open".into())),
        ("disk-store-zip/cache/cache.zip", 2, 0, open(1)),
        ("disk-store-zip/cache/cache.zip", 2, 65_536, open(100)),
        ("disk-store-zip/cache-legacy/cache.zip", 2, 65_535, open(100)),
        ("flat-file-store/single-group", 255, 0, open(1)),
        ("flat-file-store/multiple-groups", 255, 65_536, open(1)),
        ("flat-file-store/multiple-groups", 0, 0, None),
        ("flat-file-store-tar/cache.tar", 2, 0, open(1)),
        ("flat-file-store-tar/cache.tar", 2, 65_536, open(100)),
    ] {
        let store =
            open_store(&data(&format!("openrs2/{path}"))).unwrap_or_else(|error| panic!("{error}"));
        let entry = store
            .read(archive, group)
            .unwrap()
            .map(|entry| String::from_utf8(entry.into_owned()).unwrap());
        assert_eq!(entry, expected, "{path}");
    }
}

#[test]
#[ignore = "needs real data"]
fn containers() {
    let unpacked = |name: &str| {
        Container::parse(&bytes(&format!("compression/{name}.dat"))).unwrap().decompress().unwrap()
    };
    for name in ["none", "bzip2", "gzip", "lzma"] {
        assert_eq!(unpacked(name), b"OpenRS2");
    }
    assert_eq!(unpacked("gzip-large"), bytes("compression/large.dat"));
}

#[test]
#[ignore = "needs real data"]
fn reference_tables() {
    let table = |name: &str| ReferenceTable::parse(&bytes(&format!("index/{name}.dat"))).unwrap();
    let groups = |name| {
        table(name)
            .groups
            .into_iter()
            .map(|group| (group.id, group.crc, group.version, group.files))
            .collect::<Vec<_>>()
    };
    for name in ["digest", "null-digest", "lengths", "uncompressed-checksum"] {
        assert_eq!(groups(name), [(0, 0x0123_4567, 0x89AB_CDEF, vec![])], "{name}");
    }
    for name in ["named", "all-flags"] {
        assert_eq!(groups(name), [(0, 0x0123_4567, 0x89AB_CDEF, vec![0])], "{name}");
    }
    assert_eq!(
        groups("no-flags"),
        [
            (0, 0x0123_4567, 0, vec![0]),
            (1, 0x89AB_CDEF, 10, vec![]),
            (3, 0xAAAA_5555, 20, vec![1, 3])
        ]
    );
    assert_eq!(
        groups("smart"),
        [
            (0, 0x0123_4567, 0x89AB_CDEF, vec![0, 100_000]),
            (100_000, 0xAAAA_5555, 0x5555_AAAA, vec![])
        ]
    );
    assert_eq!((groups("empty"), table("versioned").version), (vec![], 0x1234_5678));
}

#[test]
#[ignore = "needs real data"]
fn jag_archives() {
    let names: Vec<String> = fs::read_dir(data("openrs2/jag"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    assert_eq!(names.len(), 14);
    for name in names {
        let stored = bytes(&format!("jag/{name}"));
        let entry =
            |entry| Jag::parse(&stored).unwrap().entry(entry).unwrap().map(|bytes| bytes.to_vec());
        assert_eq!(
            entry("test.txt"),
            (!name.starts_with("empty")).then(|| b"OpenRS2".to_vec()),
            "{name}"
        );
        assert_eq!(
            entry("hello.txt"),
            name.starts_with("multiple").then(|| b"Hello".to_vec()),
            "{name}"
        );
    }
}
