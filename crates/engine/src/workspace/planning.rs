//! The stages of a run, in their order: judge, estimate, decide and report.

use std::borrow::Cow;

use rayon::prelude::*;

use super::estimating::Estimating;
use super::knowledge::Knowledge;
use super::{Choice, Workspace, keeps};
use crate::decide::{Consents, Plan, RowId, Sources, Survey, Terms, Wanted};
use crate::judge::{Context, Examination, Finding, Flags, Roster, Rule, Signs};
use crate::lock::{Allowed, Consent};
use crate::report::{Planned, Report};
use npcstat_core::error::Result;
use npcstat_core::formulas::FightRules;
use npcstat_core::messages::Diagnostics;
use npcstat_core::stats::{Grade, Kind, Row, Stat};
use npcstat_estimate::EstimatedRow;
use npcstat_servers::Claim;
use npcstat_servers::code::Setting;
use npcstat_sources::facts::Accepted;
use npcstat_sources::reconcile::index::Index;
use npcstat_sources::reconcile::{self, Monster, gather, roster};

/// A custom monster is estimated twice. Its findings compare it with the real game's, and its gaps
/// are filled to suit its own values.
struct Estimates {
    rows: Vec<EstimatedRow>,
    as_designed: Vec<(RowId, EstimatedRow)>,
    /// The impossible values that this run's flags accept.
    accepted: Vec<Claim>,
}

/// A server whose values have been judged.
struct Examined<'a> {
    workspace: &'a Workspace,
    survey: &'a Survey,
    examination: &'a Examination,
    /// Whether each row passes the filters.
    picked: Vec<bool>,
}

impl Examined<'_> {
    /// What the rules are judged in, given what each row should hold.
    fn context<'a>(
        &'a self,
        wanted: &'a [Wanted],
        rules: FightRules,
        roster: &'a Roster,
    ) -> Context<'a> {
        Context { survey: self.survey, examination: self.examination, wanted, rules, roster }
    }

    /// Gives a monster what the server says of it that can be believed. An impossible value makes
    /// it doubtful, until the owner accepts its fix. Returns those that the flags accept.
    fn take_evidence(&self, row: RowId, monster: &mut Monster) -> Vec<Claim> {
        monster.is_custom = self.examination.intents[row.0].custom.is_some();
        monster.style_is_reach = self.examination.style_is_reach(self.survey, row);
        let by_flag = self.picked[row.0]
            && self.workspace.flags().accepts(Rule::Contradiction, false, monster.is_custom);
        let (mut accepted, mut staying) = (Vec::new(), Vec::new());
        for (claim, set_aside) in self.examination.impossible(row, monster) {
            let by_cell = monster
                .accepted()
                .any(|(what, _)| what == Accepted::Value(claim.stat, claim.value.plain()));
            if by_flag && !claim.is_in_code {
                accepted.push(claim);
            } else if !by_cell
                && self
                    .survey
                    .consent(claim.record, claim.field, claim.value, Allowed::Replace)
                    .is_none()
            {
                staying.push(set_aside);
            }
        }
        monster.take_servers(&self.examination.evidence(self.survey, row, monster, false), staying);
        accepted
    }

    fn estimate(&self, knowledge: &Knowledge, mut monsters: Vec<Monster>) -> Estimates {
        let customs: Vec<RowId> = self
            .survey
            .all_rows()
            .filter(|row| self.examination.intents[row.0].custom.is_some())
            .collect();
        let mut designs = Vec::new();
        for &row in &customs {
            let mut monster = monsters[row.0].clone();
            let own = self.examination.evidence(self.survey, row, &monster, true);
            monster.make_custom(&own.stats);
            monster.take_servers(&own, Vec::new());
            designs.push(monster);
        }
        let each = monsters.par_iter_mut().enumerate();
        let accepted =
            each.flat_map_iter(|(row, monster)| self.take_evidence(RowId(row), monster)).collect();
        let count = monsters.len();
        monsters.append(&mut designs);
        reconcile::finish(&mut monsters, &knowledge.known);
        let mut rows = knowledge.estimator.estimate_all(monsters, &|_| ());
        let as_designed = customs.into_iter().zip(rows.split_off(count)).collect();
        Estimates { rows, as_designed, accepted }
    }

    /// What a monster asks the server to hold.
    fn want(&self, at: RowId, row: &EstimatedRow) -> Wanted {
        let (workspace, survey, monster) = (self.workspace, self.survey, &row.monster);
        let mut wanted = Wanted::of_estimate(row, workspace.rolls());
        let is_corrected = wanted.is_corrected() || !wanted.accepted.is_empty();
        (wanted.is_picked, wanted.fights) =
            (self.picked[at.0], survey.is_attackable(at) || is_corrected);
        let is_asked_for = |grade| {
            workspace.site.project.grades().contains(&grade)
                || grade == Grade::Doubtful
                    && survey.any_locked(at, monster.row.id, |locked| locked.takes_doubtful)
        };
        wanted.is_looked_at =
            is_corrected || monster.claims.iter().any(|claim| claim.fight.is_some());
        wanted.is_left_out = !wanted.is_looked_at && !wanted.grade.is_some_and(is_asked_for);
        wanted.cached = match workspace.is_named_by_almanac() {
            // Without its cache, we cannot tell which bonuses the server already gets from there.
            true => Stat::bonuses().chain([Stat::AttackSpeed]).collect(),
            false => monster.origins.of_kind(Kind::Cache) - monster.lent,
        };
        for (stats, factor) in &self.examination.scaling.0 {
            wanted.scale(*stats, *factor);
        }
        for style in survey.script(at).into_iter().flat_map(|script| &script.styles) {
            wanted.attack_with(*style, workspace.rolls());
        }
        if workspace.rolls().is_some() {
            wanted.forgo(survey.idle_ratings(at, &wanted.row.stats));
        }
        wanted
    }
}

