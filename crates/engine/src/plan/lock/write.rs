//! The text of a lock: a table for each record, and a line for each value, so that it merges well.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write;

use toml_edit::Key;

use super::{
    END, Entry, FORMAT, Header, History, Keep, Locked, Source, State, Table, VERSION_KEY, plain_key,
};
use npcstat_core::stats::Value;

/// A [`Table`] to write.
pub struct TableRef<'a> {
    pub section: &'a str,
    pub key: String,
    pub file: Option<&'a str>,
    pub content: Option<String>,
    pub locked: Cow<'a, Locked>,
}

impl<'a> From<&'a Table> for TableRef<'a> {
    fn from(table: &'a Table) -> Self {
        Self {
            section: &table.section,
            key: table.key.clone(),
            file: table.file.as_deref(),
            content: table.content.clone(),
            locked: Cow::Borrowed(&table.locked),
        }
    }
}

/// JSON's escapes are TOML's too, and they keep any text on one line.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}

fn list(names: &[String]) -> String {
    format!("[{}]", names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", "))
}

fn spelled(value: Value) -> String {
    match value {
        Value::Number(number) => number.to_string(),
        Value::Styles(styles) => quoted(styles.main.name()),
    }
}

fn write_entry(text: &mut String, entry: &Entry) -> std::fmt::Result {
    let (written, wrote, made) = (&entry.written, entry.wrote.as_ref(), entry.made.as_deref());
    write!(text, "{} = {{ value = {}", Key::new(&*entry.field), spelled(written.value))?;
    if let Some(was) = entry.was {
        write!(text, ", was = {}", spelled(was))?;
    }
    let kind = if written.is_converted() {
        Some("converted")
    } else {
        written.kind.map(|kind| kind.name())
    };
    let source_key = if matches!(written.source, Source::File(_)) { "file" } else { "source" };
    for (key, value) in [
        ("kind", kind),
        (source_key, written.source.name()),
        ("accepted_in", written.accepted_in.as_ref().map(|input| input.name.as_str())),
        ("at", wrote.map(|wrote| &*wrote.path)),
        ("wrote", wrote.map(|wrote| &*wrote.text)),
        ("text", entry.old_text.as_deref()),
        ("made", made.map(|made| made.path.as_str())),
        ("made_over", made.and_then(|made| made.old_text.as_deref())),
    ] {
        if let Some(value) = value {
            write!(text, ", {key} = {}", quoted(value))?;
        }
    }
    if let Some(place) = written.asked_in().and_then(|input| input.place) {
        write!(text, ", place = {place}")?;
    }
    match entry.state {
        State::Ours | State::CutOff(_) => writeln!(text, " }}"),
        State::Edited | State::Deleted => writeln!(text, ", edited = true }}"),
        State::Confirmed => writeln!(text, ", confirmed = true }}"),
    }
}

fn keep_line(keep: &Keep) -> String {
    let parts = [
        keep.monster.id.map(|id| format!("id = {id}")),
        keep.monster.name.as_ref().map(|name| format!("name = {}", quoted(name))),
        keep.monster.combat_level().map(|level| format!("combat_level = {level}")),
        Some(format!("fields = \"{}\", file = {}", keep.stats, quoted(&keep.file.name))),
        keep.file.place.map(|place| format!("place = {place}")),
    ];
    format!("  {{ {} }},\n", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

fn write_history(text: &mut String, history: &History) -> std::fmt::Result {
    let parts = [
        history.added.map(|checksum| format!("added = {checksum}")),
        (!history.gave.is_empty()).then(|| format!("gave = {:?}", history.gave)),
        history.ids.as_ref().map(|ids| format!("ids = {}", quoted(ids))),
    ];
    writeln!(text, "record = {{ {} }}", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

impl Header {
    /// The whole lock. Tables with the same key are numbered in their order.
    pub fn text_with(&self, mut tables: Vec<TableRef<'_>>) -> String {
        let mut text = format!(
            "# The values that npcstat wrote. Keep this file in version control.\n{VERSION_KEY} = {FORMAT}\n"
        );
        if let Some(home) = &self.home {
            let _ = writeln!(text, "home = {}", quoted(home));
        }
        if self.sources.almanac {
            text += "sources.almanac = true\n";
        }
        for (role, names) in [
            ("cache", &self.sources.cache),
            ("facts", &self.sources.facts),
            ("known", &self.sources.known),
        ] {
            if !names.is_empty() {
                let _ = writeln!(text, "sources.{role} = {}", list(names));
            }
        }
        if !self.keeps.is_empty() {
            let mut lines: Vec<String> = self.keeps.iter().map(keep_line).collect();
            lines.sort();
            lines.dedup();
            let _ = writeln!(text, "keep = [\n{}]", lines.concat());
        }
        let first_id = |key: &str| {
            key.split([';', ' ']).next().and_then(|id| id.parse().ok()).unwrap_or(u64::MAX)
        };
        tables.sort_by_cached_key(|table| {
            (table.section, first_id(&table.key), plain_key(&table.key).to_owned())
        });
        let mut counts: HashMap<(&str, String), usize> = HashMap::new();
        for TableRef { section, key, file, content, locked } in tables {
            let plain = plain_key(&key);
            let count = counts.entry((section, plain.to_owned())).or_default();
            *count += 1;
            let key = if *count == 1 { plain.to_owned() } else { format!("{plain} #{count}") };
            let _ = writeln!(text, "\n[{}.{}]", Key::new(section), quoted(&key));
            for (key, value) in [("file", file), ("content", content.as_deref())] {
                if let Some(value) = value {
                    let _ = writeln!(text, "{key} = {}", quoted(value));
                }
            }
            if let Some(history) = &locked.history {
                let _ = write_history(&mut text, history);
            }
            let mut entries: Vec<&Entry> = locked.entries.iter().collect();
            entries.sort_by_key(|entry| &entry.field);
            for entry in entries {
                let _ = write_entry(&mut text, entry);
            }
        }
        text + "\n" + END + "\n"
    }
}
