//! What a server's records say of their monsters.

use std::collections::HashMap;

use super::mapping::Repeats;
use super::{FieldId, RecordId, Tree};
use npcstat_core::stats::{Stat, StatSet, Stats, Style, Styles, Value};
use npcstat_sources::facts::{Fact, Facts};

/// One value that a record gives its monster.
#[derive(Debug, Clone, Copy)]
pub struct Claim {
    /// The record that the loader uses for the NPC, and the one that it takes this value from.
    pub record: RecordId,
    pub holder: RecordId,
    pub field: FieldId,
    /// The stat that it stands for. The hit of the monster's main style counts as `MaxHit`.
    pub stat: Stat,
    pub value: Value,
    /// A fight reads it.
    pub is_used: bool,
    /// The value is the code's, and no fight reads the file's.
    pub is_in_code: bool,
}

/// One claim for each stat. A value that the fight uses comes first, and then the earliest.
pub fn one_for_each_stat(claims: &[Claim]) -> Vec<&Claim> {
    let mut line: Vec<&Claim> = Vec::new();
    for claim in claims.iter().filter(|claim| claim.is_used).chain(claims) {
        if line.iter().all(|other| other.stat != claim.stat) {
            line.push(claim);
        }
    }
    line
}

impl Tree {
    /// The claims of a record that has the values of `value_of`, each with the record that holds it.
    pub fn claims_by(
        &self,
        record: RecordId,
        value_of: impl Fn(FieldId) -> Option<(RecordId, Value)>,
    ) -> Vec<Claim> {
        let mut claims = Vec::new();
        for (field, mapped) in
            self.fields_of(record).filter(|(_, field)| field.stat != Stat::CombatLevel)
        {
            if let Some((holder, value)) = value_of(field) {
                let is_used = self.is_used(record, field);
                claims.push(Claim {
                    record,
                    holder,
                    field,
                    stat: mapped.stat,
                    value,
                    is_used,
                    is_in_code: false,
                });
            }
        }
        // What some fields mean depends on the record's style.
        let main = self.styles(record, &claims).map(|styles| styles.main);
        for claim in &mut claims {
            claim.stat = self.field(record, claim.field).meaning(main);
            if Some(claim.stat) == main.map(Style::max_hit) {
                claim.stat = Stat::MaxHit;
            }
        }
        claims
    }

    /// A record's style comes from its attacks, or else its style field, or else the hits that it has.
    fn styles(&self, record: RecordId, claims: &[Claim]) -> Option<Styles> {
        let named = claims.iter().find_map(|claim| claim.value.styles());
        let has_hit = |style: &Style| {
            // A hit that is doubted still shows that the monster has that attack.
            let mut own = self.fields_of(record).filter(|(_, field)| field.stat == style.max_hit());
            claims.iter().any(|claim| self.field(claim.record, claim.field).stat == style.max_hit())
                || own.any(|(id, field)| {
                    self.held(record, id).is_some_and(|hit| !field.is_unset(hit))
                })
        };
        let by_hits = || Styles::of(Style::ALL.into_iter().filter(has_hit));
        self[record].attack_styles.or(named).or_else(by_hits)
    }

    /// Whether a value comes from a definition that many NPCs may share, and not from a record.
    pub fn is_implied(&self, claim: &Claim) -> bool {
        !claim.is_in_code && self[claim.holder].cell(claim.field).is_none()
    }

    /// All that a record holds, with its placeholders.
    pub fn contents(&self, record: RecordId) -> Vec<Claim> {
        self.claims_by(record, |field| self.source(record, field))
    }

    /// As [`Self::contents`], without the placeholders.
    pub fn claims(&self, record: RecordId) -> Vec<Claim> {
        self.claims_by(record, |field| {
            let (holder, value) = self.source(record, field)?;
            (!self.field(holder, field).is_unset(value)).then_some((holder, value))
        })
    }

    /// The stats that a record has only a placeholder for.
    pub fn placeholders(&self, record: RecordId) -> StatSet {
        let mut stats = StatSet::default();
        for (id, field) in self.fields_of(record) {
            if self.held(record, id).is_some_and(|value| field.is_unset(value)) {
                stats |= field.stat;
            }
        }
        stats - Stat::CombatLevel
    }

    /// The values that some claims about one NPC come to.
    pub fn stats_of(&self, claims: &[Claim]) -> Stats {
        let mut stats = Stats::default();
        // Where the files have no word for the style, a record's attacks and hits stand for one.
        stats.set_styles(claims.first().and_then(|claim| self.styles(claim.record, claims)));
        for claim in one_for_each_stat(claims) {
            if !stats.has(claim.stat) {
                stats.set_value(claim.stat, claim.value);
            }
        }
        stats
    }

    /// As [`Self::stats_of`], with the line of each value.
    pub fn fact_of(&self, identity: &Fact, claims: &[Claim]) -> Fact {
        let mut fact = identity.clone();
        fact.stats.fill(&self.stats_of(claims));
        for claim in one_for_each_stat(claims) {
            fact.places.push((claim.stat, self.place(claim.holder, claim.field)));
        }
        fact
    }

    /// A fact for each record. Of the records of one NPC, only one keeps each stat.
    pub fn as_facts(&self, claims_of: impl Fn(RecordId) -> Vec<Claim>) -> Facts {
        let claims: Vec<Vec<Claim>> = self.ids().map(claims_of).collect();
        let mut by_id: HashMap<u32, Vec<Claim>> = HashMap::new();
        for (record, own) in self.ids().zip(&claims) {
            if let ([id], true) = (&self[record].identity.ids[..], self.server().parts.len() > 1) {
                by_id.entry(*id).or_default().extend(own);
            }
        }
        let mut facts = Vec::new();
        for (record, mut own) in self.ids().zip(claims) {
            if let Some(all) = self[record].identity.ids.first().and_then(|id| by_id.get(id)) {
                let winners = one_for_each_stat(all);
                let is_rival = |winner: &Claim| {
                    let are_spawns = self.part_of(record).repeats == Repeats::Apart
                        && self.file_of(winner.record).part == self.file_of(record).part;
                    winner.record != record && !are_spawns
                };
                own.retain(|claim| {
                    !winners.iter().any(|winner| winner.stat == claim.stat && is_rival(winner))
                });
            }
            facts.push(self.fact_of(&self[record].identity, &own));
        }
        Facts { source: self.description.clone(), facts, is_server: true, is_census: true }
    }
}
