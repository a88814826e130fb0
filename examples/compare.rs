//! Runs two builds over all the real caches and servers, and shows how their results differ:
//! `cargo run --example compare -- OLD NEW DATA OUT [NAME...]`
//!
//! It prints a line for each result that differs, and leaves each one's diff in the folder `OUT`.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;
use similar::{Algorithm, ChangeTag, TextDiff};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;
/// The text of each result of one build, by its name.
type Results = BTreeMap<String, String>;

const CACHES: [&str; 7] = [
    "rs727/cache",
    "osrs208/cache",
    "legacy/rs317",
    "wild/osrs197",
    "wild/osrs-repacked",
    "wild/lostcity-stock",
    "wild/rs3-2024",
];

/// The cache that stands in for a tree's own, where its files name no monsters.
fn cache_of(tree: &str) -> Option<&'static str> {
    match tree {
        "darkan" | "void" | "2009scape" | "nova" | "matrix718" => Some("rs727/cache"),
        "zenyte" | "kronos" | "kronos184" => Some("osrs208/cache"),
        "luna" | "runejs" => Some("legacy/rs317"),
        _ => None,
    }
}

/// All that a command prints, and its exit status.
fn run(build: &Path, folder: &Path, words: &[&str]) -> Result<String> {
    let output = Command::new(build).args(words).current_dir(folder).output()?;
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    Ok(format!("{out}{err}{}\n", output.status))
}

fn of_cache(build: &Path, data: &Path, cache: &str) -> Result<Results> {
    let mut results = Results::new();
    for command in ["dump", "estimate"] {
        results.insert(command.into(), run(build, data, &[command, cache])?);
    }
    Ok(results)
}

/// Every file below a folder as one text. The lock is left out, as it only describes the others.
fn files_below(folder: &Path) -> Result<String> {
    let mut text = String::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() && entry.file_name() != "npcstat.lock" {
            let name = entry.path().strip_prefix(folder)?.display();
            text += &format!("=== {name}\n{}\n", String::from_utf8_lossy(&fs::read(entry.path())?));
        }
    }
    Ok(text)
}

fn of_tree(build: &Path, data: &Path, tree: &str) -> Result<Results> {
    let scratch = tempfile::tempdir()?;
    for kind in ["trees", "spawns"] {
        if let Ok(packed) = fs::File::open(data.join(format!("servers/{kind}/{tree}.tar.gz"))) {
            tar::Archive::new(flate2::read::GzDecoder::new(packed)).unpack(scratch.path())?;
        }
    }
    let cache = cache_of(tree).map(|cache| data.join(cache).display().to_string());
    let mut flags = Vec::new();
    if let Some(cache) = &cache {
        flags.extend(["--cache", cache]);
    }
    if ["matrix718", "nova"].contains(&tree) {
        flags.extend(["--rolls", "matrix-718"]);
    }

    let mut results = Results::new();
    for (name, line) in [
        ("audit", "audit --format csv"),
        ("balance", "balance --format csv"),
        ("plan", "sync --format json --write"),
        ("safe", "sync --accept safe --write"),
        ("all", "sync --accept all --write"),
    ] {
        let words: Vec<&str> = line.split(' ').chain(flags.iter().copied()).collect();
        results.insert(name.into(), run(build, scratch.path(), &words)?);
        if line.ends_with("--write") {
            results.insert(format!("{name}-files"), files_below(scratch.path())?);
        }
    }
    Ok(results)
}

/// Writes the diff of each result, and returns a line about each that is not empty.
fn differences(subject: &str, old: &Results, new: &Results, out: &Path) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for (name, old_text) in old.iter().filter(|(name, text)| new[*name] != **text) {
        let mut settings = TextDiff::configure();
        let diff = settings.algorithm(Algorithm::Histogram).diff_lines(old_text, &new[name]);
        let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count();
        let (removed, added) = (count(ChangeTag::Delete), count(ChangeTag::Insert));
        let file = format!("{}-{name}.diff", subject.replace('/', "-"));
        fs::write(out.join(&file), diff.unified_diff().to_string())?;
        lines.push(format!("{file}: -{removed} +{added} of {} lines", old_text.lines().count()));
    }
    Ok(lines)
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [old, new, data, out, only @ ..] = &arguments[..] else {
        return Err(
            "give the old and the new binary, the folder of real data, and one for the diffs"
                .into(),
        );
    };
    let [old, new, data] = [old, new, data].map(fs::canonicalize);
    let (old, new, data, out) = (old?, new?, data?, PathBuf::from(out));
    fs::create_dir_all(&out)?;

    let mut subjects: Vec<String> = CACHES.map(String::from).into();
    for entry in fs::read_dir(data.join("servers/trees"))? {
        subjects.push(entry?.file_name().to_string_lossy().replace(".tar.gz", ""));
    }
    subjects.retain(|subject| only.is_empty() || only.contains(subject));
    subjects.sort();

    let compare = |subject: &String| {
        let results = if CACHES.contains(&subject.as_str()) { of_cache } else { of_tree };
        differences(subject, &results(&old, &data, subject)?, &results(&new, &data, subject)?, &out)
    };
    let lines = subjects.par_iter().map(compare).collect::<Result<Vec<_>>>()?.concat();
    for line in &lines {
        println!("{line}");
    }
    println!("{} results differ, in {} caches and servers", lines.len(), subjects.len());
    Ok(())
}
