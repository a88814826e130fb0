//! Tests on other people's files, which are not in the repository. `NPCSTAT_DATA` names their folder.

mod almanac;
mod audit;
mod caches;
mod code;
mod consent;
mod drafts;
mod fights;
mod forks;
mod frameworks;
mod histories;
mod levels;
mod namesakes;
mod openrs2;
mod ports;
mod ratings;
mod reasons;
mod released;
mod sources;
mod trees;
mod unattended;
mod wild;

fn text(name: &str) -> String {
    std::fs::read_to_string(crate::support::data(name)).unwrap()
}

pub const KNOWN: &str = "--known $DATA/wiki/monsters.json";
const ELVARG: &str = "elvarg/ElvargServer/data/definitions/npc_defs.json";

/// The flag for a cache that can stand in for a tree's own, where its files name no monsters.
fn cache_of(tree: &str) -> &'static str {
    match tree {
        "darkan" | "void" | "2009scape" | "nova" | "matrix718" | "matrix637" | "matrix2" => {
            "--cache $DATA/rs727/cache"
        }
        "zenyte" | "kronos" | "kronos184" => "--cache $DATA/osrs208/cache",
        "luna" | "runejs" => "--cache $DATA/legacy/rs317",
        _ => "",
    }
}

/// A tree, with all the flags that it needs.
pub fn inputs(tree: &str) -> String {
    let rolls = if ["matrix718", "nova"].contains(&tree) { "--rolls matrix-718" } else { "" };
    format!("{tree} {KNOWN} {} {rolls}", cache_of(tree))
}
