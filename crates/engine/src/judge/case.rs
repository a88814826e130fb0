//! One monster with its server's values, as the rules see it.

use std::borrow::Cow;

use super::Intent;
use super::Rule;
use crate::decide::Survey;
use npcstat_core::stats::{Kind, Stat, StatSet, Stats, Value};
use npcstat_servers::Claim;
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
    /// Each rule sets its own flag, and [`Self::doubt`] says which one counts.
    pub is_filler: bool,
    pub differs: bool,
    pub contradicts: bool,
    /// It looks ten times off, whether or not many others do.
    pub looks_off_scale: bool,
    /// It is health with which the levels give the combat level.
    pub is_borne_out: bool,
}

impl Judged {
    pub fn new(claim: Claim) -> Self {
        Self {
            claim,
            value: claim.value,
            is_in_other_unit: false,
            is_ignored: false,
            is_filler: false,
            differs: false,
            contradicts: false,
            looks_off_scale: false,
            is_borne_out: false,
        }
    }

    /// The rule that best explains what is wrong with it.
    pub fn doubt(&self) -> Option<Rule> {
        let rules = [
            (self.is_filler, Rule::Filler),
            (self.differs, Rule::Differs),
            (self.contradicts, Rule::Contradiction),
        ];
        rules.into_iter().find(|(applies, _)| *applies).map(|(_, rule)| rule)
    }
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
        survey.tree().stats_of(&claims)
    }

    /// The claims that have this value, unless the owner has had their last word on it.
    pub fn with_value(&mut self, stat: Stat, value: Value) -> impl Iterator<Item = &mut Judged> {
        let is_open = !self.settled().contains(stat);
        self.claims
            .iter_mut()
            .filter(move |one| is_open && one.claim.stat == stat && one.value == value)
    }
}
