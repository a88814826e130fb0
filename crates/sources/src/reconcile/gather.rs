//! Bringing a cache, facts, known levels and corrections together, by the rank of their origins.

use std::borrow::Cow;
use std::collections::HashSet;

use rayon::prelude::*;

use super::flags::Flags;
use super::matching::{By, Match};
use super::precedence::Giver;

use super::finish;
use super::vetting::{Misses, drop_filler, drop_guesses, matches};
use super::{Monster, corrections, filler, known, plausibility};
use crate::facts::{Fact, Facts};
use npcstat_core::error::Result;
use npcstat_core::messages::{Concern, Diagnostics, Severity, counted};
use npcstat_core::stats::{Kind, Origin, Row, Stat, StatSet, Stats};

#[derive(Default)]
pub struct Inputs<'a> {
    /// A later one overrides an earlier one.
    pub facts: Vec<Facts>,

    pub known: Vec<Facts>,
    pub flags: Option<Flags<'a>>,
}

/// A server's or a wiki's levels may be anyone's guess, so the user must vouch for them.
fn drop_levels(source: &mut Facts, report: &mut Diagnostics) {
    let mut count = 0;
    for fact in &mut source.facts {
        let levels = (fact.stats.keys() & StatSet::LEVELS) - fact.corrected();
        // The almanac gives its own again, so they are not missed.
        let from_almanac =
            fact.provenance.as_ref().map(|provenance| provenance.almanac).unwrap_or_default();
        count += usize::from(!from_almanac.covers(levels));
        fact.stats.remove(levels);
    }
    if count > 0 {
        let message = format!(
            "{}: the levels of {} are ignored, as they are in --facts; give levels that you trust \
             with --known, and your own with --corrections",
            source.source,
            counted(count, "monster")
        );
        report.add(Concern::Levels, message);
    }
}

struct Gathering<'a> {
    monsters: Vec<Monster>,

    report: &'a mut Diagnostics,
    /// The facts that have been reported on, as many monsters may share one.
    told: HashSet<*const Fact>,
}

impl Gathering<'_> {
    fn take_fact(&mut self, at: usize, mut claim: Stats, fact: &Fact, source: u16) {
        let monster = &mut self.monsters[at];
        let corrected = claim.only(fact.corrected());
        claim.remove(fact.corrected());
        // An earlier table repeats the cache.
        let echoes = monster.origins.of_kind(Kind::Cache);
        claim.remove(
            echoes
                .iter()
                .filter(|stat| claim.value(*stat) == monster.row.stats.value(*stat))
                .collect::<StatSet>(),
        );
        // The real game has a few monsters that look impossible.
        let real = claim.only(fact.provenance.as_ref().map(|own| own.almanac).unwrap_or_default());
        let mut wrong = plausibility::sift(&mut claim, &monster.row);
        wrong.retain(|one| !real.has(one.stat));
        claim.fill(&real);
        let claim = monster.winning_part(&claim, Giver::Facts);
        monster.take_from(fact, &claim, Kind::Fact);
        monster.take_from(fact, &corrected, Kind::Correction);
        monster.from_almanac -= claim.keys();
        if let Some(provenance) = &fact.provenance {
            monster.from_almanac |= (provenance.almanac | provenance.unconfirmed) & claim.keys();
        }
        if claim.keys().meets(StatSet::HITS) {
            monster.hit_source = Some(source);
        }
        let mut told = Diagnostics::default();
        plausibility::check_scale(fact, &claim, monster.row.combat_level(), &mut told);
        wrong.iter().for_each(|one| {
            told.add(Concern::Impossible, format!("{}: {}: {one}", fact.place, monster.row))
        });
        told.attribute(0, &monster.row);
        if !told.all().is_empty() && self.told.insert(fact) {
            self.report.absorb(told, Severity::Warning);
        }
        for one in wrong
            .into_iter()
            .chain(fact.provenance.iter().flat_map(|provenance| provenance.set_aside.clone()))
        {
            monster.set_aside.retain(|earlier| earlier.stat != one.stat);
            monster.set_aside.push(one);
        }
    }

    /// Without a cache, a fact that matches no monster is a new one.
    fn add_monsters(&mut self, facts: &[Fact], new: impl Iterator<Item = usize>, source: u16) {
        for fact in new.map(|at| &facts[at]) {
            let row = Row { stats: Stats::default(), ..fact.row() };
            self.monsters.push(Monster {
                row,
                game: fact.game,
                is_named: true,
                ..Monster::default()
            });
            self.take_fact(self.monsters.len() - 1, fact.stats.clone(), fact, source);
        }
    }

    fn take_facts(&mut self, mut source: Facts, number: u16, has_cache: bool) {
        drop_guesses(&mut source);
        drop_levels(&mut source, self.report);
        self.told.clear();
        if !has_cache && self.monsters.is_empty() {
            if source.is_server {
                source.facts.retain(|fact| {
                    !(fact.stats.is_empty() || fact.ids.is_empty() && fact.names.is_empty())
                });
            }

            let identity =
                |fact: &Fact| Row { stats: fact.stats.only(Stat::CombatLevel), ..fact.row() };
            let rows: Vec<Row> = source.facts.iter().map(identity).collect();
            let vetted = filler::vet(&source, rows.iter().enumerate(), self.report);
            drop(rows);
            drop_filler(&mut source, vetted);
            self.monsters.reserve_exact(source.facts.len());
            return self.add_monsters(&source.facts, 0..source.facts.len(), number);
        }
        let (source, matches, missed) = matches(
            &self.monsters,
            &mut source,
            if has_cache { Misses::AreReported } else { Misses::AreNew },
            self.report,
        );
        for (at, matched) in matches.into_iter().enumerate() {
            let Some(Match { stats, by, facts, .. }) = matched else { continue };
            self.monsters[at].is_named |= by == By::Id && !source.is_census;
            for (own, fact) in facts {
                self.take_fact(at, stats.only(own), fact, number);
            }
        }
        let is_new =
            |at: &usize| !(has_cache || source.is_server && source.facts[*at].stats.is_empty());
        self.add_monsters(&source.facts, missed.into_iter().filter(is_new), number);
    }
}

