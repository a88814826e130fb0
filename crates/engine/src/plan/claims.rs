//! What people say in a server's files, as if npcstat had never written to them.

use std::collections::HashMap;

use super::ledger::{Ledger, Standing};
use super::lock::State;
use npcstat_core::stats::Kind;
use npcstat_core::stats::{Stat, StatSet, Stats, Style, Styles, Value};
use npcstat_servers::servers::mapping::Repeats;
use npcstat_servers::servers::{Field, FieldId, RecordId};
use npcstat_sources::facts::{Fact, Facts};

/// One value of a person's.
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
    /// We have replaced it with consent. It is no evidence, but it still counts when we look for
    /// patterns, so that a second run finds the same ones.
    pub is_replaced: bool,
    /// The value is the code's, and no fight reads the file's.
    pub is_in_code: bool,
}

impl Ledger {
    /// The person's value that a field would have without us, and who holds it.
    fn without_us(&self, record: RecordId, field: FieldId) -> Option<(RecordId, Value)> {
        for layer in self.tree.layers(record) {
            let Some(cell) = self.tree[layer].cell(field) else { continue };
            match (
                self.standing(layer, field),
                self.entry(layer, field).and_then(|entry| entry.was),
            ) {
                (Standing::Persons | Standing::Edited, _) => return Some((layer, cell.value?)),
                (Standing::Gap, _) => return None,
                (Standing::Ours(_), Some(was)) if self.tree.field(layer, field).is_unset(was) => {
                    return None;
                }
                (Standing::Ours(_), Some(was)) => return Some((layer, was)),
                (Standing::Ours(_), None) => {}
            }
        }
        None
    }

    /// Gives each value its meaning, which depends on the record's style.
    fn interpret(
        &self,
        record: RecordId,
        value_of: impl Fn(FieldId) -> Option<(RecordId, Value)>,
    ) -> Vec<Claim> {
        let tree = &self.tree;
        let mut claims = Vec::new();
        for (field, mapped) in
            tree.fields_of(record).filter(|(_, field)| field.stat != Stat::CombatLevel)
        {
            if let Some((holder, value)) = value_of(field) {
                let is_ours = matches!(self.standing(record, field), Standing::Ours(_));
                let is_replaced =
                    is_ours && tree[record].value(field).map(Value::plain) != Some(value.plain());
                claims.push(Claim {
                    record,
                    holder,
                    field,
                    stat: mapped.stat,
                    value,
                    is_used: tree.is_used(record, field),
                    is_replaced,
                    is_in_code: false,
                });
            }
        }
        let main = self.styles(record, &claims).map(|styles| styles.main);
        for claim in &mut claims {
            claim.stat = tree.field(record, claim.field).meaning(main);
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
            let is_its_hit = |field: &Field| field.stat == style.max_hit();
            // A hit that was doubted or replaced still shows that the monster has that attack.
            let was_written = |(id, field): (FieldId, &Field)| {
                is_its_hit(field) && self.without_us(record, id).is_some()
            };
            claims.iter().any(|claim| is_its_hit(self.tree.field(claim.record, claim.field)))
                || self.tree.fields_of(record).any(was_written)
        };
        let by_hits = || Styles::of(Style::ALL.into_iter().filter(has_hit));
        self.tree[record].attack_styles.or(named).or_else(by_hits)
    }

    pub fn claims(&self, record: RecordId) -> Vec<Claim> {
        self.interpret(record, |field| self.without_us(record, field))
    }

    /// What the files hold now, whoever wrote it, with the placeholders.
    pub fn held(&self, record: RecordId) -> Vec<Claim> {
        self.interpret(record, |field| {
            Some((self.tree.holder(record, field)?, self.tree.held(record, field)?))
        })
    }

