//! The model file: TOML, with a table for each part of the model and a row for each feature.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Deserialize;

use super::features::Regime;
use super::{Model, Table};
use std::sync::LazyLock;

/// A change to a feature's meaning, or to the set of features, needs a new number.
const FORMAT: i64 = 2;
const LARGEST_WEIGHT: f32 = 100.0;

#[derive(Deserialize)]
struct Version {
    npcstat_model: Option<i64>,
}

#[derive(Deserialize)]
struct Contents {
    stat_lines: usize,
    weights: BTreeMap<String, BTreeMap<String, Vec<f32>>>,
}

/// Version 2 added features and scores at the ends, for which a weight of 0 is a sound default.
fn size_in_version_1(table: &Table) -> (usize, usize) {
    match table.name {
        "style" => (16, 3),
        "combat_level" => (56, 3),
        "melee_lines" | "other_lines" => (16, 1),
        _ => (56, 10),
    }
}

impl Model {
    pub fn built_in() -> Self {
        static BUILT_IN: LazyLock<Model> = LazyLock::new(|| {
            Model::parse(include_str!("weights.toml")).expect("a test reads the built-in weights")
        });
        BUILT_IN.clone()
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let not_a_model = |error: toml_edit::de::Error| {
            let line = error.span().map_or(1, |span| {
                text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1
            });
            format!("line {line}: not a model file ({})", error.message().trim())
        };
        let version =
            match toml_edit::de::from_str::<Version>(text).map_err(not_a_model)?.npcstat_model {
                Some(version @ 1..=FORMAT) => version,
                Some(other) => {
                    return Err(format!(
                        "a model of version {other}, and this npcstat reads versions up to {FORMAT}"
                    ));
                }
                None => return Err("not a model file, as it has no npcstat_model version".into()),
            };
        let mut contents: Contents = toml_edit::de::from_str(text).map_err(not_a_model)?;
        let mut model = Self { lines: contents.stat_lines, ..Self::unfitted() };
        for table in model.tables() {
            let mut rows = contents.weights.remove(table.name).unwrap_or_default();
            let (features, count) = if version == 1 {
                size_in_version_1(table)
            } else {
                (table.features.len(), table.scores.len())
            };
            for (at, (feature, ..)) in table.features.iter().enumerate().take(features) {
                let is_sound = |row: &Vec<f32>| {
                    row.len() == count && row.iter().all(|weight| weight.abs() <= LARGEST_WEIGHT)
                };
                let row = rows.remove(*feature).filter(is_sound).ok_or_else(|| {
                    let name = table.name;
                    format!(
                        "weights.{name}.{feature} must be {count} numbers within ±{LARGEST_WEIGHT}"
                    )
                })?;
                let slots = table.weights[at..].iter_mut().step_by(table.features.len());
                slots.zip(row).for_each(|(slot, weight)| *slot = weight);
            }
            if let Some(unknown) = rows.keys().next() {
                return Err(format!("weights.{}.{unknown} is no feature", table.name));
            }
        }
        if version == 1 {
            // Its other weights were fitted with wrong facts among the right ones.
            model.regime.weights[Regime::WrongFacts as usize * model.regime.features.len()] =
                -LARGEST_WEIGHT;
        }
        Ok(model)
    }

    pub fn to_text(&self) -> String {
        let mut text = format!(
            "# Weights for `npcstat estimate`, written by `npcstat model fit`.\n\
             npcstat_model = {FORMAT}\nstat_lines = {}\n",
            self.lines
        );
        for table in self.clone().tables() {
            let _ = writeln!(text, "\n[weights.{}]\n# {}", table.name, table.scores.join(", "));
            for (at, (feature, ..)) in table.features.iter().enumerate() {
                let row = table.weights[at..].iter().step_by(table.features.len());
                // Adding zero turns -0 into 0.
                let row: Vec<String> = row.map(|weight| format!("{:5.2}", weight + 0.0)).collect();
                let _ = writeln!(text, "{feature:19} = [{}]", row.join(", "));
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_file_is_read_and_written_back_unchanged() {
        assert_eq!(Model::built_in().to_text(), include_str!("weights.toml").replace('\r', ""));
    }
}
