//! Tables, and the formats that they are written in: CSV, JSON, Excel and aligned text.
//!
//! It must never know what a column means.

mod csv;
mod json;
pub mod markdown;
mod terminal;
mod xlsx;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use npcstat_decoders::{Npc, Value as Field};
use rayon::prelude::*;

use npcstat_core::stats::{Tenths, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum_macros::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    Csv,
    Json,
    Jsonl,
    Table,
    Xlsx,
    Markdown,
}

impl Format {
    pub const ALL: [Self; 6] =
        [Self::Csv, Self::Json, Self::Jsonl, Self::Table, Self::Xlsx, Self::Markdown];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Debug, Clone, Default)]
pub enum Cell<'a> {
    #[default]
    Empty,
    Number(Tenths),
    /// A number, to so many decimal places.
    Decimal(f64, usize),
    Text(Cow<'a, str>),
    Field(Field),
    Params(&'a Npc),
    /// The same, by these names. A param without one keeps its number.
    NamedParams(&'a Npc, &'a BTreeMap<u32, String>),
}

impl Cell<'_> {
    pub fn whole(number: impl TryInto<i64>) -> Self {
        number.try_into().ok().map(Tenths::from_x1).into()
    }

    pub fn flag(is_set: bool) -> Self {
        Self::Field(Field::Bool(is_set))
    }

    /// A part of a whole, from 0 to 1.
    pub fn share(part: usize, whole: usize) -> Self {
        if whole == 0 { Self::Empty } else { Self::Decimal(part as f64 / whole as f64, 3) }
    }

    fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Field(Field::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// Text as it is, nothing for an empty cell, and anything else as JSON spells it.
    fn write_plain(&self, out: &mut Vec<u8>) -> io::Result<()> {
        match (self, self.as_text()) {
            (_, Some(text)) => out.write_all(text.as_bytes()),
            (Self::Empty | Self::Field(Field::None), _) => Ok(()),
            _ => json::write_cell(self, out, false),
        }
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl From<Tenths> for Cell<'_> {
    fn from(number: Tenths) -> Self {
        Self::Number(number)
    }
}

impl From<u32> for Cell<'_> {
    fn from(id: u32) -> Self {
        Self::whole(id)
    }
}

impl From<Value> for Cell<'_> {
    fn from(value: Value) -> Self {
        value.number().map_or_else(|| value.to_string().into(), Self::Number)
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

type RowMaker<'a> = Box<dyn Fn(usize) -> Vec<Cell<'a>> + Sync + 'a>;

/// Rows are made as they are written, so that a table is never in memory as a whole.
pub struct Table<'a> {
    columns: Vec<String>,
    len: usize,
    row: RowMaker<'a>,
}

impl<'a> Table<'a> {
    pub fn new<T: Sync>(
        columns: impl IntoIterator<Item = impl ToString>,
        items: &'a [T],
        row: impl Fn(&'a T) -> Vec<Cell<'a>> + Sync + 'a,
    ) -> Self {
        let columns = columns.into_iter().map(|column| column.to_string()).collect();
        Self { columns, len: items.len(), row: Box::new(move |at| row(&items[at])) }
    }

    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Keeps only the columns at these places, in this order. None may come twice.
    pub fn only(self, places: Vec<usize>) -> Self {
        let Self { columns, len, row } = self;
        let columns = places.iter().map(|at| columns[*at].clone()).collect();
        let row = move |at| {
            let mut cells = row(at);
            places.iter().map(|at| std::mem::take(&mut cells[*at])).collect()
        };
        Self { columns, len, row: Box::new(row) }
    }

    /// For a terminal, `escape_controls` keeps text from acting as commands.
    pub fn write(
        &self,
        format: Format,
        escape_controls: bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match format {
            Format::Csv => csv::write(self, escape_controls, out),
            Format::Json => json::write(self, false, escape_controls, out),
            Format::Jsonl => json::write(self, true, escape_controls, out),
            Format::Markdown => out.write_all(markdown::table(self, usize::MAX).as_bytes()),
            Format::Xlsx => xlsx::write(self, out),
            Format::Table => terminal::write(self, out),
        }
    }

    /// The table for people.
    pub fn aligned(&self) -> String {
        let mut bytes = Vec::new();
        // Writing to memory cannot fail.
        let _ = terminal::write(self, &mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Renders runs of rows on every thread, while the runs before them are written in order.
    fn write_rows(
        &self,
        out: &mut dyn Write,
        render: impl Fn(std::ops::Range<usize>, &mut Vec<u8>) -> io::Result<()> + Sync,
    ) -> io::Result<()> {
        const RUN: usize = 64;
        let runs = 8 * rayon::current_num_threads().min(8);
        let (mut ready, mut next) = (vec![Vec::new(); runs], vec![Vec::new(); runs]);
        for first in (0..self.len + RUN * runs).step_by(RUN * runs) {
            let render_run = |(run, buffer): (usize, &mut Vec<u8>)| {
                let start = self.len.min(first + run * RUN);
                buffer.clear();
                render(start..self.len.min(start + RUN), buffer)
            };
            let mut rendered = Ok(());
            rayon::in_place_scope(|scope| {
                scope
                    .spawn(|_| rendered = next.par_iter_mut().enumerate().try_for_each(render_run));
                ready.iter().try_for_each(|buffer| out.write_all(buffer))
            })?;
            rendered?;
            std::mem::swap(&mut ready, &mut next);
        }
        Ok(())
    }
}

pub fn value_json(value: Value) -> serde_json::Value {
    match value.number() {
        Some(number) if number.is_whole() => number.x1().into(),
        Some(number) => number.to_f64().into(),
        None => value.to_string().into(),
    }
}
