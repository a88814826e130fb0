//! Servers' own files. Each server is one module, which both reads and updates its format.

mod darkan;
mod json_edit;
pub(crate) mod line_edit;
mod lostcity;
mod matrix;
mod scape2009;
mod void;

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use npcstat_decoders::Game;

use crate::error::Result;
use crate::facts::{Fact, Place, Raw};
use crate::stats::{Row, Scale, Stat, Stats, Value};

pub(crate) const ALL: [&dyn Server; 5] =
    [&matrix::Matrix, &darkan::Darkan, &void::Void, &scape2009::Scape2009, &lostcity::LostCity];

pub(crate) trait Server: Sync {
    /// What `--to` calls it.
    fn name(&self) -> &'static str;

    /// Where its files are below its root, for a message.
    fn home(&self) -> &'static str;

    fn is_named_like_its_file(&self, path: &Path) -> bool;

    fn recognises(&self, file: &SourceFile<'_>) -> bool {
        self.is_named_like_its_file(file.path)
    }

    fn read(&self, file: &SourceFile<'_>, context: &mut Context) -> Result<Parsed>;

    /// The values that an export owns in this file.
    fn fields(&self, file: &SourceFile<'_>) -> &'static [Field];

    /// The edits that make these changes to a record, or why they cannot be made.
    fn edit(
        &self,
        file: &SourceFile<'_>,
        record: &Record,
        changes: &[Change],
    ) -> Result<Vec<Splice>, String>;

    /// The edit that adds these monsters, if a record of stats alone is a whole one.
    fn append(
        &self,
        _file: &SourceFile<'_>,
        _parsed: &Parsed,
        _new: &[(&Row, Vec<Change>)],
    ) -> Option<Splice> {
        None
    }

    /// The highest id that its files can hold.
    fn max_id(&self) -> u32 {
        u16::MAX.into()
    }

    /// Whether a record must have all five levels or none.
    fn needs_all_levels(&self) -> bool {
        false
    }

    /// What the developer must know after an export changes this file.
    fn advice(&self, _file: &SourceFile<'_>) -> Vec<String> {
        Vec::new()
    }
}

pub(crate) struct SourceFile<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    pub place: Place,
}

impl SourceFile<'_> {
    /// The line end that it uses, going by its first.
    fn newline(&self) -> &'static str {
        if self.text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) {
            "\r\n"
        } else {
            "\n"
        }
    }
}

/// What a server's files share, and what is read only once for all of them.
#[derive(Default)]
pub(crate) struct Context {
    /// For each file that maps symbolic names to ids, its content.
    id_lists: HashMap<PathBuf, HashMap<String, u32>>,
}

#[derive(Default)]
pub(crate) struct Parsed {
    pub records: Vec<Record>,
    /// Values and lines that cannot be read.
    pub problems: Vec<String>,
    /// What reads well here, and would still trip the server.
    pub hazards: Vec<String>,
}

impl Parsed {
    fn read_field(&mut self, record: &mut Record, field: &Field, raw: &Raw) {
        if let Err(why) = record.fact.try_read(field.stat, field.scale, raw) {
            self.problems.push(record.fact.place.bad_cell(field.key, raw, &why));
        }
    }

    fn read_id(&mut self, record: &mut Record, text: &str) {
        match text.trim().parse() {
            Ok(id) => record.fact.ids.push(id),
            Err(_) => self.problems.push(record.fact.place.bad_cell("id", text, "is not an id")),
        }
    }
}

/// One record of a server's file.
pub(crate) struct Record {
    pub fact: Fact,
    /// Where its text is. Later spans override earlier ones.
    spans: Vec<Range<usize>>,
    /// The name by which other records inherit from it.
    label: Option<String>,
    parent: Option<String>,
    /// A value that a table has no word for, and that must stay.
    pub locked: Option<Stat>,
}

impl Record {
    fn new(place: Place, span: Range<usize>) -> Self {
        let fact = Fact { game: Some(Game::RuneScape), ..Fact::new(place) };
        Self { fact, spans: vec![span], label: None, parent: None, locked: None }
    }

    fn span(&self) -> Range<usize> {
        self.spans.last().cloned().unwrap_or_default()
    }
}

/// For each record, the one that it inherits from.
pub(crate) fn parents(records: &[&Record]) -> Vec<Option<usize>> {
    let labels =
        records.iter().enumerate().filter_map(|(at, record)| Some((record.label.as_deref()?, at)));
    let labels: HashMap<_, _> = labels.collect();
    records.iter().map(|record| labels.get(record.parent.as_deref()?).copied()).collect()
}

/// A record and those that it inherits from, nearest first. The bound ends a cycle.
pub(crate) fn lineage(parents: &[Option<usize>], record: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(record), |at| parents[*at]).take(64)
}

/// What a server's records say, with what they inherit.
pub(crate) fn facts(records: &[Record]) -> Vec<Fact> {
    let parents = parents(&records.iter().collect::<Vec<_>>());
    let inherit = |at: usize| {
        let mut stats = Stats::default();
        lineage(&parents, at).for_each(|ancestor| stats.fill(&records[ancestor].fact.stats));
        Fact { stats, ..records[at].fact.clone() }
    };
    (0..records.len()).map(inherit).filter(|fact| !fact.stats.is_empty()).collect()
}

/// A value as a server stores it.
pub(crate) struct Field {
    pub stat: Stat,
    key: &'static str,
    pub scale: Scale,
    pub range: RangeInclusive<i64>,
}

const I16: RangeInclusive<i64> = i16::MIN as i64..=i16::MAX as i64;
const U16: RangeInclusive<i64> = 0..=u16::MAX as i64;
const I32: RangeInclusive<i64> = i32::MIN as i64..=i32::MAX as i64;

const fn x1(stat: Stat, key: &'static str, range: RangeInclusive<i64>) -> Field {
    Field { stat, key, scale: Scale::X1, range }
}

const fn x10(stat: Stat, key: &'static str, range: RangeInclusive<i64>) -> Field {
    Field { stat, key, scale: Scale::X10, range }
}

/// A value to write.
#[derive(Clone)]
pub(crate) struct Change {
    pub field: &'static Field,
    pub value: Value,
    /// For an estimated value, the comment that says so.
    pub remark: Option<String>,
}

impl Change {
    /// The value in the server's units, or its word for melee, ranged or magic.
    fn spelled(&self, styles: [&str; 3]) -> String {
        match self.value {
            Value::Number(number) => self.field.scale.write(number).to_string(),
            Value::Styles(chosen) => styles[chosen.main as usize].to_owned(),
        }
    }
}

/// Text that takes the place of a range of bytes.
pub(crate) type Splice = (Range<usize>, String);
