//! The monsters as the page lists them. Every number comes from the plan.

use std::collections::HashMap;
use std::io;

use rayon::prelude::*;
use serde_json::{Value as Json, json};

use crate::pages;
use npcstat_core::stats::{Kind, Row, Stat, Stats};
use npcstat_engine::findings::Finding;
use npcstat_engine::plan::{Addition, RowId};
use npcstat_engine::workspace::{Planned, Workspace};
use npcstat_estimate::EstimatedRow;
use npcstat_tables::value_json;

/// What the list shows, and every monster's fields start with.
pub(super) const FIELDS: [Stat; 8] = [
    Stat::Hitpoints,
    Stat::MaxHit,
    Stat::Style,
    Stat::Attack,
    Stat::Strength,
    Stat::Defence,
    Stat::Ranged,
    Stat::Magic,
];

pub(crate) struct View<'a> {
    pub(super) rows: &'a [EstimatedRow],
    pub(super) planned: Option<&'a Planned>,
    pub(super) workspace: Option<&'a Workspace>,
    /// Each with whether the plan fixes it.
    findings: HashMap<RowId, Vec<(&'a Finding, bool)>>,
    additions: HashMap<RowId, Vec<&'a Addition>>,
}

/// What the page calls a monster. It stays the same from one plan to the next.
pub(super) fn key_of(row: &Row) -> String {
    match row.id {
        Some(id) => id.to_string(),
        None => format!(
            "{}@{}",
            row.name.as_deref().unwrap_or_default(),
            row.combat_level().unwrap_or(0)
        ),
    }
}

pub(super) fn shown(stats: &Stats, stat: Stat) -> Option<Json> {
    stats.value(stat).map(|value| value_json(value.plain()))
}

impl<'a> View<'a> {
    pub fn new(
        rows: &'a [EstimatedRow],
        planned: Option<&'a Planned>,
        workspace: Option<&'a Workspace>,
    ) -> Self {
        let mut findings: HashMap<RowId, Vec<_>> = HashMap::new();
        if let Some(planned) = planned {
            for (finding, is_fixed) in planned.findings.iter().zip(planned.fixed()) {
                findings.entry(finding.row).or_default().push((finding, is_fixed));
            }
        }
        Self {
            rows,
            planned,
            workspace,
            findings,
            additions: planned.map(Planned::additions).unwrap_or_default(),
        }
    }

    pub(super) fn findings(&self, row: RowId) -> &[(&'a Finding, bool)] {
        self.findings.get(&row).map_or(&[], Vec::as_slice)
    }

    pub(super) fn additions(&self, row: RowId) -> &[&'a Addition] {
        self.additions.get(&row).map_or(&[], Vec::as_slice)
    }

    /// What the server has and what it will have, or without a server nothing and the estimate.
    pub(super) fn before_and_after(&self, row: RowId) -> (Stats, Stats) {
        match self.planned {
            Some(planned) => planned.before_and_after(row, self.additions(row)),
            None => (Stats::default(), self.rows[row.0].stats()),
        }
    }

    /// The rows of these keys, in the order of the rows.
    pub(super) fn find(&self, keys: &[String]) -> Vec<RowId> {
        let keys: std::collections::HashSet<&String> = keys.iter().collect();
        (0..self.rows.len())
            .filter(|at| keys.contains(&key_of(&self.rows[*at].monster.row)))
            .map(RowId)
            .collect()
    }

    fn entry(&self, id: RowId) -> Json {
        let (row, (before, after)) = (&self.rows[id.0], self.before_and_after(id));
        let (monster, findings) = (&row.monster, self.findings(id));
        let open =
            || findings.iter().filter(|(_, is_fixed)| !is_fixed).map(|(finding, _)| *finding);
        let mut rules: Vec<&str> = open().map(|finding| finding.rule.name()).collect();
        rules.sort_unstable();
        rules.dedup();
        let is_guess = |stat| match self.planned {
            Some(planned) => planned.plan.wanted[id.0].kind(stat) == Kind::Guess,
            None => row.guessed().contains(stat),
        };
        let effect = open().map(|finding| finding.effect).max_by(f64::total_cmp);
        json!({
            "name": monster.row.name,
            "level": monster.row.combat_level(),
            "grade": row.grade().name(),
            "doubt": row.doubt().map_or(0.0, |doubt| (100.0 * doubt.factor).round()),
            "rules": rules,
            "effect": effect.map(|effect| (10.0 * effect).round() / 10.0),
            "isDecided": monster.claims.iter().any(|claim| claim.origin.kind == Kind::Correction && !(claim.spoken_of().is_empty() && claim.accepted.is_empty())),
            "before": FIELDS.map(|stat| shown(&before, stat)),
            "after": FIELDS.map(|stat| shown(&after, stat)),
            "guessed": FIELDS.map(|stat| is_guess(stat) && before.value(stat) != after.value(stat)),
        })
    }

    /// The chosen monsters, with identical NPCs as one.
    pub(super) fn entries(&self) -> Vec<(Json, Vec<RowId>)> {
        let is_chosen =
            |at: &usize| self.planned.is_none_or(|planned| planned.plan.wanted[*at].is_chosen);
        let entry = |at: usize| {
            let entry = self.entry(RowId(at));
            // NPCs that look alike in the list may still differ in a bonus or a rating.
            let findings: Vec<_> = self
                .findings(RowId(at))
                .iter()
                .map(|(finding, _)| finding.wrong().map(|wrong| (wrong.stat, wrong.expected)))
                .collect();
            (RowId(at), (entry.to_string(), self.before_and_after(RowId(at)), findings), entry)
        };
        let all: Vec<_> =
            (0..self.rows.len()).into_par_iter().filter(is_chosen).map(entry).collect();
        let (mut entries, mut by_likeness): (Vec<(Json, Vec<RowId>)>, _) =
            (Vec::new(), HashMap::new());
        for (row, likeness, entry) in all {
            let at = *by_likeness.entry(likeness).or_insert(entries.len());
            if at == entries.len() {
                entries.push((entry, Vec::new()));
            }
            entries[at].1.push(row);
        }
        for (entry, rows) in &mut entries {
            entry["keys"] = rows.iter().map(|row| key_of(&self.rows[row.0].monster.row)).collect();
        }
        entries
    }

    /// What the page says at its top.
    pub(super) fn heading(&self) -> Json {
        let Some(planned) = self.planned else { return Json::Null };
        json!({ "outlook": planned.outlook(), "values": planned.plan.value_count(), "notes": planned.plan.notes })
    }

    pub fn write_balance(
        &self,
        _who: npcstat_core::formulas::Who,
        title: &str,
        out: &mut dyn io::Write,
    ) -> io::Result<()> {
        self.write_report(title, out)
    }

    /// The page with all its data inside, which can be read and not edited.
    pub fn write_report(&self, title: &str, out: &mut dyn io::Write) -> io::Result<()> {
        let with_detail = |(mut entry, rows): (Json, Vec<RowId>)| {
            entry["detail"] = self.detail(&rows);
            entry
        };
        let monsters: Vec<Json> = self.entries().into_par_iter().map(with_detail).collect();
        pages::write_review(
            &json!({ "title": title, "isLive": false, "fields": FIELDS.map(Stat::column), "heading": self.heading(), "monsters": monsters }),
            out,
        )
    }
}
