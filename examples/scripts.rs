//! Measures the reader of source on a whole server, against what running its scripts showed:
//! `cargo run --example scripts -- SERVER CACHE MEASURED`
//!
//! `MEASURED` is a CSV with the columns `id`, `script` and `follows_the_file`, which is `never` for
//! a script that ignores the file's max hit.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::path::Path;

use npcstat_servers::code::{Code, Source};
use npcstat_servers::recognise::find;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [server, cache, measured] = &arguments[..] else {
        return Err("give the server's folder, its cache, and the table of measured scripts".into());
    };
    let found = find::require(Path::new(server), None, "")?;
    let code = Code::read(&found, &Source::of(&found, Path::new(server)));
    let mut follows_file = BTreeMap::new();
    for row in npcstat::Bestiary::open(cache)?.rows() {
        if let (Some(id), Some(script)) = (row.id, code.script(&row)) {
            follows_file.insert(id, script.follows_file);
        }
    }

    let (mut count, mut missed) = (0, 0);
    for row in csv::Reader::from_path(measured)?.deserialize::<HashMap<String, String>>() {
        let row = row?;
        let (id, script, measured) = (row["id"].parse()?, &row["script"], &row["follows_the_file"]);
        count += 1;
        match follows_file.remove(&id) {
            None => {
                missed += 1;
                println!("{id}: {script} was not found");
            }
            Some(follows) if measured != "nohit" && follows == (measured == "never") => {
                println!("{id}: {script} was measured as `{measured}`, and read as the opposite");
            }
            Some(_) => {}
        }
    }
    println!(
        "{} of {count} scripted ids were found, and {} others",
        count - missed,
        follows_file.len()
    );
    Ok(())
}
