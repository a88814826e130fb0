use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::records::{self, many, monster};
use crate::support::server::{Server, archive_reply, reply};
use crate::support::store::{PLAIN, Store};
use crate::support::{Run, Scratch, cells};

fn store() -> Store {
    Store::new(&many(500), PLAIN).with(
        2,
        [(11, vec![(14, vec![0])]), (3, vec![(0, vec![0])])],
        PLAIN,
    )
}

fn archive(store: Store) -> Server {
    Server::start(move |path, _| archive_reply(&store, path))
}

fn fetch(scratch: &Scratch, server: &Server, what: &str) -> Run {
    scratch.run(&format!("fetch {what} --base-url {}", server.url))
}

#[test]
fn it_takes_only_the_npcs_of_the_best_cache_and_then_skips_them() {
    let (scratch, server) = (Scratch::new(), archive(store()));
    fetch(&scratch, &server, "cache --build 727 -o out")
        .exits(0)
        .says("cache 5")
        .says("7 files fetched");
    let requests = server.take_requests();
    assert_eq!(
        (requests.len(), requests.iter().filter(|head| head.contains("/checksums/")).count()),
        (8, 5)
    );
    assert!(requests.iter().all(|head| head.contains("user-agent: npcstat/")));
    store().write_disk(&scratch.path("disk"));
    assert_eq!(scratch.run("dump out --full").exits(0).out, scratch.run("dump disk --full").out);

    scratch.write("out/18/2.dat", "damaged");
    fetch(&scratch, &server, "cache --id 5 -o out")
        .exits(0)
        .says("1 file fetched, 6 already there");
    assert_eq!(server.take_requests().len(), 2);
}

#[test]
fn old_school_and_legacy_caches_are_fetched_too() {
    let scratch = Scratch::new();
    let world_map = (0..4).map(|group| (group, vec![(0, vec![9])]));
    let old_school = archive(Store::old_school(&many(3)).with(18, world_map, PLAIN));
    fetch(&scratch, &old_school, "cache --game oldschool --build 208 -o osrs")
        .exits(0)
        .says("3 files fetched");
    assert_eq!(scratch.rows("dump osrs").len(), 3);
    fetch(
        &scratch,
        &archive(Store::legacy(&[records::legacy("Hans", 0)])),
        "cache --id 8 -o legacy",
    )
    .exits(0);
    assert_eq!(scratch.row("dump legacy")["name"], "Hans");
}

#[test]
fn the_list_has_the_best_first_and_a_wrong_build_names_the_nearest() {
    let (scratch, server) = (Scratch::new(), archive(store()));
    let rows = fetch(&scratch, &server, "cache --build 727 --list").exits(0).rows();
    assert_eq!(
        rows.iter().map(|row| cells(row, "id")).collect::<Vec<_>>(),
        ["5", "6", "2", "4", "3"]
    );
    fetch(&scratch, &server, "cache --build 720 -o out")
        .exits(2)
        .says("the nearest are 718, 726 and 727");
    assert!(!scratch.path("out").exists());
}

#[test]
fn passing_faults_are_retried_and_lasting_ones_cost_their_group() {
    let (scratch, store) = (Scratch::new(), store());
    let server = Server::start(move |path, earlier| {
        let mut answer = archive_reply(&store, path);
        let is_group = |group: u32| path.contains(&format!("archives/18/groups/{group}"));
        match earlier {
            0 | 1 if is_group(0) => answer = reply(503, "Retry-After: 0\r\n", b""),
            0 if is_group(1) => answer.truncate(answer.len() - 50),
            _ if is_group(2) => answer = reply(404, "", b""),
            _ if is_group(3) => answer = reply(200, "Retry-After: 0\r\n", &store.entries[&(18, 0)]),
            _ => {}
        }
        answer
    });
    fetch(&scratch, &server, "cache --build 727 -o out")
        .exits(1)
        .says("group 2: the archive does not have it")
        .says("group 3")
        .says("CRC")
        .says("after 4 tries");
    assert_eq!(scratch.run("dump out").exits(1).rows().len(), 256);
    assert_eq!(fs::read_dir(scratch.path("out/18")).unwrap().count(), 2);
    fetch(&scratch, &archive(self::store()), "cache --build 727 -o out")
        .exits(0)
        .says("2 files fetched");
}

