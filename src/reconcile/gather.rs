//! Bringing a cache, facts, known levels and corrections together, by the rank of their origins.

use std::collections::HashSet;

use npcstat_decoders::Game;

use super::filler::Vetted;
use super::flags::Flags;
use super::index::Index;
use super::matching::{By, Match, Miss};
use super::monster::origin;
use super::roster::{from_cache, from_server};
use super::{Monster, corrections, filler, plausibility, relatives, trust};
use crate::bestiary::Bestiary;
use crate::error::Result;
use crate::facts::{Fact, Facts};
use crate::report::{Concern, Report, Severity, counted};
use crate::stats::{Kind, Origin, Row, Stat, StatSet, Stats, Style};

#[derive(Default)]
pub(crate) struct Inputs<'a> {
    pub bestiary: Option<&'a Bestiary>,
    /// A later one overrides an earlier one.
    pub facts: Vec<Facts>,
    /// Which of `facts` is the server that is being kept right. The levels that people gave it count.
    pub own_server: Option<usize>,
    pub known: Vec<Facts>,
    pub corrections: Vec<Facts>,
    pub flags: Option<Flags<'a>>,
}

/// Takes out what an earlier estimate guessed, and levels that are only a wiki's blanks.
fn drop_guesses(source: &mut Facts) {
    for fact in &mut source.facts {
        fact.stats.remove(fact.guessed());
        if Stat::LEVELS.iter().all(|stat| fact.stats.whole(*stat).is_none_or(|level| level == 0))
            && fact.corrected().is_empty()
        {
            fact.stats.remove(StatSet::LEVELS);
        }
    }
}

