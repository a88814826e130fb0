//! The styles of the monsters of 2012, from what points to them.

use std::collections::HashMap;

use npcstat::{Bestiary, Row, Stat, Stats, Style};
use npcstat_core::oddness::limits::BOSS_LEVEL;
use npcstat_core::stats::Styles;

/// Since 2012 many NPCs have a weak second attack. One that is this accurate is a real one.
const SHARE_OF_ACCURACY: f64 = 0.8;
const LEVEL_OF_A_SPECIALIST: i64 = 100;

/// What is said of one monster's styles.
pub struct Signs<'a> {
    /// Each server's label, and the style that it gives.
    pub servers: Vec<(String, Style)>,
    /// The style that Darkan gives it, which may only be there for its reach.
    pub reach: Option<Style>,
    /// The same NPC in RuneScape of 2024.
    pub later: Option<Stats>,
    pub cached: &'a Stats,
    pub level: i64,
}

/// The figures that most of these ids have in a later cache, where their name is still the same.
pub fn later(cache: &Bestiary, ids: &[u32], name: &str) -> Option<Stats> {
    let is_same = |row: &Row| row.name.as_deref().is_some_and(|own| own.eq_ignore_ascii_case(name));
    let rows: Vec<Row> = ids
        .iter()
        .filter_map(|id| cache.get(*id))
        .filter(|row| is_same(row) && row.stats.style().is_some())
        .collect();
    let mut counts: HashMap<Option<Style>, usize> = HashMap::new();
    rows.iter().for_each(|row| *counts.entry(row.stats.style()).or_default() += 1);
    rows.into_iter().rev().max_by_key(|row| counts[&row.stats.style()]).map(|row| row.stats)
}

impl Signs<'_> {
    fn has_bonus(&self, style: Style) -> bool {
        let bonuses = [self.cached.attack_bonus(style), self.cached.get(style.strength_bonus())];
        bonuses.into_iter().flatten().any(|bonus| bonus.x10() > 0)
    }

    /// The labels of all that points to a style.
    fn for_style(&self, style: Style) -> Vec<String> {
        let servers =
            self.servers.iter().filter(|(_, own)| *own == style).map(|(label, _)| label.clone());
        let signs = [
            ("rs3", self.later.as_ref().and_then(Stats::style) == Some(style)),
            ("reach", self.reach == Some(style) && style != Style::Melee),
            ("bonus", self.has_bonus(style)),
        ];
        servers
            .chain(signs.into_iter().filter(|(_, holds)| *holds).map(|(label, _)| label.into()))
            .collect()
    }

    fn has_later_attack(&self, style: Style) -> bool {
        let accuracy = |style: Style| {
            let stat =
                [Stat::MeleeAccuracy, Stat::RangedAccuracy, Stat::MagicAccuracy][style as usize];
            Some(self.later.as_ref()?.get(stat)?.to_f64())
        };
        let (Some(later), Some(own)) = (&self.later, accuracy(style)) else { return false };
        later.whole(style.max_hit()) > Some(0)
            && later.style().and_then(accuracy).is_some_and(|main| own >= SHARE_OF_ACCURACY * main)
    }

    /// The later game gave many fighters a new class, and melee is most servers' default. So no
    /// sign counts alone, except a server that names another style than melee.
    pub fn styles(&self) -> Option<(Styles, Vec<String>)> {
        // A reach says little of which style it is for, so the later game settles a tie between those two.
        let later = self
            .later
            .as_ref()
            .and_then(Stats::style)
            .filter(|_| self.for_style(Style::Melee).is_empty());
        let support = |style: &Style| (self.for_style(*style).len(), later == Some(*style));
        let main = Style::ALL.into_iter().rev().max_by_key(support)?;
        let (labels, is_named) =
            (self.for_style(main), self.servers.iter().any(|(_, own)| *own == main));
        let mut styles = Styles::from(main);
        for style in Style::ALL.into_iter().filter(|style| self.has_later_attack(*style)) {
            if self.level >= BOSS_LEVEL
                || self.has_bonus(style)
                || self.reach == Some(style) && style != Style::Melee
            {
                styles = styles.with(style);
            }
        }
        // Of the stronger monsters that the later game made poor in melee, three in four already were.
        let is_specialist = self.level >= LEVEL_OF_A_SPECIALIST
            && main != Style::Melee
            && !self.has_later_attack(Style::Melee);
        let is_supported = labels.len() > 1
            || is_specialist && !labels.is_empty()
            || is_named && main != Style::Melee
            || styles != main.into() && !labels.is_empty();
        is_supported.then_some((styles, labels))
    }
}
