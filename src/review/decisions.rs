//! What the reviewer decides, as cells of the corrections file.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::view::View;
use crate::pages::data::{self, Decision, Verb};
use npcstat_core::error::{Error, Result, refuse};
use npcstat_core::messages::counted;
use npcstat_core::stats::{Kind, Scale, Stat, Tenths, Value};
use npcstat_engine::report::RowId;
use npcstat_sources::facts::table::revise::{Entry, Revision};
use npcstat_sources::facts::{Fact, tuning};
use npcstat_sources::reconcile::Claim;

pub(super) const KILL_TIME: &str = "kill_time";

#[derive(Clone)]
pub(super) enum Revised {
    Value(Stat, Entry),
    /// It accepts a record of its own.
    Record,
    KillTime(Option<tuning::KillTime>),
}

fn typed(stat: Stat, text: &str) -> Result<Entry> {
    let mut fact = Fact::default();
    let outcome = match text.to_lowercase().as_str() {
        "" => return Ok(Entry::Empty),
        "keep" => return Ok(Entry::Keep),
        "none" => return Ok(Entry::Removed),
        text if let Some(factor) = tuning::factor(text) => {
            factor.map(|factor| Some(Entry::Factor(factor)))
        }
        text if text.contains('%') || text.starts_with('+') => {
            Err("may be a change or a value; type +20% or x1.2 for a change".into())
        }
        text => fact
            .try_read(stat, Scale::X1, &text.into())
            .map(|()| fact.stats.value(stat).map(Entry::Value)),
    };
    match outcome {
        Ok(Some(Entry::Value(Value::Number(number))))
            if number <= Tenths::default()
                && (stat.is_level() || matches!(stat, Stat::Hitpoints | Stat::AttackSpeed)) =>
        {
            refuse!("{stat} must be above 0")
        }
        Ok(Some(entry)) => Ok(entry),
        Ok(None) => refuse!("\"{text}\" is no value; type a number, or keep"),
        Err(why) => refuse!("\"{text}\" {why}"),
    }
}

impl Decision {
    fn stat(&self) -> Result<Option<Stat>> {
        let known = |field: &String| {
            Stat::from_column(field).ok_or_else(|| Error::Invalid(format!("{field} is no field")))
        };
        self.field.as_ref().map(known).transpose()
    }

    fn edit(&self) -> Result<Revised> {
        let text = self.text.as_deref().unwrap_or_default().trim();
        if self.field.as_deref() == Some(KILL_TIME) {
            let seconds = (!text.is_empty()).then(|| tuning::KillTime::parse(text)).transpose();
            return seconds
                .map(Revised::KillTime)
                .map_err(|why| Error::Invalid(format!("\"{text}\" {why}")));
        }
        let Some(stat) = self.stat()? else { refuse!("an edit needs a field") };
        Ok(Revised::Value(stat, typed(stat, text)?))
    }

    /// Keeping a monster leaves all of it alone, even its gaps.
    pub(super) fn is_about_whole_monsters(&self) -> bool {
        self.verb == Verb::Keep && self.field.is_none() && self.rule.is_none()
    }

    /// Whether it is about this finding.
    pub(super) fn means(&self, finding: &npcstat_engine::report::FindingReport) -> bool {
        let stat = finding.wrong().map_or(Stat::Hitpoints, |wrong| wrong.stat);
        self.kinds.as_ref().is_none_or(|kinds| kinds.contains(&data::Kind(finding.fix)))
            && self.rule.as_ref().is_none_or(|rule| rule == finding.rule.name())
            && self.field.as_ref().is_none_or(|field| field == stat.column())
    }

