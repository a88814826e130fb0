//! Tests on other people's files, which are not in the repository. `NPCSTAT_DATA` names their folder.

mod caches;
mod levels;
mod openrs2;
mod released;
mod sources;
mod trees;
mod wild;

fn text(name: &str) -> String {
    std::fs::read_to_string(crate::support::data(name)).unwrap()
}
