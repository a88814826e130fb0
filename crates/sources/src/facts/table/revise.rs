//! Changing single cells of a CSV that a person keeps. Its other lines stay as they are.

use std::collections::BTreeMap;

use super::cell::REPLACE;
use super::columns::Column;
use super::{HEADER_SEARCH_ROWS, Header, Line, find_header};
use npcstat_core::files::Lines;
use npcstat_core::files::{newline, view};
use npcstat_core::stats::{Place, Row, Scale, Stat, Unit, Value, needs_guard};

/// What a cell is to say.
#[derive(Debug, Clone, PartialEq)]
pub enum Entry {
    Empty,
    Keep,
    /// The word `none`, which removes a fact.
    Removed,
    Value(Value),
    /// Consent to replace these values of the server's.
    Replace(Vec<Value>),
    /// A change by a share, such as `x1.2`.
    Factor(f64),
}

struct Record {
    line: usize,
    /// With the line ends around it.
    bytes: Vec<u8>,
    cells: Vec<Vec<u8>>,
    is_changed: bool,
}

/// A monster by its id, its name and its combat level.
type Identity = (Option<u32>, Option<String>, Option<i64>);

pub struct Revision {
    records: Vec<Record>,
    /// The place of the header among the records.
    header: usize,
    delimiter: u8,
    newline: &'static str,
    is_utf8: bool,
    /// The records that were added, by the monsters that they are for.
    added: BTreeMap<Identity, usize>,
}