#[test]
fn a_mirror_without_versioned_addresses_still_serves() {
    let store = store();
    let server = Server::start(move |path, _| {
        if path.contains("/versions/") { reply(404, "", b"") } else { archive_reply(&store, path) }
    });
    fetch(&Scratch::new(), &server, "cache --build 727 -o out").exits(0).says("7 files fetched");
    assert_eq!(server.take_requests().len(), 9);
}

#[test]
fn no_network_an_endless_reply_and_an_endless_wait_stop_the_run() {
    let scratch = Scratch::new();
    let hangs_up = Server::start(|_, _| Vec::new());
    fetch(&scratch, &hangs_up, "cache --build 727 -o out").exits(2).says("after 4 tries");
    assert_eq!(hangs_up.take_requests().len(), 4);
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    scratch
        .run(&format!("fetch wiki sample-input/cache -o out --base-url http://{closed}"))
        .exits(2)
        .says("cannot connect");
    let endless =
        Server::start(|_, _| [&b"HTTP/1.1 200 X\r\n\r\n"[..], &vec![b' '; 17 << 20]].concat());
    fetch(&scratch, &endless, "wiki sample-input/cache -o out").exits(2).says("limit of 16 MiB");
    let busy = Server::start(|_, _| reply(429, "Retry-After: 86400\r\n", b""));
    fetch(&scratch, &busy, "cache --build 727 -o out").exits(2).says("a wait of 86400 s");
    assert!(!scratch.path("out").exists());
}

#[test]
fn a_folder_that_holds_something_else_is_not_mixed_into() {
    let (scratch, server) = (Scratch::new(), archive(store()));
    fetch(&scratch, &server, "cache --build 727 -o out").exits(0);
    fetch(&scratch, &server, "cache --build 718 -o out").exits(2).says("holds cache 5");
    fetch(&scratch, &server, "cache --build 727 -o sample-input/cache")
        .exits(2)
        .says("already holds other files");
    fetch(&scratch, &server, "wiki sample-input/cache -o out").exits(2).says("must not be mixed");
}

fn with_monsters(names: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    Store::new(&(0..).zip(names.iter().map(|name| monster(name, 50, &[(5, 1)]))).collect(), PLAIN)
        .write_disk(&scratch.path("cache"));
    scratch
}

