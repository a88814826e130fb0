//! From a workspace to a plan: survey, examine, estimate, find, and decide.

use std::borrow::Cow;

use rayon::prelude::*;

use super::knowledge::Knowledge;
use super::{Choice, Planned, Workspace, keeps};
use crate::findings::{self, Accept, Context, Examination, Finding, Rule, Signs};
use crate::plan::{Consents, IdsFrom, Plan, RowId, Sources, Survey, Wanted};
use npcstat_core::error::Result;
use npcstat_core::report::Report;
use npcstat_core::stats::Row;
use npcstat_core::stats::{Kind, Stat, StatSet};
use npcstat_estimate::EstimatedRow;
use npcstat_sources::reconcile::index::Index;
use npcstat_sources::reconcile::{self, Monster, corrections, gather};

/// A custom monster is estimated twice. Its findings compare it with the real game's, and its gaps
/// are filled to suit its own values.
struct Estimates {
    rows: Vec<EstimatedRow>,
    as_designed: Vec<(RowId, EstimatedRow)>,
}

impl Workspace {
    /// The monsters with their corrections at hand, and the survey of their records.
    fn survey(
        &self,
        knowledge: &Knowledge,
        sources: &Sources,
        report: &mut Report,
    ) -> Result<(Vec<Monster>, Survey)> {
        let mut monsters = gather::choose(&knowledge.monsters, &self.corrections, report)?;
        monsters.shrink_to_fit();
        let game = monsters.iter().find_map(|monster| monster.game);
        let index = Index::new(monsters.iter().map(|monster| &monster.row), game);
        let mut survey = Survey::new(self.ledger.clone(), &index, IdsFrom::Cache, report)?;
        let kept: Vec<_> = self.keeps.iter().map(|keep| keeps::rows_of(keep, &index)).collect();
        for (keep, rows) in self.keeps.iter().zip(kept) {
            for row in rows {
                monsters[row].kept |= keep.stats;
            }
        }
        let spoken_of: Vec<StatSet> = monsters.iter().map(corrections::spoken_of).collect();
        survey.note_corrections(&spoken_of, sources);
        Ok((monsters, survey))
    }

    /// Takes in what the server says that can be believed, and estimates the rest.
    fn estimate(
        &self,
        knowledge: &Knowledge,
        survey: &Survey,
        examination: &Examination,
        mut monsters: Vec<Monster>,
    ) -> Estimates {
        let project = &self.site.project;
        let is_accepted = |rule| {
            !project.ignore.contains(&rule)
                && project
                    .accept
                    .iter()
                    .any(|word| [Accept::All, Accept::Rule(rule)].contains(word))
        };
        let stays_custom = |row: &RowId| {
            let is_given_up = project.accept.contains(&Accept::Custom)
                || monsters[row.0].accepted().next().is_some()
                || examination.has_replaced_values(*row);
            examination.intents[row.0].custom.is_some() && !is_given_up
        };
        let customs: Vec<RowId> = survey.all_rows().filter(stays_custom).collect();
        let mut designs = Vec::new();
        for &row in &customs {
            let mut monster = monsters[row.0].clone();
            let own = examination.evidence(survey, row, &monster, true);
            monster.make_custom(&own.stats);
            monster.take_servers(&own, Vec::new());
            designs.push(monster);
        }
        monsters.par_iter_mut().enumerate().for_each(|(row, monster)| {
            let impossible = examination.impossible(RowId(row), monster, is_accepted);
            monster.take_servers(
                &examination.evidence(survey, RowId(row), monster, false),
                impossible,
            );
            monster.is_custom = examination.intents[row].custom.is_some();
        });
        let count = monsters.len();
        monsters.append(&mut designs);
        reconcile::finish(&mut monsters, &knowledge.known);
        let mut rows = knowledge.estimator.estimate_all(monsters, &|_| ());
        let as_designed = customs.into_iter().zip(rows.split_off(count)).collect();
        Estimates { rows, as_designed }
    }