/// A server's or a wiki's levels may be anyone's guess, so the user must vouch for them.
fn drop_levels(source: &mut Facts, report: &mut Report) {
    let mut count = 0;
    for fact in &mut source.facts {
        let levels = (fact.stats.keys() & StatSet::LEVELS) - fact.corrected();
        count += usize::from(!levels.is_empty());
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

fn drop_filler(source: &mut Facts, vetted: Vec<Vetted>) {
    source.facts.iter_mut().zip(vetted).for_each(|(fact, vetted)| fact.stats.remove(vetted.all()));
}

#[derive(PartialEq)]
enum Misses {
    AreReported,
    /// There is no cache, so each is a new monster.
    AreNew,
    /// Namesakes of other levels serve as relatives, so only the rest are reported.
    MayBeRelatives,
}

struct Gathering<'a> {
    monsters: Vec<Monster>,
    /// Whose ids the monsters have.
    game: Option<Game>,
    report: &'a mut Report,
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
        let wrong = plausibility::sift(&mut claim, &monster.row);
        claim.remove(monster.origins.of_kind(Kind::Correction));
        monster.take(&claim, origin(Kind::Fact, fact));
        monster.take(&corrected, origin(Kind::Correction, fact));
        if claim.keys().meets(StatSet::HITS) {
            monster.hit_source = Some(source);
        }
        let mut told = Report::default();
        plausibility::check_scale(fact, &claim, monster.row.combat_level(), &mut told);
        wrong.iter().for_each(|one| {
            told.add(Concern::Impossible, format!("{}: {}: {one}", fact.place, monster.row))
        });
        if !told.all().is_empty() && self.told.insert(fact) {
            self.report.absorb(told, Severity::Warning);
        }
        for one in wrong
            .into_iter()
            .chain(fact.verdict.iter().flat_map(|verdict| verdict.set_aside.clone()))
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

    /// Vets a source against the monsters, and says what is left of it for each.
    fn matches<'f>(
        &mut self,
        source: &'f mut Facts,
        misses: Misses,
    ) -> (&'f Facts, Vec<Option<Match<'f>>>, Vec<usize>) {
        let index = Index::new(self.monsters.iter().map(|monster| &monster.row), self.game);
        let mut links = index.link(&source.facts, self.report);
        let vetted = filler::vet_linked(source, &index, &links, &[], self.report);
        drop_filler(source, vetted);
        let missed = links.missed.iter().map(|(at, _)| *at).collect();
        if misses != Misses::MayBeRelatives
            || links.missed.iter().any(|(_, miss)| matches!(miss, Miss::OtherGame))
        {
            index.report_foreign(source, &links, self.report);
        }
        links.missed.retain(|(at, miss)| match misses {
            Misses::AreReported => !source.is_census || source.is_server,
            Misses::AreNew => false,
            Misses::MayBeRelatives => {
                !(source.is_census
                    || matches!(miss, Miss::OtherLevels(_))
                        && source.facts[*at].stats.has(Stat::CombatLevel))
            }
        });
        index.report_missed(&source.facts, &links, self.report);
        let matches = index.merge(&source.facts, &links, self.report);
        (source, matches, missed)
    }

    fn take_facts(&mut self, mut source: Facts, number: u16, has_cache: bool, keeps_levels: bool) {
        drop_guesses(&mut source);
        if !keeps_levels {
            drop_levels(&mut source, self.report);
        }
        self.told.clear();
        if !has_cache && self.monsters.is_empty() {
            if source.is_server {
                source.facts.retain(|fact| {
                    !(fact.stats.is_empty() || fact.ids.is_empty() && fact.names.is_empty())
                });
            }
            self.game = source.facts.first().and_then(|fact| fact.game);
            let identity =
                |fact: &Fact| Row { stats: fact.stats.only(Stat::CombatLevel), ..fact.row() };
            let rows: Vec<Row> = source.facts.iter().map(identity).collect();
            let vetted = filler::vet(&source, rows.iter().enumerate(), &[], self.report);
            drop(rows);
            drop_filler(&mut source, vetted);
            self.monsters.reserve_exact(source.facts.len());
            return self.add_monsters(&source.facts, 0..source.facts.len(), number);
        }
        let (source, matches, missed) =
            self.matches(&mut source, if has_cache { Misses::AreReported } else { Misses::AreNew });
        for (at, matched) in matches.into_iter().enumerate() {
            let Some(Match { stats, by, facts }) = matched else { continue };
            self.monsters[at].is_named |= by == By::Id && !source.is_census;
            for (own, fact) in facts {
                self.take_fact(at, stats.only(own), fact, number);
            }
        }
        let is_new =
            |at: &usize| !(has_cache || source.is_server && source.facts[*at].stats.is_empty());
        self.add_monsters(&source.facts, missed.into_iter().filter(is_new), number);
    }

    fn take_known(&mut self, source: &mut Facts) {
        drop_guesses(source);
        if let ([Monster { row: Row { id: None, name: None, .. }, .. }], [only]) =
            (&self.monsters[..], &source.facts[..])
        {
            return lend(&mut self.monsters[0], &only.stats, only);
        }
        let (source, matches, _) = self.matches(source, Misses::MayBeRelatives);
        let mut count = 0;
        for (monster, matched) in self.monsters.iter_mut().zip(matches) {
            let Some(Match { stats, facts, .. }) = matched else { continue };
            count += usize::from(stats.keys().meets(StatSet::LEVELS));
            facts.into_iter().for_each(|(own, fact)| lend(monster, &stats.only(own), fact));
        }
        if count == 0 {
            let message = format!(
                "{} gives no level for any of these monsters; they match by name and combat level",
                source.source
            );
            self.report.add(Concern::Levels, message);
        }
    }
}

