//! One record of a server's file.

use std::ops::Range;

use super::Field;
use super::line_edit::Mark;
use crate::facts::{Fact, Raw};
use crate::stats::{Place, Stat, StatSet, Style};

pub(crate) struct Record {
    /// Its stats are what its own fields hold, placeholders included.
    pub fact: Fact,
    /// Where its text is. Later spans override earlier ones.
    pub(super) spans: Vec<Range<usize>>,
    /// The name by which other records, or other files, refer to it.
    pub(super) label: Option<String>,
    pub(super) parent: Option<String>,
    /// What the lock calls it.
    pub key: String,
    /// Values that a table has no word for, and that must stay.
    pub locked: StatSet,
    /// Guesses that still stand under the comment that an export gave them.
    pub marked: StatSet,
    /// Absent values for which the server takes a person's from another file.
    pub implied: StatSet,
    /// The name of its attacks in another file.
    pub(super) attacks_name: Option<String>,
    /// The kinds of hit that it makes, if the server's attacks are at hand.
    pub(super) attacks: Option<Vec<(Style, String)>>,
}

impl Record {
    pub(super) fn new(place: Place, span: Range<usize>) -> Self {
        Self {
            fact: Fact::new(place),
            spans: vec![span],
            label: None,
            parent: None,
            key: String::new(),
            locked: StatSet::default(),
            marked: StatSet::default(),
            implied: StatSet::default(),
            attacks_name: None,
            attacks: None,
        }
    }

    pub(super) fn span(&self) -> Range<usize> {
        self.spans.last().cloned().unwrap_or_default()
    }

    /// Dumps of a cache give a nameless NPC the name `null`.
    pub(super) fn name(&mut self, name: &str) {
        self.fact.names.extend((!name.eq_ignore_ascii_case("null")).then(|| name.to_owned()));
    }

    /// A value that was edited to lie outside the interval in its comment is a person's.
    pub(super) fn note_mark(&mut self, field: &Field, mark: Option<Mark>) {
        let number = self.fact.stats.get(field.stat).map(|value| field.number(value));
        self.marked -= field.stat;
        if mark.is_some_and(|mark| mark.admits(number)) {
            self.marked |= field.stat;
        }
    }
}

#[derive(Default)]
pub(crate) struct Parsed {
    pub records: Vec<Record>,
    /// Values and lines that cannot be read.
    pub problems: Vec<String>,
    /// What reads well here, and would still trip the server.
    pub hazards: Vec<String>,
    /// The fields that some record has a key for.
    pub seen: StatSet,
}

impl Parsed {
    pub(super) fn read_field(&mut self, record: &mut Record, field: &Field, raw: &Raw) {
        self.seen |= field.stat;
        match field.read(raw) {
            // Such as the style of a scripted boss.
            Ok(None) if field.stat == Stat::Style => record.locked |= Stat::Style,
            Ok(value) => record.fact.stats.set_value(field.stat, value),
            // Custom bosses have joke levels, and no server's is ever written.
            Err(_)
                if field.stat == Stat::CombatLevel
                    && matches!(crate::facts::number(raw), Ok(Some(_))) => {}
            Err(why) => self.problems.push(record.fact.place.bad_cell(&field.key, raw, &why)),
        }
    }

    pub(super) fn read_id(&mut self, record: &mut Record, text: &str) {
        match text.trim().parse() {
            Ok(id) => record.fact.ids.push(id),
            // A record that is switched off.
            Err(_) if text.trim() == "-1" => {}
            Err(_) => self.problems.push(record.fact.place.bad_cell("id", text, "is not an id")),
        }
    }
}
