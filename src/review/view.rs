//! The monsters as the page lists them. Every number comes from the plan.

use std::collections::HashMap;
use std::io;

use rayon::prelude::*;
use serde_json::{Value as Json, json};

use crate::output::findings;
use crate::pages;
use npcstat_core::formulas::{Rolls, Who};
use npcstat_core::stats::Grade;
use npcstat_core::stats::{Kind, Row, Stat, Stats};
use npcstat_engine::findings::Finding;
use npcstat_engine::plan::{Addition, RowId};
use npcstat_engine::workspace::{Planned, Workspace};
use npcstat_estimate::EstimatedRow;
use npcstat_tables::value_json;
use serde::{Deserialize, Serialize};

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
    pub(super) who: Who,
}

/// How far the fix of a finding can be taken on trust.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Certainty {
    /// Nobody chose the value, and its fix is no guess.
    Safe,
    /// Its fix is no guess, but somebody may have chosen the value.
    Sure,
    Guess,
    Custom,
    /// Only an edit of the code can fix it.
    Code,
}

/// A number with one decimal.
pub(super) fn rounded(number: f64) -> f64 {
    (10.0 * number).round() / 10.0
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
            who: Who::Usual,
            additions: planned.map(Planned::additions).unwrap_or_default(),
        }
    }

    pub(super) fn findings(&self, row: RowId) -> &[(&'a Finding, bool)] {
        self.findings.get(&row).map_or(&[], Vec::as_slice)
    }

    pub(super) fn certainty(&self, finding: &Finding) -> Certainty {
        let is_guess = finding
            .wrong()
            .map_or(self.rows[finding.row.0].grade() != Grade::Exact, findings::is_guess);
        match finding {
            _ if self.planned.is_some_and(|planned| planned.setting(finding).is_some()) => {
                Certainty::Code
            }
            Finding { is_custom: true, .. } => Certainty::Custom,
            Finding { is_safe: true, .. } => Certainty::Safe,
            _ if is_guess => Certainty::Guess,
            _ => Certainty::Sure,
        }
    }

    /// The findings that the plan leaves as they are.
    pub(super) fn open_findings(
        &self,
        row: RowId,
    ) -> impl Iterator<Item = (&'a Finding, Certainty)> {
        self.findings(row)
            .iter()
            .filter(|(_, is_fixed)| !is_fixed)
            .map(|(finding, _)| (*finding, self.certainty(finding)))
    }

    /// What a monster's fight reads, now and after the plan.
    pub(super) fn in_fight(&self, row: RowId) -> [Stats; 2] {
        match self.planned {
            Some(planned) => planned.in_fight(row, self.additions(row)),
            None => [0, 1].map(|_| self.rows[row.0].stats()),
        }
    }

    pub(super) fn rolls(&self) -> Option<Rolls> {
        self.planned?.rolls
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

    fn entry(&self, id: RowId, before: &Stats, after: &Stats) -> Json {
        let (row, mut open) = (&self.rows[id.0], Vec::new());
        for (finding, kind) in self.open_findings(id) {
            if !open.contains(&(finding.rule.name(), kind)) {
                open.push((finding.rule.name(), kind));
            }
        }
        let is_guess = |stat| match self.planned {
            Some(planned) => planned.plan.wanted[id.0].kind(stat).is_uncertain(),
            None => row.guessed().contains(stat),
        };
        let effect =
            self.open_findings(id).map(|(finding, _)| finding.effect).max_by(f64::total_cmp);
        let level = row.monster.row.combat_level();
        let player = self.who.against(level.unwrap_or(1));
        let [now, then] =
            self.in_fight(id).map(|stats| player.fight(&stats, self.rolls()).seconds_to_kill);
        json!({
            "name": row.monster.row.name,
            "level": level,
            "grade": row.grade().name(),
            "doubt": row.doubt().map_or(0.0, |doubt| (100.0 * doubt.factor).round()),
            "open": open,
            "effect": effect.map(rounded),
            "inPlay": self.planned.and_then(|planned| planned.is_in_play(id)),
            "isCustom": self.planned.is_some_and(|planned| planned.custom(id).is_some()),
            "isDecided": self.is_decided(id),
            "isChanged": self.planned.is_some() && before != after,
            "before": FIELDS.map(|stat| shown(before, stat)),
            "after": FIELDS.map(|stat| shown(after, stat)),
            "guessed": FIELDS.map(|stat| u8::from(is_guess(stat) && before.value(stat) != after.value(stat))),
            "seconds": ([now, then, player.usual_kill_time(level.unwrap_or(1))].map(rounded)),
        })
    }

    fn is_decided(&self, row: RowId) -> bool {
        let mut corrections = self.rows[row.0]
            .monster
            .claims
            .iter()
            .filter(|claim| claim.origin.kind == Kind::Correction);
        corrections.any(|claim| !(claim.spoken_of().is_empty() && claim.accepted.is_empty()))
    }

    /// The chosen monsters, with identical NPCs as one.
    pub(super) fn entries(&self) -> Vec<(Json, Vec<RowId>)> {
        let likeness = |at: usize| {
            let (id, row) = (RowId(at), &self.rows[at]);
            self.planned.is_none_or(|planned| planned.plan.wanted[at].is_chosen).then_some(())?;
            let findings: Vec<_> = self
                .findings(id)
                .iter()
                .map(|(finding, is_fixed)| {
                    (*is_fixed, finding.wrong().map(|wrong| (wrong.stat, wrong.expected)))
                })
                .collect();
            let standing = self.planned.map(|planned| {
                (planned.is_in_play(id), planned.custom(id), planned.plan.survey.settings(id).len())
            });
            let identity = (
                &row.monster.row.name,
                row.monster.row.combat_level(),
                row.grade().name(),
                self.is_decided(id),
            );
            Some((id, (identity, standing, findings, self.before_and_after(id))))
        };
        let mut by_likeness: HashMap<_, Vec<RowId>> = HashMap::new();
        for (row, likeness) in
            (0..self.rows.len()).into_par_iter().filter_map(likeness).collect::<Vec<_>>()
        {
            by_likeness.entry(likeness).or_default().push(row);
        }
        let mut alike: Vec<_> = by_likeness.into_iter().collect();
        alike.sort_by_key(|(_, rows)| rows[0]);
        let entry = |((.., (before, after)), rows): ((_, _, _, (Stats, Stats)), Vec<RowId>)| {
            let mut entry = self.entry(rows[0], &before, &after);
            entry["keys"] = rows.iter().map(|row| key_of(&self.rows[row.0].monster.row)).collect();
            (entry, rows)
        };
        alike.into_par_iter().map(entry).collect()
    }

    /// What the plan changes, for each monster. Those that the user decided about come first.
    pub(super) fn changes(&self) -> Vec<Json> {
        let mut changes = Vec::new();
        for (entry, rows) in
            self.entries().into_iter().filter(|(entry, _)| entry["isChanged"] == true)
        {
            let (before, after) = self.before_and_after(rows[0]);
            let changed = (before.keys() | after.keys())
                .iter()
                .filter(|stat| shown(&before, *stat) != shown(&after, *stat));
            let values: Vec<_> = changed
                .map(|stat| (stat.column(), shown(&before, stat), shown(&after, stat)))
                .collect();
            changes.push(json!({ "name": entry["name"], "keys": entry["keys"], "isDecided": entry["isDecided"], "values": values }));
        }
        changes.sort_by_key(|change| change["isDecided"] != true);
        changes
    }

    /// What the page says at its top.
    pub(super) fn heading(&self) -> Json {
        let Some(planned) = self.planned else { return Json::Null };
        json!({ "outlook": planned.outlook(), "values": planned.plan.value_count(), "notes": planned.plan.notes })
    }

    /// The report, opened on the plot of this player's kill times.
    pub fn write_balance(self, who: Who, title: &str, out: &mut dyn io::Write) -> io::Result<()> {
        Self { who, ..self }.write_page(title, true, out)
    }

    /// The page with all its data inside, which can be read and not edited.
    pub fn write_report(&self, title: &str, out: &mut dyn io::Write) -> io::Result<()> {
        self.write_page(title, false, out)
    }

    fn write_page(&self, title: &str, is_balance: bool, out: &mut dyn io::Write) -> io::Result<()> {
        let with_detail = |(mut entry, rows): (Json, Vec<RowId>)| {
            entry["detail"] = self.detail(&rows);
            entry
        };
        let monsters: Json =
            self.entries().into_par_iter().map(with_detail).collect::<Vec<_>>().into();
        let (fields, heading) = (FIELDS.map(Stat::column), self.heading());
        pages::write_review(
            &json!({ "title": title, "isLive": false, "isBalance": is_balance, "fields": fields, "heading": heading, "packed": pages::pack(monsters) }),
            out,
        )
    }
}