    pub(super) fn cells(&self, view: &View<'_>) -> Result<Vec<(RowId, Revised)>> {
        let rows = view.find(&self.keys);
        if self.verb == Verb::Edit {
            let cell = self.edit()?;
            return Ok(rows.into_iter().map(|row| (row, cell.clone())).collect());
        }
        let (only, mut cells) = (self.stat()?, Vec::new());
        for row in rows {
            let mut held: BTreeMap<Stat, Vec<Value>> = BTreeMap::new();
            if self.is_about_whole_monsters() {
                let planned =
                    view.findings(row).iter().filter_map(|finding| Some(finding.wrong()?.stat));
                for stat in
                    view.changed_stats(row).iter().chain(planned).chain(
                        [Stat::Hitpoints].into_iter().filter(|_| view.report.gets_record(row)),
                    )
                {
                    held.entry(stat).or_default();
                }
            }
            for finding in view.open_findings(row) {
                match finding.wrong() {
                    _ if !self.means(finding) && !self.is_about_whole_monsters() => {}
                    Some(wrong) => {
                        let values = held.entry(wrong.stat).or_default();
                        if !values.contains(&wrong.held.plain()) {
                            values.push(wrong.held.plain());
                        }
                    }
                    None if only.is_some_and(|only| only != Stat::Hitpoints) => {}
                    // A monster whose hitpoints are kept gets no record.
                    None if self.verb == Verb::Keep => _ = held.entry(Stat::Hitpoints).or_default(),
                    None => cells.push((row, Revised::Record)),
                }
            }
            held.retain(|stat, _| only.is_none_or(|only| only == *stat));
            for (stat, values) in held {
                cells.push((
                    row,
                    Revised::Value(
                        stat,
                        if self.verb == Verb::Keep { Entry::Keep } else { Entry::Replace(values) },
                    ),
                ));
            }
        }
        Ok(cells)
    }

    /// Such as `the edit of the defence of Paladin (NPC 20)`.
    pub(super) fn describe(&self, view: &View<'_>) -> String {
        let whom = match &view.find(&self.keys)[..] {
            [only] => view.report.rows[only.0].monster.row.to_string(),
            rows => counted(rows.len(), "NPC"),
        };
        let verb = ["editing", "accepting", "keeping"][self.verb as usize];
        format!(
            "{verb} the {} of {whom}",
            self.field.as_deref().unwrap_or("findings").replace('_', " ")
        )
    }
}

fn corrections<'a>(
    view: &View<'a>,
    row: RowId,
) -> impl Iterator<Item = &'a Claim> + Clone + use<'a> {
    view.report.rows[row.0]
        .monster
        .claims
        .iter()
        .filter(|claim| claim.origin.kind == Kind::Correction)
}

/// The corrections file with these cells set. A row that is about no other NPC is changed where it
/// stands. Any other stays as it is, and a new row for the one NPC wins over it.
pub(super) fn revised(
    view: &View<'_>,
    cells: &[(RowId, Revised)],
    path: &Path,
    bytes: &[u8],
    hit_scale: Option<Scale>,
) -> Result<Vec<u8>> {
    let Some(mut revision) = Revision::of(bytes) else {
        refuse!("{} is no CSV with a header, so decisions cannot be saved in it", path.display());
    };
    let name = path.display().to_string();
    let is_here = |claim: &Claim| {
        claim
            .origin
            .file()
            .is_some_and(|file| Path::new(file).ends_with(name.trim_start_matches("./")))
    };
    let chosen: HashSet<RowId> = cells.iter().map(|(row, _)| *row).collect();
    let others = (0..view.report.rows.len()).map(RowId).filter(|row| !chosen.contains(row));
    let shared: HashSet<_> = others
        .flat_map(|row| corrections(view, row))
        .map(|claim| (claim.origin.file(), claim.origin.line()))
        .collect();
    let is_shared = |claim: &Claim| {
        claim.is_for_group || shared.contains(&(claim.origin.file(), claim.origin.line()))
    };
    for (row, cell) in cells {
        let speaker = corrections(view, *row).find(|claim| match cell {
            Revised::Value(stat, _) => {
                claim.spoken_of().contains(*stat)
                    && (claim.fight.is_none() || claim.stats.has(*stat))
            }
            Revised::KillTime(_) => claim.fight.is_some(),
            Revised::Record => false,
        });
        let empties = matches!(cell, Revised::Value(_, Entry::Empty) | Revised::KillTime(None));
        if let Some(other) =
            speaker.filter(|claim| if is_shared(claim) { empties } else { !is_here(claim) })
        {
            refuse!("this value is set by a {}; change it there", other.origin);
        }
        let own = speaker
            .filter(|claim| !is_shared(claim))
            .or_else(|| corrections(view, *row).find(|claim| claim.is_for_one && is_here(claim)));
        let (line, monster) = (
            own.and_then(|claim| claim.origin.line()).map(|line| line as usize),
            &view.report.rows[row.0].monster.row,
        );
        match cell {
            Revised::Value(stat, entry) => revision.set(line, monster, *stat, entry, hit_scale),
            Revised::Record => revision.add_record(line, monster),
            Revised::KillTime(seconds) => revision.set_kill_time(line, monster, *seconds),
        }
    }
    Ok(revision.into_bytes())
}
