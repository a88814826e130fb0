//! Reading a lock of any version.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Deserialize;

use super::entry::{Input, Locked};
use super::file::{END, FORMAT, Header, InputNames, Keep, Line, VERSION_KEY};
use super::migrate::{self, Old};
use super::stored::{Damage, StoredRecord, parse};
use npcstat_core::files::{Lines, merge_marker};
use npcstat_core::stats::{Row, Stat, StatSet};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredKeep {
    id: Option<u32>,
    name: Option<String>,
    combat_level: Option<i64>,
    fields: String,
    file: String,
    place: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredHeader {
    home: Option<String>,
    pending: bool,
    gitignore: Option<String>,
    sources: InputNames,
    keep: Vec<StoredKeep>,
}

impl StoredKeep {
    fn keep(self) -> Option<Keep> {
        let stats: StatSet =
            self.fields.split(' ').map(Stat::from_column).collect::<Option<_>>()?;
        let mut monster = Row { id: self.id, name: self.name, ..Row::default() };
        monster.stats.set_whole(Stat::CombatLevel, self.combat_level);
        Some(Keep { monster, stats, file: Arc::new(Input { name: self.file, place: self.place }) })
    }
}

fn header(text: &str) -> Result<Header, Damage> {
    let StoredHeader { home, pending, gitignore, sources, keep } = parse(text, 0)?;
    let Some(keeps) = keep.into_iter().map(StoredKeep::keep).collect() else {
        return Err((text.find("keep = [").unwrap_or(0), "a keep names no field".into()));
    };
    Ok(Header { home, pending, gitignore, sources, keeps })
}

/// `start` is where `text` lies in the lock.
fn lines(section: &str, text: &str, start: usize) -> Result<Vec<Line>, Damage> {
    let mut lines = Vec::new();
    for (key, stored) in parse::<BTreeMap<String, StoredRecord<Old>>>(text, start)? {
        let mut locked = Locked {
            takes_doubtful: stored.doubtful,
            takes_gaps: stored.gaps,
            ..Locked::default()
        };
        locked.history = stored.record.map(|history| Box::new(history.into()));
        for (field, entry) in stored.entries {
            let entry = entry.entry(&field);
            locked.entries.push(entry.ok_or_else(|| (start, format!("{field} is no entry")))?);
        }
        for consent in stored.accepted {
            let consent = consent.consent();
            locked
                .consents
                .push(consent.ok_or_else(|| (start, "a consent names no value".into()))?);
        }
        let (file, content, old) = (stored.file, stored.content, stored.old);
        lines.push(Line { section: section.into(), key, file, content, locked, old });
    }
    Ok(lines)
}

/// Each line is read by itself, so that a large lock never stands in memory as one tree.
fn section(text: &str, start: usize) -> Result<Vec<Line>, Damage> {
    let mut starts: Vec<usize> = text.match_indices("\n\"").map(|(at, _)| at + 1).collect();
    starts.push(text.len());
    let heading: BTreeMap<String, BTreeMap<String, ()>> = parse(&text[..starts[0]], start)?;
    let name = heading.into_keys().next().unwrap_or_default();
    let read = |ends: &[usize]| lines(&name, &text[ends[0]..ends[1]], start + ends[0]);
    let mut all = Vec::new();
    for own in starts.par_windows(2).map(read).collect::<Vec<_>>() {
        all.extend(own?);
    }
    Ok(all)
}

fn whole(text: &str, version: i64) -> Result<(Header, Vec<Line>), Damage> {
    let starts: Vec<usize> = text.match_indices("\n[").map(|(at, _)| at + 1).collect();
    let header = header(&text[..starts.first().copied().unwrap_or(0)])?;
    let below_heading = |ends: &[usize]| {
        let (text, start) = (&text[ends[0]..ends[1]], ends[0]);
        if version == FORMAT {
            return section(text, start);
        }
        let line = |(section, key, file, content, locked, old)| Line {
            section,
            key,
            file,
            content,
            locked,
            old,
        };
        Ok(migrate::records(text, start, version)?.into_iter().map(line).collect())
    };
    let mut lines = Vec::new();
    for own in starts.par_windows(2).map(below_heading).collect::<Vec<_>>() {
        lines.extend(own?);
    }
    Ok((header, lines))
}

pub(super) fn read(text: &str) -> Result<(Header, Vec<Line>), String> {
    if let Some(line) = merge_marker(text) {
        return Err(format!(
            "line {line}: it holds merge markers; resolve them, and for each record keep the line that agrees with the server's files"
        ));
    }
    let version = text.lines().find_map(|line| {
        line.strip_prefix(VERSION_KEY)?.trim().strip_prefix('=')?.trim().parse().ok()
    });
    let outcome = match version {
        Some(version @ 1..=FORMAT) if text.trim_end().ends_with(END) => whole(text, version),
        Some(1..=FORMAT) => Err((text.len(), "it ends early".into())),
        Some(later) if later > FORMAT => {
            return Err(format!(
                "it is of version {later}, and this npcstat reads versions up to {FORMAT}; update npcstat"
            ));
        }
        _ => Err((0, "it has no npcstat_lock version".into())),
    };
    outcome.map_err(|(at, what)| {
        format!(
            "line {}: the lock is damaged ({what}); restore it from version control. If you delete it, every value in the server counts as yours",
            Lines::of(text).at(at)
        )
    })
}
