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
