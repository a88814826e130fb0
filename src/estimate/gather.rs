//! Bringing a cache, facts and trusted levels together, one monster at a time.

use std::collections::HashSet;

use npcstat_decoders::{Game, Levels};

use super::evidence::{Doubt, Evidence};
use super::run;
use crate::bestiary::{Bestiary, Era};
use crate::error::{Result, refuse};
use crate::facts::{Fact, Facts};
use crate::reconcile::matching::{By, Index};
use crate::reconcile::plausibility;
use crate::report::Report;
use crate::stats::{Row, Stat, Stats, Style, Tenths};

/// Where a row's levels come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Cache,
    Known,
    Estimated,
}

impl Source {
    pub fn name(self) -> &'static str {
        ["cache", "known", "estimated"][self as usize]
    }
}

pub(crate) struct Monster {
    /// Its facts, without levels.
    pub row: Row,
    pub evidence: Evidence,
    pub source: Source,
}

pub(crate) struct Inputs<'a> {
    pub bestiary: Option<&'a Bestiary>,
    pub facts: Vec<Facts>,
    pub known: Vec<Facts>,
    pub flags: Option<Flags<'a>>,
}

/// What flags say of one monster, which overrides every file.
pub(crate) struct Flags<'a> {
    /// For a monster that nothing else describes.
    pub name: Option<&'a str>,
    pub selects: &'a dyn Fn(&Row) -> bool,
    pub stats: Stats,
    /// Of whichever style the monster turns out to have.
    pub strength_bonus: Option<Tenths>,
}

impl Flags<'_> {
    fn apply(&self, rows: &mut [Row], is_named: &mut [bool]) -> Result<()> {
        let mut chosen: Vec<_> =
            rows.iter_mut().zip(is_named).filter(|(row, _)| (self.selects)(row)).collect();
        let [(row, is_named)] = &mut chosen[..] else {
            refuse!(
                "the flags describe one monster, and {} are chosen; pick one with --id",
                chosen.len()
            );
        };
        **is_named = true;
        row.stats.overlay(&self.stats);
        let bonus = row.stats.style().unwrap_or(Style::Melee).strength_bonus();
        row.stats.set(bonus, self.strength_bonus.or(row.stats.get(bonus)));
        Ok(())
    }
}

/// Takes out what an earlier estimate guessed, and the levels of a file that is not trusted.
fn keep_facts(files: &mut [Facts], keeps_levels: bool) {
    for fact in files.iter_mut().flat_map(|file| &mut file.facts) {
        let mut stats = fact.stats.clone();
        // A wiki's table has zeros where its page is blank.
        let is_blank =
            Stat::LEVELS.iter().all(|stat| stats.whole(*stat).is_none_or(|level| level == 0));
        stats.retain(|stat| match stat.is_level() {
            true => keeps_levels && !is_blank,
            false => !fact.is_guess(stat),
        });
        fact.stats = stats;
    }
}