#[test]
fn a_lagging_wiki_is_waited_for_and_no_title_steers_a_path() {
    let scratch = with_monsters(&["../../up", "a/b", "a:b", "CON", "Imp", "IMP"]);
    let page = r#"{"query":{"pages":[{"pageid":1,"title":"../x","revisions":[{"revid":9,"timestamp":"2012","slots":{"main":{"content":"{{Infobox monster|level=50|LP=400}}"}}}]}]}}"#;
    let server = Server::start(move |path, earlier| match earlier {
        0 if path.ends_with("titles=CON") => {
            reply(200, "Retry-After: 0\r\n", br#"{"error":{"code":"maxlag"}}"#)
        }
        _ => reply(200, "", page.as_bytes()),
    });
    fetch(&scratch, &server, "wiki cache -o pages").exits(0).says("5 pages fetched");
    let requests = server.take_requests();
    assert!(
        requests.len() == 6
            && requests
                .iter()
                .all(|head| head.contains("maxlag=5") && head.contains("rvstart=2012-11-19T23"))
    );
    let names: Vec<String> = fs::read_dir(scratch.path("pages"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    assert!(names.len() == 6 && names.iter().all(|name| *name == name.to_lowercase()));
    assert!(
        scratch.rows("estimate cache --facts pages").iter().all(|row| row["hitpoints"] == "40")
    );
    fetch(&scratch, &server, "wiki cache --at 2012-02-30 -o other").exits(2).says("year-month-day");
}

/// Debian's MediaWiki, on loopback.
struct MediaWiki(Child, String);

impl MediaWiki {
    fn start(scratch: &Scratch, pages: &str) -> Self {
        const HOME: &str = "/usr/share/mediawiki";
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        scratch.write("wiki/pages.xml", pages);
        let php = |arguments: String| {
            let mut php = Command::new("php");
            php.args(arguments.split(' '))
                .current_dir(scratch.path("wiki"))
                .env("MW_CONFIG_FILE", scratch.path("wiki/LocalSettings.php"));
            php
        };
        let folder = scratch.path("wiki").display().to_string();
        let install = format!(
            "install.php --dbtype sqlite --dbpath {folder}/data --confpath {folder} --server http://{address} --scriptpath= --pass a-long-test-phrase Testwiki Admin"
        );
        for script in [install, "importDump.php pages.xml".into()] {
            let output =
                php(format!("{HOME}/maintenance/{script}")).output().expect("php is installed");
            assert!(output.status.success(), "{output:?}");
        }
        let wiki = Self(
            php(format!("-S {address} -t {HOME}")).stderr(Stdio::null()).spawn().unwrap(),
            format!("http://{address}"),
        );
        assert!((0..200).any(|_| {
            TcpStream::connect(address)
                .map_err(|_| std::thread::sleep(Duration::from_millis(50)))
                .is_ok()
        }));
        wiki
    }
}

impl Drop for MediaWiki {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
#[ignore = "needs MediaWiki"]
fn a_real_mediawiki_gives_each_page_as_it_was() {
    let infobox = |lifepoints: u32| {
        format!(
            "{{{{Infobox monster\n|level = 50\n|LP = {lifepoints}\n|max hit = 61\n|attack style = Melee\n}}}}"
        )
    };
    let pages = [
        (
            "Paladin",
            vec![
                ("2011-01-01T00:00:00", infobox(100)),
                ("2012-11-19T20:00:00", infobox(410)),
                ("2012-11-20T09:00:00", infobox(9000)),
            ],
        ),
        ("Old name", vec![("2012-01-01T00:00:00", "#REDIRECT [[Paladin]]".into())]),
        ("Newcomer", vec![("2013-01-01T00:00:00", infobox(100))]),
        ("Cat &amp; dog", vec![("2012-01-01T00:00:00", infobox(420))]),
        ("K'ril", vec![("2012-01-01T00:00:00", infobox(430))]),
        ("Naïve imp", vec![("2012-01-01T00:00:00", infobox(440))]),
        ("Rock", vec![("2012-01-01T00:00:00", "A rock is for mining.".into())]),
        ("Rock (monster)", vec![("2012-01-01T00:00:00", infobox(450))]),
    ];
    let revision = |(time, text): &(&str, String)| {
        format!(
            "<revision><timestamp>{time}Z</timestamp><contributor><ip>127.0.0.1</ip></contributor><text>{text}</text></revision>"
        )
    };
    let page = |(title, revisions): &(&str, Vec<_>)| {
        format!(
            "<page><title>{title}</title><ns>0</ns>{}</page>",
            revisions.iter().map(revision).collect::<String>()
        )
    };
    let scratch = with_monsters(&[
        "Paladin",
        "Old name",
        "Cat & dog",
        "K'ril",
        "Naïve imp",
        "Rock",
        "Newcomer",
        "Nobody",
        "Paladin#2",
        "Paladin|Rock",
    ]);
    let wiki = MediaWiki::start(
        &scratch,
        &format!(
            "<mediawiki version=\"0.11\">{}</mediawiki>",
            pages.iter().map(page).collect::<String>()
        ),
    );
    let fetch = |flags: &str| {
        scratch.run(&format!("fetch wiki cache --base-url {} {flags}", wiki.1)).exits(0)
    };
    let hitpoints = |folder: &str| {
        let rows = scratch.rows(&format!("estimate cache --facts {folder} --method direct"));
        rows.iter().map(|row| cells(row, "hitpoints")).collect::<Vec<_>>().join(" ")
    };

    fetch("-o pages")
        .says("6 pages fetched, 0 already there, 4 missing")
        .says("Newcomer was not found: its page is newer than the date")
        .says("Nobody was not found: there is no such page")
        .says("Paladin#2 was not found")
        .says("Paladin|Rock was not found");
    assert_eq!(hitpoints("pages"), "41 41 42 43 44 45 _ _ _ _");
    assert_eq!(
        cells(&scratch.row("estimate cache --facts pages --id 0"), "max_hit strength"),
        "6.1 47"
    );
    fetch("-o pages").says("0 pages fetched, 6 already there, 4 missing");
    fetch("-o earlier --at 2011-06-01 --id 0");
    assert!(hitpoints("earlier").starts_with("10 _"));
}

#[test]
fn a_lagging_wiki_that_asks_for_a_day_is_not_waited_for() {
    let server = Server::start(|_, _| {
        reply(200, "Retry-After: 86400\r\n", br#"{"error":{"code":"maxlag"}}"#)
    });
    let run = fetch(&with_monsters(&["Imp"]), &server, "wiki cache -o pages");
    assert!(run.says("run this again later").code > 0 && server.take_requests().len() == 1);
}
