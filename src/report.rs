//! What a job noticed, and carried on past.

use std::collections::HashMap;

/// Up to this many notices of one kind are all shown. More are counted, with examples.
const SHOWN_IN_FULL: usize = 10;
pub(crate) const EXAMPLES: usize = 5;

/// Notices that share a cause.
#[derive(Debug)]
pub(crate) struct Notices {
    pub kind: String,
    /// Whether data was lost, which makes the exit status 1.
    pub is_damage: bool,
    pub messages: Vec<String>,
}

impl Notices {
    /// A heading, if there are too many to show, and the messages to show.
    pub fn summary(&self, show_all: bool) -> (Option<String>, &[String]) {
        match self.messages.len() {
            count if count <= SHOWN_IN_FULL || show_all => (None, &self.messages),
            count => {
                let heading =
                    format!("{}, {count} times (--verbose lists all), such as:", self.kind);
                (Some(heading), &self.messages[..EXAMPLES])
            }
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Report {
    kinds: Vec<Notices>,
    index: HashMap<String, usize>,
}

impl Report {
    pub fn warn(&mut self, kind: &str, message: String) {
        self.add(kind, false, message);
    }

    /// Something could not be read, or written.
    pub fn damage(&mut self, kind: &str, message: String) {
        self.add(kind, true, message);
    }

    pub fn add(&mut self, kind: &str, is_damage: bool, message: String) {
        let at = *self.index.entry(kind.to_owned()).or_insert_with(|| {
            self.kinds.push(Notices { kind: kind.to_owned(), is_damage, messages: Vec::new() });
            self.kinds.len() - 1
        });
        self.kinds[at].messages.push(message);
    }

    pub fn count(&self, kind: &str) -> usize {
        self.index.get(kind).map_or(0, |at| self.kinds[*at].messages.len())
    }

    pub fn has_damage(&self) -> bool {
        self.kinds.iter().any(|notices| notices.is_damage)
    }

    pub fn kinds(&self) -> &[Notices] {
        &self.kinds
    }
}

/// `1 row`, `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match (items.pop().unwrap_or_default(), items.is_empty()) {
        (only, true) => only,
        (last, false) => format!("{} and {last}", items.join(", ")),
    }
}
