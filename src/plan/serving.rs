//! Which of a table's rows each of a server's records serves.

use std::collections::HashSet;

use crate::error::{Result, refuse};
use crate::reconcile::index::Index;
use crate::report::{Concern, Report};
use crate::servers::Record;
use crate::servers::tree::Tree;
use crate::stats::game_name;

pub(super) struct Serving {
    /// For each record, its rows.
    pub rows: Vec<Vec<usize>>,
    /// The table's ids are the server's.
    pub shares_ids: bool,
}

/// Ids never cross games. Without them, only a server that names its records can be written to.
fn judge_ids(tree: &Tree, index: &Index<'_>, report: &mut Report) -> Result<bool> {
    let about = tree.server.about();
    if index.shares_ids(tree.records.iter().map(|record| &record.fact), about.game) {
        return Ok(true);
    }
    let cause = match index.game.zip(about.game).filter(|(ours, theirs)| ours != theirs) {
        Some((ours, theirs)) => format!(
            "the table has {} ids, and {} has {} ids",
            game_name(ours),
            about.name,
            game_name(theirs)
        ),
        None => format!(
            "the table's ids belong to other NPCs than those of {}, going by their names",
            about.name
        ),
    };
    let cure = "run estimate on the server's own cache with this table as --known, which is matched by name, and export that";
    let is_named =
        |record: &&Record| !record.fact.names.is_empty() && !record.fact.covers_namesakes;
    if 2 * tree.records.iter().filter(is_named).count() <= tree.records.len() {
        refuse!("{cause}, so the same id is another monster; {cure}");
    }
    report.add(
        Concern::OtherGame,
        format!(
            "{cause}, so records are matched by name and combat level; to reach all of them, {cure}"
        ),
    );
    Ok(false)
}

pub(super) fn serve(tree: &Tree, index: &Index<'_>, report: &mut Report) -> Result<Serving> {
    let shares_ids = judge_ids(tree, index, report)?;
    let claimed: HashSet<u32> =
        tree.records.iter().flat_map(|record| record.fact.ids.iter().copied()).collect();
    let serve = |Record { fact, .. }: &Record| {
        let mut rows: Vec<usize> =
            index.find_by_id(fact).filter(|_| shares_ids).flatten().copied().collect();
        if let Some(other) = index.owner_of_id(fact).filter(|_| shares_ids && rows.is_empty()) {
            report.add(
                Concern::OtherName,
                format!("{}: {} is left alone, as the table has {other}", fact.place, fact.row()),
            );
        }
        // A record that gives an NPC's id takes it from one that gives its name.
        let is_free = |row: &&usize| {
            index.rows[**row].id.is_none_or(|id| !shares_ids || !claimed.contains(&id))
        };
        let is_idless = |row: &&usize| index.rows[**row].id.is_none();
        let by_name = fact.ids.is_empty() || fact.covers_namesakes || !shares_ids;
        if by_name || rows.is_empty() {
            let named =
                index.find_by_name(fact).unwrap_or_default().into_iter().flat_map(|(_, rows)| rows);
            rows.extend(named.filter(|row| if by_name { is_free(row) } else { is_idless(row) }));
        }
        rows
    };
    Ok(Serving { rows: tree.records.iter().map(serve).collect(), shares_ids })
}
