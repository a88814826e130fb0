//! The text of a lock: a table for each record, and a line for each value, so that it merges well.

use std::fmt::Write;

use toml_edit::Key;

use super::{END, Entry, FORMAT, Header, History, Locked, State, VERSION_KEY, Written};
use crate::stats::Value;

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

fn written(written: &Written) -> String {
    let mut text = format!("value = {}", spelled(written.value));
    if written.is_converted {
        text += ", kind = \"converted\"";
    } else if let Some(kind) = written.kind {
        let _ = write!(text, ", kind = \"{kind}\"");
    }
    if let Some(source) = &written.source {
        let _ = write!(text, ", source = {}", quoted(source));
    }
    text
}

fn write_entry(text: &mut String, entry: &Entry) -> std::fmt::Result {
    write!(text, "{} = {{ {}", Key::new(&*entry.field), written(&entry.written))?;
    if let Some(was) = entry.was {
        write!(text, ", was = {}", spelled(was))?;
    }
    if let Some(restore) = &entry.restore {
        for (key, value) in [("made", &restore.made), ("text", &restore.text)] {
            if let Some(value) = value {
                write!(text, ", {key} = {}", quoted(value))?;
            }
        }
    }
    match &entry.state {
        State::Ours => {}
        State::Edited => write!(text, ", edited = true")?,
        State::Pending(None) => write!(text, ", pending = true")?,
        State::Pending(Some(earlier)) => write!(text, ", replacing = {{ {} }}", written(earlier))?,
    }
    writeln!(text, " }}")
}

fn write_history(text: &mut String, history: &History) -> std::fmt::Result {
    let parts = [
        history.added.map(|checksum| format!("added = {checksum}")),
        history.replacing.map(|checksum| format!("replacing = {checksum}")),
        (!history.gave.is_empty()).then(|| format!("gave = {:?}", history.gave)),
        history.ids.as_ref().map(|ids| format!("ids = {}", quoted(ids))),
    ];
    writeln!(text, "record = {{ {} }}", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

impl Header {
    /// The whole lock. Each record comes with its section and its key.
    pub fn text_with(&self, mut records: Vec<(&str, &str, &Locked)>) -> String {
        let mut text = format!(
            "# The values that npcstat wrote. Keep this file in version control, and do not edit it.\n{VERSION_KEY} = {FORMAT}\n"
        );
        if let Some(home) = &self.home {
            let _ = writeln!(text, "home = {}", quoted(home));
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
        if self.pending {
            text += "pending = true\n";
        }
        let first_id = |key: &str| {
            key.split([';', ' ']).next().and_then(|id| id.parse().ok()).unwrap_or(u64::MAX)
        };
        records.sort_by_cached_key(|(section, key, _)| (*section, first_id(key), *key));
        for (section, key, locked) in records {
            let _ = writeln!(text, "\n[{}.{}]", Key::new(section), quoted(key));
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