/// Whether the owner has let a value of this custom monster be replaced, and so given up its design.
fn is_given_up(row: RowId, findings: &[Finding], consents: &Consents) -> bool {
    let own = findings[findings.partition_point(|finding| finding.row < row)..]
        .iter()
        .take_while(|finding| finding.row == row);
    own.filter_map(Finding::wrong)
        .any(|wrong| consents.accepted.contains_key(&(wrong.record, wrong.field)))
}

impl Workspace {
    pub(super) fn flags(&self) -> Flags<'_> {
        Flags { accept: &self.site.project.accept, ignore: &self.site.project.ignore }
    }

    pub(super) fn survey(
        &self,
        sources: Sources,
        index: &Index<'_>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Survey> {
        let has_own_names =
            self.knowledge.as_ref().is_none_or(|knowledge| knowledge.roster.is_own_cache);
        let mut survey = Survey::new(
            self.original.clone(),
            &self.code,
            sources,
            index,
            has_own_names,
            diagnostics,
        )?;
        survey.fields = self.site.project.fields.map(crate::decide::with_derived);
        Ok(survey)
    }

    /// The monsters with their corrections and keeps at hand, and the survey of their records.
    fn monsters(
        &self,
        knowledge: &Knowledge,
        diagnostics: &mut Diagnostics,
    ) -> Result<(Vec<Monster>, Survey)> {
        let mut monsters = gather::choose(
            Cow::Borrowed(&knowledge.monsters),
            &self.corrections,
            knowledge.period,
            diagnostics,
        )?;
        let game = monsters.iter().find_map(|monster| monster.game);
        let index = Index::new(monsters.iter().map(|monster| &monster.row), game);
        let survey =
            self.survey(knowledge.sources(&self.site, self.lock()), &index, diagnostics)?;
        let kept: Vec<_> = self.keeps.iter().map(|keep| keeps::rows_of(keep, &index)).collect();
        for (keep, rows) in self.keeps.iter().zip(kept) {
            for row in rows {
                monsters[row].kept |= keep.stats;
            }
        }
        Ok((monsters, survey))
    }

    fn set_in_code(
        &self,
        knowledge: &Knowledge,
        is_picked: &impl Fn(&Row) -> bool,
    ) -> Vec<(Row, Setting)> {
        let mut all = Vec::new();
        for row in knowledge
            .monsters
            .iter()
            .map(|monster| &monster.row)
            .filter(|row| self.code.file_count > 0 && is_picked(row))
        {
            let identity = || Row { stats: Default::default(), ..row.clone() };
            all.extend(self.code.settings(row).into_iter().map(|setting| (identity(), setting)));
        }
        all
    }

    /// A report of a plan, with its notes.
    pub(super) fn report(&self, plan: Plan, diagnostics: &mut Diagnostics) -> Report {
        let mut report = Report { rules: self.fight_rules(), ..Report::default() };
        if !plan.is_undo() {
            report.notes.extend(
                self.draft_note().into_iter().chain(self.without_rolls()).chain(self.unread()),
            );
            report.notes.extend(
                self.faulty.iter().map(|path| {
                    format!("nothing can be written until {} is mended", path.display())
                }),
            );
        }
        report.planned = Some(Planned {
            plan,
            intents: Vec::new(),
            in_play: Vec::new(),
            rolls: self.rolls(),
            is_outdated: self.is_outdated,
            shows_health: self.original.tree.shows_health(),
        });
        report.explain(diagnostics);
        report
    }

    /// What `sync` would do. Without a server, that is only the estimates.
    pub fn plan(&self, choice: Choice<'_>, diagnostics: &mut Diagnostics) -> Result<Report> {
        let (knowledge, rules) = (self.knowledge()?, self.fight_rules());
        if !self.site.has_server() {
            return self.estimate(
                Cow::Borrowed(&knowledge.monsters),
                Estimating { choice, ..Default::default() },
                diagnostics,
            );
        }
        let choice =
            Choice { only_spawned: choice.only_spawned || self.site.project.spawned, ..choice };
        let (is_picked, (monsters, survey)) =
            (self.chooser(choice)?, self.monsters(knowledge, diagnostics)?);

        let trusted: Vec<Cow<'_, Monster>> = monsters.par_iter().map(Monster::as_settled).collect();
        let picked = trusted.iter().map(|monster| is_picked(&monster.row)).collect();
        let examination = Examination::new(
            &survey,
            trusted,
            &Signs { period: knowledge.period, rolls: rules.rolls },
        );
        let judged =
            Examined { workspace: self, survey: &survey, examination: &examination, picked };

        let Estimates { mut rows, as_designed, accepted } = judged.estimate(knowledge, monsters);
        let mut wanted: Vec<Wanted> =
            rows.par_iter().enumerate().map(|(at, row)| judged.want(RowId(at), row)).collect();

        let context = judged.context(&wanted, rules, &knowledge.roster);
        let findings = context.findings();
        let mut consents = context.consents(&findings, self.flags());
        consents.keeps = self.keeps.clone();
        consents.takes_doubtful = self.site.project.grades().contains(&Grade::Doubtful);
        for Claim { record, field, value, .. } in accepted {
            let field = survey.tree().field(record, field).name.clone();
            let consent =
                Consent { field, was: value.plain(), to: Allowed::Replace, asked_in: None };
            consents.given.entry(record).or_default().push(consent);
        }
        for (at, row) in
            as_designed.into_iter().filter(|(at, _)| !is_given_up(*at, &findings, &consents))
        {
            // Its values are odd on purpose, so they do not make it doubtful.
            wanted[at.0] = judged.want(at, &row);
            wanted[at.0].is_left_out = false;
            rows[at.0] = row;
        }
        let context = judged.context(&wanted, rules, &knowledge.roster);
        consents.withheld = context.withheld_fills(&consents);
        consents.takes_gaps = self.flags().accepts(Rule::Gap, false, false);
        let set_in_code =
            if survey.shares_ids { self.set_in_code(knowledge, &is_picked) } else { Vec::new() };
        let plan = Plan::new(
            survey,
            wanted,
            &mut rows,
            &Terms { consents: &consents, rules, is_whole: choice.is_whole() },
        )?;

        let in_play =
            plan.wanted.iter().map(|wanted| knowledge.roster.is_in_play(wanted.row.id)).collect();
        let mut report = Report { rows, set_in_code, ..self.report(plan, diagnostics) };
        report.notes.extend(examination.scaling.note());
        report.caveats =
            examination.scaling.note().into_iter().chain(self.caveats(&report.rows)).collect();
        if let Some(planned) = &mut report.planned {
            (planned.intents, planned.in_play) = (examination.intents, in_play);
        }
        report.add_findings(findings, self.flags());
        report.add_gaps(self.flags(), false);
        report.notes.extend(report.notes_on_tuning());
        report.notes.extend(report.out_of_reach_of_ratings());
        report.notes.extend(self.place_of_rolls());
        report.caveats.extend(report.unchecked_fighters());
        if report
            .rows
            .iter()
            .any(|row| row.monster.claims.iter().any(|claim| claim.fight.is_some()))
        {
            report.notes.extend(self.unmeasured_fight());
        }
        if let Some(selects) = choice.selects {
            diagnostics.narrow(report.chosen().map(|row| report.row(row)), selects);
        }
        Ok(report)
    }

    /// As [`Self::plan`], with the gaps that it fills among the findings.
    pub fn audit(&self, choice: Choice<'_>, diagnostics: &mut Diagnostics) -> Result<Report> {
        let mut report = self.plan(choice, diagnostics)?;
        report.add_gaps(self.flags(), true);
        Ok(report)
    }

    /// The plan that takes back what we wrote.
    pub fn undo(&self, choice: Choice<'_>, diagnostics: &mut Diagnostics) -> Result<Report> {
        let (tree, is_picked) = (&self.original.ledger.tree, self.chooser(choice)?);
        // A record that names no monster is known by the cache, if one has been read.
        let cached = self.knowledge.iter().flat_map(|knowledge| &knowledge.monsters);
        let cached = cached.map(|monster| Monster::of_row(monster.row.clone())).collect();
        let monsters =
            roster::beside_server(cached, tree.records.iter().map(|record| &record.identity));
        let index = Index::new(monsters.iter().map(|monster| &monster.row), tree.server().game());
        let survey = self.survey(Sources::default(), &index, &mut Diagnostics::default())?;
        let wanted = index
            .rows
            .iter()
            .map(|row| Wanted::of_identity((*row).clone(), is_picked(row)))
            .collect();
        Ok(self.report(Plan::undo(survey, wanted, choice.is_whole())?, diagnostics))
    }
}
