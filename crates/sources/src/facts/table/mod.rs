//! Tables as people save them. Each format gives rows of cells, and one reader gives them meaning.

mod cell;
mod columns;
mod delimited;
mod json;
mod ods;
pub mod revise;
mod workbook;

use npcstat_decoders::Game;

use super::Unread;
use super::number::{self, Raw};
use super::tuning::{self, Group};
use super::{Accepted, Fact, Provenance};
use columns::Column;
use npcstat_core::error::Error;
use npcstat_core::messages::{Concern, Diagnostics, Severity, listed};
use npcstat_core::stats::{Grade, Place, Scale, Stat, StatSet, game_named, header_key, unguard};

/// How many rows of titles may stand above the header.
const HEADER_SEARCH_ROWS: usize = 50;

/// The cause of a fault in the wiki calculator's table, which the user cannot mend.
pub const UNCLEAR_HIT: &str = "a hit that the wiki leaves unclear";

const MAX_ROWS: usize = 2_000_000;

fn within_row_limit(place: &Place, rows: usize) -> Result<(), Error> {
    match rows <= MAX_ROWS {
        true => Ok(()),
        false => Err(Error::at(place, "it is past the limit of 2,000,000 rows; split it")),
    }
}

/// The cells of a row that are not empty, each with the index of its column.
struct Line {
    number: usize,
    cells: Vec<(usize, Raw)>,
}

pub struct Reader<'a> {
    pub hit_scale: Option<Scale>,
    /// A file of corrections must be understood whole, as a row that is lost may protect a value.
    pub is_strict: bool,
    pub report: &'a mut Diagnostics,
}

/// The line that names the most columns, and how many it names.
fn find_header(lines: &[Line]) -> Option<(usize, usize)> {
    let known = |line: &Line| {
        line.cells
            .iter()
            .filter(|(_, raw)| Column::of(&raw.to_string()).is_some_and(Column::is_read))
            .count()
    };
    let scores = lines.iter().take(HEADER_SEARCH_ROWS).map(known).enumerate();
    scores.rev().max_by_key(|(_, score)| *score).filter(|(_, score)| *score > 0)
}

fn no_header(place: &Place) -> Unread {
    Unread::NotFacts(format!(
        "{place} has no header row that is understood; name its columns, such as id, name, \
         combat_level, lifepoints, max_hit and style"
    ))
}

struct Header<'a> {
    names: Vec<String>,
    columns: Vec<Option<Column>>,
    place: &'a Place,
    game: Option<Game>,
    /// Its format does not tell 20% from 0.2.
    hides_percent: bool,
}

impl<'a> Header<'a> {
    fn new(place: &'a Place, line: &Line) -> Self {
        let mut names =
            vec![String::new(); line.cells.iter().map(|(at, _)| at + 1).max().unwrap_or(0)];
        line.cells.iter().for_each(|(at, raw)| names[*at] = raw.to_string());
        Self {
            columns: names.iter().map(|name| Column::of(name)).collect(),
            names,
            place,
            game: None,
            hides_percent: false,
        }
    }

    fn column(&self, at: usize) -> Option<Column> {
        *self.columns.get(at)?
    }

    fn has(&self, column: Column) -> bool {
        self.columns.contains(&Some(column))
    }

    /// A max hit is on the scale of the health column beside it.
    fn hit_scale(&self) -> Option<Scale> {
        let has = |stat, scale| self.has(Column::Stat(stat, Some(scale)));
        match (has(Stat::Hitpoints, Scale::X1), has(Stat::Hitpoints, Scale::X10)) {
            (true, false) => Some(Scale::X1),
            (false, true) => Some(Scale::X10),
            // Only `dump` writes this column, and it writes x1.
            _ => has(Stat::StrongClassAffinity, Scale::X1).then_some(Scale::X1),
        }
    }
}

impl Line {
    /// Whether it holds what only a row of corrections would, and no title or remark.
    fn looks_like_a_correction(&self) -> bool {
        let texts = || self.cells.iter().map(|(_, raw)| raw.to_string().trim().to_lowercase());
        let is_word =
            |text: &String| ["keep", "none", "melee", "ranged", "magic"].contains(&text.as_str());
        self.cells.len() > 1
            && texts().any(|text| {
                is_word(&text) || text.parse::<f64>().is_ok() || tuning::factor(&text).is_some()
            })
    }
}