    /// What a row asks the server to hold. `is_picked` says whether it passes the filters.
    fn want(
        &self,
        row: &EstimatedRow,
        is_picked: bool,
        fights: bool,
        examination: &Examination,
    ) -> Wanted {
        let mut wanted = Wanted::of_estimate(row, self.rolls());
        let is_corrected = wanted.is_corrected() || !wanted.accepted.is_empty();
        // Only fighters get stats, unless the user insists.
        wanted.is_chosen = is_picked && (fights || is_corrected);
        wanted.is_left_out = !is_corrected && !self.site.project.grades().contains(&row.grade());
        let lent = row.monster.lent;
        wanted.cached = match self.is_named_by_almanac() {
            // Without its cache, we cannot tell which bonuses the server already gets from there.
            true => Stat::bonuses().chain([Stat::AttackSpeed]).collect(),
            false => row.monster.origins.of_kind(Kind::Cache) - lent,
        };
        for (stats, factor) in &examination.scaling.0 {
            wanted.scale(*stats, *factor);
        }
        wanted
    }

    /// What `sync` would do.
    pub fn plan(&self, choice: Choice<'_>, report: &mut Report) -> Result<Planned> {
        let (knowledge, project, rolls) = (self.knowledge()?, &self.site.project, self.rolls());
        let sources = knowledge.sources(&self.site, self.lock());
        let (monsters, survey) = self.survey(knowledge, &sources, report)?;
        let signs = Signs { period: knowledge.period, rolls };
        let trusted: Vec<Cow<'_, Monster>> = monsters.par_iter().map(Monster::as_settled).collect();
        let examination = Examination::new(&survey, trusted, &signs);
        let Estimates { mut rows, as_designed } =
            self.estimate(knowledge, &survey, &examination, monsters);

        let is_picked = self.chooser(choice)?;
        let want = |at: RowId, row: &EstimatedRow| {
            let mut wanted =
                self.want(row, is_picked(&row.monster.row), survey.is_attackable(at), &examination);
            for style in survey.script(at).into_iter().flat_map(|script| &script.styles) {
                wanted.attack_with(*style, rolls);
            }
            wanted
        };
        let mut wanted: Vec<Wanted> =
            rows.par_iter().enumerate().map(|(at, row)| want(RowId(at), row)).collect();
        let context = Context {
            survey: &survey,
            examination: &examination,
            wanted: &wanted,
            rolls,
            roster: &knowledge.roster,
        };
        let mut findings = context.findings();
        // A correction is consent to a record of its own, whichever rules are ignored.
        let is_heard = |finding: &Finding| !project.ignore.contains(&finding.rule);
        findings.retain(|finding| {
            is_heard(finding)
                || finding.rule == Rule::Missing && wanted[finding.row.0].is_corrected()
        });
        let consents = Consents {
            keeps: self.keeps.clone(),
            ..findings::consents(&context, &findings, &project.accept)
        };
        findings.retain(is_heard);
        for (at, row) in as_designed {
            // Its values are odd on purpose, so they do not make it doubtful.
            wanted[at.0] = want(at, &row);
            wanted[at.0].is_left_out = false;
            rows[at.0] = row;
        }

        let each =
            rows.par_iter_mut().zip(&mut wanted).enumerate().filter(|(_, (row, wanted))| {
                wanted.is_chosen && crate::tuning::is_tuned(&row.monster)
            });
        let outcomes: Vec<Result<()>> = each
            .map(|(at, (row, wanted))| self.tune(&survey, RowId(at), row, wanted, &consents))
            .collect();
        outcomes.into_iter().collect::<Result<()>>()?;
        findings.retain(|finding| {
            finding.wrong().is_none_or(|wrong| {
                !wanted[finding.row.0].tuned.contains(wrong.stat)
                    || survey.setting(finding.row, wrong.stat).is_some()
            })
        });

        let mut plan = Plan::new(survey, wanted, consents, &sources, report);
        plan.notes.extend(examination.scaling.note());
        self.add_notes(&mut plan, report);
        if let Some(selects) = choice.selects {
            report.narrow(
                plan.wanted.iter().filter(|row| row.is_chosen).map(|wanted| &wanted.row),
                selects,
            );
        }
        let mut set_in_code = Vec::new();
        for row in knowledge
            .monsters
            .iter()
            .map(|monster| &monster.row)
            .filter(|_| self.code().file_count > 0)
        {
            let settings = self
                .code()
                .settings(row)
                .into_iter()
                .filter(|_| plan.survey.shares_ids && is_picked(row));
            set_in_code.extend(
                settings.map(|setting| (Row { stats: Default::default(), ..row.clone() }, setting)),
            );
        }
        let in_play =
            plan.wanted.iter().map(|wanted| knowledge.roster.is_in_play(wanted.row.id)).collect();
        Ok(Planned {
            rows,
            findings,
            plan,
            intents: examination.intents,
            in_play,
            scaling: examination.scaling,
            rolls,
            set_in_code,
        })
    }
}
