//! The monsters as the page lists them. Every number comes from the report.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::Path;

use rayon::prelude::*;

use crate::pages;
use crate::pages::data::{self, ChangedMonster, Heading, Monster, ReviewPage, Shown};
use npcstat_core::formulas::Who;
use npcstat_core::stats::{Kind, Row, Stat, Stats};
use npcstat_engine::report::{
    FindingReport, MonsterReport, Outlook, Report, RowId, Standing, When,
};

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
    pub(super) report: &'a Report,
    /// A page may be passed on, so it names no folder above this one.
    pub(super) root: &'a Path,
    findings: HashMap<RowId, &'a [FindingReport]>,
    pub(super) who: Who,
    standings: std::sync::OnceLock<Vec<Standing>>,
}

/// A number with one decimal.
pub(super) fn rounded(number: f64) -> f64 {
    (10.0 * number).round() / 10.0
}

/// What the page calls a monster. It stays the same from one plan to the next.
fn key_of(row: &Row) -> String {
    match row.id {
        Some(id) => id.to_string(),
        None => format!(
            "{}@{}",
            row.name.as_deref().unwrap_or_default(),
            row.combat_level().unwrap_or(0)
        ),
    }
}

pub(super) fn shown(stats: &Stats, stat: Stat) -> Option<Shown> {
    stats.value(stat).map(|value| value.plain().into())
}

/// A page without monsters.
pub(super) fn page(title: &str) -> ReviewPage {
    let fields = FIELDS.map(|stat| stat.column().into()).into();
    ReviewPage {
        title: title.into(),
        is_live: false,
        is_balance: false,
        file: String::new(),
        fields,
        heading: None,
        packed: Vec::new(),
    }
}

impl<'a> View<'a> {
    pub fn new(report: &'a Report, root: &'a Path) -> Self {
        Self {
            report,
            root,
            findings: report.findings_by_row(),
            who: Who::Usual,
            standings: Default::default(),
        }
    }

