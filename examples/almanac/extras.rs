//! The figures that have no history, each line with the ids that share it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::{Result, id_list, line};

fn table(header: &str, by_id: BTreeMap<u32, Vec<String>>) -> String {
    let mut by_figures: BTreeMap<Vec<String>, Vec<u32>> = BTreeMap::new();
    for (id, figures) in by_id {
        by_figures.entry(figures).or_default().push(id);
    }
    let lines =
        by_figures.into_iter().map(|(figures, ids)| line(&[vec![id_list(&ids)], figures].concat()));
    header.replace(' ', "\t") + "\n" + &lines.collect::<String>()
}

/// From copies of the wiki calculator's `monsters.json`, of which the first that has an id counts.
pub fn ranged_defences(paths: &[PathBuf]) -> Result<String> {
    let mut by_id = BTreeMap::new();
    for path in paths {
        for monster in serde_json::from_slice::<Vec<serde_json::Value>>(&std::fs::read(path)?)? {
            let figures =
                ["standard", "light", "heavy"].map(|kind| monster["defensive"][kind].to_string());
            if let Some(id) = monster["id"].as_u64() {
                by_id.entry(id.try_into()?).or_insert(figures.to_vec());
            }
        }
    }
    by_id.retain(|_, figures| figures.iter().any(|figure| *figure != figures[0]));
    Ok(table("ids ranged_defence light_defence heavy_defence", by_id))
}

/// The traits of each id, and its size in the last month that has one.
pub fn traits(folder: &std::path::Path) -> Result<String> {
    const COLUMNS: &str = "size aggressive poisonous immune_poison slayer_level slayer_xp";
    let mut paths: Vec<PathBuf> =
        std::fs::read_dir(folder)?.map(|file| Ok(file?.path())).collect::<Result<_>>()?;
    paths.retain(|path| path.to_string_lossy().contains("old-school"));
    paths.sort();
    let mut by_id: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    for path in paths {
        for row in csv::Reader::from_path(path)?.deserialize() {
            let row: BTreeMap<String, String> = row?;
            let figures = by_id
                .entry(row["id"].parse()?)
                .or_insert(vec![String::new(); COLUMNS.split(' ').count()]);
            for (figure, column) in figures.iter_mut().zip(COLUMNS.split(' ')) {
                let is_known =
                    |text: &&String| !text.is_empty() && (column != "size" || *text != "0");
                row.get(column).filter(is_known).inspect(|text| figure.clone_from(text));
            }
        }
    }
    Ok(table(&format!("ids {COLUMNS}"), by_id))
}
