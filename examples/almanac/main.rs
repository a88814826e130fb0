//! Compiles the almanac's files from a folder of real data:
//! `cargo run --release --example almanac -- DATA crates/sources/almanac MONSTERS.json`

mod bases;
mod extras;
mod mending;
mod old_school;
mod runescape;
mod styles;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use npcstat_core::stats::Value;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A number, or styles such as `ranged slash`, the main one first.
fn spelled(value: Value) -> String {
    let Some(styles) = value.styles() else { return value.to_string() };
    let word = |style: npcstat::Style| match styles.melee_type {
        Some(melee_type) if style == npcstat::Style::Melee => melee_type.name(),
        _ => style.name(),
    };
    styles.iter().map(word).collect::<Vec<_>>().join(" ")
}

fn id_list(ids: &[u32]) -> String {
    ids.iter().map(u32::to_string).collect::<Vec<_>>().join(" ")
}

/// One line of a file, without its empty cells at the end.
fn line(cells: &[String]) -> String {
    format!("{}\n", cells.join("\t").trim_end_matches('\t'))
}

/// Unpacks a public server's files, and returns their folder.
fn unpack(data: &Path, server: &str, into: &Path) -> Result<PathBuf> {
    let packed = fs::File::open(data.join(format!("servers/trees/{server}.tar.gz")))?;
    tar::Archive::new(flate2::read::GzDecoder::new(packed)).unpack(into.join(server))?;
    Ok(into.join(server))
}

fn main() -> Result<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [data, out, calculators @ ..] = &paths[..] else {
        return Err("give the folder of real data, the folder to write to, and the calculator's monsters.json".into());
    };
    let calculators = [&[data.join("wiki/monsters.json")], calculators].concat();
    fs::write(out.join("ranged-defences.tsv"), extras::ranged_defences(&calculators)?)?;
    fs::write(out.join("traits.tsv"), extras::traits(&data.join("almanac"))?)?;
    let (text, classics) = old_school::compile(&data.join("almanac"))?;
    fs::write(out.join("old-school.tsv"), text)?;
    fs::write(out.join("runescape.tsv"), runescape::compile(data, &classics)?)?;
    fs::write(out.join("bases.tsv"), bases::compile(data)?)?;
    Ok(())
}