    /// One claim for each stat. A value that the fight uses comes first, and then the earliest.
    pub fn line_of<'a>(&self, claims: impl Iterator<Item = &'a Claim> + Clone) -> Vec<&'a Claim> {
        let mut line: Vec<&Claim> = Vec::new();
        for claim in claims.clone().filter(|claim| claim.is_used).chain(claims) {
            if line.iter().all(|other| other.stat != claim.stat) {
                line.push(claim);
            }
        }
        line
    }

    /// The fact that some claims about one NPC come to, with the line of each value.
    pub fn fact_of(&self, identity: &Fact, claims: &[Claim]) -> Fact {
        let mut fact = identity.clone();
        for claim in self.line_of(claims.iter()) {
            fact.stats.set_value(claim.stat, claim.value);
            fact.places.push((claim.stat, self.tree.place(claim.holder, claim.field)));
        }
        // Where the files have no word for the style, a record's attacks and hits stand for one.
        if let Some(claim) = claims.first()
            && let Some(styles) = self.styles(claim.record, claims)
        {
            fact.stats.styles = Some(styles);
        }
        fact
    }

    /// The stats that a record has only a placeholder for.
    pub fn placeholders(&self, record: RecordId) -> StatSet {
        let mut stats = StatSet::default();
        for (id, field) in self.tree.fields_of(record) {
            let was = self
                .entry(record, id)
                .filter(|entry| entry.state != State::Deleted)
                .map(|entry| entry.was);
            if was.unwrap_or(self.tree.held(record, id)).is_some_and(|value| field.is_unset(value))
            {
                stats |= field.stat;
            }
        }
        stats - Stat::CombatLevel
    }

    /// The server as a source of facts: what people wrote in it, and nothing of ours.
    pub fn evidence(&self) -> Facts {
        let mut facts = self.as_facts(|record| {
            let mut claims = self.claims(record);
            claims.retain(|claim| {
                !claim.is_replaced && !self.is_placeholder(claim) && !claim.stat.is_rating()
            });
            claims
        });
        for (record, fact) in self.tree.ids().zip(&mut facts.facts) {
            fact.removed = self.placeholders(record);
        }
        facts
    }

    /// The server as a table to compare: all that its files hold.
    pub fn contents(&self) -> Facts {
        let mut facts = self.as_facts(|record| self.held(record));
        for (id, fact) in self.tree.ids().zip(&mut facts.facts) {
            for claim in self.held(id) {
                if let Standing::Ours(Some(Kind::Almanac | Kind::Unconfirmed)) =
                    self.standing(claim.holder, claim.field)
                {
                    fact.verdict.get_or_insert_default().almanac |= claim.stat;
                }
            }
            let record = &self.tree[id];
            // Without a level, an NPC that does not fight would match any monster of its name.
            if record.is_attackable == Some(false) && !fact.stats.has(Stat::CombatLevel) {
                fact.stats.set_whole(Stat::CombatLevel, 0);
            }
        }
        facts
    }

    pub fn is_placeholder(&self, claim: &Claim) -> bool {
        !claim.is_in_code && self.tree.field(claim.holder, claim.field).is_unset(claim.value)
    }

    /// A fact for each record. Of the records of one NPC, only one keeps each stat.
    fn as_facts(&self, claims_of: impl Fn(RecordId) -> Vec<Claim>) -> Facts {
        let tree = &self.tree;
        let claims: Vec<Vec<Claim>> = tree.ids().map(claims_of).collect();
        let mut by_id: HashMap<u32, Vec<Claim>> = HashMap::new();
        for (record, own) in tree.ids().zip(&claims) {
            if let ([id], true) = (&tree[record].identity.ids[..], tree.server().parts.len() > 1) {
                by_id.entry(*id).or_default().extend(own);
            }
        }
        let mut facts = Vec::new();
        for (record, mut own) in tree.ids().zip(claims) {
            if let Some(all) = tree[record].identity.ids.first().and_then(|id| by_id.get(id)) {
                let line = self.line_of(all.iter());
                let is_rival = |winner: &Claim| {
                    let are_spawns = tree.part_of(record).repeats == Repeats::Apart
                        && tree.file_of(winner.record).part == tree.file_of(record).part;
                    winner.record != record && !are_spawns
                };
                own.retain(|claim| {
                    !line.iter().any(|winner| winner.stat == claim.stat && is_rival(winner))
                });
            }
            facts.push(self.fact_of(&tree[record].identity, &own));
        }
        Facts { source: tree.description.clone(), facts, is_server: true, is_census: true }
    }

    /// The values alone of [`Self::fact_of`].
    pub fn stats_of(&self, claims: &[Claim]) -> Stats {
        let mut stats = Stats::default();
        for claim in self.line_of(claims.iter()) {
            stats.set_value(claim.stat, claim.value);
        }
        if let Some(claim) = claims.first() {
            stats.styles = self.styles(claim.record, claims).or(stats.styles);
        }
        stats
    }
}