impl Inputs<'_> {
    /// The monsters of some rows that stand in for a cache.
    pub fn gather_beside(
        mut self,
        rows: Vec<Row>,
        report: &mut Diagnostics,
    ) -> Result<Vec<Monster>> {
        let origin = Origin { kind: Kind::Cache, game: None, place: None };
        let has_bonuses = rows.iter().any(|row| row.stats.has_bonuses());
        let cached = rows.into_iter().map(|row| Monster::cached(row, &origin, has_bonuses));
        let mut known = std::mem::take(&mut self.known);
        let mut monsters = self.take_facts(Some(cached.collect()), report)?;
        known::attach(&mut monsters, &mut known, report);
        let mut monsters = choose(monsters.into(), &[], None, report)?;
        finish(&mut monsters, &known);
        Ok(monsters)
    }

    /// Gives the monsters of a cache their facts and flags. Without any, each row of facts is one.
    pub fn take_facts(
        self,
        monsters: Option<Vec<Monster>>,
        report: &mut Diagnostics,
    ) -> Result<Vec<Monster>> {
        let has_cache = monsters.is_some();
        let mut all =
            Gathering { monsters: monsters.unwrap_or_default(), report, told: HashSet::new() };
        if let Some(flags) = &self.flags
            && !has_cache
            && self.facts.is_empty()
        {
            let row = Row {
                id: None,
                name: flags.name.map(str::to_owned),
                stats: flags.stats.only(Stat::CombatLevel),
            };
            all.monsters.push(Monster::of_row(row));
        }
        for (number, source) in self.facts.into_iter().enumerate() {
            all.take_facts(source, number as u16, has_cache);
        }
        if let Some(flags) = &self.flags {
            flags.apply(&mut all.monsters, all.report)?;
        }
        Ok(all.monsters)
    }
}

fn has_row(monster: &Monster) -> bool {
    monster.is_named || monster.is_known_by_itself || monster.row.combat_level() > Some(0)
}

fn order(monster: &Monster) -> (bool, Option<u32>) {
    (monster.row.id.is_none(), monster.row.id)
}

/// The monsters that get a row, in id order, with their corrections at hand.
pub fn choose(
    mut all: Cow<'_, [Monster]>,
    corrections: &[Facts],
    period: Option<crate::almanac::Period>,
    report: &mut Diagnostics,
) -> Result<Vec<Monster>> {
    let corrections = &*super::like::resolve(&all, corrections, period)?;
    for (at, mut monster) in corrections::new_monsters(&all, corrections) {
        super::like::complete(&mut monster, corrections, period);
        match at {
            Some(at) => all.to_mut()[at] = monster,
            None => all.to_mut().push(monster),
        }
    }
    let corrected = corrections::assign(&all, corrections, report)?;
    let with_corrections = |(at, mut monster): (usize, Cow<'_, Monster>)| {
        if let Some(rows) = corrected.get(&at) {
            corrections::add(monster.to_mut(), rows);
        }
        has_row(&monster).then(|| monster.into_owned())
    };
    let mut chosen: Vec<Monster> = match all {
        Cow::Borrowed(all) => {
            all.par_iter().map(Cow::Borrowed).enumerate().filter_map(with_corrections).collect()
        }
        // This reuses the memory of a large table.
        Cow::Owned(all) => {
            all.into_iter().map(Cow::Owned).enumerate().filter_map(with_corrections).collect()
        }
    };
    chosen.sort_by_cached_key(order);
    Ok(chosen)
}

/// One monster from a program's own values, by the same steps as one from files.
pub fn one(facts: &Row, known: &Stats) -> Monster {
    let mut stats = facts.stats.clone();
    stats.remove(StatSet::LEVELS);
    let (fact, report) = (
        Fact { stats, names: facts.name.iter().cloned().collect(), ..Fact::default() },
        &mut Diagnostics::default(),
    );
    let mut all = Gathering { monsters: Vec::new(), report, told: HashSet::new() };
    all.add_monsters(std::slice::from_ref(&fact), 0..1, 0);
    let mut monsters = all.monsters;
    monsters[0].claims.push(super::Claim::of(Kind::Known, &fact, known.clone()));
    finish(&mut monsters, &[]);
    monsters.swap_remove(0)
}
