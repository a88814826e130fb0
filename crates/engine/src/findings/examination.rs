//! Doubting a server's values, before anything is estimated from them.

use std::borrow::Cow;

use rayon::prelude::*;

use super::case::{Case, Judged};
use super::{Intent, Scaling, Signs, custom};
use super::{Rule, contradiction, differs, filler, missing, unit};
use crate::plan::{Claim, RowId, Survey};
use npcstat_core::stats::{Stat, Stats};
use npcstat_servers::servers::RecordId;
use npcstat_sources::facts::{Accepted, Fact, SetAside};
use npcstat_sources::reconcile::{Monster, plausibility};

pub struct Examination {
    /// One for each row, in the same order.
    claims: Vec<Vec<Judged>>,
    /// For a row whose record suits another monster better, that record.
    crowded_out: Vec<Option<RecordId>>,
    /// One for each row, in the same order.
    pub intents: Vec<Intent>,
    pub scaling: Scaling,
}

fn cases<'a>(survey: &Survey, trusted: Vec<Cow<'a, Monster>>) -> Vec<Case<'a>> {
    let case = |(row, trusted): (usize, Cow<'a, Monster>)| {
        let judged = |claim: Claim| Judged {
            claim,
            value: claim.value,
            is_in_other_unit: false,
            is_ignored: false,
            doubt: None,
            looks_off_scale: false,
        };
        Case {
            trusted,
            claims: survey.claims(RowId(row)).into_iter().map(judged).collect(),
            is_fighter: survey.is_attackable(RowId(row)),
            intent: Intent::default(),
        }
    };
    trusted.into_par_iter().enumerate().map(case).collect()
}

impl Examination {
    /// `trusted` has each row's monster as all sources but the server make it.
    pub fn new(survey: &Survey, trusted: Vec<Cow<'_, Monster>>, signs: &Signs) -> Self {
        let mut cases = cases(survey, trusted);
        let scaling = Scaling::take_out(survey, &mut cases);
        unit::convert(survey, &mut cases);
        cases.par_iter_mut().for_each(|case| differs::doubt(survey, case));
        filler::doubt(survey, &mut cases);
        cases.par_iter_mut().for_each(|case| contradiction::doubt(survey, case));
        let crowded_out = missing::crowded_out(survey, &cases);
        custom::judge(survey, signs, &mut cases);
        // Values that do not suit a monster say nothing of it if they were written for another.
        for (case, _) in cases.iter_mut().zip(&crowded_out).filter(|(_, shared)| shared.is_some()) {
            case.intent.custom = None;
        }
        Self { scaling, ..Self::of(cases, crowded_out) }
    }

    fn of(cases: Vec<Case<'_>>, crowded_out: Vec<Option<RecordId>>) -> Self {
        let (claims, intents) = cases.into_iter().map(|case| (case.claims, case.intent)).unzip();
        Self { claims, crowded_out, intents, scaling: Scaling::default() }
    }

    /// For a table that is exported as it is, only the units matter.
    pub fn of_units(survey: &Survey, trusted: Vec<Cow<'_, Monster>>) -> Self {
        let mut cases = cases(survey, trusted);
        unit::convert(survey, &mut cases);
        let crowded_out = vec![None; cases.len()];
        Self::of(cases, crowded_out)
    }

    /// Whether any of a monster's own values has been replaced with consent.
    pub fn has_replaced_values(&self, row: RowId) -> bool {
        self.claims(row).iter().any(|one| one.claim.is_replaced)
    }

    pub(super) fn claims(&self, row: RowId) -> &[Judged] {
        &self.claims[row.0]
    }

    pub(super) fn crowded_out(&self, row: RowId) -> Option<RecordId> {
        self.crowded_out[row.0]
    }

    /// What the server says of a monster that can be believed. Of a design, that is all but filler.
    pub fn evidence(
        &self,
        survey: &Survey,
        row: RowId,
        monster: &Monster,
        is_design: bool,
    ) -> Fact {
        let judged = self.claims(row);
        // Where some of a shared record's values are not this monster's, the rest are not either.
        let is_foreign = |one: &Judged| {
            Some(one.claim.record) == self.crowded_out(row) && one.claim.stat != Stat::Style
        };
        let has_foreign_doubts = judged.iter().any(|one| is_foreign(one) && one.doubt.is_some());
        let mut claims = Vec::new();
        for one in judged.iter().filter(|one| {
            // The highest hit of a script may be a special attack, which says nothing of its levels.
            let is_believed = !(one.claim.is_in_code && one.claim.stat.is_hit())
                && one.doubt.is_none_or(|rule| is_design && rule != Rule::Filler);
            is_believed && !one.is_ignored && !one.claim.is_replaced && !one.claim.stat.is_rating()
        }) {
            if !(survey.ledger.is_placeholder(&one.claim) || has_foreign_doubts && is_foreign(one))
            {
                claims.push(Claim { value: one.value, ..one.claim });
            }
        }
        let mut fact =
            survey.ledger.fact_of(&Fact { game: monster.game, ..Fact::default() }, &claims);
        if let Some(first) = claims.first() {
            fact.place = survey.tree()[first.record].identity.place.clone();
        }
        fact
    }

    /// The values that cannot be right for a monster at all, and that will stay in the files. They
    /// make it doubtful, so that it waits for a person.
    pub fn impossible(
        &self,
        row: RowId,
        monster: &Monster,
        is_accepted: impl Fn(Rule) -> bool,
    ) -> Vec<SetAside> {
        let mut claim = Stats::default();
        for one in self.claims(row).iter().filter(|one| one.claim.is_used && !one.claim.is_replaced)
        {
            if one.doubt == Some(Rule::Contradiction)
                && !is_accepted(Rule::Contradiction)
                && monster.accepted().all(|(what, _)| {
                    what != Accepted::Value(one.claim.stat, one.claim.value.plain())
                })
                && self.crowded_out(row).is_none()
            {
                claim.set_value(one.claim.stat, one.value);
            }
        }
        if claim.is_empty() { Vec::new() } else { plausibility::sift(&mut claim, &monster.row) }
    }
}