impl Reader<'_> {
    /// Titles above the header are skipped, and so would be a row that sorting has put there.
    fn check_titles(&mut self, place: &Place, titles: &[Line]) {
        for line in titles.iter().filter(|line| self.is_strict && line.looks_like_a_correction()) {
            let message = format!(
                "{}: this row stands above the header; move the header to the top",
                place.line(line.number)
            );
            self.report.add(Concern::UnreadRow, message);
        }
    }

    fn read_lines(
        &mut self,
        header: &Header<'_>,
        lines: impl IntoIterator<Item = Line>,
    ) -> Result<Vec<Fact>, Unread> {
        let place = header.place;
        let is_unknown =
            |(name, column): &(&String, &Option<Column>)| column.is_none() && !name.is_empty();
        let unknown: Vec<_> = header
            .names
            .iter()
            .zip(&header.columns)
            .filter(is_unknown)
            .map(|(name, _)| format!("\"{name}\""))
            .collect();
        if !unknown.is_empty() {
            let message = if self.is_strict {
                format!(
                    "{place}: not understood as a column: {}; use a name such as hitpoints or max_hit, or note for your own remarks",
                    listed(unknown)
                )
            } else {
                format!("{place}: not understood as a column, and ignored: {}", listed(unknown))
            };
            self.report.add(Concern::Ignored, message);
        }
        let hit_scale = header.hit_scale().or(self.hit_scale);
        let mut facts = Vec::new();
        for mut line in lines.into_iter().filter(|line| !line.cells.is_empty()) {
            let repeats = |(at, raw): &(usize, Raw)| matches!(raw, Raw::Text(text) if header.names.get(*at) == Some(text));
            let starts_with =
                |test: fn(&str) -> bool| matches!(&line.cells[0].1, Raw::Text(text) if test(text));
            if line.cells.iter().all(repeats) || starts_with(|text| text.starts_with("```")) {
                continue;
            }
            if starts_with(|text| {
                text.len() < 16
                    && ["total", "totals", "grandtotal", "sum", "average"]
                        .contains(&header_key(text).as_str())
            }) {
                self.report.add(
                    Concern::Ignored,
                    format!("{}: a row of totals, ignored", place.line(line.number)),
                );
                continue;
            }
            line.cells.sort_by_key(|(at, _)| header.column(*at).map(Column::reading_order));
            facts.extend(self.read_line(header, &line, hit_scale)?);
        }
        Ok(facts)
    }

    fn read_line(
        &mut self,
        header: &Header<'_>,
        line: &Line,
        hit_scale: Option<Scale>,
    ) -> Result<Option<Fact>, Unread> {
        let mut fact = Fact { game: header.game, ..Fact::new(header.place.line(line.number)) };
        let (mut has_bad_cell, reported) = (false, self.report.all().len());
        for (at, raw) in &line.cells {
            let Some(column) = header.column(*at) else {
                if self.is_strict && header.names.get(*at).is_none_or(String::is_empty) {
                    let message = format!(
                        "{}: \"{raw}\" stands under no header; name its column",
                        fact.place
                    );
                    self.report.add(Concern::UnreadValue, message);
                }
                continue;
            };
            let outcome = match column {
                Column::Id => {
                    number::ids(raw).map(|ids| fact.ids = ids.into()).map_err(str::to_owned)
                }
                Column::Stat(stat, _) if matches!(raw, Raw::Text(text) if text.eq_ignore_ascii_case("none")) =>
                {
                    fact.removed |= stat;
                    Ok(())
                }
                Column::Stat(stat, _) if matches!(raw, Raw::Text(text) if text.eq_ignore_ascii_case("keep")) =>
                {
                    fact.kept |= stat;
                    Ok(())
                }
                Column::Stat(stat, _)
                    if self.is_strict
                        && let Some(factor) = cell::factor(stat, raw) =>
                {
                    factor.map(|factor| {
                        fact.tuning.get_or_insert_default().factors.push((stat, factor))
                    })
                }
                Column::Group if self.is_strict => Group::parse(&raw.to_string())
                    .map(|group| fact.tuning.get_or_insert_default().group = Some(group)),
                Column::KillTime if self.is_strict => tuning::KillTime::parse(&raw.to_string())
                    .map(|seconds| fact.tuning.get_or_insert_default().kill_time = Some(seconds)),
                Column::Like if self.is_strict => {
                    fact.tuning.get_or_insert_default().like = Some(raw.to_string());
                    Ok(())
                }
                Column::Player if self.is_strict => {
                    fact.tuning.get_or_insert_default().player = Some(raw.to_string());
                    Ok(())
                }
                Column::Stat(stat, scale) => {
                    let ambiguous = || {
                        Unread::AmbiguousScale(format!(
                            "{}: {} takes its scale from a hitpoints (x1) or a lifepoints (x10) column, and \
                             there are both or neither; give --hit-scale 1 or --hit-scale 10",
                            header.place, header.names[*at]
                        ))
                    };
                    let scale = scale.or(hit_scale).ok_or_else(ambiguous)?;
                    let unused = match cell::refuse_relative(stat, raw, self.is_strict) {
                        Ok(()) => cell::read(&mut fact, stat, scale, raw, header),
                        Err(why) => Err(why.into()),
                    };
                    let tell = |why| {
                        self.report.add(
                            Concern::Ignored,
                            fact.place.bad_cell(&header.names[*at], raw, why),
                        )
                    };
                    unused.map(|why| why.into_iter().for_each(tell))
                }
                Column::OtherStyles => fact.try_read(Stat::Style, Scale::X1, raw),
                Column::Bound { stat, is_high } => {
                    number::quantity(stat, Scale::X1, raw).map(|bound| {
                        let Provenance { low, high, .. } =
                            &mut **fact.provenance.get_or_insert_default();
                        if is_high { high } else { low }.set(stat, bound);
                    })
                }
                Column::FormulaMaxHit => number::quantity(Stat::MaxHit, Scale::X1, raw)
                    .map(|hit| fact.provenance.get_or_insert_default().formula_max_hit = hit),
                Column::Record if self.is_strict && raw.to_string().eq_ignore_ascii_case("add") => {
                    fact.accepted.push(Accepted::Record);
                    Ok(())
                }
                Column::Record if self.is_strict => {
                    Err("is not understood; write add, or nothing".into())
                }
                Column::Passed | Column::Record => Ok(()),
                _ => read_text(column, &raw.to_string(), header, &mut fact),
            };
            if let Err(why) = outcome {
                has_bad_cell = true;
                let message = fact.place.bad_cell(&header.names[*at], raw, &why);
                match (column, header.game) {
                    (Column::Stat(Stat::MaxHit, _), Some(_)) => self.report.add_as(
                        Concern::UnreadValue,
                        Severity::Error,
                        UNCLEAR_HIT.into(),
                        message,
                    ),
                    _ => self.report.add(Concern::UnreadValue, message),
                }
            }
        }
        if self.report.all().len() > reported && !(fact.ids.is_empty() && fact.names.is_empty()) {
            self.report.attribute(reported, &fact.row());
        }
        if let Some(provenance) = &mut fact.provenance {
            provenance.settle(&fact.stats, header.has(Column::Guessed));
        }
        // Such as a footnote, or a row of units under the header.
        let is_no_monster = fact.ids.is_empty()
            && fact.stats.is_empty()
            && fact.kept.is_empty()
            && fact.tuning.is_none()
            && fact.accepted.is_empty()
            && (fact.names.is_empty() || has_bad_cell);
        Ok((!is_no_monster).then_some(fact))
    }
}

