//! What a table from `estimate` says of its own values.

use std::fmt;

use super::{Raw, quantity, styles};
use npcstat_core::stats::{Grade, Scale, Stat, StatSet, Stats, Style, Tenths};

const SET_ASIDE: &str = " set aside: ";
const INFERRED: &str = "style inferred as ";

/// A fact that cannot be right for its monster.
#[derive(Debug, Clone, PartialEq)]
pub struct SetAside {
    pub stat: Stat,
    pub value: Tenths,
    pub why: String,
}

impl SetAside {
    /// The inverse of printing it.
    fn from_note(note: &str) -> Option<Self> {
        let (fact, why) = note.split_once(SET_ASIDE)?;
        let (column, value) = fact.split_once(' ')?;
        let stat = Stat::from_column(column)?;
        let value = quantity(stat, Scale::X1, &Raw::from(value)).ok()??;
        Some(Self { stat, value, why: why.to_owned() })
    }
}

impl fmt::Display for SetAside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}{SET_ASIDE}{}", self.stat, self.value, self.why)
    }
}

pub fn inferred_style_note(style: Style, reason: &str) -> String {
    format!("{INFERRED}{style}: {reason}")
}

#[derive(Debug, Clone, Default)]
pub struct Provenance {
    pub low: Stats,
    pub high: Stats,
    pub guessed: StatSet,
    pub corrected: StatSet,
    pub borrowed: StatSet,
    pub almanac: StatSet,
    pub unconfirmed: StatSet,
    pub grade: Option<Grade>,
    pub formula_max_hit: Option<Tenths>,
    pub set_aside: Vec<SetAside>,
    /// Its `source` is `estimated`.
    pub(super) is_estimated: bool,
    inferred_style: Option<Style>,
}

impl Provenance {
    pub fn interval(&self, stat: Stat) -> Option<(i64, i64)> {
        self.low.whole(stat).zip(self.high.whole(stat))
    }

    pub(super) fn read_notes(&mut self, notes: &str) {
        for note in notes.split("; ") {
            self.set_aside.extend(SetAside::from_note(note));
            if let Some((style, _)) =
                note.strip_prefix(INFERRED).and_then(|rest| rest.split_once(':'))
            {
                self.inferred_style = styles(style).ok().flatten().map(|styles| styles.main);
            }
        }
    }

    /// Tells the guesses from a person's edits, once the whole row is read.
    pub(super) fn settle(&mut self, stats: &Stats, lists_guesses: bool) {
        let bounded = self.low.keys() & self.high.keys();
        if !lists_guesses {
            let is_open = |stat: &Stat| self.interval(*stat).is_some_and(|(low, high)| low != high);
            self.guessed = bounded.iter().filter(is_open).collect();
            self.guessed |= if self.is_estimated { StatSet::LEVELS } else { StatSet::default() };
            self.guessed |= StatSet::from_iter(self.inferred_style.map(|_| Stat::Style));
        }
        let is_outside = |stat: &Stat| {
            // Under 10 life points count as one hitpoint.
            let least = i64::from(*stat == Stat::Hitpoints);
            let value = stats.whole(*stat).map(|value| value.max(least));
            value
                .zip(self.interval(*stat))
                .is_some_and(|(value, (low, high))| value < low || value > high)
        };
        let mut edited: StatSet = bounded.iter().filter(is_outside).collect();
        if self.inferred_style.is_some() && self.inferred_style != stats.style() {
            edited |= Stat::Style;
        }
        self.corrected = (self.corrected | edited) & stats.keys();
        self.guessed = (self.guessed - edited) & stats.keys();
        self.low.remove(edited);
        self.high.remove(edited);
        self.set_aside.retain(|fact| !(stats.keys() - self.guessed).contains(fact.stat));
    }
}
