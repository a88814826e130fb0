//! The stat lines that weights are fitted and scored on.

use std::collections::{HashMap, HashSet};

use crate::ESTIMATED;
use crate::evidence::{Evidence, MAX_LEVEL};
use crate::model::features::Regime;
use npcstat_core::error::{Result, refuse};
use npcstat_core::formulas;
use npcstat_core::stats::{Row, Stat, StatSet, Style, Styles, family_key};
use npcstat_sources::facts::Facts;

/// With fewer, the weights would hardly leave their starting values.
const FEWEST_LINES: usize = 50;

/// A monster whose true levels are known.
#[derive(Debug, Clone)]
pub struct Line {
    pub row: Row,
    pub family: String,
    pub style: Style,
}

impl Line {
    /// A level outside the main style that is 0 or absent counts as 1.
    pub fn truth(&self, stat: Stat) -> i64 {
        self.row.stats.whole(stat).unwrap_or(1).clamp(1, MAX_LEVEL)
    }

    pub fn evidence(&self) -> Evidence {
        let mut evidence = Evidence::of_row(&self.row);
        evidence.stats.remove(StatSet::LEVELS);
        evidence
    }

    /// A server gives one style, which for a monster with several may be any of them.
    pub fn in_other_styles(&self) -> impl Iterator<Item = Self> {
        let styles = self.row.stats.styles().into_iter().flat_map(Styles::iter);
        styles.filter(|style| *style != self.style && self.truth(style.power()) > 1).map(|style| {
            let mut line = Self { style, ..self.clone() };
            let stats = &mut line.row.stats;
            let hit = formulas::max_hit(
                self.truth(style.power()),
                stats.get(style.strength_bonus()).unwrap_or_default(),
            );
            stats.remove(StatSet::HITS);
            stats.set_style(style);
            stats.set_whole(Stat::MaxHit, hit);

            line
        })
    }

    pub fn regime(&self) -> Option<Regime> {
        let [a, s, d, r, m, h] = ESTIMATED.map(|stat| self.truth(stat));
        let own = match self.style {
            Style::Melee => a + s,
            other => formulas::distance_offence(self.truth(other.power())),
        };
        let shown = self.row.combat_level().filter(|level| *level > 0)?;
        Some(match formulas::offence(a, s, r, m) {
            offence if formulas::combat_level(d, h, offence) != shown => Regime::HandSet,
            offence if offence == own => Regime::MainStyle,
            _ => Regime::OtherStyle,
        })
    }
}

/// The lines of each name that have a combat level.
pub(super) struct Namesakes<'a>(HashMap<String, Vec<&'a Line>>);

impl<'a> Namesakes<'a> {
    pub fn among(lines: &'a [Line]) -> Self {
        let mut by_name: HashMap<String, Vec<&Line>> = HashMap::new();
        for line in lines.iter().filter(|line| line.row.combat_level() > Some(0)) {
            line.row
                .name
                .iter()
                .for_each(|name| by_name.entry(family_key(name)).or_default().push(line));
        }
        Self(by_name)
    }

    /// All the lines of a line's name, itself among them.
    pub fn with(&self, line: &Line) -> &[&'a Line] {
        let name = line.row.name.as_deref().filter(|_| line.row.combat_level() > Some(0));
        name.and_then(|name| self.0.get(&family_key(name))).map_or(&[], Vec::as_slice)
    }

    /// Some of those at other combat levels. A bound keeps a name with very many lines cheap.
    pub fn of(&self, line: &Line) -> Vec<&'a Line> {
        let others = self
            .with(line)
            .iter()
            .take(64)
            .filter(|other| other.row.combat_level() != line.row.combat_level());
        others.copied().collect()
    }
}

/// One for each distinct combat level, hitpoints and five levels. A row needs a style, hitpoints,
/// a max hit, and that style's levels above 0.
pub fn distinct(facts: &Facts) -> Result<Vec<Line>> {
    let mut seen = HashSet::new();
    let mut lines = Vec::new();
    for (at, fact) in facts.facts.iter().enumerate() {
        let (row, stats) = (fact.row(), &fact.stats);
        let Some(style) = stats.style() else { continue };
        let mut needed = style.main_levels().iter().chain(&[Stat::Hitpoints]);
        let is_whole =
            needed.all(|stat| stats.whole(*stat) > Some(0) && !fact.guessed().contains(*stat));
        let key = (row.combat_level(), ESTIMATED.map(|stat| stats.get(stat)));
        if is_whole && stats.hit(style, style).is_some() && seen.insert(key) {
            let family = fact
                .family
                .as_deref()
                .map(str::to_owned)
                .or(row.name_key())
                .unwrap_or_else(|| at.to_string());
            lines.push(Line { row, family, style });
        }
    }
    if lines.len() < FEWEST_LINES {
        refuse!(
            "{} has {} distinct stat lines, and a model needs {FEWEST_LINES}; each takes \
             combat_level, hitpoints, max_hit, style, defence and the true levels of that style",
            facts.source,
            lines.len()
        );
    }
    Ok(lines)
}