fn records(bytes: &[u8], delimiter: u8) -> Vec<Record> {
    let lines = Lines::of(&view(bytes));
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(bytes);
    let (mut records, mut cells, mut start) = (Vec::new(), csv::ByteRecord::new(), 0);
    while reader.read_byte_record(&mut cells).unwrap_or(false) {
        let mut end = reader.position().byte() as usize;
        end += bytes[end..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        let blank = bytes[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        let cells = cells.iter().map(<[u8]>::to_vec).collect();
        records.push(Record {
            line: lines.at(start + blank),
            bytes: bytes[start..end].to_vec(),
            cells,
            is_changed: false,
        });
        start = end;
    }
    records
}

fn as_line(record: &Record) -> Line {
    let cells = record.cells.iter().map(|cell| view(cell).as_ref().into());
    Line { number: record.line, cells: cells.enumerate().collect() }
}

impl Revision {
    /// `None` if it has no header.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let with = |delimiter: u8| {
            let records = records(bytes, delimiter);
            let top: Vec<Line> = records.iter().take(HEADER_SEARCH_ROWS).map(as_line).collect();
            let (header, score) = find_header(&top)?;
            let is_utf8 = str::from_utf8(bytes).is_ok();
            Some((
                score,
                Self {
                    records,
                    header,
                    delimiter,
                    newline: newline(bytes),
                    is_utf8,
                    added: BTreeMap::new(),
                },
            ))
        };
        Some(b"|\t;,".iter().copied().filter_map(with).max_by_key(|(score, _)| *score)?.1)
    }

    /// The column that passes a test, which is added under `name` if there is none.
    fn column(&mut self, name: &str, is_it: impl Fn(Column) -> bool) -> (usize, Option<Column>) {
        let header = &mut self.records[self.header];
        let meaning = |cell: &Vec<u8>| Column::of(&view(cell));
        if !header.cells.iter().filter_map(meaning).any(&is_it) {
            header.cells.push(name.into());
            header.is_changed = true;
        }
        let at = header
            .cells
            .iter()
            .position(|cell| meaning(cell).is_some_and(&is_it))
            .unwrap_or(header.cells.len() - 1);
        (at, meaning(&header.cells[at]))
    }

    fn put(&mut self, record: usize, column: usize, text: &str) {
        let record = &mut self.records[record];
        record.cells.resize(record.cells.len().max(column + 1), Vec::new());
        record.cells[column] = text.into();
        record.is_changed = true;
    }

    fn row_for(&mut self, monster: &Row) -> usize {
        let key = (monster.id, monster.name.clone(), monster.combat_level());
        if let Some(&at) = self.added.get(&key) {
            return at;
        }
        let at = self.records.len();
        self.records.push(Record {
            line: usize::MAX,
            bytes: self.newline.into(),
            cells: Vec::new(),
            is_changed: true,
        });
        self.added.insert(key, at);
        if let Some(name) = monster.name.as_deref().filter(|name| self.is_utf8 || name.is_ascii()) {
            let (column, _) = self.column("name", |column| column == Column::Name);
            // A spreadsheet would run a name that starts like a formula.
            self.put(
                at,
                column,
                &if needs_guard(name) { format!("'{name}") } else { name.to_owned() },
            );
        }
        if let Some(id) = monster.id {
            let (column, _) = self.column("id", |column| column == Column::Id);
            self.put(at, column, &id.to_string());
        } else if let Some(level) = monster.combat_level() {
            let (column, _) = self.column("combat_level", |column| {
                matches!(column, Column::Stat(Stat::CombatLevel, _))
            });
            self.put(at, column, &level.to_string());
        }
        at
    }

    /// Sets a cell of the row on `line`, or of a new row for the monster. `hit_scale` is that of a
    /// file whose header does not tell.
    pub fn set(
        &mut self,
        line: Option<usize>,
        monster: &Row,
        stat: Stat,
        entry: &Entry,
        hit_scale: Option<Scale>,
    ) {
        let found = self.row_on(line);
        if found.is_none() && *entry == Entry::Empty {
            return;
        }
        let record = found.unwrap_or_else(|| self.row_for(monster));
        let place = Place::default();
        let of_hits =
            Header::new(&place, &as_line(&self.records[self.header])).hit_scale().or(hit_scale);
        // A new column must not change the scale of the hits that are there.
        let name = match (stat, of_hits) {
            (Stat::Hitpoints, Some(Scale::X10)) => "lifepoints".into(),
            (_, None) if stat.is_hit() => format!("{stat}_x1"),
            _ => stat.to_string(),
        };
        let (column, meaning) =
            self.column(&name, |column| matches!(column, Column::Stat(own, _) if own == stat));
        let scale =
            if let Some(Column::Stat(_, Some(scale))) = meaning { Some(scale) } else { of_hits };
        let spelled = |value: &Value| match value {
            Value::Number(number) if stat.unit() == Unit::Health && scale == Some(Scale::X10) => {
                number.x10().to_string()
            }
            value => value.plain().to_string(),
        };
        let text = match entry {
            Entry::Empty => String::new(),
            Entry::Keep => "keep".into(),
            Entry::Factor(factor) => format!("x{}", (factor * 1e6).round() / 1e6),
            Entry::Removed => "none".into(),
            Entry::Value(value) => spelled(value),
            Entry::Replace(values) => {
                format!("{REPLACE} {}", values.iter().map(spelled).collect::<Vec<_>>().join(" or "))
            }
        };
        self.put(record, column, &text);
    }

    /// Accepts a record of its own for a monster, in the row on `line` or in a new one.
    pub fn add_record(&mut self, line: Option<usize>, monster: &Row) {
        let record = self.row_on(line).unwrap_or_else(|| self.row_for(monster));
        let (column, _) = self.column("record", |column| column == Column::Record);
        self.put(record, column, "add");
    }

    /// Asks for a kill time, or with `None` no longer does.
    pub fn set_kill_time(
        &mut self,
        line: Option<usize>,
        monster: &Row,
        seconds: Option<crate::facts::tuning::KillTime>,
    ) {
        if let Some(record) = self.row_on(line).or_else(|| seconds.map(|_| self.row_for(monster))) {
            let (column, _) = self.column("kill_time", |column| column == Column::KillTime);
            self.put(record, column, &seconds.map_or(String::new(), |seconds| seconds.to_string()));
        }
    }

    fn row_on(&self, line: Option<usize>) -> Option<usize> {
        self.records.binary_search_by_key(&line?, |record| record.line).ok()
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let (mut bytes, width) = (Vec::new(), self.records[self.header].cells.len());
        for mut record in self.records {
            if !bytes.is_empty() && !bytes.ends_with(b"\n") && !bytes.ends_with(b"\r") {
                bytes.extend(self.newline.bytes());
            }
            if !record.is_changed {
                bytes.extend(record.bytes);
                continue;
            }
            if record.bytes.starts_with("\u{FEFF}".as_bytes())
                && !record.cells[0].starts_with("\u{FEFF}".as_bytes())
            {
                bytes.extend("\u{FEFF}".bytes());
            }
            record.cells.resize(record.cells.len().max(width), Vec::new());
            let mut writer =
                csv::WriterBuilder::new().delimiter(self.delimiter).from_writer(&mut bytes);
            // Writing to memory cannot fail.
            let _ = writer.write_record(&record.cells);
            drop(writer);
            bytes.pop();
            let ends = record.bytes.iter().rev().take_while(|byte| b"\r\n".contains(byte)).count();
            bytes.extend(&record.bytes[record.bytes.len() - ends..]);
        }
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use npcstat_core::stats::Tenths;

    #[test]
    fn a_persons_rows_columns_and_units_stay() {
        let text = "My notes\r\nName;LP;Why\r\nMan;70;\"a;b\"\r\n\r\nImp;80;mine";
        let mut revision = Revision::of(text.as_bytes()).unwrap();
        let number = |tenths| Entry::Value(Value::Number(Tenths::from_x10(tenths)));
        let rat = Row { id: Some(47), name: Some("=Rat".into()), ..Row::default() };
        revision.set(Some(3), &rat, Stat::Hitpoints, &number(95), None);
        revision.set(None, &rat, Stat::MaxHit, &number(12), None);
        revision.set(None, &rat, Stat::Hitpoints, &Entry::Keep, None);
        assert_eq!(
            String::from_utf8(revision.into_bytes()).unwrap(),
            "My notes\r\nName;LP;Why;id;max_hit\r\nMan;95;\"a;b\";;\r\n\r\nImp;80;mine\r\n'=Rat;keep;;47;12\r\n"
        );
    }
}