fn stat_list(text: &str) -> Result<StatSet, String> {
    let stat = |word| {
        Stat::from_column(word)
            .or_else(|| Stat::from_key(&header_key(word)))
            .ok_or_else(|| format!("names {word}, which is no column"))
    };
    text.split([' ', ',', ';']).filter(|word| !word.is_empty()).map(stat).collect()
}

fn read_text(
    column: Column,
    text: &str,
    header: &Header<'_>,
    fact: &mut Fact,
) -> Result<(), String> {
    let provenance = &mut fact.provenance;
    // People's own tables have notes and grades too, which mean something else.
    let is_ours = header.has(Column::Source) || header.has(Column::Guessed);
    match column {
        Column::Name => fact.names.push(unguard(text).to_owned()),
        Column::Version => fact.place = fact.place.at(format_args!("version {text}")),
        Column::Family => fact.family = Some(text.into()),
        Column::Game => fact.game = Some(game_named(text).ok_or("is not runescape or oldschool")?),
        Column::Guessed => provenance.get_or_insert_default().guessed = stat_list(text)?,
        Column::Corrected if is_ours => {
            provenance.get_or_insert_default().corrected = stat_list(text)?
        }
        Column::Borrowed if is_ours => {
            provenance.get_or_insert_default().borrowed = stat_list(text)?
        }
        Column::Almanac if is_ours => provenance.get_or_insert_default().almanac = stat_list(text)?,
        Column::Unconfirmed if is_ours => {
            provenance.get_or_insert_default().unconfirmed = stat_list(text)?
        }
        Column::Grade if is_ours => provenance.get_or_insert_default().grade = Grade::named(text),
        Column::Notes if is_ours => provenance.get_or_insert_default().read_notes(text),
        Column::Source if text.eq_ignore_ascii_case("estimated") => {
            provenance.get_or_insert_default().is_estimated = true;
        }
        _ => {}
    }
    Ok(())
}
