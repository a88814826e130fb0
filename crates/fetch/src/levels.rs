//! Downloading Old School's true levels, as the wiki's calculator keeps them.

use std::path::Path;

use serde_json::Value;

use super::folder::Folder;
use super::http::{Client, Failure};
use npcstat_core::error::{Error, Result};
use npcstat_core::files;

pub const GITHUB: &str = "https://raw.githubusercontent.com";
pub const FILE: &str = "monsters.json";
const PATH: &str = "/weirdgloop/osrs-dps-calc/main/cdn/json/monsters.json";
const MAX_MEBIBYTES: u64 = 64;

fn count_monsters(body: &[u8]) -> Result<usize, Failure> {
    let not_the_table =
        || Failure::Refused("the reply is not a table of monsters; check --base-url".into());
    let monsters: Vec<Value> =
        serde_json::from_slice(body).map_err(|error| match error.is_eof() {
            true => Failure::Damaged("the reply was cut short".into()),
            false => not_the_table(),
        })?;
    Some(monsters.iter().filter(|monster| monster["skills"].is_object()).count())
        .filter(|count| *count > 0)
        .ok_or_else(not_the_table)
}

/// Writes to a `.json` file, or else into a folder. Returns how many monsters there are.
pub fn download(client: &Client, output: &Path) -> Result<usize> {
    let is_file = files::extension(output) == "json";
    let folder =
        (!is_file).then(|| Folder::claim(output, "Old School's levels".into())).transpose()?;
    let path = if client.base().ends_with(".json") { "" } else { PATH };
    let found = client.get(path, &[], MAX_MEBIBYTES, |body| Ok((count_monsters(&body)?, body)))?;
    let (count, body) = found.ok_or_else(|| {
        Error::at(format_args!("{}{path}", client.base()), "HTTP 404; check --base-url, or get the wiki calculator's monsters.json another way and give it with --known")
    })?;
    match folder {
        Some(folder) => folder.save(FILE, &body)?,
        None => files::replace(output, |out| out.write_all(&body))?,
    }
    Ok(count)
}