/// A known monster's levels outrank the cache's. Its other values only fill what is absent.
fn lend(monster: &mut Monster, known: &Stats, fact: &Fact) {
    let origins = &monster.origins;
    let mut lent = known.clone();
    if let Some(own) =
        monster.row.stats.style().filter(|_| monster.kind(Stat::Style) != Some(Kind::Known))
    {
        lent.set(Stat::MaxHit, known.hit(own, known.style().unwrap_or(own)));
    }
    if monster.row.stats.keys().meets(StatSet::HITS - origins.of_kind(Kind::Known)) {
        let main = monster.row.stats.style().or(known.style()).unwrap_or(Style::Melee);
        lent.remove(StatSet::from(Stat::MaxHit) | main.max_hit());
    }
    let cached = origins.of_kind(Kind::Cache) - StatSet::LEVELS;
    lent.remove(origins.of_kind(Kind::Correction) | origins.of_kind(Kind::Fact) | cached);
    // Lending a style must not move a hit that a fact gave.
    let (hit, hit_origin) =
        (monster.row.stats.get(Stat::MaxHit), origins.get(Stat::MaxHit).cloned());
    let set_aside = std::mem::take(&mut monster.set_aside);
    monster.take(&lent, origin(Kind::Known, fact));
    monster.set_aside = set_aside;
    if let Some(origin) = hit_origin.filter(|origin| origin.kind > Kind::Known) {
        monster.row.stats.set(Stat::MaxHit, hit);
        monster.origins.set(Stat::MaxHit.into(), origin);
    }
}

impl Inputs<'_> {
    /// With a cache, each NPC that fights or has a fact by id. Without one, each row of facts.
    pub fn gather(self, report: &mut Report) -> Result<Vec<Monster>> {
        let monsters = match (self.bestiary, self.own_server) {
            (Some(bestiary), _) => Some(from_cache(bestiary)?),
            (None, server) => server.map(|server| from_server(&self.facts[server])),
        };
        self.gather_for(monsters, report)
    }

    /// As [`Self::gather`], with rows in place of a cache.
    pub fn gather_beside(self, rows: Vec<Row>, report: &mut Report) -> Result<Vec<Monster>> {
        let origin = Origin { kind: Kind::Cache, game: None, place: None };
        let has_bonuses = rows.iter().any(|row| row.stats.has_bonuses());
        self.gather_for(
            Some(rows.into_iter().map(|row| Monster::cached(row, &origin, has_bonuses)).collect()),
            report,
        )
    }

    fn gather_for(
        mut self,
        monsters: Option<Vec<Monster>>,
        report: &mut Report,
    ) -> Result<Vec<Monster>> {
        let (has_cache, monsters) = (monsters.is_some(), monsters.unwrap_or_default());
        let game = monsters.first().and_then(|monster| monster.game);
        let mut all = Gathering { monsters, game, report, told: HashSet::new() };
        if let Some(flags) = self.flags.as_ref().filter(|_| !has_cache && self.facts.is_empty()) {
            let row = Row {
                id: None,
                name: flags.name.map(str::to_owned),
                stats: flags.stats.only(Stat::CombatLevel),
            };
            all.monsters.push(Monster { row, ..Monster::default() });
        }
        for (number, source) in self.facts.into_iter().enumerate() {
            all.take_facts(source, number as u16, has_cache, self.own_server == Some(number));
        }
        if let Some(flags) = &self.flags {
            flags.apply(&mut all.monsters, all.report)?;
        }
        self.known.iter_mut().for_each(|source| all.take_known(source));

        let Gathering { mut monsters, game, report, .. } = all;
        if !self.corrections.is_empty() {
            self.corrections
                .iter_mut()
                .flat_map(|source| &mut source.facts)
                .for_each(|fact| fact.stats.remove(fact.guessed()));
            let index = Index::new(monsters.iter().map(|monster| &monster.row), game);
            for (at, own) in corrections::assign(&index, &self.corrections, report)? {
                own.into_iter()
                    .for_each(|(by, fact)| corrections::apply(&mut monsters[at], by, fact));
            }
        }
        monsters.retain(|monster| monster.is_named || monster.row.combat_level() > Some(0));
        monsters.sort_by_cached_key(|monster| (monster.row.id.is_none(), monster.row.id));
        trust::judge(&mut monsters);
        relatives::introduce(&mut monsters, &self.known);
        Ok(monsters)
    }
}