    pub(super) fn findings(&self, row: RowId) -> &'a [FindingReport] {
        self.findings.get(&row).copied().unwrap_or_default()
    }

    fn standings(&self) -> &[Standing] {
        self.standings.get_or_init(|| self.report.standings())
    }

    fn is_left(&self, row: RowId) -> bool {
        let standings = self.standings();
        standings
            .binary_search_by_key(&row, |own| own.row)
            .is_ok_and(|at| !standings[at].is_right_after)
    }

    /// The findings that the plan leaves as they are.
    pub(super) fn open_findings(
        &self,
        row: RowId,
    ) -> impl Iterator<Item = &'a FindingReport> + use<'a> {
        self.findings(row).iter().filter(|finding| !finding.is_fixed())
    }

    pub(super) fn before_and_after(&self, row: RowId) -> [MonsterReport; 2] {
        [When::Now, When::After].map(|when| self.report.monster(row, when))
    }

    /// The stats that the plan changes.
    pub(super) fn changed_stats(&self, row: RowId) -> npcstat_core::stats::StatSet {
        let [before, after] = self.before_and_after(row).map(|own| own.held);
        (before.keys() | after.keys())
            .iter()
            .filter(|stat| before.value(*stat) != after.value(*stat))
            .collect()
    }

    pub(super) fn keys(&self, rows: &[RowId]) -> Vec<String> {
        rows.iter().map(|row| key_of(self.report.row(*row))).collect()
    }

    /// The rows of these keys, in the order of the rows.
    pub(super) fn find(&self, keys: &[String]) -> Vec<RowId> {
        let keys: HashSet<&String> = keys.iter().collect();
        (0..self.report.rows.len())
            .map(RowId)
            .filter(|row| keys.contains(&key_of(self.report.row(*row))))
            .collect()
    }

    fn entry(&self, rows: &[RowId], [before, after]: &[MonsterReport; 2]) -> Monster {
        let (id, report, mut open) = (rows[0], self.report, Vec::new());
        for finding in self.open_findings(id) {
            let own = (finding.rule.name().into(), data::Kind(finding.fix));
            if !open.contains(&own) {
                open.push(own);
            }
        }
        let (row, uncertain) = (&report.rows[id.0], report.uncertain(id));
        let level = row.monster.row.combat_level();
        let player = self.who.against(level.unwrap_or(1));
        let [now, then] =
            [before, after].map(|own| player.fight(&own.in_fight, report.rules).seconds_to_kill);
        Monster {
            keys: self.keys(rows),
            name: row.monster.row.name.clone(),
            level,
            grade: row.grade().name().into(),
            doubt: row.doubt().map_or(0.0, |doubt| (100.0 * doubt.factor).round()),
            open,
            effect: self
                .open_findings(id)
                .map(|finding| finding.effect)
                .max_by(f64::total_cmp)
                .map(rounded),
            in_play: report.is_in_play(id),
            is_left: self.is_left(id),
            is_custom: report.custom(id).is_some(),
            is_decided: self.is_decided(id),
            is_changed: report.has_server() && before.held != after.held,
            before: FIELDS.map(|stat| shown(&before.held, stat)).into(),
            after: FIELDS.map(|stat| shown(&after.held, stat)).into(),
            guessed: FIELDS
                .map(|stat| {
                    uncertain.contains(stat) && before.held.value(stat) != after.held.value(stat)
                })
                .into(),
            seconds: [now, then, player.usual_kill_time(level.unwrap_or(1))].map(rounded),
            detail: None,
        }
    }

    fn is_decided(&self, row: RowId) -> bool {
        let mut corrections = self.report.rows[row.0]
            .monster
            .claims
            .iter()
            .filter(|claim| claim.origin.kind == Kind::Correction);
        corrections.any(|claim| !(claim.spoken_of().is_empty() && claim.accepted.is_empty()))
    }

    /// The chosen monsters, with identical NPCs as one.
    pub(super) fn entries(&self) -> Vec<(Monster, Vec<RowId>)> {
        let report = self.report;
        // Worked out inside the parallel loop below, they would wait for threads that wait for them.
        self.standings();
        let likeness = |id: RowId| {
            let of_finding = |own: &FindingReport| {
                (own.is_fixed(), own.fix, own.wrong().map(|wrong| (wrong.stat, wrong.expected)))
            };
            let findings: Vec<_> = self.findings(id).iter().map(of_finding).collect();
            let standing = (
                report.is_in_play(id),
                report.custom(id),
                report.server_notes(id).len(),
                self.is_decided(id),
                self.is_left(id),
            );
            let identity =
                (&report.row(id).name, report.row(id).combat_level(), report.rows[id.0].grade());
            (id, (identity, standing, findings, self.before_and_after(id)))
        };
        let (rows, mut by_likeness) =
            (report.chosen().collect::<Vec<_>>(), HashMap::<_, Vec<RowId>>::new());
        for (row, likeness) in rows.into_par_iter().map(likeness).collect::<Vec<_>>() {
            by_likeness.entry(likeness).or_default().push(row);
        }
        let mut alike: Vec<_> = by_likeness.into_iter().collect();
        alike.sort_by_key(|(_, rows)| rows[0]);
        alike
            .into_par_iter()
            .map(|((.., values), rows)| (self.entry(&rows, &values), rows))
            .collect()
    }

    /// What the plan changes, for each monster. Those that the user decided about come first.
    pub(super) fn changes(&self) -> Vec<ChangedMonster> {
        let mut changes = Vec::new();
        for (Monster { keys, name, is_decided, .. }, rows) in
            self.entries().into_iter().filter(|(entry, _)| entry.is_changed)
        {
            let [before, after] = self.before_and_after(rows[0]).map(|own| own.held);
            let each = (before.keys() | after.keys())
                .iter()
                .map(|stat| (stat.column().into(), shown(&before, stat), shown(&after, stat)));
            changes.push(ChangedMonster {
                keys,
                name,
                is_decided,
                values: each.filter(|(_, old, new)| old != new).collect(),
            });
        }
        changes.sort_by_key(|change| !change.is_decided);
        changes
    }

    /// What the page says at its top.
    pub(super) fn heading(&self) -> Option<Heading> {
        let (report, outlook, in_play) =
            (self.report, Outlook::of(self.standings().iter()), Outlook::in_play(self.standings()));
        let counted = in_play.unwrap_or(outlook);
        report.has_server().then(|| Heading {
            monsters: outlook.monsters,
            right_now: outlook.right_now,
            right_after: outlook.right_after,
            left: counted.monsters - counted.right_after,
            knows_play: in_play.is_some(),
            values: report.value_count(),
            notes: report.notes.clone(),
        })
    }

    /// The report, opened on the plot of this player's kill times.
    pub fn write_balance(self, who: Who, title: &str, out: &mut dyn io::Write) -> io::Result<()> {
        Self { who, ..self }.write_page(ReviewPage { is_balance: true, ..page(title) }, out)
    }

    /// The page with all its data inside, which can be read and not edited.
    pub fn write_report(&self, title: &str, out: &mut dyn io::Write) -> io::Result<()> {
        self.write_page(page(title), out)
    }

    fn write_page(&self, page: ReviewPage, out: &mut dyn io::Write) -> io::Result<()> {
        let with_detail = |(entry, rows): (Monster, Vec<RowId>)| {
            serde_json::json!(Monster { detail: Some(self.detail(&rows)), ..entry })
        };
        let monsters: Vec<_> = self.entries().into_par_iter().map(with_detail).collect();
        pages::write_review(
            &ReviewPage { heading: self.heading(), packed: pages::pack(monsters.into()), ..page },
            out,
        )
    }
}