impl Inputs<'_> {
    /// With a cache, each NPC that fights or has a fact by id. Without one, each row of facts.
    pub fn gather(mut self, report: &mut Report) -> Result<Vec<Monster>> {
        if let Some(bestiary) = self.bestiary.filter(|bestiary| bestiary.era() == Era::Evolution) {
            refuse!(
                "{} is from after the Evolution of Combat, whose combat levels and hits follow \
                 other formulas, so no levels can be estimated; `npcstat dump` shows its own stats",
                bestiary.cache().path().display()
            );
        }
        keep_facts(&mut self.facts, false);
        keep_facts(&mut self.known, true);
        let game = self.bestiary.map(Bestiary::game);
        let mut rows: Vec<Row> =
            self.bestiary.iter().flat_map(|bestiary| bestiary.rows()).collect();
        let mut is_named = vec![false; rows.len()];
        for (number, file) in self.facts.iter().enumerate() {
            let new = if self.bestiary.is_none() && number == 0 {
                file.facts.iter().collect()
            } else {
                self.apply(file, &mut rows, &mut is_named, report)
            };
            for fact in new {
                plausibility::check(fact, &fact.stats, fact.row().combat_level(), report);
                rows.push(fact.row());
                is_named.push(true);
            }
        }
        if self.bestiary.is_none() && self.facts.is_empty() {
            let flags = self.flags.as_ref();
            let (name, stats) = flags
                .map(|flags| (flags.name.map(str::to_owned), flags.stats.clone()))
                .unwrap_or_default();
            (rows, is_named) = (vec![Row { id: None, name, stats }], vec![true]);
        }
        if let Some(flags) = &self.flags {
            flags.apply(&mut rows, &mut is_named)?;
        }
        let known = self.known_levels(&rows, game, report);

        let wanted = rows.into_iter().zip(known).zip(is_named);
        let wanted =
            wanted.filter(|((row, _), is_named)| *is_named || row.combat_level() > Some(0));
        let mut monsters: Vec<Monster> =
            wanted.map(|((row, known), _)| self.monster(row, &known)).collect();
        monsters.sort_by_key(|monster| (monster.row.id.is_none(), monster.row.id));
        let pairs = monsters.iter_mut().map(|monster| (&monster.row, &mut monster.evidence));
        run::compare(&mut pairs.collect::<Vec<_>>());
        Ok(monsters)
    }

    /// Lays a file over the rows. Without a cache, returns the facts that are new monsters.
    fn apply<'f>(
        &self,
        file: &'f Facts,
        rows: &mut [Row],
        is_named: &mut [bool],
        report: &mut Report,
    ) -> Vec<&'f Fact> {
        let index = Index::new(rows, self.bestiary.map(Bestiary::game));
        let matches = index.match_facts(file, report);
        if self.bestiary.is_some() {
            index.report_missed(&matches.missed, report);
        }
        let mut checked = HashSet::new();
        for ((row, is_named), matched) in rows.iter_mut().zip(is_named).zip(matches.rows) {
            let Some(matched) = matched else { continue };
            row.stats.overlay(&matched.stats);
            *is_named |= matched.by == By::Id;
            if checked.insert(std::ptr::from_ref(matched.fact)) {
                plausibility::check(matched.fact, &matched.stats, row.combat_level(), report);
            }
        }
        let missed = matches.missed.into_iter().map(|(fact, _)| fact);
        missed.filter(|_| self.bestiary.is_none()).collect()
    }

    fn known_levels(&self, rows: &[Row], game: Option<Game>, report: &mut Report) -> Vec<Stats> {
        let mut known = vec![Stats::default(); rows.len()];
        let index = (!self.known.is_empty()).then(|| Index::new(rows, game));
        for (file, index) in self.known.iter().zip(index.iter().cycle()) {
            if let ([Row { id: None, name: None, .. }], [only]) = (rows, &file.facts[..]) {
                known[0].overlay(&only.stats);
                continue;
            }
            let matches = index.match_facts(file, report);
            index.report_missed(&matches.missed, report);
            let mut has_levels = false;
            for (known, matched) in known.iter_mut().zip(matches.rows) {
                let Some(matched) = matched else { continue };
                has_levels |= Stat::LEVELS.iter().any(|stat| matched.stats.has(*stat));
                known.overlay(&matched.stats);
            }
            if !has_levels {
                report.warn(
                    "no known levels",
                    format!("{} gives no level for any of these monsters", file.source),
                );
            }
        }
        known
    }

    fn monster(&self, mut row: Row, known: &Stats) -> Monster {
        let mut levels = known.clone();
        let npc = self.bestiary.zip(row.id).and_then(|(bestiary, id)| bestiary.cache().get(id));
        let stores_levels = npc.is_some_and(|npc| npc.levels() != Levels::default());
        // Such a cache leaves out a level of 1.
        for stat in Stat::LEVELS.into_iter().filter(|stat| stores_levels && !known.has(*stat)) {
            levels.set_whole(stat, row.stats.whole(stat).unwrap_or(1));
        }
        if stores_levels && !row.stats.has(Stat::Hitpoints) {
            row.stats.set_whole(Stat::Hitpoints, 1);
        }
        let count = Stat::LEVELS.iter().filter(|stat| known.has(**stat)).count();
        let source = match count {
            0 if stores_levels => Source::Cache,
            _ if stores_levels || count == Stat::LEVELS.len() => Source::Known,
            _ => Source::Estimated,
        };
        // The facts that go with trusted levels serve where there are no others.
        let mut beside = known.clone();
        beside.retain(|stat| count > 0 && matches!(stat, Stat::Hitpoints | Stat::Style));
        row.stats.fill(&beside);
        row.stats.retain(|stat| !stat.is_level());

        let mut evidence = run::evidence_of(&row, &levels);
        if let Some(bestiary) = self.bestiary {
            if bestiary.era() == Era::Classic {
                evidence.doubt = Doubt::Secondhand;
            }
            // Such a cache leaves out a bonus of 0.
            if bestiary.has_bonuses() && !evidence.stats.has_bonuses() {
                evidence.stats.set_whole(Stat::MeleeStrength, 0);
            }
        }
        Monster { row, evidence, source }
    }
}
