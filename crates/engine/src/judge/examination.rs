//! Doubting a server's values, before anything is estimated from them.

use std::borrow::Cow;

use rayon::prelude::*;

use super::case::{Case, Judged};
use super::{Intent, Scaling, Signs, custom};
use super::{Rule, contradiction, differs, filler, missing, unit};
use crate::decide::{RowId, Survey};
use npcstat_core::stats::{Stat, Stats, Style};
use npcstat_servers::{Claim, RecordId};
use npcstat_sources::facts::{Fact, SetAside};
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
    let case = |(row, trusted): (usize, Cow<'a, Monster>)| Case {
        trusted,
        claims: survey.claims(RowId(row)).into_iter().map(Judged::new).collect(),
        is_fighter: survey.is_attackable(RowId(row)),
        intent: Intent::default(),
    };
    trusted.into_par_iter().enumerate().map(case).collect()
}

impl Examination {
    /// `trusted` has each row's monster as all sources but the server make it.
    pub fn new(survey: &Survey, trusted: Vec<Cow<'_, Monster>>, signs: &Signs) -> Self {
        let mut cases = cases(survey, trusted);
        let scaling = Scaling::take_out(&mut cases);
        unit::convert(survey, &mut cases);
        cases.par_iter_mut().for_each(|case| differs::doubt(survey, case));
        filler::doubt(survey, &mut cases);
        cases.par_iter_mut().for_each(|case| contradiction::doubt(survey, case));
        let crowded_out = missing::crowded_out(survey, &cases);
        custom::judge(survey, signs, &mut cases);
        // A record that several NPCs share is evidence only for the NPCs that it suits.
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
        let (judged, original) = (self.claims(row), &survey.original);
        // Where some of a shared record's values are not this monster's, the rest are not either.
        let is_foreign = |one: &Judged| {
            Some(one.claim.record) == self.crowded_out(row) && one.claim.stat != Stat::Style
        };
        let has_foreign_doubts = judged.iter().any(|one| is_foreign(one) && one.doubt().is_some());
        let mut claims = Vec::new();
        for one in judged {
            let Claim { stat, holder, field, is_in_code, .. } = one.claim;
            let is_believed = one.doubt().is_none_or(|rule| is_design && rule != Rule::Filler);
            // The highest hit of a script may be a special attack, which says nothing of its levels.
            let says_nothing = one.is_ignored
                || stat.is_rating()
                || is_in_code && stat.is_hit()
                || survey.tree().is_implied(&one.claim);
            // A `keep` that came after our write vouches for the new value, and not for this one.
            let is_written_over = || {
                original
                    .ledger
                    .entry(original.now(holder), field)
                    .is_some_and(|entry| !entry.only_agrees())
            };
            let is_its_own = holder == one.claim.record && self.crowded_out(row).is_none();
            let is_outdated = monster.kept.contains(stat) && is_its_own && is_written_over();
            if is_believed
                && !(says_nothing || is_outdated || has_foreign_doubts && is_foreign(one))
            {
                claims.push(Claim { value: one.value, ..one.claim });
            }
        }
        let mut fact =
            survey.tree().fact_of(&Fact { game: monster.game, ..Fact::default() }, &claims);
        if let Some(reach) = fact.stats.style().filter(|_| self.style_is_reach(survey, row))
            && let Some(real) = monster.as_settled().row.stats.styles()
        {
            fact.stats.restyle(real.with(reach));
        }
        if let Some(first) = claims.first() {
            fact.place = survey.tree()[first.record].identity.place.clone();
        }
        fact
    }

    /// Whether the server's style for a monster is one that it may have only to attack from afar.
    pub fn style_is_reach(&self, survey: &Survey, row: RowId) -> bool {
        self.claims(row).iter().any(|one| {
            survey.tree().field(one.claim.record, one.claim.field).is_reach
                && one.value.styles().is_some_and(|styles| styles.main != Style::Melee)
        })
    }

    /// The values that cannot be right for a monster at all. While one stays, the monster is doubtful.
    pub fn impossible(&self, row: RowId, monster: &Monster) -> Vec<(Claim, SetAside)> {
        let is_suspect = |one: &&Judged| {
            one.claim.is_used
                && one.doubt() == Some(Rule::Contradiction)
                && self.crowded_out(row).is_none()
        };
        let (suspects, mut values) = (self.claims(row).iter().filter(is_suspect), Stats::default());
        for one in suspects.clone() {
            values.set_value(one.claim.stat, one.value);
        }
        if values.is_empty() {
            return Vec::new();
        }
        let with_claim = |aside: SetAside| {
            Some((suspects.clone().rfind(|one| one.claim.stat == aside.stat)?.claim, aside))
        };
        plausibility::sift(&mut values, &monster.row).into_iter().filter_map(with_claim).collect()
    }
}
