//! What the reviewer decides, as cells of the corrections file.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::view::View;
use npcstat_core::error::{Result, refuse};
use npcstat_core::stats::{Kind, Scale, Stat, Tenths, Value};
use npcstat_engine::plan::RowId;
use npcstat_sources::facts::Fact;
use npcstat_sources::facts::table::revise::{Entry, Revision};
use npcstat_sources::reconcile::Claim;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verb {
    Edit,
    Accept,
    Keep,
}

#[derive(Deserialize)]
pub(super) struct Decision {
    pub verb: Verb,
    /// The monsters that it is about.
    pub keys: Vec<String>,
    /// Without one, `accept` and `keep` are about all their open findings.
    pub field: Option<String>,
    #[serde(default)]
    pub text: String,
}

/// One cell to set.
pub(super) struct Correction {
    pub row: RowId,
    /// `None` accepts a record of its own.
    pub value: Option<(Stat, Entry)>,
}

fn typed(stat: Stat, text: &str) -> Result<Entry> {
    let mut fact = Fact::default();
    match text.trim().to_lowercase().as_str() {
        "" => return Ok(Entry::Empty),
        "keep" => return Ok(Entry::Keep),
        "none" => return Ok(Entry::Removed),
        text => {
            if let Err(why) = fact.try_read(stat, Scale::X1, &text.into()) {
                refuse!("\"{text}\" {why}");
            }
        }
    }
    match fact.stats.value(stat) {
        Some(Value::Number(number))
            if number <= Tenths::default()
                && (stat.is_level() || matches!(stat, Stat::Hitpoints | Stat::AttackSpeed)) =>
        {
            refuse!("{stat} must be above 0")
        }
        Some(value) => Ok(Entry::Value(value)),
        None => refuse!("\"{text}\" is no value; type a number, or keep"),
    }
}

impl Decision {
    fn stat(&self) -> Result<Option<Stat>> {
        let Some(field) = &self.field else { return Ok(None) };
        match Stat::from_column(field) {
            Some(stat) => Ok(Some(stat)),
            None => refuse!("{field} is no field"),
        }
    }

    pub fn cells(&self, view: &View<'_>) -> Result<Vec<Correction>> {
        let (rows, only) = (view.find(&self.keys), self.stat()?);
        if self.verb == Verb::Edit {
            let Some(stat) = only else { refuse!("an edit needs a field") };
            let entry = typed(stat, &self.text)?;
            return Ok(rows
                .into_iter()
                .map(|row| Correction { row, value: Some((stat, entry.clone())) })
                .collect());
        }
        let mut cells = Vec::new();
        for row in rows {
            let mut held: BTreeMap<Stat, Vec<Value>> = BTreeMap::new();
            for (finding, _) in view.findings(row).iter().filter(|(_, is_fixed)| !is_fixed) {
                match finding.wrong() {
                    Some(wrong) => {
                        let values = held.entry(wrong.stat).or_default();
                        if !values.contains(&wrong.held.plain()) {
                            values.push(wrong.held.plain());
                        }
                    }
                    None if only.is_some_and(|only| only != Stat::Hitpoints) => {}
                    // A monster whose hitpoints are kept gets no record.
                    None if self.verb == Verb::Keep => _ = held.entry(Stat::Hitpoints).or_default(),
                    None => cells.push(Correction { row, value: None }),
                }
            }
            held.retain(|stat, _| only.is_none_or(|only| only == *stat));
            for (stat, values) in held {
                let entry =
                    if self.verb == Verb::Keep { Entry::Keep } else { Entry::Replace(values) };
                cells.push(Correction { row, value: Some((stat, entry)) });
            }
        }
        Ok(cells)
    }
}

/// The corrections file with these cells set. A correction that is there is changed where it stands.
pub(super) fn revised(
    view: &View<'_>,
    cells: &[Correction],
    path: &Path,
    bytes: &[u8],
    hit_scale: Option<Scale>,
) -> Result<Vec<u8>> {
    let Some(mut revision) = Revision::of(bytes) else {
        refuse!("{} is no CSV with a header, so decisions cannot be saved in it", path.display());
    };
    let name = path.display().to_string();
    for Correction { row, value } in cells {
        let monster = &view.rows[row.0].monster;
        let corrections =
            || monster.claims.iter().filter(|claim| claim.origin.kind == Kind::Correction);
        let is_here = |claim: &&Claim| {
            claim
                .origin
                .file()
                .is_some_and(|file| Path::new(file).ends_with(name.trim_start_matches("./")))
        };
        let speaks = |claim: &&Claim| {
            value.as_ref().is_some_and(|(stat, _)| claim.spoken_of().contains(*stat))
        };
        if let Some(other) = corrections().filter(speaks).find(|claim| !is_here(claim)) {
            refuse!("this value is set by a {}; change it there", other.origin);
        }
        let claim = corrections()
            .find(speaks)
            .or_else(|| corrections().filter(is_here).find(|claim| claim.is_for_one));
        let line = claim.and_then(|claim| claim.origin.line()).map(|line| line as usize);
        match value {
            Some((stat, entry)) => revision.set(line, &monster.row, *stat, entry, hit_scale),
            None => revision.add_record(line, &monster.row),
        }
    }
    Ok(revision.into_bytes())
}
