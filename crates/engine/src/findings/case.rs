//! One monster with its server's values, as the rules see it.

use std::borrow::Cow;

use super::Intent;
use super::Rule;
use crate::plan::{Claim, Survey};
use npcstat_core::stats::{Kind, Stat, StatSet, Stats, Value};
use npcstat_sources::reconcile::Monster;

/// One of the owner's values, and what the rules make of it.
pub(super) struct Judged {
    pub claim: Claim,
    /// The claim's value in the right unit.
    pub value: Value,
    /// The file has it in another unit.
    pub is_in_other_unit: bool,
    /// It does not mean what a value of its stat usually does, so it is neither evidence nor a finding.
    pub is_ignored: bool,
    pub doubt: Option<Rule>,
    /// It looks ten times off, whether or not many others do.
    pub looks_off_scale: bool,
}

/// One monster under examination.
pub(super) struct Case<'a> {
    /// All that is known of it without the server.
    pub trusted: Cow<'a, Monster>,
    pub claims: Vec<Judged>,
    /// It fights, so its values matter.
    pub is_fighter: bool,
    pub intent: Intent,
}

impl Case<'_> {
    pub fn combat_level(&self) -> Option<i64> {
        self.trusted.row.combat_level().filter(|level| *level > 0 && self.is_fighter)
    }

    /// The values that come from a cache, the almanac or `--known`.
    pub fn known(&self) -> StatSet {
        self.trusted.confirmed()
    }

    /// The stats on which the user has had their last word.
    pub fn settled(&self) -> StatSet {
        let settled = self.trusted.kept | self.trusted.origins.of_kind(Kind::Correction);
        if settled.meets(StatSet::HITS) { settled | StatSet::HITS } else { settled }
    }

    /// The values of its claims that pass a test, in the right unit.
    pub fn line(&self, survey: &Survey, passes: impl Fn(&Judged) -> bool) -> Stats {
        let claims: Vec<Claim> = self
            .claims
            .iter()
            .filter(|one| passes(one))
            .map(|one| Claim { value: one.value, ..one.claim })
            .collect();
        survey.ledger.stats_of(&claims)
    }

    /// Doubts each claim that has this value.
    pub fn doubt(&mut self, stat: Stat, value: Value, rule: Rule) {
        if !self.settled().contains(stat) {
            for judged in
                self.claims.iter_mut().filter(|one| one.claim.stat == stat && one.value == value)
            {
                judged.doubt = Some(rule);
            }
        }
    }
}
