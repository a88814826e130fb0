//! On real servers, a history of runs ends where a single run with the same decisions does.

use super::consent::TREES;
use super::inputs;
use crate::support::Scratch;

fn correct(scratch: &Scratch, tree: &str, rows: &str) {
    let header = "group,id,name,combat_level,hitpoints,max_hit,defence";
    scratch.write(&format!("{tree}/npcstat-corrections.csv"), format!("{header}\n{rows}\n"));
}

/// Writes, and checks that the next run rests and finds as many monsters right as this one promised.
#[track_caller]
fn sync(scratch: &Scratch, tree: &str, flags: &str) {
    let plan = |more: &str| -> serde_json::Value {
        let run = scratch.run(&format!("sync {} {more} --format json", inputs(tree)));
        serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{tree} {flags}: {}", run.err))
    };
    let (first, second) = (plan(&format!("{flags} --write")), plan(""));
    assert_eq!(second["changes"].get(0), None, "{tree} {flags}");
    assert_eq!(first["monsters"]["right_after"], second["monsters"]["right_now"], "{tree} {flags}");
}

#[test]
#[ignore = "needs real data"]
fn on_every_tree_a_history_ends_in_the_bytes_of_a_single_run() {
    const LAST: &str = "20-60,,,,+20%,,";
    for tree in TREES.split_whitespace() {
        let (history, single) = (Scratch::new(), Scratch::new());
        let original = history.unpack(tree).files(tree);
        sync(&history, tree, "--accept safe");
        sync(&history, tree, "--accept all");
        correct(&history, tree, "all,,,,x2,+10%,x3\n,30000,Bog king,350,500,,");
        sync(&history, tree, "");
        correct(&history, tree, LAST);
        sync(&history, tree, "");
        correct(single.unpack(tree), tree, LAST);
        sync(&single, tree, "--accept all");
        let (ours, theirs) = (history.files(tree), single.files(tree));
        let mut paths = ours.keys().chain(theirs.keys());
        assert_eq!(paths.find(|path| ours.get(*path) != theirs.get(*path)), None, "{tree}");

        std::fs::remove_file(history.path(tree).join("npcstat-corrections.csv")).unwrap();
        history.run(&format!("sync {tree} --undo --write")).exits(0);
        assert!(history.files(tree) == original, "{tree}");
    }
}

#[test]
#[ignore = "needs real data"]
fn taking_a_share_away_leaves_the_change_of_unit_beneath_it() {
    let scratch = Scratch::new();
    sync(scratch.unpack("ruse"), "ruse", "--accept unit");
    let converted = scratch.files("ruse/data");
    for share in ["x2", "x3", ""] {
        correct(&scratch, "ruse", &format!(",19,,,{share},,"));
        sync(&scratch, "ruse", "");
        assert_eq!(scratch.files("ruse/data") == converted, share.is_empty());
    }
}
