//! Finding a monster by what a person types: an id, a name or a part of one.

use std::collections::HashMap;

use super::index::Index;
use npcstat_core::error::{Result, refuse};
use npcstat_core::messages::suggestion;
use npcstat_core::stats::{Row, name_key};

/// A shorter word is near to almost anything that is typed.
const SHORTEST_WORD: usize = 4;

/// The places of the rows that are meant, with identical NPCs together, the weakest first. A whole
/// name hides the names that only contain it.
pub fn find(rows: &[Row], wanted: &str) -> Result<Vec<Vec<usize>>> {
    let key = name_key(wanted);
    let places = |test: &dyn Fn(&Row) -> bool| -> Vec<usize> {
        (0..rows.len()).filter(|at| test(&rows[*at])).collect()
    };
    let mut found = match wanted.trim().parse() {
        Ok(id) => places(&|row| row.id == Some(id)),
        Err(_) => places(&|row| row.name_key().as_ref() == Some(&key)),
    };
    if found.is_empty() && !key.is_empty() && wanted.trim().parse::<u32>().is_err() {
        found = places(&|row| row.name_key().is_some_and(|name| name.contains(&key)));
    }
    if found.is_empty() {
        let index = Index::new(rows, None);
        let near = index.near_name(wanted).map(|name| format!("; did you mean {name}?"));
        // A part of a name finds a monster too, so the typo may be in one word.
        let words = rows.iter().flat_map(|row| row.name.as_deref().unwrap_or_default().split(' '));
        let near = match near {
            Some(near) => near,
            None if wanted.trim().parse::<u32>().is_ok() => String::new(),
            None => suggestion(wanted, words.filter(|word| word.len() >= SHORTEST_WORD)),
        };
        refuse!("no monster has the id or the name \"{wanted}\"{near}");
    }
    let (mut groups, mut by_likeness): (Vec<Vec<usize>>, _) = (Vec::new(), HashMap::new());
    for at in found {
        let group = *by_likeness.entry((&rows[at].name, &rows[at].stats)).or_insert(groups.len());
        if group == groups.len() {
            groups.push(Vec::new());
        }
        groups[group].push(at);
    }
    groups.sort_by_key(|group| rows[group[0]].combat_level());
    Ok(groups)
}
