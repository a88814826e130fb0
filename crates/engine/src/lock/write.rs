//! The text of a lock: a sorted line for each record, so that it is short and merges well.

use std::collections::HashMap;
use std::fmt::{Display, Write};

use serde::Serialize;
use toml_edit::Key;

use super::entry::{Consent, Entry, History, Input, Locked, Source, State, Written};
use super::file::{END, FORMAT, Header, Keep, Line, VERSION_KEY, plain_key};
use super::migrate::Old;
use npcstat_core::stats::Value;

/// A [`Line`] to write.
pub struct LineRef<'a> {
    pub section: &'a str,
    pub key: String,
    pub file: Option<&'a str>,
    pub content: Option<String>,
    pub locked: &'a Locked,
    pub old: Option<&'a Old>,
}

impl<'a> From<&'a Line> for LineRef<'a> {
    fn from(line: &'a Line) -> Self {
        Self {
            section: &line.section,
            key: line.key.clone(),
            file: line.file.as_deref(),
            content: line.content.clone(),
            locked: &line.locked,
            old: line.old.as_ref(),
        }
    }
}

/// JSON's escapes are TOML's too, and they keep any text on one line.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}

fn list(items: impl Iterator<Item = impl ToString>) -> String {
    format!("[{}]", items.map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

/// An inline table, which leaves out each key that has no value.
#[derive(Default)]
struct Inline(String);

impl Inline {
    fn with(mut self, key: impl Display, value: Option<impl Display>) -> Self {
        if let Some(value) = value {
            let comma = if self.0.is_empty() { "" } else { ", " };
            let _ = write!(self.0, "{comma}{key} = {value}");
        }
        self
    }

    fn text(self, key: &str, text: Option<&str>) -> Self {
        self.with(key, text.map(quoted))
    }

    fn value(self, key: &str, value: Value) -> Self {
        match value {
            Value::Number(number) => self.with(key, Some(number)),
            Value::Styles(styles) => self.text(key, Some(styles.main.name())),
        }
    }

    fn input(self, input: Option<&Input>) -> Self {
        self.text("file", input.map(|input| &*input.name))
            .with("place", input.and_then(|input| input.place))
    }
}

impl Display for Inline {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{{ {} }}", self.0)
    }
}

fn of_written(written: &Written) -> Inline {
    let file = match &written.source {
        Source::File(input) => Some(&**input),
        _ => None,
    };
    Inline::default()
        .value("value", written.value)
        .text("kind", Some(if written.is_converted() { "converted" } else { written.kind.name() }))
        .input(file)
        .text("asked", written.asked.as_deref())
        .with("base", written.base.as_deref().map(of_written))
}

fn of_entry(entry: &Entry) -> Inline {
    let made = entry.made.as_deref();
    of_written(&entry.written)
        .text("at", Some(&entry.path))
        .text("wrote", Some(&entry.wrote))
        .text("text", entry.old_text.as_deref())
        .text("edit", entry.edit.as_deref())
        .text("made", made.map(|made| &*made.path))
        .text("made_over", made.and_then(|made| made.old_text.as_deref()))
        .with("edited", (entry.state != State::Ours).then_some(true))
}

fn of_consent(consent: &Consent) -> Inline {
    Inline::default()
        .text("field", Some(&consent.field))
        .value("was", consent.was)
        .text("to", Some(consent.to.into()))
        .input(consent.asked_in.as_deref())
}

fn of_history(history: &History) -> Inline {
    Inline::default()
        .with("added", history.added)
        .input(history.asked_in.as_deref())
        .with("gave", (!history.gave.is_empty()).then(|| list(history.gave.iter())))
        .text("ids", history.ids.as_deref())
}

fn of_keep(keep: &Keep) -> Inline {
    Inline::default()
        .with("id", keep.monster.id)
        .text("name", keep.monster.name.as_deref())
        .with("combat_level", keep.monster.combat_level())
        .text("fields", Some(&keep.stats.to_string()))
        .input(Some(&keep.file))
}

fn of_line(line: &LineRef<'_>) -> Inline {
    let locked = line.locked;
    let mut table = Inline::default()
        .text("file", line.file)
        .text("content", line.content.as_deref())
        .with("record", locked.history.as_deref().map(of_history));
    let mut entries: Vec<&Entry> = locked.entries.iter().collect();
    entries.sort_by_key(|entry| &entry.field);
    for entry in entries {
        table = table.with(Key::new(&*entry.field), Some(of_entry(entry)));
    }
    let mut consents: Vec<String> =
        locked.consents.iter().map(|own| of_consent(own).to_string()).collect();
    consents.sort();
    let old = line.old.and_then(|old| old.serialize(toml_edit::ser::ValueSerializer::new()).ok());
    table
        .with("accepted", (!consents.is_empty()).then(|| list(consents.iter())))
        .with("doubtful", locked.takes_doubtful.then_some(true))
        .with("gaps", locked.takes_gaps.then_some(true))
        .with("old", old)
}

impl Header {
    fn text(&self) -> String {
        let mut text = format!(
            "# The values that npcstat wrote. Keep this file in version control.\n{VERSION_KEY} = {FORMAT}\n"
        );
        for (key, value) in [("home", &self.home), ("gitignore", &self.gitignore)] {
            if let Some(value) = value {
                let _ = writeln!(text, "{key} = {}", quoted(value));
            }
        }
        let sources = &self.sources;
        if sources.almanac {
            text += "sources.almanac = true\n";
        }
        for (role, names) in
            [("cache", &sources.cache), ("facts", &sources.facts), ("known", &sources.known)]
        {
            if !names.is_empty() {
                let _ = writeln!(
                    text,
                    "sources.{role} = {}",
                    list(names.iter().map(|name| quoted(name)))
                );
            }
        }
        if !self.keeps.is_empty() {
            let mut lines: Vec<String> =
                self.keeps.iter().map(|keep| format!("  {},\n", of_keep(keep))).collect();
            lines.sort();
            lines.dedup();
            let _ = writeln!(text, "keep = [\n{}]", lines.concat());
        }
        text
    }

    /// The whole lock. Lines with the same key are numbered in their order.
    pub fn text_with(&self, mut lines: Vec<LineRef<'_>>) -> String {
        let first_id = |key: &str| {
            key.split([';', ' ']).next().and_then(|id| id.parse().ok()).unwrap_or(u64::MAX)
        };
        lines.sort_by_cached_key(|line| {
            (line.section, first_id(&line.key), plain_key(&line.key).to_owned())
        });
        let mut text = self.text();
        for of_section in lines.chunk_by(|a, b| a.section == b.section) {
            let _ = writeln!(text, "\n[{}]", Key::new(of_section[0].section));
            let mut counts: HashMap<&str, usize> = HashMap::new();
            for line in of_section {
                let plain = plain_key(&line.key);
                let count = counts.entry(plain).or_default();
                *count += 1;
                let key = if *count == 1 { plain.to_owned() } else { format!("{plain} #{count}") };
                let _ = writeln!(text, "{} = {}", quoted(&key), of_line(line));
            }
        }
        text + "\n" + END + "\n"
    }
}
